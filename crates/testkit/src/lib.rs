//! What the project's tests share. Nothing here depends on the code under test.

mod rng;

pub use rng::Rng;
