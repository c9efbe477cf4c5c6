//! Runs a Linux program on an emulated CPU whose FPU is one of anyfpu's models.
//!
//! ```no_run
//! use anyfpu_run::{Model, Options, Process, Program};
//!
//! let program = Program::open("a.out".as_ref())?;
//! let options = Options { fpu: Some(Model::Fpa11), arguments: vec!["a.out".into()], ..Options::default() };
//! let (ending, _) = Process::new(&program, &options, None)?.run()?;
//! println!("exit status {}", ending.status());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `memory`, `program` and `linux` know no CPU. `arm` holds the CPU and its side of Linux.
//! The host must be 64-bit Linux; elsewhere this crate is empty.
#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod arm;
mod linux;
mod memory;
mod observer;
mod program;
mod symbols;

use std::ffi::OsString;

pub use anyfpu_arm::fpa::{Exception, Exceptions, Model, Rounding};

pub use arm::Process;
pub use observer::{Class, FloatEvent, Mix, Observer};
pub use program::{LoadError, Program};
pub use symbols::{Location, Symbols};

/// How to start a program.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The FPU, if the CPU has one.
    pub fpu: Option<Model>,
    /// The mode for the instructions that encode round-to-nearest.
    pub rounding: Option<Rounding>,
    /// `argv`, starting with the program's name.
    pub arguments: Vec<OsString>,
    /// `NAME=value` strings.
    pub environment: Vec<OsString>,
}

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It exited with this status.
    Exited(u8),
    /// It died of a signal.
    Killed(Crash),
}

impl Ending {
    /// The status that a shell would report.
    pub fn status(&self) -> u8 {
        match self {
            Self::Exited(status) => *status,
            Self::Killed(crash) => 128 + crash.signal,
        }
    }
}

/// The death of a program by a signal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    /// The signal's number.
    pub signal: u8,
    /// What happened, as a clause.
    pub cause: String,
    /// The address of the instruction.
    pub address: u32,
    /// The instruction and its disassembly, if there is one at that address.
    pub instruction: Option<(u32, String)>,
    /// The link register, which after a call to a bad address tells where the call was.
    pub link: u32,
}

impl Crash {
    /// The signal's name, such as `SIGSEGV`.
    pub fn signal_name(&self) -> String {
        linux::signal::name(self.signal)
    }

    /// Whether it only wrote to a closed pipe, which by custom ends a program in silence.
    pub fn is_broken_pipe(&self) -> bool {
        self.signal == linux::signal::SIGPIPE
    }
}
