//! Integers to and from ASCII digits, eight at a time.

const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

/// The most digits that always fit a `u128`.
pub const U128_DIGITS: usize = 38;

/// `10^n`.
pub static TENS: [u128; U128_DIGITS + 1] = {
    let mut tens = [1; U128_DIGITS + 1];
    let mut n = 1;
    while n < tens.len() {
        tens[n] = tens[n - 1] * 10;
        n += 1;
    }
    tens
};

/// The eight bytes from `at`, the first lowest, with zeros past the end of `text`.
#[inline(always)]
fn load(text: &[u8], at: usize) -> u64 {
    let rest = &text[at..];
    if let Some(bytes) = rest.first_chunk() {
        u64::from_le_bytes(*bytes)
    } else if let Some(bytes) = text.last_chunk() {
        u64::from_le_bytes(*bytes) >> 8 >> (56 - 8 * rest.len())
    } else {
        let push = |word, &byte| word << 8 | u64::from(byte);
        rest.iter().rev().fold(0, push)
    }
}

/// The number whose digits are the bytes of `lanes`, the leading one lowest.
#[inline(always)]
fn join_lanes(lanes: u64) -> u64 {
    let pairs = lanes.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// Appends the run of digits at `at` to `value`, modulo 2^128, and gives the end of the run.
#[inline(always)]
pub fn read_run(text: &[u8], mut at: usize, value: &mut u128) -> usize {
    loop {
        let lanes = load(text, at) ^ ZEROS;
        // A lane over 9 gets its top bit set. Carries spoil only the lanes after the first such.
        let others = (lanes.wrapping_add(0x7676_7676_7676_7676) | lanes) & 0x8080_8080_8080_8080;
        if others == 0 {
            *value = append(*value, 100_000_000, join_lanes(lanes));
            at += 8;
        } else {
            let count = others.trailing_zeros() as usize / 8;
            let last = join_lanes(lanes << 8 << (56 - 8 * count));
            *value = append(*value, TENS[count] as u64, last);
            return at + count;
        }
    }
}

#[inline(always)]
fn append(value: u128, scale: u64, digits: u64) -> u128 {
    value.wrapping_mul(scale.into()).wrapping_add(digits.into())
}

/// The eight digits of `n`, which is below 10^8.
#[inline(always)]
fn eight_digits(n: u64) -> [u8; 8] {
    // Each step splits every lane in two. The reciprocals are exact for lanes of that size.
    let fours = (n / 10_000) | (n % 10_000) << 32;
    let hundreds = (fours * 5243) >> 19 & 0x7F_0000_007F;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (pairs * 103) >> 10 & 0x000F_000F_000F_000F;
    (tens | (pairs - 10 * tens) << 8 | ZEROS).to_le_bytes()
}

/// The digits of `n`, with leading zeros.
#[inline(always)]
pub fn padded(n: u128) -> [u8; 40] {
    const EIGHT: u64 = 100_000_000;
    const SIXTEEN: u64 = EIGHT * EIGHT;
    let mut digits = [[b'0'; 8]; 5];
    let split = |n: u128| (n / u128::from(SIXTEEN), (n % u128::from(SIXTEEN)) as u64);
    // 10^16 is 2^16 * 5^16, so one word's division serves up to 2^80.
    let (high, low) = match u64::try_from(n >> 16) {
        Ok(shifted) => {
            let high = shifted / (SIXTEEN >> 16);
            let low = (n as u64).wrapping_sub(high.wrapping_mul(SIXTEEN));
            (high.into(), low)
        }
        Err(_) => split(n),
    };
    digits[4] = eight_digits(low % EIGHT);
    digits[3] = eight_digits(low / EIGHT);
    if high < EIGHT.into() {
        digits[2] = eight_digits(high as u64);
    } else {
        let (top, middle) = split(high);
        digits[2] = eight_digits(middle % EIGHT);
        digits[1] = eight_digits(middle / EIGHT);
        digits[0] = eight_digits(top as u64);
    }
    let mut flat = [0; 40];
    flat.copy_from_slice(digits.as_flattened());
    flat
}

/// How many digits `n` has. Zero has none.
#[inline(always)]
pub fn count(n: u128) -> usize {
    // 1233 / 4096 is just under log10(2).
    let least = ((128 - n.leading_zeros() as usize) * 1233) >> 12;
    least + usize::from(n >= TENS[least])
}

/// `digits` without the zeros, and any point, at its end.
#[inline]
pub fn trim_end(digits: &[u8]) -> &[u8] {
    let last = digits.iter().rposition(|&digit| digit > b'0');
    &digits[..last.map_or(0, |last| last + 1)]
}
