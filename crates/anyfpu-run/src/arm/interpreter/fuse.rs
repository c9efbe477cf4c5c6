//! Handlers that run two common ops with one dispatch.
//!
//! A pair is the same two steps chained at compile time, so it has no logic of its own. The second
//! op keeps its handler, for a guard that skips to it and for when the first takes the careful way.

use std::any::TypeId;

use anyfpu_arm::fpa::Form;

use super::fpa::Float;
use super::integer::{Alu, Constant, form};
use super::steer::Branch;
use super::transfer::{Transfer, mode};
use super::{Handler, Machine, Op};
use crate::threaded::{Fast, Step, Then, handler};
use anyfpu_arm_isa::{ALWAYS, AluOp, TransferOp};

/// Every pair costs code and compile time, so only little-endian programs get them.
type LittleEndian = Fast<false>;

macro_rules! pairs {
    (either: [$($either:ty,)*] second: [$($second:ty,)*]) => {
        fn pair(first: TypeId, second: TypeId) -> Option<Handler> {
            $(if first == TypeId::of::<$either>() {
                return after::<$either>(second);
            })*
            None
        }

        fn after<First: Step<Machine>>(second: TypeId) -> Option<Handler> {
            pairs!(@choose First, second, $($either,)* $($second,)*);
            None
        }
    };
    (@choose $first:ty, $id:ident, $($step:ty,)*) => {
        $(if $id == TypeId::of::<$step>() {
            return Some(handler::<_, Then<$first, Then<$step>>, LittleEndian>());
        })*
    };
}

pairs! {
    either: [
        Transfer<{ TransferOp::Ldr as u8 }, { mode::IMMEDIATE }>,
        Transfer<{ TransferOp::Str as u8 }, { mode::IMMEDIATE }>,
        Constant,
        Alu<{ AluOp::Mov as u8 }, false, { form::REGISTER }>,
        Alu<{ AluOp::Mov as u8 }, false, { form::LSL }>,
        Alu<{ AluOp::Add as u8 }, false, { form::IMMEDIATE }>,
        Alu<{ AluOp::Add as u8 }, false, { form::REGISTER }>,
        Alu<{ AluOp::Cmp as u8 }, true, { form::IMMEDIATE }>,
        Alu<{ AluOp::Cmp as u8 }, true, { form::REGISTER }>,
        Float<{ Form::LoadSingle as u8 }>,
        Float<{ Form::LoadDouble as u8 }>,
        Float<{ Form::StoreSingle as u8 }>,
        Float<{ Form::StoreDouble as u8 }>,
    ]
    // EQ, NE, GE, LT, GT, LE.
    second: [Branch<0>, Branch<1>, Branch<10>, Branch<11>, Branch<12>, Branch<13>, Branch<ALWAYS>,]
}

/// Gives each op of a little-endian trace the handler that also runs the next, where there is one.
/// `steps` holds the type of each op's step.
pub fn fuse(ops: &mut [Op], steps: &[TypeId]) {
    for (op, &[first, second]) in ops.iter_mut().zip(steps.array_windows()) {
        op.run = pair(first, second).unwrap_or(op.run);
    }
}
