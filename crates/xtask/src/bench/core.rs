//! The arithmetic core beside Berkeley SoftFloat, rustc_apfloat, libgcc and the hardware.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

pub fn run(sh: &Shell) -> Result<()> {
    let folder = workspace::scratch(sh, "bench-core")?;
    let berkeley = super::softfloat::berkeley_loops(sh, &folder)?;
    let native = folder.join("native.so");
    cmd!(sh, "gcc -O2 -march=native -fno-math-errno -fno-tree-vectorize -shared -fPIC -o {native} peers/bench/c/native.c -lm").run()?;
    let bench = workspace::peer(sh, "bench-core")?;
    Ok(cmd!(sh, "{bench} {berkeley} {native}").run()?)
}
