//! The five basic operations and fused multiply-add, for any operands and any destination.

use crate::format::{Layout, is_subnormal, unpack};
use crate::kernel::{self, Width, with_width};
use crate::nan::{invalid, propagate};
use crate::round::Deliver;
use crate::rules::FmaNans;
use crate::value::Kind::{Finite, Infinity, Nan, Zero};
use crate::value::Value;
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
pub fn sum<W: Word>(a: Value<W>, b: Value<W>, env: &mut Env<impl RuleSet, impl Accel>) -> Value<W> {
    match (a.kind, b.kind) {
        (Finite, Finite) => {
            Value::or_zero(kernel::add(a.finite(), b.finite()), cancelled_sign(env))
        }
        (Zero, Zero) if a.sign != b.sign => Value::zero(cancelled_sign(env)),
        (Nan, _) | (_, Nan) => propagate([a, b], env),
        (Infinity, Infinity) if a.sign != b.sign => invalid(Flags::INF_MINUS_INF, env),
        (Infinity, _) | (_, Zero) => a,
        (_, Infinity) | (Zero, _) => b,
    }
}

#[inline(always)]
pub fn product<W: Word>(
    a: Value<W>,
    b: Value<W>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Value<W> {
    match (a.kind, b.kind) {
        (Finite, Finite) => kernel::mul(a.finite(), b.finite()).into(),
        (Nan, _) | (_, Nan) => propagate([a, b], env),
        (Zero, Infinity) | (Infinity, Zero) => invalid(Flags::ZERO_TIMES_INF, env),
        (Infinity, _) | (_, Infinity) => Value::infinity(a.sign != b.sign),
        (Zero, _) | (_, Zero) => Value::zero(a.sign != b.sign),
    }
}

#[inline(always)]
pub fn quotient<K: Width>(
    a: Value<K::Word>,
    b: Value<K::Word>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Value<K::Word> {
    let sign = a.sign != b.sign;
    match (a.kind, b.kind) {
        (Finite, Finite) => kernel::div::<K>(a.finite(), b.finite()).into(),
        (Nan, _) | (_, Nan) => propagate([a, b], env),
        (Infinity, Infinity) => invalid(Flags::INF_OVER_INF, env),
        (Zero, Zero) => invalid(Flags::ZERO_OVER_ZERO, env),
        (Infinity, _) => Value::infinity(sign),
        (Zero, _) | (_, Infinity) => Value::zero(sign),
        (Finite, Zero) => {
            env.flags |= Flags::DIVIDE_BY_ZERO;
            Value::infinity(sign)
        }
    }
}

/// The square root of anything but a positive finite number.
#[inline(always)]
pub fn special_root<W: Word>(a: Value<W>, env: &mut Env<impl RuleSet, impl Accel>) -> Value<W> {
    match a.kind {
        Zero => a,
        Infinity if !a.sign => a,
        Finite | Infinity => invalid(Flags::OUT_OF_DOMAIN, env),
        Nan => propagate([a], env),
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
        let result = quotient::<K>(x, y, env);
        finish(result, (is_subnormal(a) | is_subnormal(b)) && y.kind != Zero, env)
    })
}

#[inline(never)]
pub fn sqrt<A: Layout, D: Deliver>(a: A, env: &mut Env<impl RuleSet, impl Accel>) -> D {
    with_width!(K for A, D => {
        let x = unpack(a, env);
        if x.kind == Finite && !x.sign {
            env.note_subnormal(is_subnormal(a));
            return D::deliver_likely_ordinary(kernel::sqrt::<K>(x.finite()), env.precision, env);
        }
        let result = special_root(x, env);
        D::deliver(result, env.precision, env)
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
        let (x, y, z) = (unpack::<A, <K as Width>::Word>(a, env), unpack(b, env), unpack(c, env));
        let result = match (x.kind, y.kind, z.kind) {
            (Finite, Finite, Finite) => {
                let (x, y, z) = (x.finite(), y.finite(), z.finite());
                let sum = kernel::quick_mul_add(x, y, z).unwrap_or_else(|| kernel::mul_add(x, y, z));
                Value::or_zero(sum, cancelled_sign(env))
            }
            (Finite, Finite, Zero) => kernel::mul(x.finite(), y.finite()).into(),
            (Zero, Finite, Finite) | (Finite, Zero, Finite) => z,
            _ => special_mul_add(x, y, z, env),
        };
        finish(result, is_subnormal(a) | is_subnormal(b) | is_subnormal(c), env)
    })
}

/// `a * b + c` when one is not finite, or the product is zero. Nothing is rounded on the way, so
/// two steps give the fused result.
#[inline(always)]
fn special_mul_add<W: Word>(
    a: Value<W>,
    b: Value<W>,
    c: Value<W>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Value<W> {
    let any_nan = a.is_nan() || b.is_nan() || c.is_nan();
    let product_is_invalid = matches!((a.kind, b.kind), (Zero, Infinity) | (Infinity, Zero));
    match env.rules().fma_nans {
        FmaNans::FactorsFirst if any_nan => propagate([a, b, c], env),
        FmaNans::AddendFirst if product_is_invalid && c.is_quiet_nan() => {
            invalid(Flags::ZERO_TIMES_INF, env)
        }
        FmaNans::AddendFirst if any_nan => propagate([c, a, b], env),
        _ => sum(product(a, b, env), c, env),
    }
}
