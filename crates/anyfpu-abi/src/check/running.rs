//! Whether a board has the instructions that the code would run.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};

use super::loader::is_toolchains;
use super::report::{Finding, Report, Topic, Verdict, some_of};
use super::usage::{Function, Usages};
use crate::board::Board;
use crate::build::{Family, Passing};
use crate::code::HWCAP_BITS;
use crate::code::step::{Hardware, Value};
use crate::code::summary::{Call, Path, Shortfall, Summary};
use crate::file::text;
use crate::fpu::{Fpu, Parts};
use crate::unit::{Role, Unit, readable};

/// Functions whose results describe the hardware.
const PROBES: [&[u8]; 4] = [
    b"getauxval",
    b"__getauxval",
    b"elf_aux_info",
    b"android_getCpuFeatures",
];
/// `AT_HWCAP` and `AT_HWCAP2`.
const HWCAP_KEYS: [Value; 2] = [Value::Constant(16), Value::Constant(26)];
/// How far up the callers a guard is sought.
const MAX_DEPTH: usize = 32;

/// Whether an instruction runs on a board that lacks it, from safest to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Guarded,
    /// Only after a test that may be of the hardware.
    Perhaps,
    Used,
}

/// Who calls each function, and under what path; `None` for one that takes its address.
type Referrers = HashMap<Function, Vec<(Function, Option<Path>)>>;

struct Guards<'a, 'b> {
    usages: &'b Usages<'a, 'b>,
    referrers: OnceCell<(Referrers, bool)>,
    reach: RefCell<HashMap<Function, Reach>>,
}

impl Guards<'_, '_> {
    fn summary(&self, (unit, function): Function) -> Option<&Summary> {
        self.usages.scope.units[unit].summary(function)
    }

    /// Whether a call asks about the hardware, itself or through a short function.
    fn is_probe(&self, unit: usize, call: &Call, depth: usize) -> bool {
        let callee = self.usages.callee(unit, call.target);
        let is_wrapper = || {
            let inner = callee
                .unit
                .zip(callee.function)
                .filter(|_| depth > 0)
                .and_then(|it| Some((it.0, self.summary(it)?)));
            inner.is_some_and(|(unit, summary)| {
                summary.calls.len() <= 2
                    && summary
                        .calls
                        .iter()
                        .any(|call| self.is_probe(unit, call, depth - 1))
            })
        };
        PROBES.contains(&callee.name) || is_wrapper()
    }

    fn probes(&self, function: Function) -> bool {
        self.summary(function).is_some_and(|summary| {
            summary
                .calls
                .iter()
                .any(|call| self.is_probe(function.0, call, 1))
        })
    }

    fn of_path(&self, function: Function, path: Path, is_hand_written: bool) -> Reach {
        let Some(summary) = self.summary(function) else {
            return Reach::Used;
        };
        let reach = summary.tests_on(path).map(|test| {
            let call = test.call.map(|call| &summary.calls[call as usize]);
            let tests_capability = test.mask & HWCAP_BITS != 0;
            // A stripped program shows `getauxval` by its argument.
            let is_nameless_probe = |call: &Call| {
                tests_capability
                    && call
                        .arguments
                        .values
                        .first()
                        .is_some_and(|key| HWCAP_KEYS.contains(key))
            };
            match call {
                Some(call) if self.is_probe(function.0, call, 2) || is_nameless_probe(call) => {
                    Reach::Guarded
                }
                _ if tests_capability && is_hand_written => Reach::Guarded,
                _ => Reach::Used,
            }
        });
        reach.min().unwrap_or(Reach::Used)
    }

    /// The referrers, and whether any code asks about the hardware.
    fn referrers(&self) -> &(Referrers, bool) {
        self.referrers.get_or_init(|| {
            let (mut referrers, mut has_probe) = (Referrers::new(), false);
            for (index, unit) in self.usages.scope.units.iter().enumerate() {
                for (function, summary) in unit.summaries().into_iter().enumerate() {
                    let calls = summary
                        .calls
                        .iter()
                        .map(|call| (call.target, Some(call.path)));
                    for (target, path) in
                        calls.chain(summary.references.iter().map(|&target| (target, None)))
                    {
                        let callee = self.usages.callee(index, target);
                        has_probe |= PROBES.contains(&callee.name) && !unit.is_from_sysroot;
                        if let Some(callee) = callee
                            .unit
                            .zip(callee.function)
                            .filter(|&callee| callee != (index, function))
                        {
                            referrers
                                .entry(callee)
                                .or_default()
                                .push(((index, function), path));
                        }
                    }
                }
            }
            (referrers, has_probe)
        })
    }

    fn of_function(&self, function: Function, depth: usize) -> Reach {
        if let Some(&reach) = self.reach.borrow().get(&function) {
            return reach;
        }
        let (referrers, has_probe) = self.referrers();
        let functions = |unit: usize| {
            self.usages.scope.units[unit]
                .code()
                .map_or(&[][..], |code| &code.functions)
        };
        let Some(referrers) = referrers.get(&function).filter(|_| depth < MAX_DEPTH) else {
            // Code that only a computed jump reaches belongs to the function before it.
            let is_known = |index: usize| {
                !functions(function.0)[index].name.is_empty()
                    || referrers.contains_key(&(function.0, index))
            };
            let owner = (0..=function.1).rev().take(MAX_DEPTH).position(is_known);
            return match owner {
                Some(back @ 1..) if depth < MAX_DEPTH => {
                    self.of_function((function.0, function.1 - back), depth + 1)
                }
                _ => Reach::Used,
            };
        };
        // glibc also lists such functions in a table, for its tests.
        let is_picked = referrers.iter().any(|&((unit, referrer), path)| {
            path.is_none() && functions(unit)[referrer].is_resolver
        });
        self.reach.borrow_mut().insert(function, Reach::Used);
        let reach = referrers.iter().map(|&(referrer, path)| {
            let own = match path {
                None if is_picked || self.probes(referrer) => Reach::Guarded,
                Some(path) if self.of_path(referrer, path, false) == Reach::Guarded => {
                    Reach::Guarded
                }
                _ if *has_probe && path.is_none_or(|path| path.is_conditional) => Reach::Perhaps,
                _ => Reach::Used,
            };
            if own == Reach::Guarded {
                own
            } else {
                own.min(self.of_function(referrer, depth + 1))
            }
        });
        let reach = reach.max().unwrap_or(Reach::Used);
        self.reach.borrow_mut().insert(function, reach);
        reach
    }

    fn of_shortfall(&self, function: Function, shortfall: &Shortfall) -> Reach {
        // The unwinder calls such a function only for a frame that has saved those registers.
        if self
            .summary(function)
            .is_some_and(|summary| summary.only_moves_state)
        {
            return Reach::Guarded;
        }
        // The C library keeps the capabilities in a variable. It tests that before it touches the FPU's
        // state, and before the few other instructions that its tags do not permit.
        if shortfall.moves_state
            && shortfall.path.is_conditional
            && self
                .summary(function)
                .is_some_and(|summary| summary.tests_vfp_bit)
        {
            return Reach::Guarded;
        }
        let unit = self.usages.scope.units[function.0];
        let is_hand_written = shortfall.moves_state
            || !is_permitted(
                unit,
                Hardware {
                    fpu: shortfall.needs.fpu,
                    ..Hardware::default()
                },
            );
        match self.of_path(function, shortfall.path, is_hand_written) {
            Reach::Used if shortfall.path.is_conditional && self.referrers().1 => {
                self.of_function(function, 0).min(Reach::Perhaps)
            }
            Reach::Used => self.of_function(function, 0),
            reach => reach,
        }
    }
}

/// Instructions of one file that lack one thing.
#[derive(Default)]
struct Group<'a> {
    units: Vec<&'a Unit<'a>>,
    functions: Vec<(String, String)>,
    count: usize,
    example: String,
}

pub fn check<'a>(usages: &Usages<'a, '_>, board: &Board, report: &mut Report) {
    let guards = Guards {
        usages,
        referrers: OnceCell::new(),
        reach: RefCell::default(),
    };
    let mut groups: BTreeMap<_, Group> = BTreeMap::new();
    let (mut permitted, mut unrecognised) = (Vec::new(), Vec::new());
    for (index, &unit) in usages.scope.units.iter().enumerate() {
        if let Some(finding) = unjudged(unit, board) {
            report.findings.push(finding);
            continue;
        }
        let Some(code) = unit.code() else { continue };
        let (mut lacks_nothing, has_resolvers) = (
            true,
            code.functions.iter().any(|function| function.is_resolver),
        );
        for (number, summary) in unit.summaries().into_iter().enumerate() {
            let function = &code.functions[number];
            let name = || match function.name {
                [] => (
                    format!("{:#x}", function.place as u32 & !1),
                    format!("the function at {:#x}", function.place as u32 & !1),
                ),
                name => (text(name), readable(name)),
            };
            report.counts.functions += 1;
            unrecognised.extend((summary.invalid > 0).then(|| name().1));
            // Data often reads as NEON, and glibc's IFUNCs bring the tags that permit it. Real NEON code
            // has at least a load, an operation and a store.
            let is_neon = |it: &&Shortfall| it.needs.fpu.contains(Parts::NEON);
            let is_sparse = code.is_explored
                && summary
                    .shortfalls
                    .iter()
                    .filter(is_neon)
                    .map(|it| it.count)
                    .sum::<usize>()
                    < 3;
            let is_believed = |needs: Hardware| {
                is_permitted(unit, needs) && !(has_resolvers && needs.fpu.contains(Parts::NEON))
            };
            for shortfall in summary.shortfalls.iter().filter(|it| {
                !(function.is_guess || is_sparse && is_neon(it)) || is_believed(it.needs)
            }) {
                let is_optional = board.fpu.is_none() && shortfall.needs.cpu == Default::default();
                let reach = guards.of_shortfall((index, number), shortfall);
                let lack = shortfall.needs.describe().unwrap_or_default();
                let group = groups
                    .entry((
                        std::cmp::Reverse(reach),
                        is_optional,
                        unit.path.clone(),
                        lack,
                    ))
                    .or_default();
                if group.count == 0 {
                    let instruction = code
                        .text(shortfall.place)
                        .map_or("one".into(), |text| format!("`{text}`"));
                    group.example = format!(
                        "{} has {instruction} at {:#x}",
                        name().1,
                        shortfall.place as u32 & !1
                    );
                }
                group.count += shortfall.count;
                group.units.extend(
                    group
                        .units
                        .last()
                        .is_none_or(|&last| !std::ptr::eq(last, unit))
                        .then_some(unit),
                );
                group
                    .functions
                    .extend((group.functions.last() != Some(&name())).then(name));
                lacks_nothing = false;
            }
        }
        let beyond = unit
            .build
            .fpu
            .and_then(|fpu| Some((fpu, board.fpu?)))
            .filter(|(own, had)| !had.parts.contains(own.parts));
        permitted.extend(beyond.filter(|_| lacks_nothing).map(|(fpu, _)| (unit, fpu)));
    }
    let findings = groups
        .into_iter()
        .map(|((reach, is_optional, _, lack), group)| {
            explain(board, reach.0, is_optional, lack, group)
        });
    report.findings.extend(findings);
    let mut note = |units: &[&Unit], summary| {
        report.findings.push(Finding::new(
            Verdict::Compatible,
            Topic::Running,
            units,
            summary,
        ))
    };
    if let Some(&(_, fpu)) = permitted.first() {
        let units = Vec::from_iter(permitted.iter().map(|it| it.0));
        let names = Vec::from_iter(units.iter().map(ToString::to_string));
        note(
            &units,
            format!(
                "the tags of {} permit {}, but no instruction there needs more than {board} has",
                some_of(&names),
                fpu.name
            ),
        );
    }
    if !unrecognised.is_empty() {
        note(
            &[],
            format!(
                "some words in {} are no known instruction, and were not judged",
                some_of(&unrecognised)
            ),
        );
    }
    if board.is_fpu_assumed {
        note(
            &[],
            format!(
                "the board is taken to be {board}; such chips vary, so give --fpu if yours differs"
            ),
        );
    }
}

/// Whether a file's tags allow for what its bytes seem to need. Bytes that may be data count only then.
fn is_permitted(unit: &Unit, needs: Hardware) -> bool {
    let architecture = unit
        .build
        .architecture
        .as_deref()
        .and_then(|name| Board::with_cpu(name).ok());
    let cpu = architecture
        .map(|board| board.hardware().cpu)
        .unwrap_or_default();
    let usual = if unit.build.family == Family::M68k {
        Parts::M68881
    } else {
        Parts::NONE
    };
    let fpu = unit.build.fpu.map_or(usual, |fpu| fpu.parts);
    needs.without(Hardware { cpu, fpu }) == Hardware::default()
}

/// Why a unit's instructions cannot be judged against the board, if so.
fn unjudged(unit: &Unit, board: &Board) -> Option<Finding> {
    let family = unit.build.family;
    let (verdict, summary) = match board.family {
        Some(own) if own != family => (
            Verdict::Incompatible,
            format!("{unit} will not run on {board}: it is for {family}"),
        ),
        _ if unit.code().is_none() && unit.intermediate.is_some() => (
            Verdict::CannotTell,
            format!("{unit} has no instructions to judge until it is linked"),
        ),
        _ if unit.code().is_none() || family == Family::X86 => (
            Verdict::CannotTell,
            format!("{unit} is for {family}, whose instructions are not judged"),
        ),
        _ => return None,
    };
    Some(Finding::new(verdict, Topic::Running, &[unit], summary))
}

fn explain(board: &Board, reach: Reach, is_optional: bool, lack: &str, group: Group) -> Finding {
    let unit = group.units[0];
    let file = if group.units.len() == 1 {
        unit.to_string()
    } else {
        unit.path.display().to_string()
    };
    let (verdict, summary) = match reach {
        Reach::Guarded => (
            Verdict::Compatible,
            format!(
                "{file} has guarded code that needs {lack}: it runs only where the hardware has that"
            ),
        ),
        _ if is_optional => (
            Verdict::CannotTell,
            format!("{file} needs {lack}, which is optional on {board}"),
        ),
        Reach::Perhaps => (
            Verdict::CannotTell,
            format!(
                "{file} has code that needs {lack}, which {board} lacks, behind a test that may be of the hardware"
            ),
        ),
        Reach::Used => (
            Verdict::Incompatible,
            format!("{file} will not run on {board}: it needs {lack}"),
        ),
    };
    let (symbols, names): (Vec<_>, Vec<_>) = group.functions.into_iter().unzip();
    let count = format!(
        "{} such instruction{}",
        group.count,
        if group.count == 1 { "" } else { "s" }
    );
    let mut finding = Finding::new(verdict, Topic::Running, &group.units, summary)
        .because(group.example)
        .because(format!("{count}, in {}", some_of(&names)));
    let is_hard = unit.passing().is_some_and(|it| it.0 == Passing::Float);
    let flags = board.flags(unit.build.family, if is_hard { "hard" } else { "softfp" });
    let has_runtime = unit.role != Role::Object
        && symbols
            .iter()
            .any(|name| ["_start", "__libc_start_main", "memcpy", "exit"].contains(&&**name));
    finding.fix = match verdict {
        Verdict::Compatible => None,
        _ if is_optional => Some("say which FPU the chip has, with --fpu".into()),
        _ if is_toolchains(unit) || unit.is_from_sysroot || has_runtime => Some(format!(
            "the C library and start files need it too, so compiler flags alone will not do: use a sysroot and libgcc built for {flags}"
        )),
        _ if is_hard && board.fpu == Some(Fpu::NONE) => {
            Some(format!("rebuild it, and all that it calls, with {flags}"))
        }
        _ => Some(format!("rebuild it with {flags}")),
    };
    Finding { symbols, ..finding }
}
