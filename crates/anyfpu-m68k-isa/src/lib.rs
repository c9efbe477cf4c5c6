//! The 68020's instruction set: a decoder and a disassembler.
//!
//! ```
//! use anyfpu_m68k_isa::Decoded;
//!
//! let text = |bytes: &[u8]| Decoded::from_bytes(bytes, 0x1000).unwrap().to_string();
//! assert_eq!(text(&[0x20, 0x2f, 0x00, 0x04]), "move.l (4,sp),d0");
//! assert_eq!(text(&[0xf2, 0x00, 0x04, 0x22]), "fadd.x fp1,fp0");
//! ```
#![no_std]

mod decode;
mod disassemble;
mod instruction;
mod table;

pub use decode::Decoded;
pub use instruction::{Bits, Instruction, Op, Operand, SP, Size};
