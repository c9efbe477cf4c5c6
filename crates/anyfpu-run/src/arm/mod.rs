//! ARMv5TE in ARM state, and the ARM side of Linux.

mod cpu;
mod decode;
mod disassemble;
mod frame;
mod helpers;
mod instruction;
mod interpreter;
mod process;
mod syscalls;
mod traps;

pub use process::{FPUS, Process};
