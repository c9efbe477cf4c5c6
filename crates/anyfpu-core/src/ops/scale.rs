//! Operations on the exponent, and steps to the next number.

use super::convert::{from_int, operand};
use crate::format::{self, Layout};
use crate::kernel::{Width, with_width};
use crate::round::Deliver;
use crate::value::{Finite, Kind, Value};
use crate::word::Word;
use crate::{Accel, Env, Flags, Precision, Rounding, RuleSet};

/// Beyond every format's range, even after a trap's wrap, and far from the ends of an `i32`.
const FAR_EXP: i32 = 1 << 24;

#[inline(always)]
pub fn clamp(exp: i32) -> i32 {
    exp.clamp(-FAR_EXP, FAR_EXP)
}

#[inline(always)]
pub fn scaled<W: Word>(x: Value<W>, n: i32) -> Value<W> {
    if x.kind == Kind::Finite {
        Value {
            exp: clamp(x.exp.saturating_add(n)),
            ..x
        }
    } else {
        x
    }
}

#[inline]
pub fn scalb<F: Layout>(a: F, n: i32, env: &mut Env<impl RuleSet, impl Accel>) -> F {
    with_width!(K for F => F::deliver(scaled(operand::<F, <K as Width>::Word>(a, env), n), Precision::Extended, env))
}

#[inline]
pub fn logb<F: Layout>(a: F, env: &mut Env<impl RuleSet, impl Accel>) -> F {
    with_width!(K for F => {
        let x = operand::<F, <K as Width>::Word>(a, env);
        match x.kind {
            Kind::Finite => from_int(x.exp, env),
            Kind::Zero => {
                env.flags |= Flags::DIVIDE_BY_ZERO;
                format::infinity(true)
            }
            Kind::Infinity => format::infinity(false),
            Kind::Nan => F::deliver(x, Precision::Extended, env),
        }
    })
}

/// The neighbour of `a` below if `down`, else above.
#[inline]
pub fn next<F: Layout>(a: F, down: bool, env: &mut Env<impl RuleSet, impl Accel>) -> F {
    // Move by less than any format's last place, and round on in the same direction.
    let rounding = if down {
        Rounding::TowardNegative
    } else {
        Rounding::TowardPositive
    };
    with_width!(K for F => {
        let moved = nudge(operand::<F, <K as Width>::Word>(a, env), down);
        F::deliver(moved, Precision::Extended, &mut env.scratch(rounding))
    })
}

#[inline(always)]
fn nudge<W: Word>(x: Value<W>, down: bool) -> Value<W> {
    match x.kind {
        Kind::Zero => Finite {
            sign: down,
            exp: -FAR_EXP,
            sig: W::TOP,
        }
        .into(),
        Kind::Infinity if x.sign != down => Finite {
            sign: x.sign,
            exp: FAR_EXP,
            sig: W::TOP,
        }
        .into(),
        Kind::Finite => Value::or_zero(
            Finite::normalised(x.sign, x.exp, x.sig.add_or_sub(W::ONE, x.sign != down)),
            x.sign,
        ),
        Kind::Infinity | Kind::Nan => x,
    }
}
