//! The types of `softfloat_types.h`, each tied to a type of the core.
#![allow(non_camel_case_types)]

use anyfpu_core::{F16, F32, F64, F80, F128};

/// A type that C passes, and the type that we compute with.
pub trait CType: Copy {
    type Value;
    fn value(self) -> Self::Value;
    fn of(value: Self::Value) -> Self;
}

macro_rules! one_word_types {
    ($($name:ident($bits:ty) = $format:ident;)*) => {$(
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $name($bits);

        impl CType for $name {
            type Value = $format;

            #[inline(always)]
            fn value(self) -> $format {
                $format::from_bits(self.0)
            }

            #[inline(always)]
            fn of(value: $format) -> Self {
                Self(value.to_bits())
            }
        }
    )*};
}

one_word_types! {
    float16_t(u16) = F16;
    float32_t(u32) = F32;
    float64_t(u64) = F64;
}

/// Declares a structure of two fields that lie in the host's byte order.
macro_rules! two_word_type {
    ($name:ident { $low:ident: $low_type:ty, $high:ident: $high_type:ty }) => {
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $name {
            #[cfg(target_endian = "big")]
            $high: $high_type,
            $low: $low_type,
            #[cfg(target_endian = "little")]
            $high: $high_type,
        }
    };
}

two_word_type!(extFloat80_t {
    sig: u64,
    sign_exp: u16
});
two_word_type!(float128_t {
    low: u64,
    high: u64
});

impl CType for extFloat80_t {
    type Value = F80;

    #[inline(always)]
    fn value(self) -> F80 {
        F80::new(self.sign_exp, self.sig)
    }

    #[inline(always)]
    fn of(F80 { sig, sign_exp }: F80) -> Self {
        Self { sig, sign_exp }
    }
}

impl CType for float128_t {
    type Value = F128;

    #[inline(always)]
    fn value(self) -> F128 {
        F128::from_bits(u128::from(self.high) << 64 | u128::from(self.low))
    }

    #[inline(always)]
    fn of(value: F128) -> Self {
        Self {
            low: value.to_bits() as u64,
            high: (value.to_bits() >> 64) as u64,
        }
    }
}

// The C library chooses these. glibc and Bionic use a whole register.
cfg_select! {
    any(all(target_os = "linux", target_env = "gnu"), target_os = "android") => {
        pub type int_fast32_t = isize;
        pub type uint_fast32_t = usize;
    }
    _ => {
        pub type int_fast32_t = i32;
        pub type uint_fast32_t = u32;
    }
}
