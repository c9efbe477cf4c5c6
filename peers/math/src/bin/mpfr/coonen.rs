//! Apple's double-precision test vectors, in Coonen's notation.
//!
//! They record a library that was not correctly rounded and raised some flags freely. So a vector
//! may differ from us only if MPFR takes our side, or by a rule that [`is_by_design`] names.

use std::collections::BTreeMap;
use std::path::Path;

use anyfpu_core::{Env, F64, F80, Flags, Float, Rounding, RuleSet, rules};
use anyfpu_math::{Binary, Unary};
use anyhow::{Context, Result, bail, ensure};

use crate::reference::{self, BITS, real};

#[derive(Clone, Copy)]
enum Function {
    One(Unary),
    Two(Binary),
}

#[rustfmt::skip]
fn function(code: &str) -> Option<Function> {
    use {Binary::*, Function::*, Unary::*};
    Some(match code.strip_prefix(['3', '4'])? {
        "1" => One(Sin), "2" => One(Cos), "3" => One(Tan), "4" => One(Atan), "5" => Two(Atan2),
        "6" => One(Asin), "7" => One(Acos), "8" => One(Log10), "O" => One(Log2), "P" => One(Log),
        "Q" => One(Log1p), "R" => One(Exp2), "T" => One(Exp), "U" => One(Expm1), "X" => Two(Pow),
        "Y" => Two(Compound), "Z" => Two(Annuity),
        "w" => One(Atanh), "x" => One(Cosh), "y" => One(Sinh), "z" => One(Tanh),
        _ => return None,
    })
}

/// A root such as `3` or `H`, then steps such as `i1` (up a place) or `m4` (over 2^4).
fn symbolic(word: &str) -> Option<F64> {
    let env = &mut Env::new(rules::Arm);
    let unsigned = word.trim_start_matches(['-', '+']);
    // A tolerance may follow.
    let unsigned = unsigned.split(['-', '+']).next()?;
    let (root, mut steps) = unsigned.split_at(
        unsigned
            .find(['i', 'd', 'p', 'm', 'u'])
            .unwrap_or(unsigned.len()),
    );
    let mut x = F64::from(match root {
        "E" | "e" => f64::MIN_POSITIVE,
        "H" => f64::INFINITY,
        "P" => std::f64::consts::PI,
        "T" => 0.75 * std::f64::consts::PI,
        "" => 0.0,
        _ if root.starts_with('Q') => f64::NAN,
        _ if root.starts_with('$') => {
            F80::from_bits(u128::from_str_radix(&root[1..], 16).ok()?).to_f64()
        }
        "S" => f64::from_bits(f64::INFINITY.to_bits() + 1),
        _ => root.parse::<u64>().ok()? as f64,
    });
    while let Some((step, rest)) = steps.split_at_checked(1) {
        let digits;
        (digits, steps) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let n: u16 = digits.parse().ok()?;
        x = match step {
            "i" => F64::from_bits(x.to_bits() + u64::from(n)),
            "d" => (0..n).fold(x, |x, _| x.next_down(env)),
            "p" => x.scalb(n.into(), env),
            "m" if x == F64::INFINITY => F64::ONE.scalb(1024 - i32::from(n), env),
            "m" => x.scalb(-i32::from(n), env),
            "u" => x.next_up(env).sub(x, env).mul(F64::from(f64::from(n)), env),
            _ => return None,
        };
    }
    Some(F64::from_bits(
        x.to_bits() ^ u64::from(word.starts_with('-')) << 63,
    ))
}

/// A line's operands, flags and result.
fn fields(code: &str, words: &[&str]) -> Option<(F64, F64, Flags, F64)> {
    let words = &mut words.iter();
    let number = |words: &mut std::slice::Iter<&str>| {
        if code.starts_with('3') {
            return symbolic(words.next()?);
        }
        let mut half = || u64::from_str_radix(words.next()?.trim_start_matches("0x"), 16).ok();
        Some(F64::from_bits(half()? << 32 | half()?))
    };
    let (a, b) = (number(words)?, number(words)?);
    let flags = words.next()?.chars().map(|letter| match letter {
        'x' => Flags::INEXACT,
        'u' | 'v' | 'w' => Flags::UNDERFLOW,
        'o' => Flags::OVERFLOW,
        'z' => Flags::DIVIDE_BY_ZERO,
        'i' => Flags::INVALID,
        _ => Flags::empty(),
    });
    Some((a, b, flags.collect(), number(words)?))
}

/// IEEE 754-2019 makes a quiet NaN compounded zero times 1. Apple's library kept the NaN.
fn is_by_design(function: Function, a: F64, b: F64) -> bool {
    matches!(function, Function::Two(Binary::Compound)) && a.is_nan() && b.is_zero()
}

/// Returns how many cases were checked.
pub fn check(folder: &Path) -> Result<u64> {
    let (mut same, mut overruled, mut by_design, mut failures) = (0, 0, 0, Vec::new());
    // By how many cases each function's agreements outnumber its differences.
    let mut leads = BTreeMap::new();
    for entry in folder
        .read_dir()
        .with_context(|| folder.display().to_string())?
    {
        let text = String::from_utf8_lossy(&std::fs::read(entry?.path())?).into_owned();
        for line in text.split(['\r', '\n']) {
            let words: Vec<_> = line
                .split([' ', '\t', ';'])
                .filter(|word| !word.is_empty())
                .collect();
            let [code, modes, rest @ ..] = &words[..] else {
                continue;
            };
            let Some(function) = function(code) else {
                continue;
            };
            let Some((a, b, flags, result)) = fields(code, rest) else {
                failures.push(format!("cannot read {line}"));
                continue;
            };
            let truth = match function {
                _ if a.is_nan() || b.is_nan() => None,
                Function::One(function) => Some(reference::unary(function, &real(a), BITS)),
                Function::Two(function) => reference::binary(function, &real(a), &real(b)),
            };
            let modes = match *modes {
                "ALL" => "=0<>",
                "d" => "=",
                modes => modes,
            };
            for (letter, rounding) in ['=', '0', '<', '>'].into_iter().zip(Rounding::ALL) {
                if !modes.contains(letter) {
                    continue;
                }
                let [mut env, mut true_env] = [Env {
                    rounding,
                    ..Env::new(*rules::Arm.rules())
                }; 2];
                let ours: F64 = match function {
                    Function::One(function) => function.apply(a, &mut env),
                    Function::Two(function) => function.apply(a, b, &mut env),
                };
                if (ours == result || (ours.is_nan() && result.is_nan()))
                    && env.flags.ieee() == flags
                {
                    same += 1;
                    *leads.entry(code[1..].to_owned()).or_insert(0) += 1;
                } else if truth.is_some_and(|truth| {
                    ours == truth.round(&mut true_env) && env.flags == true_env.flags
                }) {
                    overruled += 1;
                    *leads.entry(code[1..].to_owned()).or_insert(0) -= 1;
                } else if is_by_design(function, a, b) && ours == F64::ONE {
                    by_design += 1;
                } else {
                    failures.push(format!("{line}: we give {ours:?} {:?}", env.flags));
                    break;
                }
            }
        }
    }
    println!(
        "coonen: {same} as Apple has them, {overruled} as MPFR does, {by_design} as IEEE 754 does"
    );
    if !failures.is_empty() {
        bail!("{}", failures.join("\n"));
    }
    ensure!(!leads.is_empty(), "there are no vectors");
    ensure!(
        leads.values().all(|&lead| lead > 0),
        "some vectors are being misread: {leads:?}"
    );
    Ok(same + overruled + by_design)
}
