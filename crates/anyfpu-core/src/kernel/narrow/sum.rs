//! Addition.

use super::{Split, lowered, spare};
use crate::cpu::keep_branch;
use crate::host::opaque_limb;
use crate::word::Word;
use crate::word::narrow::shr_into_limb;

/// `big + small / 2^gap`, or the difference, which must not be negative. `None` if it is zero.
#[inline(always)]
pub fn sum<W: Word>(exp: i32, big: W, small: W, gap: u32, subtract: bool) -> Option<Split<W>> {
    let (small, rest) = shr_into_limb(small, gap);
    let split = |sig, rest| Split {
        exp,
        sig,
        rest,
        lower: 0,
    };
    if !subtract {
        let sum = split(big.wrapping_add(small), rest);
        if !sum.reaches(1) {
            return Some(sum);
        }
        keep_branch();
        return Some(sum.halved());
    }
    let rest = rest.wrapping_neg();
    let borrow = W::truncate(opaque_limb(u32::from(rest != 0)).into());
    let difference = split(big.wrapping_sub(small).wrapping_sub(borrow), rest);
    if difference.reaches(0) {
        return Some(difference);
    }
    keep_branch();
    let difference = difference.doubled();
    if difference.reaches(0) {
        return Some(difference);
    }
    // Only neighbouring binades cancel further, so nothing is left in `rest`.
    let (sig, shift) = (difference.sig << spare::<W>()).normalise()?;
    Some(Split {
        exp: difference.exp - shift as i32,
        ..split(lowered(sig), 0)
    })
}
