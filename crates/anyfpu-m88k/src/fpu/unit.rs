//! The FPU's state.

use anyfpu_core::{Accel, Path, Rounding};

use super::fast::obstacle;
use super::{Exception, Model, fcr, fpcr, fpecr, fpsr};

/// An 88100's FPU: its eleven control registers. Numbers live in the CPU's registers.
///
/// Run decoded instructions with [`execute`](Self::execute), or decode for yourself and call
/// [`arithmetic`](Self::arithmetic) and its kin. Two FPUs are equal if their save states are.
///
/// `A` is the core's [`Accel`]. Results do not depend on it.
#[derive(Clone, Debug)]
pub struct Fpu<A = Path> {
    /// What keeps the fast paths from their shortest route. It follows from the rest.
    pub(super) obstacles: u8,
    pub(super) accel: A,
    model: Model,
    /// The mode that stands in for round-to-nearest.
    redirected: Rounding,
    status: u32,
    control: u32,
    /// fcr0 to fcr8.
    pub(super) exception_registers: [u32; 9],
}

impl Fpu {
    /// The FPU with every register zero: round to nearest, no flags and no enables.
    pub fn new(model: Model) -> Self {
        Self::with_accel(model, Path::fastest())
    }
}

impl<A: Accel> Fpu<A> {
    /// As [`new`](Fpu::new), on a chosen path. A program that changes the host's floating-point
    /// modes needs [`Shielded`](anyfpu_core::Shielded).
    pub fn with_accel(model: Model, accel: A) -> Self {
        let mut fpu = Self {
            obstacles: 0,
            accel,
            model,
            redirected: Rounding::NearestEven,
            status: 0,
            control: 0,
            exception_registers: [0; 9],
        };
        fpu.update_obstacles();
        fpu
    }

    /// Whose results this FPU gives.
    #[inline(always)]
    pub const fn model(&self) -> Model {
        self.model
    }

    /// The FPSR.
    #[inline(always)]
    pub const fn status(&self) -> u32 {
        self.status
    }

    /// Writes the FPSR. Its reserved bits stay zero.
    #[inline]
    pub fn set_status(&mut self, status: u32) {
        self.status = status & fpsr::FLAGS;
        self.update_obstacles();
    }

    /// The FPCR.
    #[inline(always)]
    pub const fn control(&self) -> u32 {
        self.control
    }

    /// Writes the FPCR. Its reserved bits stay zero.
    #[inline]
    pub fn set_control(&mut self, control: u32) {
        self.control = control & (fpcr::ROUNDING | fpcr::TRAPS);
        self.update_obstacles();
    }

    /// The mode in force: the FPCR's, unless that is redirected.
    #[inline(always)]
    pub const fn rounding(&self) -> Rounding {
        match (self.control >> fpcr::ROUNDING_SHIFT) as usize % 4 {
            0 => self.redirected,
            mode => fpcr::MODES[mode],
        }
    }

    /// The mode in force while the FPCR says round-to-nearest.
    pub const fn redirected_rounding(&self) -> Rounding {
        self.redirected
    }

    /// Rounds in `mode` while the FPCR says round-to-nearest. No real 88100 can do this. `nint` and
    /// `trnc` keep their own modes.
    pub fn redirect_rounding(&mut self, mode: Rounding) {
        self.redirected = mode;
        self.update_obstacles();
    }

    /// Reads one of the [`fcr`] registers, as a supervisor would. Any other is zero.
    pub fn control_register(&self, number: u32) -> u32 {
        match number {
            fcr::FPSR => self.status,
            fcr::FPCR => self.control,
            _ => self
                .exception_registers
                .get(number as usize)
                .copied()
                .unwrap_or(0),
        }
    }

    /// Writes one, likewise. Only the FPECR, the FPSR and the FPCR take the value.
    pub fn set_control_register(&mut self, number: u32, value: u32) {
        match number {
            fcr::FPECR => self.exception_registers[0] = value & fpecr::CAUSES,
            fcr::FPSR => self.set_status(value),
            fcr::FPCR => self.set_control(value),
            _ => {}
        }
    }

    #[inline(always)]
    pub(super) const fn enables(&self, exception: Exception) -> bool {
        self.control & exception.trap_enable() != 0
    }

    /// Sets the inexact flag, which is the only one that the fast paths raise.
    #[inline(always)]
    pub(super) fn note_inexact(&mut self, is_inexact: bool) {
        self.status |= u32::from(is_inexact) * Exception::Inexact.flag();
        self.obstacles &= !(u8::from(is_inexact) * obstacle::EXACT_SO_FAR);
    }

    #[inline]
    fn update_obstacles(&mut self) {
        let when = |condition: bool, obstacle: u8| u8::from(condition) * obstacle;
        let tiny_is_special = self.model != Model::Ieee || self.enables(Exception::Underflow);
        self.obstacles = when(
            self.status & Exception::Inexact.flag() == 0,
            obstacle::EXACT_SO_FAR,
        ) | when(self.rounding() != Rounding::NearestEven, obstacle::DIRECTED)
            | when(tiny_is_special, obstacle::TINY_IS_SPECIAL)
            | when(self.enables(Exception::Inexact), obstacle::INEXACT_TRAPS);
    }
}

impl Default for Fpu {
    fn default() -> Self {
        Self::new(Model::default())
    }
}

impl<A: Accel, B: Accel> PartialEq<Fpu<B>> for Fpu<A> {
    fn eq(&self, other: &Fpu<B>) -> bool {
        self.save() == other.save()
    }
}

impl<A: Accel> Eq for Fpu<A> {}
