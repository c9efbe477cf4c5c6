//! Who finishes what the chip leaves to software.

use core::fmt::{self, Display, Formatter};
use core::str::FromStr;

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

impl Display for Model {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The error for a name that is no [`Model`]'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownModel;

impl Display for UnknownModel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("the 88100 models are 88100, 88100-mach and 88100-bare")
    }
}

impl core::error::Error for UnknownModel {}

impl FromStr for Model {
    type Err = UnknownModel;

    fn from_str(name: &str) -> Result<Self, UnknownModel> {
        let mut models = Self::ALL.into_iter();
        models
            .find(|model| model.name() == name)
            .ok_or(UnknownModel)
    }
}
