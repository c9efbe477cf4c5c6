//! The routines of GCC's internals manual, "Routines for floating point emulation".

use core::cmp::Ordering;

use anyfpu_core::{Float, runtime};

use crate::Rules;
use crate::passing::{Double, Single};

/// The routines that every format has. `$mode` is GCC's name for the format.
macro_rules! format_routines {
    ($module:ident: $format:ty = $mode:literal) => {
        pub mod $module {
            use super::*;

            type F = $format;

            routines! {
                fn add(a: F, b: F) -> F = concat!("__add", $mode, "3") => runtime::add(a, b, Rules);
                fn sub(a: F, b: F) -> F = concat!("__sub", $mode, "3") => add(a, b.neg());
                fn mul(a: F, b: F) -> F = concat!("__mul", $mode, "3") => runtime::mul(a, b, Rules);
                fn div(a: F, b: F) -> F = concat!("__div", $mode, "3") => runtime::div(a, b, Rules);
                fn neg(a: F) -> F = concat!("__neg", $mode, "2") => a.neg();

                fn compare_nan_above(a: F, b: F) -> i32 = concat!("__le", $mode, "2"),
                    concat!("__lt", $mode, "2"), concat!("__cmp", $mode, "2")
                    => runtime::compare(a, b, |order| order.unwrap_or(Ordering::Greater) as i32);
                fn compare_nan_below(a: F, b: F) -> i32 = concat!("__ge", $mode, "2"),
                    concat!("__gt", $mode, "2")
                    => runtime::compare(a, b, |order| order.unwrap_or(Ordering::Less) as i32);
                fn differ(a: F, b: F) -> i32 = concat!("__ne", $mode, "2"), concat!("__eq", $mode, "2")
                    => (!runtime::equals(a, b)).into();
                fn unordered(a: F, b: F) -> i32 = concat!("__unord", $mode, "2")
                    => (runtime::is_nan(a) || runtime::is_nan(b)).into();

                fn to_i32(a: F) -> i32 = concat!("__fix", $mode, "si") => runtime::truncate(a, Rules);
                fn to_u32(a: F) -> u32 = concat!("__fixuns", $mode, "si") => runtime::truncate(a, Rules);
                fn to_i64(a: F) -> i64 = concat!("__fix", $mode, "di") => runtime::truncate(a, Rules);
                fn to_u64(a: F) -> u64 = concat!("__fixuns", $mode, "di") => runtime::truncate(a, Rules);
                fn from_i32(n: i32) -> F = concat!("__floatsi", $mode) => runtime::from_int(n);
                fn from_u32(n: u32) -> F = concat!("__floatunsi", $mode) => runtime::from_int(n);
                fn from_i64(n: i64) -> F = concat!("__floatdi", $mode) => runtime::from_int(n);
                fn from_u64(n: u64) -> F = concat!("__floatundi", $mode) => runtime::from_int(n);
            }
        }
    };
}

macro_rules! conversions {
    ($($function:ident: $from:ty => $to:ty = $name:literal;)*) => {
        routines! { $(fn $function(a: $from) -> $to = $name => runtime::convert(a, Rules);)* }
    };
}

format_routines!(single: Single = "sf");
format_routines!(double: Double = "df");

conversions! {
    single_to_double: Single => Double = "__extendsfdf2";
    double_to_single: Double => Single = "__truncdfsf2";
}

/// ARM has no quadruple precision, and its own names for half precision.
#[cfg(not(target_arch = "arm"))]
pub mod other_formats {
    use anyfpu_core::{F16, F128};

    use super::*;

    format_routines!(quad: F128 = "tf");

    conversions! {
        single_to_quad: Single => F128 = "__extendsftf2";
        double_to_quad: Double => F128 = "__extenddftf2";
        quad_to_single: F128 => Single = "__trunctfsf2";
        quad_to_double: F128 => Double = "__trunctfdf2";
        single_to_half: Single => F16 = "__truncsfhf2";
        double_to_half: Double => F16 = "__truncdfhf2";
        quad_to_half: F128 => F16 = "__trunctfhf2";
    }

    /// A caller may leave anything in the high bits of a half's register.
    #[inline(always)]
    fn half(register: u32) -> F16 {
        F16::from_bits(register as u16)
    }

    routines! {
        fn half_to_single(a: u32) -> Single = "__extendhfsf2" => runtime::convert(half(a), Rules);
        fn half_to_double(a: u32) -> Double = "__extendhfdf2" => runtime::convert(half(a), Rules);
        fn half_to_quad(a: u32) -> F128 = "__extendhftf2" => runtime::convert(half(a), Rules);
    }
}
