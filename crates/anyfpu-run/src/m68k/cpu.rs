//! The registers of a 68020 in user state.

use std::ops::{Index, IndexMut};

pub const D0: u8 = 0;
pub const A0: u8 = 8;
pub use anyfpu_m68k_isa::SP;
/// Always zero: the base or the index of an address that has none.
pub const ZERO: u8 = 16;
/// From here on, registers hold what one op of an instruction hands to the next.
pub const SCRATCH: u8 = 17;

#[derive(Clone, Debug, Default)]
pub struct Cpu {
    registers: [u32; 32],
    pub pc: u32,
    pub flags: Flags,
}

impl Cpu {
    /// D0 to A7.
    pub fn visible(&mut self) -> &mut [u32; 16] {
        &mut self.registers.as_chunks_mut().0[0]
    }
}

impl Index<u8> for Cpu {
    type Output = u32;

    #[inline(always)]
    fn index(&self, number: u8) -> &u32 {
        &self.registers[usize::from(number) % 32]
    }
}

impl IndexMut<u8> for Cpu {
    #[inline(always)]
    fn index_mut(&mut self, number: u8) -> &mut u32 {
        &mut self.registers[usize::from(number) % 32]
    }
}

/// The condition codes, in the form that is quickest to set.
#[derive(Clone, Copy, Debug)]
pub struct Flags {
    /// N is its sign, and Z says that its low half is zero.
    result: i64,
    pub v: bool,
    pub c: bool,
    pub x: bool,
}

impl Default for Flags {
    fn default() -> Self {
        Self::from_ccr(0)
    }
}

impl Flags {
    pub fn from_ccr(ccr: u8) -> Self {
        let [c, v, z, n, x] = [0, 1, 2, 3, 4].map(|bit| ccr >> bit & 1 != 0);
        let result = i64::from(n) << 63 | i64::from(!z);
        Self { result, v, c, x }
    }

    pub fn ccr(self) -> u8 {
        let bits = [self.x, self.n(), self.z(), self.v, self.c];
        bits.into_iter()
            .fold(0, |ccr, bit| ccr << 1 | u8::from(bit))
    }

    #[inline(always)]
    fn n(&self) -> bool {
        self.result < 0
    }

    #[inline(always)]
    pub fn z(&self) -> bool {
        self.result as u32 == 0
    }

    /// Sets all but X. `result` is sign-extended or left-aligned.
    #[inline(always)]
    pub fn set(&mut self, result: u32, v: bool, c: bool) {
        (self.result, self.v, self.c) = (result.cast_signed().into(), v, c);
    }

    #[inline(always)]
    pub fn set_z(&mut self, z: bool) {
        self.result = self.result & i64::MIN | i64::from(!z);
    }

    /// Whether a condition of Bcc holds.
    #[inline(always)]
    pub fn pass(&self, condition: u8) -> bool {
        let even = match condition / 2 {
            0 => true,
            1 => !(self.c | self.z()),
            2 => !self.c,
            3 => !self.z(),
            4 => !self.v,
            5 => !self.n(),
            6 => self.n() == self.v,
            _ => (self.n() == self.v) & !self.z(),
        };
        even == condition.is_multiple_of(2)
    }
}
