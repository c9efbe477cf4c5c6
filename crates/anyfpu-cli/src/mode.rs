//! The names of the rounding modes, for every command.

use anyfpu::Rounding;

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// To nearest, ties to even
    Nearest,
    /// Toward plus infinity
    Up,
    /// Toward minus infinity
    Down,
    /// Toward zero
    Zero,
    /// To nearest, ties away from zero
    Away,
    /// To the neighbour whose last bit is set
    Odd,
}

impl From<Mode> for Rounding {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Nearest => Self::NearestEven,
            Mode::Up => Self::TowardPositive,
            Mode::Down => Self::TowardNegative,
            Mode::Zero => Self::TowardZero,
            Mode::Away => Self::NearestAway,
            Mode::Odd => Self::Odd,
        }
    }
}
