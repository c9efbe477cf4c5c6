//! Numbers apart from any format.

use crate::word::{Accumulator, Word};

/// A non-zero finite number: `sig * 2^(exp - (W::BITS - 1))`, with the top bit of `sig` set.
///
/// In a result, the bits past the width's precision and one more only tell whether anything is
/// left over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finite<W> {
    pub sign: bool,
    pub exp: i32,
    pub sig: W,
}

impl<W: Accumulator> Finite<W> {
    /// The number with these fields, whose top bit may be clear. `None` for zero.
    #[inline(always)]
    pub fn normalised(sign: bool, exp: i32, sig: W) -> Option<Self> {
        let (sig, shift) = sig.normalise()?;
        Some(Self {
            sign,
            exp: exp - shift as i32,
            sig,
        })
    }

    /// Whether the magnitude of `self` is less than that of `other`.
    #[inline(always)]
    pub fn is_smaller(self, other: Self) -> bool {
        self.exp < other.exp + i32::from(self.sig < other.sig)
    }
}

impl<W: Word> Finite<W> {
    #[inline(always)]
    pub fn realign<V: Word>(self) -> Finite<V> {
        Finite {
            sign: self.sign,
            exp: self.exp,
            sig: self.sig.realign(),
        }
    }
}

/// What a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Zero,
    Finite,
    Infinity,
    Nan,
}

/// Any operand or unrounded result. An enum with fields would not stay in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<W> {
    pub kind: Kind,
    pub sign: bool,
    /// As in [`Finite`] for that kind, else zero.
    pub exp: i32,
    /// As in [`Finite`] for that kind. For a NaN, see [`nan`](crate::nan). Else zero.
    pub sig: W,
}

impl<W: Word> From<Finite<W>> for Value<W> {
    #[inline(always)]
    fn from(Finite { sign, exp, sig }: Finite<W>) -> Self {
        Self {
            kind: Kind::Finite,
            sign,
            exp,
            sig,
        }
    }
}

impl<W: Word> Value<W> {
    #[inline(always)]
    pub fn zero(sign: bool) -> Self {
        Self {
            kind: Kind::Zero,
            sign,
            exp: 0,
            sig: W::ZERO,
        }
    }

    #[inline(always)]
    pub fn infinity(sign: bool) -> Self {
        Self {
            kind: Kind::Infinity,
            ..Self::zero(sign)
        }
    }

    #[inline(always)]
    pub fn nan(sign: bool, sig: W) -> Self {
        Self {
            kind: Kind::Nan,
            sig,
            ..Self::zero(sign)
        }
    }

    /// `finite`, or else the zero of the given sign.
    #[inline(always)]
    pub fn or_zero(finite: Option<Finite<W>>, sign: bool) -> Self {
        match finite {
            Some(x) => x.into(),
            None => Self::zero(sign),
        }
    }

    /// The fields of a value whose kind is [`Kind::Finite`].
    #[inline(always)]
    pub fn finite(self) -> Finite<W> {
        debug_assert!(self.kind == Kind::Finite);
        Finite {
            sign: self.sign,
            exp: self.exp,
            sig: self.sig,
        }
    }

    /// Flips the sign of a number if `negate`. A NaN keeps its sign.
    #[inline(always)]
    pub fn negate_if(self, negate: bool) -> Self {
        Self {
            sign: self.sign ^ (negate & !self.is_nan()),
            ..self
        }
    }

    #[inline(always)]
    pub fn is_nan(self) -> bool {
        self.kind == Kind::Nan
    }

    /// The same value in a word that is at least as wide.
    #[inline(always)]
    pub fn widen<V: Word>(self) -> Value<V> {
        Value {
            kind: self.kind,
            sign: self.sign,
            exp: self.exp,
            sig: self.sig.realign(),
        }
    }
}
