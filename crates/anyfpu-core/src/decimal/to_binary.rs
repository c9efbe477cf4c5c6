//! From decimal digits to the leading bits of their value.

use super::ascii::{self, U128_DIGITS};
use super::expansion::Binary;
use super::power::{Floor, Power};
use crate::value::Finite;

/// Beyond 10 to this power, or its reciprocal, every format overflows or underflows even when a
/// trap wraps the exponent.
const MAX_EXPONENT: i64 = 12_400;
/// The binary exponent at which such numbers are held.
pub const FAR_EXP: i32 = 1 << 24;

/// A magnitude for the rounder: its leading bits, at the top of `sig`, and a sticky bit after them.
/// Zero has a zero `sig`.
#[derive(Clone, Copy)]
pub struct Magnitude {
    pub sig: u128,
    pub exp: i32,
}

impl Magnitude {
    const ZERO: Self = Self { sig: 0, exp: 0 };

    /// `floor / 2^scale`, where `floor` is not zero and below 2^127.
    #[inline(always)]
    pub fn new(floor: Floor, scale: i32) -> Self {
        let sig = floor.int << 1 | u128::from(floor.sticky);
        let zeros = sig.leading_zeros();
        Self {
            sig: sig.wrapping_shl(zeros),
            exp: 126 - zeros as i32 - scale,
        }
    }

    /// The stand-in for a number whose first digit has the weight `10^exponent`, if that is far.
    #[inline(always)]
    fn far(exponent: i64) -> Option<Self> {
        (exponent.unsigned_abs() > MAX_EXPONENT as u64).then_some(Self {
            sig: u128::MAX / 3 * 2,
            exp: FAR_EXP * exponent.signum() as i32,
        })
    }

    #[inline(always)]
    pub fn with_sign(self, sign: bool) -> Option<Finite<u128>> {
        let Self { sig, exp } = self;
        (sig != 0).then_some(Finite { sign, exp, sig })
    }
}

/// `coefficient * 10^exp10`, good for rounding to `precision` bits.
#[inline(always)]
pub fn scaled(coefficient: u128, exp10: i64, precision: u32) -> Magnitude {
    if coefficient == 0 {
        return Magnitude::ZERO;
    }
    if exp10.unsigned_abs() >= MAX_EXPONENT as u64 - 40
        && let Some(far) =
            Magnitude::far(exp10.saturating_add(ascii::count(coefficient) as i64 - 1))
    {
        return far;
    }
    let product = Power::of_ten(exp10 as i32).times(coefficient);
    let scale = product.scale_for(precision + 2);
    let floor = product.floor(scale).unwrap_or_else(|sig| {
        let order = Binary { sig, exp: -scale }.compare_scaled(coefficient, exp10 as i32);
        Floor::near(sig, order.reverse())
    });
    Magnitude::new(floor, scale)
}

/// The same for any number of ASCII `digits`, which may have a point among them. It is ignored:
/// the last digit has the weight `10^exp10`.
#[inline(never)]
pub fn long(digits: &[u8], exp10: i64, precision: u32) -> Magnitude {
    let Some(first) = digits.iter().position(|&digit| digit > b'0') else {
        return Magnitude::ZERO;
    };
    let digits = &digits[first..];
    let mut head = 0;
    let window = &digits[..digits.len().min(U128_DIGITS + 1)];
    let mut end = ascii::read_run(&window[..window.len().min(U128_DIGITS)], 0, &mut head);
    let mut taken = end;
    if end < U128_DIGITS && end < window.len() {
        end = ascii::read_run(window, end + 1, &mut head);
        taken = end - 1;
    }
    let tail = &digits[end..];
    let exp10 = exp10.saturating_add((tail.len() - usize::from(tail.contains(&b'.'))) as i64);
    if ascii::trim_end(tail).is_empty() {
        return scaled(head, exp10, precision);
    }

    let exponent = exp10.saturating_add(taken as i64 - 1);
    if let Some(far) = Magnitude::far(exponent) {
        return far;
    }
    let product = Power::of_ten(exp10 as i32).times(head);
    let scale = product.scale_for(precision + 2);
    let floor = product.floor_of_more(scale).unwrap_or_else(|sig| {
        let order = Binary { sig, exp: -scale }.compare(digits, exponent as i32);
        Floor::near(sig, order.reverse())
    });
    Magnitude::new(floor, scale)
}
