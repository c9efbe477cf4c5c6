//! What the project's tests share. Nothing here depends on the code under test.
//!
//! ```
//! use testkit::{Format, Mode, Oracle};
//!
//! let mut oracle = Oracle::new(Mode::Up);
//! let [one, three] = [0x3f80_0000, 0x4040_0000].map(|bits| Format::F32.decode(bits));
//! let exact = oracle.div(&one, &three);
//! let third = oracle.round(&exact, Format::F64.target());
//! assert_eq!(Format::F64.encode(&third), Some(0x3fd5_5555_5555_5556));
//! assert!(oracle.raised.inexact);
//! ```

pub mod arm;
pub mod decimal;
mod format;
pub mod operands;
mod oracle;
mod rng;
mod value;
pub mod vfp;

pub use format::{Format, Layout, Target};
pub use oracle::{Mode, Oracle, Raised};
pub use rng::Rng;
pub use value::{Number, Value};
