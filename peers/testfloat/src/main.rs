//! Runs TestFloat's cases through SoftFloat and through every path of the core, and compares all
//! result bits and flags. It is stricter than `testfloat_ver`, which by default accepts any NaN
//! and any integer from an invalid conversion.

mod berkeley;
mod functions;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyfpu_core::rules::Tininess;
use anyfpu_core::{Env, F80, Float, Modes, Path, Precision, Rounding, Rules};
use anyhow::{Context, Result, bail, ensure};
use clap::Parser;

use berkeley::Berkeley;
use functions::{Function, Operands};

#[derive(Parser)]
struct Args {
    /// The specialisation that SoftFloat was built with, such as 8086-SSE
    rules: String,
    /// That build, with TestFloat's generators
    library: PathBuf,
    /// Check only the functions whose names contain one of these
    only: Vec<String>,
    /// TestFloat's level
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=2))]
    level: u8,
    /// Stop each function after this many cases
    #[arg(long, default_value_t = usize::MAX, hide_default_value = true)]
    limit: usize,
    /// Check nothing, and write this function's cases for a default environment: two operands and
    /// SoftFloat's result, each in 16 little-endian bytes
    #[arg(long, value_name = "FUNCTION")]
    write: Option<String>,
}

/// The environments to run `function` in, to match the specialisation `rules`.
fn environments(rules: &str, function: &Function) -> Result<Vec<Env>> {
    let extended = function.name.contains("extF80");
    let (rules, modes) = match rules {
        "8086" => (Rules::BERKELEY_8086, Modes::empty()),
        "8086-SSE" if extended => (Rules::BERKELEY_8086, Modes::empty()),
        "8086-SSE" => (Rules::BERKELEY_SSE, Modes::empty()),
        "ARM-VFPv2" => (Rules::BERKELEY_ARM, Modes::empty()),
        "ARM-VFPv2-defaultNaN" => (Rules::BERKELEY_ARM, Modes::DEFAULT_NAN),
        "RISCV" => (Rules::RISC_V, Modes::empty()),
        _ => bail!("SoftFloat has no specialisation `{rules}`"),
    };
    let default = Env {
        modes,
        ..Env::new(rules)
    };
    if !function.rounds {
        return Ok(vec![default]);
    }
    let precisions = [
        Precision::Extended,
        Precision::DoubleSignificand,
        Precision::SingleSignificand,
    ];
    let mut all = Vec::new();
    for &precision in &precisions[..if extended { 3 } else { 1 }] {
        for tininess in [Tininess::BeforeRounding, Tininess::AfterRounding] {
            let rules = Rules { tininess, ..rules };
            all.extend(Rounding::ALL.map(|rounding| Env {
                rounding,
                precision,
                rules,
                ..default
            }));
        }
    }
    Ok(all)
}

#[derive(Default)]
struct Tally {
    /// Each case in each environment counts once, however many paths run it.
    results: u64,
    differences: u64,
}

fn check(berkeley: &Berkeley, function: &Function, args: &Args) -> Result<Tally> {
    const SHOWN: u64 = 3;
    let Function {
        name, exact, arity, ..
    } = function;
    let environments = environments(&args.rules, function)?;
    let paths: Vec<_> = Path::available().collect();
    // A fault in SoftFloat 3e: `ARM-VFPv2/s_propagateNaNExtF80UI.c` has `|` where it needs `|=`.
    let leaves_nans_signalling =
        args.rules == "ARM-VFPv2" && name.starts_with("extF80") && !name.contains("_to_");
    let (total, cases) = berkeley.cases(function, args.level)?;
    if total > args.limit as u64 {
        println!(
            "{} {name}: only the first {} of {total} cases",
            args.rules, args.limit
        );
    }
    let mut cases = cases.take(args.limit).peekable();
    ensure!(cases.peek().is_some(), "{name} has no cases");
    let mut tally = Tally::default();
    while cases.peek().is_some() {
        // Short batches let the branch predictor learn each one.
        let batch: Vec<Operands> = cases.by_ref().take(2048).collect();
        for env in &environments {
            let reference = berkeley.reference(function, env)?;
            for operands in &batch {
                let mut expected = reference(operands);
                if leaves_nans_signalling && F80::from_bits(expected.0).is_signalling_nan() {
                    expected.0 |= 1 << 62;
                }
                for &accel in &paths {
                    let mut env = Env { accel, ..*env };
                    let ours = ((function.ours)(operands, &mut env), env.flags.ieee());
                    if ours != expected {
                        tally.differences += 1;
                        if tally.differences <= SHOWN {
                            println!(
                                "{} {name} {:x?} exact: {exact:?}, {:?}, {:?}, {:?}, {accel:?}\n  \
                                 ours      {ours:x?}\n  SoftFloat {expected:x?}",
                                args.rules,
                                &operands[..*arity],
                                env.rounding,
                                env.precision,
                                env.rules.tininess,
                            );
                        }
                    }
                }
            }
            tally.results += batch.len() as u64;
        }
    }
    Ok(tally)
}

fn write(berkeley: &Berkeley, function: &Function, args: &Args) -> Result<()> {
    let env = Env::new(Rules::RISC_V);
    let reference = berkeley.reference(function, &env)?;
    let mut output = BufWriter::new(io::stdout().lock());
    for operands in berkeley.cases(function, args.level)?.1.take(args.limit) {
        for number in [operands[0], operands[1], reference(&operands).0] {
            output.write_all(&number.to_le_bytes())?;
        }
    }
    Ok(output.flush()?)
}

fn main() -> Result<()> {
    let args = Args::parse();
    // SAFETY: the user names the library as such a build.
    let berkeley = unsafe { Berkeley::open(&args.library)? };
    let mut functions = functions::all();
    if let Some(name) = &args.write {
        let function = functions.iter().find(|function| function.name == *name);
        return write(
            &berkeley,
            function.context("no function has that name")?,
            &args,
        );
    }
    functions
        .retain(|f| args.only.is_empty() || args.only.iter().any(|part| f.name.contains(part)));
    ensure!(!functions.is_empty(), "no function has such a name");
    let (mut results, mut failed) = (0, Vec::new());
    for function in &functions {
        let tally = check(&berkeley, function, &args)?;
        results += tally.results;
        if tally.differences > 0 {
            failed.push(format!("{} ({})", function.name, tally.differences));
        }
    }
    ensure!(
        failed.is_empty(),
        "{} differs in {}",
        args.rules,
        failed.join(", ")
    );
    println!(
        "{}, level {}: {results} results of {} functions agree, on each of {:?}",
        args.rules,
        args.level,
        functions.len(),
        Path::available().collect::<Vec<_>>(),
    );
    Ok(())
}
