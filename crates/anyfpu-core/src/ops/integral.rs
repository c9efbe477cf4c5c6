//! Rounding to an integral value in the same format.

use super::convert::operand;
use crate::format::{self, Layout, is_normal, unpack_normal};
use crate::kernel::{Width, with_width};
use crate::round::{Cut, Deliver};
use crate::value::{Finite, Kind};
use crate::word::Word;
use crate::{Accel, Env, Flags, Precision, Rounding, RuleSet};

/// Rounds `a` to an integral value, and raises `inexact` if that changes it.
#[inline(always)]
pub fn round_to_integral<F: Layout>(
    a: F,
    rounding: Rounding,
    inexact: Flags,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    if !is_normal(a) {
        return env.aside(|env| round_any(a, rounding, inexact, env));
    }
    with_width!(K for F => round_finite::<F, <K as Width>::Word>(unpack_normal(a), rounding, inexact, env))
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
        match x.kind {
            Kind::Finite => round_finite(x.finite(), rounding, inexact, env),
            _ => F::deliver(x, Precision::Extended, env),
        }
    })
}

#[inline(always)]
fn round_finite<F: Layout, W: Word>(
    x: Finite<W>,
    rounding: Rounding,
    inexact: Flags,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    if x.exp < 0 {
        env.flags |= inexact;
        let to_one =
            Cut::new(x.sig.shr_sticky(x.exp.unsigned_abs()), 1, x.sign, rounding).kept != W::ZERO;
        return F::choose(
            to_one,
            F::pack::<true>(x.sign, 0, 1 << (F::SHAPE.precision - 1), false),
            format::zero(x.sign),
        );
    }
    let integer_bits = (x.exp as u32 + 1).min(F::SHAPE.precision);
    let cut = Cut::new(x.sig, integer_bits, x.sign, rounding);
    env.flags |= inexact.when(cut.inexact);
    // Only a format whose largest number has a fraction can carry out of its range.
    if F::SHAPE.max_exp() < F::SHAPE.precision as i32 && x.exp == F::SHAPE.max_exp() && cut.carried
    {
        let beyond = Finite {
            exp: x.exp + 1,
            sig: W::TOP,
            ..x
        };
        return env.aside(|env| {
            env.rounding = rounding;
            F::deliver(beyond.into(), Precision::Extended, env)
        });
    }
    cut.pack::<F, true>(integer_bits, x.sign, x.exp)
}
