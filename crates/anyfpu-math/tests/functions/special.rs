//! The special cases of IEEE 754-2019, section 9.2.1, and the limits of an annuity.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use anyfpu_core::{Env, F64, Flags, Float, rules};
use anyfpu_math::{Binary, Unary};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
const EXACT: Flags = Flags::empty();
const INEXACT: Flags = Flags::INEXACT;
const POLE: Flags = Flags::DIVIDE_BY_ZERO;
const INVALID: Flags = Flags::INVALID.union(Flags::OUT_OF_DOMAIN);

fn is_same(ours: F64, expected: f64) -> bool {
    ours == F64::from(expected) || (ours.is_nan() && expected.is_nan())
}

#[test]
fn of_one_argument() {
    use Unary::*;
    #[rustfmt::skip]
    let cases: &[(&[Unary], f64, f64, Flags)] = &[
        (Unary::ALL, NAN, NAN, EXACT),
        (&[Expm1, Exp2m1, Log1p, Log2p1, Sin, Tan, Asin, Atan, Sinh, Tanh, Atanh], -0.0, -0.0, EXACT),
        (&[Exp, Exp2, Exp10, Cos, Cosh], -0.0, 1.0, EXACT),
        (&[Exp, Exp2, Exp10, Expm1, Exp2m1, Log, Log2, Log10, Log1p, Log2p1, Sinh, Cosh], INF, INF, EXACT),
        (&[Exp, Exp2, Exp10], -INF, 0.0, EXACT),
        (&[Expm1, Exp2m1, Tanh], -INF, -1.0, EXACT),
        (&[Cosh], -INF, INF, EXACT),
        (&[Atan], -INF, -FRAC_PI_2, INEXACT),
        (&[Acos], 0.0, FRAC_PI_2, INEXACT),
        (&[Acos], -1.0, PI, INEXACT),
        (&[Log, Log2, Log10, Acos], 1.0, 0.0, EXACT),
        (&[Log, Log2, Log10], -0.0, -INF, POLE),
        (&[Log1p, Log2p1, Atanh], -1.0, -INF, POLE),
        (&[Log, Log2, Log10], -1e-300, NAN, INVALID),
        (&[Log1p, Log2p1, Asin, Acos, Atanh], -1.0000000000000002, NAN, INVALID),
        (&[Sin, Cos, Tan, Asin, Acos, Atanh], INF, NAN, INVALID),
        (&[Exp, Exp2, Exp10, Expm1, Exp2m1, Sinh, Cosh], 1e300, INF, INEXACT.union(Flags::OVERFLOW)),
        (&[Exp, Exp2, Exp10], -1e300, 0.0, INEXACT.union(Flags::UNDERFLOW)),
        (&[Exp2], -1074.0, 5e-324, EXACT),
        (&[Exp2m1], -3.0, -0.875, EXACT),
        (&[Exp10], 22.0, 1e22, EXACT),
        (&[Log2], 5e-324, -1074.0, EXACT),
        (&[Log2p1], 1023.0, 10.0, EXACT),
        (&[Log10], 1e22, 22.0, EXACT),
        (&[Log10], 1e23, 23.0, INEXACT),
    ];
    for &(functions, x, expected, flags) in cases {
        for function in functions {
            let mut env = Env::new(rules::Arm);
            let ours = function.apply(F64::from(x), &mut env);
            let is_right = is_same(ours, expected) && env.flags == flags;
            assert!(is_right, "{function:?}({x:?}): {ours:?} {:?}", env.flags);
        }
    }
}

#[test]
fn of_two_arguments() {
    use Binary::*;
    for (function, a, b, expected, flags) in [
        (Atan2, -0.0, 0.0, -0.0, EXACT),
        (Atan2, -0.0, -0.0, -PI, INEXACT),
        (Atan2, 2.0, -INF, PI, INEXACT),
        (Atan2, -2.0, INF, -0.0, EXACT),
        (Atan2, -2.0, -0.0, -FRAC_PI_2, INEXACT),
        (Atan2, INF, INF, FRAC_PI_4, INEXACT),
        (Pow, NAN, -0.0, 1.0, EXACT),
        (Pow, 1.0, NAN, 1.0, EXACT),
        (Pow, -1.0, NAN, NAN, EXACT),
        (Pow, -1.0, -INF, 1.0, EXACT),
        (Pow, -0.0, -3.0, -INF, POLE),
        (Pow, -0.0, -0.5, INF, POLE),
        (Pow, -0.0, -INF, INF, EXACT),
        (Pow, -0.0, 3.0, -0.0, EXACT),
        (Pow, -0.5, INF, 0.0, EXACT),
        (Pow, -INF, -3.0, -0.0, EXACT),
        (Pow, -INF, 0.5, INF, EXACT),
        (Pow, -4.0, 0.5, NAN, INVALID),
        (Pow, -1.0, 1e300, 1.0, EXACT),
        (Pow, 6561.0, 0.375, 27.0, EXACT),
        (Compound, NAN, 0.0, 1.0, EXACT),
        (Compound, -2.0, 0.0, NAN, INVALID),
        (Compound, -1.0, -2.0, INF, POLE),
        (Compound, -1.0, 2.0, 0.0, EXACT),
        (Compound, 0.0, INF, 1.0, EXACT),
        (Compound, INF, -2.0, 0.0, EXACT),
        (Compound, -0.5, -INF, INF, EXACT),
        (Compound, 1.25, 1.5, 3.375, EXACT),
        (Annuity, -2.0, 1.0, NAN, INVALID),
        (Annuity, NAN, 0.0, NAN, EXACT),
        (Annuity, 0.5, -0.0, 0.0, EXACT),
        (Annuity, 0.0, 12.0, 12.0, EXACT),
        (Annuity, 0.1, -1.0, -1.0, EXACT),
        (Annuity, -1.0, 2.0, INF, POLE),
        (Annuity, -1.0, -2.0, -1.0, EXACT),
        (Annuity, INF, 2.0, 0.0, EXACT),
        (Annuity, INF, -0.5, -0.0, EXACT),
        (Annuity, INF, -2.0, -INF, EXACT),
        (Annuity, 3.0, INF, 1.0 / 3.0, INEXACT),
        (Annuity, 3.0, -INF, -INF, EXACT),
        (Annuity, 1.0, 3.0, 0.875, EXACT),
        (Annuity, 8.0, -0.5, -0.25, EXACT),
    ] {
        let mut env = Env::new(rules::Arm);
        let ours = function.apply(F64::from(a), F64::from(b), &mut env);
        let is_right = is_same(ours, expected) && env.flags == flags;
        assert!(
            is_right,
            "{function:?}({a:?}, {b:?}): {ours:?} {:?}",
            env.flags
        );
    }
}
