//! `anyfpu run` beside `qemu-arm` on compiled FPA programs, as whole processes.

use std::ffi::OsStr;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::guests::{self, FpaCompiler};
use crate::{tools, workspace};

/// Programs in `guests/fpa`, each with an argument that gives QEMU about a second of work.
const PROGRAMS: [(&str, &str); 10] = [
    ("nbody", "2000"),
    ("matrix", "3"),
    ("gauss", "12"),
    ("fft", "20"),
    ("mandelbrot", "60"),
    ("series", "7000"),
    ("filter", "24000"),
    ("sort", "12"),
    ("raytrace", "32"),
    ("operations", "20000"),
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

pub fn run(sh: &Shell) -> Result<()> {
    let (anyfpu, qemu) = (
        workspace::anyfpu(sh)?,
        tools::require("qemu-arm", "qemu-user")?,
    );
    let gnu_time = tools::require("time", "time")?;
    let compiler = FpaCompiler::new(sh, &workspace::scratch(sh, "bench-run")?)?;
    let ours = |fpu: &'static str| {
        vec![
            anyfpu.as_os_str(),
            "run".as_ref(),
            "--fpu".as_ref(),
            fpu.as_ref(),
        ]
    };
    let emulators = [vec![qemu.as_os_str()], ours("fpa11"), ours("nwfpe")];

    println!("Whole processes; the least of {ROUNDS} interleaved rounds.");
    println!(
        "program     M instructions  FPA share  qemu-arm ms  fpa11 ms  ns each  ratio  nwfpe ratio"
    );
    for (name, argument) in PROGRAMS {
        let program = compiler.build(sh, &guests::source(&format!("fpa/{name}.c")))?;
        let mut best = [f64::INFINITY; 3];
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
            .context("no FPA count")?;
        let [qemu, fpa11, nwfpe] = best;
        println!(
            "{name:<11}{:>15.1}{:>10.0}%{:>13.0}{:>10.1}{:>9.2}{:>7.1}{:>13.1}",
            all / 1e6,
            100.0 * float / all,
            qemu * 1e3,
            fpa11 * 1e3,
            fpa11 * 1e9 / all,
            qemu / fpa11,
            qemu / nwfpe
        );
    }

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
