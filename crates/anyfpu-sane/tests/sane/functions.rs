//! Elems68K: special cases, exact results and the stored pi.

use anyfpu_core::{F80M, Float};
use anyfpu_sane::{Direction, ELEMS68K, Environment, Exceptions, Format, Op, Precision};

use crate::cases::{INF, MINUS_INF, NONE, nan, run, x};
use crate::mac::Mac;

const INVALID: Exceptions = Exceptions::INVALID;
const POLE: Exceptions = Exceptions::DIVIDE_BY_ZERO;
const INEXACT: Exceptions = Exceptions::INEXACT;
const PI: F80M = F80M::new(0x4000, 0xC90F_DAA2_2168_C235);
const HALF_PI: F80M = F80M::new(0x3FFF, PI.sig);

#[track_caller]
fn check(opword: u16, operands: &[F80M], result: F80M, flags: Exceptions) {
    let operands = Vec::from_iter(operands.iter().map(|&x| x.into()));
    assert_eq!(
        run(ELEMS68K, opword, &operands),
        (result.into(), flags),
        "{opword:04x} {operands:x?}"
    );
}

const fn code(code: u16) -> F80M {
    nan(false, 0x4000 | code)
}

#[test]
fn logarithms_and_exponentials() {
    for ln in [0x00, 0x02] {
        check(ln, &[x(-0.0)], MINUS_INF, POLE);
        check(ln, &[x(-1.0)], code(36), INVALID);
        check(ln, &[INF], INF, NONE);
        check(ln + 4, &[x(-0.0)], x(-0.0), NONE);
        check(ln + 4, &[x(-1.0)], MINUS_INF, POLE);
        check(ln + 4, &[x(-2.0)], code(36), INVALID);
    }
    for exp in [0x08, 0x0A] {
        check(exp, &[x(-0.0)], x(1.0), NONE);
        check(exp, &[MINUS_INF], x(0.0), NONE);
        check(exp, &[x(1e5)], INF, Exceptions::OVERFLOW | INEXACT);
        check(exp, &[x(-1e5)], x(0.0), Exceptions::UNDERFLOW | INEXACT);
        check(exp + 4, &[x(-0.0)], x(-0.0), NONE);
        check(exp + 4, &[MINUS_INF], x(-1.0), NONE);
        check(
            exp + 4,
            &[F80M::new(0, 1)],
            F80M::new(0, 1),
            Exceptions::UNDERFLOW | INEXACT,
        );
    }
    // The constants ln 2 and e, to 64 bits.
    check(
        0x00,
        &[x(2.0)],
        F80M::new(0x3FFE, 0xB172_17F7_D1CF_79AC),
        INEXACT,
    );
    check(
        0x08,
        &[x(1.0)],
        F80M::new(0x4000, 0xADF8_5458_A2BB_4A9B),
        INEXACT,
    );
    check(0x02, &[x(8.0)], x(3.0), NONE);
    check(0x06, &[x(7.0)], x(3.0), NONE);
    check(0x0A, &[x(3.0)], x(8.0), NONE);
    check(0x0E, &[x(3.0)], x(7.0), NONE);
}

#[test]
fn trigonometry_has_the_period_of_the_stored_pi() {
    for function in [0x18, 0x1A, 0x1C] {
        check(function, &[MINUS_INF], code(33), INVALID);
    }
    check(0x18, &[x(-0.0)], x(-0.0), NONE);
    check(0x1A, &[x(-0.0)], x(1.0), NONE);
    check(0x18, &[HALF_PI], x(1.0), INEXACT);
    check(0x1A, &[PI], x(-1.0), INEXACT);
    check(0x1A, &[F80M::new(0x7000, PI.sig)], x(1.0), INEXACT);
    check(0x1C, &[HALF_PI], INF, POLE | INEXACT);
    for (function, angle) in [(0x18, PI), (0x1A, HALF_PI), (0x1C, PI)] {
        assert_eq!(
            run(ELEMS68K, function, &[angle.into()]).0.with_sign(false),
            x(0.0).into()
        );
    }
    // One place past the stored pi is 2^-62 past it.
    check(
        0x18,
        &[F80M::new(0x4000, PI.sig + 1)],
        x(-(2_f64.powi(-62))),
        INEXACT,
    );
    check(
        0x1C,
        &[F80M::new(0x3FFF, PI.sig + 1)],
        x(-(2_f64.powi(63))),
        INEXACT,
    );
    check(0x1E, &[x(1.0)], F80M::new(0x3FFE, PI.sig), INEXACT);
    check(0x1E, &[MINUS_INF], HALF_PI.neg(), NONE);
}

#[test]
fn powers() {
    for (base, n, result, flags) in [
        (x(0.0), 0_i16, x(1.0), NONE),
        (INF, 0, x(1.0), NONE),
        (code(7), 0, code(7), NONE),
        (x(-0.0), -3, MINUS_INF, POLE),
        (x(-2.0), 5, x(-32.0), NONE),
        (x(-2.0), -2, x(0.25), NONE),
    ] {
        assert_eq!(
            run(ELEMS68K, 0x8010, &[base.into(), n.into()]),
            (result.into(), flags)
        );
    }
    for operands in [
        [x(0.0), x(0.0)],
        [INF, x(0.0)],
        [x(1.0), INF],
        [x(-0.0), x(0.5)],
        [x(-2.0), INF],
        [MINUS_INF, x(0.5)],
    ] {
        check(0x8012, &operands, code(37), INVALID);
    }
    check(0x8012, &[x(0.0), MINUS_INF], INF, POLE);
    check(0x8012, &[x(1.0), code(7)], code(7), NONE);
    check(0x8012, &[x(-2.0), x(3.0)], x(-8.0), NONE);
    check(0x8012, &[x(9.0), x(0.5)], x(3.0), NONE);
}

#[test]
fn compound_and_annuity() {
    const H: f64 = f64::INFINITY;
    for (opword, rate, periods, result, flags) in [
        (0xC014, 0.5, 2.0, x(2.25), NONE),
        (0xC014, -2.0, 0.0, code(38), INVALID),
        (0xC014, H, 0.0, x(1.0), NONE),
        (0xC014, -1.0, 2.0, x(0.0), NONE),
        (0xC014, -1.0, -2.0, INF, POLE),
        (0xC014, -1.0, -H, INF, POLE),
        (0xC014, 0.0, H, code(38), INVALID),
        (0xC014, -0.5, -H, INF, NONE),
        (0xC014, 0.5, -H, x(0.0), NONE),
        (0xC016, 1.0, 2.0, x(0.75), NONE),
        (0xC016, -2.0, 0.0, code(38), INVALID),
        (0xC016, 0.5, -0.0, x(0.0), NONE),
        (0xC016, -1.0, 2.0, INF, POLE),
        (0xC016, -1.0, H, INF, POLE),
        (0xC016, -1.0, -2.0, x(-1.0), NONE),
        (0xC016, 0.0, 7.0, x(7.0), NONE),
        (0xC016, H, 2.0, x(0.0), NONE),
        (0xC016, H, -0.5, x(-0.0), NONE),
        (0xC016, H, -1.0, x(-1.0), NONE),
        (0xC016, H, -2.0, MINUS_INF, NONE),
        (0xC016, 0.25, H, x(4.0), NONE),
        (0xC016, 0.25, -H, MINUS_INF, NONE),
    ] {
        check(opword, &[x(99.0), x(periods), x(rate)], result, flags);
    }
}

/// Park and Miller give this check of their generator.
#[test]
fn the_ten_thousandth_random_number() {
    let mut mac = Mac::new(Environment(0));
    let seed = (0..10_000).fold(x(1.0).into(), |seed, _| {
        mac.call(Op::Random, Format::Extended, &[seed])
    });
    assert_eq!((seed, mac.flags()), (x(1_043_618_065.0).into(), NONE));
}

#[test]
fn functions_ignore_the_direction_and_precision_and_keep_them() {
    let environment = Environment(0)
        .with_direction(Direction::Downward)
        .with_precision(Precision::Single);
    let mut mac = Mac::new(environment);
    let found = mac.call(Op::Atan, Format::Extended, &[x(1.0).into()]);
    assert_eq!(found, F80M::new(0x3FFE, PI.sig).into());
    assert_eq!(mac.sane.environment(), environment.with_flags(INEXACT));
}
