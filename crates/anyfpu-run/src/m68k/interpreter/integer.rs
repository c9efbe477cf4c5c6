//! The steps that compute and move integers.

use super::operand::{kind, spare_bits};
use super::{Machine, Op, Trap};
use crate::m68k::cpu::Flags;
use crate::threaded::{Flow, Port, Step};

/// What [`Compute`] makes of its source and its destination.
pub mod alu {
    // These three do not read the destination. The first two write all of it, sign-extended.
    /// MOVEA, LEA and PEA, which set no flags.
    pub const LOAD: u8 = 0;
    pub const EXTEND: u8 = 1;
    pub const MOVE: u8 = 2;
    // These two do not write it.
    pub const CMP: u8 = 3;
    pub const BTST: u8 = 4;
    pub const ADD: u8 = 5;
    pub const SUB: u8 = 6;
    pub const ADDA: u8 = 7;
    pub const SUBA: u8 = 8;
    pub const ADDX: u8 = 9;
    pub const SUBX: u8 = 10;
    pub const NEG: u8 = 11;
    pub const NEGX: u8 = 12;
    pub const AND: u8 = 13;
    pub const OR: u8 = 14;
    pub const EOR: u8 = 15;
    pub const BCHG: u8 = 16;
    pub const BCLR: u8 = 17;
    pub const BSET: u8 = 18;
    pub const LSL: u8 = 19;
    pub const LSR: u8 = 20;
    pub const ASR: u8 = 21;
    pub const SWAP: u8 = 22;
    pub const MULU: u8 = 23;
    pub const MULS: u8 = 24;
}

/// `a + b + carry` or `a - b - carry`, with all but X set.
#[inline(always)]
fn add(subtracts: bool, a: u32, b: u32, carry: u32, flags: &mut Flags) -> u32 {
    let ((part, first), operate): (_, fn(_, _) -> _) = match subtracts {
        true => (a.overflowing_sub(b), u32::overflowing_sub),
        false => (a.overflowing_add(b), u32::overflowing_add),
    };
    let (result, second) = operate(part, carry);
    let overflow = (a ^ result) & (a ^ if subtracts { b } else { !b });
    flags.set(result, overflow >> 31 != 0, first | second);
    result
}

/// The operands and the result are left-aligned, above `spare` zeros.
#[inline(always)]
fn operate(op: u8, spare: u32, source: u32, destination: u32, flags: &mut Flags) -> u32 {
    use alu::*;
    let logical = |result, flags: &mut Flags| {
        flags.set(result, false, false);
        result
    };
    let count = source >> spare;
    match op {
        LOAD => (source.cast_signed() >> spare).cast_unsigned(),
        EXTEND => logical((source.cast_signed() >> spare).cast_unsigned(), flags),
        MOVE => logical(source, flags),
        CMP => add(true, destination, source, 0, flags),
        ADDA => destination.wrapping_add(source),
        SUBA => destination.wrapping_sub(source),
        ADD | SUB | NEG | ADDX | SUBX | NEGX => {
            let (was_zero, is_extended) = (flags.z(), matches!(op, ADDX | SUBX | NEGX));
            let carry = u32::from(is_extended & flags.x) << spare;
            let result = match op {
                NEG | NEGX => add(true, 0, destination, carry, flags),
                _ => add(matches!(op, SUB | SUBX), destination, source, carry, flags),
            };
            flags.x = flags.c;
            if is_extended {
                flags.set_z(was_zero & (result == 0));
            }
            result
        }
        AND => logical(destination & source, flags),
        OR => logical(destination | source, flags),
        EOR => logical(destination ^ source, flags),
        SWAP => logical(destination.rotate_left(16), flags),
        BTST | BCHG | BCLR | BSET => {
            let bit = 1 << (spare + count % (32 - spare));
            flags.set_z(destination & bit == 0);
            match op {
                BCLR => destination & !bit,
                BSET => destination | bit,
                _ => destination ^ bit,
            }
        }
        LSL | LSR | ASR => {
            let (count, high) = (count % 64, u64::from(destination) << 32);
            let (result, carry) = match op {
                LSL => {
                    let wide = u64::from(destination) << count;
                    (wide as u32, wide >> 32)
                }
                _ => {
                    let wide = match op {
                        ASR => (high.cast_signed() >> count).cast_unsigned(),
                        _ => high >> count,
                    };
                    (
                        (wide >> 32) as u32 & u32::MAX << spare,
                        wide >> (31 + spare),
                    )
                }
            };
            flags.set(result, false, carry & 1 != 0);
            flags.x = if count == 0 { flags.x } else { flags.c };
            result
        }
        _ => {
            let signed = destination
                .cast_signed()
                .overflowing_mul(source.cast_signed());
            let (product, overflow) = destination.overflowing_mul(source);
            flags.set(product, if op == MULS { signed.1 } else { overflow }, false);
            product
        }
    }
}

/// One of [`alu`], on operands of `SIZE` bytes and of two [`kind`]s.
pub struct Compute<const OP: u8, const SIZE: u8, const FROM: u8, const TO: u8>;

impl<const OP: u8, const SIZE: u8, const FROM: u8, const TO: u8> Step<Machine>
    for Compute<OP, SIZE, FROM, TO>
{
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let source = op.source.read::<P, FROM, SIZE>(machine)?;
        let destination = match OP {
            ..=alu::MOVE => 0,
            _ => op.destination.read::<P, TO, SIZE>(machine)?,
        };
        let (spare, mut flags) = (spare_bits(SIZE), machine.cpu.flags);
        let result = operate(OP, spare, source, destination, &mut flags);
        match OP {
            alu::CMP | alu::BTST => {}
            ..=alu::EXTEND => op.destination.write::<P, TO, 4>(machine, result)?,
            _ => op.destination.write::<P, TO, SIZE>(machine, result)?,
        }
        // Again, now that nothing can fault: this stores only the flags that change.
        operate(OP, spare, source, destination, &mut machine.cpu.flags);
        op.source.advance::<FROM>(&mut machine.cpu);
        op.destination.advance::<TO>(&mut machine.cpu);
        Ok(Flow::Next)
    }
}

/// A 32-bit division. The destination's base gets the quotient, and its index the remainder.
pub struct Divide<const SIGNED: bool>;

impl<const SIGNED: bool> Step<Machine> for Divide<SIGNED> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (dividend, divisor) = (
            cpu[op.destination.base],
            op.source.address::<{ kind::DIRECT }>(cpu),
        );
        let quotient = match SIGNED {
            true => dividend
                .cast_signed()
                .checked_div(divisor.cast_signed())
                .map(i32::cast_unsigned),
            false => dividend.checked_div(divisor),
        };
        let quotient = quotient.ok_or(Trap::Instruction)?;
        cpu[op.destination.index] = dividend.wrapping_sub(quotient.wrapping_mul(divisor));
        cpu[op.destination.base] = quotient;
        cpu.flags.set(quotient, false, false);
        Ok(Flow::Next)
    }
}

/// BFEXTU of a register: `amount` bits, `value` bits from the top.
pub struct Extract;

impl Step<Machine> for Extract {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let spare = 32u32.wrapping_sub(op.amount.into());
        let field = cpu[op.source.base]
            .rotate_left(op.value)
            .wrapping_shr(spare);
        cpu[op.destination.base] = field;
        cpu.flags.set(field.wrapping_shl(spare), false, false);
        Ok(Flow::Next)
    }
}

/// Scc to a register.
pub struct Set<const CONDITION: u8>;

impl<const CONDITION: u8> Step<Machine> for Set<CONDITION> {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let value = u32::from(machine.cpu.flags.pass(CONDITION)).wrapping_neg();
        op.destination
            .write::<P, { kind::DIRECT }, 1>(machine, value)?;
        Ok(Flow::Next)
    }
}

/// MOVEM.L of the `amount` registers in `value`, at the source's address.
pub struct Many<const LOADS: bool>;

impl<const LOADS: bool> Step<Machine> for Many<LOADS> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, memory, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (address, len) = (
            op.source.address::<{ kind::FULL }>(cpu),
            4 * u32::from(op.amount),
        );
        let mut rest = op.value;
        let mut next = || {
            let register = rest.trailing_zeros() as u8;
            rest &= rest.wrapping_sub(1);
            register
        };
        if LOADS {
            for &bytes in P::bytes(memory, address, len, 1)?.as_chunks().0 {
                cpu[next()] = u32::from_be_bytes(bytes);
            }
        } else {
            for bytes in P::bytes_mut(memory, address, len, 1)?.as_chunks_mut().0 {
                *bytes = cpu[next()].to_be_bytes();
            }
        }
        op.source.advance::<{ kind::FULL }>(cpu);
        Ok(Flow::Next)
    }
}

/// An instruction that has no step of its own.
pub struct Declined;

impl Step<Machine> for Declined {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let next = machine
            .complete
            .step(op.address, &mut machine.cpu, &mut machine.memory)?;
        Ok(if next == op.next {
            Flow::Next
        } else {
            Flow::Jump(next)
        })
    }
}
