//! `anyfpu run` beside GXemul on the 88100's loops, as whole processes.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::gxemul::Emulator;
use crate::{guests, workspace};

/// The routines of `guests/m88k/loops.s`, their counts, and whether they are floating-point.
const LOOPS: [(&str, u32, bool); 8] = [
    ("daxpy", 2000, true),
    ("horner", 1_000_000, true),
    ("newton", 60_000, true),
    ("logistic", 1_500_000, true),
    ("sieve", 200, false),
    ("crc", 1_500_000, false),
    ("fibonacci", 34, false),
    ("sort", 14_000, false),
];
const ROUNDS: usize = 3;

/// The least seconds that GXemul and we take over `body`, and whether the two print the same.
fn race(sh: &Shell, body: &str) -> Result<([f64; 2], bool)> {
    let loops = sh.read_file(guests::source("m88k/loops.s"))?;
    let [theirs, ours] = Emulator::BOTH.map(|emulator| emulator.build(sh, body, &loops));
    let (programs, mut best, mut agree) = ([theirs?, ours?], [f64::INFINITY; 2], true);
    for _ in 0..ROUNDS {
        let (theirs, ours) = (programs[0].run(sh)?, programs[1].run(sh)?);
        ensure!(
            [theirs.1.len(), ours.1.len()] == [1, 1],
            "{body} did not finish: {theirs:?}"
        );
        best = [best[0].min(theirs.0), best[1].min(ours.0)];
        agree &= theirs.1 == ours.1;
    }
    Ok((best, agree))
}

pub fn run(sh: &Shell) -> Result<()> {
    let anyfpu = workspace::anyfpu(sh)?;
    let _built = sh.push_env("ANYFPU_PROGRAM", &anyfpu);
    sh.change_dir(workspace::scratch(sh, "bench-run-m88k")?);
    let ([their_start, our_start], _) = race(sh, "bsr show")?;
    println!(
        "The least of {ROUNDS} interleaved rounds, less start-up: {:.0} ms for GXemul, {:.0} for anyfpu.",
        their_start * 1e3,
        our_start * 1e3
    );
    println!(
        "loop        M instructions  GXemul ms  anyfpu ms  ns each  ratio  ns each with --stats"
    );
    for (name, count, is_float) in LOOPS {
        let ([theirs, ours], agree) = race(sh, &format!("or r2,r0,{count}\nbsr {name}\nbsr show"))?;
        // GXemul's floating point truncates.
        ensure!(agree || is_float, "{name}: the emulators disagree");
        let start = std::time::Instant::now();
        let stats = cmd!(sh, "{anyfpu} run --stats --json program1").output()?;
        let counted = start.elapsed().as_secs_f64();
        let stats: serde_json::Value = serde_json::from_slice(&stats.stderr)?;
        let all = stats["instructions"]
            .as_f64()
            .context("no instruction count")?;
        let (theirs, ours) = (theirs - their_start, ours - our_start);
        println!(
            "{name:<11}{:>15.1}{:>11.0}{:>11.1}{:>9.2}{:>7.1}{:>22.1}",
            all / 1e6,
            theirs * 1e3,
            ours * 1e3,
            ours * 1e9 / all,
            theirs / ours,
            counted * 1e9 / all,
        );
    }
    Ok(())
}
