//! Finds, explains and bridges mismatches between floating-point ABIs. It prints nothing.

pub mod file;
pub mod placement;
pub mod types;
