//! A decoded instruction, and where it stands.

use anyfpu_arm::{fpa, vfp};

use crate::{Features, Operand, Operation};

/// The condition of an instruction that always runs.
pub const ALWAYS: u8 = 14;

/// The instruction set and the length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// A word in ARM state.
    Arm,
    /// A halfword in Thumb state.
    Narrow,
    /// Two halfwords in Thumb state.
    Wide,
}

impl Encoding {
    /// The encoding of the Thumb instruction that starts with this halfword.
    pub const fn of_thumb(first: u16) -> Self {
        if first < 0xe800 {
            Self::Narrow
        } else {
            Self::Wide
        }
    }

    /// In bytes.
    pub const fn size(self) -> u32 {
        if matches!(self, Self::Narrow) { 2 } else { 4 }
    }
}

/// How far through an IT block a Thumb instruction is: the architecture's `ITSTATE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IfThen(u8);

impl IfThen {
    /// Outside any block.
    pub const NONE: Self = Self(0);

    /// The state with these bits. Those that no IT instruction can give mean no block.
    pub const fn new(bits: u8) -> Self {
        if bits & 15 == 0 || bits >> 4 == 15 {
            Self::NONE
        } else {
            Self(bits)
        }
    }

    /// `ITSTATE`.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether this is inside a block.
    pub const fn is_active(self) -> bool {
        self.0 != 0
    }

    /// The condition of the instruction.
    pub const fn condition(self) -> u8 {
        if self.is_active() {
            self.0 >> 4
        } else {
            ALWAYS
        }
    }

    /// The state one instruction later.
    pub const fn advance(self) -> Self {
        Self::new(self.0 & 0xe0 | self.0 << 1 & 0x1f)
    }
}

/// What sets an instruction's text apart from that of others with the same operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Usual,
    /// The destination is also the first operand, and is written once.
    Short,
    /// A letter follows the mnemonic, as in ADDW, MOVW and BXJ.
    Suffix(char),
    /// HLT, which without a debugger is as undefined as UDF.
    Halt,
}

/// An ARM or Thumb instruction. It displays in GNU unified syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Where it is. Bit 0 is set in Thumb state, as in the operand of a BX.
    pub address: u32,
    /// The word or the halfword. A wide Thumb instruction has its first halfword on top.
    pub bits: u32,
    /// Its set and length.
    pub encoding: Encoding,
    /// The IT state that it was decoded in.
    pub if_then: IfThen,
    /// Its own condition or its IT block's: 0 for EQ up to [`ALWAYS`].
    pub condition: u8,
    /// What the CPU must have. For the FPU's part, see [`fpa`](Self::fpa) and [`vfp`](Self::vfp).
    pub needs: Features,
    /// What it does.
    pub operation: Operation,
    pub(crate) spelling: Spelling,
}

impl Instruction {
    /// Whether it is a Thumb instruction.
    pub const fn is_thumb(&self) -> bool {
        self.address & 1 != 0
    }

    /// The address of the instruction after it, with bit 0 as in [`address`](Self::address).
    pub const fn next_address(&self) -> u32 {
        self.address.wrapping_add(self.encoding.size())
    }

    /// The IT state of the instruction after it.
    pub const fn next_if_then(&self) -> IfThen {
        match self.operation {
            Operation::IfThen(state) => state,
            _ => self.if_then.advance(),
        }
    }

    /// What it reads from r15. Thumb rounds that down to a word for literals and ADR.
    pub const fn pc(&self) -> u32 {
        if !self.is_thumb() {
            return self.address.wrapping_add(8);
        }
        let pc = self.address.wrapping_add(3);
        match self.operation {
            Operation::Alu {
                operand: Operand::Immediate { .. },
                ..
            }
            | Operation::Transfer { .. }
            | Operation::Preload { .. }
            | Operation::Coprocessor(_) => pc & !3,
            _ => pc,
        }
    }

    /// A coprocessor instruction as ARM state encodes it, with its condition.
    pub const fn coprocessor_word(&self) -> u32 {
        if self.bits >> 28 == 15 {
            self.bits
        } else {
            self.bits & 0x0fff_ffff | (self.condition as u32) << 28
        }
    }

    /// What it is to an FPA, if anything. FPA emulators take only ARM state.
    pub fn fpa(&self, model: fpa::Model) -> Option<fpa::Instruction> {
        let is_offered = matches!(self.operation, Operation::Coprocessor(_))
            && !self.is_thumb()
            && self.bits >> 28 != 15;
        is_offered.then(|| model.decode(self.bits))?
    }

    /// What it is to whichever VFP has it. [`vfp::Model::check`] tells whether one unit does.
    pub fn vfp(&self) -> Result<vfp::Instruction, vfp::Undefined> {
        match self.operation {
            Operation::Coprocessor(_) => vfp::Instruction::decode(self.coprocessor_word()),
            Operation::Neon => Err(vfp::Undefined::Neon),
            _ => Err(vfp::Undefined::NotVfp),
        }
    }

    /// The mnemonic of a NEON instruction, without its data type.
    pub fn neon_mnemonic(&self) -> Option<&'static str> {
        match self.encoding {
            Encoding::Arm => vfp::neon::mnemonic(self.bits),
            Encoding::Wide => vfp::neon::thumb_mnemonic(self.bits),
            Encoding::Narrow => None,
        }
    }
}
