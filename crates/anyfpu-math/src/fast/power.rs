//! Powers, compound interest and annuities.

use super::approx::{Approx, mul_high, select};
use super::exponential::{FAR, exp2_of_product, expm1};
use super::logarithm::{log, log1p};
use super::tables::LOG2_E;
use super::{Estimate, GOOD_BITS};
use crate::number::Finite;

/// A `value` that is `exp` or `expm1` of `y * log`, with the error that the logarithm brings.
#[inline(always)]
fn bounded(value: Approx, log: Approx, y: Approx) -> Estimate {
    // The logarithm's two bounds each bound the absolute error of the product, which adds to the
    // relative error of the value. Two bits more leave room for that of `expm1`.
    let bits_of_product = (104 - y.exp).max(88 - (log.exp + y.exp).min(FAR));
    Estimate {
        value,
        good_bits: GOOD_BITS.min((bits_of_product - 2) as u32),
    }
}

/// `e^(y * log)`.
#[inline(always)]
fn through_log(log: Approx, y: Approx) -> Estimate {
    // The logarithm is the last to be ready, so it is multiplied only once.
    bounded(exp2_of_product(log, y * LOG2_E), log, y)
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
    let mut product = select(count & 1 != 0, square, u128::MAX);
    for bit in 1..5 {
        square = mul_high(square, square);
        product = mul_high(product, select(count >> bit & 1 != 0, square, u128::MAX));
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
#[inline(never)]
pub fn pow(x: Finite, y: Finite) -> Option<Estimate> {
    if let Some(power) = small_power(x, y) {
        return Some(power);
    }
    if x.abs() == Finite::ONE || (x.negative && !y.is_integer()) {
        return None;
    }
    let mut power = through_log(log(x.into()), y.into());
    power.value.negative = x.negative && y.is_odd_integer();
    Some(power)
}

/// `(1 + r)^n` for `r > -1`.
#[inline(never)]
pub fn compound(r: Approx, n: Finite) -> Estimate {
    through_log(log1p(r), n.into())
}

/// `(1 - (1 + r)^-n) / r` for `r > -1`.
#[inline(never)]
pub fn annuity(r: Approx, n: Finite) -> Estimate {
    let (log, y) = (log1p(r), n.negated().into());
    bounded(expm1(log * y) / -r, log, y)
}
