//! Decoding, by tables of bit patterns. The first row that matches decides.
//!
//! In a pattern `0` and `1` must match, `-` is ignored, and each letter is a field. ARM and Thumb
//! rows use the same letters for the same things, so that [`fields`] builds the operations of both.

mod arm;
mod fields;
mod narrow;
mod wide;

use fields::Fields;

use crate::features::set;
use crate::instruction::Spelling;
use crate::{ALWAYS, Encoding, Features, IfThen, Instruction, Operation};

struct Row {
    mask: u32,
    value: u32,
    /// The bits of each letter.
    fields: [u32; 26],
    needs: Features,
    spelling: Spelling,
    /// `None` if a field has a value that is not allowed.
    build: fn(Fields) -> Option<Operation>,
}

impl Row {
    const fn new(
        width: u32,
        pattern: &str,
        needs: Features,
        spelling: Spelling,
        build: fn(Fields) -> Option<Operation>,
    ) -> Self {
        let mut row = Self {
            mask: 0,
            value: 0,
            fields: [0; 26],
            needs,
            spelling,
            build,
        };
        let (mut rest, mut position) = (pattern.as_bytes(), width);
        while let [symbol, after @ ..] = rest {
            rest = after;
            if *symbol == b' ' {
                continue;
            }
            position -= 1;
            match *symbol {
                b'0' | b'1' => {
                    row.mask |= 1 << position;
                    row.value |= ((*symbol - b'0') as u32) << position;
                }
                b'-' => {}
                letter => row.fields[(letter - b'a') as usize] |= 1 << position,
            }
        }
        assert!(position == 0, "the pattern is too short");
        row
    }
}

/// A table of `pattern [features] spelling => operation` rows, whose operations see their fields
/// as `$fields` and may refuse them with `?`.
macro_rules! table {
    ($width:literal bits, $fields:ident: $($pattern:literal [$($feature:ident)*] $($spelling:expr)? => $operation:expr,)*) => {
        &[$(Row::new(
            $width,
            $pattern,
            crate::features::set!($($feature)*),
            [$($spelling,)? crate::instruction::Spelling::Usual][0],
            #[allow(unused_variables, clippy::needless_question_mark)]
            |$fields| Some($operation),
        )),*]
    };
}
use table;

impl Encoding {
    /// The mask and the value of each row of the decoder's table, for generating tests.
    pub fn patterns(self) -> Vec<(u32, u32)> {
        let rows = |table: &'static [Row], top: u32| {
            table
                .iter()
                .map(move |row| (row.mask | top, row.value | top))
        };
        match self {
            Self::Arm => rows(arm::CONDITIONAL, 0)
                .chain(rows(arm::UNCONDITIONAL, 15 << 28))
                .collect(),
            Self::Narrow => rows(narrow::TABLE, 0).collect(),
            Self::Wide => rows(wide::TABLE, 0).collect(),
        }
    }
}

impl Instruction {
    /// Decodes the ARM instruction at `address`.
    pub fn arm(word: u32, address: u32) -> Self {
        let (table, condition) = match (word >> 28) as u8 {
            15 => (arm::UNCONDITIONAL, ALWAYS),
            condition => (arm::CONDITIONAL, condition),
        };
        let blank = Self {
            address: address & !3,
            bits: word,
            encoding: Encoding::Arm,
            if_then: IfThen::NONE,
            condition,
            needs: set!(ARM),
            operation: Operation::Undefined,
            spelling: Spelling::Usual,
        };
        let mut instruction = blank.look_up(table);
        // LDRHT and its kin share their rows with LDRH's.
        if let Operation::Transfer {
            unprivileged: true, ..
        } = instruction.operation
            && instruction.needs.contains(Features::V4)
        {
            instruction.needs = instruction.needs.and(Features::V6T2);
        }
        instruction
    }

    /// Decodes the Thumb instruction at `address`. A narrow one ignores the second halfword.
    pub fn thumb([first, second]: [u16; 2], address: u32, if_then: IfThen) -> Self {
        let encoding = Encoding::of_thumb(first);
        let (table, bits) = match encoding {
            Encoding::Narrow => (narrow::TABLE, first.into()),
            _ => (wide::TABLE, u32::from(first) << 16 | u32::from(second)),
        };
        let blank = Self {
            address: address | 1,
            bits,
            encoding,
            if_then,
            condition: if_then.condition(),
            needs: set!(THUMB),
            operation: Operation::Undefined,
            spelling: Spelling::Usual,
        };
        let mut instruction = blank.look_up(table);
        match instruction.operation {
            // Only the last instruction of a block may branch.
            operation if operation.writes_pc() && if_then.advance().is_active() => return blank,
            Operation::Breakpoint(_) => instruction.condition = ALWAYS,
            _ if instruction.spelling == Spelling::Halt => instruction.condition = ALWAYS,
            _ => {}
        }
        instruction
    }

    /// Fills in an undefined instruction from the row that matches it.
    fn look_up(self, table: &'static [Row]) -> Self {
        let decode = |row| {
            let fields = Fields {
                instruction: &self,
                row,
            };
            Some(Self {
                operation: (row.build)(fields)?,
                condition: fields.condition()?,
                needs: self.needs.and(row.needs),
                spelling: row.spelling,
                ..self
            })
        };
        let row = table.iter().find(|row| self.bits & row.mask == row.value);
        row.and_then(decode).unwrap_or(self)
    }
}
