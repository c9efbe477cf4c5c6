//! Watching a guest's floating point.

use std::fmt::Display;
use std::io;

use anyfpu_arm::fpa::{Exception, Exceptions, Op};

/// A kind of instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Anything that the FPU runs, its loads and stores included.
    FloatingPoint,
    /// Integer arithmetic, logic and moves.
    Arithmetic,
    /// Integer multiplies.
    Multiply,
    /// Integer loads and stores.
    Transfer,
    /// Branches, taken or not.
    Branch,
    /// System calls.
    SystemCall,
}

impl Class {
    /// Every class.
    pub const ALL: [Self; 6] = [
        Self::FloatingPoint,
        Self::Arithmetic,
        Self::Multiply,
        Self::Transfer,
        Self::Branch,
        Self::SystemCall,
    ];
}

/// How many instructions of each class have run. Except for a plain branch, an instruction whose
/// condition fails does not count.
#[derive(Clone, Debug)]
pub struct Mix {
    pub(crate) classes: [u64; Class::ALL.len()],
    operations: [u64; Op::ALL.len()],
    exceptions: [u64; Exception::ALL.len()],
}

impl Mix {
    pub(crate) const EMPTY: Self = Self {
        classes: [0; _],
        operations: [0; _],
        exceptions: [0; _],
    };

    /// Counts a floating-point instruction.
    #[inline(always)]
    pub(crate) fn add_float(&mut self, op: Op, raised: Exceptions) {
        self.classes[Class::FloatingPoint as usize] += 1;
        self.operations[op as usize] += 1;
        for (count, exception) in self.exceptions.iter_mut().zip(Exception::ALL) {
            *count += u64::from(raised.contains(exception));
        }
    }

    /// The mnemonic and the count of each floating-point operation that has run.
    pub fn operations(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let mnemonics = Op::ALL.into_iter().map(Op::mnemonic);
        mnemonics
            .zip(self.operations)
            .filter(|&(_, count)| count > 0)
    }

    /// The number of instructions that raised `exception`, whether or not its flag was set already.
    pub fn raised(&self, exception: Exception) -> u64 {
        self.exceptions[exception as usize]
    }

    /// The number of instructions of one class.
    pub fn count(&self, class: Class) -> u64 {
        self.classes[class as usize]
    }

    /// The number of all instructions.
    pub fn total(&self) -> u64 {
        self.classes.iter().sum()
    }
}

/// A floating-point instruction that has just run.
#[derive(Clone, Copy)]
pub struct FloatEvent<'a> {
    /// Where it is.
    pub address: u32,
    /// Its disassembly.
    pub instruction: &'a dyn Display,
    /// Its operands, result and exceptions.
    pub effect: &'a dyn Display,
    /// The exceptions that it raised, whether or not their flags were already set.
    pub raised: Exceptions,
}

/// Hears of floating-point instructions. An error stops the guest.
pub trait Observer {
    /// Whether to hear of every one, which is slow. If not, it hears of the first to raise each
    /// exception. Asked once, at the start.
    fn wants_every_instruction(&self) -> bool;

    /// Called after the instruction.
    fn float(&mut self, event: FloatEvent<'_>) -> io::Result<()>;

    /// Called before each system call and at the end, so that buffered output keeps its place
    /// among the guest's.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
