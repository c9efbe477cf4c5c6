//! What the FPU models' crates share. It is no part of the API.

mod exceptions;
mod fast;
mod names;
pub mod text;

pub use fast::{FastEnv, FastRules, is_common, is_mid_range};
