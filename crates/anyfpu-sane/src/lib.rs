//! The formats of SANE, the Standard Apple Numerics Environment.
//!
//! Its single and double are IEEE's, and its extended is [`F80M`](anyfpu_core::F80M), all stored
//! most significant byte first. [`Comp`] is its own.
#![no_std]

mod comp;

pub use comp::Comp;
