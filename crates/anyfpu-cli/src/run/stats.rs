//! The `--stats` report.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use anyfpu_run::{Class, Exception, FloatEvent, Mix};
use serde::Serialize;

use super::timing::{self, Parameters};

/// Where each exception was first raised, by the number of its flag.
#[derive(Default)]
pub struct Firsts([Option<Site>; u8::BITS as usize]);

#[derive(Serialize)]
struct Raised {
    count: u64,
    first: Site,
}

#[derive(Serialize)]
struct Site {
    address: u32,
    symbol: Option<String>,
    instruction: String,
    effect: String,
}

#[derive(Serialize)]
pub struct Report {
    instructions: u64,
    classes: BTreeMap<&'static str, u64>,
    floating_point: BTreeMap<&'static str, u64>,
    exceptions: BTreeMap<String, Raised>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timing: Option<timing::Report>,
}

fn class_name(class: Class) -> &'static str {
    match class {
        Class::FloatingPoint => "floating-point",
        Class::Arithmetic => "integer",
        Class::Multiply => "multiply",
        Class::Transfer => "load-store",
        Class::Branch => "branch",
        Class::SystemCall => "system-call",
    }
}

impl Firsts {
    pub fn add(&mut self, event: FloatEvent<'_>) {
        for exception in event.raised.iter() {
            self.0[exception as usize].get_or_insert_with(|| Site {
                address: event.address,
                symbol: event.location.map(|at| at.to_string()),
                instruction: event.instruction.to_string(),
                effect: event.effect.to_string(),
            });
        }
    }

    pub fn report(mut self, mix: &Mix, parameters: &Parameters) -> Report {
        let exceptions = Exception::ALL.into_iter().filter_map(|exception| {
            let (count, first) = (mix.raised(exception), self.0[exception as usize].take()?);
            Some((exception.to_string(), Raised { count, first }))
        });
        let mut floating_point = BTreeMap::new();
        for (mnemonic, count) in mix.operations() {
            *floating_point.entry(mnemonic).or_default() += count;
        }
        Report {
            instructions: mix.total(),
            classes: Class::ALL
                .into_iter()
                .map(|class| (class_name(class), mix.count(class)))
                .collect(),
            floating_point,
            exceptions: exceptions.collect(),
            timing: mix
                .timing()
                .map(|timing| timing::Report::new(timing, mix.total(), parameters)),
        }
    }
}

pub fn write_counts(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    counts: &BTreeMap<&str, u64>,
) -> fmt::Result {
    let total: u64 = counts.values().sum();
    writeln!(f, "{title:<28}{total:>14}")?;
    let mut rows: Vec<_> = counts.iter().filter(|&(_, &count)| count > 0).collect();
    rows.sort_by_key(|&(_, &count)| Reverse(count));
    for (name, &count) in rows {
        writeln!(
            f,
            "  {name:<26}{count:>14}  {:5.1}%",
            100.0 * count as f64 / total as f64
        )?;
    }
    writeln!(f)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_counts(f, "Instructions", &self.classes)?;
        write_counts(f, "Floating-point instructions", &self.floating_point)?;
        writeln!(f, "Exceptions")?;
        for exception in Exception::ALL {
            let name = exception.to_string();
            let raised = self.exceptions.get(&name);
            // Only a VFP that flushes to zero has this one.
            if exception == Exception::InputDenormal && raised.is_none() {
                continue;
            }
            writeln!(
                f,
                "  {name:<26}{:>14}",
                raised.map_or(0, |raised| raised.count)
            )?;
            if let Some(Raised {
                first:
                    Site {
                        address,
                        symbol,
                        instruction,
                        effect,
                    },
                ..
            }) = raised
            {
                let symbol = symbol
                    .as_ref()
                    .map(|symbol| format!(" in {symbol}"))
                    .unwrap_or_default();
                writeln!(
                    f,
                    "    first at {address:#010x}{symbol}: {instruction}\n      {effect}"
                )?;
            }
        }
        self.timing
            .iter()
            .try_for_each(|timing| write!(f, "\n{timing}"))
    }
}
