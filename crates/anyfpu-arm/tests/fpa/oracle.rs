//! The FPA11 against exact arithmetic: every precision of operand and result, in every mode, with
//! any traps enabled, and with or without flushing.

use anyfpu_arm::fpa::{Exception, Model, Op, Outcome, Precision, Rounding, Shape, Value, fpsr};
use testkit::{Format, Mode, Oracle, Rng, Target, Value as Exact, operands};

use crate::machine::*;

const CASES: usize = 12_000;

const MODES: [(Rounding, Mode); 6] = [
    (Rounding::NearestEven, Mode::NearestEven),
    (Rounding::TowardPositive, Mode::Up),
    (Rounding::TowardNegative, Mode::Down),
    (Rounding::TowardZero, Mode::TowardZero),
    (Rounding::NearestAway, Mode::NearestAway),
    (Rounding::Odd, Mode::Odd),
];

struct Case {
    machine: Machine,
    oracle: Oracle,
    status: u32,
    precision: Precision,
    fields: u32,
    operands: [Value; 2],
}

impl Case {
    fn new(rng: &mut Rng, op: Op) -> Self {
        let precision = rng.pick(&PRECISIONS);
        let precisions = if rng.bool() {
            [precision; 2]
        } else {
            [rng.pick(&PRECISIONS), rng.pick(&PRECISIONS)]
        };
        let (formats, target) = (precisions.map(format), format(precision).target());
        let bits = match op {
            Op::Muf => operands::product(rng, formats, target),
            Op::Dvf | Op::Fdv | Op::Rdf | Op::Frd => operands::quotient(rng, formats, target),
            Op::Rmf => operands::remainder(rng, formats),
            Op::Sqt => [0, operands::square(rng, formats[1], target)],
            Op::Rnd | Op::Urd | Op::Fix => [0, operands::integral(rng, formats[1])],
            _ if op.shape() == Shape::Monadic || op.shape() == Shape::Transfer => {
                [0, operands::near(rng, formats[1], target)]
            }
            _ => operands::sum(rng, formats, target),
        };
        let mut operands = [0, 1].map(|index| value(precisions[index], bits[index]));
        if matches!(op, Op::Rsf | Op::Rdf | Op::Frd) {
            operands.reverse();
        }
        let status =
            rng.u32() & (fpsr::ND | fpsr::NE | if rng.one_in(3) { fpsr::TRAPS } else { 0 });
        let mut machine = Machine::new(Model::Fpa11).with_status(status);
        let redirected = rng.pick(&MODES);
        machine.fpu.redirect_rounding(redirected.0);
        let encoded = if rng.bool() { 0 } else { rng.below(4) as usize };
        let (_, mode) = if encoded == 0 || op.shape() == Shape::Transfer {
            redirected
        } else {
            MODES[encoded]
        };
        let fields = [S, D, E][precision as usize] | (encoded as u32) << 5;
        Self {
            machine,
            oracle: Oracle::new(mode),
            status,
            precision,
            fields,
            operands,
        }
    }

    fn traps(&self, exception: Exception) -> bool {
        self.status & exception.trap_enable() != 0
    }

    fn raised(&self) -> u32 {
        let raised = self.oracle.raised;
        let in_order = [
            raised.invalid,
            raised.divide_by_zero,
            raised.overflow,
            raised.underflow,
            raised.inexact,
        ];
        in_order
            .iter()
            .rev()
            .fold(0, |bits, &bit| bits << 1 | u32::from(bit))
    }

    /// What the FPA makes of an exact result, for its destination or for a trap handler.
    fn round(&mut self, exact: &Exact, target: Target) -> Exact {
        let unbounded = self.oracle.clone().round_unbounded(exact, target.precision);
        let tiny = self.oracle.is_tiny(exact, target);
        let wrap = i64::from(target.max_exp + 1) * 3 / 2;
        let wrapped = if self.oracle.overflows(exact, target) && self.traps(Exception::Overflow) {
            self.oracle.raised.overflow = true;
            unbounded.scaled(-wrap)
        } else if tiny && self.traps(Exception::Underflow) {
            self.oracle.raised.underflow = true;
            unbounded.scaled(wrap)
        } else {
            let rounded = self.oracle.round(exact, target);
            self.oracle.raised.underflow = tiny && !same(&rounded, &unbounded);
            if self.status & fpsr::ND != 0 && self.oracle.is_tiny(&rounded, target) {
                (self.oracle.raised.underflow, self.oracle.raised.inexact) = (true, true);
                return Exact::Zero(rounded.is_negative());
            }
            return rounded;
        };
        let fits =
            !self.oracle.overflows(&wrapped, target) && !self.oracle.is_tiny(&wrapped, target);
        if fits { wrapped } else { Exact::QuietNan }
    }

    /// Checks the outcome and the flags, and gives the trap's result if there was one.
    fn check_exceptions(&mut self, outcome: Outcome, context: &str) -> Option<Option<Value>> {
        let raised = self.raised();
        let trap = Exception::ALL
            .into_iter()
            .find(|&each| raised & each.flag() != 0 && self.traps(each));
        assert_eq!(
            outcome,
            trap.map_or(Outcome::Done, Outcome::Trap),
            "{context}"
        );
        let flagged = raised & trap.map_or(!0, |trap| trap.flag() - 1);
        assert_eq!(self.machine.take_flags(), flagged, "{context}");
        let taken = self.machine.fpu.take_trap();
        assert_eq!(taken.map(|trap| trap.exception), trap, "{context}");
        taken.map(|trap| trap.result)
    }

    fn context(&self, op: Op) -> String {
        let Self {
            operands,
            status,
            oracle,
            precision,
            ..
        } = self;
        format!(
            "{op} {precision:?} of {operands:?}, {:?}, FPSR {status:#x}",
            oracle.mode
        )
    }
}

fn exact(value: Value) -> Exact {
    format(value.precision().unwrap()).decode(value.to_bits())
}

fn same(a: &Exact, b: &Exact) -> bool {
    a.is_nan() && b.is_nan()
        || a.compare(b).is_some_and(|order| order.is_eq()) && a.is_negative() == b.is_negative()
}

#[test]
fn operations_round_the_exact_result_once() {
    use Op::*;
    let mut rng = Rng::new(1);
    for op in [
        Adf, Suf, Rsf, Muf, Dvf, Rdf, Fdv, Frd, Rmf, Mvf, Mnf, Abs, Nrm, Rnd, Urd, Sqt,
    ] {
        for _ in 0..CASES {
            let mut case = Case::new(&mut rng, op);
            let [a, b] = &case.operands.map(exact);
            if matches!(op, Mvf | Mnf | Abs) && matches!(b, Exact::SignalingNan) {
                continue; // Whether these signal depends on formats: see `fpa11`.
            }
            let target = format(case.precision).target();
            let oracle = &mut case.oracle;
            let unrounded = match op {
                Adf => oracle.add(a, b),
                Suf => oracle.sub(a, b),
                Rsf => oracle.sub(b, a),
                Muf => oracle.mul(a, b),
                Dvf | Fdv => oracle.div(a, b),
                Rdf | Frd => oracle.div(b, a),
                Rmf => oracle.remainder(a, b, Mode::NearestEven).0,
                Sqt => oracle.sqrt(b),
                Mnf => b.negated(),
                Abs => b.with_sign(false),
                // From 2^(precision - 1) up, rounding to the precision gives an integer.
                Rnd | Urd if matches!(b, Exact::Finite(x) if x.exp() < i64::from(target.precision) - 1) => {
                    oracle.round_to_integral(b)
                }
                _ => b.clone(),
            };
            let expected = case.round(&unrounded, target);

            let untouched = single(123.0);
            case.machine.fpu.set_register(F0, untouched);
            let outcome = case
                .machine
                .apply(op, case.fields, case.operands[0], case.operands[1]);
            let context = case.context(op);
            let mut result = case.machine.fpu.register(F0);
            if let Some(for_handler) = case.check_exceptions(outcome, &context) {
                assert_eq!(result, untouched, "{context}");
                result = for_handler.unwrap();
            }
            assert!(
                same(&exact(result), &expected),
                "{context}: {result:?}, not {expected:?}"
            );
        }
    }
}

#[test]
fn stores_round_to_their_format() {
    let mut rng = Rng::new(2);
    for _ in 0..4 * CASES {
        let mut case = Case::new(&mut rng, Op::Stfs);
        let op = [Op::Stfs, Op::Stfd, Op::Stfe][case.precision as usize];
        let operand = case.operands[1];
        if operand.is_nan() {
            continue;
        }
        let expected = match operand.precision() == Some(case.precision) {
            true => exact(operand),
            false => case.round(&exact(operand), format(case.precision).target()),
        };
        case.machine.fpu.set_register(F0, operand);
        let outcome = case.machine.run(op, WRITE_BACK | UP | case.fields & Z | 1);
        let context = case.context(op);
        let words = *case.machine.arm.memory.first_chunk().unwrap();
        let mut result = Value::from_words(words, case.precision, Model::Fpa11);
        if let Some(for_handler) = case.check_exceptions(outcome, &context) {
            assert_eq!(
                (case.machine.arm.accesses.len(), case.machine.arm.r[0]),
                (0, 0),
                "{context}"
            );
            result = for_handler.unwrap();
        }
        assert!(
            same(&exact(result), &expected),
            "{context}: {result:?}, not {expected:?}"
        );
    }
}

#[test]
fn fix_rounds_or_saturates() {
    let mut rng = Rng::new(3);
    for _ in 0..4 * CASES {
        let mut case = Case::new(&mut rng, Op::Fix);
        let operand = exact(case.operands[1]);
        let expected = match case
            .oracle
            .to_int(&operand, i32::MIN.into()..=i32::MAX.into())
        {
            Some(integer) => integer as i32,
            None if operand.is_nan() => 0,
            None if operand.is_negative() => i32::MIN,
            None => i32::MAX,
        };
        case.machine.arm.r[0] = 123;
        let outcome = case
            .machine
            .apply(Op::Fix, case.fields, case.operands[0], case.operands[1]);
        let (context, written) = (case.context(Op::Fix), case.machine.arm.r[0] as i32);
        match case.check_exceptions(outcome, &context) {
            Some(for_handler) => assert_eq!(
                (written, for_handler),
                (123, Some(double(expected.into()))),
                "{context}"
            ),
            None => assert_eq!(written, expected, "{context}"),
        }
    }
}

#[test]
fn flt_rounds_to_its_precision() {
    let mut rng = Rng::new(4);
    for _ in 0..CASES {
        let mut case = Case::new(&mut rng, Op::Flt);
        let integer = operands::integer(&mut rng, 32) as i32;
        let expected = case.round(
            &Exact::from_int(integer.into()),
            format(case.precision).target(),
        );
        case.machine.arm.r[0] = integer as u32;
        let outcome = case.machine.run(Op::Flt, case.fields);
        let context = format!("{integer}: {}", case.context(Op::Flt));
        let result = case
            .check_exceptions(outcome, &context)
            .flatten()
            .unwrap_or(case.machine.fpu.register(F0));
        assert!(same(&exact(result), &expected), "{context}: {result:?}");
    }
}

#[test]
fn comparisons_are_exact() {
    let mut rng = Rng::new(5);
    for op in [Op::Cmf, Op::Cnf, Op::Cmfe, Op::Cnfe] {
        for _ in 0..CASES {
            let mut case = Case::new(&mut rng, op);
            let [a, b] = case.operands.map(exact);
            let b = if matches!(op, Op::Cnf | Op::Cnfe) {
                b.negated()
            } else {
                b
            };
            let order = case
                .oracle
                .compare(&a, &b, matches!(op, Op::Cmfe | Op::Cnfe));
            let expected = order.map_or(0b0011, |order| {
                [0b1000, 0b0110, 0b0010][(order as i8 + 1) as usize]
            });
            let outcome = case
                .machine
                .apply(op, 0, case.operands[0], case.operands[1]);
            let context = case.context(op);
            let trapped = case.check_exceptions(outcome, &context).is_some();
            assert_eq!(
                case.machine.arm.flags >> 28,
                if trapped { 0 } else { expected },
                "{context}"
            );
        }
    }
}

#[test]
fn sfm_and_lfm_keep_every_value() {
    let mut rng = Rng::new(6);
    let mut machine = Machine::new(Model::Fpa11).with_status(fpsr::TRAPS | fpsr::ND | fpsr::NE);
    for _ in 0..4 * CASES {
        let precision = rng.pick(&PRECISIONS);
        let original = value(precision, operands::any(&mut rng, format(precision)));
        machine.fpu.set_register(F0, original);
        let store = [Op::Stfs, Op::Stfd, Op::Stfe][precision as usize];
        let (image, words) = (machine.stored(Op::Sfm), machine.stored(store));
        machine.fpu.set_register(F0, single(123.0));
        machine.load(Op::Lfm, image);
        assert_eq!(machine.stored(Op::Sfm), image, "{original:?}");
        assert_eq!(machine.stored(store), words, "{original:?}");
        assert!(
            precision == Precision::Extended || words == original.to_words(),
            "{original:?}"
        );
        if image[0] >> 30 & 1 == 0 {
            let as_extended = Value::from_words(image, Precision::Extended, Model::Fpa11);
            assert!(
                same(
                    &Format::F80M.decode(as_extended.to_bits()),
                    &exact(original)
                ),
                "{original:?}"
            );
        }
    }
}
