//! The m68k's system-call convention, and its numbers for the calls.

use rustix::io::Errno;

use super::cpu::{A0, D0, SP};
use super::process::Process;
use crate::linux::{Abi, Call, Reply, Syscall, Width};
use crate::memory::PAGE_SIZE;

const ABI: Abi = Abi {
    wide_alignment: 2,
    open_directory: 0o40_000,
    open_no_follow: 0o100_000,
};

pub const SIGRETURN: u32 = 119;
pub const RT_SIGRETURN: u32 = 173;
const CACHEFLUSH: u32 = 123;
const GETPAGESIZE: u32 = 166;
const GET_THREAD_AREA: u32 = 333;
const SET_THREAD_AREA: u32 = 334;
const ATOMIC_CMPXCHG: u32 = 335;
const ATOMIC_BARRIER: u32 = 336;

/// The numbers are those of the kernel's `arch/m68k/kernel/syscalls/syscall.tbl`.
#[rustfmt::skip]
fn call(number: u32) -> Option<Call> {
    use Call::*;
    use Width::{Narrow, Wide};
    Some(match number {
        198 => Chown, 212 => Lchown, 220 => Getdents(Wide), 222 => Tkill, 235 => Futex(Narrow), 238 => Madvise,
        239 => Fcntl, 246 | 267 => Fadvise, 247 => Exit, 260 => ClockGettime(Narrow), 261 => ClockGetres(Narrow),
        262 => ClockNanosleep(Narrow), 263 => Statfs(Wide), 264 => Fstatfs(Wide), 265 => Tgkill, 266 => Utimes,
        288 => Openat, 289 => Mkdirat, 291 => Fchownat, 293 => Fstatat64, 294 => Unlinkat, 295 => Renameat,
        296 => Linkat, 297 => Symlinkat, 298 => Readlinkat, 299 => Fchmodat, 300 => Faccessat, 301 => Pselect6,
        316 => Utimensat(Narrow), 326 => Dup3, 327 => Pipe2, 339 => Prlimit64, 351 => Renameat2, 352 => Getrandom,
        379 => Statx,
        // With one thread, gettid and set_tid_address also give the process's ID.
        221 | 253 => Getpid,
        _ => return Call::common(number),
    })
}

impl Process<'_> {
    /// Runs the `trap #0` at the PC. Returns the exit status if the guest exits.
    pub(super) fn system_call(&mut self) -> Option<u8> {
        let (cpu, memory) = (&mut self.machine.cpu, &mut self.machine.memory);
        let (number, arguments) = (cpu[D0], [1, 2, 3, 4, 5, A0].map(|number| cpu[number]));
        let reply = match (number, call(number)) {
            (_, Some(call)) => Syscall {
                kernel: &mut self.kernel,
                memory,
                abi: ABI,
                stack_pointer: cpu[SP],
            }
            .run(call, arguments),
            (SIGRETURN | RT_SIGRETURN, _) => {
                self.return_from_handler(number == RT_SIGRETURN);
                return None;
            }
            // Stores to code are seen without a flush.
            (CACHEFLUSH | ATOMIC_BARRIER, _) => Reply::Return(0),
            (GETPAGESIZE, _) => Reply::Return(PAGE_SIZE),
            (GET_THREAD_AREA, _) => Reply::Return(self.thread_pointer),
            (SET_THREAD_AREA, _) => {
                self.thread_pointer = arguments[0];
                Reply::Return(0)
            }
            (ATOMIC_CMPXCHG, _) => {
                let [new, expected, .., address] = arguments;
                let old = memory.read_words(address).and_then(|[old]| {
                    memory.write_words(address, &[if old == expected { new } else { old }])?;
                    Ok(old)
                });
                old.map_or_else(
                    |fault| {
                        self.kernel.page_fault(fault);
                        Reply::Restart
                    },
                    Reply::Return,
                )
            }
            _ => Reply::error(Errno::NOSYS),
        };
        match reply {
            Reply::Return(value) => (cpu[D0], cpu.pc) = (value, cpu.pc.wrapping_add(2)),
            Reply::Restart => {}
            Reply::Exit(status) => return Some(status),
        }
        None
    }
}
