//! Save states. The manual gives their layout.

use anyfpu_core::save::{self, Header, RestoreError};
use anyfpu_core::{Accel, Path, Rounding};

use super::{Fpu, Model, fcr};

const REGISTERS: [u32; 11] = [0, 1, 2, 3, 4, 5, 6, 7, 8, fcr::FPSR, fcr::FPCR];
const FIRST_REGISTER: usize = 7;
const HEADER: Header = Header {
    magic: *b"a88K",
    version: 1,
    len: FIRST_REGISTER + 4 * REGISTERS.len(),
};

impl Fpu {
    /// The length of a save state.
    pub const SAVE_LEN: usize = HEADER.len;

    /// The FPU that [`save`](Self::save) gave these bytes for.
    pub fn restore(bytes: &[u8]) -> Result<Self, RestoreError> {
        Self::restore_with_accel(bytes, Path::fastest())
    }
}

impl<A: Accel> Fpu<A> {
    /// The whole state, as bytes that are the same on every host.
    pub fn save(&self) -> [u8; HEADER.len] {
        let mut bytes = [0; _];
        bytes[..4].copy_from_slice(&HEADER.magic);
        (bytes[4], bytes[5]) = (HEADER.version, save::code(&Model::ALL, self.model()));
        bytes[6] = save::code(&Rounding::ALL, self.redirected_rounding());
        for (place, number) in bytes[FIRST_REGISTER..]
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(REGISTERS)
        {
            *place = self.control_register(number).to_le_bytes();
        }
        bytes
    }

    /// As [`restore`](Fpu::restore), on a chosen path.
    pub fn restore_with_accel(bytes: &[u8], accel: A) -> Result<Self, RestoreError> {
        HEADER.check(bytes)?;
        let mut fpu = Self::with_accel(save::named(&Model::ALL, bytes[5]), accel);
        fpu.redirect_rounding(save::named(&Rounding::ALL, bytes[6]));
        for (&word, number) in bytes[FIRST_REGISTER..].as_chunks().0.iter().zip(REGISTERS) {
            let word = u32::from_le_bytes(word);
            match number {
                fcr::FPHS1..=fcr::FPIT => fpu.exception_registers[number as usize] = word,
                _ => fpu.set_control_register(number, word),
            }
        }
        save::check_unchanged(&fpu.save(), bytes)?;
        Ok(fpu)
    }
}

#[cfg(feature = "serde")]
anyfpu_core::serde_as_save_state!([A: Accel + Default] Fpu<A>, HEADER.len, |bytes| {
    Fpu::restore_with_accel(bytes, A::default())
});
