//! Integer primitives for hosts where the compiler's own code is good enough.

use core::num::NonZero;

/// Divides `high * 2^64 + low`, and returns the quotient and remainder. Needs `high < divisor`.
#[inline(always)]
pub fn div_wide(high: u64, low: u64, divisor: u64) -> (u64, u64) {
    // The divisor is never zero; saying so leaves out the panic.
    let wide_divisor = NonZero::new(u128::from(divisor)).unwrap_or(NonZero::<u128>::MIN);
    let quotient = ((u128::from(high) << 64 | u128::from(low)) / wide_divisor) as u64;
    (quotient, low.wrapping_sub(quotient.wrapping_mul(divisor)))
}

#[inline(always)]
pub fn leading_zeros(x: NonZero<u64>) -> u32 {
    x.leading_zeros()
}

#[inline(always)]
pub fn opaque<W>(x: W) -> W {
    x
}

#[inline(always)]
pub fn pin<T>(x: T) -> T {
    x
}
