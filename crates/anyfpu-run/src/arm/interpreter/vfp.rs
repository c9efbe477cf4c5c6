//! The VFP model, driven through its public interface.

use std::marker::PhantomData;

use anyfpu_arm::vfp::{self, Report};

use super::transfer::Unaligned;
use super::{Machine, Op, Trap};
use crate::arm::cpu::Cpu;
use crate::memory::Memory;
use crate::threaded::{Careful, Flow, Port, Step};

/// The ARM as the FPU sees it.
struct Host<'a, P> {
    cpu: &'a mut Cpu,
    memory: &'a mut Memory,
    unaligned: Unaligned,
    /// The address of the instruction, with bit 0 set in Thumb state.
    address: u32,
    port: PhantomData<P>,
}

impl<P: Port> Host<'_, P> {
    #[inline(always)]
    fn read<const N: usize>(&self, address: u32) -> Result<[u32; N], Trap> {
        let align = self.unaligned.strict().alignment::<P>(address, 4)?;
        Ok(P::read_words(self.memory, address, align)?)
    }

    #[inline(always)]
    fn write<const N: usize>(&mut self, address: u32, words: [u32; N]) -> Result<(), Trap> {
        let align = self.unaligned.strict().alignment::<P>(address, 4)?;
        Ok(P::write_words(self.memory, address, align, words)?)
    }

    /// Puts a double's halves, given low first, in memory's order, or the reverse.
    #[inline(always)]
    fn in_order(&self, [first, second]: [u32; 2]) -> [u32; 2] {
        if P::is_big_endian(self.memory) {
            [second, first]
        } else {
            [first, second]
        }
    }
}

impl<P: Port> vfp::Host for Host<'_, P> {
    type Fault = Trap;

    #[inline(always)]
    fn register(&self, number: usize) -> u32 {
        match number {
            15 => self
                .address
                .wrapping_add(if self.address & 1 == 0 { 8 } else { 3 }),
            _ => self.cpu.regs[number % 16],
        }
    }

    #[inline(always)]
    fn set_register(&mut self, number: usize, value: u32) {
        self.cpu.regs[number % 16] = value;
    }

    #[inline(always)]
    fn flags(&self) -> u32 {
        self.cpu.flags.bits()
    }

    #[inline(always)]
    fn set_flags(&mut self, nzcv: u32) {
        self.cpu.flags.set_nzcv(nzcv);
    }

    #[inline(always)]
    fn read_word(&mut self, address: u32) -> Result<u32, Trap> {
        self.read(address).map(|[word]| word)
    }

    #[inline(always)]
    fn write_word(&mut self, address: u32, word: u32) -> Result<(), Trap> {
        self.write(address, [word])
    }

    #[inline(always)]
    fn read_double(&mut self, address: u32) -> Result<u64, Trap> {
        let [low, high] = self.in_order(self.read(address)?);
        Ok(u64::from(high) << 32 | u64::from(low))
    }

    #[inline(always)]
    fn write_double(&mut self, address: u32, bits: u64) -> Result<(), Trap> {
        self.write(address, self.in_order([bits as u32, (bits >> 32) as u32]))
    }
}

impl Machine {
    /// The FPU, and the rest as it looks to the instruction at `address`.
    #[inline(always)]
    fn vfp_and_host<P>(&mut self, address: u32) -> Result<(&mut vfp::Vfp, Host<'_, P>), Trap> {
        let Self {
            cpu,
            memory,
            vfp,
            unaligned,
            ..
        } = self;
        let host = Host {
            cpu,
            memory,
            unaligned: *unaligned,
            address,
            port: PhantomData,
        };
        Ok((vfp.as_mut().ok_or(Trap::Instruction)?, host))
    }

    /// Runs the VFP instruction at `address`, and reports what it did. Leaves r15 alone.
    pub fn execute_vfp(
        &mut self,
        instruction: vfp::Instruction,
        address: u32,
    ) -> Result<Report, Trap> {
        self.in_data_order(|machine| {
            let (fpu, mut host) = machine.vfp_and_host::<Careful>(address)?;
            fpu.execute_traced(instruction, &mut host)
        })
    }
}

/// Any VFP instruction. One that may trap is left to the kernel.
pub struct Vfp;

impl Step<Machine> for Vfp {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (fpu, mut host) = machine.vfp_and_host::<P>(op.address)?;
        let is_done = if P::CAREFUL {
            fpu.fpscr() & vfp::fpscr::TRAPS == 0
                && fpu.execute_general(op.vfp, &mut host)? == vfp::Outcome::Done
        } else {
            fpu.execute_fast(op.vfp.form(), op.vfp, &mut host)?
        };
        is_done.then_some(Flow::Next).ok_or(Trap::Instruction)
    }
}
