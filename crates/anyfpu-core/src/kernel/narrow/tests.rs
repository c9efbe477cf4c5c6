//! Every kind of narrow CPU, against exact integer arithmetic.

use testkit::Rng;

use super::super::estimate::significand;
use super::*;
use crate::word::Accumulator;

fn cpus() -> impl Iterator<Item = Cpu> {
    (0..4).map(|kind| Cpu {
        long_multiply: kind & 1 != 0,
        divide: kind & 2 != 0,
    })
}

/// How far `estimate` is below `exact`, as a fraction of it. It must not be above.
fn shortfall(estimate: u32, exact: f64) -> f64 {
    assert!(f64::from(estimate) <= exact, "{estimate} is over {exact}");
    1.0 - f64::from(estimate) / exact
}

#[test]
fn reciprocals_keep_their_bounds() {
    let [short, long] = [-13.8, -27.0].map(f64::exp2);
    for cpu in cpus().filter(|cpu| cpu.long_multiply) {
        for leading in 1 << 23..1 << 24 {
            let estimate = quotient::short_reciprocal(leading, cpu);
            for end in [leading, leading + 1] {
                assert!(shortfall(estimate, (1u64 << 39) as f64 / f64::from(end)) < short);
            }
            let leading = leading << 8 | leading.wrapping_mul(0x9E37_79B9) >> 24;
            let estimate = quotient::long_reciprocal(leading, cpu);
            for end in [0.0, 1.0].map(|more| f64::from(leading) + more) {
                assert!(shortfall(estimate, (1u64 << 63) as f64 / end) < long);
            }
        }
    }
}

#[test]
fn reciprocal_roots_keep_their_bounds() {
    let [short, long] = [-13.3, -25.9].map(f64::exp2);
    let exact = |x: u32, more: f64| (1u64 << 31) as f64 / (f64::from(x) + more).sqrt();
    for x in (1 << 30..=u32::MAX).step_by(256) {
        for more in [0.0, 256.0] {
            assert!(shortfall(root::short_reciprocal(x), exact(x, more)) < short);
        }
        let x = x | x.wrapping_mul(0x9E37_79B9) >> 24;
        for cpu in cpus().take(2) {
            for more in [0.0, 1.0] {
                assert!(shortfall(root::long_reciprocal(x, cpu), exact(x, more) * 65536.0) < long);
            }
        }
    }
}

/// The precision and a guard bit, and whether anything follows.
fn cut(sig: u128, precision: u32) -> (u128, bool) {
    (sig >> (127 - precision), sig << (precision + 1) != 0)
}

fn agrees_with_integers<W: Word>() {
    let (rng, precision) = (&mut Rng::new(32), precision::<W>());
    for _ in 0..200_000 {
        let aligned = [(); 2].map(|()| significand(rng, precision));
        let [x, y] = aligned.map(|sig| sig >> (128 - precision));
        let [a, b] = [x, y].map(W::truncate);
        let doubled = rng.bool();
        let fields = |x: Split<W>| (x.exp, cut(x.finite(false).sig.realign(), precision));
        for cpu in cpus() {
            let (exact, shift) = (x * y).normalise().unwrap();
            let exp = 129 - (2 * precision + shift) as i32;
            assert_eq!(fields(product(0, a, b, cpu)), (exp, cut(exact, precision)));

            let dividend = x << (precision + u32::from(x < y));
            let exact = (dividend / y, dividend % y != 0);
            assert_eq!(fields(quotient(0, a, b, cpu)), (-i32::from(x < y), exact));

            let square = x << (precision + 1 + u32::from(doubled));
            let (sig, exact) = (
                root::<W>(aligned[0].realign(), doubled, cpu),
                square.isqrt(),
            );
            assert_eq!(
                cut(sig.realign(), precision),
                (exact, exact * exact != square)
            );
        }
    }
}

#[test]
fn singles_agree_with_integers() {
    agrees_with_integers::<u32>();
}

#[test]
fn doubles_agree_with_integers() {
    agrees_with_integers::<u64>();
}
