//! ARM's two system-call conventions, and its numbers for the calls.

use rustix::io::Errno;

use super::helpers;
use super::instruction::Reg;
use super::process::Process;
use crate::linux::{Abi, Call, Reply, Syscall, Width};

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

const SEMIHOSTING: u32 = 0x12_3456;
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
    use Width::{Narrow, Wide};
    Some(match number {
        198 => Lchown, 212 => Chown, 217 => Getdents(Wide), 220 => Madvise, 221 => Fcntl, 238 => Tkill,
        240 => Futex(Narrow), 248 => Exit, 263 => ClockGettime(Narrow), 264 => ClockGetres(Narrow),
        265 => ClockNanosleep(Narrow), 266 => Statfs(Wide), 267 => Fstatfs(Wide), 268 => Tgkill, 269 => Utimes,
        270 => Fadvise, 322 => Openat, 323 => Mkdirat, 325 => Fchownat, 327 => Fstatat64, 328 => Unlinkat,
        329 => Renameat, 330 => Linkat, 331 => Symlinkat, 332 => Readlinkat, 333 => Fchmodat, 334 => Faccessat,
        335 => Pselect6, 348 => Utimensat(Narrow), 358 => Dup3, 359 => Pipe2, 369 => Prlimit64, 382 => Renameat2,
        384 => Getrandom, 397 => Statx,
        // With one thread, gettid and set_tid_address also give the process's ID.
        224 | 256 => Getpid,
        _ => return Call::common(number),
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
            _ if immediate == SEMIHOSTING => {
                let (kernel, memory) = (&mut self.kernel, &mut self.machine.memory);
                Syscall {
                    kernel,
                    memory,
                    abi,
                    stack_pointer: cpu[Reg::Sp],
                }
                .semihost(regs[0], regs[1])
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
