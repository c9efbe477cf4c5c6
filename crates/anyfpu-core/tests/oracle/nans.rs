//! The bits of a NaN result, as the rules' documentation gives them.

use anyfpu_core::rules::{NanChoice, Unnormals};
use anyfpu_core::{Env, Modes};
use testkit::{Format, Layout};

const QUIET: u128 = 1 << 127;

#[derive(Clone, Copy)]
pub struct Nan {
    negative: bool,
    /// Whether the integer bit is stored and set.
    integer_bit: bool,
    /// The fraction, moved to the top.
    frac: u128,
    /// Whether this is an x87 encoding that the rules refuse.
    refused: bool,
}

impl Nan {
    pub fn of(format: Format, bits: u128, env: &Env) -> Self {
        let (negative, _, sig) = format.unpack(bits);
        let integer_bit = format.layout != Layout::Interchange && sig >= format.integer_bit();
        let strict = format.layout == Layout::Intel && env.rules.unnormals == Unnormals::Invalid;
        Self {
            negative,
            integer_bit,
            frac: sig << (129 - format.precision),
            refused: strict && !integer_bit,
        }
    }

    pub fn encode(self, format: Format) -> u128 {
        let integer_bit = self.integer_bit || format.layout == Layout::Intel;
        let sig = u128::from(integer_bit) << 127 | self.frac >> 1;
        format.pack(
            self.negative,
            format.top_field(),
            sig >> (128 - format.precision),
        )
    }
}

/// The quiet NaN that comes of an operation with these NaN operands, if any.
pub fn choose(operands: &[Option<Nan>], env: &Env) -> Nan {
    let nans = || operands.iter().flatten();
    let forced = env.modes.contains(Modes::DEFAULT_NAN) || nans().any(|nan| nan.refused);
    let chosen = match env.rules.nan_choice {
        _ if forced => None,
        NanChoice::Default => None,
        NanChoice::First => nans().next(),
        NanChoice::SignallingFirst => nans().find(|nan| nan.frac < QUIET).or(nans().next()),
        NanChoice::QuietFirst => nans().find(|nan| nan.frac >= QUIET).or(nans().next_back()),
        NanChoice::LargerSignificand => nans().min_by_key(|nan| (!nan.frac, nan.negative)),
    };
    let default = env.rules.default_nan;
    chosen.map_or(
        Nan {
            negative: default.negative,
            integer_bit: true,
            frac: if default.all_ones { u128::MAX } else { QUIET },
            refused: false,
        },
        |&nan| Nan {
            frac: nan.frac | QUIET,
            ..nan
        },
    )
}
