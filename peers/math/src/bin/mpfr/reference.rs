//! True values, from MPFR.

use std::cmp::Ordering;

use anyfpu_core::{Env, Flags, Unrounded, UnroundedParts, rules};
use anyfpu_math::{Binary, Unary};
use rug::float::{Round, Special};
use rug::ops::{DivAssignRound, MulAssignRound, Pow, SubFromRound};
use rug::{Float as Real, Integer};

/// Enough to round to any format.
pub const BITS: u32 = 116;

/// A result before rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truth {
    Number(UnroundedParts),
    Infinity { negative: bool, is_pole: bool },
    Invalid,
}

impl Truth {
    /// From a result that was cut toward zero, and whether its operands were finite.
    fn new(cut: &Real, order: Ordering, from_finite: bool) -> Self {
        let negative = cut.is_sign_negative();
        if cut.is_nan() {
            return Self::Invalid;
        } else if cut.is_infinite() {
            return Self::Infinity {
                negative,
                is_pole: from_finite,
            };
        }
        let sticky = order.is_ne();
        let (sig, exp) = match cut.to_integer_exp().filter(|_| !cut.is_zero()) {
            Some((sig, scale)) => {
                let length = sig.significant_bits() as i32;
                (
                    (sig.abs() << (128 - length)).to_u128_wrapping(),
                    scale + length - 1,
                )
            }
            // MPFR's own range has ends.
            None => (u128::from(sticky) << 127, i32::MIN / 2),
        };
        Self::Number(UnroundedParts {
            negative,
            exp,
            sig,
            sticky,
        })
    }

    /// Rounds with the core, which has its own proof.
    pub fn round<D: anyfpu_core::Float>(self, env: &mut Env) -> D {
        let unrounded = match self {
            Self::Number(parts) => Unrounded::from_parts(parts),
            Self::Infinity { negative, is_pole } => {
                if is_pole {
                    env.flags |= Flags::DIVIDE_BY_ZERO;
                }
                Unrounded::infinity(negative)
            }
            Self::Invalid => Unrounded::invalid(Flags::OUT_OF_DOMAIN, env),
        };
        unrounded.round(env)
    }
}

/// The value of `x`, which is not a NaN.
pub fn real(x: impl anyfpu_core::Float) -> Real {
    let x: Unrounded = x.convert(&mut Env::new(rules::Arm));
    let size = match x.parts() {
        Some(parts) => Real::with_val(64, (parts.sig >> 64) as u64) << (parts.exp - 63),
        None if x.is_infinite() => Real::with_val(64, Special::Infinity),
        None => Real::new(64),
    };
    if x.is_sign_negative() { -size } else { size }
}

/// `function(x)` to so many `bits`.
pub fn unary(function: Unary, x: &Real, bits: u32) -> Truth {
    macro_rules! choose {
        ($($name:ident $method:ident),*) => {
            match function {
                $(Unary::$name => Real::with_val_round(bits, x.$method(), Round::Zero),)*
            }
        };
    }
    let (cut, order) = choose!(
        Exp exp_ref, Exp2 exp2_ref, Exp10 exp10_ref, Expm1 exp_m1_ref, Exp2m1 exp2_m1_ref,
        Log ln_ref, Log2 log2_ref, Log10 log10_ref, Log1p ln_1p_ref, Log2p1 log2_1p_ref,
        Sin sin_ref, Cos cos_ref, Tan tan_ref, Asin asin_ref, Acos acos_ref, Atan atan_ref,
        Sinh sinh_ref, Cosh cosh_ref, Tanh tanh_ref, Atanh atanh_ref
    );
    Truth::new(&cut, order, x.is_finite())
}

/// `function(a, b)`. `None` for a limit of compound or annuity, on which MPFR has no opinion.
pub fn binary(function: Binary, a: &Real, b: &Real) -> Option<Truth> {
    let from_finite = a.is_finite() && b.is_finite();
    let (cut, order) = match function {
        Binary::Atan2 => Real::with_val_round(BITS, a.atan2_ref(b), Round::Zero),
        Binary::Pow => power(a, b, BITS, Round::Zero),
        _ if *a < -1 => return Some(Truth::Invalid),
        _ if *a == -1 && !from_finite => return None,
        Binary::Compound => power(&one_plus(a), b, BITS, Round::Zero),
        Binary::Annuity if a.is_normal() && b.is_normal() && *a != -1 => {
            return Some(annuity(a, b));
        }
        Binary::Annuity if a.is_normal() && b.is_infinite() => {
            let gain: Real = 1 - power(&one_plus(a), &b.as_neg(), BITS, Round::Zero).0;
            Real::with_val_round(BITS, &gain / a, Round::Zero)
        }
        Binary::Annuity => return None,
    };
    Some(Truth::new(&cut, order, from_finite))
}

fn power(x: &Real, y: &Real, bits: u32, round: Round) -> (Real, Ordering) {
    Real::with_val_round(bits, x.pow(y), round)
}

/// Exactly.
fn one_plus(r: &Real) -> Real {
    Real::with_val(66 + r.get_exp().unwrap_or(0).unsigned_abs(), r + 1_u32)
}

/// Brackets the definition more and more tightly, until both ends have the same leading bits.
fn annuity(r: &Real, n: &Real) -> Truth {
    let (base, exponent) = (one_plus(r), -n.clone());
    // The result has the sign of n. Its size is |1 - power| / |r|.
    let grows = r.is_sign_negative() != n.is_sign_negative();
    // The logarithmic form has no cancellation. The other keeps exact results exact.
    let is_slight = n.get_exp() < Some(-8) || (r.get_exp() < Some(-200) && *n != -1);
    let mut bits = 2 * BITS;
    loop {
        let end = |round: Round, opposite: Round| {
            let toward = |up: bool| if up { round } else { opposite };
            let mut size;
            if is_slight {
                size = Real::with_val_round(bits, r.ln_1p_ref(), toward(r.is_sign_positive())).0;
                size.mul_assign_round(&exponent, toward(grows));
                size.exp_m1_round(toward(grows));
            } else {
                size = power(&base, &exponent, bits, toward(grows)).0;
                size.sub_from_round(1, toward(!grows));
            }
            size.abs_mut();
            size.div_assign_round(&*r.as_abs(), round);
            size
        };
        let (low, mut high) = (end(Round::Down, Round::Up), end(Round::Up, Round::Down));
        let is_exact = low == high;
        if !is_exact {
            high.next_down();
        }
        let cut = |x: &Real| Real::with_val_round(BITS, x, Round::Zero);
        let (size, order) = cut(&low);
        if size == cut(&high).0 || low.get_exp() > Some(1 << 20) {
            let signed = if n.is_sign_negative() { -size } else { size };
            return Truth::new(&signed, if is_exact { order } else { Ordering::Less }, true);
        }
        bits *= 2;
    }
}

/// The significand of at most `precision` bits that, times `2^scale`, is nearest to a multiple of
/// π/2: the last such denominator in a continued fraction.
pub fn nearest_to_right_angle(precision: u32, scale: i32) -> u64 {
    let bits = 400 + scale.max(0) as u32;
    let right_angles =
        (Real::with_val(bits, 2) << scale) / Real::with_val(bits, rug::float::Constant::Pi);
    let mut rest = Real::with_val(300, right_angles.fract());
    let (mut last, mut best) = (Integer::new(), Integer::from(1));
    loop {
        rest.recip_mut();
        let whole = rest
            .to_integer_round(Round::Down)
            .expect("π is irrational")
            .0;
        rest -= &whole;
        let next = whole * &best + last;
        if next.significant_bits() > precision {
            return best.to_u64_wrapping();
        }
        (last, best) = (best, next);
    }
}
