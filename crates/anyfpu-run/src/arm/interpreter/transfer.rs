//! Steps that move core registers to and from memory.
//!
//! As on every ARM before v6, an access ignores the address bits below its size, and a word load
//! then rotates the addressed byte to the bottom. Old compilers rely on that to load halfwords.

use super::integer::{form, operand};
use super::port::{Port, bytes_from, word_from};
use super::thread::{Flow, Step};
use super::{Machine, Op, Trap};
use crate::arm::instruction::{Indexing, Reg, TransferOp};
use crate::memory::{Fault, Memory};

/// The addressing modes that transfers are specialised on.
pub mod mode {
    /// `[rn, #value]`
    pub const IMMEDIATE: u8 = 0;
    /// `[rn, #value]!`
    pub const IMMEDIATE_BEFORE: u8 = 1;
    /// `[rn], #value`
    pub const IMMEDIATE_AFTER: u8 = 2;
    /// `[rn, rm, lsl #amount]`
    pub const SCALED: u8 = 3;
    /// Any `shift` of `rm` and any `indexing`; `options[1]` subtracts it.
    pub const GENERAL: u8 = 4;
}

/// Loads one register's worth.
#[inline(always)]
fn load<P: Port>(memory: &Memory, op: TransferOp, address: u32) -> Result<u32, Fault> {
    let half = || {
        let bytes = P::bytes(memory, address, 2, 2)?.as_chunks().0[0];
        Ok(if P::is_big_endian(memory) {
            u16::from_be_bytes(bytes)
        } else {
            u16::from_le_bytes(bytes)
        })
    };
    Ok(match op {
        TransferOp::Ldrb => P::bytes(memory, address, 1, 1)?[0].into(),
        TransferOp::Ldrsb => P::bytes(memory, address, 1, 1)?[0] as i8 as u32,
        TransferOp::Ldrh => half()?.into(),
        TransferOp::Ldrsh => half()? as i16 as u32,
        _ => {
            let [word] = P::read_words(memory, address, 4)?;
            // Only the careful port takes unaligned addresses.
            if P::CAREFUL {
                word.rotate_right(address % 4 * 8)
            } else {
                word
            }
        }
    })
}

/// Stores one register's worth.
#[inline(always)]
fn store<P: Port>(
    memory: &mut Memory,
    op: TransferOp,
    address: u32,
    value: u32,
) -> Result<(), Fault> {
    match op {
        TransferOp::Strb => P::bytes_mut(memory, address, 1, 1)?[0] = value as u8,
        TransferOp::Strh => {
            let half = value as u16;
            let bytes = if P::is_big_endian(memory) {
                half.to_be_bytes()
            } else {
                half.to_le_bytes()
            };
            P::bytes_mut(memory, address, 2, 2)?.copy_from_slice(&bytes);
        }
        _ => P::write_words(memory, address, 4, [value])?,
    }
    Ok(())
}

/// A load or store of one register, or of a pair.
pub struct Transfer<const OP: u8, const MODE: u8>;

impl<const OP: u8, const MODE: u8> Step for Transfer<OP, MODE> {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(Machine { cpu, memory, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let transfer = const { TransferOp::ALL[OP as usize] };
        let (offset, indexing) = match MODE {
            mode::IMMEDIATE => (op.value, Indexing::Offset),
            mode::IMMEDIATE_BEFORE => (op.value, Indexing::Before),
            mode::IMMEDIATE_AFTER => (op.value, Indexing::After),
            mode::SCALED => (cpu[op.rm].wrapping_shl(op.amount.into()), Indexing::Offset),
            _ => {
                let (offset, _) = operand::<{ form::SHIFTED }>(cpu, op);
                (
                    if op.options[1] {
                        offset.wrapping_neg()
                    } else {
                        offset
                    },
                    op.indexing,
                )
            }
        };
        let indexed = cpu[op.rn].wrapping_add(offset);
        let address = if indexing == Indexing::After {
            cpu[op.rn]
        } else {
            indexed
        };
        let second = Reg::new(op.rd as u32 | 1);
        let mut loaded = [0; 2];
        match transfer {
            TransferOp::Ldrd => loaded = P::read_words(memory, address, 4)?,
            TransferOp::Strd => P::write_words(memory, address, 4, [cpu[op.rd], cpu[second]])?,
            _ if transfer.is_load() => loaded[0] = load::<P>(memory, transfer, address)?,
            _ => store::<P>(memory, transfer, address, cpu[op.rd])?,
        }
        if indexing != Indexing::Offset {
            cpu[op.rn] = indexed;
        }
        if transfer.is_load() {
            cpu[op.rd] = loaded[0];
        }
        if transfer == TransferOp::Ldrd {
            cpu[second] = loaded[1];
        }
        Ok(Flow::Next)
    }
}

/// LDM or STM of the `amount` registers listed in the low half of `value`. Its top two bytes are
/// signed offsets from `rn`: to the lowest address, and to `rn`'s new value.
pub struct TransferMany<const LOAD: bool>;

impl<const LOAD: bool> Step for TransferMany<LOAD> {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(Machine { cpu, memory, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let [_, _, to_lowest, to_new_base] = op.value.to_le_bytes();
        let [lowest, new_base] =
            [to_lowest, to_new_base].map(|offset| cpu[op.rn].wrapping_add(offset as i8 as u32));
        let (len, big) = (4 * u32::from(op.amount), P::is_big_endian(memory));
        let mut list = op.value;
        let mut next_register = || {
            let number = list.trailing_zeros();
            list &= list.wrapping_sub(1);
            number as usize % 16
        };
        if LOAD {
            let (slots, _) = P::bytes(memory, lowest, len, 4)?.as_chunks();
            cpu[op.rn] = new_base;
            for &slot in slots {
                cpu.regs[next_register()] = word_from(slot, big);
            }
        } else {
            for slot in P::bytes_mut(memory, lowest, len, 4)?.as_chunks_mut().0 {
                *slot = bytes_from(cpu.regs[next_register()], big);
            }
            cpu[op.rn] = new_base;
        }
        Ok(Flow::Next)
    }
}

/// SWP, or with `options[0]` SWPB.
pub struct Swap;

impl Step for Swap {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(Machine { cpu, memory, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (read, write) = if op.options[0] {
            (TransferOp::Ldrb, TransferOp::Strb)
        } else {
            (TransferOp::Ldr, TransferOp::Str)
        };
        let old = load::<P>(memory, read, cpu[op.rn])?;
        store::<P>(memory, write, cpu[op.rn], cpu[op.rm])?;
        cpu[op.rd] = old;
        Ok(Flow::Next)
    }
}
