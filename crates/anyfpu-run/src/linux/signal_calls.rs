//! The system calls for signals. A guest can signal only itself.

use rustix::io::Errno;

use super::abi::{Record, Width};
use super::signal::{self, Action, AlternateStack, Signal};
use super::time::Unit;
use super::{Result, Syscall};

/// ARM's `MINSIGSTKSZ`.
const MIN_STACK_SIZE: u32 = 2048;

/// The old calls know 32 signals; the `rt_` ones know 64, and are told the size of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vintage {
    Old,
    RealTime,
}

/// A set of signals is an array of words, the lowest signals first.
fn mask_from(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Record {
    fn mask(self, vintage: Vintage, mask: u64) -> Self {
        match vintage {
            Vintage::Old => self.u32(mask as u32),
            Vintage::RealTime => self.u32(mask as u32).u32((mask >> 32) as u32),
        }
    }
}

fn signal_number(number: u32) -> Result<u8> {
    u8::try_from(number)
        .ok()
        .filter(|number| (1..=signal::LAST).contains(number))
        .ok_or(Errno::INVAL)
}

impl Syscall<'_> {
    pub(super) fn read_mask(&self, vintage: Vintage, address: u32, size: u32) -> Result<u64> {
        Ok(match vintage {
            Vintage::Old => self.memory.read_words(address).map(|[low]| low.into())?,
            Vintage::RealTime if size != 8 => return Err(Errno::INVAL),
            Vintage::RealTime => self
                .memory
                .read_words(address)
                .map(|[low, high]| mask_from(low, high))?,
        })
    }

    pub(super) fn sigaction(
        &mut self,
        vintage: Vintage,
        number: u32,
        new: u32,
        old: u32,
        size: u32,
    ) -> Result {
        let number = signal_number(number)?;
        let previous = self.kernel.signals.action(number);
        if new != 0 {
            let action = match (vintage, self.memory.read_words(new)?) {
                _ if matches!(number, signal::SIGKILL | signal::SIGSTOP) => {
                    return Err(Errno::INVAL);
                }
                (Vintage::Old, [handler, mask, flags, restorer]) => Action {
                    handler,
                    flags,
                    restorer,
                    mask: mask.into(),
                },
                (Vintage::RealTime, [handler, flags, restorer, _]) => Action {
                    handler,
                    flags,
                    restorer,
                    mask: self.read_mask(vintage, new.wrapping_add(12), size)?,
                },
            };
            self.kernel.signals.set_action(number, action);
        }
        let Action {
            handler,
            flags,
            restorer,
            mask,
        } = previous;
        let record = self.record().u32(handler);
        let record = match vintage {
            Vintage::Old => record.mask(vintage, mask).u32(flags).u32(restorer),
            Vintage::RealTime => record.u32(flags).u32(restorer).mask(vintage, mask),
        };
        self.put_optional(old, record)
    }

    pub(super) fn sigprocmask(
        &mut self,
        vintage: Vintage,
        how: u32,
        new: u32,
        old: u32,
        size: u32,
    ) -> Result {
        let previous = self.kernel.signals.blocked();
        if new != 0 {
            let mask = self.read_mask(vintage, new, size)?;
            self.kernel.signals.set_blocked(match (how, vintage) {
                (0, _) => previous | mask,
                (1, _) => previous & !mask,
                (2, Vintage::Old) => previous >> 32 << 32 | mask,
                (2, Vintage::RealTime) => mask,
                _ => return Err(Errno::INVAL),
            });
        }
        self.put_optional(old, self.record().mask(vintage, previous))
    }

    pub(super) fn sigpending(&mut self, vintage: Vintage, address: u32) -> Result {
        self.kernel.collect_signals();
        let signals = &self.kernel.signals;
        self.put(
            address,
            self.record()
                .mask(vintage, signals.pending() & signals.blocked()),
        )
    }

    pub(super) fn suspend(&mut self, mask: u64) -> Result {
        self.kernel.signals.block_during_call(mask);
        self.wait(&mut [], None)
    }

    pub(super) fn sigaltstack(&mut self, new: u32, old: u32) -> Result {
        const SS_DISABLE: u32 = 2;
        let previous = self.kernel.signals.alternate_stack;
        if new != 0 {
            self.kernel.signals.alternate_stack = match self.memory.read_words(new)? {
                _ if previous.contains(self.stack_pointer) => return Err(Errno::PERM),
                [_, SS_DISABLE, _] => AlternateStack::default(),
                [_, 0 | 1, ..MIN_STACK_SIZE] => return Err(Errno::NOMEM),
                [base, 0 | 1, size] => AlternateStack { base, size },
                _ => return Err(Errno::INVAL),
            };
        }
        self.put_optional(
            old,
            previous
                .words(self.stack_pointer)
                .into_iter()
                .fold(self.record(), Record::u32),
        )
    }

    /// The guest's process group, 0, holds the guest alone.
    pub(super) fn kill(&mut self, process: u32, number: u32) -> Result {
        self.signal_self(
            process == 0 || process == std::process::id(),
            number,
            signal::SI_USER,
            0,
        )
    }

    pub(super) fn kill_thread(&mut self, ids: [u32; 2], number: u32) -> Result {
        self.signal_self(ids == [std::process::id(); 2], number, signal::SI_TKILL, 0)
    }

    pub(super) fn sigqueue(&mut self, process: u32, number: u32, info: u32) -> Result {
        let [_, _, code, _, _, value] = self.memory.read_words(info)?;
        self.signal_self(process == std::process::id(), number, code as i32, value)
    }

    pub(super) fn sigtimedwait(
        &mut self,
        width: Width,
        set: u64,
        info: u32,
        timeout: u32,
    ) -> Result {
        let timeout = (timeout != 0).then(|| self.read_duration(width, Unit::Nanoseconds, timeout));
        let mut timeout = timeout.transpose()?;
        self.kernel.signals.awaited = set;
        let waited = self.wait(&mut [], timeout.as_mut());
        self.kernel.signals.awaited = 0;
        let Some(signal) = self.kernel.signals.accept(set) else {
            return waited.and(Err(Errno::AGAIN));
        };
        if info != 0 {
            self.memory.write_words(info, &signal.info())?;
        }
        Ok(signal.number.into())
    }

    fn signal_self(&mut self, is_self: bool, number: u32, code: i32, value: u32) -> Result {
        if !is_self {
            return Err(Errno::PERM);
        } else if number == 0 {
            return Ok(0);
        }
        let details = [
            std::process::id(),
            rustix::process::getuid().as_raw(),
            value,
        ];
        let signal = Signal {
            details,
            ..Signal::new(signal_number(number)?, code, "it raised the signal itself")
        };
        self.kernel
            .signals
            .send(signal)
            .then_some(0)
            .ok_or(Errno::AGAIN)
    }
}
