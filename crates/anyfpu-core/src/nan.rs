//! Which NaN an operation returns.
//!
//! The `sig` of a NaN [`Value`] holds, from the top: the stored integer bit (clear if the format has
//! none), the quiet bit, the payload. Narrowing drops the low bits. A zero `sig`, which no true NaN
//! has, marks an encoding that the rules refuse.

use crate::rules::NanChoice;
use crate::value::Value;
use crate::word::Word;
use crate::{Accel, Env, Flags, Modes, RuleSet};

impl<W: Word> Value<W> {
    #[inline(always)]
    pub fn unsupported(sign: bool) -> Self {
        Self::nan(sign, W::ZERO)
    }

    #[inline(always)]
    fn is_unsupported(self) -> bool {
        self.is_nan() && self.sig == W::ZERO
    }

    #[inline(always)]
    pub fn is_quiet_nan(self) -> bool {
        self.is_nan() && (self.sig << 1).top_is_set()
    }

    #[inline(always)]
    fn is_signalling_nan(self) -> bool {
        self.is_nan() && !self.is_unsupported() && !self.is_quiet_nan()
    }

    /// Whether `choice` takes this NaN over an `earlier` one.
    #[inline(always)]
    pub fn displaces(self, earlier: Self, choice: NanChoice) -> bool {
        match choice {
            NanChoice::Default | NanChoice::First => false,
            NanChoice::SignallingFirst => self.is_signalling_nan() && !earlier.is_signalling_nan(),
            NanChoice::QuietFirst => earlier.is_signalling_nan(),
            NanChoice::LargerSignificand => {
                (self.sig << 1, !self.sign) > (earlier.sig << 1, !earlier.sign)
            }
        }
    }
}

#[inline(always)]
fn default_nan<W: Word>(env: &Env<impl RuleSet, impl Accel>) -> Value<W> {
    let nan = env.rules().default_nan;
    Value::nan(
        nan.negative,
        if nan.all_ones {
            !W::ZERO
        } else {
            W::TOP | W::TOP >> 1
        },
    )
}

/// The result of an invalid operation that has no NaN operand.
#[inline(always)]
pub fn invalid<W: Word>(cause: Flags, env: &mut Env<impl RuleSet, impl Accel>) -> Value<W> {
    env.raise_invalid(cause);
    default_nan(env)
}

/// Raises invalid if the operand is a signalling NaN or an unsupported encoding.
#[inline(always)]
pub fn signal<W: Word>(operand: Value<W>, env: &mut Env<impl RuleSet, impl Accel>) {
    if operand.is_signalling_nan() {
        env.raise_invalid(Flags::SIGNALLING_NAN);
    } else if operand.is_unsupported() {
        env.raise_invalid(Flags::UNSUPPORTED_ENCODING);
    }
}

/// The result of an operation on these operands, of which at least one is a NaN.
#[inline(always)]
pub fn propagate<W: Word, const N: usize>(
    operands: [Value<W>; N],
    env: &mut Env<impl RuleSet, impl Accel>,
) -> Value<W> {
    let (sign, sig) = choose(&operands, env);
    Value::nan(sign, sig)
}

#[cold]
#[inline(never)]
fn choose<W: Word>(operands: &[Value<W>], env: &mut Env<impl RuleSet, impl Accel>) -> (bool, W) {
    let choice = env.rules().nan_choice;
    let mut any_unsupported = false;
    let mut chosen: Option<Value<W>> = None;
    for &nan in operands.iter().filter(|operand| operand.is_nan()) {
        signal(nan, env);
        any_unsupported |= nan.is_unsupported();
        if chosen.is_none_or(|earlier| nan.displaces(earlier, choice)) {
            chosen = Some(nan);
        }
    }
    let nan = result(chosen.filter(|_| !any_unsupported), env);
    (nan.sign, nan.sig)
}

/// The NaN that an operation gives once it has `chosen` among its operands, or found none fit.
#[inline(always)]
pub fn result<W: Word>(chosen: Option<Value<W>>, env: &Env<impl RuleSet, impl Accel>) -> Value<W> {
    let use_default =
        env.rules().nan_choice == NanChoice::Default || env.modes.contains(Modes::DEFAULT_NAN);
    let nan = chosen.filter(|_| !use_default).unwrap_or(default_nan(env));
    Value::nan(nan.sign, nan.sig | W::TOP >> 1)
}
