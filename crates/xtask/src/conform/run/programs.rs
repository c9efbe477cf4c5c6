//! The C programs in `guests/`, which must print the same under `anyfpu run` as elsewhere.

use std::path::PathBuf;
use std::process::Output;

use anyhow::{Result, bail, ensure};
use xshell::{Shell, cmd};

use super::Emulator;
use crate::guests::{self, FpaCompiler};
use crate::suite::Depth;
use crate::workspace;

fn sources(sh: &Shell, folder: &str) -> Result<Vec<PathBuf>> {
    let mut files = sh.read_dir(guests::source(folder))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    ensure!(!files.is_empty(), "guests/{folder} has no programs");
    Ok(files)
}

fn compare(what: &str, ours: &Output, reference: &Output) -> Result<()> {
    let [ours_text, reference_text] =
        [ours, reference].map(|output| String::from_utf8_lossy(&output.stdout));
    ensure!(
        !reference_text.is_empty(),
        "{what}: the reference printed nothing ({})",
        reference.status
    );
    let differences: Vec<_> = ours_text
        .lines()
        .zip(reference_text.lines())
        .filter(|(a, b)| a != b)
        .take(10)
        .collect();
    if ours.stdout != reference.stdout || ours.status != reference.status {
        let message = String::from_utf8_lossy(&ours.stderr);
        bail!(
            "{what}: ours ({}) and the reference ({}) differ: {differences:#?}\n{message}",
            ours.status,
            reference.status
        );
    }
    eprintln!("{what}: {} lines agree", reference_text.lines().count());
    Ok(())
}

pub fn fpa(sh: &Shell, _: Depth) -> Result<()> {
    let compiler = FpaCompiler::new(sh, &workspace::scratch(sh, "run-fpa")?)?;
    let emulators = [Emulator::ours(sh, "fpa11")?, Emulator::ours(sh, "nwfpe")?];
    for source in sources(sh, "fpa")? {
        let program = compiler.build(sh, &source)?;
        let (native, committed) = (program.with_extension("host"), source.with_extension(""));
        if committed.exists() {
            let is_current = sh.read_binary_file(&committed)? == sh.read_binary_file(&program)?;
            ensure!(
                is_current,
                "{} is out of date; run: cargo xtask guests",
                committed.display()
            );
        }
        guests::build_for_host(sh, &source, &native)?;
        let expected = cmd!(sh, "{native}").output()?;
        for emulator in &emulators {
            let what = format!(
                "{} {}",
                emulator.options.join(" "),
                program.file_name().unwrap_or_default().display()
            );
            compare(&what, &emulator.run(sh, &program)?, &expected)?;
        }
    }
    Ok(())
}

pub fn glibc(sh: &Shell, _: Depth) -> Result<()> {
    let folder = workspace::scratch(sh, "run-glibc")?;
    let (ours, qemu) = (Emulator::ours(sh, "fpa11")?, Emulator::qemu("qemu-arm")?);
    for source in sources(sh, "glibc")? {
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        let program = folder.join(&*name);
        guests::build_with_glibc(
            sh,
            &source,
            &["-O2", "-Wall", "-Werror", "-Wl,--no-warn-execstack"],
            &program,
        )?;
        // Each run starts in an empty folder.
        let run = |emulator: &Emulator| {
            let _folder = sh.push_dir(workspace::scratch(sh, "run-glibc/current")?);
            emulator.run(sh, &program)
        };
        compare(&name, &run(&ours)?, &run(&qemu)?)?;
    }
    Ok(())
}
