//! The 68040's trigonometry, which has the period of a 66-bit pi.

use anyfpu_core::{Env, F80M, Float, rules};
use anyfpu_m68k::{Model, Op, fpcr};
use anyfpu_math::Elementary;
use testkit::{Format, Mode, Oracle, Rng, Value};

use crate::machine::{FP0, FP1, number, operated};

fn result(op: Op, control: u32, x: F80M) -> F80M {
    operated(Model::M68040, control, op, F80M::ZERO, x).register(FP0)
}

#[test]
fn angles_next_to_pi_show_its_last_two_bits() {
    let pi = F80M::new(0x4000, 0xC90F_DAA2_2168_C235);
    assert_eq!(result(Op::Sin, 0, pi), number("-0x1p-64"));
    assert_eq!(result(Op::Tan, 0, pi), number("0x1p-64"));
    let unnormal = F80M::new(0x4002, 0x3243_F6A8_885A_308D);
    assert_eq!(result(Op::Sin, 0, unnormal), number("0x3p-64"));
}

/// The expected values are those of `qemu-m68k`, which has the package's algorithms.
#[test]
fn the_largest_angles_are_reduced_exactly() {
    let x = F80M::new(0x7FFE, 0xFFFF_FFFC_0000_0000);
    let mut fpu = operated(Model::M68040, 0, Op::Move, x, x);
    let _ = fpu.sin_cos(x, FP1, FP0);
    assert_eq!(fpu.register(FP0), F80M::new(0x3FFE, 0xD5EE_AE42_ED8A_B387));
    assert_eq!(fpu.register(FP1), F80M::new(0xBFFE, 0x8C9A_235C_E005_DC4C));
}

#[test]
fn every_quadrant_follows_an_exact_remainder_and_rounds_the_right_way() {
    let (rng, env) = (&mut Rng::new(40), &mut Env::new(rules::Arm));
    let oracle = &mut Oracle::new(Mode::NearestEven);
    let half_pi = Value::new(false, 0x3_243F_6A88_85A3_08D3_u128, -65);
    for _ in 0..1_000 {
        let greatest = rng.pick(&[3, 200, 16383]);
        let exponent = (0x3FFF + rng.range(-3..=greatest)) as u16;
        let size = F80M::new(exponent, rng.u64() | 1 << 63);
        let exact = Format::F80M.decode(size.to_bits());
        let (rest, count) = oracle.remainder(&exact, &half_pi, Mode::NearestEven);
        let rest = Format::F80M.encode(&oracle.round(&rest, Format::F80M.target()));
        let quarter_turn = |(sin, cos): (F80M, F80M), _| (cos, sin.neg());
        let start = F80M::from_bits(rest.unwrap()).sin_cos(env);
        let (sin, cos) = (0..count % 4).fold(start, quarter_turn);
        let (x, sin) = rng.pick(&[(size, sin), (size.neg(), sin.neg())]);
        assert_eq!([Op::Sin, Op::Cos].map(|op| result(op, 0, x)), [sin, cos]);

        let error = result(Op::Tan, 0, x).div(sin.div(cos, env), env);
        let error = error.sub(F80M::ONE, env).abs();
        assert!(error.compare(number("0x1p-61"), env).unwrap().is_le());
        for op in [Op::Sin, Op::Cos, Op::Tan] {
            let [down, up] =
                [fpcr::TOWARD_NEGATIVE, fpcr::TOWARD_POSITIVE].map(|mode| result(op, mode, x));
            assert_eq!(down.next_up(env), up, "{op:?} {x:?}");
        }
    }
}
