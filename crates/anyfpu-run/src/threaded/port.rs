//! How a step reaches memory.
//!
//! Each step is written once, over a [`Port`]. It first runs through [`Fast`], which declines
//! anything unusual and so makes no calls; if that fails, it runs again through [`Careful`].

use object::Endian;

use crate::memory::{Access, Fault, Memory};

pub trait Port: 'static {
    const CAREFUL: bool;

    fn is_big_endian(memory: &Memory) -> bool;

    /// `len` bytes from `address`, rounded down to a multiple of `align`.
    fn bytes(memory: &Memory, address: u32, len: u32, align: u32) -> Result<&[u8], Fault>;

    fn bytes_mut(
        memory: &mut Memory,
        address: u32,
        len: u32,
        align: u32,
    ) -> Result<&mut [u8], Fault>;

    #[inline(always)]
    fn read_words<const N: usize>(
        memory: &Memory,
        address: u32,
        align: u32,
    ) -> Result<[u32; N], Fault> {
        let (slots, _) = Self::bytes(memory, address, 4 * N as u32, align)?.as_chunks();
        let mut words = [0; N];
        for (word, &slot) in words.iter_mut().zip(slots) {
            *word = word_from(slot, Self::is_big_endian(memory));
        }
        Ok(words)
    }

    #[inline(always)]
    fn write_words<const N: usize>(
        memory: &mut Memory,
        address: u32,
        align: u32,
        words: [u32; N],
    ) -> Result<(), Fault> {
        let big = Self::is_big_endian(memory);
        let (slots, _) = Self::bytes_mut(memory, address, 4 * N as u32, align)?.as_chunks_mut();
        for (slot, &word) in slots.iter_mut().zip(&words) {
            *slot = bytes_from(word, big);
        }
        Ok(())
    }
}

#[inline(always)]
pub fn word_from(bytes: [u8; 4], big: bool) -> u32 {
    if big {
        u32::from_be_bytes(bytes)
    } else {
        u32::from_le_bytes(bytes)
    }
}

#[inline(always)]
pub fn bytes_from(word: u32, big: bool) -> [u8; 4] {
    if big {
        word.to_be_bytes()
    } else {
        word.to_le_bytes()
    }
}

pub struct Fast<const BIG_ENDIAN: bool>;

/// Nobody reads the fault of an access that [`Fast`] declined.
const DECLINED: Fault = Fault {
    address: 0,
    access: Access::Read,
    mapped: false,
};

impl<const BIG_ENDIAN: bool> Port for Fast<BIG_ENDIAN> {
    const CAREFUL: bool = false;

    #[inline(always)]
    fn is_big_endian(_: &Memory) -> bool {
        BIG_ENDIAN
    }

    #[inline(always)]
    fn bytes(memory: &Memory, address: u32, len: u32, align: u32) -> Result<&[u8], Fault> {
        memory.plain_bytes(address, len, align).ok_or(DECLINED)
    }

    #[inline(always)]
    fn bytes_mut(
        memory: &mut Memory,
        address: u32,
        len: u32,
        align: u32,
    ) -> Result<&mut [u8], Fault> {
        memory.plain_bytes_mut(address, len, align).ok_or(DECLINED)
    }
}

pub struct Careful;

impl Port for Careful {
    const CAREFUL: bool = true;

    fn is_big_endian(memory: &Memory) -> bool {
        memory.endian.is_big_endian()
    }

    #[inline]
    fn bytes(memory: &Memory, address: u32, len: u32, align: u32) -> Result<&[u8], Fault> {
        memory.bytes(address & !(align - 1), len)
    }

    #[inline]
    fn bytes_mut(
        memory: &mut Memory,
        address: u32,
        len: u32,
        align: u32,
    ) -> Result<&mut [u8], Fault> {
        memory.bytes_mut(address & !(align - 1), len)
    }
}
