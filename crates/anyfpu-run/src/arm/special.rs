//! The special registers of a Cortex-M, as a program in privileged thread mode sees them.
//!
//! There are no interrupts, so the masks are only kept. The numbers are the `SYSm` field's.

use anyfpu_arm_isa::Reg;

use super::cpu::Cpu;

const MSP: u8 = 8;
const PSP: u8 = 9;
const MSPLIM: u8 = 10;
const PSPLIM: u8 = 11;
pub const PRIMASK: u8 = 16;
const BASEPRI: u8 = 17;
const BASEPRI_MAX: u8 = 18;
pub const FAULTMASK: u8 = 19;
const CONTROL: u8 = 20;

/// The bits of CONTROL that give up privilege and select the process stack.
const UNPRIVILEGED: u32 = 1;
const PROCESS_STACK: u32 = 2;

#[derive(Clone, Debug, Default)]
pub struct Special {
    /// The stack pointer that is not in r13.
    other_stack: u32,
    stack_limits: [u32; 2],
    primask: u32,
    basepri: u32,
    faultmask: u32,
    control: u32,
}

impl Cpu {
    /// Where a register is kept, and which of its bits exist. Without privilege there are none.
    fn special_register(&mut self, number: u8) -> Option<(&mut u32, u32)> {
        let special = &mut self.special;
        let current_stack = if special.control & PROCESS_STACK == 0 {
            MSP
        } else {
            PSP
        };
        Some(match number {
            _ if special.control & UNPRIVILEGED != 0 => return None,
            _ if number == current_stack => (&mut self.regs[Reg::Sp as usize], !3),
            MSP | PSP => (&mut special.other_stack, !3),
            MSPLIM | PSPLIM => (&mut special.stack_limits[usize::from(number - MSPLIM)], !7),
            PRIMASK => (&mut special.primask, 1),
            BASEPRI | BASEPRI_MAX => (&mut special.basepri, 0xff),
            FAULTMASK => (&mut special.faultmask, 1),
            CONTROL => (&mut special.control, 7),
            // IPSR and EPSR.
            _ => return None,
        })
    }

    pub fn read_special(&mut self, number: u8) -> u32 {
        if number == CONTROL {
            return self.special.control;
        }
        self.special_register(number)
            .map_or(0, |(register, _)| *register)
    }

    pub fn write_special(&mut self, number: u8, value: u32) {
        let Some((register, bits)) = self.special_register(number) else {
            return;
        };
        let (old, new) = (*register, value & bits);
        // BASEPRI_MAX only ever masks more, and zero masks nothing.
        if number != BASEPRI_MAX || new != 0 && (new < old || old == 0) {
            *register = new;
        }
        if number == CONTROL && (old ^ new) & PROCESS_STACK != 0 {
            std::mem::swap(
                &mut self.regs[Reg::Sp as usize],
                &mut self.special.other_stack,
            );
        }
    }
}
