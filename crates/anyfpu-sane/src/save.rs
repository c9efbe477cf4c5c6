//! Save states. `docs/sane.md` gives the layout. Numbers are little-endian on every host.

use anyfpu_core::save::{Header, ROUNDINGS, RestoreError, check_unchanged, code, named};

use crate::{Environment, Exceptions, Sane};

const HEADER: Header = Header {
    magic: *b"aSAN",
    version: 1,
    len: Sane::SAVE_LEN,
};

impl Sane {
    /// The length of a save state.
    pub const SAVE_LEN: usize = 16;

    /// The whole state as bytes, with any halt not yet taken. A halt handler that is running has
    /// its state on the guest's stack.
    pub fn save(&self) -> [u8; Self::SAVE_LEN] {
        let [low, high] = self.environment().0.to_le_bytes();
        let mut bytes = [0; Self::SAVE_LEN];
        let words = [
            HEADER.magic,
            [HEADER.version, self.halted.bits(), low, high],
            self.halt_vector.to_le_bytes(),
            [code(&ROUNDINGS, self.redirected), 0, 0, 0],
        ];
        bytes.copy_from_slice(words.as_flattened());
        bytes
    }

    /// The state that [`save`](Self::save) gave these bytes for.
    pub fn restore(bytes: &[u8]) -> Result<Self, RestoreError> {
        HEADER.check(bytes)?;
        let words = bytes.as_chunks::<4>().0;
        let [_, halted, environment @ ..] = words[1];
        let mut sane = Self {
            halted: Exceptions::from_bits_truncate(halted),
            halt_vector: u32::from_le_bytes(words[2]),
            redirected: named(&ROUNDINGS, words[3][0]),
            ..Self::new()
        };
        sane.set_environment(Environment(u16::from_le_bytes(environment)));
        check_unchanged(&sane.save(), bytes).map(|()| sane)
    }
}

#[cfg(feature = "serde")]
anyfpu_core::serde_as_save_state!([] Sane, Sane::SAVE_LEN, |bytes| Sane::restore(bytes));
