//! From decimal records to text.

use core::fmt::{self, Debug, Display, Formatter};

use super::{DecForm, Decimal, nan_significand};

/// Text of up to 80 characters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DecStr([u8; 1 + Self::MAX_LEN]);

impl DecStr {
    /// The most characters: `DECSTROUTLEN`.
    pub const MAX_LEN: usize = 80;
    const EMPTY: Self = Self([0; _]);

    /// The characters.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.as_pascal()[1..]
    }

    /// The characters after their count, as a Macintosh stores them.
    #[inline]
    pub fn as_pascal(&self) -> &[u8] {
        &self.0[..=self.0[0].into()]
    }

    /// The characters, or none if there are too many.
    pub(crate) fn of(characters: &[u8]) -> Self {
        let mut text = Self::EMPTY;
        text.push(characters);
        text
    }

    /// Dec2Str of a record's fields. A guest's record can have more digits than a [`Decimal`].
    pub(crate) fn format(form: DecForm, negative: bool, exponent: i16, digits: &[u8]) -> Self {
        let mut text = Self::EMPTY;
        match text.push_record(form, negative, exponent.into(), digits) {
            Some(()) => text,
            None => Self::of(b"?"),
        }
    }

    /// Makes room for `count` more characters, if there is any.
    #[inline(always)]
    fn grow(&mut self, count: usize) -> Option<&mut [u8]> {
        let [len, characters @ ..] = &mut self.0;
        let room = characters.get_mut(usize::from(*len)..)?.get_mut(..count)?;
        *len += count as u8;
        Some(room)
    }

    #[inline(always)]
    fn push(&mut self, characters: &[u8]) -> Option<()> {
        self.grow(characters.len())
            .map(|room| room.copy_from_slice(characters))
    }

    /// Adds `count` zeros, or none if that is negative.
    #[inline(always)]
    fn push_zeros(&mut self, count: i32) -> Option<()> {
        self.grow(count.max(0) as usize).map(|room| room.fill(b'0'))
    }

    fn push_integer(&mut self, mut n: u32, least_digits: u32) -> Option<()> {
        let count = least_digits.max(n.max(1).ilog10() + 1);
        for digit in self.grow(count as usize)?.iter_mut().rev() {
            *digit = b'0' + (n % 10) as u8;
            n /= 10;
        }
        Some(())
    }

    fn push_record(
        &mut self,
        form: DecForm,
        negative: bool,
        exponent: i32,
        digits: &[u8],
    ) -> Option<()> {
        match form {
            _ if negative => self.push(b"-")?,
            DecForm::Float(_) => self.push(b" ")?,
            DecForm::Fixed(_) => {}
        }
        let (digits, exponent) = match digits {
            [] | [b'?', ..] => return None,
            [b'I' | b'i', ..] => return self.push(b"INF"),
            [b'N' | b'n', hex @ ..] => {
                self.push(b"NAN(")?;
                self.push_integer((nan_significand(hex) >> 48) as u32 & 0xFF, 3)?;
                return self.push(b")");
            }
            [b'0', ..] => (&digits[..1], 0),
            _ => (digits, exponent),
        };
        match form {
            DecForm::Float(count) => self.push_floating(digits, exponent, count.into()),
            DecForm::Fixed(places) => self.push_fixed(digits, exponent, places.into()),
        }
    }

    fn push_floating(&mut self, digits: &[u8], exponent: i32, count: i32) -> Option<()> {
        let len = digits.len() as i32;
        self.push(&digits[..1])?;
        if len.max(count) > 1 {
            self.push(b".")?;
            self.push(&digits[1..])?;
            self.push_zeros(count - len)?;
        }
        let exponent = exponent + len - 1;
        self.push(if exponent < 0 { b"e-" } else { b"e+" })?;
        self.push_integer(exponent.unsigned_abs(), 1)
    }

    fn push_fixed(&mut self, digits: &[u8], exponent: i32, places: i32) -> Option<()> {
        let len = digits.len() as i32;
        let (whole, fraction) = digits.split_at((len + exponent).clamp(0, len) as usize);
        self.push(if whole.is_empty() { b"0" } else { whole })?;
        self.push_zeros(exponent)?;
        if exponent < 0 || places > 0 {
            self.push(b".")?;
            self.push_zeros(-exponent - len)?;
            self.push(fraction)?;
            self.push_zeros(places + exponent.min(0))?;
        }
        Some(())
    }
}

impl Display for DecStr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match str::from_utf8(self.as_bytes()) {
            Ok(text) => f.pad(text),
            Err(_) => write!(f, "{}", self.as_bytes().escape_ascii()),
        }
    }
}

impl Debug for DecStr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

impl Decimal {
    /// Dec2Str: the record as text, padded with zeros to the digits of `form`.
    ///
    /// It never rounds or drops a digit. Text that would be too long is `?`.
    #[inline]
    pub fn to_text(&self, form: DecForm) -> DecStr {
        DecStr::format(form, self.negative, self.exponent, self.digits())
    }
}

/// NumToString: `n` in decimal.
pub fn num_to_string(n: i32) -> DecStr {
    let mut text = DecStr::EMPTY;
    if n < 0 {
        text.push(b"-");
    }
    text.push_integer(n.unsigned_abs(), 1);
    text
}
