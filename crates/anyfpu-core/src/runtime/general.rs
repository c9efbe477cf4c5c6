//! What the fast paths decline. All the operations of a format share this code.

use super::{Basic, Bits, env, is_nan};
use crate::format::{self, unpack_normal};
use crate::round::round;
use crate::value::{Finite, Kind, Value};
use crate::word::Word;
use crate::{Env, Interchange, Portable, Precision, RuleSet, nan};

type Operands<W> = [Value<W>; 2];

/// A pointer, so that a program links only the operations that it calls.
type Operation<W, R> = fn(&Operands<W>, R) -> Value<W>;

/// `operation` gets no NaN.
#[inline(never)]
pub fn binary<F: Basic, R: RuleSet>(a: F, b: F, rules: R, operation: Operation<Bits<F>, R>) -> F {
    let operands = [unpack(a, rules), unpack(b, rules)];
    if operands[0].is_nan() || operands[1].is_nan() {
        return nan(a, b, rules);
    }
    deliver(&operation(&operands, rules), rules)
}

/// Applies one of the core's operations in a way that leaves out its code for NaNs.
#[inline(always)]
pub fn unless_nan<W: Word, R: RuleSet>(
    &[x, y]: &Operands<W>,
    rules: R,
    operation: impl FnOnce(Value<W>, Value<W>, &mut Env<R, Portable>) -> Value<W>,
) -> Value<W> {
    if x.is_nan() || y.is_nan() {
        return Value::zero(false);
    }
    operation(x, y, &mut env(rules))
}

#[inline(never)]
pub fn unpack<F: Interchange, W: Word>(x: F, rules: impl RuleSet) -> Value<W> {
    format::unpack(x, &mut env(rules))
}

#[inline(never)]
pub fn deliver<F: Interchange, W: Word>(x: &Value<W>, rules: impl RuleSet) -> F {
    match x.kind {
        Kind::Finite => round(x.finite(), Precision::Extended, &mut env(rules)),
        _ => special(*x),
    }
}

/// Packs a zero, an infinity or a NaN.
#[inline(always)]
pub fn special<F: Interchange, W: Word>(x: Value<W>) -> F {
    match x.kind {
        Kind::Nan => format::nan(x.sign, x.sig.realign()),
        Kind::Infinity => format::infinity(x.sign),
        _ => format::zero(x.sign),
    }
}

/// The NaN `x` as an operand.
#[inline(always)]
pub fn unpack_nan<F: Interchange, W: Word>(x: F) -> Value<W> {
    let Finite { sign, sig, .. } = unpack_normal(x);
    Value::nan(sign, sig)
}

/// The result of an operation on these two, of which at least one is a NaN.
#[inline(always)]
pub fn nan<F: Basic>(a: F, b: F, rules: impl RuleSet) -> F {
    let (operand, choice) = (unpack_nan::<F, Bits<F>>, rules.rules().nan_choice);
    let later = !is_nan(a) || is_nan(b) && operand(b).displaces(operand(a), choice);
    special(nan::result(
        Some(operand(if later { b } else { a })),
        &env(rules),
    ))
}
