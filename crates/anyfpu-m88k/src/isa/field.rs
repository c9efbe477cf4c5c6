//! Operands, and the bits that hold them.

use core::ops::RangeInclusive;

/// The names of the masks of `bcnd` and `tcnd`.
pub const CONDITIONS: [(&str, i32); 6] = [
    ("gt0", 1),
    ("eq0", 2),
    ("ge0", 3),
    ("lt0", 12),
    ("ne0", 13),
    ("le0", 14),
];

/// The names of the bits that `cmp` and `fcmp` write. From bit 8 on, the two differ.
pub const COMPARISON_BITS: [(&str, i32); 16] = [
    ("nc", 0),
    ("cp", 1),
    ("eq", 2),
    ("ne", 3),
    ("gt", 4),
    ("le", 5),
    ("lt", 6),
    ("ge", 7),
    ("hi", 8),
    ("ls", 9),
    ("lo", 10),
    ("hs", 11),
    ("ou", 8),
    ("ib", 9),
    ("in", 10),
    ("ob", 11),
];

/// One operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Field {
    /// The destination register, or a store's source.
    D,
    /// The first source register.
    S1,
    /// The second source register.
    S2,
    /// rS2 in brackets: it is multiplied by the size of the access.
    Index,
    /// A source register that is named in both S1 and S2.
    Source,
    /// Sixteen bits, always zero-extended.
    Immediate,
    /// The width of a bit field. Zero stands for 32.
    Width,
    /// The offset of a bit field, in angle brackets.
    Offset,
    /// The number of a bit to test.
    Bit,
    /// The mask of `bcnd` or `tcnd`.
    Condition,
    /// The number of a trap's vector.
    Vector,
    /// The signed distance of a conditional branch, in words.
    Near,
    /// The signed distance of `br` or `bsr`, in words.
    Far,
    /// One of the CPU's control registers.
    Control,
    /// One of the FPU's.
    FloatControl,
}

impl Field {
    /// Its lowest bit, and how many bits it has.
    #[inline(always)]
    const fn place(self) -> (u32, u32) {
        match self {
            Self::D | Self::Bit | Self::Condition => (21, 5),
            Self::S1 | Self::Source => (16, 5),
            Self::S2 | Self::Index | Self::Offset => (0, 5),
            Self::Immediate | Self::Near => (0, 16),
            Self::Width => (5, 5),
            Self::Vector => (0, 9),
            Self::Far => (0, 26),
            Self::Control | Self::FloatControl => (5, 6),
        }
    }

    /// Whether it is the distance of a branch. Only those are signed.
    #[inline(always)]
    pub const fn is_displacement(self) -> bool {
        matches!(self, Self::Near | Self::Far)
    }

    /// Whether it names a general register.
    pub const fn is_register(self) -> bool {
        matches!(
            self,
            Self::D | Self::S1 | Self::S2 | Self::Index | Self::Source
        )
    }

    /// The values that it can hold.
    #[inline]
    pub const fn range(self) -> RangeInclusive<i32> {
        let count = 1 << self.place().1;
        match self.is_displacement() {
            true => -count / 2..=count / 2 - 1,
            false => 0..=count - 1,
        }
    }

    /// The bits that hold it.
    #[inline(always)]
    pub const fn mask(self) -> u32 {
        self.encode(-1)
    }

    /// `value` in its place. Bits beyond the [`range`](Self::range) are dropped.
    #[inline(always)]
    pub const fn encode(self, value: i32) -> u32 {
        let (low, bits) = self.place();
        let value = value as u32 & ((1 << bits) - 1);
        value << low
            | if matches!(self, Self::Source) {
                value
            } else {
                0
            }
    }

    /// Its value in `word`.
    #[inline(always)]
    pub const fn decode(self, word: u32) -> i32 {
        let (low, bits) = self.place();
        let top_aligned = word << (32 - low - bits);
        match self.is_displacement() {
            true => top_aligned as i32 >> (32 - bits),
            false => (top_aligned >> (32 - bits)) as i32,
        }
    }

    /// `word` with this field changed to `value`.
    #[inline(always)]
    pub const fn replace(self, word: u32, value: i32) -> u32 {
        word & !self.mask() | self.encode(value)
    }
}
