//! Which NaN an operation returns.

use crate::rules::NanChoice;
use crate::value::Value;
use crate::word::Word;
use crate::{Accel, Env, Flags, Modes, RuleSet};

/// A NaN apart from any format. Narrowing drops the low bits of `sig`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nan<W> {
    pub sign: bool,
    /// From the top: the stored integer bit (clear if the format has none), the quiet bit, the
    /// payload.
    pub sig: W,
    /// Not a true NaN, but an encoding that the rules refuse.
    pub unsupported: bool,
}

impl<W: Word> Nan<W> {
    #[inline(always)]
    pub fn is_quiet(self) -> bool {
        self.sig & (W::TOP >> 1) != W::ZERO
    }

    #[inline(always)]
    pub fn is_signalling(self) -> bool {
        !self.unsupported && !self.is_quiet()
    }

    /// Why this operand makes an operation invalid. Empty if it does not.
    #[inline]
    pub fn invalid_cause(self) -> Flags {
        Flags::SIGNALLING_NAN.when(self.is_signalling())
            | Flags::UNSUPPORTED_ENCODING.when(self.unsupported)
    }

    #[inline]
    pub fn default(rules: &impl RuleSet) -> Self {
        let nan = rules.rules().default_nan;
        let sig = if nan.all_ones {
            !W::ZERO
        } else {
            W::TOP | W::TOP >> 1
        };
        Self {
            sign: nan.negative,
            sig,
            unsupported: false,
        }
    }

    fn prefer(self, later: Self, choice: NanChoice) -> Self {
        let take_later = match choice {
            NanChoice::Default | NanChoice::First => false,
            NanChoice::SignallingFirst => later.is_signalling() && !self.is_signalling(),
            NanChoice::QuietFirst => self.is_signalling(),
            NanChoice::LargerSignificand => {
                (later.sig << 1, !later.sign) > (self.sig << 1, !self.sign)
            }
        };
        if take_later { later } else { self }
    }
}

/// The result of an invalid operation that has no NaN operand.
#[inline]
pub fn invalid<W: Word>(cause: Flags, env: &mut Env<impl RuleSet, impl Accel>) -> Value<W> {
    env.raise_invalid(cause);
    Value::Nan(Nan::default(&env.rules))
}

/// Raises invalid if one of the operands calls for it.
#[inline]
pub fn signal<W: Word>(nans: &[Option<Nan<W>>], env: &mut Env<impl RuleSet, impl Accel>) {
    let cause: Flags = nans
        .iter()
        .flatten()
        .map(|nan| nan.invalid_cause())
        .collect();
    env.flags |= cause | Flags::INVALID.when(!cause.is_empty());
}

/// The result of an operation whose operands include these NaNs.
#[inline]
pub fn propagate<W: Word>(
    nans: &[Option<Nan<W>>],
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Value<W> {
    signal(nans, env);
    let choice = env.rules().nan_choice;
    let use_default = choice == NanChoice::Default
        || env.modes.contains(Modes::DEFAULT_NAN)
        || nans.iter().flatten().any(|nan| nan.unsupported);
    Value::Nan(
        match nans
            .iter()
            .flatten()
            .copied()
            .reduce(|first, later| first.prefer(later, choice))
        {
            Some(nan) if !use_default => Nan {
                sig: nan.sig | W::TOP >> 1,
                ..nan
            },
            _ => Nan::default(&env.rules),
        },
    )
}
