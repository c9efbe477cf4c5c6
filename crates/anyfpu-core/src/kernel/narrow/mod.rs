//! Kernels for a CPU with 32-bit registers, where a shift of a whole significand is dear.
//!
//! So significands stay where an interchange format stores them, at the bottom of their word, and
//! what follows the last place has a register of its own. Each word has one precision.

mod product;
mod quotient;
mod root;
mod sum;
#[cfg(test)]
mod tests;

pub use product::product;
pub use quotient::quotient;
pub use root::root;
pub use sum::sum;

use super::{Double, Quad, Single, Width};
use crate::cpu::Cpu;
use crate::host::opaque_limb;
use crate::value::Finite;
use crate::word::Word;
use crate::word::narrow::{high_limb, low_limb};

/// The precision of significands in `W`.
pub const fn precision<W: Word>() -> u32 {
    match W::BITS {
        32 => Single::PRECISION,
        64 => Double::PRECISION,
        _ => Quad::PRECISION,
    }
}

const fn spare<W: Word>() -> u32 {
    W::BITS - precision::<W>()
}

/// A significand whose top bit is set, moved to the bottom of its word.
#[inline(always)]
pub fn lowered<W: Word>(sig: W) -> W {
    sig >> spare::<W>()
}

/// A result, split at its last place.
#[derive(Clone, Copy)]
pub struct Split<W> {
    /// The exponent that the kernel was given, plus what normalising added. It may have any bias.
    pub exp: i32,
    pub sig: W,
    /// The top bit is the one after the last place.
    pub rest: u32,
    /// With the other bits of `rest`, tells whether anything follows that.
    pub lower: u32,
}

impl<W: Word> Split<W> {
    /// `sig` has one bit after its last place, and more follows if `lower` is not zero.
    #[inline(always)]
    fn guarded(exp: i32, sig: W, lower: u32) -> Self {
        Self {
            exp,
            sig: sig >> 1,
            rest: low_limb(sig) << 31,
            lower,
        }
    }

    /// Splits a significand whose top bit is set.
    #[inline(always)]
    pub fn of(exp: i32, sig: W) -> Self {
        Self {
            exp,
            sig: lowered(sig),
            rest: low_limb(sig) << (32 - spare::<W>()),
            lower: 0,
        }
    }

    #[inline(always)]
    pub fn finite(self, sign: bool) -> Finite<W> {
        let guard = W::bit(self.rest >> 31 != 0) << (spare::<W>() - 1);
        let sticky = W::bit(self.rest << 1 | self.lower != 0);
        Finite {
            sign,
            exp: self.exp,
            sig: self.sig << spare::<W>() | guard | sticky,
        }
    }

    /// Whether `sig` has the bit that is so many `places` above the integer bit's.
    #[inline(always)]
    fn reaches(self, places: u32) -> bool {
        (high_limb(self.sig) << (spare::<W>() - places)).top_is_set()
    }

    #[inline(always)]
    fn doubled(self) -> Self {
        Self {
            exp: self.exp - 1,
            sig: self.sig << 1 | W::truncate((self.rest >> 31).into()),
            rest: self.rest << 1,
            ..self
        }
    }

    #[inline(always)]
    fn halved(self) -> Self {
        Self {
            exp: self.exp + 1,
            sig: self.sig >> 1,
            rest: low_limb(self.sig) << 31 | self.rest >> 1 | self.rest & 1,
            ..self
        }
    }
}

#[inline(always)]
fn halves(x: u32) -> (u32, u32) {
    (x >> 16, x & 0xFFFF)
}

impl Cpu {
    /// The whole product.
    #[inline(always)]
    fn mul_wide(self, a: u32, b: u32) -> u64 {
        if self.long_multiply {
            return u64::from(a) * u64::from(b);
        }
        let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
        // Seen through, this becomes a call to a general 64-bit multiplication.
        let middle = a1 * b0 + opaque_limb((a0 * b0) >> 16);
        let carried = a0 * b1 + (middle & 0xFFFF);
        u32::join(
            a1 * b1 + (middle >> 16) + (carried >> 16),
            a.wrapping_mul(b),
        )
    }

    /// The high word of the product, or up to 2 less.
    #[inline(always)]
    fn mul_high(self, a: u32, b: u32) -> u32 {
        if self.long_multiply {
            return a.mul_wide(b).0;
        }
        let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
        a1 * b1 + ((a1 * b0) >> 16) + ((a0 * b1) >> 16)
    }

    /// The low word of the product.
    #[inline(always)]
    fn mul_low<W: Word>(self, a: W, b: W) -> W {
        if self.long_multiply || W::BITS != 64 {
            return a.wrapping_mul(b);
        }
        let (high, low) = u32::split(self.mul_wide(low_limb(a), low_limb(b)));
        let cross = |x: W, y: W| high_limb(x).wrapping_mul(low_limb(y));
        let high = high.wrapping_add(cross(a, b)).wrapping_add(cross(b, a));
        W::truncate(u32::join(high, low).into())
    }
}
