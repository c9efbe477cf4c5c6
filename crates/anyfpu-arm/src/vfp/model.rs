//! The units, and what each has.

use core::fmt::{self, Display, Formatter};

/// A VFP unit, by GCC's `-mfpu` name. Where the architecture leaves a choice, each follows one chip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Model {
    /// VFPv2, as the ARM1176's VFP11 with its support code: short vectors, traps, and flushing to
    /// plus zero.
    Vfpv2,
    /// VFPv3 with 16 double registers, as in the Cortex-R5F. It is Debian armhf's baseline.
    Vfpv3D16,
    /// VFPv3 with 32 double registers and short vectors, as in the Cortex-A8.
    Vfpv3,
    /// VFPv4 with 16 double registers, as in a Cortex-A7 without NEON.
    Vfpv4D16,
    /// VFPv4 with 32 double registers, as in the Cortex-A7.
    #[default]
    Vfpv4,
    /// The Cortex-M4's single-precision unit.
    Fpv4SpD16,
    /// The Cortex-M7's double-precision unit.
    Fpv5D16,
    /// VFPv3 with half precision and 16 double registers, as in a Cortex-A9 without NEON.
    Vfpv3D16Fp16,
    /// VFPv3 with half precision and 32 double registers, as in the Cortex-A9.
    Vfpv3Fp16,
    /// The Cortex-M33's single-precision unit.
    Fpv5SpD16,
    /// ARMv8's unit in 32-bit state, as in the Cortex-A53.
    FpArmv8,
}

/// Something that only some units have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Feature {
    /// ARMv8's additions: VSEL, VMAXNM, VMINNM, VRINT, VCVT with its own rounding, and conversion
    /// between half and double.
    Fpv5,
    /// Fused multiply-add.
    Vfpv4,
    /// Conversion to and from half precision.
    HalfPrecision,
    /// Floating-point immediates and fixed-point conversion.
    Vfpv3,
    /// Arithmetic on doubles. Every unit can load and store them.
    DoublePrecision,
    /// The registers D16 to D31.
    D32,
    /// The FPSCR's LEN and STRIDE make an operation repeat.
    ShortVectors,
    /// The FPSCR's trap enables.
    Traps,
    /// VMRS and VMSR reach FPSID, FPEXC and the MVFRs. M-profile units have only the FPSCR there.
    SystemRegisters,
}

impl Feature {
    /// Every feature. Of several that an instruction lacks, the first is named.
    pub const ALL: [Self; 9] = [
        Self::Fpv5,
        Self::Vfpv4,
        Self::HalfPrecision,
        Self::Vfpv3,
        Self::DoublePrecision,
        Self::D32,
        Self::ShortVectors,
        Self::Traps,
        Self::SystemRegisters,
    ];

    /// This feature in a set, if `condition` holds.
    #[inline(always)]
    pub(super) const fn when(self, condition: bool) -> u16 {
        (condition as u16) << self as u16
    }

    /// What [`Undefined::Needs`](super::Undefined::Needs) says.
    pub(super) const fn complaint(self) -> &'static str {
        match self {
            Self::Fpv5 => "needs FPv5",
            Self::Vfpv4 => "needs VFPv4",
            Self::HalfPrecision => "needs half precision",
            Self::Vfpv3 => "needs VFPv3",
            Self::DoublePrecision => "needs double precision",
            Self::D32 => "needs D16-D31",
            Self::ShortVectors => "needs short vectors",
            Self::Traps => "needs traps",
            Self::SystemRegisters => "needs the system registers of an A-profile or R-profile unit",
        }
    }
}

impl Display for Feature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(self.complaint().trim_start_matches("needs "))
    }
}

/// The read-only registers that identify a unit. None of them announces NEON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// FPSID. Zero for the M profile, which has none.
    pub fpsid: u32,
    /// MVFR0, MVFR1 and MVFR2. An M-profile CPU maps them from `0xe000ef40`.
    pub mvfr: [u32; 3],
}

struct Description {
    name: &'static str,
    features: u16,
    identity: Identity,
}

macro_rules! descriptions {
    ($($name:literal $fpsid:literal $mvfr:tt $($feature:ident)*;)*) => {
        [$(Description {
            name: $name,
            features: 0 $(| Feature::$feature.when(true))*,
            identity: Identity { fpsid: $fpsid, mvfr: $mvfr },
        },)*]
    };
}

// The identities are those of a late revision of each chip, less the NEON fields of MVFR1 and MVFR2.
const DESCRIPTIONS: [Description; Model::ALL.len()] = descriptions! {
    "vfpv2"          0x4101_20b5 [0x1111_1111, 0x0000_0000, 0x00] SystemRegisters DoublePrecision ShortVectors Traps;
    "vfpv3-d16"      0x4102_3153 [0x1011_0221, 0x0000_0011, 0x00] SystemRegisters DoublePrecision Vfpv3;
    "vfpv3"          0x4103_30c3 [0x1111_0222, 0x0000_0011, 0x00] SystemRegisters DoublePrecision Vfpv3 D32 ShortVectors;
    "vfpv4-d16"      0x4102_3075 [0x1011_0221, 0x1100_0011, 0x00] SystemRegisters DoublePrecision Vfpv3 HalfPrecision Vfpv4;
    "vfpv4"          0x4102_3075 [0x1011_0222, 0x1100_0011, 0x00] SystemRegisters DoublePrecision Vfpv3 HalfPrecision Vfpv4 D32;
    "fpv4-sp-d16"    0x0000_0000 [0x1011_0021, 0x1100_0011, 0x00] Vfpv3 HalfPrecision Vfpv4;
    "fpv5-d16"       0x0000_0000 [0x1011_0221, 0x1200_0011, 0x40] DoublePrecision Vfpv3 HalfPrecision Vfpv4 Fpv5;
    "vfpv3-d16-fp16" 0x4103_3094 [0x1011_0221, 0x0100_0011, 0x00] SystemRegisters DoublePrecision Vfpv3 HalfPrecision;
    "vfpv3-fp16"     0x4103_3094 [0x1011_0222, 0x0100_0011, 0x00] SystemRegisters DoublePrecision Vfpv3 HalfPrecision D32;
    "fpv5-sp-d16"    0x0000_0000 [0x1011_0021, 0x1100_0011, 0x40] Vfpv3 HalfPrecision Vfpv4 Fpv5;
    "fp-armv8"       0x4103_4034 [0x1011_0222, 0x1200_0011, 0x40] SystemRegisters DoublePrecision Vfpv3 HalfPrecision Vfpv4 Fpv5 D32;
};

impl Model {
    /// Every model. Save states hold a place in this list, so it only grows at its end.
    pub const ALL: [Self; 11] = [
        Self::Vfpv2,
        Self::Vfpv3D16,
        Self::Vfpv3,
        Self::Vfpv4D16,
        Self::Vfpv4,
        Self::Fpv4SpD16,
        Self::Fpv5D16,
        Self::Vfpv3D16Fp16,
        Self::Vfpv3Fp16,
        Self::Fpv5SpD16,
        Self::FpArmv8,
    ];

    /// GCC's name, such as `vfpv3-d16`.
    pub const fn name(self) -> &'static str {
        DESCRIPTIONS[self as usize].name
    }

    /// Whether the unit has `feature`.
    #[inline]
    pub const fn has(self, feature: Feature) -> bool {
        self.features() & feature.when(true) != 0
    }

    /// The ID registers.
    pub const fn identity(self) -> Identity {
        DESCRIPTIONS[self as usize].identity
    }

    /// Whether flush-to-zero mode gives plus zero whatever the sign, as the VFP9 and VFP11 do.
    pub const fn flushes_to_plus_zero(self) -> bool {
        !self.has(Feature::Vfpv3)
    }

    #[inline(always)]
    pub(super) const fn features(self) -> u16 {
        DESCRIPTIONS[self as usize].features
    }
}

anyfpu_core::model_names!("VFP");
