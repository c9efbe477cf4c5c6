//! Reading lines of text.

use std::io::Read;

use crate::lines::Lines;
use crate::number::Number;
use crate::spelling::{is_bare_hex, is_blank};
use crate::{Converter, DecimalMark, Error, Fault, Place, standard_spelling};

/// What a file of text cannot say for itself. By default a line has one number, with no separators.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// The decimal mark.
    pub mark: Option<DecimalMark>,
    /// The ASCII character between the numbers of a line. A space stands for any run of spaces and
    /// tabs.
    pub delimiter: Option<u8>,
    /// The only column to read, from 1. Every row must then have as many cells as the first.
    pub column: Option<usize>,
    /// How many lines to pass over first.
    pub skip_lines: u64,
}

/// Gives `converter` the numbers in the lines of `input`.
///
/// # Errors
/// If a number is bad, ambiguous or refused, or if reading or writing fails.
pub fn read_text(
    input: &mut dyn Read,
    dialect: Dialect,
    converter: &mut Converter,
) -> Result<(), Error> {
    let mut lines = Lines::new(input);
    let mut cells = Cells::new(dialect.mark);
    let mut row = Row::default();
    let mut first_row = None;
    let is_one_number =
        dialect.delimiter.is_none() && dialect.column.is_none_or(|column| column == 1);
    loop {
        let in_comment = row.in_comment;
        let cut = |text: &[u8]| match in_comment || comment_start(text).is_some() {
            true => Some(text.len()),
            false => text
                .iter()
                .rposition(|&byte| dialect.delimits(byte))
                .map(|at| at + 1),
        };
        let Some(piece) = lines.next(cut, || converter.flush())? else {
            return Ok(());
        };
        let place = Place::Line(piece.line);
        if piece.line <= dialect.skip_lines
            || is_one_number
                && piece.starts_line
                && piece.ends_line
                && cells.put_plain(piece.text.trim_ascii(), place, converter)?
        {
            continue;
        }
        if !row.in_comment {
            let comment = comment_start(piece.text);
            row.in_comment = comment.is_some();
            if dialect.column > Some(1) && matches!(piece.text, [b'#', b'0'..=b'9', ..]) {
                return Err(Fault::CommentOrLabel.in_text(piece.text, place));
            }
            let text = &piece.text[..comment.unwrap_or(piece.text.len())];
            row.read(text, dialect, place, |cell| {
                cells.put(cell, place, converter)
            })?;
        }
        if piece.ends_line {
            if let Some(column) = dialect.column
                && row.has_text
            {
                if row.columns < column {
                    return Err(Fault::NoColumn(column).at(place));
                }
                // A stray or missing delimiter puts another number, or part of one, in the column.
                let found = row.columns + usize::from(row.ends_in_delimiter);
                let (line, expected) = *first_row.get_or_insert((piece.line, found));
                if found != expected {
                    return Err(Fault::Ragged {
                        line,
                        expected,
                        found,
                    }
                    .at(place));
                }
            }
            row = Row::default();
        }
    }
}

impl Dialect {
    #[inline]
    fn delimits(self, byte: u8) -> bool {
        self.delimiter == Some(byte) || self.delimiter == Some(b' ') && byte == b'\t'
    }
}

/// Where a comment begins: at `#`, `!` or `//`, first on the line or after white space, and not in
/// quotes.
pub fn comment_start(text: &[u8]) -> Option<usize> {
    let (mut counted, mut quotes) = (0, 0);
    memchr::memchr3_iter(b'#', b'!', b'/', text).find(|&at| {
        let (before, rest) = text.split_at(at);
        quotes += memchr::memchr_iter(b'"', &before[counted..]).count();
        counted = at;
        quotes % 2 == 0
            && (rest[0] != b'/' || rest.starts_with(b"//"))
            && (before.last().is_none_or(u8::is_ascii_whitespace)
                || before == "\u{FEFF}".as_bytes())
            && !is_spreadsheet_error(rest)
    })
}

/// Whether `text` starts with what a spreadsheet saves for a cell with no value, which must not pass
/// for a comment. The names are translated, but all except `#N/A` are capitals and then `!` or `?`.
fn is_spreadsheet_error(text: &[u8]) -> bool {
    const NOT_AVAILABLE: [&str; 5] = ["N/A", "N/B", "N/D", "NV", "Н/Д"];
    let [b'#', rest @ ..] = text else {
        return false;
    };
    let len = rest
        .iter()
        .take_while(|byte| matches!(byte, b'A'..=b'Z' | b'/' | b'0' | 0x80..))
        .count();
    len > 1 && matches!(rest.get(len), Some(b'!' | b'?'))
        || NOT_AVAILABLE.iter().any(|name| {
            rest.strip_prefix(name.as_bytes())
                .is_some_and(|after| !after.first().is_some_and(u8::is_ascii_alphabetic))
        })
}

/// How far a line has been read.
#[derive(Default)]
struct Row {
    columns: usize,
    /// Whether an empty cell follows those counted.
    ends_in_delimiter: bool,
    has_text: bool,
    /// Whether a cell that should have had a number was empty. That is a fault only in a row that has
    /// text, since spreadsheets save blank rows as bare delimiters.
    has_gap: bool,
    in_comment: bool,
}

impl Row {
    /// Passes `put` the wanted cells of `text`.
    fn read(
        &mut self,
        mut text: &[u8],
        dialect: Dialect,
        place: Place,
        mut put: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while !text.is_empty() {
            let quoted = quoted_len(text).ok_or_else(|| Fault::OpenQuote.in_text(text, place))?;
            let end = text[quoted..]
                .iter()
                .position(|&byte| dialect.delimits(byte))
                .map(|end| quoted + end);
            let (cell, rest) = text.split_at(end.unwrap_or(text.len()));
            text = rest.get(1..).unwrap_or_default();
            let cell = trim(cell);
            if cell.is_empty() && dialect.delimiter == Some(b' ') {
                continue;
            }
            self.columns += 1;
            self.ends_in_delimiter = end.is_some() && dialect.delimiter != Some(b' ');
            let is_wanted = dialect.column.is_none_or(|column| column == self.columns);
            self.has_text |= !cell.is_empty();
            self.has_gap |= is_wanted && cell.is_empty();
            // Without a column, empty cells at the end of a row shift nothing.
            if self.has_gap && self.has_text && (dialect.column.is_some() || !cell.is_empty()) {
                return Err(Fault::EmptyCell.at(place));
            }
            if is_wanted && !cell.is_empty() {
                put(cell)?;
            }
        }
        Ok(())
    }
}

/// How much of `text` a quoted cell at its start takes. `None` if the quote is not closed.
fn quoted_len(text: &[u8]) -> Option<usize> {
    let mut end = text.iter().take_while(|&&byte| byte == b' ').count();
    let start = end;
    // A doubled quote is one quoted part after another.
    while text.get(end) == Some(&b'"') {
        end += 2 + memchr::memchr(b'"', &text[end + 1..])?;
    }
    Some(if end == start { 0 } else { end })
}

/// `cell` without blanks around it, or the commas and semicolons that end the lines of a list.
fn trim(cell: &[u8]) -> &[u8] {
    let cell = cell.trim_ascii();
    if let [b'0'..=b'9' | b'-', .., b'0'..=b'9'] = cell {
        return cell;
    }
    match str::from_utf8(cell) {
        Ok("\"\"") => &[],
        Ok(cell) => cell
            .trim_start_matches(is_blank)
            .trim_end_matches(|c| is_blank(c) || matches!(c, ',' | ';'))
            .as_bytes(),
        Err(_) => cell,
    }
}

struct Cells {
    mark: Option<DecimalMark>,
    spelled: String,
    /// Whether to try a cell as it is. One that needed respelling is seldom alone.
    expects_plain: bool,
}

impl Cells {
    fn new(mark: Option<DecimalMark>) -> Self {
        Self {
            mark,
            spelled: String::new(),
            expects_plain: mark != Some(DecimalMark::Comma),
        }
    }

    /// Converts `cell` if it needs no respelling, and says whether it did.
    #[inline(always)]
    fn put_plain(
        &self,
        cell: &[u8],
        place: Place,
        converter: &mut Converter,
    ) -> Result<bool, Error> {
        Ok(self.expects_plain && !is_bare_hex(cell) && put_text(cell, place, converter)?.is_ok())
    }

    fn put(&mut self, cell: &[u8], place: Place, converter: &mut Converter) -> Result<(), Error> {
        if self.put_plain(cell, place, converter)? {
            return Ok(());
        }
        match str::from_utf8(cell) {
            Ok(text) if !text.contains('\0') => {
                match standard_spelling(text, self.mark, &mut self.spelled) {
                    Ok(()) => {
                        self.expects_plain =
                            self.spelled == text && self.mark != Some(DecimalMark::Comma);
                        put_text(self.spelled.as_bytes(), place, converter)?
                    }
                    Err(fault) => Err(fault),
                }
            }
            _ => Err(Fault::NotText),
        }
        .map_err(|fault| fault.in_text(cell, place))
    }
}

#[inline(never)]
fn put_text(
    text: &[u8],
    place: Place,
    converter: &mut Converter,
) -> Result<Result<(), Fault>, Error> {
    converter.put(Number::Text(text), place)
}

impl Converter<'_> {
    /// Converts the one number in `text`.
    ///
    /// # Errors
    /// As for [`read_text`].
    pub fn text_value(
        &mut self,
        text: &str,
        mark: Option<DecimalMark>,
        place: Place,
    ) -> Result<(), Error> {
        Cells::new(mark).put(trim(text.as_bytes()), place, self)
    }
}
