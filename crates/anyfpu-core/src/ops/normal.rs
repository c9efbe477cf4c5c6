//! The integer fast path: normal operands of one format go straight to their kernel.
//!
//! Each function declines all other operands, reduced precision, and a result that is tiny or could
//! overflow.

use core::hint::cold_path;

use super::arithmetic::cancelled_sign;
use crate::format::{self, Layout, is_normal, unpack_normal};
use crate::kernel::{self, Width, with_width};
use crate::round::{is_reduced, round_in_range};
use crate::value::Finite;
use crate::word::Word;
use crate::{Accel, Env, RuleSet};

/// `Some` if the operands and the precision suit this path.
#[inline(always)]
fn admit<F: Layout, const N: usize>(
    operands: [F; N],
    env: &Env<impl RuleSet, impl Accel>,
) -> Option<()> {
    if operands.into_iter().all(is_normal) && !is_reduced::<F>(env.precision) {
        return Some(());
    }
    cold_path();
    None
}

#[inline(always)]
fn round_sum<F: Layout, W: Word>(
    sum: Option<Finite<W>>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    match sum {
        Some(sum) => round_in_range(sum, env),
        None => Some(format::zero(cancelled_sign(env))),
    }
}

#[inline(always)]
pub fn add<F: Layout>(
    a: F,
    b: F,
    subtract: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    admit([a, b], env)?;
    // Ordering the operands is cheaper while they are packed.
    let (b, swap) = (
        b.flip_sign_if(subtract),
        a.magnitude_fields() < b.magnitude_fields(),
    );
    let (big, small) = (F::choose(swap, b, a), F::choose(swap, a, b));
    with_width!(K for F => round_sum(kernel::add_ordered::<<K as Width>::Word>(unpack_normal(big), unpack_normal(small)), env))
}

#[inline(always)]
pub fn mul<F: Layout>(a: F, b: F, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
    admit([a, b], env)?;
    with_width!(K for F => round_in_range(kernel::mul::<<K as Width>::Word>(unpack_normal(a), unpack_normal(b)), env))
}

#[inline(always)]
pub fn div<F: Layout>(a: F, b: F, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
    admit([a, b], env)?;
    with_width!(K for F => round_in_range(kernel::div::<K>(unpack_normal(a), unpack_normal(b)), env))
}

#[inline(always)]
pub fn sqrt<F: Layout>(a: F, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
    admit([a], env).filter(|()| !a.sign_field())?;
    with_width!(K for F => round_in_range(kernel::sqrt::<K>(unpack_normal(a)), env))
}

#[inline(always)]
pub fn mul_add<F: Layout>(a: F, b: F, c: F, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
    admit([a, b, c], env)?;
    with_width!(K for F => round_sum(kernel::mul_add::<K>(unpack_normal(a), unpack_normal(b), unpack_normal(c)), env))
}
