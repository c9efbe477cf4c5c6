//! The syntax of numbers.

use super::ascii::{self, Numeral, U128_DIGITS};
use super::power::Floor;
use super::to_binary::{self, FAR_EXP, Magnitude};
use super::{ParseError, ParseErrorKind};
use crate::value::Value;

/// The longest number at the start of `text`, good for rounding to `precision` bits, and its
/// length. With `whole`, anything after it is an error.
pub fn number(
    text: &[u8],
    precision: u32,
    whole: bool,
) -> Result<(Value<u128>, usize), ParseError> {
    let (sign, start) = sign(text, 0);
    let Numeral {
        value,
        point,
        end: digits_end,
    } = ascii::read_numeral(text, start);
    let has_point = point < digits_end;
    let places = digits_end - point - usize::from(has_point);
    let count = point - start + places;
    if count == 0 {
        return match has_point {
            false => word(text, sign, start, precision, whole),
            true => Err(ParseError::unexpected(text, digits_end)),
        };
    }
    if matches!(text.get(digits_end), Some(b'x' | b'X')) && text[start..digits_end] == *b"0" {
        return hexadecimal(text, sign, digits_end + 1, whole);
    }
    let (exp10, end) = exponent(text, digits_end, b'e', whole)?;
    let exp10 = exp10.saturating_sub(places as i64);
    let magnitude = if count <= U128_DIGITS {
        to_binary::scaled(value, exp10, precision)
    } else {
        to_binary::long(
            &text[start..digits_end],
            has_point.then_some(point - start),
            exp10,
            precision,
        )
    };
    Ok((Value::or_zero(magnitude.with_sign(sign), sign), end))
}

/// Whether there is a minus at `at`, and the place after any sign.
#[inline(always)]
fn sign(text: &[u8], at: usize) -> (bool, usize) {
    let byte = text.get(at).copied().unwrap_or(0);
    (
        byte == b'-',
        at + usize::from((byte == b'-') | (byte == b'+')),
    )
}

/// Gives `end`, unless the `whole` text should end there and does not.
#[inline(always)]
fn finish(text: &[u8], end: usize, whole: bool) -> Result<usize, ParseError> {
    if whole && end != text.len() {
        return Err(ParseError::unexpected(text, end));
    }
    Ok(end)
}

/// The exponent at `at`, which is 0 if there is none, and the end of the number.
#[inline(always)]
fn exponent(text: &[u8], at: usize, letter: u8, whole: bool) -> Result<(i64, usize), ParseError> {
    if text.get(at).is_none_or(|byte| byte | 0x20 != letter) {
        return Ok((0, finish(text, at, whole)?));
    }
    let (negative, start) = sign(text, at + 1);
    let (mut magnitude, mut end) = (0i64, start);
    while let Some(digit @ b'0'..=b'9') = text.get(end) {
        // Held at a size that no count of digits in memory can offset.
        magnitude = magnitude.min(1 << 59) * 10 + i64::from(digit - b'0');
        end += 1;
    }
    match end - start {
        0 if whole => Err(ParseError {
            kind: ParseErrorKind::NoExponent,
            position: start,
        }),
        0 => Ok((0, at)),
        _ => Ok((
            if negative { -magnitude } else { magnitude },
            finish(text, end, whole)?,
        )),
    }
}

/// The number whose hexadecimal digits begin at `start`.
#[inline(never)]
fn hexadecimal(
    text: &[u8],
    sign: bool,
    start: usize,
    whole: bool,
) -> Result<(Value<u128>, usize), ParseError> {
    let (mut int, mut sticky, mut exp) = (0u128, false, 0i64);
    let (mut end, mut after_point) = (start, false);
    while let Some(&byte) = text.get(end) {
        if let Some(digit) = char::from(byte).to_digit(16) {
            if int >> 120 == 0 {
                int = int << 4 | u128::from(digit);
            } else {
                sticky |= digit != 0;
                exp += 4;
            }
            exp -= 4 * i64::from(after_point);
        } else if byte == b'.' && !after_point {
            after_point = true;
        } else {
            break;
        }
        end += 1;
    }
    if end - start == usize::from(after_point) {
        // Only the 0 of 0x is a number.
        return match whole {
            true => Err(ParseError::unexpected(text, end)),
            false => Ok((Value::zero(sign), start - 1)),
        };
    }
    let (written, end) = exponent(text, end, b'p', whole)?;
    let exp = exp
        .saturating_add(written)
        .clamp((-FAR_EXP).into(), FAR_EXP.into());
    let magnitude = Magnitude::new(Floor { int, sticky }, -exp as i32);
    Ok((Value::or_zero(magnitude.with_sign(sign), sign), end))
}

/// The infinity or NaN that begins at `start`.
#[cold]
fn word(
    text: &[u8],
    sign: bool,
    start: usize,
    precision: u32,
    whole: bool,
) -> Result<(Value<u128>, usize), ParseError> {
    let after = |word: &str| {
        let found = text[start..].get(..word.len())?;
        (found.eq_ignore_ascii_case(word.as_bytes())).then_some(start + word.len())
    };
    if let Some(end) = after("infinity").or(after("inf")) {
        return Ok((Value::infinity(sign), finish(text, end, whole)?));
    }
    let quiet = after("nan").or(after("qnan"));
    let mut end = (quiet.or(after("snan"))).ok_or_else(|| ParseError::unexpected(text, start))?;

    // The integer bit and the quiet bit are not part of the payload.
    let (least, most) = (u128::from(quiet.is_none()), (1 << (precision - 2)) - 1);
    let mut payload = least;
    if let Some(rest) = text[end..].strip_prefix(b"(") {
        let position = end + 1;
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let (inside, rest) = rest.split_at(rest.iter().take_while(is_name).count());
        let mut written = Err(ParseErrorKind::BadPayload);
        if rest.starts_with(b")") {
            end += inside.len() + 2;
            written = if inside.is_empty() {
                Ok(least)
            } else {
                integer(inside)
            };
        }
        let kind = match written {
            Ok(written) => {
                payload = (written & most).max(least);
                (payload != written).then_some(ParseErrorKind::PayloadOutOfRange)
            }
            Err(kind) => Some(kind),
        };
        if let Some(kind) = kind.filter(|_| whole) {
            return Err(ParseError { kind, position });
        }
    }
    let sig = 1 << 127 | u128::from(quiet.is_some()) << 126 | payload << (128 - precision);
    Ok((Value::nan(sign, sig), finish(text, end, whole)?))
}

/// A payload, in decimal or after `0x` in hexadecimal.
fn integer(text: &[u8]) -> Result<u128, ParseErrorKind> {
    let (digits, radix) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        digits => (digits, 10),
    };
    let digits = str::from_utf8(digits).map_err(|_| ParseErrorKind::BadPayload)?;
    u128::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        core::num::IntErrorKind::PosOverflow => ParseErrorKind::PayloadOutOfRange,
        _ => ParseErrorKind::BadPayload,
    })
}
