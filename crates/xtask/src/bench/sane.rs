//! SANE's typed calls and traps, beside Berkeley SoftFloat and glibc's `long double`.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{dist, workspace};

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
    dist::c_api(sh, &folder)?;
    let ours = folder.join("ours.so");
    cmd!(
        sh,
        "gcc -O2 -I{folder}/include -shared -fPIC -Wl,-Bsymbolic -o {ours} peers/bench/c/sane_api.c
         {folder}/lib/libanyfpu.a -lm"
    )
    .run()?;
    let bench = workspace::peer(sh, "bench-sane")?;
    Ok(cmd!(sh, "{bench} {berkeley} {glibc} {ours}").run()?)
}
