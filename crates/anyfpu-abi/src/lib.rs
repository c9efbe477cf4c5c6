//! Finds, explains and bridges mismatches between floating-point ABIs. It prints nothing.

pub mod bridge;
pub mod build;
pub mod dwarf;
pub mod file;
pub mod fpu;
pub mod header;
pub mod known;
pub mod placement;
pub mod toolchain;
pub mod types;
