//! AArch64, where every CPU has fused multiply-add.

use core::arch::asm;

pub use super::integer::{div_wide, leading_zeros, opaque, pin};
use super::unit::Unit;

/// The only kind, and its own unit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind;

pub const KINDS: [Kind; 1] = [Kind];

impl Kind {
    #[inline]
    pub fn is_available(self) -> bool {
        true
    }

    pub fn name(self) -> &'static str {
        "fma"
    }
}

// `core` has no stable square root or fused multiply-add.
macro_rules! instruction {
    ($op:literal $size:literal: $($operand:ident),+) => {{
        let result;
        // SAFETY: the target has floating point, and the instruction touches only registers.
        unsafe {
            asm!(concat!($op, " {result:", $size, "}", $(", {", stringify!($operand), ":", $size, "}"),+),
                result = lateout(vreg) result, $($operand = in(vreg) $operand,)+ options(pure, nomem, nostack));
        }
        result
    }};
}

macro_rules! units {
    ($($float:ty: $size:literal),*) => {$(
        impl Unit<$float> for Kind {
            #[inline(always)]
            fn add(self, a: $float, b: $float) -> $float {
                a + b
            }
            #[inline(always)]
            fn sub(self, a: $float, b: $float) -> $float {
                a - b
            }
            #[inline(always)]
            fn mul(self, a: $float, b: $float) -> $float {
                a * b
            }
            #[inline(always)]
            fn div(self, a: $float, b: $float) -> $float {
                a / b
            }
            #[inline(always)]
            fn sqrt(self, a: $float) -> $float {
                instruction!("fsqrt" $size: a)
            }
            #[inline(always)]
            fn mul_add(self, a: $float, b: $float, c: $float) -> $float {
                instruction!("fmadd" $size: a, b, c)
            }
            #[inline(always)]
            fn sub_product(self, c: $float, a: $float, b: $float) -> $float {
                instruction!("fmsub" $size: a, b, c)
            }
        }
    )*};
}

units!(f32: "s", f64: "d");
