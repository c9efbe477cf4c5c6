//! Follows values through registers and stack slots.

use super::Code;
use super::registers::{COUNT, Reg, Regs, STACK};
use super::step::{Effect, Step, Target, Use, Value};
use super::summary::{Handover, Summary};

/// Past this many, each new slot replaces the last.
const MAX_SLOTS: usize = 48;

/// A value, and the number of the write that put it there; 0 if none counts.
#[derive(Clone, Copy, PartialEq)]
pub struct Held {
    pub value: Value,
    write: u32,
}

impl Held {
    const UNKNOWN: Self = Self::given(Value::Unknown);

    pub const fn given(value: Value) -> Self {
        Self { value, write: 0 }
    }
}

/// The registers at one point.
#[derive(Clone)]
pub struct State {
    pub regs: [Held; COUNT],
    slots: Vec<(i32, Held)>,
    /// What the condition codes were set from, and which bits of it.
    pub tested: (Value, u32),
    pub outcomes: u64,
}

impl State {
    pub fn new(value: impl Fn(Reg) -> Value) -> Box<Self> {
        let regs = std::array::from_fn(|reg| Held::given(value(reg as Reg)));
        Box::new(Self {
            regs,
            slots: Vec::new(),
            tested: (Value::Unknown, 0),
            outcomes: 0,
        })
    }

    pub fn value(&self, reg: Reg) -> Value {
        self.regs[usize::from(reg)].value
    }

    fn slot(&self, offset: i32) -> Option<Held> {
        self.slots
            .iter()
            .find(|slot| slot.0 == offset)
            .map(|slot| slot.1)
    }
}

/// Who reads a write.
#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Nobody,
    /// Only a callee, or with `None` the caller.
    Only(Option<Target>),
    Others,
}

/// Writes that meet where paths join are read together, so they form sets.
struct Write {
    parent: u32,
    reader: Reader,
}

/// Registers, each with the number of its last write.
type Writes = Vec<(Reg, u32)>;

/// Runs one function's effects, and gathers its summary.
pub struct Machine<'a> {
    code: &'a Code<'a>,
    pub summary: Summary,
    first: &'a Step,
    writes: Vec<Write>,
    /// The two values of each [`Value::EitherResult`], until it is read.
    joins: Vec<Option<[Value; 2]>>,
    /// The writes in each handover, with the number of its call.
    handed: Vec<(Option<usize>, Writes)>,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code<'a>, first: &'a Step) -> Self {
        let writes = vec![Write {
            parent: 0,
            reader: Reader::Others,
        }];
        Self {
            code,
            summary: Summary::default(),
            first,
            writes,
            joins: Vec::new(),
            handed: Vec::new(),
        }
    }

    fn root(&mut self, mut write: u32) -> usize {
        loop {
            let parent = self.writes[write as usize].parent;
            if parent == write {
                return write as usize;
            }
            self.writes[write as usize].parent = self.writes[parent as usize].parent;
            write = parent;
        }
    }

    fn add_reader(&mut self, write: u32, reader: Reader) {
        let root = self.root(write);
        let known = &mut self.writes[root].reader;
        *known = match (*known, reader) {
            (one, Reader::Nobody) | (Reader::Nobody, one) => one,
            (one, other) if one == other => one,
            _ => Reader::Others,
        };
    }

    fn join(&mut self, one: Held, other: Held) -> Held {
        if one.write != 0 && other.write != 0 {
            let (kept, dropped) = (self.root(one.write), self.root(other.write));
            self.writes[dropped].parent = kept as u32;
            self.add_reader(one.write, self.writes[dropped].reader);
        }
        use Value::*;
        let value = match (one.value, other.value) {
            (one, other) if one == other => one,
            (Entry(reg) | PerhapsEntry(reg), _) | (_, Entry(reg) | PerhapsEntry(reg)) => {
                PerhapsEntry(reg)
            }
            (Float, _) | (_, Float) => Float,
            (Integer, Constant(_)) | (Constant(_), Integer) => Integer,
            (Constant(one), Constant(other)) if one | other < 1 << 16 => Integer,
            (one, other) => {
                // Either may be read from here on, unseen.
                self.note(one, None);
                self.note(other, None);
                let is_result = |value| match value {
                    Result(reg, _) => self.code.roles.results.has(reg),
                    _ => matches!(value, EitherResult(_)),
                };
                if is_result(one) && is_result(other) {
                    self.joins.push(Some([one, other]));
                    EitherResult(self.joins.len() as u32 - 1)
                } else {
                    Unknown
                }
            }
        };
        Held {
            value,
            write: one.write.max(other.write),
        }
    }

    /// Makes `state` hold what is true of both itself and `other`.
    pub fn merge(&mut self, state: &mut State, other: &State) {
        for (held, &other) in state.regs.iter_mut().zip(&other.regs) {
            if *held != other {
                *held = self.join(*held, other);
            }
        }
        for (offset, held) in &mut state.slots {
            let other = other.slot(*offset).unwrap_or(Held::UNKNOWN);
            if *held != other {
                *held = self.join(*held, other);
            }
        }
        state.outcomes &= other.outcomes;
    }

    /// A loop may read anything that it has written.
    pub fn loop_back(&mut self, state: &State) {
        for held in state.regs.iter().filter(|held| held.write != 0) {
            self.add_reader(held.write, Reader::Others);
        }
    }

    pub fn note(&mut self, value: Value, usage: Option<Use>) {
        match value {
            Value::Entry(reg) => self.summary.inputs.add(reg, usage),
            Value::PerhapsEntry(reg) => self.summary.inputs.add(reg, None),
            Value::Result(reg, call) => self.summary.calls[call as usize].results.add(reg, usage),
            Value::EitherResult(_) if usage.is_some() => {
                let mut pending = vec![value];
                while let Some(value) = pending.pop() {
                    match value {
                        Value::EitherResult(join) => {
                            pending.extend(self.joins[join as usize].take().into_iter().flatten())
                        }
                        _ => self.note(value, usage),
                    }
                }
            }
            _ => {}
        }
    }

    pub fn read(&mut self, state: &State, reg: Reg, usage: Option<Use>) -> Value {
        let held = state.regs[usize::from(reg)];
        self.add_reader(held.write, Reader::Others);
        self.note(held.value, usage);
        held.value
    }

    fn fresh(&mut self, value: Value) -> Held {
        let write = self.writes.len() as u32;
        self.writes.push(Write {
            parent: write,
            reader: Reader::Nobody,
        });
        Held { value, write }
    }

    pub fn put(&mut self, state: &mut State, reg: Reg, held: Held, is_conditional: bool) {
        // A conditional change to the stack pointer leads to a conditional return.
        if is_conditional && reg == self.code.roles.stack_pointer {
            return;
        }
        let place = &mut state.regs[usize::from(reg)];
        *place = if is_conditional {
            self.join(*place, held)
        } else {
            held
        };
    }

    fn computed(&mut self, value: Value) -> Held {
        let target = match value {
            Value::Constant(address) if self.code.is_code(address) => {
                Some(Target::Place(address.into()))
            }
            Value::Symbol(index) => Some(Target::Symbol(index)),
            _ => None,
        };
        self.summary.references.extend(target);
        self.fresh(value)
    }

    pub fn apply(&mut self, state: &mut State, effect: Effect, is_conditional: bool) {
        let (to, held) = match effect {
            Effect::Use(reg, usage) => {
                self.read(state, reg, Some(usage));
                return;
            }
            Effect::Touch(reg) => {
                self.read(state, reg, None);
                return;
            }
            Effect::Test(reg, mask) => return state.tested = (state.value(reg), mask),
            Effect::Rename { to, from } => {
                return state.regs[usize::from(to)] = state.regs[usize::from(from)];
            }
            Effect::Store {
                from,
                base,
                offset,
                is_save,
            } => {
                let value = self.read(state, from, (!is_save).then_some(Use::Bits));
                if let Value::Stack(at) = self.read(state, base, Some(Use::Integer)) {
                    self.summary.is_variadic |= (value, at.wrapping_add(offset))
                        == (Value::Entry(3), -4)
                        && self.code.roles.link.is_some();
                    let held = if is_save {
                        Held::given(value)
                    } else {
                        self.fresh(value)
                    };
                    store(state, at.wrapping_add(offset), held);
                }
                return;
            }
            Effect::Set(to, value) => (to, self.computed(value)),
            Effect::Spoil(to) => (to, Held::UNKNOWN),
            Effect::Literal(to, place) => (to, self.computed(self.code.word(place))),
            Effect::Copy { to, from } => {
                let value = self.read(state, from, Some(Use::Bits));
                (to, self.fresh(value))
            }
            Effect::Offset { to, from, by } => {
                let value = match self.read(state, from, Some(Use::Integer)) {
                    Value::Constant(value) => {
                        // What is added to the program counter is a distance, even if it looks like an address.
                        let references = &mut self.summary.references;
                        if self.code.is_code(by)
                            && let Some(index) = references
                                .iter()
                                .rposition(|&it| it == Target::Place(value.into()))
                        {
                            references.swap_remove(index);
                        }
                        // The assembler leaves no relocation for the distance to a function in the same section.
                        let place = self.first.near(value.wrapping_add(by));
                        let is_function =
                            self.code.is_object() && self.code.function_at(place).is_some();
                        self.summary
                            .references
                            .extend(is_function.then_some(Target::Place(place)));
                        Value::Constant(place as u32)
                    }
                    Value::Stack(offset) => Value::Stack(offset.wrapping_add(by as i32)),
                    _ => Value::Integer,
                };
                (to, self.computed(value))
            }
            Effect::Top(to, top) => {
                let value = match self.read(state, to, Some(Use::Bits)) {
                    Value::Constant(low) => Value::Constant(low & 0xffff | u32::from(top) << 16),
                    _ => Value::Unknown,
                };
                (to, self.computed(value))
            }
            Effect::Mask { to, from, bits } => {
                let value = match self.read(state, from, Some(Use::Bits)) {
                    Value::Result(_, call) | Value::BitsOfResult(call) => Value::BitsOfResult(call),
                    Value::Integer => Value::Integer,
                    _ if bits != 0 => Value::Masked(bits),
                    _ => Value::Unknown,
                };
                (to, self.fresh(value))
            }
            Effect::Load {
                to,
                base,
                offset,
                is_save,
            } => {
                let value = self.load(state, base, offset);
                if !is_save {
                    self.note(value, Some(Use::Bits));
                }
                (
                    to,
                    if is_save {
                        Held::given(value)
                    } else {
                        self.computed(value)
                    },
                )
            }
        };
        if held.value != Value::Entry(to) {
            self.summary.written.add(to);
        }
        self.put(state, to, held, is_conditional);
    }

    fn load(&mut self, state: &State, base: Reg, offset: i32) -> Value {
        match self.read(state, base, Some(Use::Integer)) {
            Value::Stack(at) => match state.slot(at.wrapping_add(offset)) {
                Some(held) => {
                    self.add_reader(held.write, Reader::Others);
                    held.value
                }
                None if at.wrapping_add(offset) >= self.code.roles.stack_arguments => {
                    Value::Entry(STACK)
                }
                None => Value::Unknown,
            },
            Value::Constant(at) if !self.code.is_object() => {
                self.code.word(at.wrapping_add_signed(offset).into())
            }
            _ => Value::Unknown,
        }
    }

    /// Hands `regs` to the call that is about to be added, or with no `target` back to the caller.
    pub fn hand_over(&mut self, state: &mut State, regs: Regs, target: Option<Target>) -> Handover {
        state.regs[usize::from(STACK)] = match state.value(self.code.roles.stack_pointer) {
            Value::Stack(0) => Held::given(Value::Entry(STACK)),
            Value::Stack(top) => state.slot(top).unwrap_or(Held::UNKNOWN),
            _ => Held::UNKNOWN,
        };
        let (mut values, mut writes) = (Vec::with_capacity(regs.rank(STACK) + 1), Vec::new());
        for reg in regs.iter() {
            let held = state.regs[usize::from(reg)];
            values.push(held.value);
            if held.write != 0 {
                self.add_reader(held.write, Reader::Only(target));
                writes.push((reg, held.write));
            }
        }
        self.handed
            .push((target.map(|_| self.summary.calls.len()), writes));
        Handover {
            values,
            set: Regs::NONE,
        }
    }

    pub fn finish(mut self) -> Summary {
        let mut exits = 0..;
        for (call, writes) in std::mem::take(&mut self.handed) {
            let mut set = Regs::NONE;
            for (reg, write) in writes {
                let root = self.root(write);
                if self.writes[root].reader != Reader::Others {
                    set.add(reg);
                }
            }
            match call {
                Some(call) => self.summary.calls[call].arguments.set = set,
                None => self.summary.exits[exits.next().unwrap_or(0)].set = set,
            }
        }
        self.summary
    }
}

fn store(state: &mut State, offset: i32, held: Held) {
    match state.slots.iter().position(|slot| slot.0 == offset) {
        Some(index) => state.slots[index].1 = held,
        None if state.slots.len() == MAX_SLOTS => state.slots[MAX_SLOTS - 1] = (offset, held),
        None => state.slots.push((offset, held)),
    }
}
