//! Calling the core.

use std::cmp::Ordering;

use anyfpu_core::{
    Accel, BF16, Destination, Env, F16, F32, F64, F80, F80M, F128, Float, Integer, Interchange,
    MinMaxNan, Remainder, Rounding, Rules, Unrounded,
};
use testkit::Format;

/// A type of the core, with the test kit's own description of it.
pub trait Described: Float {
    const FORMAT: Format;
}

macro_rules! describe {
    ($($name:ident),*) => {$(
        impl Described for $name {
            const FORMAT: Format = Format::$name;
        }
    )*};
}

describe!(F16, BF16, F32, F64, F80, F80M, F128);

/// A format defined as a user would define one.
#[derive(Clone, Copy)]
pub struct Custom<const EXP_BITS: u32, const FRAC_BITS: u32>(u128);

impl<const E: u32, const F: u32> Interchange for Custom<E, F> {
    const EXP_BITS: u32 = E;
    const FRAC_BITS: u32 = F;

    fn encoding(self) -> u128 {
        self.0
    }

    fn from_encoding(bits: u128) -> Self {
        Self(bits)
    }
}

impl<const E: u32, const F: u32> Described for Custom<E, F> {
    const FORMAT: Format = Format::interchange(E, F + 1);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Int {
    I16,
    I32,
    U32,
    I64,
    U64,
}

impl Int {
    pub const ALL: [Self; 5] = [Self::I16, Self::I32, Self::U32, Self::I64, Self::U64];

    pub fn limits(self) -> (i128, i128) {
        match self {
            Self::I16 => (i16::MIN.into(), i16::MAX.into()),
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::U32 => (0, u32::MAX.into()),
            Self::I64 => (i64::MIN.into(), i64::MAX.into()),
            Self::U64 => (0, u64::MAX.into()),
        }
    }
}

/// An operation. Integers among its operands and results are sign-extended to 128 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    MulAdd,
    Remainder,
    TruncatingRemainder,
    Convert,
    RoundToPrecision,
    Integral {
        quiet: bool,
    },
    ToInt {
        int: Int,
        quiet: bool,
    },
    FromInt(Int),
    Compare {
        signalling: bool,
    },
    Extreme {
        max: bool,
        magnitude: bool,
        nans: MinMaxNan,
    },
    Scalb,
    Logb,
    Next {
        down: bool,
    },
}

impl Op {
    /// Those that have fast paths.
    pub const ARITHMETIC: [Self; 6] = [
        Self::Add,
        Self::Sub,
        Self::Mul,
        Self::Div,
        Self::Sqrt,
        Self::MulAdd,
    ];
    pub const REMAINDERS: [Self; 2] = [Self::Remainder, Self::TruncatingRemainder];
    pub const CONVERSIONS: [Self; 2] = [Self::Convert, Self::RoundToPrecision];

    /// Those that are in none of the lists above.
    pub fn others() -> Vec<Self> {
        let mut ops = vec![Self::Scalb, Self::Logb];
        ops.extend(Int::ALL.map(Self::FromInt));
        for flag in [false, true] {
            ops.push(Self::Integral { quiet: flag });
            ops.push(Self::Compare { signalling: flag });
            ops.push(Self::Next { down: flag });
            ops.extend(Int::ALL.map(|int| Self::ToInt { int, quiet: flag }));
            for nans in [
                MinMaxNan::Propagate,
                MinMaxNan::Ignore,
                MinMaxNan::IgnoreQuiet,
            ] {
                ops.extend([false, true].map(|max| Self::Extreme {
                    max,
                    magnitude: flag,
                    nans,
                }));
            }
        }
        ops
    }

    /// How many floating-point operands it takes.
    pub fn arity(self) -> usize {
        match self {
            Self::FromInt(_) => 0,
            Self::Add | Self::Sub | Self::Mul | Self::Div => 2,
            Self::Remainder | Self::TruncatingRemainder => 2,
            Self::Compare { .. } | Self::Extreme { .. } => 2,
            Self::MulAdd => 3,
            _ => 1,
        }
    }
}

pub type Operands = [u128; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Bits(u128),
    Int(i128),
    Order(Option<Ordering>),
    Remainder(Remainder<u128>),
}

/// Some operations of the core, compiled for these formats.
#[derive(Clone, Copy)]
pub struct Subject {
    pub operands: [Format; 3],
    pub result: Format,
    pub run: fn(Op, Operands, &mut Env) -> Answer,
}

impl Subject {
    /// [`Op::ARITHMETIC`] in one format.
    pub fn arithmetic<F: Described>() -> Self {
        Self::new::<F, F, F>(|op, operands, env| {
            bits(arithmetic(op, operands.map(F::from_raw), env))
        })
    }

    /// Every operation in one format.
    pub fn whole<F: Described>() -> Self {
        Self::new::<F, F, F>(|op, operands, env| {
            let [a, b, _] = operands.map(F::from_raw);
            match op {
                Op::Remainder => remainder(a.remainder(b, env)),
                Op::TruncatingRemainder => remainder(a.truncating_remainder(b, env)),
                Op::Convert | Op::RoundToPrecision => {
                    (Self::conversion::<F, F>().run)(op, operands, env)
                }
                Op::Integral { quiet } => by_argument(env, |rounding, env| match quiet {
                    false => bits(a.round_to_integral(rounding, env)),
                    true => bits(a.round_to_integral_quiet(rounding, env)),
                }),
                Op::ToInt { int, .. } | Op::FromInt(int) => match int {
                    Int::I16 => with_integer::<F, i16>(op, operands[0], env),
                    Int::I32 => with_integer::<F, i32>(op, operands[0], env),
                    Int::U32 => with_integer::<F, u32>(op, operands[0], env),
                    Int::I64 => with_integer::<F, i64>(op, operands[0], env),
                    Int::U64 => with_integer::<F, u64>(op, operands[0], env),
                },
                Op::Compare { signalling } => Answer::Order(compare(a, b, signalling, env)),
                Op::Extreme {
                    max,
                    magnitude,
                    nans,
                } => bits(match (max, magnitude) {
                    (false, false) => a.min(b, nans, env),
                    (true, false) => a.max(b, nans, env),
                    (false, true) => a.min_magnitude(b, nans, env),
                    (true, true) => a.max_magnitude(b, nans, env),
                }),
                Op::Scalb => bits(a.scalb(operands[1] as i32, env)),
                Op::Logb => bits(a.logb(env)),
                Op::Next { down: false } => bits(a.next_up(env)),
                Op::Next { down: true } => bits(a.next_down(env)),
                _ => (Self::arithmetic::<F>().run)(op, operands, env),
            }
        })
    }

    /// [`Op::CONVERSIONS`] from `A` to `D`.
    pub fn conversion<A: Described, D: Described>() -> Self {
        Self::new::<A, A, D>(|op, [a, ..], env| match op {
            Op::Convert => bits::<D>(A::from_raw(a).convert(env)),
            Op::RoundToPrecision => bits::<D>(A::from_raw(a).round_to_precision(env)),
            _ => panic!("{op:?} is not a conversion"),
        })
    }

    /// [`Op::ARITHMETIC`] and [`Op::REMAINDERS`] on an `A`, a `B` and an `A`, rounded to `D`.
    pub fn mixed<A: Described, B: Described, D: Described>() -> Self {
        Self::new::<A, B, D>(|op, operands, env| {
            let (a, b) = (A::from_raw(operands[0]), B::from_raw(operands[1]));
            match op {
                Op::Remainder => remainder::<D>(a.remainder_to(b, env)),
                Op::TruncatingRemainder => remainder::<D>(a.truncating_remainder_to(b, env)),
                _ => bits(arithmetic_to::<A, B, D>(op, operands, env)),
            }
        })
    }

    /// [`Op::ARITHMETIC`] as in [`Self::mixed`], by way of an unrounded result.
    pub fn unrounded<A: Described, B: Described, D: Described>() -> Self {
        Self::new::<A, B, D>(|op, operands, env| {
            let exact: Unrounded = arithmetic_to::<A, B, _>(op, operands, env);
            bits::<D>(
                exact
                    .parts()
                    .map_or(exact, Unrounded::from_parts)
                    .round(env),
            )
        })
    }

    fn new<A: Described, B: Described, D: Described>(
        run: fn(Op, Operands, &mut Env) -> Answer,
    ) -> Self {
        Self {
            operands: [A::FORMAT, B::FORMAT, A::FORMAT],
            result: D::FORMAT,
            run,
        }
    }

    /// Names a case in a failure's message.
    pub fn describe(&self, op: Op, operands: Operands, env: &Env) -> String {
        format!(
            "{op:?} of {operands:x?}\nfrom {:?}\nto {:?}\nin {env:?}",
            self.operands, self.result
        )
    }
}

pub fn arithmetic<F: Float>(op: Op, [a, b, c]: [F; 3], env: &mut Env<Rules, impl Accel>) -> F {
    match op {
        Op::Add => a.add(b, env),
        Op::Sub => a.sub(b, env),
        Op::Mul => a.mul(b, env),
        Op::Div => a.div(b, env),
        Op::Sqrt => a.sqrt(env),
        Op::MulAdd => a.mul_add(b, c, env),
        _ => panic!("{op:?} is not arithmetic"),
    }
}

fn arithmetic_to<A: Float, B: Float, D: Destination>(
    op: Op,
    [a, b, c]: Operands,
    env: &mut Env,
) -> D {
    let (a, b, c) = (A::from_raw(a), B::from_raw(b), A::from_raw(c));
    match op {
        Op::Add => a.add_to(b, env),
        Op::Sub => a.sub_to(b, env),
        Op::Mul => a.mul_to(b, env),
        Op::Div => a.div_to(b, env),
        Op::Sqrt => a.sqrt_to(env),
        Op::MulAdd => a.mul_add_to(b, c, env),
        _ => panic!("{op:?} is not arithmetic"),
    }
}

fn with_integer<F: Float, I: Integer + Into<i128> + TryFrom<i128>>(
    op: Op,
    operand: u128,
    env: &mut Env,
) -> Answer {
    let a = F::from_raw(operand);
    match op {
        Op::ToInt { quiet, .. } => by_argument(env, |rounding, env| match quiet {
            false => Answer::Int(a.to_int::<I>(rounding, env).into()),
            true => Answer::Int(a.to_int_quiet::<I>(rounding, env).into()),
        }),
        _ => bits(F::from_int(
            I::try_from(operand as i128).ok().expect("in range"),
            env,
        )),
    }
}

/// Hands `step` the environment's mode as an argument, and an environment with another mode.
fn by_argument(env: &mut Env, step: impl FnOnce(Rounding, &mut Env) -> Answer) -> Answer {
    let rounding = env.rounding;
    env.rounding = Rounding::ALL[(rounding as usize + 1) % Rounding::ALL.len()];
    let answer = step(rounding, env);
    env.rounding = rounding;
    answer
}

fn bits<F: Float>(x: F) -> Answer {
    Answer::Bits(x.to_raw())
}

fn remainder<F: Float>(x: Remainder<F>) -> Answer {
    Answer::Remainder(Remainder {
        value: x.value.to_raw(),
        quotient: x.quotient,
        quotient_is_negative: x.quotient_is_negative,
    })
}

/// Compares, and checks that each predicate of that kind agrees in result and flags.
fn compare<F: Float>(a: F, b: F, signalling: bool, env: &mut Env) -> Option<Ordering> {
    let (mut first, mut second) = (*env, *env);
    let order = if signalling {
        a.compare_signalling(b, env)
    } else {
        a.compare(b, env)
    };
    if signalling {
        assert_eq!(
            a.less_than(b, &mut first),
            order.is_some_and(Ordering::is_lt)
        );
        assert_eq!(
            a.less_or_equal(b, &mut second),
            order.is_some_and(Ordering::is_le)
        );
        assert_eq!(second, *env);
    } else {
        assert_eq!(a.equals(b, &mut first), order.is_some_and(Ordering::is_eq));
    }
    assert_eq!(first, *env);
    order
}
