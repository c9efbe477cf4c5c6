//! The steps of the integer unit.

use anyfpu_m88k::Op as Mnemonic;

use super::{Machine, Op, Trap};
use crate::threaded::{Flow, Port, Step};

/// What `cmp` writes, by equal, signed less and unsigned less in bits 0 to 2 of the index.
const COMPARISONS: [u32; 8] = {
    let (mut table, mut index) = ([0; 8], 0);
    while index < 8 {
        let (equal, less, lower) = (index & 1 != 0, index & 2 != 0, index & 4 != 0);
        // eq, gt, lt, hi and lo. The bit after each is its opposite.
        let relations = [equal, !(less | equal), less, !(lower | equal), lower];
        let mut relation = 0;
        while relation < relations.len() {
            table[index] |= (if relations[relation] { 4 } else { 8 }) << (2 * relation);
            relation += 1;
        }
        index += 1;
    }
    table
};

/// The result of an operation that cannot trap and ignores the carry.
#[inline(always)]
pub fn compute(mnemonic: Mnemonic, a: u32, b: u32) -> u32 {
    use Mnemonic::*;
    // For a bit field: its offset, and how many bits its width lacks of 32.
    let (offset, spare) = (b % 32, (b >> 5).wrapping_neg() % 32);
    let ones = u32::MAX >> spare;
    match mnemonic {
        And => a & b,
        AndC => a & !b,
        Or => a | b,
        OrC => a | !b,
        Xor => a ^ b,
        XorC => a ^ !b,
        Addu => a.wrapping_add(b),
        Subu => a.wrapping_sub(b),
        Cmp => {
            let less = a.cast_signed() < b.cast_signed();
            COMPARISONS[usize::from(a == b) | usize::from(less) << 1 | usize::from(a < b) << 2]
        }
        Clr => a & !(ones << offset),
        Set => a | ones << offset,
        Ext => (a.cast_signed() >> offset << spare >> spare).cast_unsigned(),
        Extu => a >> offset & ones,
        Mak => (a & ones) << offset,
        Rot => a.rotate_right(offset),
        Ff1 => b.checked_ilog2().unwrap_or(32),
        Ff0 => (!b).checked_ilog2().unwrap_or(32),
        _ => unreachable!(),
    }
}

/// `Mnemonic::ALL[MNEMONIC]`, which is one that [`compute`] has.
pub struct Compute<const MNEMONIC: u8, const IMMEDIATE: bool>;

impl<const MNEMONIC: u8, const IMMEDIATE: bool> Step<Machine> for Compute<MNEMONIC, IMMEDIATE> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let b = if IMMEDIATE { op.value } else { cpu[op.s2] };
        cpu[op.d] = compute(const { Mnemonic::ALL[MNEMONIC as usize] }, cpu[op.s1], b);
        Ok(Flow::Next)
    }
}

/// The bits of [`Sum`]'s `amount`.
pub mod sum {
    pub const READS_CARRY: u8 = 1;
    pub const WRITES_CARRY: u8 = 2;
    pub const TRAPS: u8 = 4;
}

/// An addition or a subtraction that may trap or use the carry.
pub struct Sum<const SUBTRACTS: bool>;

impl<const SUBTRACTS: bool> Step<Machine> for Sum<SUBTRACTS> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        let has = |option| op.amount & option != 0;
        let (a, b) = (cpu[op.s1], cpu[op.s2] | op.value);
        let b = if SUBTRACTS { !b } else { b };
        let (result, carry) = a.carrying_add(
            b,
            if has(sum::READS_CARRY) {
                cpu.carry
            } else {
                SUBTRACTS
            },
        );
        if has(sum::TRAPS) && ((a ^ result) & (b ^ result)).cast_signed() < 0 {
            return Err(Trap::Overflow);
        }
        if has(sum::WRITES_CARRY) {
            cpu.carry = carry;
        }
        cpu[op.d] = result;
        Ok(Flow::Next)
    }
}
