//! The host's own floating-point state, as a C caller may have set it.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![allow(unsafe_code)]

use std::arch::asm;
use std::hint::black_box;

use testkit::Rng;

/// The host's control and status bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Host(u64, u64);

#[cfg(target_arch = "x86_64")]
impl Host {
    /// The default modes with inexact raised.
    pub const USABLE: Self = Self(0x1FA0, 0);

    pub fn any(rng: &mut Rng) -> Self {
        // Rounding, flush-to-zero, denormals-are-zero, every mask, the inexact flag.
        let changes = [0, 0x2000, 0x4000, 0x6000, 0x8000, 0x40, 0x1F80, 0x20];
        Self(
            Self::USABLE.0 ^ (rng.pick(&changes) | rng.pick(&changes)),
            0,
        )
    }

    /// Installs `self`, and returns what was there.
    fn swap(self) -> Self {
        let (new, mut old) = (self.0 as u32, 0u32);
        // SAFETY: until the modes are swapped back, only the code under test runs.
        unsafe {
            asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new)
        };
        Self(old.into(), 0)
    }
}

#[cfg(target_arch = "aarch64")]
impl Host {
    /// The default modes with inexact raised.
    pub const USABLE: Self = Self(0, 0x10);

    pub fn any(rng: &mut Rng) -> Self {
        // Rounding, flush-to-zero, default NaN.
        Self(
            rng.pick(&[0, 1 << 22, 2 << 22, 3 << 22, 1 << 24, 1 << 25]),
            rng.pick(&[0, 0x10]),
        )
    }

    /// Installs `self`, and returns what was there.
    fn swap(self) -> Self {
        let (control, status);
        // SAFETY: until the modes are swapped back, only the code under test runs.
        unsafe {
            asm!("mrs {}, fpcr", "mrs {}, fpsr", "msr fpcr, {}", "msr fpsr, {}",
                out(reg) control, out(reg) status, in(reg) self.0, in(reg) self.1);
        }
        Self(control, status)
    }
}

impl Host {
    /// Runs `step` in this state, which it must leave unchanged.
    pub fn around<T>(self, step: impl FnOnce() -> T) -> T {
        let usual = self.swap();
        let result = black_box(black_box(step)());
        assert_eq!(usual.swap(), self, "the host's state changed");
        result
    }
}
