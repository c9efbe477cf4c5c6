//! The VFP model alone, and whole armhf programs under `anyfpu run` beside `qemu-arm`.

use std::time::Instant;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::guests::{VFP_PROGRAMS, VFP_ROUNDINGS, build_for_vfp};
use crate::{tools, workspace};

const ROUNDS: usize = 3;

pub fn model(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo bench --quiet --package anyfpu-arm --bench vfp").run()?)
}

pub fn programs(sh: &Shell) -> Result<()> {
    let (anyfpu, qemu) = (
        workspace::anyfpu(sh)?,
        tools::require("qemu-arm", "qemu-user")?,
    );
    sh.change_dir(workspace::scratch(sh, "bench-vfp")?);
    println!("Whole processes; the least of {ROUNDS} interleaved rounds.");
    println!("Each cell is qemu-arm's milliseconds, ours, and the ratio.");
    println!(
        "{:16}{}",
        "",
        VFP_ROUNDINGS.map(|mode| format!("{mode:>20}")).concat()
    );
    for (name, size) in VFP_PROGRAMS {
        let (program, size) = (build_for_vfp(sh, name, &[])?, size.to_string());
        print!("{name:16}");
        for mode in VFP_ROUNDINGS {
            let commands = [
                cmd!(sh, "{qemu} {program} {size}"),
                cmd!(sh, "{anyfpu} run {program} {size}"),
            ];
            let commands = commands.map(|command| command.env("ROUNDING", mode));
            let (mut best, mut expected) = ([f64::INFINITY; 2], None);
            for (index, command) in commands.iter().enumerate().cycle().take(2 * ROUNDS) {
                let start = Instant::now();
                let output = command.read()?;
                best[index] = best[index].min(start.elapsed().as_secs_f64() * 1e3);
                ensure!(
                    *expected.get_or_insert(output.clone()) == output,
                    "{name}: the emulators disagree"
                );
            }
            let [theirs, ours] = best;
            print!("{theirs:8.0}{ours:6.0}{:6.2}", theirs / ours);
        }
        println!();
    }
    Ok(())
}
