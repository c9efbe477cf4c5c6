//! Sines, cosines and angles, each to within 2^-90 of itself.

use core::hint::select_unpredictable;

use super::approx::{Approx, high, mul_high, negate_if, select};
use super::tables::{ANGLES, ATAN, COS, PI, SIN, SINES};
use crate::number::Finite;
use crate::wide::two_over_pi;

/// An angle as `steps` 1024ths of a turn, plus a rest of at most half a step.
pub struct Reduced {
    steps: u32,
    sin_rest: Approx,
    /// In units of 2^-127.
    cos_rest: u128,
}

impl Reduced {
    /// Declines an angle within 2^-96 turns of a step. Otherwise the rest is good to 2^-95.
    #[inline(always)]
    pub fn new(x: Finite) -> Option<Self> {
        let (steps, rest) = match x.exp {
            ..-9 => (0, x.into()),
            _ => Self::split(x)?,
        };
        let size = rest.fixed(128 + 8);
        let square = mul_high(size, size);
        Some(Self {
            steps,
            sin_rest: rest.times_fixed(SIN.at(square, true)),
            cos_rest: COS.at(square, true),
        })
    }

    #[inline(always)]
    fn split(x: Finite) -> Option<(u32, Approx)> {
        // The fraction of a turn, to within 2^-191.
        let (mut turns, mut carry) = (two_over_pi::<4>(x.exp - 65), 0);
        for limb in &mut turns {
            (*limb, carry) = limb.carrying_mul(x.sig, carry);
        }
        let top = u128::from(turns[3]) << 64 | u128::from(turns[2]);
        let steps = (turns[3].wrapping_add(1 << 53) >> 54) as u32;
        // The rest in turns, to 2^-138; and if that leaves under 98 bits, from lower bits.
        let below = |skipped: u32| {
            let bits = top << skipped | u128::from(turns[1]) >> (64 - skipped);
            Approx::from_signed(bits, 128 + skipped as i32)
        };
        let mut rest = below(10);
        if rest.exp < -40 {
            rest = below(38);
            if rest.exp < -68 {
                rest = Some(below(64)).filter(|rest| rest.exp >= -96)?;
            }
        }
        let steps = negate_if(steps.into(), x.negative) as u32;
        Some((steps, rest * PI.scaled(1).with_sign(x.negative)))
    }

    /// The sine of this angle plus so many `right_angles`.
    ///
    /// The series err by 2^-95 each, and the sum is at least a third of its terms' magnitudes.
    #[inline(always)]
    pub fn sin_after(&self, right_angles: u32) -> Approx {
        let steps = self.steps.wrapping_add(256 * right_angles);
        let (negative, falling) = (steps & 512 != 0, steps & 256 != 0);
        let within = steps as usize % 256;
        if within == 0 && !falling {
            return self.sin_rest.with_sign(self.sin_rest.negative != negative);
        }
        let index = select_unpredictable(falling, 256 - within, within);
        let main = mul_high(SINES[index], self.cos_rest);
        let slope = mul_high(SINES[256 - index], self.sin_rest.fixed(127));
        let slope = negate_if(slope, self.sin_rest.negative != falling);
        Approx::from_fixed(negative, main.wrapping_add(slope), 126)
    }
}

/// The angle of the point (`x`, `y`). The series errs by 2^-93 of a term no larger than the result.
#[inline(always)]
pub fn angle(y: Approx, x: Approx) -> Approx {
    let (short, long, steep) = Approx::ordered(y, x);
    // Turn the point back by the tabled angle whose tangent is nearest to its own.
    let (rise, run) = (short.fixed(117 - long.exp), long.sig >> 10);
    let index = (high(rise) * 512 / high(run)).div_ceil(2);
    let tangent = if index == 0 {
        (short / long).with_sign(false)
    } else {
        let index = u128::from(index);
        Approx::from_signed((256 * rise).wrapping_sub(index * run), 0)
            / Approx::from_fixed(false, 256 * run + index * rise, 0)
    };
    let size = tangent.fixed(128 + 8);
    let rest = tangent.times_fixed(ATAN.at(mul_high(size, size), true));
    if index == 0 && !steep && !x.negative {
        return rest.with_sign(y.negative);
    }
    let acute = ANGLES[index as usize].wrapping_add(negate_if(rest.fixed(126), rest.negative));
    let behind = select(x.negative, PI.sig, 0);
    let axis = select(steep, PI.sig >> 1, behind);
    let angle = axis.wrapping_add(negate_if(acute, steep != x.negative));
    Approx::from_fixed(y.negative, angle, 126)
}

/// `√(1 - x^2)` for `|x| < 1`.
#[inline(always)]
pub fn other_side(x: Approx) -> Approx {
    ((Approx::ONE + x) * (Approx::ONE + -x)).sqrt()
}
