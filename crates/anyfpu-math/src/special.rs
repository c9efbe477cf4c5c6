//! Zeros, infinities, poles, the ends of domains, and arguments too small or large to need
//! evaluating. Everything else goes on to the wide stage.
//!
//! The cases are those of IEEE 754-2019, section 9.2.1. Annuity, which it lacks, takes its limits.

use anyfpu_core::UnroundedParts;

use crate::fast::exact;
use crate::number::Operand::{Finite as Number, Infinity, Zero};
use crate::number::{Finite, Operand, Outcome};
use crate::{Binary, Unary, wide};

/// `function(x)`, good for rounding to at most `precision` bits.
pub fn unary(function: Unary, x: Operand, precision: u32) -> Outcome {
    use Unary::*;
    match (function, x) {
        (Exp | Exp2 | Exp10 | Cos | Cosh, Zero(_)) => Operand::ONE.into(),
        (Log | Log2 | Log10, Zero(_)) | (Log1p | Log2p1, Operand::MINUS_ONE) => Outcome::Pole(true),
        (Acos, Zero(_)) => eighths_of_turn(2, false),
        (_, Zero(_)) => x.into(),

        (Log | Log2 | Log10, _) if x.is_negative() => Outcome::Invalid,
        (Log1p | Log2p1, _) if is_below_minus_one(x) => Outcome::Invalid,
        (Asin | Acos | Atanh, _) if x.exceeds_one() => Outcome::Invalid,
        (Log | Log2 | Log10 | Acos, Operand::ONE) => Zero(false).into(),
        (Atanh, Operand::ONE | Operand::MINUS_ONE) => Outcome::Pole(x.is_negative()),

        (Sin | Cos | Tan, Infinity(_)) => Outcome::Invalid,
        (Exp | Exp2 | Exp10, Infinity(true)) => Zero(false).into(),
        (Expm1 | Exp2m1, Infinity(true)) => Operand::MINUS_ONE.into(),
        (Atan, Infinity(negative)) => eighths_of_turn(2, negative),
        (Tanh, Infinity(negative)) => Number(Finite::ONE.with_sign(negative)).into(),
        (Cosh, Infinity(_)) => Outcome::Infinity(false),
        (_, Infinity(_)) => x.into(),

        (_, Number(x)) => Outcome::Number(
            beside_limit(function, x, precision)
                .or_else(|| exact::unary(function, x))
                .unwrap_or_else(|| wide::unary(function, x, precision)),
        ),
    }
}

/// The cotangent, good for rounding to at most `precision` bits.
pub fn cot(x: Operand, precision: u32) -> Outcome {
    match x {
        Zero(negative) => Outcome::Pole(negative),
        Infinity(_) => Outcome::Invalid,
        // It is 1/x - x/3, and here 1/x is a boundary that no approximation could get clear of.
        Number(x) if x.exp < -64 && x.sig == Finite::ONE.sig => {
            Outcome::Number(Finite { exp: -x.exp, ..x }.nudged(false))
        }
        Number(x) => Outcome::Number(wide::cot(x, precision)),
    }
}

/// The result when it is nearer to `x` or to ±1 than any other rounding boundary is. No
/// approximation could tell on which side it lies, but the next term of the series does.
fn beside_limit(function: Unary, x: Finite, precision: u32) -> Option<UnroundedParts> {
    use Unary::*;
    // Boundaries and operands are more than 2^-bits apart, relatively.
    let bits = precision.max(u64::BITS) as i32 + 2;
    // Whether 4|x| and x^2 are less than that.
    let (is_tiny, is_small) = (x.exp + 3 <= -bits, 2 * (x.exp + 1) <= -bits);
    let exceeds = |limit: i32| x.exp >= 7 || (x.exp >= 0 && (x.sig >> (63 - x.exp)) as i32 > limit);
    Some(match function {
        Exp | Exp2 | Exp10 if is_tiny => Finite::ONE.nudged(!x.negative),
        Expm1 if is_tiny => x.nudged(!x.negative),
        Log1p if is_tiny => x.nudged(x.negative),
        Sin | Atan | Tanh if is_small => x.nudged(false),
        Tan | Asin | Sinh | Atanh if is_small => x.nudged(true),
        Cos if is_small => Finite::ONE.nudged(false),
        Cosh if is_small => Finite::ONE.nudged(true),
        // The gaps to ±1 are 2^x, e^x and less than 2 e^(-2|x|).
        Exp2m1 if x.negative && exceeds(bits) => Finite::MINUS_ONE.nudged(false),
        Expm1 if x.negative && exceeds(bits * 3 / 4) => Finite::MINUS_ONE.nudged(false),
        Tanh if exceeds(bits * 3 / 8) => Finite::ONE.with_sign(x.negative).nudged(false),
        _ => return None,
    })
}

/// `function(a, b)`, good for rounding to at most `precision` bits.
pub fn binary(function: Binary, a: Operand, b: Operand, precision: u32) -> Outcome {
    let evaluate = |a, b| {
        let exact = exact::binary(function, a, b);
        Outcome::Number(exact.unwrap_or_else(|| wide::binary(function, a, b, precision)))
    };
    match function {
        Binary::Atan2 => atan2(a, b, evaluate),
        Binary::Pow => pow(a, b, evaluate),
        Binary::Compound => compound(a, b, evaluate),
        Binary::Annuity => annuity(a, b, evaluate),
    }
}

/// Whether the result is 1 although an operand, given as `None`, is a quiet NaN.
pub fn hides_nan(function: Binary, a: Option<Operand>, b: Option<Operand>) -> bool {
    matches!(
        (function, a, b),
        (Binary::Pow | Binary::Compound, _, Some(Zero(_))) | (Binary::Pow, Some(Operand::ONE), _)
    )
}

fn atan2(y: Operand, x: Operand, evaluate: impl Fn(Finite, Finite) -> Outcome) -> Outcome {
    let eighths = match (y, x) {
        (Number(y), Number(x)) => return evaluate(y, x),
        (Infinity(_), Infinity(false)) => 1,
        (Infinity(_), Infinity(true)) => 3,
        (Zero(_), _) | (_, Infinity(_)) if x.is_negative() => 4,
        (Zero(_), _) | (_, Infinity(_)) => return Zero(y.is_negative()).into(),
        (Infinity(_), _) | (_, Zero(_)) => 2,
    };
    eighths_of_turn(eighths, y.is_negative())
}

fn pow(x: Operand, y: Operand, evaluate: impl Fn(Finite, Finite) -> Outcome) -> Outcome {
    let negative = x.is_negative() && matches!(y, Number(y) if y.is_odd_integer());
    match (x, y) {
        (_, Zero(_)) | (Operand::ONE, _) | (Operand::MINUS_ONE, Infinity(_)) => Operand::ONE.into(),
        (Zero(_), Number(y)) if y.negative => Outcome::Pole(negative),
        (Number(x), Number(y)) if x.negative && !y.is_integer() => Outcome::Invalid,
        (Number(x), Number(y)) => evaluate(x, y),
        _ if x.exceeds_one() != y.is_negative() => Outcome::Infinity(negative),
        _ => Zero(negative).into(),
    }
}

fn compound(r: Operand, n: Operand, evaluate: impl Fn(Finite, Finite) -> Outcome) -> Outcome {
    match (r, n) {
        _ if is_below_minus_one(r) => Outcome::Invalid,
        (Zero(_), _) | (_, Zero(_)) => Operand::ONE.into(),
        (Operand::MINUS_ONE, _) if n.is_negative() => Outcome::Pole(false),
        (Operand::MINUS_ONE, _) => Zero(false).into(),
        (Number(r), Number(n)) => evaluate(r, n),
        _ if r.is_negative() == n.is_negative() => Outcome::Infinity(false),
        _ => Zero(false).into(),
    }
}

fn annuity(r: Operand, n: Operand, evaluate: impl Fn(Finite, Finite) -> Outcome) -> Outcome {
    match (r, n) {
        _ if is_below_minus_one(r) => Outcome::Invalid,
        (_, Zero(_)) => Zero(false).into(),
        (Operand::MINUS_ONE, _) if n.is_negative() => Operand::MINUS_ONE.into(),
        (Operand::MINUS_ONE, _) => Outcome::Pole(false),
        (Zero(_), _) | (_, Operand::MINUS_ONE) => n.into(),
        (Infinity(_), _) if is_below_minus_one(n) => Outcome::Infinity(true),
        (Infinity(_), _) => Zero(n.is_negative()).into(),
        (Number(r), Infinity(negative)) if r.negative == negative => {
            Outcome::Number(wide::reciprocal(r))
        }
        (_, Infinity(_)) => n.into(),
        // The result is n (1 - (n + 1) r / 2 + ...), and that term is too small to matter.
        (Number(r), Number(n)) if r.exp + n.exp.max(0) < -130 => {
            Outcome::Number(n.nudged(r.negative != is_below_minus_one(Number(n))))
        }
        (Number(r), Number(n)) => evaluate(r, n),
    }
}

fn is_below_minus_one(x: Operand) -> bool {
    x.is_negative() && x.exceeds_one()
}

fn eighths_of_turn(count: i64, negative: bool) -> Outcome {
    Outcome::Number(UnroundedParts {
        negative,
        ..wide::eighths_of_turn(count)
    })
}
