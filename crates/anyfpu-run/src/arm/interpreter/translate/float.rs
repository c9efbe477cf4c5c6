//! Chooses the ops for floating-point instructions.

use anyfpu_arm::fpa::Form;
use anyfpu_arm::vfp;

use super::Translator;
use crate::arm::interpreter::Scrutiny;
use crate::arm::interpreter::fpa::{CountedFloat, Float};
use crate::arm::interpreter::vfp::{CountedVfp, Vfp};
use crate::threaded::specialise;

impl Translator<'_> {
    /// Binds an instruction straight to the FPU, which saves a trap each time it runs. Returns
    /// false if it must trap.
    pub(super) fn float(&mut self) -> bool {
        self.fpa() || self.vfp()
    }

    fn vfp(&mut self) -> bool {
        let fpu = self
            .machine
            .vfp
            .as_ref()
            .filter(|_| self.machine.scrutiny != Scrutiny::Trace);
        let checked = fpu.and_then(|fpu| fpu.model().check(self.link.instruction.vfp().ok()?).ok());
        let Some(instruction) = checked else {
            return false;
        };
        if self.machine.scrutiny == Scrutiny::Count {
            self.push::<CountedVfp>().vfp = instruction;
            return true;
        }
        const { assert!(vfp::Form::COUNT == 74) };
        let op = specialise!(FORM: u8 = instruction.form(), [
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24
            25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49
            50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73
        ] => self.push::<Vfp<FORM>>());
        op.vfp = instruction;
        true
    }

    fn fpa(&mut self) -> bool {
        let fpu = self
            .machine
            .fpa
            .as_ref()
            .filter(|_| self.machine.scrutiny != Scrutiny::Trace);
        let Some(instruction) = fpu.and_then(|fpu| self.link.instruction.fpa(fpu.model())) else {
            return false;
        };
        if self.machine.scrutiny == Scrutiny::Count {
            self.push::<CountedFloat>().float = instruction;
            return true;
        }
        const { assert!(Form::COUNT <= 48) };
        let op = specialise!(FORM: u8 = instruction.form(), [
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23
            24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47
        ] => self.push::<Float<FORM>>());
        op.float = instruction;
        true
    }
}
