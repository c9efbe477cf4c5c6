//! Naming guest addresses.

use std::fmt;

use object::Endianness;
use object::elf::{self, FileHeader32};
use object::read::elf::{FileHeader, SectionHeader, Sym};

/// Longer names are cut, which bounds the table however its strings overlap in the file.
const MAX_NAME_LEN: usize = 256;

/// Text from a guest's file, with everything but printable ASCII escaped, so that it cannot move
/// the cursor or forge a line.
pub(crate) fn plain_text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_NAME_LEN)]);
    let mut plain = String::new();
    for c in text.chars() {
        match c {
            ' '..='~' => plain.push(c),
            _ => plain.extend(c.escape_debug()),
        }
    }
    plain
}

struct Symbol {
    start: u32,
    end: u32,
    name: String,
}

/// A program's functions and labels, by address.
#[derive(Default)]
pub struct Symbols(Vec<Symbol>);

/// A place in the program. It prints as `name+0x1c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The symbol, with control characters escaped.
    pub name: &'a str,
    /// Bytes past the symbol.
    pub offset: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offset {
            0 => f.write_str(self.name),
            offset => write!(f, "{}+{offset:#x}", self.name),
        }
    }
}

impl Symbols {
    pub(crate) fn read(file: &[u8], bias: u32) -> object::Result<Self> {
        let header = FileHeader32::<Endianness>::parse(file)?;
        let endian = header.endian()?;
        let sections = header.sections(endian, file)?;
        let table = sections.symbols(endian, file, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::new();
        for (index, symbol) in table.enumerate() {
            let name = table.symbol_name(endian, symbol)?;
            // ARM marks the starts of code and data with `$a`, `$d` and `$t`.
            let is_code = matches!(symbol.st_type(), elf::STT_FUNC | elf::STT_NOTYPE);
            let is_named = !matches!(name, [] | [b'$', ..]);
            let Some(section) = table
                .symbol_section(endian, symbol, index)?
                .filter(|_| is_code && is_named)
            else {
                continue;
            };
            let section = sections.section(section)?;
            let start = symbol.st_value(endian);
            let end = match symbol.st_size(endian) {
                0 => section
                    .sh_addr(endian)
                    .saturating_add(section.sh_size(endian)),
                size => start.saturating_add(size),
            };
            symbols.push(Symbol {
                start: start.wrapping_add(bias),
                end: end.wrapping_add(bias),
                name: plain_text(name),
            });
        }
        // Of several names for one address the last is used: make that the shortest, such as
        // `raise` rather than `__GI_raise`.
        symbols.sort_by_key(|symbol| (symbol.start, std::cmp::Reverse(symbol.name.len())));
        Ok(Self(symbols))
    }

    /// The symbol that `address` lies in.
    pub fn locate(&self, address: u32) -> Option<Location<'_>> {
        let symbol = self.0[..self.0.partition_point(|symbol| symbol.start <= address)].last()?;
        (address < symbol.end).then(|| Location {
            name: &symbol.name,
            offset: address - symbol.start,
        })
    }
}
