//! Long division in wide digits, each guessed with a reciprocal.

use super::{Split, spare};
use crate::cpu::{Cpu, keep_branch};
use crate::word::Word;
use crate::word::narrow::{any, high_limb, low_limb};

/// `2^8 / d` at the middles of equal intervals of [1, 2).
static SEEDS: [u8; 128] = {
    let mut table = [0; 128];
    let mut entry = 0;
    while entry < table.len() {
        table[entry] = ((1 << 17) / (257 + 2 * entry)).div_ceil(2) as u8;
        entry += 1;
    }
    table
};

/// `2^16 / d`, low by less than 2^-13.8 of it, for any `d` whose first 24 bits are `leading`.
#[inline(always)]
pub(super) fn short_reciprocal(leading: u32, cpu: Cpu) -> u32 {
    if cpu.divide {
        return (u32::MAX >> 1) / ((leading >> 8) + 1);
    }
    // Newton's step ends below the true value from either side.
    let seed = u32::from(SEEDS[(leading >> 16) as usize % SEEDS.len()]);
    ((!(leading * seed + seed) >> 8) * seed) >> 15
}

/// `2^32 / d`, low by less than 2^-27 of it, for any `d` whose first 32 bits are `leading`.
#[inline(always)]
pub(super) fn long_reciprocal(leading: u32, cpu: Cpu) -> u32 {
    let short = short_reciprocal(leading >> 8, cpu);
    // `1 - d * short`, scaled by 2^45. It is small, so the low bits of the product are enough.
    let shortfall = (!(leading >> 2)).wrapping_mul(short);
    (short << 16) + (((shortfall >> 16) * short) >> 13)
}

/// The next `bits` of the quotient, or a little less.
#[inline(always)]
fn guess<W: Word>(rest: W, reciprocal: u32, bits: u32, cpu: Cpu) -> u32 {
    if W::BITS == 32 {
        // It is low by less than 2, so `rest` stays below 2^25.
        return ((low_limb(rest) >> 9) * reciprocal) >> (30 - bits);
    }
    // It is low by less than 8, so `rest` has at most three bits more than the divisor.
    cpu.mul_high(high_limb(rest << (spare::<W>() - 3)), reciprocal) >> (28 - bits)
}

/// `a / b`.
#[inline(always)]
pub fn quotient<W: Word>(mut exp: i32, a: W, b: W, cpu: Cpu) -> Split<W> {
    let mut rest = a;
    if a < b {
        keep_branch();
        (rest, exp) = (a << 1, exp - 1);
    }
    let reciprocal = match W::BITS {
        32 => short_reciprocal(low_limb(b), cpu),
        _ => long_reciprocal(high_limb(b << spare::<W>()), cpu),
    };
    let mut quotient = W::ZERO;
    macro_rules! steps {
        ($($bits:literal),*) => {{$(
            let digit = W::truncate(guess(rest, reciprocal, $bits, cpu).into());
            rest = (rest << $bits).wrapping_sub(cpu.mul_low(digit, b));
            quotient = (quotient << $bits).wrapping_add(digit);
        )*}};
    }
    // These add up to the precision. The compiler would not unroll a loop.
    match W::BITS {
        32 => steps!(12, 12),
        64 => steps!(27, 26),
        _ => steps!(23, 23, 23, 22, 22),
    }
    while rest >= b {
        keep_branch();
        (quotient, rest) = (quotient.wrapping_add(W::ONE), rest.wrapping_sub(b));
    }
    Split::guarded(exp, quotient, any(rest))
}
