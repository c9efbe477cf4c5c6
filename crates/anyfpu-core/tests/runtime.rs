//! `runtime` against the integer code.

use anyfpu_core::runtime::{self, Basic};
use anyfpu_core::{
    Env, F16, F32, F64, F128, Float, Integer, Interchange, Portable, Rounding, Rules,
};
use testkit::{Format, Rng, operands};

const CASES: u32 = 50_000;

fn format<F: Interchange>() -> Format {
    Format::interchange(F::EXP_BITS, F::PRECISION)
}

/// Calls `check` for each case, with a default environment and each chip's rules in turn.
fn sample(check: impl Fn(&mut Rng, Rules, &mut Env<Rules, Portable>)) {
    let rng = &mut Rng::new(7);
    for _ in 0..CASES {
        let rules = rng.pick(&[Rules::ARM, Rules::RISC_V, Rules::SSE, Rules::X87]);
        check(rng, rules, &mut Env::with_accel(rules, Portable));
    }
}

#[track_caller]
fn assert_same<F: Float>(ours: F, expected: F, operands: &[u128]) {
    assert_eq!(ours.to_raw(), expected.to_raw(), "{operands:x?}");
}

fn arithmetic<F: Basic>() {
    let (formats, target) = ([format::<F>(); 2], format::<F>().target());
    sample(|rng, rules, env| {
        for pair in [operands::sum, operands::product, operands::quotient] {
            let bits = pair(rng, formats, target);
            let [a, b] = bits.map(F::from_raw);
            assert_same(runtime::add(a, b, rules), a.add(b, env), &bits);
            assert_same(runtime::mul(a, b, rules), a.mul(b, env), &bits);
            assert_same(runtime::div(a, b, rules), a.div(b, env), &bits);
            let order = a.compare(b, env);
            assert_eq!(runtime::compare(a, b, |order| order), order, "{bits:x?}");
            assert_eq!(
                runtime::equals(a, b),
                order.is_some_and(|order| order.is_eq()),
                "{bits:x?}"
            );
        }
        let a = F::from_raw(operands::square(rng, formats[0], target));
        assert_same(runtime::sqrt(a, rules), a.sqrt(env), &[a.to_raw()]);
    });
}

fn conversion<A: Interchange, F: Interchange>() {
    sample(|rng, rules, env| {
        let a = A::from_raw(operands::near(rng, format::<A>(), format::<F>().target()));
        assert_same::<F>(runtime::convert(a, rules), a.convert(env), &[a.to_raw()]);
    });
}

fn integers<F: Basic, I: Integer + Into<i128>>(wrap: fn(u128) -> I) {
    sample(|rng, rules, env| {
        let n = operands::integer(rng, 8 * size_of::<I>() as u32);
        assert_same(runtime::from_int(wrap(n)), F::from_int(wrap(n), env), &[n]);
        let a = F::from_raw(operands::integral(rng, format::<F>()));
        let results: [I; 2] = [
            runtime::truncate(a, rules),
            a.to_int(Rounding::TowardZero, env),
        ];
        assert_eq!(results[0].into(), results[1].into(), "{:x}", a.to_raw());
    });
}

macro_rules! formats {
    ($($name:ident: $format:ty, to $($other:ty),*;)*) => {$(
        #[test]
        fn $name() {
            arithmetic::<$format>();
            $(conversion::<$format, $other>();)*
            conversion::<F16, $format>();
            integers::<$format, _>(|n| n as i32);
            integers::<$format, _>(|n| n as u32);
            integers::<$format, _>(|n| n as i64);
            integers::<$format, _>(|n| n as u64);
        }
    )*};
}

formats! {
    single: F32, to F16, F64, F128;
    double: F64, to F16, F32, F128;
    quadruple: F128, to F16, F32, F64;
}
