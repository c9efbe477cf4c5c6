//! The system-call numbers that 32-bit architectures have in common.

use super::abi::Width::{Narrow, Wide};
use super::call::Call;
use super::signal_calls::Vintage::{Old, RealTime};

impl Call {
    /// The early calls, whose numbers came from the i386, and those from 403 up, which are the same
    /// everywhere. Each architecture's `syscall.tbl` gives the ones between.
    #[rustfmt::skip]
    pub fn common(number: u32) -> Option<Self> {
        use Call::*;
        Some(match number {
            1 => Exit, 3 => Read, 4 => Write, 5 => Open, 6 => Close, 8 => Creat, 9 => Link, 10 => Unlink,
            12 => Chdir, 13 => Time, 15 => Chmod, 19 => Lseek, 20 => Getpid, 27 => Alarm, 29 => Pause, 30 => Utime,
            33 => Access, 37 => Kill, 38 => Rename, 39 => Mkdir, 40 => Rmdir, 41 => Dup, 42 => Pipe, 43 => Times,
            45 => Brk, 54 => Ioctl, 55 => Fcntl, 60 => Umask, 63 => Dup2, 64 => Getppid, 67 => Sigaction(Old),
            72 => Sigsuspend(Old), 73 => Sigpending(Old), 76 | 191 => Getrlimit, 77 => Getrusage,
            78 => Gettimeofday, 83 => Symlink, 85 => Readlink, 90 => OldMmap, 91 => Munmap, 92 => Truncate(Narrow),
            93 => Ftruncate(Narrow), 94 => Fchmod, 99 => Statfs(Narrow), 100 => Fstatfs(Narrow), 104 => Setitimer,
            105 => Getitimer, 106 => Stat(Narrow), 107 => Lstat(Narrow), 108 => Fstat(Narrow), 116 => Sysinfo,
            118 | 148 => Fsync, 122 => Uname, 125 => Mprotect, 126 => Sigprocmask(Old), 133 => Fchdir,
            140 => Llseek, 141 => Getdents(Narrow), 142 => Select, 143 => Flock, 144 => Msync, 145 => Readv,
            146 => Writev, 158 => SchedYield, 162 => Nanosleep, 163 => Mremap, 168 => Poll,
            174 => Sigaction(RealTime), 175 => Sigprocmask(RealTime), 176 => Sigpending(RealTime),
            177 => Sigtimedwait(Narrow), 178 => Sigqueueinfo, 179 => Sigsuspend(RealTime), 180 => Pread64,
            181 => Pwrite64, 183 => Getcwd, 186 => Sigaltstack, 192 => Mmap2, 193 => Truncate(Wide),
            194 => Ftruncate(Wide), 195 => Stat(Wide), 196 => Lstat(Wide), 197 => Fstat(Wide), 207 => Fchown,
            24 | 199 => Getuid, 47 | 200 => Getgid, 49 | 201 => Geteuid, 50 | 202 => Getegid,
            403 => ClockGettime(Wide), 406 => ClockGetres(Wide), 407 => ClockNanosleep(Wide),
            412 => Utimensat(Wide), 421 => Sigtimedwait(Wide), 422 => Futex(Wide), 439 => Faccessat2,
            _ => return None,
        })
    }
}
