//! Turns guest code into traces of ops.
//!
//! A trace has one entry and many exits. It runs on past conditional branches, and through
//! unconditional branches and calls, which then cost nothing. Conditions and uses of r15 become
//! ops of their own, so that no other op tests for them.

use std::any::TypeId;
use std::cell::Cell;
use std::sync::LazyLock;

use anyfpu_arm::fpa::{self, Form};
use object::Endian;

use super::cache::UNLINKED;
use super::float::{CountedFloat, Float};
use super::fuse::fuse;
use super::integer::{
    Alu, Constant, CountLeadingZeros, Multiply, Predicated, ReadStatus, Saturate, Test, WriteFlags,
    form,
};
use super::port::Fast;
use super::thread::{Branch, Count, Guard, Jump, Raise, Step, Then, handler, ran_off_the_end};
use super::transfer::{Swap, Transfer, TransferMany, mode};
use super::{Cache, Handler, Machine, Op, Scrutiny};
use crate::arm::decode::decode;
use crate::arm::instruction::{
    ALWAYS, AluOp, Indexing, Instruction, Operand, Operation, Reg, Shift, TransferOp,
};
use crate::memory::{Fault, page_of};
use crate::observer::Class;

/// Longer traces save few dispatches, and translate more code that never runs.
const MAX_INSTRUCTIONS: usize = 96;

/// Fills [`Op::float`] in integer ops. An `Option` would cost every FPA op a test.
static UNUSED_FLOAT: LazyLock<fpa::Instruction> = LazyLock::new(|| {
    fpa::Model::default()
        .decode(0xee00_0100)
        .expect("this is ADFS")
});

/// Evaluates `$body` with the run-time `$value` as the constant `$name`.
macro_rules! specialise {
    ($name:ident: bool = $value:expr => $body:expr) => {
        specialise!($name: bool = $value, [false true] => $body)
    };
    ($name:ident: $type:ty = $value:expr, [$($case:literal)*] => $body:expr) => {
        match $value as $type {
            $($case => {
                const $name: $type = $case;
                $body
            })*
            #[allow(unreachable_patterns)]
            _ => unreachable!(),
        }
    };
}

/// Appends the trace that starts at `address` to the cache's ops.
pub fn translate(address: u32, machine: &mut Machine, cache: &mut Cache) -> Result<(), Fault> {
    machine.fetch(address)?;
    let start = cache.ops.len();
    let mut trace = Trace {
        machine,
        cache,
        steps: Vec::new(),
        address,
    };
    let mut seen = Vec::new();
    let mut has_branched = false;
    loop {
        let address = trace.address;
        let is_translated =
            seen.contains(&address) || has_branched && trace.cache.starts.contains_key(&address);
        let word = match trace.machine.fetch(address) {
            Ok(word) if !is_translated && seen.len() < MAX_INSTRUCTIONS => word,
            // A fetch that fails is a fault only if the guest gets that far.
            _ => {
                trace.push::<Branch<ALWAYS>>().value = address;
                break;
            }
        };
        seen.push(address);
        trace.machine.memory.watch_code(address);
        let Some(next) = trace.instruction(decode(word, address)) else {
            break;
        };
        has_branched = next != address.wrapping_add(4);
        trace.address = next;
    }
    trace.push_handler(ran_off_the_end, TypeId::of::<()>());
    if trace.machine.memory.endian.is_little_endian() {
        fuse(&mut trace.cache.ops[start..], &trace.steps);
    }
    Ok(())
}

struct Trace<'a> {
    machine: &'a mut Machine,
    cache: &'a mut Cache,
    /// The type of each op's step.
    steps: Vec<TypeId>,
    /// The address of the instruction being translated.
    address: u32,
}

impl Trace<'_> {
    fn push_handler(&mut self, run: Handler, step: TypeId) -> &mut Op {
        self.steps.push(step);
        let cost = self.steps.len() as u16;
        self.cache.ops.push_mut(Op {
            run,
            address: self.address,
            value: 0,
            link: Cell::new(UNLINKED),
            rd: Reg::R0,
            rn: Reg::R0,
            rm: Reg::R0,
            rs: Reg::R0,
            shift: Shift::Lsl,
            amount: 0,
            indexing: Indexing::Offset,
            options: [false; 2],
            cost,
            float: *UNUSED_FLOAT,
        })
    }

    /// Appends an op, for the caller to fill in.
    #[inline(always)]
    fn push<S: Step>(&mut self) -> &mut Op {
        self.push_handler(
            if const { S::USES_MEMORY } && self.machine.memory.endian.is_big_endian() {
                handler::<Then<S>, Fast<true>>
            } else {
                handler::<Then<S>, Fast<false>>
            },
            TypeId::of::<S>(),
        )
    }

    fn constant(&mut self, rd: Reg, value: u32) {
        let op = self.push::<Constant>();
        (op.rd, op.value) = (rd, value);
    }

    /// Sets r15 to what the instruction would read from it.
    fn prepare_pc(&mut self, is_read: bool) {
        if is_read {
            self.constant(Reg::Pc, self.address.wrapping_add(8));
        }
    }

    /// Jumps to the address in `rm`. Where it `interworks`, bit 0 selects Thumb state.
    fn jump(&mut self, rm: Reg, interworks: bool) {
        let op = self.push::<Jump>();
        (op.rm, op.value) = (rm, if interworks { !2 } else { !3 });
    }

    fn count(&mut self, operation: Operation) {
        if self.machine.scrutiny == Scrutiny::None {
            return;
        }
        let class = match operation {
            Operation::Multiply { .. } => Class::Multiply,
            Operation::Transfer { .. }
            | Operation::TransferMany { .. }
            | Operation::Swap { .. } => Class::Transfer,
            Operation::Branch { .. } | Operation::BranchExchange { .. } => Class::Branch,
            Operation::SystemCall(_) => Class::SystemCall,
            // Those that the FPU takes are counted as they complete.
            Operation::Coprocessor(_) | Operation::Breakpoint | Operation::Undefined => return,
            _ => Class::Arithmetic,
        };
        self.push::<Count>().amount = class as u8;
    }

    /// Translates one instruction. Returns the address of the next, unless the trace ends here.
    fn instruction(
        &mut self,
        Instruction {
            word,
            condition,
            operation,
        }: Instruction,
    ) -> Option<u32> {
        if condition == ALWAYS {
            self.count(operation);
            return self.operation(word, operation);
        }
        if let Operation::Branch {
            link: false,
            target,
        } = operation
        {
            self.count(operation);
            specialise!(C: u8 = condition, [0 1 2 3 4 5 6 7 8 9 10 11 12 13] => self.push::<Branch<C>>()).value = target;
        } else if let Operation::Alu {
            op: alu,
            set_flags: false,
            rd,
            rn,
            operand,
        } = operation
            && self.machine.scrutiny == Scrutiny::None
            && !(rd == Reg::Pc || rn == Reg::Pc || reads_pc(operand))
        {
            specialise!(C: u8 = condition, [0 1 2 3 4 5 6 7 8 9 10 11 12 13] => self.push::<Test<C>>());
            let op = specialise!(FORM: u8 = form_of(operand), [0 1 2 3 4 5 6 7] =>
                specialise!(OP: u8 = alu, [0 1 2 3 4 5 6 7 12 13 14 15] => self.push::<Predicated<Alu<OP, false, FORM>>>()));
            (op.rd, op.rn) = (rd, rn);
            op.set_operand(operand);
        } else {
            let guard = self.cache.ops.len();
            specialise!(C: u8 = condition, [0 1 2 3 4 5 6 7 8 9 10 11 12 13] => self.push::<Guard<C>>());
            self.count(operation);
            if let Some(target) = self
                .operation(word, operation)
                .filter(|&next| next != self.next_address())
            {
                self.push::<Branch<ALWAYS>>().value = target;
            }
            self.cache.ops[guard].amount = (self.cache.ops.len() - guard - 1) as u8;
        }
        Some(self.next_address())
    }

    fn next_address(&self) -> u32 {
        self.address.wrapping_add(4)
    }

    /// As [`instruction`](Self::instruction), with the condition taken care of.
    fn operation(&mut self, word: u32, operation: Operation) -> Option<u32> {
        match operation {
            Operation::Alu {
                op: AluOp::Mov,
                rd: Reg::Pc,
                operand: Operand::Shifted { rm, amount: 0, .. },
                ..
            } if rm != Reg::Pc => {
                self.jump(rm, false);
                return None;
            }
            Operation::Alu {
                op,
                set_flags,
                rd,
                rn,
                operand,
            } => {
                self.prepare_pc(op.reads_rn() && rn == Reg::Pc || reads_pc(operand));
                self.alu(op, set_flags, rd, rn, operand);
                if op.has_result() && rd == Reg::Pc {
                    self.jump(Reg::Pc, false);
                    return None;
                }
            }
            Operation::Multiply {
                op,
                set_flags,
                rd,
                rn,
                rm,
                rs,
                top_of_rm,
                top_of_rs,
            } => {
                let op = if set_flags {
                    specialise!(OP: u8 = op, [0 1 2 3 4 5] => self.push::<Multiply<OP, true>>())
                } else {
                    specialise!(OP: u8 = op, [0 1 2 3 4 5 6 7 8 9 10] => self.push::<Multiply<OP, false>>())
                };
                (op.rd, op.rn, op.rm, op.rs, op.options) = (rd, rn, rm, rs, [top_of_rm, top_of_rs]);
            }
            Operation::Saturate {
                subtract,
                double,
                rd,
                rm,
                rn,
            } => {
                let op = self.push::<Saturate>();
                (op.rd, op.rm, op.rn, op.options) = (rd, rm, rn, [subtract, double]);
            }
            Operation::CountLeadingZeros { rd, rm } => {
                let op = self.push::<CountLeadingZeros>();
                (op.rd, op.rm) = (rd, rm);
            }
            Operation::ReadStatus { rd } => self.push::<ReadStatus>().rd = rd,
            Operation::WriteFlags(operand) => {
                specialise!(FORM: u8 = form_of(operand), [0 1] => self.push::<WriteFlags<FORM>>())
                    .set_operand(operand);
            }
            Operation::Transfer {
                op,
                rd,
                rn,
                offset,
                subtract,
                indexing,
            } => {
                self.transfer(op, rd, rn, offset, subtract, indexing);
                if op.is_load() && rd == Reg::Pc {
                    self.jump(Reg::Pc, true);
                    return None;
                }
            }
            Operation::TransferMany {
                load,
                rn,
                list,
                before,
                up,
                write_back,
            } => {
                let has_pc = list >> 15 != 0;
                self.prepare_pc(has_pc && !load);
                let count = list.count_ones() as i8;
                let step = if up { 4 * count } else { -4 * count };
                let to_lowest = step.min(0) + if before == up { 4 } else { 0 };
                let to_new_base = if write_back { step } else { 0 };
                let [low, high] = list.to_le_bytes();
                let op = specialise!(LOAD: bool = load => self.push::<TransferMany<LOAD>>());
                (op.rn, op.amount) = (rn, count as u8);
                op.value = u32::from_le_bytes([low, high, to_lowest as u8, to_new_base as u8]);
                if has_pc && load {
                    self.jump(Reg::Pc, true);
                    return None;
                }
            }
            Operation::Swap { byte, rd, rm, rn } => {
                let op = self.push::<Swap>();
                (op.rd, op.rm, op.rn, op.options[0]) = (rd, rm, rn, byte);
            }
            Operation::Branch { link, target } => {
                if link {
                    self.constant(Reg::Lr, self.next_address());
                }
                if target & 1 == 0 {
                    return Some(target);
                }
                self.push::<Branch<ALWAYS>>().value = target;
                return None;
            }
            Operation::BranchExchange { link, mut rm } => {
                self.prepare_pc(rm == Reg::Pc);
                if link && rm == Reg::Lr {
                    let return_address = Operand::Shifted {
                        rm,
                        shift: Shift::Lsl,
                        amount: 0,
                    };
                    self.alu(AluOp::Mov, false, Reg::Pc, Reg::R0, return_address);
                    rm = Reg::Pc;
                }
                if link {
                    self.constant(Reg::Lr, self.next_address());
                }
                self.jump(rm, true);
                return None;
            }
            Operation::NoEffect => {}
            Operation::Coprocessor(_) if self.float(word) => {}
            Operation::Coprocessor(_)
            | Operation::SystemCall(_)
            | Operation::Breakpoint
            | Operation::Undefined => {
                self.push::<Raise>();
                return None;
            }
        }
        Some(self.next_address())
    }

    fn alu(&mut self, alu: AluOp, set_flags: bool, rd: Reg, rn: Reg, operand: Operand) {
        let op = specialise!(FORM: u8 = form_of(operand), [0 1 2 3 4 5 6 7] => if set_flags {
            specialise!(OP: u8 = alu, [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => self.push::<Alu<OP, true, FORM>>())
        } else {
            specialise!(OP: u8 = alu, [0 1 2 3 4 5 6 7 12 13 14 15] => self.push::<Alu<OP, false, FORM>>())
        });
        (op.rd, op.rn) = (rd, rn);
        op.set_operand(operand);
    }

    fn transfer(
        &mut self,
        transfer: TransferOp,
        rd: Reg,
        rn: Reg,
        mut offset: Operand,
        subtract: bool,
        indexing: Indexing,
    ) {
        if let Operand::Immediate { value, .. } = &mut offset {
            *value = if subtract {
                value.wrapping_neg()
            } else {
                *value
            };
            if (transfer, rn) == (TransferOp::Ldr, Reg::Pc)
                && let Some(literal) =
                    self.literal(self.address.wrapping_add(8).wrapping_add(*value))
            {
                return self.constant(rd, literal);
            }
        }
        self.prepare_pc(rn == Reg::Pc || reads_pc(offset) || rd == Reg::Pc && !transfer.is_load());
        let mode = match (offset, indexing) {
            (Operand::Immediate { .. }, Indexing::Offset) => mode::IMMEDIATE,
            (Operand::Immediate { .. }, Indexing::Before) => mode::IMMEDIATE_BEFORE,
            (Operand::Immediate { .. }, Indexing::After) => mode::IMMEDIATE_AFTER,
            (
                Operand::Shifted {
                    shift: Shift::Lsl, ..
                },
                Indexing::Offset,
            ) if !subtract => mode::SCALED,
            _ => mode::GENERAL,
        };
        let op = specialise!(MODE: u8 = mode, [0 1 2 3 4] =>
            specialise!(OP: u8 = transfer, [0 1 2 3 4 5 6 7 8 9] => self.push::<Transfer<OP, MODE>>()));
        op.set_operand(offset);
        (op.rd, op.rn, op.indexing, op.options[1]) = (rd, rn, indexing, subtract);
    }

    /// The word at `address`, if it is a constant. It is then watched like code.
    fn literal(&mut self, address: u32) -> Option<u32> {
        let memory = &mut self.machine.memory;
        if !address.is_multiple_of(4) || memory.protection(page_of(address))?.is_writable() {
            return None;
        }
        let [word] = memory.read_words(address).ok()?;
        memory.watch_code(address);
        Some(word)
    }

    /// Binds an instruction straight to the FPU, which saves a trap each time it runs. Returns
    /// false if it must trap.
    fn float(&mut self, word: u32) -> bool {
        let fpu = self
            .machine
            .fpu
            .as_ref()
            .filter(|_| self.machine.scrutiny != Scrutiny::Trace);
        let Some(instruction) = fpu.and_then(|fpu| fpu.model().decode(word)) else {
            return false;
        };
        if self.machine.scrutiny == Scrutiny::Count {
            self.push::<CountedFloat>().float = instruction;
            return true;
        }
        const { assert!(Form::COUNT <= 48) };
        let op = specialise!(FORM: u8 = instruction.form(), [
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23
            24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47
        ] => self.push::<Float<FORM>>());
        op.float = instruction;
        true
    }
}

impl Op {
    fn set_operand(&mut self, operand: Operand) {
        match operand {
            Operand::Immediate { value, rotated } => {
                (self.value, self.options[0]) = (value, rotated)
            }
            Operand::Shifted { rm, shift, amount } => {
                (self.rm, self.shift, self.amount) = (rm, shift, amount)
            }
            Operand::ShiftedByRegister { rm, shift, rs } => {
                (self.rm, self.shift, self.rs) = (rm, shift, rs)
            }
        }
    }
}

fn form_of(operand: Operand) -> u8 {
    match operand {
        Operand::Immediate { .. } => form::IMMEDIATE,
        Operand::Shifted { amount: 0, .. } => form::REGISTER,
        Operand::Shifted {
            shift: Shift::Lsl, ..
        } => form::LSL,
        Operand::Shifted {
            shift: Shift::Lsr,
            amount: ..32,
            ..
        } => form::LSR,
        Operand::Shifted { .. } => form::SHIFTED,
        Operand::ShiftedByRegister {
            shift: Shift::Lsl, ..
        } => form::LSL_BY_REGISTER,
        Operand::ShiftedByRegister {
            shift: Shift::Lsr, ..
        } => form::LSR_BY_REGISTER,
        Operand::ShiftedByRegister { .. } => form::SHIFTED_BY_REGISTER,
    }
}

fn reads_pc(operand: Operand) -> bool {
    match operand {
        Operand::Immediate { .. } => false,
        Operand::Shifted { rm, .. } => rm == Reg::Pc,
        Operand::ShiftedByRegister { rm, rs, .. } => rm == Reg::Pc || rs == Reg::Pc,
    }
}
