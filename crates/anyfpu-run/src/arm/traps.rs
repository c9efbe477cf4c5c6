//! What the kernel does when the CPU traps: emulates the instruction, or raises a signal.

use std::io;

use anyfpu_arm::fpa::{self, Outcome};

use super::decode::decode;
use super::instruction::{Operation, Reg};
use super::interpreter::Trap;
use super::process::Process;
use crate::linux::signal::{self, Signal};
use crate::observer::FloatEvent;

const ILL_ILLTRP: i32 = 4;

/// The undefined instruction, in any condition, that Linux takes as a debugger's breakpoint.
const DEBUGGER_BREAKPOINT: u32 = 0x07f0_01f0;

impl Process<'_> {
    /// Deals with a trap at r15. Returns the exit status if the guest exits.
    pub(super) fn trap(&mut self, trap: Trap) -> io::Result<Option<u8>> {
        let address = self.machine.cpu[Reg::Pc];
        match trap {
            Trap::Memory(fault) => self.kernel.page_fault(fault),
            Trap::Thumb => self.illegal("it jumped to Thumb code, and anyfpu runs ARM state only"),
            Trap::Float(outcome) => self.float_outcome(outcome),
            Trap::Instruction => match self.machine.fetch(address) {
                Ok(word) => return self.emulate(word),
                Err(fault) => return self.trap(fault.into()),
            },
        }
        Ok(None)
    }

    fn emulate(&mut self, word: u32) -> io::Result<Option<u8>> {
        match decode(word, self.machine.cpu[Reg::Pc]).operation {
            Operation::SystemCall(immediate) => {
                self.watcher.flush()?;
                return Ok(self.system_call(immediate));
            }
            Operation::Coprocessor(number) => return self.coprocessor(word, number),
            Operation::Breakpoint => self.breakpoint(),
            _ if word & 0x0fff_ffff == DEBUGGER_BREAKPOINT => self.breakpoint(),
            _ => self.illegal("the instruction is undefined in ARMv5TE user mode"),
        }
        Ok(None)
    }

    fn coprocessor(&mut self, word: u32, number: u8) -> io::Result<Option<u8>> {
        let model = self.machine.fpu.as_ref().map(fpa::Fpa::model);
        match (model, model.unwrap_or_default().decode(word)) {
            (Some(_), Some(instruction)) => return self.observe(instruction),
            (None, Some(_)) => self
                .illegal("the instruction needs an FPA, and this CPU has no FPU; use --fpu fpa11"),
            (Some(_), None) if matches!(number, 1 | 2) => self.float_outcome(Outcome::Undefined),
            _ if matches!(number, 10 | 11) => {
                self.illegal("the instruction needs a VFP, which anyfpu does not emulate")
            }
            _ => self.illegal(format!(
                "the instruction is for coprocessor {number}, which this CPU does not have"
            )),
        }
        Ok(None)
    }

    /// Runs an FPA instruction, and tells the observer.
    fn observe(&mut self, instruction: fpa::Instruction) -> io::Result<Option<u8>> {
        let address = self.machine.cpu[Reg::Pc];
        let report = match self.machine.execute_float(instruction, address) {
            Ok(report) => report,
            Err(trap) => return self.trap(trap),
        };
        if let Outcome::Done | Outcome::Trap(_) = report.outcome {
            let event = FloatEvent {
                address,
                location: None,
                instruction: &instruction,
                effect: &report,
                raised: report.raised,
            };
            let (mix, symbols) = (&mut self.machine.mix, self.kernel.symbols());
            self.watcher.float(mix, symbols, instruction.op(), event)?;
        }
        self.float_outcome(report.outcome);
        Ok(None)
    }

    fn float_outcome(&mut self, outcome: Outcome) {
        let model = self
            .machine
            .fpu
            .as_ref()
            .map(fpa::Fpa::model)
            .unwrap_or_default();
        let address = self.machine.cpu[Reg::Pc];
        match outcome {
            Outcome::Done => self.machine.cpu[Reg::Pc] = address.wrapping_add(4),
            Outcome::Undefined => {
                self.illegal(format!("the instruction is undefined under --fpu {model}"))
            }
            Outcome::Trap(exception) => {
                let cause = format!(
                    "the instruction raised the {exception} exception, whose trap is enabled"
                );
                if model.completes_trapped_instructions() {
                    // NWFPE sends an ordinary signal, with no code or address.
                    self.is_looking_ahead = true;
                    self.machine.cpu[Reg::Pc] = address.wrapping_add(4);
                    self.kernel
                        .signals
                        .send(Signal::new(signal::SIGFPE, signal::SI_KERNEL, cause));
                } else {
                    self.kernel
                        .signals
                        .force(Signal::float(address, exception, cause));
                }
            }
        }
    }

    /// NWFPE emulates all the FPA instructions in a row before it returns to the program, so its
    /// SIGFPE arrives only after them.
    pub(super) fn look_ahead(&mut self) -> io::Result<()> {
        while self.is_looking_ahead
            && let address = self.machine.cpu[Reg::Pc]
            && let Some(instruction) = self
                .machine
                .fetch(address)
                .ok()
                .and_then(|word| fpa::Model::Nwfpe.decode(word))
        {
            if self
                .machine
                .cpu
                .flags
                .pass((instruction.word() >> 28) as u8)
            {
                self.observe(instruction)?;
            } else {
                self.machine.cpu[Reg::Pc] = address.wrapping_add(4);
            }
            self.is_looking_ahead = self.machine.cpu[Reg::Pc] != address;
        }
        self.is_looking_ahead = false;
        Ok(())
    }

    fn illegal(&mut self, cause: impl Into<std::borrow::Cow<'static, str>>) {
        self.kernel
            .signals
            .force(Signal::illegal(self.machine.cpu[Reg::Pc], cause));
    }

    pub(super) fn foreign_system_call(&mut self, address: u32) {
        let cause = "that is not a Linux system call; is the program for RISC OS?";
        let signal = Signal::new(signal::SIGILL, ILL_ILLTRP, cause);
        self.kernel.signals.force(signal.at(address));
    }

    pub(super) fn breakpoint(&mut self) {
        self.kernel
            .signals
            .force(Signal::breakpoint(self.machine.cpu[Reg::Pc]));
    }
}
