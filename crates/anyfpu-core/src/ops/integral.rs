//! Rounding to an integral value in the same format.

use super::convert::operand;
use crate::format::{self, Layout, Style, is_normal, unpack_normal};
use crate::kernel::{Width, with_width};
use crate::round::{Cut, Deliver, increment};
use crate::value::{Finite, Kind};
use crate::word::{Accumulator, Word};
use crate::{Accel, Env, Flags, Float, Precision, Rounding, RuleSet};

/// Rounds `a` to an integral value, and raises `inexact` if that changes it.
#[inline(always)]
pub fn round_to_integral<F: Layout>(
    a: F,
    rounding: Rounding,
    inexact: Flags,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    // Only a format whose largest number has a fraction can round out of its range.
    if !is_normal(a) || F::SHAPE.max_exp() < F::SHAPE.precision as i32 {
        return env.aside(|env| round_any(a, rounding, inexact, env));
    }
    round_normal(a, rounding, inexact, env)
}

#[inline(never)]
fn round_any<F: Layout>(
    a: F,
    rounding: Rounding,
    inexact: Flags,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    with_width!(K for F => {
        let x = operand::<F, <K as Width>::Word>(a, env);
        if x.kind != Kind::Finite {
            return F::deliver(x, Precision::Extended, env);
        }
        if x.exp < 0 {
            return round_fraction(x.finite().realign(), rounding, inexact, env);
        }
        // An unnormal is made normal first.
        let normal = F::deliver(x, Precision::Extended, env);
        let result = round_normal(normal, rounding, inexact, env);
        if result.is_finite() {
            return result;
        }
        F::deliver(Finite { sign: x.sign, exp: x.exp + 1, sig: <<K as Width>::Word>::TOP }.into(), Precision::Extended, env)
    })
}

#[inline(always)]
fn round_normal<F: Layout>(
    a: F,
    rounding: Rounding,
    inexact: Flags,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    let x = unpack_normal::<F, u128>(a);
    if !(0..F::SHAPE.precision as i32 - 1).contains(&x.exp) {
        return if x.exp < 0 {
            round_fraction(x.realign(), rounding, inexact, env)
        } else {
            a
        };
    }
    if F::SHAPE.style != Style::Interchange {
        let (sig, carried) = round_field(
            a.sig_field() as u64,
            u64::MAX >> 1 >> x.exp,
            x.sign,
            rounding,
            inexact,
            env,
        );
        return F::pack::<true>(x.sign, x.exp, sig.into(), carried);
    }
    // A carry runs on into the exponent. Between 1 and 2, its lowest bit stands in for the integer
    // bit: the bias is odd.
    let fraction = (1u128 << F::SHAPE.sig_bits()) - 1;
    F::from_raw(if F::BITS <= 64 {
        round_field(
            a.to_raw() as u64,
            fraction as u64 >> x.exp,
            x.sign,
            rounding,
            inexact,
            env,
        )
        .0
        .into()
    } else {
        round_field(
            a.to_raw(),
            fraction >> x.exp,
            x.sign,
            rounding,
            inexact,
            env,
        )
        .0
    })
}

/// Rounds away the bits of `fraction`, and says whether that carried out of the word.
#[inline(always)]
fn round_field<W: Word>(
    field: W,
    fraction: W,
    sign: bool,
    rounding: Rounding,
    inexact: Flags,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> (W, bool) {
    env.flags |= inexact.when(field & fraction != W::ZERO);
    let odd = W::bit(field & fraction.wrapping_add(W::ONE) != W::ZERO);
    let (sum, carried) = field.overflowing_add(increment(fraction, odd, sign, rounding));
    (sum & !fraction, carried)
}

/// Rounds a magnitude below 1.
#[inline(always)]
fn round_fraction<F: Layout>(
    x: Finite<u64>,
    rounding: Rounding,
    inexact: Flags,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    env.flags |= inexact;
    let to_one = Cut::new(x.sig.shr_sticky(x.exp.unsigned_abs()), 1, x.sign, rounding).kept != 0;
    let one = F::pack::<true>(x.sign, 0, 1 << (F::SHAPE.precision - 1), false);
    F::choose(to_one, one, format::zero(x.sign))
}
