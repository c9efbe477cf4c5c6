//! Why text is not a number.

use core::fmt;

/// Why text is not a number, and where.
///
/// ```
/// use anyfpu_core::F64;
///
/// let error = "1,5".parse::<F64>().unwrap_err();
/// assert_eq!(error.to_string(), "unexpected ',' at byte offset 1");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParseError {
    /// The cause.
    pub kind: ParseErrorKind,
    /// The offset of the byte at fault, from 0. It is the text's length if more was needed.
    pub position: usize,
}

/// The cause of a [`ParseError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// There is no text.
    Empty,
    /// A sign, a point or `0x` has no digits after it.
    NoDigits,
    /// `e` or `p` has no digits after it.
    NoExponent,
    /// This character cannot be here. Bytes that are not UTF-8 show as U+FFFD.
    Unexpected(char),
    /// A NaN's payload is not an integer in parentheses.
    BadPayload,
    /// A NaN's payload does not fit the format, or is zero in a signalling NaN.
    PayloadOutOfRange,
}

impl ParseError {
    /// Blames the character at `position`; or if the text ends there, its lack of digits.
    #[cold]
    pub(super) fn unexpected(text: &[u8], position: usize) -> Self {
        let bytes = &text[position..text.len().min(position + 4)];
        let kind = match bytes.utf8_chunks().next() {
            Some(chunk) => ParseErrorKind::Unexpected(
                (chunk.valid().chars().next()).unwrap_or(char::REPLACEMENT_CHARACTER),
            ),
            None if text.is_empty() => ParseErrorKind::Empty,
            None => ParseErrorKind::NoDigits,
        };
        Self { kind, position }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ParseErrorKind::Empty => return f.write_str("expected a number, found nothing"),
            ParseErrorKind::NoDigits => f.write_str("expected a digit"),
            ParseErrorKind::NoExponent => f.write_str("expected the digits of an exponent"),
            ParseErrorKind::Unexpected(c) if c.is_ascii() => write!(f, "unexpected {c:?}"),
            ParseErrorKind::Unexpected(c) => write!(f, "unexpected {c:?} (U+{:04X})", c as u32),
            ParseErrorKind::BadPayload => f.write_str("expected a NaN payload such as (0x1f)"),
            ParseErrorKind::PayloadOutOfRange => {
                f.write_str("NaN payload out of the format's range")
            }
        }?;
        write!(f, " at byte offset {}", self.position)
    }
}

impl core::error::Error for ParseError {}
