//! Binary-coded decimal, 16 digits to a word, for the FPUs' packed formats.
//!
//! ```
//! use anyfpu_core::bcd;
//!
//! assert_eq!(bcd::encode(1_234_567_890_987_654), 0x1234_5678_9098_7654);
//! assert_eq!(bcd::decode(0x9999_0000_0000_1234), 9_999_000_000_001_234);
//! assert_eq!((bcd::decode(0x1F), bcd::is_decimal(0x1F)), (25, false));
//! ```

/// One more than the largest number in a word.
pub const LIMIT: u64 = 10u64.pow(16);

/// The last 16 decimal digits of `n`.
#[inline]
pub const fn encode(n: u64) -> u64 {
    const fn four_digits(n: u64) -> u64 {
        // Each digit moves up from its decimal place value to its hexadecimal one.
        n + 6 * (n / 10 + 16 * (n / 100 + 16 * (n / 1000)))
    }
    const fn eight_digits(n: u64) -> u64 {
        four_digits(n / 10_000) << 16 | four_digits(n % 10_000)
    }
    eight_digits(n % LIMIT / 100_000_000) << 32 | eight_digits(n % 100_000_000)
}

/// The number with these digits. `A` to `F` count as 10 to 15.
#[inline]
pub const fn decode(bcd: u64) -> u64 {
    // Each step joins neighbours, by taking away what the upper one was worth too much.
    let pairs = bcd - (bcd >> 4 & 0x0F0F_0F0F_0F0F_0F0F) * (0x10 - 10);
    let fours = pairs - (pairs >> 8 & 0x00FF_00FF_00FF_00FF) * (0x100 - 100);
    let eights = fours - (fours >> 16 & 0x0000_FFFF_0000_FFFF) * (0x1_0000 - 10_000);
    eights - (eights >> 32) * (0x1_0000_0000 - 100_000_000)
}

/// Whether no digit is above 9.
#[inline]
pub const fn is_decimal(bcd: u64) -> bool {
    // Such a digit has bit 3, and bit 2 or bit 1.
    bcd & (bcd << 1 | bcd << 2) & 0x8888_8888_8888_8888 == 0
}
