//! Every routine of every archive on an emulated CPU: against Berkeley SoftFloat on TestFloat's
//! cases, or against libgcc where SoftFloat has no such function.

use std::cmp::Ordering;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use testkit::{Rng, Value};
use xshell::{Shell, cmd};

use crate::rt::emulator::{Emulator, Image, Operands, in_registers};
use crate::rt::routines::{self, Job, Routine, Type};
use crate::rt::targets::{TARGETS, Target};
use crate::suite::Depth;
use crate::{references, rt, workspace};

/// Level 2 has up to 64 million cases for a function.
const LEVEL_2_LIMIT: &str = "4000000";

/// The quick form takes one case in so many of subtractions and comparisons.
const QUICK_STEP: usize = 7;

/// Operands, and what the reference makes of each.
type Cases = (Vec<Operands>, Vec<[u128; 2]>);

/// The references for one architecture.
struct References<'a> {
    sh: &'a Shell,
    depth: Depth,
    /// The program that writes TestFloat's cases, and its first arguments.
    testfloat: [PathBuf; 3],
    libgcc: Image<'a>,
}

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let emulator = &Emulator::new(sh, "rt-cases")?;
    let testfloat = workspace::peer(sh, "testfloat")?;
    for (is_arm, rules) in [(true, "ARM-VFPv2"), (false, "RISCV")] {
        let targets = Vec::from_iter(TARGETS.iter().filter(|target| target.is_arm() == is_arm));
        let all = routines::of(targets[0]);
        let of_libgcc = Vec::from_iter(all.iter().filter_map(libgcc_counterpart));
        let references = References {
            sh,
            depth,
            testfloat: [
                testfloat.clone(),
                rules.into(),
                references::berkeley(rules)?.join("berkeley.so"),
            ],
            libgcc: emulator.load(targets[0], "libgcc", &targets[0].libgcc(sh)?, &of_libgcc)?,
        };
        let mut images = Vec::new();
        for target in targets {
            let routines = routines::of(target);
            images.push((
                target,
                emulator.load(target, "ours", &rt::build(sh, target)?, &routines)?,
                routines,
                0,
            ));
        }
        for routine in &all {
            let mut cases = None;
            for (target, image, routines, checked) in &mut images {
                let Routine {
                    name, first_name, ..
                } = routine;
                if !routines.iter().any(|has| has.name == *name)
                    || name != first_name && image.address(name)? == image.address(first_name)?
                {
                    continue;
                }
                let (operands, expected) = match &mut cases {
                    Some(cases) => cases,
                    none => none.insert(references.cases(routine)?),
                };
                for ((operands, ours), expected) in operands
                    .iter()
                    .zip(image.call(routine, operands)?)
                    .zip(&*expected)
                {
                    ensure!(
                        agrees(target, routine, operands, ours, *expected),
                        "{}: {name}{:x?} gives {ours:x?}; the reference, {expected:x?}",
                        target.name,
                        &operands[..routine.operands.len()]
                    );
                }
                *checked += operands.len();
            }
        }
        for (target, _, routines, checked) in images {
            eprintln!(
                "{} on {}: {checked} results, under {} names, agree",
                target.name,
                target.cpu,
                routines.len()
            );
        }
    }
    Ok(())
}

/// The routine of libgcc that is the reference for `routine`, if one is.
fn libgcc_counterpart(routine: &Routine) -> Option<Routine> {
    match &routine.job {
        Job::Alternative(name) => Some(Routine {
            name: name.clone(),
            ..routine.clone()
        }),
        Job::Power | Job::ComplexProduct | Job::ComplexQuotient => Some(routine.clone()),
        _ => None,
    }
}

/// An order is kept in a case as its place here.
const ORDERS: [Option<Ordering>; 4] = [
    Some(Ordering::Greater),
    Some(Ordering::Less),
    Some(Ordering::Equal),
    None,
];

fn agrees(
    target: &Target,
    routine: &Routine,
    operands: &Operands,
    ours: [u128; 2],
    expected: [u128; 2],
) -> bool {
    let of = routine.result;
    let magnitude = |bits| of.magnitude(bits).unwrap_or_default();
    let alike = |part: usize| {
        ours[part] == expected[part] || of.is_nan(ours[part]) && of.is_nan(expected[part])
    };
    let short = |half: u128| u128::from(half as i16 as u32);
    match routine.job {
        Job::Berkeley(_) | Job::Negate => ours[0] == of.cut(expected[0]),
        Job::Short(_) => ours[0] == short(expected[0]),
        Job::Alternative(_) if routine.name.ends_with("2h_alt") => ours[0] == short(expected[0]),
        Job::Alternative(_) => ours == expected,
        // A NaN that is subtracted changes its sign, which IEEE 754 leaves open.
        Job::Subtract { reversed } if of.is_nan(operands[usize::from(!reversed)]) => {
            magnitude(ours[0]) == magnitude(expected[0])
        }
        Job::Subtract { .. } => ours == expected,
        Job::Compare(accepts) => accepts(ORDERS[expected[0] as usize], ours[0] as i32),
        Job::Flags { .. } => {
            let (order, [zero, carry]) = (
                ORDERS[expected[0] as usize],
                [30, 29].map(|bit| ours[1] >> bit & 1 != 0),
            );
            ours[0] == in_registers(target, routine, operands)
                && (zero, carry)
                    == (
                        order == Some(Ordering::Equal),
                        order != Some(Ordering::Less),
                    )
        }
        Job::Power | Job::ComplexProduct => alike(0) && alike(1),
        // C fixes only whether a result is infinite, and not the sign of a zero.
        Job::ComplexQuotient => {
            let is_infinite = |z: [u128; 2]| {
                z.map(magnitude)
                    .iter()
                    .any(|(part, infinity)| part == infinity)
            };
            let both_zero = |part: usize| magnitude(ours[part] | expected[part]).0 == 0;
            is_infinite(ours) && is_infinite(expected)
                || (0..2).all(|part| alike(part) || both_zero(part))
        }
    }
}

impl References<'_> {
    fn berkeley(&self, function: &str) -> Result<Cases> {
        let (sh, [program, arguments @ ..]) = (self.sh, &self.testfloat);
        let level: &[&str] = match self.depth {
            Depth::Quick => &[],
            Depth::Full => &["--level", "2", "--limit", LEVEL_2_LIMIT],
        };
        let output = cmd!(sh, "{program} {arguments...} {level...} --write {function}").output()?;
        let numbers = Vec::from_iter(
            output
                .stdout
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u128::from_le_bytes),
        );
        Ok(numbers
            .chunks(3)
            .map(|case| ([case[0], case[1], 0, 0], [case[2], 0]))
            .unzip())
    }

    fn cases(&self, routine: &Routine) -> Result<Cases> {
        let of = routine.operands[0];
        let function = |name| self.berkeley(&format!("{}_{name}", of.names[0]));
        let (mut operands, mut expected) = match &routine.job {
            Job::Berkeley(name) | Job::Short(name) => self.berkeley(name)?,
            Job::Subtract { .. } => function("sub")?,
            Job::Negate => {
                let (operands, _) = function("sqrt")?;
                let sign = of.format.context("only floats are negated")?.sign_bit();
                operands
                    .iter()
                    .map(|&case| (case, [case[0] ^ sign, 0]))
                    .unzip()
            }
            Job::Compare(_) | Job::Flags { .. } => {
                let ((operands, less), (_, equal)) = (function("lt")?, function("eq")?);
                let order = |case: usize| match operands[case].iter().any(|&bits| of.is_nan(bits)) {
                    true => [3, 0],
                    false => [less[case][0] + 2 * equal[case][0], 0],
                };
                let orders = (0..operands.len()).map(order).collect();
                (operands, orders)
            }
            Job::Alternative(_) if of.c == "unsigned" => {
                ((0..1 << 16).map(|half| [half, 0, 0, 0]).collect(), vec![])
            }
            Job::Alternative(_) => function("to_f16")?,
            Job::Power | Job::ComplexProduct | Job::ComplexQuotient => {
                (own_cases(routine)?, vec![])
            }
        };
        let has_little_logic = matches!(
            routine.job,
            Job::Subtract { .. } | Job::Compare(_) | Job::Flags { .. }
        );
        if self.depth == Depth::Quick && has_little_logic {
            (operands, expected) = operands
                .into_iter()
                .zip(expected)
                .step_by(QUICK_STEP)
                .unzip();
        }
        if let Some(counterpart) = libgcc_counterpart(routine) {
            let mut asked = operands.clone();
            for [first, ..] in &mut asked {
                // libgcc turns an infinity into a zero. VFP saturates, as for the number below it.
                let is_infinite = of
                    .magnitude(*first)
                    .is_some_and(|(magnitude, infinity)| magnitude == infinity);
                *first -= u128::from(is_infinite && routine.result.names == Type::HALF.names);
            }
            expected = self.libgcc.call(&counterpart, &asked)?;
        }
        for case in &mut operands {
            match routine.job {
                Job::Subtract { reversed: true } | Job::Flags { reversed: true } => case.swap(0, 1),
                // The rest of a half's register may hold anything.
                _ if of.names == Type::HALF.names => case[0] |= 0xA5A5_0000,
                _ => {}
            }
        }
        Ok((operands, expected))
    }
}

/// Operands for powers and complex arithmetic: all mixes of special ones, and random ones.
fn own_cases(routine: &Routine) -> Result<Vec<Operands>> {
    let format = routine
        .result
        .format
        .context("the result is not floating")?;
    let encode = |value: &Value| {
        format
            .encode(value)
            .context("the format cannot hold an operand")
    };
    let (two, infinity) = (
        encode(&Value::from_int(2))?,
        encode(&Value::Infinity(false))?,
    );
    let mut special = vec![infinity | format.integer_bit() >> 1];
    special.extend(
        [0, two, infinity]
            .iter()
            .flat_map(|&bits| [bits, bits | format.sign_bit()]),
    );
    let count = special.len();
    let mut cases = Vec::from_iter(
        (0..count.pow(4))
            .map(|case| [0, 1, 2, 3].map(|place| special[case / count.pow(place) % count])),
    );
    // Quotients round in other ways. GCC's own programs check their accuracy.
    if !matches!(routine.job, Job::ComplexQuotient) {
        let rng = &mut Rng::new(3);
        cases.extend((0..2_000).map(|_| [(); 4].map(|()| testkit::operands::any(rng, format))));
    }
    if matches!(routine.job, Job::Power) {
        let powers = (-40..=40).chain([i32::MIN, i32::MAX]).cycle();
        cases
            .iter_mut()
            .zip(powers)
            .for_each(|(case, power)| case[1] = power.cast_unsigned().into());
    }
    Ok(cases)
}
