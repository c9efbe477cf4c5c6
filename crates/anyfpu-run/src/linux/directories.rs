//! Reading directories.

use rustix::fs::{Dir, DirEntry, FileType, SeekFrom};
use rustix::io::Errno;

use super::abi::Width;
use super::{Result, Syscall};

/// A directory's entries as they were when the guest began to read them.
///
/// A position is an index into the list. The host's own positions take 64 bits, which would make
/// a 32-bit C library's `readdir` fail with `EOVERFLOW`.
#[derive(Default)]
pub struct Listing {
    entries: Vec<DirEntry>,
    position: usize,
}

impl Listing {
    pub fn seek(&mut self, position: SeekFrom) -> Result<u64> {
        match position {
            SeekFrom::Start(index) => self.position = index as usize,
            SeekFrom::Current(0) => {}
            _ => return Err(Errno::INVAL),
        }
        Ok(self.position as u64)
    }
}

impl Syscall<'_> {
    pub(super) fn getdents(
        &mut self,
        width: Width,
        descriptor: u32,
        buffer: u32,
        size: u32,
    ) -> Result {
        let file = self.file(descriptor)?;
        if file.kind != FileType::Directory {
            return Err(Errno::NOTDIR);
        }
        let mut listing = file.listing.borrow_mut();
        if listing.position == 0 || listing.entries.is_empty() {
            listing.entries = Dir::read_from(&file)?.collect::<Result<_>>()?;
        }
        let mut used = 0;
        while let Some(entry) = listing.entries.get(listing.position) {
            let name = entry.file_name().to_bytes_with_nul();
            // `d_type` is the top four bits of the mode, or 0 if unknown.
            let kind = if entry.file_type() == FileType::Unknown {
                0
            } else {
                (entry.file_type().as_raw_mode() >> 12) as u8
            };
            let head = self
                .record()
                .sized(width, entry.ino())
                .sized(width, listing.position as u64 + 1);
            let record = match width {
                Width::Narrow => {
                    let len = (11 + name.len()).next_multiple_of(4);
                    head.u16(len as u16)
                        .bytes(name)
                        .pad_to(len - 1)
                        .bytes(&[kind])
                }
                Width::Wide => {
                    let len = (19 + name.len()).next_multiple_of(8);
                    head.u16(len as u16).bytes(&[kind]).bytes(name).pad_to(len)
                }
            };
            let record = record.finish();
            if record.len() > (size - used) as usize {
                return if used == 0 {
                    Err(Errno::INVAL)
                } else {
                    Ok(used)
                };
            }
            self.memory.write(buffer.wrapping_add(used), &record)?;
            used += record.len() as u32;
            listing.position += 1;
        }
        Ok(used)
    }
}
