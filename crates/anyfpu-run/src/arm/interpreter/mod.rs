//! The ARM interpreter: threaded code over pre-decoded traces.
//!
//! [`translate`] follows the guest's code through its unconditional branches and calls, and turns
//! each instruction into one [`Op`] or a few. An op names a handler that is specialised for it,
//! and each handler ends by calling the next op's. What the ops do is in [`integer`], [`transfer`]
//! and [`float`]; how they chain is in [`thread`] and [`fuse`].

mod cache;
mod float;
mod fuse;
mod integer;
mod port;
mod thread;
mod transfer;
mod translate;

use std::cell::Cell;

use anyfpu_arm::fpa::{self, Fpa};
use object::Endianness;

pub use cache::Cache;

use super::cpu::Cpu;
use super::instruction::{Indexing, Reg, Shift};
use crate::memory::{Fault, Memory};
use crate::observer::{Mix, Scrutiny};

/// Everything that guest instructions can change.
pub struct Machine {
    pub cpu: Cpu,
    pub fpu: Option<Fpa>,
    pub memory: Memory,
    /// The byte order of instructions, which in a BE8 program is not that of its data.
    pub code_endian: Endianness,
    pub scrutiny: Scrutiny,
    pub mix: Mix,
    trap: Option<Trap>,
    /// Whether the condition of the next predicated op passed.
    passed: bool,
    /// How many more ops may run before the interpreter returns.
    fuel: i32,
}

impl Machine {
    pub fn new(
        memory: Memory,
        code_endian: Endianness,
        fpu: Option<Fpa>,
        scrutiny: Scrutiny,
    ) -> Self {
        Self {
            cpu: Cpu::default(),
            fpu,
            memory,
            code_endian,
            scrutiny,
            mix: Mix::EMPTY,
            trap: None,
            passed: false,
            fuel: 0,
        }
    }

    pub fn fetch(&self, address: u32) -> Result<u32, Fault> {
        Ok(object::Endian::read_u32(
            self.code_endian,
            self.memory.fetch(address)?,
        ))
    }
}

/// Why the interpreter cannot go on. r15 is the address of the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// The instruction changed no register, so it can be run again.
    Memory(Fault),
    /// An instruction for the kernel: a system call, a breakpoint, or one that the CPU lacks. Its
    /// condition has passed.
    Instruction,
    /// The FPU did not simply complete the instruction.
    Float(fpa::Outcome),
    /// A jump to an odd address.
    Thumb,
}

/// Runs `ops[0]` and all that follows it.
type Handler = fn(&mut Machine, &[Op], &Cache);

/// One step of a trace. Each handler reads only the fields that it needs.
struct Op {
    run: Handler,
    /// The address of the instruction that this op is part of.
    address: u32,
    /// An immediate operand, offset, register list or branch target.
    value: u32,
    /// Where in the cache a branch's target is, once known.
    link: Cell<u32>,
    rd: Reg,
    rn: Reg,
    rm: Reg,
    rs: Reg,
    shift: Shift,
    amount: u8,
    indexing: Indexing,
    /// Yes-or-no fields that are too rare to specialise on. Each step names its own.
    options: [bool; 2],
    /// The number of ops up to here in the trace: the fuel that leaving it here uses.
    cost: u16,
    float: fpa::Instruction,
}
