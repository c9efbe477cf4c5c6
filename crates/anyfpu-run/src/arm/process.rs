//! An ARM Linux process, from its first instruction to its end.

use std::io;

use anyfpu_arm::fpa::Fpa;
use object::{Endian, Endianness, elf};

use super::decode::decode;
use super::helpers;
use super::instruction::{Operation, Reg};
use super::interpreter::{Cache, Machine, Scrutiny};
use crate::linux::signal::{self, Delivery, Signal};
use crate::linux::{Image, Kernel, Platform};
use crate::{Crash, Ending, LoadError, Mix, Observer, Options, Program};

/// `TASK_SIZE` with the usual 3 GiB split.
pub const USER_END: u32 = 0xbf00_0000;

/// `HWCAP_SWP`, `HWCAP_HALF`, `HWCAP_FAST_MULT` and `HWCAP_EDSP`.
const CAPABILITIES: u32 = 0x01 | 0x02 | 0x10 | 0x80;
const HWCAP_FPA: u32 = 0x20;

/// How many returns from the interpreter, a few microseconds each, pass between looks at the clocks.
const SLICES_PER_POLL: u32 = 32;

/// A loaded program.
///
/// Like `exec`, running it lends it the host process's standard streams, working directory and
/// umask, and the signals that it catches.
pub struct Process<'a> {
    pub(super) machine: Machine,
    pub(super) kernel: Kernel,
    pub(super) observer: Option<&'a mut dyn Observer>,
    /// NWFPE has raised a signal, and has still to finish its run of instructions.
    pub(super) is_looking_ahead: bool,
}

impl<'a> Process<'a> {
    /// Loads `program`. Under an observer, a hang-up, interrupt or termination signal ends the
    /// program and not the host process, so that there is something to report.
    pub fn new(
        program: &Program,
        options: &Options,
        observer: Option<&'a mut dyn Observer>,
    ) -> Result<Self, LoadError> {
        let is_old_abi = program.flags & elf::EF_ARM_EABIMASK == 0;
        if is_old_abi && program.flags & elf::EF_ARM_APCS_26.0 != 0 {
            return Err(LoadError::Unsupported("is built for 26-bit mode (APCS-26)"));
        } else if program.entry & 1 != 0 {
            return Err(LoadError::Unsupported("starts in Thumb state"));
        }
        let is_big = program.endian.is_big_endian();
        let platform = Platform {
            user_end: USER_END,
            capabilities: CAPABILITIES | if options.fpu.is_some() { HWCAP_FPA } else { 0 },
            name: if is_big { "v5b" } else { "v5l" },
            machine: if is_big { "armv5teb" } else { "armv5tel" },
        };
        let Image {
            mut kernel,
            memory,
            stack_pointer,
        } = Image::load(program, &platform, &options.arguments, &options.environment)?;

        let is_be8 = !is_old_abi && program.flags & elf::EF_ARM_BE8.0 != 0;
        let code_endian = if is_be8 {
            Endianness::Little
        } else {
            program.endian
        };
        let mut fpu = options.fpu.map(Fpa::new);
        if let (Some(fpu), Some(rounding)) = (&mut fpu, options.rounding) {
            fpu.redirect_rounding(rounding);
        }
        let scrutiny = match &observer {
            None => Scrutiny::None,
            Some(observer) if observer.wants_every_instruction() => Scrutiny::Trace,
            Some(_) => Scrutiny::Count,
        };
        if observer.is_some() {
            kernel.signals.outlive_the_guest();
        }
        let mut machine = Machine::new(memory, code_endian, fpu, scrutiny);
        helpers::install(&mut machine);
        (machine.cpu[Reg::Sp], machine.cpu[Reg::Pc]) = (stack_pointer, program.entry);
        Ok(Self {
            machine,
            kernel,
            observer,
            is_looking_ahead: false,
        })
    }

    /// Runs the program to its end, and returns that with its instruction mix, which is counted
    /// only under an observer. Fails if the observer does, or if a mapped file cannot be written.
    pub fn run(mut self) -> io::Result<(Ending, Mix)> {
        let ending = self.interpret();
        self.kernel.finish(&mut self.machine.memory)?;
        self.flush_observer()?;
        Ok((ending?, self.machine.mix))
    }

    fn interpret(&mut self) -> io::Result<Ending> {
        let mut cache = Cache::new();
        let mut slices = 0_u32;
        loop {
            let result = cache.run(&mut self.machine);
            let address = self.machine.cpu[Reg::Pc];
            slices = slices.wrapping_add(1);
            if slices.is_multiple_of(SLICES_PER_POLL) {
                self.kernel.collect_signals();
            }
            match result {
                Ok(()) if helpers::is_atomic(address) => continue,
                Ok(()) => {}
                Err(trap) => {
                    if let Some(status) = self.trap(trap)? {
                        return Ok(Ending::Exited(status));
                    }
                    self.look_ahead()?;
                }
            }
            if let Some(signal) = self.deliver_signals() {
                return Ok(Ending::Killed(self.crash(signal, address)));
            }
        }
    }

    /// Starts the handlers of the signals that are ready. Returns one that kills the guest.
    fn deliver_signals(&mut self) -> Option<Signal> {
        loop {
            let (signal, action, stack_top, old_mask) =
                match self.kernel.signals.take(self.machine.cpu[Reg::Sp])? {
                    Delivery::Die(signal) => return Some(signal),
                    Delivery::Handle {
                        signal,
                        action,
                        stack_top,
                        old_mask,
                    } => (signal, action, stack_top, old_mask),
                };
            if self
                .enter_handler(&signal, action, stack_top, old_mask)
                .is_err()
            {
                let cause = format!(
                    "{}, and the stack has no room for its {} handler",
                    signal.cause,
                    signal::name(signal.number)
                );
                let failure = Signal::new(signal::SIGSEGV, signal::SI_KERNEL, cause);
                if signal.number == signal::SIGSEGV {
                    return Some(failure);
                }
                self.kernel.signals.force(failure);
            }
        }
    }

    fn crash(&self, signal: Signal, address: u32) -> Crash {
        let word = address
            .is_multiple_of(4)
            .then(|| self.machine.fetch(address).ok())
            .flatten();
        let instruction = word.map(|word| {
            let integer = decode(word, address);
            let float = anyfpu_arm::fpa::Model::default().decode(word);
            match (integer.operation, float) {
                (Operation::Coprocessor(_), Some(float)) => (word, float.to_string()),
                _ => (word, integer.to_string()),
            }
        });
        Crash {
            signal: signal.number,
            cause: signal.cause.into_owned(),
            address,
            instruction,
            link: self.machine.cpu[Reg::Lr],
        }
    }

    pub(super) fn flush_observer(&mut self) -> io::Result<()> {
        self.observer
            .as_mut()
            .map_or(Ok(()), |observer| observer.flush())
    }
}
