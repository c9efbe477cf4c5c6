//! The installed cross compilers' own libraries, in which nothing may be found wrong.

use anyhow::{Result, ensure};
use xshell::Shell;

use super::{excerpt, report};
use crate::suite::Depth;
use crate::{tools, workspace};

/// Each sysroot, with the least hardware that Debian builds it for.
const SYSROOTS: [(&str, &str); 3] = [
    ("/usr/arm-linux-gnueabihf", "--cpu armv7-a --fpu vfpv3-d16"),
    ("/usr/arm-linux-gnueabi", "--cpu armv5te --fpu none"),
    ("/usr/m68k-linux-gnu", "--cpu 68020 --fpu 68881"),
];
const NEWLIB: &str = "/usr/lib/arm-none-eabi";
const MULTILIBS: [(&str, &str); 3] = [
    ("thumb/v7-a+simd/hard", "cortex-a9"),
    ("thumb/v6-m/nofp", "cortex-m0"),
    ("thumb/v7e-m+fp/hard", "cortex-m4"),
];
const COMPILERS: &str = "/usr/lib/gcc-cross /usr/lib/gcc/arm-none-eabi";

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let anyfpu = workspace::anyfpu(sh)?;
    tools::require_file(NEWLIB, "libnewlib-arm-none-eabi")?;
    let mut commands = Vec::new();
    for (root, board) in SYSROOTS {
        commands.push(format!("check {root}/lib/libc.a {root}/lib/libm.a"));
        commands.push(format!(
            "check {board} --sysroot {root} {root}/lib/libm.so.6 {root}/lib/libgomp.so.1"
        ));
    }
    commands.extend(MULTILIBS.map(|(folder, cpu)| {
        format!("check --cpu {cpu} {NEWLIB}/lib/{folder}/libc.a {NEWLIB}/lib/{folder}/libm.a")
    }));
    let trees = SYSROOTS
        .iter()
        .map(|it| it.0)
        .chain([NEWLIB])
        .chain(COMPILERS.split(' '));
    commands.extend(trees.clone().map(|tree| format!("inspect {tree}")));
    commands.extend(
        trees
            .filter(|_| depth == Depth::Full)
            .map(|tree| format!("check {tree}")),
    );
    let mut failures = Vec::new();
    for command in &commands {
        let (status, report) = report(sh, &anyfpu, command)?;
        let outlier = &report["outliers"][0];
        failures.extend(
            (status != 0 || !outlier.is_null())
                .then(|| format!("{command}: {status} {outlier}{}", excerpt(&report))),
        );
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{} commands find nothing wrong", commands.len());
    Ok(())
}
