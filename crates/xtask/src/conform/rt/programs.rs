//! GCC's self-checking `ieee` programs, linked with the archives.
//!
//! A few need an option or a library function that is lacking. So the rule is that what passes with
//! libgcc must pass with ours.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::linux_gcc;
use crate::rt::targets::{self, Target};
use crate::suite::Depth;
use crate::{references, rt, tools, workspace};

#[derive(Clone, Copy, Debug)]
enum Runner {
    Qemu,
    Anyfpu,
}

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let mut sources = sh.read_dir(references::gcc_torture()?.join("ieee"))?;
    sources.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    let (folder, anyfpu) = (workspace::scratch(sh, "rt-gcc")?, workspace::anyfpu(sh)?);
    let count = targets::c_targets().count();
    for (turn, target) in targets::c_targets().enumerate() {
        let archive = rt::build(sh, target)?;
        let program = Program {
            sh,
            target,
            anyfpu: &anyfpu,
            path: folder.join(target.name),
        };
        let runners = &[Runner::Qemu, Runner::Anyfpu][..if target.is_arm() { 2 } else { 1 }];
        let (mut passed, mut left_out) = (0, Vec::new());
        for (index, source) in sources.iter().enumerate() {
            if depth == Depth::Quick && index % count != turn {
                continue;
            }
            for &runner in runners {
                let Err(error) = program.check(source, Some(&archive), runner) else {
                    passed += 1;
                    continue;
                };
                let name = source.file_stem().unwrap_or_default().display();
                let passes_with_libgcc = program.check(source, None, runner).is_ok();
                ensure!(
                    !passes_with_libgcc,
                    "{name} fails on {} under {runner:?}: {error}",
                    target.name
                );
                left_out.push(format!("{name} ({runner:?})"));
            }
        }
        eprintln!(
            "{}: {passed} runs pass; these fail with libgcc too: {left_out:?}",
            target.name
        );
        ensure!(passed > 2 * left_out.len(), "too many fail");
    }
    Ok(())
}

struct Program<'a> {
    sh: &'a Shell,
    target: &'a Target,
    anyfpu: &'a Path,
    path: PathBuf,
}

impl Program<'_> {
    fn check(&self, source: &Path, archive: Option<&Path>, runner: Runner) -> Result<()> {
        let Self {
            sh,
            target,
            anyfpu,
            path,
        } = self;
        let (gcc, emulator, options) = match runner {
            Runner::Anyfpu => (
                target.gcc(sh)?.arg("--specs=rdimon.specs"),
                anyfpu.into(),
                vec!["run"],
            ),
            // QEMU 7.2 has no Cortex-M for Linux programs, so its default CPU stands in.
            Runner::Qemu => {
                let name = if target.is_arm() {
                    "qemu-arm"
                } else {
                    "qemu-riscv32"
                };
                (
                    linux_gcc(sh, target)?,
                    tools::require(name, "qemu-user")?,
                    vec![],
                )
            }
        };
        // With no optimisation, the arithmetic is left for run time.
        let gcc = gcc
            .args(["-w", "-O0", "-Wl,--gc-sections"])
            .arg(source)
            .args(archive);
        references::quietly(
            gcc.args(target.is_arm().then_some("-lm"))
                .args(["-lgcc", "-o"])
                .arg(path),
        )?;
        let script = r#"ulimit -c 0; exec timeout 60 "$@""#;
        references::quietly(cmd!(sh, "sh -c {script} sh {emulator} {options...} {path}"))
    }
}
