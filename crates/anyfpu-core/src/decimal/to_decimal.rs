//! From a binary number to rounded decimal digits.
//!
//! Except for [`shortest`], each significand here has its top bit set.

use core::hint::{cold_path, select_unpredictable};

use super::ascii::{self, TENS};
use super::expansion::{Binary, CHUNK};
use super::power::{Floor, Power, Product, log10_of_pow2};
use crate::Rounding;
use crate::round::increment;
use crate::word::{Accumulator, Word};

/// The most digits that an estimate gives. With one digit more and a rounding bit, they are below
/// 2^124.
const SHORT_DIGITS: i64 = 36;

const KEPT_CHUNKS: usize = 7;

/// A rounded magnitude: `len` digits, of which the first has the weight `10^exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    pub source: Source,
    pub len: u32,
    pub exponent: i32,
    pub inexact: bool,
}

/// Where the digits of a [`Decimal`] are.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// In this integer.
    Short(u128),
    /// In chunks of the expansion of `exact`, of which the `first` are kept to save working them out
    /// again. Rounding changes only the `last`.
    Long {
        exact: Binary,
        first: [u64; KEPT_CHUNKS],
        last: u64,
    },
}

impl Decimal {
    /// `coefficient * 10^exp10`.
    #[inline(always)]
    pub fn short(coefficient: u128, exp10: i32, inexact: bool) -> Self {
        let len = ascii::count(coefficient);
        Self {
            source: Source::Short(coefficient),
            len,
            exponent: exp10 + (len - 1) as i32,
            inexact,
        }
    }

    /// Passes `user` the digits in ASCII, a few at a time.
    pub fn for_each_chunk(&self, user: &mut dyn FnMut(&[u8])) {
        let (exact, first, last) = match &self.source {
            Source::Short(coefficient) => return ascii::with_digits(*coefficient, self.len, user),
            Source::Long { exact, first, last } => (exact, first, *last),
        };
        let mut write = |next: &mut dyn FnMut(usize) -> u64| {
            let mut batch = [[0; CHUNK as usize]; KEPT_CHUNKS + 1];
            let mut left = self.len as usize;
            while left > 0 {
                let len = left.min(size_of_val(&batch));
                for (index, digits) in batch[..len.div_ceil(CHUNK as usize)].iter_mut().enumerate()
                {
                    left = left.saturating_sub(CHUNK as usize);
                    *digits = ascii::sixteen_digits(if left == 0 { last } else { next(index) });
                }
                user(&batch.as_flattened()[..len]);
            }
        };
        if self.len.div_ceil(CHUNK) as usize <= KEPT_CHUNKS + 1 {
            write(&mut |index| first[index]);
        } else {
            exact.expand(&mut |digits| write(&mut |_| digits.read(CHUNK)));
        }
    }
}

/// How to round a magnitude.
#[derive(Clone, Copy)]
pub struct Direction {
    pub negative: bool,
    pub rounding: Rounding,
}

impl Direction {
    /// Whether to add one to the last digit kept, given what follows it.
    #[inline(always)]
    fn rounds_up(self, odd: bool, half: bool, sticky: bool) -> bool {
        let fraction = u64::from(half) << 1 | u64::from(sticky);
        fraction + increment(3, odd.into(), self.negative, self.rounding) > 3
    }

    /// Rounds half of `twice` to an integer, and says whether that is inexact.
    #[inline(always)]
    fn halve(self, twice: Floor) -> (u128, bool) {
        let (int, half) = (twice.int >> 1, twice.int & 1 != 0);
        let up = self.rounds_up(int & 1 != 0, half, twice.sticky);
        (int + u128::from(up), half | twice.sticky)
    }
}

/// The integer part of `x / 10^exp10`, which is `product / 2^shift`.
#[inline(always)]
fn floor(product: Product, shift: u32, x: Binary, exp10: i32) -> Floor {
    let int = product.high.unbounded_shr(shift);
    match product.has_fraction(shift) {
        Some(sticky) => Floor { int, sticky },
        None => Floor::near(int, x.compare_scaled(int, exp10)),
    }
}

/// The integer part of `2 * x / 10^exp10`.
#[inline(always)]
fn twice(x: Binary, exp10: i32) -> Floor {
    let (power, exp) = (Power::of_ten(-exp10), x.exp + 1);
    floor(
        power.times(x.sig),
        (-exp - power.exp) as u32,
        Binary { exp, ..x },
        exp10,
    )
}

/// The power of ten of the first digit of `x`, or one less.
#[inline(always)]
fn least_exponent(x: Binary) -> i32 {
    log10_of_pow2(x.exp + 127, false)
}

/// `x` rounded to `count` digits, at least one.
#[inline(always)]
pub fn significant(x: Binary, count: u32, direction: Direction) -> Decimal {
    if i64::from(count) > SHORT_DIGITS {
        return long(x, &|_| count, direction);
    }
    let least = least_exponent(x);
    let mut twice = twice(x, least + 1 - count as i32);
    let limit = TENS[count as usize];
    let (has_more, tenth) = (twice.int >= 2 * limit, tenth(twice.int));
    twice.sticky |= has_more & (twice.int as u64 != (tenth as u64).wrapping_mul(10));
    twice.int = u128::select(has_more, tenth, twice.int);
    let mut exponent = least + i32::from(has_more);
    let (mut coefficient, inexact) = direction.halve(twice);
    if coefficient == limit {
        cold_path();
        (coefficient, exponent) = (TENS[count as usize - 1], exponent + 1);
    }
    Decimal {
        source: Source::Short(coefficient),
        len: count,
        exponent,
        inexact,
    }
}

/// `n / 10`, for `n` below 2^125.
#[inline(always)]
fn tenth(n: u128) -> u128 {
    // The reciprocal is 0.4 too large, which adds under a twentieth to the quotient.
    n.mul_wide(u128::MAX / 10 + 1).0
}

/// `x` rounded to a multiple of `10^exp10`.
#[inline(always)]
pub fn multiple(x: Binary, exp10: i32, direction: Direction) -> Decimal {
    let count = |exponent: i32| i64::from(exponent) + 1 - i64::from(exp10);
    let twice = match count(least_exponent(x)) {
        ..-1 => Floor {
            int: 0,
            sticky: true,
        },
        -1..=SHORT_DIGITS => twice(x, exp10),
        _ => return long(x, &|exponent| count(exponent) as u32, direction),
    };
    let (coefficient, inexact) = direction.halve(twice);
    Decimal::short(coefficient, exp10, inexact)
}

/// `x` rounded to as many digits as `count` gives for its exponent, which is over a chunk.
#[inline(never)]
pub fn long(x: Binary, count: &dyn Fn(i32) -> u32, direction: Direction) -> Decimal {
    const FULL: u64 = TENS[CHUNK as usize] as u64;
    let mut first = [0; KEPT_CHUNKS];
    // The last chunk that is not 0 and its index, if the number is rounded down; and if up.
    let (mut down, mut up) = ((0, 0), None);
    let (mut exponent, mut round_up, mut inexact) = (0, false, false);
    x.expand(&mut |digits| {
        exponent = digits.exponent;
        let (mut left, mut index, mut read) = (count(exponent), 0, 0);
        while left > 0 {
            if digits.is_spent() {
                return;
            }
            let len = left.min(CHUNK);
            let place = TENS[(CHUNK - len) as usize] as u64;
            read = digits.read(len);
            let chunk = read * place;
            if chunk != 0 {
                down = (chunk, index);
            }
            if chunk + place != FULL {
                up = Some((chunk + place, index));
            }
            if let Some(kept) = first.get_mut(index as usize) {
                *kept = chunk;
            }
            (left, index) = (left - len, index + 1);
        }
        inexact = !digits.is_spent();
        let next = digits.read(1);
        let sticky = (next % 5 != 0) | !digits.is_spent();
        round_up = direction.rounds_up(read & 1 != 0, next >= 5, sticky);
    });
    let Some((last, index)) = select_unpredictable(round_up, up, Some(down)) else {
        return Decimal::short(1, exponent + 1, inexact);
    };
    Decimal {
        source: Source::Long {
            exact: x,
            first,
            last,
        },
        len: (index + 1) * CHUNK - without_zeros(last.into()).1 as u32,
        exponent,
        inexact,
    }
}

/// The fewest digits that round to nearest as `x`. The next number up has `sig + 1`; the next down
/// is as far, or with `closer_below` half as far.
///
/// The method is Giulietti's Schubfach: in the right unit, the numbers that round to `x` include an
/// integer, and at most one multiple of ten.
#[inline(always)]
pub fn shortest(x: Binary, closer_below: bool) -> Decimal {
    /// The product, rounded to odd, which keeps its order to every even integer.
    #[inline(always)]
    fn odd_floor(power: Power, sig: u128, exp10: i32) -> u128 {
        let floor = floor(
            power.times(sig),
            0,
            Binary {
                sig,
                exp: -power.exp,
            },
            exp10,
        );
        floor.int | u128::from(floor.sticky)
    }
    let exp10 = log10_of_pow2(x.exp, closer_below);
    let power = Power::of_ten(-exp10);
    // A quarter of the last place, from 2 to 16, scaled so that the products need no shift.
    let quarter = 1u64 << (x.exp + power.exp);
    let sig = x.sig * u128::from(4 * quarter);
    let gaps = [quarter << u32::from(!closer_below), 2 * quarter].map(u128::from);
    // These are in quarters of the unit. The ends belong to the neighbours if `x` is odd.
    let least = odd_floor(power, sig - gaps[0], exp10) + (x.sig & 1);
    let most = odd_floor(power, sig + gaps[1], exp10) - (x.sig & 1);
    let middle = odd_floor(power, sig, exp10);

    let (below, tens) = (middle >> 2, tenth(most >> 2));
    if below >= 10 && 40 * tens >= least {
        let (coefficient, zeros) = without_zeros(tens);
        return Decimal::short(coefficient, exp10 + 1 + zeros, 40 * tens != middle);
    }
    // Half the gap above is at least half a unit, so only the end below can be passed.
    let nearest = (middle + 1 + (below & 1)) >> 2;
    match nearest + u128::from(4 * nearest < least) {
        10 => Decimal::short(1, exp10 + 1, true),
        coefficient => Decimal::short(coefficient, exp10, 4 * coefficient != middle),
    }
}

/// `n` without its trailing zeros, and how many they were.
#[inline(always)]
fn without_zeros(mut n: u128) -> (u128, i32) {
    /// Takes `K` zeros off `n`, if it has them.
    #[inline(always)]
    fn take<W: Word, const K: u32>((n, zeros): (W, i32)) -> (W, i32) {
        // Times the inverse of 5^K, its multiples become their quotients, and all else is greater.
        let (inverse, limit) = const {
            let (mut inverse, fives) = (1u128, 5u128.pow(K));
            while inverse.wrapping_mul(fives) != 1 {
                inverse = inverse.wrapping_mul(2u128.wrapping_sub(inverse.wrapping_mul(fives)));
            }
            (inverse, (u128::MAX >> (128 - W::BITS)) / 10u128.pow(K))
        };
        let product = n.wrapping_mul(W::truncate(inverse));
        let quotient = product >> K | product << (W::BITS - K);
        let has_them = quotient <= W::truncate(limit);
        (
            W::select(has_them, quotient, n),
            zeros + K as i32 * i32::from(has_them),
        )
    }
    #[inline(always)]
    fn take_up_to_31<W: Word>(n: (W, i32)) -> (W, i32) {
        take::<W, 1>(take::<W, 2>(take::<W, 4>(take::<W, 8>(take::<W, 16>(n)))))
    }
    let mut zeros = 0;
    if n >> 64 != 0 {
        (n, zeros) = take::<u128, 16>((n, 0));
    }
    match u64::try_from(n) {
        Ok(n) => {
            let (n, zeros) = take_up_to_31((n, zeros));
            (n.into(), zeros)
        }
        Err(_) => take_up_to_31((n, zeros)),
    }
}
