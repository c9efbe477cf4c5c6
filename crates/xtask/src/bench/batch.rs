//! Batches beside a loop over Berkeley SoftFloat, and beside our own scalar loop.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

pub fn run(sh: &Shell) -> Result<()> {
    let folder = workspace::scratch(sh, "bench-batch")?;
    let berkeley = super::softfloat::berkeley_loops(sh, &folder)?;
    let bench = workspace::peer(sh, "bench-batch")?;
    Ok(cmd!(sh, "{bench} {berkeley}").run()?)
}
