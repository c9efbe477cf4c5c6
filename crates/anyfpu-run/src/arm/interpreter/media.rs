//! Steps that work on parts of registers, saturate or divide.

use anyfpu_arm_isa::{BinaryOp, ExtendOp, LaneOp, LaneResult, Shift, UnaryOp};

use super::integer::{form, operand};
use super::{Machine, Op, Trap};
use crate::threaded::{Flow, Port, Step};

/// The `width` bits of `word` from `lowest` up, as a number.
#[inline(always)]
fn lane(word: u32, lowest: u32, width: u32, signed: bool) -> i64 {
    let aligned = word << (32 - width - lowest);
    if signed {
        (aligned as i32 >> (32 - width)).into()
    } else {
        (aligned >> (32 - width)).into()
    }
}

/// The number nearest to `exact` that fits in `width` bits.
#[inline(always)]
fn clamp(exact: i64, width: u32, signed: bool) -> i64 {
    let least = if signed { -(1 << width >> 1) } else { 0 };
    exact.max(least).min(least + (1 << width) - 1)
}

#[inline(always)]
fn join_halves([low, high]: [i64; 2]) -> u32 {
    (high as u32) << 16 | low as u32 & 0xffff
}

/// Shifts `rm` left by `amount` and then right by `value`: a bit field, or a plain extension.
pub struct Extract<const SIGNED: bool>;

impl<const SIGNED: bool> Step<Machine> for Extract<SIGNED> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let aligned = cpu[op.rm].wrapping_shl(op.amount.into());
        cpu[op.rd] = if SIGNED {
            (aligned as i32).wrapping_shr(op.value) as u32
        } else {
            aligned.wrapping_shr(op.value)
        };
        Ok(Flow::Next)
    }
}

/// Puts `rm`, shifted left by `amount`, in the bits `value` of `rd`.
pub struct Insert;

impl Step<Machine> for Insert {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        cpu[op.rd] = cpu[op.rd] & !op.value | cpu[op.rm].wrapping_shl(op.amount.into()) & op.value;
        Ok(Flow::Next)
    }
}

/// Extends part of `rm`, rotated by `amount`. `options` are signed, and to add `rn`.
pub struct Extend<const OP: u8>;

impl<const OP: u8> Step<Machine> for Extend<OP> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let [signed, adds] = op.options;
        let (m, n) = (
            cpu[op.rm].rotate_right(op.amount.into()),
            if adds { cpu[op.rn] } else { 0 },
        );
        let sum = |lowest, width| lane(m, lowest, width, signed) + i64::from(n >> lowest);
        cpu[op.rd] = match const { ExtendOp::ALL[OP as usize] } {
            ExtendOp::B => sum(0, 8) as u32,
            ExtendOp::H => sum(0, 16) as u32,
            ExtendOp::B16 => join_halves([sum(0, 8), sum(16, 8)]),
        };
        Ok(Flow::Next)
    }
}

pub struct Unary<const OP: u8>;

impl<const OP: u8> Step<Machine> for Unary<OP> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let m = cpu[op.rm];
        cpu[op.rd] = match const { UnaryOp::ALL[OP as usize] } {
            UnaryOp::Rev => m.swap_bytes(),
            UnaryOp::Rev16 => m.swap_bytes().rotate_right(16),
            UnaryOp::Revsh => (m as i16).swap_bytes() as u32,
            UnaryOp::Rbit => m.reverse_bits(),
            UnaryOp::Clz => m.leading_zeros(),
        };
        Ok(Flow::Next)
    }
}

/// The CRC of the low `bits` of `data`, with the polynomial in reversed form.
fn checksum(sum: u32, data: u32, bits: u32, polynomial: u32) -> u32 {
    (0..bits).fold(sum, |sum, bit| {
        sum >> 1 ^ (((sum ^ data >> bit) & 1) * polynomial)
    })
}

pub struct Binary<const OP: u8>;

impl<const OP: u8> Step<Machine> for Binary<OP> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        use BinaryOp::*;
        let (binary, n, m) = (const { BinaryOp::ALL[OP as usize] }, cpu[op.rn], cpu[op.rm]);
        cpu[op.rd] = match binary {
            Qadd | Qdadd | Qsub | Qdsub => {
                let mut saturate = |exact: i64| {
                    let result = clamp(exact, 32, true);
                    cpu.flags.q |= result != exact;
                    result
                };
                let [n, m] = [n, m].map(|word| i64::from(word as i32));
                let n = saturate(n << u8::from(matches!(binary, Qdadd | Qdsub)));
                saturate(if matches!(binary, Qsub | Qdsub) {
                    m - n
                } else {
                    m + n
                }) as u32
            }
            Sdiv | Udiv if m == 0 => 0,
            Sdiv => (n as i32).wrapping_div(m as i32) as u32,
            Udiv => n / m,
            Sel => n & cpu.flags.ge | m & !cpu.flags.ge,
            Crc32b | Crc32h | Crc32w => {
                checksum(n, m, 8 << (binary as u8 - Crc32b as u8), 0xedb8_8320)
            }
            Crc32cb | Crc32ch | Crc32cw => {
                checksum(n, m, 8 << (binary as u8 - Crc32cb as u8), 0x82f6_3b78)
            }
        };
        Ok(Flow::Next)
    }
}

/// SADD16 and its kin. `options[0]` is signed.
pub struct Parallel<const OP: u8, const RESULT: u8>;

impl<const OP: u8, const RESULT: u8> Step<Machine> for Parallel<OP, RESULT> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        use LaneOp::*;
        let (lanes, kind) = const { (LaneOp::ALL[OP as usize], LaneResult::ALL[RESULT as usize]) };
        let (width, signed) = (
            if matches!(lanes, Add8 | Sub8) { 8 } else { 16 },
            op.options[0],
        );
        let (n, m) = (
            cpu[op.rn],
            cpu[op.rm].rotate_right(if matches!(lanes, Asx | Sax) { 16 } else { 0 }),
        );
        let (mut result, mut ge, mask) = (0, 0, (1 << width) - 1);
        for lowest in (0..32 / width).map(|index| index * width) {
            let subtracts = matches!((lanes, lowest), (Sub8 | Sub16, _) | (Asx, 0) | (Sax, 16));
            let [n, m] = [n, m].map(|word| lane(word, lowest, width, signed));
            let exact = if subtracts { n - m } else { n + m };
            let value = match kind {
                LaneResult::Wrap => exact,
                LaneResult::Saturate => clamp(exact, width, signed),
                LaneResult::Halve => exact >> 1,
            };
            result |= (value as u32 & mask) << lowest;
            let threshold = i64::from(!signed && !subtracts) << width;
            ge |= (u32::from(exact >= threshold) * mask) << lowest;
        }
        if kind == LaneResult::Wrap {
            cpu.flags.ge = ge;
        }
        cpu[op.rd] = result;
        Ok(Flow::Next)
    }
}

/// Saturates the shifted `rm` to `value` bits. `options` are signed, and to take each half apart.
pub struct Saturate;

impl Step<Machine> for Saturate {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let ([signed, halves], (m, _)) = (op.options, operand::<{ form::SHIFTED }>(cpu, op));
        let mut saturate = |lowest, width| {
            let exact = lane(m, lowest, width, true);
            let result = clamp(exact, op.value, signed);
            cpu.flags.q |= result != exact;
            result
        };
        cpu[op.rd] = if halves {
            join_halves([saturate(0, 16), saturate(16, 16)])
        } else {
            saturate(0, 32) as u32
        };
        Ok(Flow::Next)
    }
}

/// PKHBT and PKHTB.
pub struct Pack;

impl Step<Machine> for Pack {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (m, _) = operand::<{ form::SHIFTED }>(cpu, op);
        let from_rn = if op.shift == Shift::Lsl {
            0xffff
        } else {
            0xffff_0000
        };
        cpu[op.rd] = cpu[op.rn] & from_rn | m & !from_rn;
        Ok(Flow::Next)
    }
}
