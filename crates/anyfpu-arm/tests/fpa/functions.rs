//! The transcendental instructions. Their special cases are those of ARM's support code (FPASC,
//! `transhw`). `anyfpu-math` has the proof of their rounding.

use std::f64::consts::{E as EULER, FRAC_PI_2, FRAC_PI_4, LN_2, PI, SQRT_2};

use anyfpu_arm::fpa::{Exception, Model, Op, Outcome, Rounding, Trap, Value, fpsr};
use anyfpu_core::F64;
use testkit::Rng;

use crate::machine::*;

const INF: f64 = f64::INFINITY;

fn fpa11() -> Machine {
    Machine::new(Model::Fpa11)
}

/// The bits of a double result, and the flags.
fn apply(op: Op, fields: u32, fn_: f64, fm: f64) -> (u64, u32) {
    let (value, flags) = fpa11().result(op, D | fields, double(fn_), double(fm));
    (value.to::<F64>().to_bits(), flags)
}

#[test]
fn each_instruction_is_its_function() {
    type Function = fn(f64, f64) -> f64;
    let functions: [(Op, Function); 12] = [
        (Op::Pow, |n, m| n.powf(m)),
        (Op::Rpw, |n, m| m.powf(n)),
        (Op::Pol, |n, m| m.atan2(n)),
        (Op::Log, |_, m| m.log10()),
        (Op::Lgn, |_, m| m.ln()),
        (Op::Exp, |_, m| m.exp()),
        (Op::Sin, |_, m| m.sin()),
        (Op::Cos, |_, m| m.cos()),
        (Op::Tan, |_, m| m.tan()),
        (Op::Asn, |_, m| m.asin()),
        (Op::Acs, |_, m| m.acos()),
        (Op::Atn, |_, m| m.atan()),
    ];
    let mut rng = Rng::new(30);
    for (op, function) in functions {
        for _ in 0..500 {
            let [n, m] = [(); 2].map(|()| (f64::from(rng.u32()) + 0.5) / 4_294_967_296.0);
            let [(down, _), (nearest, flags), (up, _)] =
                [M, 0, P].map(|mode| apply(op, mode, n, m));
            // The host's library is within an ulp or two.
            assert!(
                nearest.abs_diff(function(n, m).to_bits()) <= 2,
                "{op:?} {n} {m}"
            );
            assert!(
                down.abs_diff(up) == 1 && [down, up].contains(&nearest) && flags == INEXACT,
                "{op:?} {n} {m}"
            );
            assert!(f64::from_bits(down) < f64::from_bits(up), "{op:?} {n} {m}");
        }
    }
}

#[test]
fn known_and_exact_results() {
    for (op, fn_, fm, expected, flags) in [
        (Op::Exp, 0.0, 1.0, EULER, INEXACT),
        (Op::Lgn, 0.0, 2.0, LN_2, INEXACT),
        (Op::Pow, 2.0, 0.5, SQRT_2, INEXACT),
        (Op::Atn, 0.0, 1.0, FRAC_PI_4, INEXACT),
        (Op::Atn, 0.0, -INF, -FRAC_PI_2, INEXACT),
        (Op::Acs, 0.0, -1.0, PI, INEXACT),
        (Op::Pol, -1.0, -0.0, -PI, INEXACT),
        (Op::Pol, 0.0, 3.0, FRAC_PI_2, INEXACT),
        (Op::Pol, 3.0, -0.0, -0.0, 0),
        (Op::Lgn, 0.0, 1.0, 0.0, 0),
        (Op::Log, 0.0, 1e22, 22.0, 0),
        (Op::Log, 0.0, -0.0, -INF, BY_ZERO),
        (Op::Lgn, 0.0, INF, INF, 0),
        (Op::Exp, 0.0, -0.0, 1.0, 0),
        (Op::Exp, 0.0, -INF, 0.0, 0),
        (Op::Exp, 0.0, 710.0, INF, OVERFLOW | INEXACT),
        (Op::Exp, 0.0, -800.0, 0.0, UNDERFLOW | INEXACT),
        (Op::Cos, 0.0, -0.0, 1.0, 0),
        (Op::Sin, 0.0, -0.0, -0.0, 0),
        (Op::Acs, 0.0, 1.0, 0.0, 0),
        (Op::Pow, 0.0, 0.0, 1.0, 0),
        (Op::Pow, INF, 0.0, 1.0, 0),
        (Op::Pow, -2.0, 3.0, -8.0, 0),
        (Op::Rpw, 3.0, -2.0, -8.0, 0),
        (Op::Pow, -0.0, -3.0, -INF, BY_ZERO),
        (Op::Pow, -0.0, 0.5, -0.0, 0),
        (Op::Pow, -0.0, 2.0, 0.0, 0),
        (Op::Pow, 0.5, -INF, INF, 0),
    ] {
        assert_eq!(
            apply(op, 0, fn_, fm),
            (expected.to_bits(), flags),
            "{op:?} {fn_} {fm}"
        );
    }
    // Pi to 64 bits, and to 24.
    let pi = |precision| {
        fpa11()
            .result(Op::Acs, precision, single(0.0), single(-1.0))
            .0
    };
    assert_eq!(pi(E), extended(0x4000, 0xc90f_daa2_2168_c235));
    assert_eq!(pi(S | Z), single_bits(0x4049_0fda));
}

#[test]
fn invalid_operands_give_a_reason() {
    for (op, fn_, fm, reason) in [
        (Op::Sin, 0.0, -1e10, 16),
        (Op::Cos, 0.0, 1e300, 16),
        (Op::Sin, 0.0, INF, 17),
        (Op::Cos, 0.0, -INF, 17),
        (Op::Tan, 0.0, 4e9, 18),
        (Op::Tan, 0.0, INF, 19),
        (Op::Asn, 0.0, -1.5, 20),
        (Op::Acs, 0.0, INF, 21),
        (Op::Pol, 0.0, -0.0, 22),
        (Op::Pol, -INF, INF, 23),
        (Op::Log, 0.0, -1.0, 24),
        (Op::Lgn, 0.0, -INF, 24),
        (Op::Pow, -2.0, 0.5, 25),
        (Op::Pow, -2.0, INF, 25),
        (Op::Rpw, 0.5, -INF, 25),
        (Op::Pow, 0.0, -0.5, 26),
        (Op::Pow, -0.0, -INF, 26),
        (Op::Pow, 1.0, -INF, 27),
    ] {
        let expected = extended(0x7fff, 1 << 62 | reason << 40);
        assert_eq!(
            fpa11().result(op, D, double(fn_), double(fm)),
            (expected, INVALID),
            "{op:?} {fn_} {fm}"
        );
    }
}

#[test]
fn an_angle_is_invalid_from_where_its_count_of_periods_overflows() {
    let most = f64::from(i32::MAX) + 0.5;
    for (op, limit) in [
        (Op::Sin, most * PI),
        (Op::Sin, -most * PI),
        (Op::Cos, (most - 0.5) * PI),
        (Op::Tan, most * FRAC_PI_2),
        (Op::Tan, (-most - 1.0) * FRAC_PI_2),
    ] {
        let step = 0.01f64.copysign(limit);
        assert_eq!(apply(op, 0, 0.0, limit - step).1, INEXACT, "{op:?}");
        assert_eq!(apply(op, 0, 0.0, limit + step).1, INVALID, "{op:?}");
    }
}

#[test]
fn a_nan_always_comes_through() {
    let (quiet, signalling) = (
        double_bits(0x7ff8_0000_0000_0001),
        double_bits(0x7ff0_0000_0000_0001),
    );
    assert_eq!(fpa11().result(Op::Pow, D, quiet, double(0.0)), (quiet, 0));
    assert_eq!(
        fpa11().result(Op::Pow, D, double(1.0), signalling),
        (quiet, INVALID)
    );
    assert_eq!(fpa11().result(Op::Sin, D, signalling, quiet), (quiet, 0));
}

#[test]
fn traps_flushing_and_redirection_apply() {
    let handed = |power: f64| -> Option<Value> {
        let mut machine = fpa11().with_status(Exception::Overflow.trap_enable());
        assert_eq!(
            machine.apply(Op::Pow, S, double(2.0), double(power)),
            Outcome::Trap(Exception::Overflow)
        );
        machine
            .fpu
            .take_trap()
            .and_then(|Trap { result, .. }| result)
    };
    assert_eq!(handed(200.0), Some(single(256.0)));
    assert!(handed(1e6).is_some_and(Value::is_nan));

    let flushed = fpa11()
        .with_status(fpsr::ND)
        .result(Op::Pow, S, double(2.0), double(-140.0));
    assert_eq!(flushed, (single(0.0), UNDERFLOW | INEXACT));

    // The double nearest pi is below it.
    let mut machine = fpa11();
    machine.fpu.redirect_rounding(Rounding::TowardPositive);
    assert_eq!(
        machine.result(Op::Acs, D, double(0.0), double(-1.0)).0,
        double(PI.next_up())
    );
}
