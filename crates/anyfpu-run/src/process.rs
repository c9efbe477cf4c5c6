//! A process on any CPU, from its first instruction to its end.

use std::io;

use crate::ending::{Crash, Ending, Listing};
use crate::linux::Kernel;
use crate::linux::signal::{self, Delivery, Handling, Signal};
use crate::memory::Fault;
use crate::observer::Watcher;
use crate::program::Family;
use crate::{LoadError, Mix, Observer, Options, Program, arm, m68k, m88k};

/// How many pauses, a few microseconds apart, pass between looks at the clocks.
const PAUSES_PER_POLL: u32 = 32;

/// A CPU with its side of Linux.
pub(crate) trait Guest {
    fn kernel(&mut self) -> &mut Kernel;

    /// Runs for a few microseconds at most, and deals with a trap that ends them.
    fn advance(&mut self) -> io::Result<Pause>;

    fn stack_pointer(&self) -> u32;

    /// Saves the interrupted state on the stack, and starts the handler.
    fn enter_handler(&mut self, handling: &Handling) -> Result<(), Fault>;

    /// The instruction at `address`, if there is one.
    fn listing(&self, address: u32) -> Option<Listing>;

    /// Where a call that has just been made would return to.
    fn return_address(&self) -> u32;

    /// Writes out all that is still buffered, and gives up the counts.
    fn finish(self: Box<Self>) -> io::Result<Mix>;
}

/// Why [`Guest::advance`] returned.
pub(crate) enum Pause {
    /// A signal may be delivered. One that kills is blamed on the instruction at this address.
    At(u32),
    /// It is inside a sequence that no signal may interrupt.
    Atomic,
    Exit(u8),
}

/// A loaded program.
///
/// Like `exec`, running it lends it the host process's standard streams, working directory and
/// umask, and the signals that it catches.
pub struct Process<'a>(Box<dyn Guest + 'a>);

impl<'a> Process<'a> {
    /// Loads `program`. Under an observer, a hang-up, interrupt or termination signal ends the
    /// program and not the host process, so that there is something to report.
    pub fn new(
        program: &Program,
        options: &Options,
        observer: Option<&'a mut dyn Observer>,
    ) -> Result<Self, LoadError> {
        let is_observed = observer.is_some();
        let watcher = Watcher::new(observer);
        let mut guest: Box<dyn Guest + 'a> = match program.family {
            Family::Arm => Box::new(arm::Process::new(program, options, watcher)?),
            Family::M68k => Box::new(m68k::Process::new(program, options, watcher)?),
            Family::M88k => Box::new(m88k::Process::new(program, options, watcher)?),
        };
        if is_observed {
            guest.kernel().signals.outlive_the_guest();
        }
        Ok(Self(guest))
    }

    /// Runs the program to its end, and returns that with its instruction mix, which is counted
    /// only under an observer. Fails if the observer does, or if a mapped file cannot be written.
    pub fn run(mut self) -> io::Result<(Ending, Mix)> {
        let ending = self.supervise();
        let mix = self.0.finish()?;
        Ok((ending?, mix))
    }

    fn supervise(&mut self) -> io::Result<Ending> {
        loop {
            for _ in 0..PAUSES_PER_POLL {
                match self.0.advance()? {
                    Pause::Exit(status) => return Ok(Ending::Exited(status)),
                    Pause::Atomic => {}
                    Pause::At(address) => {
                        if let Some(signal) = self.deliver_signals() {
                            return Ok(Ending::Killed(self.crash(signal, address)));
                        }
                    }
                }
            }
            self.0.kernel().collect_signals();
        }
    }

    /// Starts the handlers of the signals that are ready. Returns one that kills the guest.
    fn deliver_signals(&mut self) -> Option<Signal> {
        loop {
            let stack_pointer = self.0.stack_pointer();
            let handling = match self.0.kernel().signals.take(stack_pointer)? {
                Delivery::Die(signal) => return Some(signal),
                Delivery::Handle(handling) => handling,
            };
            if self.0.enter_handler(&handling).is_err() {
                let Signal { number, cause, .. } = handling.signal;
                let name = signal::name(number);
                let cause = format!("{cause}, and the stack has no room for its {name} handler");
                let failure = Signal::new(signal::SIGSEGV, signal::SI_KERNEL, cause);
                if number == signal::SIGSEGV {
                    return Some(failure);
                }
                self.0.kernel().signals.force(failure);
            }
        }
    }

    fn crash(&mut self, signal: Signal, address: u32) -> Crash {
        let (instruction, caller) = (self.0.listing(address), self.0.return_address());
        let symbols = self.0.kernel().symbols();
        Crash {
            signal: signal.number,
            cause: signal.cause.into_owned(),
            place: symbols.place(address),
            instruction,
            caller: symbols.place(caller),
        }
    }
}
