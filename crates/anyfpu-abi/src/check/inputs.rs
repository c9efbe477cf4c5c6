//! Opening the files of a check, each once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use typed_arena::Arena;

use super::sysroot::Sysroot;
use crate::code::step::Hardware;
use crate::file::{
    Damage, Elf, Error, Format, Mapped, Member, members, script_input, script_inputs,
};
use crate::unit::Unit;

/// Keeps all that the units of a check borrow.
#[derive(Default)]
pub struct Store<'a> {
    files: Arena<Mapped>,
    members: Arena<Member>,
    elfs: Arena<Elf<'a>>,
    units: Arena<Unit<'a>>,
}

pub struct Inputs<'a> {
    store: &'a Store<'a>,
    pub sysroot: Option<&'a Sysroot>,
    board: Option<Hardware>,
    opened: RefCell<HashMap<PathBuf, Vec<&'a Unit<'a>>>>,
    pub errors: RefCell<Vec<Error>>,
}

/// Why a file is opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The user named it.
    Named,
    /// It is in a folder that the user named, so it may be anything.
    InFolder,
    /// A search of the sysroot met it.
    Searched,
}

impl<'a> Inputs<'a> {
    pub fn new(
        store: &'a Store<'a>,
        sysroot: Option<&'a Sysroot>,
        board: Option<Hardware>,
    ) -> Self {
        Self {
            store,
            sysroot,
            board,
            opened: RefCell::default(),
            errors: RefCell::default(),
        }
    }

    /// The units in a file: one, an archive's members, or those that a linker script names.
    pub fn open(&self, path: &Path, reason: Reason) -> Vec<&'a Unit<'a>> {
        let key = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(units) = self.opened.borrow().get(&key) {
            return units.clone();
        }
        // A script that names itself finds nothing more.
        self.opened.borrow_mut().insert(key.clone(), Vec::new());
        let results = self
            .read(path, reason)
            .unwrap_or_else(|error| vec![Err(error)]);
        let units = Vec::from_iter(results.into_iter().filter_map(|unit| {
            unit.map_err(|error| self.errors.borrow_mut().push(error))
                .ok()
        }));
        self.opened.borrow_mut().insert(key, units.clone());
        units
    }

    fn read(&self, path: &Path, reason: Reason) -> Result<Vec<Result<&'a Unit<'a>, Error>>, Error> {
        let file = Mapped::open(path)?;
        let unit = |bytes, member: Option<&str>| {
            let name = || {
                member.map_or(path.display().to_string(), |member| {
                    format!("{}({member})", path.display())
                })
            };
            let mut unit = Unit::read(bytes, &self.store.elfs, path, member)
                .map_err(|damage| damage.in_file(name()))?;
            (unit.is_from_sysroot, unit.board) = (reason == Reason::Searched, self.board);
            Ok(&*self.store.units.alloc(unit))
        };
        Ok(match Format::of(&file) {
            Format::Elf | Format::Bitcode => vec![unit(&self.store.files.alloc(file)[..], None)],
            Format::Archive => {
                let is_object = |member: &Result<Member, Error>| {
                    member
                        .as_ref()
                        .map_or(true, |member| Format::of(member) != Format::Other)
                };
                let kept = members(path, Arc::new(file)).into_iter().filter(is_object);
                let kept =
                    kept.map(|member| member.map(|member| &*self.store.members.alloc(member)));
                kept.map(|member| member.and_then(|member| unit(&member[..], Some(&member.name))))
                    .collect()
            }
            Format::Other if reason == Reason::InFolder => Vec::new(),
            Format::Other => match script_inputs(&file) {
                Some(names) => {
                    let mut units = Vec::new();
                    for name in names {
                        match self.find_for_script(path, &name) {
                            Some(found) => {
                                units.extend(self.open(&found, reason).into_iter().map(Ok))
                            }
                            // The compiler's own libraries lie outside the sysroot.
                            None if name.starts_with("-l") || reason == Reason::Searched => {}
                            None => units.push(Err(Damage(format!(
                                "this linker script names {name}, which is not there"
                            ))
                            .in_file(path.display()))),
                        }
                    }
                    units
                }
                None if reason == Reason::Searched => Vec::new(),
                None => return Err(Damage::unrecognised(&file).in_file(path.display())),
            },
        })
    }

    fn find_for_script(&self, script: &Path, name: &str) -> Option<PathBuf> {
        let in_sysroot = self
            .sysroot
            .and_then(|sysroot| match name.trim_start_matches('=') {
                name if name.starts_with('/') => sysroot.resolve(&sysroot.inside(Path::new(name))),
                name => sysroot.find(name).into_iter().next(),
            });
        in_sysroot.or_else(|| script_input(script, name))
    }
}
