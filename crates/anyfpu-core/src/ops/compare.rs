//! Comparisons, minimum and maximum.

use core::cmp::Ordering;

use crate::format::{self, Layout, is_normal, is_subnormal, is_zero, unpack};
use crate::nan::{propagate, signal};
use crate::round::Deliver;
use crate::value::{Kind, Value};
use crate::{Accel, Env, Flags, Precision, RuleSet};

/// What minimum and maximum make of a NaN and a number. A signalling NaN always raises invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MinMaxNan {
    /// The result is a NaN: IEEE 754-2019's `minimum`, and ARM's `FMIN`.
    Propagate,
    /// The result is the number: IEEE 754-2019's `minimumNumber`, and RISC-V's `FMIN`.
    Ignore,
    /// The number if the NaN is quiet, else a NaN: IEEE 754-2008's `minNum`, and ARM's `FMINNM`.
    IgnoreQuiet,
}

/// Orders numbers by magnitude.
#[inline(always)]
fn magnitude_key(x: Value<u128>) -> (i32, u128) {
    match x.kind {
        Kind::Zero => (i32::MIN, 0),
        Kind::Finite => (x.exp, x.sig),
        Kind::Infinity | Kind::Nan => (i32::MAX, 0),
    }
}

/// Orders numbers, with minus zero below plus zero.
#[inline(always)]
fn signed_order(a: Value<u128>, b: Value<u128>) -> Ordering {
    let by_magnitude = magnitude_key(a).cmp(&magnitude_key(b));
    b.sign.cmp(&a.sign).then(if a.sign {
        by_magnitude.reverse()
    } else {
        by_magnitude
    })
}

/// `None` is unordered. That raises invalid if `signalling`, or if a NaN is.
#[inline(always)]
pub fn compare<F: Layout>(
    a: F,
    b: F,
    signalling: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<Ordering> {
    if !((is_normal(a) | is_zero(a)) && (is_normal(b) | is_zero(b))) {
        return env.aside(|env| compare_any(a, b, signalling, env));
    }
    Some(if F::SHAPE.exp_bits + F::SHAPE.sig_bits() < 64 {
        let key = |x: F| {
            (x.magnitude_fields() as i64 ^ -i64::from(x.sign_field())) + i64::from(x.sign_field())
        };
        key(a).cmp(&key(b))
    } else {
        let key = |x: F| {
            (x.magnitude_fields() as i128 ^ -i128::from(x.sign_field()))
                + i128::from(x.sign_field())
        };
        key(a).cmp(&key(b))
    })
}

#[inline(never)]
fn compare_any<F: Layout>(
    a: F,
    b: F,
    signalling: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<Ordering> {
    let (x, y) = (unpack::<F, u128>(a, env), unpack(b, env));
    if x.is_nan() || y.is_nan() {
        signal(x, env);
        signal(y, env);
        env.flags |= (Flags::INVALID | Flags::UNORDERED).when(signalling);
        return None;
    }
    env.note_subnormal(is_subnormal(a) | is_subnormal(b));
    Some(if x.kind == Kind::Zero && y.kind == Kind::Zero {
        Ordering::Equal
    } else {
        signed_order(x, y)
    })
}

/// The operand that is `wanted` (less or greater) beside the other, or the first if neither is.
#[inline]
pub fn extreme<F: Layout>(
    a: F,
    b: F,
    wanted: Ordering,
    by_magnitude: bool,
    nans: MinMaxNan,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    let (x, y) = (unpack::<F, u128>(a, env), unpack(b, env));
    let take_second = match (x.is_nan(), y.is_nan()) {
        (false, false) => {
            env.note_subnormal(is_subnormal(a) | is_subnormal(b));
            let magnitudes = if by_magnitude {
                magnitude_key(y).cmp(&magnitude_key(x))
            } else {
                Ordering::Equal
            };
            magnitudes.then(signed_order(y, x)) == wanted
        }
        (true, false) | (false, true)
            if nans == MinMaxNan::Ignore
                || nans == MinMaxNan::IgnoreQuiet && (x.is_quiet_nan() || y.is_quiet_nan()) =>
        {
            signal(x, env);
            signal(y, env);
            x.is_nan()
        }
        _ => return F::deliver(propagate([x, y], env), Precision::Extended, env),
    };
    let (value, operand) = if take_second { (y, b) } else { (x, a) };
    // The operand may have been flushed.
    if value.kind == Kind::Zero {
        format::zero(value.sign)
    } else {
        operand
    }
}
