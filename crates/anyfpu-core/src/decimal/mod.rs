//! Conversion to and from text, correctly rounded in every mode.
//!
//! Every format has `FromStr`, `Display`, `LowerExp` and `UpperExp`, which round to nearest. The
//! functions here take an [`Env`](crate::Env) instead, and raise its flags.
//!
//! ```
//! use anyfpu_core::decimal::{self, Length};
//! use anyfpu_core::{Env, F80, Flags, Rounding, rules};
//!
//! let mut env = Env::new(rules::X87);
//! env.rounding = Rounding::TowardZero;
//! let tenth: F80 = decimal::parse("0.1", &mut env)?;
//! assert_eq!(tenth, F80::new(0x3FFB, 0xCCCC_CCCC_CCCC_CCCC));
//! assert_eq!(env.take_flags(), Flags::INEXACT);
//!
//! let digits = decimal::to_digits(tenth, Length::Significant(5), &mut env);
//! assert_eq!((digits.coefficient(), digits.exponent()), (Some(99999), -2));
//! assert_eq!(format!("{digits} {digits:e}"), "0.099999 9.9999e-2");
//! # Ok::<(), decimal::ParseError>(())
//! ```
//!
//! Nothing allocates, and time is linear in the length of the text.

// Both directions come down to the integer part of a number times a power of ten. `power`
// estimates it, and where that cannot decide, `expansion` has the exact digits of a binary number.
mod ascii;
mod digits;
mod error;
mod expansion;
mod hex;
mod parse;
mod power;
mod scan;
mod text;
mod to_binary;
mod to_decimal;

pub use digits::{Digits, Length, to_digits};
pub use error::{ParseError, ParseErrorKind};
pub use hex::{Hex, to_hex};
pub use parse::{from_digits, from_scaled, parse, parse_prefix};
