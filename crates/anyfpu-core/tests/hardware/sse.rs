//! `Rules::SSE` against SSE and FMA instructions.

use std::arch::asm;

use anyfpu_core::{Env, F32, F64, Modes, Rules};

use crate::common::{Answer, Int, Op, Subject};
use crate::{Instruction, Unit, X86_FLAGS, X86_ROUNDINGS, order};

const SSE: Unit = Unit {
    rules: Rules::SSE,
    modes: Modes::FLUSH_INPUTS.union(Modes::FLUSH_OUTPUTS),
    flags: X86_FLAGS,
    roundings: X86_ROUNDINGS,
};

fn mxcsr(env: &Env) -> u32 {
    const ALL_MASKED: u32 = 0x1f80;
    ALL_MASKED
        | u32::from(env.modes.contains(Modes::FLUSH_INPUTS)) << 6
        | SSE.rounding_field(env) << 13
        | u32::from(env.modes.contains(Modes::FLUSH_OUTPUTS)) << 15
}

/// The operands are in `xmm0` to `xmm2`, and the first in `rax` too. `$answer` reads `rax`.
macro_rules! instruction {
    ($subject:expr, $op:expr, $answer:expr, $($text:literal)+) => {
        Instruction {
            subject: $subject,
            op: $op,
            run: |operands, env| {
                let [mut rax, b, c] = operands.map(|bits| bits as u64);
                let mut registers = [0, mxcsr(env)];
                // SAFETY: it touches only the named registers and the array, and restores MXCSR.
                unsafe {
                    asm!(
                        "stmxcsr [{0}]", "ldmxcsr [{0} + 4]",
                        concat!($($text),+),
                        "stmxcsr [{0} + 4]", "ldmxcsr [{0}]",
                        in(reg) &raw mut registers,
                        inout("xmm0") rax => _, in("xmm1") b, inout("xmm2") c => _, inout("rax") rax,
                    );
                }
                ($answer(rax), SSE.flags_of(registers[1]))
            },
        }
    };
}

fn single(rax: u64) -> Answer {
    Answer::Bits((rax as u32).into())
}

fn double(rax: u64) -> Answer {
    Answer::Bits(rax.into())
}

/// From ZF, PF and CF.
fn compared(rflags: u64) -> Answer {
    order(rflags & 4 != 0, rflags & 0x40 != 0, rflags & 1 != 0)
}

macro_rules! tests {
    ($name:ident: $format:ty, $s:literal, $answer:ident; $other:ty, $o:literal, $other_answer:ident) => {
        #[test]
        fn $name() {
            let whole = Subject::whole::<$format>();
            let to_int = |int| Op::ToInt { int, quiet: false };
            #[rustfmt::skip]
            let mut instructions = vec![
                instruction!(whole, Op::Add, $answer, "add" $s " xmm0, xmm1; movq rax, xmm0"),
                instruction!(whole, Op::Sub, $answer, "sub" $s " xmm0, xmm1; movq rax, xmm0"),
                instruction!(whole, Op::Mul, $answer, "mul" $s " xmm0, xmm1; movq rax, xmm0"),
                instruction!(whole, Op::Div, $answer, "div" $s " xmm0, xmm1; movq rax, xmm0"),
                instruction!(whole, Op::Sqrt, $answer, "sqrt" $s " xmm0, xmm0; movq rax, xmm0"),
                instruction!(Subject::conversion::<$format, $other>(), Op::Convert, $other_answer,
                    "cvt" $s "2" $o " xmm0, xmm0; movq rax, xmm0"),
                instruction!(whole, Op::FromInt(Int::I32), $answer, "cvtsi2" $s " xmm0, eax; movq rax, xmm0"),
                instruction!(whole, Op::FromInt(Int::I64), $answer, "cvtsi2" $s " xmm0, rax; movq rax, xmm0"),
                instruction!(whole, to_int(Int::I32), |rax| Answer::Int((rax as i32).into()), "cvt" $s "2si eax, xmm0"),
                instruction!(whole, to_int(Int::I64), |rax| Answer::Int((rax as i64).into()), "cvt" $s "2si rax, xmm0"),
                instruction!(whole, Op::Compare { signalling: false }, compared, "ucomi" $s " xmm0, xmm1; pushfq; pop rax"),
                instruction!(whole, Op::Compare { signalling: true }, compared, "comi" $s " xmm0, xmm1; pushfq; pop rax"),
            ];
            if is_x86_feature_detected!("fma") {
                #[rustfmt::skip]
                instructions.extend([
                    instruction!(whole, Op::MulAdd, $answer, "vfmadd231" $s " xmm2, xmm0, xmm1; movq rax, xmm2"),
                    instruction!(whole, Op::Integral { quiet: false }, $answer, "round" $s " xmm0, xmm0, 4; movq rax, xmm0"),
                ]);
            } else {
                eprintln!("This CPU has no FMA, so only its SSE2 instructions were checked.");
            }
            SSE.check(&instructions, |op, env| {
                // ROUNDSD never raises DE. The core follows the x87's FRNDINT, which does.
                env.rules.flags_subnormal_operands &= !matches!(op, Op::Integral { .. });
            });
        }
    };
}

tests!(single_precision: F32, "ss", single; F64, "sd", double);
tests!(double_precision: F64, "sd", double; F32, "ss", single);
