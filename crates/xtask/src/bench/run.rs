//! `anyfpu run` beside QEMU on compiled programs, as whole processes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::guests::{self, FpaCompiler, Gcc};
use crate::{tools, workspace};

/// Programs in `guests/fpa`, each with an argument that gives qemu-arm about a second of FPA work.
const PROGRAMS: [(&str, u32); 10] = [
    ("nbody", 2000),
    ("matrix", 3),
    ("gauss", 12),
    ("fft", 20),
    ("mandelbrot", 60),
    ("series", 7000),
    ("filter", 24000),
    ("sort", 12),
    ("raytrace", 32),
    ("operations", 20000),
];
const ROUNDS: usize = 3;
const START_UPS: usize = 100;

/// Runs a command to its end. Returns the seconds that it took, and its output.
fn time(command: &[&OsStr]) -> Result<(f64, Vec<u8>)> {
    let start = Instant::now();
    let output = Command::new(command[0]).args(&command[1..]).output()?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok((start.elapsed().as_secs_f64(), output.stdout))
}

/// Prints a table of the programs, which `build` makes, each doing `scale` times its usual work.
fn race(
    sh: &Shell,
    qemu: &[&str],
    scale: u32,
    build: impl Fn(&Path) -> Result<PathBuf>,
) -> Result<()> {
    let anyfpu = workspace::anyfpu(sh)?;
    tools::require(qemu[0], "qemu-user")?;
    let emulators = [
        qemu.iter().map(OsStr::new).collect(),
        vec![anyfpu.as_os_str(), "run".as_ref()],
    ];
    println!(
        "Whole processes beside {}; the least of {ROUNDS} interleaved rounds.",
        qemu[0]
    );
    println!("program     M instructions  FPU share  QEMU ms  anyfpu ms  ns each  ratio");
    let mut product = 1.0;
    for (name, work) in PROGRAMS {
        let program = build(&guests::source(&format!("fpa/{name}.c")))?;
        // The argument of these two is the side of a picture.
        let is_square = matches!(name, "mandelbrot" | "raytrace");
        let argument = (work * if is_square { scale.isqrt() } else { scale }).to_string();
        let mut best = [f64::INFINITY; 2];
        let mut expected = None;
        for _ in 0..ROUNDS {
            for (emulator, best) in emulators.iter().zip(&mut best) {
                let (seconds, output) =
                    time(&[&emulator[..], &[program.as_os_str(), argument.as_ref()]].concat())?;
                ensure!(
                    *expected.get_or_insert(output.clone()) == output,
                    "{name}: the emulators disagree"
                );
                *best = best.min(seconds);
            }
        }
        let stats = cmd!(sh, "{anyfpu} run --stats --json {program} {argument}").output()?;
        let stats: serde_json::Value = serde_json::from_slice(&stats.stderr)?;
        let all = stats["instructions"]
            .as_f64()
            .context("no instruction count")?;
        let float = stats["classes"]["floating-point"]
            .as_f64()
            .context("no FPU count")?;
        let [qemu, ours] = best;
        product *= qemu / ours;
        println!(
            "{name:<11}{:>15.1}{:>10.0}%{:>9.0}{:>11.1}{:>9.2}{:>7.1}",
            all / 1e6,
            100.0 * float / all,
            qemu * 1e3,
            ours * 1e3,
            ours * 1e9 / all,
            qemu / ours,
        );
    }
    println!(
        "geometric mean{:>58.2}",
        product.powf(1.0 / PROGRAMS.len() as f64)
    );
    Ok(())
}

pub fn m68k(sh: &Shell) -> Result<()> {
    let (gcc, program) = (
        Gcc::m68k()?,
        workspace::scratch(sh, "bench-run")?.join("m68k"),
    );
    race(sh, &["qemu-m68k", "-cpu", "m68020"], 4, |source| {
        gcc.build_portable(sh, source, &["-O2"], &program)?;
        Ok(program.clone())
    })
}

pub fn fpa(sh: &Shell) -> Result<()> {
    let compiler = FpaCompiler::new(sh, &workspace::scratch(sh, "bench-run")?)?;
    race(sh, &["qemu-arm"], 1, |source| compiler.build(sh, source))?;

    let (anyfpu, gnu_time) = (workspace::anyfpu(sh)?, tools::require("time", "time")?);
    let emulators = [
        vec![OsStr::new("qemu-arm")],
        vec![anyfpu.as_os_str(), "run".as_ref()],
    ];
    println!("\nA program that does next to nothing; the median of {START_UPS} runs.");
    let example = guests::source("fpa/raytrace");
    for (name, emulator) in ["qemu-arm", "anyfpu"].into_iter().zip(&emulators) {
        let command = &[&emulator[..], &[example.as_os_str(), "0".as_ref()]].concat();
        let mut times = (0..START_UPS)
            .map(|_| Ok(time(command)?.0))
            .collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        let kilobytes: f64 = cmd!(sh, "{gnu_time} -f %M {command...}")
            .read_stderr()?
            .parse()?;
        println!(
            "{name:<11}{:>6.1} ms{:>7.1} MB resident",
            times[START_UPS / 2] * 1e3,
            kilobytes * 1024.0 / 1e6
        );
    }
    Ok(())
}
