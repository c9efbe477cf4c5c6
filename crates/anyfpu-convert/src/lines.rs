//! Lines of text in bounded memory.

use std::io::Read;
use std::ops::Range;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::converter::BLOCK;
use crate::fields::read_some;
use crate::{Error, Fault, Place};

/// The longest piece of a line.
pub const LIMIT: usize = 4 << 20;

/// Splits UTF-8, or UTF-16 with a byte-order mark, at LF, CR LF or the old Macintosh's CR.
pub struct Lines<'a> {
    input: DecodeReaderBytes<&'a mut dyn Read, Vec<u8>>,
    buffer: Vec<u8>,
    /// What is read and not yet handed out.
    pending: Range<usize>,
    /// How much of that is known to have no line end.
    searched: usize,
    line: u64,
    after_cr: bool,
    in_line: bool,
}

/// A line, or a part of one that is longer than [`LIMIT`].
pub struct Piece<'a> {
    pub text: &'a [u8],
    pub line: u64,
    pub starts_line: bool,
    pub ends_line: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: &'a mut dyn Read) -> Self {
        Self {
            input: DecodeReaderBytesBuilder::new()
                .utf8_passthru(true)
                .strip_bom(true)
                .build(input),
            buffer: vec![0; LIMIT + 2],
            pending: 0..0,
            searched: 0,
            line: 0,
            after_cr: false,
            in_line: false,
        }
    }

    /// The next piece. `cut` says how much of an overlong line can go first, and `before_read` is
    /// called before each wait for input.
    #[inline]
    pub fn next(
        &mut self,
        cut: impl FnOnce(&[u8]) -> Option<usize>,
        mut before_read: impl FnMut() -> Result<(), Error>,
    ) -> Result<Option<Piece<'_>>, Error> {
        let (len, ends_line) = loop {
            let pending = &self.buffer[self.pending.clone()];
            if !pending.is_empty() && std::mem::take(&mut self.after_cr) && pending[0] == b'\n' {
                self.pending.start += 1;
                continue;
            }
            if let Some(found) = memchr::memchr2(b'\n', b'\r', &pending[self.searched..]) {
                self.after_cr = pending[self.searched + found] == b'\r';
                break (self.searched + found, true);
            }
            self.searched = pending.len();
            if pending.len() == self.buffer.len() {
                let place = Place::Line(self.line + u64::from(!self.in_line));
                break (
                    cut(pending).ok_or_else(|| Fault::TooLong.in_text(pending, place))?,
                    false,
                );
            }
            before_read()?;
            if self.refill()? == 0 {
                if self.pending.is_empty() && !self.in_line {
                    return Ok(None);
                }
                self.buffer[self.pending.end] = b'\n';
                self.pending.end += 1;
            }
        };
        let text = &self.buffer[self.pending.start..][..len];
        let starts_line = !self.in_line;
        self.pending.start += len + usize::from(ends_line);
        self.line += u64::from(starts_line);
        (self.searched, self.in_line) = (0, !ends_line);
        Ok(Some(Piece {
            text,
            line: self.line,
            starts_line,
            ends_line,
        }))
    }

    fn refill(&mut self) -> Result<usize, Error> {
        if self.pending.start > 0 {
            self.buffer.copy_within(self.pending.clone(), 0);
            self.pending = 0..self.pending.len();
        }
        let end = self.buffer.len().min(self.pending.end + BLOCK);
        let read = read_some(&mut self.input, &mut self.buffer[self.pending.end..end])?;
        self.pending.end += read;
        Ok(read)
    }
}
