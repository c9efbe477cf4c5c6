//! Single cases: faults that other implementations have had, and the causes of invalid.

use anyfpu_core::{
    Env, F32, F64, F80, F80M, Flags, Float, Modes, Precision, Rounding, Rules, Unrounded,
};

use crate::common::{Int, Op, Subject};

#[test]
fn a_pseudo_denormal_sum_carries() {
    let sum = F80::new(0, u64::MAX).add(F80::new(0, 1), &mut Env::new(Rules::X87));
    assert_eq!(sum, F80::new(2, 1 << 63));
}

#[test]
fn fused_subnormal_results_round_once_and_keep_their_sign() {
    for (operands, expected) in [
        ([0x9700_0800, 0x1cff_f001, 0x0001_0002], 0x0001_0001),
        ([0x80a0_6150, 0x3679_0227, 0x0000_0027], 0x8000_0000),
    ] {
        let [a, b, c] = operands.map(F32::from_bits);
        assert_eq!(
            a.mul_add(b, c, &mut Env::new(Rules::ARM)).to_bits(),
            expected
        );
    }
}

#[test]
fn reduced_precision_leaves_a_widening_load_alone() {
    let mut env = Env::new(Rules::X87);
    env.precision = Precision::SingleSignificand;
    let loaded: F80 = F64::from_bits(0x4093_4a45_84f4_c6e7).convert(&mut env);
    assert_eq!(
        (loaded, env.flags),
        (F80::new(0x4009, 0x9a52_2c27_a637_3800), Flags::empty())
    );
}

#[test]
fn arm_flushes_a_tiny_sum_with_underflow_alone() {
    let mut env = Env::new(Rules::ARM);
    env.modes = Modes::FLUSH_INPUTS | Modes::FLUSH_OUTPUTS;
    let sum = F32::from_bits(0x8178_4441).add(F32::from_bits(0x0142_e1d7), &mut env);
    // The ARM11's VFPv2 is reported to give plus zero here. ARMv7 keeps the sign.
    assert_eq!((sum.to_bits(), env.flags), (0x8000_0000, Flags::UNDERFLOW));
}

#[test]
fn motorola_extended() {
    let env = &mut Env::new(Rules::ARM);
    let [minus_one, two, three, five] = [-1, 2, 3, 5].map(|n| F80M::from_int(n, env));
    assert_eq!(five.truncating_remainder(three, env).value, two);
    assert_eq!(five.remainder(three, env).value, minus_one);
    assert_eq!(minus_one.logb(env), F80M::new(0, 0));
    assert_eq!(F80M::ONE.div(F80M::ZERO, env), F80M::new(0x7fff, 0));
    assert_eq!(F80M::ZERO.logb(env), F80M::new(0xffff, 0));
    assert_eq!(F80M::INFINITY.logb(env), F80M::new(0x7fff, 0));

    (env.precision, env.rounding) = (Precision::Single, Rounding::TowardZero);
    let power = F80M::new(0x3fff + 65, 1 << 63);
    assert_eq!(
        power.mul(power, env),
        F80M::new(0x407e, 0xffff_ff00_0000_0000)
    );
}

#[test]
fn invalid_operations_name_their_cause() {
    let [zero, one, minus_one, infinity, quiet, signalling, unnormal] = [
        F80::ZERO,
        F80::ONE,
        F80::ONE.neg(),
        F80::INFINITY,
        F80::new(0x7fff, 3 << 62),
        F80::new(0x7fff, 5 << 61),
        F80::new(1, 1),
    ]
    .map(F80::to_bits);
    let to_int = Op::ToInt {
        int: Int::U32,
        quiet: false,
    };
    for (op, [a, b], cause) in [
        (Op::Add, [one, signalling], Flags::SIGNALLING_NAN),
        (Op::Sub, [infinity, infinity], Flags::INF_MINUS_INF),
        (Op::Mul, [zero, infinity], Flags::ZERO_TIMES_INF),
        (Op::MulAdd, [infinity, zero], Flags::ZERO_TIMES_INF),
        (Op::MulAdd, [infinity, minus_one], Flags::INF_MINUS_INF),
        (Op::Div, [zero, zero], Flags::ZERO_OVER_ZERO),
        (Op::Div, [infinity, infinity], Flags::INF_OVER_INF),
        (Op::Remainder, [infinity, one], Flags::REMAINDER_OF_INF),
        (Op::Remainder, [one, zero], Flags::REMAINDER_BY_ZERO),
        (Op::Sqrt, [minus_one, 0], Flags::OUT_OF_DOMAIN),
        (
            Op::Compare { signalling: true },
            [one, quiet],
            Flags::UNORDERED,
        ),
        (to_int, [minus_one, 0], Flags::INTEGER_RANGE),
        (Op::Mul, [one, unnormal], Flags::UNSUPPORTED_ENCODING),
    ] {
        let mut env = Env::new(Rules::X87);
        (Subject::whole::<F80>().run)(op, [a, b, infinity], &mut env);
        assert_eq!(env.flags, Flags::INVALID | cause, "{op:?}");
    }
}

#[test]
fn unrounded_results_are_equal_if_their_parts_are() {
    let env = &mut Env::new(Rules::ARM);
    let root: Unrounded = F64::from(2.0).sqrt_to(env);
    assert_eq!(Unrounded::from_parts(root.parts().unwrap()), root);
    assert_ne!(root.scalb(1), root);
    assert_ne!(
        F64::ZERO.convert::<Unrounded>(env),
        F64::INFINITY.convert(env)
    );
}
