//! Chains steps into handlers.

use std::marker::PhantomData;

use super::port::{Careful, Port};
use super::{Cache, Handler, Machine, Op};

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

/// The work of one op. A step that fails has changed no register, so it can be run again.
pub trait Step<M: Machine>: 'static {
    /// Whether the step's code depends on the port.
    const USES_MEMORY: bool = false;

    fn run<P: Port>(machine: &mut M, op: &Op<M>) -> Result<Flow, M::Trap>;
}

/// Steps that run in a row with one dispatch.
pub trait Chain<M: Machine> {
    type First;
    /// How many ops it reads.
    const LEN: usize;

    fn run<P: Port>(machine: &mut M, ops: &[Op<M>], cache: &Cache<M>);
}

/// The end of every chain: the next op's own handler.
pub struct Dispatch;

impl<M: Machine> Chain<M> for Dispatch {
    type First = Self;
    const LEN: usize = 1;

    #[inline(always)]
    fn run<P: Port>(machine: &mut M, ops: &[Op<M>], cache: &Cache<M>) {
        (ops[0].run)(machine, ops, cache);
    }
}

pub struct Then<S, Rest = Dispatch>(PhantomData<(S, Rest)>);

impl<M: Machine, S: Step<M>, Rest: Chain<M>> Chain<M> for Then<S, Rest> {
    type First = S;
    const LEN: usize = 1 + Rest::LEN;

    #[inline(always)]
    fn run<P: Port>(machine: &mut M, ops: &[Op<M>], cache: &Cache<M>) {
        let op = &ops[0];
        match S::run::<P>(machine, op) {
            // The rest of the trace may be stale. A store is the last op of its instruction.
            Ok(Flow::Next) if P::CAREFUL && machine.memory().code_changed() => {
                machine.stop_after(op)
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
                None => machine.stop_at(target),
            },
            Err(trap) if P::CAREFUL => {
                machine.stop_before(op);
                machine.thread().trap = Some(trap);
            }
            Err(_) => S::retry(machine, ops, cache),
        }
    }
}

/// The handler of a chain.
pub fn handler<M: Machine, C: Chain<M>, P: Port>() -> Handler<M> {
    // The fast handlers would be most of the time that a debug build takes.
    if cfg!(debug_assertions) {
        C::First::handler::<M, C, Careful>
    } else {
        C::First::handler::<M, C, P>
    }
}

/// Handlers are methods of a step only so that the compiler puts each in the codegen unit of that
/// step's module. As functions they would all share one unit, which takes a minute to compile.
trait Handlers {
    /// Every call in it is a tail call, so it needs no stack frame.
    fn handler<M: Machine, C: Chain<M>, P: Port>(machine: &mut M, ops: &[Op<M>], cache: &Cache<M>) {
        if ops.len() < C::LEN {
            return ran_off_the_end(machine, ops, cache);
        }
        C::run::<P>(machine, ops, cache);
    }

    #[cold]
    #[inline(never)]
    fn retry<M: Machine>(machine: &mut M, ops: &[Op<M>], cache: &Cache<M>)
    where
        Self: Step<M> + Sized,
    {
        Then::<Self>::run::<Careful>(machine, ops, cache);
    }
}

impl<S> Handlers for S {}

/// The trace that starts at op `start`, if there is one and there is fuel to run it.
#[inline(always)]
fn enter<'a, M: Machine>(
    machine: &mut M,
    from: &Op<M>,
    start: u32,
    cache: &'a Cache<M>,
) -> Option<&'a [Op<M>]> {
    machine.thread().fuel -= i32::from(from.cost);
    let start = start as usize;
    (machine.thread().fuel > 0 && start < cache.ops.len()).then(|| &cache.ops[start..])
}

#[cold]
#[inline(never)]
fn link_and_leave<M: Machine>(machine: &mut M, ops: &[Op<M>], cache: &Cache<M>) {
    let branch = &ops[0];
    if branch.link == super::cache::UNLINKED {
        machine.thread().unlinked = Some(cache.ops.len() - ops.len());
    }
    machine.stop_at(branch.value);
}

/// Every trace ends with an op that always leaves it, and one more op that never runs.
#[cold]
#[inline(never)]
pub fn ran_off_the_end<M: Machine>(_: &mut M, ops: &[Op<M>], _: &Cache<M>) {
    // Were the compiler sure that this never returns, it would call it rather than jump to it,
    // and every handler would set up a stack frame for the call.
    assert!(
        std::hint::black_box(false),
        "a trace has no end near {:#x}",
        ops[0].address
    );
}

/// Leaves the instruction to the kernel.
pub struct Raise;

impl<M: Machine> Step<M> for Raise {
    #[inline(always)]
    fn run<P: Port>(_: &mut M, _: &Op<M>) -> Result<Flow, M::Trap> {
        Err(M::FOR_THE_KERNEL)
    }
}

/// Counts one instruction of the class `amount`.
pub struct Count;

impl<M: Machine> Step<M> for Count {
    #[inline(always)]
    fn run<P: Port>(machine: &mut M, op: &Op<M>) -> Result<Flow, M::Trap> {
        machine.mix().classes[usize::from(op.amount)] += 1;
        Ok(Flow::Next)
    }
}
