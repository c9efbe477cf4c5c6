//! What the fast paths of the models share.

use crate::rules::Underflow;
use crate::{Env, Float, RuleSet, Rules};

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

/// The environment of a fast path.
pub type FastEnv<A> = Env<FastRules, A>;

/// An operation of [`quick`](crate::quick), for a caller whose `Accel` is named `A`. A shielded
/// path may decline for the host's sake, and integers then do.
#[macro_export]
#[doc(hidden)]
macro_rules! quickly {
    ($operation:ident($($operand:ident),+), $env:ident) => {
        match $crate::quick::$operation($($operand,)+ $env) {
            None if !A::ALLOWS_NATIVE_FLOATS => {
                let mut integers = $crate::Env::with_accel($crate::model::FastRules, $crate::Portable);
                integers.rounding = $env.rounding;
                let result = $crate::quick::$operation($($operand,)+ &mut integers);
                $env.flags |= integers.flags;
                result
            }
            result => result,
        }
    };
}

/// Whether `x` is zero or normal, which no chip needs support code for.
#[inline(always)]
pub fn is_common(x: impl Float) -> bool {
    x.is_normal() | x.is_zero()
}

/// Whether a single or a double lies strictly between the least normal number and infinity. If it is a rounded
/// result, then it neither underflowed nor overflowed.
#[inline(always)]
pub fn is_mid_range<F: Float>(x: F) -> bool {
    let least = 1 << (F::PRECISION - 1);
    let infinity = (2 * F::MAX_EXP + 1) as u64 * least;
    (x.abs().to_raw() as u64).wrapping_sub(least + 1) < infinity - (least + 1)
}
