//! Parsing and printing against the oracle.

use anyfpu_core::decimal::{self, Digits, Hex, Length, ParseError};
use anyfpu_core::{BF16, Class, Env, F16, F32, F64, F80, F80M, F128, Flags, Rules, Unrounded};
use testkit::decimal::{Decimal, coincidence, hard_to_parse, hard_to_print};
use testkit::{Format, Mode, Number, Oracle, Rng, Value, operands};

use crate::common::{Custom, Described, Op, any_env, cases, target};
use crate::model;

/// The conversions of one format, on raw bits.
#[derive(Clone, Copy)]
struct Subject {
    format: Format,
    parse: fn(&str, &mut Env) -> Result<u128, ParseError>,
    from_digits: fn(&Decimal, &mut Env) -> u128,
    print: fn(u128, Length, &mut Env) -> Digits,
    hex: fn(u128, Option<u32>, &mut Env) -> Hex,
}

fn subject<F: Described>() -> Subject {
    Subject {
        format: F::FORMAT,
        parse: |text, env| decimal::parse(text, env).map(F::to_raw),
        from_digits: |x, env| {
            match u128::try_from(&x.coefficient) {
                Ok(small) if small % 3 == 0 => {
                    decimal::from_scaled::<F>(x.negative, small, x.exp10, env)
                }
                _ => {
                    let digits = x.coefficient.to_string();
                    let exact = decimal::from_digits(x.negative, digits.as_bytes(), x.exp10, env);
                    Unrounded::round(exact.unwrap(), env)
                }
            }
            .to_raw()
        },
        print: |bits, length, env| decimal::to_digits(F::from_raw(bits), length, env),
        hex: |bits, places, env| match places {
            Some(places) => decimal::to_hex(F::from_raw(bits), places, env),
            None => Hex::exact(F::from_raw(bits)),
        },
    }
}

/// Runs `case` on every format. The oracle is slow in a wide range, so those get fewer.
fn for_each_case(seed: u64, count: u32, mut case: impl FnMut(Subject, &mut Rng, Env)) {
    let mut rng = Rng::new(seed);
    for subject in [
        subject::<Custom<4, 3>>(),
        subject::<Custom<8, 100>>(),
        subject::<F16>(),
        subject::<BF16>(),
        subject::<F32>(),
        subject::<F64>(),
        subject::<F80>(),
        subject::<F80M>(),
        subject::<F128>(),
    ] {
        for _ in 0..cases(count / if subject.format.exp_bits > 11 { 5 } else { 1 }) {
            let env = any_env(&mut rng);
            case(subject, &mut rng, env);
        }
    }
}

impl Subject {
    fn check_parse(self, text: &str, exact: &Value, env: Env) {
        let (bits, flags) = model::rounded(exact, self.format, env);
        let mut after = env;
        let found = ((self.parse)(text, &mut after), after.flags);
        assert_eq!(
            found,
            (Ok(bits), env.flags | flags),
            "{text} {:?} {env:?}",
            self.format
        );
    }

    fn check_print(self, bits: u128, length: Length, env: Env) {
        let (value, flags, mode) = model::operand(self.format, bits, env);
        let mut after = env;
        let digits = (self.print)(bits, length, &mut after);
        let context = format!("{bits:x} {:?} {length:?} {env:?}", self.format);
        let mut inexact = false;
        match &value {
            Value::Finite(x) => {
                let expected;
                (expected, inexact) = match length {
                    Length::Shortest => shortest(x, self.format, digits.count()),
                    Length::Significant(count) => Decimal::significant(x, count, mode),
                    Length::Places(places) => Decimal::multiple(x, (-places).into(), mode),
                    Length::Exact => (Decimal::exact(x), false),
                };
                let mut text = expected.coefficient.to_string();
                if length == Length::Exact {
                    text.truncate(text.trim_end_matches('0').len());
                }
                let mut found = vec![0; digits.count() as usize];
                digits.fill(&mut found);
                assert_eq!(str::from_utf8(&found), Ok(&*text), "{context}");
                assert_eq!(
                    i64::from(digits.exponent()),
                    expected.exponent(),
                    "{context}"
                );
                assert_eq!(digits.is_negative(), x.negative, "{context}");
                assert_eq!(digits.class() == Class::Zero, text == "0", "{context}");
                let coefficient = text.parse().ok().filter(|_| text.len() <= 38);
                assert_eq!(digits.coefficient(), coefficient, "{context}");
            }
            Value::Zero(_) => assert_eq!(digits.class(), Class::Zero, "{context}"),
            Value::Infinity(_) => assert_eq!(digits.class(), Class::Infinite, "{context}"),
            _ => assert_eq!(digits.to_string(), "NaN", "{context}"),
        }
        let mut flags = env.flags | flags;
        flags.set(Flags::INEXACT, inexact || flags.contains(Flags::INEXACT));
        assert_eq!(after.flags, flags, "{context}");
    }
}

/// The closest number of `count` digits that rounds to `x`. Fails unless that is the fewest.
fn shortest(x: &Number, format: Format, count: u32) -> (Decimal, bool) {
    let closest = |count| {
        let candidates = [Mode::NearestEven, Mode::Down, Mode::Up].into_iter();
        (candidates.map(|mode| Decimal::significant(x, count, mode))).find(|(candidate, _)| {
            let back = Oracle::new(Mode::NearestEven).round(&candidate.value(), format.target());
            back.compare(&Value::Finite(x.clone())).unwrap().is_eq()
        })
    };
    assert!(
        count == 1 || closest(count - 1).is_none(),
        "{x:?} needs under {count} digits"
    );
    closest(count).unwrap_or_else(|| panic!("{x:?} needs over {count} digits"))
}

#[test]
fn parses_hard_numbers() {
    for_each_case(1, 8000, |subject, rng, env| {
        let x = hard_to_parse(
            rng,
            target(Op::RoundToPrecision, subject.format, env.precision),
        );
        let exact = x.value();
        subject.check_parse(&x.spell(rng), &exact, env);
        let (bits, flags) = model::rounded(&exact, subject.format, env);
        let mut after = env;
        let found = ((subject.from_digits)(&x, &mut after), after.flags);
        assert_eq!(found, (bits, env.flags | flags), "{x:?} {env:?}");
    });
}

#[test]
fn prints_hard_numbers() {
    for_each_case(2, 8000, |subject, rng, env| {
        let (bits, count) = hard_to_print(rng, subject.format);
        let exponent = match subject.format.decode(bits) {
            Value::Finite(x) => (x.exp() * 30103 / 100_000) as i32,
            _ => 0,
        };
        let length = match rng.below(16) {
            0 => Length::Exact,
            1..5 => Length::Shortest,
            5..10 => Length::Significant(count),
            10..13 => Length::Places(count as i32 - 1 - exponent),
            13 => Length::Places(rng.range(-4..=3) - exponent),
            _ => Length::Places(rng.range(-5..=50)),
        };
        subject.check_print(bits, length, env);
    });
}

/// These are closer than the estimates can tell, so only the exact digits decide.
#[test]
fn converts_the_closest_coincidences() {
    let (mut rng, quad) = (Rng::new(3), subject::<F128>());
    for _ in 0..cases(400) {
        let (exp, env) = (rng.range(-16000..=16000).into(), any_env(&mut rng));
        let (_, x) = coincidence(&mut rng, 114, 38, exp);
        quad.check_parse(&x.spell(&mut rng), &x.value(), env);
        let (x, near) = coincidence(&mut rng, 113, 35, exp);
        let bits = Format::F128.encode(&Value::Finite(x)).unwrap();
        quad.check_print(bits, Length::Places(-near.exp10 as i32), env);
    }
}

#[test]
fn prints_every_small_number_shortest() {
    for subject in [
        subject::<Custom<3, 2>>(),
        subject::<Custom<5, 2>>(),
        subject::<F16>(),
        subject::<BF16>(),
    ] {
        for bits in 0..subject.format.sign_bit() {
            subject.check_print(bits, Length::Shortest, Env::new(Rules::ARM));
        }
    }
}

#[test]
fn prints_powers_of_two_shortest() {
    for subject in [
        subject::<F32>(),
        subject::<F64>(),
        subject::<F80>(),
        subject::<F80M>(),
        subject::<F128>(),
    ] {
        let format = subject.format;
        let stride = if format.exp_bits > 11 { 331 } else { 1 };
        for field in (0..3).chain((3..=format.top_field()).step_by(stride)) {
            let bits = format.pack(false, field, format.integer_bit());
            for bits in [bits, bits + 1, bits.saturating_sub(1)] {
                subject.check_print(bits, Length::Shortest, Env::new(Rules::ARM));
            }
        }
    }
}

#[test]
fn parses_hexadecimal() {
    for_each_case(4, 3000, |subject, rng, env| {
        let bits = operands::near(rng, Format::F128, subject.format.target());
        let Value::Finite(mut x) = Format::F128.decode(bits) else {
            return;
        };
        let extra = rng.pick(&[0, 1, 2, 3, 9, 70]);
        x.sig = (x.sig << extra) + rng.pick(&[0, 1, 1u128 << extra >> 1]);
        x.scale -= i64::from(extra);
        let mut digits = format!("00{:x}", x.sig);
        let places = rng.below(digits.len() as u64 + 1) as usize;
        digits.insert(digits.len() - places, '.');
        let sign = if x.negative { "-" } else { "" };
        let text = format!("{sign}0x{digits}p{}", x.scale + 4 * places as i64);
        let text = if rng.bool() {
            text.to_uppercase()
        } else {
            text
        };
        subject.check_parse(&text, &Value::Finite(x), env);
    });
}

#[test]
fn prints_hexadecimal() {
    for_each_case(5, 3000, |subject, rng, env| {
        let bits = operands::any(rng, subject.format);
        let (value @ Value::Finite(_), flags, mode) = model::operand(subject.format, bits, env)
        else {
            return;
        };
        if subject.format.decode(bits).is_nan() {
            return;
        }
        let places = (!rng.one_in(4)).then(|| rng.range(0..=30) as u32);
        let mut oracle = Oracle::new(mode);
        let expected = oracle.round_unbounded(&value, 1 + 4 * places.unwrap_or(28));
        let mut after = env;
        let text = (subject.hex)(bits, places, &mut after).to_string();

        let (digits, exp) = text.split_once("0x").unwrap().1.split_once('p').unwrap();
        let shown = digits.len().saturating_sub(2) as u32;
        assert!(
            digits.starts_with('1') && places.map_or(!digits.ends_with('0'), |n| n == shown),
            "{text}"
        );
        let sig = u128::from_str_radix(&digits.replace('.', ""), 16).unwrap();
        let scale = exp.parse::<i64>().unwrap() - 4 * i64::from(shown);
        let found = Value::new(text.starts_with('-'), sig, scale);
        assert!(
            found.compare(&expected).unwrap().is_eq(),
            "{text} {bits:x} {env:?}"
        );
        let inexact = if oracle.raised.inexact {
            Flags::INEXACT
        } else {
            Flags::empty()
        };
        assert_eq!(
            after.flags,
            env.flags | flags | inexact,
            "{text} {bits:x} {env:?}"
        );
    });
}

#[test]
fn takes_a_million_digits_and_any_exponent() {
    let (zeros, nines) = ("0".repeat(1_000_000), "9".repeat(1_000_000));
    let one = Value::from_int(1);
    let beside_one = |below| Oracle::new(Mode::Up).add(&one, &Value::new(below, 1u8, -999));
    let (huge, tiny) = (one.scaled(1 << 30), one.scaled(-1 << 30));
    let texts = [
        (format!("1{zeros}e-1000000"), &one),
        (format!("0.{zeros}1e1000001"), &one),
        (format!("1e{zeros}"), &one),
        (format!("0x.{zeros}1p4000004"), &one),
        (format!("1.{zeros}1"), &beside_one(false)),
        (format!("0x1.{zeros}1"), &beside_one(false)),
        (format!(".{nines}"), &beside_one(true)),
        (format!("0e{nines}"), &Value::Zero(false)),
        (format!("1e{nines}"), &huge),
        (format!("{nines}e{nines}"), &huge),
        (format!("0x1p{nines}"), &huge),
        (format!(".{zeros}1e-{nines}"), &tiny),
        (nines, &huge),
        ("1e1000000000000000000".into(), &huge),
        ("1e-1000000000000000000".into(), &tiny),
        ("0x1p-1000000000000000000".into(), &tiny),
    ];
    let mut rng = Rng::new(6);
    for (text, exact) in &texts {
        for subject in [subject::<F32>(), subject::<F80M>(), subject::<F128>()] {
            let mut env = any_env(&mut rng);
            env.rules.underflow = Rules::ARM.underflow;
            subject.check_parse(text, exact, env);
        }
    }
    for (exp10, exact) in [(i64::MAX, &huge), (i64::MIN, &tiny)] {
        for coefficient in [1, 3, u128::MAX] {
            let x = Decimal {
                negative: false,
                coefficient: coefficient.into(),
                exp10,
            };
            let mut env = Env::new(Rules::ARM);
            let expected = model::rounded(exact, Format::F128, env);
            assert_eq!(
                ((subject::<F128>().from_digits)(&x, &mut env), env.flags),
                expected
            );
        }
    }
}

/// The longest expansions, at the edge of the range that is converted exactly.
#[test]
fn reaches_the_stated_limits() {
    let mut rng = Rng::new(7);
    for exp in [-41_191, -41_100, 41_100, 41_193] {
        let sig = 1 << 113 | rng.bits(112) | 1;
        let Value::Finite(x) = Value::new(false, sig, exp - 113) else {
            unreachable!()
        };
        let x = Decimal::exact(&x);
        let (digits, mut env) = (x.coefficient.to_string(), Env::new(Rules::ARM));
        let found: Unrounded =
            decimal::from_digits(false, digits.as_bytes(), x.exp10, &mut env).unwrap();
        let parts = found.parts().unwrap();
        assert_eq!(
            (parts.sig, parts.exp, parts.sticky),
            (sig << 14, exp as i32, false)
        );
    }
    let longest =
        (subject::<F128>().print)((1 << 113) - 1, Length::Exact, &mut Env::new(Rules::ARM));
    assert_eq!(longest.count(), 11_563);
}
