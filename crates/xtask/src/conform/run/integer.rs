//! Random streams of ARMv5TE integer instructions.
//!
//! A case loads every register and the flags, runs a few instructions, and stores them all again
//! beside the memory that it could change. The encodings are written out here, apart from the
//! runner's decoder. Left out is what the architecture calls unpredictable, and unaligned access,
//! which QEMU treats as ARMv6 does.

use anyhow::{Result, bail, ensure};
use testkit::Rng;
use testkit::arm::{CODE, DATA, Program};
use xshell::{Shell, cmd};

use super::Emulator;
use crate::suite::Depth;
use crate::workspace;

const CASES_PER_PROGRAM: usize = 10_000;
const INSTRUCTIONS_PER_CASE: usize = 10;

/// A case's data: r0 to r14 and the flags, then the memory that it may use.
const STATE_WORDS: usize = 16;
const RECORD_WORDS: usize = STATE_WORDS + 48;
const LR: u32 = 14;
const PC: u32 = 15;

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let (folder, ours) = (
        workspace::scratch(sh, "run-integer")?,
        Emulator::ours(sh, "none")?,
    );
    let programs = if depth == Depth::Quick { 5 } else { 200 };
    for (name, big_endian) in [("qemu-arm", false), ("qemu-armeb", true)] {
        let (qemu, file) = (Emulator::qemu(name)?, folder.join(name));
        for seed in 0..programs {
            let (program, starts) =
                generate(Rng::new(2 * seed + u64::from(big_endian)), big_endian);
            sh.write_file(&file, program.elf())?;
            cmd!(sh, "chmod +x {file}").quiet().run()?;
            let [expected, actual] = [&qemu, &ours].map(|emulator| {
                let output = emulator.run(sh, &file)?;
                let is_whole = output.status.success() && output.stdout.len() == program.data.len();
                ensure!(
                    is_whole,
                    "{}: {}",
                    emulator.command.display(),
                    String::from_utf8_lossy(&output.stderr)
                );
                Ok(program.decode(&output.stdout))
            });
            let (expected, actual) = (expected?, actual?);
            if let Some(index) = (0..expected.len()).find(|&index| expected[index] != actual[index])
            {
                let (case, word) = (index / RECORD_WORDS, index % RECORD_WORDS);
                let code = &program.code
                    [(starts[case] - CODE) as usize / 4..(starts[case + 1] - CODE) as usize / 4];
                let (actual, expected) = (actual[index], expected[index]);
                bail!(
                    "{}: case {case} leaves {actual:#x} in word {word}, not {expected:#x}; its code is {code:08x?}",
                    file.display()
                );
            }
        }
        eprintln!(
            "{name}: {} instructions agree",
            programs as usize * CASES_PER_PROGRAM * INSTRUCTIONS_PER_CASE
        );
    }
    Ok(())
}

/// A program that prints every case's record, and the address at which each case starts.
fn generate(mut rng: Rng, big_endian: bool) -> (Program, Vec<u32>) {
    let mut program = Program {
        big_endian,
        ..Program::default()
    };
    let mut starts = vec![program.here()];
    for _ in 0..CASES_PER_PROGRAM {
        let (frame, record) = (rng.below(15) as u32, DATA + program.data.len() as u32);
        let mut words: [u32; RECORD_WORDS] = std::array::from_fn(|_| value(&mut rng));
        words[frame as usize] = record;
        program.words(&words);
        program.set(frame, record).emit(&[
            0xe890_7fff | frame << 16,      // ldm frame, {r0-r14}
            0xe328_f400 | rng.u32() & 0xf8, // msr CPSR_f, #flags
        ]);
        let mut case = Case {
            rng: &mut rng,
            program: &mut program,
            frame,
            record,
        };
        for _ in 0..INSTRUCTIONS_PER_CASE {
            case.instruction();
        }
        let spare = (frame + 1) % 15;
        program.emit(&[0xe880_7fff | frame << 16]); // stm frame, {r0-r14}
        program.emit(&read_flags(0xe << 28, spare));
        program.emit(&[0xe580_003c | frame << 16 | spare << 12]); // str spare, [frame, #60]
        starts.push(program.here());
    }
    let len = program.data.len() as u32;
    program.call(4, &[1, DATA, len]).call(1, &[0]);
    (program, starts)
}

/// MRS, then an AND that keeps only the flags.
fn read_flags(condition: u32, rd: u32) -> [u32; 2] {
    [
        condition | 0x010f_0000 | rd << 12,
        condition | 0x0200_04f8 | rd << 16 | rd << 12,
    ]
}

/// A register's contents: often a shift count, or near where a sum or a half overflows.
fn value(rng: &mut Rng) -> u32 {
    let edge = rng.pick(&[
        0,
        32,
        256,
        0x8000,
        0x4000_0000,
        0x8000_0000,
        0x8000_8000,
        0xc000_0000_u32,
    ]);
    match rng.below(4) {
        0 => edge.wrapping_add_signed(rng.range(-2..=2)),
        1 => rng.u32() >> rng.below(32),
        _ => rng.u32(),
    }
}

struct Case<'a> {
    rng: &'a mut Rng,
    program: &'a mut Program,
    /// The register that points to the record throughout.
    frame: u32,
    record: u32,
}

impl Case<'_> {
    /// Different registers that the case may change.
    fn targets<const N: usize>(&mut self) -> [u32; N] {
        let mut free: Vec<u32> = (0..15).filter(|&register| register != self.frame).collect();
        std::array::from_fn(|_| free.swap_remove(self.rng.below(free.len() as u64) as usize))
    }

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

    fn random(&mut self, mask: u32) -> u32 {
        self.rng.u32() & mask
    }

    fn emit(&mut self, word: u32) {
        let condition = self.condition();
        self.program.emit(&[condition | word]);
    }

    /// An aligned address in the case's memory, with room for `len` bytes.
    fn address(&mut self, len: u32, alignment: u32) -> u32 {
        let room = 4 * (RECORD_WORDS - STATE_WORDS) as u32 - len;
        self.record
            + 4 * STATE_WORDS as u32
            + self.rng.below((room / alignment + 1).into()) as u32 * alignment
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
