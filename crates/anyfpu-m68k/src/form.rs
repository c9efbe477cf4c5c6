//! The classes of instruction that have code of their own.

use crate::{Format, Instruction, Kind, Op};

/// A class of instruction, such as "FADD of a double".
///
/// An interpreter that has a handler for each form, which gives that form as a constant to
/// [`Fpu::execute_as`](crate::Fpu::execute_as), dispatches only once for each instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub(crate) action: Action,
    pub(crate) operand: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Action {
    Move,
    Add,
    Sub,
    Mul,
    Div,
    Compare,
    /// Any other [`Op`] but FSINCOS.
    Operate,
    /// With no operand, FBcc.
    Store,
    Other,
}

/// The format at the effective address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Operand {
    None,
    Long,
    Single,
    Double,
    Extended,
}

const ACTIONS: [Action; 9] = {
    use Action::*;
    [Move, Add, Sub, Mul, Div, Compare, Operate, Store, Other]
};
const OPERANDS: [Operand; 5] = {
    use Operand::*;
    [None, Long, Single, Double, Extended]
};

impl Form {
    /// How many there are.
    pub const COUNT: usize = Self::OTHER.index() + 1;

    /// Every form, each at its [`index`](Self::index).
    pub const ALL: [Self; Self::COUNT] = {
        let mut all = [Self::OTHER; Self::COUNT];
        let mut index = 0;
        while index < Self::COUNT {
            all[index].action = ACTIONS[index / OPERANDS.len()];
            all[index].operand = OPERANDS[index % OPERANDS.len()];
            index += 1;
        }
        all
    };

    /// FBcc.
    pub const BRANCH: Self = Self {
        action: Action::Store,
        operand: Operand::None,
    };

    /// All that has no form of its own. With [`BRANCH`](Self::BRANCH), it is the only one that
    /// can branch.
    pub const OTHER: Self = Self {
        action: Action::Other,
        operand: Operand::None,
    };

    /// Its place in [`ALL`](Self::ALL).
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.action as usize * OPERANDS.len() + self.operand as usize
    }

    pub(crate) fn of(instruction: &Instruction) -> Self {
        let operand = match (instruction.kind, instruction.format) {
            (Kind::Branch, _) => return Self::BRANCH,
            (Kind::RegisterOperation, _) => Operand::None,
            (Kind::Operation | Kind::Store, Format::Long) => Operand::Long,
            (Kind::Operation | Kind::Store, Format::Single) => Operand::Single,
            (Kind::Operation | Kind::Store, Format::Double) => Operand::Double,
            (Kind::Operation | Kind::Store, Format::Extended) => Operand::Extended,
            _ => return Self::OTHER,
        };
        let action = match instruction.op {
            _ if instruction.kind == Kind::Store => Action::Store,
            Op::Move => Action::Move,
            Op::Add => Action::Add,
            Op::Sub => Action::Sub,
            Op::Mul => Action::Mul,
            Op::Div => Action::Div,
            Op::Cmp => Action::Compare,
            Op::SinCos => return Self::OTHER,
            _ => Action::Operate,
        };
        Self { action, operand }
    }
}
