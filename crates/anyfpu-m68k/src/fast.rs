//! Operations on ordinary numbers. Each answers with at most INEX2 raised, or declines and changes
//! nothing.

use anyfpu_core::{F80M, Flags, Float, Precision, Rounding, quick};

use crate::compute::{ChipEnv, chop, comparison, environment};
use crate::status::codes;
use crate::store::narrow_number;
use crate::{Datum, Exception, Exceptions, Format, Fpu, Op, Reg, fpsr};

/// Whether `x` is a normal number or a zero, in its canonical encoding.
#[inline(always)]
fn is_ordinary(x: F80M) -> bool {
    x.is_normal() || x.abs() == F80M::ZERO
}

/// `op` in extended precision, with the flags in `env`.
#[inline(always)]
fn extended(op: Op, x: F80M, y: F80M, env: &mut ChipEnv) -> Option<F80M> {
    match op {
        Op::Move => is_ordinary(x).then_some(x),
        Op::Abs => is_ordinary(x).then_some(x.abs()),
        Op::Neg => is_ordinary(x).then_some(x.neg()),
        Op::Add => quick::add(y, x, env),
        Op::Sub => quick::sub(y, x, env),
        Op::Mul => quick::mul(y, x, env),
        Op::Div => quick::div(y, x, env),
        Op::Sqrt => quick::sqrt(x, env),
        Op::Int if x.is_normal() => Some(x.round_to_integral(env.rounding, env)),
        Op::IntRz if x.is_normal() => Some(x.round_to_integral(Rounding::TowardZero, env)),
        Op::SglMul => {
            let mut product = quick::mul(chop(y), chop(x), env)?;
            env.precision = Precision::SingleSignificand;
            product = product.round_to_precision(env);
            product.is_finite().then_some(product)
        }
        _ => None,
    }
}

impl Fpu {
    /// `op` if the FPU [is plain](Fpu::is_plain). It is a few instructions if `op` is a constant.
    #[inline(always)]
    pub(crate) fn operate_plainly(&mut self, op: Op, x: F80M, destination: Reg) -> Option<()> {
        let y = self.register(destination);
        let env = &mut environment(Rounding::NearestEven);
        self.codes = match op {
            Op::Tst if x.is_finite() => codes::of(x),
            Op::Cmp if x.is_finite() && y.is_finite() => comparison(y, x),
            _ => {
                let result = extended(op, x, y, env)?;
                self.registers[destination.index()] = result;
                codes::sign(result) | (codes::Z * u8::from(result.sig == 0))
            }
        };
        self.record_inexact(env.flags.contains(Flags::INEXACT));
        Some(())
    }

    /// What a store writes, and whether that is inexact, if the FPU is plain.
    #[inline(always)]
    pub(crate) fn narrow_plainly(&self, source: Reg, format: Format) -> Option<(Datum, bool)> {
        let x = self.register(source);
        let env = &mut environment(Rounding::NearestEven);
        if !x.is_normal() {
            let bits = u128::from(x.is_sign_negative() && format != Format::Long)
                << (8 * format.size() - 1);
            return is_ordinary(x).then(|| (Datum::from_bits(format, bits), false));
        }
        let datum = narrow_number(x, format, 0, env);
        Flags::INEXACT
            .contains(env.flags)
            .then_some((datum, !env.flags.is_empty()))
    }

    #[inline(always)]
    pub(crate) fn record_inexact(&mut self, inexact: bool) {
        self.raised = Exceptions::when(Exception::Inexact, inexact);
        self.accrued |= fpsr::ACCRUED_INEXACT as u8 * u8::from(inexact);
    }
}
