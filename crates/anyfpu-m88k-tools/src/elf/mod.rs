//! The 88000's ELF files, as the assembler and the linker see them.

mod read;
mod write;

use std::borrow::Cow;

/// The most bytes that one file's sections may hold, not counting those that are only reserved.
pub const MAX_CONTENTS: usize = 128 << 20;
/// Programs are loaded in pages of this size.
pub const PAGE: u32 = 0x1000;
/// The largest alignment.
pub const MAX_ALIGN: u32 = PAGE;
/// The local symbol that marks where instructions start in a text section.
pub const CODE_MARK: &[u8] = b"$c";
/// The one that marks where they end.
pub const DATA_MARK: &[u8] = b"$d";

/// Why bytes are not a usable file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// They are something else.
    #[error("not an ELF file")]
    NotElf,
    /// They are for another machine.
    #[error("not a 32-bit big-endian ELF file for the 88000")]
    OtherMachine,
    /// They break the format's rules.
    #[error("a damaged ELF file: {0}")]
    Damaged(String),
    /// They use a feature that these tools lack.
    #[error("{0} is not supported")]
    Unsupported(String),
}

/// An object, a program or a library. Only what is loaded is kept.
#[derive(Debug, Default)]
pub struct File<'a> {
    /// `None` for an object, and zero for a library.
    pub entry: Option<u32>,
    /// Its sections.
    pub sections: Vec<Section<'a>>,
    /// Its symbols.
    pub symbols: Vec<Symbol<'a>>,
}

/// What a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Instructions, and perhaps data among them.
    Text,
    /// Data.
    Data,
    /// Zeros, which take no room in the file.
    Zeros,
}

/// A section.
#[derive(Clone, Debug)]
pub struct Section<'a> {
    /// Its name.
    pub name: &'a [u8],
    /// What it holds.
    pub contents: Contents,
    /// Zero in an object.
    pub address: u32,
    /// A power of two.
    pub align: u32,
    /// Its size in memory.
    pub size: u32,
    /// As many, or none for [`Contents::Zeros`].
    pub bytes: Cow<'a, [u8]>,
    /// In an object, what the linker must patch. In a program, its references to data.
    pub relocations: Vec<Relocation>,
}

impl<'a> Section<'a> {
    /// An empty section.
    pub fn new(name: &'a [u8], contents: Contents) -> Self {
        let align = if contents == Contents::Text { 4 } else { 8 };
        let (bytes, relocations) = Default::default();
        Self {
            name,
            contents,
            address: 0,
            align,
            size: 0,
            bytes,
            relocations,
        }
    }
}

/// Who sees a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Its own file.
    Local,
    /// Every file, unless one has a global of that name.
    Weak,
    /// Every file.
    Global,
}

/// Where a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In another file.
    Undefined,
    /// Its value is a number.
    Absolute,
    /// The linker reserves room for it. Its value is its alignment.
    Common,
    /// In this one of [`File::sections`].
    Section(usize),
}

/// A symbol.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    /// Its name, which is empty for the start of a section.
    pub name: &'a [u8],
    /// Who sees it.
    pub binding: Binding,
    /// Where it is.
    pub home: Home,
    /// An offset in an object, and an address in a program.
    pub value: u32,
    /// The size of what it names, or zero.
    pub size: u32,
}

impl<'a> Symbol<'a> {
    /// A local symbol with no size.
    pub fn local(name: &'a [u8], home: Home, value: u32) -> Self {
        Self {
            name,
            binding: Binding::Local,
            home,
            value,
            size: 0,
        }
    }

    /// Whether it is a compiler's or the assembler's own label, which programs do not keep.
    pub fn is_temporary(&self) -> bool {
        let name = self.name;
        self.binding == Binding::Local
            && matches!(
                name,
                [] | [b'.'] | [b'.', b'L', ..] | [b'@' | b'0'..=b'9', ..]
            )
    }
}

/// How a value is put in place. Each is its ELF type, `R_88K_` something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Patch {
    /// `8`: a byte.
    Byte = 4,
    /// `DISP16`: a conditional branch.
    Near = 8,
    /// `DISP26`: `br` or `bsr`.
    Far = 10,
    /// `32`: a word.
    Word = 32,
    /// `16H`: the high half.
    High = 34,
    /// `16L`: the low half.
    Low = 35,
    /// `16`: a half word. In an instruction, the linker makes any value fit.
    Half = 36,
    /// Ours: the place must stay a multiple of the addend when instructions are inserted.
    Align = 241,
}

impl Patch {
    const ALL: [Self; 8] = {
        use Patch::*;
        [Byte, Near, Far, Word, High, Low, Half, Align]
    };

    /// The bytes that it changes.
    pub const fn size(self) -> usize {
        match self {
            Self::Align => 0,
            Self::Byte => 1,
            Self::High | Self::Low | Self::Half => 2,
            Self::Near | Self::Far | Self::Word => 4,
        }
    }
}

/// Our type for the entry that names [`Relocation::minus`]. It comes just before the other.
pub const R_SUBTRACT: u32 = 240;

/// A place that needs `symbol + addend - minus`.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// Where in the section the changed bytes start.
    pub offset: u32,
    /// How they change.
    pub patch: Patch,
    /// One of [`File::symbols`].
    pub symbol: Option<u32>,
    /// Another.
    pub minus: Option<u32>,
    /// It wraps.
    pub addend: u32,
}
