//! The steps that test, branch and jump.

use super::{Machine, Op, Trap};
use crate::m88k::cpu::LINK;
use crate::threaded::{Flow, Port, Step};

/// What a [`Test`] asks of rS1. The bit or the mask is in `d`.
pub mod test {
    pub const BIT_CLEAR: u8 = 0;
    pub const BIT_SET: u8 = 1;
    pub const ZERO: u8 = 2;
    pub const NONZERO: u8 = 3;
    /// Any mask of `bcnd`.
    pub const MASK: u8 = 4;
    /// It is above the second source.
    pub const OUT_OF_BOUNDS: u8 = 5;
}

/// Branches to `value` if the test passes. One that `GUARDS` instead goes on if it passes, and
/// otherwise skips the ops that it guards.
pub struct Test<const TEST: u8, const GUARDS: bool>;

impl<const TEST: u8, const GUARDS: bool> Step<Machine> for Test<TEST, GUARDS> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let x = cpu[op.s1];
        let passes = match TEST {
            test::BIT_CLEAR => x.wrapping_shr(op.d.into()) & 1 == 0,
            test::BIT_SET => x.wrapping_shr(op.d.into()) & 1 != 0,
            test::ZERO => x == 0,
            test::NONZERO => x != 0,
            test::MASK => op.d >> (x >> 31 << 1 | u32::from(x << 1 == 0)) & 1 != 0,
            _ => x > cpu[op.s2] | op.value,
        };
        Ok(match (passes, GUARDS) {
            (true, false) => Flow::Branch,
            (false, true) => Flow::Skip,
            _ => Flow::Next,
        })
    }
}

/// Goes to `value`.
pub struct Goto;

impl Step<Machine> for Goto {
    #[inline(always)]
    fn run<P: Port>(_: &mut Machine, _: &Op) -> Result<Flow, Trap> {
        Ok(Flow::Branch)
    }
}

/// `jmp`, or `jsr`, which returns to `value`. One that is `DELAYED` only latches its target.
pub struct Jump<const CALLS: bool, const DELAYED: bool>;

impl<const CALLS: bool, const DELAYED: bool> Step<Machine> for Jump<CALLS, DELAYED> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let target = cpu[op.s2] & !3;
        if CALLS {
            cpu[LINK] = op.value;
        }
        if DELAYED {
            cpu.next = target;
        }
        Ok(if DELAYED {
            Flow::Next
        } else {
            Flow::Jump(target)
        })
    }
}

/// Goes to the latched target.
pub struct Resume;

impl Step<Machine> for Resume {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, _: &Op) -> Result<Flow, Trap> {
        Ok(Flow::Jump(machine.cpu.next))
    }
}
