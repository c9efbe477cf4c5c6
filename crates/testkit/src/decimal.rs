//! Decimal numbers by their definition, and inputs that are hard to convert.

use num_bigint::BigUint;

use crate::oracle::steps_away;
use crate::{Format, Mode, Number, Oracle, Rng, Target, Value, operands};

/// The number `coefficient * 10^exp10`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decimal {
    /// The sign.
    pub negative: bool,
    /// The digits, as an integer.
    pub coefficient: BigUint,
    /// The weight of the last digit.
    pub exp10: i64,
}

fn power(base: u32, exp: i64) -> BigUint {
    BigUint::from(base).pow(exp.max(0).try_into().expect("a modest exponent"))
}

/// `sig * 2^scale / 10^exp10`, as a numerator and a denominator.
fn ratio(sig: &BigUint, scale: i64, exp10: i64) -> (BigUint, BigUint) {
    let twos = scale - exp10;
    (
        (sig * power(5, -exp10)) << twos.max(0),
        power(5, exp10) << (-twos).max(0),
    )
}

impl Decimal {
    /// `x` rounded to a multiple of `10^exp10`, and whether that changed it.
    pub fn multiple(x: &Number, exp10: i64, mode: Mode) -> (Self, bool) {
        let (numerator, unit) = ratio(&x.sig, x.scale, exp10);
        let kept = &numerator / &unit;
        let rest = numerator - &kept * &unit;
        let step = steps_away(mode, x.negative, kept.bit(0), &rest, &unit);
        let rounded = Self {
            negative: x.negative,
            coefficient: kept + u8::from(step),
            exp10,
        };
        (rounded, rest != BigUint::ZERO)
    }

    /// `x` rounded to `count` digits, and whether that changed it.
    pub fn significant(x: &Number, count: u32, mode: Mode) -> (Self, bool) {
        let below = (x.exp() as f64 * std::f64::consts::LOG10_2) as i64 - 2;
        let exponent = Self::multiple(x, below, Mode::TowardZero).0.exponent();
        let (mut rounded, inexact) = Self::multiple(x, exponent + 1 - i64::from(count), mode);
        if rounded.exponent() > exponent {
            rounded.coefficient /= 10u8;
            rounded.exp10 += 1;
        }
        (rounded, inexact)
    }

    /// `x` exactly, perhaps with trailing zeros.
    pub fn exact(x: &Number) -> Self {
        Self::multiple(x, x.scale.min(0), Mode::TowardZero).0
    }

    /// The weight of the first digit.
    pub fn exponent(&self) -> i64 {
        self.exp10 + self.coefficient.to_string().len() as i64 - 1
    }

    /// A value that rounds as this number does.
    pub fn value(&self) -> Value {
        let numerator = &self.coefficient * power(5, self.exp10);
        let numerator = Value::new(self.negative, numerator, self.exp10);
        let denominator = Value::new(false, power(5, -self.exp10), 0);
        Oracle::new(Mode::NearestEven).div(&numerator, &denominator)
    }

    /// The number as text, with the point, the zeros around the digits and the signs chosen at
    /// random.
    pub fn spell(&self, rng: &mut Rng) -> String {
        let [leading, trailing] = [(); 2].map(|()| rng.pick(&[0, 0, 0, 0, 1, 3, 45]));
        let mut digits =
            "0".repeat(leading) + &self.coefficient.to_string() + &"0".repeat(trailing);
        let mut exp10 = self.exp10 - trailing as i64;
        if !rng.one_in(4) {
            let point = rng.below(digits.len() as u64 + 1) as usize;
            exp10 += (digits.len() - point) as i64;
            digits.insert(point, '.');
        }
        let sign = if self.negative {
            "-"
        } else {
            rng.pick(&["", "", "+"])
        };
        match rng.below(3) {
            0 if exp10 == 0 => format!("{sign}{digits}"),
            1 => format!("{sign}{digits}E{exp10:+04}"),
            _ => format!("{sign}{digits}e{exp10}"),
        }
    }
}

/// A number that is hard to round to `target`: at or beside one of its numbers or midpoints, or
/// an end of its range.
pub fn hard_to_parse(rng: &mut Rng, target: Target) -> Decimal {
    let Value::Finite(mut x) = Format::F128.decode(operands::near(rng, Format::F128, target))
    else {
        let coefficient = BigUint::from(operands::integer(rng, 64));
        return Decimal {
            negative: rng.bool(),
            coefficient,
            exp10: rng.range(-30..=30).into(),
        };
    };
    let dropped = x.sig.bits().saturating_sub(target.precision.into());
    x.sig = (x.sig >> dropped << 1) + u8::from(rng.bool());
    x.scale += dropped as i64 - 1;
    let wrap = 3 * i64::from(target.max_exp + 1) / 2;
    match rng.below(16) {
        0 => x.scale += wrap * x.scale.signum(),
        1..6 => x.scale += i64::from(rng.range(-70..=70)) - x.exp(),
        _ => {}
    }
    match rng.below(8) {
        0 => Decimal::exact(&x),
        1 => {
            let mut beside = Decimal::exact(&x);
            let zeros = rng.range(0..=60).into();
            beside.coefficient =
                beside.coefficient * power(10, zeros) + 2 * u8::from(rng.bool()) - 1u8;
            beside.exp10 -= zeros;
            beside
        }
        2 => coincidence(rng, target.precision + 1, 38, x.exp()).1,
        _ => {
            let most = rng.pick(&[8, 22, 45, 90]);
            Decimal::significant(&x, rng.range(1..=most) as u32, rng.pick(&Mode::ALL)).0
        }
    }
}

/// A number of `format` that is hard to print, and a count of digits at which it is.
pub fn hard_to_print(rng: &mut Rng, format: Format) -> (u128, u32) {
    let target = format.target();
    let exp = match rng.bool() {
        true => rng.range(target.min_exp..=target.max_exp),
        false => rng.range(-70..=70).clamp(target.min_exp, target.max_exp),
    };
    let most = rng.pick(&[4, 22, 40, 40, 130]);
    let count = rng.range(1..=most) as u32;
    let value = match rng.below(4) {
        0 => return (operands::any(rng, format), count),
        1 => Value::Finite(coincidence(rng, format.precision, count.min(38), exp.into()).0),
        // Few bits make ties; few digits make runs of zeros and nines.
        2 => {
            let bits = rng.range(1..=12) as u32;
            Value::new(rng.bool(), rng.bits(bits), exp.into())
        }
        _ => {
            let coefficient = rng.below(200) + 1;
            Decimal {
                negative: rng.bool(),
                coefficient: rng.pick(&[1, 5, coefficient]).into(),
                exp10: i64::from(exp) * 3 / 10,
            }
            .value()
        }
    };
    let rounded = Oracle::new(rng.pick(&Mode::ALL)).round(&value, target);
    let bits = format.encode(&rounded).expect("a number");
    (bits, (count - u32::from(rng.bool())).max(1))
}

/// A number of at most `bits` bits, not much over `2^exp`, and one of at most `digits` digits that
/// is about as close to it as any such two are: a convergent of the ratio of their last places.
pub fn coincidence(rng: &mut Rng, bits: u32, digits: u32, exp: i64) -> (Number, Decimal) {
    let scale = exp + 1 - i64::from(bits);
    let exp10 = (exp as f64 * std::f64::consts::LOG10_2).ceil() as i64 + 1 - i64::from(digits);
    let (mut numerator, mut denominator) = ratio(&1u8.into(), scale, exp10);
    let limit = power(10, digits.into());
    let mut before = [0u8, 1].map(BigUint::from);
    let mut last = [1u8, 0].map(BigUint::from);
    while denominator != BigUint::ZERO {
        let term = &numerator / &denominator;
        let next = [0, 1].map(|i| &term * &last[i] + &before[i]);
        if next[0] >= limit || next[1].bits() > bits.into() {
            break;
        }
        let rest = numerator - term * &denominator;
        (numerator, denominator, before, last) = (denominator, rest, last, next);
    }
    let [coefficient, sig] = last.map(|n| n.max(1u8.into()));
    let negative = rng.bool();
    (
        Number {
            negative,
            sig,
            scale,
        },
        Decimal {
            negative,
            coefficient,
            exp10,
        },
    )
}
