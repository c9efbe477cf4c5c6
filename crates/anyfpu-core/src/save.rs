//! What the save states of all FPU models share.
//!
//! A state starts with four bytes that name its model and one that gives its version. A model
//! restores one by [checking the header](Header::check), reading each field in a way that cannot
//! fail, and [checking](check_unchanged) that what it has read saves to the same bytes.

use core::fmt::{self, Display, Formatter};

use crate::Rounding;

/// Why bytes are not a save state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestoreError {
    /// They do not start as one of this FPU's does.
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
            Self::NotASaveState => f.write_str("not a save state of this FPU"),
            Self::UnknownVersion(version) => {
                write!(
                    f,
                    "the save state has version {version}, which this release cannot read"
                )
            }
            Self::WrongLength(length) => {
                write!(
                    f,
                    "the save state has {length} bytes, which is too few or too many"
                )
            }
            Self::Damaged(offset) => write!(f, "the save state is damaged at byte {offset}"),
        }
    }
}

impl core::error::Error for RestoreError {}

/// How one model's save states start, and how long they are.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// The first four bytes.
    pub magic: [u8; 4],
    /// The fifth.
    pub version: u8,
    /// The length of the whole state.
    pub len: usize,
}

impl Header {
    /// Refuses bytes that have another start or another length.
    pub fn check(&self, bytes: &[u8]) -> Result<(), RestoreError> {
        match bytes.strip_prefix(&self.magic) {
            None => Err(RestoreError::NotASaveState),
            Some(&[version, ..]) if version != self.version => {
                Err(RestoreError::UnknownVersion(version))
            }
            Some(_) if bytes.len() != self.len => Err(RestoreError::WrongLength(bytes.len())),
            Some(_) => Ok(()),
        }
    }
}

/// Refuses the `given` bytes if the FPU read from them has `saved` others: whatever was out of
/// range or out of place has been changed on the way in.
pub fn check_unchanged(saved: &[u8], given: &[u8]) -> Result<(), RestoreError> {
    let difference = saved
        .iter()
        .zip(given)
        .position(|(saved, given)| saved != given);
    difference.map_or(Ok(()), |offset| Err(RestoreError::Damaged(offset)))
}

/// The rounding modes, in the order of their stored codes.
pub const ROUNDINGS: [Rounding; 6] = [
    Rounding::NearestEven,
    Rounding::TowardPositive,
    Rounding::TowardNegative,
    Rounding::TowardZero,
    Rounding::NearestAway,
    Rounding::Odd,
];

/// The stored code of `item`: its place in `list`, which may therefore only grow at its end.
pub fn code<T: PartialEq>(list: &[T], item: T) -> u8 {
    list.iter().take_while(|&other| *other != item).count() as u8
}

/// The item of `list` with this code. Any other code gives some item, for [`check_unchanged`].
pub fn named<T: Copy>(list: &[T], code: u8) -> T {
    list[usize::from(code) % list.len()]
}

/// Implements serde's traits for an FPU, as the bytes of its `save` method.
///
/// It takes the generic parameters in brackets, the type, the length of its state, and an expression
/// that restores one from bytes. The calling crate must depend on `serde`.
#[macro_export]
#[doc(hidden)]
macro_rules! serde_as_save_state {
    ([$($generics:tt)*] $type:ty, $len:expr, |$bytes:ident| $restore:expr) => {
        impl<$($generics)*> ::serde::Serialize for $type {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_bytes(&self.save())
            }
        }

        impl<'de, $($generics)*> ::serde::Deserialize<'de> for $type {
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                use ::serde::de::{Error, SeqAccess, Visitor};
                use $crate::save::RestoreError;

                struct SaveState<T>(fn(&[u8]) -> Result<T, RestoreError>);

                impl<'de, T> Visitor<'de> for SaveState<T> {
                    type Value = T;

                    fn expecting(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        f.write_str("the bytes of a save state")
                    }

                    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<T, E> {
                        self.0(bytes).map_err(E::custom)
                    }

                    fn visit_seq<S: SeqAccess<'de>>(self, mut sequence: S) -> Result<T, S::Error> {
                        // The spare byte takes all the excess of a state that is too long.
                        let (mut bytes, mut length) = ([0; $len + 1], 0_usize);
                        while let Some(byte) = sequence.next_element()? {
                            bytes[length.min($len)] = byte;
                            length += 1;
                        }
                        self.0(&bytes[..length.min(bytes.len())]).map_err(|error| {
                            Error::custom(match error {
                                RestoreError::WrongLength(_) => RestoreError::WrongLength(length),
                                other => other,
                            })
                        })
                    }
                }

                deserializer.deserialize_bytes(SaveState::<Self>(|$bytes| $restore))
            }
        }
    };
}
