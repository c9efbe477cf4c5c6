//! The one rounder. It alone raises overflow, underflow and (for floating results) inexact.

use crate::format::{self, Layout, Shape, Style};
use crate::kernel::width_of;
use crate::rules::{Tininess, Underflow};
use crate::value::{Finite, Value};
use crate::word::Word;
use crate::{Accel, Env, F32, F64, Flags, Modes, Precision, Rounding, RuleSet};

/// Where a result can go: any format, or [`Unrounded`](crate::Unrounded).
pub trait Destination: Deliver {}

impl<T: Deliver> Destination for T {}

/// The private side of [`Destination`].
pub trait Deliver: Copy {
    /// The precision of the narrowest [`Width`](crate::kernel::Width) that serves this type.
    #[doc(hidden)]
    const WIDTH: u32;

    /// Rounds `value` to this type. `W` is the word of a width that is at least `WIDTH`.
    #[doc(hidden)]
    fn deliver<W: Word>(
        value: Value<W>,
        precision: Precision,
        env: &mut Env<impl RuleSet, impl Accel>,
    ) -> Self;
}

impl<F: Layout> Deliver for F {
    const WIDTH: u32 = width_of(F::SHAPE);

    #[inline(always)]
    fn deliver<W: Word>(
        value: Value<W>,
        precision: Precision,
        env: &mut Env<impl RuleSet, impl Accel>,
    ) -> F {
        match value {
            Value::Zero(sign) => format::zero(sign),
            Value::Finite(x) => round(x, precision, env),
            Value::Infinity(sign) => format::infinity(sign),
            Value::Nan(nan) => format::nan(nan.sign, nan.sig.realign()),
        }
    }
}

/// The precision and exponent range to round to, within those of the format that holds the result.
#[derive(Clone, Copy)]
struct Target {
    precision: u32,
    min_exp: i32,
    max_exp: i32,
}

impl Target {
    #[inline(always)]
    fn new(significand: Shape, range: Shape) -> Self {
        Self {
            precision: significand.precision,
            min_exp: range.min_exp(),
            max_exp: range.max_exp(),
        }
    }

    #[inline(always)]
    fn of<F: Layout>(precision: Precision) -> Self {
        match precision {
            _ if F::SHAPE.style == Style::Interchange => Self::new(F::SHAPE, F::SHAPE),
            Precision::Extended => Self::new(F::SHAPE, F::SHAPE),
            Precision::DoubleSignificand => Self::new(F64::SHAPE, F::SHAPE),
            Precision::SingleSignificand => Self::new(F32::SHAPE, F::SHAPE),
            Precision::Double => Self::new(F64::SHAPE, F64::SHAPE),
            Precision::Single => Self::new(F32::SHAPE, F32::SHAPE),
        }
    }
}

/// What must be added to the bits cut off, as a fraction of 2^64, for their carry to mean "round
/// up in magnitude". By mode, then `2 * sign + lowest bit kept`.
static INCREMENTS: [[u64; 4]; Rounding::ALL.len()] = {
    const HALF: u64 = 1 << 63;
    const ALL: u64 = u64::MAX;
    let mut table = [[0; 4]; Rounding::ALL.len()];
    table[Rounding::NearestEven as usize] = [HALF - 1, HALF, HALF - 1, HALF];
    table[Rounding::TowardNegative as usize] = [0, 0, ALL, ALL];
    table[Rounding::TowardPositive as usize] = [ALL, ALL, 0, 0];
    table[Rounding::NearestAway as usize] = [HALF; 4];
    table[Rounding::Odd as usize] = [ALL, 0, ALL, 0];
    table
};

/// Whether a magnitude goes up, when the bits cut off it are `rest / 2^64` of its last place.
#[inline(always)]
fn rounds_up(rest: u64, odd: bool, sign: bool, rounding: Rounding) -> bool {
    if rounding == Rounding::NearestEven {
        return rest | u64::from(odd) > 1 << 63;
    }
    rest.overflowing_add(INCREMENTS[rounding as usize][2 * usize::from(sign) + usize::from(odd)])
        .1
}

/// A significand cut short, with the decision on how to round it.
#[derive(Clone, Copy)]
pub struct Cut<W> {
    /// The leading bits, moved to the bottom of the word.
    pub kept: W,
    /// Whether to add one to `kept`.
    pub up: bool,
    pub inexact: bool,
}

impl<W: Word> Cut<W> {
    /// Keeps the top `bits` of `sig`: at least one, and fewer than all.
    #[inline(always)]
    pub fn new(sig: W, bits: u32, sign: bool, rounding: Rounding) -> Self {
        let kept = sig >> (W::BITS - bits);
        let rest: u64 = (sig << bits).realign();
        Self {
            kept,
            up: rounds_up(rest, kept & W::ONE == W::ONE, sign, rounding),
            inexact: rest != 0,
        }
    }

    #[inline(always)]
    pub fn rounded(self) -> W {
        self.kept.wrapping_add(W::bit(self.up))
    }

    /// The normal number whose significand is this cut of `bits` bits.
    #[inline(always)]
    pub fn pack<F: Layout>(self, bits: u32, sign: bool, exp: i32) -> F {
        let padding = F::SHAPE.precision - bits;
        F::pack_normal(
            sign,
            exp,
            (self.kept << padding).into(),
            (W::bit(self.up) << padding).into(),
        )
    }
}

/// Rounds `x` to `F`. If that is an 80-bit format, `precision` may narrow the result.
#[inline(always)]
pub fn round<F: Layout, W: Word>(
    x: Finite<W>,
    precision: Precision,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    if F::SHAPE.style != Style::Interchange && precision != Precision::Extended {
        return round_reduced(x.sign, x.exp, x.sig, precision, env);
    }
    round_to(x, Precision::Extended, env)
}

// The functions that are not inlined take the fields of a `Finite`, so that those stay in registers.

#[inline(never)]
fn round_reduced<F: Layout, W: Word>(
    sign: bool,
    exp: i32,
    sig: W,
    precision: Precision,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    round_to(Finite { sign, exp, sig }, precision, env)
}

#[inline(always)]
fn round_to<F: Layout, W: Word>(
    x: Finite<W>,
    precision: Precision,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    let target = Target::of::<F>(precision);
    // The top exponent is left out: a carry could overflow it.
    if !(target.min_exp..target.max_exp).contains(&x.exp) {
        core::hint::cold_path();
        return round_at_edge(x.sign, x.exp, x.sig, precision, env);
    }
    let cut = Cut::new(x.sig, target.precision, x.sign, env.rounding);
    env.flags |= Flags::INEXACT.when(cut.inexact);
    cut.pack(target.precision, x.sign, x.exp)
}

#[inline(never)]
fn round_at_edge<F: Layout, W: Word>(
    sign: bool,
    exp: i32,
    sig: W,
    precision: Precision,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    let x = Finite { sign, exp, sig };
    if precision == Precision::Extended
        && !env
            .modes
            .intersects(Modes::WRAP_OVERFLOW | Modes::WRAP_UNDERFLOW)
    {
        // The same call as the last line, but with a target known at compile time.
        return round_untrapped(x, Target::of::<F>(Precision::Extended), env);
    }
    let (x, target) = wrap::<F, W>(x, Target::of::<F>(precision), env);
    round_untrapped(x, target, env)
}

/// Raises a trapped overflow or underflow, and moves the exponent back toward the range.
#[inline(always)]
fn wrap<F: Layout, W: Word>(
    x: Finite<W>,
    target: Target,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> (Finite<W>, Target) {
    let bias_adjust = (target.max_exp + 1) / 2 * 3;
    let exp = if env.modes.contains(Modes::WRAP_OVERFLOW)
        && rounded_exp(x, target, env.rounding) > target.max_exp
    {
        env.flags |= Flags::OVERFLOW;
        x.exp - bias_adjust
    } else if env.modes.contains(Modes::WRAP_UNDERFLOW) && is_tiny(x, target, env) {
        env.flags |= Flags::UNDERFLOW;
        x.exp + bias_adjust
    } else {
        return (x, target);
    };
    (
        Finite { exp, ..x },
        Target {
            precision: target.precision,
            ..Target::of::<F>(Precision::Extended)
        },
    )
}

/// The exponent of `x` once rounded, if the range had no ends.
#[inline(always)]
fn rounded_exp<W: Word>(x: Finite<W>, target: Target, rounding: Rounding) -> i32 {
    x.exp
        + i32::from(
            Cut::new(x.sig, target.precision, x.sign, rounding).rounded() >> target.precision
                != W::ZERO,
        )
}

#[inline(always)]
fn is_tiny<W: Word>(x: Finite<W>, target: Target, env: &Env<impl RuleSet, impl Accel>) -> bool {
    // Rounding can only save a number whose leading bits are all ones, so test for that first.
    let may_carry = !x.sig >> (W::BITS - target.precision) == W::ZERO;
    if may_carry && env.rules().tininess == Tininess::AfterRounding {
        return rounded_exp(x, target, env.rounding) < target.min_exp;
    }
    x.exp < target.min_exp
}

#[inline(always)]
fn round_untrapped<F: Layout, W: Word>(
    x: Finite<W>,
    target: Target,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    if x.exp < target.min_exp {
        return round_subnormal(x, target, env);
    }
    if rounded_exp(x, target, env.rounding) > target.max_exp {
        env.flags |= Flags::OVERFLOW | Flags::INEXACT;
        // The largest finite number is odd, and the result is more than half a place beyond it.
        if rounds_up(u64::MAX, true, x.sign, env.rounding) {
            return format::infinity(x.sign);
        }
        return Cut::new(!W::ZERO, target.precision, x.sign, Rounding::TowardZero).pack(
            target.precision,
            x.sign,
            target.max_exp,
        );
    }
    let cut = Cut::new(x.sig, target.precision, x.sign, env.rounding);
    env.flags |= Flags::INEXACT.when(cut.inexact);
    cut.pack(target.precision, x.sign, x.exp)
}

#[inline(always)]
fn round_subnormal<F: Layout, W: Word>(
    x: Finite<W>,
    target: Target,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> F {
    let tiny = is_tiny(x, target, env);
    if env.modes.contains(Modes::FLUSH_OUTPUTS) && tiny {
        env.flags |= Flags::UNDERFLOW | Flags::INEXACT.when(env.rules().flush_is_inexact);
        return format::zero(x.sign);
    }
    let shift = (target.min_exp - x.exp) as u32;
    let cut = Cut::new(
        x.sig.shr_sticky(shift),
        target.precision,
        x.sign,
        env.rounding,
    );
    let lossy = match env.rules().underflow {
        Underflow::Inexact => cut.inexact,
        Underflow::DenormalisationLoss => {
            Cut::new(x.sig, target.precision, x.sign, env.rounding)
                .rounded()
                .trailing_zeros()
                < shift
        }
        Underflow::Tiny => true,
    };
    env.flags |= Flags::INEXACT.when(cut.inexact) | Flags::UNDERFLOW.when(tiny & lossy);

    let sig = cut.rounded() << (F::SHAPE.precision - target.precision);
    if target.min_exp == F::SHAPE.min_exp() {
        return format::subnormal(x.sign, sig.into());
    }
    // Subnormal in a reduced range is normal in the format that holds it.
    let spare = W::BITS - F::SHAPE.precision;
    match Finite::normalised(x.sign, target.min_exp, sig << spare) {
        Some(held) => F::pack_normal(x.sign, held.exp, (held.sig >> spare).into(), 0),
        None => format::zero(x.sign),
    }
}
