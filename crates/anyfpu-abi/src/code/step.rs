//! What an instruction of any CPU does to registers and to the flow of control.

use std::ops::Range;

use anyfpu_arm_isa::Features;

use super::registers::Reg;
use crate::fpu::Parts;

/// An address. In an object, the section's index is in the top half. Bit 0 marks Thumb code.
pub type Place = u64;

/// What is known of the contents of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Unknown,
    /// The outcome of integer arithmetic.
    Integer,
    /// The outcome of floating-point arithmetic, or half of it.
    Float,
    Constant(u32),
    /// The address of a symbol, by its index.
    Symbol(u32),
    /// An address on the stack, from the stack pointer on entry.
    Stack(i32),
    /// What this register held on entry.
    Entry(Reg),
    /// That on some paths, and something else on others.
    PerhapsEntry(Reg),
    /// What a register held after the function's call of this number.
    Result(Reg, u32),
    /// Some bits of the result of the call of this number.
    BitsOfResult(u32),
    /// What one of two calls left, by the number of the join between their paths.
    EitherResult(u32),
    /// These bits of an unknown value.
    Masked(u32),
}

/// What an instruction takes a value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Anything: it is copied, stored or masked.
    Bits,
    Integer,
    Float,
}

/// One thing that an instruction does.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Use(Reg, Use),
    Set(Reg, Value),
    /// A write that says nothing of what the function passes or returns.
    Spoil(Reg),
    Copy {
        to: Reg,
        from: Reg,
    },
    /// A renumbering, as when the x87's stack moves.
    Rename {
        to: Reg,
        from: Reg,
    },
    Offset {
        to: Reg,
        from: Reg,
        by: u32,
    },
    /// Keeps some of the bits: these, or with 0 any.
    Mask {
        to: Reg,
        from: Reg,
        bits: u32,
    },
    /// Sets the top half of a constant.
    Top(Reg, u16),
    /// Sets the condition codes from these bits of a register.
    Test(Reg, u32),
    Literal(Reg, Place),
    /// `is_save` marks the pushes and pops that compilers also use just to move the stack pointer.
    Load {
        to: Reg,
        base: Reg,
        offset: i32,
        is_save: bool,
    },
    Store {
        from: Reg,
        base: Reg,
        offset: i32,
        is_save: bool,
    },
    /// Perhaps a read.
    Touch(Reg),
}

/// Where a jump or a call goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Place(Place),
    /// A symbol by its index: in a linked file, a dynamic one.
    Symbol(u32),
    Register(Reg),
    Unknown,
}

/// The entries of a jump table that follows its jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// Thumb's: half the distance, in this many bytes.
    Halved(u8),
    /// m68k's: the distance, in 16 bits.
    Short,
    /// The distance, in a word.
    Relative,
    Absolute,
    /// Branch instructions.
    Branches,
    /// A form that is not read.
    Other,
}

/// Where control goes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    Call(Target),
    Jump(Target),
    Switch(Table),
    Return,
    /// A trap.
    Stop,
    /// The bytes are no known instruction.
    Invalid,
}

/// What an instruction needs of a board, or what a board has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hardware {
    pub cpu: Features,
    pub fpu: Parts,
}

impl Hardware {
    pub fn without(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.without(other.cpu),
            fpu: self.fpu.without(other.fpu),
        }
    }

    /// The chief member, as a phrase that can follow "needs".
    pub fn describe(self) -> Option<&'static str> {
        self.cpu.descriptions().next().or(self.fpu.describe())
    }
}

/// An instruction.
#[derive(Clone, Debug)]
pub struct Step {
    pub place: Place,
    pub size: u8,
    pub flow: Flow,
    pub is_conditional: bool,
    pub needs: Hardware,
    /// Whether it only saves or restores the FPU's registers or modes.
    pub moves_state: bool,
    /// Whether it loads or stores the x87's 80-bit format.
    pub moves_extended: bool,
    /// Its part of the list of effects.
    pub effects: Range<usize>,
}

impl Step {
    pub fn new(place: Place, size: u8) -> Self {
        Self {
            place,
            size,
            flow: Flow::Next,
            is_conditional: false,
            needs: Hardware::default(),
            moves_state: false,
            moves_extended: false,
            effects: 0..0,
        }
    }

    pub fn next(&self) -> Place {
        self.place.wrapping_add(self.size.into())
    }

    /// The place of a 32-bit address that the instruction computes from its own.
    pub fn near(&self, address: u32) -> Place {
        self.place >> 32 << 32 | Place::from(address)
    }

    /// Whether the instruction after it can run next.
    pub fn continues(&self) -> bool {
        self.is_conditional || matches!(self.flow, Flow::Next | Flow::Call(_))
    }
}
