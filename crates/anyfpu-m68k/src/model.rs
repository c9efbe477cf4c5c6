//! The chips that run this instruction set.

/// Whose results to give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Model {
    /// The MC68881.
    #[default]
    M68881,
    /// The MC68882. Its results are the 68881's; its frames, traps and timing are not.
    M68882,
    /// The MC68040 with Motorola's software package (FPSP), which supplies what the chip lacks.
    M68040,
}

impl Model {
    /// Every model.
    pub const ALL: [Self; 3] = [Self::M68881, Self::M68882, Self::M68040];

    /// `68881`, `68882` or `68040`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::M68881 => "68881",
            Self::M68882 => "68882",
            Self::M68040 => "68040",
        }
    }

    /// Whether an exception stays pending after its trap is taken, until the handler's FSAVE.
    pub const fn keeps_taken_traps(self) -> bool {
        !matches!(self, Self::M68881)
    }

    /// Whether this is a chip of its own, with the whole instruction set in microcode.
    #[inline(always)]
    pub(crate) const fn is_coprocessor(self) -> bool {
        !matches!(self, Self::M68040)
    }
}

anyfpu_core::model_names!("Motorola");
