//! The exact decimal digits of a binary number.

use core::cmp::Ordering;

use super::ascii::{self, TENS};
use super::power::{log2_of_pow10, log10_of_pow2};
use crate::word::Word;

/// The digits that one step of the division yields: few enough that its estimate is seldom off.
pub const CHUNK: u32 = 16;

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
            let mut other = other.filter(|&digit| digit != b'.');
            order = own.exponent.cmp(&exponent);
            while order.is_eq() && !own.is_spent() {
                let push =
                    |chunk, _| chunk * 10 + other.next().map_or(0, |digit| u64::from(digit - b'0'));
                order = own.read(CHUNK).cmp(&(0..CHUNK).fold(0, push));
            }
            if order.is_eq() && other.next().is_some() {
                order = Ordering::Less;
            }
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

/// The digits of a number, from the first that is not zero.
pub struct Expansion<'a> {
    /// The power of ten of the first digit.
    pub exponent: i32,
    /// The first chunk, until it is read.
    head: Option<u64>,
    /// The other digits are those of the fraction `rest / unit`. Both are as long, lowest limb
    /// first, and `unit` has its top bit set.
    rest: &'a mut [u64],
    unit: &'a [u64],
    /// Just under 2^127 over the top limb of `unit`.
    reciprocal: u64,
}

impl<'a> Expansion<'a> {
    /// `rest` and `unit` are zeros, and long enough.
    fn new(x: Binary, rest: &'a mut [u64], unit: &'a mut [u64]) -> Self {
        // The fraction is x / 10^above, which is over a twentieth.
        let above = log10_of_pow2(x.top(), false) + 1;
        let zeros = x.sig.trailing_zeros();
        let (twos, fives) = (x.exp + zeros as i32 - above, above.max(0));
        let unit_bits = (log2_of_pow10(fives) - fives + 1) as u32;
        let len = (unit_bits + (-twos).max(0) as u32).div_ceil(64);
        let shift = 64 * len - unit_bits;
        set_product(unit, 1, shift, fives as u32);
        set_product(
            rest,
            x.sig >> zeros,
            shift.wrapping_add_signed(twos),
            (fives - above) as u32,
        );

        let len = len as usize;
        let mut expansion = Self {
            exponent: above - 1,
            head: None,
            reciprocal: ((u128::MAX >> 1) / (u128::from(unit[len - 1]) + 1)) as u64,
            rest: &mut rest[..len],
            unit: &unit[..len],
        };
        let mut head = expansion.read(CHUNK);
        if head < TENS[CHUNK as usize - 1] as u64 {
            head = 10 * head + expansion.read(1);
            expansion.exponent -= 1;
        }
        expansion.head = Some(head);
        expansion
    }

    /// The next `count` digits: a whole [`CHUNK`] at first, and then at most that.
    pub fn read(&mut self, count: u32) -> u64 {
        if let Some(head) = self.head.take() {
            return head;
        }
        let mut top = multiply(self.rest, TENS[count as usize] as u64);
        // `top` has at most 54 bits. The estimate is never too large, and short by at most 1.
        let leading = top << 10 | self.rest[self.rest.len() - 1] >> 54;
        let mut quotient = leading.mul_wide(self.reciprocal).0 >> 9;
        top -= subtract_multiple(self.rest, self.unit, quotient);
        if top != 0 || self.rest.iter().rev().ge(self.unit.iter().rev()) {
            subtract_multiple(self.rest, self.unit, 1);
            quotient += 1;
        }
        quotient
    }

    /// Whether only zeros are left.
    #[inline]
    pub fn is_spent(&self) -> bool {
        self.head.is_none() && self.rest.iter().rev().all(|&limb| limb == 0)
    }
}

/// Sets `limbs`, which are zeros, to `factor * 2^twos * 5^fives`.
#[inline]
fn set_product(limbs: &mut [u64], factor: u128, twos: u32, mut fives: u32) {
    let limbs = &mut limbs[twos as usize / 64..];
    (limbs[0], limbs[1]) = (factor as u64, (factor >> 64) as u64);
    let (mut len, mut multiplier) = (1 + usize::from(limbs[1] != 0), 1 << (twos % 64));
    loop {
        limbs[len] = multiply(&mut limbs[..len], multiplier);
        len += usize::from(limbs[len] != 0);
        if fives == 0 {
            return;
        }
        let step = fives.min(27);
        (multiplier, fives) = ((TENS[step as usize] >> step) as u64, fives - step);
    }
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
