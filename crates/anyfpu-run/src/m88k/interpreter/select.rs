//! Picks the step for an instruction that does not branch.

use anyfpu_m88k::{Field, Form, Instruction, Op as Mnemonic, Shape};

use super::Op;
use super::control::test;
use super::float::{CountedFloat, Float};
use super::integer::{Compute, Sum, compute, sum};
use super::trace::Translator;
use super::transfer::{Account, Address, Exchange, Load, Store};
use crate::Class;
use crate::m88k::ledger::class;
use crate::observer::Scrutiny;
use crate::threaded::{Raise, specialise};

/// An operation that [`compute`] has, with its immediate if it has one. `None` for any other.
pub fn as_computation(instruction: Instruction) -> Option<(Mnemonic, Option<u32>)> {
    use Mnemonic::*;
    let (mnemonic, value) = (instruction.op(), instruction.immediate());
    if instruction.reads_carry() || instruction.writes_carry() {
        return None;
    }
    let (mnemonic, value) = match (mnemonic, instruction.shape()) {
        (And, Shape::Immediate) => (And, value | 0xFFFF_0000),
        (AndU, _) => (And, value << 16 | 0xFFFF),
        (Mask, _) => (And, value),
        (MaskU, _) => (And, value << 16),
        (OrU, _) => (Or, value << 16),
        (XorU, _) => (Xor, value << 16),
        (Clr, Shape::BitField) => (And, compute(Clr, u32::MAX, value)),
        (Set, Shape::BitField) => (Or, compute(Set, 0, value)),
        (Lda | LdaB | LdaH | LdaD, Shape::Immediate | Shape::Register) => (Addu, value),
        (And | AndC | Or | OrC | Xor | XorC | Addu | Subu | Cmp, _) => (mnemonic, value),
        (Clr | Set | Ext | Extu | Mak | Rot | Ff1 | Ff0, _) => (mnemonic, value),
        _ => return None,
    };
    let has_register = matches!(instruction.shape(), Shape::Register | Shape::Unary);
    Some((mnemonic, (!has_register).then_some(value)))
}

impl Translator<'_> {
    /// Under an observer, enters the instruction in the ledger.
    pub(super) fn account(&mut self) {
        if self.machine.scrutiny != Scrutiny::None {
            let site = self
                .machine
                .ledger
                .borrow_mut()
                .site(self.address, self.instruction);
            self.push::<Account>().next = site;
        }
    }

    pub(super) fn select(&mut self) {
        use Mnemonic::*;
        let (instruction, mnemonic) = (self.instruction, self.instruction.op());
        if let Some((mnemonic, immediate)) = as_computation(instruction) {
            return self.computation(mnemonic, immediate);
        }
        let is_immediate = instruction.shape() == Shape::Immediate;
        match mnemonic {
            _ if instruction.accesses_user_space() => _ = self.push::<Raise>(),
            _ if mnemonic.accesses_memory() => {
                specialise!(IMMEDIATE: bool = is_immediate => self.transfer::<IMMEDIATE>())
            }
            _ if mnemonic.runs_in_fpu() && self.machine.has_fpu => self.float(),
            Lda | LdaB | LdaH | LdaD => _ = self.push::<Address>(),
            Add | Addu | Sub | Subu => {
                let op = specialise!(SUBTRACTS: bool = matches!(mnemonic, Sub | Subu) => self.push::<Sum<SUBTRACTS>>());
                op.amount = (u8::from(instruction.reads_carry()) * sum::READS_CARRY)
                    | (u8::from(instruction.writes_carry()) * sum::WRITES_CARRY)
                    | (u8::from(matches!(mnemonic, Add | Sub)) * sum::TRAPS);
            }
            // A user's trap to a lower vector is a violation, whatever its condition.
            Tb0 | Tb1 | Tcnd if instruction.get(Field::Vector) >= 128 => self.trap(),
            Tbnd => self.trap(),
            _ => _ = self.push::<Raise>(),
        }
    }

    fn computation(&mut self, mnemonic: Mnemonic, immediate: Option<u32>) {
        macro_rules! push {
            ($($mnemonic:ident)*, $immediate:literal) => {
                match mnemonic {
                    $(Mnemonic::$mnemonic => self.push::<Compute<{ Mnemonic::$mnemonic as u8 }, $immediate>>(),)*
                    _ => unreachable!(),
                }
            };
        }
        match immediate {
            Some(value) => push!(And Or Xor Addu Subu Cmp Ext Extu Mak Rot, true).value = value,
            None => {
                _ = push!(And AndC Or OrC Xor XorC Addu Subu Cmp Clr Set Ext Extu Mak Rot Ff1 Ff0, false)
            }
        }
    }

    fn transfer<const IMMEDIATE: bool>(&mut self) {
        use Mnemonic::*;
        let instruction = self.instruction;
        let op = match instruction.op() {
            XmemBu => self.push::<Exchange<1>>(),
            Xmem => self.push::<Exchange<4>>(),
            LdBu => self.push::<Load<1, false, IMMEDIATE>>(),
            LdB => self.push::<Load<1, true, IMMEDIATE>>(),
            LdHu => self.push::<Load<2, false, IMMEDIATE>>(),
            LdH => self.push::<Load<2, true, IMMEDIATE>>(),
            Ld => self.push::<Load<4, false, IMMEDIATE>>(),
            LdD => self.push::<Load<8, false, IMMEDIATE>>(),
            StB => self.push::<Store<1, IMMEDIATE>>(),
            StH => self.push::<Store<2, IMMEDIATE>>(),
            St => self.push::<Store<4, IMMEDIATE>>(),
            _ => self.push::<Store<8, IMMEDIATE>>(),
        };
        if instruction.op().is_store() {
            (op.d, op.d2) = (instruction.d() as u8, (instruction.d() as u8 + 1) % 32);
        }
    }

    fn float(&mut self) {
        const _: () = assert!(Form::COUNT == 51);
        match (self.machine.scrutiny, class(self.instruction.op())) {
            (Scrutiny::Trace, Class::FloatingPoint) => self.push::<Raise>(),
            (Scrutiny::Count, Class::FloatingPoint) => self.push::<CountedFloat>(),
            _ => specialise!(FORM: u8 = self.instruction.form().index(), [
                0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25
                26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50
            ] => self.push::<Float<FORM>>()),
        };
    }

    fn trap(&mut self) {
        self.test::<true>().amount = 1;
        self.push::<Raise>();
    }

    /// Appends the test of a conditional branch or trap.
    pub(super) fn test<const GUARDS: bool>(&mut self) -> &mut Op {
        use super::control::Test;
        use Mnemonic::*;
        let condition = self.instruction.get(Field::Condition) as u8;
        let op = match (self.instruction.op(), condition) {
            (Bb0 | Tb0, _) => self.push::<Test<{ test::BIT_CLEAR }, GUARDS>>(),
            (Bb1 | Tb1, _) => self.push::<Test<{ test::BIT_SET }, GUARDS>>(),
            (Tbnd, _) => self.push::<Test<{ test::OUT_OF_BOUNDS }, true>>(),
            (_, 2) => self.push::<Test<{ test::ZERO }, GUARDS>>(),
            (_, 13) => self.push::<Test<{ test::NONZERO }, GUARDS>>(),
            _ => self.push::<Test<{ test::MASK }, GUARDS>>(),
        };
        op.d = condition;
        op
    }
}
