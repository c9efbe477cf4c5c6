//! Reading and checking an ELF executable.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use object::elf::{self, FileHeader32};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{Endian, Endianness};

use crate::memory::Protection;
use crate::symbols::{Symbols, plain_text};

/// No larger file fits in a guest's address space.
const MAX_FILE_SIZE: u64 = 3 << 30;

/// Why a file cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message is its variant's description")]
pub enum LoadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a program: {0}")]
    NotAProgram(&'static str),
    #[error("the file is cut short: it has {actual} bytes and needs at least {needed}")]
    Truncated { actual: u64, needed: u64 },
    #[error("this program is for {0}; anyfpu runs 32-bit ARM programs")]
    OtherCpu(String),
    #[error("this program is dynamically linked (it asks for {0}); link it with -static")]
    Dynamic(String),
    #[error("this program {0}, which anyfpu cannot run")]
    Unsupported(&'static str),
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    #[error("the arguments and environment take more than {0} bytes")]
    ArgumentsTooLong(u32),
    #[error("cannot reserve 4 GiB of address space for the guest (is `ulimit -v` set?): {0}")]
    NoAddressSpace(io::Error),
}

/// A part of the file that is loaded into memory.
pub(crate) struct Segment {
    pub address: u32,
    pub size: u32,
    pub file_range: Range<usize>,
    pub protection: Protection,
}

/// A static ELF executable that has passed every check that does not depend on its CPU.
pub struct Program {
    pub(crate) path: PathBuf,
    pub(crate) file: Vec<u8>,
    pub(crate) endian: Endianness,
    pub(crate) flags: u32,
    pub(crate) entry: u32,
    pub(crate) segments: Vec<Segment>,
    /// The address and number of the program headers, which the C library reads to find its TLS.
    pub(crate) headers: (u32, u32),
    /// True unless a `PT_GNU_STACK` header says that the stack holds no code.
    pub(crate) executes_data: bool,
    /// Added to every address of a position-independent executable.
    bias: u32,
}

impl Program {
    /// Reads the program at `path`.
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        let mut source = File::open(path)?;
        let metadata = source.metadata()?;
        if metadata.is_dir() {
            return Err(LoadError::NotAProgram("it is a directory"));
        }
        // Look at the header first, so that a disk image or a device is refused at once.
        let mut file = Vec::new();
        source
            .by_ref()
            .take(size_of::<FileHeader32<Endianness>>() as u64)
            .read_to_end(&mut file)?;
        identify(&file)?;
        if metadata.len() > MAX_FILE_SIZE {
            return Err(LoadError::Unsupported("is larger than 3 GiB"));
        }
        source.take(MAX_FILE_SIZE).read_to_end(&mut file)?;
        Self::parse(path.to_owned(), file)
    }

    fn parse(path: PathBuf, file: Vec<u8>) -> Result<Self, LoadError> {
        let (header, endian) = identify(&file)?;
        let within_file = |offset: u32, size: u32| {
            let needed = u64::from(offset) + u64::from(size);
            let actual = file.len() as u64;
            match size {
                0 => Ok(0..0),
                _ if needed > actual => Err(LoadError::Truncated { actual, needed }),
                _ => Ok(offset as usize..needed as usize),
            }
        };
        let header_count = u32::from(header.e_phnum(endian));
        let table = within_file(
            header.e_phoff(endian),
            header_count * u32::from(header.e_phentsize(endian)),
        )?;
        let program_headers = header
            .program_headers(endian, &*file)
            .map_err(|_| LoadError::Damaged("its program headers are malformed"))?;

        // Where Linux puts a position-independent executable on ARM, before randomising.
        let bias = if header.e_type(endian) == elf::ET_DYN {
            0x40_0000
        } else {
            0
        };
        let mut segments = Vec::<Segment>::new();
        let mut executes_data = true;
        for segment in program_headers {
            let has = |flag| segment.p_flags(endian) & flag == flag;
            let contents = || within_file(segment.p_offset(endian), segment.p_filesz(endian));
            match segment.p_type(endian) {
                elf::PT_INTERP => {
                    let name = file[contents()?].split(|&byte| byte == 0).next();
                    return Err(LoadError::Dynamic(plain_text(name.unwrap_or_default())));
                }
                elf::PT_GNU_STACK => executes_data = has(elf::PF_X),
                elf::PT_LOAD if segment.p_filesz(endian) > segment.p_memsz(endian) => {
                    return Err(LoadError::Damaged(
                        "a segment is larger in the file than in memory",
                    ));
                }
                elf::PT_LOAD if segment.p_memsz(endian) > 0 => segments.push(Segment {
                    address: segment.p_vaddr(endian).wrapping_add(bias),
                    size: segment.p_memsz(endian),
                    file_range: contents()?,
                    protection: Protection::new(has(elf::PF_R), has(elf::PF_W), has(elf::PF_X)),
                }),
                _ => {}
            }
        }
        segments.sort_by_key(|segment| segment.address);
        if segments.is_empty() {
            return Err(LoadError::Damaged("it has nothing to load"));
        }
        if segments
            .windows(2)
            .any(|pair| pair[1].address - pair[0].address < pair[0].size)
        {
            return Err(LoadError::Damaged("two of its segments overlap"));
        }
        if bias != 0 && header.e_entry(endian) == 0 {
            return Err(LoadError::NotAProgram("it is a shared library"));
        }
        let headers_address = segments
            .iter()
            .find(|segment| segment.file_range.contains(&table.start))
            .map_or(0, |segment| {
                segment
                    .address
                    .wrapping_add((table.start - segment.file_range.start) as u32)
            });
        Ok(Self {
            path,
            endian,
            flags: header.e_flags(endian).0,
            entry: header.e_entry(endian).wrapping_add(bias),
            segments,
            headers: (headers_address, header_count),
            executes_data,
            bias,
            file,
        })
    }

    /// The program's symbols; none if it is stripped.
    pub fn symbols(&self) -> Symbols {
        Symbols::read(&self.file, self.bias).unwrap_or_default()
    }
}

/// Checks that `file` starts with the header of an executable for a CPU that we have.
fn identify(file: &[u8]) -> Result<(&FileHeader32<Endianness>, Endianness), LoadError> {
    let (actual, needed) = (
        file.len() as u64,
        size_of::<FileHeader32<Endianness>>() as u64,
    );
    match file {
        [] => return Err(LoadError::NotAProgram("the file is empty")),
        [b'#', b'!', ..] => {
            return Err(LoadError::NotAProgram(
                "it is a script, not an ELF executable",
            ));
        }
        _ if !file.starts_with(&elf::ELFMAG) => {
            return Err(LoadError::NotAProgram("it is not an ELF file"));
        }
        _ if actual < needed => return Err(LoadError::Truncated { actual, needed }),
        _ => {}
    }
    // The byte order and the machine are at the same offsets in 32- and 64-bit headers.
    let endian = if file[5] == 2 {
        Endianness::Big
    } else {
        Endianness::Little
    };
    let machine = elf::Machine(endian.read_u16([file[18], file[19]]));
    if machine != elf::EM_ARM {
        return Err(LoadError::OtherCpu(machine_name(machine)));
    }
    let header =
        FileHeader32::parse(file).map_err(|_| LoadError::Damaged("its ELF header is malformed"))?;
    match header.e_type(endian) {
        elf::ET_EXEC | elf::ET_DYN => Ok((header, endian)),
        elf::ET_REL => Err(LoadError::NotAProgram(
            "it is an object file; link it first",
        )),
        elf::ET_CORE => Err(LoadError::NotAProgram("it is a core dump")),
        _ => Err(LoadError::NotAProgram(
            "it is an ELF file of an unknown type",
        )),
    }
}

fn machine_name(machine: elf::Machine) -> String {
    let name = match machine {
        elf::EM_386 => "x86",
        elf::EM_X86_64 => "x86-64",
        elf::EM_AARCH64 => "64-bit ARM (AArch64)",
        elf::EM_68K => "the Motorola 68000",
        elf::EM_88K => "the Motorola 88000",
        elf::EM_MIPS => "MIPS",
        elf::EM_PPC | elf::EM_PPC64 => "PowerPC",
        elf::EM_RISCV => "RISC-V",
        elf::EM_S390 => "IBM Z",
        elf::EM_SH => "SuperH",
        elf::EM_SPARC | elf::EM_SPARCV9 => "SPARC",
        _ => return format!("another CPU (ELF machine {})", machine.0),
    };
    name.to_owned()
}
