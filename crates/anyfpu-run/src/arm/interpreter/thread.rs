//! Chains steps into handlers, and holds the steps that steer.

use std::marker::PhantomData;

use super::port::{Careful, Port};
use super::{Cache, Machine, Op, Trap};
use crate::memory::Fault;
use anyfpu_arm_isa::Reg;

/// Where to go after a step.
pub enum Flow {
    Next,
    /// Past the next `amount` ops.
    Skip,
    /// To the guest address `value`.
    Branch,
    /// To this guest address.
    Jump(u32),
}

impl From<Fault> for Trap {
    fn from(fault: Fault) -> Self {
        Self::Memory(fault)
    }
}

/// The work of one op. A step that fails has changed no register, so it can be run again.
pub trait Step: 'static {
    /// Whether the step's code depends on the port.
    const USES_MEMORY: bool = false;

    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap>;
}

/// Steps that run in a row with one dispatch.
pub trait Chain {
    /// How many ops it reads.
    const LEN: usize;

    fn run<P: Port>(machine: &mut Machine, ops: &[Op], cache: &Cache);
}

/// The end of every chain: the next op's own handler.
pub struct Dispatch;

impl Chain for Dispatch {
    const LEN: usize = 1;

    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, ops: &[Op], cache: &Cache) {
        (ops[0].run)(machine, ops, cache);
    }
}

pub struct Then<S, Rest = Dispatch>(PhantomData<(S, Rest)>);

impl<S: Step, Rest: Chain> Chain for Then<S, Rest> {
    const LEN: usize = 1 + Rest::LEN;

    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, ops: &[Op], cache: &Cache) {
        let op = &ops[0];
        match S::run::<P>(machine, op) {
            // The rest of the trace may be stale. A store is the last op of its instruction.
            Ok(Flow::Next) if P::CAREFUL && machine.memory.code_changed() => {
                machine.cpu[Reg::Pc] = op.address.wrapping_add(op.size.into());
                machine.cpu.if_then = op.if_then.advance();
            }
            Ok(Flow::Next) => Rest::run::<P>(machine, &ops[1..], cache),
            Ok(Flow::Skip) => match ops.get(1 + usize::from(op.amount)..) {
                Some(ops @ [next, ..]) => (next.run)(machine, ops, cache),
                _ => ran_off_the_end(machine, ops, cache),
            },
            Ok(Flow::Branch) => match enter(machine, op, op.link, cache) {
                Some(ops) => (ops[0].run)(machine, ops, cache),
                None => link_and_leave(machine, ops, cache),
            },
            Ok(Flow::Jump(target)) => match enter(machine, op, cache.recent_start(target), cache) {
                Some(ops) => (ops[0].run)(machine, ops, cache),
                None => machine.cpu[Reg::Pc] = target,
            },
            Err(trap) if P::CAREFUL => {
                (machine.cpu[Reg::Pc], machine.cpu.if_then) = (op.address, op.if_then);
                machine.trap = Some(trap);
            }
            Err(_) => retry::<S>(machine, ops, cache),
        }
    }
}

/// The handler of a chain. Every call in it is a tail call, so it needs no stack frame.
pub fn handler<C: Chain, P: Port>(machine: &mut Machine, ops: &[Op], cache: &Cache) {
    if ops.len() < C::LEN {
        return ran_off_the_end(machine, ops, cache);
    }
    C::run::<P>(machine, ops, cache);
}

#[cold]
#[inline(never)]
fn retry<S: Step>(machine: &mut Machine, ops: &[Op], cache: &Cache) {
    Then::<S>::run::<Careful>(machine, ops, cache);
}

/// The trace that starts at op `start`, if there is one and there is fuel to run it.
#[inline(always)]
fn enter<'a>(machine: &mut Machine, from: &Op, start: u32, cache: &'a Cache) -> Option<&'a [Op]> {
    machine.fuel -= i32::from(from.cost);
    let start = start as usize;
    (machine.fuel > 0 && start < cache.ops.len()).then(|| &cache.ops[start..])
}

#[cold]
#[inline(never)]
fn link_and_leave(machine: &mut Machine, ops: &[Op], cache: &Cache) {
    let branch = &ops[0];
    if branch.link == super::cache::UNLINKED {
        machine.unlinked = Some(cache.ops.len() - ops.len());
    }
    machine.cpu[Reg::Pc] = branch.value;
}

/// Every trace ends with an op that always leaves it, and one more op that never runs.
#[cold]
#[inline(never)]
pub fn ran_off_the_end(_: &mut Machine, ops: &[Op], _: &Cache) {
    // Were the compiler sure that this never returns, it would call it rather than jump to it,
    // and every handler would set up a stack frame for the call.
    assert!(
        std::hint::black_box(false),
        "a trace has no end near {:#x}",
        ops[0].address
    );
}

/// Runs the next `amount` ops only if `CONDITION` passes.
pub struct Guard<const CONDITION: u8>;

impl<const CONDITION: u8> Step for Guard<CONDITION> {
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

impl<const CONDITION: u8> Step for Branch<CONDITION> {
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

impl<const NONZERO: bool> Step for CompareBranch<NONZERO> {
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

impl Step for Jump {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        Ok(Flow::Jump(
            machine.cpu[op.rm] & op.value | u32::from(op.amount),
        ))
    }
}

/// Goes to the address in `rm`, unless that is `value`, where the trace goes on.
pub struct Return;

impl Step for Return {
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

/// Leaves the instruction to the kernel.
pub struct Raise;

impl Step for Raise {
    #[inline(always)]
    fn run<P: Port>(_: &mut Machine, _: &Op) -> Result<Flow, Trap> {
        Err(Trap::Instruction)
    }
}

/// Counts one instruction of the class `amount`.
pub struct Count;

impl Step for Count {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        machine.mix.classes[usize::from(op.amount)] += 1;
        Ok(Flow::Next)
    }
}
