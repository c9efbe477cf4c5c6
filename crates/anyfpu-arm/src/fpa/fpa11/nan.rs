//! How the support code makes NaNs and changes their format (FPASC, `nans`).

use anyfpu_core::{Accel, F32, F64, F80M, Flags, Float, Rounding};

use super::{EXPONENT, INTEGER_BIT};
use crate::fpa::compute::{Computed, Context};
use crate::fpa::registers::Slot;
use crate::fpa::{Precision, Value, fpsr};

const QUIET: u64 = 1 << 62;
/// In an extended NaN, marks one that stands for a double and not a single.
const STANDS_FOR_DOUBLE: u64 = 1;

/// A NaN's fields, as a register has them.
#[derive(Clone, Copy)]
pub(super) struct Nan {
    pub negative: bool,
    /// The integer bit, then the fraction.
    sig: u64,
    format: Precision,
}

impl Nan {
    /// A quiet NaN with no reason: what a handler gets for a result that is out of range even when
    /// wrapped.
    pub const PLAIN: F80M = F80M::new(EXPONENT, QUIET);

    #[inline(always)]
    pub fn of(value: Value) -> Option<Self> {
        let (negative, sig, format) = match value {
            _ if !value.is_nan() => return None,
            Value::Single(x) => (
                x.is_sign_negative(),
                u64::from(x.to_bits()) << 40 | INTEGER_BIT,
                Precision::Single,
            ),
            Value::Double(x) => (
                x.is_sign_negative(),
                x.to_bits() << 11 | INTEGER_BIT,
                Precision::Double,
            ),
            _ => (
                value.to_bits() >> 79 != 0,
                value.to_bits() as u64,
                Precision::Extended,
            ),
        };
        Some(Self {
            negative,
            sig,
            format,
        })
    }

    /// The result of an invalid operation on numbers. It is extended whatever the precision, and
    /// carries a reason code where a single's last bits would be.
    pub fn generated(reason: u64, negative: bool) -> F80M {
        F80M::new(u16::from(negative) << 15 | EXPONENT, QUIET | reason << 40)
    }

    /// The [`generated`](Self::generated) NaN of an algebraic operation.
    #[cold]
    pub fn of_arithmetic(causes: Flags, a: F80M, b: F80M, rounding: Rounding) -> F80M {
        let signs_differ = a.is_sign_negative() != b.is_sign_negative();
        let (reason, negative) = match causes {
            Flags::INF_MINUS_INF => (4, rounding == Rounding::TowardNegative),
            Flags::ZERO_TIMES_INF if a.is_infinite() => (5, signs_differ),
            Flags::ZERO_TIMES_INF => (6, signs_differ),
            Flags::ZERO_OVER_ZERO => (7, signs_differ),
            Flags::INF_OVER_INF => (8, signs_differ),
            Flags::REMAINDER_OF_INF => (9, false),
            Flags::REMAINDER_BY_ZERO => (10, false),
            // The square root of a negative number.
            _ => (11, true),
        };
        Self::generated(reason, negative)
    }

    pub fn is_signalling(self) -> bool {
        self.sig & QUIET == 0
    }

    pub fn with_sign(self, negative: bool) -> Self {
        Self { negative, ..self }
    }

    /// The result of MVF, MNF, ABS or STF, which signal only if the format changes.
    ///
    /// Old code saves registers with STFE and LDFE. So that a signalling NaN survives this, with NE
    /// clear an extended NaN counts as the single or double that it stands for. As in the support
    /// code, one whose payload lies wholly below that format then narrows to an infinity.
    pub fn copied(self, precision: Precision, context: Context<impl Accel>) -> Computed<Slot> {
        let stands_for = match self.format {
            Precision::Extended if self.sig & STANDS_FOR_DOUBLE != 0 => Precision::Double,
            Precision::Extended => Precision::Single,
            format => format,
        };
        let keeps_format = precision == self.format
            || !context.has(fpsr::NE)
                && (precision == Precision::Extended || precision == stands_for);
        self.converted(precision, self.is_signalling() && !keeps_format)
    }

    /// The NaN in the format of `precision`, made quiet if the operation is `invalid`.
    #[cold]
    pub fn converted(self, precision: Precision, invalid: bool) -> Computed<Slot> {
        let sig = if invalid { self.sig | QUIET } else { self.sig };
        let value = match precision {
            Precision::Single => {
                let bits = F32::INFINITY.to_bits() | (sig >> 40) as u32;
                F32::from_bits(u32::from(self.negative) << 31 | bits).into()
            }
            Precision::Double => {
                F64::from_bits(u64::from(self.negative) << 63 | F64::INFINITY.to_bits() | sig >> 11)
                    .into()
            }
            // The support code means to skip the mark when NE is set, but tests the wrong word.
            Precision::Extended => {
                let mark = if self.format == Precision::Double {
                    STANDS_FOR_DOUBLE
                } else {
                    0
                };
                F80M::new(u16::from(self.negative) << 15 | EXPONENT, sig | mark).into()
            }
        };
        Computed::invalid_if(invalid, value)
    }
}
