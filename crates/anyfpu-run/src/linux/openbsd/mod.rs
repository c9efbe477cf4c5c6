//! OpenBSD's system calls for a 32-bit big-endian CPU, in terms of Linux's.
//!
//! The numbers are those of OpenBSD's `sys/syscall.h` in December 2023.

mod numbers;
mod records;

use rustix::io::Errno;

pub use numbers::{guest_mask, host_mask};
pub use records::signal_info;

use super::abi::{Abi, Width, join};
use super::paths::CURRENT_DIRECTORY as CWD;
use super::signal::{self, Action};
use super::time::Unit;
use super::{Call, Result, Syscall};
use crate::memory::PAGE_SIZE;
use numbers::{ACTION, AT, MAP, OPEN, guest_flags, host_flags, host_signal};

/// That of the Linux calls that do the work.
pub const ABI: Abi = Abi {
    wide_alignment: 8,
    open_directory: 0o40_000,
    open_no_follow: 0o100_000,
};

const EXIT: u32 = 1;
const LSEEK: u32 = 166;
const AT_SYMLINK_NOFOLLOW: u32 = 2;

/// What the CPU does after a system call.
pub enum Answer {
    /// Carry on with this result, or with the high and low words of a wide one.
    Success(u32, Option<u32>),
    /// Carry on with this error number.
    Failure(u32),
    /// Make the call again, once a signal's handler has run.
    Restart,
    Exit(u8),
}

/// The calls whose arguments are Linux's.
#[rustfmt::skip]
fn shared(number: u32) -> Option<Call> {
    use Call::*;
    Some(match number {
        3 => Read, 4 => Write, 6 => Close, 9 => Link, 10 => Unlink, 12 => Chdir, 13 => Fchdir, 15 => Chmod,
        16 => Chown, 20 => Getpid, 24 => Getuid, 25 => Geteuid, 33 => Access, 39 => Getppid, 41 => Dup,
        43 => Getegid, 47 => Getgid, 57 => Symlink, 58 => Readlink, 60 => Umask, 73 => Munmap, 74 => Mprotect,
        90 => Dup2, 95 => Fsync, 120 => Readv, 121 => Writev, 123 => Fchown, 124 => Fchmod, 128 => Rename,
        131 => Flock, 136 => Mkdir, 137 => Rmdir, 167 => Truncate(Width::Wide), 168 => Ftruncate(Width::Wide),
        169 => Pread64, 170 => Pwrite64, 252 => Poll, 254 => Lchown, 256 => Msync, 263 => Pipe, 298 => SchedYield,
        304 => Getcwd, 318 => Mkdirat, 322 => Readlinkat, 323 => Renameat, 324 => Symlinkat,
        _ => return None,
    })
}

impl Syscall<'_> {
    /// A 64-bit argument starts at an even place among `arguments`.
    pub fn run_openbsd(mut self, number: u32, arguments: [u32; 8]) -> Answer {
        let [a, _, c, d, e, ..] = arguments;
        let result = match number {
            EXIT => return Answer::Exit(a as u8),
            LSEEK if e > 2 => Err(Errno::INVAL),
            LSEEK => (self.seek(a, join(self.memory.endian, [c, d]) as i64, e))
                .map(|position| Answer::Success((position >> 32) as u32, Some(position as u32))),
            _ => (self.route_openbsd(number, arguments)).map(|value| Answer::Success(value, None)),
        };
        result.unwrap_or_else(|error| match shared(number) {
            Some(call) if self.restarts(call, error) => Answer::Restart,
            _ => Answer::Failure(numbers::error(error)),
        })
    }

    fn route_openbsd(&mut self, number: u32, arguments: [u32; 8]) -> Result {
        let [a, b, c, d, e, f, g, h] = arguments;
        if let Some(call) = shared(number) {
            return self.route(call, [a, b, c, d, e, f]);
        }
        match number {
            5 => self.open(CWD, a, host_flags(OPEN, b), c),
            321 => self.open(a, b, host_flags(OPEN, c), d),
            // getentropy
            7 if b > 256 => Err(Errno::IO),
            7 => self.getrandom(a, b).map(|_| 0),
            // break
            17 => (self.brk(a)? == a).then_some(0).ok_or(Errno::NOMEM),
            // stat, lstat, fstatat and fstat
            38 => self.put_openbsd_stat(self.status_at(CWD, a, 0)?, b),
            40 => self.put_openbsd_stat(
                self.status_at(CWD, a, host_flags(AT, AT_SYMLINK_NOFOLLOW))?,
                b,
            ),
            42 => self.put_openbsd_stat(self.status_at(a, b, host_flags(AT, d))?, c),
            53 => self.put_openbsd_stat(self.file(a)?.status()?, b),
            46 => self.openbsd_sigaction(host_signal(a)?, b, c),
            48 => self.openbsd_sigprocmask(a, host_mask(b)),
            49 => {
                let offset = join(self.memory.endian, [g, h]);
                let page = u32::try_from(offset / u64::from(PAGE_SIZE)).ok();
                let page = page
                    .filter(|_| h.is_multiple_of(PAGE_SIZE))
                    .ok_or(Errno::INVAL)?;
                self.mmap([a, b, c, host_flags(MAP, d), e, page])
            }
            // sigpending
            52 => {
                self.kernel.collect_signals();
                Ok(guest_mask(self.kernel.signals.pending()))
            }
            // gettimeofday, and clock_gettime
            67 => self.put_openbsd_time(0, Unit::Microseconds, a),
            87 if b == 0 => Err(Errno::FAULT),
            87 => self.put_openbsd_time(a, Unit::Nanoseconds, b),
            91 => self.openbsd_nanosleep(a, b),
            92 => self.openbsd_fcntl(a, b, c),
            99 => self.openbsd_getdents(a, b, c),
            101 => self.pipe(a, host_flags(OPEN, b)),
            111 => self.suspend(host_mask(a)),
            122 if b == 0 => self.kill(a, 0),
            122 => self.kill(a, host_signal(b)?.into()),
            // issetugid
            253 => Ok(0),
            313 => self.route(Call::Faccessat2, [a, b, c, host_flags(AT, d), 0, 0]),
            317 => self.route(Call::Linkat, [a, b, c, d, host_flags(AT, e), 0]),
            325 => self.route(Call::Unlinkat, [a, b, host_flags(AT, c), 0, 0, 0]),
            _ => Err(Errno::NOSYS),
        }
    }

    fn openbsd_fcntl(&mut self, descriptor: u32, command: u32, argument: u32) -> Result {
        const GETFL: u32 = 3;
        const SETFL: u32 = 4;
        const DUPFD_CLOEXEC: u32 = 10;
        const ISATTY: u32 = 11;
        match command {
            ..GETFL => self.fcntl(descriptor, command, argument),
            GETFL => Ok(guest_flags(OPEN, self.fcntl(descriptor, GETFL, 0)?)),
            SETFL => self.fcntl(descriptor, SETFL, host_flags(OPEN, argument)),
            DUPFD_CLOEXEC => self
                .kernel
                .descriptors
                .duplicate(descriptor, argument, true),
            ISATTY => rustix::termios::tcgetattr(self.file(descriptor)?).map(|_| 1),
            _ => Err(Errno::INVAL),
        }
    }

    fn openbsd_sigaction(&mut self, number: u8, new: u32, old: u32) -> Result {
        let previous = self.kernel.signals.action(number);
        if new != 0 {
            let [handler, mask, flags] = self.memory.read_words(new)?;
            if matches!(number, signal::SIGKILL | signal::SIGSTOP) {
                return Err(Errno::INVAL);
            }
            let (mask, flags) = (host_mask(mask), host_flags(ACTION, flags));
            self.kernel.signals.set_action(
                number,
                Action {
                    handler,
                    flags,
                    restorer: 0,
                    mask,
                },
            );
        }
        let record = self
            .record()
            .u32(previous.handler)
            .u32(guest_mask(previous.mask));
        self.put_optional(old, record.u32(guest_flags(ACTION, previous.flags)))
    }

    fn openbsd_sigprocmask(&mut self, how: u32, mask: u64) -> Result {
        let previous = self.kernel.signals.blocked();
        self.kernel.signals.set_blocked(match how {
            1 => previous | mask,
            2 => previous & !mask,
            3 => mask,
            _ => return Err(Errno::INVAL),
        });
        Ok(guest_mask(previous))
    }
}
