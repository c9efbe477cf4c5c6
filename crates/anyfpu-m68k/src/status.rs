//! The FPCR, the FPSR and the exceptions in them.

use core::fmt::{self, Display, Formatter};
use core::ops::{BitOr, BitOrAssign};

use anyfpu_core::{F80M, Flags, Float};

/// The bits of the control register. The trap enables are [`Exception::bit`].
pub mod fpcr {
    /// The rounding mode.
    pub const ROUNDING: u32 = 0x30;
    /// Round to nearest, and a tie to even.
    pub const TO_NEAREST: u32 = 0x00;
    /// Round toward zero.
    pub const TOWARD_ZERO: u32 = 0x10;
    /// Round toward minus infinity.
    pub const TOWARD_NEGATIVE: u32 = 0x20;
    /// Round toward plus infinity.
    pub const TOWARD_POSITIVE: u32 = 0x30;
    /// The rounding precision. The reserved fourth value acts as double.
    pub const PRECISION: u32 = 0xC0;
    /// Round to extended.
    pub const EXTENDED: u32 = 0x00;
    /// Round to the precision and range of single.
    pub const SINGLE: u32 = 0x40;
    /// Round to the precision and range of double.
    pub const DOUBLE: u32 = 0x80;
    /// All the trap enables.
    pub const ENABLES: u32 = 0xFF00;
}

/// The bits of the status register. The latest instruction's exceptions are [`Exception::bit`].
pub mod fpsr {
    /// Condition code: negative.
    pub const N: u32 = 1 << 27;
    /// Condition code: zero.
    pub const Z: u32 = 1 << 26;
    /// Condition code: infinity.
    pub const I: u32 = 1 << 25;
    /// Condition code: not a number, or unordered.
    pub const NAN: u32 = 1 << 24;
    /// The sign and the low seven bits of the quotient of FMOD or FREM.
    pub const QUOTIENT: u32 = 0xFF << 16;
    /// The latest instruction's exceptions.
    pub const EXCEPTIONS: u32 = 0xFF << 8;
    /// Accrued: BSUN, SNAN or OPERR.
    pub const ACCRUED_INVALID: u32 = 1 << 7;
    /// Accrued: OVFL.
    pub const ACCRUED_OVERFLOW: u32 = 1 << 6;
    /// Accrued: UNFL together with INEX2.
    pub const ACCRUED_UNDERFLOW: u32 = 1 << 5;
    /// Accrued: DZ.
    pub const ACCRUED_DIVIDE_BY_ZERO: u32 = 1 << 4;
    /// Accrued: INEX1, INEX2 or OVFL.
    pub const ACCRUED_INEXACT: u32 = 1 << 3;
}

/// IEEE 754's flags in an accrued byte.
pub(crate) fn accrued_flags(accrued: u8) -> Flags {
    let all = [
        (fpsr::ACCRUED_INVALID, Flags::INVALID),
        (fpsr::ACCRUED_OVERFLOW, Flags::OVERFLOW),
        (fpsr::ACCRUED_UNDERFLOW, Flags::UNDERFLOW),
        (fpsr::ACCRUED_DIVIDE_BY_ZERO, Flags::DIVIDE_BY_ZERO),
        (fpsr::ACCRUED_INEXACT, Flags::INEXACT),
    ];
    all.into_iter()
        .filter(|(bit, _)| u32::from(accrued) & bit != 0)
        .map(|(_, flag)| flag)
        .collect()
}

/// The condition codes, as the top byte of the FPSR.
pub(crate) mod codes {
    use super::{F80M, Float, fpsr};

    pub const N: u8 = (fpsr::N >> 24) as u8;
    pub const Z: u8 = (fpsr::Z >> 24) as u8;
    pub const I: u8 = (fpsr::I >> 24) as u8;
    pub const NAN: u8 = (fpsr::NAN >> 24) as u8;

    #[inline(always)]
    pub fn sign(x: F80M) -> u8 {
        N * u8::from(x.is_sign_negative())
    }

    #[inline(always)]
    pub fn of(x: F80M) -> u8 {
        sign(x)
            | match x.is_finite() {
                true => Z * u8::from(x.sig == 0),
                false if x.sig << 1 == 0 => I,
                false => NAN,
            }
    }
}

/// One of the eight exceptions. Its value is the place of its bit in their byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Exception {
    /// BSUN: a signalling predicate met the NAN code.
    Unordered = 7,
    /// SNAN: an operand was a signalling NaN.
    SignallingNan = 6,
    /// OPERR: any other invalid operation.
    OperandError = 5,
    /// OVFL.
    Overflow = 4,
    /// UNFL: the result was tiny, exact or not.
    Underflow = 3,
    /// DZ.
    DivideByZero = 2,
    /// INEX2: the result was rounded.
    Inexact = 1,
    /// INEX1: a packed-decimal operand was rounded.
    InexactDecimal = 0,
}

impl Exception {
    /// All eight, the most urgent first.
    pub const ALL: [Self; 8] = [
        Self::Unordered,
        Self::SignallingNan,
        Self::OperandError,
        Self::Overflow,
        Self::Underflow,
        Self::DivideByZero,
        Self::Inexact,
        Self::InexactDecimal,
    ];

    /// Its flag in the FPSR, and its trap enable in the FPCR.
    #[inline]
    pub const fn bit(self) -> u32 {
        0x100 << self as u32
    }

    /// The number of its exception vector.
    pub const fn vector(self) -> u8 {
        match self {
            Self::Unordered => 48,
            Self::Inexact | Self::InexactDecimal => 49,
            Self::DivideByZero => 50,
            Self::Underflow => 51,
            Self::OperandError => 52,
            Self::Overflow => 53,
            Self::SignallingNan => 54,
        }
    }

    /// Motorola's name for it, such as `OPERR`.
    pub const fn name(self) -> &'static str {
        [
            "INEX1", "INEX2", "DZ", "UNFL", "OVFL", "OPERR", "SNAN", "BSUN",
        ][self as usize]
    }
}

impl Display for Exception {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A set of exceptions, as their byte of the FPSR. It displays as `OVFL, INEX2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exceptions(pub u8);

impl Exceptions {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Whether it is empty.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it has `exception`.
    #[inline(always)]
    pub const fn contains(self, exception: Exception) -> bool {
        self.0 >> exception as u8 & 1 != 0
    }

    /// IEEE 754's five flags for these: what they add to the accrued byte.
    pub fn flags(self) -> Flags {
        accrued_flags(self.accrued())
    }

    /// Its members, the most urgent first.
    pub fn iter(self) -> impl Iterator<Item = Exception> {
        Exception::ALL
            .into_iter()
            .filter(move |&exception| self.contains(exception))
    }

    #[inline(always)]
    pub(crate) const fn when(exception: Exception, condition: bool) -> Self {
        Self((condition as u8) << exception as u8)
    }

    #[inline(always)]
    pub(crate) const fn without(self, exception: Exception) -> Self {
        Self(self.0 & !(1 << exception as u8))
    }

    /// What the core raised. Signalling NaNs never reach it.
    #[inline(always)]
    pub(crate) fn from_flags(flags: Flags) -> Self {
        let each = |exception, flag| Self::when(exception, flags.contains(flag));
        each(Exception::OperandError, Flags::INVALID)
            | each(Exception::Overflow, Flags::OVERFLOW)
            | each(Exception::Underflow, Flags::UNDERFLOW)
            | each(Exception::DivideByZero, Flags::DIVIDE_BY_ZERO)
            | each(Exception::Inexact, Flags::INEXACT)
    }

    /// What these add to the accrued byte.
    #[inline(always)]
    pub(crate) fn accrued(self) -> u8 {
        use Exception::*;
        let has = |exception| u32::from(self.contains(exception));
        let invalid = has(Unordered) | has(SignallingNan) | has(OperandError);
        let inexact = has(Inexact) | has(InexactDecimal) | has(Overflow);
        (invalid * fpsr::ACCRUED_INVALID
            + has(Overflow) * fpsr::ACCRUED_OVERFLOW
            + (has(Underflow) & has(Inexact)) * fpsr::ACCRUED_UNDERFLOW
            + has(DivideByZero) * fpsr::ACCRUED_DIVIDE_BY_ZERO
            + inexact * fpsr::ACCRUED_INEXACT) as u8
    }

    /// The one that traps. An overflow counts as inexact even if it lost no bits.
    #[inline]
    pub(crate) fn trapped(self, enabled: Self) -> Option<Exception> {
        let all = self | Self::when(Exception::Inexact, self.contains(Exception::Overflow));
        let place = (all.0 & enabled.0).leading_zeros();
        Exception::ALL.get(place as usize).copied()
    }
}

impl From<Exception> for Exceptions {
    #[inline(always)]
    fn from(exception: Exception) -> Self {
        Self::when(exception, true)
    }
}

impl BitOr for Exceptions {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Exceptions {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Display for Exceptions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        crate::disassemble::list(f, ", ", self.iter())
    }
}
