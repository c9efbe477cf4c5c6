//! Sines, cosines and angles of intervals.

use core::array;

use super::Interval;
use super::big::word_at;
use super::constants::{PI, TWO_OVER_PI};
use crate::number::Finite;

/// `M` limbs of the fraction `2^skipped * 2/π`, least significant first.
///
/// If `skipped` is `exp - 65`, the bits before them add only whole turns to an angle with that
/// exponent: in turns, it is its significand times this fraction.
#[inline]
pub(crate) fn two_over_pi<const M: usize>(skipped: i32) -> [u64; M] {
    let start = 64 * (TWO_OVER_PI.len() - M) as i32 - skipped;
    array::from_fn(|index| word_at(&TWO_OVER_PI, start + 64 * index as i32))
}

impl<const N: usize> Interval<N> {
    /// π.
    pub fn pi() -> Self {
        Self::constant(&PI)
    }

    /// `x` as a number of right angles, of which only the low two bits count, and the rest.
    pub(crate) fn reduce(x: Finite) -> (u32, Self) {
        if x.exp < -1 {
            return (0, x.into());
        }
        // Ten limbs leave eight after the integer part and the deepest cancellation.
        let window = Interval::<12>::starting(&two_over_pi::<10>(x.exp - 65), -64 * 10);
        let quarters = window * Interval::new(x.negative, &[x.sig], 2);
        let whole = quarters.low.nearest_integer();
        let size = whole.unsigned_abs();
        let rest = quarters - Interval::new(whole < 0, &[size as u64, (size >> 64) as u64], 0);
        (whole as u32, rest.resized() * Self::pi().scaled(-1))
    }

    /// The sine of so many `right_angles` plus `self`, whose magnitude is at most 1.
    pub fn sin_after(self, right_angles: u32) -> Self {
        let minus_square = -(self * self);
        let magnitude = match right_angles & 1 {
            0 => self * minus_square.series(|k| (1, 2 * k * (2 * k + 1))),
            _ => minus_square.series(|k| (1, 2 * k * (2 * k - 1))),
        };
        magnitude.negated_if(right_angles & 2 != 0)
    }

    /// The cotangent of `x`.
    pub(crate) fn cot(x: Finite) -> Self {
        let (right_angles, rest) = Self::reduce(x);
        rest.sin_after(right_angles.wrapping_add(1)) / rest.sin_after(right_angles)
    }

    /// The angle of the point (`x`, `y`), which is not the origin.
    pub fn angle(y: Self, x: Self) -> Self {
        let (below, behind) = (y.low.negative, x.low.negative);
        let (y, x) = (y.negated_if(below), x.negated_if(behind));
        let atan = |t: Self| t * (-(t * t)).series(|k| (2 * k - 1, 2 * k + 1));
        let is_far_less = |a: Self, b: Self| a.low.scaled(1).compare_magnitude(b.low).is_lt();
        let acute = if is_far_less(y, x) {
            atan(y / x)
        } else if is_far_less(x, y) {
            Self::pi().scaled(-1) - atan(x / y)
        } else {
            Self::pi().scaled(-2) + atan((y - x) / (y + x))
        };
        (if behind { Self::pi() - acute } else { acute }).negated_if(below)
    }
}
