//! Square root in two digits, each guessed with a reciprocal root. The radicand `x` is in [1, 4).

use crate::cpu::Cpu;
use crate::word::Word;

/// `2^8 / sqrt(x)` at the middles of intervals of width 1/64.
static SEEDS: [u8; 192] = {
    let mut table = [0; 192];
    let mut entry = 0;
    while entry < table.len() {
        table[entry] = ((1 << 25) / (129 + 2 * entry)).isqrt().div_ceil(2) as u8;
        entry += 1;
    }
    table
};

/// `2^16 / sqrt(x)`, low by less than 2^-13.3 of it. `x` is scaled by 2^30, and may go on.
#[inline(always)]
pub(super) fn short_reciprocal(x: u32) -> u32 {
    let seed = u32::from(SEEDS[((x >> 24) as usize).wrapping_sub(64).min(SEEDS.len() - 1)]);
    // Newton's step, `seed * (3 - x * seed^2) / 2`, ends below the true value from either side.
    let square = ((((x >> 8) + 1) * seed) >> 8) * seed + seed;
    ((((3 << 30) - square) >> 9) * seed) >> 14
}

/// `2^32 / sqrt(x)`, low by less than 2^-25.9 of it.
#[inline(always)]
pub(super) fn long_reciprocal(x: u32, cpu: Cpu) -> u32 {
    let short = short_reciprocal(x);
    // `1 - x * short^2`, scaled by 2^30, less what the truncations may have added.
    let shortfall = ((1 << 30) - cpu.mul_high(x, short * short)).saturating_sub(4);
    (short << 16) + (((shortfall >> 2) * short) >> 13)
}

/// The significand of the root of `sig`, or of twice that if `doubled`. Both have their top bit set.
#[inline(always)]
pub fn root<W: Word>(sig: W, doubled: bool, cpu: Cpu) -> W {
    let x = if doubled { sig } else { sig >> 1 };
    if W::BITS == 32 {
        single(x.realign()).realign()
    } else {
        double(x.realign(), cpu).realign()
    }
}

/// `x` is scaled by 2^30.
#[inline(always)]
fn single(x: u32) -> u32 {
    let reciprocal = short_reciprocal(x);
    // With 12 bits after the point, this is low by less than 3, which leaves less than 2^16.
    let high = ((x >> 16) * reciprocal) >> 18;
    let low = (((x >> 6) - high * high) * reciprocal) >> 17;
    let mut root = (high << 12) + low;
    let mut rest = (x << 18).wrapping_sub(root.wrapping_mul(root));
    while rest > 2 * root {
        (root, rest) = (root + 1, rest - 2 * root - 1);
    }
    root << 7 | u32::from(rest != 0)
}

/// `x` is scaled by 2^62.
#[inline(always)]
fn double(x: u64, cpu: Cpu) -> u64 {
    let leading = u32::split(x).0;
    let reciprocal = long_reciprocal(leading, cpu);
    // With 27 bits after the point, this is low by less than 6, which leaves less than 2^32.
    let high = cpu.mul_high(leading, reciprocal) >> 3;
    let rest = ((x >> 8) as u32).wrapping_sub(high.wrapping_mul(high));
    let mut root = (u64::from(high) << 26) + u64::from(cpu.mul_high(rest, reciprocal) >> 2);
    let mut rest = (x << 44).wrapping_sub(cpu.mul_low(root, root));
    while rest > 2 * root {
        (root, rest) = (root + 1, rest - 2 * root - 1);
    }
    root << 10 | u64::from(rest != 0)
}
