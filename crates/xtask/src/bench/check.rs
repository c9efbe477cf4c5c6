//! `anyfpu inspect` beside `readelf -A`, and `anyfpu check` of a static program, as whole processes.

use std::time::Instant;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{tools, workspace};

const TOOLCHAIN: &str = "/usr/lib/arm-none-eabi /usr/lib/gcc/arm-none-eabi";
const ROUNDS: usize = 3;

/// Prints the least time of a shell command, and its peak memory.
fn time(sh: &Shell, label: &str, command: &str) -> Result<f64> {
    let (gnu_time, script) = (
        tools::require("time", "time")?,
        format!("{command} >/dev/null 2>&1"),
    );
    let (mut best, mut kilobytes) = (f64::INFINITY, 0.0);
    for _ in 0..ROUNDS {
        let start = Instant::now();
        kilobytes = cmd!(sh, "{gnu_time} -f %M sh -c {script}")
            .read_stderr()?
            .parse()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!(
        "{label:<40}{:>8.0} ms{:>6.0} MB resident",
        best * 1e3,
        kilobytes * 1024.0 / 1e6
    );
    Ok(best)
}

pub fn run(sh: &Shell) -> Result<()> {
    let anyfpu = workspace::anyfpu(sh)?.display().to_string();
    let _folder = sh.push_dir(workspace::scratch(sh, "bench-check")?);
    let files = format!("$(find {TOOLCHAIN} -type f -name '*.[ao]')");
    let readelf = time(sh, "readelf -A", &format!("readelf -A {files}"))?;
    let inspect = time(sh, "inspect", &format!("{anyfpu} inspect {TOOLCHAIN}"))?;
    println!("inspect is {:.1} times as fast", readelf / inspect);
    time(
        sh,
        "inspect, ten times over",
        &format!("{anyfpu} inspect {}", [TOOLCHAIN; 10].join(" ")),
    )?;

    sh.write_file(
        "main.c",
        "#include <stdio.h>\nint main(int n) { printf(\"%g\", n * 2.5); }\n",
    )?;
    // 27,000 functions like this one have about seven times the code of the static program.
    let function = |n: usize| {
        format!(
            "f{n}: push {{r4, lr}}\n{}bl f{}\npop {{r4, pc}}\n.type f{n}, %function\n",
            "cmp r0, r1\nbeq 1f\nvadd.f64 d0, d0, d1\n1: ldr r1, [r0]\n".repeat(8),
            n / 2
        )
    };
    sh.write_file(
        "more.s",
        format!(
            ".syntax unified\n.thumb\n{}",
            String::from_iter((0..27_000).map(function))
        ),
    )?;
    cmd!(
        sh,
        "arm-linux-gnueabihf-gcc -w -O2 -static main.c -o static"
    )
    .output()?;
    cmd!(
        sh,
        "arm-linux-gnueabihf-gcc -w -O2 -static main.c more.s -o large"
    )
    .output()?;
    cmd!(sh, "arm-linux-gnueabihf-strip static -o stripped").output()?;
    for program in ["static", "stripped", "large"] {
        let size = sh.current_dir().join(program).metadata()?.len() / 1000;
        time(
            sh,
            &format!("check --cpu, {program} ({size} kB)"),
            &format!("{anyfpu} check --cpu cortex-a9 {program}"),
        )?;
    }
    Ok(())
}
