//! What a thunk must move, word by word, and what no thunk can make safe.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use object::Endianness;

use super::Request;
use super::target::{Target, suffix};
use crate::header::Declarations;
use crate::placement::{Compiler, Convention, Location, Place, Placement};
use crate::types::{Kind, Prototype, Type};

/// The most bytes of arguments, and of result, that a thunk copies.
const MAX_COPIED: u64 = 1 << 16;
/// How deeply callbacks may take callbacks. A type that takes itself is deeper.
const MAX_CALLBACK_DEPTH: usize = 16;

/// Why a call cannot be bridged.
pub type Reason = String;

/// Which way a call goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From the caller into the library.
    Inward,
    Outward,
}

impl Direction {
    pub fn reversed(self) -> Self {
        if self == Self::Inward {
            Self::Outward
        } else {
            Self::Inward
        }
    }
}

/// Where a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Core(u8),
    Single(u8),
    /// Among the stack arguments that the thunk is given.
    Incoming(u32),
    /// Among those that it passes on.
    Outgoing(u32),
    /// In the thunk's own room for a result.
    Buffer(u32),
    /// In the room for a result that the thunk is given.
    Result(u32),
}

/// Words that move at once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Transfer {
    /// First, the function pointer in each of these is passed through the routine named.
    pub callbacks: Vec<(Slot, String)>,
    /// From and to.
    pub moves: Vec<(Slot, Slot)>,
}

/// How one side holds a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Held {
    /// In core or VFP registers, or in memory that needs no copying.
    Directly,
    /// Through a pointer in `r0`.
    InMemory,
    /// In `f0`. It gets there, or away, through the buffer.
    InFpa,
}

/// All that one thunk does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub arguments: Transfer,
    /// The size of the stack arguments that it passes on.
    pub stack: u32,
    pub result: Transfer,
    pub result_size: u32,
    /// How the function gives the result.
    pub given: Held,
    /// How the thunk's caller expects it.
    pub expected: Held,
}

/// The thunks for callbacks of one type.
pub struct Pool {
    name: String,
    /// Inward and outward.
    pub plans: [Plan; 2],
}

impl Pool {
    /// The routine that turns a function pointer into one that can be called in `direction`.
    pub fn converter(&self, direction: Direction) -> String {
        format!("{}.{direction:?}.anyfpu.convert", self.name).to_lowercase()
    }

    /// The name of the code that is called in `direction`.
    pub fn code(&self, part: &str, direction: Direction, target: &Target) -> String {
        let convention = if direction == Direction::Inward {
            target.caller
        } else {
            target.callee
        };
        format!("{}.{part}.anyfpu.{}", self.name, suffix(convention))
    }
}

/// Plans thunks, and gathers the pools that they use.
pub struct Planner<'a> {
    target: &'a Target,
    compiler: Option<Compiler>,
    pub pools: Vec<Pool>,
    pool_of_plans: HashMap<[Plan; 2], usize>,
    /// By the address of a prototype in the declarations, which outlive the planner's work.
    pool_of_type: HashMap<*const Prototype, usize>,
    depth: usize,
}

impl<'a> Planner<'a> {
    pub fn new(request: &Request, target: &'a Target) -> Self {
        Self {
            target,
            compiler: request
                .compiler
                .or(target.caller.is_apcs().then_some(Compiler::Gcc)),
            pools: Vec::new(),
            pool_of_plans: HashMap::new(),
            pool_of_type: HashMap::new(),
            depth: 0,
        }
    }

    /// The caller's placement and the library's, or `None` if they are alike.
    pub fn placements(&self, prototype: &Prototype) -> Result<Option<[Placement; 2]>, Reason> {
        if prototype.is_unspecified {
            return Err(
                "it is declared with no list of parameters; write (void), or the list".into(),
            );
        }
        let both = |compiler| {
            let pair = [self.target.caller, self.target.callee]
                .map(|it| Placement::of(prototype, it, compiler));
            (pair[0] != pair[1]).then_some(pair)
        };
        let placements = both(self.compiler.unwrap_or(Compiler::Gcc));
        if self.compiler.is_none() && placements != both(Compiler::Clang) {
            return Err("GCC and clang pass its arguments differently; say which built both sides with --compiler".into());
        }
        Ok(placements)
    }

    /// What in `ty`, or behind its pointers, is not the same to both sides.
    pub fn hazard(&self, ty: &Type, declared: &Declarations) -> Option<Reason> {
        let (mut waiting, mut seen) = (vec![ty], HashSet::new());
        while let Some(ty) = waiting.pop() {
            match &ty.kind {
                Kind::Float if self.target.swaps_words && ty.size == 8 => {
                    return Some(
                        "a double, whose words the two sides store in opposite orders".into(),
                    );
                }
                Kind::Pointer(part)
                | Kind::Array(part, _)
                | Kind::Complex(part)
                | Kind::Vector(part) => waiting.push(part),
                Kind::Record(record) => waiting.extend(record.fields.iter().map(|field| &field.ty)),
                Kind::Tag(index) if seen.insert(*index) => {
                    match &declared.tags[*index].definition {
                        Some(Ok(definition)) => waiting.push(definition),
                        Some(Err(unknown)) => {
                            return Some(format!("a structure that cannot be read: {unknown}"));
                        }
                        None => {}
                    }
                }
                Kind::Function(prototype) => {
                    let placements = declared
                        .complete_call(prototype)
                        .and_then(|it| self.placements(&it));
                    match placements {
                        Ok(None) if !(prototype.is_variadic && self.target.swaps_words) => {}
                        Ok(_) => {
                            return Some(
                                "a function that takes or gives floating-point values".into(),
                            );
                        }
                        Err(reason) => return Some(format!("a function, and {reason}")),
                    }
                    waiting.extend(prototype.parameters.iter().chain([&prototype.result]));
                }
                _ => {}
            }
        }
        None
    }

    /// The thunk for calls in `direction`, or `None` if they need none.
    pub fn plan(
        &mut self,
        prototype: &Prototype,
        direction: Direction,
        declared: &Declarations,
    ) -> Result<Option<Plan>, Reason> {
        let call = declared.complete_call(prototype)?;
        let placements = self.placements(&call)?;
        let values = || call.parameters.iter().chain([&call.result]);
        if call.is_variadic && self.target.swaps_words {
            return Err(
                "it is variadic, and the two sides store the words of a double in opposite orders"
                    .into(),
            );
        }
        if placements.is_none() && values().all(|ty| self.hazard(ty, declared).is_none()) {
            return Ok(None);
        }
        if call.is_variadic {
            return Err("it is variadic, so no thunk can pass its arguments on, yet its result or a callback needs one".into());
        }
        if values().map(|ty| ty.size).sum::<u64>() > MAX_COPIED {
            return Err(format!("it passes over {MAX_COPIED} bytes by value"));
        }
        let [mut from, mut to] = placements.unwrap_or_else(|| {
            let compiler = self.compiler.unwrap_or(Compiler::Gcc);
            [self.target.caller, self.target.callee].map(|it| Placement::of(&call, it, compiler))
        });
        if direction == Direction::Outward {
            (from, to) = (to, from);
        }

        let mut arguments = Transfer::default();
        for (index, ty) in call.parameters.iter().enumerate() {
            let slots = [
                self.slots(&from.arguments[index], Slot::Incoming)?,
                self.slots(&to.arguments[index], Slot::Outgoing)?,
            ];
            let added = self.transfer(ty, slots, direction.reversed(), declared, &mut arguments);
            added.map_err(|reason| format!("argument {} {reason}", index + 1))?;
        }

        let (ty, mut result) = (&call.result, Transfer::default());
        let held = |place: &Place| match place.pieces.first().map(|piece| piece.location) {
            _ if place.is_indirect => Held::InMemory,
            Some(Location::Fpa(_)) => Held::InFpa,
            _ => Held::Directly,
        };
        let (mut given, mut expected) = (held(&to.result), held(&from.result));
        let slots = |place, memory: fn(u32) -> Slot| match held(place) {
            Held::Directly => self.slots(place, memory),
            Held::InMemory => Ok((0..ty.size as u32).step_by(4).map(memory).collect()),
            Held::InFpa => Ok((0..ty.size as u32).step_by(4).map(Slot::Buffer).collect()),
        };
        if (given, expected) == (Held::InMemory, Held::InMemory)
            && self.hazard(ty, declared).is_none()
        {
            (given, expected) = (Held::Directly, Held::Directly);
        } else if expected == Held::InMemory
            && (!ty.size.is_multiple_of(4) || ty.align < 4 && !self.target.has_v6)
        {
            return Err("its result is a packed structure".into());
        } else {
            let slots = [
                slots(&to.result, Slot::Buffer)?,
                slots(&from.result, Slot::Result)?,
            ];
            let added = self.transfer(ty, slots, direction, declared, &mut result);
            added.map_err(|reason| format!("its result {reason}"))?;
        }
        Ok(Some(Plan {
            arguments,
            stack: to.stack as u32,
            result,
            result_size: ty.size as u32,
            given,
            expected,
        }))
    }

    /// The words of a value, in the order in which it has them in memory.
    fn slots(&self, place: &Place, stack: fn(u32) -> Slot) -> Result<Vec<Slot>, Reason> {
        // A double's high word is in the odd register, and comes first in big-endian memory.
        let flip = u8::from(self.target.endian == Endianness::Big);
        let mut slots = Vec::new();
        for piece in &place.pieces {
            let words = 0..piece.size.div_ceil(4) as u32;
            match piece.location {
                Location::Single(_) if piece.size == 2 && (place.pieces.len() > 1 || flip == 1) => {
                    return Err(
                        "it passes half-precision values in a structure, or big-endian".into(),
                    );
                }
                Location::Core(n) => slots.push(Slot::Core(n)),
                Location::Single(n) => slots.push(Slot::Single(n)),
                Location::Double(n) => {
                    slots.extend(words.map(|word| Slot::Single((2 * n + word as u8) ^ flip)))
                }
                Location::Quad(n) => {
                    slots.extend(words.map(|word| Slot::Single((4 * n + word as u8) ^ flip)))
                }
                Location::Stack(offset) => {
                    slots.extend(words.map(|word| stack(offset as u32 + 4 * word)))
                }
                _ => unreachable!("no other register holds words of an ARM call"),
            }
        }
        Ok(slots)
    }

    /// Adds the moves of one value. Function pointers in it will be called in `direction`.
    fn transfer(
        &mut self,
        ty: &Type,
        [from, mut to]: [Vec<Slot>; 2],
        direction: Direction,
        declared: &Declarations,
        transfer: &mut Transfer,
    ) -> Result<(), Reason> {
        let mut waiting = vec![(ty, 0)];
        while let Some((ty, offset)) = waiting.pop() {
            let Some(hazard) = self.hazard(ty, declared).filter(|_| ty.size > 0) else {
                continue;
            };
            let word = offset as usize / 4;
            match &ty.kind {
                Kind::Record(record) if record.is_union => {
                    return Err(format!("has a union with {hazard}"));
                }
                Kind::Record(record) => waiting.extend(
                    record
                        .fields
                        .iter()
                        .map(|it| (&it.ty, offset + it.bit_offset / 8)),
                ),
                Kind::Array(part, _) | Kind::Complex(part) | Kind::Vector(part) => {
                    waiting.extend(
                        (0..ty.size)
                            .step_by(part.size as usize)
                            .map(|at| (&**part, offset + at)),
                    );
                }
                _ if offset % 4 != 0 => return Err(format!("is a packed structure with {hazard}")),
                Kind::Float => to.swap(word, word + 1),
                Kind::Pointer(target) if let Kind::Function(prototype) = &target.kind => {
                    let pool = self
                        .pool(prototype, declared)
                        .map_err(|reason| format!("is a callback, and {reason}"))?;
                    transfer
                        .callbacks
                        .push((from[word], self.pools[pool].converter(direction)));
                }
                _ => return Err(format!("points to memory that leads to {hazard}")),
            }
        }
        transfer
            .moves
            .extend(from.into_iter().zip(to).filter(|(from, to)| from != to));
        Ok(())
    }

    fn pool(&mut self, prototype: &Prototype, declared: &Declarations) -> Result<usize, Reason> {
        if let Some(&index) = self.pool_of_type.get(&(prototype as *const _)) {
            return Ok(index);
        }
        if self.depth == MAX_CALLBACK_DEPTH {
            return Err("callbacks nest without end".into());
        }
        self.depth += 1;
        let inward = self.plan(prototype, Direction::Inward, declared);
        let both = inward.and_then(|inward| {
            Ok(inward.zip(self.plan(prototype, Direction::Outward, declared)?))
        });
        self.depth -= 1;
        let plans = both?.ok_or("its type cannot be read")?.into();
        let index = *self.pool_of_plans.entry(plans).or_insert_with_key(|plans| {
            // Equal names mean equal code, so two bridged libraries can share a pool.
            let mut hasher = DefaultHasher::new();
            (plans, self.target).hash(&mut hasher);
            self.pools.push(Pool {
                name: format!("callback.{:016x}", hasher.finish()),
                plans: plans.clone(),
            });
            self.pools.len() - 1
        });
        self.pool_of_type.insert(prototype, index);
        Ok(index)
    }

    /// The convention that has floating-point values in core registers.
    pub fn integer_side(&self) -> Convention {
        if self.target.caller.is_apcs() {
            Convention::ApcsSoft
        } else {
            Convention::Base
        }
    }
}
