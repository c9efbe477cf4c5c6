//! The rule sets against the instructions of the CPU that runs the test: NaN bits, every flag and
//! every mode. `cargo xtask conform` also runs this program on an emulated AArch64.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![allow(unsafe_code)]

#[path = "../common/mod.rs"]
mod common;

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(target_arch = "x86_64")]
mod sse;
#[cfg(target_arch = "x86_64")]
mod x87;

use anyfpu_core::{Env, Flags, Modes, Rounding, Rules};
use common::{Answer, Op, Operands, Subject, any_env, cases, hard_operands};
use testkit::Rng;

/// An instruction, and the operation of the core that should match it.
struct Instruction {
    subject: Subject,
    op: Op,
    run: fn(Operands, &Env) -> (Answer, Flags),
}

/// A floating-point unit.
struct Unit {
    rules: Rules,
    /// The modes that its control register has.
    modes: Modes,
    /// The flags that its status register has, from bit 0.
    flags: &'static [Flags],
    /// The rounding modes, in the order of their encodings.
    roundings: [Rounding; 4],
}

impl Unit {
    fn rounding_field(&self, env: &Env) -> u32 {
        let field = self.roundings.iter().position(|&mode| mode == env.rounding);
        field.expect("a mode of this unit") as u32
    }

    fn flags_of(&self, status: u32) -> Flags {
        let set = (0..)
            .zip(self.flags)
            .filter(|(bit, _)| status >> bit & 1 != 0);
        set.map(|(_, &flag)| flag).collect()
    }

    /// `adjust` may narrow the random environment for an instruction.
    fn check(&self, instructions: &[Instruction], adjust: impl Fn(Op, &mut Env)) {
        let rng = &mut Rng::new(1);
        for &Instruction { subject, op, run } in instructions {
            for _ in 0..cases(20_000) {
                let mut env = any_env(rng);
                env.rules = self.rules;
                env.flags = Flags::empty();
                env.modes &= self.modes;
                env.rounding = rng.pick(&self.roundings);
                adjust(op, &mut env);
                let operands = hard_operands(rng, &subject, op, env.precision);
                let expected = run(operands, &env);
                let mut after = env;
                let answer = (subject.run)(op, operands, &mut after);
                let ours = (answer, after.flags & self.flags_of(u32::MAX));
                assert!(
                    ours == expected,
                    "{}\ngave     {ours:x?}\nhardware {expected:x?}",
                    subject.describe(op, operands, &env)
                );
            }
        }
    }
}

/// The exception bits of MXCSR and of the x87's status word.
#[cfg(target_arch = "x86_64")]
const X86_FLAGS: &[Flags] = &[
    Flags::INVALID,
    Flags::SUBNORMAL_OPERAND,
    Flags::DIVIDE_BY_ZERO,
    Flags::OVERFLOW,
    Flags::UNDERFLOW,
    Flags::INEXACT,
];

#[cfg(target_arch = "x86_64")]
const X86_ROUNDINGS: [Rounding; 4] = [
    Rounding::NearestEven,
    Rounding::TowardNegative,
    Rounding::TowardPositive,
    Rounding::TowardZero,
];

/// The order that a comparison reports.
fn order(unordered: bool, equal: bool, less: bool) -> Answer {
    Answer::Order((!unordered).then(|| (!equal && !less).cmp(&less)))
}
