//! The translated traces, and the way into them.

use std::collections::HashMap;

use super::translate::translate;
use super::{Machine, Op, Trap};
use crate::arm::instruction::Reg;

/// Past this many ops (40 MB) the cache starts again.
const CAPACITY: usize = 1 << 20;
const RECENT_SLOTS: usize = 4096;

/// Handlers call each other. Optimised builds turn those calls into jumps, but Rust does not
/// promise it, so the interpreter unwinds after this many ops and at most one more trace. That
/// bounds the stack, and lets the caller look for signals.
const FUEL: i32 = if cfg!(debug_assertions) { 128 } else { 2048 };

/// The index of no op.
pub(super) const UNLINKED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    address: u32,
    start: u32,
}

/// All the traces translated since the guest last changed its code.
pub struct Cache {
    pub(super) ops: Vec<Op>,
    /// The first op of the trace at each guest address.
    pub(super) starts: HashMap<u32, u32>,
    /// A direct-mapped part of `starts`, for handlers.
    recent: [Entry; RECENT_SLOTS],
}

fn slot(address: u32) -> usize {
    (address / 4) as usize % RECENT_SLOTS
}

impl Cache {
    pub fn new() -> Self {
        Self {
            ops: Vec::new(),
            starts: HashMap::new(),
            recent: [Entry {
                address: 0,
                start: UNLINKED,
            }; RECENT_SLOTS],
        }
    }

    /// Runs the guest for a few microseconds at most.
    pub fn run(&mut self, machine: &mut Machine) -> Result<(), Trap> {
        if machine.memory.code_changed() || self.ops.len() > CAPACITY {
            self.clear();
            machine.memory.forget_code();
        }
        let start = match self.recent_start(machine.cpu[Reg::Pc]) {
            UNLINKED => self.find_or_translate(machine)?,
            start => start,
        };
        machine.fuel = FUEL;
        let ops = &self.ops[start as usize..];
        (ops[0].run)(machine, ops, self);
        machine.trap.take().map_or(Ok(()), Err)
    }

    #[inline(always)]
    pub(super) fn recent_start(&self, address: u32) -> u32 {
        let entry = self.recent[slot(address)];
        if entry.address == address {
            entry.start
        } else {
            UNLINKED
        }
    }

    fn find_or_translate(&mut self, machine: &mut Machine) -> Result<u32, Trap> {
        if machine.cpu[Reg::Pc] & 1 != 0 {
            return Err(Trap::Thumb);
        }
        machine.cpu[Reg::Pc] &= !3;
        let address = machine.cpu[Reg::Pc];
        let start = match self.starts.get(&address) {
            Some(&start) => start,
            None => {
                let start = self.ops.len() as u32;
                translate(address, machine, self).map_err(Trap::Memory)?;
                self.starts.insert(address, start);
                start
            }
        };
        self.recent[slot(address)] = Entry { address, start };
        Ok(start)
    }

    fn clear(&mut self) {
        self.ops.clear();
        for address in std::mem::take(&mut self.starts).into_keys() {
            self.recent[slot(address)].start = UNLINKED;
        }
    }
}
