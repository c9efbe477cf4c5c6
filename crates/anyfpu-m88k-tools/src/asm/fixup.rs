//! Putting an expression's value in its place, or passing it on to the linker.

use anyfpu_m88k::{Field, Instruction};

use super::expression::{Expression, Stop, Value, in_range};
use super::{Assembler, Parsed, fault};
use crate::elf::{Contents, Patch, Relocation};
use crate::link;

/// What an expression fills.
#[derive(Clone, Copy)]
pub enum Hole {
    Field(Field),
    /// This many bytes.
    Integer(u8),
}

pub struct Fixup {
    pub expression: Expression,
    pub hole: Hole,
    pub section: usize,
    /// Of the instruction or the integer.
    pub offset: u32,
}

impl Assembler<'_> {
    /// Fills a hole that has been emitted, now if possible.
    pub(super) fn fill(&mut self, fixup: Fixup) -> Parsed {
        let (section, may_grow) = (fixup.section, matches!(fixup.hole, Hole::Field(_)));
        let relocations = self.sections[section].section.relocations.len();
        let is_settled = match self.evaluate(fixup.expression, 0) {
            Ok(value) => {
                self.place(value, &fixup)?;
                self.sections[section].section.relocations.len() == relocations
            }
            Err(Stop::Waiting { .. })
                if self.sections[section].section.contents != Contents::Zeros =>
            {
                self.fixups.push(fixup);
                false
            }
            Err(stop) => return Err(stop.into_fault(self)),
        };
        self.sections[section].stretch += u32::from(may_grow && !is_settled);
        Ok(())
    }

    pub(super) fn resolve(&mut self, fixup: Fixup) -> Parsed {
        let value = self
            .evaluate(fixup.expression, 0)
            .map_err(|stop| stop.into_fault(self))?;
        self.place(value, &fixup)
    }

    fn place(&mut self, value: Value, fixup: &Fixup) -> Parsed {
        let at = fixup.expression.at;
        let fits_16_bits = value
            .constant()
            .is_some_and(|number| u16::try_from(number).is_ok());
        let (patch, skipped) = match (fixup.hole, value.half) {
            (Hole::Field(Field::Immediate), Some(half)) => (half, 2),
            (Hole::Integer(2), Some(half)) => (half, 0),
            (_, Some(_)) => return fault(at, "`hi16` or `lo16` of a symbol needs a 16-bit place"),
            (Hole::Field(Field::Immediate), _) if !fits_16_bits => {
                let bytes = &self.sections[fixup.section].section.bytes[fixup.offset as usize..];
                let instruction = bytes
                    .first_chunk()
                    .and_then(|&word| Instruction::decode(u32::from_be_bytes(word)));
                if !instruction.is_some_and(link::takes_any_value) && value.constant().is_some() {
                    in_range(value, "this instruction's immediate", 0..=0xFFFF, at)?;
                }
                (Patch::Half, 2)
            }
            (Hole::Field(Field::Near | Field::Far), _) if value.minus.is_some() => {
                return fault(at, "a branch needs a label or an address, not a distance");
            }
            (Hole::Field(Field::Near), _) => (Patch::Near, 0),
            (Hole::Field(Field::Far), _) => (Patch::Far, 0),
            (Hole::Field(field), _) => {
                let range = field.range();
                // A width of 32 is encoded as zero.
                let greatest = i64::from(*range.end()) + i64::from(field == Field::Width);
                let number = in_range(value, description(field), 0..=greatest, at)?;
                return self.store(&field.encode(number as i32).to_be_bytes(), fixup);
            }
            (Hole::Integer(1), _) if value.constant().is_none() => (Patch::Byte, 0),
            (Hole::Integer(2), _) if value.constant().is_none() => (Patch::Half, 0),
            (Hole::Integer(4), _) if value.constant().is_none() => (Patch::Word, 0),
            (Hole::Integer(size), _) => {
                let unused = 64 - 8 * u32::from(size);
                let greatest = (u64::MAX >> unused).min(i64::MAX as u64) as i64;
                let number = in_range(value, "the value", i64::MIN >> unused..=greatest, at)?;
                return self.store(&number.to_be_bytes()[8 - usize::from(size)..], fixup);
            }
        };
        if value.number < i32::MIN.into() || value.number > u32::MAX.into() {
            return fault(at, format!("{} does not fit in 32 bits", value.number));
        }
        for symbol in [value.plus, value.minus].into_iter().flatten() {
            self.symbols.entries[symbol as usize].is_relocated = true;
        }
        let section = &mut self.sections[fixup.section].section;
        if section.contents == Contents::Zeros {
            return fault(at, ONLY_ZEROS);
        }
        let (offset, addend) = (fixup.offset + skipped, value.number as u32);
        section.relocations.push(Relocation {
            offset,
            patch,
            symbol: value.plus,
            minus: value.minus,
            addend,
        });
        Ok(())
    }

    fn store(&mut self, bytes: &[u8], fixup: &Fixup) -> Parsed {
        let section = &mut self.sections[fixup.section].section;
        if section.contents != Contents::Zeros {
            let stored = &mut section.bytes.to_mut()[fixup.offset as usize..];
            stored
                .iter_mut()
                .zip(bytes)
                .for_each(|(stored, byte)| *stored |= byte);
        } else if bytes.iter().any(|&byte| byte != 0) {
            return fault(fixup.expression.at, ONLY_ZEROS);
        }
        Ok(())
    }
}

pub const ONLY_ZEROS: &str = "this section holds only zeros; use `data`";

fn description(field: Field) -> &'static str {
    match field {
        Field::Width => "the field's width",
        Field::Offset => "the field's offset",
        Field::Bit => "the bit's number",
        Field::Condition => "the condition (or eq0, ne0, gt0, ge0, lt0 or le0)",
        Field::Vector => "the vector",
        _ => "the immediate",
    }
}
