//! What an observed program has run: how often each instruction, and in how many clocks.

use std::collections::HashMap;

use anyfpu_m88k::cmmu::Kind;
use anyfpu_m88k::timing::Demand;
use anyfpu_m88k::{Instruction, Op};

use super::board::{Board, Clock};
use crate::{Class, Mix};

pub fn class(op: Op) -> Class {
    match op {
        Op::Mul | Op::Div | Op::Divu => Class::Multiply,
        _ if op.runs_in_fpu() => Class::FloatingPoint,
        _ if op.accesses_memory() => Class::Transfer,
        _ if op.is_branch() || op.is_trap() => Class::Branch,
        _ => Class::Arithmetic,
    }
}

/// An instruction at an address.
struct Site {
    demand: Demand,
    kind: Kind,
    executions: u64,
}

pub struct Ledger {
    sites: Vec<Site>,
    numbers: HashMap<(u32, Instruction), u32>,
    clock: Option<Box<Clock>>,
}

impl Ledger {
    pub fn new(board: Option<&Board>) -> Self {
        Self {
            sites: Vec::new(),
            numbers: HashMap::new(),
            clock: board.map(|board| Box::new(Clock::new(board))),
        }
    }

    /// The number by which to [`enter`](Self::enter) an instruction.
    pub fn site(&mut self, address: u32, instruction: Instruction) -> u32 {
        *self
            .numbers
            .entry((address, instruction))
            .or_insert_with(|| {
                let kind = match instruction.op() {
                    Op::Xmem | Op::XmemBu => Kind::Exchange,
                    op if op.is_store() => Kind::Write,
                    _ => Kind::Read,
                };
                self.sites.push(Site {
                    demand: Demand::of(instruction),
                    kind,
                    executions: 0,
                });
                self.sites.len() as u32 - 1
            })
    }

    /// Notes an instruction that is about to run, with the address of its data.
    #[inline(never)]
    pub fn enter(&mut self, site: u32, address: u32, data: u32) {
        let site = &mut self.sites[site as usize];
        site.executions += 1;
        if let Some(clock) = &mut self.clock {
            clock.issue(site.demand, address, site.kind, data);
        }
    }

    /// Completes `mix`, which has the floating-point instructions and the system calls.
    pub fn finish(self, mut mix: Mix) -> Mix {
        let mut classes = [0; _];
        for ((address, instruction), site) in self.numbers {
            let executions = self.sites[site as usize].executions;
            *mix.executions.entry(address).or_default() += executions;
            classes[class(instruction.op()) as usize] += executions;
        }
        let calls = mix.count(Class::SystemCall);
        mix.classes = classes;
        mix.classes[Class::SystemCall as usize] = calls;
        // They were entered as the traps that they are.
        mix.classes[Class::Branch as usize] -= calls;
        mix.timing = self.clock.map(|clock| Box::new(clock.finish()));
        mix
    }
}
