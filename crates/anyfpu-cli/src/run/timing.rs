//! `--timing`, and its part of the `--stats` report.

use std::collections::BTreeMap;
use std::fmt;

use anyfpu::m88k::cmmu::Counts;
use anyfpu::m88k::timing::Stall;
use anyfpu_run::{Board, Timing};
use serde::Serialize;

use super::stats::write_counts;

const MAX_VALUE: u32 = 10_000;

/// Everything that `--timing` can set.
#[derive(Clone, Copy)]
pub struct Parameters {
    pub board: Board,
    megahertz: u32,
}

/// One `NAME=VALUE`.
#[derive(Clone, Copy)]
pub struct Setting {
    index: usize,
    value: u32,
}

impl Parameters {
    pub fn new(settings: &[Setting]) -> Self {
        let mut parameters = Self {
            board: Board::default(),
            megahertz: 20,
        };
        for setting in settings {
            *parameters.named()[setting.index].1 = setting.value;
        }
        parameters
    }

    #[rustfmt::skip]
    fn named(&mut self) -> [(&'static str, &mut u32); 19] {
        let Board { latencies: cpu, costs, cmmus } = &mut self.board;
        let ([fadd_s, fadd_d], [fmul_s, fmul_d], [fdiv_s, fdiv_d]) = (&mut cpu.fadd, &mut cpu.fmul, &mut cpu.fdiv);
        [
            ("mhz", &mut self.megahertz), ("integer", &mut cpu.integer), ("load", &mut cpu.load),
            ("mul", &mut cpu.mul), ("div", &mut cpu.div), ("fadd.s", fadd_s), ("fadd.d", fadd_d),
            ("fmul.s", fmul_s), ("fmul.d", fmul_d), ("fdiv.s", fdiv_s), ("fdiv.d", fdiv_d),
            ("double-issue", &mut cpu.double_issue), ("branch", &mut cpu.branch), ("cmmus", cmmus),
            ("fill", &mut costs.fill), ("copy-back", &mut costs.copy_back), ("word", &mut costs.word),
            ("walk", &mut costs.walk), ("marking-walk", &mut costs.marking_walk),
        ]
    }
}

/// Every parameter with its default.
pub fn defaults() -> String {
    let mut parameters = Parameters::new(&[]);
    parameters
        .named()
        .map(|(name, value)| format!("{name}={value}"))
        .join(", ")
}

pub fn parse(text: &str) -> Result<Setting, String> {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    let name = name.trim();
    let index = Parameters::new(&[])
        .named()
        .iter()
        .position(|named| named.0 == name);
    let index =
        index.ok_or_else(|| format!("the parameters and their defaults are {}", defaults()))?;
    match (name, value.trim().parse()) {
        ("cmmus", Ok(value @ (0 | 1 | 2 | 4))) => Ok(Setting { index, value }),
        ("cmmus", _) => {
            Err("give 1, 2 or 4 for each port, or 0 for memory that never waits".into())
        }
        (_, Ok(value @ 1..=MAX_VALUE)) => Ok(Setting { index, value }),
        _ => Err(format!(
            "give {name}=N, with a whole number from 1 to {MAX_VALUE}"
        )),
    }
}

#[derive(Serialize)]
pub struct Report {
    clocks: u64,
    megahertz: u32,
    seconds: f64,
    mips: f64,
    stalls: BTreeMap<&'static str, u64>,
    /// The cache and the translations of each port.
    caches: BTreeMap<&'static str, Rate>,
}

#[derive(Serialize)]
struct Rate {
    hits: u64,
    misses: u64,
}

fn rates(counts: Counts) -> [Rate; 2] {
    [
        Rate {
            hits: counts.hits,
            misses: counts.misses,
        },
        Rate {
            hits: counts.page_hits,
            misses: counts.walks,
        },
    ]
}

impl Report {
    pub fn new(timing: &Timing, instructions: u64, parameters: &Parameters) -> Self {
        let (clocks, megahertz) = (timing.pipeline.clocks(), parameters.megahertz);
        let names = [
            "instruction-lines",
            "instruction-pages",
            "data-lines",
            "data-pages",
        ];
        let rates = timing.ports.into_iter().flatten().flat_map(rates);
        Self {
            clocks,
            megahertz,
            seconds: clocks as f64 / (1e6 * f64::from(megahertz)),
            mips: f64::from(megahertz) * instructions as f64 / clocks.max(1) as f64,
            stalls: Stall::ALL
                .map(|(cause, name)| (name, timing.pipeline.stalls(cause)))
                .into(),
            caches: names.into_iter().zip(rates).collect(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            clocks,
            megahertz,
            seconds,
            mips,
            ..
        } = self;
        writeln!(f, "{:<28}{clocks:>14}", "Clocks")?;
        writeln!(
            f,
            "  {mips:.2} MIPS and {seconds:.6} s at {megahertz} MHz\n"
        )?;
        write_counts(f, "Stalled clocks", &self.stalls)?;
        if !self.caches.is_empty() {
            writeln!(f, "{:<28}{:>14}  hit rate", "88200 caches", "misses")?;
        }
        for (name, &Rate { hits, misses }) in &self.caches {
            let rate = 100.0 * hits as f64 / (hits + misses).max(1) as f64;
            writeln!(f, "  {name:<26}{misses:>14}  {rate:7.3}%")?;
        }
        Ok(())
    }
}
