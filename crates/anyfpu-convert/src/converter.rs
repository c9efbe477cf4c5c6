//! The writing end: rounds each number, judges the flags, and buffers the output.

use std::io::{self, BufRead, Write};

use anyfpu::{Env, Flags, Rounding, rules};

use crate::encode::encode;
use crate::number::{NAN_CHANGED, Number, Rounder};
use crate::print::print;
use crate::run::{Source, convert_run};
use crate::{Error, Fault, Field, Layout, Notation, Place};

/// How much is read or written at a time.
pub const BLOCK: usize = 1 << 17;

/// What a [`Converter`] writes.
pub enum Target<'a> {
    /// Text, one number to a line.
    Text(Notation),
    /// Stored numbers, one after another.
    Bytes(&'static Layout),
    /// Their bytes in hexadecimal, one number to a line.
    Hex(&'static Layout),
    /// A copy of this file with the numbers in its field. The field's `count` is not used.
    Patch(&'static Layout, Field, &'a mut dyn BufRead),
}

/// How numbers are rounded, and which are refused.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The rounding mode.
    pub rounding: Rounding,
    /// The significant digits of packed decimal, if fewer than it holds.
    pub digits: Option<u32>,
    /// Whether a number that is too large overflows as IEEE 754 says. Otherwise it is refused.
    pub allow_overflow: bool,
    /// Whether a number that would change is refused.
    pub exact: bool,
}

/// How often something happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    /// How many times.
    pub count: u64,
    /// Where it did first.
    pub first: Option<Place>,
}

impl Count {
    #[inline(always)]
    fn note(&mut self, happened: bool, place: Place) {
        if self.count == 0 && happened {
            self.first = Some(place);
        }
        self.count += u64::from(happened);
    }
}

/// What became of the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many were written.
    pub values: u64,
    /// Those whose value changed, with those that overflowed or underflowed.
    pub rounded: Count,
    /// Those that were too large.
    pub overflowed: Count,
    /// Those that were rounded while below the least normal number.
    pub underflowed: Count,
    /// NaNs that were made quiet or lost payload.
    pub nans_changed: Count,
}

/// Takes numbers from a reader and writes them. Call [`finish`](Self::finish) after the last.
pub struct Converter<'a> {
    target: Target<'a>,
    env: Rounder,
    digits: u32,
    allow_overflow: bool,
    /// The flags that may refuse a number, or that are too rare to count in line.
    unusual: Flags,
    tally: Tally,
    /// Output that is not yet written. A target uses one or the other.
    bytes: Vec<u8>,
    text: String,
    out: &'a mut dyn Write,
    /// How much of a patched file has been read.
    position: u64,
}

impl<'a> Converter<'a> {
    /// A converter that writes `target` to `out`, which needs no buffer of its own.
    pub fn new(target: Target<'a>, options: Options, out: &'a mut dyn Write) -> Self {
        let held = match target {
            Target::Text(_) => None,
            Target::Bytes(layout) | Target::Hex(layout) | Target::Patch(layout, ..) => {
                layout.digits()
            }
        };
        let mut unusual = Flags::OVERFLOW | Flags::UNDERFLOW | NAN_CHANGED;
        unusual.set(Flags::INEXACT, options.exact);
        Self {
            target,
            env: Env {
                rounding: options.rounding,
                ..Env::new(rules::Arm)
            },
            digits: options
                .digits
                .unwrap_or(u32::MAX)
                .clamp(1, held.unwrap_or(1)),
            allow_overflow: options.allow_overflow,
            unusual,
            tally: Tally::default(),
            bytes: Vec::new(),
            text: String::new(),
            out,
            position: 0,
        }
    }

    /// Writes what is left, with the rest of a patched file.
    ///
    /// # Errors
    /// If reading or writing fails.
    pub fn finish(mut self) -> Result<Tally, Error> {
        self.copy_up_to(u64::MAX)?;
        self.flush()?;
        Ok(self.tally)
    }

    /// Writes the numbers so far.
    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        let pending = if self.text.is_empty() {
            &self.bytes
        } else {
            self.text.as_bytes()
        };
        (self.out.write_all(pending).and_then(|()| self.out.flush())).map_err(Error::Write)?;
        self.bytes.clear();
        self.text.clear();
        Ok(())
    }

    /// Converts as many numbers of `source`, which starts at `offset`, as the fast path takes.
    pub(crate) fn put_run(&mut self, source: &Source, offset: u64) -> Result<usize, Error> {
        let Target::Bytes(layout) = self.target else {
            return Ok(0);
        };
        let progress = convert_run(source, layout, self.unusual, self.env, &mut self.bytes);
        if progress.rounded > 0 {
            let place = Place::Offset(offset + (progress.first_rounded * source.stride) as u64);
            self.tally.rounded.first.get_or_insert(place);
            self.tally.rounded.count += progress.rounded;
        }
        self.tally.values += progress.done as u64;
        self.flush_if_full().map(|()| progress.done)
    }

    /// Converts one number. The inner error refuses it, and leaves the converter as it was.
    #[inline(always)]
    pub(crate) fn put(&mut self, number: Number, place: Place) -> Result<Result<(), Fault>, Error> {
        self.env.flags = Flags::empty();
        let layout = match self.target {
            Target::Text(notation) => return self.put_text(number, notation, place),
            Target::Bytes(layout) | Target::Hex(layout) | Target::Patch(layout, ..) => layout,
        };
        let image = match encode(number, layout, self.digits, &mut self.env) {
            Ok(image) => image,
            Err(fault) => return Ok(Err(fault)),
        };
        if let Err(fault) = self.judge(place) {
            return Ok(Err(fault));
        }
        let bytes = layout.order.store(image, layout.size);
        match self.target {
            Target::Hex(_) => self.push_hex(&bytes[..layout.size]),
            Target::Patch(_, field, _) => self.replace_field(field, &bytes[..layout.size])?,
            _ => {
                // A copy of constant length needs no call.
                self.bytes.extend_from_slice(&bytes);
                self.bytes
                    .truncate(self.bytes.len() - bytes.len() + layout.size);
            }
        }
        self.flush_if_full().map(Ok)
    }

    fn put_text(
        &mut self,
        number: Number,
        notation: Notation,
        place: Place,
    ) -> Result<Result<(), Fault>, Error> {
        let start = self.text.len();
        if let Err(fault) =
            print(number, notation, &mut self.env, &mut self.text).and_then(|()| self.judge(place))
        {
            self.text.truncate(start);
            return Ok(Err(fault));
        }
        self.text.push('\n');
        self.flush_if_full().map(Ok)
    }

    #[inline(always)]
    fn flush_if_full(&mut self) -> Result<(), Error> {
        if self.bytes.len() + self.text.len() < BLOCK {
            Ok(())
        } else {
            self.flush()
        }
    }

    /// Refuses or counts the number whose flags are in the environment.
    #[inline(always)]
    fn judge(&mut self, place: Place) -> Result<(), Fault> {
        let flags = self.env.flags;
        if flags.intersects(self.unusual) {
            std::hint::cold_path();
            if flags.contains(Flags::OVERFLOW) && !self.allow_overflow {
                return Err(Fault::Overflow);
            }
            if self.unusual.contains(Flags::INEXACT) {
                return Err(Fault::Inexact);
            }
            self.tally
                .overflowed
                .note(flags.contains(Flags::OVERFLOW), place);
            self.tally
                .underflowed
                .note(flags.contains(Flags::UNDERFLOW), place);
            self.tally
                .nans_changed
                .note(flags.contains(NAN_CHANGED), place);
        }
        self.tally
            .rounded
            .note(flags.contains(Flags::INEXACT), place);
        self.tally.values += 1;
        Ok(())
    }

    fn push_hex(&mut self, bytes: &[u8]) {
        let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
        let mut line = [0; 3 * 16];
        for (cell, byte) in line.chunks_exact_mut(3).zip(bytes) {
            cell.copy_from_slice(&[digit(byte >> 4), digit(byte & 15), b' ']);
        }
        line[3 * bytes.len() - 1] = b'\n';
        self.bytes.extend_from_slice(&line[..3 * bytes.len()]);
    }

    /// Copies the patched file up to the field of the latest number, and puts `bytes` in its place.
    fn replace_field(&mut self, field: Field, bytes: &[u8]) -> Result<(), Error> {
        let offset = field.offset_of(self.tally.values - 1, bytes.len());
        self.copy_up_to(offset)?;
        if let Target::Patch(_, _, file) = &mut self.target {
            file.read_exact(&mut [0; 16][..bytes.len()])
                .map_err(|error| match error.kind() {
                    io::ErrorKind::UnexpectedEof => Error::PatchTooShort(offset),
                    _ => Error::ReadPatched(error),
                })?;
        }
        self.position += bytes.len() as u64;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// Copies the patched file, if there is one, until `offset` or its end.
    fn copy_up_to(&mut self, offset: u64) -> Result<(), Error> {
        while self.position < offset
            && let Target::Patch(_, _, file) = &mut self.target
            && let available @ [_, ..] = file.fill_buf().map_err(Error::ReadPatched)?
        {
            let len = (offset - self.position).min(available.len() as u64) as usize;
            self.bytes.extend_from_slice(&available[..len]);
            file.consume(len);
            self.position += len as u64;
            self.flush_if_full()?;
        }
        Ok(())
    }
}
