//! Short power series in fixed point.

use super::approx::{high, mul_high, negate_if, widening};

/// The first terms of a series with positive coefficients, each at the greatest argument.
///
/// The table generator bounds the error of [`at`](Self::at): the terms left out, the cut
/// coefficients and the cut products.
pub struct Series<const HEAD: usize, const TAIL: usize> {
    /// The terms that need 128 bits, in units of 2^-127.
    pub head: [u128; HEAD],
    /// The next terms, in units of `2^-(63 + tail_shift)`.
    pub tail: [u64; TAIL],
    pub tail_shift: u32,
}

impl<const HEAD: usize, const TAIL: usize> Series<HEAD, TAIL> {
    /// The sum, in units of 2^-127, where the argument is `size / 2^128` of the greatest.
    #[inline(always)]
    pub fn at(&self, size: u128, negative: bool) -> u128 {
        let mut short = self.tail[TAIL - 1];
        for &term in self.tail[..TAIL - 1].iter().rev() {
            let rest = widening(short, high(size)) >> 64;
            short = term.wrapping_add(negate_if(rest, negative) as u64);
        }
        let rest = widening(short, high(size)) >> self.tail_shift;
        let mut sum = self.head[HEAD - 1].wrapping_add(negate_if(rest, negative));
        for &term in self.head[..HEAD - 1].iter().rev() {
            sum = term.wrapping_add(negate_if(mul_high(sum, size), negative));
        }
        sum
    }
}
