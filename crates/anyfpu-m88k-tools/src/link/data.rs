//! The data, in pieces that can move apart.

use std::collections::HashSet;
use std::ops::Range;

use super::Error;
use super::resolve::{Object, Place};
use crate::elf::{Contents, Home, MAX_CONTENTS};

pub struct Piece<'a> {
    /// `None` for zeros.
    pub bytes: Option<&'a [u8]>,
    pub size: u32,
    /// Where it starts in its section. Its address must equal this, modulo `align`.
    start: u32,
    align: u32,
    pub address: u32,
}

impl Piece<'_> {
    /// Its address if it is put at `free` or just after.
    pub fn next_address(&self, free: u64) -> u64 {
        free + u64::from(self.start).wrapping_sub(free) % u64::from(self.align)
    }
}

#[derive(Default)]
pub struct Data<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// The pieces of each object's sections.
    sections: Vec<Vec<Range<usize>>>,
    range: Range<u32>,
    /// Past this address there are only zeros.
    pub stored_end: u32,
}

impl<'a> Data<'a> {
    /// Each section is one piece. If they may be `reordered`, each symbol with a size is one too,
    /// unless a label without a size ties it to its neighbour.
    pub fn gather(objects: &'a [Object], reordered: bool) -> Self {
        let mut data = Self::default();
        for object in objects {
            let mut extents = vec![Vec::new(); object.file.sections.len()];
            let mut joints = HashSet::new();
            for symbol in object.file.symbols.iter().filter(|_| reordered) {
                match (symbol.home, symbol.size) {
                    // It may mark the end of what comes before, as well as the start of what follows.
                    (Home::Section(section), _)
                        if object.file.sections[section].contents == Contents::Text => {}
                    (Home::Section(section), 0) => _ = joints.insert((section, symbol.value)),
                    (Home::Section(section), size) => {
                        extents[section].push((symbol.value, symbol.value.saturating_add(size)))
                    }
                    _ => {}
                }
            }
            // Another assembler names data by its section, which hides the symbol that is meant.
            for symbol in object
                .file
                .symbols
                .iter()
                .filter(|symbol| symbol.name.is_empty())
            {
                if let Home::Section(section) = symbol.home {
                    extents[section].clear();
                }
            }
            let mut sections = vec![0..0; extents.len()];
            for (index, section) in object
                .sections()
                .filter(|(_, section)| section.contents != Contents::Text)
            {
                let first = data.pieces.len();
                let is_joint = |offset| joints.contains(&(index, offset));
                for cut in cuts(&mut extents[index], section.size, is_joint).windows(2) {
                    let (start, end) = (cut[0], cut[1]);
                    let bytes = (section.contents == Contents::Data)
                        .then(|| &section.bytes[start as usize..end as usize]);
                    data.pieces.push(Piece {
                        bytes,
                        size: end - start,
                        start,
                        align: section.align,
                        address: 0,
                    });
                }
                sections[index] = first..data.pieces.len();
            }
            data.sections.push(sections);
        }
        data
    }

    /// Adds a piece of zeros.
    pub fn reserve(&mut self, size: u32, align: u32) -> Place {
        self.pieces.push(Piece {
            bytes: None,
            size,
            start: 0,
            align,
            address: 0,
        });
        Place::Data {
            piece: self.pieces.len() as u32 - 1,
            offset: 0,
            address: 0,
        }
    }

    fn piece_at(&self, object: usize, section: usize, offset: u32) -> (usize, u32) {
        let pieces = self.sections[object][section].clone();
        let piece =
            pieces.start + self.pieces[pieces].partition_point(|piece| piece.start <= offset) - 1;
        (piece, offset - self.pieces[piece].start)
    }

    pub fn locate(&self, object: usize, section: usize, offset: u32) -> Place {
        let (piece, offset) = self.piece_at(object, section, offset);
        Place::Data {
            piece: piece as u32,
            offset,
            address: 0,
        }
    }

    pub fn address(&self, object: usize, section: usize, offset: u32) -> u32 {
        let (piece, offset) = self.piece_at(object, section, offset);
        self.pieces[piece].address + offset
    }

    pub fn range(&self) -> Range<u32> {
        self.range.clone()
    }

    /// Zeros go last, where they take no room in the file.
    pub fn place_in_input_order(&mut self, address: u32) -> Result<(), Error> {
        let mut order: Vec<_> = (0..self.pieces.len()).collect();
        order.sort_by_key(|&piece| self.pieces[piece].bytes.is_none());
        self.place(address, &order)
    }

    pub fn place(&mut self, address: u32, order: &[usize]) -> Result<(), Error> {
        (self.range, self.stored_end) = (address..address, address);
        for &piece in order {
            let piece = &mut self.pieces[piece];
            let end = piece.next_address(self.range.end.into()) + u64::from(piece.size);
            self.range.end = u32::try_from(end).map_err(|_| Error::AddressSpace("the data"))?;
            piece.address = self.range.end - piece.size;
            if piece.bytes.is_some() {
                self.stored_end = self.range.end;
            }
        }
        match (self.stored_end - address) as usize > MAX_CONTENTS {
            true => Err(Error::TooLarge("initialised data")),
            false => Ok(()),
        }
    }
}

/// The offsets at which a section's pieces start, and its end. No cut falls inside an extent, or
/// at a joint.
fn cuts(extents: &mut [(u32, u32)], size: u32, is_joint: impl Fn(u32) -> bool) -> Vec<u32> {
    extents.sort_unstable();
    let mut cuts = vec![0];
    for &(start, end) in &*extents {
        match cuts.last_mut() {
            Some(last) if start < *last => *last = end.max(*last),
            _ => cuts.extend([start, end]),
        }
    }
    cuts.dedup();
    cuts.retain(|&cut| cut == 0 || cut < size && !is_joint(cut));
    cuts.push(size);
    cuts
}
