//! Ordinary results, against the host's library and against exact arithmetic.

use std::f64::consts::LN_2;

use anyfpu_core::{Env, F16, F64, F80, F128, Flags, Float, Rounding, rules};
use anyfpu_math::{Binary, Elementary, Unary};
use testkit::{Format, Mode, Oracle, Rng, Value};

fn host(function: Unary, x: f64) -> f64 {
    match function {
        Unary::Exp => x.exp(),
        Unary::Exp2 => x.exp2(),
        Unary::Exp10 => 10_f64.powf(x),
        Unary::Expm1 => x.exp_m1(),
        Unary::Exp2m1 => (x * LN_2).exp_m1(),
        Unary::Log => x.ln(),
        Unary::Log2 => x.log2(),
        Unary::Log10 => x.log10(),
        Unary::Log1p => x.ln_1p(),
        Unary::Log2p1 => x.ln_1p() / LN_2,
        Unary::Sin => x.sin(),
        Unary::Cos => x.cos(),
        Unary::Tan => x.tan(),
        Unary::Asin => x.asin(),
        Unary::Acos => x.acos(),
        Unary::Atan => x.atan(),
        Unary::Sinh => x.sinh(),
        Unary::Cosh => x.cosh(),
        Unary::Tanh => x.tanh(),
        Unary::Atanh => x.atanh(),
    }
}

/// The host is good to far better than 2^-40, so the true value rounds as one of these does.
#[test]
fn every_half_precision_result_is_the_hosts_rounded() {
    let env = &mut Env::new(rules::Arm);
    for &function in Unary::ALL {
        for x in (0..=u16::MAX).map(F16::from_bits) {
            let (ours, near): (F16, _) = (function.apply(x, env), host(function, x.to_f64()));
            let ends = [1.0 - 1e-12, 1.0 + 1e-12].map(|factor| F16::from_f64(near * factor));
            let is_right = ends.contains(&ours) || (ours.is_nan() && near.is_nan());
            assert!(is_right, "{function:?}({x:?}) is {near}, not {ours:?}");
        }
    }
}

#[test]
fn two_argument_results_are_near_the_hosts() {
    let (mut rng, env) = (Rng::new(1), &mut Env::new(rules::Arm));
    for _ in 0..2000 {
        let [a, b] = [1e-8, 1e-7].map(|unit| f64::from(rng.u32().cast_signed()) * unit);
        let rate = a.abs() / 16.0 - 0.5;
        for (function, a, expected) in [
            (Binary::Atan2, a, a.atan2(b)),
            (Binary::Pow, rate + 0.75, (rate + 0.75).powf(b)),
            (Binary::Compound, rate, (b * rate.ln_1p()).exp()),
            (Binary::Annuity, rate, -(-b * rate.ln_1p()).exp_m1() / rate),
        ] {
            let ours: F64 = function.apply(F64::from(a), F64::from(b), env);
            let error = (f64::from(ours) / expected - 1.0).abs();
            assert!(error < 1e-12, "{function:?}({a}, {b})");
        }
    }
}

/// Short bases make many of these exact, or halfway between two numbers.
#[test]
fn integer_powers_are_the_exact_ones_rounded() {
    let mut rng = Rng::new(2);
    for _ in 0..3000 {
        let n = rng.range(1..=45);
        let bits = rng.pick(&[64, 65 / n, 65 / n + 1]).min(64) as u32;
        let sig = (rng.bits(bits) << (64 - bits)) as u64 | 1 << 63;
        let x = F80::new(
            u16::from(rng.bool()) << 15 | rng.range(16000..=16766) as u16,
            sig,
        );
        let (base, one) = (Format::F80.decode(x.to_bits()), Value::from_int(1));
        let exact = &mut Oracle::new(Mode::Up);
        let power = (0..n).fold(one.clone(), |power, _| exact.mul(&power, &base));
        for (n, value) in [(-n, exact.div(&one, &power)), (n, power)] {
            for (rounding, mode) in [
                (Rounding::NearestEven, Mode::NearestEven),
                (Rounding::NearestAway, Mode::NearestAway),
                (Rounding::TowardPositive, Mode::Up),
            ] {
                let (mut env, mut oracle) = (Env::new(rules::X87), Oracle::new(mode));
                env.rounding = rounding;
                let expected = Format::F80.encode(&oracle.round(&value, Format::F80.target()));
                assert_eq!(Some(x.powi(n, &mut env).to_bits()), expected, "{x:?}^{n}");
                assert_eq!(env.flags.contains(Flags::INEXACT), oracle.raised.inexact);
            }
        }
    }
}

/// A quadruple result comes from the wide stage, and rounded to odd it rounds again correctly.
#[test]
fn the_stages_agree() {
    let mut rng = Rng::new(3);
    for &function in Unary::ALL {
        for _ in 0..500 {
            let sign = u16::from(rng.bool()) << 15;
            let x = F80::new(
                sign | (0x3FFF + rng.range(-70..=20)) as u16,
                rng.u64() | 1 << 63,
            );
            let env = &mut Env::new(rules::X87);
            env.rounding = Rounding::Odd;
            let wide: F128 = function.apply(x, env);
            env.rounding = rng.pick(&Rounding::ALL);
            let expected: F80 = wide.convert(env);
            assert_eq!(
                function.apply::<F80>(x, env),
                expected,
                "{function:?}({x:?})"
            );
        }
    }
}
