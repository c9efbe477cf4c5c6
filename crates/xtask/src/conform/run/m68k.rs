//! Programs on Debian's m68k C library.

use anyhow::{Result, ensure};
use xshell::Shell;

use super::programs::{run_afresh, sources};
use super::{Emulator, compare};
use crate::guests::{self, Gcc};
use crate::suite::Depth;
use crate::workspace;

const STRICT: [&str; 3] = ["-O2", "-Wall", "-Werror"];

pub fn run(sh: &Shell, _: Depth) -> Result<()> {
    let (gcc, folder) = (Gcc::m68k()?, workspace::scratch(sh, "run-m68k")?);
    let program = folder.join("program");
    let ours = Emulator::ours(sh)?.with(&["--sysroot", gcc.sysroot]);
    let qemu = Emulator::qemu("qemu-m68k")?.with(&["-L", gcc.sysroot]);
    let run = |emulator: &Emulator| run_afresh(sh, emulator, &program, &[]);
    let build = |gcc: &Gcc, name: &str, linking: &str| {
        let options = [&STRICT[..], &[linking]].concat();
        gcc.build(sh, &guests::source(name), &options, &program)
    };

    for (source, chip) in sources(sh, "fpa")?
        .iter()
        .zip(["68020", "68040"].iter().cycle())
    {
        gcc.build_portable(sh, source, &["-O2", &format!("-m{chip}")], &program)?;
        let expected = run(&qemu.with(&["-cpu", &format!("m{chip}")]))?;
        let what = format!(
            "{chip} {}",
            source.file_name().unwrap_or_default().display()
        );
        compare(&what, &run(&ours.with(&["--cpu", chip]))?, &expected)?;
    }

    for (name, linking) in [
        ("attributes", "-pie"),
        ("memory", "-static"),
        ("signals", "-static"),
    ] {
        build(&gcc, &format!("glibc/{name}.c"), linking)?;
        compare(name, &run(&ours)?, &run(&qemu)?)?;
    }
    // qemu-m68k 7.2 crashes on this one.
    build(&Gcc::armel()?, "glibc/files.c", "-static")?;
    let expected = run(&Emulator::qemu("qemu-arm")?)?;
    build(&gcc, "glibc/files.c", "-static")?;
    compare("files", &run(&ours)?, &expected)?;

    let prints = |fpu: &str, line: &str| {
        let output = run(&ours.with(&["--fpu", fpu]))?;
        ensure!(
            output.status.success() && output.stdout == line.as_bytes(),
            "--fpu {fpu}: {output:?}"
        );
        Ok(())
    };
    build(&gcc, "m68k/probe.c", "-static")?;
    prints("none", "no FPU\n")?;
    prints("68882", "a coprocessor\n")?;
    prints("68040", "a 68040\n")?;
    build(&gcc, "m68k/traps.c", "-static")?;
    ["68881", "68882", "68040"]
        .iter()
        .try_for_each(|fpu| prints(fpu, "as expected\n"))
}
