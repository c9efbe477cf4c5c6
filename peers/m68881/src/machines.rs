//! The two FPUs, each with the least CPU that it needs.

use anyfpu_core::F80M;
use anyfpu_m68k::{Fpu, Host, Reg};
use m68k::fpu::FloatX80;
use m68k::{AddressBus, CpuCore, CpuType};

const A0: usize = 8;
/// Where the operands start. The instruction is at 0.
const OPERANDS: u32 = 16;

/// Memory with one instruction, and then operands 12 bytes apart.
#[derive(Clone)]
pub struct Ram(Vec<u8>);

impl Ram {
    pub fn new(words: [u16; 2], operands: &[u8]) -> Self {
        let mut bytes = words.map(u16::to_be_bytes).concat();
        bytes.resize(OPERANDS as usize, 0);
        Self([&bytes, operands].concat())
    }

    #[inline(always)]
    fn cell<const N: usize>(&mut self, address: u32) -> &mut [u8; N] {
        self.0[address as usize..]
            .first_chunk_mut()
            .expect("an address in memory")
    }
}

pub struct Cpu {
    registers: [u32; 16],
    ram: Ram,
}

impl Host for Cpu {
    type Fault = ();

    fn register(&self, number: usize) -> u32 {
        self.registers[number]
    }

    fn set_register(&mut self, number: usize, value: u32) {
        self.registers[number] = value;
    }

    fn pc(&self) -> u32 {
        0
    }

    fn read<const N: usize>(&mut self, address: u32) -> Result<[u8; N], ()> {
        Ok(*self.ram.cell(address))
    }

    fn write<const N: usize>(&mut self, address: u32, bytes: [u8; N]) -> Result<(), ()> {
        *self.ram.cell(address) = bytes;
        Ok(())
    }
}

/// Runs `step` on each pair of FP0 and FP1, and gives FP0 to `results`.
#[inline(never)]
pub fn ours(
    ram: Ram,
    pairs: &[[F80M; 2]],
    results: &mut [F80M],
    step: impl Fn(&mut Fpu, &mut Cpu),
) {
    let (mut fpu, [fp0, fp1, ..]) = (Fpu::default(), Reg::ALL);
    let mut cpu = Cpu {
        registers: [0; 16],
        ram,
    };
    cpu.registers[A0] = OPERANDS;
    for (&[y, x], result) in pairs.iter().zip(results) {
        fpu.set_register(fp0, y);
        fpu.set_register(fp1, x);
        step(std::hint::black_box(&mut fpu), &mut cpu);
        let y = fpu.register(fp0);
        *result = F80M::new(y.sign_exp, y.sig);
        cpu.registers[A0] += 12;
    }
}

impl AddressBus for Ram {
    fn read_byte(&mut self, address: u32) -> u8 {
        u8::from_be_bytes(*self.cell(address))
    }

    fn read_word(&mut self, address: u32) -> u16 {
        u16::from_be_bytes(*self.cell(address))
    }

    fn read_long(&mut self, address: u32) -> u32 {
        u32::from_be_bytes(*self.cell(address))
    }

    fn write_byte(&mut self, address: u32, value: u8) {
        *self.cell(address) = value.to_be_bytes();
    }

    fn write_word(&mut self, address: u32, value: u16) {
        *self.cell(address) = value.to_be_bytes();
    }

    fn write_long(&mut self, address: u32, value: u32) {
        *self.cell(address) = value.to_be_bytes();
    }
}

pub fn their_cpu() -> CpuCore {
    let mut cpu = CpuCore::new();
    cpu.set_cpu_type(CpuType::M68020);
    cpu.fpu_present = true;
    cpu
}

/// The same through the `m68k` crate's entry point for an FPU instruction, without its CPU's loop.
#[inline(never)]
pub fn theirs(cpu: &mut CpuCore, mut ram: Ram, pairs: &[[F80M; 2]], results: &mut [F80M]) {
    let first = ram.read_word(0);
    cpu.dar[A0] = OPERANDS;
    for (pair, result) in pairs.iter().zip(results) {
        [cpu.fpr[0], cpu.fpr[1]] = pair.map(|x| FloatX80 {
            mantissa: x.sig,
            sign_exp: x.sign_exp,
        });
        cpu.pc = 2;
        cpu.exec_fpu_op0(&mut ram, first);
        *result = F80M::new(cpu.fpr[0].sign_exp, cpu.fpr[0].mantissa);
        cpu.dar[A0] += 12;
    }
}
