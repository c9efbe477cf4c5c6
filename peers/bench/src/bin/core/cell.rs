//! The nineteen cells, and the loops written in Rust for each.

use std::hint::black_box;
use std::slice;

use anyfpu_core::{Accel, Env, F32, F64, F80, F128, Float, Path, Portable, RuleSet, Rules};
use rustc_apfloat::{Round, ieee};
use testkit::Format;

use bench::batch::{Batch, Loop};
use bench::operands::{OPERATIONS, Operation};

/// One operation on one format.
pub struct Cell {
    /// Such as `f32_add`. The C loop is `loop_f32_add`.
    pub name: String,
    pub format: Format,
    pub operation: Operation,
    pub inlined: Loop,
    pub called: Loop,
    pub chained: Loop,
    pub integer: Loop,
    pub apfloat: Option<Loop>,
}

pub fn cells() -> Vec<Cell> {
    let mut cells = Vec::new();
    cells.extend(row::<F32>("f32", Format::F32));
    cells.extend(row::<F64>("f64", Format::F64));
    // Berkeley has no 80-bit fused multiply-add.
    cells.extend(row::<F80>("f80", Format::F80).into_iter().take(4));
    cells.extend(row::<F128>("f128", Format::F128));
    cells
}

fn row<F: Timed>(name: &str, format: Format) -> [Cell; 5] {
    [
        cell::<F, 0>,
        cell::<F, 1>,
        cell::<F, 2>,
        cell::<F, 3>,
        cell::<F, 4>,
    ]
    .map(|cell| cell(name, format))
}

fn cell<F: Timed, const OP: usize>(name: &str, format: Format) -> Cell {
    let (operation, operation_name) = OPERATIONS[OP];
    Cell {
        name: format!("{name}_{operation_name}"),
        format,
        operation,
        inlined: inlined::<F, Path, OP>,
        called: called::<F, OP>,
        chained: chained::<F, OP>,
        integer: inlined::<F, Portable, OP>,
        apfloat: (operation != Operation::Sqrt).then_some(apfloat::<F, OP>),
    }
}

trait Timed: Float + Default {
    type ApFloat: rustc_apfloat::Float;
}

impl Timed for F32 {
    type ApFloat = ieee::Single;
}
impl Timed for F64 {
    type ApFloat = ieee::Double;
}
impl Timed for F80 {
    type ApFloat = ieee::X87DoubleExtended;
}
impl Timed for F128 {
    type ApFloat = ieee::Quad;
}

#[derive(Clone, Copy)]
struct Berkeley;

impl RuleSet for Berkeley {
    fn rules(&self) -> &Rules {
        &Rules::BERKELEY_SSE
    }
}

/// Stores the result of `step` for each case of the batch, and returns the sum of its flags.
///
/// # Safety
/// The batch's arrays must be of `F`.
#[inline(always)]
unsafe fn each<F: Float>(batch: &Batch, mut step: impl FnMut(F, F, F) -> (F, u32)) -> u32 {
    let count = batch.count;
    // SAFETY: the arrays are distinct, and each holds `count` values.
    let ([a, b, c], results) = unsafe {
        (
            batch
                .operands
                .map(|array| slice::from_raw_parts(array.cast::<F>(), count)),
            slice::from_raw_parts_mut(batch.results.cast::<F>(), count),
        )
    };
    let (a, b, c) = (&a[..count], &b[..count], &c[..count]);
    let mut sum = 0;
    for i in 0..count {
        let (result, flags) = step(a[i], b[i], c[i]);
        results[i] = result;
        sum += flags;
    }
    sum
}

#[inline(always)]
fn compute<F: Float, const OP: usize>(a: F, b: F, c: F, env: &mut Env<Berkeley, impl Accel>) -> F {
    match OPERATIONS[OP].0 {
        Operation::Add => a.add(b, env),
        Operation::Mul => a.mul(b, env),
        Operation::Div => a.div(b, env),
        Operation::Sqrt => a.sqrt(env),
        Operation::Fma => a.mul_add(b, c, env),
    }
}

/// An environment whose modes the compiler cannot know, as in an emulator.
fn environment<A: Accel + Default>(batch: &Batch) -> Env<Berkeley, A> {
    let mut env = Env::with_accel(Berkeley, A::default());
    (env.rounding, env.precision, env.modes) =
        black_box((batch.rounding, env.precision, env.modes));
    env
}

unsafe extern "C" fn inlined<F: Timed, A: Accel + Default, const OP: usize>(batch: &Batch) -> u32 {
    let mut env = environment::<A>(batch);
    // SAFETY: the contract of `Loop`.
    unsafe {
        each(
            batch,
            #[inline(always)]
            |a, b, c| (compute::<F, OP>(a, b, c, &mut env), env.take_flags().bits()),
        )
    }
}

unsafe extern "C" fn called<F: Timed, const OP: usize>(batch: &Batch) -> u32 {
    let mut env = environment::<Path>(batch);
    let function: fn(F, F, F, &mut Env<Berkeley>) -> F = black_box(compute::<F, OP>);
    // SAFETY: the contract of `Loop`.
    unsafe {
        each(batch, |a, b, c| {
            (function(a, b, c, &mut env), env.take_flags().bits())
        })
    }
}

unsafe extern "C" fn chained<F: Timed, const OP: usize>(batch: &Batch) -> u32 {
    let mut env = environment::<Path>(batch);
    let zero = u128::from(batch.zero) << 64 | u128::from(batch.zero);
    let mut last = F::default();
    let step = |a: F, b, c| {
        last = compute::<F, OP>(
            F::from_raw(a.to_raw() ^ last.to_raw() & zero),
            b,
            c,
            &mut env,
        );
        (last, env.take_flags().bits())
    };
    // SAFETY: the contract of `Loop`.
    unsafe { each(batch, step) }
}

unsafe extern "C" fn apfloat<F: Timed, const OP: usize>(batch: &Batch) -> u32 {
    use rustc_apfloat::Float as _;
    let round = black_box(Round::NearestTiesToEven);
    let step = |a: F, b: F, c: F| {
        let [a, b, c] = [a, b, c].map(|x| move || F::ApFloat::from_bits(x.to_raw()));
        let result = match OPERATIONS[OP].0 {
            Operation::Add => a().add_r(b(), round),
            Operation::Mul => a().mul_r(b(), round),
            Operation::Div => a().div_r(b(), round),
            Operation::Fma => a().mul_add_r(b(), c(), round),
            Operation::Sqrt => unreachable!("it has no square root"),
        };
        (
            F::from_raw(result.value.to_bits()),
            result.status.bits().into(),
        )
    };
    // SAFETY: the contract of `Loop`.
    unsafe { each(batch, step) }
}
