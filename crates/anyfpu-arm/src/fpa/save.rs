//! Save states. `docs/fpa.md` gives the layout. Numbers are little-endian on every host.

use core::fmt::{self, Display, Formatter};

use anyfpu_core::{Accel, F32, F64, F80, F80M, Path, Rounding};

use super::{Exception, Fpa, Model, Reg, Trap, Value};

const MAGIC: [u8; 4] = *b"aFPA";
const VERSION: u8 = 1;
const HEADER_LEN: usize = 16;
/// A format code, then 80 bits.
const VALUE_LEN: usize = 11;

// A thing's place in its list is its stored code, so these lists may only grow at the end.
const MODELS: [Model; 2] = [Model::Fpa11, Model::Nwfpe];
const ROUNDINGS: [Rounding; 6] = [
    Rounding::NearestEven,
    Rounding::TowardPositive,
    Rounding::TowardNegative,
    Rounding::TowardZero,
    Rounding::NearestAway,
    Rounding::Odd,
];
const TRAPS: [Option<Exception>; 6] = [
    None,
    Some(Exception::Invalid),
    Some(Exception::DivideByZero),
    Some(Exception::Overflow),
    Some(Exception::Underflow),
    Some(Exception::Inexact),
];

/// Why bytes are not a save state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestoreError {
    /// They do not start as one does.
    NotASaveState,
    /// They are in this version of the format, which this release does not know.
    UnknownVersion(u8),
    /// There are this many of them, which is too few or too many.
    WrongLength(usize),
    /// The byte at this offset has a value that no FPU saves.
    Damaged(usize),
}

impl Display for RestoreError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASaveState => f.write_str("not an FPA save state"),
            Self::UnknownVersion(version) => {
                write!(
                    f,
                    "the FPA save state has version {version}, and this release reads version {VERSION}"
                )
            }
            Self::WrongLength(length) => {
                write!(
                    f,
                    "the FPA save state has {length} bytes, and should have {}",
                    Fpa::SAVE_LEN
                )
            }
            Self::Damaged(offset) => write!(f, "the FPA save state is damaged at byte {offset}"),
        }
    }
}

impl core::error::Error for RestoreError {}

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
            VERSION,
            code(&MODELS, self.model),
            code(&ROUNDINGS, self.redirected_rounding()),
            code(&TRAPS, self.trap.map(|trap| trap.exception)),
        ];
        let header = [
            MAGIC,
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
        match bytes
            .strip_prefix(&MAGIC)
            .ok_or(RestoreError::NotASaveState)?
        {
            [version, ..] if *version != VERSION => {
                return Err(RestoreError::UnknownVersion(*version));
            }
            _ if bytes.len() != Fpa::SAVE_LEN => {
                return Err(RestoreError::WrongLength(bytes.len()));
            }
            _ => {}
        }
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
        // Whatever was out of range or out of place has been changed on the way in.
        match fpu
            .save()
            .iter()
            .zip(bytes)
            .position(|(saved, given)| saved != given)
        {
            Some(offset) => Err(RestoreError::Damaged(offset)),
            None => Ok(fpu),
        }
    }
}

fn code<T: PartialEq>(list: &[T], item: T) -> u8 {
    list.iter().take_while(|&other| *other != item).count() as u8
}

fn named<T: Copy>(list: &[T], code: u8) -> T {
    list[usize::from(code) % list.len()]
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

/// With serde, an FPU is the bytes of its save state, and is checked in the same way.
#[cfg(feature = "serde")]
mod with_serde {
    use serde::de::{self, SeqAccess, Visitor};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Accel, Formatter, Fpa, RestoreError, fmt};

    impl<A: Accel> Serialize for Fpa<A> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_bytes(&self.save())
        }
    }

    impl<'de, A: Accel + Default> Deserialize<'de> for Fpa<A> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_bytes(SaveState(A::default()))
        }
    }

    struct SaveState<A>(A);

    impl<'de, A: Accel> Visitor<'de> for SaveState<A> {
        type Value = Fpa<A>;

        fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
            f.write_str("the bytes of an FPA save state")
        }

        fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Fpa<A>, E> {
            Fpa::restore_with_accel(bytes, self.0).map_err(E::custom)
        }

        fn visit_seq<S: SeqAccess<'de>>(self, mut sequence: S) -> Result<Fpa<A>, S::Error> {
            // The spare byte takes all the excess of a state that is too long.
            let mut bytes = [0; Fpa::SAVE_LEN + 1];
            let mut length = 0;
            while let Some(byte) = sequence.next_element()? {
                bytes[length.min(Fpa::SAVE_LEN)] = byte;
                length += 1;
            }
            Fpa::restore_with_accel(&bytes[..length.min(bytes.len())], self.0).map_err(|error| {
                de::Error::custom(match error {
                    RestoreError::WrongLength(_) => RestoreError::WrongLength(length),
                    other => other,
                })
            })
        }
    }
}
