//! ARM's two system-call conventions, and its numbers for the calls.

use rustix::io::Errno;

use super::helpers;
use super::instruction::Reg;
use super::process::Process;
use crate::linux::{Abi, Call, Reply, Syscall, Vintage, Width};

/// The old ABI adds the call's number to this in the instruction. EABI passes it in r7.
const OLD_ABI_BASE: u32 = 0x90_0000;
const OLD_ABI: Abi = Abi {
    wide_alignment: 4,
    open_directory: 0o40_000,
    open_no_follow: 0o100_000,
};
const EABI: Abi = Abi {
    wide_alignment: 8,
    ..OLD_ABI
};

const INDIRECT: u32 = 113;
const SIGRETURN: u32 = 119;
const RT_SIGRETURN: u32 = 173;
const BREAKPOINT: u32 = 0xf_0001;
const CACHEFLUSH: u32 = 0xf_0002;
const SET_TLS: u32 = 0xf_0005;
const GET_TLS: u32 = 0xf_0006;
/// From here on, Linux answers with SIGILL and not `ENOSYS` (`arm_syscall` in `traps.c`).
const FIRST_FOREIGN: u32 = 0xf_0800;

/// The numbers are those of the kernel's `arch/arm/tools/syscall.tbl`.
#[rustfmt::skip]
fn call(number: u32) -> Option<Call> {
    use Call::*;
    use Vintage::{Old, RealTime};
    use Width::{Narrow, Wide};
    Some(match number {
        1 | 248 => Exit, 3 => Read, 4 => Write, 5 => Open, 6 => Close, 8 => Creat, 9 => Link, 10 => Unlink,
        12 => Chdir, 13 => Time, 15 => Chmod, 19 => Lseek, 27 => Alarm, 29 => Pause, 33 => Access, 37 => Kill,
        38 => Rename, 39 => Mkdir, 40 => Rmdir, 41 => Dup, 42 => Pipe, 43 => Times, 45 => Brk, 54 => Ioctl,
        55 | 221 => Fcntl, 60 => Umask, 63 => Dup2, 64 => Getppid, 67 => Sigaction(Old), 72 => Sigsuspend(Old),
        73 => Sigpending(Old), 76 | 191 => Getrlimit, 77 => Getrusage, 78 => Gettimeofday, 83 => Symlink,
        85 => Readlink, 90 => OldMmap, 91 => Munmap, 92 => Truncate(Narrow), 93 => Ftruncate(Narrow), 94 => Fchmod,
        104 => Setitimer, 105 => Getitimer, 106 => Stat(Narrow), 107 => Lstat(Narrow), 108 => Fstat(Narrow),
        116 => Sysinfo, 118 | 148 => Fsync, 122 => Uname, 125 => Mprotect, 126 => Sigprocmask(Old), 133 => Fchdir,
        140 => Llseek, 141 => Getdents(Narrow), 142 => Select, 143 => Flock, 144 => Msync, 145 => Readv, 146 => Writev,
        158 => SchedYield, 162 => Nanosleep, 163 => Mremap, 168 => Poll, 174 => Sigaction(RealTime),
        175 => Sigprocmask(RealTime), 176 => Sigpending(RealTime), 179 => Sigsuspend(RealTime), 180 => Pread64,
        181 => Pwrite64, 183 => Getcwd, 186 => Sigaltstack, 192 => Mmap2, 193 => Truncate(Wide), 194 => Ftruncate(Wide),
        195 => Stat(Wide), 196 => Lstat(Wide), 197 => Fstat(Wide), 217 => Getdents(Wide), 220 => Madvise, 238 => Tkill,
        240 => Futex(Narrow), 263 => ClockGettime(Narrow), 264 => ClockGetres(Narrow), 265 => ClockNanosleep(Narrow),
        268 => Tgkill, 322 => Openat, 323 => Mkdirat, 327 => Fstatat64, 328 => Unlinkat, 329 => Renameat, 330 => Linkat,
        331 => Symlinkat, 332 => Readlinkat, 333 => Fchmodat, 334 => Faccessat, 335 => Pselect6,
        348 => Utimensat(Narrow), 358 => Dup3, 359 => Pipe2, 369 => Prlimit64, 382 => Renameat2, 384 => Getrandom,
        397 => Statx, 403 => ClockGettime(Wide), 406 => ClockGetres(Wide), 407 => ClockNanosleep(Wide),
        412 => Utimensat(Wide), 422 => Futex(Wide), 439 => Faccessat2,
        30 => Utime, 269 => Utimes, 198 => Lchown, 207 => Fchown, 212 => Chown, 325 => Fchownat, 270 => Fadvise,
        99 => Statfs(Narrow), 100 => Fstatfs(Narrow), 266 => Statfs(Wide), 267 => Fstatfs(Wide),
        177 => Sigtimedwait(Narrow), 421 => Sigtimedwait(Wide), 178 => Sigqueueinfo,
        24 | 199 => Getuid, 47 | 200 => Getgid, 49 | 201 => Geteuid, 50 | 202 => Getegid,
        // With one thread, gettid and set_tid_address also give the process's ID.
        20 | 224 | 256 => Getpid,
        _ => return None,
    })
}

impl Process<'_> {
    /// Runs the system call at r15, whose instruction holds `immediate`. Returns the exit status
    /// if the guest exits.
    pub(super) fn system_call(&mut self, immediate: u32) -> Option<u8> {
        let cpu = &mut self.machine.cpu;
        let (address, regs) = (cpu[Reg::Pc], cpu.regs);
        cpu[Reg::Pc] = address.wrapping_add(4);
        let (abi, number, first) = match (immediate, immediate ^ OLD_ABI_BASE) {
            (0, _) => (EABI, regs[7], 0),
            (_, INDIRECT) => (OLD_ABI, regs[0] & !OLD_ABI_BASE, 1),
            (_, number) => (OLD_ABI, number, 0),
        };
        let arguments = std::array::from_fn(|index| regs[first + index]);
        let reply = match (number, call(number)) {
            (_, Some(call)) => {
                let (kernel, memory) = (&mut self.kernel, &mut self.machine.memory);
                Syscall {
                    kernel,
                    memory,
                    abi,
                    stack_pointer: cpu[Reg::Sp],
                }
                .run(call, arguments)
            }
            (SIGRETURN | RT_SIGRETURN, _) => {
                self.return_from_handler(number == RT_SIGRETURN);
                return None;
            }
            (BREAKPOINT, _) => {
                cpu[Reg::Pc] = address;
                self.breakpoint();
                return None;
            }
            // Stores to code are seen without it.
            (CACHEFLUSH, _) => Reply::Return(0),
            (SET_TLS, _) => {
                helpers::set_thread_pointer(&mut self.machine, arguments[0]);
                Reply::Return(0)
            }
            (GET_TLS, _) => Reply::Return(helpers::thread_pointer(&self.machine)),
            // The program goes on after the call if a handler returns.
            (FIRST_FOREIGN.., _) => {
                self.foreign_system_call(address);
                return None;
            }
            _ => Reply::error(Errno::NOSYS),
        };
        match reply {
            Reply::Return(value) => self.machine.cpu[Reg::R0] = value,
            Reply::Restart => self.machine.cpu[Reg::Pc] = address,
            Reply::Exit(status) => return Some(status),
        }
        None
    }
}
