//! `Rules::ARM` against AArch64's instructions.

use std::arch::asm;

use anyfpu_core::{Env, F32, F64, Flags, MinMaxNan, Modes, Rounding, Rules};

use crate::common::{Answer, Int, Op, Subject};
use crate::{Instruction, Unit, order};

const FLUSH: Modes = Modes::FLUSH_INPUTS.union(Modes::FLUSH_OUTPUTS);

const ARM: Unit = Unit {
    rules: Rules::ARM,
    modes: FLUSH.union(Modes::DEFAULT_NAN),
    flags: &[
        Flags::INVALID,
        Flags::DIVIDE_BY_ZERO,
        Flags::OVERFLOW,
        Flags::UNDERFLOW,
        Flags::INEXACT,
        Flags::empty(),
        Flags::empty(),
        Flags::FLUSHED_OPERAND,
    ],
    roundings: [
        Rounding::NearestEven,
        Rounding::TowardPositive,
        Rounding::TowardNegative,
        Rounding::TowardZero,
    ],
};

fn fpcr(env: &Env) -> u64 {
    u64::from(ARM.rounding_field(env)) << 22
        | u64::from(env.modes.contains(FLUSH)) << 24
        | u64::from(env.modes.contains(Modes::DEFAULT_NAN)) << 25
}

/// The operands are in `v0` to `v2`, and the first in `x0` too. `$answer` reads `v0` and `x0`.
macro_rules! instruction {
    ($subject:expr, $op:expr, $answer:expr, $($text:literal)+) => {
        Instruction {
            subject: $subject,
            op: $op,
            run: |operands, env| {
                let [mut v0, b, c] = operands.map(|bits| bits as u64);
                let (mut x0, mut status) = (v0, fpcr(env));
                // SAFETY: it touches only the named registers and the flags, and restores FPCR.
                unsafe {
                    asm!(
                        "mrs {saved}, fpcr", "msr fpcr, {status}", "msr fpsr, xzr",
                        concat!($($text),+),
                        "mrs {status}, fpsr", "msr fpcr, {saved}",
                        saved = out(reg) _, status = inout(reg) status,
                        inout("v0") v0, in("v1") b, in("v2") c, inout("x0") x0,
                    );
                }
                ($answer(v0, x0), ARM.flags_of(status as u32))
            },
        }
    };
}

fn bits(v0: u64, _: u64) -> Answer {
    Answer::Bits(v0.into())
}

/// From V, Z and N.
fn compared(_: u64, nzcv: u64) -> Answer {
    order(nzcv >> 28 & 1 != 0, nzcv >> 30 & 1 != 0, nzcv >> 31 != 0)
}

fn extreme(max: bool, nans: MinMaxNan) -> Op {
    Op::Extreme {
        max,
        magnitude: false,
        nans,
    }
}

fn adjust(op: Op, env: &mut Env) {
    // One bit sets both kinds of flushing.
    env.modes.set(FLUSH, env.modes.intersects(FLUSH));
    match op {
        Op::ToInt {
            int: Int::I32 | Int::U64,
            ..
        } => env.rounding = Rounding::TowardZero,
        Op::ToInt { .. } => env.rounding = Rounding::TowardNegative,
        _ => {}
    }
}

macro_rules! tests {
    ($name:ident: $format:ty, $r:literal; $other:ty, $o:literal) => {
        #[test]
        fn $name() {
            let whole = Subject::whole::<$format>();
            let to_int = |int| Op::ToInt { int, quiet: false };
            #[rustfmt::skip]
            let instructions = [
                instruction!(whole, Op::Add, bits, "fadd " $r "0, " $r "0, " $r "1"),
                instruction!(whole, Op::Sub, bits, "fsub " $r "0, " $r "0, " $r "1"),
                instruction!(whole, Op::Mul, bits, "fmul " $r "0, " $r "0, " $r "1"),
                instruction!(whole, Op::Div, bits, "fdiv " $r "0, " $r "0, " $r "1"),
                instruction!(whole, Op::Sqrt, bits, "fsqrt " $r "0, " $r "0"),
                instruction!(whole, Op::MulAdd, bits, "fmadd " $r "0, " $r "0, " $r "1, " $r "2"),
                instruction!(whole, Op::Integral { quiet: false }, bits, "frintx " $r "0, " $r "0"),
                instruction!(whole, Op::Integral { quiet: true }, bits, "frinti " $r "0, " $r "0"),
                instruction!(whole, extreme(false, MinMaxNan::Propagate), bits, "fmin " $r "0, " $r "0, " $r "1"),
                instruction!(whole, extreme(true, MinMaxNan::IgnoreQuiet), bits, "fmaxnm " $r "0, " $r "0, " $r "1"),
                instruction!(Subject::conversion::<$format, $other>(), Op::Convert, bits, "fcvt " $o "0, " $r "0"),
                instruction!(whole, Op::FromInt(Int::I32), bits, "scvtf " $r "0, w0"),
                instruction!(whole, Op::FromInt(Int::U64), bits, "ucvtf " $r "0, x0"),
                instruction!(whole, to_int(Int::I32), |_, x0| Answer::Int((x0 as i32).into()), "fcvtzs w0, " $r "0"),
                instruction!(whole, to_int(Int::U32), |_, x0| Answer::Int((x0 as u32).into()), "fcvtmu w0, " $r "0"),
                instruction!(whole, to_int(Int::I64), |_, x0| Answer::Int((x0 as i64).into()), "fcvtms x0, " $r "0"),
                instruction!(whole, to_int(Int::U64), |_, x0| Answer::Int(i128::from(x0)), "fcvtzu x0, " $r "0"),
                instruction!(whole, Op::Compare { signalling: false }, compared, "fcmp " $r "0, " $r "1\n mrs x0, nzcv"),
                instruction!(whole, Op::Compare { signalling: true }, compared, "fcmpe " $r "0, " $r "1\n mrs x0, nzcv"),
            ];
            ARM.check(&instructions, adjust);
        }
    };
}

tests!(single_precision: F32, "s"; F64, "d");
tests!(double_precision: F64, "d"; F32, "s");
