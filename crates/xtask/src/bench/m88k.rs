//! The 88100's FPU alone, and `anyfpu asm` and `anyfpu link` as whole processes.

use std::fmt::Write;
use std::time::Instant;

use anyhow::Result;
use testkit::Rng;
use xshell::{Cmd, Shell, cmd};

use crate::workspace;

const ROUNDS: usize = 5;

pub fn fpu(sh: &Shell) -> Result<()> {
    Ok(cmd!(
        sh,
        "cargo bench --quiet --package anyfpu-m88k --bench m88100"
    )
    .run()?)
}

pub fn tools(sh: &Shell) -> Result<()> {
    let anyfpu = &workspace::anyfpu(sh)?;
    sh.change_dir(workspace::scratch(sh, "bench-link")?);
    println!("Milliseconds, the least of {ROUNDS} runs. The target: 100,000 link in under 1,000.");
    println!("program    references     asm    link  --order  repaired");
    for (name, source) in [
        ("straight", straight as fn(usize) -> String),
        ("tangled", tangled),
    ] {
        for count in [100_000, 1_000_000] {
            sh.write_file("far.s", source(count))?;
            let asm = time(&cmd!(sh, "{anyfpu} asm far.s -o far.o"))?;
            let link = cmd!(sh, "{anyfpu} link far.o -o far --json");
            let report: serde_json::Value = serde_json::from_str(&link.read()?)?;
            let (plain, ordered) = (time(&link)?, time(&link.args(["--order", "references"]))?);
            println!(
                "{name:10}{count:11}{asm:8.0}{plain:8.0}{ordered:9.0}{:>10}",
                report["branches_repaired"].to_string()
            );
        }
    }
    Ok(())
}

fn time(command: &Cmd) -> Result<f64> {
    (0..ROUNDS).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        command.read()?;
        Ok(best.min(start.elapsed().as_secs_f64() * 1e3))
    })
}

/// Stores into one array, beyond the base registers' reach.
fn straight(count: usize) -> String {
    let stores = (0..count).map(|n| format!("\tst.b\tr20,r0,_array+{}\n", 200_000 + 7 * n));
    format!(
        "\tglobal\t_main\n_main:\n{}\tjmp\tr1\n\tcomm\t_array,8000000\n",
        String::from_iter(stores)
    )
}

/// Far references to a symbol for every ten, some indexed and some in delay slots. Every fourth has
/// a label and a branch, and those lead near the limit of their reach, so that repairs cascade.
fn tangled(count: usize) -> String {
    let rng = &mut Rng::new(1);
    let (mut source, labels) = (
        String::from("global _main\ncomm near,0x30000\n_main:\n"),
        count / 4,
    );
    for n in 0..count {
        if n % 4 == 0 {
            let target = (n / 4 + rng.range(2800..=3400) as usize).min(labels);
            let _ = writeln!(
                source,
                "L{}: bcnd{} ne0,r2,L{target}",
                n / 4,
                rng.pick(&["", ".n"])
            );
        }
        let _ = writeln!(
            source,
            "ld r2,r{},v{}",
            rng.pick(&[0, 0, 0, 3]),
            rng.below(count as u64 / 10)
        );
    }
    source.extend((0..count / 10).map(|n| format!("comm v{n},64\n")));
    source + &format!("L{labels}: jmp r1\n")
}
