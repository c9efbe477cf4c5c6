//! Comparing and classifying.

use core::cmp::Ordering;

use anyfpu_core::{Class, Float, MinMaxNan};

use crate::env::{EnvPointer, run};
use crate::formats::Format;

section! {
    "Comparisons and classes"

    /// How a stands to b.
    enum anyfpu_order: u32 as Option<Ordering> {
        LESS = Some(Ordering::Less),
        EQUAL = Some(Ordering::Equal),
        GREATER = Some(Ordering::Greater),
        /// One is a NaN.
        UNORDERED = None,
    }

    /// The quiet comparison: only a signalling NaN raises invalid.
    fn compare<F>(a: F, b: F, env: EnvPointer) -> anyfpu_order {
        run(env, |env| Ok(anyfpu_order::of(a.get().compare(b.get(), env))))
    }

    /// The signalling comparison: any NaN raises invalid.
    fn compare_signalling<F>(a: F, b: F, env: EnvPointer) -> anyfpu_order {
        run(env, |env| Ok(anyfpu_order::of(a.get().compare_signalling(b.get(), env))))
    }

    /// a == b, which is quiet.
    fn equals<F>(a: F, b: F, env: EnvPointer) -> bool {
        run(env, |env| Ok(a.get().equals(b.get(), env)))
    }

    /// a < b, which signals.
    fn less_than<F>(a: F, b: F, env: EnvPointer) -> bool {
        run(env, |env| Ok(a.get().less_than(b.get(), env)))
    }

    /// a <= b, which signals.
    fn less_or_equal<F>(a: F, b: F, env: EnvPointer) -> bool {
        run(env, |env| Ok(a.get().less_or_equal(b.get(), env)))
    }

    /// What min and max make of a NaN and a number. A signalling NaN always raises invalid.
    enum anyfpu_min_max: u32 as MinMaxNan {
        /// A NaN: IEEE 754's minimum, ARM's FMIN.
        MIN_MAX_PROPAGATE = MinMaxNan::Propagate,
        /// The number: minimumNumber, RISC-V's FMIN.
        MIN_MAX_IGNORE = MinMaxNan::Ignore,
        /// The number, if the NaN is quiet: minNum, ARM's FMINNM.
        MIN_MAX_IGNORE_QUIET = MinMaxNan::IgnoreQuiet,
    }

    /// The lesser. Minus zero is less than plus zero.
    fn min<F>(a: F, b: F, nans: anyfpu_min_max, env: EnvPointer) -> F {
        run(env, |env| Ok(F::of(a.get().min(b.get(), nans.get()?, env))))
    }

    /// The greater.
    fn max<F>(a: F, b: F, nans: anyfpu_min_max, env: EnvPointer) -> F {
        run(env, |env| Ok(F::of(a.get().max(b.get(), nans.get()?, env))))
    }

    /// The one of lesser magnitude, else the lesser.
    fn min_magnitude<F>(a: F, b: F, nans: anyfpu_min_max, env: EnvPointer) -> F {
        run(env, |env| Ok(F::of(a.get().min_magnitude(b.get(), nans.get()?, env))))
    }

    /// The one of greater magnitude, else the greater.
    fn max_magnitude<F>(a: F, b: F, nans: anyfpu_min_max, env: EnvPointer) -> F {
        run(env, |env| Ok(F::of(a.get().max_magnitude(b.get(), nans.get()?, env))))
    }

    /// What kind of value an encoding holds.
    enum anyfpu_class: u32 as Class {
        CLASS_ZERO = Class::Zero,
        /// The x87's pseudo-denormals too.
        CLASS_SUBNORMAL = Class::Subnormal,
        CLASS_NORMAL = Class::Normal,
        CLASS_INFINITE = Class::Infinite,
        CLASS_QUIET_NAN = Class::QuietNan,
        CLASS_SIGNALLING_NAN = Class::SignallingNan,
        /// An x87 unnormal, pseudo-infinity or pseudo-NaN.
        CLASS_UNSUPPORTED = Class::Unsupported,
    }

    /// The class. It raises nothing.
    fn classify<F>(a: F) -> anyfpu_class { Ok(anyfpu_class::of(a.get().classify())) }

    /// Whether the sign bit is set, even on a zero or a NaN.
    fn is_sign_negative<F>(a: F) -> bool { Ok(a.get().is_sign_negative()) }
}
