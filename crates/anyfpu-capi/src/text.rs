//! Parsing and printing.

use core::fmt::{self, Write};
use core::ptr::NonNull;

use anyfpu_core::decimal::{self, Hex, Length};

use crate::env::{EnvPointer, run};
use crate::formats::Format;
use crate::interface::{In, Out};
use crate::status::{Char, Error, anyfpu_status};

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Scientific,
    Fixed,
    Hexadecimal,
}

/// The part of C's buffer that is still free. It may be uninitialised.
struct Buffer(NonNull<[Char]>);

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let left = self.0.len().checked_sub(text.len()).ok_or(fmt::Error)?;
        let start = self.0.cast::<Char>();
        // SAFETY: C passed the buffer, and `text` fits in what is left of it.
        unsafe {
            start.as_ptr().copy_from(text.as_ptr().cast(), text.len());
            self.0 = NonNull::slice_from_raw_parts(start.add(text.len()), left);
        }
        Ok(())
    }
}

/// Writes `number` and a terminator, or else leaves an empty text.
fn fill(text: Out<Char>, size: usize, number: fmt::Arguments) -> Result<anyfpu_status, Error> {
    let buffer = text.array(size)?;
    if write!(Buffer(buffer), "{number}\0").is_err() {
        // This fails only where there is no room for a terminator.
        _ = Buffer(buffer).write_char('\0');
        return Err(Error::BufferTooSmall);
    }
    Ok(anyfpu_status::OK)
}

section! {
    "Text"

    /// Rounds the number in `length` bytes of text: decimal, hexadecimal, "inf" or "nan(17)". White
    /// space is not skipped, and the locale does not matter. If `used` is null, the whole text must
    /// be the number; otherwise `used` gets the length of the longest number at its start.
    fn parse<F>(text: In<Char>, length: usize, result: Out<F>, used: Out<usize>, env: EnvPointer) -> anyfpu_status {
        run(env, |env| {
            let (text, result) = (text.array(length)?, result.place()?);
            // SAFETY: C passed `length` bytes, and nothing is written until they have been read.
            let text = unsafe { core::slice::from_raw_parts(text.as_ptr().cast::<u8>(), length) };
            let number = match used.place() {
                Ok(used) => decimal::parse_prefix(text, env).map(|(number, length)| {
                    used.set(length);
                    number
                }),
                Err(_) => decimal::parse(text, env),
            };
            result.set(F::of(number.map_err(|_| Error::NotANumber)?));
            Ok(anyfpu_status::OK)
        })
    }

    enum anyfpu_notation: u32 as Notation {
        /// 1.25e2
        NOTATION_SCIENTIFIC = Notation::Scientific,
        /// 125.0
        NOTATION_FIXED = Notation::Fixed,
        /// 0x1.f4p+6
        NOTATION_HEXADECIMAL = Notation::Hexadecimal,
    }

    /// Writes a number with a terminator, rounded by the mode to `places` digits after the point.
    /// If `places` is negative, it has the fewest digits that parse back; this size is then enough
    /// for every notation but the fixed. A NaN shows its sign, kind and payload.
    const { TEXT_SIZE = 48, }
    fn print<F>(a: F, notation: anyfpu_notation, places: i32, text: Out<Char>, size: usize, env: EnvPointer) -> anyfpu_status {
        run(env, |env| {
            let (a, notation) = (a.get(), notation.get()?);
            let length = match (notation, u32::try_from(places)) {
                (Notation::Hexadecimal, places) => {
                    let hex = places.map_or_else(|_| Hex::exact(a), |places| decimal::to_hex(a, places, env));
                    return fill(text, size, format_args!("{hex:#}"));
                }
                (_, Err(_)) => Length::Shortest,
                (Notation::Scientific, Ok(places)) => Length::Significant(places + 1),
                (Notation::Fixed, Ok(_)) => Length::Places(places),
            };
            let digits = decimal::to_digits(a, length, env);
            match notation {
                Notation::Fixed => fill(text, size, format_args!("{digits:#}")),
                _ => fill(text, size, format_args!("{digits:#e}")),
            }
        })
    }
}
