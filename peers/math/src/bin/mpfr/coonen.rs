//! The elementary functions against Apple's double-precision test vectors.
//!
//! They record a library that was not correctly rounded and raised some flags freely. So a vector
//! may differ from us only if MPFR takes our side, or by a rule that [`is_by_design`] names.

use std::collections::BTreeMap;
use std::path::Path;

use anyfpu_core::{Env, F64, Float, RuleSet, rules};
use anyfpu_math::Binary;
use anyhow::{Result, bail, ensure};

use crate::vectors::{self, Function};

/// IEEE 754-2019 makes a quiet NaN compounded zero times 1. Apple's library kept the NaN.
fn is_by_design(function: Function, a: F64, b: F64) -> bool {
    matches!(function, Function::Two(Binary::Compound)) && a.is_nan() && b.is_zero()
}

/// Returns how many cases were checked.
pub fn check(folder: &Path) -> Result<u64> {
    let (mut same, mut overruled, mut by_design, mut failures) = (0, 0, 0, Vec::new());
    // By how many cases each function's agreements outnumber its differences.
    let mut leads = BTreeMap::new();
    for vector in vectors::read(folder)? {
        let Some(function) = vector.function() else {
            continue;
        };
        let ([a, b], result) = (
            vector.operands::<F64>()?,
            vector.number::<F64>(&vector.result)?,
        );
        let truth = function.truth(a, b);
        for rounding in vector.roundings() {
            let [mut env, mut true_env] = [Env {
                rounding,
                ..Env::new(*rules::Arm.rules())
            }; 2];
            let ours: F64 = match function {
                Function::One(function) => function.apply(a, &mut env),
                Function::Two(function) => function.apply(a, b, &mut env),
            };
            if (ours == result || (ours.is_nan() && result.is_nan()))
                && env.flags.ieee() == vector.flags
            {
                same += 1;
                *leads.entry(vector.operation).or_insert(0) += 1;
            } else if truth.is_some_and(|truth| {
                ours == truth.round(&mut true_env) && env.flags == true_env.flags
            }) {
                overruled += 1;
                *leads.entry(vector.operation).or_insert(0) -= 1;
            } else if is_by_design(function, a, b) && ours == F64::ONE {
                by_design += 1;
            } else {
                failures.push(format!("{}: we give {ours:?} {:?}", vector.line, env.flags));
                break;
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
