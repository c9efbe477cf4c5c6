//! The symbols of objects that hold a compiler's intermediate code, as `-flto` makes.

use object::{ReadRef, elf};

use super::{Damage, Elf, Symbol, text};

/// What the linker sees of LLVM bitcode.
#[derive(Clone, Debug)]
pub struct Bitcode<'a> {
    /// Its target triple.
    pub triple: String,
    /// Its global symbols.
    pub symbols: Vec<Symbol<'a>>,
}

fn symbol(name: &[u8], is_defined: bool, is_weak: bool, kind: elf::SymbolType) -> Symbol<'_> {
    Symbol {
        name,
        value: 0,
        size: 0,
        kind,
        binding: if is_weak {
            elf::STB_WEAK
        } else {
            elf::STB_GLOBAL
        },
        section: None,
        is_defined,
        is_common: false,
        version: &[],
        is_old_version: false,
    }
}

/// The little-endian word with this index.
fn word(bytes: &[u8], index: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?) as usize)
}

impl<'a> Bitcode<'a> {
    /// Reads the symbol table that LLVM 5 and later append, as `llvm/Object/IRSymtab.h` lays it out.
    pub fn read(bytes: &'a [u8]) -> Result<Self, Damage> {
        Self::parse(bytes).ok_or_else(|| {
            Damage(
                "LLVM bitcode that is damaged or has no symbol table; compile it without -flto"
                    .into(),
            )
        })
    }

    fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        const STRINGS: usize = 23;
        const SYMBOLS: usize = 25;
        if !bytes.starts_with(b"BC") {
            bytes = bytes.get(word(bytes, 2)?..)?;
        }
        // A top-level block is a word with its number in bits 2 to 9, its length in words, and its
        // body. These two hold two words that define and open a blob, and then the blob.
        let (mut rest, mut strings, mut table) = (bytes.get(4..)?, None, None);
        while let (Some(opening), Some(length)) = (word(rest, 0), word(rest, 1)) {
            let Some((body, after)) = rest[8..].split_at_checked(4 * length) else {
                break;
            };
            match opening >> 2 & 0xff {
                STRINGS => strings = body.get(8..),
                SYMBOLS => table = body.get(8..),
                _ => {}
            }
            rest = after;
        }
        let (strings, table) = (strings?, table?);
        let string = |at| strings.get(word(table, at)?..)?.get(..word(table, at + 1)?);
        let mut symbols = Vec::new();
        for index in 0..word(table, 8)? {
            let at = word(table, 7)? / 4 + 6 * index;
            let flags = word(table, at + 5)?;
            let [is_undefined, is_weak, is_global, is_internal, is_code] =
                [3, 4, 10, 11, 13].map(|bit| flags >> bit & 1 != 0);
            if is_global && !is_internal {
                let kind = if is_code {
                    elf::STT_FUNC
                } else {
                    elf::STT_OBJECT
                };
                symbols.push(symbol(string(at)?, !is_undefined, is_weak, kind));
            }
        }
        Some(Self {
            triple: text(string(11)?),
            symbols,
        })
    }
}

impl<'a> Elf<'a> {
    /// Whether it holds GCC's intermediate code and no machine code.
    pub fn is_slim_lto(&self) -> bool {
        self.header.has_gcc_ir
            && self
                .symbols
                .iter()
                .any(|symbol| symbol.name == b"__gnu_lto_slim")
    }

    /// The symbols of GCC's intermediate code. Each entry is a name, a group's name, and 14 bytes that
    /// start with its kind: defined, weak, undefined, weak and undefined, or common.
    pub fn lto_symbols(&self) -> Vec<Symbol<'a>> {
        let mut symbols = Vec::new();
        for section in self
            .sections
            .iter()
            .filter(|it| it.name.starts_with(b".gnu.lto_.symtab"))
        {
            let (data, at) = (section.data, &mut 0);
            let string = |at: &mut u64| {
                let found = data.read_bytes_at_until(*at..data.len() as u64, 0).ok()?;
                *at += found.len() as u64 + 1;
                Some(found)
            };
            while let (Some(name), Some(_), Ok(&[kind, ..])) =
                (string(at), string(at), data.read_bytes(at, 14))
            {
                symbols.push(symbol(
                    name,
                    !matches!(kind, 2 | 3),
                    kind % 2 == 1,
                    elf::STT_NOTYPE,
                ));
            }
        }
        symbols
    }
}
