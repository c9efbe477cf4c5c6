//! How a program ended.

use crate::linux::signal;
use crate::symbols::Place;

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
    /// Where the instruction is.
    pub place: Place,
    /// The instruction, if there is one at that address.
    pub instruction: Option<Listing>,
    /// Where the last call would return to, which after a call to a bad address tells where the
    /// call was.
    pub caller: Place,
}

/// An instruction as a disassembler lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// Its words, in hexadecimal.
    pub encoding: String,
    /// Its mnemonic and operands.
    pub text: String,
}

impl Crash {
    /// The signal's name, such as `SIGSEGV`.
    pub fn signal_name(&self) -> String {
        signal::name(self.signal)
    }

    /// Whether it only wrote to a closed pipe, which by custom ends a program in silence.
    pub fn is_broken_pipe(&self) -> bool {
        self.signal == signal::SIGPIPE
    }
}
