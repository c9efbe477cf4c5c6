//! The functions by name.

macro_rules! functions {
    ($(#[$doc:meta])* $kind:ident { $($(#[$about:meta])* $variant:ident = $name:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind {
            $($(#[$about])* $variant,)*
        }

        impl $kind {
            /// Every such function.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name of its method in [`Elementary`](crate::Elementary).
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }
        }
    };
}

/// Hands the list of one-argument functions to another macro.
macro_rules! with_unary {
    ($consumer:ident) => {
        $consumer! {
            /// A function of one argument.
            Unary {
                /// `e^x`.
                Exp = exp,
                /// `2^x`.
                Exp2 = exp2,
                /// `10^x`.
                Exp10 = exp10,
                /// `e^x - 1`.
                Expm1 = expm1,
                /// `2^x - 1`.
                Exp2m1 = exp2m1,
                /// The natural logarithm.
                Log = log,
                /// The logarithm to base 2.
                Log2 = log2,
                /// The logarithm to base 10.
                Log10 = log10,
                /// `log(1 + x)`.
                Log1p = log1p,
                /// `log2(1 + x)`.
                Log2p1 = log2p1,
                /// The sine of an angle in radians, however large.
                Sin = sin,
                /// The cosine of an angle in radians, however large.
                Cos = cos,
                /// The tangent of an angle in radians, however large.
                Tan = tan,
                /// The inverse sine, from -π/2 to π/2.
                Asin = asin,
                /// The inverse cosine, from 0 to π.
                Acos = acos,
                /// The inverse tangent, from -π/2 to π/2.
                Atan = atan,
                /// The hyperbolic sine.
                Sinh = sinh,
                /// The hyperbolic cosine.
                Cosh = cosh,
                /// The hyperbolic tangent.
                Tanh = tanh,
                /// The inverse hyperbolic tangent.
                Atanh = atanh,
            }
        }
    };
}

/// Hands the list of two-argument functions to another macro.
macro_rules! with_binary {
    ($consumer:ident) => {
        $consumer! {
            /// A function of two arguments.
            Binary {
                /// Of `y`, then `x`: the angle of the point (x, y), from -π to π.
                Atan2 = atan2,
                /// Of `x`, then `y`: `x^y`.
                Pow = pow,
                /// Of a rate `r`, then a number of periods `n`: `(1 + r)^n`.
                Compound = compound,
                /// Of a rate `r`, then a number of periods `n`: `(1 - (1 + r)^-n) / r`.
                Annuity = annuity,
            }
        }
    };
}

with_unary!(functions);
with_binary!(functions);
pub(crate) use {with_binary, with_unary};
