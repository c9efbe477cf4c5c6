//! The two packed-decimal formats (FPASC, `ldst`).

use anyfpu_core::decimal::{self, Length};
use anyfpu_core::{Accel, Env, F80M, Float, RuleSet};

/// A number in packed decimal, as words in order of address.
///
/// The first word starts with the sign and the exponent's sign. From its second hexadecimal digit
/// come the digits of the exponent, then those of the significand, with the point after the first.
/// An exponent of all `F`s marks an infinity or a NaN.
///
/// ```
/// use anyfpu_arm::fpa::Packed;
/// use anyfpu_core::{Env, F64, rules};
///
/// let mut env = Env::new(rules::Arm);
/// let packed = Packed::from_float(F64::from(-0.0625), false, &mut env);
/// assert_eq!(packed, Packed::Normal([0xc000_2625, 0, 0]));
/// assert_eq!(packed.to_float::<F64>(&mut env), F64::from(-0.0625));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packed {
    /// Four digits of exponent and 19 of significand.
    Normal([u32; 3]),
    /// Seven digits of exponent and 24 of significand, used when the FPSR's EP bit is set.
    Expanded([u32; 4]),
}

/// How many digits each field has.
#[derive(Clone, Copy)]
struct Layout {
    exponent: u32,
    significand: u32,
    /// How many of the significand's digits STFP fills.
    stored: u32,
}

const NORMAL: Layout = Layout {
    exponent: 4,
    significand: 19,
    stored: 17,
};
const EXPANDED: Layout = Layout {
    exponent: 7,
    significand: 24,
    stored: 21,
};

/// The parts of a packed number, with its digits still in BCD.
#[derive(Clone, Copy)]
struct Fields {
    negative: bool,
    exponent_is_negative: bool,
    exponent: u128,
    significand: u128,
}

/// In an extended NaN.
const QUIET: u64 = 1 << 62;
const PAYLOAD: u64 = QUIET - 1;

impl Layout {
    fn special_exponent(self) -> u128 {
        (1 << (4 * self.exponent)) - 1
    }

    /// The top bit of the first digit, which marks a quiet NaN.
    fn quiet_bit(self) -> u128 {
        1 << (4 * self.significand - 1)
    }
}

impl Packed {
    /// `x` as STFP stores it: 17 significant digits, or 21 if `expanded`, rounded by the mode of
    /// `env`. A signalling NaN raises invalid, and is stored quiet.
    pub fn from_float(
        x: impl Float,
        expanded: bool,
        env: &mut Env<impl RuleSet, impl Accel>,
    ) -> Self {
        let layout = if expanded { EXPANDED } else { NORMAL };
        let digits = decimal::to_digits(x, Length::Significant(layout.stored), env);
        let fields = match digits.coefficient() {
            Some(coefficient) => Fields {
                negative: digits.is_negative(),
                exponent_is_negative: digits.exponent() < 0,
                exponent: to_bcd(digits.exponent().unsigned_abs().into()),
                significand: to_bcd(coefficient) << (4 * (layout.significand - layout.stored)),
            },
            None => {
                let x: F80M = x.convert(env);
                let quiet = if x.is_nan() { layout.quiet_bit() } else { 0 };
                Fields {
                    negative: x.is_sign_negative(),
                    exponent_is_negative: false,
                    exponent: layout.special_exponent(),
                    significand: quiet | to_bcd((x.sig & PAYLOAD).into()),
                }
            }
        };
        let signs = u128::from(fields.negative) << 3 | u128::from(fields.exponent_is_negative) << 2;
        let bits = (signs << (4 * layout.exponent) | fields.exponent) << (4 * layout.significand)
            | fields.significand;
        let words @ [_, rest @ ..] = [96, 64, 32, 0].map(|place| (bits >> place) as u32);
        if expanded {
            Self::Expanded(words)
        } else {
            Self::Normal(rest)
        }
    }

    /// The value, correctly rounded by the mode of `env`. As for LDFP, the digits `A` to `F` count as
    /// 10 to 15. A signalling NaN raises invalid and turns quiet, which LDFP leaves for later.
    pub fn to_float<F: Float>(self, env: &mut Env<impl RuleSet, impl Accel>) -> F {
        if let Some(special) = self.special() {
            return special.convert(env);
        }
        let (fields, layout) = self.fields();
        let magnitude = from_bcd(fields.exponent) as i64;
        let exponent = if fields.exponent_is_negative {
            -magnitude
        } else {
            magnitude
        };
        let last_place = exponent + 1 - i64::from(layout.significand);
        decimal::from_scaled(
            fields.negative,
            from_bcd(fields.significand),
            last_place,
            env,
        )
    }

    /// Whether every digit is decimal, apart from the marks of an infinity or a NaN.
    pub fn is_valid(self) -> bool {
        let (fields, layout) = self.fields();
        let is_decimal = |bcd| to_bcd(from_bcd(bcd)) == bcd;
        if fields.exponent == layout.special_exponent() {
            return is_decimal(fields.significand & !layout.quiet_bit());
        }
        is_decimal(fields.exponent) && is_decimal(fields.significand)
    }

    /// The words, lowest address first.
    pub fn words(&self) -> &[u32] {
        match self {
            Self::Normal(words) => words,
            Self::Expanded(words) => words,
        }
    }

    /// The infinity or NaN, if it is one. A NaN's payload is its digits, read as an integer.
    pub fn special(self) -> Option<F80M> {
        let (fields, layout) = self.fields();
        (fields.exponent == layout.special_exponent()).then(|| {
            let quiet = if fields.significand & layout.quiet_bit() != 0 {
                QUIET
            } else {
                0
            };
            let payload = from_bcd(fields.significand & !layout.quiet_bit()) as u64 & PAYLOAD;
            F80M::new(u16::from(fields.negative) << 15 | 0x7fff, quiet | payload)
        })
    }

    fn fields(self) -> (Fields, Layout) {
        let layout = if let Self::Expanded(_) = self {
            EXPANDED
        } else {
            NORMAL
        };
        let words = self.words();
        let bits = words
            .iter()
            .fold(0, |bits, &word| bits << 32 | u128::from(word));
        let fields = Fields {
            negative: words[0] >> 31 != 0,
            exponent_is_negative: words[0] >> 30 & 1 != 0,
            exponent: bits >> (4 * layout.significand) & layout.special_exponent(),
            significand: bits & (2 * layout.quiet_bit() - 1),
        };
        (fields, layout)
    }
}

/// For a number of up to 32 digits.
fn to_bcd(number: u128) -> u128 {
    const HALF: u128 = 10u128.pow(16);
    let half = |mut rest: u64| {
        (0..16).fold(0, |bcd, place| {
            let digit = rest % 10;
            rest /= 10;
            bcd | digit << (4 * place)
        })
    };
    u128::from(half((number / HALF) as u64)) << 64 | u128::from(half((number % HALF) as u64))
}

fn from_bcd(bcd: u128) -> u128 {
    let digits = (128 - bcd.leading_zeros()).div_ceil(4);
    (0..digits)
        .rev()
        .fold(0, |number, place| 10 * number + (bcd >> (4 * place) & 0xf))
}
