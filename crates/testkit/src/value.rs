//! Values with no limit on precision or range.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};

/// A non-zero number, `sig * 2^scale`.
#[derive(Clone, Debug)]
pub struct Number {
    /// The sign.
    pub negative: bool,
    /// Not zero, and not normalised.
    pub sig: BigUint,
    /// The weight of the last bit of `sig`.
    pub scale: i64,
}

impl Number {
    /// The weight of the leading bit.
    pub fn exp(&self) -> i64 {
        self.scale + self.sig.bits() as i64 - 1
    }

    /// The number as a multiple of `2^scale`, for a `scale` no greater than its own.
    pub(crate) fn in_units_of(&self, scale: i64) -> BigInt {
        let sign = if self.negative {
            Sign::Minus
        } else {
            Sign::Plus
        };
        BigInt::from_biguint(sign, &self.sig << (self.scale - scale))
    }
}

/// What a floating-point encoding means, or an operation's result before it is rounded.
#[derive(Clone, Debug)]
pub enum Value {
    /// A zero; true if negative.
    Zero(bool),
    /// Any other finite value.
    Finite(Number),
    /// An infinity; true if negative.
    Infinity(bool),
    /// A quiet NaN. Its sign and payload are a matter for each chip, and are not kept.
    QuietNan,
    /// A signalling NaN, or an encoding that the format rejects.
    SignalingNan,
}

impl Value {
    /// `sig * 2^scale`, with the given sign.
    pub fn new(negative: bool, sig: impl Into<BigUint>, scale: i64) -> Self {
        let sig = sig.into();
        if sig == BigUint::ZERO {
            return Self::Zero(negative);
        }
        Self::Finite(Number {
            negative,
            sig,
            scale,
        })
    }

    /// An integer. Zero is positive.
    pub fn from_int(int: i128) -> Self {
        Self::new(int < 0, int.unsigned_abs(), 0)
    }

    /// Whether this is either kind of NaN.
    pub fn is_nan(&self) -> bool {
        matches!(self, Self::QuietNan | Self::SignalingNan)
    }

    /// The sign; false for a NaN.
    pub fn is_negative(&self) -> bool {
        match *self {
            Self::Zero(negative)
            | Self::Infinity(negative)
            | Self::Finite(Number { negative, .. }) => negative,
            Self::QuietNan | Self::SignalingNan => false,
        }
    }

    /// The same magnitude with the other sign.
    pub fn negated(&self) -> Self {
        self.with_sign(!self.is_negative())
    }

    /// The same magnitude with the given sign.
    pub fn with_sign(&self, negative: bool) -> Self {
        match self {
            Self::Zero(_) => Self::Zero(negative),
            Self::Infinity(_) => Self::Infinity(negative),
            Self::Finite(x) => Self::new(negative, x.sig.clone(), x.scale),
            nan => nan.clone(),
        }
    }

    /// The value times `2^power`.
    pub fn scaled(&self, power: i64) -> Self {
        match self {
            Self::Finite(x) => Self::new(x.negative, x.sig.clone(), x.scale + power),
            other => other.clone(),
        }
    }

    /// The numerical order, in which the zeros are equal and NaNs have no place.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let rank = |value: &Self| {
            let size = match value {
                Self::Zero(_) => 0,
                Self::Finite(_) => 1,
                Self::Infinity(_) => 2,
                Self::QuietNan | Self::SignalingNan => return None,
            };
            Some(if value.is_negative() { -size } else { size })
        };
        if let (Self::Finite(x), Self::Finite(y)) = (self, other) {
            let scale = x.scale.min(y.scale);
            return Some(x.in_units_of(scale).cmp(&y.in_units_of(scale)));
        }
        Some(rank(self)?.cmp(&rank(other)?))
    }
}
