//! The fast paths for single and double precision, on any host unit.

use core::hint::cold_path;

use super::arch::{opaque, pin};
use super::unit::{Band, Error, Native, Unit, power};
use crate::format::{Layout, Style};
use crate::word::Word;
use crate::{Accel, Env, Flags, Float, Rounding, RuleSet};

/// The least exponent of a term whose error, up to two precisions further down, is still normal.
#[inline(always)]
pub fn least_term<T: Native>() -> i32 {
    T::Format::MIN_EXP + 2 * T::Format::PRECISION as i32
}

/// The least exponent of a factor: -39 in single precision and -458 in double.
#[inline(always)]
pub fn least_factor<T: Native>() -> i32 {
    least_term::<T>() / 2
}

#[inline(always)]
fn decline<T>() -> Option<T> {
    cold_path();
    None
}

/// Turns the nearest result into that of the environment's mode. Declines a result in the top
/// binade or beyond, which is also how infinite and NaN operands are caught.
#[inline(always)]
fn settle<T: Native>(
    nearest: T,
    error: impl FnOnce() -> Error<T>,
    is_sum: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T::Bits> {
    let mut bits = opaque(nearest.bits());
    if bits << 1 >= power::<T>(T::Format::MAX_EXP) {
        return decline();
    }
    let is_nearest = env.rounding == Rounding::NearestEven;
    if is_nearest && env.flags.contains(Flags::INEXACT) {
        return Some(bits);
    }
    let Error(error) = error();
    let inexact = error << 1 != T::Bits::ZERO;
    if !is_nearest {
        cold_path();
        // Terms that cancel give minus zero in one mode alone.
        let may_be_minus_zero =
            is_sum && env.rounding == Rounding::TowardNegative && bits == T::Bits::ZERO;
        if may_be_minus_zero || matches!(env.rounding, Rounding::NearestAway | Rounding::Odd) {
            return None;
        }
        let outward = if bits.top_is_set() {
            Rounding::TowardNegative
        } else {
            Rounding::TowardPositive
        };
        let wants_larger = env.rounding == outward;
        let exact_is_smaller = (error ^ bits).top_is_set();
        let truncated = bits.wrapping_sub(T::Bits::bit(inexact & exact_is_smaller));
        bits = truncated.wrapping_add(T::Bits::bit(inexact & wants_larger));
    }
    env.flags |= Flags::INEXACT.when(inexact);
    Some(bits)
}

#[inline(always)]
fn try_add<T: Native, A: Accel>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    env: &mut Env<impl RuleSet, A>,
) -> Option<T::Bits> {
    // Tiny sums and their errors are exact, so the host is right wherever they need no flag, unless
    // it may be set to flush them.
    let takes_tiny = !A::IS_SHIELDED && env.subnormals_are_plain();
    if !takes_tiny && unit.either_in([a, b], [Band::tiny(least_term::<T>()); 2]) {
        return decline();
    }
    let sum = unit.add(a, b);
    settle(sum, || unit.sum_error(a, b, sum), true, env)
}

#[inline(always)]
fn try_mul<T: Native>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T::Bits> {
    if unit.either_in([a, b], [Band::tiny(least_factor::<T>()); 2]) {
        return decline();
    }
    let product = unit.mul(a, b);
    settle(
        product,
        || Error::like(unit.sub_product(product, a, b), T::Bits::TOP),
        false,
        env,
    )
}

#[inline(always)]
fn try_div<T: Native>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T::Bits> {
    // With the divisor under the root of the largest number, the quotient is normal.
    let least = least_factor::<T>();
    let extreme = Band::between(power::<T>(T::Format::MAX_EXP / 2), power::<T>(least));
    if unit.either_in([a, b], [Band::tiny(least), extreme]) {
        return decline();
    }
    let quotient = unit.div(a, b);
    settle(
        quotient,
        || Error::like(unit.sub_product(a, quotient, b), b.bits()),
        false,
        env,
    )
}

#[inline(always)]
fn try_sqrt<T: Native>(
    unit: impl Unit<T>,
    a: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T::Bits> {
    if Band::tiny(least_term::<T>()).holds(a) {
        return decline();
    }
    let root = unit.sqrt(a);
    settle(
        root,
        || Error::like(unit.sub_product(a, root, root), T::Bits::ZERO),
        false,
        env,
    )
}

#[inline(always)]
fn try_mul_add<T: Native>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    c: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T::Bits> {
    // With the result and `c` under the top binade, the product cannot overflow.
    if unit.either_in([a, b], [Band::tiny(least_factor::<T>()); 2])
        || unit.either_in(
            [c, c],
            [
                Band::tiny(least_term::<T>()),
                Band::huge(T::Format::MAX_EXP - 1),
            ],
        )
    {
        return decline();
    }
    let fused = unit.mul_add(a, b, c);
    settle(fused, || unit.fused_error(a, b, c, fused), true, env)
}

#[inline(always)]
const fn is_native<F: Layout, T: Native>() -> bool {
    let (shape, native) = (F::SHAPE, T::Format::SHAPE);
    matches!(shape.style, Style::Interchange)
        && shape.exp_bits == native.exp_bits
        && shape.precision == native.precision
}

/// Whether the functions below can ever answer for this format and acceleration.
#[inline(always)]
pub const fn serves<F: Layout, A: Accel>() -> bool {
    A::USES_HOST_FPU && (is_native::<F, f32>() || is_native::<F, f64>())
}

/// `x`, which the compiler should load straight into a floating-point register: moving it there
/// from an integer one costs as much as the arithmetic.
#[inline(always)]
pub fn preload<F: Layout>(x: F) -> F {
    if const { is_native::<F, f32>() } {
        F::from_raw(pin(f32::from_bits(x.to_raw() as u32)).to_bits().into())
    } else {
        F::from_raw(pin(f64::from_bits(x.to_raw() as u64)).to_bits().into())
    }
}

/// Whether `x` is too small to make the host raise overflow or invalid.
#[inline(always)]
fn is_tame<T: Native>(x: T) -> bool {
    !Band::huge(T::Format::MAX_EXP / 2).holds(x)
}

/// Runs a `try_` function on the environment's unit, for a format that the host [`serves`].
///
/// `costly` tells whether the integer code for the operation is slow enough to pay for a slow look
/// at the host's modes, and `in_domain` whether the operands are valid if finite.
macro_rules! on_host {
    ($function:ident($($operand:expr),+; $env:ident), costly: $costly:literal, in_domain: $in_domain:expr) => {
        if const { is_native::<F, f32>() } {
            on_host!(f32: $function($($operand),+; $env), $costly, $in_domain)
        } else {
            on_host!(f64: $function($($operand),+; $env), $costly, $in_domain)
        }
    };
    ($native:ty: $function:ident($($operand:expr),+; $env:ident), $costly:literal, $in_domain:expr) => {{
        let native = |x: F| <$native>::from_bits(Word::truncate(x.to_raw()));
        let bits = if let Some(unit) = $env.accel.embedded() {
            $function(unit, $(native($operand),)+ $env)
        } else if let Some(unit) = $env.accel.unit($costly)
            && (!A::IS_SHIELDED || $in_domain $(&& is_tame(native($operand)))+)
        {
            $function(unit, $(native($operand),)+ $env)
        } else {
            decline()
        };
        bits.map(|bits| F::from_raw(bits.into()))
    }};
}

#[inline(always)]
pub fn add<F: Layout, A: Accel>(
    a: F,
    b: F,
    subtract: bool,
    env: &mut Env<impl RuleSet, A>,
) -> Option<F> {
    on_host!(try_add(a, b.flip_sign_if(subtract); env), costly: false, in_domain: true)
}

#[inline(always)]
pub fn mul<F: Layout, A: Accel>(a: F, b: F, env: &mut Env<impl RuleSet, A>) -> Option<F> {
    on_host!(try_mul(a, b; env), costly: false, in_domain: true)
}

#[inline(always)]
pub fn div<F: Layout, A: Accel>(a: F, b: F, env: &mut Env<impl RuleSet, A>) -> Option<F> {
    on_host!(try_div(a, b; env), costly: false, in_domain: true)
}

#[inline(always)]
pub fn sqrt<F: Layout, A: Accel>(a: F, env: &mut Env<impl RuleSet, A>) -> Option<F> {
    on_host!(try_sqrt(a; env), costly: false, in_domain: !a.sign_field())
}

#[inline(always)]
pub fn mul_add<F: Layout, A: Accel>(a: F, b: F, c: F, env: &mut Env<impl RuleSet, A>) -> Option<F> {
    on_host!(try_mul_add(a, b, c; env), costly: true, in_domain: true)
}
