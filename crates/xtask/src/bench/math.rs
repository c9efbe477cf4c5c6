//! The elementary functions beside glibc's `long double` ones and MPFR's.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

pub fn run(sh: &Shell) -> Result<()> {
    let loops = workspace::scratch(sh, "bench-math")?.join("loops.so");
    cmd!(
        sh,
        "gcc -O2 -fno-math-errno -shared -fPIC -o {loops} peers/math/c/loops.c -lmpfr -lm"
    )
    .run()?;
    let bench = workspace::peer(sh, "bench-math")?;
    Ok(cmd!(sh, "{bench} {loops}").run()?)
}
