//! The 68000's conventions. All arguments go on the stack, above the return address.

use super::{Location, Piece, Place, Placement};
use crate::types::{Kind, Prototype, Type};

const RETURN_ADDRESS: u64 = 4;

/// GCC's convention on Linux.
pub fn gcc(prototype: &Prototype, has_fpu: bool) -> Placement {
    let ty = &prototype.result;
    let result = match Mode::of(ty) {
        _ if ty.kind == Kind::Void => Place::default(),
        _ if matches!(ty.kind, Kind::Pointer(_)) => Place::whole(4, Location::Address(0)),
        Mode::Float if has_fpu => Place::whole(ty.size, Location::Fp(0)),
        Mode::Float | Mode::Other if ty.size <= 8 => {
            Place::spread(ty.size, 4, (0..).map(Location::Data))
        }
        _ => Place::through(Location::Address(1)),
    };
    let mut stack = 0u64;
    let argument = |ty: &Type| {
        // What is smaller than a long word lies at the end of one.
        let padding = 4u64.saturating_sub(ty.size);
        let place = Place::whole(ty.size, Location::Stack(RETURN_ADDRESS + stack + padding));
        stack += ty.size.next_multiple_of(4);
        place
    };
    let arguments = prototype.parameters.iter().map(argument).collect();
    Placement {
        arguments,
        result,
        stack,
    }
}

/// What GCC treats a type as. It returns a structure as the scalar that it could be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Float,
    /// An integer, a complex number or a vector.
    Other,
    /// Bytes in memory.
    Block,
}

impl Mode {
    fn of(ty: &Type) -> Self {
        let as_integer = if matches!(ty.size, 1 | 2 | 4 | 8) {
            Self::Other
        } else {
            Self::Block
        };
        match &ty.kind {
            Kind::Float => Self::Float,
            Kind::Array(_, None) => Self::Block,
            Kind::Array(element, Some(length)) => match Self::of(element) {
                mode if *length == 1 || mode == Self::Block => mode,
                _ => as_integer,
            },
            Kind::Record(record) => {
                let mut mode = as_integer;
                for field in record.fields.iter().filter(|field| field.bits.is_none()) {
                    let is_flexible = matches!(field.ty.kind, Kind::Array(_, None));
                    match Self::of(&field.ty) {
                        Self::Block if field.ty.size > 0 || is_flexible => return Self::Block,
                        Self::Float if field.ty.size == ty.size && !record.is_union => {
                            mode = Self::Float
                        }
                        _ => {}
                    }
                }
                mode
            }
            _ => Self::Other,
        }
    }
}

/// MPW C's convention, from Technical Note PT 25 and chapter 11 of "Mac OS Runtime Architectures".
pub fn mpw(prototype: &Prototype, has_fpu: bool) -> Placement {
    let extended = if has_fpu { 12 } else { 10 };
    let ty = &prototype.result;
    let piece = |offset, size, location| Piece {
        offset,
        size,
        location,
    };
    let result = match ty.kind {
        Kind::Float if has_fpu => Place::whole(ty.size, Location::Fp(0)),
        Kind::Float => Place {
            pieces: vec![
                piece(0, 2, Location::Data(0)),
                piece(2, 4, Location::Data(1)),
                piece(6, 4, Location::Address(0)),
            ],
            ..Place::default()
        },
        _ if ty.size > 4 => Place::through(Location::Stack(RETURN_ADDRESS)),
        _ => Place::whole(ty.size, Location::Data(0)),
    };
    let mut stack = if result.is_indirect { 4 } else { 0 };
    let argument = |ty: &Type| {
        let is_extended = ty.kind == Kind::Float;
        let size = if is_extended { extended } else { ty.size };
        // Assumed: an integer is widened to a long word, and a structure takes its own size.
        let slot = if ty.is_aggregate() {
            size.next_multiple_of(2)
        } else {
            size.max(4)
        };
        let padding = if ty.is_aggregate() { 0 } else { slot - size };
        let location = Location::Stack(RETURN_ADDRESS + stack + padding);
        stack += slot;
        Place {
            is_extended,
            ..Place::whole(size, location)
        }
    };
    let arguments = prototype.parameters.iter().map(argument).collect();
    Placement {
        arguments,
        result,
        stack,
    }
}
