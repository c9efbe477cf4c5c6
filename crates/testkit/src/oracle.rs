//! IEEE 754 arithmetic by its definition: compute exactly with big integers, then round.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use num_bigint::{BigUint, Sign};

use crate::Value::{Finite, Infinity, QuietNan, SignalingNan, Zero};
use crate::{Number, Target, Value};

/// Quotients and roots get at least this many bits, then one more that stands for the rest. That
/// rounds like the exact value at any lower precision.
const QUOTIENT_BITS: u64 = 160;

/// A rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// To nearest, ties to even.
    NearestEven,
    /// To nearest, ties away from zero.
    NearestAway,
    /// Toward zero.
    TowardZero,
    /// Toward negative infinity.
    Down,
    /// Toward positive infinity.
    Up,
    /// To the neighbour whose last bit is set.
    Odd,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 6] = [
        Self::NearestEven,
        Self::NearestAway,
        Self::TowardZero,
        Self::Down,
        Self::Up,
        Self::Odd,
    ];
}

/// The exceptions of IEEE 754, clause 7.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Raised {
    /// Invalid operation.
    pub invalid: bool,
    /// Division by zero.
    pub divide_by_zero: bool,
    /// Overflow.
    pub overflow: bool,
    /// Underflow.
    pub underflow: bool,
    /// Inexact.
    pub inexact: bool,
}

/// The arithmetic. Operations return their result unrounded; [`Oracle::round`] finishes it.
#[derive(Clone, Debug)]
pub struct Oracle {
    /// The rounding mode.
    pub mode: Mode,
    /// Whether tininess is detected before rounding. At first, after.
    pub tiny_before_rounding: bool,
    /// The exceptions so far.
    pub raised: Raised,
}

impl Oracle {
    /// Starts with no exception raised.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            tiny_before_rounding: false,
            raised: Raised::default(),
        }
    }

    /// `a + b`.
    pub fn add(&mut self, a: &Value, b: &Value) -> Value {
        let cancelled = Zero(self.mode == Mode::Down);
        match (a, b) {
            _ if self.any_nan(&[a, b]) => QuietNan,
            (Infinity(x), Infinity(y)) if x != y => self.invalid(),
            (Zero(x), Zero(y)) if x != y => cancelled,
            (Finite(x), Finite(y)) => {
                let scale = x.scale.min(y.scale);
                match (x.in_units_of(scale) + y.in_units_of(scale)).into_parts() {
                    (Sign::NoSign, _) => cancelled,
                    (sign, sig) => Value::new(sign == Sign::Minus, sig, scale),
                }
            }
            (Infinity(_), _) | (_, Zero(_)) => a.clone(),
            _ => b.clone(),
        }
    }

    /// `a - b`.
    pub fn sub(&mut self, a: &Value, b: &Value) -> Value {
        self.add(a, &b.negated())
    }

    /// `a * b`.
    pub fn mul(&mut self, a: &Value, b: &Value) -> Value {
        let negative = a.is_negative() != b.is_negative();
        match (a, b) {
            _ if self.any_nan(&[a, b]) => QuietNan,
            (Infinity(_), Zero(_)) | (Zero(_), Infinity(_)) => self.invalid(),
            (Infinity(_), _) | (_, Infinity(_)) => Infinity(negative),
            (Finite(x), Finite(y)) => Value::new(negative, &x.sig * &y.sig, x.scale + y.scale),
            _ => Zero(negative),
        }
    }

    /// `a * b + c`. Zero times infinity is invalid even if `c` is a quiet NaN, which IEEE 754
    /// leaves to each implementation.
    pub fn mul_add(&mut self, a: &Value, b: &Value, c: &Value) -> Value {
        let product = self.mul(a, b);
        self.add(&product, c)
    }

    /// `a / b`.
    pub fn div(&mut self, a: &Value, b: &Value) -> Value {
        let negative = a.is_negative() != b.is_negative();
        match (a, b) {
            _ if self.any_nan(&[a, b]) => QuietNan,
            (Infinity(_), Infinity(_)) | (Zero(_), Zero(_)) => self.invalid(),
            (Infinity(_), _) => Infinity(negative),
            (_, Zero(_)) => {
                self.raised.divide_by_zero = true;
                Infinity(negative)
            }
            (Finite(x), Finite(y)) => {
                let shift = QUOTIENT_BITS + y.sig.bits();
                let dividend = &x.sig << shift;
                let quotient = &dividend / &y.sig;
                let exact = &quotient * &y.sig == dividend;
                with_rest(negative, quotient, x.scale - y.scale - shift as i64, exact)
            }
            _ => Zero(negative),
        }
    }

    /// The square root of `a`.
    pub fn sqrt(&mut self, a: &Value) -> Value {
        match a {
            _ if self.any_nan(&[a]) => QuietNan,
            Finite(x) if !x.negative => {
                let shift = 2 * QUOTIENT_BITS as i64 + x.scale.rem_euclid(2);
                let square = &x.sig << shift;
                let root = square.sqrt();
                let exact = &root * &root == square;
                with_rest(false, root, (x.scale - shift) / 2, exact)
            }
            Zero(_) | Infinity(false) => a.clone(),
            _ => self.invalid(),
        }
    }

    /// `a - n * b` and the low 64 bits of `|n|`, where `n` is `a / b` rounded to an integer in the
    /// mode `quotient`: nearest-even for IEEE's remainder, toward zero for C's `fmod`.
    pub fn remainder(&mut self, a: &Value, b: &Value, quotient: Mode) -> (Value, u64) {
        assert!(matches!(quotient, Mode::NearestEven | Mode::TowardZero));
        match (a, b) {
            _ if self.any_nan(&[a, b]) => (QuietNan, 0),
            (Infinity(_), _) | (_, Zero(_)) => (self.invalid(), 0),
            (Finite(x), Finite(y)) => {
                let scale = x.scale.min(y.scale);
                let [dividend, divisor] = [x, y].map(|z| &z.sig << (z.scale - scale));
                let n = &dividend / &divisor;
                let rest = dividend - &n * &divisor;
                let low_bits = n.iter_u64_digits().next().unwrap_or(0);
                if steps_away(quotient, false, n.bit(0), &rest, &divisor) {
                    (
                        Value::new(!x.negative, divisor - rest, scale),
                        low_bits.wrapping_add(1),
                    )
                } else {
                    (Value::new(x.negative, rest, scale), low_bits)
                }
            }
            _ => (a.clone(), 0),
        }
    }

    /// `a` rounded to an integer. Raises inexact if that changes it.
    pub fn round_to_integral(&mut self, a: &Value) -> Value {
        match a {
            _ if self.any_nan(&[a]) => QuietNan,
            Finite(x) => {
                let (rounded, inexact) = self.quantize(x, 0);
                self.raised.inexact |= inexact;
                rounded
            }
            _ => a.clone(),
        }
    }

    /// `a` rounded to an integer in `range`. If there is none, raises invalid alone.
    pub fn to_int(&mut self, a: &Value, range: RangeInclusive<i128>) -> Option<i128> {
        let before = self.raised;
        let int = match self.round_to_integral(a) {
            Zero(_) => Some(0),
            Finite(x) if x.exp() < 127 => i128::try_from(x.in_units_of(0)).ok(),
            _ => None,
        };
        let int = int.filter(|int| range.contains(int));
        if int.is_none() {
            self.raised = Raised {
                invalid: true,
                ..before
            };
        }
        int
    }

    /// The order of `a` and `b`. A `signaling` comparison finds quiet NaNs invalid too.
    pub fn compare(&mut self, a: &Value, b: &Value, signaling: bool) -> Option<Ordering> {
        if self.any_nan(&[a, b]) && signaling {
            self.raised.invalid = true;
        }
        a.compare(b)
    }

    /// `value` rounded to `target`, with IEEE 754's default handling of overflow and underflow.
    pub fn round(&mut self, value: &Value, target: Target) -> Value {
        let x = match value {
            _ if self.any_nan(&[value]) => return QuietNan,
            Finite(x) => x,
            _ => return value.clone(),
        };
        let last_bit = |exp: i64| exp - i64::from(target.precision - 1);
        if self.overflows(value, target) {
            self.raised.overflow = true;
            self.raised.inexact = true;
            let to_infinity = match self.mode {
                Mode::NearestEven | Mode::NearestAway => true,
                Mode::TowardZero | Mode::Odd => false,
                Mode::Down => x.negative,
                Mode::Up => !x.negative,
            };
            if to_infinity {
                return Infinity(x.negative);
            }
            let ones = (1u128 << target.precision) - 1;
            return Value::new(x.negative, ones, last_bit(target.max_exp.into()));
        }
        let (rounded, inexact) = self.quantize(x, last_bit(x.exp().max(target.min_exp.into())));
        self.raised.inexact |= inexact;
        self.raised.underflow |= inexact && self.is_tiny(value, target);
        rounded
    }

    /// `value` rounded to `precision` bits with no limit on its exponent. A trap handler's wrapped
    /// result is this, scaled.
    pub fn round_unbounded(&mut self, value: &Value, precision: u32) -> Value {
        let Finite(x) = value else {
            return value.clone();
        };
        let (rounded, inexact) = self.quantize(x, x.exp() - i64::from(precision - 1));
        self.raised.inexact |= inexact;
        rounded
    }

    /// Whether `value` is finite and rounds to more than the greatest number of `target`.
    pub fn overflows(&self, value: &Value, target: Target) -> bool {
        let rounded = self.clone().round_unbounded(value, target.precision);
        matches!(rounded, Finite(x) if x.exp() > target.max_exp.into())
    }

    /// Whether `value` is tiny in `target`, exact or not.
    pub fn is_tiny(&self, value: &Value, target: Target) -> bool {
        let judged = if self.tiny_before_rounding {
            value
        } else {
            &self.clone().round_unbounded(value, target.precision)
        };
        matches!(judged, Finite(x) if x.exp() < target.min_exp.into())
    }

    /// `x` rounded to a multiple of `2^scale`, and whether that changed it.
    fn quantize(&self, x: &Number, scale: i64) -> (Value, bool) {
        if scale <= x.scale {
            return (Finite(x.clone()), false);
        }
        // Whatever is under half a unit rounds alike, so the shift need not be any longer.
        let shift = (x.scale.abs_diff(scale)).min(x.sig.bits() + 1);
        let kept = &x.sig >> shift;
        let rest = &x.sig - (&kept << shift);
        let unit = BigUint::from(1u8) << shift;
        let step = steps_away(self.mode, x.negative, kept.bit(0), &rest, &unit);
        (
            Value::new(x.negative, kept + u8::from(step), scale),
            rest != BigUint::ZERO,
        )
    }

    /// Whether any of `operands` is a NaN. Raises invalid for a signalling one.
    fn any_nan(&mut self, operands: &[&Value]) -> bool {
        self.raised.invalid |= operands.iter().any(|value| matches!(value, SignalingNan));
        operands.iter().any(|value| value.is_nan())
    }

    fn invalid(&mut self) -> Value {
        self.raised.invalid = true;
        QuietNan
    }
}

/// Whether an `odd` or even whole number of units, plus `rest / unit`, rounds away from zero.
pub(crate) fn steps_away(
    mode: Mode,
    negative: bool,
    odd: bool,
    rest: &BigUint,
    unit: &BigUint,
) -> bool {
    let against_half = (rest * 2u8).cmp(unit);
    *rest != BigUint::ZERO
        && match mode {
            Mode::NearestEven => against_half.is_gt() || against_half.is_eq() && odd,
            Mode::NearestAway => against_half.is_ge(),
            Mode::TowardZero => false,
            Mode::Down => negative,
            Mode::Up => !negative,
            Mode::Odd => !odd,
        }
}

/// `sig * 2^scale`, and half a unit more unless it is `exact`.
fn with_rest(negative: bool, sig: BigUint, scale: i64, exact: bool) -> Value {
    Value::new(negative, sig * 2u8 + u8::from(!exact), scale - 1)
}
