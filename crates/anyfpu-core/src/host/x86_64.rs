//! x86-64: FMA, and AVX-512 with its embedded rounding.
//!
//! Inline assembly lets a baseline build inline these instructions behind a run-time test. None of
//! it is `pure`, so the compiler cannot move it ahead of that test.

use core::arch::asm;

use super::unit::{Native, Nearest, Unit, magnitude};

cpufeatures::new!(has_avx512, "avx512f");
cpufeatures::new!(has_fma, "avx", "fma");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Avx512,
    Fma,
}

pub const KINDS: [Kind; 2] = [Kind::Avx512, Kind::Fma];

impl Kind {
    #[inline]
    pub fn is_available(self) -> bool {
        match self {
            Self::Avx512 => has_avx512::get(),
            Self::Fma => has_fma::get(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Fma => "fma",
        }
    }
}

/// Evaluates `$body` with `$unit` bound to the unit of a [`Path`](super::Path)'s kind.
macro_rules! with_unit {
    ($kind:expr, $unit:ident => $body:expr) => {{
        use $crate::host::arch::{Avx512, Fma, Kind};
        if $kind == Some(Kind::Fma) {
            let $unit = Fma;
            $body
        } else if $kind == Some(Kind::Avx512) {
            let $unit = Avx512;
            $body
        } else {
            None
        }
    }};
}
pub(super) use with_unit;

/// Made only by [`with_unit`], from a path that was found available.
#[derive(Clone, Copy)]
pub struct Fma;

/// Made only by [`with_unit`], from a path that was found available.
#[derive(Clone, Copy)]
pub struct Avx512;

/// `$op(a, b)` into a new register, or `$op(accumulator, a, b)` in place.
macro_rules! instruction {
    ($op:literal $size:literal $rounding:literal: $a:expr, $b:expr) => {{
        let result;
        // SAFETY: the caller holds a unit, so the CPU has the instruction; it touches only registers.
        unsafe {
            asm!(concat!($op, $size, " {}, {}, {}", $rounding), lateout(xmm_reg) result, in(xmm_reg) $a, in(xmm_reg) $b,
                options(nomem, nostack));
        }
        result
    }};
    ($op:literal $size:literal $rounding:literal: $accumulator:expr, $a:expr, $b:expr) => {{
        let mut result = $accumulator;
        // SAFETY: the caller holds a unit, so the CPU has the instruction; it touches only registers.
        unsafe {
            asm!(concat!($op, $size, " {}, {}, {}", $rounding), inlateout(xmm_reg) result, in(xmm_reg) $a, in(xmm_reg) $b,
                options(nomem, nostack));
        }
        result
    }};
}

macro_rules! nearest_instructions {
    ($float:ty, $size:literal, $nearest:literal) => {
        #[inline(always)]
        fn add(self, a: $float, b: $float) -> $float {
            instruction!("vadd" $size $nearest: a, b)
        }
        #[inline(always)]
        fn sub(self, a: $float, b: $float) -> $float {
            instruction!("vsub" $size $nearest: a, b)
        }
        #[inline(always)]
        fn mul(self, a: $float, b: $float) -> $float {
            instruction!("vmul" $size $nearest: a, b)
        }
        #[inline(always)]
        fn div(self, a: $float, b: $float) -> $float {
            instruction!("vdiv" $size $nearest: a, b)
        }
        #[inline(always)]
        fn sqrt(self, a: $float) -> $float {
            instruction!("vsqrt" $size $nearest: a, a)
        }
        #[inline(always)]
        fn mul_add(self, a: $float, b: $float, c: $float) -> $float {
            instruction!("vfmadd231" $size $nearest: c, a, b)
        }
        #[inline(always)]
        fn sub_product(self, c: $float, a: $float, b: $float) -> $float {
            instruction!("vfnmadd231" $size $nearest: c, a, b)
        }
    };
}

/// A result is inexact if rounding down and up differ. Magnitudes ignore the sign of a zero.
#[inline(always)]
fn bracketed<T: Native>(value: T, down: T, up: T) -> Nearest<T> {
    Nearest { value, inexact: magnitude(down) != magnitude(up), exact_is_less: value.bits() == up.bits() }
}

macro_rules! units {
    ($($float:ty: $size:literal),*) => {$(
        impl Unit<$float> for Fma {
            nearest_instructions!($float, $size, "");
        }

        // Embedded rounding ignores the host's mode, and neither raises nor traps.
        impl Unit<$float> for Avx512 {
            nearest_instructions!($float, $size, ", {{rn-sae}}");

            #[inline(always)]
            fn sum(self, a: $float, b: $float) -> Nearest<$float> {
                let down = instruction!("vadd" $size ", {{rd-sae}}": a, b);
                let up = instruction!("vadd" $size ", {{ru-sae}}": a, b);
                bracketed(self.add(a, b), down, up)
            }

            #[inline(always)]
            fn fused(self, a: $float, b: $float, c: $float) -> Nearest<$float> {
                let down = instruction!("vfmadd231" $size ", {{rd-sae}}": c, a, b);
                let up = instruction!("vfmadd231" $size ", {{ru-sae}}": c, a, b);
                bracketed(self.mul_add(a, b, c), down, up)
            }
        }
    )*};
}

units!(f32: "ss", f64: "sd");

/// Divides `high * 2^64 + low`, and returns the quotient and remainder. Needs `high < divisor`.
#[inline(always)]
pub fn div_wide(high: u64, low: u64, divisor: u64) -> (u64, u64) {
    debug_assert!(high < divisor);
    let (quotient, rest);
    // SAFETY: it touches only registers, and cannot fault while `high < divisor`. Every caller's
    // divisor is a normalised significand, which bounds `high`.
    unsafe {
        asm!("div {}", in(reg) divisor, inout("rax") low => quotient, inout("rdx") high => rest, options(nomem, nostack));
    }
    (quotient, rest)
}
