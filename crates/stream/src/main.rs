//! Runs one seeded stream of operations, and prints a digest of the results and flags for each
//! part of it. `cargo xtask conform hosts` compares what different hosts print.

// The stream draws its cases as the crates' own tests do.
#[path = "../../anyfpu-core/tests/common/mod.rs"]
mod common;
#[allow(dead_code, reason = "the stream uses a part")]
#[path = "../../anyfpu-arm/tests/fpa/machine.rs"]
mod machine;

use anyfpu_arm::fpa;
use anyfpu_core::batch::{self, Output};
use anyfpu_core::{BF16, Env, F16, F32, F64, F80, F80M, F128, Flags, Path};
use common::{Answer, Described, Op, Subject, any_env, hard_operands};
use machine::Machine;
use testkit::Rng;

/// Cases in a part. It is fixed when the program is built, since WebAssembly has no arguments.
const CASES: u64 = if option_env!("ANYFPU_STREAM_FULL").is_some() {
    100_000
} else {
    2_000
};

/// One line of output.
struct Part {
    digest: u64,
    operations: u64,
}

impl Part {
    /// Repeats `step` until it has counted `cases` operations.
    fn run(name: &str, cases: u64, mut step: impl FnMut(&mut Self)) {
        let mut part = Self {
            digest: 0,
            operations: 0,
        };
        while part.operations < cases {
            step(&mut part);
        }
        print(&format!("{} {:016x} {name}", part.operations, part.digest));
    }

    /// Each step is one to one, so a single wrong word always shows.
    fn mix(&mut self, word: u64) {
        self.digest = Rng::new(self.digest ^ word).u64();
    }

    fn mix_debug(&mut self, value: impl std::fmt::Debug) {
        format!("{value:?}")
            .bytes()
            .for_each(|byte| self.mix(byte.into()));
    }

    fn record(&mut self, bits: u128, flags: u32) {
        for word in [bits as u64, (bits >> 64) as u64, flags.into()] {
            self.mix(word);
        }
        self.operations += 1;
    }
}

fn fastest_env(rng: &mut Rng) -> Env {
    Env {
        accel: Path::fastest(),
        ..any_env(rng)
    }
}

fn scalars(rng: &mut Rng, name: &str, subject: Subject, ops: &[Op]) {
    for &op in ops {
        Part::run(&format!("{name} {op:?}"), CASES, |part| {
            let mut env = fastest_env(rng);
            let operands = hard_operands(rng, &subject, op, env.precision);
            let bits = match (subject.run)(op, operands, &mut env) {
                Answer::Bits(bits) => bits,
                Answer::Int(int) => int as u128,
                Answer::Order(order) => order.map_or(2, |order| order as u128),
                Answer::Remainder(remainder) => {
                    part.mix_debug(remainder);
                    0
                }
            };
            part.record(bits, env.flags.bits());
        });
    }
}

fn batches<F: Described>(rng: &mut Rng, name: &str) {
    let subject = Subject::arithmetic::<F>();
    for op in Op::ARITHMETIC {
        Part::run(&format!("{name} batch {op:?}"), 4 * CASES, |part| {
            let (env, len) = (&mut fastest_env(rng), rng.below(100) as usize);
            let lanes =
                Vec::from_iter((0..len).map(|_| hard_operands(rng, &subject, op, env.precision)));
            let [a, b, c] = &[0, 1, 2]
                .map(|index| Vec::from_iter(lanes.iter().map(|lane| F::from_raw(lane[index]))));
            let (mut values, mut flags) = (a.clone(), vec![Flags::empty(); len]);
            let output = Output {
                values: &mut values,
                flags: rng.bool().then_some(&mut flags),
            };
            let outcome = match op {
                Op::Add => batch::add(output, batch::InPlace, b, env),
                Op::Sub => batch::sub(output, a, b, env),
                Op::Mul => batch::mul(output, a, b, env),
                Op::Div => batch::div(output, a, b, env),
                Op::Sqrt => batch::sqrt(output, a, env),
                _ => batch::mul_add(output, a, b, c, env),
            };
            outcome.expect("the lengths are equal");
            for (value, flags) in values.into_iter().zip(flags) {
                part.record(value.to_raw(), flags.bits());
            }
            part.mix(env.flags.bits().into());
        });
    }
}

fn format<F: Described>(rng: &mut Rng, name: &str) {
    let ops = [&Op::ARITHMETIC[..], &Op::REMAINDERS, &Op::others()].concat();
    scalars(rng, name, Subject::whole::<F>(), &ops);
    for (to, subject) in [
        ("F16", Subject::conversion::<F, F16>()),
        ("F32", Subject::conversion::<F, F32>()),
        ("F64", Subject::conversion::<F, F64>()),
        ("F80", Subject::conversion::<F, F80>()),
        ("F128", Subject::conversion::<F, F128>()),
    ] {
        scalars(rng, &format!("{name} to {to}"), subject, &Op::CONVERSIONS);
    }
    batches::<F>(rng, name);
}

/// Short programs from random states. After each instruction, the whole state counts.
fn fpa_programs(rng: &mut Rng) {
    for op in fpa::Op::ALL {
        Part::run(&format!("FPA {op:?}"), CASES, |part| {
            let mut machine = Machine::random(rng);
            for _ in 0..8 {
                // A move is there for a model that lacks the operation.
                let ops = [op, op, rng.pick(&fpa::Op::ALL), fpa::Op::Mvf];
                let instruction = machine.random_instruction(rng, &ops);
                let outcome = machine.execute(instruction).expect("no access faults");
                let arm = &machine.arm;
                machine
                    .fpu
                    .save()
                    .into_iter()
                    .for_each(|byte| part.mix(byte.into()));
                arm.r
                    .iter()
                    .chain(&arm.memory)
                    .for_each(|&word| part.mix(word.into()));
                part.record(0, arm.flags);
                part.mix_debug(outcome);
            }
        });
    }
}

#[cfg(not(target_family = "wasm"))]
fn print(line: &str) {
    println!("{line}");
}

#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
fn print(line: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        fn print_line(text: *const u8, len: usize);
    }
    // SAFETY: the host only reads these bytes.
    unsafe { print_line(line.as_ptr(), line.len()) }
}

fn main() {
    let rng = &mut Rng::new(754);
    format::<F16>(rng, "F16");
    format::<BF16>(rng, "BF16");
    format::<F32>(rng, "F32");
    format::<F64>(rng, "F64");
    format::<F80>(rng, "F80");
    format::<F80M>(rng, "F80M");
    format::<F128>(rng, "F128");
    scalars(
        rng,
        "F64, F32 to F80M",
        Subject::mixed::<F64, F32, F80M>(),
        &Op::ARITHMETIC,
    );
    fpa_programs(rng);
}
