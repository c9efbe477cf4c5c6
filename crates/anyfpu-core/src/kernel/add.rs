//! Addition.

use core::hint::select_unpredictable;

use crate::value::Finite;
use crate::word::Accumulator;

/// `big + small`, where `big` has at least the magnitude of `small`. `None` if they cancel.
///
/// The two lowest bits of each must be clear. Bits are then lost only across a gap of two or more,
/// where the sum moves left by two places at most, so the sticky bit stays among the spare ones.
#[inline(always)]
pub fn add_ordered<W: Accumulator>(big: Finite<W>, small: Finite<W>) -> Option<Finite<W>> {
    align_and_add(big, small, W::shr_sticky_near)
}

#[inline(always)]
fn align_and_add<W: Accumulator>(
    big: Finite<W>,
    small: Finite<W>,
    shift: impl FnOnce(W, u32) -> W,
) -> Option<Finite<W>> {
    // Halving both leaves room for a carry.
    let aligned = shift(small.sig, (big.exp - small.exp) as u32 + 1);
    let sum = big.sig.halve().add_or_sub(aligned, big.sign != small.sign);
    Finite::normalised(big.sign, big.exp + 1, sum)
}

/// `a + b`. `None` if they cancel.
#[inline(always)]
pub fn add<W: Accumulator>(a: Finite<W>, b: Finite<W>) -> Option<Finite<W>> {
    let swap = a.is_smaller(b);
    let choose = |x: Finite<W>, y: Finite<W>| Finite {
        sign: select_unpredictable(swap, y.sign, x.sign),
        exp: select_unpredictable(swap, y.exp, x.exp),
        sig: W::select(swap, y.sig, x.sig),
    };
    // A product is often far from its addend.
    align_and_add(choose(a, b), choose(b, a), W::shr_sticky)
}
