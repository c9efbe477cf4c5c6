//! The steps that branch, call and return.

use super::operand::{Location, kind};
use super::{Machine, Op, Trap};
use crate::m68k::cpu::SP;
use crate::memory::Fault;
use crate::threaded::{Flow, Port, Step};

#[inline(always)]
fn push<P: Port>(machine: &mut Machine, value: u32) -> Result<(), Fault> {
    Location::PUSH.write::<P, { kind::SIMPLE }, 4>(machine, value)?;
    Location::PUSH.advance::<{ kind::FULL }>(&mut machine.cpu);
    Ok(())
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

/// DBF.
pub struct Loop;

impl Step<Machine> for Loop {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (count, has_ended) = (machine.cpu[op.source.base] << 16).overflowing_sub(1 << 16);
        op.source.write::<P, { kind::DIRECT }, 2>(machine, count)?;
        Ok(if has_ended { Flow::Next } else { Flow::Branch })
    }
}

/// JMP or JSR to the source's address.
pub struct Jump<const CALLS: bool>;

impl<const CALLS: bool> Step<Machine> for Jump<CALLS> {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let target = op.source.address::<{ kind::ADDRESS }>(&machine.cpu);
        if CALLS {
            push::<P>(machine, op.address.wrapping_add(op.size.into()))?;
        }
        Ok(Flow::Jump(target))
    }
}

/// RTS. The trace goes on if the address is the one that it expects.
pub struct Return;

impl Step<Machine> for Return {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let target = Location::POP.read::<P, { kind::SIMPLE }, 4>(machine)?;
        Location::POP.advance::<{ kind::FULL }>(&mut machine.cpu);
        Ok(if target == op.next {
            Flow::Next
        } else {
            Flow::Jump(target)
        })
    }
}

/// LINK, which adds `value` to the stack pointer.
pub struct Link;

impl Step<Machine> for Link {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        push::<P>(machine, machine.cpu[op.source.base])?;
        let frame = machine.cpu[SP];
        (machine.cpu[op.source.base], machine.cpu[SP]) = (frame, frame.wrapping_add(op.value));
        Ok(Flow::Next)
    }
}

pub struct Unlink;

impl Step<Machine> for Unlink {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let outer = op.source.read::<P, { kind::SIMPLE }, 4>(machine)?;
        machine.cpu[SP] = machine.cpu[op.source.base].wrapping_add(4);
        machine.cpu[op.source.base] = outer;
        Ok(Flow::Next)
    }
}
