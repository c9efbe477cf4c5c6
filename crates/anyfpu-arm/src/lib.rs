//! ARM floating-point units to embed in an emulator.

#![no_std]
#![forbid(unsafe_code)]

pub mod fpa;
