//! The fast stage: tables and short series in 128-bit integers, with a stated error bound.
//!
//! It answers or declines: it declines every special case, and any estimate whose error could
//! cross a rounding boundary. For 64 bits that is about one random argument in 65,000.

mod approx;
mod circular;
pub mod exact;
mod exponential;
mod logarithm;
mod power;
mod series;
#[rustfmt::skip]
mod tables;
#[cfg(test)]
mod tests;

use anyfpu_core::UnroundedParts;

use self::approx::Approx;
use self::circular::{Reduced, angle, other_side};
use self::exponential::{cosh, exp, exp2, exp2_of_product, expm1, sinh, tanh};
use self::logarithm::{atanh, log, log1p};
use self::tables::{LN_2, LOG2_10, LOG2_E, LOG10_E};
use crate::number::Finite;
use crate::{Binary, Unary};

/// Every function errs by less than `2^-GOOD_BITS` of its result, save where a power says more.
const GOOD_BITS: u32 = 82;

/// A value whose relative error is less than `2^-good_bits`.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    value: Approx,
    good_bits: u32,
}

impl Estimate {
    #[inline(always)]
    fn new(value: Approx) -> Self {
        Self {
            value,
            good_bits: GOOD_BITS,
        }
    }

    /// A number that rounds as the true value does, to `precision` bits or fewer and in any mode.
    /// Declines if the error could reach a boundary: a number of one more bit.
    #[inline(always)]
    pub fn settle(self, precision: u32) -> Option<UnroundedParts> {
        let Approx { negative, exp, sig } = self.value;
        // The 64 bits after the boundary's last, and the error in their last place.
        let offset = ((sig << (precision + 1)) >> 64) as u64;
        let error = 1_u64 << (precision + 65).saturating_sub(self.good_bits).clamp(1, 62);
        (precision <= 64 && offset.wrapping_add(error) > 2 * error).then_some(UnroundedParts {
            negative,
            exp,
            sig: sig | 1 << 127,
            sticky: true,
        })
    }
}

/// Compiles an expression as a function of its own, so that a caller that names one function
/// links only that, and one that chooses at run time stays small.
macro_rules! apart {
    ($($operand:ident),+ => $value:expr) => {{
        #[inline(never)]
        fn evaluate($($operand: Finite),+) -> Approx {
            $(let $operand = Approx::from($operand);)+
            $value
        }
        evaluate($($operand),+)
    }};
}

#[inline(always)]
pub fn unary(function: Unary, x: Finite) -> Option<Estimate> {
    use Unary::*;
    Some(Estimate::new(match function {
        Log | Log2 | Log10 if x.negative || x == Finite::ONE => return None,
        Log1p | Log2p1 if x.negative && x.exp >= 0 => return None,
        Asin | Acos | Atanh if x.exp >= 0 => return None,
        Exp => apart!(x => exp(x)),
        Exp2 => apart!(x => exp2(x)),
        Exp10 => apart!(x => exp2_of_product(x, LOG2_10)),
        Expm1 => apart!(x => expm1(x)),
        Exp2m1 => apart!(x => expm1(x * LN_2)),
        Log => apart!(x => log(x)),
        Log2 => apart!(x => log(x) * LOG2_E),
        Log10 => apart!(x => log(x) * LOG10_E),
        Log1p => apart!(x => log1p(x)),
        Log2p1 => apart!(x => log1p(x) * LOG2_E),
        Sin => sin_after(x, 0)?,
        Cos => sin_after(x, 1)?,
        Tan => sin_cos(x).map(|[sin, cos]| sin.value / cos.value)?,
        Asin => apart!(x => angle(x, other_side(x))),
        Acos => apart!(x => angle(other_side(x), x)),
        Atan => apart!(x => angle(x, Approx::ONE)),
        Sinh => apart!(x => sinh(x)),
        Cosh => apart!(x => cosh(x)),
        Tanh => apart!(x => tanh(x)),
        Atanh => apart!(x => atanh(x)),
    }))
}

#[inline(never)]
fn sin_after(x: Finite, right_angles: u32) -> Option<Approx> {
    Some(Reduced::new(x)?.sin_after(right_angles))
}

#[inline(never)]
pub fn sin_cos(x: Finite) -> Option<[Estimate; 2]> {
    let angle = Reduced::new(x)?;
    Some([angle.sin_after(0), angle.sin_after(1)].map(Estimate::new))
}

#[inline]
pub fn cot(x: Finite) -> Option<Estimate> {
    sin_cos(x).map(|[sin, cos]| Estimate::new(cos.value / sin.value))
}

#[inline(always)]
pub fn binary(function: Binary, a: Finite, b: Finite) -> Option<Estimate> {
    match function {
        Binary::Atan2 => Some(Estimate::new(apart!(a, b => angle(a, b)))),
        Binary::Pow => power::pow(a, b),
        Binary::Compound | Binary::Annuity if a.negative && a.exp >= 0 => None,
        Binary::Compound => Some(power::compound(a.into(), b)),
        Binary::Annuity => Some(power::annuity(a.into(), b)),
    }
}
