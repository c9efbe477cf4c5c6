//! Save states. `docs/fpa.md` gives the layout. Numbers are little-endian on every host.

pub use anyfpu_core::save::RestoreError;
use anyfpu_core::save::{Header, ROUNDINGS, check_unchanged, code, named};
use anyfpu_core::{Accel, F32, F64, F80, F80M, Path};

use super::{Exception, Fpa, Model, Reg, Trap, Value};

const HEADER: Header = Header {
    magic: *b"aFPA",
    version: 1,
    len: Fpa::SAVE_LEN,
};
const HEADER_LEN: usize = 16;
/// A format code, then 80 bits.
const VALUE_LEN: usize = 11;

// A thing's place in its list is its stored code, so these lists may only grow at the end.
const MODELS: [Model; 2] = [Model::Fpa11, Model::Nwfpe];
const TRAPS: [Option<Exception>; 6] = [
    None,
    Some(Exception::Invalid),
    Some(Exception::DivideByZero),
    Some(Exception::Overflow),
    Some(Exception::Underflow),
    Some(Exception::Inexact),
];

impl Fpa {
    /// The length of a save state: a header, eight registers and a trap's result.
    pub const SAVE_LEN: usize = HEADER_LEN + 9 * VALUE_LEN;

    /// The FPU that [`save`](Self::save) gave these bytes for.
    pub fn restore(bytes: &[u8]) -> Result<Self, RestoreError> {
        Self::restore_with_accel(bytes, Path::fastest())
    }
}

impl<A: Accel> Fpa<A> {
    /// The whole state as bytes, with the rounding redirection and any trap not yet taken.
    pub fn save(&self) -> [u8; Fpa::SAVE_LEN] {
        let mut bytes = [0; Fpa::SAVE_LEN];
        let codes = [
            HEADER.version,
            code(&MODELS, self.model),
            code(&ROUNDINGS, self.redirected_rounding()),
            code(&TRAPS, self.trap.map(|trap| trap.exception)),
        ];
        let header = [
            HEADER.magic,
            codes,
            self.status().to_le_bytes(),
            self.control().to_le_bytes(),
        ];
        bytes[..HEADER_LEN].copy_from_slice(header.as_flattened());
        let for_handler = self
            .trap
            .and_then(|trap| trap.result)
            .unwrap_or(Value::Empty);
        let values = Reg::ALL
            .map(|register| self.register(register))
            .into_iter()
            .chain([for_handler]);
        for (field, value) in bytes[HEADER_LEN..].as_chunks_mut().0.iter_mut().zip(values) {
            *field = encode(value);
        }
        bytes
    }

    /// As [`restore`](Fpa::restore), on a chosen path.
    pub fn restore_with_accel(bytes: &[u8], accel: A) -> Result<Self, RestoreError> {
        HEADER.check(bytes)?;
        let (header, values) = bytes.split_at(HEADER_LEN);
        let (header, values) = (header.as_chunks::<4>().0, values.as_chunks().0);
        let [_, model, rounding, trap] = header[1];
        let mut fpu = Self::with_accel(named(&MODELS, model), accel);
        fpu.redirect_rounding(named(&ROUNDINGS, rounding));
        fpu.set_status(u32::from_le_bytes(header[2]));
        fpu.set_control(u32::from_le_bytes(header[3]));
        for (register, &value) in Reg::ALL.into_iter().zip(values) {
            let value = decode(value);
            fpu.registers.set(register, value.held_by(fpu.model));
        }
        let result = match decode(values[8]) {
            Value::Empty => None,
            value => Some(value.held_by(fpu.model)),
        };
        fpu.trap = named(&TRAPS, trap).map(|exception| Trap { exception, result });
        check_unchanged(&fpu.save(), bytes).map(|()| fpu)
    }
}

fn encode(value: Value) -> [u8; VALUE_LEN] {
    let mut bytes = [0; VALUE_LEN];
    bytes[0] = match value {
        Value::Empty => 0,
        Value::Single(_) => 1,
        Value::Double(_) => 2,
        Value::Extended(_) => 3,
        Value::X87(_) => 4,
    };
    bytes[1..].copy_from_slice(&value.to_bits().to_le_bytes()[..VALUE_LEN - 1]);
    bytes
}

fn decode([format, bytes @ ..]: [u8; VALUE_LEN]) -> Value {
    let bits = bytes
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    match format {
        1 => F32::from_bits(bits as u32).into(),
        2 => F64::from_bits(bits as u64).into(),
        3 => F80M::from_bits(bits).into(),
        4 => F80::from_bits(bits).into(),
        _ => Value::Empty,
    }
}

#[cfg(feature = "serde")]
anyfpu_core::serde_as_save_state!(
    [A: Accel + Default] Fpa<A>,
    Fpa::SAVE_LEN,
    |bytes| Fpa::restore_with_accel(bytes, A::default())
);
