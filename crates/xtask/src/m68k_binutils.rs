//! GNU binutils for the 68000 family.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::references::quietly;
use crate::tools::require;

/// The path of `program`, such as `objdump`.
pub fn tool(program: &str) -> Result<PathBuf> {
    require(
        &format!("m68k-linux-gnu-{program}"),
        "binutils-m68k-linux-gnu",
    )
}

/// Assembles `source`, whose registers need no `%`, to `name.o` in the shell's folder.
pub fn assemble(sh: &Shell, source: &str, name: &str) -> Result<()> {
    let assembler = tool("as")?;
    sh.write_file(format!("{name}.s"), source)?;
    quietly(cmd!(
        sh,
        "{assembler} -m68040 --register-prefix-optional -o {name}.o {name}.s"
    ))
}

/// Makes the Linux program `name`, which runs `source` and then exits.
pub fn program(sh: &Shell, source: &str, name: &str) -> Result<()> {
    let whole =
        format!(".globl _start\n_start:\n{source}\n.text\nmoveq #1,d0\nmoveq #0,d1\ntrap #0\n");
    assemble(sh, &whole, name)?;
    let linker = tool("ld")?;
    quietly(cmd!(sh, "{linker} -o {name} {name}.o"))
}
