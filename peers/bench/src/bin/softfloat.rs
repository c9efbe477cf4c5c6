//! Times our drop-in beside Berkeley SoftFloat, through the same C loops. `cargo xtask bench
//! softfloat` builds and runs this.

use std::path::PathBuf;

use anyfpu_core::Rounding;
use anyhow::{Context, Result};
use bench::batch::{Arrays, Loops};
use bench::operands::{self, OPERATIONS, Operands, Operation};
use bench::race::{Row, Settings, print_ratios, race};
use clap::Parser;
use testkit::Format;

#[derive(Parser)]
struct Arguments {
    /// The loops of c/softfloat.c, linked with Berkeley SoftFloat
    berkeley: PathBuf,
    /// The same, linked with our drop-in
    ours: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

const FORMATS: [(&str, Format); 5] = [
    ("f16", Format::F16),
    ("f32", Format::F32),
    ("f64", Format::F64),
    ("f80", Format::F80),
    ("f128", Format::F128),
];

/// What a function outside the nineteen cells takes.
#[derive(Clone, Copy)]
enum Input {
    Arithmetic(Format, Operation),
    /// Random signs and significands, and exponents in this range.
    Floats(Format, i32, i32),
    /// Integers of this width, with random signs and up to so many bits.
    Integers(u32, u32),
}

/// The other functions: name, input, and width of the result.
fn other_cells() -> Vec<(String, Input, u32)> {
    let mut cells: Vec<_> = OPERATIONS
        .map(|(operation, name)| {
            (
                format!("f16_{name}"),
                Input::Arithmetic(Format::F16, operation),
                16,
            )
        })
        .into();
    for (name, format) in FORMATS {
        // Results stay in range, as they mostly do in programs.
        let (top, width) = (format.bias().min(30), format.width());
        let (spread, integral) = (
            Input::Floats(format, 1 - top, top - 1),
            Input::Floats(format, -2, top - 1),
        );
        let mut add =
            |suffix: &str, input, result| cells.push((format!("{name}_{suffix}"), input, result));
        add("rem", spread, width);
        add("round", integral, width);
        for compare in ["eq", "le", "lt"] {
            add(compare, spread, 64);
        }
        for to_integer in ["to_i32", "to_i64", "trunc_i32", "trunc_i64"] {
            add(to_integer, integral, 64);
        }
        add(
            "from_i32",
            Input::Integers(32, format.bias().min(31) as u32),
            width,
        );
        add(
            "from_i64",
            Input::Integers(64, format.bias().min(63) as u32),
            width,
        );
        for (other_name, other) in FORMATS.into_iter().filter(|&(other, _)| other != name) {
            let top = top.min(other.bias());
            add(
                &format!("to_{other_name}"),
                Input::Floats(format, 1 - top, top - 1),
                other.width(),
            );
        }
    }
    cells
}

fn main() -> Result<()> {
    let Arguments {
        berkeley,
        ours,
        settings,
    } = Arguments::parse();
    let (berkeley, ours) = (Loops::open(&berkeley)?, Loops::open(&ours)?);
    let time = |name: &str, mut arrays: Arrays| {
        let loops = [berkeley.get(name)?, ours.get(name)?];
        // SAFETY: each caller makes the arrays for the loop of this name.
        let times = unsafe {
            race(
                &mut arrays,
                &loops,
                2,
                Rounding::NearestEven,
                settings.rounds,
            )
        };
        let times = times.context(name.to_owned())?;
        anyhow::Ok(Some((times[0], times[1])))
    };

    let mut arithmetic: Vec<Row> = Vec::new();
    for (format_name, format) in &FORMATS[1..] {
        for (operation, operation_name) in OPERATIONS {
            let name = format!("{format_name}_{operation_name}");
            if name != "f80_fma" && name.contains(&settings.cells) {
                let arrays = |kind: Operands| {
                    Arrays::new(*format, &kind.cases(*format, operation, settings.seed))
                };
                let times = Operands::ALL
                    .iter()
                    .map(|&(_, kind)| time(&name, arrays(kind)));
                arithmetic.push((name.replace('_', " "), times.collect::<Result<_>>()?));
            }
        }
    }

    let mut others: Vec<Row> = Vec::new();
    for (name, input, result_width) in other_cells()
        .into_iter()
        .filter(|(name, ..)| name.contains(&settings.cells))
    {
        let (width, cases) = match input {
            Input::Arithmetic(format, operation) => (
                format.width(),
                Operands::Random.cases(format, operation, settings.seed),
            ),
            Input::Floats(format, least, most) => (
                format.width(),
                operands::floats(format, least..=most, settings.seed),
            ),
            Input::Integers(width, bits) => (width, operands::integers(bits, settings.seed)),
        };
        let arrays = |cases: &[_]| Arrays::with_widths(width, result_width, cases);
        let times = vec![
            time(&name, arrays(&cases))?,
            time(&name, arrays(&operands::repeating(&cases)))?,
        ];
        others.push((name.replace('_', " "), times));
    }

    println!("Nanoseconds per call from C, Berkeley SoftFloat 3e / ours = ratio.");
    print_ratios(
        "Arithmetic",
        &Operands::ALL.map(|(name, _)| name),
        &arithmetic,
    );
    print_ratios("Other functions", &["random", "repeating"], &others);
    Ok(())
}
