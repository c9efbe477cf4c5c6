//! Arithmetic that answers the ordinary case or declines, for an interpreter's inner loop.
//!
//! An answer is what the [`Float`] method would give. It comes only when the operands and the
//! result are finite and nothing but inexact is raised, so the caller has no NaN or trap to look
//! for. Any call may decline, and then leaves the environment as it was. For [`F32`](crate::F32)
//! and [`F64`](crate::F64) on a host path, these are a few instructions with no call.
//!
//! ```
//! use anyfpu_core::{Env, F64, Float, quick, rules};
//!
//! let mut env = Env::new(rules::Arm);
//! assert_eq!(quick::mul(F64::MAX, F64::MAX, &mut env), None);
//!
//! let (a, b) = (F64::from(1.5), F64::from(2.0));
//! let product = quick::mul(a, b, &mut env).unwrap_or_else(|| a.mul(b, &mut env));
//! assert_eq!(f64::from(product), 3.0);
//! ```

use crate::{Accel, Env, Flags, Float, RuleSet, host};

macro_rules! quick_operations {
    ($($(#[$doc:meta])* $name:ident($first:ident $(, $operand:ident)*) = $on_host:ident($($option:literal)?);)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<F: Float, A: Accel>($first: F, $($operand: F,)* env: &mut Env<impl RuleSet, A>) -> Option<F> {
            if host::serves::<F, A>() {
                return host::$on_host($first, $($operand,)* $($option,)? env);
            }
            let mut trial = Env { flags: Flags::empty(), ..*env };
            let result = $first.$name($($operand,)* &mut trial);
            let all_finite = result.is_finite() && $first.is_finite() $(&& $operand.is_finite())*;
            (all_finite && Flags::INEXACT.contains(trial.flags)).then(|| {
                env.flags |= trial.flags;
                result
            })
        }
    )*};
}

quick_operations! {
    /// `a + b`.
    add(a, b) = add(false);
    /// `a - b`.
    sub(a, b) = add(true);
    /// `a * b`.
    mul(a, b) = mul();
    /// `a / b`.
    div(a, b) = div();
    /// The square root of `a`.
    sqrt(a) = sqrt();
    /// `a * b + c`, fused.
    mul_add(a, b, c) = mul_add();
}
