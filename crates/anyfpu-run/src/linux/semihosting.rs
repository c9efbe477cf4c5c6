//! The debugger that a bare-metal program asks for its files, as Arm's "Semihosting for AArch32
//! and AArch64" defines it. Each operation is done with the system calls of a Linux guest, so it
//! can reach no more than one.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Instant, SystemTime};

use rustix::fs::{self, AtFlags, MemfdFlags};
use rustix::io::{self, Errno};

use super::descriptors::File;
use super::files::Direction;
use super::paths::CURRENT_DIRECTORY as CWD;
use super::signal::{self, Signal};
use super::{Reply, Result, STACK_SIZE, Syscall};

const OPEN: u32 = 0x01;
const CLOSE: u32 = 0x02;
const WRITEC: u32 = 0x03;
const WRITE0: u32 = 0x04;
const WRITE: u32 = 0x05;
const READ: u32 = 0x06;
const READC: u32 = 0x07;
const ISERROR: u32 = 0x08;
const ISTTY: u32 = 0x09;
const SEEK: u32 = 0x0a;
const FLEN: u32 = 0x0c;
const TMPNAM: u32 = 0x0d;
const REMOVE: u32 = 0x0e;
const RENAME: u32 = 0x0f;
const CLOCK: u32 = 0x10;
const TIME: u32 = 0x11;
const SYSTEM: u32 = 0x12;
const ERRNO: u32 = 0x13;
const GET_CMDLINE: u32 = 0x15;
const HEAPINFO: u32 = 0x16;
const EXIT: u32 = 0x18;
const EXIT_EXTENDED: u32 = 0x20;
const ELAPSED: u32 = 0x30;
const TICKFREQ: u32 = 0x31;

/// `ADP_Stopped_ApplicationExit`
const APPLICATION_EXIT: u32 = 0x2_0026;
/// The magic number, then `SH_EXT_EXIT_EXTENDED` and `SH_EXT_STDOUT_STDERR`.
const FEATURES: &[u8] = b"SHFB\x03";
/// Linux's flags for `fopen`'s modes r, r+, w, w+, a and a+.
const OPEN_FLAGS: [u32; 6] = [0, 0o2, 0o1101, 0o1102, 0o2101, 0o2102];
/// A bare-metal C library takes the memory after its data without asking.
const HEAP_SIZE: u32 = 512 << 20;
/// As on a debugger, the console of `WRITEC` and `WRITE0` is not the program's `stdout`.
const CONSOLE: u32 = 2;

pub struct Debugger {
    arguments: Vec<OsString>,
    start: Instant,
    errno: u32,
    /// Its base and limit, once the program has shown that it is semihosted.
    heap: Option<[u32; 2]>,
}

impl Debugger {
    pub fn new(arguments: Vec<OsString>) -> Self {
        Self {
            arguments,
            start: Instant::now(),
            errno: 0,
            heap: None,
        }
    }

    /// The arguments as newlib's start-up code splits them, with a final null. It knows quotes
    /// around a whole argument, and no escapes.
    fn command_line(&self, room: u32) -> std::result::Result<Vec<u8>, String> {
        let quote = |argument: &[u8]| {
            if !matches!(argument, [] | [b'"' | b'\'', ..]) && !argument.contains(&b' ') {
                return Ok(argument.to_vec());
            }
            let mark = [b'"', b'\'']
                .into_iter()
                .find(|mark| !argument.contains(mark));
            let mark =
                mark.ok_or("semihosting cannot pass an argument that has both kinds of quote")?;
            Ok::<_, String>([&[mark], argument, &[mark]].concat())
        };
        let words = self
            .arguments
            .iter()
            .map(|argument| quote(argument.as_bytes()));
        let mut words = words.collect::<std::result::Result<Vec<_>, _>>()?;
        let len = |words: &[Vec<u8>]| words.iter().map(|word| word.len() + 1).sum::<usize>();
        if len(&words) > room as usize
            && let Some(path) = self.arguments.first()
        {
            words[0] = quote(Path::new(path).file_name().unwrap_or(path).as_bytes())?;
        }
        match len(&words) {
            len if len > room as usize => Err(format!(
                "its command line takes {len} bytes, and it has room for {room}"
            )),
            _ => Ok([words.join(&b' '), vec![0]].concat()),
        }
    }
}

/// Any reason but a normal exit is a failure.
fn exit(reason: u32, status: u32) -> Reply {
    Reply::Exit(if reason == APPLICATION_EXIT {
        status as u8
    } else {
        1
    })
}

impl Syscall<'_> {
    /// Does what r0 and r1 ask for.
    pub fn semihost(mut self, operation: u32, parameter: u32) -> Reply {
        let result = match operation {
            EXIT => return exit(parameter, 0),
            EXIT_EXTENDED => match self.memory.read_words(parameter) {
                Ok([reason, status]) => return exit(reason, status),
                Err(fault) => Err(fault.into()),
            },
            _ => self.debug(operation, parameter),
        };
        match result {
            Ok(value) => Reply::Return(value),
            Err(Errno::INTR) => Reply::Restart,
            Err(error) => {
                self.kernel.debugger.errno = error.raw_os_error() as u32;
                Reply::Return(u32::MAX)
            }
        }
    }

    fn debug(&mut self, operation: u32, parameter: u32) -> Result {
        let [heap_base, heap_limit] = self.heap()?;
        let elapsed = self.kernel.debugger.start.elapsed();
        let field = |index: u32| {
            self.memory
                .read_words(parameter.wrapping_add(4 * index))
                .map(|[word]| word)
        };
        let [a, b, c] = [0, 1, 2].map(field);
        match operation {
            OPEN => self.open_handle(a?, b?),
            CLOSE => self.kernel.descriptors.close(a?).map(|()| 0),
            WRITEC => self.move_bytes(Direction::Out, CONSOLE, parameter, 1),
            WRITE0 => {
                let mut len = 0;
                while self.memory.bytes(parameter.wrapping_add(len), 1)? != [0] {
                    len += 1;
                }
                self.move_bytes(Direction::Out, CONSOLE, parameter, len)
            }
            WRITE => self.move_bytes(Direction::Out, a?, b?, c?),
            READ => self.move_bytes(Direction::In, a?, b?, c?),
            READC => {
                let (input, mut byte) = (self.file(0)?, [0]);
                self.wait_for_file(&input, rustix::event::PollFlags::IN)?;
                let count = io::read(input, &mut byte)?;
                Ok(if count == 1 { byte[0].into() } else { u32::MAX })
            }
            ISERROR => Ok(a? >> 31),
            ISTTY => Ok(rustix::termios::isatty(self.file(a?)?).into()),
            SEEK => self.seek(a?, b?.into(), 0).map(|_| 0),
            FLEN => i32::try_from(self.file(a?)?.status()?.stx_size)
                .map(i32::cast_unsigned)
                .or(Err(Errno::OVERFLOW)),
            TMPNAM => {
                let name = format!("anyfpu-{}-{}\0", std::process::id(), b? as u8);
                let path = std::env::temp_dir().join(name).into_os_string();
                if path.len() > c? as usize {
                    return Err(Errno::RANGE);
                }
                self.memory.write(a?, path.as_bytes())?;
                Ok(0)
            }
            REMOVE => match self.unlink(CWD, a?, 0) {
                Err(Errno::ISDIR) => self.unlink(CWD, a?, AtFlags::REMOVEDIR.bits()),
                result => result,
            },
            RENAME => self.rename(CWD, a?, CWD, c?, 0),
            CLOCK => Ok((elapsed.as_millis() / 10) as u32),
            TIME => Ok(SystemTime::UNIX_EPOCH
                .elapsed()
                .unwrap_or_default()
                .as_secs() as u32),
            // A guest starts no processes.
            SYSTEM => Err(Errno::PERM),
            ERRNO => Ok(self.kernel.debugger.errno),
            GET_CMDLINE => self.give_command_line(parameter, a?, b?),
            HEAPINFO => {
                let stack_limit = self.kernel.stack_bottom;
                let block = [heap_base, heap_limit, stack_limit + STACK_SIZE, stack_limit];
                self.memory.write_words(a?, &block)?;
                Ok(0)
            }
            ELAPSED => {
                let ticks = elapsed.as_micros();
                self.memory
                    .write_words(parameter, &[ticks as u32, (ticks >> 32) as u32])?;
                Ok(0)
            }
            TICKFREQ => Ok(1_000_000),
            _ => self.refuse(format!(
                "it asked for semihosting operation {operation:#x}, which does not exist"
            )),
        }
    }

    /// Ends a program that would otherwise go on with wrong data.
    fn refuse(&mut self, cause: String) -> Result {
        self.kernel
            .signals
            .force(Signal::new(signal::SIGSYS, signal::SI_KERNEL, cause));
        Err(Errno::INVAL)
    }

    fn heap(&mut self) -> Result<[u32; 2]> {
        if let Some(heap) = self.kernel.debugger.heap {
            return Ok(heap);
        }
        let base = self.brk(0)?;
        let heap = [base, self.brk(base.saturating_add(HEAP_SIZE))?];
        Ok(*self.kernel.debugger.heap.insert(heap))
    }

    fn open_handle(&mut self, name: u32, mode: u32) -> Result {
        let flags = *OPEN_FLAGS.get(mode as usize / 2).ok_or(Errno::INVAL)?;
        let file = match self.string(name)?.as_bytes() {
            b":tt" => self.file(mode / 4)?,
            b":semihosting-features" if flags != 0 => return Err(Errno::ACCESS),
            b":semihosting-features" => {
                let file = fs::memfd_create(c"features", MemfdFlags::CLOEXEC)?;
                io::pwrite(&file, FEATURES, 0)?;
                File::new(file)?
            }
            _ => return self.open(CWD, name, flags, 0o666),
        };
        // A handle is never zero.
        self.kernel.descriptors.insert(file, 1, false)
    }

    /// Returns the number of bytes that were not moved.
    fn move_bytes(&mut self, direction: Direction, handle: u32, address: u32, len: u32) -> Result {
        match self.transfer(direction, handle, &[[address, len]], None) {
            Err(Errno::INTR) => Err(Errno::INTR),
            Err(error) => {
                self.kernel.debugger.errno = error.raw_os_error() as u32;
                Ok(len)
            }
            Ok(count) => Ok(len - count),
        }
    }

    fn give_command_line(&mut self, block: u32, buffer: u32, room: u32) -> Result {
        match self.kernel.debugger.command_line(room) {
            Ok(line) => {
                self.memory.write(buffer, &line)?;
                self.memory
                    .write_words(block, &[buffer, line.len() as u32 - 1])?;
                Ok(0)
            }
            Err(cause) => self.refuse(cause),
        }
    }
}
