//! Running a decoded instruction.

use core::hint::cold_path;

use anyfpu_core::F80M;

use crate::address::{Address, Mode};
use crate::datum::from_be_bytes;
use crate::form::{Action, Operand};
use crate::{
    Cause, Datum, Exceptions, Form, Format, Fpu, Host, Instruction, Kind, Op, Outcome, Timing, Trap,
};

impl Fpu {
    /// Runs an instruction that this FPU's model decoded. The host moves its own PC afterwards.
    ///
    /// A fault leaves the FPU and the CPU's registers unchanged.
    #[inline]
    pub fn execute<H: Host>(
        &mut self,
        instruction: &Instruction,
        host: &mut H,
    ) -> Result<Outcome, H::Fault> {
        self.execute_as(instruction.form, instruction, host)
    }

    /// As [`execute`](Self::execute). `form` must be the instruction's; if it is a constant, only
    /// that form's code is compiled.
    #[inline(always)]
    pub fn execute_as<H: Host>(
        &mut self,
        form: Form,
        instruction: &Instruction,
        host: &mut H,
    ) -> Result<Outcome, H::Fault> {
        debug_assert_eq!(form, instruction.form);
        if form == Form::BRANCH {
            return Ok(self.branch(instruction, host));
        }
        if form.action == Action::Other || !self.is_plain {
            return self.execute_general(instruction, host);
        }
        let address = &instruction.address;
        if form.action == Action::Store {
            return match form.operand {
                Operand::Long => self.store_plainly(Format::Long, instruction, host),
                Operand::Single => self.store_plainly(Format::Single, instruction, host),
                Operand::Double => self.store_plainly(Format::Double, instruction, host),
                _ => self.store_plainly(Format::Extended, instruction, host),
            };
        }
        let x = match form.operand {
            Operand::None => self.register(instruction.source),
            Operand::Long => load_binary(address, Format::Long, host)?,
            Operand::Single => load_binary(address, Format::Single, host)?,
            Operand::Double => load_binary(address, Format::Double, host)?,
            Operand::Extended => load_binary(address, Format::Extended, host)?,
        };
        self.note_address(host.pc());
        let destination = instruction.register;
        let answered = match form.action {
            Action::Move => self.operate_plainly(Op::Move, x, destination),
            Action::Add => self.operate_plainly(Op::Add, x, destination),
            Action::Sub => self.operate_plainly(Op::Sub, x, destination),
            Action::Mul => self.operate_plainly(Op::Mul, x, destination),
            Action::Div => self.operate_plainly(Op::Div, x, destination),
            Action::Compare => self.operate_plainly(Op::Cmp, x, destination),
            _ => self.any_plainly(instruction, x.sign_exp, x.sig),
        };
        if answered.is_none() {
            cold_path();
            self.operate_generally(instruction.op, x, Exceptions::NONE, instruction.command);
        }
        Ok(Outcome::Done)
    }

    #[inline(never)]
    fn any_plainly(&mut self, instruction: &Instruction, sign_exp: u16, sig: u64) -> Option<()> {
        self.operate_plainly(
            instruction.op,
            F80M::new(sign_exp, sig),
            instruction.register,
        )
    }

    #[inline(always)]
    fn store_plainly<H: Host>(
        &mut self,
        format: Format,
        instruction: &Instruction,
        host: &mut H,
    ) -> Result<Outcome, H::Fault> {
        let Some((datum, inexact)) = self.narrow_plainly(instruction.register, format) else {
            cold_path();
            return self.execute_general(instruction, host);
        };
        store(&instruction.address, format, datum.to_bits(), host)?;
        self.note_address(host.pc());
        self.record_inexact(inexact);
        Ok(Outcome::Done)
    }

    #[inline(always)]
    fn branch(&mut self, instruction: &Instruction, host: &impl Host) -> Outcome {
        match self.test(instruction.predicate()) {
            Ok(true) => Outcome::Branch(host.pc().wrapping_add(instruction.offset())),
            Ok(false) => Outcome::Done,
            Err(trap) => Outcome::Trap(trap),
        }
    }

    /// As [`execute`](Self::execute), with no fast path. The results are the same.
    #[inline(never)]
    pub fn execute_general<H: Host>(
        &mut self,
        instruction: &Instruction,
        host: &mut H,
    ) -> Result<Outcome, H::Fault> {
        match instruction.kind {
            Kind::RegisterOperation | Kind::Operation | Kind::Constant | Kind::Store => {
                if let Err(trap) = self.start() {
                    return Ok(Outcome::Trap(trap));
                }
                let outcome = self.arithmetic(instruction, host)?;
                self.note_address(host.pc());
                Ok(outcome)
            }
            Kind::Branch => Ok(self.branch(instruction, host)),
            Kind::Set => self.set(instruction, host),
            Kind::Loop | Kind::Trap => Ok(self.loop_or_trap(instruction, host)),
            Kind::LoadControl => self.load_control(instruction, host),
            Kind::StoreControl => self.store_control(instruction, host),
            Kind::LoadMultiple => self.load_multiple(instruction, host),
            Kind::StoreMultiple => self.store_multiple(instruction, host),
            Kind::Save | Kind::Restore if !host.is_supervisor() => {
                Ok(Outcome::Trap(Trap::before(Cause::Privilege)))
            }
            Kind::Save => self.save_to_memory(instruction, host),
            Kind::Restore => self.restore_from_memory(instruction, host),
        }
    }

    #[inline(always)]
    fn arithmetic<H: Host>(
        &mut self,
        instruction: &Instruction,
        host: &mut H,
    ) -> Result<Outcome, H::Fault> {
        let &Instruction {
            ref address,
            command,
            format,
            register,
            ..
        } = instruction;
        let source = match instruction.kind {
            Kind::Constant => return Ok(self.load_constant(command as u8 % 128, register)),
            Kind::Store => {
                let k = instruction
                    .dynamic_register()
                    .map_or(command.into(), |number| host.register(number));
                return self.store(register, format, k as i8, |datum| {
                    store(address, format, datum.to_bits(), host)
                });
            }
            Kind::Operation => load(address, format, host)?,
            _ => self.register(instruction.source).into(),
        };
        Ok(self.operate_on(instruction.op, source, command))
    }

    fn set<H: Host>(
        &mut self,
        instruction: &Instruction,
        host: &mut H,
    ) -> Result<Outcome, H::Fault> {
        // The test may raise BSUN, which a fault must undo.
        let mut tested = self.clone();
        let result = tested.test(instruction.predicate());
        if let Ok(holds) = result {
            store(
                &instruction.address,
                Format::Byte,
                0xFF * u128::from(holds),
                host,
            )?;
        }
        *self = tested;
        Ok(result.map_or_else(Outcome::Trap, |_| Outcome::Done))
    }

    fn loop_or_trap(&mut self, instruction: &Instruction, host: &mut impl Host) -> Outcome {
        match (self.test(instruction.predicate()), instruction.kind) {
            (Err(trap), _) => Outcome::Trap(trap),
            (Ok(true), Kind::Trap) => Outcome::Trap(Trap {
                cause: Cause::Conditional,
                timing: Timing::PostInstruction,
            }),
            (Ok(false), Kind::Loop) => {
                let counter = instruction.source.index();
                let (count, expired) = (host.register(counter) as u16).overflowing_sub(1);
                set_low(counter, Format::Word, count.into(), host);
                match expired {
                    true => Outcome::Done,
                    false => Outcome::Branch(host.pc().wrapping_add(instruction.offset())),
                }
            }
            _ => Outcome::Done,
        }
    }
}

/// Reads an operand, and then moves its address register.
#[inline(always)]
pub(crate) fn load<H: Host>(
    address: &Address,
    format: Format,
    host: &mut H,
) -> Result<Datum, H::Fault> {
    let bits = if address.mode.is_memory() {
        let at = address.resolve(host)?;
        let bits = match format.size() {
            1 => from_be_bytes(host.read::<1>(at)?),
            2 => from_be_bytes(host.read::<2>(at)?),
            4 => u32::from_be_bytes(host.read(at)?).into(),
            8 => u64::from_be_bytes(host.read(at)?).into(),
            _ => {
                let [a, b, c, d, low @ ..] = host.read::<12>(at)?;
                u128::from(u32::from_be_bytes([a, b, c, d])) << 64
                    | u128::from(u64::from_be_bytes(low))
            }
        };
        address.step(host);
        bits
    } else if format.size() > 4 || address.mode == Mode::Immediate {
        address.immediate()
    } else {
        host.register(address.register()).into()
    };
    Ok(Datum::from_bits(format, bits))
}

/// The same in extended, for any format but packed decimal.
#[inline(always)]
fn load_binary<H: Host>(address: &Address, format: Format, host: &mut H) -> Result<F80M, H::Fault> {
    Ok(load(address, format, host)?.widen().unwrap_or_default())
}

/// Writes an operand, and then moves its address register.
#[inline(always)]
fn store<H: Host>(
    address: &Address,
    format: Format,
    bits: u128,
    host: &mut H,
) -> Result<(), H::Fault> {
    if format.size() <= 4 && !address.mode.is_memory() {
        set_low(address.register(), format, bits as u32, host);
        return Ok(());
    }
    let at = address.resolve(host)?;
    match format.size() {
        1 => host.write(at, [bits as u8])?,
        2 => host.write(at, (bits as u16).to_be_bytes())?,
        4 => host.write(at, (bits as u32).to_be_bytes())?,
        8 => host.write(at, (bits as u64).to_be_bytes())?,
        _ => {
            let [_, _, _, _, bytes @ ..] = bits.to_be_bytes();
            host.write(at, bytes)?;
        }
    }
    address.step(host);
    Ok(())
}

/// A byte or a word leaves the rest of a data register.
#[inline(always)]
fn set_low(number: usize, format: Format, bits: u32, host: &mut impl Host) {
    let kept = host.register(number) & u32::MAX.unbounded_shl(8 * format.size());
    host.set_register(number, kept | bits);
}
