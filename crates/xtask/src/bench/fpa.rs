//! The FPA models alone, without a CPU around them.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo bench --quiet --package anyfpu-arm --bench fpa").run()?)
}
