//! Results as close to a rounding boundary as their operands allow: about 2^-precision of a last
//! place away. Chance does not find these, so they are solved for, modulo a power of two.

use anyfpu_core::{F32, F64, F80, F128};
use testkit::{Format, Rng, operands};

use crate::common::{Described, Op, Subject, any_env, cases};
use crate::model::check;

fn low_bits(x: u128, count: u32) -> u128 {
    x & ((1 << count) - 1)
}

/// An odd number of exactly `count` bits.
fn odd(rng: &mut Rng, count: u32) -> u128 {
    1 << (count - 1) | operands::pattern(rng, count) | 1
}

/// `residue / odd` modulo 2^128, by Newton's method.
fn over(residue: i32, odd: u128) -> u128 {
    let step = |x: u128, _| x.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(x)));
    (0..7).fold(1, step).wrapping_mul(residue as u128)
}

/// The integer nearest `a * b / 2^shift`.
fn scaled_product(a: u128, b: u128, shift: u32) -> u128 {
    let (low, high) = a.carrying_mul(b, 1 << (shift - 1));
    high << (128 - shift) | low >> shift
}

/// The number with the bits of `integer` and the exponent `exp`.
fn number(format: Format, negative: bool, exp: i32, integer: u128) -> u128 {
    let sig = (integer.max(1) << integer.max(1).leading_zeros()) >> (128 - format.precision);
    format.pack(negative, exp + format.bias(), sig)
}

/// An ordinary exponent, or one about where a product's last bits leave the normal range.
fn exponent(rng: &mut Rng, format: Format) -> i32 {
    let edge = format.target().min_exp / 2 + format.precision as i32;
    rng.pick(&[0, edge]) + rng.range(-3..=3)
}

fn hardest(rng: &mut Rng, format: Format, op: Op) -> [u128; 3] {
    let precision = format.precision;
    let [a_exp, b_exp] = [(); 2].map(|()| exponent(rng, format));
    let (residue, b) = (rng.range(-8..=8), odd(rng, precision));
    let a = match op {
        // `halves * b` is within `residue` of `a * 2^(precision + 1)`.
        Op::Div => scaled_product(low_bits(over(residue, b), precision + 1), b, precision + 1),
        // An odd square is 1 modulo 8. Each further bit of the root settles one of the square.
        Op::Sqrt => {
            let (bits, wanted) = (precision + rng.u32() % 2, (8 * residue + 1) as u128);
            let lift = |root: u128, bit: u32| {
                root | ((root.wrapping_mul(root) ^ wanted) & 2u128 << bit) >> 1
            };
            let root = (2..bits).fold(rng.pick(&[1, 3]), lift) | 1 << (bits - 1);
            let square = scaled_product(root, root, bits - 1);
            let exp = 2 * a_exp + (square.ilog2() + bits - 1) as i32 % 2;
            return [number(format, false, exp, square), 0, 0];
        }
        // The product's low half is within `residue` of a multiple of half a place.
        _ => low_bits(over(residue, b), precision - 1) | 1 << (precision - 1),
    };
    let c_exp = (a_exp + b_exp + rng.range(-3..=3)).max(format.target().min_exp);
    [(a_exp, a), (b_exp, b), (c_exp, odd(rng, precision))]
        .map(|(exp, integer)| number(format, rng.bool(), exp, integer))
}

fn rounds_correctly<F: Described>() {
    let (subject, rng) = (Subject::arithmetic::<F>(), &mut Rng::new(1));
    for op in [Op::Mul, Op::Div, Op::Sqrt, Op::MulAdd] {
        for _ in 0..cases(10_000) {
            check(&subject, op, hardest(rng, F::FORMAT, op), any_env(rng));
        }
    }
}

#[test]
fn results_next_to_a_boundary() {
    rounds_correctly::<F32>();
    rounds_correctly::<F64>();
    rounds_correctly::<F80>();
    rounds_correctly::<F128>();
}
