//! Batches on every path of this CPU, against the integer code lane by lane.

mod common;

use anyfpu_core::batch::{self, InPlace, Input, LengthMismatch, Output, Slice};
use anyfpu_core::{
    Accel, BF16, Env, F16, F32, F64, F80, F128, Flags, Float, Path, Portable, Rounding, Rules,
    Shielded,
};
use common::{CpuFaults, Custom, Described, Op, Subject, any_env, cases, hard_operands};
use testkit::Rng;

/// Lanes on each side of a batch, which it must leave alone.
const MARGIN: usize = 17;

fn with_accel<A: Accel>(env: Env, accel: A) -> Env<Rules, A> {
    let Env {
        flags,
        rounding,
        precision,
        modes,
        rules,
        ..
    } = env;
    Env {
        flags,
        rounding,
        precision,
        modes,
        rules,
        accel,
    }
}

fn scalar<F: Float>(op: Op, operands: [F; 3], env: Env, accel: impl Accel) -> (u128, Flags) {
    let env = &mut with_accel(
        Env {
            flags: Flags::empty(),
            ..env
        },
        accel,
    );
    (common::arithmetic(op, operands, env).to_raw(), env.flags)
}

struct Case<F> {
    op: Op,
    env: Env,
    lanes: Vec<[F; 3]>,
    /// Which operands are the output. Those are equal.
    in_place: [bool; 3],
    wants_flags: bool,
}

impl<F: Described> Case<F> {
    fn any(rng: &mut Rng, op: Op, faults: &mut CpuFaults) -> Self {
        let mut env = any_env(rng);
        if rng.bool() {
            env.rounding = Rounding::NearestEven;
        }
        let mut in_place = [false; 3];
        for _ in 0..rng.pick(&[0, 0, 0, 1, 1, 1, 1, 2]) {
            in_place[rng.below(3) as usize] = true;
        }
        let longest = rng.pick(&[20, 40, 300]);
        let len = rng.below(longest) as usize;
        // In a batch that raises little, a flag that is lost or made up shows in the total.
        let (is_quiet, loud_lane) = (rng.one_in(4), rng.below(longest) as usize);
        let subject = Subject::arithmetic::<F>();

        let mut lanes = Vec::new();
        while lanes.len() < len {
            let mut operands = hard_operands(rng, &subject, op, env.precision).map(F::from_raw);
            let shared = operands[in_place.iter().position(|&is| is).unwrap_or(0)];
            (0..3)
                .filter(|&index| in_place[index])
                .for_each(|index| operands[index] = shared);
            let expected = scalar(op, operands, env, Portable);
            if faults.spoil(&subject, op, operands.map(F::to_raw), env) {
                continue;
            }
            if is_quiet && lanes.len() != loud_lane && expected.1.contains(Flags::INEXACT) {
                operands = [F::from_f32(1.0); 3];
            }
            lanes.push(operands);
        }
        Self {
            op,
            env,
            lanes,
            in_place,
            wants_flags: rng.bool(),
        }
    }

    /// Checks the batch on one path. `around` runs it.
    fn check(&self, accel: impl Accel + std::fmt::Debug, around: impl FnOnce(&mut dyn FnMut())) {
        let Self {
            op,
            env,
            ref lanes,
            in_place,
            wants_flags,
        } = *self;
        let (filler, inside) = (F::from_raw(0x1234), MARGIN..MARGIN + lanes.len());
        let columns = [0, 1, 2].map(|index| Vec::from_iter(lanes.iter().map(|lane| lane[index])));
        let mut values = vec![filler; inside.end + MARGIN];
        let mut flags = vec![Flags::all(); values.len()];
        if let Some(index) = in_place.iter().position(|&is| is) {
            values[inside.clone()].copy_from_slice(&columns[index]);
        }
        let [a, b, c] = [0, 1, 2].map(|index| {
            if in_place[index] {
                InPlace
            } else {
                Input::from(&columns[index])
            }
        });
        let after = &mut with_accel(env, accel);
        around(&mut || {
            let output = Output {
                values: &mut values[inside.clone()],
                flags: wants_flags.then_some(&mut flags[inside.clone()]),
            };
            let outcome = match op {
                Op::Add => batch::add(output, a, b, after),
                Op::Sub => batch::sub(output, a, b, after),
                Op::Mul => batch::mul(output, a, b, after),
                Op::Div => batch::div(output, a, b, after),
                Op::Sqrt => batch::sqrt(output, a, after),
                _ => batch::mul_add(output, a, b, c, after),
            };
            outcome.unwrap();
        });

        let mut total = env.flags;
        for index in 0..values.len() {
            let mut expected = (filler.to_raw(), Flags::all());
            let lane = lanes.get(index.wrapping_sub(MARGIN));
            if let Some(&operands) = lane {
                let (value, raised) = scalar(op, operands, env, Portable);
                expected = (value, if wants_flags { raised } else { Flags::all() });
                total |= raised;
            }
            assert_eq!(
                (values[index].to_raw(), flags[index]),
                expected,
                "{accel:?} {op:?} at {index} of {inside:?}: {:x?} in {env:?}",
                lane.map(|operands| operands.map(F::to_raw))
            );
        }
        assert_eq!(
            after.flags, total,
            "{accel:?} {op:?} on {inside:?} in {env:?}"
        );
    }
}

fn agrees<F: Described>(count: u32) {
    let rng = &mut Rng::new(11);
    for op in Op::ARITHMETIC {
        let mut faults = CpuFaults::default();
        for _ in 0..cases(count) {
            let case = Case::<F>::any(rng, op, &mut faults);
            for path in Path::available() {
                case.check(path, |run| run());
                cfg_select! {
                    any(target_arch = "x86_64", target_arch = "aarch64") => {
                        let host = common::host::Host::any(rng);
                        case.check(Shielded::from(path), |run| host.around(run));
                    }
                    _ => case.check(Shielded::from(path), |run| run()),
                }
            }
        }
        faults.report(op);
    }
}

#[test]
fn half() {
    agrees::<F16>(2000);
    agrees::<BF16>(1000);
}

#[test]
fn single() {
    agrees::<F32>(2000);
}

#[test]
fn double() {
    agrees::<F64>(2000);
}

#[test]
fn quadruple() {
    agrees::<F128>(2000);
}

#[test]
fn formats_without_kernels() {
    agrees::<F80>(100);
    // The shape of `F32`, but not its layout in memory.
    agrees::<Custom<8, 23>>(100);
}

#[test]
fn unequal_lengths_are_refused_and_change_nothing() {
    let env = &mut Env::new(Rules::ARM);
    let (mut values, mut flags) = ([F32::ONE; 3], [Flags::all(); 4]);
    let (three, two) = ([F32::MAX; 3], vec![F32::MAX; 2]);

    let error = batch::mul_add(&mut values, InPlace, &three, &two, env).unwrap_err();
    assert_eq!(
        error.to_string(),
        "operand `c` has length 2, but the output has length 3"
    );
    assert_eq!(
        batch::mul(
            Output::with_flags(&mut values, &mut flags),
            &three,
            &three,
            env
        ),
        Err(LengthMismatch {
            slice: Slice::Flags,
            found: 4,
            expected: 3
        })
    );
    assert_eq!(
        (values, flags, env.flags),
        ([F32::ONE; 3], [Flags::all(); 4], Flags::empty())
    );
}
