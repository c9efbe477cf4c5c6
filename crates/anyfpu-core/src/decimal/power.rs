//! Estimates of an integer times a power of ten, to 192 bits.

use core::cmp::Ordering;

/// The greatest power of five in a word with a bit to spare, and the length of two of the tables.
const STEP: i32 = 27;
/// The entries on each side of 10^0 in `MEDIUM`, and in `LARGE`.
const MEDIUM_REACH: i32 = STEP / 2;
const LARGE_REACH: i32 = 17;

/// A bound on how far a product falls short, in units of its last bit. Each of two table entries
/// is short by under 2, and each of three multiplications loses under 4. No factor reaches 1, so
/// these add up.
const ERROR: u64 = 16;

/// `floor(exp * log10(2))`, or with `three_quarters`, `floor(log10(0.75 * 2^exp))`.
#[inline(always)]
pub fn log10_of_pow2(exp: i32, three_quarters: bool) -> i32 {
    // The logarithms, times 2^40.
    ((i64::from(exp) * 330_985_980_542 - i64::from(three_quarters) * 137_371_593_660) >> 40) as i32
}

/// The number `limbs * 2^(exp - 192)`, with the lowest limb first.
#[derive(Clone, Copy)]
struct Wide {
    limbs: [u64; 3],
    exp: i32,
}

impl Wide {
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = |i: usize, j: usize| u128::from(self.limbs[i]) * u128::from(other.limbs[j]);
        let (left, right) = (product(2, 1), product(1, 2));
        let low = (product(2, 0) >> 64) + (product(0, 2) >> 64) + (product(1, 1) >> 64);
        let low = low + u128::from(left as u64) + u128::from(right as u64);
        let high = product(2, 2) + (left >> 64) + (right >> 64) + (low >> 64);
        Self {
            limbs: [low as u64, high as u64, (high >> 64) as u64],
            exp: self.exp + other.exp,
        }
    }
}

/// `5^n`.
static FIVES: [u64; STEP as usize + 1] = {
    let mut fives = [1; STEP as usize + 1];
    let mut n = 1;
    while n < fives.len() {
        fives[n] = fives[n - 1] * 5;
        n += 1;
    }
    fives
};
/// `10^(27 n)`.
static MEDIUM: [Wide; 2 * MEDIUM_REACH as usize + 1] = table(1);
/// `10^(729 n)`.
static LARGE: [Wide; 2 * LARGE_REACH as usize + 1] = table(STEP);

/// Powers of ten, `stride * STEP` apart, with 10^0 in the middle. They are truncated from a
/// running product that keeps at least 256 bits.
const fn table<const N: usize>(stride: i32) -> [Wide; N] {
    let one = Wide {
        limbs: [0, 0, 1 << 63],
        exp: 1,
    };
    let mut table = [one; N];
    let mut running = [([0, 0, 0, 0, 1 << 63], 1); 2];
    let mut steps = 1;
    while steps <= stride * (N / 2) as i32 {
        running = [step(running[0], false), step(running[1], true)];
        let [([_, _, below @ ..], below_exp), ([_, _, above @ ..], exp)] = running;
        if steps % stride == 0 {
            let n = (steps / stride) as usize;
            table[N / 2 - n] = Wide {
                limbs: below,
                exp: below_exp,
            };
            table[N / 2 + n] = Wide { limbs: above, exp };
        }
        steps += 1;
    }
    table
}

/// Multiplies or divides `limbs * 2^(exp - 320)` by `10^STEP`, truncates and normalises.
const fn step((mut limbs, mut exp): ([u64; 5], i32), up: bool) -> ([u64; 5], i32) {
    let factor = 5u128.pow(STEP as u32);
    let (mut carry, mut i) = (0, 0);
    while i < 5 {
        if up {
            carry = (carry >> 64) + limbs[i] as u128 * factor;
            limbs[i] = carry as u64;
        } else {
            carry = (carry % factor) << 64 | limbs[4 - i] as u128;
            limbs[4 - i] = (carry / factor) as u64;
        }
        i += 1;
    }
    if up {
        limbs = [limbs[1], limbs[2], limbs[3], limbs[4], (carry >> 64) as u64];
    }
    exp += if up { STEP + 64 } else { -STEP };
    let shift = limbs[4].leading_zeros();
    while i > 0 {
        i -= 1;
        let below = if i == 0 { 0 } else { limbs[i - 1] };
        limbs[i] = limbs[i] << shift | below.unbounded_shr(64 - shift);
    }
    (limbs, exp - shift as i32)
}

/// A power of ten.
#[derive(Clone, Copy)]
pub struct Power {
    estimate: Wide,
    exp10: i32,
}

impl Power {
    /// `10^exp10`, for exponents up to ±12,700.
    #[inline(always)]
    pub fn of_ten(exp10: i32) -> Self {
        const SPAN: u32 = (STEP * STEP) as u32;
        let mut index = (exp10 + MEDIUM_REACH * STEP) as u32;
        let mut large = None;
        if index >= SPAN {
            index = index.wrapping_add(LARGE_REACH as u32 * SPAN);
            large = Some(&LARGE[(index / SPAN) as usize]);
            index %= SPAN;
        }
        let (medium, small) = (index / STEP as u32, index % STEP as u32);
        let five = FIVES[small as usize];
        let zeros = 63 - (five | 1).ilog2();
        let mut estimate = MEDIUM[medium as usize].mul(Wide {
            limbs: [0, 0, five << zeros],
            exp: (small + 64 - zeros) as i32,
        });
        if let Some(large) = large {
            estimate = estimate.mul(*large);
        }
        Self { estimate, exp10 }
    }

    /// This power times `factor`, which is not zero.
    #[inline(always)]
    pub fn times(self, factor: u128) -> Product {
        let zeros = factor.leading_zeros();
        self.times_aligned(factor, zeros)
    }

    /// The same, for a `factor` that has `zeros` leading zeros or at most one more.
    #[inline(always)]
    pub fn times_aligned(self, factor: u128, zeros: u32) -> Product {
        let aligned = factor << zeros;
        let Wide { limbs, exp } = self.estimate.mul(Wide {
            limbs: [0, aligned as u64, (aligned >> 64) as u64],
            exp: 128 - zeros as i32,
        });
        let (low, carry) = limbs[0].overflowing_add(ERROR);
        Product {
            high: (u128::from(limbs[2]) << 64 | u128::from(limbs[1])) + u128::from(carry),
            low,
            exp,
            factor,
            exp10: self.exp10,
        }
    }
}

/// The integer part of a number.
#[derive(Clone, Copy)]
pub struct Floor {
    pub int: u128,
    /// Whether there is a fraction too.
    pub sticky: bool,
}

impl Floor {
    /// The floor of a number that is within one of `int`, and has this `order` to it.
    #[inline(always)]
    pub fn near(int: u128, order: Ordering) -> Self {
        Self {
            int: int - u128::from(order.is_lt()),
            sticky: order.is_ne(),
        }
    }
}

/// `factor * 10^exp10`. It is below `(high + low / 2^64) * 2^(exp - 128)`, by at most [`ERROR`]
/// units of `low`. `high` has at most 3 leading zeros, if `factor` was aligned with none.
#[derive(Clone, Copy)]
pub struct Product {
    high: u128,
    low: u64,
    exp: i32,
    factor: u128,
    exp10: i32,
}

impl Product {
    /// The power of two that would give the product an integer part of about `bits` bits: it has
    /// fewer only if it is all ones.
    #[inline(always)]
    pub fn scale_for(self, bits: u32) -> i32 {
        let zeros = 63 - ((self.high >> 64) as u64 | 1).ilog2();
        (bits + zeros) as i32 - self.exp
    }

    /// The integer part of the product times `2^scale`, which is below 2^124. Declines with an
    /// integer that is too close to call.
    #[inline(always)]
    pub fn floor(self, scale: i32) -> Result<Floor, u128> {
        let shift = (128 - self.exp - scale) as u32;
        let int = self.high.unbounded_shr(shift);
        if self.low > ERROR || self.high.trailing_zeros() < shift {
            Ok(Floor { int, sticky: true })
        } else if is_integer(self.factor, self.exp10, scale) {
            Ok(Floor { int, sticky: false })
        } else {
            Err(int)
        }
    }

    /// The same, if the true factor is between `factor` and the next integer, and over 2^122.
    #[inline]
    pub fn floor_of_more(self, scale: i32) -> Result<Floor, u128> {
        // The factor's last place is at most 2^5 units of `high`.
        let shift = (128 - self.exp - scale) as u32;
        let (least, int) = ((self.high - 1) >> shift, (self.high + 33) >> shift);
        if least == int {
            Ok(Floor { int, sticky: true })
        } else {
            Err(int)
        }
    }
}

/// Whether `factor * 10^exp10 * 2^scale` is an integer.
#[inline]
fn is_integer(factor: u128, exp10: i32, scale: i32) -> bool {
    let fives = exp10.min(0).unsigned_abs();
    factor.trailing_zeros() as i32 + exp10 + scale >= 0
        && match (u64::try_from(factor), FIVES.get(fives as usize)) {
            (Ok(factor), Some(&power)) => factor.is_multiple_of(power),
            _ => 5u128
                .checked_pow(fives)
                .is_some_and(|power| factor.is_multiple_of(power)),
        }
}

#[cfg(test)]
mod tests {
    use testkit::decimal::Decimal;
    use testkit::{Mode, Value};

    use super::*;

    /// `x` plus some `units` of its last bit.
    fn value(x: Wide, units: u64) -> Value {
        let mut oracle = testkit::Oracle::new(Mode::Up);
        let scale = i64::from(x.exp) - 192;
        (0..)
            .zip(x.limbs)
            .fold(Value::new(false, units, scale), |sum, (i, limb)| {
                oracle.add(&sum, &Value::new(false, limb, scale + 64 * i))
            })
    }

    /// The sign of `x - 10^exp10`.
    fn compare(x: Value, exp10: i32) -> Ordering {
        let Value::Finite(x) = x else {
            panic!("{x:?} is no power")
        };
        let (floor, inexact) = Decimal::multiple(&x, exp10.into(), Mode::TowardZero);
        (floor.coefficient, inexact).cmp(&(1u8.into(), false))
    }

    #[test]
    fn tables_are_short_by_under_two_units() {
        for (table, stride) in [(&MEDIUM[..], STEP), (&LARGE[..], STEP * STEP)] {
            for (n, &entry) in (-(table.len() as i32 / 2)..).zip(table) {
                assert!(compare(value(entry, 0), n * stride).is_le());
                assert!(compare(value(entry, 2), n * stride).is_gt());
                // Normalised, and with room to add an error bound.
                assert!((1 << 63..u64::MAX).contains(&entry.limbs[2]));
            }
        }
    }

    #[test]
    fn logarithms_are_exact() {
        // Doubles err by under 10^-11 here, and no logarithm but 0 is that close to an integer.
        for exp in -41_300..=41_300 {
            for (three_quarters, offset) in [(false, 0.0), (true, -0.124_938_736_608_299_95)] {
                let exact = f64::from(exp) * core::f64::consts::LOG10_2 + offset;
                let above = exact - f64::from(log10_of_pow2(exp, three_quarters));
                assert!(exact == 0.0 && above == 0.0 || (1e-9..1.0 - 1e-9).contains(&above));
            }
        }
    }
}
