//! The FPA instruction set: ARM's FPA11 coprocessor, and Linux's emulator of it.

mod disassemble;
mod encoding;
mod form;
mod host;
mod instruction;
mod model;
mod status;

use core::fmt;

pub use encoding::{Encoding, Op, Shape};
pub use form::Form;
pub use host::{Host, Outcome};
pub use instruction::{Instruction, Operand, Precision, Reg};
pub use model::{Model, UnknownModel};
pub use status::{Exception, Exceptions, fpcr, fpsr};

/// A rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To nearest, ties to even.
    NearestEven,
    /// Toward plus infinity.
    Up,
    /// Toward minus infinity.
    Down,
    /// Toward zero.
    TowardZero,
}

/// What one instruction did.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// The exceptions that it raised, trapped or not.
    pub raised: Exceptions,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.raised)
    }
}

/// The FPU. It has no arithmetic yet: every instruction ends as not implemented.
#[derive(Clone, Debug)]
pub struct Fpa {
    model: Model,
    status: u32,
    nearest: Rounding,
}

impl Fpa {
    /// The FPU as a Linux program finds it.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            status: fpsr::AC,
            nearest: Rounding::NearestEven,
        }
    }

    /// Whose results this FPU gives.
    pub fn model(&self) -> Model {
        self.model
    }

    /// The FPSR.
    pub fn status(&self) -> u32 {
        self.status | u32::from(self.model.system_id()) << 24
    }

    /// Writes the FPSR.
    pub fn set_status(&mut self, status: u32) {
        self.status = status & !fpsr::SYSTEM_ID;
    }

    /// Makes the instructions that encode round-to-nearest round in `mode`.
    pub fn redirect_rounding(&mut self, mode: Rounding) {
        self.nearest = mode;
    }

    /// Runs an instruction whose condition has passed.
    #[inline]
    pub fn execute<H: Host>(
        &mut self,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<Outcome, H::Fault> {
        if self.execute_fast(instruction.form(), instruction, host)? {
            return Ok(Outcome::Done);
        }
        self.execute_general(instruction, host)
    }

    /// Runs the common case of an instruction, or returns `false` and changes nothing.
    #[inline(always)]
    pub fn execute_fast<H: Host>(
        &mut self,
        _form: Form,
        _instruction: Instruction,
        _host: &mut H,
    ) -> Result<bool, H::Fault> {
        Ok(false)
    }

    /// Runs any instruction.
    #[inline(never)]
    pub fn execute_general<H: Host>(
        &mut self,
        instruction: Instruction,
        _host: &mut H,
    ) -> Result<Outcome, H::Fault> {
        Ok(Outcome::NotImplemented(instruction.op()))
    }

    /// Runs any instruction, and tells what it did.
    pub fn execute_traced<H: Host>(
        &mut self,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<Report, H::Fault> {
        let outcome = self.execute_general(instruction, host)?;
        Ok(Report {
            outcome,
            raised: Exceptions::NONE,
        })
    }
}
