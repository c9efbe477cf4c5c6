//! `Rules::X87` against the x87's instructions.

use std::arch::asm;

use anyfpu_core::{Env, F32, F64, F80, Float, Modes, Precision, Remainder, Rules};

use crate::common::{Answer, Int, Op, Operands, Subject};
use crate::{Instruction, Unit, X86_FLAGS, X86_ROUNDINGS, order};

const X87: Unit = Unit {
    rules: Rules::X87,
    modes: Modes::WRAP_OVERFLOW.union(Modes::WRAP_UNDERFLOW),
    flags: X86_FLAGS,
    roundings: X86_ROUNDINGS,
};

/// What an instruction reads and leaves.
#[repr(C)]
struct Frame {
    operands: Operands,
    result: u128,
    control: u16,
    status: u16,
    /// The bits of `status` that count.
    status_mask: u16,
}

impl Frame {
    fn new(operands: Operands, env: &Env) -> Self {
        const ALL_MASKED: u32 = 0x7f;
        let unmasked = u32::from(env.modes.contains(Modes::WRAP_OVERFLOW)) << 3
            | u32::from(env.modes.contains(Modes::WRAP_UNDERFLOW)) << 4;
        let precision = match env.precision {
            Precision::SingleSignificand => 0,
            Precision::DoubleSignificand => 2,
            _ => 3,
        };
        let control = ALL_MASKED & !unmasked | precision << 8 | X87.rounding_field(env) << 10;
        Self {
            operands,
            result: 0,
            control: control as u16,
            status: 0,
            status_mask: u16::MAX,
        }
    }

    /// The condition code C0, C1, C2 or C3.
    fn condition(&self, index: usize) -> bool {
        self.status >> [8, 9, 10, 14][index] & 1 != 0
    }

    fn bits(&self) -> Answer {
        Answer::Bits(self.result)
    }

    fn compared(&self) -> Answer {
        order(self.condition(2), self.condition(3), self.condition(0))
    }

    fn remainder(&self) -> Answer {
        let [a, b, _] = self.operands.map(F80::from_bits);
        let quotient = [0, 3, 1]
            .iter()
            .fold(0, |bits, &c| 2 * bits + u64::from(self.condition(c)));
        Answer::Remainder(Remainder {
            value: self.result,
            quotient: if F80::from_bits(self.result).is_nan() {
                0
            } else {
                quotient
            },
            quotient_is_negative: a.is_sign_negative() != b.is_sign_negative(),
        })
    }
}

/// The first operand is in `st(0)` and at `[rdi]`, the second in `st(1)` and at `[rdi + 16]`. The
/// result is `st(0)`, unless `$text` stores one at `[rdi + 48]` and sets `rsi` to somewhere else.
macro_rules! instruction {
    ($subject:expr, $op:expr, $answer:expr, $text:expr) => {
        Instruction {
            subject: $subject,
            op: $op,
            run: |operands, env| {
                let mut frame = Frame::new(operands, env);
                // SAFETY: it touches only the frame and the named registers. It clears unmasked
                // exceptions before they can trap, and leaves the unit in its default state.
                unsafe {
                    asm!(
                        "fninit", "fld tbyte ptr [rdi + 16]", "fld tbyte ptr [rdi]", "fldcw [rdi + 64]",
                        "lea rsi, [rdi + 48]",
                        $text,
                        "fnstsw [rdi + 66]", "fnclex", "fstp tbyte ptr [rsi]", "fninit",
                        in("rdi") &raw mut frame, clobber_abi("sysv64"),
                    );
                }
                ($answer(&frame), X87.flags_of((frame.status & frame.status_mask).into()))
            },
        }
    };
}

/// Repeats a remainder instruction until C2 clears. DE counts only from the first step: later ones
/// may raise it for a partial remainder.
macro_rules! until_complete {
    ($step:literal) => {
        concat!(
            $step,
            "; fnstsw [rdi + 68]; or word ptr [rdi + 68], ~2; jmp 3f; 2: ",
            $step,
            "; 3: fnstsw ax; test ah, 4; jnz 2b"
        )
    };
}

/// The x87 reports three bits of a remainder's quotient.
fn three_quotient_bits(op: Op, operands: Operands, env: &mut Env) -> Answer {
    match (Subject::whole::<F80>().run)(op, operands, env) {
        Answer::Remainder(x) => Answer::Remainder(Remainder {
            quotient: x.quotient % 8,
            ..x
        }),
        other => other,
    }
}

fn reduce_only_the_significand(env: &mut Env) {
    env.precision = match env.precision {
        Precision::Single => Precision::SingleSignificand,
        Precision::Double => Precision::DoubleSignificand,
        other => other,
    };
}

#[test]
fn arithmetic_with_traps() {
    let whole = Subject::whole::<F80>();
    let instructions = [
        instruction!(whole, Op::Add, Frame::bits, "fadd st, st(1)"),
        instruction!(whole, Op::Sub, Frame::bits, "fsub st, st(1)"),
        instruction!(whole, Op::Mul, Frame::bits, "fmul st, st(1)"),
        instruction!(whole, Op::Div, Frame::bits, "fdiv st, st(1)"),
        instruction!(whole, Op::Sqrt, Frame::bits, "fsqrt"),
    ];
    X87.check(&instructions, |_, env| reduce_only_the_significand(env));
}

#[test]
fn other_instructions() {
    let whole = Subject::whole::<F80>();
    let remainders = Subject {
        run: three_quotient_bits,
        ..whole
    };
    let to_int = |int| Op::ToInt { int, quiet: false };
    #[rustfmt::skip]
    let instructions = [
        instruction!(whole, Op::Integral { quiet: false }, Frame::bits, "frndint"),
        instruction!(whole, Op::Logb, Frame::bits, "fxtract; fxch"),
        instruction!(whole, Op::Scalb, Frame::bits, "fild dword ptr [rdi + 16]; fxch; fscale"),
        instruction!(whole, Op::Compare { signalling: false }, Frame::compared, "fucom"),
        instruction!(whole, Op::Compare { signalling: true }, Frame::compared, "fcom"),
        instruction!(remainders, Op::TruncatingRemainder, Frame::remainder, until_complete!("fprem")),
        instruction!(remainders, Op::Remainder, Frame::remainder, until_complete!("fprem1")),
        instruction!(Subject::mixed::<F80, F64, F80>(), Op::Div, Frame::bits, "fdiv qword ptr [rdi + 16]"),
        instruction!(Subject::conversion::<F32, F80>(), Op::Convert, Frame::bits, "fld dword ptr [rdi]"),
        instruction!(Subject::conversion::<F64, F80>(), Op::Convert, Frame::bits, "fld qword ptr [rdi]"),
        instruction!(whole, Op::FromInt(Int::I64), Frame::bits, "fild qword ptr [rdi]"),
        instruction!(whole, to_int(Int::I16), |f: &Frame| Answer::Int((f.result as i16).into()), "fistp word ptr [rsi]; mov rsi, rdi"),
        instruction!(whole, to_int(Int::I32), |f: &Frame| Answer::Int((f.result as i32).into()), "fistp dword ptr [rsi]; mov rsi, rdi"),
        instruction!(whole, to_int(Int::I64), |f: &Frame| Answer::Int((f.result as i64).into()), "fistp qword ptr [rsi]; mov rsi, rdi"),
    ];
    X87.check(&instructions, |_, env| {
        reduce_only_the_significand(env);
        env.modes = Modes::empty();
    });
}

#[test]
fn stores() {
    #[rustfmt::skip]
    let instructions = [
        instruction!(Subject::conversion::<F80, F32>(), Op::Convert, Frame::bits, "fst dword ptr [rsi]; mov rsi, rdi"),
        instruction!(Subject::conversion::<F80, F64>(), Op::Convert, Frame::bits, "fst qword ptr [rsi]; mov rsi, rdi"),
    ];
    X87.check(&instructions, |_, env| {
        // A trapped store writes nothing, and no store raises DE.
        env.modes = Modes::empty();
        env.rules.flags_subnormal_operands = false;
    });
}
