//! From a register to the data formats, and from packed decimal back.

use anyfpu_core::decimal::{self, Length};
use anyfpu_core::{F80M, Flags, Float, Modes, Precision, Rounding};

use crate::compute::{ChipEnv, environment, normalised};
use crate::datum::QUIET;
use crate::{Datum, Exception, Exceptions, Format, Packed, PackedValue};

/// What FMOVE stores of `x`. The FPCR's precision plays no part.
pub fn narrow(x: F80M, format: Format, k: i8, rounding: Rounding) -> (Datum, Exceptions) {
    if x.is_nan() {
        return narrow_nan(x, format);
    }
    let env = &mut environment(rounding);
    let datum = narrow_number(x, format, k, env);
    let mut raised = Exceptions::from_flags(env.flags);
    // An overflow is inexact only if the significand lost bits.
    if raised.contains(Exception::Overflow) && unbounded(x, format, rounding) == normalised(x) {
        raised = raised.without(Exception::Inexact);
    }
    (datum, raised)
}

/// The same for an `x` that is not a NaN, with the core's flags.
#[inline(always)]
pub fn narrow_number(x: F80M, format: Format, k: i8, env: &mut ChipEnv) -> Datum {
    match format {
        Format::Long => Datum::Long(x.to_int(env.rounding, env)),
        Format::Word => Datum::Word(x.to_int(env.rounding, env)),
        Format::Byte => Datum::Byte(x.to_int(env.rounding, env)),
        Format::Single => Datum::Single(x.convert(env)),
        Format::Double => Datum::Double(x.convert(env)),
        Format::Extended => Datum::Extended(x.convert(env)),
        Format::Packed => Datum::Packed(pack(x, k, env)),
    }
}

/// An integer takes the leading bits of a NaN's significand.
fn narrow_nan(x: F80M, format: Format) -> (Datum, Exceptions) {
    let quiet = F80M::new(x.sign_exp, x.sig | QUIET);
    let is_integer = matches!(format, Format::Long | Format::Word | Format::Byte);
    let datum = match is_integer {
        true => Datum::from_bits(format, (quiet.sig >> (64 - 8 * format.size())).into()),
        false => narrow_number(quiet, format, 0, &mut environment(Rounding::NearestEven)),
    };
    let raised = match x.is_signalling_nan() {
        true => Exception::SignallingNan.into(),
        false => Exceptions::when(Exception::OperandError, is_integer),
    };
    (datum, raised)
}

/// `x` rounded to the precision of `format`, with the extended range.
fn unbounded(x: F80M, format: Format, rounding: Rounding) -> F80M {
    let env = &mut environment(rounding);
    env.modes = Modes::WRAP_OVERFLOW;
    env.precision = match format {
        Format::Single => Precision::SingleSignificand,
        Format::Double => Precision::DoubleSignificand,
        _ => Precision::Extended,
    };
    let rounded: F80M = x.round_to_precision(env);
    match env.flags.contains(Flags::OVERFLOW) {
        // It carried into the next exponent, which is the one of infinities.
        true => F80M::new(x.sign_exp + 1, rounded.sig),
        false => rounded,
    }
}

/// What the handler of a store's `exception` is given.
pub fn exceptional_operand(
    x: F80M,
    format: Format,
    rounding: Rounding,
    exception: Exception,
) -> F80M {
    match exception {
        Exception::Overflow | Exception::Underflow => unbounded(x, format, rounding),
        _ => x,
    }
}

/// A positive `k` counts significant digits, and any other counts places after the point.
#[inline(never)]
fn pack(x: F80M, k: i8, env: &mut ChipEnv) -> Packed {
    let k = i32::from(k << 1 >> 1);
    let digits = if k > 0 {
        k
    } else {
        let chopping = &mut environment(Rounding::TowardZero);
        decimal::to_digits(x, Length::Significant(1), chopping).exponent() + 1 - k
    };
    if k > Packed::DIGITS as i32 && x.is_finite() && !x.is_zero() {
        env.flags |= Flags::INVALID;
    }
    Packed::from_float(x, digits.max(1).cast_unsigned(), env)
}

/// A packed operand in extended precision, whatever the FPCR's.
pub fn unpack(packed: Packed, rounding: Rounding) -> (F80M, Exceptions) {
    match packed.as_read() {
        PackedValue::Special(x) => (x, Exceptions::NONE),
        PackedValue::Finite {
            negative,
            coefficient,
            exp10,
        } => {
            let env = &mut environment(rounding);
            let x = decimal::from_scaled(negative, coefficient.into(), exp10.into(), env);
            (
                x,
                Exceptions::when(
                    Exception::InexactDecimal,
                    env.flags.contains(Flags::INEXACT),
                ),
            )
        }
    }
}
