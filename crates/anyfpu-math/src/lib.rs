//! Correctly rounded elementary functions: the same bits and flags on every host.
//!
//! The functions are methods of [`Elementary`]. [`Unary`] and [`Binary`] name them, for a caller
//! that chooses one at run time or wants a result in another format.
//!
//! ```
//! use anyfpu_core::{Env, F32, F80, Flags, Float, Rounding, rules};
//! use anyfpu_math::{Elementary, Unary};
//!
//! let mut env = Env::new(rules::X87);
//! assert_eq!(F80::ONE.sin(&mut env), F80::new(0x3FFE, 0xD76A_A478_4867_7021));
//! assert_eq!(env.take_flags(), Flags::INEXACT);
//!
//! env.rounding = Rounding::TowardZero;
//! let three: F32 = Unary::Log10.apply(F80::from_f64(1000.0), &mut env);
//! assert_eq!(f32::from(three), 3.0);
//! assert_eq!(env.take_flags(), Flags::empty());
//! ```
#![no_std]

// A call (`apply`) asks the `fast` stage, then `special` cases, then the `wide` stage. Each gives
// enough bits for the core to round once.
mod apply;
mod elementary;
mod fast;
mod function;
mod number;
mod special;
#[doc(hidden)] // Public for the table generator.
pub mod wide;

pub use apply::cot;
pub use elementary::Elementary;
pub use function::{Binary, Unary};
