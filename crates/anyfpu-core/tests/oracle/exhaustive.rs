//! The generic code on every operand of some tiny formats.

use anyfpu_core::rules::Tininess;
use anyfpu_core::{Env, Rounding, Rules};
use testkit::Rng;

use crate::common::{Custom, Op, Operands, Subject, any_env};
use crate::model::check;

type E4M3 = Custom<4, 3>;
/// The least widths allowed. Small enough for every triple of operands.
type E3M2 = Custom<3, 2>;
/// Its largest number has a fraction, so rounding to an integer can overflow.
type E3M4 = Custom<3, 4>;

/// Every list of operands for `op`.
fn every_operand(subject: &Subject, op: Op) -> impl Iterator<Item = Operands> {
    let width = subject.operands[0].width();
    let arity = if op == Op::Scalb {
        2
    } else {
        op.arity().max(1) as u32
    };
    (0..1u128 << (width * arity)).map(move |index| {
        let [a, b, c] = [0, 1, 2].map(|i| (index >> (i * width)) % (1 << width));
        [
            a,
            if op == Op::Scalb {
                (b as i8) as u128
            } else {
                b
            },
            c,
        ]
    })
}

/// Each case in every rounding mode, with tininess before and after rounding.
fn in_every_mode(subject: Subject, ops: &[Op]) {
    for rounding in Rounding::ALL {
        for tininess in [Tininess::BeforeRounding, Tininess::AfterRounding] {
            let env = Env {
                rounding,
                ..Env::new(Rules {
                    tininess,
                    ..Rules::ARM
                })
            };
            for &op in ops {
                every_operand(&subject, op).for_each(|operands| check(&subject, op, operands, env));
            }
        }
    }
}

/// Each case in random environments: one if there are several operands, or else many.
fn in_any_env(subject: Subject, ops: &[Op]) {
    let rng = &mut Rng::new(1);
    for &op in ops {
        for operands in every_operand(&subject, op) {
            for _ in 0..if op.arity() > 1 || op == Op::Scalb {
                1
            } else {
                64
            } {
                check(&subject, op, operands, any_env(rng));
            }
        }
    }
}

const UP_TO_TWO_OPERANDS: [Op; 5] = [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Sqrt];

#[test]
fn eight_bit_arithmetic() {
    in_every_mode(Subject::whole::<E4M3>(), &UP_TO_TWO_OPERANDS);
    in_any_env(Subject::whole::<E4M3>(), &UP_TO_TWO_OPERANDS);
}

#[test]
fn eight_bit_other_operations() {
    in_any_env(Subject::whole::<E4M3>(), &Op::REMAINDERS);
    in_any_env(Subject::whole::<E4M3>(), &Op::others());
    in_any_env(Subject::conversion::<E4M3, E3M2>(), &Op::CONVERSIONS);
    in_any_env(
        Subject::whole::<E3M4>(),
        &[Op::Integral { quiet: false }, Op::Logb],
    );
}

#[test]
fn six_bit_fused_multiply_add() {
    in_every_mode(Subject::arithmetic::<E3M2>(), &[Op::MulAdd]);
    in_any_env(Subject::arithmetic::<E3M2>(), &Op::ARITHMETIC);
}
