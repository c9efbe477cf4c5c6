//! The 88100's table and the listings of `anyfpu disasm`, against other disassemblers.

pub mod gxemul;
pub mod objdump;
