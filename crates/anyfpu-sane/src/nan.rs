//! NaNs, and the codes that tell where each came from.
//!
//! ```
//! use anyfpu_core::F80M;
//! use anyfpu_sane::{Sane, nan};
//!
//! let quotient = Sane::new().div(F80M::ZERO, F80M::ZERO);
//! assert_eq!(nan::code(quotient), Some(nan::DIVIDE));
//! assert_eq!(quotient, F80M::new(0x7FFF, 0x4004_0000_0000_0000));
//! ```

use anyfpu_core::{F80M, Float};

use crate::{Exceptions, Operand, Precision, Sane};

/// The square root of a negative number.
pub const SQRT: u8 = 1;
/// Infinities that cancel.
pub const ADD: u8 = 2;
/// Zero over zero, or infinity over infinity.
pub const DIVIDE: u8 = 4;
/// Zero times infinity.
pub const MULTIPLY: u8 = 8;
/// The remainder of an infinity, or by zero.
pub const REMAINDER: u8 = 9;
/// Text that is no number.
pub const BAD_STRING: u8 = 17;
/// The NaN of a [`Comp`](crate::Comp).
pub const COMP: u8 = 20;
/// A NaN that had no payload.
pub const ZERO: u8 = 21;
/// A trigonometric function of infinity.
pub const TRIG: u8 = 33;
/// The logarithm of a negative number.
pub const LOG: u8 = 36;
/// A power with no value.
pub const POWER: u8 = 37;
/// Compound or annuity with no value.
pub const FINANCIAL: u8 = 38;

pub(crate) const QUIET: u64 = 1 << 62;
/// All of a significand but the integer bit, which a NaN ignores and is written without.
pub(crate) const FRACTION: u64 = u64::MAX >> 1;
const CODE_SHIFT: u32 = 48;

/// The positive quiet NaN with this code. Code 0 gives [`ZERO`].
#[inline]
pub const fn new(code: u8) -> F80M {
    let code = if code == 0 { ZERO } else { code };
    F80M::new(0x7FFF, QUIET | (code as u64) << CODE_SHIFT)
}

/// The code of `x`, if it is a NaN.
#[inline]
pub fn code(x: impl Operand) -> Option<u8> {
    let x = x.widen();
    x.is_nan().then_some((x.sig >> CODE_SHIFT) as u8)
}

impl Sane {
    /// Raises invalid, and gives the positive NaN with this code.
    pub(crate) fn invalid(&mut self, code: u8) -> F80M {
        self.raise(Exceptions::INVALID);
        new(code)
    }

    /// The result at `precision` if an operand is a NaN. One operand is passed as both.
    #[inline]
    pub(crate) fn nan_result(
        &mut self,
        dst: F80M,
        src: F80M,
        precision: Precision,
    ) -> Option<F80M> {
        if dst.is_finite() && src.is_finite() {
            return None;
        }
        // The larger code wins, and the source in a tie.
        let chosen = if code(dst) > code(src) { dst } else { src };
        code(chosen)?;
        if dst.is_signalling_nan() || src.is_signalling_nan() {
            self.raise(Exceptions::INVALID);
        }
        let kept = u64::MAX << (u64::BITS - precision.bits());
        Some(match chosen.sig & FRACTION & !QUIET & kept {
            0 => new(ZERO).copy_sign(chosen),
            payload => F80M::new(chosen.sign_exp, QUIET | payload),
        })
    }
}
