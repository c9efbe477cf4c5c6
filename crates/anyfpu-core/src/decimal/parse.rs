//! From text and digits to any format.

use core::str::FromStr;

use super::{ParseError, scan, to_binary};
use crate::value::{Kind, Value};
use crate::{
    Accel, BF16, Destination, Env, F16, F32, F64, F80, F80M, F128, Float, Portable, RuleSet, rules,
};

/// The number that is the whole of `text`, rounded by the mode and precision of `env`.
///
/// After an optional sign, and in either case, that is one of:
/// - digits with an optional point and exponent: `12`, `.5`, `6.02e23`;
/// - a hexadecimal float, whose exponent is optional too: `0x1.8p-3`;
/// - `inf` or `infinity`;
/// - `nan`, `qnan` or `snan`, with an optional payload in decimal or hexadecimal: `nan(0x1f)`.
///   The payload fills the low bits of the fraction. No NaN raises a flag.
///
/// # Errors
/// If `text` is anything else, white space included. The flags are then unchanged.
#[inline]
pub fn parse<F: Float>(
    text: impl AsRef<[u8]>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Result<F, ParseError> {
    let (value, _) = scan::number(text.as_ref(), F::PRECISION, true)?;
    Ok(round(value, env))
}

/// The longest number at the start of `text`, and its length in bytes.
///
/// The syntax is that of [`parse`]. As for C's `strtod`, any letters, digits and underscores may
/// be a NaN's payload: one that is no integer is ignored, and one that is too large loses its high
/// bits.
///
/// ```
/// use anyfpu_core::{Env, F32, decimal, rules};
///
/// let found = decimal::parse_prefix("1.5em", &mut Env::new(rules::Arm));
/// assert_eq!(found, Ok((F32::from(1.5), 3)));
/// ```
///
/// # Errors
/// If `text` does not start with a number. White space is not skipped.
#[inline]
pub fn parse_prefix<F: Float>(
    text: impl AsRef<[u8]>,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Result<(F, usize), ParseError> {
    let (value, len) = scan::number(text.as_ref(), F::PRECISION, false)?;
    Ok((round(value, env), len))
}

/// `coefficient * 10^exp10`, rounded by the mode and precision of `env`.
///
/// An [`Unrounded`](crate::Unrounded) result is exact from 10^-12400 to 10^12401. Beyond, it is
/// some number that overflows or underflows every format, even with its exponent wrapped.
///
/// ```
/// use anyfpu_core::{Env, F64, decimal, rules};
///
/// let x: F64 = decimal::from_scaled(true, 125, -2, &mut Env::new(rules::Arm));
/// assert_eq!(x, F64::from(-1.25));
/// ```
#[inline]
pub fn from_scaled<D: Destination>(
    negative: bool,
    coefficient: u128,
    exp10: i64,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> D {
    #[inline(never)]
    fn scaled(coefficient: u128, exp10: i64, precision: u32) -> to_binary::Magnitude {
        to_binary::scaled(coefficient, exp10, precision)
    }
    let finite = scaled(coefficient, exp10, D::WIDTH).with_sign(negative);
    round(Value::or_zero(finite, negative), env)
}

/// As [`from_scaled`], for a coefficient of any number of ASCII `digits`. None at all is zero.
///
/// # Errors
/// If a byte is not a digit.
#[inline]
pub fn from_digits<D: Destination>(
    negative: bool,
    digits: &[u8],
    exp10: i64,
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Result<D, ParseError> {
    if let Some(position) = digits.iter().position(|byte| !byte.is_ascii_digit()) {
        return Err(ParseError::unexpected(digits, position));
    }
    let finite = to_binary::long(digits, None, exp10, D::WIDTH).with_sign(negative);
    Ok(round(Value::or_zero(finite, negative), env))
}

#[inline(always)]
fn round<D: Destination>(value: Value<u128>, env: &mut Env<impl RuleSet, impl Accel>) -> D {
    match value.kind {
        Kind::Finite => D::deliver_likely_ordinary(value.finite(), env.precision, env),
        _ => D::deliver(value, env.precision, env),
    }
}

macro_rules! from_str {
    ($($name:ident)*) => {$(
        /// Rounds to nearest. The syntax is that of [`decimal::parse`](parse).
        impl FromStr for $name {
            type Err = ParseError;

            #[inline]
            fn from_str(text: &str) -> Result<Self, ParseError> {
                parse(text, &mut Env::with_accel(rules::RiscV, Portable))
            }
        }
    )*};
}

from_str!(F16 BF16 F32 F64 F80 F80M F128);
