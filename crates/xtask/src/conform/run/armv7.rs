//! Random ARM and Thumb instructions, from every row of the decoder's tables.
//!
//! The decoder only picks them and aims their addresses. If it misreads one, QEMU goes elsewhere.

use anyfpu_arm_isa::{
    ALWAYS, Address, AluOp, Cpu, Encoding, IfThen, Indexing, Instruction, Operand, Operation, Reg,
    Shift, StatusRegister,
};
use testkit::Rng;

use super::integer::{Case, INSTRUCTIONS_PER_CASE, value};

/// Random bits that fit a random row of the table. Some are undefined.
pub(super) fn random_bits(rng: &mut Rng, encoding: Encoding) -> u32 {
    let patterns = encoding.patterns();
    let (mask, value) = patterns[rng.below(patterns.len() as u64) as usize];
    // Sparse and dense fields reach the special cases, such as a zero shift.
    let free = match rng.below(6) {
        0 => rng.u32() & rng.u32(),
        1 => rng.u32() | rng.u32(),
        _ => rng.u32(),
    };
    (free & !mask | value)
        & if encoding == Encoding::Narrow {
            0xffff
        } else {
            !0
        }
}

pub(super) fn decode(encoding: Encoding, bits: u32, address: u32, if_then: IfThen) -> Instruction {
    match encoding {
        Encoding::Arm => Instruction::arm(bits, address),
        Encoding::Narrow => Instruction::thumb([bits as u16, 0], address, if_then),
        Encoding::Wide => Instruction::thumb([(bits >> 16) as u16, bits as u16], address, if_then),
    }
}

pub(super) fn fill_arm(case: &mut Case) {
    let mut writer = Writer::new(case, false);
    for _ in 0..INSTRUCTIONS_PER_CASE {
        writer.instruction();
    }
}

pub(super) fn fill_thumb(case: &mut Case) {
    let start = case.program.here() + 8;
    case.program.emit(&[0xe51f_f004, start | 1]); // ldr pc, [pc, #-4]
    let mut writer = Writer::new(case, true);
    while writer.count < INSTRUCTIONS_PER_CASE {
        match writer.case.rng.below(12) {
            0 | 1 => writer.if_then_block(),
            2 => writer.branch(),
            _ => writer.instruction(),
        }
    }
    writer.align();
    writer.halfwords(&[0x4778, NOP]); // bx pc
}

const NOP: u32 = 0xbf00;

struct Writer<'a, 'b> {
    case: &'a mut Case<'b>,
    is_thumb: bool,
    /// A halfword that waits for the other half of its word.
    pending: Option<u32>,
    /// The random instructions so far.
    count: usize,
    cpu: Cpu,
}

impl<'a, 'b> Writer<'a, 'b> {
    fn new(case: &'a mut Case<'b>, is_thumb: bool) -> Self {
        let cpu = Cpu::named("cortex-a53").expect("it is in the table");
        Self {
            case,
            is_thumb,
            pending: None,
            count: 0,
            cpu,
        }
    }

    fn here(&self) -> u32 {
        self.case.program.here() + 2 * u32::from(self.pending.is_some())
    }

    fn halfwords(&mut self, halfwords: &[u32]) {
        for &halfword in halfwords {
            match self.pending.take() {
                Some(first) => _ = self.case.program.emit(&[halfword << 16 | first]),
                None => self.pending = Some(halfword),
            }
        }
    }

    fn align(&mut self) {
        if self.pending.is_some() {
            self.halfwords(&[NOP]);
        }
    }

    fn emit(&mut self, &Instruction { encoding, bits, .. }: &Instruction) {
        self.count += 1;
        match encoding {
            Encoding::Arm => _ = self.case.program.emit(&[bits]),
            Encoding::Narrow => self.halfwords(&[bits]),
            Encoding::Wide => self.halfwords(&[bits >> 16, bits & 0xffff]),
        }
    }

    /// Sets a register, in eight bytes of Thumb code, and leaves the flags alone.
    fn set(&mut self, register: u32, value: u32) {
        if !self.is_thumb {
            self.case.program.set(register, value);
            return;
        }
        for (opcode, half) in [(0xf240, value & 0xffff), (0xf2c0, value >> 16)] {
            let first = opcode | (half >> 11 & 1) << 10 | half >> 12;
            self.halfwords(&[first, (half >> 8 & 7) << 12 | register << 8 | half & 0xff]); // movw, movt
        }
    }

    fn choose(&mut self, if_then: IfThen, is_wanted: impl Fn(Operation) -> bool) -> Instruction {
        loop {
            let rng = &mut *self.case.rng;
            let encoding = if self.is_thumb {
                rng.pick(&[Encoding::Narrow, Encoding::Wide, Encoding::Wide])
            } else {
                Encoding::Arm
            };
            let mut bits = random_bits(rng, encoding);
            if !self.is_thumb && bits >> 28 != 15 && !rng.one_in(3) {
                bits = bits & 0x0fff_ffff | u32::from(ALWAYS) << 28;
            }
            let instruction = decode(encoding, bits, 0, if_then);
            if is_wanted(instruction.operation)
                && self.cpu.has(instruction.needs)
                && self.suits(&instruction)
            {
                return instruction;
            }
        }
    }

    /// Whether it is predictable, goes on to the next instruction, and keeps the frame register.
    fn suits(
        &self,
        &Instruction {
            operation,
            bits,
            encoding,
            ..
        }: &Instruction,
    ) -> bool {
        use Operation::*;
        let frame = Reg::new(self.case.frame);
        let free = |registers: &[Reg]| {
            let is_free = |(index, register): (usize, &Reg)| {
                ![frame, Reg::Pc].contains(register) && !registers[..index].contains(register)
            };
            registers.iter().enumerate().all(is_free)
        };
        // We ignore ARM's unused fields, as chips do. QEMU wants zeros.
        let is_clear = |lowest: u32| self.is_thumb || bits >> lowest & 15 == 0;
        match operation {
            _ if operation.is_privileged() => false,
            Alu {
                rd,
                rn,
                operand: operand @ Operand::ShiftedByRegister { .. },
                ..
            } if rd == Reg::Pc || rn == Reg::Pc || operand.reads(Reg::Pc) => false,
            Alu { op, rd, .. } => {
                (if op.has_result() {
                    free(&[rd])
                } else {
                    is_clear(12)
                }) && (!matches!(op, AluOp::Mov | AluOp::Mvn)
                    || is_clear(16)
                    || bits >> 20 & 0xff == 0x30)
            }
            Multiply { op, rd, ra, .. } if op.is_long() => free(&[rd, ra]),
            Multiply { rd, .. } if bits & 0x0fe0_00f0 == 0x90 && !self.is_thumb => {
                free(&[rd]) && is_clear(12)
            }
            Multiply { rd, .. }
            | MoveTop { rd, .. }
            | Unary { rd, .. }
            | Binary { rd, .. }
            | Parallel { rd, .. }
            | Extend { rd, .. }
            | Saturate { rd, .. }
            | Pack { rd, .. }
            | BitField { rd, .. }
            | ReadStatus { rd, .. } => free(&[rd]),
            // QEMU lets the extension field change the byte order.
            WriteStatus {
                register, fields, ..
            } => register == StatusRegister::Current && fields != 0 && fields & 2 == 0,
            ThreadRegister { rt, .. } => free(&[rt]),
            Transfer {
                op,
                rt,
                rt2,
                address,
                ..
            } => {
                let mut registers = vec![rt];
                registers.extend((op.size() == 8).then_some(rt2));
                match address {
                    Address {
                        rn: Reg::Pc,
                        offset: Operand::Immediate { value, .. },
                        subtract,
                        ..
                    } => {
                        // A literal that is surely in the code.
                        let is_inside = if subtract {
                            self.here() - value > testkit::arm::CODE
                        } else {
                            value < 32
                        };
                        return op.is_load()
                            && is_inside
                            && (op.size() < 8 || value % 4 == 0)
                            && free(&registers);
                    }
                    Address {
                        offset:
                            Operand::Shifted {
                                shift: Shift::Rrx, ..
                            },
                        ..
                    } => return false,
                    Address {
                        rn,
                        offset: Operand::Shifted { rm, .. },
                        ..
                    } => registers.extend([rn, rm]),
                    Address { rn, .. } => registers.push(rn),
                }
                free(&registers)
            }
            Synchronised {
                op,
                exclusive,
                rd,
                rt,
                rt2,
                rn,
                ..
            } => {
                let mut registers = vec![rt, rn];
                registers.extend((op.size() == 8).then_some(rt2));
                registers.extend((exclusive && !op.is_load()).then_some(rd));
                free(&registers)
            }
            TransferMany {
                load, block, list, ..
            } => {
                let lists = |register: Reg| list >> register as u32 & 1 != 0;
                let is_too_short = encoding == Encoding::Wide && list.count_ones() < 2;
                free(&[block.rn])
                    && !(is_too_short
                        || block.write_back && lists(block.rn)
                        || load && (lists(frame) || lists(Reg::Pc)))
            }
            // Other hints wait.
            Hint(number) => !matches!(number, 2 | 3),
            // ARMv8 may leave out the older barriers.
            Barrier { option, .. } => option.is_some(),
            ClearExclusive | Preload { .. } => true,
            _ => false,
        }
    }

    /// Points the registers of a load or store at the case's memory.
    fn prepare(&mut self, operation: Operation) {
        match operation {
            Operation::Transfer { op, address, .. } if address.rn != Reg::Pc => {
                let alignment = if op.size() == 8 {
                    4
                } else {
                    self.case.rng.pick(&[1, op.size()])
                };
                let target = self.case.address(op.size(), alignment);
                let offset = self.prepare_offset(address.offset);
                let base = match address {
                    Address {
                        indexing: Indexing::After,
                        ..
                    } => target,
                    Address { subtract: true, .. } => target.wrapping_add(offset),
                    _ => target.wrapping_sub(offset),
                };
                self.set(address.rn as u32, base);
            }
            Operation::TransferMany { block, .. } => {
                let middle = self.case.address(2 * 68, 4) + 68;
                self.set(block.rn as u32, middle);
            }
            Operation::Synchronised {
                op,
                exclusive,
                rn,
                offset,
                ..
            } => {
                let target = self.case.address(op.size(), op.size());
                if exclusive && !op.is_load() {
                    self.mark_or_clear(op.size(), target);
                }
                self.set(rn as u32, target - u32::from(offset));
            }
            _ => {}
        }
    }

    fn prepare_offset(&mut self, offset: Operand) -> u32 {
        let (rm, shift, amount) = match offset {
            Operand::Shifted { rm, shift, amount } => (rm, shift, amount.into()),
            Operand::Immediate { value, .. } => return value,
            Operand::ShiftedByRegister { .. } => unreachable!("no transfer has this form"),
        };
        let index = value(self.case.rng);
        self.set(rm as u32, index);
        match shift {
            Shift::Lsl => index << amount,
            Shift::Lsr => index.unbounded_shr(amount),
            Shift::Asr => (index as i32).unbounded_shr(amount) as u32,
            Shift::Ror | Shift::Rrx => index.rotate_right(amount),
        }
    }

    /// Decides an exclusive store, which other stores in between would leave to the chip.
    fn mark_or_clear(&mut self, size: u32, target: u32) {
        if self.is_thumb {
            self.halfwords(&[0xf3bf, 0x8f2f]); // clrex
        } else {
            self.case.program.emit(&[0xf57f_f01f]); // clrex
        }
        let is_mark = |operation| matches!(operation, Operation::Synchronised { op, exclusive: true, .. } if op.is_load() && op.size() == size);
        if self.case.rng.bool() {
            let load = self.choose(IfThen::NONE, is_mark);
            if let Operation::Synchronised { rn, offset, .. } = load.operation {
                self.set(rn as u32, target - u32::from(offset));
            }
            self.emit(&load);
        }
    }

    fn instruction(&mut self) {
        let instruction = self.choose(IfThen::NONE, |_| true);
        self.prepare(instruction.operation);
        self.emit(&instruction);
    }

    fn needs_no_address(operation: Operation) -> bool {
        !matches!(
            operation,
            Operation::Transfer { .. }
                | Operation::TransferMany { .. }
                | Operation::Synchronised { .. }
        )
    }

    /// Only the first instruction can have its address prepared.
    fn if_then_block(&mut self) {
        let bits = (self.case.rng.below(14) << 4 | (1 + self.case.rng.below(15))) as u8;
        let mut instruction = self.choose(IfThen::new(bits), |_| true);
        self.prepare(instruction.operation);
        self.halfwords(&[NOP | u32::from(bits)]);
        self.emit(&instruction);
        while instruction.next_if_then().is_active() {
            instruction = self.choose(instruction.next_if_then(), Self::needs_no_address);
            self.emit(&instruction);
        }
    }

    /// One of Thumb's ways to write r15, over the instruction that follows.
    fn branch(&mut self) {
        let skipped = self.choose(IfThen::NONE, Self::needs_no_address);
        let (size, [rm, other]) = (skipped.encoding.size(), self.case.targets());
        let (condition, low) = (self.case.rng.below(14) as u32, self.case.random(7));
        let link = u32::from(self.case.frame != Reg::Lr as u32 && self.case.rng.bool());
        // A narrow branch's offset counts from the instruction after the next halfword.
        let (near, far, it) = (size / 2 - 1, size / 2, NOP | condition << 4 | 8);
        match self.case.rng.below(9) {
            0 => self.halfwords(&[0xd000 | condition << 8 | near]), // b<c>
            1 => self.halfwords(&[0xf000 | condition << 6, 0x8000 | far]), // b<c>.w
            2 => self.halfwords(&[it, 0xe000 | near]),              // b
            3 => self.halfwords(&[it, 0xf000, 0xb800 | link << 14 | far]), // b.w, bl
            4 => self.halfwords(&[0xb100 | link << 11 | near << 3 | low]), // cbz, cbnz
            5 => {
                self.set(rm, (self.here() + 12 + size) | 1);
                let opcode = self.case.rng.pick(&[0x4687, 0x4700 | link << 7]);
                self.halfwords(&[it, opcode | rm << 3]); // mov pc, bx, blx
            }
            6 => {
                self.set(rm, size - 2);
                self.halfwords(&[0x4487 | rm << 3]); // add pc
            }
            7 => {
                let is_halfwords = self.case.random(1);
                self.set(rm, 2 >> is_halfwords);
                self.halfwords(&[0xe8df, 0xf000 | is_halfwords << 4 | rm, 0, 2 + far]); // tbb, tbh
            }
            _ => {
                let slot = self.case.address(4, 4);
                self.set(rm, slot);
                self.set(other, (self.here() + 18 + size) | 1);
                self.halfwords(&[0xf8c0 | rm, other << 12, it, 0xf850 | rm, 0xfb04]); // str; ldr pc, [rm], #4
            }
        }
        self.emit(&skipped);
    }
}
