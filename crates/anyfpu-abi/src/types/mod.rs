//! C's types, as one compiler has laid them out for one target.

mod layout;

use std::sync::Arc;

pub use layout::{DataModel, Declared, Packing};

/// A type, with its size and alignment in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// What it is.
    pub kind: Kind,
    /// `sizeof`.
    pub size: u64,
    /// `_Alignof`.
    pub align: u64,
}

/// What a type is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `void`.
    Void,
    /// An integer, an enumeration or `_Bool`.
    Integer {
        /// Whether it holds negative values.
        signed: bool,
    },
    /// A real floating-point type. Its size tells the format.
    Float,
    /// A pointer to this type.
    Pointer(Arc<Type>),
    /// Two of this floating-point type.
    Complex(Arc<Type>),
    /// A GNU or NEON vector of this type.
    Vector(Arc<Type>),
    /// An array of this type, with its length if it has one.
    Array(Arc<Type>, Option<u64>),
    /// A structure or a union.
    Record(Arc<Record>),
    /// A function.
    Function(Arc<Prototype>),
    /// A structure or a union that was incomplete where it was named, by its number among the tags
    /// of its header.
    Tag(usize),
}

/// A structure or a union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Whether it is a union.
    pub is_union: bool,
    /// Its members in order, unnamed bit-fields included.
    pub fields: Vec<Field>,
}

/// A member of a structure or a union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Empty if it has none.
    pub name: String,
    /// Its declared type.
    pub ty: Type,
    /// Its distance from the start of the record, in bits.
    pub bit_offset: u64,
    /// Its width, if it is a bit-field.
    pub bits: Option<u64>,
    /// Its alignment here: its type's, unless it is packed or has an `aligned` attribute.
    pub align: u64,
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prototype {
    /// Its result.
    pub result: Type,
    /// Its named parameters.
    pub parameters: Vec<Type>,
    /// Whether the list ends in `...`.
    pub is_variadic: bool,
    /// Whether there is no list at all, as in `double f();`.
    pub is_unspecified: bool,
    /// Its `pcs` attribute.
    pub pcs: Option<Pcs>,
}

/// The convention that a `pcs` attribute asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pcs {
    /// `pcs("aapcs")`.
    Base,
    /// `pcs("aapcs-vfp")`.
    Vfp,
}

impl Prototype {
    /// A function with a fixed list of parameters and no attributes.
    pub fn new(result: Type, parameters: Vec<Type>) -> Self {
        Self {
            result,
            parameters,
            is_variadic: false,
            is_unspecified: false,
            pcs: None,
        }
    }
}

impl Type {
    /// `void`.
    pub const VOID: Self = Self {
        kind: Kind::Void,
        size: 0,
        align: 1,
    };

    /// A type that is aligned to its size, up to 8 bytes, as the ARM EABI's scalars are.
    pub fn scalar(kind: Kind, size: u64) -> Self {
        Self {
            kind,
            size,
            align: size.clamp(1, 8),
        }
    }

    /// A signed integer.
    pub fn integer(size: u64) -> Self {
        Self::scalar(Kind::Integer { signed: true }, size)
    }

    /// A real floating-point type.
    pub fn float(size: u64) -> Self {
        Self::scalar(Kind::Float, size)
    }

    /// The complex type with two of these parts.
    pub fn complex(part: Self) -> Self {
        Self {
            size: 2 * part.size,
            align: part.align,
            kind: Kind::Complex(part.into()),
        }
    }

    /// An array.
    pub fn array(element: Self, length: Option<u64>) -> Self {
        Self {
            size: element.size.saturating_mul(length.unwrap_or(0)),
            align: element.align,
            kind: Kind::Array(element.into(), length),
        }
    }

    /// Whether it is a structure, a union or an array.
    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Record(_) | Kind::Array(..))
    }

    /// Whether `test` holds for this type or for a part of it. Pointers are not followed.
    pub fn contains(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self)
            || match &self.kind {
                Kind::Complex(part) | Kind::Vector(part) | Kind::Array(part, _) => {
                    part.contains(test)
                }
                Kind::Record(record) => record.fields.iter().any(|field| field.ty.contains(test)),
                _ => false,
            }
    }
}
