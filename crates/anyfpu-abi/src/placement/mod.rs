//! Where a call's arguments and result go.
//!
//! ```
//! use anyfpu_abi::placement::{Compiler, Convention, Placement};
//! use anyfpu_abi::types::{Prototype, Type};
//!
//! let (float, double) = (Type::float(4), Type::float(8));
//! let prototype = Prototype::new(Type::VOID, vec![float.clone(), double, float]);
//! let shown = |convention| {
//!     let placement = Placement::of(&prototype, convention, Compiler::Gcc);
//!     Vec::from_iter(placement.arguments.iter().map(ToString::to_string))
//! };
//! assert_eq!(shown(Convention::Vfp), ["s0", "d1", "s1"]);
//! assert_eq!(shown(Convention::Base), ["r0", "r2:r3", "sp+0"]);
//! ```

mod arm;
mod m68k;

use std::fmt::{self, Display, Formatter};

use crate::types::Prototype;

/// A calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    /// The AAPCS with floating-point values in VFP registers: `-mfloat-abi=hard`.
    Vfp,
    /// The base AAPCS: `-mfloat-abi=softfp` or `soft`.
    Base,
    /// ARM's old ABI, with floating-point results in `f0`.
    ApcsFpa,
    /// ARM's old ABI, with floating-point results in core registers.
    ApcsSoft,
    /// GCC's for m68k Linux, with the 68881.
    M68881,
    /// GCC's for m68k Linux, with `-msoft-float`.
    M68kSoft,
    /// MPW C's, with SANE's 80-bit extended.
    Mpw,
    /// MPW C's, with `-mc68881`.
    Mpw68881,
}

impl Convention {
    /// Whether it is one of ARM's.
    pub fn is_arm(self) -> bool {
        self.is_apcs() || matches!(self, Self::Vfp | Self::Base)
    }

    /// Whether it is a form of ARM's old ABI.
    pub fn is_apcs(self) -> bool {
        matches!(self, Self::ApcsFpa | Self::ApcsSoft)
    }
}

/// Whose reading of a convention holds. The two differ over some extensions to C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compiler {
    /// GCC 12.
    Gcc,
    /// clang 14.
    Clang,
}

/// A register, or a place on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// ARM's `r0` to `r3`.
    Core(u8),
    /// The VFP's `s0` to `s15`.
    Single(u8),
    /// The VFP's `d0` to `d7`.
    Double(u8),
    /// NEON's `q0` to `q3`.
    Quad(u8),
    /// The FPA's `f0`.
    Fpa(u8),
    /// The 68000's `d0` or `d1`.
    Data(u8),
    /// The 68000's `a0` or `a1`.
    Address(u8),
    /// The 68881's `fp0`.
    Fp(u8),
    /// This many bytes above the stack pointer, as the callee finds it.
    Stack(u64),
}

/// Some bytes of a value, and where they go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// The offset of the first in the value.
    pub offset: u64,
    /// How many.
    pub size: u64,
    /// Where they go.
    pub location: Location,
}

/// Where one value goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// Its pieces in order; none for `void` or an empty structure.
    pub pieces: Vec<Piece>,
    /// Whether the pieces hold the value's address, as for a result that is returned in memory.
    pub is_indirect: bool,
    /// Whether the value is first converted to extended precision, as MPW does.
    pub is_extended: bool,
}

/// Where all the values of a call go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    /// The named arguments.
    pub arguments: Vec<Place>,
    /// The result.
    pub result: Place,
    /// How many bytes the named arguments take on the stack.
    pub stack: u64,
}

impl Placement {
    /// Places a call whose types were laid out for `convention`. Two conventions treat a call alike
    /// if its two placements are equal.
    pub fn of(prototype: &Prototype, convention: Convention, compiler: Compiler) -> Self {
        match convention {
            Convention::M68881 => m68k::gcc(prototype, true),
            Convention::M68kSoft => m68k::gcc(prototype, false),
            Convention::Mpw => m68k::mpw(prototype, false),
            Convention::Mpw68881 => m68k::mpw(prototype, true),
            _ => arm::place(prototype, convention, compiler),
        }
    }
}

impl Place {
    /// A value of `size` bytes, with `each` of them in each of the `locations`.
    fn spread(size: u64, each: u64, locations: impl IntoIterator<Item = Location>) -> Self {
        let offsets = (0..size).step_by(each.max(1) as usize);
        let piece = |(offset, location)| Piece {
            offset,
            size: each.min(size - offset),
            location,
        };
        Self {
            pieces: offsets.zip(locations).map(piece).collect(),
            ..Self::default()
        }
    }

    fn whole(size: u64, location: Location) -> Self {
        Self::spread(size, size, [location])
    }

    fn through(location: Location) -> Self {
        Self {
            is_indirect: true,
            ..Self::whole(4, location)
        }
    }
}

impl Location {
    /// The ARM register that is `count` further on in the same bank.
    fn plus(self, count: u8) -> Option<Self> {
        match self {
            Self::Core(n) => Some(Self::Core(n + count)),
            Self::Single(n) => Some(Self::Single(n + count)),
            Self::Double(n) => Some(Self::Double(n + count)),
            Self::Quad(n) => Some(Self::Quad(n + count)),
            _ => None,
        }
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(n) => write!(f, "r{n}"),
            Self::Single(n) => write!(f, "s{n}"),
            Self::Double(n) | Self::Data(n) => write!(f, "d{n}"),
            Self::Quad(n) => write!(f, "q{n}"),
            Self::Fpa(n) => write!(f, "f{n}"),
            Self::Address(n) => write!(f, "a{n}"),
            Self::Fp(n) => write!(f, "fp{n}"),
            Self::Stack(offset) => write!(f, "sp+{offset}"),
        }
    }
}

/// As `r2:r3`, `d0-d3`, `r3+sp+0` or `through r0`.
impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let locations = Vec::from_iter(self.pieces.iter().map(|piece| piece.location));
        let (registers, stack) = match locations.split_last() {
            None => return f.write_str("-"),
            Some((last @ Location::Stack(_), rest)) => (rest, Some(last)),
            Some(_) => (&locations[..], None),
        };
        if self.is_indirect {
            f.write_str("through ")?;
        }
        match registers {
            [] => {}

            [first, _, .., last] if first.plus(registers.len() as u8 - 1) == Some(*last) => {
                write!(f, "{first}-{last}")?
            }
            [first, rest @ ..] => {
                write!(f, "{first}")?;
                rest.iter().try_for_each(|next| write!(f, ":{next}"))?;
            }
        }
        match stack {
            Some(stack) if registers.is_empty() => write!(f, "{stack}")?,
            Some(stack) => write!(f, "+{stack}")?,
            None => {}
        }
        match self.is_extended {
            true => write!(f, " as x{}", 8 * self.pieces[0].size),
            false => Ok(()),
        }
    }
}
