//! Random environments and operands.

use anyfpu_core::rules::{
    DefaultNan, FmaNans, InvalidInteger, NanChoice, Tininess, Underflow, Unnormals,
};
use anyfpu_core::{Env, Flags, Modes, Path, Precision, Rounding, Rules};
use testkit::{Format, Layout, Rng, Target, operands};

use super::{Op, Operands, Subject};

/// Any rules, modes, starting flags and path.
pub fn any_env(rng: &mut Rng) -> Env {
    use NanChoice::{First, LargerSignificand, QuietFirst, SignallingFirst};
    let paths: Vec<_> = Path::available().collect();
    let rules = Rules {
        tininess: rng.pick(&[Tininess::BeforeRounding, Tininess::AfterRounding]),
        underflow: rng.pick(&[
            Underflow::Inexact,
            Underflow::Inexact,
            Underflow::DenormalisationLoss,
            Underflow::Tiny,
        ]),
        default_nan: DefaultNan {
            negative: rng.bool(),
            all_ones: rng.bool(),
        },
        nan_choice: rng.pick(&[
            NanChoice::Default,
            First,
            SignallingFirst,
            QuietFirst,
            LargerSignificand,
        ]),
        fma_nans: rng.pick(&[
            FmaNans::FactorsFirst,
            FmaNans::AddendFirst,
            FmaNans::TwoSteps,
        ]),
        invalid_integer: rng.pick(&[
            InvalidInteger::Indefinite,
            InvalidInteger::SaturateNanToZero,
            InvalidInteger::SaturateNanToMax,
            InvalidInteger::SaturateNanBySign,
        ]),
        unnormals: rng.pick(&[Unnormals::Invalid, Unnormals::FaceValue]),
        flush_is_inexact: rng.bool(),
        flags_subnormal_operands: rng.one_in(4),
    };
    Env {
        flags: match rng.below(8) {
            0 => Flags::INEXACT,
            1 => Flags::from_bits_truncate(rng.u32()),
            _ => Flags::empty(),
        },
        rounding: rng.pick(&Rounding::ALL),
        precision: rng.pick(&[
            Precision::Extended,
            Precision::Extended,
            Precision::Extended,
            Precision::DoubleSignificand,
            Precision::SingleSignificand,
            Precision::Double,
            Precision::Single,
        ]),
        modes: Modes::all().iter().filter(|_| rng.one_in(6)).collect(),
        rules,
        accel: rng.pick(&paths),
    }
}

/// Where `op` rounds a result of `format`.
pub fn target(op: Op, format: Format, precision: Precision) -> Target {
    let governed = Op::ARITHMETIC.contains(&op) || op == Op::RoundToPrecision;
    let whole = format.target();
    match precision {
        _ if !governed || format.layout == Layout::Interchange => whole,
        Precision::Extended => whole,
        Precision::DoubleSignificand => Target {
            precision: 53,
            ..whole
        },
        Precision::SingleSignificand => Target {
            precision: 24,
            ..whole
        },
        Precision::Double => Format::F64.target(),
        Precision::Single => Format::F32.target(),
    }
}

/// Operands that are hard for `op`.
pub fn hard_operands(rng: &mut Rng, subject: &Subject, op: Op, precision: Precision) -> Operands {
    let target = target(op, subject.result, precision);
    let [first, second, _] = subject.operands;
    let [a, b] = match op {
        Op::MulAdd => return operands::fused(rng, subject.operands, target),
        Op::Add | Op::Sub | Op::Compare { .. } | Op::Extreme { .. } => {
            operands::sum(rng, [first, second], target)
        }
        Op::Mul => operands::product(rng, [first, second], target),
        Op::Div => operands::quotient(rng, [first, second], target),
        Op::Sqrt => [operands::square(rng, first, target), 0],
        Op::Remainder | Op::TruncatingRemainder => operands::remainder(rng, [first, second]),
        Op::Integral { .. } | Op::ToInt { .. } => [operands::integral(rng, first), 0],
        Op::FromInt(int) => {
            let (min, max) = int.limits();
            let wrapped = (operands::integer(rng, 64) as i128 - min) % (max - min + 1) + min;
            [wrapped as u128, 0]
        }
        Op::Scalb => {
            let reach = rng.pick(&[first.precision as i32, 4 * first.bias()]);
            let power = if rng.one_in(8) {
                operands::integer(rng, 32) as i32
            } else {
                rng.range(-reach..=reach)
            };
            [operands::any(rng, first), power as u128]
        }
        Op::Convert | Op::RoundToPrecision | Op::Logb | Op::Next { .. } => {
            [operands::near(rng, first, target), 0]
        }
    };
    [a, b, 0]
}
