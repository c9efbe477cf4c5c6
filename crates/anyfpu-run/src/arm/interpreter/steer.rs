//! The steps that choose what runs next.

use super::{Machine, Op, Trap};
use crate::threaded::{Flow, Port, Step};

/// Runs the next `amount` ops only if `CONDITION` passes.
pub struct Guard<const CONDITION: u8>;

impl<const CONDITION: u8> Step<Machine> for Guard<CONDITION> {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, _: &Op) -> Result<Flow, Trap> {
        Ok(if machine.cpu.flags.pass(CONDITION) {
            Flow::Next
        } else {
            Flow::Skip
        })
    }
}

/// Goes to `value` if `CONDITION` passes.
pub struct Branch<const CONDITION: u8>;

impl<const CONDITION: u8> Step<Machine> for Branch<CONDITION> {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, _: &Op) -> Result<Flow, Trap> {
        Ok(if machine.cpu.flags.pass(CONDITION) {
            Flow::Branch
        } else {
            Flow::Next
        })
    }
}

/// Goes to `value` if `rn` is zero, or if it is not.
pub struct CompareBranch<const NONZERO: bool>;

impl<const NONZERO: bool> Step<Machine> for CompareBranch<NONZERO> {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        Ok(if (machine.cpu[op.rn] != 0) == NONZERO {
            Flow::Branch
        } else {
            Flow::Next
        })
    }
}

/// Goes to the address `rm & value | amount`.
pub struct Jump;

impl Step<Machine> for Jump {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        Ok(Flow::Jump(
            machine.cpu[op.rm] & op.value | u32::from(op.amount),
        ))
    }
}

/// Goes to the address in `rm`, unless that is `value`, where the trace goes on.
pub struct Return;

impl Step<Machine> for Return {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let target = machine.cpu[op.rm];
        Ok(if target == op.value {
            Flow::Next
        } else {
            Flow::Jump(target)
        })
    }
}
