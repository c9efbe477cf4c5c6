//! Finds the calls that cross from one compilation to another, and judges each.

use std::collections::HashSet;

use object::elf;

use super::contract::{Contract, Side};
use super::layout::{Layouts, has_floats};
use super::loader::is_toolchains;
use super::long_double;
use super::report::{Finding, Report, Topic, Verdict};
use super::usage::{Callee, Site, Usage, Usages};
use crate::build::{Family, Passing};
use crate::code::registers::Roles;
use crate::code::summary::Uses;
use crate::dwarf::Source;
use crate::file::Symbol;
use crate::known::Known;
use crate::placement::Compiler;
use crate::types::{Pcs, Prototype};
use crate::unit::{Intermediate, Role, Unit, bridged_passing, readable, source_name};

/// One end of a call.
#[derive(Clone, Copy)]
struct End<'a> {
    unit: &'a Unit<'a>,
    /// The function's name; empty if it has none, or if the call is not seen.
    function: &'a [u8],
    source: Option<&'a Source>,
}

pub struct Calls<'a, 'b> {
    usages: &'b Usages<'a, 'b>,
    /// The unit that the others should match.
    first: &'a Unit<'a>,
    report: &'b mut Report,
    /// The pairs of units and the name of each finding so far.
    reported: HashSet<(usize, usize, &'a [u8], Verdict)>,
}

pub fn is_function(symbol: &Symbol, unit: &Unit) -> bool {
    let in_code = |index: usize| unit.elf.is_some_and(|elf| elf.sections[index].is_code());
    matches!(symbol.kind, elf::STT_FUNC | elf::STT_GNU_IFUNC)
        || symbol.kind == elf::STT_NOTYPE && symbol.section.is_none_or(in_code)
}

/// The convention that a unit, or one source of it, declares.
pub fn declared(unit: &Unit, source: Option<&Source>) -> Option<(Passing, &'static str)> {
    let by_flag = source.filter(|_| !unit.is_bridged).and_then(|source| {
        match (source.flag("-mfloat-abi="), source.flag("-msoft-float")) {
            (Some("hard"), _) => Some(Passing::Float),
            (Some(_), _) | (_, Some(_)) => Some(Passing::Core),
            _ => None,
        }
    });
    match (by_flag, unit.passing()) {
        (Some(flag), own) if own.is_none_or(|own| own.0 != flag) || unit.role != Role::Object => {
            Some((flag, "the flags in its DWARF"))
        }
        (_, own) => own,
    }
}

impl<'a> End<'a> {
    fn new(unit: &'a Unit<'a>, function: &'a [u8]) -> Self {
        Self {
            unit,
            function,
            source: unit.source_of(function),
        }
    }

    /// The prototype of `name` as this end's source has it.
    fn prototype(&self, name: &[u8]) -> Option<Prototype> {
        // Other suffixes mark a compiler's clones, whose parameters differ.
        let is_clone = name.contains(&b'.') && bridge_suffix(name).is_none();
        let id = self
            .source
            .filter(|_| !is_clone)?
            .symbols
            .get(&source_name(name))?;
        self.unit
            .dwarf()
            .prototype(*id)
            .filter(|prototype| !prototype.is_unspecified)
    }

    fn describe(&self) -> String {
        match self.function {
            [] => self.unit.to_string(),
            name => format!("{} in {}", readable(name), self.unit),
        }
    }
}

/// What follows `.anyfpu.` in a symbol that a bridge has renamed.
fn bridge_suffix(name: &[u8]) -> Option<&[u8]> {
    let at = name.windows(8).position(|window| window == b".anyfpu.")?;
    name[at..].rsplit(|&byte| byte == b'.').next()
}

impl<'a, 'b> Calls<'a, 'b> {
    pub fn new(usages: &'b Usages<'a, 'b>, report: &'b mut Report) -> Self {
        Self {
            usages,
            first: usages.scope.units[0],
            report,
            reported: HashSet::new(),
        }
    }

    /// Judges the calls that a unit's code makes, and then its other imports.
    pub fn check_imports(&mut self, index: usize) {
        let scope = self.usages.scope;
        let unit = scope.units[index];
        let imports = unit
            .symbols
            .iter()
            .filter(|symbol| !symbol.is_defined)
            .filter_map(|symbol| scope.resolve(symbol));
        let imports = Vec::from_iter(
            imports.filter(|&(owner, symbol)| is_function(symbol, scope.units[owner])),
        );
        // A sysroot's libraries are read only where they meet the user's files, or another convention.
        let is_foreign = |&(owner, _): &(usize, _)| {
            !scope.units[owner].is_from_sysroot
                || scope.units[owner].build.passing != unit.build.passing
        };
        let is_floating = |&(_, symbol): &(_, &Symbol)| {
            Known::named(symbol.name).is_some_and(|known| known.has_floats() && !known.is_helper)
        };
        if unit.is_library_of_sysroot()
            && !imports
                .iter()
                .any(|import| is_foreign(import) || is_floating(import) && !is_toolchains(unit))
        {
            return;
        }
        let mut called = HashSet::new();
        for function in 0..unit.summaries().len() {
            let (Some(code), Some(analysis)) = (unit.code(), self.usages.analyse(index, function))
            else {
                continue;
            };
            let function = &code.functions[function];
            for site in analysis.1.iter().filter(|_| !function.is_guess) {
                called.insert(site.callee.name);
                self.check_site(index, function.name, site);
            }
        }
        for (owner, symbol) in imports
            .into_iter()
            .filter(|(_, symbol)| !called.contains(symbol.name))
        {
            self.check_unseen(index, self.usages.defined((owner, symbol)));
        }
    }

    /// Judges a call from `caller` whose code is not seen, so that it may pass anything.
    pub fn check_unseen(&mut self, caller: usize, callee: Callee<'a>) {
        let Some(roles) = Roles::of(&self.usages.scope.units[caller].build) else {
            return self.check_long_double(
                caller,
                &Site {
                    callee,
                    ..Site::default()
                },
                &Usage::default(),
            );
        };
        let site = Site {
            callee,
            forwarded: roles.arguments,
            relays: true,
            ..Site::default()
        };
        self.check(caller, &[], &site, roles);
    }

    fn check_long_double(&mut self, index: usize, site: &Site<'a>, usage: &Usage) {
        let (units, name) = (&self.usages.scope.units, site.callee.name);
        if let Some(owner) = site.callee.unit
            && let Some(finding) = long_double::check(units[index], units[owner], site, usage)
            && self.reported.insert((index, owner, name, finding.verdict))
        {
            self.report.findings.push(finding);
        }
    }

    /// Judges a second definition of a function, as if the callers of the `first` called it.
    pub fn check_rivals(&mut self, first: Callee<'a>, second: Callee<'a>) {
        let Some(index) = first.unit else { return };
        let unit = self.usages.scope.units[index];
        let Some(roles) = Roles::of(&unit.build) else {
            return;
        };
        let Usage {
            inputs,
            outputs,
            relayed,
            ..
        } = self.usages.of_callee(unit, first, roles);
        let results = Uses {
            any: outputs | relayed,
            ..Uses::default()
        };
        let (set, forwarded) = (inputs.any, roles.arguments - inputs.any);
        let site = Site {
            callee: second,
            set,
            written: set,
            forwarded,
            floats: inputs.float,
            integers: inputs.integer,
            results,
            ..Site::default()
        };
        // Files of one convention may well have unrelated functions of one name.
        let passing = |callee: Callee| {
            callee
                .unit
                .map(|unit| self.usages.scope.units[unit].passing().map(|it| it.0))
        };
        if passing(first) != passing(second) || unit.build.family == Family::X86 {
            self.check(index, first.name, &site, roles);
        }
    }

    fn check_site(&mut self, index: usize, function: &'a [u8], site: &Site<'a>) {
        let unit = self.usages.scope.units[index];
        let Some(code) = unit.code() else { return };
        match site.callee.unit {
            None if site.callee.is_named => self.warn_of_helper(unit, site),
            None => {}
            // x86 code is read only for its long doubles, and one compilation agrees with itself.
            Some(owner)
                if owner == index
                    && (unit.build.family == Family::X86 || unit.is_library_of_sysroot()) => {}
            Some(owner) if owner == index && unit.role == Role::Object && !site.callee.is_named => {
            }
            Some(_) => self.check(index, function, site, code.roles),
        }
    }

    /// libgcc's helpers use core registers, but a call to one that is defined nowhere changes no verdict.
    fn warn_of_helper(&mut self, unit: &'a Unit<'a>, site: &Site<'a>) {
        let name = site.callee.name;
        let is_helper = unit.build.family == Family::Arm
            && !unit.build.is_old_abi
            && Known::named(name).is_some_and(|known| known.is_helper && known.has_floats());
        if is_helper
            && (site.set | site.results.any & Roles::ARM.results)
                .float()
                .any()
            && self
                .reported
                .insert((0, usize::MAX, name, Verdict::Compatible))
        {
            let summary = format!(
                "{unit} calls {} with VFP registers, but libgcc's uses core registers",
                readable(name)
            );
            let finding =
                Finding::new(Verdict::Compatible, Topic::Linking, &[unit], summary).symbol(name);
            self.report.findings.push(
                finding
                    .because("it is defined nowhere here; add libgcc.a or --sysroot for a verdict")
                    .fix(HELPER_FIX),
            );
        }
    }

    fn check(&mut self, index: usize, function: &'a [u8], site: &Site<'a>, roles: &Roles) {
        let (units, name) = (&self.usages.scope.units, site.callee.name);
        let Some(owner) = site.callee.unit else {
            return;
        };
        let (caller, callee) = (
            End::new(units[index], function),
            End::new(units[owner], name),
        );
        if caller.unit.is_library_of_sysroot()
            && callee.unit.is_from_sysroot
            && is_toolchains(caller.unit)
            && caller.unit.build.passing == callee.unit.build.passing
        {
            return;
        }
        self.report.counts.calls += 1;
        let usage = self.usages.of_callee(caller.unit, site.callee, roles);
        // Such a function takes no floating-point values, and many never return to show what is kept for later.
        let is_integer_only = Known::named(name)
            .is_some_and(|known| !known.has_floats() && !name.ends_with(b"printf"));
        if is_integer_only
            && !usage.shows_float_registers()
            && (callee.unit.role != Role::Object || is_toolchains(callee.unit))
        {
            return;
        }
        let is_one_source = caller
            .source
            .zip(callee.source)
            .is_some_and(|(one, other)| std::ptr::eq(one, other));
        let is_apart = index != owner;
        let mut site = site.clone();
        // A function whose own prototype has no floating-point values has none to hand on.
        let own = caller.prototype(function).or_else(|| {
            (function == b"main").then(|| Prototype::new(crate::types::Type::VOID, Vec::new()))
        });
        if let Some(own) = own {
            if !own.parameters.iter().any(has_floats) {
                site.missing |= site.forwarded.float();
                site.forwarded = site.forwarded.core();
            }
            site.relays &= has_floats(&own.result);
        }
        let [caller_side, callee_side] = match is_one_source {
            true => Default::default(),
            false => self.sides(caller, callee, site.callee, &usage, is_apart),
        };
        let mut contract = Contract {
            roles,
            site: &site,
            usage: &usage,
            caller: caller_side,
            callee: callee_side,
            is_apart: is_apart || site.is_merged,
        };
        contract.read_code();
        let is_fat = |end: &End| end.unit.intermediate == Some(Intermediate::GccAndMachine);
        let verdict = contract.judge().min(if is_fat(&caller) || is_fat(&callee) {
            Verdict::CannotTell
        } else {
            Verdict::Incompatible
        });
        // A bridge has seen the prototypes, and left alone only the calls that need nothing.
        if verdict == Verdict::CannotTell && (caller.unit.is_bridged || callee.unit.is_bridged) {
            return;
        }
        if verdict == Verdict::Compatible && is_apart {
            self.check_long_double(index, &site, &usage);
        }
        let key = if name.is_empty() { function } else { name };
        if verdict != Verdict::Compatible && self.reported.insert((index, owner, key, verdict)) {
            let finding = self.explain(verdict, &contract, caller, callee);
            self.report.findings.push(finding);
        }
    }

    /// What the two ends declare about a call.
    fn sides(
        &self,
        caller: End<'a>,
        callee: End<'a>,
        target: Callee,
        usage: &Usage,
        is_apart: bool,
    ) -> [Side; 2] {
        let (name, build) = (target.name, &caller.unit.build);
        let is_local = !target.is_named
            && target.function.is_some_and(|it| {
                callee
                    .unit
                    .code()
                    .is_some_and(|code| code.functions[it].is_local)
            });
        let known = Known::named(name).filter(|known| !is_local || known.is_helper);
        let is_eabi = build.family == Family::Arm && !build.is_old_abi;
        let is_helper = known.is_some_and(|known| known.is_helper) || name.starts_with(b"__aeabi_");
        // In a linked file, a static function may be another source's of the same name.
        let own = [caller, callee].map(|end| {
            end.prototype(name)
                .filter(|_| !is_local || caller.prototype(name).is_some())
        });
        let shared = || {
            own.iter()
                .flatten()
                .next()
                .cloned()
                .or_else(|| Some(known?.prototype(caller.unit.long_double_size())))
        };
        let mut sides = [(caller, &own[0]), (callee, &own[1])].map(|(end, own)| {
            let prototype = own.clone().or_else(shared);
            let declared = match (own.as_ref().and_then(|it| it.pcs), end.unit.intermediate) {
                _ if is_eabi && prototype.as_ref().is_some_and(|it| it.is_variadic) => {
                    Some((Passing::Core, "the rule for variadic functions"))
                }
                _ if let Some(word) = bridge_suffix(name) => bridged_passing(word)
                    .map(|passing| (passing, "the name that its bridge gave it")),
                (Some(Pcs::Base), _) => Some((Passing::Core, "the pcs attribute in its DWARF")),
                (Some(Pcs::Vfp), _) => Some((Passing::Float, "the pcs attribute in its DWARF")),
                (_, Some(Intermediate::Gcc)) => self.link_passing(),
                // The tags of a linked file are a merger, and say nothing of one function in it.
                _ => declared(end.unit, end.source)
                    .filter(|it| is_apart || it.1 != end.unit.passing().map_or("", |own| own.1)),
            };
            let compiler = end.source.map_or(Compiler::Gcc, Source::compiler);
            let layouts = prototype.and_then(|prototype| Layouts::of(&prototype, build, compiler));
            Side {
                passing: declared.map(|it| it.0),
                basis: declared.map_or("", |it| it.1),
                layouts,
            }
        });
        if is_helper && (is_eabi || build.family == Family::M68k) && !usage.shows_float_registers()
        {
            let core = Side {
                passing: Some(Passing::Core),
                basis: "the rule for run-time helpers",
                ..sides[1].clone()
            };
            // Compilers know the rule for these names. A linked file shows only one of a helper's names.
            if name.starts_with(b"__aeabi_")
                || name.starts_with(b"__gnu_")
                || !target.is_named
                || build.family == Family::M68k
                || caller.function.is_empty()
            {
                sides[0] = core.clone();
            }
            sides[1] = core;
        }
        sides
    }

    /// The convention of the link's flags, which the object with `main` shows, or else those with machine code.
    fn link_passing(&self) -> Option<(Passing, &'static str)> {
        let objects = self
            .usages
            .scope
            .units
            .iter()
            .filter(|unit| unit.role == Role::Object && unit.member.is_none());
        let has_main = |unit: &Unit| {
            unit.symbols
                .iter()
                .any(|it| it.is_defined && it.name == b"main")
        };
        let unit = objects
            .filter(|unit| unit.build.passing.is_some())
            .min_by_key(|unit| (!has_main(unit), unit.intermediate.is_some()))?;
        Some((
            unit.build.passing?,
            "the link's flags, taken to be those of the main program",
        ))
    }

    fn explain(
        &self,
        verdict: Verdict,
        contract: &Contract,
        caller: End<'a>,
        callee: End<'a>,
    ) -> Finding {
        let name = callee.function;
        let place = contract.site.place & !1;
        let from = match caller.function {
            [] if place != 0 && caller.unit.role != Role::Object => {
                format!("{} at {place:#x}", caller.unit)
            }
            _ => caller.describe(),
        };
        let to = if name.is_empty() {
            format!("a function in {}", callee.unit)
        } else {
            callee.describe()
        };
        let summary = match verdict {
            Verdict::Incompatible => {
                format!("{from} and {to} disagree on where floating-point values go")
            }
            _ => format!(
                "nothing shows whether {from} and {to} agree on where floating-point values go"
            ),
        };
        let mut finding = Finding::new(
            verdict,
            Topic::Linking,
            &[caller.unit, callee.unit],
            summary,
        )
        .symbol(name);
        for (role, end, side, code) in [
            (
                "the caller",
                caller,
                &contract.caller,
                contract.caller_code(),
            ),
            (
                "the callee",
                callee,
                &contract.callee,
                contract.callee_code(),
            ),
        ] {
            let declaration = side.passing.map(|passing| {
                let places = side
                    .layouts
                    .as_ref()
                    .map(|layouts| format!(": {}", layouts.under(passing).describe()));
                let convention = match passing {
                    Passing::Core
                        if end.unit.build.family == Family::Arm
                            && end.unit.build.passing != Some(passing) =>
                    {
                        "base (softfp or soft)"
                    }
                    _ => end.unit.build.name_of(passing),
                };
                format!(
                    "{role} is {convention}, by {}{}",
                    side.basis,
                    places.unwrap_or_default()
                )
            });
            let is_silent = contract.is_undeclared(side);
            finding
                .evidence
                .extend(declaration.filter(|_| end.unit.build.family != Family::X86));
            finding
                .evidence
                .extend(is_silent.then(|| format!("{role} declares no convention")));
            finding
                .evidence
                .extend(code.map(|code| format!("{role}'s code {code}")));
        }
        finding.fix(self.fix(verdict, contract, caller, callee))
    }

    fn fix(
        &self,
        verdict: Verdict,
        contract: &Contract,
        caller: End<'a>,
        callee: End<'a>,
    ) -> String {
        let (ends, is_one_file) = ([caller, callee], std::ptr::eq(caller.unit, callee.unit));
        let [from, to] = ends.map(|end| declared(end.unit, end.source).map(|it| it.0));
        let build = &caller.unit.build;
        let is_helper = Known::named(callee.function).is_some_and(|known| known.is_helper);
        let is_variadic = contract.usage.is_variadic || contract.callee.basis.contains("variadic");
        let wanted = self
            .first
            .passing()
            .map(|it| it.0)
            .or(from)
            .or(contract.caller.passing)
            .unwrap_or(Passing::Float);
        let odd = if from.is_some_and(|from| from != wanted) || from.is_none() && to == Some(wanted)
        {
            caller
        } else {
            callee
        };
        let flags = self.first.build.flags_for(wanted);
        match () {
            _ if verdict == Verdict::CannotTell => format!("compile both with -g, so that the prototype is known, or rebuild {} with {flags}", odd.unit),
            _ if build.family == Family::X86 => "compile both with the same -mlong-double flag, and from the same prototype".into(),
            _ if is_helper && build.family == Family::Arm => HELPER_FIX.into(),
            _ if is_variadic => format!("declare {} with `...` where it is called", readable(callee.function)),
            _ if from == to && from.is_some() || is_one_file && (from.is_none() || to.is_none()) => {
                "give both sides one prototype, with the same pcs attribute, and one float ABI; GCC and clang pass some structures differently, so use one compiler or pass a pointer".into()
            }
            _ if is_toolchains(odd.unit) || odd.unit.is_library_of_sysroot() => format!(
                "{} is from another multilib or sysroot: repeat the compiler's flags when linking ({}), or rebuild your code with {}",
                odd.unit.path.display(),
                self.first.build.flags(),
                odd.unit.build.flags_for(if wanted == Passing::Float { Passing::Core } else { Passing::Float }),
            ),
            _ if odd.unit.build.passing.is_none() && build.family == Family::Arm => {
                format!("rebuild {} with {flags}; if it is assembly, change the registers that it uses", odd.unit)
            }
            _ if build.family == Family::Arm && odd.unit.role == Role::Object => format!("rebuild {} with {flags}, or wrap it with `anyfpu bridge`", odd.unit),
            _ => format!("rebuild {} with {flags}", odd.source.filter(|_| is_one_file).map_or(odd.unit.to_string(), |it| it.name.clone())),
        }
    }
}

const HELPER_FIX: &str = "give clang a target that names the EABI, such as --target=armv7a-none-eabihf, so that it calls the __aeabi helpers";
