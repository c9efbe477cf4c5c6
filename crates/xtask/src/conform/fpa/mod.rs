//! The FPA models against outside references.

mod arm;
pub mod binutils;
pub mod linux;
pub mod qemu;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::references::quietly;
use crate::tools::require;

fn binutils(program: &str) -> Result<PathBuf> {
    require(
        &format!("arm-none-eabi-{program}"),
        "binutils-arm-none-eabi",
    )
}

/// Assembles `source` to an old-ABI `object`. `endian` is `-EL` or `-EB`.
fn assemble(sh: &Shell, source: &str, endian: &str, object: &str) -> Result<()> {
    let assembler = binutils("as")?;
    sh.write_file("source.s", source)?;
    quietly(cmd!(
        sh,
        "{assembler} {endian} -mfpu=fpa -meabi=gnu -o {object} source.s"
    ))
}

/// Counts comparisons, and shows the first few that fail.
#[derive(Default)]
struct Mismatches {
    checked: u64,
    failed: u64,
}

impl Mismatches {
    fn check(&mut self, agrees: bool, describe: impl FnOnce() -> String) {
        self.checked += 1;
        self.failed += u64::from(!agrees);
        if !agrees && self.failed <= 20 {
            eprintln!("{}", describe());
        }
    }

    fn finish(self, claim: &str) -> Result<()> {
        let Self { checked, failed } = self;
        ensure!(
            checked > 0 && failed == 0,
            "only {} of {checked} {claim}",
            checked - failed
        );
        println!("{checked} {claim}");
        Ok(())
    }
}
