//! Counting comparisons with a reference.

use anyhow::{Result, ensure};

/// Counts comparisons, and shows the first few that fail.
#[derive(Default)]
pub struct Mismatches {
    checked: u64,
    failed: u64,
}

impl Mismatches {
    pub fn check(&mut self, agrees: bool, describe: impl FnOnce() -> String) {
        self.checked += 1;
        self.failed += u64::from(!agrees);
        if !agrees && self.failed <= 20 {
            eprintln!("{}", describe());
        }
    }

    pub fn finish(self, claim: &str) -> Result<()> {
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
