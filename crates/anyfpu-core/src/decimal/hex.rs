//! Hexadecimal floats.

use core::fmt::{self, Formatter};

use super::text::{self, Special};
use crate::format::{self, Shape};
use crate::round::Cut;
use crate::value::{Kind, Value};
use crate::{Accel, Env, Flags, Float, RuleSet};

/// The hexadecimal places of the widest format.
const MAX_PLACES: u32 = 28;

/// A number that displays as a hexadecimal float, such as `-0x1.8p+3`.
///
/// The digit before the point is 1, even in a subnormal number, unless the number is zero.
/// `Display` honours what it does for [`Digits`](super::Digits).
///
/// ```
/// use anyfpu_core::decimal::{Hex, to_hex};
/// use anyfpu_core::{Env, F32, rules};
///
/// let tenth = F32::from(0.1);
/// assert_eq!(Hex::exact(tenth).to_string(), "0x1.99999ap-4");
/// assert_eq!(to_hex(tenth, 2, &mut Env::new(rules::Arm)).to_string(), "0x1.9ap-4");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Hex {
    value: Value<u128>,
    special: Option<Special>,
    places: u32,
}

/// `x` rounded to `places` hexadecimal places by the mode of `env`, with the flags of
/// [`to_digits`](super::to_digits).
#[inline]
pub fn to_hex<F: Float>(x: F, places: u32, env: &mut Env<impl RuleSet, impl Accel>) -> Hex {
    let mut value = format::unpack::<F, u128>(x, env);
    if value.kind == Kind::Finite && places < MAX_PLACES {
        let bits = 1 + 4 * places;
        let cut = Cut::new(value.sig, bits, value.sign, env.rounding);
        env.flags |= Flags::INEXACT.when(cut.inexact);
        value.sig = cut.kept << (128 - bits) | 1 << 127;
        value.exp += i32::from(cut.carried);
    }
    Hex {
        places,
        ..Hex::new(value, F::SHAPE)
    }
}

impl Hex {
    /// `x` with as many places as it needs.
    #[inline]
    pub fn exact<F: Float>(x: F) -> Self {
        Self::new(text::plain_value(x), F::SHAPE)
    }

    fn new(value: Value<u128>, shape: Shape) -> Self {
        Self {
            value,
            special: Special::of(value, shape),
            places: 32 - (value.sig << 1).trailing_zeros() / 4,
        }
    }
}

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Value { sign, exp, sig, .. } = self.value;
        if let Some(special) = self.special {
            return special.write(sign, f);
        }
        let held = self.places.min(MAX_PLACES) as usize;
        let exp_len = 2 + exp.unsigned_abs().max(1).ilog10() + 1;
        let len = 1 + u64::from(held > 0) + u64::from(self.places) + u64::from(exp_len);
        text::padded(f, text::sign(sign, f), "0x", len, &mut |f| {
            f.write_str(if sig == 0 { "0" } else { "1" })?;
            if held > 0 {
                write!(f, ".{:0held$x}", sig << 1 >> (128 - 4 * held))?;
            }
            text::repeat(f, '0', u64::from(self.places) - held as u64)?;
            write!(f, "p{exp:+}")
        })
    }
}
