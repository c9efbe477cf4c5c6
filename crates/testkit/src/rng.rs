//! A small seeded generator, so that every failure can be replayed.

use core::ops::RangeInclusive;

/// Steele, Lea and Flood's SplitMix64. The stream depends on the seed alone, on every host.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// Starts the stream that `seed` names.
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 uniform bits.
    pub fn u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// 32 uniform bits.
    pub fn u32(&mut self) -> u32 {
        (self.u64() >> 32) as u32
    }

    /// `count` uniform bits, from none to 128.
    pub fn bits(&mut self, count: u32) -> u128 {
        let all = u128::from(self.u64()) << 64 | u128::from(self.u64());
        all.checked_shr(128 - count).unwrap_or(0)
    }

    /// A number under `bound`, uniform to within `bound / 2^64`.
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.u64()) * u128::from(bound)) >> 64) as u64
    }

    /// A number in `range`, which must not be empty.
    pub fn range(&mut self, range: RangeInclusive<i32>) -> i32 {
        assert!(!range.is_empty());
        let span = u64::from(range.end().abs_diff(*range.start())) + 1;
        range.start().wrapping_add_unsigned(self.below(span) as u32)
    }

    /// True once in `n` calls, on average.
    pub fn one_in(&mut self, n: u64) -> bool {
        self.below(n) == 0
    }

    /// A fair coin.
    pub fn bool(&mut self) -> bool {
        self.one_in(2)
    }

    /// One of `items`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }
}
