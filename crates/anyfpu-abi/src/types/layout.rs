//! Where the members of a structure go.

use super::{Field, Kind, Record, Type};
use crate::placement::{Compiler, Convention};

/// The sizes and alignments that differ between our targets. On all of them `int`, `long` and
/// pointers take 4 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataModel {
    /// The greatest alignment of a scalar.
    pub max_align: u64,
    /// The least alignment of a structure that is not packed.
    pub record_align: u64,
    /// The size of `long double`.
    pub long_double: u64,
    /// Whether a bit-field lies within one aligned object of its declared type.
    pub typed_bit_fields: bool,
    /// Whether an enumeration is the smallest integer that holds its values.
    pub short_enums: bool,
    /// Whether plain `char` is signed.
    pub signed_char: bool,
    /// Whose reading of the GNU extensions holds.
    pub compiler: Compiler,
}

/// What attributes and `#pragma pack` ask of a record or a member.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packing {
    /// `packed`.
    pub packed: bool,
    /// `aligned(n)` or `_Alignas(n)`.
    pub aligned: Option<u64>,
}

/// A member as it was declared.
#[derive(Clone, Debug)]
pub struct Declared {
    /// Empty if it has none.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its width, if it is a bit-field.
    pub bits: Option<u64>,
    /// Its own attributes.
    pub packing: Packing,
}

impl DataModel {
    /// The model that goes with a convention.
    pub fn of(convention: Convention, compiler: Compiler) -> Self {
        use Convention::*;
        let (max_align, record_align, long_double) = match convention {
            Base | Vfp => (8, 1, 8),
            ApcsFpa | ApcsSoft if compiler == Compiler::Clang => (4, 1, 8),
            ApcsFpa | ApcsSoft => (4, 4, 8),
            M68881 | M68kSoft => (2, 1, 12),
            Mpw => (2, 2, 10),
            Mpw68881 => (2, 2, 12),
        };
        Self {
            max_align,
            record_align,
            long_double,
            typed_bit_fields: convention.is_arm()
                && !(convention.is_apcs() && compiler == Compiler::Clang),
            short_enums: matches!(convention, Mpw | Mpw68881),
            signed_char: !convention.is_arm(),
            compiler,
        }
    }

    /// A scalar of this size.
    pub fn scalar(&self, kind: Kind, size: u64) -> Type {
        Type {
            kind,
            size,
            align: size.clamp(1, self.max_align),
        }
    }

    /// A vector of `size` bytes. The AAPCS aligns it to 8 bytes at most; elsewhere it is aligned to
    /// its size.
    pub fn vector(&self, element: Type, size: u64) -> Type {
        let align = if self.max_align == 8 {
            size.min(8)
        } else {
            size
        };
        Type {
            kind: Kind::Vector(element.into()),
            size,
            align,
        }
    }

    /// Lays out a structure or a union. `limit` is that of a `#pragma pack`.
    pub fn record(
        &self,
        is_union: bool,
        members: Vec<Declared>,
        packing: Packing,
        limit: Option<u64>,
    ) -> Type {
        let cap = |align: u64| align.min(limit.unwrap_or(u64::MAX));
        let mut record_align = if packing.packed {
            1
        } else {
            cap(self.record_align)
        };
        let (mut end, mut fields) = (0u64, Vec::new());
        for Declared {
            name,
            ty,
            bits,
            packing: own,
        } in members
        {
            let packed = packing.packed || own.packed;
            let start = if is_union { 0 } else { end };
            let asked = own.aligned.unwrap_or(1);
            let usual = cap(if packed { asked } else { asked.max(ty.align) });
            let aligned = |align: u64| start.next_multiple_of(8 * align);
            let (bit_offset, align) = match bits {
                None => (aligned(usual), usual),
                // Nothing packs a zero-width bit-field.
                Some(0) if self.typed_bit_fields => (aligned(ty.align), ty.align),
                Some(0) => (aligned(self.max_align), self.max_align),
                Some(width) => {
                    let start = own.aligned.map_or(start, |asked| aligned(cap(asked)));
                    let unit = 8 * ty.align;
                    let straddles = start % unit + width > 8 * ty.size;
                    if !self.typed_bit_fields {
                        (
                            start,
                            cap(asked.max(self.whole_bit_field(start, width, packed))),
                        )
                    } else if straddles && !packed && limit.is_none() {
                        (start.next_multiple_of(unit), usual)
                    } else if limit.is_some() {
                        (start, cap(asked.max(ty.align)))
                    } else {
                        (start, usual)
                    }
                }
            };
            end = end.max(bit_offset + bits.unwrap_or(8 * ty.size));
            // Only the EABI lets an unnamed bit-field of some type align its record.
            if !(self.typed_bit_fields && self.max_align < 8 && bits.is_some() && name.is_empty()) {
                record_align = record_align.max(align);
            }
            fields.push(Field {
                name,
                ty,
                bit_offset,
                bits,
                align,
            });
        }
        let align = record_align.max(packing.aligned.unwrap_or(1));
        Type {
            kind: Kind::Record(Record { is_union, fields }.into()),
            size: end.div_ceil(8).next_multiple_of(align),
            align,
        }
    }

    /// GCC makes an ordinary integer of a bit-field that has an integer's width and alignment. This
    /// is the alignment that it then has.
    fn whole_bit_field(&self, start: u64, width: u64, packed: bool) -> u64 {
        let align = (width / 8).clamp(1, self.max_align);
        let is_whole = matches!(width, 16 | 32 | 64) && start.is_multiple_of(8 * align);
        if is_whole && !packed && self.compiler == Compiler::Gcc {
            align
        } else {
            1
        }
    }
}
