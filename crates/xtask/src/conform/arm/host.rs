//! Just enough of an ARM to run FPU instructions on.

use std::convert::Infallible;

use anyfpu_arm::{fpa, vfp};

/// Registers, flags, and a memory that repeats through the whole address space.
#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub registers: [u32; 16],
    pub flags: u32,
    pub memory: Vec<u32>,
}

impl Arm {
    /// Whether the flags pass an instruction's `condition`.
    pub fn passes(&self, condition: u32) -> bool {
        let [n, z, c, v] = [31, 30, 29, 28].map(|bit| self.flags >> bit & 1 != 0);
        let even = [z, c, n, v, c && !z, n == v, !z && n == v, true];
        even[condition as usize / 2] != (condition % 2 == 1)
    }

    fn word(&mut self, address: u32) -> &mut u32 {
        let index = address as usize / 4 % self.memory.len();
        &mut self.memory[index]
    }
}

macro_rules! host {
    ($host:path { $($more:item)* }) => {
        impl $host for Arm {
            type Fault = Infallible;

            fn register(&self, number: usize) -> u32 {
                self.registers[number]
            }

            fn set_register(&mut self, number: usize, value: u32) {
                self.registers[number] = value;
            }

            fn set_flags(&mut self, nzcv: u32) {
                self.flags = nzcv;
            }

            fn read_word(&mut self, address: u32) -> Result<u32, Infallible> {
                Ok(*self.word(address))
            }

            fn write_word(&mut self, address: u32, word: u32) -> Result<(), Infallible> {
                *self.word(address) = word;
                Ok(())
            }

            $($more)*
        }
    };
}

host!(fpa::Host {});
host!(vfp::Host {
    fn flags(&self) -> u32 {
        self.flags
    }
});
