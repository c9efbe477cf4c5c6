//! What the kernel does when the CPU traps: emulates the instruction, or raises a signal.

use std::borrow::Cow;
use std::io;

use anyfpu_arm_isa::{Features, Instruction, Operation};

use super::interpreter::Trap;
use super::process::Process;
use crate::linux::signal::{self, Signal};

const ILL_ILLTRP: i32 = 4;

/// Whether it calls the debugger: an SVC, BKPT or HLT with the number set aside for that.
fn is_semihosting(instruction: &Instruction) -> bool {
    if instruction.is_thumb() {
        matches!(instruction.bits, 0xdfab | 0xbeab | 0xbabc)
    } else {
        instruction.operation == Operation::SystemCall(0x12_3456) || instruction.bits == 0xe10f_0070
    }
}

/// Whether Linux takes this undefined instruction as a debugger's breakpoint (`ptrace.c`).
fn is_debugger_breakpoint(instruction: &Instruction) -> bool {
    if instruction.is_thumb() {
        matches!(instruction.bits, 0xde01 | 0xf7f0_a000)
    } else {
        instruction.bits & 0x0fff_ffff == 0x07f0_01f0
    }
}

impl Process<'_> {
    /// Deals with a trap at r15. Returns the exit status if the guest exits.
    pub(super) fn trap(&mut self, trap: Trap) -> io::Result<Option<u8>> {
        match trap {
            Trap::Memory(fault) => self.kernel.page_fault(fault),
            Trap::Unaligned(address) => {
                let cause = format!(
                    "{address:#010x} is not aligned as this instruction needs on {}",
                    self.machine.model.name
                );
                self.kernel.signals.force(Signal::unaligned(address, cause));
            }
            Trap::Float(outcome) => self.fpa_outcome(outcome),
            Trap::Instruction => match self.machine.current() {
                Ok(instruction) => return self.emulate(&instruction),
                Err(fault) => self.kernel.page_fault(fault),
            },
        }
        Ok(None)
    }

    fn emulate(&mut self, instruction: &Instruction) -> io::Result<Option<u8>> {
        let cpu = self.machine.model;
        let state = if instruction.is_thumb() {
            Features::THUMB
        } else {
            Features::ARM
        };
        // A debugger catches HLT even on a CPU that lacks it.
        if is_semihosting(instruction) && cpu.has(state) {
            return self.semihost(instruction);
        } else if let Some(feature) = cpu.lacks(instruction.needs) {
            self.illegal(format!(
                "the instruction needs {feature}, which {} lacks",
                cpu.name
            ));
            return Ok(None);
        }
        match instruction.operation {
            Operation::SystemCall(immediate) => return self.system_call(instruction, immediate),
            Operation::Coprocessor(number) => self.coprocessor(instruction, number)?,
            Operation::Breakpoint(_) => self.breakpoint(),
            _ if is_debugger_breakpoint(instruction) => self.breakpoint(),
            Operation::Neon => {
                self.illegal("the instruction needs NEON, which anyfpu does not emulate")
            }
            operation if operation.is_privileged() => {
                self.illegal("the instruction needs a privileged mode")
            }
            _ => self.illegal("the instruction is undefined"),
        }
        Ok(None)
    }

    pub(super) fn illegal(&mut self, cause: impl Into<Cow<'static, str>>) {
        let signal = Signal::illegal(self.machine.cpu.address(), cause);
        self.kernel.signals.force(signal);
    }

    pub(super) fn foreign_system_call(&mut self, address: u32) {
        let cause = "that is not a Linux system call; is the program for RISC OS?";
        let signal = Signal::new(signal::SIGILL, ILL_ILLTRP, cause);
        self.kernel.signals.force(signal.at(address));
    }

    pub(super) fn breakpoint(&mut self) {
        let signal = Signal::breakpoint(self.machine.cpu.address());
        self.kernel.signals.force(signal);
    }
}
