//! The C libraries, as `cargo xtask dist` builds them, from C programs.

pub mod api;
pub mod softfloat;

use std::path::PathBuf;

use anyhow::Result;

use crate::tools::require;
use crate::workspace;

/// The compilers and options under which our headers must give no warning.
const STRICT: [&[&str]; 2] = [
    &[
        "gcc",
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
    ],
    &[
        "g++",
        "-xc++",
        "-std=c++11",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
    ],
];

/// One of the C files beside this one.
fn source(name: &str) -> PathBuf {
    workspace::root()
        .join("crates/xtask/src/conform/c")
        .join(name)
}

fn require_tools() -> Result<()> {
    require("gcc", "gcc")?;
    require("g++", "g++").map(drop)
}
