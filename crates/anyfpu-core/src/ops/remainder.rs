//! Remainders.

use crate::format::{Layout, is_normal, is_subnormal, pack_exact, unpack, unpack_normal};
use crate::kernel::{self, Width, with_width};
use crate::nan::{invalid, propagate};
use crate::round::Deliver;
use crate::value::{Finite, Kind, Value};
use crate::word::{Accumulator, Word};
use crate::{Accel, Env, Flags, Precision, RuleSet};

/// `a - n * b` for an integer `n`, with what chips report of `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Remainder<F> {
    /// The remainder. A zero has the sign of `a`.
    pub value: F,
    /// The low 64 bits of the magnitude of `n`; zero if `value` is a NaN.
    pub quotient: u64,
    /// Whether the signs of `a` and `b` differ.
    pub quotient_is_negative: bool,
}

/// [`remainder`] within one format, where the result is exact and mostly needs no rounder.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn same_format<F: Layout>(
    a: F,
    b: F,
    nearest: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Remainder<F> {
    if !(is_normal(a) && is_normal(b)) {
        return env.aside(|env| remainder(a, b, nearest, env));
    }
    let quotient_is_negative = a.sign_field() != b.sign_field();
    if a.exp_field() + 1 < b.exp_field() {
        return Remainder {
            value: a,
            quotient: 0,
            quotient_is_negative,
        };
    }
    with_width!(K for F => {
        let (x, quotient) = finite_remainder::<K>(unpack_normal(a), unpack_normal(b), nearest);
        let value = if x.kind == Kind::Finite && x.exp >= F::SHAPE.min_exp() {
            pack_exact(x.finite())
        } else {
            env.aside(|env| deliver_rare(x, env))
        };
        Remainder { value, quotient, quotient_is_negative }
    })
}

#[inline(never)]
fn deliver_rare<F: Layout, W: Word>(x: Value<W>, env: &mut Env<impl RuleSet, impl Accel>) -> F {
    F::deliver(x, Precision::Extended, env)
}

/// `n` is `a / b` rounded to nearest-even if `nearest`, else toward zero.
#[inline(never)]
pub fn remainder<A: Layout, B: Layout, D: Deliver>(
    a: A,
    b: B,
    nearest: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Remainder<D> {
    with_width!(K for A, B, D => {
        let (x, y) = (unpack(a, env), unpack(b, env));
        let (value, quotient) = match (x.kind, y.kind) {
            (Kind::Finite, Kind::Finite) => finite_remainder::<K>(x.finite(), y.finite(), nearest),
            (Kind::Nan, _) | (_, Kind::Nan) => (propagate([x, y], env), 0),
            (Kind::Infinity, _) => (invalid(Flags::REMAINDER_OF_INF, env), 0),
            (_, Kind::Zero) => (invalid(Flags::REMAINDER_BY_ZERO, env), 0),
            (Kind::Zero, _) | (_, Kind::Infinity) => (x, 0),
        };
        env.note_subnormal((is_subnormal(a) | is_subnormal(b)) && !value.is_nan());
        let value = D::deliver(value, Precision::Extended, env);
        Remainder { value, quotient, quotient_is_negative: a.sign_field() != b.sign_field() }
    })
}

#[inline(always)]
fn finite_remainder<K: Width>(
    a: Finite<K::Word>,
    b: Finite<K::Word>,
    nearest: bool,
) -> (Value<K::Word>, u64) {
    let (quotient, rest) = match a.exp - b.exp {
        ..-1 => return (a.into(), 0),
        -1 => (0, a.sig >> 1),
        gap => kernel::div_rem::<K>(a.sig, b.sig, gap as u32),
    };
    // An odd quotient tips a tie.
    let excess = b.sig.wrapping_sub(rest);
    let overshoot = nearest & (rest | K::Word::bit(quotient & 1 != 0) > excess);
    let finite = Finite::normalised(
        a.sign != overshoot,
        b.exp,
        K::Word::select(overshoot, excess, rest),
    );
    (
        Value::or_zero(finite, a.sign),
        quotient.wrapping_add(overshoot.into()),
    )
}
