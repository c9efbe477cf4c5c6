//! The text: gathering it, finding what must be rewritten, and giving every word its address.

use std::ops::Range;

use anyfpu_m88k::{Field, Instruction};

use super::data::Data;
use super::expansion::{Branch, MAX_WORDS, Reach, Site};
use super::resolve::{Object, Places, Target};
use super::route::{Bases, FIRST_BASE, Route, is_rewritable};
use super::{Error, Summary};
use crate::elf::{Binding, CODE_MARK, Contents, DATA_MARK, Home, MAX_CONTENTS, Patch, Relocation};

/// What is known of a word.
mod is {
    pub const CODE: u8 = 1;
    /// It has a delay slot.
    pub const DELAYED: u8 = 1 << 1;
    /// It may be a system call.
    pub const TRAP: u8 = 1 << 2;
    /// A symbol or a reference leads to it.
    pub const ENTERED: u8 = 1 << 3;
    /// Another assembler made it, and so its branches may have no relocations.
    pub const FOREIGN: u8 = 1 << 4;
}

const RESERVED_REGISTERS: u32 = 0xF << FIRST_BASE;
const FIRST_USER_VECTOR: i32 = 128;
/// Each repair can put other branches out of reach. After this many passes, each one halves the
/// distance that is left alone, which bounds their number.
const EXACT_PASSES: u32 = 6;

/// A distance in a branch's field, in few enough bytes for a pass over them all to be quick.
#[derive(Clone, Copy)]
struct Span {
    site: u32,
    /// The site's first word in the source, and the branch's place in its expansion.
    index: u32,
    word: u8,
    field: Field,
    target: Target,
}

#[derive(Default)]
pub struct Text {
    words: Vec<u32>,
    flags: Vec<u8>,
    /// The offset of each object's sections.
    sections: Vec<Vec<u32>>,
    /// The words that must keep an alignment, in order.
    alignments: Vec<(u32, u32)>,
    /// In order.
    sites: Vec<Site>,
    /// The address of each word, and of the end.
    addresses: Vec<u32>,
    start: u32,
}

impl Text {
    /// Joins the text sections, and refuses code that uses the linker's registers.
    pub fn gather(objects: &[Object]) -> Result<Self, Error> {
        let mut text = Self::default();
        for object in objects {
            let mut marks = vec![Vec::new(); object.file.sections.len()];
            for symbol in &object.file.symbols {
                if let (Home::Section(section), CODE_MARK | DATA_MARK) = (symbol.home, symbol.name)
                {
                    marks[section].push((symbol.value, symbol.name == CODE_MARK));
                }
            }
            let mut starts = vec![0; marks.len()];
            for (index, section) in object.text_sections() {
                if 4 * text.words.len() + section.bytes.len() > MAX_CONTENTS {
                    return Err(Error::TooLarge("text"));
                }
                starts[index] = 4 * text.words.len() as u32;
                text.alignments
                    .push((text.words.len() as u32, section.align));
                marks[index].sort_unstable();
                text.append(object, index, &marks[index])?;
            }
            text.sections.push(starts);
        }
        // The end is a place too.
        text.flags.push(0);
        Ok(text)
    }

    fn append(
        &mut self,
        object: &Object,
        section: usize,
        mut marks: &[(u32, bool)],
    ) -> Result<(), Error> {
        let mut kind = if marks.is_empty() {
            is::CODE | is::FOREIGN
        } else {
            0
        };
        for (bytes, offset) in object.file.sections[section]
            .bytes
            .chunks(4)
            .zip((0..).step_by(4))
        {
            while let Some(&(_, is_code)) = marks.first().filter(|mark| mark.0 <= offset) {
                (kind, marks) = (u8::from(is_code) * is::CODE, &marks[1..]);
            }
            let word = bytes
                .iter()
                .zip([24, 16, 8, 0])
                .fold(0, |word, (&byte, shift)| word | u32::from(byte) << shift);
            let mut flags = kind;
            if kind & is::CODE != 0
                && let Some(instruction) = Instruction::decode(word)
            {
                let reserved = (instruction.reads() | instruction.writes()) & RESERVED_REGISTERS;
                if reserved != 0 && !object.is_start_up {
                    return Err(Error::ReservedRegister {
                        place: object.describe(section, offset),
                        instruction: instruction.to_string(),
                        register: reserved.trailing_zeros(),
                    });
                }
                let has_vector = instruction.shape().fields().contains(&Field::Vector);
                flags |= u8::from(instruction.has_delay_slot()) * is::DELAYED;
                flags |=
                    u8::from(has_vector && instruction.get(Field::Vector) >= FIRST_USER_VECTOR)
                        * is::TRAP;
            }
            self.words.push(word);
            self.flags.push(flags);
        }
        Ok(())
    }

    pub fn start_of(&self, object: usize, section: usize) -> u32 {
        self.sections[object][section]
    }

    pub fn word(&self, index: usize) -> u32 {
        self.words[index]
    }

    pub fn is_code(&self, offset: u32) -> bool {
        self.flags[offset as usize / 4] & is::CODE != 0
    }

    fn follows(&self, index: usize, flag: u8) -> bool {
        index > 0 && self.flags[index - 1] & flag != 0
    }

    /// Whether a relocation at this offset is an immediate that can be given any value.
    pub fn is_immediate(&self, offset: u32, relocation: &Relocation) -> bool {
        (relocation.patch, relocation.minus, offset % 4) == (Patch::Half, None, 2)
            && self.is_code(offset)
            && is_rewritable(self.words[offset as usize / 4])
    }

    /// The relocations that [are immediates](Self::is_immediate), with their objects and words.
    pub fn immediates<'a>(
        &'a self,
        objects: &'a [Object],
    ) -> impl Iterator<Item = (usize, usize, &'a Relocation)> {
        objects
            .iter()
            .enumerate()
            .flat_map(move |(number, object)| {
                object.text_sections().flat_map(move |(index, section)| {
                    section.relocations.iter().filter_map(move |relocation| {
                        let offset = self.start_of(number, index) + relocation.offset;
                        self.is_immediate(offset, relocation).then_some((
                            number,
                            offset as usize / 4,
                            relocation,
                        ))
                    })
                })
            })
    }

    /// A size that the linked text cannot pass.
    pub fn size_bound(&self, objects: &[Object]) -> u64 {
        let sections = objects.iter().flat_map(Object::text_sections);
        let growth = sections
            .flat_map(|(_, section)| &section.relocations)
            .map(|relocation| match relocation.patch {
                Patch::Align => relocation.addend.into(),
                Patch::Near | Patch::Far | Patch::Half => 4 * MAX_WORDS as u64,
                _ => 0,
            });
        let padding = self.alignments.iter().map(|&(_, align)| u64::from(align));
        4 * self.words.len() as u64 + growth.chain(padding).sum::<u64>()
    }

    /// Finds the sites, and the route of each immediate.
    pub fn plan(
        &mut self,
        objects: &[Object],
        places: &Places,
        data: &Data,
        bases: Bases,
    ) -> Result<(), Error> {
        let sections = objects.iter().flat_map(Object::text_sections);
        let relocations = sections.map(|(_, section)| section.relocations.len());
        self.sites.reserve(relocations.sum());
        for (number, object) in objects.iter().enumerate() {
            let symbols = object.file.symbols.iter().zip(0..);
            for (_, symbol) in symbols.filter(|(symbol, _)| symbol.binding != Binding::Local) {
                self.enter(places.target(number, Some(symbol), 0, data));
            }
            for (index, section) in object.sections() {
                for relocation in &section.relocations {
                    let target = places.target(number, relocation.symbol, relocation.addend, data);
                    self.enter(match relocation.minus {
                        Some(_) => places.target(number, relocation.symbol, 0, data),
                        None => target,
                    });
                    if section.contents == Contents::Text {
                        let offset = self.start_of(number, index) + relocation.offset;
                        let fail = |problem| object.error(index, relocation.offset & !3, problem);
                        self.note(offset, relocation, target, bases).map_err(fail)?;
                    }
                }
            }
        }
        for site in &mut self.sites {
            site.slot_is_entered =
                site.follows_trap || self.flags[site.index as usize + 1] & is::ENTERED != 0;
        }
        self.alignments.sort_unstable();
        self.sites.sort_by_key(|site| site.index);
        self.sites.dedup_by(|later, site| {
            let is_same = later.index == site.index;
            if is_same {
                (site.branch, site.operand) =
                    (site.branch.or(later.branch), site.operand.or(later.operand));
            }
            is_same
        });
        Ok(())
    }

    fn enter(&mut self, target: Target) {
        if let Target::Text { offset, .. } = target {
            self.flags[offset as usize / 4] |= is::ENTERED;
        }
    }

    fn note(
        &mut self,
        offset: u32,
        relocation: &Relocation,
        target: Target,
        bases: Bases,
    ) -> Result<(), &'static str> {
        let index = offset as usize / 4;
        let is_slot = self.follows(index, is::DELAYED);
        let mut site = Site::default();
        if relocation.patch == Patch::Align {
            self.alignments.push((index as u32, relocation.addend));
            return Ok(());
        } else if let Patch::Near | Patch::Far = relocation.patch {
            let instruction =
                Instruction::decode(self.words[index]).filter(|_| self.is_code(offset));
            let field = instruction.and_then(Instruction::displacement_field);
            let (instruction, field) = instruction
                .zip(field)
                .ok_or("a branch's relocation is on something else")?;
            let low_bits = match target {
                Target::Address(address) => address,
                Target::Text { offset, beyond } => offset | beyond,
            };
            if !low_bits.is_multiple_of(4) {
                return Err("the branch's target does not start a word");
            } else if is_slot {
                return Err("a branch cannot stand in a delay slot");
            }
            site.branch = Some(Branch {
                instruction,
                field,
                target,
                reach: Reach::Itself,
            });
        } else if self.is_immediate(offset, relocation) {
            // An address in the text is not known yet, so it gets room for any value.
            let route = match target {
                Target::Address(value) => Route::to(value, bases),
                Target::Text { .. } => Route::Far,
            };
            if self.flags[index] & is::FOREIGN != 0 && route.inserted(self.words[index]) != 0 {
                return Err(
                    "the value is out of reach, and only code from `anyfpu asm` can take inserted instructions",
                );
            }
            site.operand = Some((target, route));
        } else {
            return Ok(());
        }
        let first = index - usize::from(is_slot);
        site.index = first as u32;
        site.has_slot = self.flags[first] & is::DELAYED != 0;
        site.follows_trap = self.follows(first, is::TRAP);
        if first + site.source_words() > self.words.len() || self.follows(first, is::DELAYED) {
            return Err("a delay slot must hold one instruction that is not a branch");
        }
        self.sites.push(site);
        Ok(())
    }

    /// Gives every word its address, and repairs the branches that then fall short.
    pub fn lay_out(&mut self, start: u32) -> Result<(), Error> {
        self.start = start;
        let mut strides = vec![1; self.words.len()];
        let mut spans: Vec<_> = (0..self.sites.len())
            .filter_map(|site| self.measure(site, &mut strides))
            .collect();
        for pass in 0_u32.. {
            self.assign_addresses(&strides)?;
            if spans.iter().all(|span| self.reaches(span, 0)) {
                break;
            }
            let mut kept = 0;
            for number in 0..spans.len() {
                let mut span = Some(spans[number]);
                if self.falls_short(&spans[number], pass.saturating_sub(EXACT_PASSES))? {
                    span = self.repair(spans[number], &mut strides);
                }
                if let Some(span) = span {
                    spans[kept] = span;
                    kept += 1;
                }
            }
            spans.truncate(kept);
        }
        Ok(())
    }

    /// Whether a branch must be repaired, or is within `margin` bits of that and can be.
    fn falls_short(&self, span: &Span, margin: u32) -> Result<bool, Error> {
        if self.reaches(span, margin) {
            Ok(false)
        } else if self.flags[span.index as usize] & is::FOREIGN == 0 {
            Ok(true)
        } else if self.reaches(span, 0) {
            Ok(false)
        } else {
            let place = format!("the branch at {:#x}", self.origin(span));
            let problem =
                "its target is out of reach, and only code from `anyfpu asm` can be repaired"
                    .into();
            Err(Error::Reference { place, problem })
        }
    }

    /// Gives a branch the next longer reach. The longest has no span.
    fn repair(&mut self, span: Span, strides: &mut [u8]) -> Option<Span> {
        self.sites[span.site as usize].branch.as_mut()?.reach = match span.field {
            Field::Near => Reach::ByBranch,
            _ => Reach::ByJump,
        };
        self.measure(span.site as usize, strides)
    }

    /// Sets the `strides` of a site: the words from each of its source's to the next.
    fn measure(&self, number: usize, strides: &mut [u8]) -> Option<Span> {
        let site = &self.sites[number];
        let index = site.index as usize;
        let expansion = site.expand(&self.words[index..], 0, |_| 0);
        let (words, slot) = (expansion.words().len() as u8, expansion.last_entry as u8);
        match site.has_slot {
            true => (strides[index], strides[index + 1]) = (slot, words - slot),
            false => strides[index] = words,
        }
        let (word, field) = expansion.distance?;
        Some(Span {
            site: number as u32,
            index: site.index,
            word: word as u8,
            field,
            target: site.branch?.target,
        })
    }

    fn origin(&self, span: &Span) -> u32 {
        self.addresses[span.index as usize] + 4 * u32::from(span.word)
    }

    /// Whether the distance fits its field, with `margin` bits to spare.
    #[inline]
    fn reaches(&self, span: &Span, margin: u32) -> bool {
        let bytes = self.address(span.target).wrapping_sub(self.origin(span));
        let words = i64::from(bytes as i32 >> 2) << margin.min(32);
        i32::try_from(words).is_ok_and(|words| span.field.range().contains(&words))
    }

    fn assign_addresses(&mut self, strides: &[u8]) -> Result<(), Error> {
        let mut addresses = std::mem::take(&mut self.addresses);
        addresses.clear();
        addresses.reserve(self.flags.len());
        let mut at = u64::from(self.start);
        let end = (strides.len() as u32, 1);
        for &(index, align) in self.alignments.iter().chain([&end]) {
            let run = &strides[addresses.len()..index as usize];
            addresses.extend(run.iter().map(|&stride| {
                let address = at as u32;
                at += 4 * u64::from(stride);
                address
            }));
            if !self.follows(index as usize, is::DELAYED) {
                at = at.next_multiple_of(align.into());
            }
        }
        addresses.push(at as u32);
        if at > u32::MAX.into() {
            return Err(Error::AddressSpace("the text"));
        } else if at - u64::from(self.start) > MAX_CONTENTS as u64 {
            return Err(Error::TooLarge("text"));
        }
        self.addresses = addresses;
        Ok(())
    }

    pub fn range(&self) -> Range<u32> {
        self.start..self.addresses[self.words.len()]
    }

    pub fn address(&self, target: Target) -> u32 {
        match target {
            Target::Address(address) => address,
            Target::Text { offset, beyond } => {
                (self.addresses[offset as usize / 4] + offset % 4).wrapping_add(beyond)
            }
        }
    }

    /// The linked bytes. `used` gets the address of each immediate's instruction, in order.
    pub fn emit(&self, summary: &mut Summary, used: &mut Vec<u32>) -> Vec<u8> {
        let mut words = vec![Instruction::NOP.to_be_bytes(); self.range().len() / 4];
        let place = |address: u32| (address - self.start) as usize / 4;
        for (&word, &address) in self.words.iter().zip(&self.addresses) {
            words[place(address)] = word.to_be_bytes();
        }
        for site in &self.sites {
            let (index, at) = (site.index as usize, self.addresses[site.index as usize]);
            let expansion = site.expand(&self.words[index..], at, |target| self.address(target));
            let length = expansion.words().len();
            for (place, word) in words[place(at)..].iter_mut().zip(expansion.words()) {
                *place = word.to_be_bytes();
            }
            summary.inserted += (length - site.source_words()) as u64;
            summary.repaired += u64::from(
                site.branch
                    .is_some_and(|branch| branch.reach != Reach::Itself),
            );
            if let Some((_, route)) = site.operand {
                summary.near += u64::from(matches!(route, Route::Near { .. }));
                summary.far += u64::from(route == Route::Far);
                used.push(at + 4 * (length as u32 - 1));
            }
        }
        words.into_flattened()
    }
}
