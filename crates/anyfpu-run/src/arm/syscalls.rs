//! ARM's two system-call conventions, and its numbers for the calls.

use std::io;

use anyfpu_arm_isa::{Instruction, Reg};
use rustix::io::Errno;

use super::helpers;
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
    /// Runs the system call whose instruction holds `immediate`. Returns the exit status if the
    /// guest exits.
    pub(super) fn system_call(
        &mut self,
        instruction: &Instruction,
        immediate: u32,
    ) -> io::Result<Option<u8>> {
        self.watcher.flush()?;
        let regs = self.machine.cpu.regs;
        let (abi, number, first) = match immediate ^ OLD_ABI_BASE {
            _ if immediate == 0 || instruction.is_thumb() => (EABI, regs[7], 0),
            INDIRECT => (OLD_ABI, regs[0] & !OLD_ABI_BASE, 1),
            number => (OLD_ABI, number, 0),
        };
        let arguments = std::array::from_fn(|index| regs[first + index]);
        let reply = match (number, call(number)) {
            (_, Some(call)) => self.start_call(abi).run(call, arguments),
            (SIGRETURN | RT_SIGRETURN, _) => {
                self.machine.skip(instruction);
                self.return_from_handler(number == RT_SIGRETURN);
                return Ok(None);
            }
            (BREAKPOINT, _) => {
                self.breakpoint();
                return Ok(None);
            }
            // Stores to code are seen without it.
            (CACHEFLUSH, _) => Reply::Return(0),
            (SET_TLS, _) => {
                helpers::set_thread_pointer(&mut self.machine, arguments[0]);
                Reply::Return(0)
            }
            (GET_TLS, _) => Reply::Return(self.machine.cpu.thread_registers[1]),
            // The program goes on after the call if a handler returns.
            (FIRST_FOREIGN.., _) => {
                self.foreign_system_call(self.machine.cpu.address());
                Reply::Return(regs[0])
            }
            _ => Reply::error(Errno::NOSYS),
        };
        Ok(self.finish_call(instruction, reply))
    }

    /// Answers a call to the debugger. Returns the exit status if the guest exits.
    pub(super) fn semihost(&mut self, instruction: &Instruction) -> io::Result<Option<u8>> {
        self.watcher.flush()?;
        let [operation, parameter, ..] = self.machine.cpu.regs;
        let reply = self.start_call(EABI).semihost(operation, parameter);
        Ok(self.finish_call(instruction, reply))
    }

    fn start_call(&mut self, abi: Abi) -> Syscall<'_> {
        Syscall {
            kernel: &mut self.kernel,
            memory: &mut self.machine.memory,
            abi,
            stack_pointer: self.machine.cpu[Reg::Sp],
        }
    }

    fn finish_call(&mut self, instruction: &Instruction, reply: Reply) -> Option<u8> {
        match reply {
            Reply::Return(value) => {
                self.machine.cpu[Reg::R0] = value;
                self.machine.skip(instruction);
            }
            Reply::Restart => {}
            Reply::Exit(status) => return Some(status),
        }
        None
    }
}
