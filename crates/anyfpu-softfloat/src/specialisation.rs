//! Berkeley's five specialisations, as rules. One is chosen at build time.

use core::marker::PhantomData;

use anyfpu_core::rules::{NanChoice, Tininess};
use anyfpu_core::{F80, Float, RuleSet, Rules};

use crate::state;

const NAME: &[u8] = match option_env!("ANYFPU_SOFTFLOAT_RULES") {
    Some(name) => name.as_bytes(),
    None => b"8086-SSE",
};

/// The rules of all but the 80-bit functions, with the tininess that a program starts with.
pub const RULES: Rules = match NAME {
    b"8086" => Rules::BERKELEY_8086,
    b"8086-SSE" => Rules::BERKELEY_SSE,
    b"ARM-VFPv2" => Rules::BERKELEY_ARM,
    b"ARM-VFPv2-defaultNaN" => Rules {
        nan_choice: NanChoice::Default,
        ..Rules::BERKELEY_ARM
    },
    b"RISCV" => Rules::RISC_V,
    _ => panic!(
        "ANYFPU_SOFTFLOAT_RULES must be 8086, 8086-SSE, ARM-VFPv2, ARM-VFPv2-defaultNaN or RISCV"
    ),
};

/// The rules for operands of format `F`. It reads the tininess variable only when asked, which
/// keeps that off the path of ordinary results.
#[derive(Clone, Copy)]
pub struct Specialisation<F>(PhantomData<F>);

impl<F: Float> Specialisation<F> {
    pub const CHOSEN: Self = Self(PhantomData);

    const fn with(tininess: Tininess) -> Rules {
        let rules = match NAME {
            b"8086-SSE" if F::BITS == F80::BITS => Rules::BERKELEY_8086,
            _ => RULES,
        };
        Rules { tininess, ..rules }
    }
}

impl<F: Float> RuleSet for Specialisation<F> {
    #[inline(always)]
    fn rules(&self) -> &Rules {
        match state::tininess().get() {
            0 => &const { Self::with(Tininess::BeforeRounding) },
            _ => &const { Self::with(Tininess::AfterRounding) },
        }
    }
}
