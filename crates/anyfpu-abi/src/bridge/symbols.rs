//! What each of the library's symbols needs.

use std::collections::{BTreeMap, HashMap};

use object::elf;

use super::plan::{Direction, Plan, Planner, Reason};
use super::prototypes::{Prototypes, is_run_time};
use super::target::{Library, suffix};
use super::{Action, Error, Refusal, Request};
use crate::file::text;
use crate::header::Declarations;
use crate::placement::Convention;
use crate::types::{Kind, Prototype};

/// `name.anyfpu.base`, and the like. `role` tells one function's several symbols apart.
pub fn renamed(name: &[u8], role: &str, convention: Convention) -> Vec<u8> {
    [
        name,
        role.as_bytes(),
        b".anyfpu.",
        suffix(convention).as_bytes(),
    ]
    .concat()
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
        for symbol in elf
            .symbols
            .iter()
            .filter(|it| it.is_global() && !it.name.is_empty())
        {
            let known = uses.entry(symbol.name).or_default();
            if symbol.is_defined && !known.is_defined {
                let is_in_code = symbol
                    .section
                    .is_some_and(|index| elf.sections[index].is_code());
                let is_data =
                    symbol.kind == elf::STT_OBJECT || symbol.kind != elf::STT_FUNC && !is_in_code;
                *known = Use {
                    is_defined: true,
                    is_strong: false,
                    is_data,
                };
            }
            known.is_strong |= symbol.is_defined == known.is_defined && !symbol.is_weak();
            known.is_data |= symbol.kind == elf::STT_TLS;
        }
    }
    uses
}

impl Symbols {
    pub fn decide(
        request: &Request,
        library: &Library,
        prototypes: &Prototypes,
        planner: &mut Planner,
    ) -> Result<Self, Error> {
        let uses = uses(library);
        let is_function = |it: &Use| it.is_defined && !it.is_data;
        if let Some(name) = request
            .leave
            .iter()
            .find(|name| !uses.contains_key(name.as_bytes()))
        {
            return Err(Error::Request(format!(
                "--leave {name}: the library has no such symbol"
            )));
        }
        if let Some(name) = request
            .hide
            .iter()
            .find(|name| !uses.get(name.as_bytes()).is_some_and(is_function))
        {
            return Err(Error::Request(format!(
                "--hide {name}: the library defines no such function"
            )));
        }
        let (mut this, mut refusals) = (Self::default(), Vec::new());
        for (&name, used) in &uses {
            let symbol = text(name);
            match this.decide_one(name, used, request, prototypes, planner) {
                Ok(action) => this.actions.extend(action.map(|action| (symbol, action))),
                Err(reason) => refusals.push(Refusal { symbol, reason }),
            }
        }
        let is_offered = |(name, action): &(String, Action)| {
            *action != Action::Hidden && uses.get(name.as_bytes()).is_some_and(is_function)
        };
        if !refusals.is_empty() {
            Err(Error::Refused(refusals))
        } else if this.actions.iter().any(|it| it.1 == Action::Hidden)
            && !this.actions.iter().any(is_offered)
        {
            let reason = "no header declares it, nor any other function of the library";
            let hidden = this.actions.into_iter().filter(|it| it.1 == Action::Hidden);
            Err(Error::Refused(
                hidden
                    .map(|(symbol, _)| Refusal {
                        symbol,
                        reason: reason.into(),
                    })
                    .collect(),
            ))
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
        if used.is_data && prototypes.own.symbol(&symbol).is_none() {
            return Ok(None);
        }
        let is_hidden = request.hide.contains(&symbol);
        let (ty, declared) = match prototypes.find(&symbol).filter(|_| !is_hidden) {
            Some(found) => found?,
            None if !is_hidden && is_run_time(&symbol) => return Ok(Some(Action::Left)),
            None => {
                let inferred = prototypes.inferred(&symbol).filter(|_| !is_hidden);
                // What the headers keep quiet about gets no thunk, but may be harmless.
                match inferred
                    .filter(|ty| !used.is_defined || planner.hazard(ty, &prototypes.own).is_none())
                {
                    Some(ty) => (ty, &prototypes.own),
                    None if used.is_defined => {
                        let reference = renamed(name, "", request.callee);
                        self.changes.insert(
                            name.into(),
                            Change {
                                reference,
                                anchor: None,
                            },
                        );
                        return Ok(Some(Action::Hidden));
                    }
                    None => return Err("the library uses it, and no header declares it".into()),
                }
            }
        };
        match &ty.kind {
            Kind::Function(_) if used.is_data => {
                Err("it is declared as a function, and defined as data".into())
            }
            Kind::Function(prototype) => self
                .function(name, used, prototype, declared, request, planner)
                .map(Some),
            _ => planner.hazard(&ty, declared).map_or(Ok(None), |it| {
                Err(format!("it is a variable that leads to {it}"))
            }),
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
        let mut plan = |direction, is_needed| {
            if is_needed {
                planner.plan(prototype, direction, declared)
            } else {
                Ok(None)
            }
        };
        let inward = plan(Direction::Inward, used.is_defined)?;
        // The caller may override a weak function, so the library calls that one by its old name.
        let outward = plan(Direction::Outward, !used.is_defined || !used.is_strong)?;
        let action =
            match (&inward, &outward) {
                (Some(_), _) => Action::Inward,
                (None, Some(_)) if used.is_strong => Action::Outward,
                (None, Some(_)) => return Err(
                    "the library refers to it weakly, and a thunk would always seem to be there"
                        .into(),
                ),
                (None, None) => {
                    return Ok(if prototype.is_variadic {
                        Action::Left
                    } else {
                        Action::Unchanged
                    });
                }
            };
        let mut change = Change {
            reference: renamed(name, "", request.callee),
            anchor: None,
        };
        if let Some(plan) = inward {
            let anchor = renamed(name, ".in", request.caller);
            let binding = if used.is_strong {
                elf::STB_GLOBAL
            } else {
                elf::STB_WEAK
            };
            let names = vec![
                (name.into(), binding, elf::STV_DEFAULT),
                (anchor.clone(), elf::STB_WEAK, elf::STV_HIDDEN),
            ];
            self.thunks.push(Thunk {
                names,
                calls: change.reference.clone(),
                plan,
            });
            change.anchor = Some(anchor);
        }
        if let Some(plan) = outward {
            // It is weak, since another bridged library may call the same function.
            change.reference = renamed(name, ".out", request.callee);
            let names = vec![(change.reference.clone(), elf::STB_WEAK, elf::STV_HIDDEN)];
            self.thunks.push(Thunk {
                names,
                calls: name.into(),
                plan,
            });
        }
        self.changes.insert(name.into(), change);
        Ok(action)
    }
}
