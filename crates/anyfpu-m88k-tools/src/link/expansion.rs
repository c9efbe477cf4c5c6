//! What one instruction becomes, or one branch with its delay slot.
//!
//! A branch with a delay slot stays last, so a call still returns to the next instruction of the
//! source. All else goes before it:
//!
//! ```text
//!         br    main          if either of these two parts is there:
//! stub:   br    target        if the target is out of reach
//! slot:   or.u  r29,r0,hi16   if something leads to the slot, and that has a prefix
//!         st    r2,r29,lo16
//!         br    next
//! main:   or.u  r29,r0,hi16
//!         bsr.n stub
//!         st    r2,r29,lo16
//! next:
//! ```

use anyfpu_m88k::{Field, Instruction, Op, Shape};

use super::resolve::Target;
use super::route::{Route, SCRATCH, Sequence, template};

const BR: u32 = template(Op::Br, Shape::Branch);
const JMP: u32 = template(Op::Jmp, Shape::Jump) | SCRATCH;
const JSR: u32 = template(Op::Jsr, Shape::Jump) | SCRATCH;
/// No expansion is longer.
pub const MAX_WORDS: usize = 16;

/// How a branch gets to its target. Each reaches further than the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Itself,
    ByBranch,
    ByJump,
}

#[derive(Clone, Copy)]
pub struct Branch {
    pub instruction: Instruction,
    pub field: Field,
    pub target: Target,
    pub reach: Reach,
}

/// An instruction that the linker rewrites, with the branch before it or the slot after.
#[derive(Clone, Copy, Default)]
pub struct Site {
    /// Of the first word, in the gathered text.
    pub index: u32,
    pub branch: Option<Branch>,
    /// The immediate of the last word.
    pub operand: Option<(Target, Route)>,
    pub has_slot: bool,
    /// Whether something other than the branch leads to the slot.
    pub slot_is_entered: bool,
    /// A system call that succeeds skips the next word, however long that becomes.
    pub follows_trap: bool,
}

pub struct Expansion {
    words: [u32; MAX_WORDS],
    length: usize,
    /// The word that a label on the source's last instruction leads to.
    pub last_entry: usize,
    /// The word that holds the distance to the branch's target, and in which field.
    pub distance: Option<(usize, Field)>,
}

impl Expansion {
    pub fn words(&self) -> &[u32] {
        &self.words[..self.length]
    }

    fn push(&mut self, word: u32) -> usize {
        self.words[self.length] = word;
        self.length += 1;
        self.length - 1
    }

    fn push_prefix(&mut self, sequence: &Sequence) {
        sequence
            .prefix()
            .iter()
            .for_each(|&word| _ = self.push(word));
    }

    fn push_sequence(&mut self, sequence: Sequence) {
        self.push_prefix(&sequence);
        self.push(sequence.last);
    }

    /// Makes the branch in word `from` lead to word `to`.
    fn connect(&mut self, from: usize, field: Field, to: usize) {
        self.words[from] = field.replace(self.words[from], to as i32 - from as i32);
    }

    fn push_direct(&mut self, word: u32, field: Field) {
        self.distance = Some((self.push(word), field));
    }

    fn push_transfer(&mut self, reach: Reach, target: u32) {
        match reach {
            Reach::ByJump => self.push_sequence(Sequence::with_scratch(target, JMP)),
            _ => self.push_direct(BR, Field::Far),
        }
    }

    fn push_branch(
        &mut self,
        Branch {
            instruction,
            field,
            reach,
            ..
        }: Branch,
        target: u32,
    ) {
        let word = instruction.word();
        let opposite = match instruction.op() {
            _ if reach == Reach::Itself => return self.push_direct(word, field),
            Op::Bsr => return self.push_sequence(Sequence::with_scratch(target, JSR)),
            Op::Bb0 | Op::Bb1 => {
                word ^ const { template(Op::Bb0, Shape::BitBranch) ^ template(Op::Bb1, Shape::BitBranch) }
            }
            Op::Bcnd => word ^ Field::Condition.encode(0xF),
            _ => return self.push_transfer(reach, target),
        };
        let guard = self.push(opposite);
        self.push_transfer(reach, target);
        self.connect(guard, field, self.length);
    }

    fn push_delayed(&mut self, site: &Site, first: u32, slot: Sequence, target: u32) {
        let repaired = site.branch.filter(|branch| branch.reach != Reach::Itself);
        let needs_copy = site.slot_is_entered && !slot.prefix().is_empty();
        let skip = (repaired.is_some() || needs_copy).then(|| self.push(BR));
        let stub = self.length;
        if let Some(branch) = repaired {
            self.push_transfer(branch.reach, target);
        }
        let copy = self.length;
        let leave = needs_copy.then(|| {
            self.push_sequence(slot);
            self.push(BR)
        });
        if let Some(skip) = skip {
            self.connect(skip, Field::Far, self.length);
        }
        self.push_prefix(&slot);
        let own = self.push(first);
        match site.branch {
            Some(branch) if repaired.is_some() => self.connect(own, branch.field, stub),
            branch => self.distance = branch.map(|branch| (own, branch.field)),
        }
        self.last_entry = self.push(slot.last);
        if let Some(leave) = leave {
            self.connect(leave, Field::Far, self.length);
            self.last_entry = copy;
        }
    }
}

impl Site {
    pub fn source_words(&self) -> usize {
        1 + usize::from(self.has_slot)
    }

    /// The words for `at`, given the `source` words from here on. Their number does not depend on
    /// any address.
    pub fn expand(&self, source: &[u32], at: u32, address: impl Fn(Target) -> u32) -> Expansion {
        let last = source[self.source_words() - 1];
        let last = self.operand.map_or(Sequence::of(last), |(target, route)| {
            route.rewrite(last, address(target))
        });
        let target = self.branch.map_or(0, |branch| address(branch.target));
        let grows = !last.prefix().is_empty()
            || self
                .branch
                .is_some_and(|branch| branch.reach != Reach::Itself);

        let mut expansion = Expansion {
            words: [0; MAX_WORDS],
            length: 0,
            last_entry: 0,
            distance: None,
        };
        let success = (self.follows_trap && grows).then(|| {
            expansion.push(BR | Field::Far.encode(2));
            expansion.push(BR)
        });
        match self.branch {
            _ if self.has_slot => expansion.push_delayed(self, source[0], last, target),
            Some(branch) => expansion.push_branch(branch, target),
            None => expansion.push_sequence(last),
        }
        if let Some(success) = success {
            let second = if self.has_slot {
                expansion.last_entry
            } else {
                expansion.length
            };
            expansion.connect(success, Field::Far, second);
        }
        if let Some((word, field)) = expansion.distance {
            let distance = target.wrapping_sub(at).wrapping_sub(4 * word as u32) as i32 >> 2;
            expansion.words[word] = field.replace(expansion.words[word], distance);
        }
        expansion
    }
}
