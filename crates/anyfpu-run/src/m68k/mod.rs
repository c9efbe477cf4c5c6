//! The 68020 with its coprocessor and SANE, and its side of Linux.
//!
//! The `m68k` crate is the CPU: [`complete`] runs any integer instruction on it. [`interpreter`]
//! runs the FPU's instructions, and answers first for the integer ones that compilers use most.

mod complete;
mod cpu;
mod frame;
mod host;
mod interpreter;
mod process;
mod syscalls;
mod traps;

pub use process::{FPUS, Process};
