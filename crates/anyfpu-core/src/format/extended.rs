//! The two 80-bit formats. They have the same fields, and disagree on what they mean.

use core::fmt;
use core::hint::select_unpredictable;

use super::debug::debug;
use super::{Layout, Shape, Style};

const INTEGER_BIT: u64 = 1 << 63;

macro_rules! extended_formats {
    ($($(#[$doc:meta])* $name:ident: $style:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// Its operations are those of [`Float`](crate::Float). `==` compares bits.
        ///
        /// ```
        #[doc = concat!("use anyfpu_core::{Float, ", stringify!($name), "};")]
        ///
        #[doc = concat!("let rate = ", stringify!($name), "::from_be_bytes([0x40, 0x0E, 0xAC, 0x44, 0, 0, 0, 0, 0, 0]);")]
        /// assert_eq!(rate.to_f64(), 44100.0);
        /// assert_eq!(rate.to_le_bytes(), [0, 0, 0, 0, 0, 0, 0x44, 0xAC, 0x0E, 0x40]);
        #[doc = concat!("assert_eq!(", stringify!($name), "::from_le_bytes(rate.to_le_bytes()).to_be_bytes()[..2], [0x40, 0x0E]);")]
        /// ```
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        #[repr(C)]
        pub struct $name {
            /// The significand, with the integer bit at the top.
            pub sig: u64,
            /// The sign bit, then the exponent with a bias of 16383.
            pub sign_exp: u16,
        }

        impl $name {
            /// Plus zero.
            pub const ZERO: Self = Self::new(0, 0);
            /// One.
            pub const ONE: Self = Self::new(0x3FFF, INTEGER_BIT);
            /// Plus infinity.
            pub const INFINITY: Self =
                Self::new(0x7FFF, if matches!(Style::$style, Style::X87) { INTEGER_BIT } else { 0 });
            /// The largest finite number.
            pub const MAX: Self = Self::new(0x7FFE, u64::MAX);
            /// The least positive normal number.
            pub const MIN_POSITIVE: Self = Self::new((Self::SHAPE.min_exp() + 0x3FFF) as u16, INTEGER_BIT);

            /// The value with these fields.
            #[inline(always)]
            pub const fn new(sign_exp: u16, sig: u64) -> Self {
                Self { sig, sign_exp }
            }

            /// The value encoded in the low 80 bits.
            #[inline(always)]
            pub const fn from_bits(bits: u128) -> Self {
                Self::new((bits >> 64) as u16, bits as u64)
            }

            /// The encoding, in the low 80 bits.
            #[inline(always)]
            pub const fn to_bits(self) -> u128 {
                (self.sign_exp as u128) << 64 | self.sig as u128
            }

            /// The value stored in these bytes, least significant first, as on the x87.
            #[inline]
            pub const fn from_le_bytes([sig @ .., low, high]: [u8; 10]) -> Self {
                Self::new(u16::from_le_bytes([low, high]), u64::from_le_bytes(sig))
            }

            /// The value stored in these bytes, most significant first, as in SANE and AIFF.
            #[inline]
            pub const fn from_be_bytes([high, low, sig @ ..]: [u8; 10]) -> Self {
                Self::new(u16::from_be_bytes([high, low]), u64::from_be_bytes(sig))
            }

            /// The encoding, least significant byte first.
            #[inline]
            pub const fn to_le_bytes(self) -> [u8; 10] {
                let [bytes @ .., _, _, _, _, _, _] = self.to_bits().to_le_bytes();
                bytes
            }

            /// The encoding, most significant byte first.
            #[inline]
            pub const fn to_be_bytes(self) -> [u8; 10] {
                let [_, _, _, _, _, _, bytes @ ..] = self.to_bits().to_be_bytes();
                bytes
            }
        }

        impl Layout for $name {
            const SHAPE: Shape = Shape { exp_bits: 15, precision: 64, style: Style::$style };

            #[inline(always)]
            fn sign_field(self) -> bool {
                self.sign_exp.cast_signed() < 0
            }

            #[inline(always)]
            fn exp_field(self) -> u32 {
                u32::from(self.sign_exp) & 0x7FFF
            }

            #[inline(always)]
            fn sig_field(self) -> u128 {
                self.sig.into()
            }

            #[inline(always)]
            fn from_fields(sign: bool, biased_exp: u32, stored_sig: u128) -> Self {
                Self::new((u32::from(sign) << 15 | biased_exp) as u16, stored_sig as u64)
            }

            #[inline(always)]
            fn magnitude_fields(self) -> u128 {
                u128::from(self.exp_field()) << 64 | self.sig_field()
            }

            #[inline(always)]
            fn raw_fields(self) -> u128 {
                self.to_bits()
            }

            #[inline(always)]
            fn from_raw_fields(raw: u128) -> Self {
                Self::from_bits(raw)
            }

            #[inline(always)]
            fn flip_sign_if(self, flip: bool) -> Self {
                Self::new(self.sign_exp ^ u16::from(flip) << 15, self.sig)
            }

            #[inline(always)]
            fn choose(condition: bool, if_true: Self, if_false: Self) -> Self {
                Self::new(
                    select_unpredictable(condition, if_true.sign_exp, if_false.sign_exp),
                    select_unpredictable(condition, if_true.sig, if_false.sig),
                )
            }

            #[inline(always)]
            fn pack<const NORMAL: bool>(sign: bool, exp: i32, sig: u128, carried: bool) -> Self {
                let biased_exp = (exp + Self::SHAPE.max_exp()) as u32 + u32::from(carried);
                let sig = sig as u64 | u64::from(NORMAL | carried) << 63;
                // The x87 stores the least exponent as 0 or 1, to match the integer bit.
                let is_x87_subnormal = Self::SHAPE.style == Style::X87 && sig < INTEGER_BIT;
                Self::from_fields(sign, biased_exp - u32::from(is_x87_subnormal), sig.into())
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                debug(stringify!($name), *self, f)
            }
        }
    )*};
}

extended_formats! {
    /// The x87's 80-bit extended precision.
    ///
    /// Exponent 0 scales by 2^-16382, as exponent 1 does. Infinities and NaNs have the integer bit
    /// set. [`Rules::unnormals`](crate::Rules::unnormals) says what a clear one means.
    F80: X87;
    /// Motorola's 80-bit extended precision, which ARM's FPA and Apple's SANE share.
    ///
    /// Exponent 0 scales by 2^-16383, and unnormals count at their value. Infinities and NaNs
    /// ignore the integer bit: an infinite result has it clear, and a NaN keeps its own.
    F80M: Motorola;
}
