//! Operands on which arithmetic goes wrong. Uniform bits almost never give a tie, a cancellation
//! or a result at the end of the range; these aim for them.
//!
//! Where a function takes a `target`, that is where the result will be rounded:
//! `format.target()`, unless the precision or range is reduced or the result has another format.

use num_bigint::BigUint;

use crate::{Format, Layout, Mode, Oracle, Rng, Target, Value};

/// Any encoding: numbers of every size, zeros, infinities, NaNs, and the odd encodings of the
/// extended formats.
pub fn any(rng: &mut Rng, format: Format) -> u128 {
    near(rng, format, format.target())
}

/// As [`any`], and often at a rounding boundary or an end of the range of `target`.
pub fn near(rng: &mut Rng, format: Format, target: Target) -> u128 {
    let exp = exponent(rng, target);
    if rng.one_in(4) {
        let value = boundary(rng, target, exp);
        return nudged(rng, format, &value);
    }
    operand(rng, format, exp)
}

/// Operands to add, subtract or compare.
pub fn sum(rng: &mut Rng, formats: [Format; 2], target: Target) -> [u128; 2] {
    let exp = exponent(rng, target);
    let a = operand(rng, formats[0], exp);
    let b = addend(rng, formats[1], &formats[0].decode(a), exp, target);
    if formats[0] == formats[1] && rng.bool() {
        [b, a]
    } else {
        [a, b]
    }
}

/// Operands to multiply.
pub fn product(rng: &mut Rng, formats: [Format; 2], target: Target) -> [u128; 2] {
    let (exp, a_exp) = (exponent(rng, target), exponent(rng, formats[0].target()));
    let a = operand(rng, formats[0], a_exp);
    let b = match rng.below(4) {
        0 => any(rng, formats[1]),
        1 => {
            let factor = oracle().div(&boundary(rng, target, exp), &formats[0].decode(a));
            nudged(rng, formats[1], &factor)
        }
        _ => operand(rng, formats[1], exp - a_exp),
    };
    [a, b]
}

/// A dividend and a divisor.
pub fn quotient(rng: &mut Rng, formats: [Format; 2], target: Target) -> [u128; 2] {
    let (exp, b_exp) = (exponent(rng, target), exponent(rng, formats[1].target()));
    let b = operand(rng, formats[1], b_exp);
    let a = match rng.below(4) {
        0 => any(rng, formats[0]),
        1 => operand(rng, formats[0], exp + b_exp),
        _ => {
            let dividend = oracle().mul(&boundary(rng, target, exp), &formats[1].decode(b));
            nudged(rng, formats[0], &dividend)
        }
    };
    [a, b]
}

/// A dividend and a divisor for a remainder: the quotient is often close to a multiple of 1/2.
pub fn remainder(rng: &mut Rng, formats: [Format; 2]) -> [u128; 2] {
    let precision = formats[0].precision;
    let max_exp = 2 * precision as i32;
    quotient(
        rng,
        formats,
        Target {
            precision,
            min_exp: 0,
            max_exp,
        },
    )
}

/// An operand for a square root: often the square of a rounding boundary, or next to it.
pub fn square(rng: &mut Rng, format: Format, target: Target) -> u128 {
    let exp = exponent(rng, format.target());
    if rng.bool() {
        let unsigned = if rng.one_in(8) { 0 } else { format.sign_bit() };
        return operand(rng, format, exp) & !unsigned;
    }
    let root = boundary(rng, target, exp / 2);
    nudged(rng, format, &oracle().mul(&root, &root))
}

/// Operands for `a * b + c`. Often `c` cancels the product, or takes it to a rounding boundary.
pub fn fused(rng: &mut Rng, formats: [Format; 3], target: Target) -> [u128; 3] {
    let [a, b] = product(rng, [formats[0], formats[1]], target);
    let product = oracle().mul(&formats[0].decode(a), &formats[1].decode(b));
    let exp = match &product {
        Value::Finite(x) => x.exp() as i32,
        _ => exponent(rng, target),
    };
    [a, b, addend(rng, formats[2], &product, exp, target)]
}

/// An operand to round to an integer: often near a half, or near the limit of an integer type.
pub fn integral(rng: &mut Rng, format: Format) -> u128 {
    let exp = match rng.below(4) {
        0 => return any(rng, format),
        1 => rng.pick(&[0, 31, 32, 63, 64, format.precision as i32]) + rng.range(-2..=0),
        _ => rng.range(-2..=format.precision.max(64) as i32),
    };
    let precision = (exp + 1).clamp(1, 120) as u32;
    let value = boundary(
        rng,
        Target {
            precision,
            ..format.target()
        },
        exp,
    );
    if rng.bool() {
        operand(rng, format, exp)
    } else {
        nudged(rng, format, &value)
    }
}

/// The bits of an integer of `width` bits, of any length and either sign.
pub fn integer(rng: &mut Rng, width: u32) -> u128 {
    let length = rng.range(0..=width as i32) as u32;
    let size = pattern(rng, length);
    (if rng.bool() {
        size.wrapping_neg()
    } else {
        size
    }) & ones(width)
}

/// `count` bits: uniform, or with the long runs that make carries and ties.
pub fn pattern(rng: &mut Rng, count: u32) -> u128 {
    let mut run = || ones(rng.range(0..=count as i32) as u32);
    let (low, other) = (run(), run());
    let bits = match rng.below(12) {
        0 => 0,
        1 => low,
        2 => low ^ other,
        3 => low.wrapping_add(1) | other.wrapping_add(1),
        4 => rng.bits(2),
        5 | 6 => rng.bits(count) & !low,
        7 => rng.bits(count) & !(low ^ other),
        _ => rng.bits(count),
    };
    (if rng.one_in(3) { !bits } else { bits }) & ones(count)
}

/// An exponent. Fast paths end at some multiple of the precision from an end of the range, or from
/// half of it, so those stretches are covered densely.
fn exponent(rng: &mut Rng, target: Target) -> i32 {
    let Target {
        min_exp, max_exp, ..
    } = target;
    let precision = target.precision as i32;
    let end = rng.pick(&[min_exp, max_exp]);
    match rng.below(8) {
        0 => end + rng.range(-2..=2),
        1 => min_exp - rng.range(0..=precision + 1),
        2 => end - end.signum() * rng.range(0..=3 * precision),
        3 => {
            end / rng.range(1..=2) - end.signum() * precision * rng.range(0..=2) + rng.range(-4..=4)
        }
        4 => rng.range(min_exp..=max_exp),
        _ => rng.range(-precision..=precision),
    }
}

/// Mostly a number with exponent `exp`, or as close as the format allows.
fn operand(rng: &mut Rng, format: Format, exp: i32) -> u128 {
    let Target {
        min_exp, max_exp, ..
    } = format.target();
    let negative = rng.bool();
    let sig = format.integer_bit() | pattern(rng, format.precision - 1);
    let biased_exp = exp.clamp(min_exp, max_exp) + format.bias();
    let stored_integer_bit = format.layout != Layout::Interchange;
    let (biased_exp, sig) = match rng.below(48) {
        0 | 1 => (0, 0),
        2 => (format.top_field(), format.integer_bit()),
        3 | 4 => (format.top_field(), sig),
        5 if stored_integer_bit => (0, sig),
        6 if stored_integer_bit => (
            format.top_field(),
            rng.pick(&[0, sig ^ format.integer_bit()]),
        ),
        7 | 8 if stored_integer_bit => (biased_exp, sig >> rng.range(1..=format.precision as i32)),
        _ if exp < min_exp => (0, sig >> exp.abs_diff(min_exp).min(format.precision - 1)),
        _ => (biased_exp, sig),
    };
    format.pack(negative, biased_exp, sig)
}

/// An operand to add to or subtract from `other`, whose exponent is about `exp`.
fn addend(rng: &mut Rng, format: Format, other: &Value, exp: i32, target: Target) -> u128 {
    let precision = format.precision.max(target.precision) as i32;
    let gap = match rng.below(8) {
        0 => return any(rng, format),
        1 => {
            let twin = other.with_sign(rng.bool());
            return nudged(rng, format, &twin);
        }
        2 => {
            let goal = boundary(rng, target, exp).with_sign(other.is_negative());
            let difference = oracle().sub(&goal, other).with_sign(rng.bool());
            return nudged(rng, format, &difference);
        }
        3 | 4 => rng.range(-2..=2),
        5 => rng.pick(&[precision, 2 * precision, 32, 64, 128]) + rng.range(-3..=3),
        _ => rng.range(0..=2 * precision + 4),
    };
    let exp = if rng.bool() { exp - gap } else { exp + gap };
    operand(rng, format, exp)
}

/// A number of `target` with exponent `exp`, or a midpoint between two.
fn boundary(rng: &mut Rng, target: Target, exp: i32) -> Value {
    let lost = (target.min_exp - exp).max(0) as u32;
    let frac_bits = target.precision.saturating_sub(lost);
    let sig = BigUint::from(1 << frac_bits | pattern(rng, frac_bits));
    Value::new(rng.bool(), sig, i64::from(exp) - i64::from(frac_bits))
}

/// The encoding nearest to `value`, or one of its neighbours.
fn nudged(rng: &mut Rng, format: Format, value: &Value) -> u128 {
    let Some(bits) = format.encode(&oracle().round(value, format.target())) else {
        return any(rng, format);
    };
    bits.wrapping_add_signed(rng.pick(&[0, 0, 0, 0, 1, -1, 2, -2])) & ones(format.width())
}

fn oracle() -> Oracle {
    Oracle::new(Mode::NearestEven)
}

fn ones(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}
