//! Comp, at the ends of its range.

use anyfpu_core::{Env, F32, F80M, F128, Flags, Rounding, rules};
use anyfpu_sane::Comp;

#[test]
fn rounds_or_gives_the_nan() {
    let (exact, inexact, invalid) = (Flags::empty(), Flags::INEXACT, Flags::INVALID);
    for (text, rounding, comp, flags) in [
        ("-0", Rounding::NearestEven, Comp(0), exact),
        ("-2.5", Rounding::TowardNegative, Comp(-3), inexact),
        (
            "9223372036854775807",
            Rounding::NearestEven,
            Comp(i64::MAX),
            exact,
        ),
        (
            "9223372036854775807.5",
            Rounding::NearestEven,
            Comp::NAN,
            invalid,
        ),
        (
            "-9223372036854775807.5",
            Rounding::TowardZero,
            Comp(-i64::MAX),
            inexact,
        ),
        (
            "-9223372036854775807.5",
            Rounding::NearestEven,
            Comp::NAN,
            invalid,
        ),
        (
            "-9223372036854775808",
            Rounding::NearestEven,
            Comp::NAN,
            invalid,
        ),
        ("inf", Rounding::NearestEven, Comp::NAN, invalid),
        ("nan", Rounding::NearestEven, Comp::NAN, exact),
        ("snan", Rounding::NearestEven, Comp::NAN, invalid),
    ] {
        let mut env = Env::new(rules::Arm);
        env.rounding = rounding;
        let found = Comp::from_float(text.parse::<F128>().unwrap(), &mut env);
        assert_eq!((found, env.flags.ieee()), (comp, flags), "{text}");
    }
}

#[test]
fn extended_holds_every_value() {
    let env = &mut Env::new(rules::Arm);
    assert_eq!(
        Comp(-i64::MAX).to_float::<F80M>(env),
        F80M::new(0xC03D, u64::MAX - 1)
    );
    assert_eq!(Comp::NAN.to_float::<F32>(env), F32::from_bits(0x7FC0_1400));
    assert_eq!(env.flags, Flags::empty());
}
