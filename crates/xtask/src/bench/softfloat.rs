//! The drop-in beside Berkeley SoftFloat, both called from the same C.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{dist, references, workspace};

pub fn run(sh: &Shell) -> Result<()> {
    let folder = workspace::scratch(sh, "bench-softfloat")?;
    let berkeley = berkeley_loops(sh, &folder)?;
    dist::softfloat(sh, &dist::SoftFloat::default(), &folder)?;
    let ours = loops(
        sh,
        &folder.join("lib/libsoftfloat.a"),
        folder.join("ours.so"),
    )?;
    let bench = workspace::peer(sh, "bench-softfloat")?;
    Ok(cmd!(sh, "{bench} {berkeley} {ours}").run()?)
}

/// Builds, in `folder`, the timed loops over stock Berkeley SoftFloat.
pub fn berkeley_loops(sh: &Shell, folder: &Path) -> Result<PathBuf> {
    let archive = references::berkeley("8086-SSE")?.join("libsoftfloat.a");
    loops(sh, &archive, folder.join("berkeley.so"))
}

/// Links the timed loops, compiled with Berkeley's header, to `archive`. Calls and variables are
/// bound as in a program, with no indirection.
fn loops(sh: &Shell, archive: &Path, output: PathBuf) -> Result<PathBuf> {
    let include = references::berkeley_source()?.join("berkeley-softfloat-3/source/include");
    cmd!(
        sh,
        "gcc -O2 -DLITTLEENDIAN -DSOFTFLOAT_FAST_INT64 -I{include} -fPIE -shared -Wl,-Bsymbolic
         -o {output} peers/bench/c/softfloat.c {archive}"
    )
    .run()?;
    Ok(output)
}
