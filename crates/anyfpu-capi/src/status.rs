//! How a call ended.

use core::ffi::{CStr, c_char};

use crate::interface::Refusal;

/// C's `char`, which is a type of its own there.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Char(pub c_char);

impl<T> Refusal for *const T {
    fn refusal(_: Error) -> Self {
        core::ptr::null()
    }
}

impl<T> Refusal for *mut T {
    fn refusal(_: Error) -> Self {
        core::ptr::null_mut()
    }
}

/// Defines [`Status`] and [`Error`], and gives each variant its C name, number and text.
macro_rules! statuses {
    ($($type:ident { $($variant:ident $name:ident = $number:literal, $text:literal;)* })*) => {
        $(
            #[derive(Clone, Copy, Debug)]
            #[repr(i8)]
            pub enum $type {
                $($variant = $number,)*
            }
        )*

        const STATUSES: &[(&str, i32, &CStr)] = &[$($((stringify!($name), $number, $text),)*)*];
    };
}

statuses! {
    Status {
        Ok OK = 0, c"done";
        Undefined UNDEFINED = 1, c"the instruction is undefined";
        Trap TRAP = 2, c"an exception's trap is enabled";
        Fault FAULT = 3, c"a memory callback failed";
        Empty EMPTY = 4, c"there is nothing to give";
        IntegerDivide M88K_INTEGER_DIVIDE = 8, c"the 88100 takes its integer divide exception";
        Precise M88K_PRECISE = 114, c"the 88100 takes its precise floating-point exception";
        Imprecise M88K_IMPRECISE = 115, c"the 88100 takes its imprecise floating-point exception";
    }
    Error {
        NullPointer ERROR_NULL_POINTER = -1, c"a pointer or a callback is null";
        OutOfRange ERROR_OUT_OF_RANGE = -2, c"an argument is out of range";
        BadEnv ERROR_BAD_ENV = -3, c"a field of the environment is out of range";
        Misaligned ERROR_MISALIGNED = -4, c"an array is not aligned for its type";
        Overlap ERROR_OVERLAP = -5, c"an output overlaps another array";
        BufferTooSmall ERROR_BUFFER_TOO_SMALL = -6, c"the buffer is too small";
        Busy ERROR_BUSY = -7, c"the FPU was called from its own callback";
        NotAState ERROR_NOT_A_STATE = -8, c"the bytes are not a save state of this FPU";
        StateVersion ERROR_STATE_VERSION = -9, c"the save state has an unknown version";
        StateLength ERROR_STATE_LENGTH = -10, c"the save state is too short or too long";
        StateDamaged ERROR_STATE_DAMAGED = -11, c"the save state is damaged";
        NotANumber ERROR_NOT_A_NUMBER = -12, c"the text is not a number";
    }
}

/// A [`Status`] or an [`Error`], for C.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct anyfpu_status(i32);

named_in_c!(anyfpu_status);

impl anyfpu_status {
    pub const OK: Self = Self(Status::Ok as i32);
}

impl From<Status> for anyfpu_status {
    #[inline(always)]
    fn from(status: Status) -> Self {
        Self(status as i32)
    }
}

impl Refusal for anyfpu_status {
    #[inline(always)]
    fn refusal(error: Error) -> Self {
        Self(error as i32)
    }
}

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");

section! {
    "Status"

    /// How a call ended. Errors are negative, and are the caller's; the rest are the guest's.
    verbatim |header| {
        let texts = STATUSES.iter().map(|&(name, number, text)| {
            (name.into(), number, format!(" {}", text.to_string_lossy()))
        });
        header.numbered::<anyfpu_status, i32>(texts.collect());
    }

    /// A status in words. The text is constant.
    fn status_text(status: anyfpu_status) -> *const Char {
        let known = STATUSES.iter().find(|(_, number, _)| *number == status.0);
        Ok(known.map_or(c"unknown status", |(_, _, text)| text).as_ptr().cast())
    }

    /// The library's version, such as "1.2.3".
    fn version() -> *const Char {
        Ok(VERSION.as_ptr().cast())
    }
}
