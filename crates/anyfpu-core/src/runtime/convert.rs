//! Conversions between formats, and to and from integers.

use core::hint::cold_path;

use super::arithmetic::pack;
use super::{Basic, biased_exp, env, general, has_room, head, is_nan};
use crate::cpu::keep_branch;
use crate::format::{self, Layout, is_zero, unpack_normal};
use crate::kernel::narrow::Split;
use crate::kernel::{Width, with_width};
use crate::ops::convert::{invalid_integer, unpack_int};
use crate::round::nearest_encoding;
use crate::word::Word;
use crate::word::narrow::{any, high_limb, shr_into_limb};
use crate::{Float, Integer, Interchange, RuleSet, nan};

/// Converts to another format.
#[inline(always)]
pub fn convert<A: Interchange, F: Interchange>(a: A, rules: impl RuleSet) -> F {
    #[cold]
    #[inline(never)]
    fn rare<A: Interchange, F: Interchange, W: Word>(a: A, rules: impl RuleSet) -> F {
        if is_zero(a) {
            return format::zero(a.sign_field());
        }
        with_width!(K for A => {
            let x = general::unpack::<A, <K as Width>::Word>(a, rules);
            if x.is_nan() {
                let x = general::unpack_nan::<A, <K as Width>::Word>(a);
                return general::special(nan::result(Some(x), &env(rules)));
            }
            general::deliver(&x.widen::<W>(), rules)
        })
    }
    with_width!(K for F => {
        type W = <K as Width>::Word;
        let (exp, rebias) = (biased_exp(a), F::MAX_EXP - A::MAX_EXP);
        if !(has_room::<A>(exp, 0, 0) && has_room::<F>(exp + rebias, 0, 0)) {
            return rare::<A, F, W>(a, rules);
        }
        // The exponent field moves with the fraction. Any bits that it loses cancel.
        let magnitude = a.magnitude_fields();
        let (moved, dropped) = match A::FRAC_BITS.checked_sub(F::FRAC_BITS) {
            Some(places @ 1..) => (magnitude >> places, magnitude << (128 - places)),
            _ => (magnitude << (F::FRAC_BITS - A::FRAC_BITS), 0),
        };
        let cut = W::truncate(moved).wrapping_add(W::truncate((rebias as u128) << F::FRAC_BITS));
        let signed = cut | W::truncate(format::zero::<F>(a.sign_field()).encoding());
        nearest_encoding(signed, high_limb(dropped), any(dropped << 32))
    })
}

/// Converts from an integer.
#[inline(always)]
pub fn from_int<F: Basic>(n: impl Integer) -> F {
    let Some(x) = unpack_int(n) else {
        return format::zero(false);
    };
    let exp = (i32::from(x.sign) << F::EXP_BITS) + x.exp + F::MAX_EXP - 1;
    pack(Split::of(exp, x.sig.realign()))
}

/// Rounds toward zero to an integer. A NaN or a number out of range gives what the rules say.
#[inline(always)]
pub fn truncate<F: Interchange, I: Integer>(a: F, rules: impl RuleSet) -> I {
    let bits = I::LIMITS[0].ilog2() + 1;
    let (sign, exp) = (head(a).top_is_set(), biased_exp(a) - F::MAX_EXP);
    // The least integer is also what the rules give for less.
    if exp as u32 >= bits.min(F::MAX_EXP as u32 + 1) || sign && I::LIMITS[1] == 0 {
        keep_branch();
        if exp < 0 {
            return I::from_sign_and_magnitude(false, 0);
        }
        cold_path();
        return invalid_integer(sign, is_nan(a), &env(rules));
    }
    let sig = (unpack_normal::<F, u128>(a).sig >> 64) as u64;
    let magnitude = match exp as u32 {
        ..32 => (high_limb(sig) >> (31 - exp)).into(),
        exp => shr_into_limb(sig, (63 - exp) % 32).0,
    };
    I::from_sign_and_magnitude(sign, magnitude)
}
