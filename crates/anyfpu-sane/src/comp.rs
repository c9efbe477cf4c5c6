//! The integer type for accounting.

use anyfpu_core::{Accel, Class, Env, Flags, Float, RuleSet};

use crate::nan;

/// A 64-bit integer whose most negative value stands for a NaN.
///
/// ```
/// use anyfpu_core::{Env, F64, Flags, rules};
/// use anyfpu_sane::Comp;
///
/// let mut env = Env::new(rules::Arm);
/// assert_eq!(Comp::from_float(F64::from(2.5), &mut env), Comp(2));
/// assert_eq!(env.take_flags(), Flags::INEXACT);
/// assert_eq!(Comp::from_float(F64::from(1e19), &mut env), Comp::NAN);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Comp(pub i64);

impl Comp {
    /// The only NaN.
    pub const NAN: Self = Self(i64::MIN);

    /// The value, rounded to `F` by the mode of `env`. The NaN becomes SANE's quiet `NAN(020)`.
    #[inline]
    pub fn to_float<F: Float>(self, env: &mut Env<impl RuleSet, impl Accel>) -> F {
        match self {
            Self::NAN => nan::new(nan::COMP).convert(env),
            Self(n) => F::from_int(n, env),
        }
    }

    /// `x` rounded to an integer by the mode of `env`. What does not fit gives the NaN and, unless
    /// it is a quiet NaN, raises invalid and not inexact.
    #[inline]
    pub fn from_float(x: impl Float, env: &mut Env<impl RuleSet, impl Accel>) -> Self {
        let mut trial = Env {
            flags: Flags::empty(),
            ..*env
        };
        let comp = Self(x.to_int(env.rounding, &mut trial));
        if comp != Self::NAN && !trial.flags.contains(Flags::INVALID) {
            env.flags |= trial.flags;
            return comp;
        }
        if x.classify() != Class::QuietNan {
            env.flags |= (trial.flags - Flags::INEXACT) | Flags::INVALID | Flags::INTEGER_RANGE;
        }
        Self::NAN
    }
}
