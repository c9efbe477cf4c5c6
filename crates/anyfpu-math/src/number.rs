//! Operands and results, apart from any format.

use anyfpu_core::UnroundedParts;

/// A non-zero finite operand: `sig * 2^(exp - 63)`, with the top bit of `sig` set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finite {
    pub negative: bool,
    pub exp: i32,
    pub sig: u64,
}

impl Finite {
    pub const ONE: Self = Self {
        negative: false,
        exp: 0,
        sig: 1 << 63,
    };
    pub const MINUS_ONE: Self = Self::ONE.with_sign(true);

    #[inline]
    pub const fn with_sign(self, negative: bool) -> Self {
        Self { negative, ..self }
    }

    #[inline]
    pub const fn abs(self) -> Self {
        self.with_sign(false)
    }

    #[inline]
    pub const fn negated(self) -> Self {
        self.with_sign(!self.negative)
    }

    /// Whether the magnitude is more than 1.
    #[inline]
    pub fn exceeds_one(self) -> bool {
        self.exp >= 0 && self.abs() != Self::ONE
    }

    /// The magnitude as `odd * 2^scale`.
    #[inline]
    pub fn odd_and_scale(self) -> (u64, i32) {
        let zeros = self.sig.trailing_zeros();
        (self.sig >> zeros, self.exp - 63 + zeros as i32)
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        self.odd_and_scale().1 >= 0
    }

    #[inline]
    pub fn is_odd_integer(self) -> bool {
        self.odd_and_scale().1 == 0
    }

    /// `n`, if the magnitude is `10^n`.
    pub fn power_of_ten(self) -> Option<i32> {
        let (odd, n) = self.odd_and_scale();
        (5_u64.checked_pow(n.try_into().ok()?)? == odd).then_some(n)
    }

    /// This very number, as a result.
    #[inline]
    pub fn exact(self) -> UnroundedParts {
        UnroundedParts {
            negative: self.negative,
            exp: self.exp,
            sig: u128::from(self.sig) << 64,
            sticky: false,
        }
    }

    /// A result that is just further from zero than this number if `outward`, else just nearer.
    #[inline]
    pub fn nudged(self, outward: bool) -> UnroundedParts {
        let exact = self.exact();
        UnroundedParts {
            sig: exact.sig - u128::from(!outward),
            sticky: true,
            ..exact
        }
    }
}

/// Any operand but a NaN. A `bool` is the sign bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Zero(bool),
    Finite(Finite),
    Infinity(bool),
}

impl Operand {
    pub const ONE: Self = Self::Finite(Finite::ONE);
    pub const MINUS_ONE: Self = Self::Finite(Finite::MINUS_ONE);

    pub fn is_negative(self) -> bool {
        match self {
            Self::Zero(negative) | Self::Infinity(negative) => negative,
            Self::Finite(x) => x.negative,
        }
    }

    /// Whether the magnitude is more than 1.
    pub fn exceeds_one(self) -> bool {
        match self {
            Self::Zero(_) => false,
            Self::Finite(x) => x.exceeds_one(),
            Self::Infinity(_) => true,
        }
    }
}

/// A result that has yet to be rounded. A `bool` is the sign bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A zero, or a number that rounds as the true value does.
    Number(UnroundedParts),
    Infinity(bool),
    /// An infinity that raises division by zero.
    Pole(bool),
    Invalid,
}

impl From<Operand> for Outcome {
    fn from(x: Operand) -> Self {
        match x {
            Operand::Zero(negative) => Self::Number(UnroundedParts {
                sig: 0,
                ..Finite::ONE.with_sign(negative).exact()
            }),
            Operand::Finite(x) => Self::Number(x.exact()),
            Operand::Infinity(negative) => Self::Infinity(negative),
        }
    }
}
