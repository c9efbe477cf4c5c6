//! Extended precision in memory.

use anyfpu_core::F80M;

/// An extended number in 96 bits: sign and exponent, 16 bits of padding, then the significand.
///
/// The padding is ignored when read, and written as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extended(pub [u8; 12]);

impl From<F80M> for Extended {
    #[inline]
    fn from(x: F80M) -> Self {
        let mut bytes = [0; 12];
        bytes[..2].copy_from_slice(&x.sign_exp.to_be_bytes());
        bytes[4..].copy_from_slice(&x.sig.to_be_bytes());
        Self(bytes)
    }
}

impl From<Extended> for F80M {
    #[inline]
    fn from(Extended([high, low, _, _, sig @ ..]): Extended) -> Self {
        Self::new(u16::from_be_bytes([high, low]), u64::from_be_bytes(sig))
    }
}
