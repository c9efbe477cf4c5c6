//! Short power series in fixed point.

use super::approx::{high, mul_high, negate_if, widening};

/// The first terms of a series with positive coefficients, each at the greatest argument.
///
/// The table generator bounds the error of [`at`](Self::at): the terms left out, the cut
/// coefficients and the cut products.
pub struct Series<const HEAD: usize, const TAIL: usize> {
    /// The terms that need 128 bits, in units of 2^-127.
    pub head: [u128; HEAD],
    /// The next terms, in units of `2^-(64 + tail_shift)`.
    pub tail: [u64; TAIL],
    pub tail_shift: u32,
}

impl<const HEAD: usize, const TAIL: usize> Series<HEAD, TAIL> {
    /// The sum, in units of 2^-127, where the argument is `size / 2^128` of the greatest.
    #[inline(always)]
    pub fn at(&self, size: u128, negative: bool) -> u128 {
        // The head, the even and odd halves of the tail, and the power that joins them are four
        // chains of products that run side by side.
        let times = |a: u64, b: u64| high(widening(a, b));
        let square = times(high(size), high(size));
        let half = |first: usize| {
            let last = TAIL - 1 - (TAIL - 1 - first) % 2;
            let (mut sum, mut index) = (self.tail[last], last);
            while index > first {
                index -= 2;
                sum = self.tail[index] + times(sum, square);
            }
            sum
        };
        let odd = negate_if(times(half(1), high(size)).into(), negative) as u64;
        let power = (2..HEAD).fold(square, |power, _| times(power, high(size)));
        let tail = u128::from(times(half(0).wrapping_add(odd), power)) << (63 - self.tail_shift);

        let mut sum = self.head[HEAD - 1];
        for &term in self.head[..HEAD - 1].iter().rev() {
            sum = term.wrapping_add(negate_if(mul_high(sum, size), negative));
        }
        sum.wrapping_add(negate_if(tail, negative && HEAD % 2 == 1))
    }
}
