//! Every path of this CPU against the integer code. `cargo xtask conform` also runs this program
//! on emulated CPUs, for the paths that the host lacks.

mod common;

use anyfpu_core::{Env, F32, F64, F80, Flags, Path, Portable, Rounding, quick};
use common::{Answer, CpuFaults, Described, Op, Operands, Subject, any_env, cases, hard_operands};
use testkit::Rng;

/// Guards a run on an emulator against passing without the path that it is there for.
#[test]
fn the_fastest_path_is_the_expected_one() {
    let names: Vec<_> = Path::available().map(Path::name).collect();
    assert_eq!(names.last(), Some(&"integer"));
    let expected = std::env::var("ANYFPU_TEST_PATH").unwrap_or(names[0].into());
    assert_eq!(Path::fastest().name(), expected);
}

fn run_quick<F: Described>(op: Op, operands: Operands, env: &mut Env) -> Option<Answer> {
    let [a, b, c] = operands.map(F::from_raw);
    let result = match op {
        Op::Add => quick::add(a, b, env),
        Op::Sub => quick::sub(a, b, env),
        Op::Mul => quick::mul(a, b, env),
        Op::Div => quick::div(a, b, env),
        Op::Sqrt => quick::sqrt(a, env),
        _ => quick::mul_add(a, b, c, env),
    };
    result.map(|x| Answer::Bits(x.to_raw()))
}

fn run_portable<F: Described>(op: Op, operands: Operands, env: Env) -> (Answer, Flags) {
    let Env {
        flags,
        rounding,
        precision,
        modes,
        rules,
        ..
    } = env;
    let env = &mut Env {
        flags,
        rounding,
        precision,
        modes,
        rules,
        accel: Portable,
    };
    let result = common::arithmetic(op, operands.map(F::from_raw), env);
    (Answer::Bits(result.to_raw()), env.flags)
}

fn paths_agree<F: Described>(count: u32) {
    let (subject, rng) = (Subject::arithmetic::<F>(), &mut Rng::new(1));
    let paths: Vec<_> = Path::available().collect();
    for op in Op::ARITHMETIC {
        let mut faults = CpuFaults::default();
        let mut quick_answers = vec![0; paths.len()];
        for _ in 0..cases(count) {
            let mut env = any_env(rng);
            let operands = hard_operands(rng, &subject, op, env.precision);
            for rounding in Rounding::ALL {
                env.rounding = rounding;
                let expected = run_portable::<F>(op, operands, env);
                if faults.spoil(&subject, op, operands, env) {
                    continue;
                }
                for (&path, quick_answers) in paths.iter().zip(&mut quick_answers) {
                    env.accel = path;
                    let case = || subject.describe(op, operands, &env);
                    let mut after = env;
                    let answer = (subject.run)(op, operands, &mut after);
                    assert_eq!((answer, after.flags), expected, "{}", case());

                    let mut after = env;
                    let Some(answer) = run_quick::<F>(op, operands, &mut after) else {
                        assert_eq!(after, env, "quick declined {}", case());
                        continue;
                    };
                    *quick_answers += 1;
                    assert_eq!((answer, after.flags), expected, "quick {}", case());
                    let finite = |&bits| F::from_raw(bits).is_finite();
                    let ordinary = operands.iter().all(finite)
                        && matches!(answer, Answer::Bits(bits) if finite(&bits))
                        && Flags::INEXACT.contains(after.flags - env.flags);
                    assert!(ordinary, "quick answered {}", case());
                }
            }
        }
        faults.report(op);
        // Agreement means little unless each host path answers often.
        for (&path, answers) in paths.iter().zip(quick_answers) {
            let often = answers > cases(count) / 2;
            assert!(
                often || path == Path::INTEGER,
                "{path:?} answered {op:?} {answers} times"
            );
        }
    }
}

#[test]
fn single() {
    paths_agree::<F32>(200_000);
}

#[test]
fn double() {
    paths_agree::<F64>(200_000);
}

#[test]
fn extended() {
    paths_agree::<F80>(10_000);
}
