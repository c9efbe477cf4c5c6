//! Arithmetic within one format: the hot entry points.
//!
//! Each tries the host, then takes normal operands straight to their kernel, and leaves all others
//! to [`arithmetic`]. Where the host has a path for the format, only that path is inlined.

use super::arithmetic::{self, cancelled_sign};
use crate::format::{Layout, is_normal, unpack_normal};
use crate::kernel::{self, Width, with_width};
use crate::round::{Deliver, round};
use crate::value::Value;
use crate::{Accel, Env, RuleSet, host};

macro_rules! entry_points {
    ($(
        pub fn $name:ident($($operand:ident),+ $(: $option:ident)?; $env:ident) if $are_normal:expr =>
            for $width:ident $result:block
    )*) => {$(
        #[inline(always)]
        pub fn $name<F: Layout, A: Accel>($($operand: F,)+ $($option: bool,)? $env: &mut Env<impl RuleSet, A>) -> F {
            #[inline(always)]
            fn in_integers<F: Layout>($($operand: F,)+ $($option: bool,)? $env: &mut Env<impl RuleSet, impl Accel>) -> F {
                if $are_normal {
                    return with_width!($width for F => $result);
                }
                core::hint::cold_path();
                arithmetic::$name($($operand,)+ $($option,)? $env)
            }

            #[inline(never)]
            fn outlined<F: Layout>($($operand: F,)+ $($option: bool,)? $env: &mut Env<impl RuleSet, impl Accel>) -> F {
                in_integers($($operand,)+ $($option,)? $env)
            }

            if !host::serves::<F, A>() {
                return in_integers($($operand,)+ $($option,)? $env);
            }
            host::$name($($operand,)+ $($option,)? $env).unwrap_or_else(|| {
                core::hint::cold_path();
                outlined($($operand,)+ $($option,)? $env)
            })
        }
    )*};
}

entry_points! {
    pub fn add(a, b: subtract; env) if is_normal(a) && is_normal(b) => for K {
        // Ordering the operands is cheaper while they are packed.
        let (b, swap) = (b.flip_sign_if(subtract), a.magnitude_fields() < b.magnitude_fields());
        let (big, small) = (F::choose(swap, b, a), F::choose(swap, a, b));
        let sum = kernel::add_ordered::<<K as Width>::Word>(unpack_normal(big), unpack_normal(small));
        F::deliver(Value::or_zero(sum, cancelled_sign(env)), env.precision, env)
    }

    pub fn mul(a, b; env) if is_normal(a) && is_normal(b) => for K {
        round(kernel::mul::<<K as Width>::Word>(unpack_normal(a), unpack_normal(b)), env.precision, env)
    }

    pub fn div(a, b; env) if is_normal(a) && is_normal(b) => for K {
        round(kernel::div::<K>(unpack_normal(a), unpack_normal(b)), env.precision, env)
    }

    pub fn sqrt(a; env) if is_normal(a) && !a.sign_field() => for K {
        round(kernel::sqrt::<K>(unpack_normal(a)), env.precision, env)
    }

    pub fn mul_add(a, b, c; env) if is_normal(a) && is_normal(b) && is_normal(c) => for K {
        let sum = kernel::mul_add::<K>(unpack_normal(a), unpack_normal(b), unpack_normal(c));
        F::deliver(Value::or_zero(sum, cancelled_sign(env)), env.precision, env)
    }
}
