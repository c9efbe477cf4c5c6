//! What one function does with registers, seen apart from the functions that it calls.

use super::registers::{Reg, Regs};
use super::step::{Hardware, Place, Target, Use, Value};

/// The registers whose values are read, and what they are taken for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uses {
    pub any: Regs,
    pub float: Regs,
    pub integer: Regs,
    /// Those that are read on some paths only, or only saved.
    pub perhaps: Regs,
}

impl Uses {
    /// `None` is a read that may not happen.
    pub fn add(&mut self, reg: Reg, usage: Option<Use>) {
        self.perhaps.add(reg);
        match usage {
            None => return,
            Some(Use::Bits) => {}
            Some(Use::Integer) => self.integer.add(reg),
            Some(Use::Float) => self.float.add(reg),
        }
        self.any.add(reg);
    }

    /// What the value of `reg` is taken for, if it is surely read.
    pub fn of(&self, reg: Reg) -> Option<Use> {
        match () {
            _ if self.float.has(reg) => Some(Use::Float),
            _ if self.integer.has(reg) => Some(Use::Integer),
            _ => self.any.has(reg).then_some(Use::Bits),
        }
    }
}

/// The registers as they are handed to a callee, or back to the caller.
#[derive(Clone, Debug, Default)]
pub struct Handover {
    /// The values of the argument or result registers, in order.
    pub values: Vec<Value>,
    /// Those that were written for this alone: nothing else reads them.
    pub set: Regs,
}

/// A call, or a jump that leaves the function.
#[derive(Clone, Debug)]
pub struct Call {
    pub place: Place,
    pub target: Target,
    /// What the register held, in a call through one.
    pub pointer: Option<Value>,
    pub is_tail: bool,
    pub arguments: Handover,
    /// The reads of what it leaves.
    pub results: Uses,
    pub path: Path,
}

/// What must happen for an instruction to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Path {
    /// Two bits for each of [`Summary::tests`], one for each of its outcomes.
    pub outcomes: u64,
    pub is_conditional: bool,
}

/// A branch on a value that could describe the hardware.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    /// The call whose result it is.
    pub call: Option<u32>,
    /// The bits tested, if they are known.
    pub mask: u32,
}

/// Instructions that the board lacks, alike in what they need and in the tests before them.
#[derive(Clone, Debug)]
pub struct Shortfall {
    /// The first.
    pub place: Place,
    pub count: usize,
    pub needs: Hardware,
    pub moves_state: bool,
    pub path: Path,
}

/// What one function does.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The reads of what registers held on entry.
    pub inputs: Uses,
    pub written: Regs,
    /// Each comes after those whose results it can use.
    pub calls: Vec<Call>,
    pub exits: Vec<Handover>,
    /// The code whose address it takes.
    pub references: Vec<Target>,
    pub tests: Vec<Test>,
    /// Whether any branch, numbered or not, tests the bit that stands for a VFP.
    pub tests_vfp_bit: bool,
    pub shortfalls: Vec<Shortfall>,
    /// How many of its instructions are not recognised.
    pub invalid: usize,
    /// Whether it stores ARM's `r3` next to the stack's arguments, as a variadic function does.
    pub is_variadic: bool,
    /// Whether it does nothing but save or restore a bank of the FPU's registers.
    pub only_moves_state: bool,
}

impl Summary {
    /// The tests whose outcomes decide whether `path` is taken.
    pub fn tests_on(&self, path: Path) -> impl Iterator<Item = &Test> {
        let tests = self.tests.iter().zip(0..);
        tests.filter_map(move |(test, index)| {
            (path.outcomes >> (2 * index) & 3 != 0).then_some(test)
        })
    }
}
