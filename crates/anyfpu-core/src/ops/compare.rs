//! Comparisons, minimum and maximum.

use core::cmp::Ordering;
use core::hint::cold_path;

use crate::format::{self, Layout, Style, is_normal, is_subnormal, is_zero, unpack};
use crate::host::opaque;
use crate::nan::{propagate, signal};
use crate::round::Deliver;
use crate::value::{Kind, Value};
use crate::word::Word;
use crate::{Accel, Env, Flags, Float, Precision, RuleSet};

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

/// Whether [`precedes`] and equality of bits order these two, and no flag is due.
#[inline(always)]
fn are_plain<F: Layout>(a: F, b: F, env: &Env<impl RuleSet, impl Accel>) -> bool {
    if F::SHAPE.style == Style::Interchange && env.subnormal_operands_are_plain() {
        // Zeros of both signs are equal. Only the leading 64 bits are looked at, which lets some
        // tiny numbers and all infinities go the long way too.
        let lead = |x: F| (x.to_raw() << (128 - F::BITS) >> 64) as u64;
        let (a, b, infinity) = (
            opaque(lead(a)) << 1,
            opaque(lead(b)) << 1,
            lead(format::infinity(false)) << 1,
        );
        return a < infinity && b < infinity && a | b != 0;
    }
    is_normal(a) && is_normal(b) || {
        cold_path();
        is_normal(a) && is_zero(b) || is_zero(a) && is_normal(b)
    }
}

/// `a < b`, for numbers that [`are_plain`].
#[inline(always)]
fn precedes<F: Layout>(a: F, b: F) -> bool {
    // As signed integers, the encodings are in order unless both are negative.
    let unused = (128 - F::BITS) % 64;
    let (high, low) = (
        |x: F| (x.to_raw() >> if F::BITS > 64 { 64 } else { 0 }) as i64,
        |x: F| x.to_raw() as u64,
    );
    let (a_high, b_high) = (high(a) << unused >> unused, high(b) << unused >> unused);
    let flip = (a_high & b_high) >> 63;
    if F::BITS <= 64 {
        return a_high ^ flip < b_high ^ flip;
    }
    let key = |high: i64, low: u64| {
        u64::join(opaque((high ^ flip) as u64), low ^ flip as u64).cast_signed()
    };
    key(a_high, low(a)) < key(b_high, low(b))
}

/// `None` is unordered. That raises invalid if `signalling`, or if a NaN is.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn compare<F: Layout>(
    a: F,
    b: F,
    signalling: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<Ordering> {
    if !are_plain(a, b, env) {
        return env.aside(|env| compare_any(a, b, signalling, env));
    }
    Some(u8::from(precedes(b, a)).cmp(&u8::from(precedes(a, b))))
}

/// Whether the order is one that `holds` accepts. `quick` must say the same of plain numbers.
#[inline(always)]
fn relation<F: Layout>(
    a: F,
    b: F,
    signalling: bool,
    quick: impl FnOnce() -> bool,
    holds: fn(Ordering) -> bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> bool {
    if are_plain(a, b, env) {
        quick()
    } else {
        env.aside(|env| compare_any(a, b, signalling, env))
            .is_some_and(holds)
    }
}

#[inline(always)]
pub fn equal<F: Layout>(a: F, b: F, env: &mut Env<impl RuleSet, impl Accel>) -> bool {
    relation(
        a,
        b,
        false,
        || a.to_raw() == b.to_raw(),
        Ordering::is_eq,
        env,
    )
}

#[inline(always)]
pub fn less<F: Layout>(a: F, b: F, env: &mut Env<impl RuleSet, impl Accel>) -> bool {
    relation(a, b, true, || precedes(a, b), Ordering::is_lt, env)
}

#[inline(always)]
pub fn less_or_equal<F: Layout>(a: F, b: F, env: &mut Env<impl RuleSet, impl Accel>) -> bool {
    relation(a, b, true, || !precedes(b, a), Ordering::is_le, env)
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
