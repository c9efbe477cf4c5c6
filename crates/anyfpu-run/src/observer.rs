//! Watching a guest's floating point.

use std::fmt::Display;
use std::io;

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
#[derive(Clone, Debug, Default)]
pub struct Mix(pub(crate) [u64; Class::ALL.len()]);

impl Mix {
    /// The number of instructions of one class.
    pub fn count(&self, class: Class) -> u64 {
        self.0[class as usize]
    }

    /// The number of all instructions.
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }
}

/// A floating-point instruction that has just run.
#[derive(Clone, Copy)]
pub struct FloatEvent<'a> {
    /// Where it is.
    pub address: u32,
    /// A small number for its operation, to index a table of counts.
    pub operation: usize,
    /// The name of that operation, such as `adf`.
    pub mnemonic: &'static str,
    /// Its disassembly.
    pub instruction: &'a dyn Display,
    /// Its operands, result and exceptions.
    pub effect: &'a dyn Display,
    /// The exceptions that it raised, whether or not their flags were already set.
    pub raised: anyfpu_arm::fpa::Exceptions,
}

/// Hears of each floating-point instruction. An error stops the guest.
pub trait Observer {
    /// Called after each floating-point instruction.
    fn float(&mut self, event: FloatEvent<'_>) -> io::Result<()>;

    /// Called before each system call and at the end, so that buffered output keeps its place
    /// among the guest's.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
