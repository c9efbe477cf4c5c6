//! The exact results that programs often ask for, such as `log2(8)` and `pow(10, 3)`.
//!
//! An estimate can never settle these. The wide stage can, but takes far longer.

use anyfpu_core::UnroundedParts;

use crate::number::Finite;
use crate::{Binary, Unary};

/// `magnitude * 2^scale`.
fn number(negative: bool, magnitude: u128, scale: i32) -> UnroundedParts {
    UnroundedParts {
        negative,
        exp: scale + 127,
        sig: magnitude,
        sticky: false,
    }
}

/// `(odd * 2^scale)^y`, if that has at most 128 bits and `y` is short.
fn power((mut odd, mut scale): (u64, i32), y: Finite) -> Option<UnroundedParts> {
    let (count, y_scale) = y.odd_and_scale();
    if y.exp >= 16 || count >= 1 << 16 || y_scale < -16 || (y.negative && odd != 1) {
        return None;
    }
    for _ in y_scale..0 {
        let root = odd.isqrt();
        if root * root != odd || scale % 2 != 0 {
            return None;
        }
        (odd, scale) = (root, scale / 2);
    }
    let count = (count as u32) << y_scale.max(0);
    let scale = if y.negative { -scale } else { scale } * count as i32;
    Some(number(false, u128::from(odd).checked_pow(count)?, scale))
}

/// `function(x)`, if it is one of those results.
pub fn unary(function: Unary, x: Finite) -> Option<UnroundedParts> {
    let integer = |n: i32| Some(number(n < 0, n.unsigned_abs().into(), 0));
    match (function, x.odd_and_scale()) {
        (Unary::Exp2, _) => power((1, 1), x),
        (Unary::Exp10, _) => power((5, 1), x),
        (Unary::Log2, (1, n)) => integer(n),
        (Unary::Log10, _) => integer(x.power_of_ten()?),
        _ => None,
    }
}

/// `function(a, b)`, if it is one of those results.
pub fn binary(function: Binary, a: Finite, b: Finite) -> Option<UnroundedParts> {
    match function {
        Binary::Pow => Some(UnroundedParts {
            negative: a.negative && b.is_odd_integer(),
            ..power(a.odd_and_scale(), b)?
        }),
        _ => None,
    }
}
