//! Times parsing and printing beside glibc and Rust's standard library.
//! `cargo xtask bench decimal` builds and runs this.

use std::ffi::{CString, c_char};
use std::fmt::{Debug, Display, LowerExp, Write};
use std::hint::black_box;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Instant;

use anyfpu_core::decimal::{self, Length};
use anyfpu_core::{Env, F32, F64, F80, F128, Float, rules};
use anyhow::{Result, ensure};
use bench::race::{Row, Settings, print_ratios};
use clap::Parser;
use libloading::Library;
use testkit::Rng;

/// Inputs in a loop: too many for the branch predictor to learn.
const COUNT: usize = 20_000;

#[derive(Parser)]
struct Arguments {
    /// The loops of c/decimal.c
    glibc: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

trait Number: Copy + Display + LowerExp + FromStr<Err: Debug> {}
impl<T: Copy + Display + LowerExp + FromStr<Err: Debug>> Number for T {}

/// A kind of input.
#[derive(Clone, Copy)]
enum Input {
    /// As people type: up to 7 digits, of which up to 3 follow a point.
    Short,
    /// As many digits as a round trip needs, from 10^-10 to 10^10.
    Full,
    /// The same, over the format's whole range.
    Wide,
    /// 100 digits, from 10^-10 to 10^10.
    Long,
}

#[derive(Clone, Copy)]
enum Task {
    Parse,
    /// To the digits that a round trip needs.
    Scientific,
    /// To this many places.
    Fixed(usize),
    /// glibc has no such form, and gives the digits that a round trip needs.
    Shortest,
}

const ROWS: [(&str, Task, Input); 10] = [
    ("parse short", Task::Parse, Input::Short),
    ("parse full", Task::Parse, Input::Full),
    ("parse wide", Task::Parse, Input::Wide),
    ("parse long", Task::Parse, Input::Long),
    ("print full", Task::Scientific, Input::Full),
    ("print wide", Task::Scientific, Input::Wide),
    ("print .2", Task::Fixed(2), Input::Short),
    ("print .60", Task::Fixed(60), Input::Full),
    ("shortest short", Task::Shortest, Input::Short),
    ("shortest full", Task::Shortest, Input::Full),
];

/// The digits that a round trip needs: 9, 17, 21 or 36.
fn full_digits<F: Float>() -> usize {
    F::PRECISION as usize * 30103 / 100_000 + 2
}

impl Input {
    fn text<F: Float>(self, rng: &mut Rng) -> String {
        let reach = if matches!(self, Self::Wide) {
            F::MAX_EXP * 3 / 10 - 1
        } else {
            10
        };
        let (whole, places) = match self {
            Self::Short => (rng.range(1..=4) as usize, rng.range(0..=3) as usize),
            Self::Full | Self::Wide => (1, full_digits::<F>() - 1),
            Self::Long => (1, 99),
        };
        let mut text = String::from(rng.pick(&["", "-"]));
        for place in 0..whole + places {
            text += if place == whole { "." } else { "" };
            text.push(char::from(
                b'0' + rng.range(i32::from(place == 0)..=9) as u8,
            ));
        }
        match self {
            Self::Short => text,
            _ => format!("{text}e{}", rng.range(-reach..=reach)),
        }
    }
}

/// The least nanoseconds for each input, of `theirs` and of `ours`, run in turn.
fn race(rounds: u32, mut theirs: impl FnMut(), mut ours: impl FnMut()) -> (f64, f64) {
    let time = |run: &mut dyn FnMut()| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64() * 1e9 / COUNT as f64
    };
    (0..rounds).fold((f64::INFINITY, f64::INFINITY), |least, _| {
        (least.0.min(time(&mut theirs)), least.1.min(time(&mut ours)))
    })
}

#[inline(never)]
fn parse_all<T: Number>(texts: &[String], numbers: &mut Vec<T>) {
    numbers.clear();
    numbers.extend(
        texts
            .iter()
            .map(|text| text.parse::<T>().expect("a number")),
    );
}

#[inline(never)]
fn print_all<T: Number>(task: Task, digits: usize, numbers: &[T], lines: &mut String) {
    lines.clear();
    for x in numbers {
        match task {
            Task::Scientific => write!(lines, "{x:.*e}", digits - 1),
            Task::Fixed(places) => write!(lines, "{x:.places$}"),
            _ => write!(lines, "{x}"),
        }
        .expect("a string takes anything");
        lines.push('\0');
    }
}

/// Fails unless each of their lines has the value of ours.
fn check_lines<F: Float>(theirs: &str, ours: &str) -> Result<()> {
    let mut env = Env::new(rules::Sse);
    for (theirs, ours) in theirs.split('\0').zip(ours.split_terminator('\0')) {
        let [a, b] = [theirs, ours].map(|text| decimal::parse::<F>(text, &mut env).map(F::to_raw));
        ensure!(a? == b?, "{theirs} is printed as {ours}");
    }
    Ok(())
}

/// One cell's inputs, as text and as numbers.
struct Cell<F> {
    task: Task,
    texts: Vec<String>,
    numbers: Vec<F>,
    rounds: u32,
}

impl<F: Float + Number> Cell<F> {
    fn new(task: Task, input: Input, settings: &Settings) -> Self {
        let mut rng = Rng::new(settings.seed);
        let texts: Vec<_> = (0..COUNT).map(|_| input.text::<F>(&mut rng)).collect();
        let mut numbers = Vec::new();
        parse_all(&texts, &mut numbers);
        Self {
            task,
            texts,
            numbers,
            rounds: settings.rounds,
        }
    }

    /// Times `theirs` beside our `FromStr`, `Display` or `LowerExp`, and gives what we printed.
    fn race(&self, theirs: impl FnMut()) -> ((f64, f64), String) {
        let (mut numbers, mut lines) = (Vec::<F>::new(), String::new());
        let times = race(self.rounds, theirs, || match self.task {
            Task::Parse => parse_all(&self.texts, &mut numbers),
            task => print_all(task, full_digits::<F>(), &self.numbers, &mut lines),
        });
        (times, lines)
    }

    fn beside_glibc(&self, glibc: &Library) -> Result<Option<(f64, f64)>> {
        type Parse = unsafe extern "C" fn(*const *const c_char, *mut u128, usize);
        type Print = unsafe extern "C" fn(*const c_char, *const u128, usize, *mut u8, usize);
        let raw: Vec<_> = self.numbers.iter().map(|x| x.to_raw()).collect();
        let long = if F::BITS == 80 { "L" } else { "" };
        let format = CString::new(match self.task {
            Task::Parse => {
                let texts: Vec<_> = self.texts.iter().map(|text| format!("{text}\0")).collect();
                let pointers: Vec<_> = texts.iter().map(|text| text.as_ptr().cast()).collect();
                let mut parsed = vec![0; COUNT];
                // SAFETY: c/decimal.c gives the function this type.
                let parse = unsafe { glibc.get::<Parse>(format!("parse_{}", F::BITS).as_bytes())? };
                // SAFETY: both arrays have COUNT entries, and each text ends in a NUL.
                let (times, _) =
                    self.race(|| unsafe { parse(pointers.as_ptr(), parsed.as_mut_ptr(), COUNT) });
                ensure!(parsed == raw, "glibc parses other numbers");
                return Ok(Some(times));
            }
            Task::Scientific => format!("%.{}{long}e", full_digits::<F>() - 1),
            Task::Fixed(places) => format!("%.{places}{long}f"),
            Task::Shortest => format!("%.{}{long}g", full_digits::<F>()),
        })?;
        let mut theirs = vec![0; 100 * COUNT];
        // SAFETY: c/decimal.c gives the function this type.
        let print = unsafe { glibc.get::<Print>(format!("print_{}", F::BITS).as_bytes())? };
        // SAFETY: the lengths are those of the arrays, and the format is for one number of this type.
        let (times, ours) = self.race(|| unsafe {
            print(
                format.as_ptr(),
                raw.as_ptr(),
                COUNT,
                theirs.as_mut_ptr(),
                theirs.len(),
            )
        });
        check_lines::<F>(str::from_utf8(&theirs)?, &ours)?;
        Ok(Some(times))
    }

    fn beside_rust<Native: Number + From<F>>(&self) -> Result<Option<(f64, f64)>> {
        let natives: Vec<Native> = self.numbers.iter().map(|&x| x.into()).collect();
        let (mut parsed, mut theirs) = (Vec::<Native>::new(), String::new());
        let (times, ours) = self.race(|| match self.task {
            Task::Parse => parse_all(&self.texts, &mut parsed),
            task => print_all(task, full_digits::<F>(), &natives, &mut theirs),
        });
        check_lines::<F>(&theirs, &ours)?;
        Ok(Some(times))
    }
}

/// The times of the calls that FPU models make: 17 digits, with an environment.
fn print_digit_forms(settings: &Settings) {
    let cell = Cell::<F80>::new(Task::Scientific, Input::Full, settings);
    let mut env = Env::new(rules::X87);
    let mut to_scaled = |&x: &F80| {
        let digits = decimal::to_digits(x, Length::Significant(17), &mut env);
        (
            digits.coefficient().expect("17 digits"),
            i64::from(digits.exponent()) - 16,
        )
    };
    let scaled: Vec<_> = cell.numbers.iter().map(&mut to_scaled).collect();
    let mut env = Env::new(rules::X87);
    let (to, from) = race(
        settings.rounds,
        || {
            cell.numbers
                .iter()
                .for_each(|x| _ = black_box(to_scaled(x)))
        },
        || {
            for &(coefficient, exp10) in &scaled {
                black_box::<F80>(decimal::from_scaled(false, coefficient, exp10, &mut env));
            }
        },
    );
    println!("\nf80 and 17 digits: to_digits and coefficient {to:.1} ns, from_scaled {from:.1} ns");
}

/// The times of the longest inputs.
fn print_extremes(rounds: u32) -> Result<()> {
    let least = F128::from_bits((1 << 113) - 1);
    let exact = || decimal::to_digits(least, Length::Exact, &mut Env::new(rules::Sse));
    let longest = format!("{:e}", exact());
    let micros = |run: &dyn Fn()| race(rounds, run, || ()).0 * COUNT as f64 / 1e3;
    let printing = micros(&|| _ = black_box(format!("{:e}", exact())));
    println!("f128, the longest exact value: printed in {printing:.0} µs");
    for (name, text) in [
        ("that text", longest),
        (
            "a million digits",
            format!("0.{}", "1234567890".repeat(100_000)),
        ),
        (
            "1.0, a million zeros and a 1",
            format!("1.{}1", "0".repeat(1_000_000)),
        ),
    ] {
        ensure!(text.parse::<F128>()?.is_normal());
        let parsing = micros(&|| _ = black_box(text.parse::<F128>()));
        println!("f128, {name}: parsed in {parsing:.0} µs");
    }
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { glibc, settings } = Arguments::parse();
    // SAFETY: the library has no initialisers.
    let glibc = unsafe { Library::new(glibc)? };
    let (mut by_glibc, mut by_rust): (Vec<Row>, Vec<Row>) = Default::default();
    for (name, task, input) in ROWS
        .into_iter()
        .filter(|row| row.0.contains(&settings.cells))
    {
        let single = Cell::<F32>::new(task, input, &settings);
        let double = Cell::<F64>::new(task, input, &settings);
        let times = vec![
            single.beside_glibc(&glibc)?,
            double.beside_glibc(&glibc)?,
            Cell::<F80>::new(task, input, &settings).beside_glibc(&glibc)?,
            Cell::<F128>::new(task, input, &settings).beside_glibc(&glibc)?,
        ];
        by_glibc.push((name.into(), times));
        by_rust.push((
            name.into(),
            vec![single.beside_rust::<f32>()?, double.beside_rust::<f64>()?],
        ));
    }
    print_ratios(
        "glibc / ours, in ns",
        &["f32", "f64", "f80", "f128"],
        &by_glibc,
    );
    print_ratios(
        "Rust's standard library / ours, in ns",
        &["f32", "f64"],
        &by_rust,
    );
    print_digit_forms(&settings);
    print_extremes(settings.rounds)
}
