//! ARM's FPA: the handle and its state.

pub mod execute;
pub mod operations;

use core::cell::{RefCell, RefMut};
use std::alloc::{self, Layout};

use anyfpu_arm::fpa::{self, Exception, Model, Outcome, Reg, RestoreError, Value};
use anyfpu_core::Shielded;

use crate::env::anyfpu_rounding;
use crate::formats::{Kind, anyfpu_number};
use crate::interface::{In, Out};
use crate::status::{Error, Status, anyfpu_status};
use execute::Decoder;

type Fpa = fpa::Fpa<Shielded>;

/// The cell refuses a call from one of the FPU's own callbacks.
pub struct anyfpu_fpa(RefCell<Unit>);

struct Unit {
    fpu: Fpa,
    decoder: Decoder,
}

impl Unit {
    fn new(fpu: Fpa) -> Self {
        let decoder = Decoder::new(fpu.model());
        Self { fpu, decoder }
    }
}

/// A `const anyfpu_fpa *`.
type Reader<'a> = Option<&'a anyfpu_fpa>;

/// An `anyfpu_fpa *`. To Rust it is shared, since a callback may hold it too.
#[repr(transparent)]
struct Handle<'a>(Reader<'a>);

#[cfg(test)]
impl crate::interface::header::Spelling for Handle<'_> {
    fn declare(name: &str) -> String {
        <*mut anyfpu_fpa>::declare(name)
    }
}

impl<'a> Handle<'a> {
    #[inline(always)]
    fn unit(self) -> Result<RefMut<'a, Unit>, Error> {
        let cell = &self.0.ok_or(Error::NullPointer)?.0;
        cell.try_borrow_mut().map_err(|_| Error::Busy)
    }

    #[inline(always)]
    fn fpu(self) -> Result<RefMut<'a, Fpa>, Error> {
        Ok(RefMut::map(self.unit()?, |unit| &mut unit.fpu))
    }
}

#[inline(always)]
fn read<T>(fpa: Reader, query: impl FnOnce(&Fpa) -> T) -> Result<T, Error> {
    let cell = &fpa.ok_or(Error::NullPointer)?.0;
    // SAFETY: no callback runs during a query, so nothing can borrow the cell meanwhile.
    let unit = unsafe { cell.try_borrow_unguarded() }.map_err(|_| Error::Busy)?;
    Ok(query(&unit.fpu))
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

/// As `Box::new`, but null if memory has run out.
fn allocate(unit: Unit) -> *mut anyfpu_fpa {
    // SAFETY: the layout is not empty, and only a successful allocation is written.
    unsafe {
        let place = alloc::alloc(Layout::new::<anyfpu_fpa>()).cast::<anyfpu_fpa>();
        if !place.is_null() {
            place.write(anyfpu_fpa(RefCell::new(unit)));
        }
        place
    }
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
        // SAFETY: the pointer is null or came from `allocate`, and no call is using it.
        unsafe {
            read(fpa.as_ref(), |_| ())?;
            drop(Box::from_raw(fpa));
        }
        Ok(())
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
        let fpu = Fpa::restore_with_accel(bytes, Shielded::fastest()).map_err(|error| match error {
            RestoreError::NotASaveState => Error::NotAState,
            RestoreError::UnknownVersion(_) => Error::StateVersion,
            RestoreError::WrongLength(_) => Error::StateLength,
            RestoreError::Damaged(_) => Error::StateDamaged,
        })?;
        *fpa.unit()? = Unit::new(fpu);
        Ok(anyfpu_status::OK)
    }
}
