//! Motorola's FPUs: the handle and its state.

pub mod execute;
pub mod operations;

use ::anyfpu_m68k::{Fpu, Model, Outcome, Reg, Timing, Trap};
// Only the header names these.
#[cfg(test)]
use ::anyfpu_m68k::{Exception, Frame, fpcr, fpsr};

use crate::env::anyfpu_rounding;
use crate::formats::{Format, anyfpu_f80m};
use crate::handle::{self, Guarded, allocate, free, inspect};
use crate::interface::{In, Out};
use crate::status::{Error, Status, anyfpu_status};

pub struct Unit {
    fpu: Fpu,
    /// What the latest `ANYFPU_TRAP` stood for.
    trap: Option<Trap>,
}

pub type anyfpu_m68k = Guarded<Unit>;
type Handle<'a> = handle::Handle<'a, Unit>;
type Reader<'a> = Option<&'a anyfpu_m68k>;

impl Unit {
    #[inline(always)]
    fn report(&mut self, outcome: Outcome) -> anyfpu_status {
        anyfpu_status::from(match outcome {
            Outcome::Done | Outcome::Branch(_) => Status::Ok,
            Outcome::Undefined => Status::Undefined,
            Outcome::Trap(trap) => {
                self.trap = Some(trap);
                Status::Trap
            }
        })
    }
}

#[inline(always)]
fn read<T>(m68k: Reader, query: impl FnOnce(&Fpu) -> T) -> Result<T, Error> {
    inspect(m68k, |unit| query(&unit.fpu))
}

#[inline(always)]
fn change(m68k: Handle, action: impl FnOnce(&mut Fpu)) -> Result<anyfpu_status, Error> {
    action(&mut m68k.unit()?.fpu);
    Ok(anyfpu_status::OK)
}

/// Runs what may trap.
#[inline(always)]
fn perform(m68k: Handle, action: impl FnOnce(&mut Fpu) -> Outcome) -> Result<anyfpu_status, Error> {
    let mut unit = m68k.unit()?;
    let outcome = action(&mut unit.fpu);
    Ok(unit.report(outcome))
}

#[inline(always)]
fn register(number: u32) -> Result<Reg, Error> {
    (number < 8)
        .then_some(Reg::new(number as u8))
        .ok_or(Error::OutOfRange)
}

section! {
    "Motorola 68881, 68882 and 68040: state"

    /// An FPU: eight registers, the FPCR, the FPSR, the FPIAR and any pending exception.
    opaque anyfpu_m68k;

    /// Whose results to give.
    enum anyfpu_m68k_model: u32 as Model {
        M68K_MODEL_68881 = Model::M68881,
        M68K_MODEL_68882 = Model::M68882,
        /// With Motorola's software package, which supplies what the chip lacks.
        M68K_MODEL_68040 = Model::M68040,
    }

    /// An FPU after a reset. Null if the model is unknown or memory has run out.
    fn m68k_new(model: anyfpu_m68k_model) -> *mut anyfpu_m68k {
        Ok(allocate(Unit { fpu: Fpu::new(model.get()?), trap: None }))
    }

    /// Frees an FPU. It does nothing for null, or from one of that FPU's callbacks.
    fn m68k_free(m68k: *mut anyfpu_m68k) -> () {
        // SAFETY: C passed null, or what `anyfpu_m68k_new` gave it.
        unsafe { free(m68k) }
    }

    /// Clears the control registers, and puts NaNs in FP0 to FP7.
    fn m68k_reset(m68k: Handle) -> anyfpu_status { change(m68k, Fpu::reset) }

    /// The model, which a save state can change.
    fn m68k_get_model(m68k: Reader) -> anyfpu_m68k_model {
        read(m68k, |fpu| anyfpu_m68k_model::of(fpu.model()))
    }

    /// FP0 to FP7, as FMOVEM moves them: with no rounding and no flags.
    fn m68k_get_register(m68k: Reader, number: u32) -> anyfpu_f80m {
        let number = register(number)?;
        read(m68k, |fpu| anyfpu_f80m::of(fpu.register(number)))
    }
    fn m68k_set_register(m68k: Handle, number: u32, value: anyfpu_f80m) -> anyfpu_status {
        let number = register(number)?;
        change(m68k, |fpu| fpu.set_register(number, value.get()))
    }

    /// The bits of the FPCR and the FPSR. The first eight are both a trap enable and a flag.
    const {
        M68K_BSUN = Exception::Unordered.bit(),
        M68K_SNAN = Exception::SignallingNan.bit(),
        M68K_OPERR = Exception::OperandError.bit(),
        M68K_OVFL = Exception::Overflow.bit(),
        M68K_UNFL = Exception::Underflow.bit(),
        M68K_DZ = Exception::DivideByZero.bit(),
        M68K_INEX2 = Exception::Inexact.bit(),
        M68K_INEX1 = Exception::InexactDecimal.bit(),
        M68K_FPCR_TOWARD_ZERO = fpcr::TOWARD_ZERO,
        M68K_FPCR_TOWARD_NEGATIVE = fpcr::TOWARD_NEGATIVE,
        M68K_FPCR_TOWARD_POSITIVE = fpcr::TOWARD_POSITIVE,
        M68K_FPCR_SINGLE = fpcr::SINGLE,
        M68K_FPCR_DOUBLE = fpcr::DOUBLE,
        M68K_FPSR_N = fpsr::N,
        M68K_FPSR_Z = fpsr::Z,
        M68K_FPSR_I = fpsr::I,
        M68K_FPSR_NAN = fpsr::NAN,
        M68K_FPSR_QUOTIENT = fpsr::QUOTIENT,
        M68K_FPSR_ACCRUED_INVALID = fpsr::ACCRUED_INVALID,
        M68K_FPSR_ACCRUED_OVERFLOW = fpsr::ACCRUED_OVERFLOW,
        M68K_FPSR_ACCRUED_UNDERFLOW = fpsr::ACCRUED_UNDERFLOW,
        M68K_FPSR_ACCRUED_DIVIDE_BY_ZERO = fpsr::ACCRUED_DIVIDE_BY_ZERO,
        M68K_FPSR_ACCRUED_INEXACT = fpsr::ACCRUED_INEXACT,
    }

    /// The control registers. Writing one never traps.
    fn m68k_get_fpcr(m68k: Reader) -> u32 { read(m68k, Fpu::control) }
    fn m68k_get_fpsr(m68k: Reader) -> u32 { read(m68k, Fpu::status) }
    fn m68k_get_fpiar(m68k: Reader) -> u32 { read(m68k, Fpu::instruction_address) }
    fn m68k_set_fpcr(m68k: Handle, fpcr: u32) -> anyfpu_status { change(m68k, |fpu| fpu.set_control(fpcr)) }
    fn m68k_set_fpsr(m68k: Handle, fpsr: u32) -> anyfpu_status { change(m68k, |fpu| fpu.set_status(fpsr)) }
    fn m68k_set_fpiar(m68k: Handle, fpiar: u32) -> anyfpu_status {
        change(m68k, |fpu| fpu.set_instruction_address(fpiar))
    }

    /// The mode that is used where the FPCR says to nearest. No real FPU can change it.
    fn m68k_redirected_rounding(m68k: Reader) -> anyfpu_rounding {
        read(m68k, |fpu| anyfpu_rounding::of(fpu.redirected_rounding()))
    }
    fn m68k_redirect_rounding(m68k: Handle, rounding: anyfpu_rounding) -> anyfpu_status {
        let rounding = rounding.get()?;
        change(m68k, |fpu| fpu.redirect_rounding(rounding))
    }

    /// When the CPU takes an exception, which decides its stack frame.
    enum anyfpu_m68k_timing: u32 as Timing {
        /// The instruction has not run, and the handler returns to it. Format 0.
        M68K_PRE_INSTRUCTION = Timing::PreInstruction,
        /// A coprocessor's store has been written. Format 9.
        M68K_MID_INSTRUCTION = Timing::MidInstruction,
        /// The instruction has run. Format 2 for FTRAPcc, and format 3 for a 68040's store.
        M68K_POST_INSTRUCTION = Timing::PostInstruction,
    }

    /// An exception for the CPU to take.
    struct anyfpu_m68k_trap {
        /// 48 to 54; or 7 for FTRAPcc, 8 for a lack of privilege, 14 for a bad frame.
        vector: u32,
        timing: anyfpu_m68k_timing,
    }

    /// Tells what the latest ANYFPU_TRAP stood for, once. After that, ANYFPU_EMPTY.
    fn m68k_take_trap(m68k: Handle, trap: Out<anyfpu_m68k_trap>) -> anyfpu_status {
        let place = trap.place()?;
        let Some(trap) = m68k.unit()?.trap.take() else {
            return Ok(Status::Empty.into());
        };
        place.set(anyfpu_m68k_trap { vector: trap.vector().into(), timing: anyfpu_m68k_timing::of(trap.timing) });
        Ok(anyfpu_status::OK)
    }

    /// The vector of the exception that the next operation, store or conditional will trap on, or
    /// 0. A 68882 or a 68040 keeps it until an FSAVE, or until it is dropped.
    fn m68k_get_pending(m68k: Reader) -> u32 {
        read(m68k, |fpu| fpu.pending().map_or(0, |exception| exception.vector().into()))
    }
    fn m68k_drop_pending(m68k: Handle) -> anyfpu_status { change(m68k, |fpu| _ = fpu.take_pending()) }

    /// What an FSAVE frame offers the handler of the latest trap.
    fn m68k_get_exceptional_operand(m68k: Reader) -> anyfpu_f80m {
        read(m68k, |fpu| anyfpu_f80m::of(fpu.exceptional_operand()))
    }

    /// The frame that FSAVE writes, and its length. Once it is in memory, drop the pending exception.
    const { M68K_FRAME_SIZE = Frame::MAX_LEN, }
    fn m68k_get_frame(m68k: Reader, buffer: Out<u8>, size: usize, length: Out<u32>) -> anyfpu_status {
        let (length, frame) = (length.place()?, read(m68k, Fpu::frame)?);
        buffer.fill(size, &frame)?;
        length.set(frame.len() as u32);
        Ok(anyfpu_status::OK)
    }

    /// The length of the frame that starts with this long word, or 0 if FRESTORE would refuse it.
    fn m68k_frame_length(model: anyfpu_m68k_model, header: u32) -> u32 {
        Ok(model.get()?.frame_length(header).unwrap_or(0) as u32)
    }

    /// FRESTORE. Restore the FPCR and the FPSR first. A bad frame is ANYFPU_TRAP.
    fn m68k_restore_frame(m68k: Handle, bytes: In<u8>, size: usize) -> anyfpu_status {
        // SAFETY: C passed `size` bytes.
        let bytes = unsafe { bytes.array(size)?.as_ref() };
        perform(m68k, |fpu| fpu.restore_frame(bytes))
    }

    /// A save state has this many bytes, the same on every host. It holds any pending exception.
    /// Bytes that are refused leave the FPU as it was.
    const { M68K_SAVE_SIZE = Fpu::SAVE_LEN, }
    fn m68k_save(m68k: Reader, buffer: Out<u8>, size: usize) -> anyfpu_status {
        buffer.fill(size, &read(m68k, Fpu::save)?)?;
        Ok(anyfpu_status::OK)
    }
    fn m68k_restore(m68k: Handle, bytes: In<u8>, size: usize) -> anyfpu_status {
        // SAFETY: C passed `size` bytes.
        let fpu = Fpu::restore(unsafe { bytes.array(size)?.as_ref() })?;
        *m68k.unit()? = Unit { fpu, trap: None };
        Ok(anyfpu_status::OK)
    }
}
