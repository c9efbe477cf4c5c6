//! ARM's FPA: the handle and its state.

pub mod execute;
pub mod operations;

use core::cell::RefMut;

use anyfpu_arm::fpa::{self, Exception, Instruction, Model, Outcome, Reg, Value};
use anyfpu_core::Shielded;

use crate::env::anyfpu_rounding;
use crate::formats::{Kind, anyfpu_number};
use crate::handle::{self, Guarded, Recent, allocate, free, inspect};
use crate::interface::{In, Out};
use crate::status::{Error, Status, anyfpu_status};

type Fpa = fpa::Fpa<Shielded>;

type anyfpu_fpa = Guarded<Unit>;
type Reader<'a> = Option<&'a anyfpu_fpa>;
type Handle<'a> = handle::Handle<'a, Unit>;

struct Unit {
    fpu: Fpa,
    recent: Recent<Option<Instruction>>,
}

impl Unit {
    fn new(fpu: Fpa) -> Self {
        let recent = Recent::new(|word| fpu.model().decode(word));
        Self { fpu, recent }
    }
}

impl<'a> Handle<'a> {
    #[inline(always)]
    fn fpu(self) -> Result<RefMut<'a, Fpa>, Error> {
        Ok(RefMut::map(self.unit()?, |unit| &mut unit.fpu))
    }
}

#[inline(always)]
fn read<T>(fpa: Reader, query: impl FnOnce(&Fpa) -> T) -> Result<T, Error> {
    inspect(fpa, |unit| query(&unit.fpu))
}

#[inline(always)]
fn register(number: u32) -> Result<Reg, Error> {
    Reg::ALL
        .get(number as usize)
        .map(|_| Reg::new(number))
        .ok_or(Error::OutOfRange)
}

impl From<Outcome> for anyfpu_status {
    #[inline(always)]
    fn from(outcome: Outcome) -> Self {
        Self::from(match outcome {
            Outcome::Done => Status::Ok,
            Outcome::Undefined => Status::Undefined,
            Outcome::Trap(_) => Status::Trap,
        })
    }
}

fn to_number(value: Value) -> anyfpu_number {
    let kind = match value {
        Value::Empty => Kind::None,
        Value::Single(_) => Kind::F32,
        Value::Double(_) => Kind::F64,
        Value::Extended(_) => Kind::F80M,
        Value::X87(_) => Kind::F80,
    };
    anyfpu_number::new(kind, value.to_bits())
}

fn to_value(number: anyfpu_number) -> Result<Value, Error> {
    Ok(match number.format.get()? {
        Kind::None => Value::Empty,
        Kind::F32 => Value::Single(number.as_format()),
        Kind::F64 => Value::Double(number.as_format()),
        Kind::F80M => Value::Extended(number.as_format()),
        Kind::F80 => Value::X87(number.as_format()),
        Kind::F16 | Kind::BF16 | Kind::F128 => return Err(Error::OutOfRange),
    })
}

section! {
    "ARM FPA: state"

    /// An FPA: eight registers, the FPSR and the FPCR.
    opaque anyfpu_fpa;

    /// Whose results to give.
    enum anyfpu_fpa_model: u32 as Model {
        /// The chip, with ARM's support code. A trap writes no result.
        FPA_MODEL_FPA11 = Model::Fpa11,
        /// Linux's emulator. A trapped instruction completes.
        FPA_MODEL_NWFPE = Model::Nwfpe,
    }

    /// An FPU as a Linux program finds it: enabled, with AC set and no traps. Null if the model is
    /// unknown or memory has run out.
    fn fpa_new(model: anyfpu_fpa_model) -> *mut anyfpu_fpa {
        Ok(allocate(Unit::new(Fpa::with_accel(model.get()?, Shielded::fastest()))))
    }

    /// Frees an FPU. It does nothing for null, or from one of that FPU's callbacks.
    fn fpa_free(fpa: *mut anyfpu_fpa) -> () {
        // SAFETY: C passed null or an FPU that it has not freed.
        unsafe { free(fpa) }
    }

    /// The model, which a save state can change.
    fn fpa_get_model(fpa: Reader) -> anyfpu_fpa_model {
        read(fpa, |fpu| anyfpu_fpa_model::of(fpu.model()))
    }

    /// F0 to F7. A register holds an F32, an F64, or an extended: F80M in the FPA11 and F80 in NWFPE,
    /// whose registers start with no format. Writing the other extended format converts it.
    fn fpa_get_register(fpa: Reader, number: u32) -> anyfpu_number {
        let number = register(number)?;
        read(fpa, |fpu| to_number(fpu.register(number)))
    }
    fn fpa_set_register(fpa: Handle, number: u32, value: anyfpu_number) -> anyfpu_status {
        fpa.fpu()?.set_register(register(number)?, to_value(value)?);
        Ok(anyfpu_status::OK)
    }

    /// An exception, which is also the number of its flag in the FPSR.
    enum anyfpu_fpa_exception: u32 as Exception {
        FPA_INVALID = Exception::Invalid,
        FPA_DIVIDE_BY_ZERO = Exception::DivideByZero,
        FPA_OVERFLOW = Exception::Overflow,
        FPA_UNDERFLOW = Exception::Underflow,
        FPA_INEXACT = Exception::Inexact,
    }

    /// The bits of the FPSR and the FPCR.
    const {
        FPA_FPSR_FLAGS = fpa::fpsr::FLAGS,
        /// Flush denormal results to zero.
        FPA_FPSR_ND = fpa::fpsr::ND,
        /// Any change of a signalling NaN's format is invalid.
        FPA_FPSR_NE = fpa::fpsr::NE,
        /// Synchronous operation: no effect.
        FPA_FPSR_SO = fpa::fpsr::SO,
        /// Expanded packed decimal.
        FPA_FPSR_EP = fpa::fpsr::EP,
        /// An unordered comparison sets C too.
        FPA_FPSR_AC = fpa::fpsr::AC,
        /// The trap enables, 16 bits above their flags.
        FPA_FPSR_TRAPS = fpa::fpsr::TRAPS,
        /// Read only.
        FPA_FPSR_SYSTEM_ID = fpa::fpsr::SYSTEM_ID,
        /// Disable: all but WFC and RFC are undefined.
        FPA_FPCR_DA = fpa::fpcr::DA,
        /// Arithmetic bounce.
        FPA_FPCR_AB = fpa::fpcr::AB,
        /// Store bounce.
        FPA_FPCR_SB = fpa::fpcr::SB,
    }

    /// The FPSR and the FPCR. RFC is to get the FPCR and then set it to 0. NWFPE's is always 0.
    fn fpa_get_fpsr(fpa: Reader) -> u32 { read(fpa, Fpa::status) }
    fn fpa_get_fpcr(fpa: Reader) -> u32 { read(fpa, Fpa::control) }
    fn fpa_set_fpsr(fpa: Handle, fpsr: u32) -> anyfpu_status {
        fpa.fpu()?.set_status(fpsr);
        Ok(anyfpu_status::OK)
    }
    fn fpa_set_fpcr(fpa: Handle, fpcr: u32) -> anyfpu_status {
        fpa.fpu()?.set_control(fpcr);
        Ok(anyfpu_status::OK)
    }

    /// The mode of the instructions that encode round-to-nearest. No real FPA can change it.
    fn fpa_redirected_rounding(fpa: Reader) -> anyfpu_rounding {
        read(fpa, |fpu| anyfpu_rounding::of(fpu.redirected_rounding()))
    }
    fn fpa_redirect_rounding(fpa: Handle, rounding: anyfpu_rounding) -> anyfpu_status {
        fpa.fpu()?.redirect_rounding(rounding.get()?);
        Ok(anyfpu_status::OK)
    }

    /// A trapped exception, as its handler needs it.
    struct anyfpu_fpa_trap {
        /// The most urgent whose trap is enabled.
        exception: anyfpu_fpa_exception,
        /// What would have been written, if anything.
        result: anyfpu_number,
    }

    /// Gives the latest trap, once. After that, ANYFPU_EMPTY.
    fn fpa_take_trap(fpa: Handle, trap: Out<anyfpu_fpa_trap>) -> anyfpu_status {
        let place = trap.place()?;
        let Some(trap) = fpa.fpu()?.take_trap() else {
            return Ok(Status::Empty.into());
        };
        place.set(anyfpu_fpa_trap {
            exception: anyfpu_fpa_exception::of(trap.exception),
            result: to_number(trap.result.unwrap_or(Value::Empty)),
        });
        Ok(anyfpu_status::OK)
    }

    /// A save state has this many bytes, the same on every host. It holds any trap not yet taken.
    /// Bytes that are refused leave the FPU as it was.
    const { FPA_SAVE_SIZE = fpa::Fpa::SAVE_LEN, }
    fn fpa_save(fpa: Reader, buffer: Out<u8>, size: usize) -> anyfpu_status {
        buffer.fill(size, &read(fpa, Fpa::save)?)?;
        Ok(anyfpu_status::OK)
    }
    fn fpa_restore(fpa: Handle, bytes: In<u8>, size: usize) -> anyfpu_status {
        // SAFETY: C passed `size` bytes.
        let bytes = unsafe { bytes.array(size)?.as_ref() };
        let fpu = Fpa::restore_with_accel(bytes, Shielded::fastest())?;
        *fpa.unit()? = Unit::new(fpu);
        Ok(anyfpu_status::OK)
    }
}
