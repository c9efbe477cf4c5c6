//! ARM's conventions: "Procedure Call Standard for the Arm Architecture", and the old ABI as
//! `-mabi=apcs-gnu` has it.

use super::{Compiler, Convention, Location, Piece, Place, Placement};
use crate::types::{Field, Kind, Pcs, Prototype, Type};

const CORE_REGISTERS: u64 = 4;
const SINGLE_REGISTERS: u64 = 16;

pub fn place(prototype: &Prototype, convention: Convention, compiler: Compiler) -> Placement {
    let convention = match prototype.pcs {
        _ if convention.is_apcs() => convention,
        _ if prototype.is_variadic => Convention::Base,
        Some(Pcs::Base) => Convention::Base,
        Some(Pcs::Vfp) => Convention::Vfp,
        None => convention,
    };
    let mut call = Call {
        convention,
        compiler,
        next_core: 0,
        used_singles: 0,
        stack: 0,
    };
    let result = call.result(&prototype.result);
    call.next_core = result.is_indirect.into();
    let arguments = prototype
        .parameters
        .iter()
        .map(|ty| call.argument(ty))
        .collect();
    Placement {
        arguments,
        result,
        stack: call.stack,
    }
}

/// What is left for the arguments that are still to be placed.
struct Call {
    convention: Convention,
    compiler: Compiler,
    next_core: u64,
    used_singles: u32,
    stack: u64,
}

/// What a homogeneous aggregate is made of. Vectors of one size are all alike.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Element {
    is_vector: bool,
    size: u64,
}

impl Element {
    /// How many single-precision registers it takes.
    fn singles(self) -> u64 {
        self.size.div_ceil(4)
    }

    /// A value of such elements, from the register `s{first}` on.
    fn place(self, ty: &Type, first: u64) -> Place {
        let register = match self.size {
            16 => Location::Quad,
            8 => Location::Double,
            _ => Location::Single,
        };
        Place::spread(
            ty.size,
            self.size,
            ((first / self.singles()) as u8..).map(register),
        )
    }
}

impl Call {
    fn result(&self, ty: &Type) -> Place {
        if let Some(element) = self.candidate(ty) {
            return element.place(ty, 0);
        }
        let in_memory = match ty.kind {
            Kind::Float if self.convention == Convention::ApcsFpa => {
                return Place::whole(ty.size, Location::Fpa(0));
            }
            Kind::Record(_) if self.convention.is_apcs() => !self.is_integer_like(ty),
            Kind::Complex(_) if self.convention.is_apcs() => false,
            _ if self.ignores(ty) => return Place::default(),
            Kind::Record(_) | Kind::Complex(_) => ty.size > 4,
            _ => ty.size > 16,
        };
        match in_memory {
            true => Place::through(Location::Core(0)),
            false => Place::spread(ty.size, 4, (0..).map(Location::Core)),
        }
    }

    fn argument(&mut self, ty: &Type) -> Place {
        if self.ignores(ty) {
            return Place::default();
        }
        let mut align = self.alignment(ty);
        if let Some(element) = self.candidate(ty) {
            if self.compiler == Compiler::Clang && has_empty_member(ty) {
                return self.scatter(ty, element);
            }
            let count = ty.size / element.size * element.singles();
            let mask = (1u32 << count) - 1;
            let mut starts = (0..=SINGLE_REGISTERS - count).step_by(element.singles() as usize);
            if let Some(first) = starts.find(|first| self.used_singles & mask << first == 0) {
                self.used_singles |= mask << first;
                return element.place(ty, first);
            }
            // Once one goes to the stack, so do all the rest.
            self.used_singles = u32::MAX;
            if self.compiler == Compiler::Clang {
                align = align.max(element.size.min(8));
            }
            return Place::whole(ty.size, self.push(ty.size, align));
        }
        let first = self.next_core.next_multiple_of(align / 4);
        let words = ty.size.div_ceil(4);
        self.next_core = (first + words).min(CORE_REGISTERS);
        // A value is split between registers and the stack only while the stack is empty.
        let fits = first + words <= CORE_REGISTERS;
        let last = if fits || self.stack == 0 {
            self.next_core
        } else {
            first
        };
        let mut place = Place::spread(ty.size, 4, (first as u8..last as u8).map(Location::Core));
        let offset = 4 * place.pieces.len() as u64;
        if offset < ty.size {
            let size = ty.size - offset;
            place.pieces.push(Piece {
                offset,
                size,
                location: self.push(size, align),
            });
        }
        place
    }

    /// Places each element as an argument of its own.
    fn scatter(&mut self, ty: &Type, element: Element) -> Place {
        let kind = if element.is_vector {
            Kind::Vector(Type::integer(1).into())
        } else {
            Kind::Float
        };
        let part = Type::scalar(kind, element.size);
        let mut place = Place::default();
        for offset in (0..ty.size).step_by(element.size as usize) {
            let piece = Piece {
                offset,
                ..self.argument(&part).pieces[0]
            };
            match place.pieces.last_mut() {
                Some(
                    last @ Piece {
                        location: Location::Stack(_),
                        ..
                    },
                ) => last.size += piece.size,
                _ => place.pieces.push(piece),
            }
        }
        place
    }

    fn push(&mut self, size: u64, align: u64) -> Location {
        let offset = self.stack.next_multiple_of(align);
        self.stack = offset.saturating_add(size.next_multiple_of(4));
        Location::Stack(offset)
    }

    /// 4 or 8. An attribute on a whole structure or on a typedef does not count; one on a member does.
    fn alignment(&self, ty: &Type) -> u64 {
        let of_field = |field: &Field| match field.bits {
            Some(_) if self.compiler == Compiler::Gcc => field.align.max(field.ty.align),
            _ => field.align,
        };
        let natural = match &ty.kind {
            _ if self.convention.is_apcs() => 4,
            Kind::Record(record) => record.fields.iter().map(of_field).max().unwrap_or(1),
            Kind::Array(element, _) => element.align,
            Kind::Complex(part) => part.size,
            _ => ty.size,
        };
        if natural >= 8 { 8 } else { 4 }
    }

    /// Whether the compiler passes nothing for it. clang does so even if it has a size.
    fn ignores(&self, ty: &Type) -> bool {
        ty.kind == Kind::Void || self.compiler == Compiler::Clang && is_empty(ty)
    }

    /// The element of a type that goes in VFP registers.
    fn candidate(&self, ty: &Type) -> Option<Element> {
        if self.convention != Convention::Vfp || ty.size > 64 {
            return None;
        }
        let mut element = None;
        let count = self.count_elements(ty, &mut element)?;
        let is_of_halves = element?.size == 2 && ty.kind != Kind::Float;
        element.filter(|_| {
            (1..=4).contains(&count) && !(is_of_halves && self.compiler == Compiler::Clang)
        })
    }

    /// How many elements fill `ty`, if all are like `element`, which the first one sets.
    fn count_elements(&self, ty: &Type, element: &mut Option<Element>) -> Option<u64> {
        let count = match &ty.kind {
            Kind::Float | Kind::Vector(_) => {
                let this = Element {
                    is_vector: ty.kind != Kind::Float,
                    size: ty.size,
                };
                let is_known = matches!(
                    (this.is_vector, this.size),
                    (false, 2 | 4 | 8) | (true, 8 | 16)
                );
                (is_known && *element.get_or_insert(this) == this).then_some(1)?
            }
            Kind::Complex(part) => 2 * self.count_elements(part, element)?,
            Kind::Array(part, Some(length @ 1..)) => {
                length.checked_mul(self.count_elements(part, element)?)?
            }
            Kind::Record(record) => {
                let mut count = 0u64;
                for field in &record.fields {
                    let is_skipped = match self.compiler {
                        Compiler::Gcc => field.bits == Some(0) && !record.is_union,
                        Compiler::Clang => {
                            matches!(field.ty.kind, Kind::Record(_)) && is_empty(&field.ty)
                        }
                    };
                    let own = if is_skipped {
                        0
                    } else {
                        self.count_elements(&field.ty, element)?
                    };
                    count = if record.is_union {
                        count.max(own)
                    } else {
                        count.checked_add(own)?
                    };
                }
                count
            }
            _ => return None,
        };
        // Padding disqualifies.
        (count.checked_mul(element.map_or(0, |element| element.size))? == ty.size).then_some(count)
    }

    /// Whether the old ABI returns it in `r0`: one word, with no member at another address.
    fn is_integer_like(&self, ty: &Type) -> bool {
        match &ty.kind {
            _ if ty.size > 4 => false,
            Kind::Integer { .. } | Kind::Pointer(_) => true,
            Kind::Record(record) => record.fields.iter().enumerate().all(|(index, field)| {
                let may_be_whole = index == 0 || record.is_union;
                field.bits.is_some() && (self.compiler == Compiler::Gcc || field.ty.size <= 4)
                    || may_be_whole && self.is_integer_like(&field.ty)
            }),
            _ => false,
        }
    }
}

/// clang's back end does not keep a homogeneous aggregate together if it has an empty structure in
/// it. It sees a union as its largest member.
fn has_empty_member(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Array(element, _) => has_empty_member(element),
        Kind::Record(record) if record.is_union => {
            let largest = record
                .fields
                .iter()
                .rev()
                .max_by_key(|field| (field.ty.align, field.ty.size));
            largest.is_none_or(|field| has_empty_member(&field.ty))
        }
        Kind::Record(record) => {
            record.fields.is_empty()
                || record
                    .fields
                    .iter()
                    .any(|field| has_empty_member(&field.ty))
        }
        _ => false,
    }
}

/// Whether it is a record that holds no value.
fn is_empty(ty: &Type) -> bool {
    fn holds_nothing(ty: &Type) -> bool {
        match &ty.kind {
            Kind::Array(element, Some(length)) => *length == 0 || holds_nothing(element),
            _ => is_empty(ty),
        }
    }
    let is_idle =
        |field: &Field| field.bits.is_some() && field.name.is_empty() || holds_nothing(&field.ty);
    matches!(&ty.kind, Kind::Record(record) if record.fields.iter().all(is_idle))
}
