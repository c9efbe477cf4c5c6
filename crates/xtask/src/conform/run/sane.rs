//! A program that calls SANE, which must print the same with an FPU and without one.

use anyhow::Result;
use xshell::{Shell, cmd};

use super::{Emulator, compare};
use crate::guests::{self, Gcc};
use crate::suite::Depth;
use crate::workspace;

pub fn run(sh: &Shell, _: Depth) -> Result<()> {
    let [source, text] = ["m68k/sane.c", "m68k/sane.txt"].map(guests::source);
    let program = workspace::scratch(sh, "run-sane")?.join("sane");
    let options = "-O1 -Wall -Werror -msoft-float -ffreestanding -nostdlib -static";
    Gcc::m68k()?.build(sh, &source, &Vec::from_iter(options.split(' ')), &program)?;
    let (ours, expected) = (Emulator::ours(sh)?, cmd!(sh, "cat {text}").output()?);
    for fpu in ["68881", "68040", "none"] {
        let output = ours.with(&["--fpu", fpu]).run(sh, &program, &[])?;
        compare(&format!("--fpu {fpu}"), &output, &expected)?;
    }
    Ok(())
}
