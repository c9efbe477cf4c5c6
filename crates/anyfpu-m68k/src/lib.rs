//! How the Motorola 68881 stores numbers in memory, beside IEEE single and double.
//!
//! ```
//! use anyfpu_core::{Env, F80M, rules};
//! use anyfpu_m68k::{Extended, Packed};
//!
//! let x: F80M = "-12345.678765".parse().unwrap();
//! assert_eq!(Extended::from(x).0[..6], [0xC0, 0x0C, 0, 0, 0xC0, 0xE6]);
//!
//! let packed = Packed::from_float(x, 5, &mut Env::new(rules::Arm));
//! assert_eq!(packed.0[..6], [0x80, 0x04, 0x00, 0x01, 0x23, 0x46]); // -1.2346e4
//! ```
#![no_std]

mod extended;
mod packed;

pub use extended::Extended;
pub use packed::{Packed, PackedValue};
