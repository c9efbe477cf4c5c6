//! x86-64: FMA, and AVX-512 with its embedded rounding.
//!
//! Inline assembly lets a baseline build inline these instructions behind a run-time test. None of
//! it is `pure`, so the compiler cannot move it ahead of that test.

use core::arch::asm;

use super::unit::{Native, Error, Unit};
use crate::word::Word;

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

/// A result is inexact if rounding down and up differ. The signs of zeros do not count.
#[inline(always)]
fn bracketed<T: Native>(value: T, down: T, up: T) -> Error<T> {
    let exact_is_less = T::Bits::bit(value.bits() == up.bits()) << (T::Bits::BITS - 1);
Error((down.bits() ^ up.bits()) & !T::Bits::TOP | exact_is_less)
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
            fn sum_error(self, a: $float, b: $float, sum: $float) -> Error<$float> {
                let down = instruction!("vadd" $size ", {{rd-sae}}": a, b);
                let up = instruction!("vadd" $size ", {{ru-sae}}": a, b);
                bracketed(sum, down, up)
            }

            #[inline(always)]
            fn fused_error(self, a: $float, b: $float, c: $float, fused: $float) -> Error<$float> {
                let down = instruction!("vfmadd231" $size ", {{rd-sae}}": c, a, b);
                let up = instruction!("vfmadd231" $size ", {{ru-sae}}": c, a, b);
                bracketed(fused, down, up)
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

/// The count for an `x` that is not zero.
///
/// A baseline build would use `bsr`, which AMD's CPUs run from microcode. The encoding of `lzcnt`
/// runs as `bsr` on CPUs that lack it, and the two answers differ by an exclusive or with 63, so
/// the answer for 2^63 corrects either.
#[inline(always)]
pub fn leading_zeros(x: u64) -> u32 {
    let count = |mut x: u64| {
        // SAFETY: every x86-64 CPU runs this encoding, and it touches only registers.
        unsafe { asm!("lzcnt {0}, {0}", inout(reg) x, options(pure, nomem, nostack)) };
        x as u32
    };
    if cfg!(target_feature = "lzcnt") { x.leading_zeros() } else { count(x) ^ count(1 << 63) }
}

/// `x`, but the compiler no longer knows where it came from.
#[inline(always)]
pub fn opaque<W: Word>(x: W) -> W {
    const { assert!(W::BITS <= 64) };
    let (mut narrow, mut wide) = (x.into() as u32, x.into() as u64);
    // SAFETY: there is no instruction.
    unsafe {
        if W::BITS == 32 {
            asm!("/* {:e} */", inout(reg) narrow, options(pure, nomem, nostack, preserves_flags));
            return W::truncate(narrow.into());
        }
        asm!("/* {} */", inout(reg) wide, options(pure, nomem, nostack, preserves_flags));
    }
    W::truncate(wide.into())
}
