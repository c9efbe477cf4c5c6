//! Decimal to decimal. Going through binary would round 0.1, which text and packed decimal both hold.

use anyfpu::{Flags, Rounding};

use crate::number::Rounder;

/// `coefficient * 10^exp10`.
#[derive(Clone, Copy)]
pub struct Scaled {
    pub negative: bool,
    pub coefficient: u128,
    pub exp10: i64,
}

/// The most digits that [`Scaled::round`] can be asked for. A `u128` holds two more: one to round
/// by, and one that says whether any follow.
pub const MAX_DIGITS: u32 = 36;

impl Scaled {
    /// The number in `text`, which [`anyfpu::decimal::parse`] has accepted, good for rounding to
    /// [`MAX_DIGITS`]. `None` if it is not written in decimal digits.
    pub fn read(text: &[u8]) -> Option<Self> {
        let negative = text.starts_with(b"-");
        let (mut coefficient, mut exp10, mut in_fraction) = (0u128, 0i64, false);
        for (index, &byte) in text.iter().enumerate() {
            match byte {
                b'+' | b'-' => {}
                b'.' => in_fraction = true,
                b'0'..=b'9' if coefficient < 10u128.pow(MAX_DIGITS + 1) => {
                    coefficient = coefficient * 10 + u128::from(byte - b'0');
                    exp10 -= i64::from(in_fraction);
                }
                b'0'..=b'9' => {
                    coefficient |= u128::from(byte != b'0');
                    exp10 += i64::from(!in_fraction);
                }
                b'e' | b'E' => {
                    let written: i32 = str::from_utf8(&text[index + 1..]).ok()?.parse().ok()?;
                    exp10 += i64::from(written);
                    break;
                }
                _ => return None,
            }
        }
        Some(Self {
            negative,
            coefficient,
            exp10,
        })
    }

    /// The power of ten of the first digit; 0 for zero.
    pub fn exponent(self) -> i64 {
        self.coefficient
            .checked_ilog10()
            .map_or(0, |top| self.exp10 + i64::from(top))
    }

    /// Rounds to at most `digits` significant digits.
    pub fn round(self, digits: u32, env: &mut Rounder) -> Self {
        let Some(limit) = 10u128
            .checked_pow(digits)
            .filter(|&limit| self.coefficient >= limit)
        else {
            return self;
        };
        let dropped = self.coefficient.ilog10() + 1 - digits;
        let unit = 10u128.pow(dropped);
        let (kept, rest) = (self.coefficient / unit, self.coefficient % unit);
        let away = rest != 0
            && match env.rounding {
                Rounding::NearestEven => rest + kept % 2 > unit / 2,
                Rounding::NearestAway => rest >= unit / 2,
                Rounding::TowardZero => false,
                Rounding::TowardNegative => self.negative,
                Rounding::TowardPositive => !self.negative,
                Rounding::Odd => kept % 2 == 0,
            };
        if rest != 0 {
            env.flags |= Flags::INEXACT;
        }
        let (coefficient, exp10) = (kept + u128::from(away), self.exp10 + i64::from(dropped));
        match coefficient == limit {
            true => Self {
                coefficient: limit / 10,
                exp10: exp10 + 1,
                ..self
            },
            false => Self {
                coefficient,
                exp10,
                ..self
            },
        }
    }
}
