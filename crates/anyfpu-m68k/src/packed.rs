//! Packed decimal.

use anyfpu_core::decimal::{self, Length};
use anyfpu_core::{Accel, Class, Env, F80M, Flags, Float, RuleSet, bcd};

/// A packed-decimal number, `d.dddddddddddddddd * 10^exponent`, most significant byte first.
///
/// | Bits | Field |
/// |---|---|
/// | 95, 94 | The signs of the number and of the exponent |
/// | 91 to 80 | Three digits of the exponent |
/// | 79 to 76 | Its thousands digit, which the chip writes but does not read |
/// | 67 to 0 | 17 digits |
///
/// An infinity or a NaN has ones in bits 94 to 80, and its extended significand in bits 63 to 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Packed(pub [u8; 12]);

/// What a [`Packed`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PackedValue {
    /// `coefficient * 10^exp10`.
    Finite {
        /// The sign.
        negative: bool,
        /// The 17 digits as an integer.
        coefficient: u64,
        /// The power of ten of the last of them.
        exp10: i32,
    },
    /// An infinity or a NaN.
    Special(F80M),
}

const SIGN: u16 = 1 << 15;
const EXPONENT_SIGN: u16 = 1 << 14;
const SPECIAL: u16 = !SIGN;

impl Packed {
    /// How many digits the format holds.
    pub const DIGITS: u32 = 17;
    /// The largest magnitude of an exponent that the chip reads back.
    pub const MAX_EXPONENT: i32 = 999;
    /// The place value of the digit before the point.
    pub(crate) const LEADING: u64 = 10u64.pow(Self::DIGITS - 1);

    /// The value that was stored, with all four digits of the exponent. `None` if a digit is not
    /// decimal.
    #[inline]
    pub fn value(self) -> Option<PackedValue> {
        let [high, low, thousands, leading, fraction @ ..] = self.0;
        let others = u32::from_be_bytes([high & 0xF, low, thousands & 0xF0, leading & 0xF]);
        let is_decimal =
            bcd::is_decimal(others.into()) && bcd::is_decimal(u64::from_be_bytes(fraction));
        let value = self.with_thousands(thousands >> 4);
        (is_decimal || matches!(value, PackedValue::Special(_))).then_some(value)
    }

    /// The value that the chip reads: it ignores the thousands digit of the exponent, and counts
    /// the digits `A` to `F` as 10 to 15.
    #[inline]
    pub fn as_read(self) -> PackedValue {
        self.with_thousands(0)
    }

    #[inline]
    fn with_thousands(self, thousands: u8) -> PackedValue {
        let [high, low, _, leading, fraction @ ..] = self.0;
        let (head, fraction) = (
            u16::from_be_bytes([high, low]),
            u64::from_be_bytes(fraction),
        );
        if head & SPECIAL == SPECIAL {
            return PackedValue::Special(F80M::new(head, fraction));
        }
        let magnitude = bcd::decode(u64::from(thousands) << 12 | u64::from(head & 0xFFF)) as i32;
        let exponent = if head & EXPONENT_SIGN == 0 {
            magnitude
        } else {
            -magnitude
        };
        PackedValue::Finite {
            negative: head & SIGN != 0,
            coefficient: u64::from(leading & 0xF) * Self::LEADING + bcd::decode(fraction),
            exp10: exponent + 1 - Self::DIGITS as i32,
        }
    }

    /// `coefficient * 10^exp10` exactly, with a first digit that is 0 only in a zero. `None` if that
    /// takes more than 17 digits, or an exponent of more than four.
    #[inline]
    pub fn from_scaled(negative: bool, coefficient: u64, exp10: i32) -> Option<Self> {
        let Some(top) = coefficient.checked_ilog10() else {
            return Some(Self::from_fields(negative, 0, 0));
        };
        let aligned = coefficient * 10u64.pow((Self::DIGITS - 1).checked_sub(top)?);
        let exponent = exp10.checked_add_unsigned(top)?;
        (exponent.unsigned_abs() <= 9999).then(|| Self::from_fields(negative, aligned, exponent))
    }

    /// The value, correctly rounded to `F` by the mode of `env`. `None` as for [`value`](Self::value).
    #[inline]
    pub fn to_float<F: Float>(self, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
        Some(match self.value()? {
            PackedValue::Finite {
                negative,
                coefficient,
                exp10,
            } => decimal::from_scaled(negative, coefficient.into(), exp10.into(), env),
            PackedValue::Special(x) => x.convert(env),
        })
    }

    /// `x`, correctly rounded by the mode of `env` to `digits` significant digits, which are held
    /// between 1 and 17. An exponent beyond [`MAX_EXPONENT`](Self::MAX_EXPONENT) is stored whole, and
    /// raises invalid as it does on the chip.
    #[inline]
    pub fn from_float(x: impl Float, digits: u32, env: &mut Env<impl RuleSet, impl Accel>) -> Self {
        let count = digits.clamp(1, Self::DIGITS);
        let digits = decimal::to_digits(x, Length::Significant(count), env);
        let Some(coefficient) = digits.coefficient() else {
            return Self::from_special(x.convert(env));
        };
        let aligned = coefficient as u64 * 10u64.pow(Self::DIGITS - count);
        Self::from_digits(digits.is_negative(), aligned, digits.exponent(), env)
    }

    /// How many digits the k-factor `k` keeps of a number with this decimal exponent, and the
    /// exponent of the first. A positive `k` counts digits, and any other places after the point.
    pub(crate) fn plan(exponent: i32, k: i32) -> (u32, i32) {
        let first = if k > 0 { exponent } else { exponent.max(k) };
        let count = if k > 0 { k } else { first + 1 - k };
        (count.cast_unsigned().min(Self::DIGITS), first)
    }

    /// What is stored for a number that rounds to zero at the place `k`. Its exponent is 1 or -1.
    pub(crate) fn vanished(negative: bool, k: i32) -> Self {
        Self::from_fields(negative, 0, if k < 0 { -1 } else { 1 })
    }

    /// From all 17 digits, and the exponent of the first.
    #[inline]
    pub(crate) fn from_digits(
        negative: bool,
        aligned: u64,
        exponent: i32,
        env: &mut Env<impl RuleSet, impl Accel>,
    ) -> Self {
        if exponent.abs() > Self::MAX_EXPONENT {
            env.flags |= Flags::INVALID | Flags::OUT_OF_DOMAIN;
        }
        Self::from_fields(negative, aligned, exponent)
    }

    fn from_special(x: F80M) -> Self {
        // Packed decimal has no integer bit to ignore: an infinity's fraction must be all zeros.
        let sig = if x.classify() == Class::Infinite {
            0
        } else {
            x.sig
        };
        Self(crate::Extended::from(F80M::new(x.sign_exp, sig)).0)
    }

    #[inline]
    fn from_fields(negative: bool, aligned: u64, exponent: i32) -> Self {
        let magnitude = bcd::encode(exponent.unsigned_abs().into()) as u16;
        let head = (SIGN * u16::from(negative))
            | (EXPONENT_SIGN * u16::from(exponent < 0))
            | magnitude & 0xFFF;
        let mut bytes = [0; 12];
        bytes[..2].copy_from_slice(&head.to_be_bytes());
        bytes[2..4].copy_from_slice(
            &(magnitude & 0xF000 | (aligned / Self::LEADING) as u16).to_be_bytes(),
        );
        bytes[4..].copy_from_slice(&bcd::encode(aligned % Self::LEADING).to_be_bytes());
        Self(bytes)
    }
}
