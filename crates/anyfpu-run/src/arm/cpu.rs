//! The registers of an ARM in user mode.

use std::ops::{Index, IndexMut};

use super::instruction::Reg;

const USER_MODE: u32 = 0x10;

/// The CPSR's flags, apart, so that setting them takes no shifts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    pub n: bool,
    pub z: bool,
    pub c: bool,
    pub v: bool,
    /// Sticky saturation.
    pub q: bool,
}

impl Flags {
    #[inline(always)]
    pub fn pass(self, condition: u8) -> bool {
        let Self { n, z, c, v, .. } = self;
        let holds = match condition >> 1 {
            0 => z,
            1 => c,
            2 => n,
            3 => v,
            4 => c & !z,
            5 => n == v,
            6 => !z & (n == v),
            _ => true,
        };
        holds != (condition & 1 != 0)
    }

    #[inline(always)]
    pub fn set_nz(&mut self, result: u32) {
        self.n = (result as i32) < 0;
        self.z = result == 0;
    }

    #[inline(always)]
    pub fn set_nzcv(&mut self, cpsr: u32) {
        [self.n, self.z, self.c, self.v] = [31, 30, 29, 28].map(|bit| cpsr >> bit & 1 != 0);
    }

    pub fn set_cpsr(&mut self, cpsr: u32) {
        self.set_nzcv(cpsr);
        self.q = cpsr >> 27 & 1 != 0;
    }

    pub fn cpsr(self) -> u32 {
        let flags = [self.n, self.z, self.c, self.v, self.q];
        flags
            .into_iter()
            .fold(0, |bits, flag| bits << 1 | u32::from(flag))
            << 27
            | USER_MODE
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cpu {
    /// Outside the interpreter, r15 is the address of the next instruction. Inside, it is set
    /// only for the instructions that use it.
    pub regs: [u32; 16],
    pub flags: Flags,
}

impl Index<Reg> for Cpu {
    type Output = u32;

    #[inline(always)]
    fn index(&self, reg: Reg) -> &u32 {
        &self.regs[reg as usize]
    }
}

impl IndexMut<Reg> for Cpu {
    #[inline(always)]
    fn index_mut(&mut self, reg: Reg) -> &mut u32 {
        &mut self.regs[reg as usize]
    }
}
