//! The translated traces, and the way into them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use anyfpu_arm_isa::{IfThen, Reg};

use super::translate::translate;
use super::{Machine, Op, Trap, trace};
use crate::memory::{Memory, page_of};

/// Past this many ops (48 MB) the cache starts again. Those of dropped traces count.
const CAPACITY: usize = 1 << 20;
const RECENT_SLOTS: usize = 4096;

/// Handlers call each other. Optimised builds turn those calls into jumps, but Rust does not
/// promise it, so the interpreter unwinds after this many instructions and at most one more trace.
/// That bounds the stack, and lets the caller look for signals.
const FUEL: i32 = if cfg!(debug_assertions) { 128 } else { 2048 };

/// The index of no op.
pub(super) const UNLINKED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    address: u32,
    start: u32,
}

const NO_ENTRY: Entry = Entry {
    address: 0,
    start: UNLINKED,
};

/// All that decides how the code at an address is translated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key {
    address: u32,
    if_then: u8,
    is_swapped: bool,
}

struct Trace {
    /// Its first op.
    start: u32,
    /// The addresses of the words that it was made from, in order.
    words: Vec<u32>,
    /// The ops that are linked to it.
    callers: Vec<usize>,
}

impl Trace {
    fn reads(&self, bytes: &Range<usize>) -> bool {
        let first = self
            .words
            .partition_point(|&word| (word as usize) < bytes.start);
        self.words
            .get(first)
            .is_some_and(|&word| (word as usize) < bytes.end)
    }

    fn pages(&self) -> impl Iterator<Item = usize> {
        self.words
            .chunk_by(|&a, &b| page_of(a) == page_of(b))
            .map(|words| page_of(words[0]))
    }
}

pub struct Cache {
    pub(super) ops: Vec<Op>,
    traces: HashMap<Key, Trace>,
    /// The traces that were made from each page.
    pages: HashMap<usize, BTreeSet<Key>>,
    /// A direct-mapped part of `traces`, for handlers: some of those that start outside an IT
    /// block, and in the byte order of `is_swapped`.
    recent: [Entry; RECENT_SLOTS],
    is_swapped: bool,
}

fn slot(address: u32) -> usize {
    (address / 2) as usize % RECENT_SLOTS
}

impl Cache {
    pub fn new() -> Self {
        Self {
            ops: Vec::new(),
            traces: HashMap::new(),
            pages: HashMap::new(),
            recent: [NO_ENTRY; RECENT_SLOTS],
            is_swapped: false,
        }
    }

    /// Runs the guest for a few microseconds at most.
    pub fn run(&mut self, machine: &mut Machine) -> Result<(), Trap> {
        if self.ops.len() > CAPACITY {
            for &page in self.pages.keys() {
                machine.memory.forget_code_in(page);
            }
            *self = Self::new();
        }
        while let Some(bytes) = machine.memory.take_changed_code() {
            self.drop_traces(bytes, &mut machine.memory);
        }
        if self.is_swapped != machine.cpu.is_swapped {
            (self.is_swapped, self.recent) = (machine.cpu.is_swapped, [NO_ENTRY; RECENT_SLOTS]);
        }
        machine.in_data_order(|machine| self.enter(machine))
    }

    fn enter(&mut self, machine: &mut Machine) -> Result<(), Trap> {
        let start = match self.recent_start(machine.cpu[Reg::Pc]) {
            start if start != UNLINKED && !machine.cpu.if_then.is_active() => start,
            _ => self.find_or_translate(machine)?,
        };
        (machine.fuel, machine.cpu.if_then) = (FUEL, IfThen::NONE);
        let ops = &self.ops[start as usize..];
        (ops[0].run)(machine, ops, self);
        if let Some(branch) = machine.unlinked.take() {
            self.link(branch);
        }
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

    fn key(&self, address: u32, if_then: IfThen) -> Key {
        Key {
            address,
            if_then: if_then.bits(),
            is_swapped: self.is_swapped,
        }
    }

    fn link(&mut self, branch: usize) {
        if let Some(target) = self
            .traces
            .get_mut(&self.key(self.ops[branch].value, IfThen::NONE))
        {
            self.ops[branch].link = target.start;
            target.callers.push(branch);
        }
    }

    fn find_or_translate(&mut self, machine: &mut Machine) -> Result<u32, Trap> {
        if machine.cpu[Reg::Pc] & 1 == 0 {
            machine.cpu[Reg::Pc] &= !3;
        }
        let (address, if_then) = (machine.cpu[Reg::Pc], machine.cpu.if_then);
        let start = match self.traces.get(&self.key(address, if_then)) {
            Some(trace) => trace.start,
            None => self.add_trace(machine, address, if_then)?,
        };
        if !if_then.is_active() {
            self.recent[slot(address)] = Entry { address, start };
        }
        Ok(start)
    }

    fn add_trace(
        &mut self,
        machine: &mut Machine,
        address: u32,
        if_then: IfThen,
    ) -> Result<u32, Trap> {
        let is_translated = |address| self.traces.contains_key(&self.key(address, IfThen::NONE));
        let (links, end) = trace::find(machine, address, if_then, is_translated)?;
        let (key, start) = (self.key(address, if_then), self.ops.len() as u32);
        let mut words = translate(&links, end, machine, &mut self.ops);
        words.sort_unstable();
        words.dedup();
        for &word in &words {
            machine.memory.watch_code(word);
        }
        let trace = Trace {
            start,
            words,
            callers: Vec::new(),
        };
        for page in trace.pages() {
            self.pages.entry(page).or_default().insert(key);
        }
        self.traces.insert(key, trace);
        Ok(start)
    }

    /// Drops the traces that were made from any of `bytes`, which lie in one page.
    #[cold]
    fn drop_traces(&mut self, bytes: Range<usize>, memory: &mut Memory) {
        let candidates = self
            .pages
            .get(&page_of(bytes.start as u32))
            .into_iter()
            .flatten();
        let stale: Vec<Key> = candidates
            .copied()
            .filter(|key| self.traces[key].reads(&bytes))
            .collect();
        for key in stale {
            let trace = self.traces.remove(&key).expect("it was just found");
            for &caller in &trace.callers {
                self.ops[caller].link = UNLINKED;
            }
            self.recent[slot(key.address)] = NO_ENTRY;
            for page in trace.pages() {
                let keys = self.pages.entry(page).or_default();
                keys.remove(&key);
                if keys.is_empty() {
                    memory.forget_code_in(page);
                }
            }
        }
    }
}
