//! What the FPU needs of the CPU around it, and what it answers.

use core::fmt::{self, Display, Formatter};

use super::Exception;

/// The CPU's general registers. An array of 32 words is a host in user mode.
pub trait Host {
    /// Reads r0 to r31. r0 must be zero.
    fn register(&self, number: usize) -> u32;

    /// Writes r1 to r31.
    fn set_register(&mut self, number: usize, value: u32);

    /// Whether the CPU is in supervisor mode, which all control registers but two need.
    fn is_privileged(&self) -> bool {
        false
    }
}

impl Host for [u32; 32] {
    #[inline(always)]
    fn register(&self, number: usize) -> u32 {
        self[number]
    }

    #[inline(always)]
    fn set_register(&mut self, number: usize, value: u32) {
        self[number] = value;
    }
}

/// An exception that the FPU makes the CPU take. Each value is the number of its vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Vector {
    /// An integer division by zero, or one with a negative operand.
    IntegerDivide = 8,
    /// The FPECR has the cause, and the FPPT and the source registers have the instruction.
    Precise = 114,
    /// The FPECR has the cause, and the FPIT, FPRH and FPRL have the result.
    Imprecise = 115,
}

impl Display for Vector {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::IntegerDivide => "integer divide exception",
            Self::Precise => "precise floating-point exception",
            Self::Imprecise => "imprecise floating-point exception",
        })
    }
}

/// How an instruction ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// It completed.
    Done,
    /// It is not one that [runs in the FPU](crate::Op::runs_in_fpu).
    Undefined,
    /// It completed, but raised an exception that the FPCR enables: a kernel would send SIGFPE.
    /// [`Model::Bare`](super::Model::Bare) never gives this.
    Trap(Exception),
    /// The CPU must take this vector.
    Vector(Vector),
}

/// How an operation with a result ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Reply<T> {
    /// The result, if the CPU is to write it.
    pub value: Option<T>,
    /// How the operation ended.
    pub outcome: Outcome,
}

impl<T> Reply<T> {
    #[inline(always)]
    pub(super) const fn done(value: T) -> Self {
        Self {
            value: Some(value),
            outcome: Outcome::Done,
        }
    }

    #[inline(always)]
    pub(super) const fn without_value(outcome: Outcome) -> Self {
        Self {
            value: None,
            outcome,
        }
    }

    /// The same reply with its value changed by `f`.
    #[inline(always)]
    pub fn map<U>(self, f: impl FnOnce(T) -> U) -> Reply<U> {
        Reply {
            value: self.value.map(f),
            outcome: self.outcome,
        }
    }
}
