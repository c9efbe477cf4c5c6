//! The VFP model against outside references.

pub mod binutils;
pub mod programs;
pub mod qemu;

use anyfpu_arm::vfp::{Instruction, Op};
use testkit::Rng;

/// Which encoding a word has. A Thumb word has its first halfword on top.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Set {
    Arm,
    Thumb,
}

impl Set {
    /// A word as little-endian memory has it, or the reverse.
    const fn stored(self, word: u32) -> u32 {
        match self {
            Self::Arm => word,
            Self::Thumb => word.rotate_left(16),
        }
    }

    /// The instruction, if any unit has it.
    fn decode(self, word: u32) -> Option<Instruction> {
        match self {
            Self::Arm => Instruction::decode(word).ok(),
            Self::Thumb => Instruction::decode_thumb(word).ok(),
        }
    }

    /// A random instruction with this operation, whose word has been through `adjust`.
    fn random(self, rng: &mut Rng, op: Op, adjust: impl Fn(u32) -> u32) -> (u32, Instruction) {
        loop {
            // Sparse fields reach the low registers, short lists and zero offsets.
            let (any, sparse) = (rng.u32(), rng.u32());
            let fields = any & rng.pick(&[!0, sparse]);
            let condition = match self {
                Self::Arm if rng.one_in(4) => rng.range(0..=13) as u32,
                _ => 14,
            };
            let word = op
                .encoding()
                .with_fields(adjust(fields) & !0 >> 4 | condition << 28);
            if let Some(instruction) = self.decode(word) {
                return (word, instruction);
            }
        }
    }
}
