//! Exponentials and hyperbolic functions. Errors are relative.

use super::approx::{Approx, mul_high, negate_if};
use super::tables::{COARSE_POWERS, EXP2, EXPM1, FINE_POWERS, LOG2_E};

/// An exponent of `2^FAR` or more overflows or underflows every format, even after a trap's wrap
/// and a division by any operand, so all such are alike.
pub const FAR: i32 = 16;

/// The bits after the point of an exponent.
const BITS: i32 = 126 - FAR;

/// `2^(x y)`, as good as [`exp2`].
#[inline(always)]
pub fn exp2_of_product(x: Approx, y: Approx) -> Approx {
    // Normalising the product would only delay it.
    let size = Approx::positive(x.exp + y.exp + 1, mul_high(x.sig, y.sig));
    exp2(size.with_sign(x.negative != y.negative))
}

/// `2^t` to within 2^-89.8, of which the series takes 2^-89.9. The significand of `t` may be one
/// bit short. A `t` that is [`FAR`] may be moved nearer.
#[inline(always)]
pub fn exp2(t: Approx) -> Approx {
    const FURTHEST: u128 = (1 << 127) - (1 << (BITS - 1));
    let size = if t.exp <= FAR {
        t.fixed(BITS)
    } else {
        FURTHEST
    };
    let t = negate_if(size, t.negative);
    let fraction = t << (128 - BITS);
    let coarse = COARSE_POWERS[(fraction >> 121) as usize];
    let fine = FINE_POWERS[(fraction >> 114) as usize % 128];
    // Every factor is at least 1 and is cut down, so the product is from 1 to under 2.
    let sig = mul_high(mul_high(coarse, fine), EXP2.at(fraction << 14, false));
    Approx::positive((t.cast_signed() >> BITS) as i32, sig << 2)
}

/// `e^x` to within 2^-89.7.
#[inline(always)]
pub fn exp(x: Approx) -> Approx {
    exp2_of_product(x, LOG2_E)
}

/// `e^x - 1` to within 2^-82.6: the subtraction magnifies the error of [`exp`] at most 129 times.
#[inline(always)]
pub fn expm1(x: Approx) -> Approx {
    match x.exp {
        ..-7 => x.times_fixed(EXPM1.at(x.fixed(128 + 7), x.negative)),
        _ => exp(x) + -Approx::ONE,
    }
}

/// As good as [`expm1`], whose error this form does not magnify.
#[inline(always)]
pub fn sinh(x: Approx) -> Approx {
    let gain = expm1(x.with_sign(false));
    let twice = gain + gain / (gain + Approx::ONE);
    twice.scaled(-1).with_sign(x.negative)
}

/// As good as [`exp`].
#[inline(always)]
pub fn cosh(x: Approx) -> Approx {
    (exp(x) + exp(-x)).scaled(-1)
}

/// As good as [`expm1`], whose error this form does not magnify.
#[inline(always)]
pub fn tanh(x: Approx) -> Approx {
    let gain = expm1(x.with_sign(false).scaled(1));
    (gain / (gain + Approx::ONE.scaled(1))).with_sign(x.negative)
}
