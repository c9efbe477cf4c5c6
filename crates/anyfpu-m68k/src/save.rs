//! Save states. `docs/m68881.md` gives the layout. Numbers are little-endian on every host.

use anyfpu_core::F80M;
use anyfpu_core::save::{Header, ROUNDINGS, RestoreError, check_unchanged, code, named};

use crate::{Exception, Fpu, Model, Reg};

const HEADER: Header = Header {
    magic: *b"a881",
    version: 1,
    len: Fpu::SAVE_LEN,
};

/// What can be pending, in the order of the stored codes.
const PENDING: [Option<Exception>; 8] = [
    None,
    Some(Exception::SignallingNan),
    Some(Exception::OperandError),
    Some(Exception::Overflow),
    Some(Exception::Underflow),
    Some(Exception::DivideByZero),
    Some(Exception::Inexact),
    Some(Exception::InexactDecimal),
];

/// Where the exceptional operand starts. FP0 to FP7 follow it.
const NUMBERS: usize = 22;

impl Fpu {
    /// The length of a save state.
    pub const SAVE_LEN: usize = 112;

    /// The whole state as bytes, with any pending exception.
    pub fn save(&self) -> [u8; Self::SAVE_LEN] {
        let [low, high, ..] = self.control().to_le_bytes();
        let (model, pending) = (
            code(&Model::ALL, self.model()),
            code(&PENDING, self.pending()),
        );
        let words = [
            HEADER.magic,
            [HEADER.version, model, self.is_null().into(), pending],
            [low, high, code(&ROUNDINGS, self.redirected_rounding()), 0],
            self.status().to_le_bytes(),
            self.instruction_address().to_le_bytes(),
        ];
        let mut bytes = [0; Self::SAVE_LEN];
        let (head, rest) = bytes.split_at_mut(NUMBERS);
        head[..NUMBERS - 2].copy_from_slice(words.as_flattened());
        head[NUMBERS - 2..].copy_from_slice(&self.culprit.0.to_le_bytes());
        let numbers = [self.culprit.1].into_iter().chain(self.registers);
        for (place, number) in rest.as_chunks_mut().0.iter_mut().zip(numbers) {
            *place = number.to_le_bytes();
        }
        bytes
    }

    /// The state that [`save`](Self::save) gave these bytes for.
    pub fn restore(bytes: &[u8]) -> Result<Self, RestoreError> {
        HEADER.check(bytes)?;
        let (words, numbers) = (bytes.as_chunks::<4>().0, bytes[NUMBERS..].as_chunks().0);
        let ([_, model, is_null, pending], [low, high, redirected, _]) = (words[1], words[2]);
        let mut fpu = Self::new(named(&Model::ALL, model));
        fpu.redirect_rounding(named(&ROUNDINGS, redirected));
        if is_null == 0 {
            fpu.set_control(u16::from_le_bytes([low, high]).into());
            fpu.set_status(u32::from_le_bytes(words[3]));
            fpu.set_instruction_address(u32::from_le_bytes(words[4]));
            fpu.set_pending(named(&PENDING, pending));
            let command = u32::from_le_bytes(words[5]) as u16;
            fpu.culprit = (command, F80M::from_le_bytes(numbers[0]));
            for (register, &number) in Reg::ALL.into_iter().zip(&numbers[1..]) {
                fpu.set_register(register, F80M::from_le_bytes(number));
            }
        }
        check_unchanged(&fpu.save(), bytes).map(|()| fpu)
    }
}

#[cfg(feature = "serde")]
anyfpu_core::serde_as_save_state!([] Fpu, Fpu::SAVE_LEN, |bytes| Fpu::restore(bytes));
