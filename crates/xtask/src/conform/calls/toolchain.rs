//! `anyfpu toolchain` finds no fault with stock compilers.

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::conform::mismatches::Mismatches;
use crate::suite::Depth;
use crate::tools::require;
use crate::workspace;

const TRIPLES: [&str; 5] = [
    "arm-none-eabi",
    "arm-linux-gnueabi",
    "arm-linux-gnueabihf",
    "m68k-linux-gnu",
    "aarch64-linux-gnu",
];

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let anyfpu = workspace::anyfpu(sh)?;
    let examine = |compiler: &str, flags: &[String]| -> Result<Value> {
        let report = cmd!(sh, "{anyfpu} toolchain --json {compiler} {flags...}")
            .quiet()
            .ignore_status()
            .read()?;
        serde_json::from_str(&report).with_context(|| format!("no report for {compiler} {flags:?}"))
    };
    let mut sound = Mismatches::default();
    for triple in TRIPLES {
        let compiler = format!("{triple}-gcc");
        require(&compiler, &format!("gcc-{triple}"))?;
        // Each line is as `thumb/v6-m/nofp;@mthumb@march=armv6s-m@mfloat-abi=soft`.
        for line in cmd!(sh, "{compiler} -print-multi-lib")
            .quiet()
            .read()?
            .lines()
        {
            let (folder, flags) = line.split_once(';').context("no multilib")?;
            let flags = Vec::from_iter(flags.split('@').skip(1).map(|flag| format!("-{flag}")));
            let report = examine(&compiler, &flags)?;
            let is_right = report["verdict"] == "sound"
                && report["multilib"] == folder
                && report["libraries"][1].is_object();
            sound.check(is_right, || format!("{compiler} {flags:?}: {report:#}"));
        }
    }
    if depth == Depth::Full {
        let compiler = "arm-none-eabi-gcc";
        let complaint = cmd!(sh, "{compiler} -mcpu=? -E -")
            .quiet()
            .env("LC_ALL", "C")
            .ignore_status()
            .read_stderr()?;
        let cpus = complaint
            .lines()
            .find_map(|line| line.split_once("valid arguments are: "));
        for cpu in cpus.context("GCC lists no CPUs")?.1.split(' ') {
            let report = examine(
                compiler,
                &[format!("-mcpu={cpu}"), "-mfloat-abi=softfp".into()],
            )?;
            let problems = report["problems"].as_array().context("no problems")?;
            sound.check(
                problems.iter().all(|it| it["kind"] != "impossible-fpu"),
                || format!("{cpu}: {problems:?}"),
            );
        }
    }
    sound.finish("stock settings are found sound")
}
