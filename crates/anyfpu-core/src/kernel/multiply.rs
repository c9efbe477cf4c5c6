//! Multiplication, alone and fused with an addition.

use core::hint::cold_path;

use super::{add, narrow};
use crate::cpu::{Cpu, NARROW};
use crate::value::Finite;
use crate::word::Word;

/// `a * b`.
#[inline(always)]
pub fn mul<W: Word>(a: Finite<W>, b: Finite<W>) -> Finite<W> {
    if const { NARROW && W::BITS <= 64 } {
        let (x, y) = (narrow::lowered(a.sig), narrow::lowered(b.sig));
        return narrow::product(a.exp + b.exp, x, y, Cpu::TARGET).finite(a.sign != b.sign);
    }
    let (high, low) = a.sig.mul_wide(b.sig);
    let (high, reached_two) = high.fill_top();
    Finite {
        sign: a.sign != b.sign,
        exp: a.exp + b.exp + i32::from(reached_two),
        // The top bit of `low` may belong in the last place, but that only has to be sticky.
        sig: high | W::bit(low != W::ZERO),
    }
}

/// `a * b + c`, in a double word, which holds the whole product. `None` if they cancel.
#[inline(always)]
pub fn mul_add<W: Word>(a: Finite<W>, b: Finite<W>, c: Finite<W>) -> Option<Finite<W>> {
    let (high, low) = a.sig.mul_wide(b.sig);
    let reached_two = high.top_is_set();
    let product = Finite {
        sign: a.sign != b.sign,
        exp: a.exp + b.exp + i32::from(reached_two),
        sig: W::join(
            W::select(reached_two, high, high << 1 | low >> (W::BITS - 1)),
            W::select(reached_two, low, low << 1),
        ),
    };
    let sum = add(
        product,
        Finite {
            sign: c.sign,
            exp: c.exp,
            sig: W::join(c.sig, W::ZERO),
        },
    )?;
    let (high, low) = W::split(sum.sig);
    Some(Finite {
        sign: sum.sign,
        exp: sum.exp,
        sig: high | W::bit(low != W::ZERO),
    })
}

/// The same where that is quick. It may decline.
#[inline(always)]
pub fn quick_mul_add<W: Word>(
    a: Finite<W>,
    b: Finite<W>,
    c: Finite<W>,
) -> Option<Option<Finite<W>>> {
    if W::BITS < 128 {
        Some(mul_add(a, b, c))
    } else {
        mul_add_short(a, b, c).map(Some)
    }
}

/// Adds `c` to the product cut to one 128-bit word. Declines if the bits cut off could matter.
#[inline(always)]
fn mul_add_short<W: Word>(a: Finite<W>, b: Finite<W>, c: Finite<W>) -> Option<Finite<W>> {
    /// Bits below the guard bit, at the highest precision.
    const BELOW_GUARD: u32 = 14;

    let product = mul(a, b);
    let sum = add(product, c)?;
    let low_bits = |x: Finite<W>, count: u32| x.sig.into() as u32 % (1 << count);
    let product_is_exact = low_bits(product, 2) == 0;
    // Each addend was off by under one unit before the sum moved left, so it is off by under
    // `margin` now. Further than that from a multiple of the guard bit, it rounds as the exact sum.
    let moved_left = (product.exp.max(c.exp) + 1 - sum.exp) as u32;
    let margin = 4 << moved_left.min(BELOW_GUARD);
    let is_clear_of_boundaries =
        (low_bits(sum, BELOW_GUARD) + margin) % (1 << BELOW_GUARD) > 2 * margin;
    // A much smaller product is shifted right, and a sticky bit is all that its tail adds.
    let tail_is_only_sticky = c.exp > product.exp + 1;
    if is_clear_of_boundaries {
        return Some(sum);
    }
    cold_path();
    (product_is_exact || tail_is_only_sticky).then_some(sum)
}
