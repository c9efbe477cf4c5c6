//! The five basic operations and fused multiply-add, for any operands and any destination.

use crate::format::{Layout, is_subnormal, unpack};
use crate::kernel::{self, Width, with_width};
use crate::nan::{self, invalid, propagate};
use crate::round::Deliver;
use crate::rules::FmaNans;
use crate::value::Value::{self, Finite, Infinity, Nan, Zero};
use crate::word::Word;
use crate::{Accel, Env, Flags, Rounding, RuleSet};

/// The sign of a sum whose terms cancel.
#[inline(always)]
pub fn cancelled_sign(env: &Env<impl RuleSet, impl Accel>) -> bool {
    env.rounding == Rounding::TowardNegative
}

#[inline(always)]
fn finish<D: Deliver, W: Word>(
    result: Value<W>,
    used_subnormal: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> D {
    env.note_subnormal(used_subnormal && !result.is_nan());
    D::deliver(result, env.precision, env)
}

#[inline(always)]
fn sum<W: Word>(a: Value<W>, b: Value<W>, env: &mut Env<impl RuleSet, impl Accel>) -> Value<W> {
    match (a, b) {
        (Finite(a), Finite(b)) => Value::or_zero(kernel::add(a, b), cancelled_sign(env)),
        (Zero(a), Zero(b)) => Zero(if a == b { a } else { cancelled_sign(env) }),
        (Nan(_), _) | (_, Nan(_)) => propagate(&[a.nan(), b.nan()], env),
        (Infinity(a), Infinity(b)) if a != b => invalid(Flags::INF_MINUS_INF, env),
        (Infinity(_), _) | (_, Zero(_)) => a,
        (_, Infinity(_)) | (Zero(_), _) => b,
    }
}

#[inline(always)]
fn product<W: Word>(a: Value<W>, b: Value<W>, env: &mut Env<impl RuleSet, impl Accel>) -> Value<W> {
    let sign = a.sign() != b.sign();
    match (a, b) {
        (Finite(a), Finite(b)) => Finite(kernel::mul(a, b)),
        (Nan(_), _) | (_, Nan(_)) => propagate(&[a.nan(), b.nan()], env),
        (Zero(_), Infinity(_)) | (Infinity(_), Zero(_)) => invalid(Flags::ZERO_TIMES_INF, env),
        (Infinity(_), _) | (_, Infinity(_)) => Infinity(sign),
        (Zero(_), _) | (_, Zero(_)) => Zero(sign),
    }
}

/// `a + b`, or `a - b` if `subtract`.
#[inline(never)]
pub fn add<A: Layout, B: Layout, D: Deliver>(
    a: A,
    b: B,
    subtract: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> D {
    with_width!(K for A, B, D => {
        let result = sum::<<K as Width>::Word>(unpack(a, env), unpack(b, env).negate_if(subtract), env);
        finish(result, is_subnormal(a) | is_subnormal(b), env)
    })
}

#[inline(never)]
pub fn mul<A: Layout, B: Layout, D: Deliver>(
    a: A,
    b: B,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> D {
    with_width!(K for A, B, D => {
        let result = product::<<K as Width>::Word>(unpack(a, env), unpack(b, env), env);
        finish(result, is_subnormal(a) | is_subnormal(b), env)
    })
}

#[inline(never)]
pub fn div<A: Layout, B: Layout, D: Deliver>(
    a: A,
    b: B,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> D {
    with_width!(K for A, B, D => {
        let (x, y) = (unpack(a, env), unpack(b, env));
        let sign = x.sign() != y.sign();
        let result = match (x, y) {
            (Finite(x), Finite(y)) => Finite(kernel::div::<K>(x, y)),
            (Nan(_), _) | (_, Nan(_)) => propagate(&[x.nan(), y.nan()], env),
            (Infinity(_), Infinity(_)) => invalid(Flags::INF_OVER_INF, env),
            (Zero(_), Zero(_)) => invalid(Flags::ZERO_OVER_ZERO, env),
            (Infinity(_), _) => Infinity(sign),
            (Zero(_), _) | (_, Infinity(_)) => Zero(sign),
            (Finite(_), Zero(_)) => {
                env.flags |= Flags::DIVIDE_BY_ZERO;
                Infinity(sign)
            }
        };
        finish(result, (is_subnormal(a) | is_subnormal(b)) && !matches!(y, Zero(_)), env)
    })
}

#[inline(never)]
pub fn sqrt<A: Layout, D: Deliver>(a: A, env: &mut Env<impl RuleSet, impl Accel>) -> D {
    with_width!(K for A, D => {
        let result = match unpack(a, env) {
            Finite(x) if !x.sign => Finite(kernel::sqrt::<K>(x)),
            x @ (Zero(_) | Infinity(false)) => x,
            Nan(nan) => propagate(&[Some(nan)], env),
            Finite(_) | Infinity(true) => invalid(Flags::OUT_OF_DOMAIN, env),
        };
        finish(result, is_subnormal(a), env)
    })
}

/// `a * b + c`.
#[inline(never)]
pub fn mul_add<A: Layout, B: Layout, C: Layout, D: Deliver>(
    a: A,
    b: B,
    c: C,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> D {
    with_width!(K for A, B, C, D => {
        let result = match (unpack(a, env), unpack(b, env), unpack(c, env)) {
            (Finite(x), Finite(y), Finite(z)) => Value::or_zero(kernel::mul_add::<K>(x, y, z), cancelled_sign(env)),
            (Finite(x), Finite(y), Zero(_)) => Finite(kernel::mul(x, y)),
            (Zero(_), Finite(_), z @ Finite(_)) | (Finite(_), Zero(_), z @ Finite(_)) => z,
            (x, y, z) => special_mul_add(x, y, z, env),
        };
        finish(result, is_subnormal(a) | is_subnormal(b) | is_subnormal(c), env)
    })
}

/// `a * b + c` when one is not finite, or the product is zero. Nothing is rounded on the way, so
/// two steps give the fused result.
#[inline(never)]
fn special_mul_add<W: Word>(
    a: Value<W>,
    b: Value<W>,
    c: Value<W>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Value<W> {
    let any_nan = a.is_nan() || b.is_nan() || c.is_nan();
    let product_is_invalid = matches!((a, b), (Zero(_), Infinity(_)) | (Infinity(_), Zero(_)));
    match env.rules().fma_nans {
        FmaNans::FactorsFirst if any_nan => propagate(&[a.nan(), b.nan(), c.nan()], env),
        FmaNans::AddendFirst if product_is_invalid && c.nan().is_some_and(nan::Nan::is_quiet) => {
            invalid(Flags::ZERO_TIMES_INF, env)
        }
        FmaNans::AddendFirst if any_nan => propagate(&[c.nan(), a.nan(), b.nan()], env),
        _ => sum(product(a, b, env), c, env),
    }
}
