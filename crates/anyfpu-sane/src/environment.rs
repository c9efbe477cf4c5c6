//! The environment word: modes, flags and halts.

use core::fmt::{self, Display, Formatter};

use anyfpu_core::{Flags, Rounding};

bitflags::bitflags! {
    /// A set of exceptions, with the values that `SANE.h` gives them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Exceptions: u8 {
        /// The operation has no useful result.
        const INVALID = 1;
        /// The result is tiny before rounding, and inexact.
        const UNDERFLOW = 1 << 1;
        /// The rounded result is too large.
        const OVERFLOW = 1 << 2;
        /// Finite operands have an infinite result.
        const DIVIDE_BY_ZERO = 1 << 3;
        /// The result was rounded.
        const INEXACT = 1 << 4;
    }
}

/// As `overflow inexact`.
impl Display for Exceptions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const NAMES: [&str; 5] = [
            "invalid",
            "underflow",
            "overflow",
            "divide-by-zero",
            "inexact",
        ];
        let mut separator = "";
        for (_, name) in (Self::all().iter().zip(NAMES)).filter(|&(flag, _)| self.contains(flag)) {
            write!(f, "{separator}{name}")?;
            separator = " ";
        }
        Ok(())
    }
}

impl From<Flags> for Exceptions {
    #[inline(always)]
    fn from(flags: Flags) -> Self {
        // The core has the same five, but with invalid and inexact at the other ends.
        let bits = flags.bits() as u8;
        Self::from_bits_retain(bits & 0b1110 | bits >> 4 & 1 | (bits & 1) << 4)
    }
}

impl From<Exceptions> for Flags {
    #[inline]
    fn from(exceptions: Exceptions) -> Self {
        // Exchanging two bits is its own inverse.
        let exchanged = Exceptions::from(Self::from_bits_retain(exceptions.bits().into()));
        Self::from_bits_retain(exchanged.bits().into())
    }
}

/// The rounding direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Direction {
    /// To the nearer neighbour, and in a tie to the even one.
    #[default]
    ToNearest,
    /// Toward plus infinity.
    Upward,
    /// Toward minus infinity.
    Downward,
    /// Toward zero.
    TowardZero,
}

impl Direction {
    /// Every direction, in the order of its code.
    pub const ALL: [Self; 4] = [
        Self::ToNearest,
        Self::Upward,
        Self::Downward,
        Self::TowardZero,
    ];
}

impl From<Direction> for Rounding {
    #[inline(always)]
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::ToNearest => Self::NearestEven,
            Direction::Upward => Self::TowardPositive,
            Direction::Downward => Self::TowardNegative,
            Direction::TowardZero => Self::TowardZero,
        }
    }
}

/// The precision and exponent range that extended results are rounded to, widest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precision {
    /// Those of the extended format.
    #[default]
    Extended,
    /// Those of a double.
    Double,
    /// Those of a single.
    Single,
}

impl Precision {
    /// Every precision, in the order of its code.
    pub const ALL: [Self; 3] = [Self::Extended, Self::Double, Self::Single];

    /// The precision with the code in the low two bits. Single wins over double.
    #[inline(always)]
    pub(crate) const fn of_code(code: u16) -> Self {
        match code & 3 {
            0 => Self::Extended,
            1 => Self::Double,
            _ => Self::Single,
        }
    }

    /// Bits in the significand.
    pub(crate) const fn bits(self) -> u32 {
        match self {
            Self::Extended => 64,
            Self::Double => 53,
            Self::Single => 24,
        }
    }
}

impl From<Precision> for anyfpu_core::Precision {
    #[inline(always)]
    fn from(precision: Precision) -> Self {
        match precision {
            Precision::Extended => Self::Extended,
            Precision::Double => Self::Double,
            Precision::Single => Self::Single,
        }
    }
}

/// The environment word. The default, zero, rounds to nearest in extended precision with no halts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Environment(pub u16);

impl Environment {
    /// The bits of the [`Direction`].
    pub const DIRECTION: u16 = 0x6000;
    /// The bits of the flags: [`Exceptions`] in the high byte.
    pub const FLAGS: u16 = 0x1F00;
    /// Set if the last arithmetic operation rounded its significand away from zero.
    pub const ROUNDED_UP: u16 = 0x0080;
    /// The bits of the [`Precision`].
    pub const PRECISION: u16 = 0x0060;
    /// The bits of the halts: [`Exceptions`] in the low byte.
    pub const HALTS: u16 = 0x001F;

    /// The rounding direction.
    #[inline(always)]
    pub const fn direction(self) -> Direction {
        Direction::ALL[self.field(Self::DIRECTION) as usize]
    }

    /// The rounding precision.
    #[inline(always)]
    pub const fn precision(self) -> Precision {
        Precision::of_code(self.field(Self::PRECISION))
    }

    /// The exceptions raised so far.
    #[inline(always)]
    pub const fn flags(self) -> Exceptions {
        Exceptions::from_bits_retain(self.field(Self::FLAGS) as u8)
    }

    /// The exceptions that halt.
    #[inline(always)]
    pub const fn halts(self) -> Exceptions {
        Exceptions::from_bits_retain(self.field(Self::HALTS) as u8)
    }

    /// The same, with this direction.
    #[inline]
    #[must_use]
    pub const fn with_direction(self, direction: Direction) -> Self {
        self.with_field(Self::DIRECTION, direction as u16)
    }

    /// The same, with this precision.
    #[inline]
    #[must_use]
    pub const fn with_precision(self, precision: Precision) -> Self {
        self.with_field(Self::PRECISION, precision as u16)
    }

    /// The same, with only these flags.
    #[inline]
    #[must_use]
    pub const fn with_flags(self, flags: Exceptions) -> Self {
        self.with_field(Self::FLAGS, flags.bits() as u16)
    }

    /// The same, with only these halts.
    #[inline]
    #[must_use]
    pub const fn with_halts(self, halts: Exceptions) -> Self {
        self.with_field(Self::HALTS, halts.bits() as u16)
    }

    #[inline(always)]
    const fn field(self, mask: u16) -> u16 {
        (self.0 & mask) >> mask.trailing_zeros()
    }

    #[inline(always)]
    pub(crate) const fn with_field(self, mask: u16, value: u16) -> Self {
        Self(self.0 & !mask | value << mask.trailing_zeros() & mask)
    }
}
