//! What differs between the 32-bit Linux ABIs, and the structures that depend on it.

use object::{Endian, Endianness};

/// The rules of one system-call ABI.
#[derive(Clone, Copy, Debug)]
pub struct Abi {
    /// The alignment of a 64-bit value, in structures and among a call's arguments. Nothing
    /// needs more.
    pub wide_alignment: usize,
    /// `O_DIRECTORY` and `O_NOFOLLOW`, which each architecture numbers for itself.
    pub open_directory: u32,
    pub open_no_follow: u32,
}

/// The size of the `time_t` or `off_t` that a call uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Narrow,
    Wide,
}

/// Joins the two words of a 64-bit value, given in memory or register order.
pub fn join(endian: Endianness, [first, second]: [u32; 2]) -> u64 {
    let (high, low) = if endian.is_big_endian() {
        (first, second)
    } else {
        (second, first)
    };
    u64::from(high) << 32 | u64::from(low)
}

/// A C structure being laid out for the guest, field by field.
pub struct Record {
    bytes: Vec<u8>,
    endian: Endianness,
    wide_alignment: usize,
}

impl Record {
    pub fn new(endian: Endianness, abi: Abi) -> Self {
        Self {
            bytes: Vec::with_capacity(256),
            endian,
            wide_alignment: abi.wide_alignment,
        }
    }

    pub fn align(self, alignment: usize) -> Self {
        let len = self.bytes.len().next_multiple_of(alignment);
        self.pad_to(len)
    }

    pub fn pad_to(mut self, len: usize) -> Self {
        self.bytes.resize(len, 0);
        self
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.bytes.extend(bytes);
        self
    }

    pub fn u16(self, value: u16) -> Self {
        let bytes = self.endian.write_u16(value);
        self.align(2).bytes(&bytes)
    }

    pub fn u32(self, value: u32) -> Self {
        let (bytes, alignment) = (self.endian.write_u32(value), self.wide_alignment.min(4));
        self.align(alignment).bytes(&bytes)
    }

    pub fn u64(self, value: u64) -> Self {
        let (bytes, alignment) = (self.endian.write_u64(value), self.wide_alignment);
        self.align(alignment).bytes(&bytes)
    }

    pub fn sized(self, width: Width, value: u64) -> Self {
        match width {
            Width::Narrow => self.u32(value as u32),
            Width::Wide => self.u64(value),
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}
