//! The fast paths: singles and doubles in the cases where the two models agree and nothing but an
//! untrapped inexact can arise. Each answers, or declines and changes nothing.

use core::hint::cold_path;

use anyfpu_core::rules::Underflow;
use anyfpu_core::{Env, F32, F64, Flags, Float, Rounding, RuleSet, Rules, quick};

use super::compute::ordered_flags;
use super::registers::{Slot, holds};
use super::value::{join, split};
use super::{Form, Fpa, Host, Instruction, Model, Operand, Reg};

/// Under these rules a denormal result always raises underflow, and so is declined.
#[derive(Clone, Copy, Debug)]
pub(super) struct FastRules;

impl RuleSet for FastRules {
    #[inline(always)]
    fn rules(&self) -> &Rules {
        &Rules {
            underflow: Underflow::Tiny,
            ..Rules::ARM
        }
    }
}

pub(super) type FastEnv = Env<FastRules>;

/// A single or a double.
trait Fast: Float {
    /// Its bit in [`Slot::formats`].
    const FORMAT: u8;
    /// The other of the two.
    type Other: Fast;

    fn from_slot(slot: &Slot) -> Self;
    fn put_in(self, slot: &mut Slot);
    fn read<H: Host>(address: u32, host: &mut H) -> Result<Self, H::Fault>;
    fn write<H: Host>(self, address: u32, host: &mut H) -> Result<(), H::Fault>;
}

impl Fast for F32 {
    const FORMAT: u8 = holds::SINGLE;
    type Other = F64;

    #[inline(always)]
    fn from_slot(slot: &Slot) -> Self {
        Self::from_bits(slot.narrow)
    }

    #[inline(always)]
    fn put_in(self, slot: &mut Slot) {
        (slot.narrow, slot.formats) = (self.to_bits(), Self::FORMAT);
    }

    #[inline(always)]
    fn read<H: Host>(address: u32, host: &mut H) -> Result<Self, H::Fault> {
        host.read_words(address).map(|[word]| Self::from_bits(word))
    }

    #[inline(always)]
    fn write<H: Host>(self, address: u32, host: &mut H) -> Result<(), H::Fault> {
        host.write_words(address, [self.to_bits()])
    }
}

impl Fast for F64 {
    const FORMAT: u8 = holds::DOUBLE;
    type Other = F32;

    #[inline(always)]
    fn from_slot(slot: &Slot) -> Self {
        Self::from_bits(slot.wide)
    }

    #[inline(always)]
    fn put_in(self, slot: &mut Slot) {
        (slot.wide, slot.formats) = (self.to_bits(), Self::FORMAT);
    }

    #[inline(always)]
    fn read<H: Host>(address: u32, host: &mut H) -> Result<Self, H::Fault> {
        host.read_words(address)
            .map(|[high, low]| Self::from_bits(join(high, low)))
    }

    #[inline(always)]
    fn write<H: Host>(self, address: u32, host: &mut H) -> Result<(), H::Fault> {
        host.write_words(address, split(self.to_bits()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Addressing {
    Offset,
    WriteBack,
}

impl Fpa {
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
        use Addressing::{Offset, WriteBack};
        debug_assert!(form == instruction.form());
        let (fn_, fm, rd) = (instruction.fn_(), instruction.fm(), instruction.rd());
        let done = match form {
            Form::General => None,
            Form::LoadSingle | Form::LoadSingleLiteral => {
                return self.load_fast::<F32, H>(Offset, instruction, host);
            }
            Form::LoadDouble | Form::LoadDoubleLiteral => {
                return self.load_fast::<F64, H>(Offset, instruction, host);
            }
            Form::LoadSingleIndexed => {
                return self.load_fast::<F32, H>(WriteBack, instruction, host);
            }
            Form::LoadDoubleIndexed => {
                return self.load_fast::<F64, H>(WriteBack, instruction, host);
            }
            Form::StoreSingle => return self.store_fast::<F32, H>(Offset, instruction, host),
            Form::StoreDouble => return self.store_fast::<F64, H>(Offset, instruction, host),
            Form::StoreSingleIndexed => {
                return self.store_fast::<F32, H>(WriteBack, instruction, host);
            }
            Form::StoreDoubleIndexed => {
                return self.store_fast::<F64, H>(WriteBack, instruction, host);
            }
            Form::FloatSingle | Form::FloatDouble => {
                self.float_fast(form, fn_, host.register(rd) as i32)
            }
            Form::Fix => self
                .fix_fast(fm, self.env.rounding)
                .map(|integer| host.set_register(rd, integer as u32)),
            Form::FixTowardZero => self
                .fix_fast(fm, Rounding::TowardZero)
                .map(|integer| host.set_register(rd, integer as u32)),
            Form::Compare => self
                .compare_fast(fn_, fm, false)
                .map(|flags| host.set_flags(flags)),
            Form::CompareNegated => self
                .compare_fast(fn_, fm, true)
                .map(|flags| host.set_flags(flags)),
            _ => self.operate_fast(form, instruction.fd(), fn_, fm),
        };
        Ok(done.is_some())
    }

    #[inline(always)]
    pub(super) fn operate_fast(
        &mut self,
        form: Form,
        fd: Reg,
        fn_: Reg,
        fm: Operand,
    ) -> Option<()> {
        macro_rules! in_both_precisions {
            ($($single:ident $double:ident: $kind:ident($($operand:ident),*) $how:expr;)*) => {
                match form {
                    $(Form::$single => self.$kind::<F32>(fd, $($operand,)* $how),
                      Form::$double => self.$kind::<F64>(fd, $($operand,)* $how),)*
                    _ => None,
                }
            };
        }
        in_both_precisions! {
            AddSingle AddDouble: dyadic_fast(fn_, fm) quick::add;
            SubtractSingle SubtractDouble: dyadic_fast(fn_, fm) quick::sub;
            ReverseSubtractSingle ReverseSubtractDouble: dyadic_fast(fn_, fm) reverse_sub;
            MultiplySingle MultiplyDouble: dyadic_fast(fn_, fm) quick::mul;
            DivideSingle DivideDouble: dyadic_fast(fn_, fm) quick::div;
            ReverseDivideSingle ReverseDivideDouble: dyadic_fast(fn_, fm) reverse_div;
            MoveSingle MoveDouble: move_fast(fm) Sign::Keep;
            NegateSingle NegateDouble: move_fast(fm) Sign::Flip;
            AbsSingle AbsDouble: move_fast(fm) Sign::Clear;
            SqrtSingle SqrtDouble: root_fast(fm) quick::sqrt;
        }
    }

    #[inline(always)]
    fn has<F: Fast>(&self, slot: &Slot) -> bool {
        slot.formats & self.fast_formats & F::FORMAT != 0
    }

    /// The operand as an `F`, if it is one already or is a single that widens to it.
    #[inline(always)]
    fn exactly<F: Fast>(&self, slot: &Slot) -> Option<F> {
        if self.has::<F>(slot) {
            return Some(F::from_slot(slot));
        }
        if F::FORMAT == holds::DOUBLE && self.has::<F32>(slot) {
            return converted(F32::from_slot(slot), &mut self.env.clone());
        }
        None
    }

    #[inline(always)]
    fn dyadic_fast<F: Fast>(
        &mut self,
        fd: Reg,
        fn_: Reg,
        fm: Operand,
        operation: impl FnOnce(F, F, &mut FastEnv) -> Option<F>,
    ) -> Option<()> {
        let (left, right) = (self.registers.slot(fn_), self.registers.slot(fm));
        let (a, b) = if left.formats & right.formats & self.fast_formats & F::FORMAT != 0 {
            (F::from_slot(left), F::from_slot(right))
        } else {
            cold_path();
            // Given two singles, NWFPE works in single precision.
            if self.model == Model::Nwfpe && left.formats & right.formats & holds::SINGLE != 0 {
                return None;
            }
            (self.exactly(left)?, self.exactly(right)?)
        };
        operation(a, b, &mut self.env).map(|result| result.put_in(self.registers.slot_mut(fd)))
    }

    #[inline(always)]
    fn root_fast<F: Fast>(
        &mut self,
        fd: Reg,
        fm: Operand,
        root: impl FnOnce(F, &mut FastEnv) -> Option<F>,
    ) -> Option<()> {
        let a = self.exactly(self.registers.slot(fm))?;
        root(a, &mut self.env).map(|result| result.put_in(self.registers.slot_mut(fd)))
    }

    #[inline(always)]
    fn move_fast<F: Fast>(&mut self, fd: Reg, fm: Operand, sign: Sign) -> Option<()> {
        let slot = self.registers.slot(fm);
        let result = if self.has::<F>(slot) {
            Some(sign.apply(F::from_slot(slot))).filter(|&x| is_common(x))?
        } else if self.has::<F::Other>(slot) {
            converted(sign.apply(F::Other::from_slot(slot)), &mut self.env)?
        } else {
            return None;
        };
        result.put_in(self.registers.slot_mut(fd));
        Some(())
    }

    #[inline(always)]
    pub(super) fn float_fast(&mut self, form: Form, fn_: Reg, integer: i32) -> Option<()> {
        let slot = self.registers.slot_mut(fn_);
        match form {
            _ if self.fast_formats == 0 => return None,
            Form::FloatSingle => F32::from_int(integer, &mut self.env).put_in(slot),
            Form::FloatDouble => F64::from_int(integer, &mut self.env).put_in(slot),
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn fix_fast(&mut self, fm: Operand, rounding: Rounding) -> Option<i32> {
        let x: F64 = self.exactly(self.registers.slot(fm))?;
        if x.is_zero() {
            return Some(0);
        }
        only_inexact(&mut self.env, |env| {
            x.is_normal().then(|| x.to_int(rounding, env))
        })
    }

    #[inline(always)]
    pub(super) fn compare_fast(&self, fn_: Reg, fm: Operand, negated: bool) -> Option<u32> {
        let (left, right) = (self.registers.slot(fn_), self.registers.slot(fm));
        let shared = left.formats & right.formats & self.fast_formats;
        if shared == holds::SINGLE {
            return self.order(F32::from_slot(left), F32::from_slot(right), negated);
        }
        self.order::<F64>(self.exactly(left)?, self.exactly(right)?, negated)
    }

    #[inline(always)]
    fn order<F: Fast>(&self, a: F, b: F, negated: bool) -> Option<u32> {
        let b = if negated { b.neg() } else { b };
        let order =
            (is_common(a) && is_common(b)).then(|| a.compare(b, &mut self.env.clone()))??;
        Some(ordered_flags(order, self.model))
    }

    #[inline(always)]
    fn load_fast<F: Fast, H: Host>(
        &mut self,
        addressing: Addressing,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<bool, H::Fault> {
        if self.fast_formats == 0 {
            return Ok(false);
        }
        let value = self.access(addressing, instruction, host, F::read)?;
        value.put_in(self.registers.slot_mut(instruction.fd()));
        Ok(true)
    }

    #[inline(always)]
    fn store_fast<F: Fast, H: Host>(
        &mut self,
        addressing: Addressing,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<bool, H::Fault> {
        let slot = self.registers.slot(instruction.fd());
        if self.has::<F>(slot) {
            let value = F::from_slot(slot);
            self.access(addressing, instruction, host, |address, host| {
                value.write(address, host)
            })?;
            return Ok(true);
        }
        cold_path();
        let rounds_by_offset =
            self.model == Model::Nwfpe && instruction.rounding() != Rounding::NearestEven;
        if !self.has::<F::Other>(slot) || F::FORMAT == holds::SINGLE && rounds_by_offset {
            return Ok(false);
        }
        // The flag waits until the store can no longer fault.
        let mut env = self.env;
        let Some(value) = converted::<_, F>(F::Other::from_slot(slot), &mut env) else {
            return Ok(false);
        };
        self.access(addressing, instruction, host, |address, host| {
            value.write(address, host)
        })?;
        self.env.flags = env.flags;
        Ok(true)
    }

    /// Calls `transfer` with the instruction's address, and if that succeeds updates the base.
    #[inline(always)]
    fn access<H: Host, T>(
        &self,
        addressing: Addressing,
        instruction: Instruction,
        host: &mut H,
        transfer: impl FnOnce(u32, &mut H) -> Result<T, H::Fault>,
    ) -> Result<T, H::Fault> {
        let (address, moved) = self.addresses(instruction, host);
        if addressing == Addressing::Offset {
            return transfer(moved & self.address_mask, host);
        }
        let transferred = transfer(address, host)?;
        host.set_register(instruction.rn(), moved);
        Ok(transferred)
    }
}

#[derive(Clone, Copy)]
enum Sign {
    Keep,
    Flip,
    Clear,
}

impl Sign {
    #[inline(always)]
    fn apply<F: Float>(self, x: F) -> F {
        match self {
            Self::Keep => x,
            Self::Flip => x.neg(),
            Self::Clear => x.abs(),
        }
    }
}

#[inline(always)]
fn reverse_sub<F: Float>(a: F, b: F, env: &mut FastEnv) -> Option<F> {
    quick::sub(b, a, env)
}

#[inline(always)]
fn reverse_div<F: Float>(a: F, b: F, env: &mut FastEnv) -> Option<F> {
    quick::div(b, a, env)
}

#[inline(always)]
fn is_common(x: impl Float) -> bool {
    x.is_normal() | x.is_zero()
}

#[inline(always)]
fn converted<F: Float, G: Float>(x: F, env: &mut FastEnv) -> Option<G> {
    if x.is_zero() {
        return Some(G::from_raw(
            u128::from(x.is_sign_negative()) << (G::BITS - 1),
        ));
    }
    only_inexact(env, |env| x.is_normal().then(|| x.convert(env)))
}

/// Keeps the result of `operation`, and its flag, if it raises nothing but inexact.
#[inline(always)]
fn only_inexact<T>(
    env: &mut FastEnv,
    operation: impl FnOnce(&mut FastEnv) -> Option<T>,
) -> Option<T> {
    let mut trial = Env {
        flags: Flags::empty(),
        ..*env
    };
    let result = operation(&mut trial).filter(|_| Flags::INEXACT.contains(trial.flags))?;
    env.flags |= trial.flags;
    Some(result)
}
