//! Turning a close estimate of a result into one that rounds correctly.

use core::hint::cold_path;

/// A significand that rounds, to `precision` bits or fewer, as the exact one does.
///
/// `estimate` has its point after bit 127, and is less than `2^error_log` from the exact value.
/// Away from the multiples of half a last place, it serves as it is. Near one, `residue` is given
/// the count of those halves, and returns a number with the sign of the exact value's excess.
#[inline(always)]
pub fn settle(
    estimate: u128,
    error_log: u32,
    precision: u32,
    residue: impl FnOnce(u128) -> u128,
) -> u128 {
    let half_place_log = 127 - precision;
    let phase = (estimate >> error_log) as u32;
    if phase.wrapping_add(1) % (1 << (half_place_log - error_log)) > 1 {
        return estimate | 1;
    }
    cold_path();
    let halves = (estimate + (1 << error_log)) >> half_place_log;
    (halves << half_place_log).wrapping_add_signed(residue(halves).cast_signed().signum())
}

/// A significand on which to try an estimate. Errors peak at the ends and the middles of a table's
/// intervals and where truncation drops only ones, so it is two patterns end to end.
#[cfg(test)]
pub fn significand(rng: &mut testkit::Rng, precision: u32) -> u128 {
    let head = rng.pick(&[9, 10, 64, precision]).min(precision);
    let [high, low] = [head, precision - head].map(|bits| testkit::operands::pattern(rng, bits));
    1 << 127 | (high << (precision - head) | low) << (128 - precision)
}
