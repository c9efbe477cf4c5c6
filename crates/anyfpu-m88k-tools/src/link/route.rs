//! How an instruction reaches a value that its 16 bits cannot hold.

use anyfpu_m88k::{Encoding, Field, Instruction, Op, Shape};

/// The bytes that one base register reaches.
pub const SEGMENT: u32 = 0x1_0000;
/// The bytes that all three do.
pub const NEAR_BYTES: u32 = 3 * SEGMENT;
/// The first of them.
pub const FIRST_BASE: u32 = 26;
/// The register that values are built in.
pub const SCRATCH: u32 = 29;

/// The word of an encoding, with its fields zero.
pub const fn template(op: Op, shape: Shape) -> u32 {
    let mut rows = Encoding::ALL;
    while let [row, rest @ ..] = rows {
        if row.op as u8 == op as u8 && row.shape as u8 == shape as u8 {
            return row.bits;
        }
        rows = rest;
    }
    panic!("the table has no such encoding")
}

const OR: u32 = template(Op::Or, Shape::Immediate);
const OR_UPPER: u32 = template(Op::OrU, Shape::Immediate);
const ADDU: u32 = template(Op::Addu, Shape::Immediate);
const OPCODE: u32 = 0x3F << 26;

/// What can be done with an instruction that has an immediate.
#[derive(Clone, Copy)]
struct Rewrite {
    /// The same operation on a register.
    on_register: u32,
    /// An operation that adds its immediate to rS1, and does the same as this one if rS1 is r0.
    adding: Option<u32>,
}

/// By opcode. `and` has none: with an immediate it keeps the high half, so a wider one is ambiguous.
const REWRITES: [Option<Rewrite>; 64] = {
    let (mut rewrites, mut rows) = ([None; 64], Encoding::ALL);
    while let [row, rest @ ..] = rows {
        rows = rest;
        let (on_register, adding) = match (row.op, row.shape) {
            (Op::And | Op::AndU | Op::MaskU | Op::OrU | Op::XorU, _) => continue,
            (Op::Mask, _) => (template(Op::And, Shape::Register), None),
            (op, Shape::ImmediateBound) => (template(op, Shape::RegisterBound), None),
            (op @ (Op::Or | Op::Xor | Op::Add | Op::Addu), Shape::Immediate) => {
                (template(op, Shape::Register), Some(ADDU))
            }
            (op, Shape::Immediate) if op.access_size().is_some() => {
                (template(op, Shape::Register), Some(row.bits))
            }
            (op, Shape::Immediate) => (template(op, Shape::Register), None),
            _ => continue,
        };
        rewrites[(row.bits >> 26) as usize] = Some(Rewrite {
            on_register,
            adding,
        });
    }
    rewrites
};

/// Whether the linker can give this instruction an immediate of 32 bits.
pub fn takes_any_value(instruction: Instruction) -> bool {
    is_rewritable(instruction.word())
}

pub fn is_rewritable(word: u32) -> bool {
    REWRITES[(word >> 26) as usize].is_some()
}

/// Where r26 points, if the base registers may be used.
#[derive(Clone, Copy)]
pub struct Bases(pub Option<u32>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The value fits.
    Direct,
    /// From a base register.
    Near { base: u8, offset: u16 },
    /// Through r29.
    Far,
}

/// An instruction, and up to two that must run before it. Those read no register of the program's
/// and write only r29, so they may run early.
#[derive(Clone, Copy)]
pub struct Sequence {
    prefix: [u32; 2],
    length: u8,
    pub last: u32,
}

impl Sequence {
    pub fn of(last: u32) -> Self {
        Self {
            prefix: [0; 2],
            length: 0,
            last,
        }
    }

    /// Puts `value` in r29, before `last`.
    pub fn with_scratch(value: u32, last: u32) -> Self {
        let prefix = [
            to_scratch(OR_UPPER, 0, value >> 16),
            to_scratch(OR, SCRATCH, value),
        ];
        Self {
            prefix,
            length: 2,
            last,
        }
    }

    pub fn prefix(&self) -> &[u32] {
        &self.prefix[..self.length.into()]
    }
}

fn with_operands(word: u32, source: u32, immediate: u32) -> u32 {
    Field::Immediate.replace(Field::S1.replace(word, source as i32), immediate as i32)
}

fn to_scratch(template: u32, source: u32, immediate: u32) -> u32 {
    with_operands(
        template | Field::D.encode(SCRATCH as i32),
        source,
        immediate,
    )
}

impl Route {
    pub fn to(value: u32, bases: Bases) -> Self {
        match bases.0.map(|first| value.wrapping_sub(first)) {
            _ if value < SEGMENT => Self::Direct,
            Some(offset @ ..NEAR_BYTES) => Self::Near {
                base: (FIRST_BASE + offset / SEGMENT) as u8,
                offset: offset as u16,
            },
            _ => Self::Far,
        }
    }

    /// The instructions that do what `word` would with an immediate of `value`.
    pub fn rewrite(self, word: u32, value: u32) -> Sequence {
        let rewrite = REWRITES[(word >> 26) as usize].filter(|_| self != Self::Direct);
        let Some(Rewrite {
            on_register,
            adding,
        }) = rewrite
        else {
            return Sequence::of(Field::Immediate.replace(word, value as i32));
        };
        let adding = adding
            .filter(|_| Field::S1.decode(word) == 0)
            .map(|opcode| word & !OPCODE | opcode);
        let on_scratch = on_register | word & (Field::D.mask() | Field::S1.mask()) | SCRATCH;
        let after = |first, last| Sequence {
            prefix: [first, 0],
            length: 1,
            last,
        };
        match (self, adding) {
            (Self::Near { base, offset }, Some(word)) => {
                Sequence::of(with_operands(word, base.into(), offset.into()))
            }
            (Self::Near { base, offset }, None) => {
                after(to_scratch(ADDU, base.into(), offset.into()), on_scratch)
            }
            (_, Some(word)) => after(
                to_scratch(OR_UPPER, 0, value >> 16),
                with_operands(word, SCRATCH, value),
            ),
            (_, None) => Sequence::with_scratch(value, on_scratch),
        }
    }

    pub fn inserted(self, word: u32) -> u8 {
        self.rewrite(word, 0).length
    }
}
