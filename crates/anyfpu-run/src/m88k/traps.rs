//! What the kernel does when the CPU traps: makes a system call, or raises a signal.
//!
//! After a trap instruction or an arithmetic exception, a handler returns to the next instruction.
//! After any other fault it returns to the same one.

use std::io;

use anyfpu_m88k::{Exceptions, Field, Instruction, Op, Outcome, Vector, fcr, fpecr};

use super::cpu::SP;
use super::frame::SIGRETURN;
use super::interpreter::Trap;
use super::process::Process;
use crate::Class;
use crate::linux::Syscall;
use crate::linux::openbsd::{self, Answer};
use crate::linux::signal::{self, Signal};
use crate::observer::{Counted, FloatEvent, exceptions};

/// OpenBSD has used 450 since 2013, and 128 before.
const SYSTEM_CALLS: [i32; 2] = [128, 450];
const FIRST_USER_VECTOR: i32 = 128;
/// GCC checks a divisor with a trap to this.
const ZERO_DIVIDE: i32 = 503;
const BREAKPOINT: i32 = 511;

const FPE_INTDIV: i32 = 1;
const FPE_INTOVF: i32 = 2;
const FPE_FLTSUB: i32 = 8;
const ILL_ILLTRP: i32 = 4;
const ILL_PRVOPC: i32 = 5;

impl Counted for Op {
    #[inline(always)]
    fn number(self) -> usize {
        self as usize
    }

    fn name(self) -> &'static str {
        self.name()
    }
}

impl Process<'_> {
    /// Deals with a trap at the PC. Returns the exit status if the guest exits.
    pub(super) fn trap(&mut self, trap: Trap) -> io::Result<Option<u8>> {
        match trap {
            Trap::Memory(fault) => self.kernel.page_fault(fault),
            Trap::Misaligned(address) => {
                let cause = format!("the address {address:#010x} is not aligned for the access");
                self.kernel.signals.force(Signal::unaligned(address, cause));
            }
            Trap::Overflow => self.arithmetic(FPE_INTOVF, "a signed integer overflowed"),
            Trap::Float(outcome) => self.conclude(outcome),
            Trap::Instruction => match self
                .machine
                .fetch(self.machine.cpu.pc)
                .map(Instruction::decode)
            {
                Ok(Some(instruction)) => return self.emulate(instruction),
                Ok(None) => self.illegal("the instruction is undefined"),
                Err(fault) => self.kernel.page_fault(fault),
            },
        }
        Ok(None)
    }

    fn emulate(&mut self, instruction: Instruction) -> io::Result<Option<u8>> {
        let (address, op) = (self.machine.cpu.pc, instruction.op());
        match (op, instruction.get(Field::Vector)) {
            (Op::Tb0 | Op::Tb1 | Op::Tcnd, vector @ FIRST_USER_VECTOR..) => match vector {
                _ if SYSTEM_CALLS.contains(&vector) => return self.system_call(),
                ZERO_DIVIDE => self.arithmetic(FPE_INTDIV, "it divided an integer by zero"),
                BREAKPOINT => self.raise_after(Signal::breakpoint(address)),
                _ => {
                    let cause =
                        format!("vector {vector} is not OpenBSD's system call, which is 450");
                    self.raise_after(Signal::new(signal::SIGILL, ILL_ILLTRP, cause));
                }
            },
            (Op::Tbnd, _) => self.arithmetic(FPE_FLTSUB, "a value was out of bounds"),
            _ if op.is_branch() => self.illegal("the branch is in another's delay slot"),
            _ if op.runs_in_fpu() && self.machine.has_fpu => self.observe(instruction)?,
            _ if op.runs_in_fpu() => {
                self.illegal("the instruction needs the FPU, which is off; use --fpu 88100")
            }
            _ => self.privileged(),
        }
        Ok(None)
    }

    /// Runs one of the FPU's instructions, and tells the observer.
    fn observe(&mut self, instruction: Instruction) -> io::Result<()> {
        let (address, machine) = (self.machine.cpu.pc, &mut self.machine);
        let report = machine
            .fpu
            .execute_traced(instruction, machine.cpu.visible());
        let event = FloatEvent {
            address,
            location: None,
            instruction: &instruction,
            effect: &report,
            raised: exceptions(report.raised),
        };
        (self.watcher).float(
            &mut machine.mix,
            self.kernel.symbols(),
            instruction.op(),
            event,
        )?;
        self.conclude(report.outcome);
        Ok(())
    }

    /// Acts on how one of the FPU's instructions ended.
    fn conclude(&mut self, outcome: Outcome) {
        let (address, fpu) = (self.machine.cpu.pc, &self.machine.fpu);
        match outcome {
            Outcome::Done => self.machine.cpu.skip(),
            Outcome::Trap(exception) => {
                let mut kinds = exceptions(Exceptions::from_bits(exception.flag())).iter();
                let kind = kinds.next().expect("the set has one member");
                let cause =
                    format!("the instruction raised the {kind} exception, whose trap is enabled");
                self.raise_after(Signal::float(address, kind, cause));
            }
            Outcome::Vector(Vector::IntegerDivide) => {
                let cause = match self.divisor() {
                    Some(1..) => {
                        "it divided with a negative operand, which only --fpu 88100 completes"
                    }
                    _ => "it divided an integer by zero",
                };
                self.arithmetic(FPE_INTDIV, cause);
            }
            Outcome::Vector(_) if fpu.control_register(fcr::FPECR) == fpecr::FPRV => {
                self.privileged()
            }
            Outcome::Vector(_) | Outcome::Undefined => {
                self.illegal("the FPU does not implement the instruction")
            }
        }
    }

    /// That of the division at the PC.
    fn divisor(&self) -> Option<u32> {
        let cpu = &self.machine.cpu;
        let instruction = Instruction::decode(self.machine.fetch(cpu.pc).ok()?)?;
        Some(match instruction.shape() {
            anyfpu_m88k::Shape::Immediate => instruction.immediate(),
            _ => cpu[instruction.s2() as u8],
        })
    }

    /// The number is in r13 and the arguments are from r2 on. Success skips an instruction.
    fn system_call(&mut self) -> io::Result<Option<u8>> {
        self.watcher.flush()?;
        let machine = &mut self.machine;
        machine.mix.classes[Class::SystemCall as usize] += u64::from(self.watcher.is_watching());
        let cpu = &mut machine.cpu;
        if cpu[13] == SIGRETURN {
            self.return_from_handler();
            return Ok(None);
        }
        let call = Syscall {
            kernel: &mut self.kernel,
            memory: &mut machine.memory,
            abi: openbsd::ABI,
            stack_pointer: cpu[SP],
        };
        match call.run_openbsd(cpu[13], std::array::from_fn(|index| cpu[2 + index as u8])) {
            Answer::Success(first, second) => {
                (cpu[2], cpu[3], cpu.carry) = (first, second.unwrap_or(cpu[3]), false);
                cpu.jump(cpu.next.wrapping_add(4));
            }
            Answer::Failure(error) => {
                (cpu[2], cpu.carry) = (error, true);
                cpu.skip();
            }
            Answer::Restart => {}
            Answer::Exit(status) => return Ok(Some(status)),
        }
        Ok(None)
    }

    fn raise_after(&mut self, signal: Signal) {
        self.kernel.signals.force(signal.at(self.machine.cpu.pc));
        self.machine.cpu.skip();
    }

    fn arithmetic(&mut self, code: i32, cause: &'static str) {
        self.raise_after(Signal::new(signal::SIGFPE, code, cause));
    }

    fn privileged(&mut self) {
        let signal = Signal::new(
            signal::SIGILL,
            ILL_PRVOPC,
            "the instruction is the supervisor's",
        );
        self.kernel.signals.force(signal.at(self.machine.cpu.pc));
    }

    fn illegal(&mut self, cause: &'static str) {
        self.kernel
            .signals
            .force(Signal::illegal(self.machine.cpu.pc, cause));
    }
}
