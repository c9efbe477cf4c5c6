//! What each of the library's symbols needs.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use object::elf;

use super::plan::{Direction, Plan, Planner, Reason};
use super::target::{Library, suffix};
use super::{Action, Error, Refusal, Request};
use crate::file::text;
use crate::header::{Declarations, Item, Preprocessor, Source};
use crate::placement::{Compiler, Convention};
use crate::types::{Kind, Prototype};

/// `name.anyfpu.base`, and the like. `role` tells one function's several symbols apart.
pub fn renamed(name: &[u8], role: &str, convention: Convention) -> Vec<u8> {
    [name, role.as_bytes(), b".anyfpu.", suffix(convention).as_bytes()].concat()
}

/// A thunk that has a name.
pub struct Thunk {
    pub names: Vec<(Vec<u8>, elf::SymbolBind, elf::SymbolVisibility)>,
    pub calls: Vec<u8>,
    pub plan: Plan,
}

/// How a symbol changes in the library's objects. A definition is always [`renamed`].
pub struct Change {
    /// What the library calls instead.
    pub reference: Vec<u8>,
    /// A symbol of the inward thunk, which the defining object asks for. So the old name is defined
    /// whenever it was before, to override a weak one or to clash with another.
    pub anchor: Option<Vec<u8>>,
}

/// What was decided for all symbols.
#[derive(Default)]
pub struct Symbols {
    pub changes: HashMap<Vec<u8>, Change>,
    pub thunks: Vec<Thunk>,
    pub actions: Vec<(String, Action)>,
}

/// What the library's objects together say of a global symbol.
#[derive(Default)]
pub struct Use {
    pub is_defined: bool,
    /// Whether a definition is strong or, if there is none, a reference.
    is_strong: bool,
    is_data: bool,
}

pub fn uses<'a>(library: &Library<'a>) -> BTreeMap<&'a [u8], Use> {
    let mut uses = BTreeMap::<_, Use>::new();
    for elf in library.members.iter().map(|member| &member.elf) {
        for symbol in elf.symbols.iter().filter(|it| it.is_global() && !it.name.is_empty()) {
            let known = uses.entry(symbol.name).or_default();
            if symbol.is_defined && !known.is_defined {
                let is_in_code = symbol.section.is_some_and(|index| elf.sections[index].is_code());
                let is_data = symbol.kind == elf::STT_OBJECT || symbol.kind != elf::STT_FUNC && !is_in_code;
                *known = Use { is_defined: true, is_strong: false, is_data };
            }
            known.is_strong |= symbol.is_defined == known.is_defined && !symbol.is_weak();
            known.is_data |= symbol.kind == elf::STT_TLS;
        }
    }
    uses
}

/// Where prototypes are looked for: the request's headers, and then the C library's.
pub struct Prototypes<'a> {
    pub own: Declarations,
    system: OnceCell<Declarations>,
    read: Box<dyn Fn(&Source, &[&str]) -> Result<Declarations, Error> + 'a>,
}

impl<'a> Prototypes<'a> {
    pub fn read(request: &'a Request, library: &Library) -> Result<Self, Error> {
        let short_enums = library.short_enums;
        let read = move |source: &Source, options: &[&str]| {
            let mut preprocessor = Preprocessor { prefers_bare_metal: short_enums == Some(true), ..request.preprocessor.clone() };
            preprocessor.options.extend(options.iter().map(|&option| option.into()));
            let headers = preprocessor.read(source, request.callee)?;
            let mut model = headers.model(request.callee, request.compiler.unwrap_or(Compiler::Gcc));
            model.short_enums = short_enums.unwrap_or(model.short_enums);
            Ok(headers.declarations(model))
        };
        Ok(Self { own: read(&request.source, &[])?, system: OnceCell::new(), read: Box::new(read) })
    }

    fn find(&self, symbol: &str) -> Option<(&Item, &Declarations)> {
        if let Some(item) = self.own.symbol(symbol) {
            return Some((item, &self.own));
        }
        // If these cannot be read, each name that they would have declared is refused.
        let source = Source { text: include_str!("system.h").into(), ..Source::default() };
        let system = self.system.get_or_init(|| (self.read)(&source, &["-D_GNU_SOURCE"]).unwrap_or_default());
        // glibc redirects some calls to functions of the same kind.
        let plain = symbol.strip_prefix("__").and_then(|rest| {
            let affixes = [("", "_finite"), ("isoc99_", ""), ("isoc23_", "")];
            affixes.iter().find_map(|(prefix, suffix)| rest.strip_prefix(prefix)?.strip_suffix(suffix))
        });
        let by_name = |name| system.items.iter().find(|item| item.name == name && item.symbol.is_some());
        Some((system.symbol(symbol).or_else(|| by_name(plain.unwrap_or(symbol)))?, system))
    }
}

/// Whether the name is one that compilers use of their own accord, and that has one convention
/// whatever the options: the base one, or none that involves floating point.
fn is_run_time(name: &str) -> bool {
    const PREFIXES: [&str; 14] = [
        "__aeabi_", "__gnu_", "__gcc_", "__gxx_", "__cxa_", "_Unwind_", "__sync_", "__atomic_", "__stack_chk_",
        "__emutls_", "__tls_get_addr", "__dso_handle", "_GLOBAL_OFFSET_TABLE_", "_call_via_",
    ];
    const OPERATIONS: &str = "add sub mul div neg mod udiv umod divmod udivmod cmp ucmp unord eq ne lt le gt ge fix \
        fixuns float floatun extend trunc ashl ashr lshr clz ctz clrsb ffs parity popcount bswap";
    const MODES: [&str; 4] = ["si", "di", "sf", "df"];
    // As `__adddf3` or `__fixunssfsi`.
    let is_of_modes = |rest: &str| {
        let mut seconds = MODES.iter().filter_map(|mode| rest.trim_end_matches(['2', '3', '4']).strip_prefix(mode));
        seconds.any(|second| second.is_empty() || MODES.contains(&second))
    };
    let Some(rest) = name.strip_prefix('_') else { return false };
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || rest.strip_prefix('_').is_some_and(|rest| {
            // glibc's checking variants, as `__memcpy_chk`, take only integers and pointers.
            rest.ends_with("_chk") || OPERATIONS.split(' ').filter_map(|it| rest.strip_prefix(it)).any(is_of_modes)
        })
}

impl Symbols {
    pub fn decide(request: &Request, library: &Library, prototypes: &Prototypes, planner: &mut Planner) -> Result<Self, Error> {
        let uses = uses(library);
        let is_function = |it: &Use| it.is_defined && !it.is_data;
        if let Some(name) = request.leave.iter().find(|name| !uses.contains_key(name.as_bytes())) {
            return Err(Error::Request(format!("--leave {name}: the library has no such symbol")));
        }
        if let Some(name) = request.hide.iter().find(|name| !uses.get(name.as_bytes()).is_some_and(is_function)) {
            return Err(Error::Request(format!("--hide {name}: the library defines no such function")));
        }
        let (mut this, mut refusals) = (Self::default(), Vec::new());
        for (&name, used) in &uses {
            let symbol = text(name);
            match this.decide_one(name, used, request, prototypes, planner) {
                Ok(action) => this.actions.extend(action.map(|action| (symbol, action))),
                Err(reason) => refusals.push(Refusal { symbol, reason }),
            }
        }
        let is_offered = |(name, action): &(String, Action)| *action != Action::Hidden && uses.get(name.as_bytes()).is_some_and(is_function);
        if !refusals.is_empty() {
            Err(Error::Refused(refusals))
        } else if this.actions.iter().any(|it| it.1 == Action::Hidden) && !this.actions.iter().any(is_offered) {
            let reason = "no header declares it, nor any other function of the library";
            let hidden = this.actions.into_iter().filter(|it| it.1 == Action::Hidden);
            Err(Error::Refused(hidden.map(|(symbol, _)| Refusal { symbol, reason: reason.into() }).collect()))
        } else {
            Ok(this)
        }
    }

    /// What is done with a function; `None` for data.
    fn decide_one(
        &mut self,
        name: &[u8],
        used: &Use,
        request: &Request,
        prototypes: &Prototypes,
        planner: &mut Planner,
    ) -> Result<Option<Action>, Reason> {
        let symbol = text(name);
        if request.leave.contains(&symbol) || symbol.starts_with("__aeabi_") {
            return Ok(Some(Action::Left));
        }
        if matches!(&*symbol, "dlsym" | "dlvsym") {
            return Err("it gives the library functions of unknown type to call".into());
        }
        let found = match used.is_data {
            true => prototypes.own.symbol(&symbol).map(|item| (item, &prototypes.own)),
            false => prototypes.find(&symbol).filter(|_| !request.hide.contains(&symbol)),
        };
        let Some((item, declared)) = found else {
            return match used {
                Use { is_data: true, .. } => Ok(None),
                _ if is_run_time(&symbol) => Ok(Some(Action::Left)),
                Use { is_defined: true, .. } => {
                    self.changes.insert(name.into(), Change { reference: renamed(name, "", request.callee), anchor: None });
                    Ok(Some(Action::Hidden))
                }
                _ => Err("the library uses it, and no header declares it".into()),
            };
        };
        let ty = item.ty.as_ref()?;
        match &ty.kind {
            Kind::Function(_) if used.is_data => Err("it is declared as a function, and defined as data".into()),
            Kind::Function(prototype) => self.function(name, used, prototype, declared, request, planner).map(Some),
            _ => planner.hazard(ty, declared).map_or(Ok(None), |it| Err(format!("it is a variable that leads to {it}"))),
        }
    }

    fn function(
        &mut self,
        name: &[u8],
        used: &Use,
        prototype: &Prototype,
        declared: &Declarations,
        request: &Request,
        planner: &mut Planner,
    ) -> Result<Action, Reason> {
        let mut plan = |direction, is_needed| if is_needed { planner.plan(prototype, direction, declared) } else { Ok(None) };
        let inward = plan(Direction::Inward, used.is_defined)?;
        // The caller may override a weak function, so the library calls that one by its old name.
        let outward = plan(Direction::Outward, !used.is_defined || !used.is_strong)?;
        let action = match (&inward, &outward) {
            (Some(_), _) => Action::Inward,
            (None, Some(_)) if used.is_strong => Action::Outward,
            (None, Some(_)) => return Err("the library refers to it weakly, and a thunk would always seem to be there".into()),
            (None, None) => return Ok(if prototype.is_variadic { Action::Left } else { Action::Unchanged }),
        };
        let mut change = Change { reference: renamed(name, "", request.callee), anchor: None };
        if let Some(plan) = inward {
            let anchor = renamed(name, ".in", request.caller);
            let binding = if used.is_strong { elf::STB_GLOBAL } else { elf::STB_WEAK };
            let names = vec![(name.into(), binding, elf::STV_DEFAULT), (anchor.clone(), elf::STB_WEAK, elf::STV_HIDDEN)];
            self.thunks.push(Thunk { names, calls: change.reference.clone(), plan });
            change.anchor = Some(anchor);
        }
        if let Some(plan) = outward {
            // It is weak, since another bridged library may call the same function.
            change.reference = renamed(name, ".out", request.callee);
            let names = vec![(change.reference.clone(), elf::STB_WEAK, elf::STV_HIDDEN)];
            self.thunks.push(Thunk { names, calls: name.into(), plan });
        }
        self.changes.insert(name.into(), change);
        Ok(action)
    }
}
