//! Packed decimal as the 68040's software package converts it.
//!
//! The method is Coonen's: scale by a product of the ROM's powers of ten, in extended precision.
//! Each step rounds, so the last digit or bits can differ from the correctly rounded ones. The
//! rules for zeros, modes and exponents are here because Motorola's vectors fail without them.

use anyfpu_core::{F80M, Flags, Float, Precision, Rounding};

use crate::compute::{BIAS, ChipEnv, environment, normalised};
use crate::rom::{self, LOG10_2, TEN};
use crate::{Model, Packed};

/// The greatest power of ten that an extended holds exactly.
const EXACT_POWER: i32 = 27;
/// The decimal exponent that the package gives to every denormal.
const DENORMAL_EXPONENT: i32 = -4933;
/// The greatest power of ten that is finite in an extended.
const FINITE_POWER: i32 = 4932;

fn constant(offset: u8, rounding: Rounding) -> F80M {
    rom::constant(offset, Model::M68040, rounding, Precision::Extended).value
}

fn power_of_ten(n: u32, rounding: Rounding) -> F80M {
    let env = &mut environment(rounding);
    let places = (0..=n.checked_ilog2().unwrap_or(0)).filter(|place| n >> place & 1 != 0);
    places.fold(F80M::ONE, |product, place| {
        product.mul(constant(TEN + place as u8, rounding), env)
    })
}

/// How to round a scale so that the scaled number errs in the direction of `rounding`.
fn scale_rounding(rounding: Rounding, negative: bool, divides: bool) -> Rounding {
    let shrinks = match rounding {
        Rounding::NearestEven | Rounding::NearestAway => return Rounding::NearestEven,
        Rounding::TowardNegative => !negative,
        Rounding::TowardPositive => negative,
        _ => true,
    };
    match shrinks == divides {
        true => Rounding::TowardPositive,
        false => Rounding::TowardNegative,
    }
}

/// `coefficient * 10^exp10`, where the coefficient is that of a [`Packed`].
pub fn to_binary(negative: bool, mut coefficient: u64, mut exp10: i32, env: &mut ChipEnv) -> F80M {
    // Zeros at either end of the digits bring an inexact scale nearer to 1.
    if coefficient != 0 && exp10 > EXACT_POWER {
        let zeros = (Packed::DIGITS - 1).saturating_sub(coefficient.ilog10());
        (coefficient, exp10) = (coefficient * 10u64.pow(zeros), exp10 - zeros as i32);
    } else if coefficient != 0 && exp10 < -EXACT_POWER {
        while coefficient.is_multiple_of(10) {
            (coefficient, exp10) = (coefficient / 10, exp10 + 1);
        }
    }
    let magnitude = F80M::from_int(coefficient, env);
    let x = if negative { magnitude.neg() } else { magnitude };
    // The package stays in the scale's mode for the last step too.
    env.rounding = scale_rounding(env.rounding, negative, exp10 < 0);
    let scale = power_of_ten(exp10.unsigned_abs(), env.rounding);
    match exp10 < 0 {
        true => x.div(scale, env),
        false => x.mul(scale, env),
    }
}

/// `x`, which is finite and not zero, with the k-factor `k`.
pub fn to_decimal(x: F80M, k: i32, env: &mut ChipEnv) -> Packed {
    let x = normalised(x);
    let is_denormal = !x.is_normal();
    let mut exponent = match is_denormal {
        true => DENORMAL_EXPONENT,
        false => estimate_exponent(x),
    };
    let mut is_retry = false;
    loop {
        let count;
        (count, exponent) = Packed::plan(exponent, k);
        let mut digits = scaled_integer(x, count as i32 - 1 - exponent, env);
        let limit = 10u64.pow(count);
        if !is_retry && (digits > limit || digits < limit / 10 && !is_denormal) {
            exponent += if digits > limit { 1 } else { -1 };
            is_retry = true;
            continue;
        }
        if digits == limit {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        if digits == 0 && !is_denormal {
            return Packed::vanished(x.is_sign_negative(), k);
        }
        let aligned = digits * 10u64.pow(Packed::DIGITS - count);
        return Packed::from_digits(x.is_sign_negative(), aligned, exponent, env);
    }
}

/// The decimal exponent of `x`, or one less: `log2(1 + f)` is taken as `f`.
fn estimate_exponent(x: F80M) -> i32 {
    let env = &mut environment(Rounding::TowardNegative);
    let whole = i32::from(x.abs().sign_exp) - i32::from(BIAS) - 1;
    let log2 = F80M::new(BIAS, x.sig).add(F80M::from_int(whole, env), env);
    let factor = constant(LOG10_2, scale_rounding(env.rounding, whole < -1, false));
    log2.mul(factor, env).to_int(env.rounding, env)
}

/// The magnitude of `x * 10^power`, rounded to an integer.
fn scaled_integer(x: F80M, power: i32, env: &mut ChipEnv) -> u64 {
    let rounding = scale_rounding(env.rounding, x.is_sign_negative(), power <= 0);
    let scale = |power: i32| power_of_ten(power.unsigned_abs(), rounding);
    let chopping = &mut environment(Rounding::TowardZero);
    let mut scaled = match power {
        ..=0 => x.div(scale(power), chopping),
        1..=FINITE_POWER => x.mul(scale(power), chopping),
        _ => (x.mul(scale(FINITE_POWER), chopping)).mul(scale(power - FINITE_POWER), chopping),
    };
    scaled.sig |= u64::from(chopping.flags.contains(Flags::INEXACT));
    scaled.to_int::<i64>(env.rounding, env).unsigned_abs()
}
