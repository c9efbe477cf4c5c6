//! `Shielded` paths under host modes that a C caller may have set.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![allow(unsafe_code)]

mod common;

use std::arch::asm;
use std::hint::black_box;

use anyfpu_core::{Accel, Env, F32, F64, Flags, Portable, Rules, Shielded, quick};
use common::{CpuFaults, Described, Op, Subject, any_env, cases, hard_operands};
use testkit::Rng;

/// The host's control and status bits.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Host(u64, u64);

#[cfg(target_arch = "x86_64")]
impl Host {
    /// The default modes with inexact raised.
    const USABLE: Self = Self(0x1FA0, 0);

    fn any(rng: &mut Rng) -> Self {
        // Rounding, flush-to-zero, denormals-are-zero, every mask, the inexact flag.
        let changes = [0, 0x2000, 0x4000, 0x6000, 0x8000, 0x40, 0x1F80, 0x20];
        Self(
            Self::USABLE.0 ^ (rng.pick(&changes) | rng.pick(&changes)),
            0,
        )
    }

    /// Installs `self`, and returns what was there.
    fn swap(self) -> Self {
        let (new, mut old) = (self.0 as u32, 0u32);
        // SAFETY: until the modes are swapped back, only the code under test runs.
        unsafe {
            asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new)
        };
        Self(old.into(), 0)
    }
}

#[cfg(target_arch = "aarch64")]
impl Host {
    /// The default modes with inexact raised.
    const USABLE: Self = Self(0, 0x10);

    fn any(rng: &mut Rng) -> Self {
        // Rounding, flush-to-zero, default NaN.
        Self(
            rng.pick(&[0, 1 << 22, 2 << 22, 3 << 22, 1 << 24, 1 << 25]),
            rng.pick(&[0, 0x10]),
        )
    }

    /// Installs `self`, and returns what was there.
    fn swap(self) -> Self {
        let (control, status);
        // SAFETY: until the modes are swapped back, only the code under test runs.
        unsafe {
            asm!("mrs {}, fpcr", "mrs {}, fpsr", "msr fpcr, {}", "msr fpsr, {}",
                out(reg) control, out(reg) status, in(reg) self.0, in(reg) self.1);
        }
        Self(control, status)
    }
}

impl Host {
    /// Runs `step` in this state, which it must leave unchanged.
    fn around<T>(self, step: impl FnOnce() -> T) -> T {
        let usual = self.swap();
        let result = black_box(black_box(step)());
        assert_eq!(usual.swap(), self, "the host's state changed");
        result
    }
}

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
