//! Timing loops side by side.

use std::time::Instant;

use anyfpu_core::Rounding;
use anyhow::{Result, bail, ensure};

use crate::batch::{Arrays, COUNT, Loop};

#[derive(clap::Args)]
pub struct Settings {
    /// Time only the cells whose names contain this
    #[arg(long, default_value = "")]
    pub cells: String,
    /// Rounds to take the least time of
    #[arg(long, default_value_t = 15)]
    pub rounds: u32,
    /// Seed of the operands
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

/// A name, and for each column their time and ours.
pub type Row = (String, Vec<Option<(f64, f64)>>);

/// Times each loop in turn, `rounds` times over, and returns the least nanoseconds per operation.
/// First checks that the first `exact` loops give the same results and flags.
///
/// # Safety
/// Every loop must be for the format of the arrays.
pub unsafe fn race(
    arrays: &mut Arrays,
    loops: &[Loop],
    exact: usize,
    rounding: Rounding,
    rounds: u32,
) -> Result<Vec<f64>> {
    let mut least = vec![f64::INFINITY; loops.len()];
    let (mut expected, mut expected_flags) = (Vec::new(), 0);
    for round in 0..rounds {
        for (index, &timed) in loops.iter().enumerate() {
            let start = Instant::now();
            // SAFETY: passed on to the caller.
            let flags = unsafe { arrays.run(timed, rounding) };
            least[index] = least[index].min(start.elapsed().as_secs_f64() * 1e9 / COUNT as f64);
            if round == 0 && index == 0 {
                (expected, expected_flags) = (arrays.results(), flags);
            } else if round == 0 && index < exact {
                ensure!(flags == expected_flags, "loop {index} raises other flags");
                let outputs = arrays.results();
                if let Some(at) = (0..COUNT).find(|&at| outputs[at] != expected[at]) {
                    let operands = arrays.operands.each_ref().map(|array| array.get(at));
                    bail!(
                        "loop {index} gives {:x?} for {operands:x?}, not {:x?}",
                        outputs[at],
                        expected[at]
                    );
                }
            }
        }
    }
    Ok(least)
}

/// Prints a Markdown table of `(reference, ours)` times by row and column, with their ratios.
pub fn print_ratios(title: &str, columns: &[&str], rows: &[Row]) {
    let line = |head: &str, cells: Vec<String>| {
        println!(
            "| {head:<14} |{}",
            cells
                .iter()
                .map(|cell| format!(" {cell:>22} |"))
                .collect::<String>()
        );
    };
    println!("\n{title}\n");
    line("", columns.iter().map(|&name| name.into()).collect());
    line("---", columns.iter().map(|_| "--:".into()).collect());
    for (name, times) in rows {
        let show =
            |(theirs, ours): (f64, f64)| format!("{theirs:.1} / {ours:.1} = {:.2}", theirs / ours);
        line(
            name,
            times
                .iter()
                .map(|pair| pair.map_or("-".into(), show))
                .collect(),
        );
    }
    let ratios = |column: usize| {
        rows.iter()
            .filter_map(move |(_, times)| times[column])
            .map(|(theirs, ours)| theirs / ours)
    };
    let summary = |of: &dyn Fn(usize) -> f64| {
        (0..columns.len())
            .map(|column| format!("{:.2}", of(column)))
            .collect()
    };
    line(
        "geometric mean",
        summary(&|column| {
            (ratios(column).map(f64::ln).sum::<f64>() / ratios(column).count() as f64).exp()
        }),
    );
    line(
        "least",
        summary(&|column| ratios(column).fold(f64::INFINITY, f64::min)),
    );
}
