//! Powers, compound interest and annuities of intervals.
//!
//! A power is a rounding boundary only if its base is a power of two, which `log2` and `exp2` keep
//! exact, or if [`Interval::algebraic_power`] takes its exponent. An odd base of 3 or more is not
//! a 128th power within the 131 bits that a square `1 + r` can have, and its own 128th power is
//! longer than any format. Exact steps have at most 512 bits, so they give exact intervals.

use super::Interval;
use crate::number::Finite;

impl<const N: usize> Interval<N> {
    /// `self^y` by square roots and products, if `y` is `m / 2^k` for `|m| < 128` and `k < 7`.
    fn algebraic_power(self, y: Finite) -> Option<Self> {
        let (odd, scale) = y.odd_and_scale();
        if y.exp >= 7 || odd >= 128 || scale <= -7 {
            return None;
        }
        let root = (scale..0).fold(self, |root, _| root.sqrt());
        let power = root.powi((odd as u32) << scale.max(0));
        Some(if y.negative {
            Self::int(1) / power
        } else {
            power
        })
    }

    /// `self^y`, for a positive base.
    pub(crate) fn pow(self, y: Finite) -> Self {
        self.algebraic_power(y)
            .unwrap_or_else(|| (self.log2() * y.into()).exp2())
    }

    /// `(1 + self)^n`.
    pub(crate) fn compound(self, n: Finite) -> Self {
        (Self::int(1) + self)
            .algebraic_power(n)
            .unwrap_or_else(|| (self.log2p1() * n.into()).exp2())
    }

    /// `(1 - (1 + self)^-n) / self`, where `n` is not -1.
    pub(crate) fn annuity(self, n: Finite) -> Self {
        let (one, m) = (Self::int(1), n.negated());
        let growth = |rate: Self| (rate.log2p1() * m.into()).exp2m1();
        if self.exp() > 140 && n.negative && n.exp >= -7 {
            // The result may be a hair from r^m / r, and this form keeps the side.
            let power = self.pow(m);
            return -(power / self * (one + (growth(one / self) - one / power)));
        }
        let gain = match (one + self).algebraic_power(m) {
            Some(power) => power - one,
            None => growth(self),
        };
        -(gain / self)
    }
}
