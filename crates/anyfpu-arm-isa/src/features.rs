//! The parts of the instruction set that a CPU may have or lack.

/// A set of parts of the instruction set: what an instruction needs, or what a CPU has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(u32);

macro_rules! features {
    ($($name:ident: $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }

        impl Features {
            $(#[doc = concat!("Needs ", $text, ".")]
            pub const $name: Self = Self(1 << Position::$name as u32);)*

            const DESCRIPTIONS: &[&str] = &[$($text),*];
        }
    };
}

// The first missing one is reported, so the instruction sets come first and then the newest.
features! {
    ARM: "ARM state",
    THUMB: "Thumb state (ARMv4T)",
    M_PROFILE: "an M-profile CPU",
    CRC: "the CRC extension of ARMv8",
    V8: "ARMv8",
    ARM_DIVIDE: "hardware divide in ARM state",
    THUMB_DIVIDE: "hardware divide in Thumb state",
    MULTIPROCESSING: "the multiprocessing extension of ARMv7",
    V7: "ARMv7",
    NARROW_EXCLUSIVES: "ARMv7 or ARMv8-M",
    BARRIERS: "ARMv7 or ARMv6-M",
    V6T2: "ARMv6T2 or ARMv7",
    THUMB2: "Thumb-2 (ARMv6T2 or ARMv7)",
    THUMB_DSP: "the DSP extension (ARMv7E-M)",
    BASELINE: "Thumb-2 (ARMv6T2 or ARMv7), or ARMv8-M",
    THUMB_SYSTEM: "Thumb-2 (ARMv6T2 or ARMv7), or ARMv6-M",
    V6K: "ARMv6K",
    V6: "ARMv6",
    V5TEJ: "ARMv5TEJ",
    V5TE: "ARMv5TE",
    V5T: "ARMv5T",
    V4T: "ARMv4T",
    V4: "ARMv4",
    V3M: "ARMv3M",
}

impl Features {
    /// Nothing.
    pub const NONE: Self = Self(0);

    /// All that is in either set.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// What is in this set and not in `other`.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Each member, as a phrase that can follow "needs".
    pub fn descriptions(self) -> impl Iterator<Item = &'static str> {
        let all = Self::DESCRIPTIONS.iter().zip(0..);
        all.filter_map(move |(&text, position)| (self.0 >> position & 1 != 0).then_some(text))
    }
}

/// The union of the [`Features`] named.
macro_rules! set {
    ($($name:ident)*) => { $crate::Features::NONE$(.and($crate::Features::$name))* };
}
pub(crate) use set;
