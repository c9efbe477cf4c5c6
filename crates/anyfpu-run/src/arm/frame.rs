//! Signal frames, laid out as in the kernel's `asm/ucontext.h` and `asm/sigcontext.h`.

use anyfpu_arm::fpa::Fpa;

use super::helpers;
use super::instruction::Reg;
use super::process::Process;
use crate::linux::signal::{self, Handling, SIGINFO_WORDS};
use crate::memory::Fault;

// Offsets in a `ucontext`, in words.
const STACK: usize = 2;
const OLD_MASK: usize = 7;
const REGISTERS: usize = 8;
const CPSR: usize = 24;
const FAULT_ADDRESS: usize = 25;
const MASK: usize = 26;
/// `uc_regspace`: a list of coprocessor blocks, each a magic number, a size and contents.
const COPROCESSORS: usize = 58;
const CONTEXT_WORDS: usize = COPROCESSORS + 128;

/// Marks our block. Linux has none for the FPA.
const FPA_MAGIC: u32 = u32::from_be_bytes(*b"FPA\x01");
const FPA_STATE_OFFSET: u32 = 4 * (COPROCESSORS as u32 + 2);

impl Process<'_> {
    /// Saves the interrupted state below `stack_top`, and starts the handler.
    pub(super) fn push_frame(&mut self, handling: &Handling) -> Result<(), Fault> {
        let &Handling {
            ref signal,
            action,
            stack_top,
            old_mask,
        } = handling;
        let cpu = &mut self.machine.cpu;
        let mut words = [0; SIGINFO_WORDS + CONTEXT_WORDS];
        let (info, context) = words.split_at_mut(SIGINFO_WORDS);
        info.copy_from_slice(&signal.info());
        context[STACK..][..3]
            .copy_from_slice(&self.kernel.signals.alternate_stack.words(cpu[Reg::Sp]));
        context[OLD_MASK] = old_mask as u32;
        context[REGISTERS..][..16].copy_from_slice(&cpu.regs);
        context[CPSR] = cpu.flags.cpsr();
        context[FAULT_ADDRESS] = if signal.number == signal::SIGSEGV {
            signal.details[0]
        } else {
            0
        };
        context[MASK..][..2].copy_from_slice(&[old_mask as u32, (old_mask >> 32) as u32]);

        // Linux lets any handler overwrite the FPA registers of the code that it interrupts. We do
        // so only for the two whose job may be to supply a result or to turn a trap off.
        let is_about_the_fpu = matches!(signal.number, signal::SIGFPE | signal::SIGILL);
        let fpu_state = self
            .machine
            .fpu
            .as_ref()
            .filter(|_| !is_about_the_fpu)
            .map(Fpa::save);
        if let Some(state) = &fpu_state {
            context[COPROCESSORS..][..2]
                .copy_from_slice(&[FPA_MAGIC, 8 + state.len().next_multiple_of(8) as u32]);
        }

        let has_info = action.flags & signal::SA_SIGINFO != 0;
        let words = if has_info {
            &words
        } else {
            &words[SIGINFO_WORDS..]
        };
        let frame = stack_top.wrapping_sub(4 * words.len() as u32) & !7;
        self.machine.memory.write_words(frame, words)?;
        let context = frame + 4 * (words.len() - CONTEXT_WORDS) as u32;
        if let Some(state) = &fpu_state {
            self.machine
                .memory
                .write(context + FPA_STATE_OFFSET, state)?;
        }

        cpu[Reg::R0] = signal.number.into();
        if has_info {
            (cpu[Reg::R1], cpu[Reg::R2]) = (frame, context);
        }
        cpu[Reg::Sp] = frame;
        cpu[Reg::Lr] = match (action.flags & signal::SA_RESTORER != 0, has_info) {
            (true, _) => action.restorer,
            (false, true) => helpers::RT_SIGRETURN,
            (false, false) => helpers::SIGRETURN,
        };
        cpu[Reg::Pc] = action.handler;
        cpu.flags = Default::default();
        Ok(())
    }

    /// `sigreturn` and `rt_sigreturn`.
    pub(super) fn return_from_handler(&mut self, has_info: bool) {
        let context = self.machine.cpu[Reg::Sp].wrapping_add(if has_info {
            4 * SIGINFO_WORDS as u32
        } else {
            0
        });
        if self.restore(context).is_none() {
            self.kernel.bad_frame();
        }
    }

    fn restore(&mut self, address: u32) -> Option<()> {
        let context: [u32; CONTEXT_WORDS] = self.machine.memory.read_words(address).ok()?;
        if let Some(fpu) = self
            .machine
            .fpu
            .as_mut()
            .filter(|_| context[COPROCESSORS] == FPA_MAGIC)
        {
            let state = self
                .machine
                .memory
                .bytes(address + FPA_STATE_OFFSET, fpu.save().len() as u32)
                .ok()?;
            // Instructions were decoded for this model, so the guest may not swap it for another.
            *fpu = Fpa::restore(state)
                .ok()
                .filter(|saved| saved.model() == fpu.model())?;
        }
        self.machine
            .cpu
            .regs
            .copy_from_slice(&context[REGISTERS..][..16]);
        self.machine.cpu.flags.set_cpsr(context[CPSR]);
        self.kernel
            .signals
            .set_blocked(u64::from(context[MASK + 1]) << 32 | u64::from(context[MASK]));
        Some(())
    }
}
