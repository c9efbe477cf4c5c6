//! From a number to the image of a layout.

use anyfpu::decimal::{self, Length};
use anyfpu::sane::Comp;
use anyfpu::{Env, F80M, F128, Flags, Float, Rounding, fpa, m68k};

use crate::decimal::Scaled;
use crate::layout::{Encoding, image_of_bytes, image_of_words};
use crate::number::{NAN_CHANGED, Number, Rounder};
use crate::{Fault, Format, Layout};

/// `number` in `layout`, with at most `digits` digits if that is decimal.
#[inline(always)]
pub fn encode(
    number: Number,
    layout: &Layout,
    digits: u32,
    env: &mut Rounder,
) -> Result<u128, Fault> {
    match layout.format() {
        Some(format) => Ok(layout.encoding.image_of(number.to_bits(format, env)?)),
        None if layout.encoding == Encoding::Comp => {
            Ok(comp(number, env)?.0.cast_unsigned().into())
        }
        None => packed(number, layout, digits, env),
    }
}

/// `number` in quadruple precision, rounded to odd, and whether that is exact. It is for every
/// binary format, and otherwise still rounds correctly to fewer bits.
fn widen(number: Number, env: &Rounder) -> Result<(F128, bool), Fault> {
    let mut odd = Env {
        rounding: Rounding::Odd,
        flags: Flags::empty(),
        ..*env
    };
    let x = number.to_float(&mut odd)?;
    Ok((x, !odd.flags.contains(Flags::INEXACT)))
}

fn comp(number: Number, env: &mut Rounder) -> Result<Comp, Fault> {
    if let Number::Comp(comp) = number {
        return Ok(comp);
    }
    let (x, _) = widen(number, env)?;
    if x.is_nan() {
        env.flags |= NAN_CHANGED;
        return Ok(Comp::NAN);
    }
    Some(Comp::from_float(x, env))
        .filter(|&comp| comp != Comp::NAN)
        .ok_or(Fault::OutOfRange)
}

/// `number` rounded to at most `digits` decimal digits. `None` for an infinity or a NaN.
pub fn to_scaled(number: Number, digits: u32, env: &mut Rounder) -> Result<Option<Scaled>, Fault> {
    if let Number::Scaled(scaled) = number {
        return Ok(Some(scaled.round(digits, env)));
    }
    let (x, is_exact) = widen(number, env)?;
    if let Number::Text(text) = number {
        match Scaled::read(text) {
            Some(scaled) => return Ok(Some(scaled.round(digits, env))),
            None if is_exact => {}
            None if text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'x')) => {
                return Err(Fault::WideHex);
            }
            None => return Err(Fault::OutOfRange),
        }
    }
    let rounded = decimal::to_digits(x, Length::Significant(digits), env);
    Ok(rounded.coefficient().map(|coefficient| Scaled {
        negative: rounded.is_negative(),
        coefficient,
        exp10: i64::from(rounded.exponent()) + 1 - i64::from(digits),
    }))
}

fn packed(number: Number, layout: &Layout, digits: u32, env: &mut Rounder) -> Result<u128, Fault> {
    let Some(x) = to_scaled(number, digits, env)? else {
        let x = F80M::from_bits(number.to_bits(Format::F80M, env)?);
        return Ok(match layout.encoding {
            Encoding::FpaPacked { expanded } => {
                image_of_words(fpa::Packed::from_float(x, expanded, env).words())
            }
            _ => image_of_bytes(m68k::Packed::from_float(x, digits, env).0),
        });
    };
    let exp10 = if x.coefficient == 0 {
        0
    } else {
        x.exp10.try_into().or(Err(Fault::OutOfRange))?
    };
    match layout.encoding {
        Encoding::FpaPacked { expanded } => {
            fpa::Packed::from_scaled(x.negative, x.coefficient, exp10, expanded)
                .map(|packed| image_of_words(packed.words()))
        }
        // The chip would read a longer exponent as another number.
        _ if x.exponent().abs() > m68k::Packed::MAX_EXPONENT.into() => None,
        _ => m68k::Packed::from_scaled(x.negative, x.coefficient as u64, exp10)
            .map(|packed| image_of_bytes(packed.0)),
    }
    .ok_or(Fault::OutOfRange)
}
