//! The steps that use an address. An index is shifted left by `amount`.

use super::{Machine, Op, Trap};
use crate::m88k::cpu::Cpu;
use crate::threaded::{Flow, Port, Step};

#[inline(always)]
fn address<const IMMEDIATE: bool>(cpu: &Cpu, op: &Op) -> u32 {
    let offset = if IMMEDIATE {
        op.value
    } else {
        cpu[op.s2].wrapping_shl(op.amount.into())
    };
    cpu[op.s1].wrapping_add(offset)
}

/// The address of an op that may have either kind of offset.
#[inline(always)]
fn any_address(cpu: &Cpu, op: &Op) -> u32 {
    address::<false>(cpu, op).wrapping_add(op.value)
}

/// The alignment that an access of `size` bytes needs, if `address` has it or the port will
/// decline. The chip wants a double on a multiple of 8, but OpenBSD completes one on a word.
#[inline(always)]
fn alignment<P: Port>(address: u32, size: usize) -> Result<u32, Trap> {
    let alignment = size.min(4) as u32;
    match P::CAREFUL && !address.is_multiple_of(alignment) {
        true => Err(Trap::Misaligned(address)),
        false => Ok(alignment),
    }
}

#[inline(always)]
fn from_bytes<const SIZE: usize>(bytes: &[u8]) -> u64 {
    match *bytes {
        [byte] => byte.into(),
        [high, low] => u16::from_be_bytes([high, low]).into(),
        _ if SIZE == 4 => u32::from_be_bytes(bytes.as_chunks().0[0]).into(),
        _ => u64::from_be_bytes(bytes.as_chunks().0[0]),
    }
}

/// `lda` with a scaled index.
pub struct Address;

impl Step<Machine> for Address {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        cpu[op.d] = address::<false>(cpu, op);
        Ok(Flow::Next)
    }
}

pub struct Load<const SIZE: usize, const SIGNED: bool, const IMMEDIATE: bool>;

impl<const SIZE: usize, const SIGNED: bool, const IMMEDIATE: bool> Step<Machine>
    for Load<SIZE, SIGNED, IMMEDIATE>
{
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(Machine { cpu, memory, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let address = address::<IMMEDIATE>(cpu, op);
        let bytes = P::bytes(memory, address, SIZE as u32, alignment::<P>(address, SIZE)?)?;
        let (value, spare) = (from_bytes::<SIZE>(bytes), 64 - 8 * SIZE);
        match SIZE {
            8 => (cpu[op.d], cpu[op.d2]) = ((value >> 32) as u32, value as u32),
            _ if SIGNED => cpu[op.d] = (value.cast_signed() << spare >> spare) as u32,
            _ => cpu[op.d] = value as u32,
        }
        Ok(Flow::Next)
    }
}

/// Its `d` and `d2` are sources, so r0 is itself.
pub struct Store<const SIZE: usize, const IMMEDIATE: bool>;

impl<const SIZE: usize, const IMMEDIATE: bool> Step<Machine> for Store<SIZE, IMMEDIATE> {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(Machine { cpu, memory, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let address = address::<IMMEDIATE>(cpu, op);
        let (first, second) = (cpu[op.d], cpu[op.d2]);
        let bytes = P::bytes_mut(memory, address, SIZE as u32, alignment::<P>(address, SIZE)?)?;
        match SIZE {
            1 => bytes[0] = first as u8,
            2 => bytes.copy_from_slice(&(first as u16).to_be_bytes()),
            4 => bytes.copy_from_slice(&first.to_be_bytes()),
            _ => bytes.copy_from_slice(&(u64::from(first) << 32 | u64::from(second)).to_be_bytes()),
        }
        Ok(Flow::Next)
    }
}

/// `xmem`
pub struct Exchange<const SIZE: usize>;

impl<const SIZE: usize> Step<Machine> for Exchange<SIZE> {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(Machine { cpu, memory, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (address, new) = (any_address(cpu, op), cpu[op.instruction.d() as u8]);
        let bytes = P::bytes_mut(memory, address, SIZE as u32, alignment::<P>(address, SIZE)?)?;
        cpu[op.d] = from_bytes::<SIZE>(bytes) as u32;
        bytes.copy_from_slice(&new.to_be_bytes()[4 - SIZE..]);
        Ok(Flow::Next)
    }
}

/// Enters the instruction that follows in the ledger, where its number is `next`.
pub struct Account;

impl Step<Machine> for Account {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, ledger, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        ledger
            .get_mut()
            .enter(op.next, op.address, any_address(cpu, op));
        Ok(Flow::Next)
    }
}
