//! The stored formats. In packed decimal the expected bytes can be read off the number.

use anyfpu_core::{Env, F64, F80M, Flags, Float, Rounding, rules};
use anyfpu_m68k::{Extended, Packed, PackedValue};

fn bytes(bits: u128) -> [u8; 12] {
    bits.to_be_bytes()[4..].try_into().unwrap()
}

fn pack(text: &str, digits: u32, rounding: Rounding) -> (Packed, Flags) {
    let mut env = Env::new(rules::Arm);
    env.rounding = rounding;
    let packed = Packed::from_float(text.parse::<F80M>().unwrap(), digits, &mut env);
    (packed, env.flags.ieee())
}

#[test]
fn extended_padding_is_ignored_and_then_zero() {
    let x = F80M::from(Extended(bytes(0xC000_ABCD_C90F_DAA2_2168_C235)));
    assert_eq!(x, F80M::new(0xC000, 0xC90F_DAA2_2168_C235));
    assert_eq!(Extended::from(x).0, bytes(0xC000_0000_C90F_DAA2_2168_C235));
}

#[test]
fn packs_with_flags() {
    use Rounding::{NearestEven, TowardZero};
    let (exact, inexact) = (Flags::empty(), Flags::INEXACT);
    for (text, digits, rounding, bits, flags) in [
        (
            "12345.678765",
            5,
            NearestEven,
            0x0004_0001_2346_0000_0000_0000,
            inexact,
        ),
        (
            "12345.678765",
            5,
            TowardZero,
            0x0004_0001_2345_0000_0000_0000,
            inexact,
        ),
        (
            "9.96",
            2,
            NearestEven,
            0x0001_0001_0000_0000_0000_0000,
            inexact,
        ),
        (
            "-0.0625",
            99,
            NearestEven,
            0xC002_0006_2500_0000_0000_0000,
            exact,
        ),
        (
            "98765432109876543",
            17,
            NearestEven,
            0x0016_0009_8765_4321_0987_6543,
            exact,
        ),
        (
            "-0",
            17,
            NearestEven,
            0x8000_0000_0000_0000_0000_0000,
            exact,
        ),
        (
            "-inf",
            17,
            NearestEven,
            0xFFFF_0000_0000_0000_0000_0000,
            exact,
        ),
        (
            "nan(5)",
            17,
            NearestEven,
            0x7FFF_0000_C000_0000_0000_0005,
            exact,
        ),
        (
            "2e-4321",
            3,
            NearestEven,
            0x4321_4002_0000_0000_0000_0000,
            inexact | Flags::INVALID,
        ),
    ] {
        assert_eq!(
            pack(text, digits, rounding),
            (Packed(bytes(bits)), flags),
            "{text}"
        );
    }
}

#[test]
fn unpacks_with_one_rounding() {
    let env = &mut Env::new(rules::Arm);
    let unpack = |bits, env: &mut _| Packed(bytes(bits)).to_float::<F64>(env);
    assert_eq!(
        unpack(0xC002_0006_2500_0000_0000_0000, env),
        Some((-0.0625).into())
    );
    assert_eq!(
        unpack(0x0002_0000_0150_0000_0000_0000, env),
        Some(1.5.into())
    );
    assert_eq!(
        unpack(0xFFFF_0000_0000_0000_0000_0000, env),
        Some(F64::INFINITY.neg())
    );
    assert_eq!(env.flags, Flags::empty());
    assert_eq!(
        unpack(0x0308_0001_7976_9313_4862_3157, env),
        Some(f64::MAX.into())
    );
    assert_eq!(env.flags, Flags::INEXACT);
}

#[test]
fn every_digit_must_be_decimal() {
    for place in (0..17).chain(19..23) {
        for digit in 0..16 {
            let value = Packed(bytes(digit << (4 * place))).value();
            assert_eq!(value.is_some(), digit < 10, "{digit} at {place}");
        }
    }
}

#[test]
fn scaled_integers_are_exact_or_refused() {
    let packed = Packed::from_scaled(true, 125, -1003).unwrap();
    assert_eq!(packed.0, bytes(0xC001_1001_2500_0000_0000_0000));
    let (negative, coefficient, exp10) = (true, 12_500_000_000_000_000, -1017);
    assert_eq!(
        packed.value(),
        Some(PackedValue::Finite {
            negative,
            coefficient,
            exp10
        })
    );
    assert_eq!(Packed::from_scaled(false, 10u64.pow(17) + 1, 0), None);
    assert_eq!(Packed::from_scaled(false, 10, 9999), None);
    assert_eq!(Packed::from_scaled(false, 10, i32::MAX), None);
}
