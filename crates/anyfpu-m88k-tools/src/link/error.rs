//! Why a link fails.

use crate::elf;

/// Why a link failed. A `place` is a file, a symbol and an offset.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum Error {
    #[error("{name}")]
    Input { name: String, source: elf::Error },
    #[error("{0} is a program that is already linked")]
    AlreadyLinked(String),
    #[error("{0} is a library, and a library cannot use another")]
    NestedLibrary(String),
    #[error("a library needs an address for its text")]
    LibraryNeedsAddress,
    #[error("the address {0:#x} does not start a page of 0x1000 bytes")]
    Misaligned(u32),
    #[error("`{name}` is defined in both {first} and {second}")]
    Duplicate {
        name: String,
        first: String,
        second: String,
    },
    #[error("{}", .0.join("\n"))]
    Undefined(Vec<String>),
    #[error("{place}: `{instruction}` uses r{register}, but r26 to r29 belong to the linker")]
    ReservedRegister {
        place: String,
        instruction: String,
        register: u32,
    },
    #[error("{place}: {problem}")]
    Reference { place: String, problem: String },
    #[error("{0} would pass the end of the address space")]
    AddressSpace(&'static str),
    #[error("more than {limit} MiB of {0}", limit = elf::MAX_CONTENTS >> 20)]
    TooLarge(&'static str),
    #[error("{0} overlaps {1}")]
    Overlap(String, String),
    #[error("the profile names none of this program's data")]
    ForeignProfile,
}
