//! The formats as C holds them.

use anyfpu_core::{BF16, F16, F32, F64, F80, F80M, F128, Float};

use crate::interface::Refusal;
use crate::status::Error;

/// A C type for one of the core's formats.
pub trait Format: Copy {
    type Core: Float + Default;
    const KIND: Kind;
    /// Whether its bytes are those of `Core`. Its alignment may still be less.
    const SAME_BYTES: bool;

    /// Whether a host's own instructions may compute with it.
    const HOST_HAS_IT: bool = matches!(Self::KIND, Kind::F32 | Kind::F64);

    fn get(self) -> Self::Core;
    fn of(value: Self::Core) -> Self;
}

/// A format, at run time.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    None,
    F16,
    BF16,
    F32,
    F64,
    F80,
    F80M,
    F128,
}

macro_rules! formats {
    ($($name:ident = $core:ident, $same:expr, |$c:ident| $get:expr, |$x:ident| $of:tt;)*) => {$(
        impl Format for $name {
            type Core = $core;
            const KIND: Kind = Kind::$core;
            const SAME_BYTES: bool = $same;

            #[inline(always)]
            fn get(self) -> $core {
                let $c = self;
                $get
            }

            #[inline(always)]
            fn of($x: $core) -> Self {
                Self $of
            }
        }

        impl Refusal for $name {
            #[inline(always)]
            fn refusal(_: Error) -> Self {
                Self::of($core::from_raw(!0))
            }
        }
    )*};
}

formats! {
    anyfpu_f16 = F16, true, |c| F16::from_bits(c.bits), |x| { bits: x.to_bits() };
    anyfpu_bf16 = BF16, true, |c| BF16::from_bits(c.bits), |x| { bits: x.to_bits() };
    anyfpu_f32 = F32, true, |c| F32::from_bits(c.bits), |x| { bits: x.to_bits() };
    anyfpu_f64 = F64, true, |c| F64::from_bits(c.bits), |x| { bits: x.to_bits() };
    anyfpu_f80 = F80, true, |c| F80::new(c.sign_exp, c.sig), |x| { sig: x.sig, sign_exp: x.sign_exp };
    anyfpu_f80m = F80M, true, |c| F80M::new(c.sign_exp, c.sig), |x| { sig: x.sig, sign_exp: x.sign_exp };
    anyfpu_f128 = F128, cfg!(target_endian = "little"), |c| F128::from_bits(join(c.high, c.low)),
        |x| { low: x.to_bits() as u64, high: (x.to_bits() >> 64) as u64 };
}

#[inline(always)]
pub fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

impl anyfpu_number {
    #[inline(always)]
    pub fn new(kind: Kind, bits: u128) -> Self {
        Self {
            format: anyfpu_format::of(kind),
            low: bits as u64,
            high: (bits >> 64) as u64,
        }
    }

    /// The number in the low bits. Any above it are ignored.
    #[inline(always)]
    pub fn as_format<F: Float>(self) -> F {
        F::from_raw(join(self.high, self.low))
    }
}

impl Refusal for anyfpu_number {
    fn refusal(error: Error) -> Self {
        Self {
            format: Refusal::refusal(error),
            low: !0,
            high: !0,
        }
    }
}

section! {
    "Formats"

    /// Values are their bits. They are structures so that C cannot convert a float to one by mistake.
    struct anyfpu_f16 { bits: u16, }
    struct anyfpu_bf16 { bits: u16, }
    struct anyfpu_f32 { bits: u32, }
    struct anyfpu_f64 { bits: u64, }
    struct anyfpu_f128 { low: u64, high: u64, }

    /// The x87's extended format.
    struct anyfpu_f80 { sig: u64, sign_exp: u16, }

    /// The extended format of the 68881, the FPA and SANE. Exponent 0 scales by 2^-16383, unnormals
    /// count at their value, and infinity has its integer bit clear.
    struct anyfpu_f80m { sig: u64, sign_exp: u16, }

    /// A format, at run time.
    enum anyfpu_format: u32 as Kind {
        /// A register that holds nothing.
        FORMAT_NONE = Kind::None,
        FORMAT_F16 = Kind::F16,
        FORMAT_BF16 = Kind::BF16,
        FORMAT_F32 = Kind::F32,
        FORMAT_F64 = Kind::F64,
        FORMAT_F80 = Kind::F80,
        FORMAT_F80M = Kind::F80M,
        FORMAT_F128 = Kind::F128,
    }

    /// A value of any format.
    struct anyfpu_number {
        format: anyfpu_format,
        /// The encoding's low 64 bits: all of a double, or an extended significand.
        low: u64,
        /// The rest, such as an extended sign and exponent.
        high: u64,
    }

    /// A value with its format.
    fn number<F>(a: F) -> anyfpu_number {
        Ok(anyfpu_number::new(F::KIND, a.get().to_raw()))
    }
}
