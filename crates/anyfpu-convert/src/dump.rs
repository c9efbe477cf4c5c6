//! Reading bytes from hexadecimal text.

use std::collections::VecDeque;
use std::io::{self, Read};

use crate::fields::put_stored;
use crate::layout::Order;
use crate::lines::{Lines, Piece};
use crate::text::comment_start;
use crate::{Converter, Error, Fault, Layout, Place};

/// The bytes that a hex dump shows: bare digits, a C array's items, or the output of `xxd`,
/// `hexdump -C` or `od -Ax -tx1`.
///
/// Digits are bytes in the order of memory, but a group that starts with `0x` is an integer, and is
/// stored in the byte order of the layout.
pub struct Dump<'a> {
    lines: Lines<'a>,
    parser: Parser,
    ready: VecDeque<u8>,
}

impl<'a> Dump<'a> {
    /// Reads the dump in `input`, of numbers in `layout`.
    pub fn new(input: &'a mut dyn Read, layout: &Layout) -> Self {
        let parser = Parser {
            order: layout.order,
            bytes: Vec::new(),
            has_begun: false,
            next_address: None,
            in_comment: false,
        };
        Self {
            lines: Lines::new(input),
            parser,
            ready: VecDeque::new(),
        }
    }

    /// Reads a line, and says whether there was one.
    fn advance(&mut self) -> Result<bool, Error> {
        // A line that is one long group may be cut after any pair of digits.
        let cut = |text: &[u8]| {
            Some(
                text.iter()
                    .rposition(|&byte| is_gap(byte))
                    .map_or(text.len(), |at| at + 1),
            )
        };
        let Some(piece) = self.lines.next(cut, || Ok(()))? else {
            return Ok(false);
        };
        self.parser
            .read(&piece)
            .map_err(|(fault, found)| fault.in_text(found, Place::Line(piece.line)))?;
        self.ready.extend(&self.parser.bytes);
        Ok(true)
    }
}

impl Read for Dump<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.len() < buffer.len() && self.advance().map_err(io::Error::other)? {}
        self.ready.read(buffer)
    }
}

/// Gives `converter` the one number whose bytes `text` shows, as a [`Dump`] with no addresses would.
///
/// # Errors
/// If `text` is not that many bytes, or as for [`read_fields`](crate::read_fields).
pub fn hex_value(
    text: &str,
    layout: &Layout,
    place: Place,
    converter: &mut Converter,
) -> Result<(), Error> {
    let (text, mut bytes) = (text.as_bytes(), Vec::new());
    for group in text.split(|&byte| is_gap(byte)) {
        push_group(group, layout.order, &mut bytes)
            .ok_or_else(|| Fault::NotHex.in_text(text, place))?;
    }
    if bytes.len() != layout.size {
        return Err(Fault::Size {
            expected: layout.size,
            found: bytes.len(),
        }
        .in_text(text, place));
    }
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(&bytes);
    put_stored(padded, layout, place, converter)
}

struct Parser {
    order: Order,
    /// Those of the latest piece.
    bytes: Vec<u8>,
    has_begun: bool,
    /// What the next line must start with, if lines have addresses.
    next_address: Option<u64>,
    in_comment: bool,
}

impl Parser {
    fn read<'t>(&mut self, piece: &Piece<'t>) -> Result<(), (Fault, &'t [u8])> {
        self.bytes.clear();
        self.in_comment &= !piece.starts_line;
        if !self.has_begun && is_od_words(piece.text) {
            return Err((Fault::Words, piece.text));
        }
        let mut rest = piece.text;
        let mut is_first = piece.starts_line;
        while !self.in_comment {
            if self.next_address.is_some() && self.is_text_column(rest) {
                break;
            }
            let (group, after) = first_group(rest);
            if group.is_empty() {
                break;
            }
            rest = after;
            if matches!(group[0], b'#' | b'!' | b'/') && comment_start(group) == Some(0) {
                self.in_comment = true;
            } else if group == b"*" {
                return Err((Fault::Squeezed, group));
            } else if !(std::mem::take(&mut is_first)
                && self
                    .take_address(group, rest)
                    .map_err(|fault| (fault, group))?)
            {
                push_group(group, self.order, &mut self.bytes).ok_or((Fault::NotHex, group))?;
            }
        }
        if let Some(address) = &mut self.next_address {
            *address = address.wrapping_add(self.bytes.len() as u64);
        }
        Ok(())
    }

    /// Says whether the first `group` of a line is an address. The first line decides for all.
    fn take_address(&mut self, group: &[u8], rest: &[u8]) -> Result<bool, Fault> {
        let is_address = match std::mem::replace(&mut self.has_begun, true) {
            true => self.next_address.is_some(),
            false if group.ends_with(b":") => true,
            false if group.starts_with(b"0x") => false,
            false => match (group.len(), first_group(rest).0) {
                (_, next) if !next.iter().all(u8::is_ascii_hexdigit) => false,
                (6.., [_, _]) => true,
                (6 | 7, next) if matches!(next.len(), 4 | 8 | 16) => return Err(Fault::Words),
                _ => false,
            },
        };
        if is_address {
            let digits = str::from_utf8(group)
                .or(Err(Fault::NotHex))?
                .trim_start_matches("0x")
                .trim_end_matches(':');
            let address = u64::from_str_radix(digits, 16).or(Err(Fault::NotHex))?;
            let expected = *self.next_address.get_or_insert(address);
            if address != expected {
                return Err(Fault::Address(expected));
            }
        }
        Ok(is_address)
    }

    /// Whether `rest` is the line's bytes again, as characters. Those can look like digits too.
    fn is_text_column(&self, rest: &[u8]) -> bool {
        let Some(column) = rest.strip_prefix(b"  ").map(<[u8]>::trim_ascii) else {
            return false;
        };
        let shows_bytes = |column: &[u8]| {
            let start = self.bytes.iter().take_while(|&&byte| byte == b' ').count();
            let end = self
                .bytes
                .iter()
                .rposition(|&byte| byte != b' ')
                .map_or(start, |last| last + 1);
            let shown = |&byte: &u8| {
                if matches!(byte, b' '..=b'~') {
                    byte
                } else {
                    b'.'
                }
            };
            column.len() == end - start
                && self.bytes[start..end]
                    .iter()
                    .map(shown)
                    .eq(column.iter().copied())
        };
        shows_bytes(column)
            || matches!(column, [b'|', inner @ .., b'|'] | [b'>', inner @ .., b'<'] if shows_bytes(inner.trim_ascii()))
    }
}

/// Whether `line` is as `od -An` shows words: each after one space, and in the host's byte order.
fn is_od_words(line: &[u8]) -> bool {
    [4, 8, 16].into_iter().any(|digits| {
        let is_word = |cell: &[u8]| {
            cell.len() == 1 + digits
                && cell[0] == b' '
                && cell[1..].iter().all(u8::is_ascii_hexdigit)
        };
        !line.is_empty() && line.chunks(1 + digits).all(is_word)
    })
}

#[inline]
fn is_gap(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b','
}

/// The first group of `text`, and what follows it.
#[inline]
fn first_group(text: &[u8]) -> (&[u8], &[u8]) {
    let text = &text[text.iter().take_while(|&&byte| is_gap(byte)).count()..];
    text.split_at(text.iter().take_while(|&&byte| !is_gap(byte)).count())
}

/// The value of each hexadecimal digit, and `u8::MAX` for any other byte.
const DIGITS: [u8; 256] = {
    let (mut table, mut byte) = ([u8::MAX; 256], 0);
    while byte < table.len() {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            table[byte] = digit as u8;
        }
        byte += 1;
    }
    table
};

/// Appends the bytes of `group`. `None` if it is not pairs of digits.
#[inline]
fn push_group(group: &[u8], order: Order, bytes: &mut Vec<u8>) -> Option<()> {
    let (digits, order) = match group {
        [b'0', b'x' | b'X', digits @ ..] => (digits, order),
        digits => (digits, Order::Big),
    };
    let (pairs, []) = digits.as_chunks::<2>() else {
        return None;
    };
    let (start, mut all) = (bytes.len(), 0);
    bytes.extend(pairs.iter().map(|pair| {
        let [high, low] = pair.map(|digit| DIGITS[usize::from(digit)]);
        all |= high | low;
        high << 4 | low
    }));
    match order {
        Order::Big => {}
        Order::Little => bytes[start..].reverse(),
        Order::Words => bytes[start..].chunks_mut(4).for_each(<[u8]>::reverse),
    }
    (all < 16).then_some(())
}
