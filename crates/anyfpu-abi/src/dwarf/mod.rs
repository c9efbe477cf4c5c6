//! What a file's DWARF says of its functions, its variables and their types.

mod read;

use std::collections::HashMap;
use std::sync::Arc;

use crate::file::{Damage, Elf};
use crate::placement::Compiler;
use crate::types::{Field, Kind, Pcs, Prototype, Record, Type};

/// Damaged DWARF can make a type contain itself.
const MAX_DEPTH: usize = 64;
/// The most parts of a type that is passed by value.
const MAX_PARTS: usize = 100_000;

/// An entry, by its offset in `.debug_info`. `void` has none.
pub type Id = usize;

/// An entry that is a type, or that has one.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// What it is.
    pub shape: Shape,
    /// Its name in the source; empty if it has none.
    pub name: String,
    /// Its size in bytes, if it states one.
    pub size: Option<u64>,
    /// The type that it names, points to, holds or returns.
    pub inner: Id,
    /// Its members or parameters.
    pub children: Vec<Id>,
    /// The base name of the header that declares a record, if a header does.
    pub header: Option<String>,
    /// The declaration or the inline function that it completes.
    origin: Id,
    symbol: String,
    align: Option<u64>,
    pcs: Option<Pcs>,
    is_variadic: bool,
    is_unspecified: bool,
    is_passed_by_reference: bool,
}

/// What a [`Node`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// `void`, or a type that is only declared.
    #[default]
    Opaque,
    /// An integer or an enumeration.
    Integer,
    /// A real floating-point type.
    Float,
    /// A complex type.
    Complex,
    /// A pointer or a reference.
    Pointer,
    /// A typedef, a qualified type, a variable or a parameter.
    Alias,
    /// An array, with its length.
    Array(Option<u64>),
    /// A vector, with its length.
    Vector(Option<u64>),
    /// A structure or a class.
    Structure,
    /// A union.
    Union,
    /// A member or a base class, at this offset in bytes, with its width if it is a bit-field.
    Member(u64, Option<u64>),
    /// A function, or a function's type.
    Function,
}

/// One compiled source file.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// Its name.
    pub name: String,
    /// The compiler and, from GCC, its flags.
    pub producer: String,
    /// The functions and variables that it declares or defines, by symbol.
    pub symbols: HashMap<String, Id>,
    /// The structures that it takes from headers, by their tags or typedef names.
    pub records: HashMap<String, Id>,
    /// The size of its `long double`, if it mentions that.
    pub long_double: Option<u64>,
    /// Whether it mentions a 128-bit floating-point type other than `long double`.
    pub has_float128: bool,
}

impl Source {
    /// The last of the compiler's flags that starts with `prefix`, less the prefix.
    pub fn flag(&self, prefix: &str) -> Option<&str> {
        self.producer
            .rsplit(' ')
            .find_map(|flag| flag.strip_prefix(prefix))
    }

    /// Whose reading of the ABI it follows.
    pub fn compiler(&self) -> Compiler {
        if self.producer.contains("clang") {
            Compiler::Clang
        } else {
            Compiler::Gcc
        }
    }
}

/// A file's debugging information.
#[derive(Clone, Debug, Default)]
pub struct Dwarf {
    /// The sources that went into the file.
    pub sources: Vec<Source>,
    nodes: HashMap<Id, Node>,
    /// The source that defines each symbol; `None` if several do.
    definers: HashMap<String, Option<usize>>,
    void: Node,
}

impl Dwarf {
    /// Reads all that `elf` has, which may be nothing.
    pub fn read(elf: &Elf) -> Result<Self, Damage> {
        read::read(elf).map_err(|error| Damage(format!("damaged DWARF ({error})")))
    }

    /// The source that defines `symbol`, if only one does.
    pub fn definer(&self, symbol: &str) -> Option<&Source> {
        self.sources.get((*self.definers.get(symbol)?)?)
    }

    /// The entry `id`.
    pub fn node(&self, id: Id) -> &Node {
        self.nodes.get(&id).unwrap_or(&self.void)
    }

    /// The type behind any typedefs and qualifiers.
    pub fn resolve(&self, mut id: Id) -> Id {
        for _ in 0..MAX_DEPTH {
            match self.node(id) {
                Node {
                    shape: Shape::Alias | Shape::Member(..),
                    inner,
                    ..
                } => id = *inner,
                _ => return id,
            }
        }
        0
    }

    /// The prototype of the function or function type `id`. Its pointers all point to `void`. `None`
    /// if a type that it passes by value is incomplete.
    pub fn prototype(&self, id: Id) -> Option<Prototype> {
        let function = Some(self.node(id)).filter(|node| node.shape == Shape::Function)?;
        let mut parts = MAX_PARTS;
        let mut by_value = |id| self.by_value(id, 0, &mut parts);
        let mut parameters: Vec<_> = function
            .children
            .iter()
            .map(|&id| by_value(id))
            .collect::<Option<_>>()?;
        let mut result = by_value(function.inner)?;
        // C++ returns such a class through a hidden first parameter.
        if self
            .node(self.resolve(function.inner))
            .is_passed_by_reference
        {
            parameters.insert(0, std::mem::replace(&mut result, Type::VOID));
        }
        Some(Prototype {
            is_variadic: function.is_variadic && !function.is_unspecified,
            is_unspecified: function.is_unspecified,
            pcs: function.pcs,
            ..Prototype::new(result, parameters)
        })
    }

    fn by_value(&self, id: Id, depth: usize, parts: &mut usize) -> Option<Type> {
        let id = self.resolve(id);
        let node = self.node(id);
        *parts = parts.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        let size = node.size.unwrap_or(4).min(u32::MAX.into());
        let mut part = |id| self.by_value(id, depth + 1, parts);
        let pointer = || Type::scalar(Kind::Pointer(Arc::new(Type::VOID)), 4);
        let ty = match node.shape {
            _ if id == 0 => Type::VOID,
            _ if node.is_passed_by_reference => pointer(),
            Shape::Pointer => pointer(),
            Shape::Integer => Type::integer(size),
            Shape::Float if size >= 2 => Type::float(size),
            Shape::Complex if size >= 4 => Type::complex(Type::float(size / 2)),
            Shape::Array(length) => Type::array(part(node.inner)?, length),
            Shape::Vector(length) => {
                let element = part(node.inner)?;
                let size = element.size.checked_mul(length?)?;
                Type::scalar(Kind::Vector(element.into()), size)
            }
            Shape::Structure | Shape::Union => {
                let mut fields = Vec::new();
                for member in node.children.iter().map(|&id| self.node(id)) {
                    let Shape::Member(offset, bits) = member.shape else {
                        continue;
                    };
                    let ty = part(member.inner)?;
                    // DWARF does not say "packed", but the offsets and the size show it.
                    let fits = 1 << (offset | size | 8).trailing_zeros();
                    let align = member.align.unwrap_or(ty.align.min(fits));
                    let bit_offset = offset.checked_mul(8)?;
                    fields.push(Field {
                        name: member.name.clone(),
                        ty,
                        bit_offset,
                        bits,
                        align,
                    });
                }
                let align = fields.iter().map(|field| field.align).max().unwrap_or(1);
                let record = Record {
                    is_union: node.shape == Shape::Union,
                    fields,
                };
                Type {
                    kind: Kind::Record(record.into()),
                    size,
                    align,
                }
            }
            _ => return None,
        };
        (ty.size <= u32::MAX.into()).then_some(ty)
    }
}
