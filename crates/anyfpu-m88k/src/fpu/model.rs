//! Who finishes what the chip leaves to software.

/// The chip completes only operations on normal numbers and zeros whose result is one too. A model
/// says what becomes of the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Model {
    /// They are completed as IEEE 754 requires, and so is `div` of a negative number.
    #[default]
    Ieee,
    /// They are completed by the rules of Mach's handler, which takes a denormal operand as zero.
    Mach,
    /// They take the chip's vectors, with its registers filled in for the guest's own handler.
    Bare,
}

impl Model {
    /// Every model.
    pub const ALL: [Self; 3] = [Self::Ieee, Self::Mach, Self::Bare];

    /// `88100`, `88100-mach` or `88100-bare`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Ieee => "88100",
            Self::Mach => "88100-mach",
            Self::Bare => "88100-bare",
        }
    }
}

anyfpu_core::model_names!("88100");
