//! SoftFloat's four variables: globals, or one set for each thread.

use core::cell::Cell;

use crate::specialisation::RULES;
use anyfpu_core::rules::Tininess;

/// A `uint_fast8_t` that C reads and writes directly.
#[repr(transparent)]
pub struct Variable(Cell<u8>);

// SAFETY: as with Berkeley's library, callers of the build with globals take turns.
unsafe impl Sync for Variable {}

/// Defines each variable for C, and a function that lends it to Rust.
macro_rules! variables {
    ($($(#[$doc:meta])* $name:ident as $c_name:ident = $initial:expr;)*) => {pastey::paste! {$(
        #[cfg(not(feature = "thread-local"))]
        #[unsafe(no_mangle)]
        static $c_name: Variable = Variable(Cell::new($initial));

        /// Stable Rust cannot export a thread-local variable, so `softfloat.h` makes its name a
        /// macro that calls this, as `errno` is.
        #[cfg(feature = "thread-local")]
        #[unsafe(no_mangle)]
        extern "C" fn [<$c_name _location>]() -> *const Variable {
            thread_local!(static OWN: Variable = const { Variable(Cell::new($initial)) });
            OWN.with(|variable| &raw const *variable)
        }

        $(#[$doc])*
        #[inline(always)]
        pub fn $name() -> &'static Cell<u8> {
            #[cfg(not(feature = "thread-local"))]
            return &$c_name.0;
            #[cfg(feature = "thread-local")]
            // SAFETY: the variable lasts as long as its thread, which a `&Cell` cannot leave.
            return unsafe { &(*[<$c_name _location>]()).0 };
        }
    )*}};
}

variables! {
    /// The five flags, in the order of the core's.
    flags as softfloat_exceptionFlags = 0;
    /// One of `softfloat_round_*`.
    rounding as softfloat_roundingMode = 0;
    /// 0 for before rounding, 1 for after.
    tininess as softfloat_detectTininess = matches!(RULES.tininess, Tininess::AfterRounding) as u8;
    /// The format whose precision 80-bit results get: 32, 64 or 80.
    precision as extF80_roundingPrecision = 80;
}

#[unsafe(no_mangle)]
extern "C" fn softfloat_raiseFlags(raised: u8) {
    flags().update(|flags| flags | raised);
}
