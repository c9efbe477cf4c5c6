//! Finds a trace in the guest's code. This knows nothing of ops, so any back end can use it.
//!
//! A trace has one entry and many exits. It runs on past conditional branches, and through
//! unconditional branches, calls and the returns from those calls.

use anyfpu_arm_isa::{ALWAYS, AluOp, IfThen, Instruction, Operand, Operation, Reg, Shift};

use super::Machine;
use crate::memory::Fault;

/// Longer traces save few dispatches, and translate more code that never runs.
const MAX_INSTRUCTIONS: usize = 96;

/// An instruction in a trace.
pub struct Link {
    /// What the CPU cannot run has become [`Operation::Undefined`], for the kernel to explain.
    pub instruction: Instruction,
    /// For a return, the address where the trace goes on if that is where it returns to.
    pub expected: Option<u32>,
}

pub enum End {
    /// The last instruction never goes on to another.
    Closed,
    /// The code goes on at this address, outside any IT block.
    Open(u32),
    /// The next instruction cannot be fetched, which is a fault only if the guest gets that far.
    Unfetchable(u32, IfThen),
}

/// The trace that starts at `address`. It stops rather than branch to where `is_translated` holds.
pub fn find(
    machine: &Machine,
    mut address: u32,
    mut if_then: IfThen,
    is_translated: impl Fn(u32) -> bool,
) -> Result<(Vec<Link>, End), Fault> {
    let (mut links, mut returns, mut has_branched) = (Vec::<Link>::new(), Vec::new(), false);
    let end = loop {
        let is_seen = || links.iter().any(|link| link.instruction.address == address);
        if !if_then.is_active()
            && (links.len() >= MAX_INSTRUCTIONS
                || has_branched && is_translated(address)
                || is_seen())
        {
            break End::Open(address);
        }
        let mut instruction = match machine.fetch(address, if_then) {
            Ok(instruction) => instruction,
            Err(fault) if links.is_empty() => return Err(fault),
            Err(_) => break End::Unfetchable(address, if_then),
        };
        if !machine.model.has(instruction.needs) || instruction.operation.is_privileged() {
            instruction.operation = Operation::Undefined;
        }
        let (after, mut expected) = (instruction.next_address(), None);
        let next = match instruction.operation {
            _ if instruction.condition != ALWAYS => Some(after),
            Operation::Branch { link, target } => {
                returns.extend(link.then_some(after));
                Some(target)
            }
            Operation::CompareBranch { .. } => Some(after),
            operation if is_return(operation) => {
                expected = returns.pop();
                expected
            }
            operation if operation.writes_pc() || is_for_the_kernel(operation) => None,
            _ => Some(after),
        };
        links.push(Link {
            instruction,
            expected,
        });
        let Some(next) = next else {
            break End::Closed;
        };
        (address, if_then, has_branched) = (next, instruction.next_if_then(), next != after);
    };
    drop_unused_flags(&mut links);
    Ok((links, end))
}

fn is_return(operation: Operation) -> bool {
    match operation {
        Operation::BranchExchange { link, rm } => !link && rm == Reg::Lr,
        Operation::TransferMany { block, .. } => block.rn == Reg::Sp && operation.writes_pc(),
        Operation::Transfer { address, .. } => address.rn == Reg::Sp && operation.writes_pc(),
        _ => false,
    }
}

fn is_for_the_kernel(operation: Operation) -> bool {
    use Operation::*;
    matches!(
        operation,
        SystemCall(_) | Breakpoint(_) | Trap(_) | Neon | Undefined
    )
}

const NZ: u8 = 1;
const C: u8 = 2;
const V: u8 = 4;
const ALL: u8 = NZ | C | V;

/// Stops instructions setting flags that are set again before anything can read them. Most narrow
/// Thumb instructions set the flags whether or not they are wanted.
///
/// A fault in between does not count as a read, since the guest resumes on the same path.
fn drop_unused_flags(links: &mut [Link]) {
    let mut live = ALL;
    for Link { instruction, .. } in links.iter_mut().rev() {
        let (operation, is_conditional) = (instruction.operation, instruction.condition != ALWAYS);
        let (always, sometimes) = flags_written(operation);
        match &mut instruction.operation {
            _ if live & (always | sometimes) != 0 => {}
            Operation::Alu { op, set_flags, .. } if op.has_result() => *set_flags = false,
            Operation::Multiply { set_flags, .. } => *set_flags = false,
            _ => {}
        }
        live = if is_conditional {
            ALL
        } else {
            live & !always | flags_read(instruction)
        };
    }
}

/// The flags that an operation always writes, and the others that it may.
fn flags_written(operation: Operation) -> (u8, u8) {
    match operation {
        Operation::Alu {
            op,
            set_flags: true,
            operand,
            ..
        } => match operand {
            _ if op.is_arithmetic() => (ALL, 0),
            Operand::Immediate { rotated: false, .. } | Operand::Shifted { amount: 0, .. } => {
                (NZ, 0)
            }
            Operand::ShiftedByRegister { .. } => (NZ, C),
            _ => (NZ | C, 0),
        },
        Operation::Multiply {
            set_flags: true, ..
        } => (NZ, 0),
        _ => (0, 0),
    }
}

/// The flags that an unconditional instruction may read, or leave for code outside the trace.
fn flags_read(
    &Instruction {
        operation, bits, ..
    }: &Instruction,
) -> u8 {
    let of_operand = |operand| {
        if matches!(
            operand,
            Operand::Shifted {
                shift: Shift::Rrx,
                ..
            }
        ) {
            C
        } else {
            0
        }
    };
    match operation {
        Operation::Branch { .. } => 0,
        _ if operation.writes_pc() || is_for_the_kernel(operation) => ALL,
        // VSEL is among these.
        Operation::Coprocessor(_) if bits >> 28 == 15 => ALL,
        Operation::ReadStatus { .. } | Operation::SetEndian { .. } => ALL,
        Operation::Alu {
            op: AluOp::Adc | AluOp::Sbc | AluOp::Rsc,
            ..
        } => C,
        Operation::Alu { operand, .. } => of_operand(operand),
        Operation::Transfer { address, .. } => of_operand(address.offset),
        _ => 0,
    }
}
