//! ARM's architectures and CPUs, by the names that GCC's `-march` and `-mcpu` take.

use crate::Features;
use crate::features::set;

/// What kind of system an architecture is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Cortex-A, and all that came before the Cortex families.
    Application,
    /// Cortex-R.
    RealTime,
    /// Cortex-M.
    Microcontroller,
}

/// A version of the architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Architecture {
    /// As `-march` takes it.
    pub name: &'static str,
    /// 3 to 8.
    pub version: u8,
    /// Its profile.
    pub profile: Profile,
    /// What all its CPUs have.
    pub features: Features,
}

macro_rules! architectures {
    ($($constant:ident: $name:literal, $version:literal, $profile:ident, $($base:ident +)? [$($feature:ident)*];)*) => {
        impl Architecture {
            $(#[doc = concat!("`", $name, "`")]
            pub const $constant: Self = Self {
                name: $name,
                version: $version,
                profile: Profile::$profile,
                features: set!($($feature)*)$(.and(Self::$base.features))?,
            };)*

            /// Every architecture. None has all the features of a later one.
            pub const ALL: &[Self] = &[$(Self::$constant),*];
        }
    };
}

architectures! {
    V3: "armv3", 3, Application, [ARM];
    V3M: "armv3m", 3, Application, V3 + [V3M];
    V4: "armv4", 4, Application, V3M + [V4];
    V4T: "armv4t", 4, Application, V4 + [V4T THUMB];
    V5T: "armv5t", 5, Application, V4T + [V5T];
    V5TE: "armv5te", 5, Application, V5T + [V5TE];
    V5TEJ: "armv5tej", 5, Application, V5TE + [V5TEJ];
    V6_M: "armv6-m", 6, Microcontroller, [THUMB M_PROFILE V5T V6 THUMB_SYSTEM BARRIERS];
    V6: "armv6", 6, Application, V5TEJ + [V6];
    V6K: "armv6k", 6, Application, V6 + [V6K];
    V6T2: "armv6t2", 6, Application, V6 + [V6T2 THUMB2 THUMB_DSP THUMB_SYSTEM BASELINE];
    V7_M: "armv7-m", 7, Microcontroller, V6_M + [THUMB2 BASELINE NARROW_EXCLUSIVES THUMB_DIVIDE V7];
    V7E_M: "armv7e-m", 7, Microcontroller, V7_M + [THUMB_DSP];
    V7_A: "armv7-a", 7, Application, V6T2 + [V6K V7 BARRIERS NARROW_EXCLUSIVES];
    V7_R: "armv7-r", 7, RealTime, V7_A + [THUMB_DIVIDE];
    V7VE: "armv7ve", 7, Application, V7_A + [THUMB_DIVIDE ARM_DIVIDE MULTIPROCESSING];
    V8_M_BASE: "armv8-m.base", 8, Microcontroller, V6_M + [BASELINE NARROW_EXCLUSIVES THUMB_DIVIDE V8];
    V8_M_MAIN: "armv8-m.main", 8, Microcontroller, V7_M + [V8];
    V8_A: "armv8-a", 8, Application, V7VE + [V8];
    V8_R: "armv8-r", 8, RealTime, V8_A + [];
}

/// A CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu {
    /// As `-mcpu` takes it.
    pub name: &'static str,
    /// Its architecture.
    pub architecture: Architecture,
    /// Its architecture's features, and its own extensions.
    pub features: Features,
    /// Its usual FPU, without NEON.
    pub fpu: Option<&'static str>,
}

macro_rules! cpus {
    ($($architecture:ident [$($feature:ident)*], $fpu:expr => $names:tt;)*) => {
        const FAMILIES: &[(Cpu, &[&str])] = &[$((
            Cpu {
                name: "",
                architecture: Architecture::$architecture,
                features: Architecture::$architecture.features.and(set!($($feature)*)),
                fpu: $fpu,
            },
            &$names,
        )),*];
    };
}

// GCC 9 dropped the ARMv3 names, and some of StrongARM's.
cpus! {
    V3 [], None => ["arm6", "arm60", "arm600", "arm610", "arm7", "arm700", "arm710", "arm7100", "arm7500", "arm7500fe"];
    V3M [], None => ["arm7m", "arm7dm", "arm7dmi"];
    V4 [], None => ["arm8", "arm810", "strongarm", "strongarm110", "strongarm1100", "strongarm1110", "fa526", "fa626"];
    V4T [], None => ["arm7tdmi", "arm7tdmi-s", "arm710t", "arm720t", "arm740t", "arm9", "arm9tdmi", "arm920", "arm920t", "arm922t", "arm940t", "ep9312"];
    V5T [], None => ["arm10tdmi", "arm1020t"];
    V5TE [], None => ["xscale", "iwmmxt", "iwmmxt2", "fa606te", "fa626te", "fmp626", "fa726te"];
    V5TE [], Some("vfpv2") => ["arm9e", "arm946e-s", "arm966e-s", "arm968e-s", "arm10e", "arm1020e", "arm1022e"];
    V5TEJ [], Some("vfpv2") => ["arm926ej-s", "arm1026ej-s"];
    V6 [], None => ["arm1136j-s"];
    V6 [], Some("vfpv2") => ["arm1136jf-s"];
    V6K [], None => ["arm1176jz-s", "mpcorenovfp"];
    V6K [], Some("vfpv2") => ["arm1176jzf-s", "mpcore"];
    V6T2 [], None => ["arm1156t2-s"];
    V6T2 [], Some("vfpv2") => ["arm1156t2f-s"];
    V7_A [], Some("vfpv3-d16") => ["generic-armv7-a"];
    V7_A [MULTIPROCESSING], Some("vfpv3-d16") => ["marvell-pj4"];
    V7_A [], Some("vfpv3") => ["cortex-a8"];
    V7_A [MULTIPROCESSING], Some("vfpv3-fp16") => ["cortex-a9"];
    // GCC assumes less, but no Cortex-A5 has an older FPU.
    V7_A [MULTIPROCESSING], Some("vfpv4") => ["cortex-a5"];
    V7VE [], Some("vfpv4") => ["cortex-a7", "cortex-a12", "cortex-a15", "cortex-a17"];
    V8_A [CRC], Some("fp-armv8") => ["cortex-a32", "cortex-a35", "cortex-a53", "cortex-a55", "cortex-a57", "cortex-a72", "cortex-a73", "cortex-a75", "cortex-a76"];
    V7_R [], None => ["cortex-r4"];
    V7_R [], Some("vfpv3-d16") => ["cortex-r4f"];
    V7_R [ARM_DIVIDE], Some("vfpv3-d16") => ["cortex-r5"];
    V7_R [ARM_DIVIDE], Some("vfpv3-d16-fp16") => ["cortex-r7", "cortex-r8"];
    V8_R [CRC], Some("fp-armv8") => ["cortex-r52"];
    V6_M [], None => ["cortex-m0", "cortex-m0plus", "cortex-m1"];
    V7_M [], None => ["cortex-m3"];
    V7E_M [], Some("fpv4-sp-d16") => ["cortex-m4"];
    V7E_M [], Some("fpv5-d16") => ["cortex-m7"];
    V8_M_BASE [], None => ["cortex-m23"];
    V8_M_MAIN [THUMB_DSP], Some("fpv5-sp-d16") => ["cortex-m33", "cortex-m35p"];
}

/// GCC's other names for an architecture, and QEMU's and the makers' for a CPU.
const ALIASES: [(&str, &str); 12] = [
    ("armv6j", "armv6"),
    ("armv6z", "armv6k"),
    ("armv6kz", "armv6k"),
    ("armv6zk", "armv6k"),
    ("armv6s-m", "armv6-m"),
    ("arm926", "arm926ej-s"),
    ("arm946", "arm946e-s"),
    ("arm1026", "arm1026ej-s"),
    ("arm1136", "arm1136jf-s"),
    ("arm1176", "arm1176jzf-s"),
    ("cortex-m4f", "cortex-m4"),
    ("cortex-r5f", "cortex-r5"),
];

impl Cpu {
    /// Every CPU, family by family.
    pub fn all() -> impl Iterator<Item = Self> {
        FAMILIES
            .iter()
            .flat_map(|&(family, names)| names.iter().map(move |&name| Self { name, ..family }))
    }

    /// The CPU with this name. An architecture's name gives a CPU with no extensions and no FPU.
    pub fn named(name: &str) -> Option<Self> {
        let alias = ALIASES.iter().find(|(it, _)| it.eq_ignore_ascii_case(name));
        let name = alias.map_or(name, |&(_, own)| own);
        let plain = Architecture::ALL
            .iter()
            .map(|&architecture| Self::from(architecture));
        Self::all()
            .chain(plain)
            .find(|cpu| cpu.name.eq_ignore_ascii_case(name))
    }

    /// Whether it has all of `features`.
    pub const fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// The chief thing that it lacks of `needs`, as a phrase that can follow "needs".
    pub fn lacks(&self, needs: Features) -> Option<&'static str> {
        needs.without(self.features).descriptions().next()
    }
}

impl From<Architecture> for Cpu {
    fn from(architecture: Architecture) -> Self {
        Self {
            name: architecture.name,
            architecture,
            features: architecture.features,
            fpu: None,
        }
    }
}
