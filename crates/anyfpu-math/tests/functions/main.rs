//! The functions through their public API. `cargo xtask conform math` adds MPFR.

mod environment;
mod special;
mod values;
