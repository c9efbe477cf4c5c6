//! Sorts instructions by the fast path that may run them.

use crate::{Encoding, Field, Op, Precision, Shape, Sizes, Suffix};

/// The fast path for an instruction: its operation, sizes and kind of operand in one dense number,
/// so that an interpreter dispatches once. See [`Fpu::execute_fast`](super::Fpu::execute_fast).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form(u8);

const fn has_forms(op: Op) -> bool {
    op.is_float() || matches!(op, Op::Mul | Op::Div | Op::Divu)
}

/// The size bits of a word, packed.
const fn size_index(word: u32) -> usize {
    (word >> 5 & 1 | word >> 6 & 2 | word >> 7 & 4) as usize
}

struct Tables {
    /// By row and [`size_index`].
    forms: [[Form; 8]; Encoding::ALL.len()],
    /// By form.
    parts: [(Op, Shape, Sizes); Form::COUNT],
}

const TABLES: Tables = {
    let mut tables = Tables {
        forms: [[Form::GENERAL; 8]; _],
        parts: [(Op::Rte, Shape::Bare, Sizes::decode(0)); _],
    };
    let (mut row, mut count) = (0, 1);
    while row < Encoding::ALL.len() {
        let Encoding {
            op, shape, suffix, ..
        } = Encoding::ALL[row];
        let mut sizes = 0;
        while has_forms(op) && sizes <= suffix as u32 {
            if sizes & !(suffix as u32) == 0 {
                tables.forms[row][size_index(sizes)] = Form(count as u8);
                tables.parts[count] = (op, shape, Sizes::decode(sizes));
                count += 1;
            }
            sizes += Suffix::ResultSize as u32;
        }
        row += 1;
    }
    assert!(count == Form::COUNT);
    tables
};

impl Form {
    /// No fast path: a control register, r0 among the destinations, or not the FPU's at all.
    pub const GENERAL: Self = Self(0);
    /// How many forms there are.
    pub const COUNT: usize = 51;
    /// Every form, in the order of [`index`](Self::index).
    pub const ALL: [Self; Self::COUNT] = {
        let (mut all, mut index) = ([Self::GENERAL; _], 0);
        while index < Self::COUNT {
            all[index] = Self(index as u8);
            index += 1;
        }
        all
    };

    /// Its place in [`ALL`](Self::ALL).
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn of(row: usize, word: u32) -> Self {
        let sizes = word & Encoding::ALL[row].suffix as u32;
        match (Field::D.decode(word), Sizes::decode(sizes).d) {
            (0, _) | (31, Precision::Double) => Self::GENERAL,
            _ => (&TABLES.forms)[row][size_index(sizes)],
        }
    }

    #[inline(always)]
    pub(super) const fn parts(self) -> (Op, Shape, Sizes) {
        (&TABLES.parts)[self.index()]
    }
}
