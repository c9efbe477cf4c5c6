//! The 68881 alone, beside the `m68k` crate's FPU and `qemu-m68k`.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{m68k_binutils, tools, workspace};

pub fn run(sh: &Shell) -> Result<()> {
    let qemu = tools::require("qemu-m68k", "qemu-user")?;
    let bench = workspace::peer(sh, "bench-68881")?;
    let source = sh.read_file("peers/m68881/loop.s")?;
    sh.change_dir(workspace::scratch(sh, "bench-68881")?);
    m68k_binutils::program(sh, &source, "loop")?;
    Ok(cmd!(sh, "{bench} {qemu} -cpu m68020 loop").quiet().run()?)
}
