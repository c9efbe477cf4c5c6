//! Formats as data, and the meaning of their bits.

use crate::Value;

/// How a format stores its significand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// An IEEE 754 interchange format: the integer bit is implied.
    Interchange,
    /// Intel's. The integer bit is stored, and must be set unless the exponent field is 0. Fields
    /// 0 and 1 have the same weight.
    Intel,
    /// Motorola's and the FPA's. The integer bit is stored and may have either value. Field 0 has
    /// half the weight of field 1. Infinity is written with the integer bit clear.
    Motorola,
}

/// A binary format. Its bits are the low ones of a `u128`: sign, exponent field, significand field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The width of the exponent field.
    pub exp_bits: u32,
    /// The number of significant bits, the integer bit included.
    pub precision: u32,
    /// How the significand is stored.
    pub layout: Layout,
}

/// The set of numbers to which a result is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The number of significant bits.
    pub precision: u32,
    /// The exponent of the least normal number.
    pub min_exp: i32,
    /// The exponent of the greatest finite number.
    pub max_exp: i32,
}

impl Format {
    /// binary16.
    pub const F16: Self = Self::interchange(5, 11);
    /// bfloat16.
    pub const BF16: Self = Self::interchange(8, 8);
    /// binary32.
    pub const F32: Self = Self::interchange(8, 24);
    /// binary64.
    pub const F64: Self = Self::interchange(11, 53);
    /// binary128.
    pub const F128: Self = Self::interchange(15, 113);
    /// The x87's extended format.
    pub const F80: Self = Self {
        exp_bits: 15,
        precision: 64,
        layout: Layout::Intel,
    };
    /// The extended format of the 68881 and the FPA.
    pub const F80M: Self = Self {
        layout: Layout::Motorola,
        ..Self::F80
    };

    /// A format laid out like those of IEEE 754.
    pub const fn interchange(exp_bits: u32, precision: u32) -> Self {
        Self {
            exp_bits,
            precision,
            layout: Layout::Interchange,
        }
    }

    /// The width of the significand field.
    pub fn sig_bits(self) -> u32 {
        self.precision - u32::from(self.layout == Layout::Interchange)
    }

    /// The width of an encoding.
    pub fn width(self) -> u32 {
        1 + self.exp_bits + self.sig_bits()
    }

    /// The exponent field of 1.0.
    pub fn bias(self) -> i32 {
        (1 << (self.exp_bits - 1)) - 1
    }

    /// The exponent field of infinities and NaNs.
    pub fn top_field(self) -> i32 {
        (1 << self.exp_bits) - 1
    }

    /// The weight of the integer bit in a significand.
    pub fn integer_bit(self) -> u128 {
        1 << (self.precision - 1)
    }

    /// The sign bit of an encoding.
    pub fn sign_bit(self) -> u128 {
        1 << (self.width() - 1)
    }

    /// The format's whole precision and range.
    pub fn target(self) -> Target {
        Target {
            precision: self.precision,
            min_exp: i32::from(self.layout != Layout::Motorola) - self.bias(),
            max_exp: self.bias(),
        }
    }

    /// Joins the three fields. An implied integer bit in `sig` is dropped.
    pub fn pack(self, negative: bool, biased_exp: i32, sig: u128) -> u128 {
        let head = u128::from(negative) << self.exp_bits | biased_exp as u128;
        head << self.sig_bits() | sig & ((1 << self.sig_bits()) - 1)
    }

    /// The sign, the exponent field, and the significand with its integer bit.
    pub fn unpack(self, bits: u128) -> (bool, i32, u128) {
        let biased_exp = (bits >> self.sig_bits()) as i32 & self.top_field();
        let mut sig = bits & ((1 << self.sig_bits()) - 1);
        if self.layout == Layout::Interchange && biased_exp != 0 {
            sig |= self.integer_bit();
        }
        (bits & self.sign_bit() != 0, biased_exp, sig)
    }

    /// What `bits` mean.
    pub fn decode(self, bits: u128) -> Value {
        let (negative, biased_exp, sig) = self.unpack(bits);
        let frac = sig % self.integer_bit();
        if self.layout == Layout::Intel && biased_exp != 0 && sig == frac {
            return Value::SignalingNan;
        }
        if biased_exp == self.top_field() {
            return match frac {
                0 => Value::Infinity(negative),
                _ if frac >= self.integer_bit() / 2 => Value::QuietNan,
                _ => Value::SignalingNan,
            };
        }
        let exp = (biased_exp - self.bias()).max(self.target().min_exp);
        Value::new(
            negative,
            sig,
            i64::from(exp) - i64::from(self.precision - 1),
        )
    }

    /// The canonical encoding of `value`, or `None` for a NaN.
    ///
    /// # Panics
    /// If the format cannot hold `value` exactly.
    pub fn encode(self, value: &Value) -> Option<u128> {
        let (biased_exp, sig) = match value {
            Value::QuietNan | Value::SignalingNan => return None,
            Value::Zero(_) => (0, 0),
            Value::Infinity(_) if self.layout == Layout::Motorola => (self.top_field(), 0),
            Value::Infinity(_) => (self.top_field(), self.integer_bit()),
            Value::Finite(x) => {
                let Target {
                    min_exp, max_exp, ..
                } = self.target();
                assert!(x.exp() <= max_exp.into(), "{x:?} is too large for {self:?}");
                let exp = x.exp().max(min_exp.into());
                let zeros = x.sig.trailing_zeros().expect("a number is not zero");
                let shift = x.scale + zeros as i64 - (exp - i64::from(self.precision - 1));
                assert!(shift >= 0, "{x:?} is too precise for {self:?}");
                let sig = u128::try_from(&x.sig >> zeros << shift).expect("fits the precision");
                let normal = sig >= self.integer_bit();
                (if normal { exp as i32 + self.bias() } else { 0 }, sig)
            }
        };
        Some(self.pack(value.is_negative(), biased_exp, sig))
    }
}
