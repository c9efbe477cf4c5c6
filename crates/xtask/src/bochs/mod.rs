//! Running a Linux program under Bochs, for the sake of AVX-512, which QEMU does not emulate.
//!
//! There is no kernel: `firmware.s` loads the program from the disk and answers its system calls.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::references::quietly;
use crate::tools::{require, require_file};

const CONFIGURATION: &str = "\
cpu: model=tigerlake, ips=10000000, reset_on_triple_fault=0
memory: guest=1024, host=1024
romimage: file=firmware.rom
ata0-master: type=disk, path=disk, mode=flat
port_e9_hack: enabled=1
display_library: term
speaker: enabled=0
sound: driver=dummy
log: bochs.log
panic: action=fatal
";

/// What the firmware prints if the program's exit status is 0.
const SUCCESS: &str = "The program exited with status 0.";

/// Bochs takes only disks of whole cylinders: 16 heads and 63 sectors.
const CYLINDER: usize = 16 * 63 * SECTOR;
const SECTOR: usize = 512;

/// Runs a static position-independent x86-64 `program`, shows its output, and fails unless it
/// succeeds. It gets one thread and no files. The machine's own files go in the shell's folder.
pub fn run(sh: &Shell, program: &Path, args: &[&str], variables: &[(&str, &str)]) -> Result<()> {
    let bochs = require("bochs-bin", "bochs bochs-term vgabios")?;
    require_file(
        "/usr/lib/x86_64-linux-gnu/bochs/plugins/libbx_term_gui.so",
        "bochs-term",
    )?;
    require("objcopy", "binutils")?;

    quietly(cmd!(sh, "objcopy --strip-all {program} disk"))?;
    let mut disk = sh.read_binary_file("disk")?;
    let sectors = format!("SECTORS={}", disk.len().div_ceil(SECTOR));
    disk.resize(disk.len().next_multiple_of(CYLINDER), 0);
    sh.write_file("disk", disk)?;

    let mut arguments = format!(".quad {}\nstring program\n", 1 + args.len());
    for arg in args {
        writeln!(arguments, "string {arg:?}")?;
    }
    arguments += ".quad 0\n";
    for (name, value) in variables {
        writeln!(arguments, "string {:?}", format!("{name}={value}"))?;
    }
    sh.write_file("arguments.s", arguments + ".quad 0\n")?;
    sh.write_file("firmware.s", include_str!("firmware.s"))?;
    quietly(cmd!(sh, "as --defsym {sectors} firmware.s -o firmware.o"))?;
    quietly(cmd!(
        sh,
        "objcopy -O binary -j .text firmware.o firmware.rom"
    ))?;

    sh.write_file("bochsrc", CONFIGURATION)?;
    // Debian's Bochs starts in its debugger, and returns there when the machine stops.
    sh.write_file("debugger", "continue\nquit\n")?;
    // Bochs ignores gentler signals.
    let output = cmd!(
        sh,
        "timeout --signal=KILL 30m {bochs} -q -f bochsrc -rc debugger"
    )
    .env("TERM", "dumb")
    .ignore_status()
    .output()?;
    let console = String::from_utf8_lossy(&output.stdout);
    let is_from_bochs = |line: &&str| line.starts_with("(0)") || line.starts_with("Next at");
    for line in console.lines().skip_while(|line| !is_from_bochs(line)) {
        if !is_from_bochs(&line) {
            println!("{line}");
        }
    }
    let log = sh.current_dir().join("bochs.log");
    ensure!(
        console.contains(SUCCESS),
        "the program failed under Bochs; see {}",
        log.display()
    );
    Ok(())
}
