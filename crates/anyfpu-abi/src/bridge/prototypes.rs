//! Where the types of a library's symbols are found.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::plan::Reason;
use super::target::Library;
use super::{Error, Request};
use crate::dwarf::{Dwarf, Id, Shape};
use crate::header::{Declarations, Preprocessor, Source};
use crate::known::Known;
use crate::placement::Compiler;
use crate::types::{Kind, Prototype, Type};

/// The request's headers, the C library's, and the library's DWARF.
pub struct Prototypes<'a> {
    request: &'a Request,
    library: &'a Library<'a>,
    pub own: Declarations,
    /// The headers and the library's files.
    pub files: Vec<PathBuf>,
    system: OnceCell<Declarations>,
    dwarf: Vec<Dwarf>,
    /// The DWARF entry of each symbol, from the object that defines it if any does.
    described: HashMap<String, (usize, Id)>,
}

impl<'a> Prototypes<'a> {
    pub fn read(request: &'a Request, library: &'a Library<'a>) -> Result<Self, Error> {
        let (mut dwarf, mut described) = (Vec::new(), HashMap::new());
        for (index, member) in library.members.iter().enumerate() {
            let own =
                Dwarf::read(&member.elf).map_err(|damage| damage.in_file(&member.input.name))?;
            for (symbol, &id) in own.sources.iter().flat_map(|source| &source.symbols) {
                if own.definer(symbol).is_some() || !described.contains_key(symbol) {
                    described.insert(symbol.clone(), (index, id));
                }
            }
            dwarf.push(own);
        }
        let (own, mut files) = declarations(request, library, &request.source, &[])?;
        files.extend(request.source.files.iter().chain(&request.inputs).cloned());
        files.extend(
            library
                .members
                .iter()
                .filter_map(|member| member.input.beside.clone()),
        );
        Ok(Self {
            request,
            library,
            own,
            files,
            system: OnceCell::new(),
            dwarf,
            described,
        })
    }

    /// The type that a header gives `symbol`, and the declarations that its tags refer to.
    pub fn find(&self, symbol: &str) -> Option<Result<(Type, &Declarations), Reason>> {
        if let Some(item) = self.own.symbol(symbol) {
            return Some(
                item.ty
                    .clone()
                    .and_then(|ty| Ok((self.confirmed(symbol, ty)?, &self.own))),
            );
        }
        // If these cannot be read, the names that only they declare are refused.
        let system = self.system.get_or_init(|| {
            let source = Source {
                text: include_str!("system.h").into(),
                ..Source::default()
            };
            declarations(self.request, self.library, &source, &["-D_GNU_SOURCE"])
                .unwrap_or_default()
                .0
        });
        // The options that a library is built with can give a function another label.
        let plain = symbol.strip_prefix("__isoc23_").unwrap_or(symbol);
        let item = system.symbol(symbol).or_else(|| {
            system
                .items
                .iter()
                .find(|it| it.name == plain && it.symbol.is_some())
        });
        let ty = item.map(|item| item.ty.clone()).or_else(|| {
            let known = Known::named(symbol.as_bytes()).filter(|known| !known.is_helper)?;
            Some(Ok(function(known.prototype(8))))
        });
        // A library's own function may only happen to have a standard name.
        let ty = ty?.and_then(|ty| self.confirmed(symbol, ty));
        ty.ok().map(|ty| Ok((ty, system)))
    }

    /// `ty`, unless DWARF says that the function is not so. DWARF also fills in an empty list.
    fn confirmed(&self, symbol: &str, ty: Type) -> Result<Type, Reason> {
        let (Kind::Function(declared), Some(&(index, id))) = (&ty.kind, self.described.get(symbol))
        else {
            return Ok(ty);
        };
        let dwarf = &self.dwarf[index];
        let Some(real) = dwarf
            .prototype(id)
            .filter(|_| dwarf.definer(symbol).is_some())
        else {
            return Ok(ty);
        };
        if declared.is_unspecified && real.parameters.is_empty() {
            return Ok(function(Prototype {
                is_unspecified: false,
                ..(**declared).clone()
            }));
        }
        let floats = |it: &Prototype| {
            let values = [&it.result].into_iter().chain(&it.parameters).enumerate();
            Vec::from_iter(
                values
                    .filter(|it| it.1.kind == Kind::Float)
                    .map(|(position, ty)| (position, ty.size)),
            )
        };
        match declared.is_unspecified || real.is_unspecified || floats(declared) == floats(&real) {
            true => Ok(ty),
            false => Err(
                "the header and the library's DWARF disagree on its floating-point values".into(),
            ),
        }
    }

    /// The type that DWARF gives `symbol`, if nothing behind its pointers can matter.
    pub fn inferred(&self, symbol: &str) -> Option<Type> {
        let &(index, root) = self.described.get(symbol)?;
        let dwarf = &self.dwarf[index];
        let (mut waiting, mut seen) = (vec![root], HashSet::from([root]));
        while let Some(id) = waiting.pop() {
            let node = dwarf.node(id);
            match node.shape {
                Shape::Function if id != root => return None,
                Shape::Float | Shape::Complex if self.library.target.swaps_words => return None,
                _ => waiting.extend(
                    node.children
                        .iter()
                        .chain([&node.inner])
                        .filter(|&&id| seen.insert(id)),
                ),
            }
        }
        match dwarf.node(root).shape {
            Shape::Function => dwarf.prototype(root).map(function),
            _ => Some(Type::VOID),
        }
    }
}

fn function(prototype: Prototype) -> Type {
    Type::scalar(Kind::Function(prototype.into()), 1)
}

/// What `source` declares, and the files that it is made of.
fn declarations(
    request: &Request,
    library: &Library,
    source: &Source,
    options: &[&str],
) -> Result<(Declarations, Vec<PathBuf>), Error> {
    let prefers_bare_metal = library.short_enums == Some(true);
    let mut preprocessor = Preprocessor {
        prefers_bare_metal,
        ..request.preprocessor.clone()
    };
    preprocessor
        .options
        .extend(options.iter().map(|&option| option.into()));
    let headers = preprocessor.read(source, request.callee)?;
    let mut model = headers.model(request.callee, request.compiler.unwrap_or(Compiler::Gcc));
    model.short_enums = library.short_enums.unwrap_or(model.short_enums);
    Ok((headers.declarations(model), headers.files().collect()))
}

/// Whether compilers use the name of their own accord, for something that has one convention
/// whatever the options: the base one, or one with no floating-point values.
pub fn is_run_time(name: &str) -> bool {
    const PREFIXES: &str = "__gnu_ __gcc_ __gxx_ __cxa_ _Unwind_ __sync_ __atomic_ __stack_chk_ __emutls_ \
        __tls_get_addr __dso_handle _GLOBAL_OFFSET_TABLE_ _call_via_";
    // libgcc's integer routines, as `__popcountsi2`, and glibc's checking ones, as `__read_chk`.
    const SUFFIXES: [&str; 6] = ["si2", "si3", "di2", "di3", "di4", "_chk"];
    PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || name.starts_with("__") && SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || Known::named(name.as_bytes()).is_some_and(|known| known.is_helper)
}
