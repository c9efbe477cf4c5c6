//! Floating point on 128 bits that cuts instead of rounding, and has no zero.

use core::hint::{cold_path, select_unpredictable};
use core::ops::{Add, Div, Mul, Neg};

use anyfpu_core::{Env, F80, Float, Portable, rules};

use crate::number::Finite;

/// `sig * 2^(exp - 127)`, with the top bit of `sig` set.
///
/// A product, quotient or root errs by less than 2^-119 of itself, and a sum by less than 2^-125 of
/// its larger term. The bounds of the functions leave room for a few hundred of these.
#[derive(Clone, Copy, Debug)]
pub struct Approx {
    pub negative: bool,
    pub exp: i32,
    pub sig: u128,
}

/// The whole product.
#[inline(always)]
pub fn widening(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

#[inline(always)]
pub fn high(x: u128) -> u64 {
    (x >> 64) as u64
}

/// `a * b / 2^128`, too small by less than 3.
#[inline(always)]
pub fn mul_high(a: u128, b: u128) -> u128 {
    widening(high(a), high(b))
        + (widening(high(a), b as u64) >> 64)
        + (widening(a as u64, high(b)) >> 64)
}

/// Chooses without a branch. The compiler keeps that promise only for single words.
#[inline(always)]
pub fn select(condition: bool, if_true: u128, if_false: u128) -> u128 {
    let half =
        |at: u32| select_unpredictable(condition, (if_true >> at) as u64, (if_false >> at) as u64);
    u128::from(half(64)) << 64 | u128::from(half(0))
}

/// `x`, or its two's complement if `negate`.
#[inline(always)]
pub fn negate_if(x: u128, negate: bool) -> u128 {
    select(negate, x.wrapping_neg(), x)
}

impl Approx {
    pub const ONE: Self = Self::positive(0, 1 << 127);

    #[inline(always)]
    pub const fn positive(exp: i32, sig: u128) -> Self {
        Self {
            negative: false,
            exp,
            sig,
        }
    }

    /// `magnitude / 2^bits`. A zero counts as one unit.
    #[inline(always)]
    pub fn from_fixed(negative: bool, magnitude: u128, bits: i32) -> Self {
        if high(magnitude) == 0 {
            return Self::from_word(negative, magnitude as u64, bits);
        }
        let (shift, low) = (high(magnitude).leading_zeros(), magnitude as u64);
        let top = high(magnitude) << shift | low >> 1 >> (63 - shift);
        Self {
            negative,
            exp: 127 - bits - shift as i32,
            sig: u128::from(top) << 64 | u128::from(low << shift),
        }
    }

    #[inline(always)]
    fn from_word(negative: bool, magnitude: u64, bits: i32) -> Self {
        cold_path();
        let shift = magnitude.max(1).leading_zeros();
        let sig = u128::from(magnitude.max(1) << shift) << 64;
        Self::positive(63 - bits - shift as i32, sig).with_sign(negative)
    }

    /// The same for a number in two's complement.
    #[inline(always)]
    pub fn from_signed(x: u128, bits: i32) -> Self {
        let negative = x.cast_signed() < 0;
        Self::from_fixed(negative, negate_if(x, negative), bits)
    }

    /// The magnitude times `2^bits`, to within a unit. It must fit.
    #[inline(always)]
    pub fn fixed(self, bits: i32) -> u128 {
        self.sig >> (127 - bits - self.exp).min(127)
    }

    #[inline(always)]
    pub fn scaled(self, n: i32) -> Self {
        Self {
            exp: self.exp + n,
            ..self
        }
    }

    #[inline(always)]
    pub fn with_sign(self, negative: bool) -> Self {
        Self { negative, ..self }
    }

    /// The product with `factor / 2^127`, which is near 1.
    #[inline(always)]
    pub fn times_fixed(self, factor: u128) -> Self {
        Self::from_fixed(self.negative, mul_high(self.sig, factor), 126 - self.exp)
    }

    /// The two numbers with the lesser magnitude first, and whether that swaps them.
    #[inline(always)]
    pub fn ordered(a: Self, b: Self) -> (Self, Self, bool) {
        let swap = a.exp + i32::from(a.sig > b.sig) > b.exp;
        let pick = |a: Self, b: Self| Self {
            negative: select_unpredictable(swap, b.negative, a.negative),
            exp: select_unpredictable(swap, b.exp, a.exp),
            sig: select(swap, b.sig, a.sig),
        };
        (pick(a, b), pick(b, a), swap)
    }

    /// The square root of the magnitude.
    #[inline]
    pub fn sqrt(self) -> Self {
        // Half the bits, then one step of Heron's method.
        let top = F80::new(F80::ONE.sign_exp + (self.exp & 1) as u16, high(self.sig));
        let root = top.sqrt(&mut Env::with_accel(rules::X87, Portable));
        let exp = (self.exp >> 1) + i32::from(root.sign_exp - F80::ONE.sign_exp);
        let guess = Self::positive(exp, u128::from(root.sig) << 64);
        (guess + self.with_sign(false) / guess).scaled(-1)
    }

    /// `sig * 2^(exp - 127)` for a `sig` of 127 or 128 bits.
    #[inline(always)]
    fn nearly_normal(negative: bool, exp: i32, sig: u128) -> Self {
        let is_short = sig.cast_signed() >= 0;
        Self {
            negative,
            exp: exp - i32::from(is_short),
            sig: select(is_short, sig << 1, sig),
        }
    }
}

impl From<Finite> for Approx {
    #[inline(always)]
    fn from(x: Finite) -> Self {
        Self::positive(x.exp, u128::from(x.sig) << 64).with_sign(x.negative)
    }
}

impl Neg for Approx {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.with_sign(!self.negative)
    }
}

impl Add for Approx {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (small, large, _) = Self::ordered(self, other);
        let bits = 126 - large.exp;
        let term = negate_if(small.fixed(bits), small.negative != large.negative);
        Self::from_fixed(large.negative, (large.sig >> 1).wrapping_add(term), bits)
    }
}

impl Mul for Approx {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let negative = self.negative != other.negative;
        let sig = mul_high(self.sig, other.sig);
        Self::nearly_normal(negative, self.exp + other.exp + 1, sig)
    }
}

impl Div for Approx {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        // 2^191 / other, a little low. So the first digit is low by at most 7, and the rest is
        // positive and under 2^67.
        let inverse = ((1 << 127) / (u128::from(high(other.sig)) + 1)) as u64;
        let first = high(widening(high(self.sig), inverse));
        let taken = widening(first, high(other.sig)) + (widening(first, other.sig as u64) >> 64);
        let rest = (self.sig >> 1) - taken;
        let quotient = (u128::from(first) << 64) + (widening((rest >> 3) as u64, inverse) >> 60);
        // A true quotient of just over 1/2 may come out under it.
        let negative = self.negative != other.negative;
        Self::nearly_normal(negative, self.exp - other.exp, quotient.max(1 << 126))
    }
}
