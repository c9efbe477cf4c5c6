//! Powers, compound interest and annuities.

use core::hint::select_unpredictable;

use super::approx::{Approx, mul_high};
use super::exponential::{FAR, exp, expm1};
use super::logarithm::{log, log1p};
use super::{Estimate, GOOD_BITS};
use crate::number::Finite;

/// `outer(y * log)`, where `outer` is `exp` or has at most the error of `expm1`.
#[inline(always)]
fn through_log(log: Approx, y: Approx, outer: impl Fn(Approx) -> Approx) -> Estimate {
    let t = log * y;
    // The logarithm's two bounds each bound the absolute error of t, which adds to the relative
    // error of the result. Two bits more leave room for that of `outer`.
    let bits_of_t = (104 - y.exp).max(89 - t.exp.min(FAR));
    Estimate {
        value: outer(t),
        good_bits: GOOD_BITS.min((bits_of_t - 2) as u32),
    }
}

/// `x^n` by products, if `n` is an integer under 32 in magnitude. The error is under 2^-90.
#[inline(always)]
fn small_power(x: Finite, n: Finite) -> Option<Estimate> {
    if !(0..5).contains(&n.exp) || n.sig << (n.exp + 1) != 0 {
        return None;
    }
    let count = (n.sig >> (63 - n.exp)) as i32;
    // As fractions of 2^128, the factors are at least 1/2, so the product keeps 97 bits without
    // being normalised. Multiplying by almost 1 for a clear bit is quicker than a branch.
    let mut square = u128::from(x.sig) << 64;
    let mut product = select_unpredictable(count & 1 != 0, square, u128::MAX);
    for bit in 1..5 {
        square = mul_high(square, square);
        product = mul_high(
            product,
            select_unpredictable(count >> bit & 1 != 0, square, u128::MAX),
        );
    }
    let power = Approx::from_fixed(
        x.negative & (count & 1 != 0),
        product,
        128 - count * (x.exp + 1),
    );
    Some(Estimate::new(if n.negative {
        Approx::ONE / power
    } else {
        power
    }))
}

/// Declines a base of ±1, and a negative one unless `y` is an integer.
#[inline]
pub fn pow(x: Finite, y: Finite) -> Option<Estimate> {
    small_power(x, y).or_else(|| {
        if x.abs() == Finite::ONE || (x.negative && !y.is_integer()) {
            return None;
        }
        let negative = x.negative && y.is_odd_integer();
        Some(through_log(log(x.into()), y.into(), |t| {
            exp(t).with_sign(negative)
        }))
    })
}

/// `(1 + r)^n` for `r > -1`.
#[inline]
pub fn compound(r: Approx, n: Finite) -> Estimate {
    through_log(log1p(r), n.into(), exp)
}

/// `(1 - (1 + r)^-n) / r` for `r > -1`.
#[inline]
pub fn annuity(r: Approx, n: Finite) -> Estimate {
    through_log(log1p(r), n.negated().into(), |t| expm1(t) / -r)
}
