//! Numbers as digits and an exponent.

use super::ascii;
use super::expansion::Binary;
use super::text::Special;
use super::to_decimal::{self, Decimal, Direction};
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
    env.flags |= Flags::INEXACT.when(digits.inexact);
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
    inexact: bool,
    exponent: i32,
    count: u32,
    pub(super) body: Body,
}

/// The digits before any trailing zeros that only [`Digits::count`] tells of.
#[derive(Clone, Copy, Debug)]
pub(super) enum Body {
    /// The digits from `start` to `end` of `padded`.
    Short {
        padded: [u8; 40],
        start: u8,
        end: u8,
    },
    /// See [`Decimal::Long`].
    Long {
        exact: Binary,
        len: u32,
        round_up: bool,
    },
    Special(Special),
}

impl Digits {
    pub(super) fn new(
        value: Value<u128>,
        shape: Shape,
        length: Length,
        rounding: Rounding,
    ) -> Self {
        let negative = value.sign;
        if let Some(special) = Special::of(value, shape) {
            return Self {
                negative,
                inexact: false,
                exponent: 0,
                count: 0,
                body: Body::Special(special),
            };
        }
        let direction = Direction { negative, rounding };
        let x = Binary {
            sig: value.sig,
            exp: value.exp - 127,
        };
        let zero = |exp10| {
            (
                Decimal::Short {
                    coefficient: 0,
                    exp10,
                },
                false,
            )
        };
        let is_zero = value.kind == Kind::Zero;
        let (decimal, inexact) = match length {
            Length::Places(places) if is_zero => zero(places.saturating_neg()),
            _ if is_zero => zero(0),
            Length::Places(places) => to_decimal::multiple(x, places.saturating_neg(), direction),
            Length::Significant(_) | Length::Exact => {
                let count = if let Length::Significant(count) = length {
                    count.max(1)
                } else {
                    u32::MAX
                };
                to_decimal::significant(x, count, direction)
            }
            Length::Shortest => {
                let exp = value.exp.max(shape.min_exp()) + 1 - shape.precision as i32;
                let sig = x.sig >> (exp - x.exp);
                let closer_below = x.sig << 1 == 0 && value.exp > shape.min_exp();
                to_decimal::shortest(Binary { sig, exp }, closer_below)
            }
        };
        let exponent = decimal.exponent();
        let (body, len) = match decimal {
            Decimal::Short { coefficient, .. } => {
                let padded = ascii::padded(coefficient);
                let start = padded.len() - ascii::count(coefficient | 1);
                let end = match length {
                    Length::Shortest => ascii::trim_end(&padded).len().max(start + 1),
                    _ => padded.len(),
                };
                (
                    Body::Short {
                        padded,
                        start: start as u8,
                        end: end as u8,
                    },
                    (end - start) as u32,
                )
            }
            Decimal::Long {
                exact,
                len,
                round_up,
                ..
            } => (
                Body::Long {
                    exact,
                    len,
                    round_up,
                },
                len,
            ),
        };
        let count = match length {
            Length::Shortest | Length::Exact => len,
            Length::Significant(count) => count.max(1),
            Length::Places(places) => (i64::from(exponent) + 1 + i64::from(places)).max(1) as u32,
        };
        Self {
            negative,
            inexact,
            exponent,
            count,
            body,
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
        match self.body {
            Body::Special(special) => special.class,
            Body::Short {
                ref padded, start, ..
            } if padded[usize::from(start)] == b'0' => Class::Zero,
            _ => Class::Normal,
        }
    }

    /// The power of ten of the first digit: 2 for 123. For zero it is 0, or under
    /// [`Length::Places`] that of the last place. For an infinity or a NaN it is 0.
    #[inline]
    pub fn exponent(&self) -> i32 {
        self.exponent
    }

    /// How many digits there are. The first is 0 only in a zero. An infinity or a NaN has none.
    #[inline]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The digits as an integer, if there are from 1 to 38. The number is this times
    /// `10^(exponent + 1 - count)`.
    pub fn coefficient(&self) -> Option<u128> {
        let mut buffer = [0; ascii::U128_DIGITS];
        let digits = buffer
            .get_mut(..self.count as usize)
            .filter(|digits| !digits.is_empty())?;
        self.fill(digits);
        let mut coefficient = 0;
        ascii::read_run(digits, 0, &mut coefficient);
        Some(coefficient)
    }

    /// Fills `field` with the digits in ASCII, and then with `0`. Digits that do not fit are
    /// dropped, without rounding.
    pub fn fill(&self, mut field: &mut [u8]) {
        self.for_each_chunk(|chunk| {
            let len = chunk.len().min(field.len());
            let (filled, rest) = core::mem::take(&mut field).split_at_mut(len);
            filled.copy_from_slice(&chunk[..len]);
            field = rest;
        });
        field.fill(b'0');
    }

    /// Passes `user` the digits of the body, at most 40 at a time.
    #[inline(always)]
    pub(super) fn for_each_chunk(&self, mut user: impl FnMut(&[u8])) {
        match self.body {
            Body::Short {
                ref padded,
                start,
                end,
            } => user(&padded[start.into()..end.into()]),
            Body::Long {
                exact,
                len,
                round_up,
            } => exact.expand(&mut |mut digits| {
                let mut left = len as usize - 1;
                while let chunk @ [_, ..] = digits.read(left) {
                    left -= chunk.len();
                    user(chunk);
                }
                if let Some(last) = digits.next() {
                    user(&[last + u8::from(round_up)]);
                }
            }),
            Body::Special(_) => {}
        }
    }
}
