//! Each operation, for any format: modes in from the variables, flags out to them.
//!
//! C may have changed the host's floating-point state, so only [`Shielded`] and [`Portable`] serve.

use core::cmp::Ordering;

use anyfpu_core::{Accel, Env, Float, Integer, Portable, Precision, Rounding, Shielded};

use crate::specialisation::Specialisation;
use crate::state;

/// Berkeley truncates in a mode that it does not know.
#[inline(always)]
fn rounding(mode: u8) -> Rounding {
    match mode {
        0 => Rounding::NearestEven,
        2 => Rounding::TowardNegative,
        3 => Rounding::TowardPositive,
        4 => Rounding::NearestAway,
        6 => Rounding::Odd,
        _ => Rounding::TowardZero,
    }
}

#[inline(always)]
fn precision() -> Precision {
    match state::precision().get() {
        32 => Precision::SingleSignificand,
        64 => Precision::DoubleSignificand,
        _ => Precision::Extended,
    }
}

/// Runs `operation`, on operands of format `F`, in the environment that the variables describe.
#[inline(always)]
fn run<F: Float, A: Accel, T>(
    accel: A,
    operation: impl FnOnce(&mut Env<Specialisation<F>, A>) -> T,
) -> T {
    let mut env = Env::with_accel(Specialisation::CHOSEN, accel);
    env.rounding = rounding(state::rounding().get());
    if F::BITS == 80 {
        env.precision = precision();
    }
    let result = operation(&mut env);
    state::flags().update(|flags| flags | env.flags.ieee().bits() as u8);
    result
}

macro_rules! arithmetic {
    ($($name:ident($($operand:ident),*);)*) => {$(
        #[inline(always)]
        pub fn $name<F: Float>(a: F, $($operand: F),*) -> F {
            run::<F, _, _>(Shielded::fastest(), |env| a.$name($($operand,)* env))
        }
    )*};
}

arithmetic! {
    add(b);
    sub(b);
    mul(b);
    div(b);
    sqrt();
    mul_add(b, c);
}

#[inline(always)]
pub fn remainder<F: Float>(a: F, b: F) -> F {
    run::<F, _, _>(Portable, |env| a.remainder(b, env).value)
}

#[inline(always)]
pub fn convert<F: Float, D: Float>(a: F) -> D {
    run::<F, _, _>(Portable, |env| a.convert(env))
}

#[inline(always)]
pub fn from_int<F: Float>(n: impl Integer) -> F {
    run::<F, _, _>(Portable, |env| F::from_int(n, env))
}

#[inline(always)]
pub fn to_int<F: Float, I: Integer>(a: F, mode: u8, exact: bool) -> I {
    run::<F, _, _>(Portable, |env| match exact {
        true => a.to_int(rounding(mode), env),
        false => a.to_int_quiet(rounding(mode), env),
    })
}

#[inline(always)]
pub fn round_to_integral<F: Float>(a: F, mode: u8, exact: bool) -> F {
    run::<F, _, _>(Portable, |env| match exact {
        true => a.round_to_integral(rounding(mode), env),
        false => a.round_to_integral_quiet(rounding(mode), env),
    })
}

/// Whether `a` and `b` are ordered, and their order `holds`.
#[inline(always)]
pub fn compare<F: Float>(a: F, b: F, signalling: bool, holds: impl Fn(Ordering) -> bool) -> bool {
    run::<F, _, _>(Portable, |env| match signalling {
        true => a.compare_signalling(b, env).is_some_and(holds),
        false => a.compare(b, env).is_some_and(holds),
    })
}
