//! Elementary functions.

use anyfpu_math::{Binary, Elementary, Unary};

use crate::env::{EnvPointer, run};
use crate::formats::Format;
use crate::interface::Out;
use crate::status::anyfpu_status;

section! {
    "Elementary functions"

    enum anyfpu_unary: u32 as Unary {
        /// e^x.
        MATH_EXP = Unary::Exp,
        /// 2^x.
        MATH_EXP2 = Unary::Exp2,
        /// 10^x.
        MATH_EXP10 = Unary::Exp10,
        /// e^x - 1.
        MATH_EXPM1 = Unary::Expm1,
        /// 2^x - 1.
        MATH_EXP2M1 = Unary::Exp2m1,
        /// The natural logarithm.
        MATH_LOG = Unary::Log,
        /// The logarithm to base 2.
        MATH_LOG2 = Unary::Log2,
        /// The logarithm to base 10.
        MATH_LOG10 = Unary::Log10,
        /// log(1 + x).
        MATH_LOG1P = Unary::Log1p,
        /// log2(1 + x).
        MATH_LOG2P1 = Unary::Log2p1,
        /// The sine of an angle in radians, however large.
        MATH_SIN = Unary::Sin,
        /// The cosine of an angle in radians, however large.
        MATH_COS = Unary::Cos,
        /// The tangent of an angle in radians, however large.
        MATH_TAN = Unary::Tan,
        /// The inverse sine, from -pi/2 to pi/2.
        MATH_ASIN = Unary::Asin,
        /// The inverse cosine, from 0 to pi.
        MATH_ACOS = Unary::Acos,
        /// The inverse tangent, from -pi/2 to pi/2.
        MATH_ATAN = Unary::Atan,
        /// The hyperbolic sine.
        MATH_SINH = Unary::Sinh,
        /// The hyperbolic cosine.
        MATH_COSH = Unary::Cosh,
        /// The hyperbolic tangent.
        MATH_TANH = Unary::Tanh,
        /// The inverse hyperbolic tangent.
        MATH_ATANH = Unary::Atanh,
    }

    /// A function of one argument, correctly rounded.
    fn unary<F in narrow>(function: anyfpu_unary, a: F, env: EnvPointer) -> F {
        run(env, |env| Ok(F::of(function.get()?.apply(a.get(), env))))
    }

    enum anyfpu_binary: u32 as Binary {
        /// Of y, then x: the angle of the point (x, y), from -pi to pi.
        MATH_ATAN2 = Binary::Atan2,
        /// Of x, then y: x^y.
        MATH_POW = Binary::Pow,
        /// Of a rate r, then a number of periods n: (1 + r)^n.
        MATH_COMPOUND = Binary::Compound,
        /// Of a rate r, then a number of periods n: (1 - (1 + r)^-n) / r.
        MATH_ANNUITY = Binary::Annuity,
    }

    /// A function of two arguments, correctly rounded.
    fn binary<F in narrow>(function: anyfpu_binary, a: F, b: F, env: EnvPointer) -> F {
        run(env, |env| Ok(F::of(function.get()?.apply(a.get(), b.get(), env))))
    }

    /// The sine and the cosine, with the flags of both.
    fn sin_cos<F in narrow>(a: F, sine: Out<F>, cosine: Out<F>, env: EnvPointer) -> anyfpu_status {
        run(env, |env| {
            let (sine, cosine) = (sine.place()?, cosine.place()?);
            let both = a.get().sin_cos(env);
            sine.set(F::of(both.0));
            cosine.set(F::of(both.1));
            Ok(anyfpu_status::OK)
        })
    }

    /// a^n
    fn powi<F in narrow>(a: F, n: i64, env: EnvPointer) -> F {
        run(env, |env| Ok(F::of(a.get().powi(n, env))))
    }
}

#[test]
fn every_function_has_a_constant() {
    assert_eq!(anyfpu_unary::VALUES, Unary::ALL);
    assert_eq!(anyfpu_binary::VALUES, Binary::ALL);
}
