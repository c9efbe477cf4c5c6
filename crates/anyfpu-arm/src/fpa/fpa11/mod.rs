//! The results of the FPA11 with its support code. The source is ARM's FPASC, which shares its
//! arithmetic with FPEmulator: `arith`, `nans`, `rounding` and `ldst`, as of version 4.19.
//!
//! Operands count at their full value, and the exact result is rounded once.

pub(super) mod internal;
mod nan;

use anyfpu_core::rules::{InvalidInteger, Tininess, Underflow};
use anyfpu_core::{
    Destination, Env, F32, F64, F80M, Flags, Float, Modes, RuleSet, Rules, Unrounded,
};

use super::compute::{Arithmetic, Computed, Context, ordered_flags, unordered_flags};
use super::value::{Held, scratch};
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
    [fn_, fm]: [Value; 2],
    precision: Precision,
    context: Context,
) -> Computed<Value> {
    if let Some(first) = Nan::of(fn_).or(Nan::of(fm)) {
        return match op {
            Op::Mvf => first.copied(precision, context),
            Op::Mnf => first.with_sign(!first.negative).copied(precision, context),
            Op::Abs => first.with_sign(false).copied(precision, context),
            _ => first.converted(precision, is_signalling(fn_) || is_signalling(fm)),
        };
    }
    let (mut a, mut b) = op.order(widen(fn_), widen(fm));
    if op == Op::Fml {
        (a, b) = (top_32_bits(a), top_32_bits(b));
    }
    let mut computed = Calculation {
        arithmetic,
        a,
        b,
        precision,
    }
    .result(context);
    computed.value = match op {
        Op::Urd if !computed.raised.contains(Exception::Overflow) => {
            unnormalised(computed.value, precision)
        }
        _ => as_in_a_register(computed.value),
    };
    computed
}

/// The value that STF stores, in the format of `precision`.
#[inline(always)]
pub(super) fn narrow_for_store(
    value: Value,
    precision: Precision,
    context: Context,
) -> Computed<Value> {
    match Nan::of(value) {
        Some(nan) => nan.copied(precision, context),
        None if value.precision() == Some(precision) => Computed::exact(value),
        None => {
            let a = widen(value);
            Calculation {
                arithmetic: Arithmetic::Move,
                a,
                b: a,
                precision,
            }
            .result(context)
        }
    }
}

#[inline(always)]
pub(super) fn compare(op: Op, [fn_, fm]: [Value; 2], context: Context) -> Computed<u32> {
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
pub(super) fn fix(value: Value, context: Context) -> Computed<i32> {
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

/// A computed infinity or denormal has the extended format, whatever its precision. SFM shows that,
/// and storing such a denormal counts as rounding it.
#[inline(always)]
fn as_in_a_register(value: Value) -> Value {
    match value {
        Value::Single(x) if x.is_infinite() || x.is_subnormal() => widen(value).into(),
        Value::Double(x) if x.is_infinite() || x.is_subnormal() => widen(value).into(),
        _ => value,
    }
}

/// URD's form of an integer: shifted right until its units are in the last place of `precision`.
fn unnormalised(integer: Value, precision: Precision) -> Value {
    let x = widen(integer);
    match precision
        .integer_exponent()
        .saturating_sub(x.sign_exp & EXPONENT)
    {
        0 => as_in_a_register(integer),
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
}

impl Calculation {
    /// After a trapped overflow or underflow, the value is the one for the handler.
    #[inline(always)]
    fn result(self, context: Context) -> Computed<Value> {
        match self.precision {
            Precision::Single => self.result_in::<F32>(192, context),
            Precision::Double => self.result_in::<F64>(1536, context),
            Precision::Extended => self.result_in::<F80M>(24576, context),
        }
    }

    #[inline(always)]
    fn result_in<F: Held>(self, wrap: i32, context: Context) -> Computed<Value> {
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
        let value = if env.flags.contains(Flags::INVALID) {
            Nan::generated(env.flags, self.a, self.b, context.rounding)
        } else if env.flags.intersects(trapped) {
            let exponent = if env.flags.contains(Flags::OVERFLOW) {
                -wrap
            } else {
                wrap
            };
            if self.stays_out_of_range::<F>(exponent, context) {
                Nan::OUT_OF_RANGE
            } else {
                result.into()
            }
        } else if context.has(fpsr::ND) && result.is_subnormal() {
            // The test follows denormalisation, so a result that rounds up to a normal survives.
            env.flags |= Flags::UNDERFLOW | Flags::INEXACT;
            F::from_raw(0).copy_sign(result).into()
        } else {
            result.into()
        };
        Computed::new(value, env.flags)
    }

    /// Whether the result is so far out that scaling by `2^exponent` does not bring it in.
    #[cold]
    fn stays_out_of_range<F: Float>(self, exponent: i32, context: Context) -> bool {
        let exact: Unrounded = self.evaluate(&mut context.env(Fpa11Rules));
        let mut env = context.env(Fpa11Rules);
        env.modes = Modes::WRAP_UNDERFLOW;
        exact.scalb(exponent).round::<F>(&mut env);
        env.flags.intersects(Flags::OVERFLOW | Flags::UNDERFLOW)
    }

    #[inline(always)]
    fn evaluate<D: Destination>(self, env: &mut Env<Fpa11Rules>) -> D {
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
fn integral(x: F80M, precision: Precision, env: &mut Env<Fpa11Rules>) -> F80M {
    let all_integers = F80M::new(precision.integer_exponent(), INTEGER_BIT);
    match x.abs().compare(all_integers, env) {
        Some(order) if order.is_lt() => x.round_to_integral(env.rounding, env),
        _ => x,
    }
}
