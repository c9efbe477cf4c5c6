//! Decoding of ARMv5TE in ARM state, as user mode sees it.

use super::instruction::{
    ALWAYS, AluOp, Indexing, Instruction, MultiplyOp, Operand, Operation, Reg, Shift, TransferOp,
};

/// Decodes the instruction `word` that lies at `address`.
pub fn decode(word: u32, address: u32) -> Instruction {
    let bits = Bits(word);
    let (condition, operation) = match bits.field(28, 4) as u8 {
        15 => (ALWAYS, bits.unconditional(address)),
        condition => (condition, bits.conditional(address)),
    };
    Instruction {
        word,
        condition,
        operation: operation.unwrap_or(Operation::Undefined),
    }
}

#[derive(Clone, Copy)]
struct Bits(u32);

impl Bits {
    fn field(self, lowest: u32, width: u32) -> u32 {
        self.0 >> lowest & ((1 << width) - 1)
    }

    fn bit(self, position: u32) -> bool {
        self.field(position, 1) != 0
    }

    fn matches(self, mask: u32, value: u32) -> bool {
        self.0 & mask == value
    }

    fn reg(self, lowest: u32) -> Reg {
        Reg::new(self.0 >> lowest)
    }

    /// A register field in which r15 is unpredictable.
    fn general_reg(self, lowest: u32) -> Option<Reg> {
        Some(self.reg(lowest)).filter(|&reg| reg != Reg::Pc)
    }

    fn branch_target(self, address: u32) -> u32 {
        address
            .wrapping_add(8)
            .wrapping_add_signed((self.0 << 8) as i32 >> 6)
    }

    fn unconditional(self, address: u32) -> Option<Operation> {
        if self.field(25, 3) == 0b101 {
            let target = self.branch_target(address) | self.field(24, 1) << 1 | 1;
            return Some(Operation::Branch { link: true, target });
        }
        self.matches(0x0d70_f000, 0x0550_f000)
            .then_some(Operation::NoEffect)
    }

    fn conditional(self, address: u32) -> Option<Operation> {
        // TST, TEQ, CMP and CMN without S hold other instructions.
        let is_miscellaneous = self.matches(0x0190_0000, 0x0100_0000);
        match self.field(25, 3) {
            0b000 if self.matches(0xf0, 0x90) => self.multiply_or_swap(),
            0b000 if self.matches(0x90, 0x90) => self.halfword_transfer(),
            0b000 if is_miscellaneous => self.miscellaneous(),
            0b000 => self.alu(self.register_operand()),
            0b001 if is_miscellaneous => self.write_status(self.immediate_operand()),
            0b001 => self.alu(self.immediate_operand()),
            0b010 => self.word_transfer(Operand::Immediate {
                value: self.field(0, 12),
                rotated: false,
            }),
            0b011 if self.bit(4) => None,
            0b011 => self.word_transfer(self.register_operand()),
            0b100 => self.transfer_many(),
            0b101 => Some(Operation::Branch {
                link: self.bit(24),
                target: self.branch_target(address),
            }),
            0b111 if self.bit(24) => Some(Operation::SystemCall(self.field(0, 24))),
            _ => Some(Operation::Coprocessor(self.field(8, 4) as u8)),
        }
    }

    fn immediate_operand(self) -> Operand {
        let rotation = 2 * self.field(8, 4);
        Operand::Immediate {
            value: self.field(0, 8).rotate_right(rotation),
            rotated: rotation != 0,
        }
    }

    fn plain_register_operand(self) -> Operand {
        Operand::Shifted {
            rm: self.reg(0),
            shift: Shift::Lsl,
            amount: 0,
        }
    }

    fn register_operand(self) -> Operand {
        let rm = self.reg(0);
        let shift = [Shift::Lsl, Shift::Lsr, Shift::Asr, Shift::Ror][self.field(5, 2) as usize];
        if self.bit(4) {
            return Operand::ShiftedByRegister {
                rm,
                shift,
                rs: self.reg(8),
            };
        }
        let (shift, amount) = match (shift, self.field(7, 5) as u8) {
            (Shift::Lsr | Shift::Asr, 0) => (shift, 32),
            (Shift::Ror, 0) => (Shift::Rrx, 1),
            other => other,
        };
        Operand::Shifted { rm, shift, amount }
    }

    fn alu(self, operand: Operand) -> Option<Operation> {
        let (op, set_flags, rd) = (
            AluOp::ALL[self.field(21, 4) as usize],
            self.bit(20),
            self.reg(12),
        );
        // With S, a write to r15 returns from an exception or belongs to 26-bit code.
        (!set_flags || rd != Reg::Pc).then_some(Operation::Alu {
            op,
            set_flags,
            rd,
            rn: self.reg(16),
            operand,
        })
    }

    fn multiply(self, op: MultiplyOp, set_flags: bool) -> Option<Operation> {
        Some(Operation::Multiply {
            op,
            set_flags,
            rd: self.general_reg(16)?,
            rn: self.general_reg(12)?,
            rs: self.general_reg(8)?,
            rm: self.general_reg(0)?,
            top_of_rm: self.bit(5),
            top_of_rs: self.bit(6),
        })
    }

    fn multiply_or_swap(self) -> Option<Operation> {
        let op = match self.field(21, 4) {
            0b0000 => MultiplyOp::Mul,
            0b0001 => MultiplyOp::Mla,
            0b0100 => MultiplyOp::Umull,
            0b0101 => MultiplyOp::Umlal,
            0b0110 => MultiplyOp::Smull,
            0b0111 => MultiplyOp::Smlal,
            0b1000 | 0b1010 if self.matches(0x0010_0f00, 0) => {
                let (rd, rm, rn) = (
                    self.general_reg(12)?,
                    self.general_reg(0)?,
                    self.general_reg(16)?,
                );
                return Some(Operation::Swap {
                    byte: self.bit(22),
                    rd,
                    rm,
                    rn,
                });
            }
            _ => return None,
        };
        self.multiply(op, self.bit(20))
    }

    fn miscellaneous(self) -> Option<Operation> {
        let is = |mask: u32, value: u32| self.matches(mask & 0x0fff_ffff, value);
        Some(if self.bit(7) {
            let op = match self.field(21, 2) {
                0 => MultiplyOp::Smlaxy,
                1 if self.bit(5) => MultiplyOp::Smulwy,
                1 => MultiplyOp::Smlawy,
                2 => MultiplyOp::Smlalxy,
                _ => MultiplyOp::Smulxy,
            };
            self.multiply(op, false)?
        } else if is(!0xf000, 0x010f_0000) {
            Operation::ReadStatus {
                rd: self.general_reg(12)?,
            }
        } else if is(0x0ff0_0ff0, 0x0120_0000) {
            self.general_reg(0)?;
            self.write_status(self.plain_register_operand())?
        } else if is(!0x2f, 0x012f_ff10) {
            Operation::BranchExchange {
                link: self.bit(5),
                rm: self.reg(0),
            }
        } else if is(!0xf00f, 0x016f_0f10) {
            Operation::CountLeadingZeros {
                rd: self.general_reg(12)?,
                rm: self.general_reg(0)?,
            }
        } else if is(0x0f90_0ff0, 0x0100_0050) {
            let (rd, rm, rn) = (
                self.general_reg(12)?,
                self.general_reg(0)?,
                self.general_reg(16)?,
            );
            Operation::Saturate {
                subtract: self.bit(21),
                double: self.bit(22),
                rd,
                rm,
                rn,
            }
        } else if self.matches(0xfff0_00f0, 0xe120_0070) {
            Operation::Breakpoint
        } else {
            return None;
        })
    }

    fn write_status(self, operand: Operand) -> Option<Operation> {
        let operation = if self.bit(19) {
            Operation::WriteFlags(operand)
        } else {
            Operation::NoEffect
        };
        self.matches(0x0060_f000, 0x0020_f000).then_some(operation)
    }

    fn word_transfer(self, offset: Operand) -> Option<Operation> {
        let op = match (self.bit(20), self.bit(22)) {
            (true, false) => TransferOp::Ldr,
            (true, true) => TransferOp::Ldrb,
            (false, false) => TransferOp::Str,
            (false, true) => TransferOp::Strb,
        };
        self.transfer(op, offset)
    }

    fn halfword_transfer(self) -> Option<Operation> {
        let op = match (self.bit(20), self.field(5, 2)) {
            (true, 1) => TransferOp::Ldrh,
            (true, 2) => TransferOp::Ldrsb,
            (true, _) => TransferOp::Ldrsh,
            (false, 1) => TransferOp::Strh,
            // A pair starts at an even register and does not reach r15.
            (false, _) if self.bit(12) || self.reg(12) == Reg::Lr => return None,
            (false, 2) => TransferOp::Ldrd,
            (false, _) => TransferOp::Strd,
        };
        let offset = if self.bit(22) {
            Operand::Immediate {
                value: self.field(8, 4) << 4 | self.field(0, 4),
                rotated: false,
            }
        } else {
            self.plain_register_operand()
        };
        self.transfer(op, offset)
    }

    fn transfer(self, op: TransferOp, offset: Operand) -> Option<Operation> {
        // Post-indexing with W set asks for a user-mode access, which ours are anyway.
        let indexing = match (self.bit(24), self.bit(21)) {
            (true, false) => Indexing::Offset,
            (true, true) => Indexing::Before,
            (false, _) => Indexing::After,
        };
        let rd = if matches!(op, TransferOp::Ldr | TransferOp::Str) {
            self.reg(12)
        } else {
            self.general_reg(12)?
        };
        let rn = if indexing == Indexing::Offset {
            self.reg(16)
        } else {
            self.general_reg(16)?
        };
        Some(Operation::Transfer {
            op,
            rd,
            rn,
            offset,
            subtract: !self.bit(23),
            indexing,
        })
    }

    fn transfer_many(self) -> Option<Operation> {
        let (list, rn) = (self.0 as u16, self.general_reg(16)?);
        // Bit 22 is the `^` of privileged and 26-bit code.
        (list != 0 && !self.bit(22)).then_some(Operation::TransferMany {
            load: self.bit(20),
            rn,
            list,
            before: self.bit(24),
            up: self.bit(23),
            write_back: self.bit(21),
        })
    }
}
