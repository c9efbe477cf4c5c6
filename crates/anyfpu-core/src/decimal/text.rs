//! Numbers as text, laid out as Rust's own floats are.

use core::fmt::{self, Alignment, Formatter, Write};

use super::ascii;
use super::digits::{Body, Digits, Length};
use crate::format::{self, Shape};
use crate::value::{Kind, Value};
use crate::{BF16, Class, Env, F16, F32, F64, F80, F80M, F128, Float, Portable, Rounding, rules};

/// An infinity, a NaN or an unsupported encoding.
#[derive(Clone, Copy, Debug)]
pub struct Special {
    pub class: Class,
    payload: u128,
}

impl Special {
    /// `None` for a finite `value`.
    #[inline(always)]
    pub fn of(value: Value<u128>, shape: Shape) -> Option<Self> {
        let class = match value.kind {
            Kind::Zero | Kind::Finite => return None,
            Kind::Infinity => Class::Infinite,
            Kind::Nan if value.sig == 0 => Class::Unsupported,
            Kind::Nan if value.is_quiet_nan() => Class::QuietNan,
            Kind::Nan => Class::SignallingNan,
        };
        let payload = value.sig << 2 >> (130 - shape.precision);
        Some(Self { class, payload })
    }

    #[cold]
    pub fn write(self, negative: bool, f: &mut Formatter<'_>) -> fmt::Result {
        let is_infinite = self.class == Class::Infinite;
        let sign = if is_infinite || f.alternate() {
            sign(negative, f)
        } else {
            ""
        };
        let (name, payload) = match self.class {
            Class::Infinite => ("inf", 0),
            _ if !f.alternate() => ("NaN", 0),
            Class::SignallingNan => ("sNaN", self.payload),
            _ => ("NaN", self.payload),
        };
        let payload_len = payload.checked_ilog2().map_or(0, |top| top / 4 + 5);
        padded(
            f,
            sign,
            "",
            name.len() as u64 + u64::from(payload_len),
            &mut |f| {
                f.write_str(name)?;
                match payload {
                    0 => Ok(()),
                    _ => write!(f, "({payload:#x})"),
                }
            },
        )
    }
}

#[inline(always)]
pub fn sign(negative: bool, f: &Formatter<'_>) -> &'static str {
    match (negative, f.sign_plus()) {
        (true, _) => "-",
        (false, true) => "+",
        (false, false) => "",
    }
}

/// Writes `sign`, `prefix` and a `body` of `len` characters, padded to the formatter's width.
pub fn padded(
    f: &mut Formatter<'_>,
    sign: &str,
    prefix: &str,
    len: u64,
    body: &mut dyn FnMut(&mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    let len = len + (sign.len() + prefix.len()) as u64;
    let spare = (f.width().unwrap_or(0) as u64).saturating_sub(len);
    let (before, zeros) = match f.align() {
        _ if f.sign_aware_zero_pad() => (0, spare),
        Some(Alignment::Left) => (0, 0),
        Some(Alignment::Center) => (spare / 2, 0),
        Some(Alignment::Right) | None => (spare, 0),
    };
    let fill = f.fill();
    repeat(f, fill, before)?;
    f.write_str(sign)?;
    f.write_str(prefix)?;
    repeat(f, '0', zeros)?;
    body(f)?;
    repeat(f, fill, spare - before - zeros)
}

pub fn repeat(f: &mut Formatter<'_>, c: char, count: u64) -> fmt::Result {
    (0..count).try_for_each(|_| f.write_char(c))
}

/// Gathers ASCII, so that a number of ordinary length is one write. Puts in the point.
struct Line<'a, 'f> {
    f: &'a mut Formatter<'f>,
    result: fmt::Result,
    bytes: [u8; Line::CAPACITY],
    len: usize,
    /// How many digits have been written, and how many go before the point.
    digits: u64,
    point: u64,
}

impl Line<'_, '_> {
    const CAPACITY: usize = 128;

    #[inline(always)]
    fn flush(&mut self) {
        let text = str::from_utf8(&self.bytes[..self.len]).map_err(|_| fmt::Error);
        self.result = self.result.and_then(|()| self.f.write_str(text?));
        self.len = 0;
    }

    /// Adds at most [`CAPACITY`](Self::CAPACITY) bytes.
    #[inline(always)]
    fn push(&mut self, bytes: &[u8]) {
        if self.len + bytes.len() > Line::CAPACITY {
            self.flush();
        }
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    #[inline(always)]
    fn push_digits(&mut self, mut digits: &[u8]) {
        let before_point = self.point.wrapping_sub(self.digits);
        self.digits += digits.len() as u64;
        if before_point < digits.len() as u64 {
            self.push(&digits[..before_point as usize]);
            self.push(b".");
            digits = &digits[before_point as usize..];
        }
        self.push(digits);
    }

    /// Adds zeros until there are `total` digits.
    #[inline(always)]
    fn zeros_up_to(&mut self, total: u64) {
        while self.digits < total && self.result.is_ok() {
            self.push_digits(
                &[b'0'; Line::CAPACITY]
                    [..(total - self.digits).min(Line::CAPACITY as u64) as usize],
            );
        }
    }
}

impl Digits {
    /// Writes the number, with an exponent if there is a `letter` for it.
    fn write(&self, letter: Option<u8>, f: &mut Formatter<'_>) -> fmt::Result {
        if let Body::Special(special) = self.body {
            return special.write(self.negative, f);
        }
        let (exponent, count) = (i64::from(self.exponent()), u64::from(self.count()));
        let is_plain_zero = exponent > 0 && self.class() == Class::Zero;
        // The zeros before the first digit, and the digits before the point.
        let (leading, point) = match exponent {
            _ if letter.is_some() || is_plain_zero => (0, 1),
            ..0 => (exponent.unsigned_abs(), 1),
            0.. => (0, exponent as u64 + 1),
        };
        let total = (leading + count).max(point);

        let magnitude = u128::from(exponent.unsigned_abs());
        let mut suffix = [0; 40];
        let mut start = suffix.len();
        if let Some(letter) = letter {
            suffix = ascii::padded(magnitude);
            start -= ascii::count(magnitude | 1);
            suffix[start - 1] = b'-';
            start -= 1 + usize::from(exponent < 0);
            suffix[start] = letter;
        }
        let suffix = &suffix[start..];

        let body = |f: &mut Formatter<'_>, sign: &str| {
            let mut line = Line {
                f,
                result: Ok(()),
                bytes: [0; Line::CAPACITY],
                len: 0,
                digits: 0,
                point,
            };
            line.push(sign.as_bytes());
            line.zeros_up_to(leading);
            self.for_each_chunk(|chunk| line.push_digits(chunk));
            line.zeros_up_to(total);
            line.push(suffix);
            line.flush();
            line.result
        };
        let sign = sign(self.negative, f);
        if f.width().is_none() {
            return body(f, sign);
        }
        let len = total + u64::from(total > point) + suffix.len() as u64;
        padded(f, sign, "", len, &mut |f| body(f, ""))
    }
}

/// The value of `x` where there is no environment: an x87 unnormal is unsupported.
#[inline(always)]
pub fn plain_value<F: Float>(x: F) -> Value<u128> {
    format::unpack(x, &mut Env::with_accel(rules::X87, Portable))
}

/// Writes `value` to the formatter's precision, rounded to nearest.
fn write(
    value: Value<u128>,
    shape: Shape,
    letter: Option<u8>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    // A formatter's precision has 16 bits.
    let length = match (f.precision(), letter) {
        (None, _) => Length::Shortest,
        (Some(places), None) => Length::Places(places as i32),
        (Some(places), Some(_)) => Length::Significant(places as u32 + 1),
    };
    Digits::new(value, shape, length, Rounding::NearestEven).write(letter, f)
}

macro_rules! notation {
    ($trait:ident, $letter:expr) => {
        impl fmt::$trait for Digits {
            #[inline]
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                self.write($letter, f)
            }
        }
        notation!($trait, $letter, F16 BF16 F32 F64 F80 F80M F128);
    };
    ($trait:ident, $letter:expr, $($name:ident)*) => {$(
        /// As for `f64`: the shortest digits that parse back, or to the given precision, rounded
        /// to nearest. With `#`, a NaN shows its sign, kind and payload.
        impl fmt::$trait for $name {
            #[inline]
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                write(plain_value(*self), <Self as format::Layout>::SHAPE, $letter, f)
            }
        }
    )*};
}

notation!(Display, None);
notation!(LowerExp, Some(b'e'));
notation!(UpperExp, Some(b'E'));
