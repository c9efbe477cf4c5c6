//! The control registers and their bits.

use anyfpu_core::Flags;

/// The numbers of the control registers. Only the last two are open to user mode.
pub mod fcr {
    /// The cause of the latest vector: see [`fpecr`](super::fpecr).
    pub const FPECR: u32 = 0;
    /// The high word of a precise exception's first source.
    pub const FPHS1: u32 = 1;
    /// Its low word.
    pub const FPLS1: u32 = 2;
    /// The high word of the second source.
    pub const FPHS2: u32 = 3;
    /// Its low word, or an integer.
    pub const FPLS2: u32 = 4;
    /// A precise exception's operation and sizes in bits 15 to 5, and its destination below.
    pub const FPPT: u32 = 5;
    /// An imprecise exception's sign, rounding, and the top of its significand.
    pub const FPRH: u32 = 6;
    /// The rest of that significand.
    pub const FPRL: u32 = 7;
    /// Its exponent, operation, size, enables and destination.
    pub const FPIT: u32 = 8;
    /// The status register: see [`fpsr`](super::fpsr).
    pub const FPSR: u32 = 62;
    /// The control register: see [`fpcr`](super::fpcr).
    pub const FPCR: u32 = 63;
}

/// The bits of the exception cause register.
pub mod fpecr {
    /// An inexact result, with that exception enabled.
    pub const FINX: u32 = 1;
    /// A result too large for a normal number.
    pub const FOVF: u32 = 1 << 1;
    /// A result too small for one.
    pub const FUNF: u32 = 1 << 2;
    /// A division by zero.
    pub const FDVZ: u32 = 1 << 3;
    /// A reserved operand: a NaN, an infinity or a denormal.
    pub const FROP: u32 = 1 << 4;
    /// A privileged control register, in user mode.
    pub const FPRV: u32 = 1 << 5;
    /// An unimplemented instruction, r0 as destination, or a disabled FPU.
    pub const FUNIMP: u32 = 1 << 6;
    /// A conversion to an integer from 2^30 or more in magnitude.
    pub const FIOV: u32 = 1 << 7;
    /// All of them.
    pub const CAUSES: u32 = 0xFF;
}

/// The bits of the status register.
pub mod fpsr {
    /// The sticky flags: see [`Exception::flag`](super::Exception::flag).
    pub const FLAGS: u32 = 0x1F;
    /// The enables are in the FPCR, where their flags are here.
    pub(super) const TRAPS_SHIFT: u32 = 0;
}

/// The bits of the control register.
pub mod fpcr {
    use anyfpu_core::Rounding;

    /// The enables: see [`Exception::trap_enable`](super::Exception::trap_enable).
    pub const TRAPS: u32 = super::fpsr::FLAGS;
    /// The lower bit of the rounding mode.
    pub const ROUNDING_SHIFT: u32 = 14;
    /// The rounding mode, an index into [`MODES`].
    pub const ROUNDING: u32 = 3 << ROUNDING_SHIFT;
    /// The rounding modes.
    pub const MODES: [Rounding; 4] = [
        Rounding::NearestEven,
        Rounding::TowardZero,
        Rounding::TowardNegative,
        Rounding::TowardPositive,
    ];
}

/// The bits that `fcmp` writes. The last four place rS1 against the range from zero to rS2, and
/// are clear if rS2 is negative.
pub mod fcmp {
    /// Not comparable.
    pub const NC: u32 = 1;
    /// Comparable.
    pub const CP: u32 = 1 << 1;
    /// Equal.
    pub const EQ: u32 = 1 << 2;
    /// Not equal.
    pub const NE: u32 = 1 << 3;
    /// Greater.
    pub const GT: u32 = 1 << 4;
    /// Less or equal.
    pub const LE: u32 = 1 << 5;
    /// Less.
    pub const LT: u32 = 1 << 6;
    /// Greater or equal.
    pub const GE: u32 = 1 << 7;
    /// Outside.
    pub const OU: u32 = 1 << 8;
    /// Inside, or on an end.
    pub const IB: u32 = 1 << 9;
    /// Strictly inside.
    pub const IN: u32 = 1 << 10;
    /// Outside, or on an end.
    pub const OB: u32 = 1 << 11;
}

anyfpu_core::exceptions! {
    /// One of IEEE 754's exceptions. Each value is the number of its flag in the FPSR.
    fpsr;
    Invalid = 4, "invalid", "Invalid operation.";
    DivideByZero = 3, "divide-by-zero", "Division by zero.";
    Overflow = 1, "overflow", "Overflow.";
    Underflow = 2, "underflow", "Underflow.";
    Inexact = 0, "inexact", "Inexact result.";
}

/// The core's flags, by the number of the FPSR's.
const CORE_FLAGS: [Flags; 5] = [
    Flags::INEXACT,
    Flags::OVERFLOW,
    Flags::UNDERFLOW,
    Flags::DIVIDE_BY_ZERO,
    Flags::INVALID,
];

impl From<Flags> for Exceptions {
    fn from(flags: Flags) -> Self {
        let highest_first = CORE_FLAGS.iter().rev();
        Self::from_bits(
            highest_first.fold(0, |bits, &flag| bits << 1 | u32::from(flags.contains(flag))),
        )
    }
}

impl From<Exceptions> for Flags {
    fn from(exceptions: Exceptions) -> Self {
        exceptions
            .iter()
            .map(|exception| CORE_FLAGS[exception as usize])
            .collect()
    }
}
