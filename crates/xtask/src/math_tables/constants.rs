//! The constants of the wide stage, from series that need no other constant.

use anyfpu_math::wide::{CONSTANT_BITS, Constant, Interval, LAST};
use anyhow::{Context, Result};

use super::array;

/// Enough for the greatest exponent, less the 65 bits that a reduction keeps, and ten limbs more.
const TWO_OVER_PI_LIMBS: usize = (16383_usize - 65).div_ceil(64) + 10;

type Long = Interval<{ TWO_OVER_PI_LIMBS + 2 }>;
type Short = Interval<{ LAST + 3 }>;

/// `atan(1/n)` if `sign` is -1, and `atanh(1/n)` if it is 1.
fn inverse<const N: usize>(sign: i64, n: i64) -> Interval<N> {
    Interval::int(sign).series(|k| (2 * k - 1, (2 * k + 1) * n * n)) / Interval::int(n)
}

pub fn generate() -> Result<String> {
    let ln_2: Short = inverse(1, 3).scaled(1);
    let ln_10 = ln_2 * Short::int(3) + inverse(1, 9).scaled(1);
    // Machin's formula.
    let pi: Long = inverse(-1, 5).scaled(4) - inverse(-1, 239).scaled(2);

    let limbs = |limbs: &[u64]| array(limbs.iter().map(|limb| format!("{limb:#018x}")), 4);
    let mut text = String::from("\nuse super::Constant;\n");
    for (name, value) in [("LN_2", ln_2), ("LN_10", ln_10), ("PI", pi.resized())] {
        let digits: Constant = value.truncated(CONSTANT_BITS).context(name)?;
        text += &format!("\npub const {name}: Constant = {};\n", limbs(&digits));
    }
    let digits: [u64; TWO_OVER_PI_LIMBS] = (Long::int(2) / pi)
        .truncated(64 * TWO_OVER_PI_LIMBS as i32)
        .context("2/π")?;
    text += &format!(
        "\n/// The bits of 2/π after the point, least significant limb first.\n\
         pub static TWO_OVER_PI: [u64; {TWO_OVER_PI_LIMBS}] = {};\n",
        limbs(&digits)
    );
    Ok(text)
}
