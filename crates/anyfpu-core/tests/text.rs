//! The syntax and layout of numbers as text, against Rust's own floats where they have the same.

use anyfpu_core::decimal::{self, Hex, Length, ParseError, ParseErrorKind};
use anyfpu_core::{Env, F16, F32, F64, F80, F80M, F128, Flags, Float, Rules};
use testkit::{Format, Rng, operands};

macro_rules! same_layout {
    ($ours:expr, $native:expr, $($spec:literal),*) => {$(
        assert_eq!(format!($spec, $ours), format!($spec, $native), "{:?} as {}", $ours, $spec);
    )*};
}

#[test]
fn lays_out_as_rust_does() {
    let mut rng = Rng::new(1);
    for _ in 0..4000 {
        let native = match rng.below(3) {
            0 => f64::from_bits(operands::any(&mut rng, Format::F64) as u64),
            1 => f64::from(rng.range(-999..=999)) / rng.pick(&[1e-3, 1.0, 8.0, 10.0, 1e3, 1e7]),
            _ => f64::from(rng.u32()).sqrt(),
        };
        let x = F64::from(native);
        same_layout!(
            x, native, "{:.0}", "{:.1}", "{:+.3}", "{:.40}", "{:.1100}", "{:012.2}"
        );
        same_layout!(
            x,
            native,
            "{:.0e}",
            "{:.16E}",
            "{:é^+31.4e}",
            "{:.800e}",
            "{:<+020.1e}"
        );
        // Of two that are equally short and close, Rust takes the greater and we the even.
        let mut env = Env::new(Rules::ARM);
        let [shortest, exact] = [Length::Shortest, Length::Exact]
            .map(|length| decimal::to_digits(x, length, &mut env).count());
        if exact != shortest + 1 {
            same_layout!(
                x, native, "{}", "{:e}", "{:E}", "{:+}", "{:9}", "{:*<9}", "{:^10e}", "{:+09}"
            );
        }
    }
}

#[test]
fn accepts_what_rust_does() {
    let mut rng = Rng::new(2);
    let pieces = [
        "0",
        "1",
        "25",
        "0000000",
        "987654321",
        ".",
        ".",
        "e",
        "E",
        "+",
        "-",
        " ",
        "inf",
        "inity",
        "NaN",
        "/",
        ":",
        "é",
    ];
    let mut accepted = 0;
    for _ in 0..100_000 {
        let text: String = (0..rng.below(7)).map(|_| rng.pick(&pieces)).collect();
        let native = |text: &str| text.parse::<f64>().ok().map(F64::from);
        assert_eq!(text.parse().ok(), native(&text), "{text}");
        accepted += u32::from(native(&text).is_some());

        let longest = (1..=text.len())
            .rev()
            .find_map(|len| Some((native(text.get(..len)?)?, len)));
        assert_eq!(
            decimal::parse_prefix(&text, &mut Env::new(Rules::ARM)).ok(),
            longest,
            "{text}"
        );
    }
    assert!(accepted > 5000);
}

#[test]
fn any_bytes_give_a_number_or_an_error() {
    let mut rng = Rng::new(4);
    let pieces = [
        "0x",
        "0",
        "f",
        "p",
        "e",
        "-",
        ".",
        "snan",
        "nan",
        "(",
        ")",
        "99999999999999999999",
    ];
    for _ in 0..100_000 {
        let mut text: Vec<u8> = (0..rng.below(9))
            .flat_map(|_| rng.pick(&pieces).bytes())
            .collect();
        if rng.one_in(3) {
            text.insert(rng.below(text.len() as u64 + 1) as usize, rng.u32() as u8);
        }
        let mut env = Env::new(Rules::ARM);
        match decimal::parse::<F80>(&text, &mut env) {
            Ok(x) => assert_eq!(decimal::parse_prefix(&text, &mut env), Ok((x, text.len()))),
            Err(error) => {
                assert!(error.position <= text.len());
                let prefix = decimal::parse_prefix::<F80>(&text, &mut env);
                assert!(
                    prefix.is_err() || prefix.is_ok_and(|(x, len)| len < text.len() || x.is_nan())
                );
            }
        }
    }
}

#[test]
fn errors_name_cause_and_place() {
    use ParseErrorKind::*;
    let cases: [(&[u8], _, _); 17] = [
        (b"", Empty, 0),
        (b"-", NoDigits, 1),
        (b"+.", NoDigits, 2),
        (b"0x", NoDigits, 2),
        (b"0x.p1", Unexpected('p'), 3),
        (b"1e+", NoExponent, 3),
        (b"0x1px", NoExponent, 4),
        (b" 1", Unexpected(' '), 0),
        (b"1.2.3", Unexpected('.'), 3),
        (b"00x1", Unexpected('x'), 2),
        (b"infinit", Unexpected('i'), 3),
        ("\u{2212}1".as_bytes(), Unexpected('\u{2212}'), 0),
        (b"1\xff", Unexpected('\u{fffd}'), 1),
        (b"nan(1", BadPayload, 4),
        (b"nan(ind)", BadPayload, 4),
        (b"nan(0x400000)", PayloadOutOfRange, 4),
        (b"snan(0)", PayloadOutOfRange, 5),
    ];
    for (text, kind, position) in cases {
        let mut env = Env::new(Rules::ARM);
        assert_eq!(
            decimal::parse::<F32>(text, &mut env),
            Err(ParseError { kind, position })
        );
        assert_eq!(env.flags, Flags::empty());
    }
    let error = decimal::from_digits::<F32>(false, b"1.5", 0, &mut Env::new(Rules::ARM));
    assert_eq!(
        error.unwrap_err().to_string(),
        "unexpected '.' at byte offset 1"
    );
}

#[test]
fn prefixes_end_where_strtod_ends() {
    for (text, bits, len) in [
        ("-0x", 0x8000_0000, 2),
        ("0x.g", 0, 1),
        ("0x1.8p", 0x3FC0_0000, 5),
        ("0x1p1.5", 0x4000_0000, 5),
        ("nan(", 0x7FC0_0000, 3),
        ("nan()x", 0x7FC0_0000, 5),
        ("nan(a b)", 0x7FC0_0000, 3),
        ("-NAN(ind)", 0xFFC0_0000, 9),
        ("nan(0xc00001)", 0x7FC0_0001, 13),
    ] {
        let found = decimal::parse_prefix(text, &mut Env::new(Rules::ARM));
        assert_eq!(found, Ok((F32::from_bits(bits), len)), "{text}");
    }
}

#[test]
fn nans_keep_their_payloads() {
    assert_eq!("snan".parse(), Ok(F16::from_bits(0x7C01)));
    assert_eq!(
        "-qNaN(17)".parse(),
        Ok(F64::from_bits(0xFFF8_0000_0000_0011))
    );
    assert_eq!(
        "nan(0x5)".parse(),
        Ok(F80M::new(0x7FFF, 0xC000_0000_0000_0005))
    );
    assert_eq!(
        format!("{:#14}|", F32::from_bits(0xFF80_001F)),
        "   -sNaN(0x1f)|"
    );
    assert_eq!(F80::new(0x4000, 1).to_string(), "NaN");
    let mut rng = Rng::new(3);
    for _ in 0..5000 {
        let x = F128::from_raw(operands::any(&mut rng, Format::F128));
        assert_eq!(format!("{x:#e}").parse(), Ok(x));
        assert_eq!(format!("{:#}", Hex::exact(x)).parse(), Ok(x));
    }
}

#[test]
fn pads_hexadecimal_and_rounded_digits() {
    let (x, mut env) = (F32::from(-1234.5), Env::new(Rules::ARM));
    assert_eq!(format!("{:016}", Hex::exact(x)), "-0x00001.34ap+10");
    assert_eq!(format!("{:>+9}", Hex::exact(F32::ZERO)), "  +0x0p+0");
    assert_eq!(
        format!("{:11}", decimal::to_hex(F32::ZERO, 2, &mut env)),
        "  0x0.00p+0"
    );
    for (length, expected) in [
        (Length::Places(-2), " -1200"),
        (Length::Places(-4), "    -0"),
        (Length::Places(i32::MIN), "    -0"),
        (Length::Significant(0), " -1000"),
    ] {
        assert_eq!(
            format!("{:6}", decimal::to_digits(x, length, &mut env)),
            expected
        );
    }
    let count = |length| decimal::to_digits(x, length, &mut Env::new(Rules::ARM)).count();
    assert_eq!(count(Length::Places(i32::MAX)), (1 << 31) + 3);
    assert_eq!(count(Length::Significant(u32::MAX)), u32::MAX);
}
