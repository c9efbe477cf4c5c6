//! The few instructions that thunks are made of, in ARM and in Thumb-2.
//!
//! Each takes one word. A 16-bit Thumb instruction shares its word with a `nop`.

pub type Register = u32;
pub const IP: Register = 12;
pub const SP: Register = 13;
pub const LR: Register = 14;
pub const PC: Register = 15;

const THUMB_NOP: u32 = 0xbf00;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Equal = 0,
    NotEqual = 1,
    HigherOrSame = 2,
    Always = 14,
}

/// A branch whose target is still to come.
#[must_use]
pub struct Forward(usize, Condition);

/// A section of code.
#[derive(Default)]
pub struct Assembler {
    pub is_thumb: bool,
    /// A Thumb instruction has its first halfword in the upper half.
    pub words: Vec<u32>,
    /// The offset of each `bl`, and the symbol that it calls.
    pub calls: Vec<(u32, Vec<u8>)>,
}

impl Assembler {
    /// The offset of the next instruction.
    pub fn here(&self) -> u32 {
        4 * self.words.len() as u32
    }

    /// How far ahead of an instruction `pc` reads.
    pub fn pc_bias(&self) -> u32 {
        if self.is_thumb { 4 } else { 8 }
    }

    fn either(&mut self, arm: u32, thumb: u32) {
        self.words.push(if self.is_thumb { thumb } else { arm });
    }

    pub fn push(&mut self, registers: u32) {
        self.words.push(0xe92d_0000 | registers);
    }

    pub fn pop(&mut self, registers: u32) {
        self.words.push(0xe8bd_0000 | registers);
    }

    pub fn copy(&mut self, to: Register, from: Register) {
        let narrow = 0x4600 | (to >> 3) << 7 | from << 3 | to & 7;
        self.either(0xe1a0_0000 | to << 12 | from, narrow << 16 | THUMB_NOP);
    }

    pub fn set(&mut self, to: Register, value: u8) {
        let value = u32::from(value);
        self.either(
            0xe3a0_0000 | to << 12 | value,
            0xf04f_0000 | to << 8 | value,
        );
    }

    pub fn add(&mut self, to: Register, a: Register, b: Register) {
        self.either(
            0xe080_0000 | a << 16 | to << 12 | b,
            0xeb00_0000 | a << 16 | to << 8 | b,
        );
    }

    pub fn subtract(&mut self, to: Register, a: Register, b: Register) {
        self.either(
            0xe040_0000 | a << 16 | to << 12 | b,
            0xeba0_0000 | a << 16 | to << 8 | b,
        );
    }

    pub fn compare(&mut self, a: Register, b: Register) {
        self.either(0xe150_0000 | a << 16 | b, 0xebb0_0f00 | a << 16 | b);
    }

    pub fn compare_with_zero(&mut self, a: Register) {
        self.either(0xe350_0000 | a << 16, 0xf1b0_0f00 | a << 16);
    }

    /// `to = from + amount`, a byte of it at a time.
    pub fn offset(&mut self, to: Register, mut from: Register, amount: i64) {
        let (arm, thumb) = if amount < 0 {
            (0xe240_0000, 0xf1a0_0000)
        } else {
            (0xe280_0000, 0xf100_0000)
        };
        let mut rest = amount.unsigned_abs() as u32;
        while rest != 0 || from != to {
            let shift = (32 - rest.leading_zeros())
                .saturating_sub(8)
                .next_multiple_of(2);
            let part = rest >> shift << shift;
            let rotated = ((32 - shift) % 32 / 2) << 8 | part >> shift;
            // Thumb rotates a byte whose top bit is set, and does not store that bit.
            let zeros = part.leading_zeros();
            let modified = if part < 0x100 {
                part
            } else {
                (zeros + 8) << 7 | part >> (24 - zeros) & 0x7f
            };
            let modified = (modified >> 11) << 26 | (modified >> 8 & 7) << 12 | modified & 0xff;
            self.either(
                arm | from << 16 | to << 12 | rotated,
                thumb | from << 16 | to << 8 | modified,
            );
            (rest, from) = (rest - part, to);
        }
    }

    /// The address of `offset` in this section.
    pub fn address(&mut self, to: Register, offset: u32) {
        let pc = self.here() + self.pc_bias();
        self.copy(to, PC);
        self.offset(to, to, i64::from(offset) - i64::from(pc));
    }

    /// Uses `lr` if `offset` is beyond an instruction's reach.
    pub fn load(&mut self, to: Register, base: Register, offset: u32) {
        self.access(1, to, base, offset);
    }

    /// As [`load`](Self::load).
    pub fn store(&mut self, from: Register, base: Register, offset: u32) {
        self.access(0, from, base, offset);
    }

    fn access(&mut self, loads: u32, register: Register, mut base: Register, offset: u32) {
        if offset > 0xfff {
            self.offset(LR, base, (offset & !0xfff).into());
            base = LR;
        }
        let fields = loads << 20 | base << 16 | register << 12 | offset & 0xfff;
        self.either(0xe580_0000 | fields, 0xf8c0_0000 | fields);
    }

    /// `vmov` between a core register and a single-precision one.
    pub fn move_single(&mut self, to_core: bool, core: Register, single: u8) {
        let single = u32::from(single);
        self.words.push(
            0xee00_0a10
                | u32::from(to_core) << 20
                | (single >> 1) << 16
                | core << 12
                | (single & 1) << 7,
        );
    }

    /// `vmov` between two core registers and a double-precision one.
    pub fn move_double(&mut self, to_core: bool, [low, high]: [Register; 2], double: u8) {
        self.words.push(
            0xec40_0b10 | u32::from(to_core) << 20 | high << 16 | low << 12 | u32::from(double),
        );
    }

    /// `ldfs`, `ldfd`, `stfs` or `stfd` of `f0`. The FPA has no Thumb encodings.
    pub fn access_f0(&mut self, loads: bool, size: u32, base: Register) {
        self.words
            .push(0xed80_0100 | u32::from(loads) << 20 | base << 16 | u32::from(size == 8) << 15);
    }

    /// Stores `new` at `base` and loads what was there, atomically. Uses `ip` and the flags.
    pub fn exchange(&mut self, old: Register, new: Register, base: Register, has_exclusives: bool) {
        if !has_exclusives {
            return self.words.push(0xe100_0090 | base << 16 | old << 12 | new);
        }
        let again = self.here();
        self.either(
            0xe190_0f9f | base << 16 | old << 12,
            0xe850_0f00 | base << 16 | old << 12,
        );
        self.either(
            0xe180_0f90 | base << 16 | IP << 12 | new,
            0xe840_0000 | base << 16 | new << 12 | IP << 8,
        );
        self.compare_with_zero(IP);
        self.branch_back(Condition::NotEqual, again);
    }

    pub fn call(&mut self, symbol: &[u8]) {
        self.calls.push((self.here(), symbol.into()));
        self.either(0xebff_fffe, 0xf7ff_fffe);
    }

    pub fn call_register(&mut self, target: Register, has_blx: bool) {
        if has_blx {
            self.either(
                0xe12f_ff30 | target,
                (0x4780 | target << 3) << 16 | THUMB_NOP,
            );
        } else {
            self.copy(LR, PC);
            self.copy(PC, target);
        }
    }

    /// An instruction that is undefined for good.
    pub fn trap(&mut self) {
        self.either(0xe7f0_00f0, 0xf7f0_a000);
    }

    pub fn branch_back(&mut self, condition: Condition, target: u32) {
        self.words.push(self.branch(condition, self.here(), target));
    }

    pub fn branch_forward(&mut self, condition: Condition) -> Forward {
        self.words.push(0);
        Forward(self.words.len() - 1, condition)
    }

    /// Makes a branch go to the next instruction.
    pub fn land(&mut self, Forward(index, condition): Forward) {
        self.words[index] = self.branch(condition, 4 * index as u32, self.here());
    }

    /// In Thumb it reaches 256 KiB with a condition, and 4 MiB without.
    fn branch(&self, condition: Condition, at: u32, target: u32) -> u32 {
        let distance = target.wrapping_sub(at + self.pc_bias());
        let (sign, low) = (distance >> 31, distance >> 1 & 0x7ff);
        match condition {
            _ if !self.is_thumb => {
                (condition as u32) << 28 | 0x0a00_0000 | distance >> 2 & 0xff_ffff
            }
            Condition::Always => 0xf000_b800 | sign << 26 | (distance >> 12 & 0x3ff) << 16 | low,
            _ => {
                0xf000_8000
                    | (sign * 0x0400_2800)
                    | (condition as u32) << 22
                    | (distance >> 12 & 0x3f) << 16
                    | low
            }
        }
    }
}
