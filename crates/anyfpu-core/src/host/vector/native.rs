//! Single and double precision, by the method and within the windows of the scalar fast paths:
//! the nearest result, and the side that the exact one lies on.

use core::marker::PhantomData;

use super::round::{increment, zero_sum};
use super::simd::Vector;
use super::sweep::{Answer, Kernel, Plan};
use crate::batch::Op;
use crate::host::scalar::{least_factor, least_term};
use crate::host::unit::{Arithmetic, Band, Native, fused_remainder, power, sum_remainders};
use crate::{Float, Rounding};

#[inline(always)]
fn is_in<V: Vector>(x: V, band: Band<V::Float>) -> V::Mask {
    (x + x).is_within(band.start.into() as u64, band.length.into() as u64)
}

/// The host's results.
pub struct Nearest<V: Vector> {
    value: V,
    /// Zero but for its sign where the value is exact; else negative where the value is too great.
    error: V,
    declined: V::Mask,
}

impl<V: Vector> Nearest<V> {
    /// The arithmetic for `error` is done only if `CAREFUL`.
    #[inline(always)]
    pub fn of<const CAREFUL: bool>(op: Op, [a, b, c]: [V; 3], plan: Plan) -> Self {
        let (unit, max_exp) = (V::UNIT, <V::Float as Native>::Format::MAX_EXP);
        let (top, mut error) = (V::splat(V::TOP), V::splat(0));
        let (least_term, least_factor) = (least_term::<V::Float>(), least_factor::<V::Float>());
        // The signs of the terms, for an operation that has terms.
        let mut terms = None;
        let (mut value, declined);
        match op {
            Op::Add | Op::Sub => {
                let b = if op == Op::Sub { b ^ top } else { b };
                (value, terms) = (unit.add(a, b), Some((a, b)));
                declined = if plan.takes_tiny_terms {
                    top.is_zero()
                } else {
                    is_in(a, Band::tiny(least_term)) | is_in(b, Band::tiny(least_term))
                };
                if CAREFUL {
                    let [first, second] = sum_remainders(unit, a, b, value);
                    error = first | second;
                }
            }
            Op::Mul => {
                value = unit.mul(a, b);
                declined = is_in(a, Band::tiny(least_factor)) | is_in(b, Band::tiny(least_factor));
                if CAREFUL {
                    error = unit.sub_product(value, a, b) ^ top;
                }
            }
            Op::Div => {
                let extreme = Band::between(
                    power::<V::Float>(max_exp / 2),
                    power::<V::Float>(least_factor),
                );
                value = unit.div(a, b);
                declined = is_in(a, Band::tiny(least_factor)) | is_in(b, extreme);
                if CAREFUL {
                    error = unit.sub_product(a, value, b) ^ b & top;
                }
            }
            Op::Sqrt => {
                value = unit.sqrt(a);
                declined = is_in(a, Band::tiny(least_term));
                if CAREFUL {
                    error = unit.sub_product(a, value, value);
                }
            }
            Op::MulAdd => {
                (value, terms) = (unit.mul_add(a, b, c), Some((a ^ b, c)));
                declined = is_in(a, Band::tiny(least_factor))
                    | is_in(b, Band::tiny(least_factor))
                    | is_in(c, Band::tiny(least_term))
                    | is_in(c, Band::huge(max_exp - 1));
                if CAREFUL {
                    error = fused_remainder(unit, a, b, c, value);
                }
            }
        }
        // This catches infinite and NaN operands too.
        let declined = declined | is_in(value, Band::huge(max_exp));
        if let Some((first, second)) = terms
            && plan.rounding == Rounding::TowardNegative
        {
            value = V::select(
                value.is_zero(),
                zero_sum(plan.rounding, first, second),
                value,
            );
        }
        Self {
            value,
            error,
            declined,
        }
    }

    /// The results, rounded toward zero.
    #[inline(always)]
    pub fn truncated(&self) -> Answer<V, V> {
        let exact = (self.error + self.error).is_zero();
        let is_too_large = (self.error ^ self.value).right(V::BITS - 1).unless(exact);
        Answer {
            value: self.value - is_too_large,
            exact,
            declined: self.declined,
        }
    }
}

/// The format whose numbers fill the lanes of `V`. It cannot round ties away from zero.
pub struct Whole<V>(PhantomData<V>);

impl<V: Vector> Kernel for Whole<V> {
    type Vector = V;
    type Value = V;

    #[inline(always)]
    unsafe fn load(from: *const u32, count: usize) -> V {
        // SAFETY: these words are the caller's numbers.
        unsafe { V::load(from, count * (V::BITS as usize / 32)) }
    }

    #[inline(always)]
    unsafe fn store(value: V, to: *mut u32, count: usize) {
        // SAFETY: these words are the caller's numbers.
        unsafe { value.store(to, count * (V::BITS as usize / 32)) }
    }

    #[inline(always)]
    fn select(mask: V::Mask, if_true: V, if_false: V) -> V {
        V::select(mask, if_true, if_false)
    }

    #[inline(always)]
    fn compute<const CAREFUL: bool>(op: Op, operands: [V; 3], plan: Plan) -> Answer<V, V> {
        let nearest = Nearest::of::<CAREFUL>(op, operands, plan);
        let Answer {
            value,
            exact,
            declined,
        } = nearest.truncated();
        let value = if plan.rounding == Rounding::NearestEven {
            nearest.value
        } else {
            value + increment(plan.rounding, value, value, V::bit(!exact), 1)
        };
        Answer {
            value,
            exact,
            declined,
        }
    }
}
