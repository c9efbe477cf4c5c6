//! What the fast paths of both instruction sets share.

use anyfpu_core::rules::Underflow;
use anyfpu_core::{Env, Float, RuleSet, Rules};

/// Under these rules a denormal result always raises underflow, and so is declined.
#[derive(Clone, Copy, Debug)]
pub struct FastRules;

impl RuleSet for FastRules {
    #[inline(always)]
    fn rules(&self) -> &Rules {
        &Rules {
            underflow: Underflow::Tiny,
            ..Rules::ARM
        }
    }
}

pub type FastEnv<A> = Env<FastRules, A>;

/// An operation of [`quick`](anyfpu_core::quick). A shielded path may decline for the host's sake, and integers then do.
macro_rules! quickly {
    ($operation:ident($($operand:ident),+), $env:ident) => {
        match anyfpu_core::quick::$operation($($operand,)+ $env) {
            None if !A::ALLOWS_NATIVE_FLOATS => {
                let mut integers = anyfpu_core::Env::with_accel($crate::fast::FastRules, anyfpu_core::Portable);
                integers.rounding = $env.rounding;
                let result = anyfpu_core::quick::$operation($($operand,)+ &mut integers);
                $env.flags |= integers.flags;
                result
            }
            result => result,
        }
    };
}

pub(crate) use quickly;

/// Whether `x` is zero or normal, which no chip needs support code for.
#[inline(always)]
pub fn is_common(x: impl Float) -> bool {
    x.is_normal() | x.is_zero()
}
