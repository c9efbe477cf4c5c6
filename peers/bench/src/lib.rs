//! What the benchmarks share: operands, timed loops, and races between them.

pub mod batch;
pub mod operands;
pub mod race;
