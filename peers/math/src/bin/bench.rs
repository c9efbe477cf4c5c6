//! Times the elementary functions beside glibc's `long double` ones and MPFR's.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use anyfpu_core::{Env, F32, F64, F80, Float, Rounding, rules};
use anyfpu_math::Elementary;
use anyhow::{Result, ensure};
use clap::Parser;
use libloading::Library;
use testkit::Rng;

#[derive(Parser)]
struct Settings {
    /// The shared library built from c/loops.c
    loops: PathBuf,
    /// Time only the rows whose names contain this
    #[arg(long, default_value = "")]
    rows: String,
    /// Rounds to take the least time of
    #[arg(long, default_value_t = 5)]
    rounds: u32,
    /// Operands in each row. Many, so that declines count and branches cannot be learnt.
    #[arg(long, default_value_t = 1 << 14)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// A loop of c/loops.c. [`F80`] has the layout of x86-64's `long double`.
type Loop = unsafe extern "C" fn(isize, *const F80, *const F80, *mut F80, i32) -> f64;

#[derive(Clone, Copy)]
enum Spread {
    /// Uniform between two ends.
    Even(f64, f64),
    /// Positive, with an exponent that is uniform between two ends.
    Binades(i32, i32),
    /// An integer between two ends.
    Whole(i32, i32),
}

impl Spread {
    fn draw<F: Float>(self, rng: &mut Rng) -> F {
        let env = &mut Env::new(rules::X87);
        let x = match self {
            Self::Even(low, high) => {
                let unit = F80::from_int(rng.u64(), env).scalb(-64, env);
                unit.mul_add(F80::from_f64(high - low), F80::from_f64(low), env)
            }
            Self::Binades(low, high) => {
                let exp = rng.range(low.max(F::MIN_EXP)..=high.min(F::MAX_EXP - 1));
                F80::new((0x3FFF + exp) as u16, rng.u64() | 1 << 63)
            }
            Self::Whole(low, high) => F80::from_int(rng.range(low..=high), env),
        };
        x.convert(env)
    }
}

/// Nanoseconds a call.
#[derive(Clone, Copy)]
struct Times {
    ours: f64,
    mpfr: f64,
    glibc: Option<f64>,
}

/// Times the three in turn, and checks that ours and MPFR's agree.
fn race<F: Elementary>(
    (settings, library): (&Settings, &Library),
    name: &str,
    spreads: [Spread; 2],
    ours: impl Fn(F, F, i32, &mut Env<rules::X87>) -> F,
) -> Result<Times> {
    let (count, mut rng) = (settings.count, Rng::new(settings.seed));
    let env = &mut Env::new(rules::X87);
    let [xs, ys] =
        spreads.map(|spread| Vec::<F>::from_iter((0..count).map(|_| spread.draw(&mut rng))));
    let ns: Vec<i32> = ys
        .iter()
        .map(|y| y.to_int(Rounding::TowardZero, env))
        .collect();
    let [long_xs, long_ys] =
        [&xs, &ys].map(|all| Vec::<F80>::from_iter(all.iter().map(|x| x.convert(env))));
    let (mut results, mut theirs) = (xs.clone(), long_xs.clone());
    let mut peer = |prefix: &str| {
        // SAFETY: each such symbol is a `Loop`, and each array has `count` elements.
        unsafe {
            let run = library
                .get::<Loop>(format!("{prefix}_{name}").as_bytes())
                .ok()?;
            let (xs, ys) = (long_xs.as_ptr(), long_ys.as_ptr());
            Some(run(
                count as isize,
                xs,
                ys,
                theirs.as_mut_ptr(),
                F::PRECISION as i32,
            ))
        }
    };
    let mut least = [f64::INFINITY; 3];
    for _ in 0..settings.rounds {
        let start = Instant::now();
        let env = black_box(&mut *env);
        for (((result, &x), &y), &n) in results.iter_mut().zip(&xs).zip(&ys).zip(&ns) {
            *result = ours(x, y, n, env);
        }
        let seconds = start.elapsed().as_secs_f64();
        let glibc = if F::PRECISION == 64 {
            peer("glibc")
        } else {
            None
        };
        for (least, seconds) in least.iter_mut().zip([Some(seconds), glibc, peer("peer")]) {
            *least = least.min(seconds.unwrap_or(f64::INFINITY) * 1e9 / count as f64);
        }
    }
    for (ours, theirs) in results.iter().zip(&theirs) {
        let is_same = ours.convert::<F80>(env) == *theirs;
        ensure!(
            is_same || !ours.is_normal(),
            "{name} differs from MPFR's {theirs:?}"
        );
    }
    let [ours, glibc, mpfr] = least;
    Ok(Times {
        ours,
        mpfr,
        glibc: glibc.is_finite().then_some(glibc),
    })
}

fn main() -> Result<()> {
    use Spread::*;
    let settings = Settings::parse();
    // SAFETY: the library is c/loops.c, which runs nothing as it loads.
    let library = unsafe { Library::new(&settings.loops) }?;
    println!("Nanoseconds a call, and how many times faster anyfpu is.\n");
    println!("| Function | Operands | F80 | glibc | MPFR | F64 | MPFR | F32 | MPFR |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut headline = Vec::new();
    macro_rules! row {
        ($name:ident, $about:literal, $x:expr) => {
            row!($name, $about, $x, $x, |x, _, _, env| x.$name(env))
        };
        ($name:ident, $about:literal, $x:expr, $y:expr) => {
            row!($name, $about, $x, $y, |x, y, _, env| x.$name(y, env))
        };
        ($name:ident, $about:literal, $x:expr, $y:expr, $call:expr) => {{
            let (name, context) = (stringify!($name), (&settings, &library));
            if name.contains(&settings.rows) {
                let long = race::<F80>(context, name, [$x, $y], $call)?;
                let double = race::<F64>(context, name, [$x, $y], $call)?;
                let single = race::<F32>(context, name, [$x, $y], $call)?;
                print_row(name, $about, [long, double, single]);
                let is_first = headline.iter().all(|&(seen, _)| seen != name);
                if is_first && ["sin", "exp", "log", "atan", "pow"].contains(&name) {
                    headline.extend(long.glibc.map(|glibc| (name, glibc / long.ours)));
                }
            }
        }};
    }
    let (ten, unit) = (Even(-10.0, 10.0), Even(-1.0, 1.0));
    let (positive, above, rate) = (Binades(-20, 20), Even(-1.0, 10.0), Even(0.001, 0.2));
    row!(exp, "±10", ten);
    row!(exp2, "±10", ten);
    row!(exp10, "±10", ten);
    row!(expm1, "±1", unit);
    row!(exp2m1, "±1", unit);
    row!(log, "2^±20", positive);
    row!(log2, "2^±20", positive);
    row!(log10, "2^±20", positive);
    row!(log1p, "-1 to 10", above);
    row!(log2p1, "-1 to 10", above);
    row!(sin, "±10", ten);
    row!(sin, "±0.75", Even(-0.75, 0.75));
    row!(sin, "1 and up", Binades(0, 16383));
    row!(cos, "±10", ten);
    row!(sin_cos, "±10", ten, ten, |x, _, _, env| black_box(
        x.sin_cos(env)
    )
    .0);
    row!(tan, "±10", ten);
    row!(asin, "±1", unit);
    row!(acos, "±1", unit);
    row!(atan, "±10", ten);
    row!(atan2, "±10, ±10", ten, ten);
    row!(sinh, "±10", ten);
    row!(cosh, "±10", ten);
    row!(tanh, "±10", ten);
    row!(atanh, "±1", unit);
    row!(pow, "0 to 10, ±10", Even(0.0, 10.0), ten);
    row!(powi, "±10, ±20", ten, Whole(-20, 20), |x, _, n, env| x
        .powi(n, env));
    row!(
        powi,
        "0.5 to 2, ±1000",
        Even(0.5, 2.0),
        Whole(-1000, 1000),
        |x, _, n, env| x.powi(n, env)
    );
    row!(compound, "to 0.2, to 360", rate, Whole(1, 360));
    row!(annuity, "to 0.2, to 360", rate, Whole(1, 360));

    let (names, ratios): (Vec<_>, Vec<f64>) = headline.into_iter().unzip();
    if !names.is_empty() {
        let mean = ratios
            .iter()
            .product::<f64>()
            .powf(1.0 / ratios.len() as f64);
        println!(
            "\nGeometric mean beside glibc, first rows of {}: {mean:.1}x",
            names.join(", ")
        );
    }
    Ok(())
}

fn print_row(name: &str, about: &str, formats: [Times; 3]) {
    print!("| {name} | {about} |");
    for (index, Times { ours, mpfr, glibc }) in formats.into_iter().enumerate() {
        let beside = |theirs: f64| format!("{theirs:.0} ({:.1}x)", theirs / ours);
        print!(" {ours:.1} |");
        if index == 0 {
            print!(" {} |", glibc.map_or("-".into(), beside));
        }
        print!(" {} |", beside(mpfr));
    }
    println!();
}
