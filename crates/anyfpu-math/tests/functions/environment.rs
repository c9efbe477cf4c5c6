//! The functions heed an environment as arithmetic does.

use anyfpu_core::{Env, F32, F64, F80, Flags, Float, Modes, Precision, Rounding, rules};
use anyfpu_math::{Elementary, Unary};

#[test]
fn nans_follow_the_rules() {
    let (quiet, signalling) = (F32::from_bits(0x7FC0_0001), F32::from_bits(0xFF80_0002));
    let (mut arm, mut sse) = (Env::new(rules::Arm), Env::new(rules::Sse));
    assert_eq!(quiet.pow(signalling, &mut arm).to_bits(), 0xFFC0_0002);
    assert_eq!(quiet.pow(signalling, &mut sse), quiet);
    assert_eq!(sse.take_flags(), Flags::INVALID | Flags::SIGNALLING_NAN);
    assert_eq!(signalling.powi(0, &mut sse).to_bits(), 0xFFC0_0002);
    assert_eq!(F32::from(-1.0).log(&mut arm).to_bits(), 0x7FC0_0000);
    assert_eq!(F32::from(-1.0).log(&mut sse).to_bits(), 0xFFC0_0000);

    let mut x87 = Env::new(rules::X87);
    assert!(F80::new(0x3FFF, 1).sin(&mut x87).is_nan());
    assert_eq!(x87.flags, Flags::INVALID | Flags::UNSUPPORTED_ENCODING);
}

#[test]
fn subnormal_operands_are_flagged_or_flushed() {
    let (least, mut env) = (F32::from_bits(1), Env::new(rules::Sse));
    assert_eq!(f32::from(least.log2(&mut env)), -149.0);
    assert_eq!(env.take_flags(), Flags::SUBNORMAL_OPERAND);
    least.pow(F32::from(0.3), &mut env);
    assert_eq!(env.take_flags(), Flags::SUBNORMAL_OPERAND | Flags::INEXACT);

    env.modes |= Modes::FLUSH_INPUTS;
    assert_eq!(least.powi(-1, &mut env), F32::INFINITY);
    assert_eq!(env.flags, Flags::FLUSHED_OPERAND | Flags::DIVIDE_BY_ZERO);
}

#[test]
fn results_take_reduced_precision_and_wrapped_exponents() {
    let mut env = Env::new(rules::X87);
    env.precision = Precision::Single;
    assert_eq!(F80::ONE.exp(&mut env), F80::from_f32(std::f32::consts::E));

    env.flags = Flags::empty();
    env.modes |= Modes::WRAP_OVERFLOW;
    assert_eq!(f64::from(F64::from(1540.0).exp2(&mut env)), 16.0);
    assert_eq!(env.flags, Flags::OVERFLOW);
}

#[test]
fn tiny_arguments_round_to_the_side_of_the_next_term() {
    let (x, mut env) = (
        F80::MIN_POSITIVE.scalb(9, &mut Env::new(rules::X87)),
        Env::new(rules::X87),
    );
    env.rounding = Rounding::TowardZero;
    for function in [Unary::Sin, Unary::Atan, Unary::Tanh, Unary::Log1p] {
        assert_eq!(function.apply::<F80>(x, &mut env), x.next_down(&mut env));
    }
    for function in [
        Unary::Tan,
        Unary::Asin,
        Unary::Sinh,
        Unary::Atanh,
        Unary::Expm1,
    ] {
        assert_eq!(function.apply::<F80>(x, &mut env), x);
    }
    let below_one = F80::ONE.next_down(&mut env);
    assert_eq!(x.sin_cos(&mut env).1, below_one);
    assert_eq!(x.annuity(F80::ONE, &mut env), below_one);
    assert_eq!(env.flags, Flags::INEXACT);
}
