//! OpenBSD's numbers for errors, signals and flags, beside Linux's.

use rustix::io::Errno;

/// Bits: OpenBSD's, then Linux's.
pub type Flags = [(u32, u32)];

#[rustfmt::skip]
pub const OPEN: &Flags = &[
    // Write, read and write, nonblock, append, sync, nofollow,
    (1, 1), (2, 2), (4, 0o4000), (8, 0o2000), (0x80, 0o10_000), (0x100, super::ABI.open_no_follow),
    // create, truncate, exclusive, noctty, cloexec and directory.
    (0x200, 0o100), (0x400, 0o1000), (0x800, 0o200), (0x8000, 0o400), (0x1_0000, 0o2_000_000),
    (0x2_0000, super::ABI.open_directory),
];
/// Shared, private, fixed and anonymous.
pub const MAP: &Flags = &[(1, 1), (2, 2), (0x10, 0x10), (0x1000, 0x20)];
/// Effective IDs, no follow, follow and remove a directory.
pub const AT: &Flags = &[(1, 0x200), (2, 0x100), (4, 0x400), (8, 0x200)];
/// Restart, reset the handler, no defer and siginfo.
pub const ACTION: &Flags = &[(2, 1 << 28), (4, 1 << 31), (0x10, 1 << 30), (0x40, 4)];

pub fn host_flags(table: &Flags, flags: u32) -> u32 {
    let set = table.iter().filter(|(guest, _)| flags & guest != 0);
    set.fold(0, |flags, (_, host)| flags | host)
}

pub fn guest_flags(table: &Flags, flags: u32) -> u32 {
    let set = table.iter().filter(|(_, host)| flags & host != 0);
    set.fold(0, |flags, (guest, _)| flags | guest)
}

/// Linux's number for each of OpenBSD's signals, from 1. EMT stands as STKFLT, and INFO as PWR.
const SIGNALS: [u8; 31] = [
    1, 2, 3, 4, 5, 6, 16, 8, 9, 7, 11, 31, 13, 14, 15, 23, 19, 20, 18, 17, 21, 22, 29, 24, 25, 26,
    27, 28, 30, 10, 12,
];

pub fn host_signal(number: u32) -> Result<u8, Errno> {
    let signal = SIGNALS.get((number as usize).wrapping_sub(1));
    signal.copied().ok_or(Errno::INVAL)
}

pub fn guest_signal(number: u8) -> u32 {
    let index = SIGNALS.iter().position(|&host| host == number);
    index.map_or(0, |index| index as u32 + 1)
}

pub fn host_mask(mask: u32) -> u64 {
    let bits = SIGNALS.iter().zip(0..);
    bits.map(|(host, bit)| u64::from(mask >> bit & 1) << (host - 1))
        .sum()
}

pub fn guest_mask(mask: u64) -> u32 {
    let bits = SIGNALS.iter().zip(0..);
    bits.map(|(host, bit)| ((mask >> (host - 1)) as u32 & 1) << bit)
        .sum()
}

pub fn error(error: Errno) -> u32 {
    match error {
        Errno::DEADLK => 11,
        Errno::AGAIN => 35,
        Errno::OPNOTSUPP => 45,
        Errno::CONNRESET => 54,
        Errno::TIMEDOUT => 60,
        Errno::LOOP => 62,
        Errno::NAMETOOLONG => 63,
        Errno::NOTEMPTY => 66,
        Errno::DQUOT => 69,
        Errno::STALE => 70,
        Errno::NOLCK => 77,
        Errno::NOSYS => 78,
        Errno::OVERFLOW => 87,
        // Both have the first 34 from Unix.
        _ if error.raw_os_error() <= 34 => error.raw_os_error() as u32,
        _ => Errno::IO.raw_os_error() as u32,
    }
}
