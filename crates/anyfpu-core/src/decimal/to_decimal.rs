//! From a binary number to rounded decimal digits.

use super::ascii::{self, TENS};
use super::expansion::Binary;
use super::power::{Floor, Power, Product, log10_of_pow2};
use crate::Rounding;
use crate::round::increment;

/// The most digits that an estimate gives. With one digit more and a rounding bit, they are below
/// 2^124.
const SHORT_DIGITS: i64 = 36;

/// A magnitude in decimal.
#[derive(Clone, Copy, Debug)]
pub enum Decimal {
    /// `coefficient * 10^exp10`.
    Short { coefficient: u128, exp10: i32 },
    /// The first `len` digits of `exact`, with `round_up` added to the last, which is then neither
    /// 0 nor 10. The first has the weight `10^exponent`.
    Long {
        exact: Binary,
        exponent: i32,
        len: u32,
        round_up: bool,
    },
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

/// The integer part of `x / 10^exp10`, of which `product` has the significand and the power.
#[inline(always)]
fn floor(product: Product, x: Binary, exp10: i32) -> Floor {
    (product.floor(x.exp)).unwrap_or_else(|int| Floor::near(int, x.compare_scaled(int, exp10)))
}

/// The integer part of `2 * x / 10^exp10`.
#[inline(always)]
fn twice(x: Binary, exp10: i32) -> Floor {
    let doubled = Binary {
        exp: x.exp + 1,
        ..x
    };
    floor(Power::of_ten(-exp10).times(x.sig), doubled, exp10)
}

/// The power of ten of the first digit of `x`, or one less.
#[inline(always)]
fn least_exponent(x: Binary) -> i32 {
    log10_of_pow2(x.top() - 1, false)
}

/// `x` rounded to `count` digits, at least one, and whether that is inexact.
#[inline(always)]
pub fn significant(x: Binary, count: u32, direction: Direction) -> (Decimal, bool) {
    if i64::from(count) > SHORT_DIGITS {
        return long(x, &|_| count, direction);
    }
    let mut exp10 = least_exponent(x) + 1 - count as i32;
    let mut twice = twice(x, exp10);
    let limit = TENS[count as usize];
    if twice.int >> 1 >= limit {
        let int = twice.int / 10;
        twice.sticky |= twice.int as u64 != (int as u64).wrapping_mul(10);
        twice.int = int;
        exp10 += 1;
    }
    let (mut coefficient, inexact) = direction.halve(twice);
    if coefficient == limit {
        (coefficient, exp10) = (TENS[count as usize - 1], exp10 + 1);
    }
    (Decimal::Short { coefficient, exp10 }, inexact)
}

/// `x` rounded to a multiple of `10^exp10`, and whether that is inexact.
#[inline(always)]
pub fn multiple(x: Binary, exp10: i32, direction: Direction) -> (Decimal, bool) {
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
    (Decimal::Short { coefficient, exp10 }, inexact)
}

/// `x` rounded to as many digits as `count` gives for its exponent, at least one.
#[inline(never)]
fn long(x: Binary, count: &dyn Fn(i32) -> u32, direction: Direction) -> (Decimal, bool) {
    // The length up to the last digit that is not 0, and up to the last that is not 9.
    let (mut if_down, mut if_up) = (0, 0);
    let (mut exponent, mut round_up, mut inexact) = (0, false, false);
    x.expand(&mut |mut digits| {
        exponent = digits.exponent;
        let (count, mut read, mut last) = (count(exponent), 0, 0);
        while let chunk @ &[.., end] = digits.read((count - read) as usize) {
            let len_to_last_not = |digit| {
                let index = chunk.iter().rposition(|&other| other != digit)?;
                Some(read + index as u32 + 1)
            };
            if_down = len_to_last_not(b'0').unwrap_or(if_down);
            if_up = len_to_last_not(b'9').unwrap_or(if_up);
            (read, last) = (read + chunk.len() as u32, end);
        }
        if let Some(next) = digits.next() {
            let sticky = next != b'5' || digits.next().is_some();
            round_up = direction.rounds_up(last & 1 != 0, next >= b'5', sticky);
            inexact = true;
        }
    });
    let decimal = match if round_up { if_up } else { if_down } {
        0 => Decimal::Short {
            coefficient: 1,
            exp10: exponent + 1,
        },
        len => Decimal::Long {
            exact: x,
            exponent,
            len,
            round_up,
        },
    };
    (decimal, inexact)
}

/// The fewest digits that round to nearest as `x`, and whether they differ from it. The next
/// number up has `sig + 1`; the next down is as far, or with `closer_below` half as far.
///
/// The method is Giulietti's ("The Schubfach way to render doubles"): in the right unit, the
/// numbers that round to `x` include an integer, and at most one multiple of ten.
#[inline(always)]
pub fn shortest(x: Binary, closer_below: bool) -> (Decimal, bool) {
    let mut exp10 = log10_of_pow2(x.exp, closer_below);
    let power = Power::of_ten(-exp10);
    let (middle, upper) = (4 * x.sig, 4 * x.sig + 2);
    let zeros = upper.leading_zeros();
    // Four times each number, rounded to odd, which keeps its order to every even integer.
    let quadruple = |sig: u128| {
        let floor = floor(power.times_aligned(sig, zeros), Binary { sig, ..x }, exp10);
        floor.int | u128::from(floor.sticky)
    };
    // The ends belong to the neighbours if `x` is odd.
    let least = quadruple(middle - 2 + u128::from(closer_below)) + (x.sig & 1);
    let most = quadruple(upper) - (x.sig & 1);
    let middle = quadruple(middle);

    let (below, tens) = (middle >> 2, (most >> 2) / 10);
    let (coefficient, chosen);
    if below >= 10 && 40 * tens >= least {
        (coefficient, chosen) = (tens, 40 * tens);
        exp10 += 1;
    } else {
        let nearest = (middle + 1 + (below & 1)) >> 2;
        coefficient = nearest.max((least + 3) >> 2).min(most >> 2);
        chosen = 4 * coefficient;
    }
    (Decimal::Short { coefficient, exp10 }, chosen != middle)
}

impl Decimal {
    /// The power of ten of the first digit; for zero, that of the last place.
    #[inline(always)]
    pub fn exponent(self) -> i32 {
        match self {
            Self::Short { coefficient, exp10 } => {
                exp10 + (ascii::count(coefficient | 1) - 1) as i32
            }
            Self::Long { exponent, .. } => exponent,
        }
    }
}
