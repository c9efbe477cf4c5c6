//! libfloat's archives, as `cargo xtask rt` makes them.

pub mod cases;
pub mod link;
pub mod programs;

use anyhow::Result;
use xshell::{Cmd, Shell};

use crate::rt::targets::Target;
use crate::{guests, tools};

/// GCC, set to link a program that runs under QEMU's Linux emulation. ARM gets newlib. For RISC-V,
/// whose C library is a gigabyte to install, there are only newlib's headers and a few functions.
fn linux_gcc<'a>(sh: &'a Shell, target: &Target) -> Result<Cmd<'a>> {
    tools::require_file(
        "/usr/lib/arm-none-eabi/newlib/libc.a",
        "libnewlib-arm-none-eabi",
    )?;
    let gcc = target.gcc(sh)?.arg(guests::source("rt/start.S"));
    Ok(match target.is_arm() {
        true => gcc.args(["-nostartfiles", "--specs=nosys.specs"]),
        false => (gcc.args([
            "-nostdlib",
            "-ffunction-sections",
            "-isystem",
            "/usr/include/newlib",
        ]))
        .args(["lib/torture.c", "rt/libm.c"].map(guests::source)),
    })
}
