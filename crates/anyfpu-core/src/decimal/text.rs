//! Numbers as text, laid out as Rust's own floats are.

use core::fmt::{self, Alignment, Formatter, Write};

use super::ascii;
use super::digits::{Digits, Length};
use super::to_decimal::{Decimal, Source};
use crate::format::{self, Shape};
use crate::host::opaque;
use crate::value::{Kind, Value};
use crate::word::Accumulator;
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
    // With no branch, since signs are unpredictable.
    ["", "+", "-", "-"][2 * usize::from(negative) + usize::from(f.sign_plus())]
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

/// Where the digits of a finite number go: after `leading` zeros, and before as many more as make
/// `total`. The point follows the first `point` of them, unless that is all.
struct Plan {
    leading: u64,
    total: u64,
    point: u64,
    /// The exponent with its letter, if any, is the first `suffix_len` of these.
    suffix: [u8; 16],
    suffix_len: usize,
}

/// Text that is checked to be UTF-8 a few words at a time, whatever its length.
#[repr(align(16))]
struct Line([u8; 96]);

impl Plan {
    #[inline(always)]
    fn new(digits: &Digits, letter: Option<u8>) -> Self {
        let exponent = i64::from(digits.exponent());
        // Seen through, each use of the exponent's sign becomes a branch.
        let negative = opaque((exponent >> 63).cast_unsigned());
        let magnitude = (exponent.cast_unsigned() ^ negative).wrapping_sub(negative);
        let (mut leading, mut point, mut suffix, mut suffix_len) = (0, 1, 0, 0);
        if let Some(letter) = letter {
            let (text, len) = ascii::leftmost(magnitude);
            let signed = u128::select(negative != 0, text << 8 | u128::from(b'-'), text);
            suffix = signed << 8 | u128::from(letter);
            suffix_len = 1 + (negative & 1) as usize + len;
        } else if !matches!(digits.decimal.source, Source::Short(0)) || exponent < 0 {
            leading = magnitude & negative;
            point = magnitude - leading + 1;
        }
        Self {
            leading,
            total: point.max(leading + u64::from(digits.count())),
            point,
            suffix: suffix.to_le_bytes(),
            suffix_len,
        }
    }

    #[inline(always)]
    fn len(&self) -> u64 {
        self.total + u64::from(self.total > self.point) + self.suffix_len as u64
    }

    /// The text of a short number, with `+` or `-`, built by copies of fixed size. Declines any other.
    #[inline(always)]
    fn compose<'a>(
        &self,
        decimal: &Decimal,
        negative: bool,
        Line(line): &'a mut Line,
    ) -> Option<&'a str> {
        let (Source::Short(coefficient), ..=38) = (decimal.source, self.total) else {
            return None;
        };
        ascii::write(coefficient, line.first_chunk_mut()?);
        let start = 40 - decimal.len as usize - self.leading as usize;
        let (point, end) = (start + self.point as usize, start + self.len() as usize);
        // Past the first 40, there are only zeros to move.
        let moved = point.min(48);
        line.copy_within(moved..moved + 40, moved + 1);
        line[point] = b'.';
        line[end - self.suffix_len..][..16].copy_from_slice(&self.suffix);
        line[start - 1] = if negative { b'-' } else { b'+' };
        str::from_utf8(line).ok()?.get(start - 1..end)
    }

    /// Writes the text of any number, piece by piece.
    fn stream(&self, decimal: &Decimal, f: &mut Formatter<'_>) -> fmt::Result {
        let ascii = |f: &mut Formatter<'_>, bytes: &[u8]| {
            f.write_str(str::from_utf8(bytes).map_err(|_| fmt::Error)?)
        };
        let mut before_point = self.point;
        let mut digits = |mut chunk: &[u8]| {
            let index = before_point;
            before_point = index.wrapping_sub(chunk.len() as u64);
            if index < chunk.len() as u64 {
                ascii(f, &chunk[..index as usize])?;
                f.write_str(".")?;
                chunk = &chunk[index as usize..];
            }
            ascii(f, chunk)
        };
        let zeros = |count: u64| {
            (0..count)
                .step_by(64)
                .map(move |done| &[b'0'; 64][..(count - done).min(64) as usize])
        };
        let mut result = zeros(self.leading).try_for_each(&mut digits);
        decimal.for_each_chunk(&mut |chunk| result = result.and_then(|()| digits(chunk)));
        result?;
        zeros(self.total - self.leading - u64::from(decimal.len)).try_for_each(digits)?;
        ascii(f, &self.suffix[..self.suffix_len])
    }
}

impl Digits {
    /// Writes the number, with an exponent if there is a `letter` for it.
    fn write(&self, letter: Option<u8>, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(special) = self.special {
            return special.write(self.negative, f);
        }
        let (plan, sign) = (Plan::new(self, letter), sign(self.negative, f));
        let mut line = Line([b'0'; _]);
        match plan.compose(&self.decimal, self.negative, &mut line) {
            Some(text) if f.width().is_none() => f.write_str(&text[1 - sign.len()..]),
            Some(text) => padded(f, sign, "", plan.len(), &mut |f| f.write_str(&text[1..])),
            None => padded(f, sign, "", plan.len(), &mut |f| {
                plan.stream(&self.decimal, f)
            }),
        }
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
