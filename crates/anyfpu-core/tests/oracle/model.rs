//! What the core's documentation promises, stated on the exact oracle.

use std::cmp::Ordering;

use anyfpu_core::rules::{FmaNans, InvalidInteger, Tininess, Underflow, Unnormals};
use anyfpu_core::{Env, Flags, MinMaxNan, Modes, Remainder, Rounding};
use testkit::{Format, Layout, Mode, Oracle, Target, Value};

use crate::common::{Answer, Int, Op, Operands, Subject, target};
use crate::nans::{self, Nan};

/// Runs one case, and fails unless its answer and flags are the model's.
pub fn check(subject: &Subject, op: Op, operands: Operands, env: Env) {
    let mut model = Model::new(env);
    let expected = model.answer(subject, op, operands);
    let mut after = env;
    let answer = (subject.run)(op, operands, &mut after);

    // The hardware tests judge the subnormal-operand flag, and `cases` the causes.
    let mut unjudged = Flags::empty();
    unjudged.set(Flags::SUBNORMAL_OPERAND, env.rules.flags_subnormal_operands);
    unjudged.set(Flags::CAUSES, model.oracle.raised.invalid);
    let flags = env.flags | model.flags() | after.flags & unjudged;
    let has_cause = flags.intersects(Flags::CAUSES) || !model.oracle.raised.invalid;
    assert!(
        answer == expected && after == Env { flags, ..env } && has_cause,
        "{}\ngave   {answer:x?} {:?}\nwanted {expected:x?} {flags:?}",
        subject.describe(op, operands, &env),
        after.flags,
    );
}

/// The bits of `exact` rounded to `format` by the mode and precision of `env`, and the flags raised.
pub fn rounded(exact: &Value, format: Format, env: Env) -> (u128, Flags) {
    let mut model = Model::new(env);
    let target = target(Op::RoundToPrecision, format, env.precision);
    let bits = format.encode(&model.round(exact, format, target));
    (bits.expect("a number"), model.flags())
}

/// What `bits` mean as an operand, the flags that reading them raises, and the mode of `env`.
pub fn operand(format: Format, bits: u128, env: Env) -> (Value, Flags, Mode) {
    let mut model = Model::new(env);
    let value = model.operand(format, bits);
    (value, model.flags(), model.oracle.mode)
}

struct Model {
    env: Env,
    oracle: Oracle,
    flushed_operand: bool,
    beyond_wrap: bool,
}

impl Model {
    fn new(env: Env) -> Self {
        let mut oracle = Oracle::new(match env.rounding {
            Rounding::NearestEven => Mode::NearestEven,
            Rounding::TowardZero => Mode::TowardZero,
            Rounding::TowardNegative => Mode::Down,
            Rounding::TowardPositive => Mode::Up,
            Rounding::NearestAway => Mode::NearestAway,
            Rounding::Odd => Mode::Odd,
        });
        oracle.tiny_before_rounding = env.rules.tininess == Tininess::BeforeRounding;
        Self {
            env,
            oracle,
            flushed_operand: false,
            beyond_wrap: false,
        }
    }

    fn flags(&self) -> Flags {
        let raised = self.oracle.raised;
        let mut flags = Flags::empty();
        flags.set(Flags::INVALID, raised.invalid);
        flags.set(Flags::DIVIDE_BY_ZERO, raised.divide_by_zero);
        flags.set(Flags::OVERFLOW, raised.overflow);
        flags.set(Flags::UNDERFLOW, raised.underflow);
        flags.set(Flags::INEXACT, raised.inexact);
        flags.set(Flags::FLUSHED_OPERAND, self.flushed_operand);
        flags.set(Flags::BEYOND_WRAP, self.beyond_wrap);
        flags
    }

    fn answer(&mut self, subject: &Subject, op: Op, operands: Operands) -> Answer {
        let mut values = [const { Value::Zero(false) }; 3];
        let mut nans = [None; 3];
        for i in 0..op.arity() {
            values[i] = self.operand(subject.operands[i], operands[i]);
            nans[i] = values[i]
                .is_nan()
                .then(|| Nan::of(subject.operands[i], operands[i], &self.env));
        }
        let [a, b, _] = &values;
        let [a_is_negative, b_is_negative] =
            [0, 1].map(|i| operands[i] & subject.operands[i].sign_bit() != 0);
        let format = subject.result;
        let oracle = &mut self.oracle;
        let mut quotient = None;
        let exact = match op {
            Op::Add => oracle.add(a, b),
            Op::Sub => oracle.sub(a, b),
            Op::Mul => oracle.mul(a, b),
            Op::Div => oracle.div(a, b),
            Op::Sqrt => oracle.sqrt(a),
            Op::MulAdd => self.mul_add(&values, &mut nans),
            Op::Remainder | Op::TruncatingRemainder => {
                let mode = if op == Op::Remainder {
                    Mode::NearestEven
                } else {
                    Mode::TowardZero
                };
                let (value, low_bits) = oracle.remainder(a, b, mode);
                quotient = Some(low_bits);
                value
            }
            Op::Convert | Op::RoundToPrecision => a.clone(),
            Op::Integral { quiet } => {
                let integral = oracle.round_to_integral(a);
                oracle.raised.inexact &= !quiet;
                integral
            }
            Op::ToInt { int, quiet } => return self.integer(a, a_is_negative, int, quiet),
            Op::FromInt(_) => Value::from_int(operands[0] as i128),
            Op::Compare { signalling } => return Answer::Order(oracle.compare(a, b, signalling)),
            Op::Extreme {
                max,
                magnitude,
                nans,
            } => match self.extreme(a, b, max, magnitude, nans) {
                Some(i) if !matches!(values[i], Value::Zero(_)) => {
                    return Answer::Bits(operands[i]);
                }
                Some(i) => values[i].clone(),
                None => Value::QuietNan,
            },
            Op::Scalb => a.scaled((operands[1] as i32).into()),
            Op::Logb => match a {
                Value::Finite(x) => Value::from_int(x.exp().into()),
                Value::Zero(_) => oracle.div(&Value::from_int(-1), &Value::Zero(false)),
                _ => a.with_sign(false),
            },
            Op::Next { down } if !a.is_nan() => return Answer::Bits(next(format, a, down)),
            Op::Next { .. } => a.clone(),
        };
        let rounded = self.round(&exact, format, target(op, format, self.env.precision));
        let bits = (format.encode(&rounded))
            .unwrap_or_else(|| nans::choose(&nans, &self.env).encode(format));
        quotient.map_or(Answer::Bits(bits), |quotient| {
            let quotient_is_negative = a_is_negative != b_is_negative;
            Answer::Remainder(Remainder {
                value: bits,
                quotient,
                quotient_is_negative,
            })
        })
    }

    fn operand(&mut self, format: Format, bits: u128) -> Value {
        let (negative, biased_exp, _) = format.unpack(bits);
        let at_face_value = self.env.rules.unnormals == Unnormals::FaceValue;
        let value = if format == Format::F80 && biased_exp != 0 && at_face_value {
            Format::F80M.decode(bits)
        } else {
            format.decode(bits)
        };
        if self.env.modes.contains(Modes::FLUSH_INPUTS) && is_subnormal(format, bits) {
            self.flushed_operand = true;
            return Value::Zero(negative);
        }
        value
    }

    /// Also puts `nans` in the order in which the rules choose among them.
    fn mul_add(&mut self, [a, b, c]: &[Value; 3], nans: &mut [Option<Nan>; 3]) -> Value {
        let result = self.oracle.mul_add(a, b, c);
        let zero_times_infinity = matches!(
            (a, b),
            (Value::Zero(_), Value::Infinity(_)) | (Value::Infinity(_), Value::Zero(_))
        );
        let quiet_addend = zero_times_infinity && matches!(c, Value::QuietNan);
        match self.env.rules.fma_nans {
            FmaNans::FactorsFirst => self.oracle.raised.invalid &= !quiet_addend,
            FmaNans::AddendFirst if quiet_addend => *nans = [None; 3],
            FmaNans::AddendFirst => nans.rotate_right(1),
            FmaNans::TwoSteps if zero_times_infinity || a.is_nan() || b.is_nan() => {
                *nans = [Some(nans::choose(&nans[..2], &self.env)), None, nans[2]];
            }
            FmaNans::TwoSteps => {}
        }
        result
    }

    fn integer(&mut self, a: &Value, negative: bool, int: Int, quiet: bool) -> Answer {
        let (min, max) = int.limits();
        let fitted = self.oracle.to_int(a, min..=max);
        self.oracle.raised.inexact &= !quiet;
        Answer::Int(fitted.unwrap_or(match self.env.rules.invalid_integer {
            InvalidInteger::Indefinite if min < 0 => min,
            InvalidInteger::Indefinite => max,
            InvalidInteger::SaturateNanToZero if a.is_nan() => 0,
            InvalidInteger::SaturateNanToMax if a.is_nan() => max,
            _ if negative => min,
            _ => max,
        }))
    }

    /// The index of the chosen operand, or `None` for a NaN.
    fn extreme(
        &mut self,
        a: &Value,
        b: &Value,
        max: bool,
        magnitude: bool,
        nans: MinMaxNan,
    ) -> Option<usize> {
        let Some(order) = self.oracle.compare(a, b, false) else {
            let ignored = nans == MinMaxNan::Ignore
                || nans == MinMaxNan::IgnoreQuiet && !self.oracle.raised.invalid;
            return [a, b].iter().position(|x| ignored && !x.is_nan());
        };
        let mut order = order.then(b.is_negative().cmp(&a.is_negative()));
        if magnitude {
            order = a.with_sign(false).compare(&b.with_sign(false))?.then(order);
        }
        Some(usize::from(if max { order.is_lt() } else { order.is_gt() }))
    }

    fn round(&mut self, exact: &Value, format: Format, target: Target) -> Value {
        let Env { modes, .. } = self.env;
        // IEEE 754-1985, 7.3: 192 for single, 1536 for double. The format that holds the result
        // gives it room.
        let wrap = 3 * i64::from(target.max_exp + 1) / 2;
        let room = Target {
            precision: target.precision,
            ..format.target()
        };
        if modes.contains(Modes::WRAP_OVERFLOW) && self.oracle.overflows(exact, target) {
            self.oracle.raised.overflow = true;
            self.beyond_wrap = self.oracle.overflows(&exact.scaled(-wrap), room);
            self.round_untrapped(&exact.scaled(-wrap), room)
        } else if modes.contains(Modes::WRAP_UNDERFLOW) && self.oracle.is_tiny(exact, target) {
            self.beyond_wrap = self.oracle.is_tiny(&exact.scaled(wrap), room);
            let wrapped = self.round_untrapped(&exact.scaled(wrap), room);
            self.oracle.raised.underflow = true;
            wrapped
        } else {
            self.round_untrapped(exact, target)
        }
    }

    fn round_untrapped(&mut self, exact: &Value, target: Target) -> Value {
        let Env { modes, rules, .. } = self.env;
        if !self.oracle.is_tiny(exact, target) {
            return self.oracle.round(exact, target);
        }
        if modes.contains(Modes::FLUSH_OUTPUTS) {
            self.oracle.raised.underflow = true;
            self.oracle.raised.inexact |= rules.flush_is_inexact;
            return Value::Zero(exact.is_negative());
        }
        let unbounded = self.oracle.clone().round_unbounded(exact, target.precision);
        let rounded = self.oracle.round(exact, target);
        let underflow = &mut self.oracle.raised.underflow;
        match rules.underflow {
            Underflow::Inexact => {}
            Underflow::DenormalisationLoss => {
                *underflow = rounded.compare(&unbounded) != Some(Ordering::Equal);
            }
            Underflow::Tiny => *underflow = true,
        }
        rounded
    }
}

/// Whether `bits` are a subnormal number or a pseudo-denormal.
pub fn is_subnormal(format: Format, bits: u128) -> bool {
    let Value::Finite(x) = format.decode(bits) else {
        return false;
    };
    match format.layout {
        Layout::Motorola => x.exp() < format.target().min_exp.into(),
        Layout::Interchange | Layout::Intel => format.unpack(bits).1 == 0,
    }
}

/// The neighbour of `a`: move by less than the least number, and round on in that direction.
fn next(format: Format, a: &Value, down: bool) -> u128 {
    let Target {
        precision,
        min_exp,
        max_exp,
    } = format.target();
    let mut oracle = Oracle::new(if down { Mode::Down } else { Mode::Up });
    let moved = match *a {
        Value::Infinity(negative) => Value::new(negative, 1u8, i64::from(max_exp) + 1),
        _ => oracle.add(
            a,
            &Value::new(down, 1u8, i64::from(min_exp) - i64::from(precision)),
        ),
    };
    format
        .encode(&oracle.round(&moved, format.target()))
        .expect("a number")
}
