//! `Shielded` paths under host modes that a C caller may have set.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

mod common;

use anyfpu_core::{Accel, Env, F32, F64, Flags, Portable, Rules, Shielded, quick};
use common::host::Host;
use common::{CpuFaults, Described, Op, Subject, any_env, cases, hard_operands};
use testkit::Rng;

fn run<F: Described>(op: Op, operands: [F; 3], env: Env, accel: impl Accel) -> (u128, Flags) {
    let mut with_accel = Env::with_accel(env.rules, accel);
    (with_accel.flags, with_accel.rounding, with_accel.modes) =
        (env.flags, env.rounding, env.modes);
    (
        common::arithmetic(op, operands, &mut with_accel).to_raw(),
        with_accel.flags,
    )
}

fn ignores_the_host<F: Described>() {
    let (subject, rng) = (Subject::arithmetic::<F>(), &mut Rng::new(7));
    let paths: Vec<_> = Shielded::available().chain([Shielded::fastest()]).collect();
    for op in Op::ARITHMETIC {
        let mut faults = CpuFaults::default();
        for _ in 0..cases(100_000) {
            let env = any_env(rng);
            let raw = hard_operands(rng, &subject, op, env.precision);
            if faults.spoil(&subject, op, raw, env) {
                continue;
            }
            let operands = raw.map(F::from_raw);
            let expected = run(op, operands, env, Portable);
            let host = if rng.bool() {
                Host::USABLE
            } else {
                Host::any(rng)
            };
            for &path in &paths {
                let answer = host.around(|| run(op, operands, env, path));
                assert_eq!(
                    answer,
                    expected,
                    "{path:?} in {host:x?}: {}",
                    subject.describe(op, raw, &env)
                );
            }
        }
        faults.report(op);
    }
}

#[test]
fn single() {
    ignores_the_host::<F32>();
}

#[test]
fn double() {
    ignores_the_host::<F64>();
}

#[test]
fn host_paths_answer_where_they_may() {
    for path in Shielded::available() {
        let mut env = Env::with_accel(Rules::ARM, path);
        let answer = Host::USABLE.around(|| quick::div(F64::ONE, F64::from(4.0), &mut env));
        assert_eq!(
            answer,
            (path != Shielded::INTEGER).then_some(F64::from(0.25)),
            "{path:?}"
        );
    }
}
