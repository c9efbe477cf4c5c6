//! A number between reading and writing. It is still exact, so that it is rounded only once.

use anyfpu::decimal::{ParseError, ParseErrorKind};
use anyfpu::sane::Comp;
use anyfpu::{Class, Env, F80M, Flags, Float, decimal, rules};

use crate::decimal::Scaled;
use crate::{Binary, Fault, Format, with_format};

/// ARM's rules keep NaN payloads.
pub type Rounder = Env<rules::Arm>;

/// Raised here when a NaN is made quiet or loses part of its payload.
pub const NAN_CHANGED: Flags = Flags::SIGNALLING_NAN;

#[derive(Clone, Copy)]
pub enum Number<'a> {
    Binary(Binary),
    Comp(Comp),
    Scaled(Scaled),
    /// Text that may be in the syntax of [`decimal::parse`].
    Text(&'a [u8]),
}

impl From<F80M> for Number<'_> {
    #[inline(always)]
    fn from(x: F80M) -> Self {
        Self::Binary(Format::F80M.with_bits(x.to_bits()))
    }
}

impl From<ParseError> for Fault {
    fn from(error: ParseError) -> Self {
        match error.kind {
            ParseErrorKind::PayloadOutOfRange => Self::Payload,
            _ => Self::NotANumber,
        }
    }
}

impl Number<'_> {
    #[inline(always)]
    pub fn scaled(negative: bool, coefficient: u128, exp10: i32) -> Self {
        Self::Scaled(Scaled {
            negative,
            coefficient,
            exp10: exp10.into(),
        })
    }

    /// The number's encoding in `format`. One that is in that format already keeps every bit.
    #[inline(always)]
    pub fn to_bits(self, format: Format, env: &mut Rounder) -> Result<u128, Fault> {
        match self {
            Self::Binary(x) if x.format == format => Ok(x.bits),
            _ => with_format!(format, F => self.to_float::<F>(env).map(F::to_raw)),
        }
    }

    #[inline(always)]
    pub fn to_float<D: Float>(self, env: &mut Rounder) -> Result<D, Fault> {
        Ok(match self {
            Self::Binary(x) => with_format!(x.format, F => convert(F::from_raw(x.bits), env)?),
            Self::Comp(comp) => comp.to_float(env),
            Self::Scaled(x) => decimal::from_scaled(x.negative, x.coefficient, x.exp10, env),
            Self::Text(text) => decimal::parse(text, env)?,
        })
    }
}

#[inline(always)]
pub fn convert<F: Float, D: Float>(x: F, env: &mut Rounder) -> Result<D, Fault> {
    if x.is_normal() {
        Ok(x.convert(env))
    } else {
        convert_rare(x, env)
    }
}

#[inline(never)]
fn convert_rare<F: Float, D: Float>(x: F, env: &mut Rounder) -> Result<D, Fault> {
    if x.classify() == Class::Unsupported {
        return Err(Fault::Unsupported);
    }
    if x.is_nan() {
        // The fraction, without the integer bit that 80-bit formats store.
        let payload = x.to_raw() & ((1 << (F::PRECISION - 1)) - 1);
        let dropped = F::PRECISION.saturating_sub(D::PRECISION);
        env.flags
            .set(NAN_CHANGED, payload.trailing_zeros() < dropped);
    }
    Ok(x.convert(env))
}
