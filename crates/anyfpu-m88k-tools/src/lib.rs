//! An assembler for the Motorola 88100, and a linker that hides its 16-bit offsets.
//!
//! ```
//! use anyfpu_m88k_tools::{asm, link};
//!
//! let source = "global _main
//!     _main: ld r2,r0,_table+400000
//!            jmp r1
//!            comm _table,500000";
//! let object = asm::assemble(source.as_bytes()).unwrap();
//! let input = link::Input { name: "main.o", bytes: &object };
//! let program = link::link(&[input], &link::Options::default()).unwrap();
//! assert_eq!(program.summary.inserted, 1);
//! assert!(program.bytes.starts_with(b"\x7fELF"));
//! ```
#![forbid(unsafe_code)]

pub mod asm;
pub mod elf;
pub mod link;
mod profile;
mod text;

pub use profile::{Profile, ProfileError};
