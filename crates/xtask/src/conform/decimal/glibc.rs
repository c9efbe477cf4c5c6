//! Four formats in four modes against glibc's `strtod` and `strfromd` families.

use std::path::Path;

use anyfpu_core::decimal::{self, Length};
use anyfpu_core::{Env, F32, F64, F80, F128, Flags, Float, Rounding, rules};
use anyhow::{Result, ensure};
use testkit::decimal::{hard_to_parse, hard_to_print};
use testkit::{Format, Rng, Value};
use xshell::{Shell, cmd};

use crate::suite::Depth;
use crate::workspace;

/// In the order of the driver's answers.
const MODES: [Rounding; 4] = [
    Rounding::NearestEven,
    Rounding::TowardZero,
    Rounding::TowardNegative,
    Rounding::TowardPositive,
];
/// Random cases in each direction and format, in one run of the driver.
const BATCH: usize = 10_000;

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let folder = workspace::scratch(sh, "decimal-glibc")?;
    let driver = folder.join("driver");
    cmd!(
        sh,
        "gcc -O2 -Wall -Wextra -Werror -o {driver} crates/xtask/src/conform/decimal/glibc.c -lm"
    )
    .run()?;
    let mut texts: Vec<_> = (super::parse_number_fxx(sh)?.into_iter())
        .map(|line| line.text)
        .collect();
    let (mut rng, mut agreed) = (Rng::new(1), 0);
    for _ in 0..if depth == Depth::Full { 50 } else { 1 } {
        for cases in [
            cases::<F32>(Format::F32, &texts, &mut rng)?,
            cases::<F64>(Format::F64, &texts, &mut rng)?,
            cases::<F80>(Format::F80, &texts, &mut rng)?,
            cases::<F128>(Format::F128, &texts, &mut rng)?,
        ] {
            compare(sh, &driver, &folder, &cases)?;
            agreed += MODES.len() * cases.len();
        }
        texts.clear();
    }
    eprintln!("{agreed} conversions agree");
    Ok(())
}

/// A request to the driver, and our answer in each mode.
struct Case {
    request: String,
    answers: Vec<String>,
    /// Whether we raised inexact. glibc does not, but its results in the directed modes then differ.
    inexact: Vec<bool>,
}

impl Case {
    fn new(
        request: String,
        answer: impl Fn(&mut Env<rules::Sse>) -> Result<String>,
    ) -> Result<Self> {
        let (mut answers, mut inexact) = (Vec::new(), Vec::new());
        for rounding in MODES {
            let mut env = Env {
                rounding,
                ..Env::new(rules::Sse)
            };
            answers.push(answer(&mut env)?);
            inexact.push(env.flags.contains(Flags::INEXACT));
        }
        Ok(Self {
            request,
            answers,
            inexact,
        })
    }
}

/// glibc 2.36 ignores the last bit of a tiny number that has exactly one bit more than the format.
fn glibc_drops_a_bit(value: &Value, format: Format) -> bool {
    matches!(value, Value::Finite(x) if x.exp() < format.target().min_exp.into()
        && x.sig.bits() - x.sig.trailing_zeros().unwrap_or(0) == u64::from(format.precision) + 1)
}

/// Cases for all of `texts`, and a batch of hard ones.
fn cases<F: Float>(format: Format, texts: &[String], rng: &mut Rng) -> Result<Vec<Case>> {
    let mut hard = Vec::new();
    while hard.len() < BATCH {
        let x = hard_to_parse(rng, format.target());
        if !glibc_drops_a_bit(&x.value(), format) {
            hard.push(x.spell(rng));
        }
    }
    let mut cases = Vec::new();
    for text in texts.iter().chain(&hard) {
        cases.push(Case::new(format!("parse {} {text}", F::BITS), |env| {
            let (x, len) = decimal::parse_prefix::<F>(text, env)?;
            let [overflow, underflow] =
                [Flags::OVERFLOW, Flags::UNDERFLOW].map(|flag| u8::from(env.flags.contains(flag)));
            Ok(format!("{:032x} {len} {overflow} {underflow}", x.to_raw()))
        })?);
    }
    for _ in 0..BATCH {
        let (bits, count) = hard_to_print(rng, format);
        // glibc misreads the x87's odd encodings, so each number goes in its canonical one.
        let value @ Value::Finite(_) = format.decode(bits) else {
            continue;
        };
        let x = F::from_raw(format.encode(&value).expect("a number"));
        let (places, fixed) = (count - 1, rng.one_in(3));
        let letter = if fixed { 'f' } else { 'e' };
        let request = format!("print {} %.{places}{letter} {:032x}", F::BITS, x.to_raw());
        cases.push(Case::new(request, |env| {
            if fixed {
                return Ok(decimal::to_digits(x, Length::Places(places as i32), env).to_string());
            }
            let text = format!(
                "{:e}",
                decimal::to_digits(x, Length::Significant(count), env)
            );
            let (digits, exponent) = text.split_once('e').expect("an exponent");
            Ok(format!("{digits}e{:+03}", exponent.parse::<i32>()?))
        })?);
    }
    Ok(cases)
}

fn compare(sh: &Shell, driver: &Path, folder: &Path, cases: &[Case]) -> Result<()> {
    let (requests, path) = (
        cases.iter().flat_map(|case| [&case.request, "\n"]),
        folder.join("requests"),
    );
    sh.write_file(&path, requests.collect::<String>())?;
    let output = std::process::Command::new(driver)
        .stdin(std::fs::File::open(path)?)
        .output()?;
    let answers: Vec<_> = str::from_utf8(&output.stdout)?.lines().collect();
    ensure!(
        answers.len() == MODES.len() * cases.len(),
        "the driver stopped: {}",
        output.status
    );
    let mut wrong = 0;
    for (case, theirs) in cases.iter().zip(answers.chunks(MODES.len())) {
        let inexact = theirs[2] != theirs[3];
        if case.answers != theirs || case.inexact != [inexact; 4] {
            wrong += 1;
            if wrong <= 5 {
                eprintln!(
                    "{}\n  ours  {:?}, inexact {:?}\n  glibc {theirs:?}",
                    case.request, case.answers, case.inexact
                );
            }
        }
    }
    ensure!(wrong == 0, "{wrong} cases differ");
    Ok(())
}
