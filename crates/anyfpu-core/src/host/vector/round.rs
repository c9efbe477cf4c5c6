//! Rounding in each lane.

use super::simd::Vector;
use crate::Rounding;

/// One where the magnitude `kept` must grow, given the `rest` of `rest_bits` below it. The lane's
/// sign is the top bit of `sign`.
#[inline(always)]
pub fn increment<V: Vector>(rounding: Rounding, sign: V, kept: V, rest: V, rest_bits: u32) -> V {
    let ones = (1 << rest_bits) - 1;
    // The increment is the carry out of the rest, once this is added.
    let bias = if rounding == Rounding::NearestEven {
        V::splat(ones >> 1) + kept.and(1)
    } else {
        // Choosing numbers, not code, keeps a loop free of a jump table.
        let (positive, negative, if_odd) = match rounding {
            Rounding::TowardPositive => (ones, 0, 0),
            Rounding::TowardNegative => (0, ones, 0),
            Rounding::NearestAway => (ones / 2 + 1, ones / 2 + 1, 0),
            Rounding::Odd => (ones, ones, 1),
            Rounding::TowardZero | Rounding::NearestEven => (0, 0, 0),
        };
        V::select(sign.top_is_set(), V::splat(negative), V::splat(positive))
            .unless(!kept.and(if_odd).is_zero())
    };
    (rest + bias).right(rest_bits)
}

/// The sign bit of a sum that is exactly zero, from terms with the signs of `a` and `b`.
#[inline(always)]
pub fn zero_sum<V: Vector>(rounding: Rounding, a: V, b: V) -> V {
    let sign = if rounding == Rounding::TowardNegative {
        a | b
    } else {
        a & b
    };
    sign.and(V::TOP)
}
