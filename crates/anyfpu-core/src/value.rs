//! Numbers apart from any format.

use crate::nan::Nan;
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

/// Any operand or unrounded result. The `bool`s are signs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<W> {
    Zero(bool),
    Finite(Finite<W>),
    Infinity(bool),
    Nan(Nan<W>),
}

impl<W: Word> Value<W> {
    /// `finite`, or else the zero of the given sign.
    #[inline(always)]
    pub fn or_zero(finite: Option<Finite<W>>, sign: bool) -> Self {
        finite.map_or(Self::Zero(sign), Self::Finite)
    }

    #[inline(always)]
    pub fn sign(self) -> bool {
        match self {
            Self::Zero(sign) | Self::Infinity(sign) => sign,
            Self::Finite(Finite { sign, .. }) | Self::Nan(Nan { sign, .. }) => sign,
        }
    }

    /// Flips the sign of a number if `negate`. A NaN keeps its sign.
    #[inline(always)]
    pub fn negate_if(self, negate: bool) -> Self {
        match self {
            Self::Zero(sign) => Self::Zero(sign ^ negate),
            Self::Finite(x) => Self::Finite(Finite {
                sign: x.sign ^ negate,
                ..x
            }),
            Self::Infinity(sign) => Self::Infinity(sign ^ negate),
            Self::Nan(_) => self,
        }
    }

    #[inline(always)]
    pub fn nan(self) -> Option<Nan<W>> {
        match self {
            Self::Nan(nan) => Some(nan),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_nan(self) -> bool {
        matches!(self, Self::Nan(_))
    }

    /// The same value in a word that is at least as wide.
    #[inline(always)]
    pub fn widen<V: Word>(self) -> Value<V> {
        match self {
            Self::Zero(sign) => Value::Zero(sign),
            Self::Finite(x) => Value::Finite(x.realign()),
            Self::Infinity(sign) => Value::Infinity(sign),
            Self::Nan(Nan {
                sign,
                sig,
                unsupported,
            }) => Value::Nan(Nan {
                sign,
                sig: sig.realign(),
                unsupported,
            }),
        }
    }
}
