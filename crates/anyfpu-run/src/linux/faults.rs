//! The signals that an instruction can raise, with their `si_code`s and their causes in words.

use std::borrow::Cow;

use super::signal::{self, Signal};
use super::{Kernel, STACK_SIZE};
use crate::Exception;
use crate::memory::{Access, Fault};

const ILL_ILLOPC: i32 = 1;
const TRAP_BRKPT: i32 = 1;
const SEGV_MAPERR: i32 = 1;
const SEGV_ACCERR: i32 = 2;

impl Signal {
    pub fn illegal(address: u32, cause: impl Into<Cow<'static, str>>) -> Self {
        Self::new(signal::SIGILL, ILL_ILLOPC, cause).at(address)
    }

    pub fn breakpoint(address: u32) -> Self {
        Self::new(signal::SIGTRAP, TRAP_BRKPT, "it reached a breakpoint").at(address)
    }

    /// An access to `address`, which is not aligned.
    pub fn unaligned(address: u32, cause: String) -> Self {
        Self::new(signal::SIGBUS, signal::BUS_ADRALN, cause).at(address)
    }

    /// The trap of a floating-point exception, with `FPE_FLTINV` or one of the others.
    pub fn float(address: u32, exception: Exception, cause: String) -> Self {
        let code = match exception {
            Exception::DivideByZero => 3,
            Exception::Overflow => 4,
            Exception::Underflow | Exception::InputDenormal => 5,
            Exception::Inexact => 6,
            Exception::Invalid => 7,
        };
        Self::new(signal::SIGFPE, code, cause).at(address)
    }
}

impl Kernel {
    /// Raises SIGSEGV.
    pub fn page_fault(&mut self, fault: Fault) {
        let address = fault.address;
        let (action, ability) = match fault.access {
            Access::Read => ("read from", "readable"),
            Access::Write => ("write to", "writable"),
            Access::Execute => ("jump to", "executable"),
        };
        let (code, cause) = if fault.mapped {
            (SEGV_ACCERR, format!(", which is not {ability}"))
        } else if (self.stack_bottom - STACK_SIZE..self.stack_bottom).contains(&address) {
            let size = STACK_SIZE >> 20;
            (
                SEGV_MAPERR,
                format!(": the {size} MiB stack has overflowed"),
            )
        } else {
            (SEGV_MAPERR, ", which is not mapped".into())
        };
        let cause = format!("{action} {address:#010x}{cause}");
        self.signals
            .force(Signal::new(signal::SIGSEGV, code, cause).at(address));
    }

    /// Raises the SIGSEGV of a `sigreturn` that cannot use its frame.
    pub fn bad_frame(&mut self) {
        let cause = "it returned from a signal handler with a damaged frame";
        self.signals
            .force(Signal::new(signal::SIGSEGV, signal::SI_KERNEL, cause));
    }
}
