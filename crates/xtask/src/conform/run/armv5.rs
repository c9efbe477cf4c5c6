//! Random ARMv5TE instructions.
//!
//! The encodings are written out here, apart from the runner's decoder. Left out is unaligned
//! access, which QEMU treats as ARMv6 does.

use testkit::arm::Program;

use super::integer::{Case, INSTRUCTIONS_PER_CASE, value};

const LR: u32 = 14;
const PC: u32 = 15;

pub(super) fn fill(case: &mut Case) {
    for _ in 0..INSTRUCTIONS_PER_CASE {
        case.instruction();
    }
}

/// MRS, then an AND that keeps only the flags.
fn read_flags(condition: u32, rd: u32) -> [u32; 2] {
    [
        condition | 0x010f_0000 | rd << 12,
        condition | 0x0200_04f8 | rd << 16 | rd << 12,
    ]
}

impl Case<'_> {
    fn source(&mut self) -> u32 {
        self.rng.below(15) as u32
    }

    fn condition(&mut self) -> u32 {
        (if self.rng.one_in(3) {
            self.rng.below(14) as u32
        } else {
            14
        }) << 28
    }

    fn emit(&mut self, word: u32) {
        let condition = self.condition();
        self.program.emit(&[condition | word]);
    }

    fn instruction(&mut self) {
        match self.rng.below(20) {
            0..8 => self.data_processing(),
            8..10 => self.multiply(),
            10 => self.miscellaneous(),
            11..17 => self.transfer(),
            17 => self.transfer_many(),
            _ => self.branch(),
        }
    }

    fn data_processing(&mut self) {
        let ([mut rd], mut rn, mut rm) = (self.targets(), self.random(15), self.random(15));
        // The commonest operations get their own fast paths, so favour them.
        let opcode = if self.rng.bool() {
            self.rng.pick(&[2, 4, 10, 13])
        } else {
            self.random(15)
        };
        let mut set_flags = self.random(1 << 20);
        let operand = match self.rng.below(6) {
            0 | 1 => 1 << 25 | self.random(0xfff),
            2 => self.random(0x60) | rm,
            3 => self.random(0xf80) | rm,
            4 => self.random(0xfe0) | rm,
            _ => {
                (rn, rm) = (self.source(), self.source());
                self.source() << 8 | self.random(0x60) | 0x10 | rm
            }
        };
        match opcode {
            8..=11 => (rd, set_flags) = (0, 1 << 20),
            13 | 15 => rn = 0,
            _ => {}
        }
        self.emit(opcode << 21 | set_flags | rn << 16 | rd << 12 | operand);
    }

    fn multiply(&mut self) {
        let ([rd, low, rm], rs, rn) = (self.targets(), self.source(), self.source());
        let (set_flags, halves) = (self.random(1 << 20), self.random(0x60));
        let form = match self.rng.below(9) {
            0 => 0x0000_0090 | set_flags,            // mul
            1 => 0x0020_0090 | set_flags | rn << 12, // mla
            2 | 3 => 0x0080_0090 | self.random(3 << 21) | set_flags | low << 12, // umull to smlal
            4 => 0x0100_0080 | halves | rn << 12,    // smlaxy
            5 => 0x0120_0080 | halves & 0x40 | rn << 12, // smlawy
            6 => 0x0120_00a0 | halves,               // smulwy
            7 => 0x0140_0080 | halves | low << 12,   // smlalxy
            _ => 0x0160_0080 | halves,               // smulxy
        };
        self.emit(form | rd << 16 | rs << 8 | rm);
    }

    fn miscellaneous(&mut self) {
        let ([rd, base, value], rm, rn) = (self.targets(), self.source(), self.source());
        let word = match self.rng.below(8) {
            0..3 => 0x0100_0050 | self.random(3 << 21) | rn << 16 | rd << 12 | rm, // qadd to qdsub
            3 => 0x016f_0f10 | rd << 12 | rm,                                      // clz
            4 => 0x0120_f000 | self.random(0x9_0000) | rm,                         // msr CPSR_fc
            5 => {
                let condition = self.condition();
                self.program.emit(&read_flags(condition, rd));
                return;
            }
            6 => {
                let pld = 0xf550_f000 | self.random(0x0080_0fff) | rn << 16;
                self.program.emit(&[pld]);
                return;
            }
            _ => {
                let byte = self.random(1 << 22);
                let address = self.address(4, if byte == 0 { 4 } else { 1 });
                self.program.set(base, address);
                0x0100_0090 | byte | base << 16 | rd << 12 | self.rng.pick(&[rd, value]) // swp
            }
        };
        self.emit(word);
    }

    fn transfer(&mut self) {
        const LOAD: u32 = 1 << 20;
        #[rustfmt::skip]
        let (form, size) = self.rng.pick(&[
            (0x0400_0000, 4), (0x0410_0000, 4), (0x0400_0000, 4), (0x0410_0000, 4), // str, ldr
            (0x0440_0000, 1), (0x0450_0000, 1),                                     // strb, ldrb
            (0x0000_00b0, 2), (0x0010_00b0, 2), (0x0010_00d0, 1), (0x0010_00f0, 2), // strh, ldrh, ldrsb, ldrsh
            (0x0000_00d0, 8), (0x0000_00f0, 8),                                     // ldrd, strd
        ]);
        let is_word_form = form >> 26 != 0;
        let [mut rd, rn, rm] = loop {
            let [rd, rn, rm] = self.targets();
            if size != 8 || rd % 2 == 0 && ![self.frame, rn, rm, PC].contains(&(rd + 1)) {
                break [rd, rn, rm];
            }
        };
        let immediate = |offset: u32| {
            if is_word_form {
                offset
            } else {
                1 << 22 | offset >> 4 << 8 | offset & 15
            }
        };
        let address = self.address(size, size);
        if self.rng.bool() {
            return self.emit(
                form | 0x0180_0000 | self.frame << 16 | rd << 12 | immediate(address - self.record),
            );
        } else if form & LOAD != 0 && self.rng.one_in(8) {
            // From the code just behind.
            let back = self.rng.below(4) as u32 * 4 + size + 4;
            return self.emit(
                form | 0x0100_0000 | PC << 16 | rd << 12 | immediate(back.next_multiple_of(size)),
            );
        } else if form == 0x0400_0000 && self.rng.one_in(8) {
            rd = PC;
        }

        let (before, up) = (self.rng.bool(), self.rng.bool());
        let (field, offset) = if self.rng.bool() {
            let offset = self.random(if is_word_form { 0xfff } else { 0xff });
            (immediate(offset), offset)
        } else {
            let index = value(self.rng);
            self.program.set(rm, index);
            let (kind, amount) = if is_word_form {
                (self.random(3), self.random(31))
            } else {
                (0, 0)
            };
            // RRX depends on the carry, so it cannot make an address that is used.
            let amount = if before && kind == 3 {
                amount.max(1)
            } else {
                amount
            };
            let distance = if amount == 0 { 32 } else { amount };
            let shifted = [
                index << amount,
                index.unbounded_shr(distance),
                (index as i32).unbounded_shr(distance) as u32,
                index.rotate_right(amount),
            ];
            (
                u32::from(is_word_form) << 25 | amount << 7 | kind << 5 | rm,
                shifted[kind as usize],
            )
        };
        let offset = if up { offset } else { offset.wrapping_neg() };
        self.program.set(
            rn,
            if before {
                address.wrapping_sub(offset)
            } else {
                address
            },
        );
        // After indexing, W makes LDRT and its kin, which only the word forms have.
        let write_back = if before || is_word_form {
            self.random(1 << 21)
        } else {
            0
        };
        self.emit(
            form | u32::from(before) << 24
                | u32::from(up) << 23
                | write_back
                | rn << 16
                | rd << 12
                | field,
        );
    }

    fn transfer_many(&mut self) {
        let ([rn, listed], bits) = (self.targets(), self.random(0x01b0_0000));
        let (is_load, writes_back) = (bits & 1 << 20 != 0, bits & 1 << 21 != 0);
        let mut list = self.random(0xffff) | 1 << listed;
        if is_load {
            list &= !(1 << self.frame | 1 << PC);
        }
        // A base that is written back may be listed only as a store's first register.
        if writes_back && (is_load || list.trailing_zeros() != rn) {
            list &= !(1 << rn);
        }
        let middle = self.address(2 * 68, 4) + 68;
        self.program.set(rn, middle);
        self.emit(0x0800_0000 | bits | rn << 16 | list);
    }

    /// One of the ways to write r15, over the instruction that follows.
    fn branch(&mut self) {
        let ([rm, other], link) = (
            self.targets(),
            u32::from(self.frame != LR && self.rng.bool()),
        );
        let (slot, target) = (self.address(8, 4), |program: &Program, words: u32| {
            program.here() + 4 * words
        });
        let word = match self.rng.below(8) {
            0..3 => 0x0a00_0000 | link << 24, // b, bl
            3 => 0x028f_f000,                 // add pc, pc, #0
            4 | 5 => {
                self.program.set(rm, target(self.program, 5));
                self.rng.pick(&[0x01a0_f000, 0x012f_ff10 | link << 5]) | rm // mov pc, bx, blx
            }
            _ => {
                self.program.set(rm, slot);
                self.program.set(other, target(self.program, 6));
                self.program.emit(&[0xe580_0004 | rm << 16 | other << 12]); // str other, [rm, #4]
                self.rng.pick(&[0x0590_f004, 0x08b0_8000 | 1 << other]) | rm << 16 // ldr pc, ldm
            }
        };
        self.emit(word);
        self.data_processing();
    }
}
