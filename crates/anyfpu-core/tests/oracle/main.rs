//! Every operation against the exact oracle: result bits and flags, in any environment.

mod boundaries;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod decimal;
mod exhaustive;
mod model;
mod nans;
mod properties;
