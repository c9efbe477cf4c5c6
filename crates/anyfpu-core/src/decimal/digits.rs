//! Numbers as digits and an exponent.

use super::ascii::{self, TENS, U128_DIGITS};
use super::expansion::Binary;
use super::text::Special;
use super::to_decimal::{self, Decimal, Direction, Source};
use crate::format::{self, Shape};
use crate::value::{Kind, Value};
use crate::{Accel, Class, Env, Flags, Float, Rounding, RuleSet};

/// How many digits [`to_digits`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// The fewest that parse back to the number, to nearest; of those, the closest, and in a tie
    /// the even. The rounding mode and precision do not matter.
    Shortest,
    /// This many, trailing zeros included. 0 counts as 1.
    Significant(u32),
    /// Up to this many places after the point. A negative number rounds to tens, hundreds, etc.
    Places(i32),
    /// All that the exact value has: at most 11,563.
    Exact,
}

/// `x` in decimal, rounded by the mode of `env`.
///
/// It raises inexact if the digits differ from `x`. An infinity or a NaN, even a signalling one,
/// raises nothing. [`Modes::FLUSH_INPUTS`](crate::Modes::FLUSH_INPUTS) and the rule for unnormals
/// apply.
#[inline]
pub fn to_digits<F: Float>(
    x: F,
    length: Length,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Digits {
    let digits = Digits::new(format::unpack(x, env), F::SHAPE, length, env.rounding);
    env.flags |= Flags::INEXACT.when(digits.decimal.inexact);
    digits
}

/// A number in decimal: a sign, digits, and the power of ten of the first.
///
/// `Display` writes it with no exponent, and `LowerExp` and `UpperExp` with one. They honour width,
/// fill, alignment and sign, but not precision: the digits are already rounded. With `#`, a NaN
/// shows its sign, kind and payload, so that it parses back.
///
/// ```
/// use anyfpu_core::decimal::{Length, to_digits};
/// use anyfpu_core::{Env, F64, rules};
///
/// let x = to_digits(F64::from(12345.678765), Length::Places(3), &mut Env::new(rules::Arm));
/// assert_eq!((x.count(), x.exponent()), (8, 4));
/// assert_eq!(x.to_string(), "12345.679");
///
/// let mut field = [0; 10];
/// x.fill(&mut field);
/// assert_eq!(&field, b"1234567900");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Digits {
    pub(super) negative: bool,
    /// Has no digits if the number is `special`.
    pub(super) decimal: Decimal,
    /// Any beyond those of `decimal` are zeros.
    count: u32,
    pub(super) special: Option<Special>,
}

impl Digits {
    pub(super) fn new(
        value: Value<u128>,
        shape: Shape,
        length: Length,
        rounding: Rounding,
    ) -> Self {
        let negative = value.sign;
        let direction = Direction { negative, rounding };
        let x = Binary {
            sig: value.sig,
            exp: value.exp - 127,
        };
        let is_finite = value.kind == Kind::Finite;
        let decimal = match length {
            Length::Shortest if is_finite => {
                let exp = value.exp.max(shape.min_exp()) + 1 - shape.precision as i32;
                let sig = x.sig >> (exp - x.exp);
                let closer_below = x.sig << 1 == 0 && value.exp > shape.min_exp();
                to_decimal::shortest(Binary { sig, exp }, closer_below)
            }
            Length::Significant(count) if is_finite => {
                to_decimal::significant(x, count.max(1), direction)
            }
            Length::Exact if is_finite => to_decimal::long(x, &|_| u32::MAX, direction),
            Length::Places(places) if is_finite => {
                to_decimal::multiple(x, places.saturating_neg(), direction)
            }
            _ if value.kind != Kind::Zero => {
                let decimal = Decimal {
                    len: 0,
                    ..Decimal::short(0, 0, false)
                };
                return Self {
                    negative,
                    decimal,
                    count: 0,
                    special: Special::of(value, shape),
                };
            }
            Length::Places(places) => Decimal::short(0, places.saturating_neg(), false),
            _ => Decimal::short(0, 0, false),
        };
        let count = match length {
            Length::Shortest | Length::Exact => decimal.len,
            Length::Significant(count) => count.max(1),
            Length::Places(places) => {
                (i64::from(decimal.exponent) + 1 + i64::from(places)).max(1) as u32
            }
        };
        Self {
            negative,
            decimal,
            count,
            special: None,
        }
    }

    /// The sign, which a number keeps when it rounds to zero.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.negative
    }

    /// What the digits stand for. A number that rounds to zero is [`Class::Zero`], and every other
    /// finite one is [`Class::Normal`].
    #[inline]
    pub fn class(&self) -> Class {
        match (self.special, self.decimal.source) {
            (Some(special), _) => special.class,
            (None, Source::Short(0)) => Class::Zero,
            (None, _) => Class::Normal,
        }
    }

    /// The power of ten of the first digit: 2 for 123. For zero it is 0, or under
    /// [`Length::Places`] that of the last place. For an infinity or a NaN it is 0.
    #[inline]
    pub fn exponent(&self) -> i32 {
        self.decimal.exponent
    }

    /// How many digits there are. The first is 0 only in a zero. An infinity or a NaN has none.
    #[inline]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The digits as an integer, if there are from 1 to 38. The number is this times
    /// `10^(exponent + 1 - count)`.
    #[inline]
    pub fn coefficient(&self) -> Option<u128> {
        if !(1..=U128_DIGITS).contains(&(self.count as usize)) {
            return None;
        }
        let mut coefficient = 0;
        match self.decimal.source {
            Source::Short(short) => coefficient = short,
            Source::Long { .. } => self.decimal.for_each_chunk(&mut |chunk| {
                ascii::read_run(chunk, 0, &mut coefficient);
            }),
        }
        Some(coefficient * TENS[(self.count - self.decimal.len) as usize])
    }

    /// Fills `field` with the digits in ASCII, and then with `0`. Digits that do not fit are
    /// dropped, without rounding.
    pub fn fill(&self, mut field: &mut [u8]) {
        self.decimal.for_each_chunk(&mut |chunk| {
            let len = chunk.len().min(field.len());
            let (filled, rest) = core::mem::take(&mut field).split_at_mut(len);
            filled.copy_from_slice(&chunk[..len]);
            field = rest;
        });
        field.fill(b'0');
    }
}
