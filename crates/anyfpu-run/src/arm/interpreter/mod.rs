//! The ARM interpreter: threaded code over pre-decoded traces.
//!
//! [`trace`] follows the guest's code through its unconditional branches and calls, and
//! [`translate`] turns each instruction into one [`Op`] or a few. An op names a handler that is
//! specialised for it, and each handler ends by calling the next op's. What the ops do is in
//! [`integer`], [`multiply`], [`media`], [`status`], [`transfer`], [`fpa`] and [`vfp`]; how they
//! chain is in [`thread`] and [`fuse`].

mod cache;
mod fpa;
mod fuse;
mod integer;
mod media;
mod multiply;
mod port;
mod status;
mod thread;
mod trace;
mod transfer;
mod translate;
mod vfp;

use anyfpu_arm::fpa::Fpa;
use anyfpu_arm::vfp::Vfp;
use object::{Endian, Endianness};

pub use cache::Cache;

use super::cpu::Cpu;
use super::hardware::Hardware;
use crate::Rounding;
use crate::memory::{Fault, Memory};
use crate::observer::{Mix, Scrutiny};
use anyfpu_arm_isa::{self as isa, Encoding, IfThen, Indexing, Instruction, Reg, Shift};
use transfer::Unaligned;

/// Everything that guest instructions can change.
pub struct Machine {
    pub cpu: Cpu,
    /// Which CPU it is.
    pub model: isa::Cpu,
    pub fpa: Option<Fpa>,
    pub vfp: Option<Vfp>,
    pub memory: Memory,
    /// The byte order of instructions, which in a BE8 program is not that of its data.
    pub code_endian: Endianness,
    pub scrutiny: Scrutiny,
    pub mix: Mix,
    unaligned: Unaligned,
    trap: Option<Trap>,
    /// The op of a branch that left the interpreter for want of a link.
    unlinked: Option<usize>,
    /// Whether the condition of the next predicated op passed.
    passed: bool,
    /// How many more instructions may run before the interpreter returns.
    fuel: i32,
}

impl Machine {
    pub fn new(
        memory: Memory,
        hardware: Hardware,
        rounding: Option<Rounding>,
        scrutiny: Scrutiny,
    ) -> Self {
        let Hardware {
            cpu: model,
            code_endian,
            ..
        } = hardware;
        let (mut fpa, mut vfp) = (hardware.fpa.map(Fpa::new), hardware.vfp.map(Vfp::new));
        if let Some(rounding) = rounding {
            fpa.iter_mut()
                .for_each(|fpa| fpa.redirect_rounding(rounding));
            vfp.iter_mut()
                .for_each(|vfp| vfp.redirect_rounding(rounding));
        }
        Self {
            cpu: Cpu::default(),
            fpa,
            vfp,
            memory,
            code_endian,
            scrutiny,
            mix: Mix::EMPTY,
            model,
            unaligned: Unaligned::on(&model),
            trap: None,
            unlinked: None,
            passed: false,
            fuel: 0,
        }
    }

    /// The instruction at `address`, whose bit 0 selects Thumb state.
    pub fn fetch(&self, address: u32, if_then: IfThen) -> Result<Instruction, Fault> {
        if address & 1 == 0 {
            let word = self.code_endian.read_u32(self.memory.fetch(address & !3)?);
            return Ok(Instruction::arm(word, address));
        }
        let halfword = |address: u32| {
            let word = self
                .memory
                .fetch(address & !3)
                .map_err(|fault| Fault { address, ..fault })?;
            Ok(self
                .code_endian
                .read_u16(word.as_chunks().0[address as usize / 2 % 2]))
        };
        let first = halfword(address - 1)?;
        let is_wide = Encoding::of_thumb(first) == Encoding::Wide;
        let second = if is_wide {
            halfword(address.wrapping_add(1))?
        } else {
            0
        };
        Ok(Instruction::thumb([first, second], address, if_then))
    }

    /// The instruction at r15.
    pub fn current(&self) -> Result<Instruction, Fault> {
        self.fetch(self.cpu[Reg::Pc], self.cpu.if_then)
    }

    /// Moves r15 past `instruction`.
    pub fn skip(&mut self, instruction: &Instruction) {
        self.cpu[Reg::Pc] = instruction.next_address();
        self.cpu.if_then = instruction.next_if_then();
    }

    /// Runs `work` with memory in the byte order that SETEND chose. The kernel keeps the program's.
    fn in_data_order<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let own = self.memory.endian;
        if self.cpu.is_swapped {
            self.memory.endian = if own.is_big_endian() {
                Endianness::Little
            } else {
                Endianness::Big
            };
        }
        let result = work(self);
        self.memory.endian = own;
        result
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
    /// The FPA did not simply complete the instruction.
    Float(anyfpu_arm::fpa::Outcome),
    /// An access to this address, which the CPU needs to be aligned. It too changed no register.
    Unaligned(u32),
}

/// Runs `ops[0]` and all that follows it.
type Handler = fn(&mut Machine, &[Op], &Cache);

/// One step of a trace. Each handler reads only the fields that it needs.
struct Op {
    run: Handler,
    /// The address of the instruction that this op is part of, with bit 0 set in Thumb state.
    address: u32,
    /// The IT state and the length of that instruction.
    if_then: IfThen,
    size: u8,
    /// An immediate operand, offset, register list or branch target.
    value: u32,
    /// Where in the cache a branch's target is, once known.
    link: u32,
    rd: Reg,
    rn: Reg,
    rm: Reg,
    rs: Reg,
    shift: Shift,
    amount: u8,
    indexing: Indexing,
    /// Yes-or-no fields that are too rare to specialise on. Each step names its own.
    options: [bool; 2],
    /// The number of instructions up to here in the trace: the fuel that leaving it here uses.
    cost: u8,
    float: anyfpu_arm::fpa::Instruction,
    vfp: anyfpu_arm::vfp::Instruction,
}
