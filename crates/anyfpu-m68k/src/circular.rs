//! The 68040's sine, cosine and tangent, whose period comes from a 66-bit pi.
//!
//! Motorola's vectors show the package to take an exact remainder, however large the angle.

use anyfpu_core::{F80M, Float, Rounding, Unrounded, UnroundedParts};
use anyfpu_math::{Unary, cot};

use crate::compute::{BIAS, ChipEnv, environment};

/// The package's pi/2, in units of `2^UNIT`. It is odd, so it divides no extended.
const RIGHT_ANGLE: u128 = 0x3_243F_6A88_85A3_08D3;
const UNIT: i32 = -65;
const TURN: u128 = 4 * RIGHT_ANGLE;

/// So many right angles, and a rest of at most half of one.
#[derive(Clone, Copy)]
pub struct Angle {
    right_angles: u8,
    rest: F80M,
}

impl Angle {
    /// `None` unless `x` is finite and more than half a right angle.
    pub fn reduce(x: F80M) -> Option<Self> {
        let exp = i32::from(x.abs().sign_exp) - i32::from(BIAS);
        let mut shift = u32::try_from(exp - 63 - UNIT)
            .ok()
            .filter(|_| x.is_finite())?;
        let (mut units, mut is_small) = (u128::from(x.sig), true);
        while shift > 0 {
            let step = shift.min(TURN.leading_zeros());
            (units, shift) = (units << step, shift - step);
            is_small &= units <= RIGHT_ANGLE / 2;
            units %= TURN;
        }
        if is_small {
            return None;
        }
        let count = (units + RIGHT_ANGLE / 2) / RIGHT_ANGLE;
        let nearest = count * RIGHT_ANGLE;
        let rest = Unrounded::from_parts(UnroundedParts {
            negative: (units < nearest) != x.is_sign_negative(),
            exp: 127 + UNIT,
            sig: units.abs_diff(nearest),
            sticky: false,
        });
        Some(Self {
            right_angles: match x.is_sign_negative() {
                true => (count as u8).wrapping_neg(),
                false => count as u8,
            },
            rest: rest.round(&mut environment(Rounding::NearestEven)),
        })
    }

    pub fn sin(self, env: &mut ChipEnv) -> F80M {
        match self.right_angles % 4 {
            0 => Unary::Sin.apply(self.rest, env),
            1 => Unary::Cos.apply(self.rest, env),
            2 => Unary::Sin.apply(self.rest.neg(), env),
            _ => minus_cos(self.rest, env),
        }
    }

    pub fn cos(self, env: &mut ChipEnv) -> F80M {
        let right_angles = self.right_angles.wrapping_add(1);
        Self {
            right_angles,
            ..self
        }
        .sin(env)
    }

    pub fn tan(self, env: &mut ChipEnv) -> F80M {
        match self.right_angles % 2 {
            0 => Unary::Tan.apply(self.rest, env),
            _ => cot(self.rest.neg(), env),
        }
    }
}

/// The sign changes after the rounding, so that goes the other way.
fn minus_cos(x: F80M, env: &mut ChipEnv) -> F80M {
    let rounding = env.rounding;
    env.rounding = match rounding {
        Rounding::TowardNegative => Rounding::TowardPositive,
        Rounding::TowardPositive => Rounding::TowardNegative,
        symmetric => symmetric,
    };
    let cos: F80M = Unary::Cos.apply(x, env);
    env.rounding = rounding;
    cos.neg()
}
