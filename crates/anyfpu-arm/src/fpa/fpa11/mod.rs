//! The results of the FPA11 with its support code. The source is ARM's FPASC, which shares its
//! arithmetic with FPEmulator: `arith`, `nans`, `rounding` and `ldst`, as of version 4.19.
//!
//! Operands count at their full value, and the exact result is rounded once.

pub(super) mod internal;
mod nan;

use anyfpu_core::rules::{InvalidInteger, Tininess, Underflow};
use anyfpu_core::{
    Accel, Destination, Env, F32, F64, F80M, Flags, Float, Modes, RuleSet, Rules, Unrounded,
};

use super::compute::{Arithmetic, Computed, Context, is_common, ordered_flags, unordered_flags};
use super::registers::{Held, Slot};
use super::value::scratch;
use super::{Exception, Model, Op, Precision, Value, fpsr};
use nan::Nan;

/// The NaN rules are not here: the core never sees a NaN operand, and its NaN results are replaced.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fpa11Rules;

impl RuleSet for Fpa11Rules {
    #[inline(always)]
    fn rules(&self) -> &Rules {
        &Rules {
            tininess: Tininess::AfterRounding,
            underflow: Underflow::DenormalisationLoss,
            invalid_integer: InvalidInteger::SaturateNanToZero,
            ..Rules::ARM
        }
    }
}

const BIAS: u16 = 0x3fff;
const EXPONENT: u16 = 0x7fff;
const INTEGER_BIT: u64 = 1 << 63;

impl Precision {
    const fn bits(self) -> u16 {
        match self {
            Self::Single => 24,
            Self::Double => 53,
            Self::Extended => 64,
        }
    }

    /// The stored exponent at which this precision's last place is 1.
    const fn integer_exponent(self) -> u16 {
        BIAS + self.bits() - 1
    }
}

/// A dyadic operation, or a monadic one with its operand as both `fn_` and `fm`.
#[inline(always)]
pub(super) fn operate(
    op: Op,
    arithmetic: Arithmetic,
    [fn_, fm]: [&Slot; 2],
    precision: Precision,
    context: Context<impl Accel>,
) -> Computed<Slot> {
    let (mut a, mut b) = op.order(widen(fn_.value()), widen(fm.value()));
    if !(a.is_finite() && b.is_finite())
        && let Some(computed) = with_nan_operand(op, [fn_, fm], precision, context)
    {
        return computed;
    }
    if op == Op::Fml {
        (a, b) = (top_32_bits(a), top_32_bits(b));
    }
    let mut computed = Calculation {
        arithmetic,
        a,
        b,
        precision,
        for_memory: false,
    }
    .result(context);
    if op == Op::Urd && !computed.raised.contains(Exception::Overflow) {
        computed.value = unnormalised(computed.value, precision);
    }
    computed
}

/// The first NaN is the result, whether or not the other signals.
#[cold]
fn with_nan_operand(
    op: Op,
    operands: [&Slot; 2],
    precision: Precision,
    context: Context<impl Accel>,
) -> Option<Computed<Slot>> {
    let [fn_, fm] = operands.map(|slot| slot.value());
    let first = Nan::of(fn_).or(Nan::of(fm))?;
    Some(match op {
        Op::Mvf => first.copied(precision, context),
        Op::Mnf => first.with_sign(!first.negative).copied(precision, context),
        Op::Abs => first.with_sign(false).copied(precision, context),
        _ => first.converted(precision, is_signalling(fn_) || is_signalling(fm)),
    })
}

/// The value that STF stores, in the format of `precision`.
#[inline(always)]
pub(super) fn narrow_for_store(
    slot: &Slot,
    precision: Precision,
    context: Context<impl Accel>,
) -> Computed<Slot> {
    match slot.value() {
        // STFE normalises, and clears an infinity's integer bit. That cannot underflow.
        Value::Extended(x)
            if precision == Precision::Extended && internal::is_uncommon(x) && !x.is_nan() =>
        {
            return Computed::exact(x.convert::<F80M>(&mut scratch()).into());
        }
        value if value.precision() == Some(precision) => return Computed::exact(*slot),
        _ => {}
    }
    if let Some(nan) = Nan::of(slot.value()) {
        return nan.copied(precision, context);
    }
    let a = widen(slot.value());
    Calculation {
        arithmetic: Arithmetic::Move,
        a,
        b: a,
        precision,
        for_memory: true,
    }
    .result(context)
}

#[inline(always)]
pub(super) fn compare(
    op: Op,
    [fn_, fm]: [Value; 2],
    context: Context<impl Accel>,
) -> Computed<u32> {
    let comparand = if op.negates_comparand() {
        widen(fm).neg()
    } else {
        widen(fm)
    };
    match widen(fn_).compare(comparand, &mut scratch()) {
        Some(order) => Computed::exact(ordered_flags(order, Model::Fpa11)),
        None => Computed::invalid_if(
            op.signals_unordered() || is_signalling(fn_) || is_signalling(fm),
            unordered_flags(context),
        ),
    }
}

#[inline(always)]
pub(super) fn fix(value: Value, context: Context<impl Accel>) -> Computed<i32> {
    let mut env = context.env(Fpa11Rules);
    Computed::new(widen(value).to_int(env.rounding, &mut env), env.flags)
}

/// Exact. An extended is left as it is, normalised or not.
#[inline(always)]
fn widen(value: Value) -> F80M {
    match value {
        Value::Extended(x) => x,
        _ => value.to(),
    }
}

fn is_signalling(value: Value) -> bool {
    Nan::of(value).is_some_and(Nan::is_signalling)
}

/// FML multiplies only the top word of each normalised significand. Assumed of the chip, which
/// defines FML for singles alone.
fn top_32_bits(x: F80M) -> F80M {
    let dropped = u64::from(u32::MAX).unbounded_shr(x.sig.leading_zeros());
    F80M::new(x.sign_exp, x.sig & !dropped)
}

/// URD's form of an integer: shifted right until its units are in the last place of `precision`.
fn unnormalised(integer: Slot, precision: Precision) -> Slot {
    let x = widen(integer.value());
    match precision
        .integer_exponent()
        .saturating_sub(x.sign_exp & EXPONENT)
    {
        0 => integer,
        shift => F80M::new(x.sign_exp + shift, x.sig.unbounded_shr(shift.into())).into(),
    }
}

/// Arithmetic on numbers, none of them a NaN.
#[derive(Clone, Copy)]
struct Calculation {
    arithmetic: Arithmetic,
    a: F80M,
    b: F80M,
    precision: Precision,
    for_memory: bool,
}

impl Calculation {
    /// After a trapped overflow or underflow, the value is the one for the handler.
    #[inline(always)]
    fn result(self, context: Context<impl Accel>) -> Computed<Slot> {
        match self.precision {
            Precision::Single => self.result_in::<F32>(context),
            Precision::Double => self.result_in::<F64>(context),
            Precision::Extended => self.result_in::<F80M>(context),
        }
    }

    #[inline(always)]
    fn result_in<F: Held>(self, context: Context<impl Accel>) -> Computed<Slot> {
        let mut env = context.env(Fpa11Rules);
        let mut trapped = Flags::empty();
        for (exception, mode, flag) in [
            (Exception::Overflow, Modes::WRAP_OVERFLOW, Flags::OVERFLOW),
            (
                Exception::Underflow,
                Modes::WRAP_UNDERFLOW,
                Flags::UNDERFLOW,
            ),
        ] {
            if context.has(exception.trap_enable()) {
                env.modes |= mode;
                trapped |= flag;
            }
        }
        let result: F = self.evaluate(&mut env);
        if env.flags.difference(Flags::INEXACT).is_empty() && is_common(result) {
            return Computed::new(result.into(), env.flags);
        }
        self.uncommon_result(result, env.flags, env.flags & trapped, context)
    }

    #[cold]
    fn uncommon_result<F: Held>(
        self,
        result: F,
        mut flags: Flags,
        trapped: Flags,
        context: Context<impl Accel>,
    ) -> Computed<Slot> {
        let value = if flags.contains(Flags::INVALID) {
            Nan::generated(flags, self.a, self.b, context.rounding).into()
        } else if !trapped.is_empty() && self.stays_out_of_range::<F>(trapped, context) {
            Nan::OUT_OF_RANGE.into()
        } else if context.has(fpsr::ND) && result.is_subnormal() {
            // The test follows denormalisation, so a result that rounds up to a normal survives.
            flags |= Flags::UNDERFLOW | Flags::INEXACT;
            F::from_raw(0).copy_sign(result).into()
        } else if self.for_memory || is_common(result) {
            result.into()
        } else {
            // A computed infinity or denormal has the extended format, whatever its precision. SFM
            // shows that, and storing such a denormal counts as rounding it.
            result.convert::<F80M>(&mut scratch()).into()
        };
        Computed::new(value, flags)
    }

    /// Whether the result is so far out that wrapping its exponent does not bring it in.
    fn stays_out_of_range<F: Float>(self, trapped: Flags, context: Context<impl Accel>) -> bool {
        let wrap = (F::MAX_EXP + 1) / 2 * 3;
        let exponent = if trapped == Flags::OVERFLOW {
            -wrap
        } else {
            wrap
        };
        let exact: Unrounded = self.evaluate(&mut context.env(Fpa11Rules));
        let mut env = context.env(Fpa11Rules);
        env.modes = Modes::WRAP_UNDERFLOW;
        exact.scalb(exponent).round::<F>(&mut env);
        env.flags.intersects(Flags::OVERFLOW | Flags::UNDERFLOW)
    }

    #[inline(always)]
    fn evaluate<D: Destination>(self, env: &mut Env<Fpa11Rules, impl Accel>) -> D {
        let Self { a, b, .. } = self;
        let exact = match self.arithmetic {
            Arithmetic::Add => return a.add_to(b, env),
            Arithmetic::Subtract => return a.sub_to(b, env),
            Arithmetic::Multiply => return a.mul_to(b, env),
            Arithmetic::Divide => return a.div_to(b, env),
            Arithmetic::Remainder => return a.remainder_to(b, env).value,
            Arithmetic::Sqrt => return a.sqrt_to(env),
            Arithmetic::Move | Arithmetic::Negate | Arithmetic::Abs => self.arithmetic.with_sign(a),
            Arithmetic::Integral => integral(a, self.precision, env),
        };
        exact.convert(env)
    }
}

/// A value whose rounding to `precision` is the integer nearest `x` in that precision. Either this
/// step rounds or that one does, never both.
fn integral(x: F80M, precision: Precision, env: &mut Env<Fpa11Rules, impl Accel>) -> F80M {
    let all_integers = F80M::new(precision.integer_exponent(), INTEGER_BIT);
    match x.abs().compare(all_integers, env) {
        Some(order) if order.is_lt() => x.round_to_integral(env.rounding, env),
        _ => x,
    }
}
