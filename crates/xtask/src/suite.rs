//! Named suites: choosing some from a table, and running them.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};

/// One row of a table of suites.
pub struct Suite<Run> {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line for `--help`.
    pub about: &'static str,
    /// Its entry point.
    pub run: Run,
}

/// How much of a conformance suite to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// A few minutes at most: what CI runs.
    Quick,
    /// Everything.
    Full,
}

/// An argument parser that accepts the names in `table`.
pub fn names<Run>(table: &[Suite<Run>]) -> PossibleValuesParser {
    let value = |suite: &Suite<Run>| PossibleValue::new(suite.name).help(suite.about);
    PossibleValuesParser::new(table.iter().map(value))
}

/// Runs the `chosen` suites, or all if none is chosen. One failure does not hide the next.
pub fn run_each<Run>(
    table: &[Suite<Run>],
    chosen: &[String],
    call: impl Fn(&Run) -> Result<()>,
) -> Result<()> {
    let mut failed = Vec::new();
    for Suite { name, about, run } in table {
        if !chosen.is_empty() && !chosen.iter().any(|choice| choice == name) {
            continue;
        }
        eprintln!("== {name}: {about}");
        let start = Instant::now();
        match call(run) {
            Ok(()) => eprintln!("== {name}: done in {:.0?}", start.elapsed()),
            Err(error) => {
                eprintln!("== {name}: FAILED: {error:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
