//! The fast paths for single and double precision, on any host unit.

use core::hint::cold_path;

use super::arch::{opaque, pin};
use crate::format::{Layout, Style};
use crate::word::Word;
use crate::{Accel, Env, F32, F64, Flags, Float, Rounding, RuleSet};

/// A native float.
pub trait Native: Copy {
    type Bits: Word;
    type Format: Float;

    fn bits(self) -> Self::Bits;
    fn with_bits(bits: Self::Bits) -> Self;
}

macro_rules! natives {
    ($($native:ty: $bits:ty, $format:ty;)*) => {$(
        impl Native for $native {
            type Bits = $bits;
            type Format = $format;

            #[inline(always)]
            fn bits(self) -> $bits {
                self.to_bits()
            }

            #[inline(always)]
            fn with_bits(bits: $bits) -> Self {
                Self::from_bits(bits)
            }
        }
    )*};
}

natives! {
    f32: u32, F32;
    f64: u64, F64;
}

/// Where an exact result lies from its nearest number: nowhere if all but the sign bit is zero,
/// else below if that bit is set.
pub struct Error<T: Native>(pub T::Bits);

impl<T: Native> Error<T> {
    /// The error has the sign of `residue`, flipped by the sign bit of `flip`.
    #[inline(always)]
    fn like(residue: T, flip: T::Bits) -> Self {
        // Seen through, the test for zero becomes a float comparison, which host modes affect.
        Self(opaque(residue.bits()) ^ flip & T::Bits::TOP)
    }
}

/// A host's arithmetic on `T`. A value of the type proves that the CPU has the instructions.
///
/// The required methods round to nearest-even. The provided ones recover the error with more of
/// the same, and hold where no step overflows or underflows.
pub trait Unit<T: Native>: Copy {
    fn add(self, a: T, b: T) -> T;
    fn sub(self, a: T, b: T) -> T;
    fn mul(self, a: T, b: T) -> T;
    fn div(self, a: T, b: T) -> T;
    fn sqrt(self, a: T) -> T;
    /// `a * b + c`, fused.
    fn mul_add(self, a: T, b: T, c: T) -> T;
    /// `c - a * b`, fused.
    fn sub_product(self, c: T, a: T, b: T) -> T;

    /// Whether either number is in its band.
    #[inline(always)]
    fn either_in(self, numbers: [T; 2], bands: [Band<T>; 2]) -> bool {
        bands[0].holds(numbers[0]) || bands[1].holds(numbers[1])
    }

    #[inline(always)]
    fn sum_error(self, a: T, b: T, sum: T) -> Error<T> {
        sum_residue(self, a, b, sum)
    }

    #[inline(always)]
    fn fused_error(self, a: T, b: T, c: T, fused: T) -> Error<T> {
        fused_residue(self, a, b, c, fused)
    }
}

#[inline(always)]
pub fn sum_residue<T: Native>(unit: impl Unit<T>, a: T, b: T, sum: T) -> Error<T> {
    // Taking away the larger operand is exact, so one of these is the error itself. Rounding is
    // monotonic, so the other is zero or has the error's sign.
    let (first, second) = (unit.sub(b, unit.sub(sum, a)), unit.sub(a, unit.sub(sum, b)));
    Error::like(T::with_bits(first.bits() | second.bits()), T::Bits::ZERO)
}

#[inline(always)]
pub fn fused_residue<T: Native>(unit: impl Unit<T>, a: T, b: T, c: T, fused: T) -> Error<T> {
    // The error is `a * b - (fused - c)`, and Knuth's TwoSum writes `fused - c` exactly as
    // `head + tail`. Where `a * b - head` is inexact it is over an ulp of the product, so it
    // outweighs `tail` and the error keeps its sign.
    let head = unit.sub(fused, c);
    let of_fused = unit.add(head, c);
    let minus_tail = unit.add(
        unit.sub(of_fused, fused),
        unit.add(c, unit.sub(head, of_fused)),
    );
    Error::like(
        unit.sub(minus_tail, unit.sub_product(head, a, b)),
        T::Bits::ZERO,
    )
}

/// The bits without the sign, which order numbers by magnitude.
#[inline(always)]
fn magnitude<T: Native>(x: T) -> T::Bits {
    x.bits() << 1
}

/// The [`magnitude`] of `2^exp`.
#[inline(always)]
fn power<T: Native>(exp: i32) -> T::Bits {
    T::Bits::truncate(((exp + T::Format::MAX_EXP) as u128) << T::Format::PRECISION)
}

/// The least exponent of a term whose error, up to two precisions further down, is still normal.
#[inline(always)]
fn least_term<T: Native>() -> i32 {
    T::Format::MIN_EXP + 2 * T::Format::PRECISION as i32
}

/// The least exponent of a factor: -39 in single precision and -458 in double.
#[inline(always)]
fn least_factor<T: Native>() -> i32 {
    least_term::<T>() / 2
}

/// Magnitudes from `start` on, of which there are `length`. They may wrap around through zero.
#[derive(Clone, Copy)]
pub struct Band<T: Native> {
    pub start: T::Bits,
    pub length: T::Bits,
}

impl<T: Native> Band<T> {
    #[inline(always)]
    fn between(start: T::Bits, end: T::Bits) -> Self {
        Self {
            start,
            length: end.wrapping_sub(start),
        }
    }

    /// Below `2^exp`, but not zero.
    #[inline(always)]
    fn tiny(exp: i32) -> Self {
        Self::between(T::Bits::ONE, power::<T>(exp))
    }

    /// From `2^exp` up, with infinities and NaNs.
    #[inline(always)]
    fn huge(exp: i32) -> Self {
        Self::between(power::<T>(exp), T::Bits::ZERO)
    }

    #[inline(always)]
    fn holds(self, x: T) -> bool {
        magnitude(x).wrapping_sub(self.start) < self.length
    }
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
fn try_add<T: Native>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T::Bits> {
    // Tiny sums and their errors are exact, so the host is right wherever they need no flag.
    if !env.subnormals_are_plain() && unit.either_in([a, b], [Band::tiny(least_term::<T>()); 2]) {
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

/// Runs a `try_` function on the environment's unit, for a format that the host [`serves`].
macro_rules! on_host {
    ($function:ident($($operand:expr),+), $env:ident) => {{
        let Some(unit) = $env.accel.path().kind() else { return decline() };
        if const { is_native::<F, f32>() } {
            let result = $function(unit, $(f32::from_bits($operand.to_raw() as u32),)+ $env);
            result.map(|x| F::from_raw(x.into()))
        } else {
            let result = $function(unit, $(f64::from_bits($operand.to_raw() as u64),)+ $env);
            result.map(|x| F::from_raw(x.into()))
        }
    }};
}

#[inline(always)]
pub fn add<F: Layout>(
    a: F,
    b: F,
    subtract: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<F> {
    on_host!(try_add(a, b.flip_sign_if(subtract)), env)
}

#[inline(always)]
pub fn mul<F: Layout>(a: F, b: F, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
    on_host!(try_mul(a, b), env)
}

#[inline(always)]
pub fn div<F: Layout>(a: F, b: F, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
    on_host!(try_div(a, b), env)
}

#[inline(always)]
pub fn sqrt<F: Layout>(a: F, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
    on_host!(try_sqrt(a), env)
}

#[inline(always)]
pub fn mul_add<F: Layout>(a: F, b: F, c: F, env: &mut Env<impl RuleSet, impl Accel>) -> Option<F> {
    on_host!(try_mul_add(a, b, c), env)
}
