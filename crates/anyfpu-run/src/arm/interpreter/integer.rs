//! Steps that compute in the core registers.

use std::hint::select_unpredictable;
use std::marker::PhantomData;

use super::{Machine, Op, Trap};
use crate::arm::cpu::Cpu;
use crate::threaded::{Flow, Port, Step};
use anyfpu_arm_isa::{AluOp, Shift};

/// The forms of operand that steps are specialised on.
pub mod form {
    /// `value`; `options[0]` says whether it was rotated.
    pub const IMMEDIATE: u8 = 0;
    /// `rm`.
    pub const REGISTER: u8 = 1;
    /// `rm` shifted left by `amount`, which is 1 to 31.
    pub const LSL: u8 = 2;
    /// `rm` shifted right by `amount`, which is 1 to 31.
    pub const LSR: u8 = 3;
    /// `rm` under any `shift` by `amount`.
    pub const SHIFTED: u8 = 4;
    /// `rm` under any `shift` by the low byte of `rs`.
    pub const SHIFTED_BY_REGISTER: u8 = 5;
    /// `rm` shifted left by the low byte of `rs`.
    pub const LSL_BY_REGISTER: u8 = 6;
    /// `rm` shifted right by the low byte of `rs`.
    pub const LSR_BY_REGISTER: u8 = 7;
}

/// The barrel shifter's result and carry.
#[inline(always)]
fn shifted(value: u32, shift: Shift, amount: u8, carry: bool) -> (u32, bool) {
    // With the value in one half of 64 bits, the carry is the nearest bit of the other half.
    let (wide, distance) = (u64::from(value), amount.min(33));
    let upper_half = |wide: u64| ((wide >> 32) as u32, wide >> 31 & 1 != 0);
    let (result, carry_out) = match shift {
        Shift::Lsl => ((wide << distance) as u32, wide << distance >> 32 & 1 != 0),
        Shift::Lsr => upper_half(wide << 32 >> distance),
        Shift::Asr => upper_half(((wide << 32) as i64 >> distance) as u64),
        Shift::Ror => {
            let result = value.rotate_right(amount.into());
            (result, result >> 31 != 0)
        }
        Shift::Rrx => (u32::from(carry) << 31 | value >> 1, value & 1 != 0),
    };
    (result, if amount == 0 { carry } else { carry_out })
}

/// An op's operand, and the shifter's carry.
#[inline(always)]
pub fn operand<const FORM: u8>(cpu: &Cpu, op: &Op) -> (u32, bool) {
    let (rm, carry, amount) = (cpu[op.rm], cpu.flags.c, u32::from(op.amount));
    match FORM {
        form::IMMEDIATE => (
            op.value,
            if op.options[0] {
                op.value >> 31 != 0
            } else {
                carry
            },
        ),
        form::REGISTER => (rm, carry),
        form::LSL => (rm.wrapping_shl(amount), rm.rotate_left(amount) & 1 != 0),
        form::LSR => (rm.wrapping_shr(amount), rm.rotate_right(amount) >> 31 != 0),
        form::SHIFTED => shifted(rm, op.shift, op.amount, carry),
        form::LSL_BY_REGISTER => shifted(rm, Shift::Lsl, cpu[op.rs] as u8, carry),
        form::LSR_BY_REGISTER => shifted(rm, Shift::Lsr, cpu[op.rs] as u8, carry),
        _ => shifted(rm, op.shift, cpu[op.rs] as u8, carry),
    }
}

/// `a + b + carry`, with the carry out and the signed overflow.
#[inline(always)]
pub fn add(a: u32, b: u32, carry: bool) -> (u32, bool, bool) {
    let (sum, carry_out) = a.carrying_add(b, carry);
    (sum, carry_out, (((a ^ sum) & (b ^ sum)) as i32) < 0)
}

/// The same as `add(a, !b, true)`, in the form that hosts have an instruction for.
#[inline(always)]
fn subtract(a: u32, b: u32) -> (u32, bool, bool) {
    let (difference, overflow) = (a as i32).overflowing_sub(b as i32);
    (difference as u32, a >= b, overflow)
}

/// A data-processing instruction.
pub struct Alu<const OP: u8, const SET_FLAGS: bool, const FORM: u8>;

impl<const OP: u8, const SET_FLAGS: bool, const FORM: u8> Step<Machine>
    for Alu<OP, SET_FLAGS, FORM>
{
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let alu = const { AluOp::ALL[OP as usize] };
        let (a, (b, shifter_carry)) = (cpu[op.rn], operand::<FORM>(cpu, op));
        let logical = |result| (result, shifter_carry, cpu.flags.v);
        let (result, c, v) = match alu {
            AluOp::And | AluOp::Tst => logical(a & b),
            AluOp::Eor | AluOp::Teq => logical(a ^ b),
            AluOp::Orr => logical(a | b),
            AluOp::Orn => logical(a | !b),
            AluOp::Bic => logical(a & !b),
            AluOp::Mov => logical(b),
            AluOp::Mvn => logical(!b),
            AluOp::Add | AluOp::Cmn => add(a, b, false),
            AluOp::Sub | AluOp::Cmp => subtract(a, b),
            AluOp::Rsb => subtract(b, a),
            AluOp::Adc => add(a, b, cpu.flags.c),
            AluOp::Sbc => add(a, !b, cpu.flags.c),
            AluOp::Rsc => add(b, !a, cpu.flags.c),
        };
        if SET_FLAGS {
            cpu.flags.set_nz(result);
            (cpu.flags.c, cpu.flags.v) = (c, v);
        }
        if alu.has_result() {
            cpu[op.rd] = result;
        }
        Ok(Flow::Next)
    }
}

/// Evaluates `CONDITION` for the [`Predicated`] ops that follow.
pub struct Test<const CONDITION: u8>;

impl<const CONDITION: u8> Step<Machine> for Test<CONDITION> {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, _: &Op) -> Result<Flow, Trap> {
        machine.passed = machine.cpu.flags.pass(CONDITION);
        Ok(Flow::Next)
    }
}

/// Runs a step that writes only `rd`, and keeps its result only if the [`Test`] passed, or with
/// `options[1]` if it failed. Compilers predicate what they cannot predict, so a branch here
/// would often miss.
pub struct Predicated<S>(PhantomData<S>);

impl<S: Step<Machine>> Step<Machine> for Predicated<S> {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (old, passes) = (machine.cpu[op.rd], machine.passed != op.options[1]);
        let flow = S::run::<P>(machine, op);
        machine.cpu[op.rd] = select_unpredictable(passes, machine.cpu[op.rd], old);
        flow
    }
}

/// `rd = value`: a MOV, a return address, or a constant that the translator worked out.
pub type Constant = Alu<{ AluOp::Mov as u8 }, false, { form::IMMEDIATE }>;

/// MOVT, with `value` already shifted.
pub struct MoveTop;

impl Step<Machine> for MoveTop {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        cpu[op.rd] = cpu[op.rd] & 0xffff | op.value;
        Ok(Flow::Next)
    }
}
