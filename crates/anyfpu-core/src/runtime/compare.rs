//! Comparisons. Most are settled by the first 32 bits.

use core::cmp::Ordering;
use core::hint::cold_path;

use super::head;
use crate::cpu::keep_branch;
use crate::format::{self, Layout, is_zero};
use crate::{Float, Interchange};

/// Whether `a` is a NaN.
#[inline(always)]
pub fn is_nan<F: Interchange>(a: F) -> bool {
    let infinity = format::infinity::<F>(false);
    if F::BITS <= 32 {
        return head(a) << 1 > head(infinity) << 1;
    }
    if head(a) << 1 < head(infinity) << 1 {
        return false;
    }
    cold_path();
    keep_branch();
    a.magnitude_fields() > infinity.magnitude_fields()
}

/// `a == b`.
#[inline(always)]
pub fn equals<F: Interchange>(a: F, b: F) -> bool {
    if a.encoding() == b.encoding() {
        keep_branch();
        return !is_nan(a);
    }
    is_zero(F::from_encoding(a.encoding() | b.encoding()))
}

/// What `answer` makes of the order of `a` and `b`, which is `None` if either is a NaN.
#[inline(always)]
pub fn compare<F: Interchange, T>(a: F, b: F, answer: impl Fn(Option<Ordering>) -> T) -> T {
    if is_nan(a) || is_nan(b) {
        cold_path();
        return answer(None);
    }
    let (a, b) = (a.encoding(), b.encoding());
    let either = F::from_encoding(a | b);
    if !either.sign_field() {
        keep_branch();
        return answer(Some(a.cmp(&b)));
    }
    if is_zero(either) {
        cold_path();
        keep_branch();
        return answer(Some(Ordering::Equal));
    }
    // The least number has the greatest encoding.
    answer(Some(b.cmp(&a)))
}
