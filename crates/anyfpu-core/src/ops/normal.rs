//! The integer fast path: normal operands of one format go straight to their kernel.
//!
//! Each function declines all other operands. Unless `FINISH`, it also declines reduced precision
//! and a result that is tiny or could overflow.

use core::hint::cold_path;

use super::arithmetic::cancelled_sign;
use crate::format::{self, Layout, is_normal, unpack_normal};
use crate::kernel::{self, Width, with_width};
use crate::round::{Deliver, round_ordinary};
use crate::value::Finite;
use crate::word::Word;
use crate::{Accel, Env, RuleSet};

#[inline(always)]
fn admit(suitable: bool) -> Option<()> {
    if !suitable {
        cold_path();
        return None;
    }
    Some(())
}

#[inline(always)]
fn round_sum<const FINISH: bool, F: Layout, W: Word>(
    sum: Option<Finite<W>>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    match sum {
        Some(sum) => round::<FINISH, F, W>(sum, env),
        None => Some(format::zero(cancelled_sign(env))),
    }
}

#[inline(always)]
fn round<const FINISH: bool, F: Layout, W: Word>(
    x: Finite<W>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    if FINISH {
        Some(F::deliver_likely_ordinary(x, env.precision, env))
    } else {
        round_ordinary(x, env.precision, env)
    }
}

#[inline(always)]
pub fn add<const FINISH: bool, F: Layout>(
    a: F,
    b: F,
    subtract: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    admit(is_normal(a) && is_normal(b))?;
    // Ordering the operands is cheaper while they are packed.
    let (b, swap) = (
        b.flip_sign_if(subtract),
        a.magnitude_fields() < b.magnitude_fields(),
    );
    let (big, small) = (F::choose(swap, b, a), F::choose(swap, a, b));
    with_width!(K for F => round_sum::<FINISH, F, _>(kernel::add_ordered::<<K as Width>::Word>(unpack_normal(big), unpack_normal(small)), env))
}

#[inline(always)]
pub fn mul<const FINISH: bool, F: Layout>(
    a: F,
    b: F,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    admit(is_normal(a) && is_normal(b))?;
    with_width!(K for F => round::<FINISH, F, _>(kernel::mul::<<K as Width>::Word>(unpack_normal(a), unpack_normal(b)), env))
}

#[inline(always)]
pub fn div<const FINISH: bool, F: Layout>(
    a: F,
    b: F,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    admit(is_normal(a) && is_normal(b))?;
    with_width!(K for F => round::<FINISH, F, _>(kernel::div::<K>(unpack_normal(a), unpack_normal(b)), env))
}

#[inline(always)]
pub fn sqrt<const FINISH: bool, F: Layout>(
    a: F,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    admit(is_normal(a) && !a.sign_field())?;
    with_width!(K for F => round::<FINISH, F, _>(kernel::sqrt::<K>(unpack_normal(a)), env))
}

#[inline(always)]
pub fn mul_add<const FINISH: bool, F: Layout>(
    a: F,
    b: F,
    c: F,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    admit(is_normal(a) && is_normal(b) && is_normal(c))?;
    with_width!(K for F => round_sum::<FINISH, F, _>(kernel::quick_mul_add::<<K as Width>::Word>(unpack_normal(a), unpack_normal(b), unpack_normal(c))?, env))
}
