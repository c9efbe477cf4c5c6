//! Loads, stores, and copies to and from the ARM's registers.

use anyfpu_core::{Accel, F32, F64};

use super::instruction::PC;
use super::registers::Number;
use super::{Form, Host, Instruction, Shape, Vfp};

impl Instruction {
    /// The lowest address that a load or store reaches.
    #[inline]
    pub(super) fn address(self, host: &impl Host) -> u32 {
        let base = host.register(self.rn()) & if self.rn() == PC { !3 } else { !0 };
        match self.op().shape() {
            Shape::Transfer => base.wrapping_add_signed(self.offset()),
            _ => self.list_start(base),
        }
    }

    #[inline(always)]
    fn list_start(self, base: u32) -> u32 {
        base.wrapping_add_signed(self.offset().min(0))
    }
}

impl<A: Accel> Vfp<A> {
    /// Runs an instruction of any form that moves data. Returns `false` for any other form.
    #[inline(always)]
    pub(super) fn transfer<H: Host>(
        &mut self,
        form: Form,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<bool, H::Fault> {
        let (place, offset) = (instruction.d, instruction.offset());
        let (rn, rt) = (instruction.rn(), instruction.rt());
        let plain = |host: &H| host.register(rn).wrapping_add_signed(offset);
        let literal = |host: &H| (host.register(PC) & !3).wrapping_add_signed(offset);
        match form {
            Form::LoadSingle => self.one::<F32, H>(true, place, plain(host), host)?,
            Form::LoadDouble => self.one::<F64, H>(true, place, plain(host), host)?,
            Form::LoadSingleLiteral => self.one::<F32, H>(true, place, literal(host), host)?,
            Form::LoadDoubleLiteral => self.one::<F64, H>(true, place, literal(host), host)?,
            Form::StoreSingle => self.one::<F32, H>(false, place, plain(host), host)?,
            Form::StoreDouble => self.one::<F64, H>(false, place, plain(host), host)?,
            Form::LoadSingleIndexed => self.indexed::<F32, H>(true, instruction, host)?,
            Form::LoadDoubleIndexed => self.indexed::<F64, H>(true, instruction, host)?,
            Form::StoreSingleIndexed => self.indexed::<F32, H>(false, instruction, host)?,
            Form::StoreDoubleIndexed => self.indexed::<F64, H>(false, instruction, host)?,
            Form::LoadSingles => self.list::<F32, H>(true, instruction, host.register(rn), host)?,
            Form::LoadDoubles => self.list::<F64, H>(true, instruction, host.register(rn), host)?,
            Form::StoreSingles => {
                self.list::<F32, H>(false, instruction, host.register(rn), host)?
            }
            Form::StoreDoubles => {
                self.list::<F64, H>(false, instruction, host.register(rn), host)?
            }
            Form::WordIn => self.registers.set_word(place, host.register(rt)),
            Form::WordOut => host.set_register(rt, self.registers.word(place)),
            Form::PairIn => {
                // One store, so that a load of the whole double can be forwarded from it.
                let [low, high] = [rt, instruction.rt2()].map(|r| u64::from(host.register(r)));
                self.registers.set(place, F64::from_bits(high << 32 | low));
            }
            Form::PairOut => {
                host.set_register(rt, self.registers.word(place));
                host.set_register(
                    instruction.rt2(),
                    self.registers.word(place.wrapping_add(4)),
                );
            }
            Form::FlagsOut => host.set_flags(self.nzcv),
            Form::StatusIn => self.set_fpscr(host.register(rt)),
            Form::StatusOut => host.set_register(rt, self.fpscr()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A store or a list whose base is R15, which the architecture deprecates.
    pub(super) fn transfer_at_pc<F: Number, H: Host>(
        &mut self,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<(), H::Fault> {
        let loads = instruction.op().is_inward();
        match instruction.op().shape() {
            Shape::Transfer => {
                self.one::<F, H>(loads, instruction.d, instruction.address(host), host)
            }
            _ => self.list::<F, H>(loads, instruction, host.register(PC) & !3, host),
        }
    }

    #[inline(always)]
    fn one<F: Number, H: Host>(
        &mut self,
        loads: bool,
        place: u8,
        address: u32,
        host: &mut H,
    ) -> Result<(), H::Fault> {
        match loads {
            true => F::read(address, host).map(|x| self.registers.set(place, x)),
            false => self.registers.get::<F>(place).write(address, host),
        }
    }

    #[inline(always)]
    fn indexed<F: Number, H: Host>(
        &mut self,
        loads: bool,
        instruction: Instruction,
        host: &mut H,
    ) -> Result<(), H::Fault> {
        let base = host.register(instruction.rn());
        self.one::<F, H>(loads, instruction.d, instruction.list_start(base), host)?;
        host.set_register(
            instruction.rn(),
            base.wrapping_add_signed(instruction.offset()),
        );
        Ok(())
    }

    #[inline(always)]
    fn list<F: Number, H: Host>(
        &mut self,
        loads: bool,
        instruction: Instruction,
        base: u32,
        host: &mut H,
    ) -> Result<(), H::Fault> {
        let start = instruction.list_start(base);
        let address = |index: usize| start.wrapping_add((index * F::BYTES) as u32);
        let place = |index: usize| instruction.d.wrapping_add((index * F::BYTES) as u8);
        if loads {
            // No register changes until the last read has succeeded.
            let mut values = [F::with_bits(0); 32];
            let values = &mut values[..instruction.count().min(128 / F::BYTES)];
            for (index, value) in values.iter_mut().enumerate() {
                *value = F::read(address(index), host)?;
            }
            for (index, &value) in values.iter().enumerate() {
                self.registers.set(place(index), value);
            }
        } else {
            for index in 0..instruction.count() {
                self.one::<F, H>(false, place(index), address(index), host)?;
            }
        }
        if instruction.writes_back() {
            host.set_register(
                instruction.rn(),
                base.wrapping_add_signed(instruction.offset()),
            );
        }
        Ok(())
    }
}
