//! Operands, with every addressing mode reduced to one formula.

use super::Machine;
use crate::m68k::cpu::{Cpu, SP, ZERO};
use crate::memory::Fault;
use crate::threaded::Port;

/// How much of a [`Location`] counts, and whether it is an operand or an operand's address.
pub mod kind {
    /// The operand is `base + offset`: a register or a number.
    pub const DIRECT: u8 = 0;
    /// It is at that address.
    pub const SIMPLE: u8 = 1;
    /// It is at `base + offset + (index << scale)`, and `base` then moves by `step`.
    pub const FULL: u8 = 2;
    /// It is that address itself.
    pub const ADDRESS: u8 = 3;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    pub offset: u32,
    pub base: u8,
    pub index: u8,
    pub scale: u8,
    pub step: i8,
}

#[inline(always)]
pub const fn spare_bits(size: u8) -> u32 {
    32 - 8 * size as u32
}

impl Location {
    /// `-(sp)`, for a long word.
    pub const PUSH: Self = Self {
        step: -4,
        ..Self::new(SP, 4u32.wrapping_neg())
    };
    pub const POP: Self = Self {
        step: 4,
        ..Self::new(SP, 0)
    };

    pub const fn new(base: u8, offset: u32) -> Self {
        Self {
            offset,
            base,
            index: ZERO,
            scale: 0,
            step: 0,
        }
    }

    pub fn is_simple(&self) -> bool {
        (self.index, self.step) == (ZERO, 0)
    }

    #[inline(always)]
    pub fn address<const KIND: u8>(&self, cpu: &Cpu) -> u32 {
        let simple = cpu[self.base].wrapping_add(self.offset);
        match KIND {
            kind::DIRECT | kind::SIMPLE => simple,
            _ => simple.wrapping_add(cpu[self.index].wrapping_shl(self.scale.into())),
        }
    }

    /// The operand of `SIZE` bytes, left-aligned.
    #[inline(always)]
    pub fn read<P: Port, const KIND: u8, const SIZE: u8>(
        &self,
        machine: &Machine,
    ) -> Result<u32, Fault> {
        let address = self.address::<KIND>(&machine.cpu);
        if let kind::DIRECT | kind::ADDRESS = KIND {
            return Ok(address << spare_bits(SIZE));
        }
        let mut bytes = [0; 4];
        bytes[..SIZE.into()].copy_from_slice(P::bytes(&machine.memory, address, SIZE.into(), 1)?);
        Ok(u32::from_be_bytes(bytes))
    }

    /// Writes the top `SIZE` bytes of `value`.
    #[inline(always)]
    pub fn write<P: Port, const KIND: u8, const SIZE: u8>(
        &self,
        machine: &mut Machine,
        value: u32,
    ) -> Result<(), Fault> {
        if KIND == kind::DIRECT {
            let register = &mut machine.cpu[self.base];
            *register = *register & !(u32::MAX >> spare_bits(SIZE)) | value >> spare_bits(SIZE);
        } else {
            let address = self.address::<KIND>(&machine.cpu);
            let bytes = P::bytes_mut(&mut machine.memory, address, SIZE.into(), 1)?;
            bytes.copy_from_slice(&value.to_be_bytes()[..SIZE.into()]);
        }
        Ok(())
    }

    /// Moves the register of `(An)+` or `-(An)`, once nothing can fault.
    #[inline(always)]
    pub fn advance<const KIND: u8>(&self, cpu: &mut Cpu) {
        if KIND == kind::FULL {
            cpu[self.base] = cpu[self.base].wrapping_add_signed(self.step.into());
        }
    }
}
