//! ARM floating-point units to embed in an emulator.

#![no_std]
#![forbid(unsafe_code)]

mod field;
pub mod fpa;
mod text;
pub mod vfp;
