//! The core's operations as data on raw bits, so that each is compiled once for many tests.
#![allow(dead_code, unused_imports, reason = "each test program uses a part")]

mod cpu_faults;
pub mod host;
mod inputs;
mod subject;

pub use cpu_faults::*;
pub use inputs::*;
pub use subject::*;

/// `base` cases, times `ANYFPU_TEST_SCALE` if that is set.
pub fn cases(base: u32) -> u64 {
    let scale = std::env::var("ANYFPU_TEST_SCALE").map_or(1.0, |scale| {
        scale.parse().expect("ANYFPU_TEST_SCALE must be a number")
    });
    (f64::from(base) * scale).ceil() as u64
}
