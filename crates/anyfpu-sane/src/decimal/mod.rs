//! Decimal records, which stand between binary numbers and text.

mod convert;
mod scan;
mod text;

pub use scan::{Scan, string_to_num};
pub use text::{DecStr, num_to_string};

/// The digits of a record that count in full. A 20th comes after the decimal point.
const FULL_DIGITS: usize = 19;

/// How many digits to give: SANE's `decform`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DecForm {
    /// This many significant digits, and an exponent.
    Float(i16),
    /// This many digits after the point. A negative number rounds to tens, hundreds and so on.
    Fixed(i16),
}

/// A decimal record: `digits * 10^exponent`.
///
/// The first character can mean something else: `0` is zero, `I` infinity, `N` a NaN with its
/// significand in hexadecimal, and `?` a number that did not fit. If there are 20 digits, the
/// exponent is that of the 19th.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decimal {
    /// The sign.
    pub negative: bool,
    /// The power of ten.
    pub exponent: i16,
    len: u8,
    /// Zero beyond `len`.
    sig: [u8; Self::MAX_DIGITS],
}

impl Decimal {
    /// The most characters in a record: `SIGDIGLEN`.
    pub const MAX_DIGITS: usize = FULL_DIGITS + 1;

    /// The record with these ASCII `digits`, if they fit.
    #[inline]
    pub fn new(negative: bool, exponent: i16, digits: &[u8]) -> Option<Self> {
        (digits.len() <= Self::MAX_DIGITS).then(|| Self::of(negative, exponent, digits))
    }

    /// The same, without the digits that do not fit.
    #[inline]
    pub(crate) fn of(negative: bool, exponent: i16, digits: &[u8]) -> Self {
        let (len, mut sig) = (digits.len().min(Self::MAX_DIGITS), [0; _]);
        sig[..len].copy_from_slice(&digits[..len]);
        Self {
            negative,
            exponent,
            len: len as u8,
            sig,
        }
    }

    /// The digits, in ASCII.
    #[inline]
    pub fn digits(&self) -> &[u8] {
        &self.sig[..self.len.into()]
    }
}

const HEX_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

/// The value of a decimal digit. SANE reads any character as its low four bits.
#[inline]
fn digit_value(character: u8) -> u8 {
    character & 0xF
}

/// The leading 64 bits that a NaN's hexadecimal digits spell, once padded on the left to four.
fn nan_significand(hex: &[u8]) -> u64 {
    let hex = &hex[..hex.len().min(16)];
    let value = hex.iter().fold(0, |value, &character| {
        let letter = if character > b'9' { 9 } else { 0 };
        value << 4 | u64::from(digit_value(character.wrapping_add(letter)))
    });
    value << (64 - 4 * hex.len().max(4))
}
