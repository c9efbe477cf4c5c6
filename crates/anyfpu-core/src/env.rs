//! The state that operations read and write.

use crate::rules::Underflow;
use crate::{Accel, Flags, Path, Portable, RuleSet, Rules};

/// Which neighbour an inexact result takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Rounding {
    /// The nearer; of two equally near, the even one.
    #[default]
    NearestEven,
    /// The one of smaller magnitude.
    TowardZero,
    /// The lesser.
    TowardNegative,
    /// The greater.
    TowardPositive,
    /// The nearer; of two equally near, the one of larger magnitude.
    NearestAway,
    /// The odd one. A later rounding to at least two bits fewer is then correct.
    Odd,
}

impl Rounding {
    /// Every mode.
    pub const ALL: [Self; 6] = [
        Self::NearestEven,
        Self::TowardZero,
        Self::TowardNegative,
        Self::TowardPositive,
        Self::NearestAway,
        Self::Odd,
    ];
}

/// How far an 80-bit result is rounded. Other formats ignore it.
///
/// It governs add, subtract, multiply, divide, square root, fused multiply-add,
/// [`Float::round_to_precision`](crate::Float::round_to_precision) and
/// [`Unrounded::round`](crate::Unrounded::round). Conversions and the rest keep all 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Precision {
    /// 64 bits.
    #[default]
    Extended,
    /// 53 bits with the extended exponent range, as on the x87.
    DoubleSignificand,
    /// 24 bits with the extended exponent range, as on the x87.
    SingleSignificand,
    /// 53 bits and the exponent range of [`F64`](crate::F64), as on the FPA and the 68881.
    Double,
    /// 24 bits and the exponent range of [`F32`](crate::F32), as on the FPA and the 68881.
    Single,
}

bitflags::bitflags! {
    /// The switches of a floating-point control register. None set is IEEE 754's default.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modes: u8 {
        /// Subnormal operands count as zeros of their sign, and raise
        /// [`Flags::FLUSHED_OPERAND`].
        const FLUSH_INPUTS = 1;
        /// Tiny results become zeros of their sign, and raise underflow.
        const FLUSH_OUTPUTS = 1 << 1;
        /// Every NaN result is the default NaN.
        const DEFAULT_NAN = 1 << 2;
        /// Overflow is trapped: the result is rounded as if the range had no end, and its exponent
        /// is lowered by three quarters of the range (192, 1536 or 24576). Inexact tells whether
        /// that rounding was. A result that is still too large for its format overflows in the usual
        /// way; under a reduced [`Precision`] that format is the 80-bit one.
        const WRAP_OVERFLOW = 1 << 3;
        /// Underflow is trapped: every tiny result raises it, exact or not, and has its exponent
        /// raised in the same way. This takes priority over [`FLUSH_OUTPUTS`](Self::FLUSH_OUTPUTS).
        const WRAP_UNDERFLOW = 1 << 4;
    }
}

/// A floating-point environment: modes, flags and a chip's rules.
///
/// It is a few bytes of plain data. Change the public fields at any time.
///
/// ```
/// use anyfpu_core::{Env, F32, Flags, Float, Modes, rules};
///
/// let mut env = Env::new(rules::Sse);
/// env.modes |= Modes::FLUSH_OUTPUTS;
/// let tiny = F32::from(1e-30).mul(F32::from(1e-10), &mut env);
/// assert_eq!(tiny, F32::ZERO);
/// assert_eq!(env.take_flags(), Flags::UNDERFLOW | Flags::INEXACT);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Env<R = Rules, A = Path> {
    /// The exceptions raised since the caller last cleared them.
    pub flags: Flags,
    /// The rounding mode.
    pub rounding: Rounding,
    /// The precision of 80-bit results.
    pub precision: Precision,
    /// Flushing, default NaN and trapped results.
    pub modes: Modes,
    /// The chip's rules.
    pub rules: R,
    /// The host instructions that operations may use. Results do not depend on it.
    pub accel: A,
}

impl<R: RuleSet> Env<R> {
    /// IEEE 754's default environment, on the fastest path that this CPU has.
    ///
    /// A program that changes the host's own floating-point modes, or reads the host's flags, must
    /// use [`with_accel`](Self::with_accel) and [`Shielded`](crate::Shielded) instead.
    #[inline]
    pub fn new(rules: R) -> Self {
        Self::with_accel(rules, Path::fastest())
    }
}

impl<R: RuleSet + Default> Default for Env<R> {
    #[inline]
    fn default() -> Self {
        Self::new(R::default())
    }
}

impl<R: RuleSet, A: Accel> Env<R, A> {
    /// IEEE 754's default environment, with a chosen [`Accel`].
    #[inline]
    pub const fn with_accel(rules: R, accel: A) -> Self {
        Self {
            flags: Flags::empty(),
            rounding: Rounding::NearestEven,
            precision: Precision::Extended,
            modes: Modes::empty(),
            rules,
            accel,
        }
    }

    /// Returns the flags and clears them.
    #[inline]
    pub fn take_flags(&mut self) -> Flags {
        core::mem::take(&mut self.flags)
    }

    /// Runs an out-of-line `step` on a copy. The caller's environment then never has its address
    /// taken, and can stay in registers.
    #[inline(always)]
    pub(crate) fn aside<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        core::hint::cold_path();
        let mut copy = Self {
            flags: Flags::empty(),
            ..*self
        };
        let result = step(&mut copy);
        self.flags |= copy.flags;
        result
    }

    /// A default environment with the same rules, for a step whose flags are dropped.
    #[inline]
    pub(crate) fn scratch(&self, rounding: Rounding) -> Env<R, Portable> {
        Env {
            rounding,
            ..Env::with_accel(self.rules, Portable)
        }
    }

    #[inline(always)]
    pub(crate) fn rules(&self) -> &Rules {
        self.rules.rules()
    }

    #[inline(always)]
    pub(crate) fn raise_invalid(&mut self, cause: Flags) {
        self.flags |= Flags::INVALID | cause;
    }

    /// Raises the subnormal-operand flag if one was `used` and the rules have that flag.
    #[inline(always)]
    pub(crate) fn note_subnormal(&mut self, used: bool) {
        if self.rules().flags_subnormal_operands && !self.modes.contains(Modes::FLUSH_INPUTS) {
            self.flags |= Flags::SUBNORMAL_OPERAND.when(used);
        }
    }

    /// Whether subnormal operands are numbers like any other.
    #[inline(always)]
    pub(crate) fn subnormal_operands_are_plain(&self) -> bool {
        !self.rules().flags_subnormal_operands && !self.modes.contains(Modes::FLUSH_INPUTS)
    }

    /// Whether exact subnormal results are too.
    #[inline(always)]
    pub(crate) fn subnormals_are_plain(&self) -> bool {
        self.subnormal_operands_are_plain()
            && self.rules().underflow != Underflow::Tiny
            && !self
                .modes
                .intersects(Modes::FLUSH_OUTPUTS | Modes::WRAP_UNDERFLOW)
    }
}
