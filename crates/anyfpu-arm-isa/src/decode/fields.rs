//! Reads a row's fields, and builds the operations that ARM and Thumb share.
//!
//! | Letter | Field |
//! |---|---|
//! | `d n m s a t e` | The registers Rd, Rn, Rm, Rs, Ra, Rt and Rt2 |
//! | `i` `j` | Immediates |
//! | `f` | Set the flags |
//! | `h` | A kind of shift |
//! | `p u w l` | Index before, upwards (or unsigned), write back, load |
//! | `c` | A Thumb branch's own condition |
//!
//! The other letters are the row's own. A field that a row lacks reads as zero.

use super::Row;
use crate::operation::*;
use crate::{ALWAYS, Instruction};

#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub instruction: &'a Instruction,
    pub row: &'a Row,
}

/// Refuses an encoding unless `is_allowed`.
pub fn require(is_allowed: bool) -> Option<()> {
    is_allowed.then_some(())
}

impl Fields<'_> {
    fn mask(self, letter: char) -> u32 {
        self.row.fields[letter as usize - 'a' as usize]
    }

    fn has(self, letter: char) -> bool {
        self.mask(letter) != 0
    }

    /// A field's bits, joined in order.
    pub fn get(self, letter: char) -> u32 {
        let (mut mask, mut value, mut filled) = (self.mask(letter), 0, 0);
        while mask != 0 {
            let lowest = mask.trailing_zeros();
            let width = (mask >> lowest).trailing_ones();
            let run = ((1 << width) - 1) << lowest;
            value |= (self.instruction.bits & run) >> lowest << filled;
            (mask, filled) = (mask & !run, filled + width);
        }
        value
    }

    pub fn byte(self, letter: char) -> u8 {
        self.get(letter) as u8
    }

    pub fn bit(self, letter: char) -> bool {
        self.instruction.bits & self.mask(letter) != 0
    }

    pub fn pick<T: Copy>(self, letter: char, choices: &[T]) -> Option<T> {
        choices.get(self.get(letter) as usize).copied()
    }

    pub fn reg(self, letter: char) -> Reg {
        Reg::new(self.get(letter))
    }

    /// A register field in which r15 is unpredictable.
    pub fn general(self, letter: char) -> Option<Reg> {
        Some(self.reg(letter)).filter(|&reg| reg != Reg::Pc)
    }

    pub fn is_in_block(self) -> bool {
        self.instruction.if_then.is_active()
    }

    pub fn condition(self) -> Option<u8> {
        if !self.has('c') {
            return Some(self.instruction.condition);
        }
        Some(self.byte('c')).filter(|&condition| condition < ALWAYS && !self.is_in_block())
    }

    /// The address that is `offset`, a signed number of `width` bits, from r15.
    pub fn target(self, offset: u32, width: u32) -> u32 {
        let offset = (offset << (32 - width)) as i32 >> (32 - width);
        self.instruction.pc().wrapping_add_signed(offset) | self.instruction.address & 1
    }

    pub fn immediate(self, scale: u32) -> Operand {
        Operand::immediate(self.get('i') * scale)
    }

    /// Rm under the shift `h` by `i`. A one-bit `h` chooses between LSL and ASR.
    pub fn shifted(self) -> Operand {
        let kind = self.get('h') << u32::from(self.mask('h').count_ones() == 1);
        let (shift, amount) = match (Shift::ALL[kind as usize], self.byte('i')) {
            (shift @ (Shift::Lsr | Shift::Asr), 0) => (shift, 32),
            (Shift::Ror, 0) => (Shift::Rrx, 1),
            other => other,
        };
        Operand::Shifted {
            rm: self.reg('m'),
            shift,
            amount,
        }
    }

    pub fn general_shifted(self) -> Option<Operand> {
        self.general('m').map(|_| self.shifted())
    }

    pub fn shifted_by_register(self) -> Operand {
        let shift = Shift::ALL[self.get('h') as usize];
        Operand::ShiftedByRegister {
            rm: self.reg('m'),
            shift,
            rs: self.reg('s'),
        }
    }

    /// MOVW, or with `o` MOVT.
    pub fn move_half(self, value: u32) -> Option<Operation> {
        let rd = self.general('d')?;
        Some(if self.bit('o') {
            Operation::MoveTop {
                rd,
                value: value as u16,
            }
        } else {
            alu(AluOp::Mov, false, rd, Reg::R0, Operand::immediate(value))
        })
    }

    pub fn multiply(self, op: MultiplyOp) -> Option<Operation> {
        Some(Operation::Multiply {
            op,
            set_flags: self.bit('f'),
            rd: self.general('d')?,
            ra: if op.uses_ra() {
                self.general('a')?
            } else {
                Reg::R0
            },
            rn: self.general('n')?,
            rm: self.general('m')?,
            x: self.bit('x'),
            y: self.bit('y'),
        })
    }

    /// A multiply that is `plain` if its addend is r15.
    pub fn accumulate(self, op: MultiplyOp, plain: MultiplyOp) -> Option<Operation> {
        self.multiply(if self.reg('a') == Reg::Pc { plain } else { op })
    }

    pub fn unary(self, op: UnaryOp) -> Option<Operation> {
        // Wide Thumb encodings hold the operand twice.
        require(!self.has('n') || self.reg('n') == self.reg('m'))?;
        Some(Operation::Unary {
            op,
            rd: self.general('d')?,
            rm: self.general('m')?,
        })
    }

    pub fn binary(self, op: BinaryOp) -> Option<Operation> {
        Some(Operation::Binary {
            op,
            rd: self.general('d')?,
            rn: self.general('n')?,
            rm: self.general('m')?,
        })
    }

    /// CRC32 of size `z`, or with `o` CRC32C.
    pub fn checksum(self) -> Option<Operation> {
        use BinaryOp::*;
        require(self.instruction.condition == ALWAYS)?;
        let sizes = self.pick(
            'o',
            &[[Crc32b, Crc32h, Crc32w], [Crc32cb, Crc32ch, Crc32cw]],
        )?;
        self.binary(self.pick('z', &sizes)?)
    }

    pub fn parallel(self, op: Option<LaneOp>, result: u32) -> Option<Operation> {
        Some(Operation::Parallel {
            op: op?,
            result: *LaneResult::ALL.get(result as usize)?,
            signed: !self.bit('u'),
            rd: self.general('d')?,
            rn: self.general('n')?,
            rm: self.general('m')?,
        })
    }

    pub fn extend(self, op: ExtendOp) -> Option<Operation> {
        Some(Operation::Extend {
            op,
            signed: !self.bit('u'),
            rd: self.general('d')?,
            rn: self.general('n').filter(|_| self.has('n')),
            rm: self.general('m')?,
            rotation: 8 * self.byte('r'),
        })
    }

    pub fn saturate(self, halves: bool) -> Option<Operation> {
        let signed = !self.bit('u');
        Some(Operation::Saturate {
            signed,
            halves,
            rd: self.general('d')?,
            width: self.byte('j') + u8::from(signed),
            operand: self.general_shifted()?,
        })
    }

    pub fn pack(self) -> Option<Operation> {
        Some(Operation::Pack {
            rd: self.general('d')?,
            rn: self.general('n')?,
            operand: self.general_shifted()?,
        })
    }

    /// SBFX and UBFX, in which `j` is one less than the width.
    pub fn extract(self) -> Option<Operation> {
        let (lowest, width) = (self.byte('i'), self.byte('j') + 1);
        require(lowest + width <= 32)?;
        let op = self.pick('u', BitFieldOp::ALL)?;
        Some(Operation::BitField {
            op,
            rd: self.general('d')?,
            rn: self.general('n')?,
            lowest,
            width,
        })
    }

    /// BFI and BFC, in which `j` is the highest bit.
    pub fn insert(self) -> Option<Operation> {
        let (rn, lowest) = (self.reg('n'), self.byte('i'));
        let op = if rn == Reg::Pc {
            BitFieldOp::Bfc
        } else {
            BitFieldOp::Bfi
        };
        let width = self.byte('j').checked_sub(lowest)? + 1;
        Some(Operation::BitField {
            op,
            rd: self.general('d')?,
            rn,
            lowest,
            width,
        })
    }

    /// The SPSR if `r` is set, or else the M-profile register `z`.
    fn status_register(self) -> Option<StatusRegister> {
        Some(match (self.bit('r'), self.byte('z')) {
            (false, 0) => StatusRegister::Current,
            (true, 0) => StatusRegister::Saved,
            (false, number @ (1..=3 | 5..=11 | 16..=20)) => StatusRegister::Special(number),
            _ => return None,
        })
    }

    pub fn read_status(self) -> Option<Operation> {
        Some(Operation::ReadStatus {
            rd: self.general('d')?,
            register: self.status_register()?,
        })
    }

    pub fn write_status(self, operand: Operand) -> Option<Operation> {
        Some(Operation::WriteStatus {
            register: self.status_register()?,
            fields: self.byte('k'),
            operand,
        })
    }

    /// CPS: `o` is 2 to enable or 3 to disable the interrupts `k`, and `b` asks for the mode `i`.
    pub fn change_state(self) -> Option<Operation> {
        let (action, masks, mode) = (
            self.get('o'),
            self.byte('k'),
            self.bit('b').then(|| self.byte('i')),
        );
        require(if masks == 0 {
            action == 0 && mode.is_some()
        } else {
            action >= 2
        })?;
        require(!self.is_in_block() && (mode.is_some() || !self.bit('i')))?;
        Some(Operation::ChangeState {
            disable: action == 3,
            masks,
            mode,
        })
    }

    pub fn thread_register(self, read_only: bool) -> Option<Operation> {
        let write = !read_only && !self.bit('l');
        Some(Operation::ThreadRegister {
            write,
            read_only,
            rt: self.general('t')?,
        })
    }

    pub fn barrier(self) -> Option<Operation> {
        Some(Operation::Barrier {
            op: self.pick('o', BarrierOp::ALL)?,
            option: Some(self.byte('i')),
        })
    }

    /// Rn and `offset`. With no `p` or `u` field, the offset is simply added.
    pub fn address(self, offset: Operand) -> Option<Address> {
        let indexing = match (self.bit('p') || !self.has('p'), self.bit('w')) {
            (true, false) => Indexing::Offset,
            (true, true) => Indexing::Before,
            (false, _) => Indexing::After,
        };
        let rn = if indexing == Indexing::Offset {
            self.reg('n')
        } else {
            self.general('n')?
        };
        Some(Address {
            rn,
            offset,
            subtract: self.has('u') && !self.bit('u'),
            indexing,
        })
    }

    /// Rt and the register that makes a pair with it: Rt2, or in ARM state the next.
    fn pair(self, op: TransferOp) -> Option<(Reg, Reg)> {
        let rt = self.general('t')?;
        if op.size() != 8 {
            return Some((rt, rt));
        } else if self.has('e') {
            return Some((rt, self.general('e')?));
        }
        require((rt as u8).is_multiple_of(2) && rt != Reg::Lr)?;
        Some((rt, Reg::new(rt as u32 + 1)))
    }

    pub fn transfer(
        self,
        op: TransferOp,
        address: Address,
        unprivileged: bool,
    ) -> Option<Operation> {
        let takes_pc =
            op == TransferOp::Ldr || op == TransferOp::Str && !self.instruction.is_thumb();
        let (rt, rt2) = if takes_pc {
            (self.reg('t'), self.reg('t'))
        } else {
            self.pair(op)?
        };
        Some(Operation::Transfer {
            op,
            rt,
            rt2,
            address,
            unprivileged,
        })
    }

    pub fn preload(self, op: PreloadOp, offset: Operand) -> Option<Operation> {
        Some(Operation::Preload {
            op,
            address: self.address(offset)?,
        })
    }

    /// The load, if `l` is set, or the store of `size` bytes.
    pub fn sized(self, size: u32) -> TransferOp {
        use TransferOp::*;
        let ops = if self.bit('l') {
            [Ldrb, Ldrh, Ldr, Ldrd]
        } else {
            [Strb, Strh, Str, Strd]
        };
        ops[size.ilog2() as usize]
    }

    /// An exclusive or ordered transfer. The register fields that it does not use hold ones.
    pub fn synchronised(self, op: TransferOp, exclusive: bool, ordered: bool) -> Option<Operation> {
        let is_filler = |letter| !self.has(letter) || self.reg(letter) == Reg::Pc;
        require(if op.size() == 8 {
            exclusive
        } else {
            is_filler('e')
        })?;
        let (rd, (rt, rt2)) = (self.reg('d'), self.pair(op)?);
        require(is_filler('d') == (op.is_load() || !exclusive))?;
        let (rn, offset) = (self.general('n')?, 4 * self.get('i') as u16);
        Some(Operation::Synchronised {
            op,
            exclusive,
            ordered,
            rd,
            rt,
            rt2,
            rn,
            offset,
        })
    }

    pub fn block(self, before: bool, up: bool) -> Option<Block> {
        Some(Block {
            rn: self.general('n')?,
            before,
            up,
            write_back: self.bit('w'),
        })
    }

    pub fn transfer_many(self, block: Block, list: u32) -> Option<Operation> {
        require(list != 0)?;
        Some(Operation::TransferMany {
            load: self.bit('l'),
            block,
            list: list as u16,
            banked: self.bit('b'),
        })
    }

    pub fn store_return_state(self, before: bool, up: bool) -> Option<Operation> {
        let block = Block {
            rn: Reg::Sp,
            ..self.block(before, up)?
        };
        Some(Operation::Privileged(Privileged::Srs {
            block,
            mode: self.byte('i'),
        }))
    }

    pub fn coprocessor(self) -> Operation {
        let bits = self.instruction.bits;
        // Of the moves between a core register and coprocessor 11, VFP has only the 32-bit ones.
        let is_move = bits & 0x0f00_0f10 == 0x0e00_0b10 && bits >> 28 != 15;
        if is_move && bits & 0x00c0_0060 != 0 {
            return Operation::Neon;
        }
        Operation::Coprocessor(self.byte('k'))
    }
}

pub fn alu(op: AluOp, set_flags: bool, rd: Reg, rn: Reg, operand: Operand) -> Operation {
    Operation::Alu {
        op,
        set_flags,
        rd,
        rn,
        operand,
    }
}
