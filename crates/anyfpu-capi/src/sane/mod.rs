//! Apple's SANE: the handle and its state.

pub mod decimal;
pub mod execute;
pub mod operations;

use ::anyfpu_sane::{Environment, Exceptions, Sane};

use crate::env::anyfpu_rounding;
use crate::handle::{self, Guarded, allocate, free, inspect};
use crate::interface::{In, Out};
use crate::status::{Error, anyfpu_status};

type anyfpu_sane = Guarded<Sane>;
type Reader<'a> = Option<&'a anyfpu_sane>;
type Handle<'a> = handle::Handle<'a, Sane>;

/// Runs a step that has no result.
#[inline(always)]
fn change(sane: Handle, step: impl FnOnce(&mut Sane)) -> Result<anyfpu_status, Error> {
    step(&mut *sane.unit()?);
    Ok(anyfpu_status::OK)
}

section! {
    "SANE: state"

    /// SANE's state: the environment word and the halt vector.
    opaque anyfpu_sane;

    /// SANE as a program finds it: all zero. Null if memory has run out.
    fn sane_new() -> *mut anyfpu_sane {
        Ok(allocate(Sane::new()))
    }

    /// Frees a state. It does nothing for null, or from one of that state's callbacks.
    fn sane_free(sane: *mut anyfpu_sane) -> () {
        // SAFETY: C passes null, or what `sane_new` gave.
        unsafe { free(sane) }
    }

    /// The exceptions. In the environment word these bits enable halts, and the flags are 8 bits up.
    const {
        SANE_INVALID = Exceptions::INVALID.bits(),
        SANE_UNDERFLOW = Exceptions::UNDERFLOW.bits(),
        SANE_OVERFLOW = Exceptions::OVERFLOW.bits(),
        SANE_DIVIDE_BY_ZERO = Exceptions::DIVIDE_BY_ZERO.bits(),
        SANE_INEXACT = Exceptions::INEXACT.bits(),
    }

    /// The fields of the environment word.
    const {
        /// 0 to nearest, 1 upward, 2 downward, 3 toward zero.
        SANE_ENV_DIRECTION = Environment::DIRECTION,
        SANE_ENV_FLAGS = Environment::FLAGS,
        /// The last operation rounded away from zero.
        SANE_ENV_ROUNDED_UP = Environment::ROUNDED_UP,
        /// 0 extended, 1 double, 2 single.
        SANE_ENV_PRECISION = Environment::PRECISION,
        SANE_ENV_HALTS = Environment::HALTS,
    }

    /// FGETENV, FSETENV, FGETHV and FSETHV. Setting never halts.
    fn sane_get_environment(sane: Reader) -> u16 { inspect(sane, |sane| sane.environment().0) }
    fn sane_set_environment(sane: Handle, environment: u16) -> anyfpu_status {
        change(sane, |sane| sane.set_environment(Environment(environment)))
    }
    fn sane_get_halt_vector(sane: Reader) -> u32 { inspect(sane, Sane::halt_vector) }
    fn sane_set_halt_vector(sane: Handle, address: u32) -> anyfpu_status {
        change(sane, |sane| sane.set_halt_vector(address))
    }

    /// FPROCENTRY, FPROCEXIT, and FSETXCP for a set of exceptions.
    fn sane_proc_entry(sane: Handle) -> u16 { Ok(sane.unit()?.proc_entry().0) }
    fn sane_proc_exit(sane: Handle, saved: u16) -> anyfpu_status {
        change(sane, |sane| sane.proc_exit(Environment(saved)))
    }
    fn sane_raise(sane: Handle, exceptions: u32) -> anyfpu_status {
        let exceptions = u8::try_from(exceptions).ok().and_then(Exceptions::from_bits);
        let exceptions = exceptions.ok_or(Error::OutOfRange)?;
        change(sane, |sane| sane.raise(exceptions))
    }

    /// The exceptions that typed calls have halted on since this was last called. Such a call cannot
    /// run a handler, so it gives its usual result.
    fn sane_take_halt(sane: Handle) -> u32 { Ok(sane.unit()?.take_halt().bits().into()) }

    /// The mode that is used while the environment says to nearest. No Macintosh can change it.
    fn sane_redirected_rounding(sane: Reader) -> anyfpu_rounding {
        inspect(sane, |sane| anyfpu_rounding::of(sane.redirected_rounding()))
    }
    fn sane_redirect_rounding(sane: Handle, rounding: anyfpu_rounding) -> anyfpu_status {
        let rounding = rounding.get()?;
        change(sane, |sane| sane.redirect_rounding(rounding))
    }

    /// A save state has this many bytes, the same on every host. It holds any halt not yet taken.
    /// Bytes that are refused leave the state as it was.
    const { SANE_SAVE_SIZE = Sane::SAVE_LEN, }
    fn sane_save(sane: Reader, buffer: Out<u8>, size: usize) -> anyfpu_status {
        buffer.fill(size, &inspect(sane, Sane::save)?)?;
        Ok(anyfpu_status::OK)
    }
    fn sane_restore(sane: Handle, bytes: In<u8>, size: usize) -> anyfpu_status {
        // SAFETY: C passed `size` bytes.
        let restored = Sane::restore(unsafe { bytes.array(size)?.as_ref() })?;
        change(sane, |sane| *sane = restored)
    }
}
