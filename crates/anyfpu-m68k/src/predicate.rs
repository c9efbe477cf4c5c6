//! The conditions of FBcc, FScc, FDBcc and FTRAPcc.

use crate::Model;
use crate::status::codes::{N, NAN, Z};

/// One of the 32 conditions.
///
/// Bits 0 to 3 select equal, greater, less and unordered, and it holds if any of those does. Bit 4
/// makes unordered an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate(u8);

macro_rules! names {
    ($($name:literal)*) => {
        const NAMES: [&str; 32] = [$($name),*];
        /// By predicate, then for FBcc, FScc, FDBcc and FTRAPcc.
        pub(crate) const MNEMONICS: [[&str; 4]; 32] = [$([
            concat!("fb", $name), concat!("fs", $name), concat!("fdb", $name), concat!("ftrap", $name),
        ]),*];
    };
}

names! {
    "f" "eq" "ogt" "oge" "olt" "ole" "ogl" "or" "un" "ueq" "ugt" "uge" "ult" "ule" "ne" "t"
    "sf" "seq" "gt" "ge" "lt" "le" "gl" "gle" "ngle" "ngl" "nle" "nlt" "nge" "ngt" "sne" "st"
}

impl Predicate {
    /// The predicate in the low five bits.
    #[inline(always)]
    pub const fn new(bits: u8) -> Self {
        Self(bits % 32)
    }

    /// Its five bits.
    #[inline(always)]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// What stands for `cc` in a mnemonic.
    pub const fn name(self) -> &'static str {
        NAMES[self.0 as usize]
    }

    /// Whether it raises BSUN if the NAN code is set.
    #[inline(always)]
    pub const fn signals(self) -> bool {
        self.0 & 0x10 != 0
    }

    /// Whether it holds, if the NAN code is clear.
    #[inline(always)]
    pub(crate) const fn holds_ordered(self, codes: u8) -> bool {
        // Indexed by N and Z: greater, equal, less, equal.
        let outcome = 0x1412_u32 >> (codes & (N | Z));
        outcome as u8 & self.0 & 7 != 0
    }

    #[inline]
    pub(crate) const fn holds(self, codes: u8, model: Model) -> bool {
        if codes & NAN == 0 {
            return self.holds_ordered(codes);
        }
        // Only a write to the FPSR sets Z with NAN.
        match self.0 % 16 {
            _ if codes & Z == 0 => self.0 & 8 != 0,
            7 | 14 if !model.is_coprocessor() => false,
            outcomes => outcomes & 9 != 0,
        }
    }
}
