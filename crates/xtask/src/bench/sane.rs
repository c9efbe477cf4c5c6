//! SANE's typed calls and traps, beside Berkeley SoftFloat and glibc's `long double`.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

pub fn run(sh: &Shell) -> Result<()> {
    let folder = workspace::scratch(sh, "bench-sane")?;
    let (berkeley, glibc) = (
        super::softfloat::berkeley_loops(sh, &folder)?,
        folder.join("glibc.so"),
    );
    cmd!(
        sh,
        "gcc -O2 -fno-math-errno -shared -fPIC -o {glibc} peers/bench/c/sane.c -lm"
    )
    .run()?;
    let bench = workspace::peer(sh, "bench-sane")?;
    Ok(cmd!(sh, "{bench} {berkeley} {glibc}").run()?)
}
