//! The fast paths: scalar operations on ordinary numbers, where nothing but an untrapped inexact
//! can arise. Each answers, or declines and changes nothing.
//!
//! Once a program that rounds to nearest has raised inexact, an ordinary result is all there is to
//! compute, and Rust's own operations give it. In every other state the core's [`quick`] does.

use anyfpu_core::model::{FastEnv, FastRules, is_common, is_mid_range};
use anyfpu_core::quickly;
use anyfpu_core::{Accel, Env, F32, F64, Flags, Rounding};

use super::compute::comparison_flags;
use super::form::match_form;
use super::registers::Number;
use super::{Form, Host, Instruction, Op, Vfp};

/// The bits of [`Vfp::obstacles`].
pub(super) mod obstacle {
    /// The inexact flag is clear.
    pub const EXACT_SO_FAR: u8 = 1;
    /// The mode is not round-to-nearest.
    pub const DIRECTED: u8 = 1 << 1;
    /// Subnormal numbers are flushed or trapped.
    pub const TINY_IS_SPECIAL: u8 = 1 << 2;
    /// Short vectors are on, or inexact is trapped.
    pub const GENERAL: u8 = 1 << 3;
    pub const DISABLED: u8 = 1 << 4;
}

impl<A: Accel> Vfp<A> {
    /// Runs the common case of an instruction and returns `true`, or returns `false` and changes
    /// nothing; then call [`execute_general`](Self::execute_general).
    ///
    /// `form` must be the instruction's. Pass it as a constant, from a handler for each [`Form`],
    /// and this compiles to that form's few machine instructions.
    #[inline(always)]
    pub fn execute_fast<H: Host>(
        &mut self,
        form: Form,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<bool, H::Fault> {
        self.try_form(form, instruction, host, true)
    }

    /// As [`execute_fast`](Self::execute_fast), but it declines basic arithmetic unless the mode is
    /// round-to-nearest, nothing is flushed and inexact is already raised. What is left is about
    /// ten machine instructions, for a host that joins several instructions in one handler.
    #[inline(always)]
    pub fn execute_nearest<H: Host>(
        &mut self,
        form: Form,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<bool, H::Fault> {
        self.try_form(form, instruction, host, false)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_form<H: Host>(
        &mut self,
        form: Form,
        instruction: Instruction,
        host: &mut H,
        any_mode: bool,
    ) -> Result<bool, H::Fault> {
        debug_assert!(form == instruction.form());
        Ok(
            match_form!(form, self.process_fast(instruction, || host.flags(), any_mode),
            _ => self.is_enabled() && self.transfer(form, instruction, host)?),
        )
    }

    /// `op` is a constant that stands for all the operations of the instruction's form.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn process_fast<F: Number>(
        &mut self,
        op: Op,
        instruction: Instruction,
        nzcv: impl FnOnce() -> u32,
        any_mode: bool,
    ) -> Option<()> {
        let Instruction {
            d: target, n, m, ..
        } = instruction;
        let operands = |fpu: &Self| [target, n, m].map(|place| fpu.registers.get::<F>(place));
        if A::ALLOWS_NATIVE_FLOATS
            && has_native_path(op)
            && self.obstacles == 0
            && let Some(result) = natively(op, operands(self))
        {
            self.registers.set(target, result);
            return Some(());
        } else if self.obstacles >= obstacle::GENERAL
            || !any_mode
                && Form::of_operation(op, F::SIZE).needs_nearest()
                && (has_native_path(op) || self.obstacles != 0)
        {
            return None;
        }
        let [d, n, m] = operands(self);
        let result = match op {
            Op::VmovImmediate => F::with_bits((instruction.immediate as u64) << (F::BITS - 16)),
            Op::Vmov => m,
            Op::Vabs => m.abs(),
            Op::Vneg => m.neg(),
            Op::Vseleq => {
                core::hint::select_unpredictable(instruction.op().takes_first(nzcv()), n, m)
            }
            Op::Vcmp => return self.compare_fast(d, m),
            Op::VcmpZero => return self.compare_fast(d, F::with_bits(0)),
            Op::Vcvt => return self.resize_fast(m).map(|x| self.registers.set(target, x)),
            Op::VcvtFromS32 => self.float_fast(self.registers.word(instruction.m) as i32)?,
            Op::VcvtFromU32 => self.float_fast(self.registers.word(instruction.m))?,
            Op::VcvtToS32 | Op::VcvtToU32 => {
                let integer = self.truncate_fast(m, op == Op::VcvtToS32)?;
                self.registers.set_word(target, integer);
                return Some(());
            }
            // With the mode and the flag as constants this is a sixth faster, but a chained
            // multiply-add is slower.
            _ if A::ALLOWS_NATIVE_FLOATS
                && has_native_path(op)
                && !op.accumulates()
                && self.obstacles == obstacle::DIRECTED =>
            {
                match self.rounding {
                    Rounding::TowardPositive => {
                        self.directed(op, [d, n, m], Rounding::TowardPositive)?
                    }
                    Rounding::TowardNegative => {
                        self.directed(op, [d, n, m], Rounding::TowardNegative)?
                    }
                    Rounding::TowardZero => self.directed(op, [d, n, m], Rounding::TowardZero)?,
                    _ => return None,
                }
            }
            _ => self.rounded(
                #[inline(always)]
                |env| arithmetic(op, [d, n, m], env),
            )?,
        };
        self.registers.set(target, result);
        Some(())
    }

    /// Arithmetic once inexact has been raised.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn directed<F: Number>(&self, op: Op, operands: [F; 3], rounding: Rounding) -> Option<F> {
        let mut env = Env::with_accel(FastRules, self.accel);
        (env.rounding, env.flags) = (rounding, Flags::INEXACT);
        arithmetic(op, operands, &mut env)
    }

    /// Runs a step in the FPU's mode, and if that answers records whether it was inexact.
    #[inline(always)]
    fn rounded<T>(&mut self, step: impl FnOnce(&mut FastEnv<A>) -> Option<T>) -> Option<T> {
        let mut env = Env::with_accel(FastRules, self.accel);
        env.rounding = self.rounding;
        let was_exact = self.obstacles & obstacle::EXACT_SO_FAR != 0;
        env.flags.set(Flags::INEXACT, !was_exact);
        let result = step(&mut env)?;
        if was_exact {
            core::hint::cold_path();
            self.obstacles ^= u8::from(env.flags.contains(Flags::INEXACT)) * obstacle::EXACT_SO_FAR;
        }
        Some(result)
    }

    /// The same for an operation of the core that does not decline by itself.
    #[inline(always)]
    fn rounded_or_declined<T>(&mut self, step: impl FnOnce(&mut FastEnv<A>) -> T) -> Option<T> {
        self.rounded(|env| Some(step(env)).filter(|_| Flags::INEXACT.contains(env.flags)))
    }

    /// Whether `x` is sure not to be flushed.
    #[inline(always)]
    fn counts_as_it_is<F: Number>(&self, x: F) -> bool {
        self.obstacles < obstacle::TINY_IS_SPECIAL || is_common(x)
    }

    #[inline(always)]
    fn compare_fast<F: Number>(&mut self, a: F, b: F) -> Option<()> {
        if !self.counts_as_it_is(a) || !self.counts_as_it_is(b) {
            return None;
        }
        let order = if A::ALLOWS_NATIVE_FLOATS {
            let (a, b) = (a.native(), b.native());
            a.partial_cmp(&b)?;
            (a > b).cmp(&(a < b))
        } else {
            a.compare(b, &mut Env::with_accel(FastRules, self.accel))?
        };
        self.nzcv = comparison_flags(Some(order));
        Some(())
    }

    #[inline(always)]
    fn resize_fast<F: Number>(&mut self, x: F) -> Option<F::Other> {
        if A::ALLOWS_NATIVE_FLOATS && (F::BITS == 32 || self.obstacles == 0) {
            let resized = F::Other::cast(x.native().into());
            let is_ordinary = if F::BITS == 32 {
                is_common(x)
            } else {
                is_mid_range(resized) || x.is_zero()
            };
            return is_ordinary.then_some(resized);
        }
        is_common(x).then(|| self.rounded_or_declined(|env| x.convert(env)))?
    }

    #[inline(always)]
    fn float_fast<F: Number>(
        &mut self,
        integer: impl anyfpu_core::Integer + Into<f64>,
    ) -> Option<F> {
        if A::ALLOWS_NATIVE_FLOATS && (F::BITS == 64 || self.obstacles == 0) {
            return Some(F::cast(integer.into()));
        }
        self.rounded_or_declined(|env| F::from_int(integer, env))
    }

    #[inline(always)]
    fn truncate_fast<F: Number>(&mut self, x: F, is_signed: bool) -> Option<u32> {
        if !self.counts_as_it_is(x) {
            return None;
        } else if !A::ALLOWS_NATIVE_FLOATS {
            return self.rounded_or_declined(|env| match is_signed {
                true => x.to_int::<i32>(Rounding::TowardZero, env) as u32,
                false => x.to_int(Rounding::TowardZero, env),
            });
        }
        let x: f64 = x.native().into();
        let (fits, integer) = match is_signed {
            true => (x.abs() < -f64::from(i32::MIN), i64::from(x as i32)),
            false => (-1.0 < x && x < f64::from(u32::MAX), i64::from(x as u32)),
        };
        self.rounded(|env| {
            env.flags.set(Flags::INEXACT, integer as f64 != x);
            fits.then_some(integer as u32)
        })
    }
}

#[inline(always)]
const fn has_native_path(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Vadd | Vsub | Vmul | Vnmul | Vdiv | Vmla | Vmls | Vnmla | Vnmls
    )
}

/// The nearest result, if it can have raised nothing but inexact. A tiny sum is exact, and a NaN or
/// an infinity among the operands shows in the result.
#[inline(always)]
fn natively<F: Number>(op: Op, [d, n, m]: [F; 3]) -> Option<F> {
    let (negates_addend, negates_product) = op.negations();
    let finite = |x: F::Native| Some(F::from(x)).filter(|x| x.is_finite());
    let mid_range = |x: F::Native| Some(F::from(x)).filter(|&x| is_mid_range(x));
    let (n, m) = (n.native(), m.native());
    match op {
        Op::Vadd => finite(n + m),
        Op::Vsub => finite(n - m),
        Op::Vdiv => mid_range(n / m),
        Op::Vmul | Op::Vnmul => Some(mid_range(n * m)?.neg_if(negates_product)),
        _ => {
            let (addend, product) = (
                d.neg_if(negates_addend).native(),
                mid_range(n * m)?.native(),
            );
            finite(if negates_product {
                addend - product
            } else {
                addend + product
            })
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn arithmetic<F: Number, A: Accel>(op: Op, [d, n, m]: [F; 3], env: &mut FastEnv<A>) -> Option<F> {
    let (negates_addend, negates_product) = op.negations();
    let addend = d.neg_if(negates_addend);
    match op {
        Op::Vadd => quickly!(add(n, m), env),
        Op::Vsub => quickly!(sub(n, m), env),
        Op::Vdiv => quickly!(div(n, m), env),
        Op::Vsqrt => quickly!(sqrt(m), env),
        Op::Vfma | Op::Vfms | Op::Vfnma | Op::Vfnms => {
            let n = n.neg_if(negates_product);
            quickly!(mul_add(n, m, addend), env)
        }
        _ => {
            let product = quickly!(mul(n, m), env)?.neg_if(negates_product);
            if op.accumulates() {
                quickly!(add(addend, product), env)
            } else {
                Some(product)
            }
        }
    }
}
