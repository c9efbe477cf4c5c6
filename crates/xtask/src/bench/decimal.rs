//! Parsing and printing beside glibc and Rust's standard library.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

pub fn run(sh: &Shell) -> Result<()> {
    let glibc = workspace::scratch(sh, "bench-decimal")?.join("glibc.so");
    cmd!(
        sh,
        "gcc -O2 -fno-plt -shared -fPIC -o {glibc} peers/bench/c/decimal.c"
    )
    .run()?;
    let bench = workspace::peer(sh, "bench-decimal")?;
    Ok(cmd!(sh, "{bench} {glibc}").run()?)
}
