//! From a number to text.

use std::fmt::Write;
use std::ops::RangeInclusive;

use anyfpu::decimal::{self, Digits, Hex, Length};
use anyfpu::sane::Comp;
use anyfpu::{Class, Env, F128, Flags, Float, rules};

use crate::decimal::{MAX_DIGITS, Scaled};
use crate::encode::to_scaled;
use crate::number::{Number, Rounder};
use crate::{Binary, Fault, Format, with_format};

/// How a number is written as text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// The fewest digits that read back as the same number in its format.
    #[default]
    Shortest,
    /// Every digit of the exact value.
    Exact,
    /// Rounded to this many significant digits.
    Digits(u32),
    /// A hexadecimal float.
    Hex,
}

/// The powers of ten that are written without an exponent. All 64-bit integers are among them.
const PLAIN: RangeInclusive<i64> = -5..=20;

impl Binary {
    /// The number as text, rounded to nearest. A NaN shows its sign, kind and payload.
    pub fn to_text(self, notation: Notation) -> String {
        let mut text = String::new();
        binary(self, notation, &mut Env::new(rules::Arm), &mut text);
        text
    }
}

/// Appends `number` to `out`. Digits that read back as the same number do not raise inexact.
#[inline]
pub fn print(
    number: Number,
    notation: Notation,
    env: &mut Rounder,
    out: &mut String,
) -> Result<(), Fault> {
    let quad = |x: F128| Format::F128.with_bits(x.to_raw());
    match (number, notation) {
        (Number::Binary(x), _) if x.class() == Class::Unsupported => {
            return Err(Fault::Unsupported);
        }
        (Number::Binary(x), _) => binary(x, notation, env, out),
        (Number::Comp(Comp::NAN), _) => out.push_str("NaN"),
        (_, Notation::Hex) => binary(quad(number.to_float(env)?), notation, env, out),
        (Number::Comp(Comp(n)), _) => {
            return print(
                Number::scaled(n < 0, n.unsigned_abs().into(), 0),
                notation,
                env,
                out,
            );
        }
        _ => {
            let digits = match notation {
                Notation::Digits(digits) => digits.clamp(1, MAX_DIGITS),
                _ => MAX_DIGITS,
            };
            match to_scaled(number, digits, env)? {
                Some(x) => scaled(x, out),
                None => binary(
                    quad(F128::from_raw(number.to_bits(Format::F128, env)?)),
                    notation,
                    env,
                    out,
                ),
            }
        }
    }
    Ok(())
}

#[inline]
fn binary(x: Binary, notation: Notation, env: &mut Rounder, out: &mut String) {
    let length = match notation {
        Notation::Shortest => Length::Shortest,
        Notation::Exact => Length::Exact,
        Notation::Digits(digits) => Length::Significant(digits),
        Notation::Hex => {
            let _ = write!(
                out,
                "{:#}",
                with_format!(x.format, F => Hex::exact(F::from_raw(x.bits)))
            );
            return;
        }
    };
    let digits: Digits =
        with_format!(x.format, F => decimal::to_digits(F::from_raw(x.bits), length, env));
    if notation == Notation::Shortest {
        env.flags -= Flags::INEXACT;
    }
    // Zeros that only fill up to the point would pass for digits of the value.
    let is_filled = i64::from(digits.exponent()) >= i64::from(digits.count());
    let is_plain =
        PLAIN.contains(&digits.exponent().into()) && !(is_filled && digits.exponent() > 15);
    let _ = if is_plain {
        write!(out, "{digits:#}")
    } else {
        write!(out, "{digits:#e}")
    };
}

fn scaled(x: Scaled, out: &mut String) {
    if x.negative {
        out.push('-');
    }
    let start = out.len();
    let _ = write!(out, "{}", x.coefficient);
    let count = out[start..].trim_end_matches('0').len().max(1);
    out.truncate(start + count);
    let exponent = x.exponent();
    let point = if PLAIN.contains(&exponent) {
        exponent + 1
    } else {
        1
    };
    match usize::try_from(point) {
        Ok(point) if point >= count => out.extend(std::iter::repeat_n('0', point - count)),
        Ok(point @ 1..) => out.insert(start + point, '.'),
        _ => out.insert_str(start, &"0.0000"[..2 + point.unsigned_abs() as usize]),
    }
    if !PLAIN.contains(&exponent) {
        let _ = write!(out, "e{exponent}");
    }
}
