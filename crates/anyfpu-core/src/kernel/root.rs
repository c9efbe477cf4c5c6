//! Square root: a table, Newton's steps on the reciprocal root, then an exact remainder.
//!
//! The radicand `x` is in [1, 4). Every estimate stays below the true value, so that no error
//! changes sign and one correction at the end is enough.

use super::Width;
use crate::value::Finite;
use crate::word::{Accumulator, Word};

const INTERVAL_BITS: u32 = 7;
const INTERVALS: usize = 1 << INTERVAL_BITS;

/// `2^32 / sqrt(x)` at the ends of equal intervals of [1, 2] and of [2, 4].
///
/// A chord lies above the curve by at most `3/32 * INTERVALS^-2 = 2^-17.41` of its value. Each
/// entry is lowered by `2^-17.35`, so that interpolation errs low, by less than `2^-17.3`.
static RECIPROCAL_ROOTS: [[u32; INTERVALS + 1]; 2] = {
    let mut table = [[0; INTERVALS + 1]; 2];
    let mut entry = 0;
    while entry < 2 * (INTERVALS + 1) {
        let (binade, index) = (entry / (INTERVALS + 1), entry % (INTERVALS + 1));
        let exact = ((1 << (64 + INTERVAL_BITS)) / ((INTERVALS + index) << binade) as u128).isqrt();
        table[binade][index] = (exact - exact / 167_000) as u32;
        entry += 1;
    }
    table
};

#[inline(always)]
fn mul_high(a: u64, b: u64) -> u64 {
    a.mul_wide(b).0
}

/// `2^64 / sqrt(x)` to 17.3 bits, from the significand and whether `x` is twice that.
#[inline(always)]
fn seed(sig: u64, doubled: bool) -> u64 {
    let row = &RECIPROCAL_ROOTS[usize::from(doubled)];
    let index = (sig >> (63 - INTERVAL_BITS)) as usize % INTERVALS;
    let along = u64::from((sig >> (31 - INTERVAL_BITS)) as u32);
    (u64::from(row[index]) << 32) - u64::from(row[index] - row[index + 1]) * along
}

/// Takes the relative error `e` of `reciprocal` to `1.5 * e^2 + 2^-59`. `x` is scaled by 2^62.
#[inline(always)]
fn refine(reciprocal: u64, x: u64) -> u64 {
    let shortfall = (1 << 62) - mul_high(mul_high(x, reciprocal), reciprocal);
    // Three truncations overstate the shortfall by a unit each, and the result by two each.
    reciprocal - 8 + mul_high(reciprocal, shortfall << 1)
}

/// The square root of the magnitude of `a`.
#[inline(always)]
pub fn sqrt<K: Width>(a: Finite<K::Word>) -> Finite<K::Word> {
    let doubled = a.exp & 1 != 0;
    // `x`, with two bits before the point.
    let radicand = K::Word::select(doubled, a.sig, a.sig >> 1);
    let wide: u128 = radicand.realign();
    let x = (wide >> 64) as u64;

    // The last step doubles the good bits: 17 serve a single, 34 up to an extended, 58 a quad.
    let mut reciprocal = seed((a.sig.realign::<u128>() >> 64) as u64, doubled);
    let mut good_bits = 17;
    while 2 * good_bits < K::PRECISION + 2 {
        reciprocal = refine(reciprocal, x);
        good_bits = (2 * good_bits).min(58);
    }

    // root += (x - root^2) / (2 sqrt x). The residue is scaled by 2^124, and is below
    // 2^(127 - good_bits); the step comes out scaled by 2^(125 - dropped).
    let rough = mul_high(x, reciprocal);
    let dropped = 64 - good_bits;
    let residue = (wide >> 2) - u128::from(rough) * u128::from(rough);
    let step = mul_high((residue >> dropped) as u64, reciprocal);
    let estimate = if K::PRECISION < 63 {
        u128::from((rough + (step >> (63 - dropped))) >> (63 - K::PRECISION))
    } else {
        (u128::from(rough) << (K::PRECISION - 63))
            + u128::from(step >> (126 - dropped - K::PRECISION))
    };
    // The mask changes nothing, but tells the compiler how wide the products are.
    let root = K::Word::truncate(estimate & u128::MAX >> (128 - K::PRECISION));

    // `root` is the floor of the root or one less. The remainder is small, so wrapping is harmless.
    let rest = (radicand << (K::PRECISION - K::SPARE)).wrapping_sub(root.wrapping_mul(root));
    let to_next_square = root << 1 | K::Word::ONE;
    let was_low = rest >= to_next_square;
    let rest = K::Word::select(was_low, rest.wrapping_sub(to_next_square), rest);
    let root = root.wrapping_add(K::Word::bit(was_low));
    let guard = K::Word::bit(rest > root) << (K::SPARE - 1);
    Finite {
        sign: false,
        exp: a.exp >> 1,
        sig: root << K::SPARE | guard | K::Word::bit(rest != K::Word::ZERO),
    }
}
