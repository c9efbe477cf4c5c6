//! Any integer instruction, run by the `m68k` crate with its FPU off.

use m68k::{AddressBus, CpuCore, CpuType, StepResult};

use super::cpu::{Cpu, Flags, SP};
use super::interpreter::Trap;
use crate::memory::{Fault, Memory, page_of};

/// The supervisor's stack pointer and vector base, in a page that no process can map. The crate
/// goes there to take an exception, and the bus refuses it.
const SUPERVISOR: u32 = 0xFFFF_0800;

pub const ADDRESS_ERROR: u8 = 3;
pub const ILLEGAL: u8 = 4;
pub const TRAP_0: u8 = 32;

/// Holds no state of the guest's between instructions.
pub struct Complete(Box<CpuCore>);

impl Complete {
    pub fn new(model: CpuType) -> Self {
        let mut core = Box::new(CpuCore::new());
        core.set_cpu_type(model);
        core.fpu_present = false;
        Self(core)
    }

    /// Runs the instruction at `address`, and returns the address of the next.
    #[inline(never)]
    pub fn step(&mut self, address: u32, cpu: &mut Cpu, memory: &mut Memory) -> Result<u32, Trap> {
        let core = &mut *self.0;
        core.set_sr_noint_nosp(cpu.flags.ccr().into());
        (core.dar, core.pc) = (*cpu.visible(), address);
        (core.sp, core.vbr) = ([SUPERVISOR; _], SUPERVISOR);
        let mut bus = Bus {
            memory,
            fault: None,
        };
        let result = core.step(&mut bus);
        let vector = match (result, core.last_exception_vector.take(), bus.fault) {
            (_, Some(vector), Some(fault)) if page_of(fault.address) == page_of(SUPERVISOR) => {
                core.dar[usize::from(SP)] = core.get_usp();
                Some(vector as u8)
            }
            (_, _, Some(fault)) => return Err(fault.into()),
            (StepResult::Ok { .. }, ..) => None,
            (StepResult::TrapInstruction { trap_num }, ..) => Some(TRAP_0 + trap_num),
            _ => return Err(Trap::Vector(ILLEGAL)),
        };
        (*cpu.visible(), cpu.flags) = (core.dar, Flags::from_ccr(core.get_ccr()));
        vector.map_or(Ok(core.pc), |vector| Err(Trap::Vector(vector)))
    }
}

/// After a fault it writes nothing and reads zeros, and the instruction's registers are dropped.
struct Bus<'a> {
    memory: &'a mut Memory,
    fault: Option<Fault>,
}

impl Bus<'_> {
    #[inline(always)]
    fn read<const N: usize>(&mut self, address: u32) -> [u8; N] {
        match self.memory.bytes(address, N as u32) {
            Ok(bytes) => bytes.as_chunks().0[0],
            Err(fault) => {
                self.fault.get_or_insert(fault);
                [0; N]
            }
        }
    }

    #[inline(always)]
    fn write<const N: usize>(&mut self, address: u32, bytes: [u8; N]) {
        if self.fault.is_none() {
            self.fault = self.memory.write(address, &bytes).err();
        }
    }
}

impl AddressBus for Bus<'_> {
    fn read_byte(&mut self, address: u32) -> u8 {
        u8::from_be_bytes(self.read(address))
    }

    fn read_word(&mut self, address: u32) -> u16 {
        u16::from_be_bytes(self.read(address))
    }

    fn read_long(&mut self, address: u32) -> u32 {
        u32::from_be_bytes(self.read(address))
    }

    fn write_byte(&mut self, address: u32, value: u8) {
        self.write(address, [value]);
    }

    fn write_word(&mut self, address: u32, value: u16) {
        self.write(address, value.to_be_bytes());
    }

    fn write_long(&mut self, address: u32, value: u32) {
        self.write(address, value.to_be_bytes());
    }
}
