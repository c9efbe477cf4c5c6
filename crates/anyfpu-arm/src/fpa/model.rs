//! The systems that run this instruction set.

use core::fmt::{self, Display, Formatter};
use core::str::FromStr;

/// Whose results to give. The two differ in rounding, NaNs, flags and stored formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Model {
    /// The FPA11 chip with ARM's support code, by the rules of FPEmulator 4.19.
    #[default]
    Fpa11,
    /// Linux's emulator, as in kernel 6.1 with extended precision built in, quirks included.
    Nwfpe,
}

impl Model {
    /// Both models.
    pub const ALL: [Self; 2] = [Self::Fpa11, Self::Nwfpe];

    /// `fpa11` or `nwfpe`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Fpa11 => "fpa11",
            Self::Nwfpe => "nwfpe",
        }
    }

    /// Whether an instruction that traps has written its default result, so that the program
    /// resumes after it. Otherwise it has written nothing.
    pub const fn completes_trapped_instructions(self) -> bool {
        matches!(self, Self::Nwfpe)
    }

    /// The top byte of the FPSR.
    pub const fn system_id(self) -> u8 {
        match self {
            Self::Fpa11 => 0x81,
            Self::Nwfpe => 0x01,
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
        f.write_str("the FPA models are fpa11 and nwfpe")
    }
}

impl core::error::Error for UnknownModel {}

impl FromStr for Model {
    type Err = UnknownModel;

    fn from_str(name: &str) -> Result<Self, UnknownModel> {
        Self::ALL
            .into_iter()
            .find(|model| model.name() == name)
            .ok_or(UnknownModel)
    }
}
