//! The fast paths for single and double precision, on any host unit.

use super::arch::with_unit;
use crate::format::{Layout, Style};
use crate::word::{Accumulator, Word};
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

/// A result rounded to nearest-even, and where the exact one lies.
#[derive(Clone, Copy)]
pub struct Nearest<T> {
    pub value: T,
    pub inexact: bool,
    /// If inexact: whether the exact result is less than `value`.
    pub exact_is_less: bool,
}

impl<T: Native> Nearest<T> {
    /// `error` has the sign of the exact result less `value`, and is zero only if that is.
    #[inline(always)]
    fn with_error(value: T, error: T) -> Self {
        Self {
            value,
            inexact: magnitude(error) != T::Bits::ZERO,
            exact_is_less: error.bits().top_is_set(),
        }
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

    #[inline(always)]
    fn sum(self, a: T, b: T) -> Nearest<T> {
        // Taking away the larger operand is exact, so one of these is the error itself. Rounding
        // is monotonic, so the other is zero or has the error's sign.
        let sum = self.add(a, b);
        Nearest::with_error(
            sum,
            self.add(self.sub(b, self.sub(sum, a)), self.sub(a, self.sub(sum, b))),
        )
    }

    #[inline(always)]
    fn product(self, a: T, b: T) -> Nearest<T> {
        let product = self.mul(a, b);
        let excess = Nearest::with_error(product, self.sub_product(product, a, b));
        Nearest {
            exact_is_less: !excess.exact_is_less,
            ..excess
        }
    }

    #[inline(always)]
    fn quotient(self, a: T, b: T) -> Nearest<T> {
        let quotient = self.div(a, b);
        let rest = Nearest::with_error(quotient, self.sub_product(a, quotient, b));
        Nearest {
            exact_is_less: rest.exact_is_less != b.bits().top_is_set(),
            ..rest
        }
    }

    #[inline(always)]
    fn root(self, a: T) -> Nearest<T> {
        let root = self.sqrt(a);
        Nearest::with_error(root, self.sub_product(a, root, root))
    }

    #[inline(always)]
    fn fused(self, a: T, b: T, c: T) -> Nearest<T> {
        // The error is `a * b - (fused - c)`. Write each side exactly as its nearest number plus a
        // tail (the second by Knuth's TwoSum). The heads order them, or else the tails do.
        let fused = self.mul_add(a, b, c);
        let left = self.mul(a, b);
        let minus_left_tail = self.sub_product(left, a, b);
        let right = self.sub(fused, c);
        let of_fused = self.add(right, c);
        let minus_right_tail = self.add(
            self.sub(of_fused, fused),
            self.add(c, self.sub(right, of_fused)),
        );
        let (heads, tails) = (
            self.sub(left, right),
            self.sub(minus_right_tail, minus_left_tail),
        );
        let error = T::Bits::select(
            magnitude(heads) != T::Bits::ZERO,
            heads.bits(),
            tails.bits(),
        );
        Nearest::with_error(fused, T::with_bits(error))
    }
}

/// The bits without the sign, which order numbers by magnitude.
#[inline(always)]
pub fn magnitude<T: Native>(x: T) -> T::Bits {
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

/// Whether `x` is zero or has at least the given exponent. NaNs and infinities pass.
#[inline(always)]
fn is_zero_or_from<T: Native>(x: T, exp: i32) -> bool {
    magnitude(x).wrapping_sub(T::Bits::ONE) >= power::<T>(exp).wrapping_sub(T::Bits::ONE)
}

#[inline(always)]
fn is_below<T: Native>(x: T, exp: i32) -> bool {
    magnitude(x) < power::<T>(exp)
}

/// Turns the nearest result into that of the environment's mode. Declines a result in the top
/// binade or beyond, which is also how infinite and NaN operands are caught.
#[inline(always)]
fn settle<T: Native>(
    nearest: Nearest<T>,
    is_sum: bool,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T> {
    if !is_below(nearest.value, T::Format::MAX_EXP) {
        return None;
    }
    let mut bits = nearest.value.bits();
    if env.rounding != Rounding::NearestEven {
        let negative = bits.top_is_set();
        let wants_larger = match env.rounding {
            Rounding::TowardZero => false,
            Rounding::TowardPositive => !negative,
            // Terms that cancel give minus zero in this mode alone.
            Rounding::TowardNegative if !is_sum || bits != T::Bits::ZERO => negative,
            _ => return None,
        };
        let exact_is_smaller = nearest.exact_is_less != negative;
        let truncated = bits.wrapping_sub(T::Bits::bit(nearest.inexact & exact_is_smaller));
        bits = truncated.wrapping_add(T::Bits::bit(nearest.inexact & wants_larger));
    }
    env.flags |= Flags::INEXACT.when(nearest.inexact);
    Some(T::with_bits(bits))
}

#[inline(always)]
fn try_add<T: Native>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T> {
    // Tiny sums and their errors are exact, so the host is right wherever they need no flag.
    let least = least_term::<T>();
    if !(env.subnormals_are_plain() || is_zero_or_from(a, least) && is_zero_or_from(b, least)) {
        return None;
    }
    settle(unit.sum(a, b), true, env)
}

#[inline(always)]
fn try_mul<T: Native>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T> {
    let least = least_factor::<T>();
    if !(is_zero_or_from(a, least) && is_zero_or_from(b, least)) {
        return None;
    }
    settle(unit.product(a, b), false, env)
}

#[inline(always)]
fn try_div<T: Native>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T> {
    // With the divisor under the root of the largest number, the quotient is normal.
    let least = least_factor::<T>();
    if !(is_zero_or_from(a, least) && !is_below(b, least) && is_below(b, T::Format::MAX_EXP / 2)) {
        return None;
    }
    settle(unit.quotient(a, b), false, env)
}

#[inline(always)]
fn try_sqrt<T: Native>(
    unit: impl Unit<T>,
    a: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T> {
    if !is_zero_or_from(a, least_term::<T>()) {
        return None;
    }
    settle(unit.root(a), false, env)
}

#[inline(always)]
fn try_mul_add<T: Native>(
    unit: impl Unit<T>,
    a: T,
    b: T,
    c: T,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Option<T> {
    // With the result and `c` under the top binade, the product cannot overflow.
    let least = least_factor::<T>();
    let addend_fits = is_zero_or_from(c, least_term::<T>()) && is_below(c, T::Format::MAX_EXP - 1);
    if !(is_zero_or_from(a, least) && is_zero_or_from(b, least) && addend_fits) {
        return None;
    }
    settle(unit.fused(a, b, c), true, env)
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

/// Runs a `try_` function on the environment's unit, for a format that the host [`serves`].
macro_rules! on_host {
    ($function:ident($($operand:expr),+), $env:ident) => {{
        let kind = $env.accel.path().kind();
        if const { is_native::<F, f32>() } {
            let result = with_unit!(kind, unit => $function(unit, $(f32::from_bits($operand.to_raw() as u32),)+ $env));
            result.map(|x: f32| F::from_raw(x.to_bits().into()))
        } else {
            let result = with_unit!(kind, unit => $function(unit, $(f64::from_bits($operand.to_raw() as u64),)+ $env));
            result.map(|x: f64| F::from_raw(x.to_bits().into()))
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
