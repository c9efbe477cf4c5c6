//! Each function that TestFloat tests, with the core's counterpart.

use std::cmp::Ordering::{Equal, Less};
use std::ffi::c_void;
use std::mem::transmute;

use anyfpu_core::{Env, F16, F32, F64, F80, F128, Float, Integer, Rounding};

pub type Operands = [u128; 3];

pub struct Function {
    /// SoftFloat's name for it.
    pub name: String,
    /// The value of its `exact` argument, if it has one.
    pub exact: Option<bool>,
    pub operand_type: &'static str,
    pub arity: usize,
    /// Whether the modes can change its result.
    pub rounds: bool,
    /// Reads an operand from C's memory.
    pub read: unsafe fn(*mut c_void) -> u128,
    /// Calls the C function at this address, with the rounding mode if it takes one.
    pub theirs: unsafe fn(*mut c_void, &Operands, u8) -> u128,
    pub ours: fn(&Operands, &mut Env) -> u128,
}

/// A type that x86-64 lays out and passes just as it does SoftFloat's type `NAME`.
trait CType: Copy {
    const NAME: &str;
    fn from_operand(bits: u128) -> Self;
    fn to_result(self) -> u128;
}

macro_rules! c_types {
    ($($type:ty: $name:literal),*; |$bits:ident| $from:expr, |$value:ident| $to:expr) => {$(
        impl CType for $type {
            const NAME: &str = $name;

            fn from_operand($bits: u128) -> Self {
                $from
            }

            fn to_result(self) -> u128 {
                let $value = self;
                $to
            }
        }
    )*};
}

c_types!(F16: "f16", F32: "f32", F64: "f64", F80: "extF80", F128: "f128"; |bits| Self::from_raw(bits), |x| x.to_raw());
c_types!(i32: "i32", u32: "ui32", i64: "i64", u64: "ui64"; |bits| bits as Self, |n| n as u128);
c_types!(bool: "bool"; |bits| bits != 0, |truth| truth.into());

/// A [`Function`] from operands of type `$in` to `$out`. With `exact`, SoftFloat's takes that as
/// its last argument, after the rounding mode if that is named too.
macro_rules! function {
    ($name:expr, $in:ty => $out:ty, |$($operand:ident),+; $env:ident| $ours:expr
        $(, $(mode $mode:ident,)? exact $exact:expr)?) => {
        Function {
            name: format!("{}_{}", <$in>::NAME, $name),
            exact: None$(.or(Some($exact)))?,
            operand_type: <$in>::NAME,
            arity: [$(stringify!($operand)),+].len(),
            rounds: true,
            // SAFETY: the caller passes the address of a value of this type.
            read: |place| unsafe { place.cast::<$in>().read_unaligned() }.to_result(),
            theirs: |address, operands, _mode| {
                let [$($operand,)+ ..] = operands.map(<$in>::from_operand);
                $($(let $mode = _mode;)?)?
                let call: extern "C" fn($(inferred!($operand),)+ $($(inferred!($mode),)? inferred!($exact))?) -> $out =
                    // SAFETY: the caller passes the function that `softfloat.h` declares this way.
                    unsafe { transmute(address) };
                call($($operand,)+ $($($mode,)? $exact)?).to_result()
            },
            ours: |operands, $env| {
                let [$($operand,)+ ..] = operands.map(<$in>::from_operand);
                <$out>::to_result($ours)
            },
        }
    };
}

macro_rules! inferred {
    ($_:expr) => {
        _
    };
}

pub fn all() -> Vec<Function> {
    let mut all = Vec::new();
    add_format::<F16>(&mut all);
    add_format::<F32>(&mut all);
    add_format::<F64>(&mut all);
    add_format::<F80>(&mut all);
    add_format::<F128>(&mut all);
    all
}

#[rustfmt::skip]
fn add_format<F: Float + CType>(all: &mut Vec<Function>) {
    all.extend([
        function!("add", F => F, |a, b; env| a.add(b, env)),
        function!("sub", F => F, |a, b; env| a.sub(b, env)),
        function!("mul", F => F, |a, b; env| a.mul(b, env)),
        function!("div", F => F, |a, b; env| a.div(b, env)),
        function!("sqrt", F => F, |a; env| a.sqrt(env)),
        function!("roundToInt", F => F, |a; env| a.round_to_integral(env.rounding, env), mode m, exact true),
        function!("roundToInt", F => F, |a; env| a.round_to_integral_quiet(env.rounding, env), mode m, exact false),
    ]);
    if F::NAME != F80::NAME {
        all.push(function!("mulAdd", F => F, |a, b, c; env| a.mul_add(b, c, env)));
    }
    let exact_functions = [
        function!("rem", F => F, |a, b; env| a.remainder(b, env).value),
        function!("eq", F => bool, |a, b; env| a.compare(b, env) == Some(Equal)),
        function!("lt_quiet", F => bool, |a, b; env| a.compare(b, env) == Some(Less)),
        function!("le_quiet", F => bool, |a, b; env| matches!(a.compare(b, env), Some(Less | Equal))),
        function!("eq_signaling", F => bool, |a, b; env| a.compare_signalling(b, env) == Some(Equal)),
        function!("lt", F => bool, |a, b; env| a.compare_signalling(b, env) == Some(Less)),
        function!("le", F => bool, |a, b; env| matches!(a.compare_signalling(b, env), Some(Less | Equal))),
    ];
    all.extend(exact_functions.map(|function| Function { rounds: false, ..function }));
    all.extend([
        conversion::<F, F16>(), conversion::<F, F32>(), conversion::<F, F64>(), conversion::<F, F80>(), conversion::<F, F128>(),
    ].into_iter().flatten());
    all.extend([
        integer::<F, i32>(), integer::<F, u32>(), integer::<F, i64>(), integer::<F, u64>(),
    ].into_iter().flatten());
}

fn conversion<F: Float + CType, D: Float + CType>() -> Option<Function> {
    let name = format!("to_{}", D::NAME);
    (F::NAME != D::NAME).then(|| function!(name, F => D, |a; env| a.convert(env)))
}

#[rustfmt::skip]
fn integer<F: Float + CType, I: Integer + CType>() -> [Function; 5] {
    let (round, truncate) = (format!("to_{}", I::NAME), format!("to_{}_r_minMag", I::NAME));
    [
        function!(format!("to_{}", F::NAME), I => F, |n; env| F::from_int(n, env)),
        function!(round, F => I, |a; env| a.to_int(env.rounding, env), mode m, exact true),
        function!(round, F => I, |a; env| a.to_int_quiet(env.rounding, env), mode m, exact false),
        function!(truncate, F => I, |a; env| a.to_int(Rounding::TowardZero, env), exact true),
        function!(truncate, F => I, |a; env| a.to_int_quiet(Rounding::TowardZero, env), exact false),
    ]
}
