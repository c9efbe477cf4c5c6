//! Floating point for machines that have no FPU, or disagree about it.
//!
//! The root of this crate is exact IEEE 754 arithmetic: see [`Float`] for the operations, [`Env`]
//! for modes and flags, and [`rules`] for what differs between chips. [`fpa`], [`vfp`], [`m68k`],
//! [`m88k`] and [`sane`] are whole FPUs.
//!
//! ```
//! use anyfpu::{Env, F80, Flags, Float, Precision, rules};
//!
//! // An x87 with its precision control set to 53 bits.
//! let mut env = Env::new(rules::X87);
//! env.precision = Precision::DoubleSignificand;
//! let third = F80::ONE.div(F80::from_f64(3.0), &mut env);
//! assert_eq!(third, F80::new(0x3FFD, 0xAAAA_AAAA_AAAA_A800));
//! assert_eq!(env.take_flags(), Flags::INEXACT);
//! ```
#![no_std]

pub use anyfpu_arm::{fpa, vfp};
pub use anyfpu_core::*;
pub use anyfpu_m68k as m68k;
pub use anyfpu_m88k as m88k;
pub use anyfpu_math::{self as math, Elementary};
pub use anyfpu_sane as sane;

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/core.md")]
#[doc = include_str!("../../../docs/batches.md")]
#[doc = include_str!("../../../docs/decimal.md")]
#[doc = include_str!("../../../docs/math.md")]
#[doc = include_str!("../../../docs/m68881.md")]
#[doc = include_str!("../../../docs/sane.md")]
#[doc = include_str!("../../../docs/vfp.md")]
#[doc = include_str!("../../../docs/m88100.md")]
struct Manual;
