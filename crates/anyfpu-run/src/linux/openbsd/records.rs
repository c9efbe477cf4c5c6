//! The calls whose structures OpenBSD lays out in its own way.

use std::time::Duration;

use rustix::fs::{Statx, StatxTimestamp};
use rustix::io::Errno;
use rustix::time::ClockId;

use super::numbers::guest_signal;
use crate::linux::abi::{Record, Width, join};
use crate::linux::signal::Signal;
use crate::linux::time::{Unit, now};
use crate::linux::{Result, Syscall};

/// A `siginfo_t`. The codes of faults are Linux's, and so is the place of their address.
pub fn signal_info(signal: &Signal) -> [u32; 34] {
    let mut words = [0; _];
    words[..2].copy_from_slice(&[guest_signal(signal.number), signal.code as u32]);
    words[3..6].copy_from_slice(&signal.details);
    words
}

/// A `timespec` or a `timeval`.
fn with_time(record: Record, seconds: u64, fraction: u32) -> Record {
    record.u64(seconds).u32(fraction).align(8)
}

impl Syscall<'_> {
    pub(super) fn put_openbsd_stat(&mut self, s: Statx, address: u32) -> Result {
        let device =
            |major: u32, minor: u32| (major & 0xFF) << 8 | minor & 0xFF | (minor & !0xFF) << 8;
        let time =
            |record, time: StatxTimestamp| with_time(record, time.tv_sec as u64, time.tv_nsec);
        let record = self
            .record()
            .u32(s.stx_mode.into())
            .u32(device(s.stx_dev_major, s.stx_dev_minor));
        let record = record
            .u64(s.stx_ino)
            .u32(s.stx_nlink)
            .u32(s.stx_uid)
            .u32(s.stx_gid);
        let record = record.u32(device(s.stx_rdev_major, s.stx_rdev_minor));
        let record = [s.stx_atime, s.stx_mtime, s.stx_ctime]
            .into_iter()
            .fold(record, time);
        // The zeros are the flags and the generation.
        let record = record
            .u64(s.stx_size)
            .u64(s.stx_blocks)
            .u32(s.stx_blksize)
            .u32(0)
            .u32(0);
        self.put(address, time(record, s.stx_btime))
    }

    pub(super) fn put_openbsd_time(&mut self, clock: u32, unit: Unit, address: u32) -> Result {
        let time = now(match clock {
            0 => ClockId::Realtime,
            2 | 4 => ClockId::ProcessCPUTime,
            3 | 5 => ClockId::Monotonic,
            6 => ClockId::Boottime,
            _ => return Err(Errno::INVAL),
        });
        let fraction = time.subsec_nanos() / unit as u32;
        self.put_optional(address, with_time(self.record(), time.as_secs(), fraction))
    }

    pub(super) fn openbsd_nanosleep(&mut self, request: u32, remain: u32) -> Result {
        let [high @ ..0x8000_0000, low, nanoseconds @ ..1_000_000_000] =
            self.memory.read_words(request)?
        else {
            return Err(Errno::INVAL);
        };
        let mut left = Duration::new(join(self.memory.endian, [high, low]), nanoseconds);
        let result = self.wait(&mut [], Some(&mut left));
        self.put_optional(
            remain,
            with_time(self.record(), left.as_secs(), left.subsec_nanos()),
        )?;
        result
    }

    /// Rewrites Linux's entries, which have the name 5 bytes sooner and are at least 24 long.
    pub(super) fn openbsd_getdents(&mut self, descriptor: u32, buffer: u32, size: u32) -> Result {
        self.memory.bytes_mut(buffer, size)?;
        let len = self.getdents(Width::Wide, descriptor, buffer, size / 4 * 3)?;
        let (mut rest, mut record) = (self.memory.bytes(buffer, len)?, self.record());
        while let Some((head, _)) = rest.split_first_chunk::<19>() {
            let entry;
            (entry, rest) = rest.split_at(u16::from_be_bytes([head[16], head[17]]).into());
            let name = entry[19..]
                .split(|&byte| byte == 0)
                .next()
                .unwrap_or_default();
            let len = (24 + name.len() + 1).next_multiple_of(8);
            record = record
                .bytes(&head[..16])
                .u16(len as u16)
                .bytes(&[head[18], name.len() as u8]);
            record = record.align(8).bytes(name).bytes(&[0]).align(8);
        }
        let bytes = record.finish();
        self.memory.write(buffer, &bytes)?;
        Ok(bytes.len() as u32)
    }
}
