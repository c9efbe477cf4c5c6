//! AArch64, where every CPU has fused multiply-add.

use core::arch::asm;

pub use super::integer::{div_wide, leading_zeros, opaque, pin};
use super::unit::{Arithmetic, Unit};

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

    pub fn can_embed_rounding(self) -> bool {
        false
    }
}

/// No instruction ignores the modes.
pub type Embedded = Kind;
pub const EMBEDDED: Option<Embedded> = None;

pub fn modes_are_quick_to_read() -> bool {
    true
}

/// Whether the modes are the default, and inexact is already raised.
#[inline(always)]
pub fn use_leaves_no_trace() -> bool {
    const IXC: u64 = 1 << 4;
    let (control, status): (u64, u64);
    // SAFETY: both registers can be read from user mode.
    unsafe {
        asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) status, options(nomem, nostack, preserves_flags));
    }
    control == 0 && status & IXC != 0
}

// Not `pure`, so that the compiler cannot move one ahead of a look at the modes.
macro_rules! instruction {
    ($op:literal $size:literal: $($operand:ident),+) => {{
        let result;
        // SAFETY: the target has floating point, and the instruction touches only registers.
        unsafe {
            asm!(concat!($op, " {result:", $size, "}", $(", {", stringify!($operand), ":", $size, "}"),+),
                result = lateout(vreg) result, $($operand = in(vreg) $operand,)+ options(nomem, nostack));
        }
        result
    }};
}

macro_rules! units {
    ($($float:ty: $size:literal),*) => {$(
        impl Unit<$float> for Kind {}

        impl Arithmetic<$float> for Kind {
            #[inline(always)]
            fn add(self, a: $float, b: $float) -> $float {
                instruction!("fadd" $size: a, b)
            }
            #[inline(always)]
            fn sub(self, a: $float, b: $float) -> $float {
                instruction!("fsub" $size: a, b)
            }
            #[inline(always)]
            fn mul(self, a: $float, b: $float) -> $float {
                instruction!("fmul" $size: a, b)
            }
            #[inline(always)]
            fn div(self, a: $float, b: $float) -> $float {
                instruction!("fdiv" $size: a, b)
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
