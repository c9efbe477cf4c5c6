//! Walks a function's control flow once, each block after those that lead to it.
//!
//! Edges that close a loop are not followed. What is found therefore holds on every path without
//! loops, which makes it evidence; what differs between paths is only "perhaps".

use super::Code;
use super::machine::{Held, Machine, State};
use super::registers::FLOAT;
use super::step::{Effect, Flow, Hardware, Place, Step, Target, Use, Value};
use super::summary::{Call, Path, Shortfall, Summary, Test, Uses};

/// The bits of Linux's `AT_HWCAP` for the FPA, VFP, NEON, their versions and hardware divide.
pub const HWCAP_BITS: u32 = 0x000f_7060;
const HWCAP_VFP: u32 = 0x40;

struct Block {
    /// Its steps. The last block has none: it stands between computed jumps and their targets.
    steps: std::ops::Range<usize>,
    /// The block that it runs on into, and the one that it jumps to.
    edges: [Option<usize>; 2],
}

struct Graph {
    blocks: Vec<Block>,
    /// The blocks that no direct branch reaches: cases of a switch, handlers and padding.
    orphans: Vec<usize>,
}

fn index_of(steps: &[Step], place: Place) -> Option<usize> {
    steps.binary_search_by_key(&place, |step| step.place).ok()
}

impl Graph {
    fn new(steps: &[Step]) -> Self {
        let jump = |step: &Step| match step.flow {
            Flow::Jump(Target::Place(place)) => index_of(steps, place),
            _ => None,
        };
        let runs_on = |index: usize| {
            steps[index].continues()
                && steps
                    .get(index + 1)
                    .is_some_and(|next| next.place == steps[index].next())
        };
        let mut starts = vec![0];
        for (index, step) in steps.iter().enumerate() {
            if !matches!(step.flow, Flow::Next | Flow::Call(_)) || !runs_on(index) {
                starts.extend(jump(step).into_iter().chain([index + 1]));
            }
        }
        starts.sort_unstable();
        starts.dedup();
        let hub = starts.len() - 1;
        let mut is_reached = vec![false; hub + 1];
        let block = |(index, range): (usize, &[usize])| {
            let last = &steps[range[1] - 1];
            let taken = match last.flow {
                Flow::Switch(_) | Flow::Jump(Target::Register(_) | Target::Unknown) => Some(hub),
                _ => jump(last).and_then(|step| starts.binary_search(&step).ok()),
            };
            let edges = [runs_on(range[1] - 1).then_some(index + 1), taken];
            edges
                .iter()
                .flatten()
                .for_each(|&block| is_reached[block] = true);
            Block {
                steps: range[0]..range[1],
                edges,
            }
        };
        let mut blocks: Vec<_> = starts.windows(2).enumerate().map(block).collect();
        blocks.push(Block {
            steps: 0..0,
            edges: [None; 2],
        });
        Self {
            blocks,
            orphans: (1..hub).filter(|&block| !is_reached[block]).collect(),
        }
    }

    fn successor(&self, block: usize, index: usize) -> Option<Option<usize>> {
        match block + 1 == self.blocks.len() {
            true => self.orphans.get(index).map(|&orphan| Some(orphan)),
            false => self.blocks[block].edges.get(index).copied(),
        }
    }

    /// The blocks not yet `seen` that `root` leads to, in reverse postorder.
    fn order(&self, root: usize, seen: &mut [bool]) -> Vec<usize> {
        let (mut order, mut stack) = (Vec::new(), vec![(root, 0)]);
        seen[root] = true;
        while let Some((block, index)) = stack.pop() {
            let Some(next) = self.successor(block, index) else {
                order.push(block);
                continue;
            };
            stack.push((block, index + 1));
            if let Some(next) = next.filter(|&next| !std::mem::replace(&mut seen[next], true)) {
                stack.push((next, 0));
            }
        }
        order.reverse();
        order
    }
}

/// A function's decoded instructions.
pub struct Body {
    pub steps: Vec<Step>,
    pub effects: Vec<Effect>,
    /// Whether running off its end is a jump to the function after it, as assembly does.
    pub runs_on: bool,
}

struct Walk<'a> {
    code: &'a Code<'a>,
    body: &'a Body,
    machine: Machine<'a>,
    has_orphans: bool,
    /// Whether the block is reached from the entry, so that its exits are the function's.
    is_attached: bool,
    is_conditional: bool,
}

pub fn summarise<'a>(code: &'a Code<'a>, body: &'a Body) -> Summary {
    if body.steps.is_empty() {
        return Summary::default();
    }
    let graph = Graph::new(&body.steps);
    let count = graph.blocks.len();
    let tables = graph
        .blocks
        .iter()
        .filter(|block| block.edges[1] == Some(count - 1))
        .count();
    let has_orphans = graph
        .orphans
        .iter()
        .any(|&orphan| graph.blocks[orphan].steps.len() > 1);
    let mut walk = Walk {
        code,
        body,
        machine: Machine::new(code, &body.steps[0]),
        has_orphans,
        is_attached: true,
        is_conditional: false,
    };
    let (mut seen, mut is_done) = (vec![false; count], vec![false; count]);
    let mut waiting: Vec<Option<Box<State>>> = vec![None; count];
    for root in 0..count - 1 {
        if seen[root] {
            continue;
        }
        walk.is_attached = root == 0;
        waiting[root] = Some(State::new(|reg| match root {
            0 if reg == code.roles.stack_pointer => Value::Stack(0),
            0 => Value::Entry(reg),
            _ => Value::Unknown,
        }));
        let mut open = 1;
        for block in graph.order(root, &mut seen) {
            let Some(mut state) = waiting[block].take() else {
                continue;
            };
            open -= 1;
            is_done[block] = true;
            walk.is_conditional = open > 0 || root != 0 || !walk.machine.summary.exits.is_empty();
            let outcomes = walk.block(&graph.blocks[block], &mut state);
            // With several tables, a case may belong to one that is reached after more is written.
            if block + 1 == count && tables > 1 {
                for held in &mut state.regs {
                    if let Value::Entry(reg @ FLOAT..) = held.value {
                        held.value = Value::PerhapsEntry(reg);
                    }
                }
            }
            let before = state.outcomes;
            let mut edges = (0..)
                .map_while(|index| graph.successor(block, index))
                .zip(outcomes.into_iter().chain(std::iter::repeat(0)));
            let mut edges = edges
                .by_ref()
                .filter_map(|(next, outcome)| Some((next?, outcome)))
                .peekable();
            while let Some((next, outcome)) = edges.next() {
                state.outcomes = before | outcome;
                match &mut waiting[next] {
                    _ if is_done[next] => walk.machine.loop_back(&state),
                    Some(other) => walk.machine.merge(other, &state),
                    empty if edges.peek().is_none() => {
                        (*empty, open) = (Some(state), open + 1);
                        break;
                    }
                    empty => (*empty, open) = (Some(state.clone()), open + 1),
                }
            }
        }
    }
    let mut summary = walk.machine.finish();
    let mut to_return = body
        .steps
        .iter()
        .take_while(|step| step.flow != Flow::Return)
        .peekable();
    summary.only_moves_state = to_return.peek().is_some()
        && to_return.all(|step| step.moves_state && step.effects.len() >= 16);
    summary
}

impl Walk<'_> {
    /// Runs a block. Returns the outcome that each of its edges stands for.
    fn block(&mut self, block: &Block, state: &mut State) -> [u64; 2] {
        let steps = &self.body.steps[block.steps.clone()];
        for step in steps {
            self.record_needs(step, state);
            let leaves = match step.flow {
                Flow::Jump(Target::Place(_)) => block.edges[1].is_none(),
                flow => matches!(flow, Flow::Jump(_) | Flow::Return),
            };
            if leaves && step.is_conditional {
                let mut taken = state.clone();
                self.step(step, &mut taken, false, true);
            } else {
                self.step(
                    step,
                    state,
                    step.is_conditional && step.flow == Flow::Next,
                    leaves,
                );
            }
        }
        let Some(last) = steps.last() else {
            return [0; 2];
        };
        if last.flow == Flow::Next
            && self.body.runs_on
            && self.is_attached
            && block.steps.end == self.body.steps.len()
        {
            self.call(last, Target::Place(last.next()), state, true);
        }
        match last.is_conditional && last.flow != Flow::Next {
            true => self.outcomes(state),
            false => [0; 2],
        }
    }

    /// Numbers the test that set the condition codes, if it could be one of the hardware.
    fn outcomes(&mut self, state: &State) -> [u64; 2] {
        let (value, mask) = state.tested;
        let call = match value {
            Value::Result(_, call) | Value::BitsOfResult(call) => Some(call),
            _ => None,
        };
        let mask = if let Value::Masked(bits) = value {
            bits
        } else {
            mask
        };
        self.machine.summary.tests_vfp_bit |= mask.count_ones() <= 2 && mask & HWCAP_VFP != 0;
        // Most results are tested, so half the numbers are kept for the tests of likely bits.
        let limit = if mask & HWCAP_BITS != 0 {
            32
        } else if call.is_some() {
            16
        } else {
            0
        };
        let tests = &mut self.machine.summary.tests;
        if self.code.board.is_none() || tests.len() >= limit {
            return [0; 2];
        }
        tests.push(Test { call, mask });
        [1, 2].map(|outcome| outcome << (2 * (tests.len() - 1)))
    }

    fn path(&mut self, step: &Step, state: &State) -> Path {
        let own = if step.is_conditional {
            self.outcomes(state)[0]
        } else {
            0
        };
        Path {
            outcomes: state.outcomes | own,
            is_conditional: self.is_conditional || step.is_conditional,
        }
    }

    fn record_needs(&mut self, step: &Step, state: &State) {
        self.machine.summary.invalid += usize::from(step.flow == Flow::Invalid);
        let Some(board) = self.code.board else { return };
        let needs = step.needs.without(board);
        if needs == Hardware::default() || step.flow == Flow::Invalid {
            return;
        }
        let (path, moves_state) = (self.path(step, state), step.moves_state);
        let shortfalls = &mut self.machine.summary.shortfalls;
        match shortfalls
            .iter_mut()
            .find(|it| (it.needs, it.moves_state, it.path) == (needs, moves_state, path))
        {
            Some(shortfall) => shortfall.count += 1,
            None => shortfalls.push(Shortfall {
                place: step.place,
                count: 1,
                needs,
                moves_state,
                path,
            }),
        }
    }

    fn step(&mut self, step: &Step, state: &mut State, is_conditional: bool, leaves: bool) {
        for &effect in &self.body.effects[step.effects.clone()] {
            self.machine.apply(state, effect, is_conditional);
        }
        let roles = self.code.roles;
        match step.flow {
            Flow::Return => self.exit(state),
            Flow::Jump(Target::Register(reg))
                if roles.link.map(Value::Entry) == Some(state.value(reg)) =>
            {
                self.exit(state)
            }
            Flow::Call(target) if step.is_conditional => {
                let before = state.clone();
                self.call(step, target, state, false);
                self.machine.merge(state, &before);
            }
            Flow::Call(target) => self.call(step, target, state, false),
            // With a frame still on the stack, a computed jump stays within the function.
            Flow::Jump(Target::Register(reg))
                if self.has_orphans
                    && matches!(state.value(roles.stack_pointer), Value::Stack(..0)) =>
            {
                self.machine.read(state, reg, Some(Use::Integer));
            }
            Flow::Jump(target @ (Target::Register(_) | Target::Unknown)) => {
                self.call(step, target, &mut state.clone(), true)
            }
            Flow::Jump(target) if leaves => self.call(step, target, state, true),
            _ => {}
        }
    }

    fn exit(&mut self, state: &mut State) {
        if self.is_attached {
            let results = self.machine.hand_over(state, self.code.roles.results, None);
            self.machine.summary.exits.push(results);
        } else {
            self.machine.loop_back(state);
        }
    }

    fn call(&mut self, step: &Step, target: Target, state: &mut State, is_tail: bool) {
        let (target, pointer) = match target {
            Target::Register(reg) => match self.machine.read(state, reg, Some(Use::Integer)) {
                Value::Symbol(index) => (Target::Symbol(index), None),
                Value::Constant(address) if self.code.is_code(address) => {
                    (Target::Place(address.into()), None)
                }
                pointer => (Target::Unknown, Some(pointer)),
            },
            Target::Unknown => (target, Some(Value::Unknown)),
            _ => (target, None),
        };
        let path = self.path(step, state);
        let arguments = self
            .machine
            .hand_over(state, self.code.roles.arguments, Some(target));
        let calls = &mut self.machine.summary.calls;
        let number = calls.len() as u32;
        calls.push(Call {
            place: step.place,
            target,
            pointer,
            is_tail,
            arguments,
            results: Uses::default(),
            path,
        });
        for reg in self.code.roles.scratch.iter() {
            state.regs[usize::from(reg)] = Held::given(Value::Result(reg, number));
        }
        if is_tail {
            self.exit(state);
        }
    }
}
