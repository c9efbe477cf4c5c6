//! `anyfpu run` against QEMU and against the host.

pub mod integer;
pub mod programs;
pub mod torture;

use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{tools, workspace};

/// A command that runs ARM programs.
struct Emulator {
    command: PathBuf,
    options: Vec<&'static str>,
}

impl Emulator {
    fn ours(sh: &Shell, fpu: &'static str) -> Result<Self> {
        Ok(Self {
            command: workspace::anyfpu(sh)?,
            options: vec!["run", "--fpu", fpu],
        })
    }

    /// `qemu-arm` or `qemu-armeb`, as an ARMv5TE.
    fn qemu(name: &str) -> Result<Self> {
        Ok(Self {
            command: tools::require(name, "qemu-user")?,
            options: vec!["-cpu", "arm926"],
        })
    }

    /// Runs `program` for a minute at most. The status is as a shell reports it.
    fn run(&self, sh: &Shell, program: &Path) -> Result<Output> {
        let Self { command, options } = self;
        let script = r#"ulimit -c 0; timeout 60 "$@"; exit $?"#;
        Ok(
            cmd!(sh, "sh -c {script} sh {command} {options...} {program}")
                .ignore_status()
                .output()?,
        )
    }
}
