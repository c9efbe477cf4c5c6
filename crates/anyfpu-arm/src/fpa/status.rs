//! The bits of the status and control registers, and the five exceptions.

use core::fmt::{self, Display, Formatter};

/// The bits of the floating-point status register.
pub mod fpsr {
    /// The cumulative exception flags, in the order of [`Exception`](super::Exception).
    pub const FLAGS: u32 = 0x1f;
    /// Flush denormal results to zero.
    pub const ND: u32 = 1 << 8;
    /// Every change of format of a signalling NaN is an invalid operation.
    pub const NE: u32 = 1 << 9;
    /// Synchronous operation. The models' traps are always precise, so it has no effect.
    pub const SO: u32 = 1 << 10;
    /// Use the expanded packed-decimal format.
    pub const EP: u32 = 1 << 11;
    /// An unordered comparison sets C as well as V.
    pub const AC: u32 = 1 << 12;
    /// How far each trap enable lies above its flag.
    pub const TRAPS_SHIFT: u32 = 16;
    /// The trap enables.
    pub const TRAPS: u32 = FLAGS << TRAPS_SHIFT;
    /// The read-only system ID.
    pub const SYSTEM_ID: u32 = 0xff << 24;
}

/// The bits of the floating-point control register that WFC writes.
pub mod fpcr {
    /// Disable: every instruction but WFC and RFC is undefined.
    pub const DA: u32 = 1 << 8;
    /// Arithmetic bounce.
    pub const AB: u32 = 1 << 10;
    /// Store bounce.
    pub const SB: u32 = 1 << 11;
    /// All three.
    pub const WRITABLE: u32 = DA | AB | SB;
}

/// An IEEE exception. The discriminant is the number of its flag in the FPSR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Exception {
    /// Invalid operation.
    Invalid,
    /// Division by zero.
    DivideByZero,
    /// Overflow.
    Overflow,
    /// Underflow.
    Underflow,
    /// Inexact result.
    Inexact,
}

impl Exception {
    /// All five, most urgent first.
    pub const ALL: [Self; 5] = [
        Self::Invalid,
        Self::DivideByZero,
        Self::Overflow,
        Self::Underflow,
        Self::Inexact,
    ];

    /// Its cumulative flag in the FPSR.
    pub const fn flag(self) -> u32 {
        1 << self as u32
    }

    /// Its trap enable in the FPSR.
    pub const fn trap_enable(self) -> u32 {
        self.flag() << fpsr::TRAPS_SHIFT
    }
}

impl Display for Exception {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Invalid => "invalid",
            Self::DivideByZero => "divide-by-zero",
            Self::Overflow => "overflow",
            Self::Underflow => "underflow",
            Self::Inexact => "inexact",
        })
    }
}

/// A set of exceptions. It displays as their names, separated by spaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exceptions(u8);

impl Exceptions {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The exceptions whose FPSR flags are set in `bits`.
    pub const fn from_bits(bits: u32) -> Self {
        Self((bits & fpsr::FLAGS) as u8)
    }

    /// The set as FPSR flags.
    pub const fn bits(self) -> u32 {
        self.0 as u32
    }

    /// Whether the set is empty.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the set holds `exception`.
    pub const fn contains(self, exception: Exception) -> bool {
        self.bits() & exception.flag() != 0
    }

    /// The members, most urgent first.
    pub fn iter(self) -> impl Iterator<Item = Exception> {
        Exception::ALL
            .into_iter()
            .filter(move |&exception| self.contains(exception))
    }
}

impl Display for Exceptions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, exception) in self.iter().enumerate() {
            write!(f, "{}{exception}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}
