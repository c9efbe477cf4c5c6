//! The exact decimal digits of a binary number.

use core::cmp::Ordering;

use super::ascii;
use super::power::log10_of_pow2;

/// The digits that one step of the division yields.
const CHUNK: usize = 19;

/// The limbs that a number below `2^±top` needs. The twos of its power of ten cancel, which
/// leaves 0.7 of the exponent; the significand and the alignment come on top.
const fn limbs_for(top: u32) -> usize {
    (top * 7 / 640 + 5) as usize
}

const NARROW: usize = limbs_for(1100);
/// Covers 10^±12401, which is as far as [`to_binary`](super::to_binary) goes.
const WIDE: usize = limbs_for(41_200);

/// The positive number `sig * 2^exp`.
#[derive(Clone, Copy, Debug)]
pub struct Binary {
    pub sig: u128,
    pub exp: i32,
}

impl Binary {
    /// The exponent of the least power of two that is greater.
    #[inline(always)]
    pub fn top(self) -> i32 {
        self.exp + 128 - self.sig.leading_zeros() as i32
    }

    /// Lends `user` the digits. Only a number beyond double's range takes the large stack frame.
    #[inline(never)]
    pub fn expand(self, user: &mut dyn FnMut(&mut Expansion<'_>)) {
        #[inline(never)]
        fn with_limbs<const N: usize>(x: Binary, user: &mut dyn FnMut(&mut Expansion<'_>)) {
            user(&mut Expansion::new(x, &mut [0; N], &mut [0; N]));
        }
        if limbs_for(self.top().unsigned_abs()) <= NARROW {
            with_limbs::<NARROW>(self, user);
        } else {
            with_limbs::<WIDE>(self, user);
        }
    }

    /// How this number compares with the one whose `digits` start with a non-zero one, of weight
    /// `10^exponent`. A point among them is ignored.
    #[cold]
    pub fn compare(self, digits: &[u8], exponent: i32) -> Ordering {
        let mut order = Ordering::Equal;
        self.expand(&mut |own| {
            let other = ascii::trim_end(digits).iter().copied();
            let by_exponent = own.exponent.cmp(&exponent);
            order =
                by_exponent.then_with(|| Iterator::cmp(own, other.filter(|&digit| digit != b'.')));
        });
        order
    }

    /// How this number compares with `coefficient * 10^exp10`, which is not zero.
    #[cold]
    pub fn compare_scaled(self, coefficient: u128, exp10: i32) -> Ordering {
        let count = ascii::count(coefficient);
        ascii::with_digits(coefficient, count, |digits| {
            self.compare(digits, exp10 + count as i32 - 1)
        })
    }
}

/// The ASCII digits of a number, from the first that is not zero to the last.
pub struct Expansion<'a> {
    /// The power of ten of the first digit.
    pub exponent: i32,
    /// The digits after `chunk` are those of the fraction `rest / unit`. Both are as long, lowest
    /// limb first, and `unit` has its top bit set.
    rest: &'a mut [u64],
    unit: &'a [u64],
    chunk: [u8; 40],
    unread: core::ops::Range<usize>,
    is_last_chunk: bool,
}

impl<'a> Expansion<'a> {
    /// `rest` and `unit` are zeros, and long enough.
    fn new(x: Binary, rest: &'a mut [u64], unit: &'a mut [u64]) -> Self {
        // The fraction is x / 10^above, which is over a twentieth.
        let above = log10_of_pow2(x.top(), false) + 1;
        let twos = x.exp - above;
        let rest_len = set_product(rest, x.sig, (-above).max(0) as u32);
        let unit_len = set_product(unit, 1, above.max(0) as u32);
        let unit_bits = 64 * unit_len as u32 - unit[unit_len - 1].leading_zeros();
        let len = (unit_bits + (-twos).max(0) as u32).div_ceil(64);
        let shift = 64 * len - unit_bits;
        let (rest, unit) = (&mut rest[..len as usize], &mut unit[..len as usize]);
        shift_left(unit, unit_len, shift);
        shift_left(rest, rest_len, shift.wrapping_add_signed(twos));

        let mut expansion = Self {
            exponent: above - 1,
            rest,
            unit,
            chunk: [0; 40],
            unread: 0..0,
            is_last_chunk: false,
        };
        expansion.refill();
        if expansion.chunk[expansion.unread.start] == b'0' {
            expansion.unread.start += 1;
            expansion.exponent -= 1;
        }
        expansion
    }

    /// One step of long division.
    fn refill(&mut self) {
        let mut top = multiply(self.rest, ascii::TENS[CHUNK] as u64);
        let last = self.unit.len() - 1;
        let leading = u128::from(top) << 64 | u128::from(self.rest[last]);
        // Never too large, and short by at most 3.
        let mut quotient = (leading / (u128::from(self.unit[last]) + 1)) as u64;
        top -= subtract_multiple(self.rest, self.unit, quotient);
        while top != 0 || self.rest.iter().rev().ge(self.unit.iter().rev()) {
            top -= subtract_multiple(self.rest, self.unit, 1);
            quotient += 1;
        }
        self.chunk = [b'0'; 40];
        ascii::write(quotient.into(), &mut self.chunk);
        self.unread = self.chunk.len() - CHUNK..self.chunk.len();
        self.is_last_chunk = self.rest.iter().rev().all(|&limb| limb == 0);
        if self.is_last_chunk {
            self.unread.end = ascii::trim_end(&self.chunk).len();
        }
    }

    /// The next digits: at most `limit`, and none only if that is 0 or all have been read.
    #[inline]
    pub fn read(&mut self, limit: usize) -> &[u8] {
        if self.unread.is_empty() && !self.is_last_chunk {
            self.refill();
        }
        let start = self.unread.start;
        self.unread.start += self.unread.len().min(limit);
        &self.chunk[start..self.unread.start]
    }
}

impl Iterator for Expansion<'_> {
    type Item = u8;

    #[inline]
    fn next(&mut self) -> Option<u8> {
        self.read(1).first().copied()
    }
}

/// Sets `limbs`, which are zeros, to `factor * 5^fives`, and says how many that takes.
fn set_product(limbs: &mut [u64], factor: u128, mut fives: u32) -> usize {
    (limbs[0], limbs[1]) = (factor as u64, (factor >> 64) as u64);
    let mut len = 1 + usize::from(limbs[1] != 0);
    while fives > 0 {
        let step = fives.min(27);
        limbs[len] = multiply(&mut limbs[..len], 5u64.pow(step));
        len += usize::from(limbs[len] != 0);
        fives -= step;
    }
    len
}

/// Multiplies by `factor`, and gives the carry.
fn multiply(limbs: &mut [u64], factor: u64) -> u64 {
    let mut carry = 0;
    for limb in limbs {
        (*limb, carry) = limb.carrying_mul(factor, carry);
    }
    carry
}

/// Subtracts `other * factor`, and gives the borrow.
fn subtract_multiple(limbs: &mut [u64], other: &[u64], factor: u64) -> u64 {
    let mut borrow = 0;
    for (limb, other) in limbs.iter_mut().zip(other) {
        let (low, high) = other.carrying_mul(factor, borrow);
        let (difference, under) = limb.overflowing_sub(low);
        (*limb, borrow) = (difference, high + u64::from(under));
    }
    borrow
}

/// Shifts the number in the first `len` limbs. The result fits.
fn shift_left(limbs: &mut [u64], len: usize, shift: u32) {
    let words = shift as usize / 64;
    limbs.copy_within(..len, words);
    limbs[..words].fill(0);
    multiply(&mut limbs[words..], 1 << (shift % 64));
}
