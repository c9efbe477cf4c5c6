//! Arithmetic on arrays.

use core::ops::Range;
use core::ptr::NonNull;

use anyfpu_core::batch::{self, Input, LengthMismatch, Output};
use anyfpu_core::{Flags, Shielded};

use crate::env::{CoreEnv, EnvPointer, run_on};
use crate::formats::Format;
use crate::interface::{In, Out};
use crate::status::{Error, anyfpu_status};

/// How many lanes are copied at a time, where the core cannot use C's arrays as they are.
const COPIED_LANES: usize = 32;

/// An array of C's, as the core's elements: no reference to it exists yet.
#[inline(always)]
fn as_core<T, Core>(array: NonNull<[T]>) -> NonNull<[Core]> {
    NonNull::slice_from_raw_parts(array.cast(), array.len())
}

#[inline(always)]
fn addresses<T>(array: NonNull<[T]>) -> Range<usize> {
    let start = array.addr().get();
    start..start.saturating_add(array.len() * size_of::<T>())
}

#[inline(always)]
fn same<T>(a: NonNull<[T]>, b: NonNull<[T]>) -> bool {
    a.addr() == b.addr()
}

#[inline(always)]
fn apart<T, U>(a: NonNull<[T]>, b: NonNull<[U]>) -> bool {
    let (a, b) = (addresses(a), addresses(b));
    a.end <= b.start || b.end <= a.start
}

/// Checks C's arrays, and runs `operation` on them.
#[inline(always)]
fn lanes<F: Format, const N: usize>(
    count: usize,
    result: Out<F>,
    operands: [In<F>; N],
    lane_flags: Out<u32>,
    env: EnvPointer,
    operation: impl Fn(
        Output<F::Core>,
        [Input<F::Core>; N],
        &mut CoreEnv<Shielded>,
    ) -> Result<(), LengthMismatch>,
) -> Result<anyfpu_status, Error> {
    let whole_env = NonNull::from(env.as_deref().map_or(&[][..], core::slice::from_ref));
    run_on(Shielded::fastest(), env, |env| {
        let result = result.array(count)?;
        let lane_flags = (!lane_flags.is_null())
            .then(|| lane_flags.array(count))
            .transpose()?;
        let mut arrays = [result; N];
        for (array, operand) in arrays.iter_mut().zip(operands) {
            *array = operand.array(count)?;
        }
        let all = || arrays.into_iter().chain([result]);
        if !all().all(|array| {
            (same(array, result) || apart(array, result))
                && lane_flags.is_none_or(|flags| apart(array, flags))
        }) || lane_flags.is_some_and(|flags| !apart(flags, whole_env))
        {
            return Err(Error::Overlap);
        }
        // SAFETY: C passed `count` words that nothing else here overlaps, and `Flags` is any `u32`.
        let mut lane_flags = lane_flags.map(|flags| unsafe { as_core::<_, Flags>(flags).as_mut() });
        let mut operate = |values: &mut _, inputs: [Input<_>; N], flags: Option<&mut _>| {
            operation(Output { values, flags }, inputs, env).map_err(|_| Error::OutOfRange)
        };

        if F::SAME_BYTES && all().all(|array| array.cast::<F::Core>().is_aligned()) {
            let inputs = arrays.map(|array| match same(array, result) {
                true => Input::InPlace,
                // SAFETY: C passed `count` elements, which have the core's layout and are not written.
                false => Input::Slice(unsafe { as_core(array).as_ref() }),
            });
            // SAFETY: likewise, and no other reference overlaps these.
            operate(unsafe { as_core(result).as_mut() }, inputs, lane_flags)?;
            return Ok(anyfpu_status::OK);
        }

        // Rust aligns a quad more strictly than C aligns its two halves.
        for start in (0..count).step_by(COPIED_LANES) {
            let length = COPIED_LANES.min(count - start);
            let (mut copies, mut values) = (
                [[F::Core::default(); COPIED_LANES]; N],
                [F::Core::default(); COPIED_LANES],
            );
            for (copy, array) in copies.iter_mut().zip(arrays) {
                for (lane, x) in copy[..length].iter_mut().enumerate() {
                    // SAFETY: the lane is below `count`.
                    *x = unsafe { array.cast::<F>().add(start + lane).read() }.get();
                }
            }
            let inputs = copies.each_ref().map(|copy| Input::Slice(&copy[..length]));
            let flags = lane_flags
                .as_mut()
                .map(|flags| &mut flags[start..][..length]);
            operate(&mut values[..length], inputs, flags)?;
            for (lane, &x) in values[..length].iter().enumerate() {
                // SAFETY: the lane is below `count`.
                unsafe { result.cast::<F>().add(start + lane).write(F::of(x)) };
            }
        }
        Ok(anyfpu_status::OK)
    })
}

section! {
    "Batches"

    /// Each of `count` lanes gets the bits and flags of the scalar function, and the environment
    /// gathers the flags of all. `lane_flags` may be null; otherwise each element is replaced with
    /// the flags of its lane alone. `result` may be an operand, but may not overlap one in part.
    ///
    /// a + b
    fn add_batch<F>(count: usize, result: Out<F>, a: In<F>, b: In<F>, lane_flags: Out<u32>, env: EnvPointer) -> anyfpu_status {
        lanes(count, result, [a, b], lane_flags, env, |out, [a, b], env| batch::add(out, a, b, env))
    }

    /// a - b
    fn sub_batch<F>(count: usize, result: Out<F>, a: In<F>, b: In<F>, lane_flags: Out<u32>, env: EnvPointer) -> anyfpu_status {
        lanes(count, result, [a, b], lane_flags, env, |out, [a, b], env| batch::sub(out, a, b, env))
    }

    /// a * b
    fn mul_batch<F>(count: usize, result: Out<F>, a: In<F>, b: In<F>, lane_flags: Out<u32>, env: EnvPointer) -> anyfpu_status {
        lanes(count, result, [a, b], lane_flags, env, |out, [a, b], env| batch::mul(out, a, b, env))
    }

    /// a / b
    fn div_batch<F>(count: usize, result: Out<F>, a: In<F>, b: In<F>, lane_flags: Out<u32>, env: EnvPointer) -> anyfpu_status {
        lanes(count, result, [a, b], lane_flags, env, |out, [a, b], env| batch::div(out, a, b, env))
    }

    /// The square root.
    fn sqrt_batch<F>(count: usize, result: Out<F>, a: In<F>, lane_flags: Out<u32>, env: EnvPointer) -> anyfpu_status {
        lanes(count, result, [a], lane_flags, env, |out, [a], env| batch::sqrt(out, a, env))
    }

    /// a * b + c, rounded once.
    fn mul_add_batch<F>(count: usize, result: Out<F>, a: In<F>, b: In<F>, c: In<F>, lane_flags: Out<u32>, env: EnvPointer) -> anyfpu_status {
        lanes(count, result, [a, b, c], lane_flags, env, |out, [a, b, c], env| batch::mul_add(out, a, b, c, env))
    }
}
