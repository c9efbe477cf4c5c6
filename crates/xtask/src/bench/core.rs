//! The arithmetic core beside Berkeley SoftFloat, rustc_apfloat, libgcc and the hardware.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{references, workspace};

pub fn run(sh: &Shell) -> Result<()> {
    let folder = workspace::scratch(sh, "bench-core")?;
    let berkeley = softfloat_loops(
        sh,
        &references::berkeley("8086-SSE")?.join("libsoftfloat.a"),
        folder.join("berkeley.so"),
    )?;
    let native = folder.join("native.so");
    cmd!(sh, "gcc -O2 -march=native -fno-math-errno -fno-tree-vectorize -shared -fPIC -o {native} peers/bench/c/native.c -lm").run()?;
    let bench = workspace::peer(sh, "bench-core")?;
    Ok(cmd!(sh, "{bench} {berkeley} {native}").run()?)
}

/// Links the timed loops, compiled with Berkeley's header, to `archive`. Calls and variables are
/// bound as in a program, with no indirection.
fn softfloat_loops(sh: &Shell, archive: &Path, output: PathBuf) -> Result<PathBuf> {
    let include = references::berkeley_source()?.join("berkeley-softfloat-3/source/include");
    cmd!(
        sh,
        "gcc -O2 -DLITTLEENDIAN -DSOFTFLOAT_FAST_INT64 -I{include} -fPIE -shared -Wl,-Bsymbolic
         -o {output} peers/bench/c/softfloat.c {archive}"
    )
    .run()?;
    Ok(output)
}
