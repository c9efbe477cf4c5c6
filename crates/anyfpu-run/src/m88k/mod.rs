//! The 88100, and its side of OpenBSD.

mod board;
mod cpu;
mod frame;
mod interpreter;
mod ledger;
mod process;
mod traps;

pub use board::{Board, Timing};
pub use process::{FPUS, Process};
