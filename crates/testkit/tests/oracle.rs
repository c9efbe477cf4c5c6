//! The oracle against the host's own arithmetic, and the generators against their aims.

use testkit::{Format, Mode, Oracle, Raised, Rng, Value, operands};

const F64: Format = Format::F64;

#[test]
fn the_oracle_rounds_to_nearest_as_the_host_does() {
    let rng = &mut Rng::new(1);
    let mut oracle = Oracle::new(Mode::NearestEven);
    for _ in 0..20_000 {
        let bits = operands::fused(rng, [F64; 3], F64.target());
        let [a, b, c] = &bits.map(|bits| F64.decode(bits));
        let [x, y, z] = bits.map(|bits| f64::from_bits(bits as u64));
        for (exact, host) in [
            (oracle.add(a, c), x + z),
            (oracle.mul(a, b), x * y),
            (oracle.div(c, b), z / y),
            (oracle.sqrt(a), x.sqrt()),
            (oracle.mul_add(a, b, c), x.mul_add(y, z)),
            (oracle.remainder(a, b, Mode::TowardZero).0, x % y),
            (oracle.round_to_integral(a), x.round_ties_even()),
        ] {
            let expected = (!host.is_nan()).then_some(host.to_bits().into());
            assert_eq!(
                F64.encode(&oracle.round(&exact, F64.target())),
                expected,
                "{bits:x?}"
            );
        }
        assert_eq!(a.compare(c), x.partial_cmp(&z));
    }
}

/// Fails unless at least one result in 1,000 is of each hard kind.
fn assert_hard(mut exact: impl FnMut(&mut Rng, &mut Oracle) -> Value) {
    let rng = &mut Rng::new(2);
    let mut counts = [0; 4];
    for _ in 0..20_000 {
        let mut oracle = Oracle::new(Mode::NearestEven);
        let exact = exact(rng, &mut oracle);
        oracle.round(&exact, F64.target());
        let Raised {
            overflow, inexact, ..
        } = oracle.raised;
        let number = matches!(exact, Value::Finite(_));
        let mut wider = Oracle::new(Mode::NearestEven);
        wider.round_unbounded(&exact, F64.precision + 1);
        let tie = inexact && !wider.raised.inexact;
        let kinds = [
            overflow,
            oracle.is_tiny(&exact, F64.target()),
            number && !inexact,
            tie,
        ];
        for (count, hit) in counts.iter_mut().zip(kinds) {
            *count += u32::from(hit);
        }
    }
    assert!(
        counts.iter().all(|&count| count >= 20),
        "overflow, tiny, exact, tie: {counts:?}"
    );
}

#[test]
fn generated_operands_reach_the_hard_results() {
    let target = F64.target();
    let decode = |bits| F64.decode(bits);
    assert_hard(|rng, oracle| {
        let [a, b] = operands::sum(rng, [F64; 2], target).map(decode);
        oracle.add(&a, &b)
    });
    assert_hard(|rng, oracle| {
        let [a, b] = operands::product(rng, [F64; 2], target).map(decode);
        oracle.mul(&a, &b)
    });
    assert_hard(|rng, oracle| {
        let [a, b] = operands::quotient(rng, [F64; 2], target).map(decode);
        oracle.div(&a, &b)
    });
    assert_hard(|rng, oracle| {
        let [a, b, c] = operands::fused(rng, [F64; 3], target).map(decode);
        oracle.mul_add(&a, &b, &c)
    });
}
