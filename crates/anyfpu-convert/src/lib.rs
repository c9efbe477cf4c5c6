//! Streams of stored numbers, from one layout to another: the library behind `anyfpu convert`.
//!
//! A reader ([`read_fields`], [`read_text`]) hands each number to a [`Converter`], which rounds it
//! once, writes it, and keeps a [`Tally`]. Memory does not grow with the input.
//!
//! ```
//! use anyfpu_convert::{Converter, Field, Layout, Options, Target, read_fields};
//!
//! let header = [b'C', b'O', b'M', b'M', 0x40, 0x0E, 0xAC, 0x44, 0, 0, 0, 0, 0, 0];
//! let mut text = Vec::new();
//! let mut converter = Converter::new(Target::Text(Default::default()), Options::default(), &mut text);
//! let field = Field { offset: 4, ..Field::default() };
//! read_fields(&mut &header[..], Layout::named("sane").unwrap(), field, &mut converter)?;
//! assert_eq!(converter.finish()?.values, 1);
//! assert_eq!(text, b"44100\n");
//! # Ok::<(), anyfpu_convert::Error>(())
//! ```

// Readers (`fields`, `text`) make a `number`, which the `converter` has `encode` round to a `layout`
// or `print` write as text. `run` may answer first.
mod converter;
mod decimal;
mod dump;
mod encode;
mod error;
mod fields;
mod format;
mod layout;
mod lines;
mod number;
mod print;
mod run;
mod spelling;
mod text;

pub use converter::{Converter, Count, Options, Tally, Target};
pub use dump::{Dump, hex_value};
pub use error::{Error, Fault, Place};
pub use fields::{Field, read_fields};
pub use format::{Binary, Format};
pub use layout::Layout;
pub use print::Notation;
pub use spelling::{DecimalMark, standard_spelling};
pub use text::{Dialect, read_text};
