//! The table of layouts: which format, in how many bytes, in which order.

use anyfpu::fpa::{self, Model, Precision, Value};
use anyfpu::m68k::{self, PackedValue};
use anyfpu::sane::Comp;
use anyfpu::{F80, F80M};

use crate::number::Number;
use crate::{Fault, Format};

/// A way to store a number in bytes.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    /// Its name on the command line.
    pub name: &'static str,
    /// How many bytes a number takes.
    pub size: usize,
    /// What it is, in a line.
    pub about: &'static str,
    pub(crate) encoding: Encoding,
    pub(crate) order: Order,
}

/// How a number lies in an *image*: its bytes as one integer, which has no byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// The format's own bits, below any padding.
    Plain(Format),
    FpaExtended,
    M68kExtended,
    Comp,
    M68kPacked,
    FpaPacked {
        expanded: bool,
    },
}

/// The order of an image's bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Big,
    Little,
    /// 32-bit words from the most significant, each of them little-endian.
    Words,
}

macro_rules! layouts {
    ($($name:literal $size:literal $order:ident $encoding:expr, $about:literal;)*) => {{
        use Encoding::*;
        use Format::*;
        &[$(Layout { name: $name, size: $size, about: $about, encoding: $encoding, order: Order::$order }),*]
    }};
}

impl Layout {
    /// Every layout.
    pub const ALL: &[Self] = layouts! {
        "f16le" 2 Little Plain(F16), "IEEE half, little-endian";
        "f16be" 2 Big Plain(F16), "IEEE half, big-endian";
        "bf16le" 2 Little Plain(BF16), "bfloat16, little-endian";
        "bf16be" 2 Big Plain(BF16), "bfloat16, big-endian";
        "f32le" 4 Little Plain(F32), "IEEE single, little-endian";
        "f32be" 4 Big Plain(F32), "IEEE single, big-endian";
        "f64le" 8 Little Plain(F64), "IEEE double, little-endian";
        "f64be" 8 Big Plain(F64), "IEEE double, big-endian";
        "f128le" 16 Little Plain(F128), "IEEE quadruple, little-endian";
        "f128be" 16 Big Plain(F128), "IEEE quadruple, big-endian";
        "fpa-double" 8 Words Plain(F64), "Double on a little-endian ARM with an FPA: high word first";
        "fpa-extended" 12 Words FpaExtended, "The FPA's extended, on a little-endian ARM";
        "fpa-extended-be" 12 Big FpaExtended, "The same on a big-endian ARM";
        "fpa-packed" 12 Words FpaPacked { expanded: false }, "The FPA's packed decimal of 19 digits, on a little-endian ARM";
        "fpa-packed-be" 12 Big FpaPacked { expanded: false }, "The same on a big-endian ARM";
        "fpa-expanded" 16 Words FpaPacked { expanded: true }, "The FPA's expanded packed decimal of 24 digits, on a little-endian ARM";
        "fpa-expanded-be" 16 Big FpaPacked { expanded: true }, "The same on a big-endian ARM";
        "nwfpe-extended" 12 Words Plain(F80), "NWFPE's extended, on a little-endian ARM";
        "x87" 10 Little Plain(F80), "The x87's extended";
        "x87-96" 12 Little Plain(F80), "The same padded to 12 bytes: long double on i386 Linux";
        "x87-128" 16 Little Plain(F80), "The same padded to 16 bytes: long double on x86-64 Linux";
        "sane" 10 Big Plain(F80M), "SANE's 80-bit extended, as in AIFF files";
        "comp" 8 Big Comp, "SANE's 64-bit integer with a NaN";
        "68881-extended" 12 Big M68kExtended, "The 68881's 96-bit extended";
        "68881-packed" 12 Big M68kPacked, "The 68881's packed decimal of 17 digits";
    };

    /// The layout with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|layout| layout.name == name)
    }

    /// How many digits it holds, if it is packed decimal.
    pub const fn digits(&self) -> Option<u32> {
        match self.encoding {
            Encoding::M68kPacked => Some(m68k::Packed::DIGITS),
            Encoding::FpaPacked { expanded } => Some(fpa::Packed::digits(expanded)),
            _ => None,
        }
    }

    /// The format that it holds, if it is binary floating point.
    #[inline(always)]
    pub(crate) const fn format(&self) -> Option<Format> {
        match self.encoding {
            Encoding::Plain(format) => Some(format),
            Encoding::FpaExtended | Encoding::M68kExtended => Some(Format::F80M),
            Encoding::Comp | Encoding::M68kPacked | Encoding::FpaPacked { .. } => None,
        }
    }

    /// The number in `image`.
    #[inline(always)]
    pub(crate) fn decode(&self, image: u128) -> Result<Number<'static>, Fault> {
        let binary =
            |format: Format| Number::Binary(format.with_bits(self.encoding.bits_of(image)));
        Ok(match self.encoding {
            Encoding::Plain(format) => binary(format),
            Encoding::FpaExtended | Encoding::M68kExtended => binary(Format::F80M),
            Encoding::Comp => Number::Comp(Comp(image as i64)),
            Encoding::M68kPacked => {
                match m68k::Packed(bytes_96(image)).value().ok_or(Fault::NotBcd)? {
                    PackedValue::Finite {
                        negative,
                        coefficient,
                        exp10,
                    } => Number::scaled(negative, coefficient.into(), exp10),
                    PackedValue::Special(x) => x.into(),
                }
            }
            Encoding::FpaPacked { expanded } => fpa_packed(match expanded {
                true => fpa::Packed::Expanded(words(image)),
                false => fpa::Packed::Normal(words(image)),
            })?,
        })
    }
}

impl Encoding {
    /// The bits of the binary format in `image`.
    #[inline(always)]
    pub fn bits_of(self, image: u128) -> u128 {
        match self {
            Self::Plain(Format::F80) => F80::from_bits(image).to_bits(),
            Self::FpaExtended => {
                Value::from_words(words(image), Precision::Extended, Model::Fpa11).to_bits()
            }
            Self::M68kExtended => F80M::from(m68k::Extended(bytes_96(image))).to_bits(),
            _ => image,
        }
    }

    /// The image that holds these `bits` of the binary format.
    #[inline(always)]
    pub fn image_of(self, bits: u128) -> u128 {
        match self {
            Self::FpaExtended => image_of_words(&Value::from(F80M::from_bits(bits)).to_words()),
            Self::M68kExtended => image_of_bytes(m68k::Extended::from(F80M::from_bits(bits)).0),
            _ => bits,
        }
    }
}

fn fpa_packed(packed: fpa::Packed) -> Result<Number<'static>, Fault> {
    if !packed.is_valid() {
        return Err(Fault::NotBcd);
    }
    Ok(packed.special().map_or_else(
        || {
            let (negative, coefficient, exp10) = packed.scaled();
            Number::scaled(negative, coefficient, exp10)
        },
        Number::from,
    ))
}

impl Order {
    /// The image in the first `size` of `bytes`.
    #[inline(always)]
    pub fn load(self, bytes: [u8; 16], size: usize) -> u128 {
        let spare = 128 - 8 * size;
        match self {
            Self::Big => u128::from_be_bytes(bytes) >> spare,
            Self::Little => u128::from_le_bytes(bytes) & u128::MAX >> spare,
            Self::Words => reverse_words(u128::from_le_bytes(bytes)) >> spare,
        }
    }

    /// Bytes whose first `size` hold `image`.
    #[inline(always)]
    pub fn store(self, image: u128, size: usize) -> [u8; 16] {
        let spare = 128 - 8 * size;
        match self {
            Self::Big => (image << spare).to_be_bytes(),
            Self::Little => image.to_le_bytes(),
            Self::Words => reverse_words(image << spare).to_le_bytes(),
        }
    }
}

#[inline(always)]
fn reverse_words(bits: u128) -> u128 {
    u128::from((bits as u64).rotate_left(32)) << 64
        | u128::from(((bits >> 64) as u64).rotate_left(32))
}

/// The words of an image that has `N`, lowest address first.
#[inline(always)]
fn words<const N: usize>(image: u128) -> [u32; N] {
    std::array::from_fn(|index| (image >> (32 * (N - 1 - index))) as u32)
}

#[inline(always)]
pub(crate) fn image_of_words(words: &[u32]) -> u128 {
    words
        .iter()
        .fold(0, |image, &word| image << 32 | u128::from(word))
}

#[inline(always)]
fn bytes_96(image: u128) -> [u8; 12] {
    let [_, _, _, _, bytes @ ..] = image.to_be_bytes();
    bytes
}

#[inline(always)]
pub(crate) fn image_of_bytes(bytes: [u8; 12]) -> u128 {
    let mut padded = [0; 16];
    padded[4..].copy_from_slice(&bytes);
    u128::from_be_bytes(padded)
}
