//! Handlers that run two common ops with one dispatch.
//!
//! A pair is the same two steps chained at compile time, so it has no logic of its own. The second
//! op keeps its handler, for a guard that skips to it and for when the first takes the careful way.

use std::any::TypeId;

use anyfpu_arm::fpa::Form;
use anyfpu_arm::vfp;

use super::fpa::Float;
use super::integer::{Alu, Constant, form};
use super::steer::Branch;
use super::transfer::{Transfer, mode};
use super::vfp::Vfp;
use super::{Handler, Machine, Op};
use crate::threaded::{Fast, Step, Then, handler};
use anyfpu_arm_isa::{ALWAYS, AluOp, TransferOp};

/// Every pair costs code and compile time, so only little-endian programs get them.
type LittleEndian = Fast<false>;

macro_rules! pairs {
    (either: [$($either:ty,)*] second: [$($second:ty,)*]) => {
        pub fn pair(first: TypeId, second: TypeId) -> Option<Handler> {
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

/// The VFP's pairs stay within one precision, which halves their number.
macro_rules! vfp_pairs {
    ($module:ident: either: [$($either:ident)*] second: [$($second:ident)*]) => {
        mod $module {
            use super::*;
            pairs! {
                either: [
                    $(Vfp<{ vfp::Form::$either as u8 }>,)*
                    Alu<{ AluOp::Add as u8 }, false, { form::IMMEDIATE }>,
                    Alu<{ AluOp::Cmp as u8 }, true, { form::REGISTER }>,
                ]
                second: [$(Vfp<{ vfp::Form::$second as u8 }>,)* Branch<1>,]
            }
        }
    };
}

vfp_pairs! {
    double:
    either: [LoadDouble LoadDoubleIndexed StoreDouble MoveDouble AddDouble SubtractDouble MultiplyDouble MlaDouble]
    second: [StoreDoubleIndexed MlsDouble]
}

vfp_pairs! {
    single:
    either: [LoadSingle LoadSingleIndexed StoreSingle AddSingle MultiplySingle MlaSingle]
    second: [StoreSingleIndexed]
}

/// A VFP comparison and the copy of its flags to the ARM's, with any branch that follows.
fn comparison([first, second, third]: [TypeId; 3]) -> Option<Handler> {
    type FlagsOut<Rest> = Then<Vfp<{ vfp::Form::FlagsOut as u8 }>, Rest>;
    fn starting<First: Step<Machine>>(third: TypeId) -> Handler {
        macro_rules! branches {
            ($($condition:literal)*) => {$(
                if third == TypeId::of::<Branch<$condition>>() {
                    return handler::<_, Then<First, FlagsOut<Then<Branch<$condition>>>>, LittleEndian>();
                }
            )*};
        }
        branches!(0 1 4 5 8 9 10 11 12 13);
        handler::<_, Then<First, Then<Vfp<{ vfp::Form::FlagsOut as u8 }>>>, LittleEndian>()
    }
    macro_rules! comparisons {
        ($($form:ident)*) => {$(
            if first == TypeId::of::<Vfp<{ vfp::Form::$form as u8 }>>() {
                return Some(starting::<Vfp<{ vfp::Form::$form as u8 }>>(third));
            }
        )*};
    }
    if second == TypeId::of::<Vfp<{ vfp::Form::FlagsOut as u8 }>>() {
        comparisons!(CompareSingle CompareDouble CompareZeroSingle CompareZeroDouble);
    }
    None
}

/// Gives each op of a little-endian trace the handler that also runs the next, where there is one.
/// `steps` holds the type of each op's step.
pub fn fuse(ops: &mut [Op], steps: &[TypeId]) {
    // A trace's last op never runs, so it is never the second of a pair.
    for (op, &[first, second, third]) in ops.iter_mut().zip(steps.array_windows()) {
        op.run = pair(first, second)
            .or_else(|| double::pair(first, second))
            .or_else(|| single::pair(first, second))
            .or_else(|| comparison([first, second, third]))
            .unwrap_or(op.run);
    }
}
