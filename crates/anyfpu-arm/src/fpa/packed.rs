//! The two packed-decimal formats (FPASC, `ldst`).

use anyfpu_core::decimal::{self, Length};
use anyfpu_core::{Accel, Env, F80M, Float, RuleSet, bcd};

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
    const fn of(expanded: bool) -> Self {
        if expanded { EXPANDED } else { NORMAL }
    }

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
        let layout = Layout::of(expanded);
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
        Self::from_fields(fields, expanded)
    }

    /// `coefficient * 10^exp10` exactly, in all the digits that the format has, of which the first is
    /// 0 only in a zero. `None` if the coefficient or the exponent is too long.
    pub fn from_scaled(
        negative: bool,
        coefficient: u128,
        exp10: i32,
        expanded: bool,
    ) -> Option<Self> {
        let layout = Layout::of(expanded);
        let (top, exponent) = match coefficient.checked_ilog10() {
            Some(top) => (top, exp10.checked_add_unsigned(top)?),
            None => (0, 0),
        };
        let spare = (layout.significand - 1).checked_sub(top)?;
        let fields = Fields {
            negative,
            exponent_is_negative: exponent < 0,
            exponent: to_bcd(exponent.unsigned_abs().into()),
            significand: to_bcd(coefficient) << (4 * spare),
        };
        (fields.exponent < layout.special_exponent()).then(|| Self::from_fields(fields, expanded))
    }

    /// How many digits the significand has: 19, or 24 if `expanded`.
    pub const fn digits(expanded: bool) -> u32 {
        Layout::of(expanded).significand
    }

    /// The value, correctly rounded by the mode of `env`. As for LDFP, the digits `A` to `F` count as
    /// 10 to 15. A signalling NaN raises invalid and turns quiet, which LDFP leaves for later.
    pub fn to_float<F: Float>(self, env: &mut Env<impl RuleSet, impl Accel>) -> F {
        if let Some(special) = self.special() {
            return special.convert(env);
        }
        let (negative, coefficient, exp10) = self.scaled();
        decimal::from_scaled(negative, coefficient, exp10.into(), env)
    }

    /// The exact value, unless it is [`special`](Self::special): the sign, the digits as an integer,
    /// and the power of ten of the last of them.
    pub fn scaled(self) -> (bool, u128, i32) {
        let (fields, layout) = self.fields();
        let magnitude = from_bcd(fields.exponent) as i32;
        let exponent = if fields.exponent_is_negative {
            -magnitude
        } else {
            magnitude
        };
        (
            fields.negative,
            from_bcd(fields.significand),
            exponent + 1 - layout.significand as i32,
        )
    }

    /// Whether every digit is decimal, apart from the marks of an infinity or a NaN.
    pub fn is_valid(self) -> bool {
        let (fields, layout) = self.fields();
        let is_decimal = |digits| halves(digits).into_iter().all(bcd::is_decimal);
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

    fn from_fields(fields: Fields, expanded: bool) -> Self {
        let layout = Layout::of(expanded);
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
    let high = number / u128::from(bcd::LIMIT);
    let low = number - high * u128::from(bcd::LIMIT);
    u128::from(bcd::encode(high as u64)) << 64 | u128::from(bcd::encode(low as u64))
}

fn from_bcd(digits: u128) -> u128 {
    let [high, low] = halves(digits).map(|half| u128::from(bcd::decode(half)));
    high * u128::from(bcd::LIMIT) + low
}

fn halves(digits: u128) -> [u64; 2] {
    [(digits >> 64) as u64, digits as u64]
}
