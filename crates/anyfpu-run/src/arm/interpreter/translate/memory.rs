//! Chooses the ops for loads and stores.

use anyfpu_arm_isa::{Address, Block, Features, Indexing, Operand, Reg, Shift, TransferOp};

use super::Translator;
use crate::arm::interpreter::transfer::{Swap, Synchronised, Transfer, TransferMany, mode};
use crate::memory::page_of;
use crate::threaded::specialise;

impl Translator<'_> {
    pub(super) fn transfer(&mut self, transfer: TransferOp, [rt, rt2]: [Reg; 2], address: Address) {
        let Address {
            rn,
            mut offset,
            subtract,
            indexing,
        } = address;
        let mut literal = None;
        if let Operand::Immediate { value, .. } = &mut offset {
            if subtract {
                *value = value.wrapping_neg();
            }
            if (transfer, rn) == (TransferOp::Ldr, Reg::Pc) {
                literal = self.literal(self.link.instruction.pc().wrapping_add(*value));
            }
        }
        if let Some(value) = literal {
            self.constant(rt, value);
        } else {
            self.prepare_pc(
                rn == Reg::Pc || offset.reads(Reg::Pc) || rt == Reg::Pc && !transfer.is_load(),
            );
            let mode = match (offset, indexing) {
                (Operand::Immediate { .. }, Indexing::Offset) => mode::IMMEDIATE,
                (Operand::Immediate { .. }, Indexing::Before) => mode::IMMEDIATE_BEFORE,
                (Operand::Immediate { .. }, Indexing::After) => mode::IMMEDIATE_AFTER,
                (
                    Operand::Shifted {
                        shift: Shift::Lsl, ..
                    },
                    Indexing::Offset,
                ) if !subtract => mode::SCALED,
                _ => mode::GENERAL,
            };
            let op = specialise!(MODE: u8 = mode, [0 1 2 3 4] =>
                specialise!(OP: u8 = transfer, [0 1 2 3 4 5 6 7 8 9] => self.push::<Transfer<OP, MODE>>()));
            op.set_operand(offset);
            (op.rd, op.rs, op.rn, op.options[1]) = (rt, rt2, rn, subtract);
            if mode == mode::GENERAL {
                op.value = indexing as u32;
            }
        }
        self.jump_if_loaded(transfer.is_load() && rt == Reg::Pc);
    }

    /// The word at `address`, if it is a constant. It is then watched like code.
    fn literal(&mut self, address: u32) -> Option<u32> {
        let memory = &self.machine.memory;
        if !address.is_multiple_of(4) || memory.protection(page_of(address))?.is_writable() {
            return None;
        }
        let [word] = memory.read_words(address).ok()?;
        self.words.push(address);
        Some(word)
    }

    /// From ARMv5 on, a load of r15 is a BX.
    fn jump_if_loaded(&mut self, has_pc: bool) {
        if has_pc {
            self.jump(Reg::Pc, self.machine.model.has(Features::V5T));
        }
    }

    pub(super) fn transfer_many(&mut self, load: bool, block: Block, list: u16) {
        let Block {
            rn,
            before,
            up,
            write_back,
        } = block;
        let has_pc = list >> 15 != 0;
        self.prepare_pc(has_pc && !load);
        let count = list.count_ones() as i8;
        let step = if up { 4 * count } else { -4 * count };
        let to_lowest = step.min(0) + if before == up { 4 } else { 0 };
        let to_new_base = if write_back { step } else { 0 };
        let [low, high] = list.to_le_bytes();
        let op = specialise!(LOAD: bool = load => self.push::<TransferMany<LOAD>>());
        (op.rn, op.amount) = (rn, count as u8);
        op.value = u32::from_le_bytes([low, high, to_lowest as u8, to_new_base as u8]);
        self.jump_if_loaded(has_pc && load);
    }

    pub(super) fn synchronised(
        &mut self,
        transfer: TransferOp,
        exclusive: bool,
        registers: [Reg; 4],
        offset: u16,
    ) {
        let op = self.push::<Synchronised>();
        [op.rm, op.rd, op.rs, op.rn] = registers;
        (op.amount, op.options[0], op.value) = (transfer as u8, exclusive, offset.into());
    }

    pub(super) fn swap(&mut self, byte: bool, registers: [Reg; 3]) {
        let op = self.push::<Swap>();
        ([op.rd, op.rm, op.rn], op.options[0]) = (registers, byte);
    }
}
