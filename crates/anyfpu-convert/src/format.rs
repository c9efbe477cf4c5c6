//! The core's formats, chosen at run time.

use anyfpu::{Class, Float};

/// A binary format. Each is named for its type in [`anyfpu`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Format {
    F16,
    BF16,
    F32,
    F64,
    F80,
    F80M,
    F128,
}

/// Evaluates `$then` with `$F` naming the type of a [`Format`].
#[macro_export]
macro_rules! with_format {
    ($format:expr, $F:ident => $then:expr) => {
        $crate::with_format!($format, $F => $then; F16 BF16 F32 F64 F80 F80M F128)
    };
    ($format:expr, $F:ident => $then:expr; $($name:ident)*) => {
        match $format {
            $($crate::Format::$name => {
                type $F = ::anyfpu::$name;
                $then
            })*
        }
    };
}

/// A number in any binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binary {
    /// The format.
    pub format: Format,
    /// The encoding, in the low bits.
    pub bits: u128,
}

impl Format {
    /// The number with this encoding.
    #[inline(always)]
    pub const fn with_bits(self, bits: u128) -> Binary {
        Binary { format: self, bits }
    }

    /// Bits in the encoding.
    pub const fn width(self) -> u32 {
        with_format!(self, F => F::BITS)
    }
}

impl Binary {
    /// What kind of value this is.
    #[inline]
    pub fn class(self) -> Class {
        with_format!(self.format, F => F::from_raw(self.bits).classify())
    }

    /// Whether this is a NaN of either kind.
    pub fn is_nan(self) -> bool {
        matches!(self.class(), Class::QuietNan | Class::SignallingNan)
    }
}
