//! Steps that move core registers to and from memory.

use super::integer::{form, operand};
use super::{Machine, Op, Trap};
use crate::memory::Memory;
use crate::threaded::{Flow, Port, Step, bytes_from, word_from};
use anyfpu_arm_isa::{self as isa, Features, Indexing, TransferOp};

/// The addressing modes that transfers are specialised on.
pub mod mode {
    /// `[rn, #value]`
    pub const IMMEDIATE: u8 = 0;
    /// `[rn, #value]!`
    pub const IMMEDIATE_BEFORE: u8 = 1;
    /// `[rn], #value`
    pub const IMMEDIATE_AFTER: u8 = 2;
    /// `[rn, rm, lsl #amount]`
    pub const SCALED: u8 = 3;
    /// Any `shift` of `rm`, which `options[1]` subtracts. `value` is the indexing.
    pub const GENERAL: u8 = 4;
}

/// What a CPU does with an address that is not a multiple of the size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unaligned {
    /// Before ARMv6 the low bits are ignored, and a word load then rotates the addressed byte to
    /// the bottom. Old compilers rely on that to load halfwords.
    RoundsDown,
    /// The CPU takes single registers, and Linux makes pairs and lists work.
    Works,
    /// The larger microcontrollers take single registers.
    WorksForOne,
    Faults,
}

impl Unaligned {
    pub fn on(cpu: &isa::Cpu) -> Self {
        match (cpu.has(Features::M_PROFILE), cpu.has(Features::THUMB2)) {
            (true, true) => Self::WorksForOne,
            (true, false) => Self::Faults,
            _ if cpu.has(Features::V6) => Self::Works,
            _ => Self::RoundsDown,
        }
    }

    /// The rule for pairs and lists.
    #[inline(always)]
    fn for_many(self) -> Self {
        if self == Self::WorksForOne {
            Self::Faults
        } else {
            self
        }
    }

    /// The rule for swaps and the VFP.
    #[inline(always)]
    pub fn strict(self) -> Self {
        if self == Self::RoundsDown {
            self
        } else {
            Self::Faults
        }
    }

    /// The alignment to ask of the port. The fast one declines all that is not aligned.
    #[inline(always)]
    pub fn alignment<P: Port>(self, address: u32, size: u32) -> Result<u32, Trap> {
        match self {
            _ if !P::CAREFUL || address.is_multiple_of(size) => Ok(size),
            Self::RoundsDown => Ok(size),
            Self::Works | Self::WorksForOne => Ok(1),
            Self::Faults => Err(Trap::Unaligned(address)),
        }
    }
}

/// Loads one register's worth, or a pair's.
#[inline(always)]
fn load<P: Port>(
    memory: &Memory,
    rule: Unaligned,
    op: TransferOp,
    address: u32,
) -> Result<[u32; 2], Trap> {
    if op == TransferOp::Ldrd {
        return Ok(P::read_words(
            memory,
            address,
            rule.for_many().alignment::<P>(address, 4)?,
        )?);
    }
    let align = rule.alignment::<P>(address, op.size())?;
    let (bytes, big) = (
        P::bytes(memory, address, op.size(), align)?,
        P::is_big_endian(memory),
    );
    let half = || {
        let bytes = bytes.as_chunks().0[0];
        if big {
            u16::from_be_bytes(bytes)
        } else {
            u16::from_le_bytes(bytes)
        }
    };
    let value = match op {
        TransferOp::Ldrb => bytes[0].into(),
        TransferOp::Ldrsb => bytes[0] as i8 as u32,
        TransferOp::Ldrh => half().into(),
        TransferOp::Ldrsh => half() as i16 as u32,
        _ if P::CAREFUL => word_from(bytes.as_chunks().0[0], big).rotate_right(address % align * 8),
        _ => word_from(bytes.as_chunks().0[0], big),
    };
    Ok([value, 0])
}

/// Stores one register's worth, or a pair's.
#[inline(always)]
fn store<P: Port>(
    memory: &mut Memory,
    rule: Unaligned,
    op: TransferOp,
    address: u32,
    values: [u32; 2],
) -> Result<(), Trap> {
    if op == TransferOp::Strd {
        return Ok(P::write_words(
            memory,
            address,
            rule.for_many().alignment::<P>(address, 4)?,
            values,
        )?);
    }
    let (size, big) = (op.size(), P::is_big_endian(memory));
    let word = bytes_from(values[0], big);
    let low_bytes = if big {
        &word[4 - size as usize..]
    } else {
        &word[..size as usize]
    };
    P::bytes_mut(memory, address, size, rule.alignment::<P>(address, size)?)?
        .copy_from_slice(low_bytes);
    Ok(())
}

/// A load or store of one register, `rd`, or of the pair `rd` and `rs`.
pub struct Transfer<const OP: u8, const MODE: u8>;

impl<const OP: u8, const MODE: u8> Step<Machine> for Transfer<OP, MODE> {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(
        Machine {
            cpu,
            memory,
            unaligned,
            ..
        }: &mut Machine,
        op: &Op,
    ) -> Result<Flow, Trap> {
        let transfer = const { TransferOp::ALL[OP as usize] };
        let (offset, indexing) = match MODE {
            mode::IMMEDIATE => (op.value, Indexing::Offset),
            mode::IMMEDIATE_BEFORE => (op.value, Indexing::Before),
            mode::IMMEDIATE_AFTER => (op.value, Indexing::After),
            mode::SCALED => (cpu[op.rm].wrapping_shl(op.amount.into()), Indexing::Offset),
            _ => {
                let (offset, _) = operand::<{ form::SHIFTED }>(cpu, op);
                (
                    if op.options[1] {
                        offset.wrapping_neg()
                    } else {
                        offset
                    },
                    [Indexing::Offset, Indexing::Before, Indexing::After][op.value.min(2) as usize],
                )
            }
        };
        let indexed = cpu[op.rn].wrapping_add(offset);
        let address = if indexing == Indexing::After {
            cpu[op.rn]
        } else {
            indexed
        };
        let mut loaded = [0; 2];
        if transfer.is_load() {
            loaded = load::<P>(memory, *unaligned, transfer, address)?;
        } else {
            store::<P>(
                memory,
                *unaligned,
                transfer,
                address,
                [cpu[op.rd], cpu[op.rs]],
            )?;
        }
        if indexing != Indexing::Offset {
            cpu[op.rn] = indexed;
        }
        if transfer.is_load() {
            cpu[op.rd] = loaded[0];
        }
        if transfer == TransferOp::Ldrd {
            cpu[op.rs] = loaded[1];
        }
        Ok(Flow::Next)
    }
}

/// LDM or STM of the `amount` registers listed in the low half of `value`. Its top two bytes are
/// signed offsets from `rn`: to the lowest address, and to `rn`'s new value.
pub struct TransferMany<const LOAD: bool>;

impl<const LOAD: bool> Step<Machine> for TransferMany<LOAD> {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(
        Machine {
            cpu,
            memory,
            unaligned,
            ..
        }: &mut Machine,
        op: &Op,
    ) -> Result<Flow, Trap> {
        let [_, _, to_lowest, to_new_base] = op.value.to_le_bytes();
        let [lowest, new_base] =
            [to_lowest, to_new_base].map(|offset| cpu[op.rn].wrapping_add(offset as i8 as u32));
        let (len, big) = (4 * u32::from(op.amount), P::is_big_endian(memory));
        let align = unaligned.for_many().alignment::<P>(lowest, 4)?;
        let mut list = op.value;
        let mut next_register = || {
            let number = list.trailing_zeros();
            list &= list.wrapping_sub(1);
            number as usize % 16
        };
        if LOAD {
            let (slots, _) = P::bytes(memory, lowest, len, align)?.as_chunks();
            cpu[op.rn] = new_base;
            for &slot in slots {
                cpu.regs[next_register()] = word_from(slot, big);
            }
        } else {
            for slot in P::bytes_mut(memory, lowest, len, align)?.as_chunks_mut().0 {
                *slot = bytes_from(cpu.regs[next_register()], big);
            }
            cpu[op.rn] = new_base;
        }
        Ok(Flow::Next)
    }
}

/// SWP, or with `options[0]` SWPB.
pub struct Swap;

impl Step<Machine> for Swap {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(
        Machine {
            cpu,
            memory,
            unaligned,
            ..
        }: &mut Machine,
        op: &Op,
    ) -> Result<Flow, Trap> {
        let (read, write) = if op.options[0] {
            (TransferOp::Ldrb, TransferOp::Strb)
        } else {
            (TransferOp::Ldr, TransferOp::Str)
        };
        let rule = unaligned.strict();
        let [old, _] = load::<P>(memory, rule, read, cpu[op.rn])?;
        store::<P>(memory, rule, write, cpu[op.rn], [cpu[op.rm], 0])?;
        cpu[op.rd] = old;
        Ok(Flow::Next)
    }
}

/// The exclusive, if `options[0]`, or merely ordered transfer `TransferOp::ALL[amount]` of `rd` and
/// `rs`, at `rn + value`. A store's status goes to `rm`.
pub struct Synchronised;

impl Step<Machine> for Synchronised {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(Machine { cpu, memory, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let (transfer, [exclusive, _]) = (TransferOp::ALL[usize::from(op.amount)], op.options);
        let address = cpu[op.rn].wrapping_add(op.value);
        if !address.is_multiple_of(transfer.size()) {
            return Err(Trap::Unaligned(address));
        }
        if transfer.is_load() {
            // One register is both `rd` and `rs`.
            [cpu[op.rs], cpu[op.rd]] = {
                let [first, second] = load::<P>(memory, Unaligned::Faults, transfer, address)?;
                [second, first]
            };
            if exclusive {
                cpu.exclusive = Some(address);
            }
            return Ok(Flow::Next);
        }
        let succeeds = !exclusive || cpu.exclusive == Some(address);
        if succeeds {
            store::<P>(
                memory,
                Unaligned::Faults,
                transfer,
                address,
                [cpu[op.rd], cpu[op.rs]],
            )?;
        }
        if exclusive {
            (cpu.exclusive, cpu[op.rm]) = (None, u32::from(!succeeds));
        }
        Ok(Flow::Next)
    }
}

pub struct ClearExclusive;

impl Step<Machine> for ClearExclusive {
    #[inline(always)]
    fn run<P: Port>(machine: &mut Machine, _: &Op) -> Result<Flow, Trap> {
        machine.cpu.exclusive = None;
        Ok(Flow::Next)
    }
}

/// TBB or TBH: goes to `value` plus twice entry `rm` of the table at `rn`.
pub struct TableBranch<const HALFWORDS: bool>;

impl<const HALFWORDS: bool> Step<Machine> for TableBranch<HALFWORDS> {
    const USES_MEMORY: bool = true;

    #[inline(always)]
    fn run<P: Port>(
        Machine {
            cpu,
            memory,
            unaligned,
            ..
        }: &mut Machine,
        op: &Op,
    ) -> Result<Flow, Trap> {
        let entry = if HALFWORDS {
            TransferOp::Ldrh
        } else {
            TransferOp::Ldrb
        };
        let address = cpu[op.rn].wrapping_add(cpu[op.rm].wrapping_mul(entry.size()));
        let [offset, _] = load::<P>(memory, *unaligned, entry, address)?;
        Ok(Flow::Jump(op.value.wrapping_add(2 * offset)))
    }
}
