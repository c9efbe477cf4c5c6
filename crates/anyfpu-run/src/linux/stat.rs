//! A file's status, in each of the layouts that Linux has had.

use object::Endianness;
use rustix::fs::{self, AtFlags, Statx, StatxFlags, StatxTimestamp};
use rustix::io::Errno;

use super::abi::{Record, Width};
use super::{Result, Syscall};

/// The kernel's `new_encode_dev`.
fn device(major: u32, minor: u32) -> u32 {
    minor & 0xff | major << 8 | (minor & !0xff) << 12
}

fn with_times(record: Record, status: &Statx) -> Record {
    let times = [status.stx_atime, status.stx_mtime, status.stx_ctime];
    times.iter().fold(record, |record, time| {
        record.u32(time.tv_sec as u32).u32(time.tv_nsec)
    })
}

impl Syscall<'_> {
    pub(super) fn status_at(&self, directory: u32, path: u32, flags: u32) -> Result<Statx> {
        let path = self.path_with(directory, path, flags)?;
        fs::statx(
            &path,
            &path.name,
            AtFlags::from_bits_retain(flags),
            StatxFlags::BASIC_STATS | StatxFlags::BTIME,
        )
    }

    /// Writes `struct stat` or `struct stat64`, as the `asm/stat.h` of ARM and of m68k have them.
    pub(super) fn put_stat(&mut self, width: Width, s: Statx, address: u32) -> Result {
        let (dev, rdev) = (
            device(s.stx_dev_major, s.stx_dev_minor),
            device(s.stx_rdev_major, s.stx_rdev_minor),
        );
        // The kernel's `overflowuid`.
        let short = |id: u32| u16::try_from(id).unwrap_or(65534);
        let with_device = |record: Record, device: u32| match self.memory.endian {
            Endianness::Big => record.u16(device as u16).u16(0),
            Endianness::Little => record.u32(device),
        };
        let padding = &[0; 4][..self.abi.wide_alignment.min(4)];
        let record = match width {
            Width::Narrow if s.stx_size > i32::MAX as u64 => return Err(Errno::OVERFLOW),
            Width::Narrow => {
                let record = with_device(self.record(), dev)
                    .u32(s.stx_ino as u32)
                    .u16(s.stx_mode)
                    .u16(s.stx_nlink as u16);
                let record = record.u16(short(s.stx_uid)).u16(short(s.stx_gid));
                let record = with_device(record, rdev).u32(s.stx_size as u32);
                with_times(record.u32(s.stx_blksize).u32(s.stx_blocks as u32), &s).pad_to(64)
            }
            Width::Wide => {
                let record = self
                    .record()
                    .u64(dev.into())
                    .bytes(padding)
                    .u32(s.stx_ino as u32)
                    .u32(s.stx_mode.into());
                let record = record
                    .u32(s.stx_nlink)
                    .u32(s.stx_uid)
                    .u32(s.stx_gid)
                    .u64(rdev.into())
                    .bytes(padding);
                with_times(
                    record.u64(s.stx_size).u32(s.stx_blksize).u64(s.stx_blocks),
                    &s,
                )
                .u64(s.stx_ino)
            }
        };
        self.put(address, record)
    }

    /// `arguments` are those after the file: `statfs64` puts the buffer's size before the buffer.
    pub(super) fn put_statfs(
        &mut self,
        width: Width,
        s: rustix::fs::StatFs,
        arguments: [u32; 2],
    ) -> Result {
        let counts = [s.f_blocks, s.f_bfree, s.f_bavail, s.f_files, s.f_ffree];
        let (address, len) = match width {
            Width::Narrow if counts.iter().any(|&count| count > u32::MAX.into()) => {
                return Err(rustix::io::Errno::OVERFLOW);
            }
            Width::Narrow => (arguments[0], 64),
            Width::Wide => (arguments[1], 84),
        };
        let record = self.record().u32(s.f_type as u32).u32(s.f_bsize as u32);
        let record = counts
            .into_iter()
            .fold(record, |record, count| record.sized(width, count));
        // The zeros are the file system's ID.
        let rest = [
            0,
            0,
            s.f_namelen as u32,
            s.f_frsize as u32,
            s.f_flags as u32,
        ];
        let bytes = rest
            .into_iter()
            .fold(record, Record::u32)
            .pad_to(len)
            .finish();
        self.memory.write(address, &bytes[..len])?;
        Ok(0)
    }

    pub(super) fn put_statx(&mut self, s: Statx, address: u32) -> Result {
        let time = |record: Record, time: &StatxTimestamp| {
            record.u64(time.tv_sec as u64).u32(time.tv_nsec).u32(0)
        };
        let mask = s.stx_mask & (StatxFlags::BASIC_STATS | StatxFlags::BTIME).bits();
        let record = self
            .record()
            .u32(mask)
            .u32(s.stx_blksize)
            .u64(0)
            .u32(s.stx_nlink)
            .u32(s.stx_uid)
            .u32(s.stx_gid);
        let record = record
            .u16(s.stx_mode)
            .u16(0)
            .u64(s.stx_ino)
            .u64(s.stx_size)
            .u64(s.stx_blocks)
            .u64(0);
        let record = [s.stx_atime, s.stx_btime, s.stx_ctime, s.stx_mtime]
            .iter()
            .fold(record, time);
        let record = record
            .u32(s.stx_rdev_major)
            .u32(s.stx_rdev_minor)
            .u32(s.stx_dev_major)
            .u32(s.stx_dev_minor);
        self.put(address, record.pad_to(256))
    }
}
