//! Fields of instruction words.

/// A run of bits in an instruction word.
#[derive(Clone, Copy)]
pub struct Field {
    low: u32,
    width: u32,
}

impl Field {
    pub const fn new(high: u32, low: u32) -> Self {
        Self {
            low,
            width: high - low + 1,
        }
    }

    pub const fn mask(self) -> u32 {
        ((1 << self.width) - 1) << self.low
    }

    #[inline(always)]
    pub const fn of(self, word: u32) -> u32 {
        (word & self.mask()) >> self.low
    }

    #[inline(always)]
    pub const fn is_set(self, word: u32) -> bool {
        word & self.mask() != 0
    }
}

/// The condition of any ARM instruction.
pub const CONDITION: Field = Field::new(31, 28);
