//! `anyfpu check` and `anyfpu inspect` against known failures, QEMU and the stock toolchains.

pub mod calls;
pub mod cases;
pub mod pairs;
pub mod stock;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use xshell::{Shell, cmd};

/// The exit status and the JSON report of a command of `anyfpu`'s.
fn report(sh: &Shell, anyfpu: &Path, arguments: &str) -> Result<(i32, Value)> {
    let arguments = arguments.split_whitespace();
    let output = cmd!(sh, "{anyfpu} {arguments...} --json")
        .ignore_status()
        .output()?;
    Ok((
        output.status.code().unwrap_or(-1),
        serde_json::from_slice(&output.stdout).unwrap_or_default(),
    ))
}

/// The findings of a report that are more than notes.
fn faults(report: &Value) -> impl Iterator<Item = &Value> {
    report["findings"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|finding| finding["verdict"] != "compatible")
}

/// The first few of them, to show in a failure.
fn excerpt(report: &Value) -> String {
    let lines = faults(report)
        .take(4)
        .map(|finding| format!("\n  {} {}", finding["summary"], finding["evidence"]));
    lines
        .chain(
            report["errors"]
                .as_array()
                .into_iter()
                .flatten()
                .take(4)
                .map(|error| format!("\n  {error}")),
        )
        .collect()
}
