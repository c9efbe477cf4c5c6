//! Times the arithmetic core beside its peers. `cargo xtask bench core` builds and runs this.

mod cell;

use std::path::PathBuf;

use anyfpu_core::{Path, Rounding};
use anyhow::{Context, Result};
use bench::batch::{Arrays, Loop, Loops};
use bench::operands::Operands;
use bench::race::{self, Settings, print_ratios};
use clap::Parser;

use cell::Cell;

#[derive(Parser)]
struct Arguments {
    /// The loops of c/softfloat.c, linked with Berkeley SoftFloat
    berkeley: PathBuf,
    /// The loops of c/native.c
    native: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

impl Arguments {
    fn race(
        &self,
        cell: &Cell,
        kind: Operands,
        rounding: Rounding,
        loops: &[Loop],
        exact: usize,
    ) -> Result<Vec<f64>> {
        let mut arrays = Arrays::new(
            cell.format,
            &kind.cases(cell.format, cell.operation, self.settings.seed),
        );
        // SAFETY: every caller passes loops that belong to the cell or bear its name.
        unsafe { race::race(&mut arrays, loops, exact, rounding, self.settings.rounds) }
            .context(cell.name.clone())
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (berkeley, native) = (
        Loops::open(&arguments.berkeley)?,
        Loops::open(&arguments.native)?,
    );
    let mut cells = cell::cells();
    cells.retain(|cell| cell.name.contains(&arguments.settings.cells));
    let nearest = Rounding::NearestEven;

    let (mut by_operands, mut by_use, mut by_peer) = (Vec::new(), Vec::new(), Vec::new());
    for cell in &cells {
        let reference = berkeley.get(&cell.name)?;
        let pair = |kind, rounding, theirs, ours| {
            let times = arguments.race(cell, kind, rounding, &[theirs, ours], 2)?;
            anyhow::Ok(Some((times[0], times[1])))
        };
        let name = cell.name.replace('_', " ");

        let kinds = Operands::ALL
            .iter()
            .map(|&(_, kind)| pair(kind, nearest, reference, cell.inlined));
        by_operands.push((name.clone(), kinds.collect::<Result<_>>()?));

        let chained = berkeley.get(&format!("{}_chained", cell.name))?;
        let uses = vec![
            pair(Operands::Random, nearest, reference, cell.called)?,
            pair(Operands::Random, nearest, chained, cell.chained)?,
            pair(
                Operands::Random,
                Rounding::TowardPositive,
                reference,
                cell.inlined,
            )?,
            pair(Operands::Random, nearest, reference, cell.integer)?,
        ];
        by_use.push((name.clone(), uses));

        let loops: Vec<_> = [cell.inlined, native.get(&cell.name)?]
            .into_iter()
            .chain(cell.apfloat)
            .collect();
        let times = arguments.race(cell, Operands::Random, nearest, &loops, 1)?;
        let beside = |index: usize| times.get(index).map(|&theirs| (theirs, times[0]));
        let in_software = cell.format.width() == 128;
        by_peer.push((
            name,
            vec![
                beside(2),
                beside(1).filter(|_| in_software),
                beside(1).filter(|_| !in_software),
            ],
        ));
    }

    println!(
        "Nanoseconds per operation, theirs / ours = ratio. Our path: {}.",
        Path::fastest().name()
    );
    print_ratios(
        "Berkeley SoftFloat 3e, by operands",
        &Operands::ALL.map(|(name, _)| name),
        &by_operands,
    );
    print_ratios(
        "Berkeley SoftFloat 3e, on random operands",
        &["called", "latency", "toward +inf", "integer path"],
        &by_use,
    );
    print_ratios(
        "Others, on random operands",
        &["rustc_apfloat", "libgcc and glibc", "hardware, no flags"],
        &by_peer,
    );
    Ok(())
}
