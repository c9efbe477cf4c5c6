//! Division and remainders.

use super::Width;
use crate::host::div_wide;
use crate::value::Finite;
use crate::word::{Accumulator, Word};

/// `a / b`.
#[inline(always)]
pub fn div<K: Width>(a: Finite<K::Word>, b: Finite<K::Word>) -> Finite<K::Word> {
    // Doubling a dividend that is below the divisor puts every quotient in [1, 2).
    let below = a.sig < b.sig;
    let sig = if K::Word::BITS == 32 {
        let (dividend, divisor) = (
            (a.sig.into() as u64) << (31 + u32::from(below)),
            b.sig.into() as u64 | 1 << 31,
        );
        K::Word::truncate((dividend / divisor).into()) | K::Word::bit(dividend % divisor != 0)
    } else if K::PRECISION <= 64 {
        let (dividend, divisor): (u64, u64) = (a.sig.realign(), b.sig.realign());
        let (high, low) = (
            u64::select(below, dividend, dividend >> 1),
            u64::select(below, 0, dividend << 63),
        );
        let (quotient, rest) = div_wide(high, low, divisor);
        let guard = K::PRECISION == 64 && rest > divisor - rest;
        u64::join(quotient, u64::from(guard) << 63 | u64::from(rest != 0)).realign()
    } else {
        let divisor = LongDivisor::new(b.sig.into() >> K::SPARE);
        let dividend = a.sig.into() >> K::SPARE;
        let (high, rest) = divisor.digit(u128::select(below, dividend << 1, dividend), DIGIT_BITS);
        let (low, rest) = divisor.digit(rest, DIGIT_BITS);
        let (extra, rest) = divisor.reduce(rest);
        let quotient = (u128::from(high) << DIGIT_BITS) + u128::from(low + extra);
        K::Word::truncate(quotient << (127 - 2 * DIGIT_BITS) | u128::from(rest != 0))
    };
    Finite {
        sign: a.sign != b.sign,
        exp: a.exp - b.exp - i32::from(below),
        sig,
    }
}

/// Divides `a * 2^gap` by `b`, both significands moved to the bottom of the word. Returns the low
/// 64 bits of the quotient, and the remainder.
#[inline(always)]
pub fn div_rem<K: Width>(a: K::Word, b: K::Word, mut gap: u32) -> (u64, K::Word) {
    let (a, b): (u128, u128) = (a.into(), b.into());
    if K::PRECISION <= 64 {
        let (mut quotient, mut rest) = (0, a as u64);
        loop {
            // `rest` is below `2 * b`, so the digit fits.
            let bits = gap.min(63);
            let digit;
            (digit, rest) = div_wide(rest >> 1 >> (63 - bits), rest << bits, b as u64);
            (quotient, gap) = (quotient << bits | digit, gap - bits);
            if gap == 0 {
                return (quotient, K::Word::truncate(rest.into()));
            }
        }
    }
    let (divisor, mut quotient, mut rest) = (LongDivisor::new(b), 0u64, a);
    while gap != 0 {
        let bits = gap.min(DIGIT_BITS);
        let digit;
        (digit, rest) = divisor.digit(rest, bits);
        (quotient, gap) = ((quotient << bits).wrapping_add(digit), gap - bits);
    }
    let (extra, rest) = divisor.reduce(rest);
    (quotient.wrapping_add(extra), K::Word::truncate(rest))
}

/// The most quotient bits that one step of a [`LongDivisor`] yields.
const DIGIT_BITS: u32 = 57;

/// A 113-bit divisor, with a reciprocal that turns each step of long division into products.
#[derive(Clone, Copy)]
struct LongDivisor {
    divisor: u128,
    /// Below `2^176 / divisor`, by less than 4.
    reciprocal: u64,
}

impl LongDivisor {
    #[inline(always)]
    fn new(divisor: u128) -> Self {
        // Dropping the divisor's low 49 bits raises the reciprocal by less than 2.
        let (reciprocal, _) = div_wide(u64::MAX >> 1, u64::MAX, (divisor >> 49) as u64 | 1 << 63);
        Self {
            divisor,
            reciprocal: reciprocal - 2,
        }
    }

    /// Divides `rest * 2^bits`, for a `rest` below twice the divisor.
    ///
    /// The digit is below 2^58 and its estimate is low by under 2^-61 of that, plus 1/32 for the
    /// dropped bits of `rest`, plus 1 for the floor. So the new rest is below twice the divisor too.
    #[inline(always)]
    fn digit(self, rest: u128, bits: u32) -> (u64, u128) {
        let digit = ((rest >> 50) as u64).mul_wide(self.reciprocal).0 >> (62 - bits);
        (
            digit,
            (rest << (bits % 64)).wrapping_sub(self.divisor.wrapping_mul(digit.into())),
        )
    }

    /// Brings a `rest` below twice the divisor under the divisor, and says what the quotient gains.
    #[inline(always)]
    fn reduce(self, rest: u128) -> (u64, u128) {
        let (reduced, was_below) = rest.overflowing_sub(self.divisor);
        (
            u64::from(!was_below),
            u128::select(was_below, rest, reduced),
        )
    }
}
