//! What `execve` does: loads a program, and builds its first stack.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStrExt;

use rustix::process;

use super::Kernel;
use super::descriptors::Descriptors;
use super::mappings::Mappings;
use super::signal::Signals;
use super::time::{TICKS_PER_SECOND, Timers};
use crate::memory::{Memory, PAGE_SIZE, Protection, address_of, page_of, pages_of};
use crate::program::{LoadError, Program};

/// The guest's `RLIMIT_STACK`.
pub const STACK_SIZE: u32 = 8 << 20;
/// Unmapped space below the stack, so that running off its end faults.
const STACK_GAP: u32 = 128 << 20;
/// As in Linux, a quarter of the stack.
const MAX_ARGUMENT_BYTES: u32 = STACK_SIZE / 4;

/// What Linux tells a program about its CPU.
pub struct Platform {
    /// The end of the user's part of the address space, and the top of the stack.
    pub user_end: u32,
    /// `AT_HWCAP`
    pub capabilities: u32,
    /// `AT_PLATFORM`
    pub name: &'static str,
    /// For `uname`.
    pub machine: &'static str,
}

/// A process that is about to run its first instruction.
pub struct Image {
    pub kernel: Kernel,
    pub memory: Memory,
    pub stack_pointer: u32,
}

impl Image {
    pub fn load(
        program: &Program,
        platform: &Platform,
        arguments: &[OsString],
        environment: &[OsString],
    ) -> Result<Self, LoadError> {
        let mut memory = Memory::new(program.endian).map_err(LoadError::NoAddressSpace)?;
        let stack_bottom = platform.user_end - STACK_SIZE;
        let mut heap_start = 0;
        for segment in &program.segments {
            let pages = pages_of(segment.address, segment.size);
            if pages.start == 0 || pages.end > page_of(stack_bottom) {
                return Err(LoadError::Unsupported(
                    "is linked at an address outside a Linux process",
                ));
            }
            let mut protection = segment.protection;
            if program.executes_data {
                protection = protection.union(Protection::new(false, false, true));
            }
            // Two segments may share a page.
            let shared = memory
                .protection(pages.start)
                .unwrap_or(protection)
                .union(protection);
            memory.protect(pages.clone(), protection);
            memory.protect(pages.start..pages.start + 1, shared);
            let contents = &program.file[segment.file_range.clone()];
            memory
                .poke(segment.address, contents.len() as u32)
                .copy_from_slice(contents);
            heap_start = address_of(pages.end);
        }
        memory.map(
            pages_of(stack_bottom, STACK_SIZE),
            Protection::new(true, true, program.executes_data),
        );
        let stack_pointer = build_stack(&mut memory, program, platform, arguments, environment)?;
        let kernel = Kernel {
            signals: Signals::inherit(),
            descriptors: Descriptors::standard()?,
            mappings: Mappings::new(
                platform.user_end,
                stack_bottom - STACK_GAP,
                heap_start,
                program.executes_data,
            ),
            timers: Timers::default(),
            // A program read from a pipe has no better name than the one it was given.
            executable: std::fs::canonicalize(&program.path).unwrap_or(program.path.clone()),
            machine: platform.machine,
        };
        Ok(Self {
            kernel,
            memory,
            stack_pointer,
        })
    }
}

/// Lays out argc, argv, envp and the auxiliary vector under the strings that they point to.
fn build_stack(
    memory: &mut Memory,
    program: &Program,
    platform: &Platform,
    arguments: &[OsString],
    environment: &[OsString],
) -> Result<u32, LoadError> {
    let path = program.path.as_os_str();
    let strings = || {
        arguments
            .iter()
            .chain(environment)
            .map(|string| string.as_bytes())
    };
    if strings().map(|string| string.len() + 5).sum::<usize>() + path.len()
        > MAX_ARGUMENT_BYTES as usize
    {
        return Err(LoadError::ArgumentsTooLong(MAX_ARGUMENT_BYTES));
    }
    let mut random = [0; 16];
    rustix::rand::getrandom(&mut random, rustix::rand::GetRandomFlags::empty())
        .map_err(io::Error::from)?;

    let mut top = platform.user_end - 4;
    // The stack is still zero, which terminates each string.
    let mut push = |bytes: &[u8]| {
        top -= bytes.len() as u32 + 1;
        memory.poke(top, bytes.len() as u32).copy_from_slice(bytes);
        top
    };
    let path = push(path.as_bytes());
    let mut pointers: Vec<u32> = strings().rev().map(&mut push).collect();
    pointers.reverse();
    let (argv, envp) = pointers.split_at(arguments.len());
    let (headers, header_count) = program.headers;
    let auxiliary = [
        [16, platform.capabilities],          // AT_HWCAP
        [6, PAGE_SIZE],                       // AT_PAGESZ
        [17, TICKS_PER_SECOND],               // AT_CLKTCK
        [3, headers],                         // AT_PHDR
        [4, 32],                              // AT_PHENT
        [5, header_count],                    // AT_PHNUM
        [7, 0],                               // AT_BASE
        [8, 0],                               // AT_FLAGS
        [9, program.entry],                   // AT_ENTRY
        [11, process::getuid().as_raw()],     // AT_UID
        [12, process::geteuid().as_raw()],    // AT_EUID
        [13, process::getgid().as_raw()],     // AT_GID
        [14, process::getegid().as_raw()],    // AT_EGID
        [23, 0],                              // AT_SECURE
        [25, push(&random)],                  // AT_RANDOM
        [31, path],                           // AT_EXECFN
        [15, push(platform.name.as_bytes())], // AT_PLATFORM
        [0, 0],                               // AT_NULL
    ];
    let words = [
        &[argv.len() as u32],
        argv,
        &[0],
        envp,
        &[0],
        auxiliary.as_flattened(),
    ]
    .concat();
    let stack_pointer = (top - 4 * words.len() as u32) & !15;
    memory
        .write_words(stack_pointer, &words)
        .expect("the arguments fit in the stack");
    Ok(stack_pointer)
}
