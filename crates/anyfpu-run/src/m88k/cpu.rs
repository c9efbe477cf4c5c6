//! The registers of an 88100 in user mode.

use std::ops::{Index, IndexMut};

pub const LINK: u8 = 1;
pub const SP: u8 = 31;
/// Takes what is written to r0.
const SINK: u8 = 32;

/// Where a result for register `number` goes. The register after r31 is r0.
pub fn destination(number: usize) -> u8 {
    match number % 32 {
        0 => SINK,
        number => number as u8,
    }
}

pub struct Cpu {
    /// As many as a byte can name, so that no index is checked.
    registers: [u32; 256],
    pub pc: u32,
    /// The instruction after the one at the PC. In a delay slot, that is the branch's target.
    pub next: u32,
    pub carry: bool,
}

impl Cpu {
    pub fn new(entry: u32) -> Self {
        let mut cpu = Self {
            registers: [0; _],
            pc: 0,
            next: 0,
            carry: false,
        };
        cpu.jump(entry & !3);
        cpu
    }

    #[inline(always)]
    pub fn jump(&mut self, address: u32) {
        (self.pc, self.next) = (address, address.wrapping_add(4));
    }

    /// Moves past the instruction at the PC.
    pub fn skip(&mut self) {
        self.jump(self.next);
    }

    /// r0 to r31.
    #[inline(always)]
    pub fn visible(&mut self) -> &mut [u32; 32] {
        &mut self.registers.as_chunks_mut().0[0]
    }
}

impl Index<u8> for Cpu {
    type Output = u32;

    #[inline(always)]
    fn index(&self, number: u8) -> &u32 {
        &self.registers[usize::from(number)]
    }
}

impl IndexMut<u8> for Cpu {
    #[inline(always)]
    fn index_mut(&mut self, number: u8) -> &mut u32 {
        &mut self.registers[usize::from(number)]
    }
}
