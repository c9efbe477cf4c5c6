//! What an instruction asks of the CPU.

use crate::{Instruction, Op, Precision};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Integer,
    /// A conditional one with no delay slot.
    Branch,
    /// One that is always taken, likewise.
    Jump,
    Trap,
    Transfer,
    Exchange,
    Mul,
    Div,
    Fadd,
    Fmul,
    Fdiv,
}

/// All that the timing of an instruction depends on. Work it out once for each instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demand {
    /// The registers that must not be busy: the sources, and the destination too.
    pub(super) needs: u32,
    pub(super) writes: u32,
    pub(super) work: Work,
    pub(super) is_double: bool,
    pub(super) reads_double: bool,
}

impl Demand {
    /// That of `instruction`.
    pub fn of(instruction: Instruction) -> Self {
        let (op, sizes) = (instruction.op(), instruction.sizes());
        let work = match op {
            Op::Xmem | Op::XmemBu => Work::Exchange,
            Op::Mul => Work::Mul,
            Op::Div | Op::Divu => Work::Div,
            Op::Fmul => Work::Fmul,
            Op::Fdiv => Work::Fdiv,
            Op::Tbnd => Work::Integer,
            // Assumed: the flags must be final before they move.
            Op::Fldcr | Op::Fstcr | Op::Fxcr => Work::Trap,
            _ if op.is_trap() => Work::Trap,
            _ if op.is_float() => Work::Fadd,
            _ if op.accesses_memory() => Work::Transfer,
            _ if instruction.has_delay_slot() => Work::Integer,
            Op::Br | Op::Bsr | Op::Jmp | Op::Jsr => Work::Jump,
            _ if op.is_branch() => Work::Branch,
            _ => Work::Integer,
        };
        let is_double = |size| op.is_float() && size == Precision::Double;
        let reads_double = is_double(sizes.s1) || is_double(sizes.s2);
        Self {
            // r0 is never busy.
            needs: (instruction.reads() | instruction.writes()) & !1,
            writes: instruction.writes() & !1,
            work,
            is_double: reads_double || is_double(sizes.d) || matches!(op, Op::LdD | Op::StD),
            reads_double,
        }
    }

    /// How many words it moves through the data port: 0, 1 or 2.
    pub fn words(self) -> usize {
        match self.work {
            Work::Transfer | Work::Exchange => 1 + usize::from(self.is_double),
            _ => 0,
        }
    }
}
