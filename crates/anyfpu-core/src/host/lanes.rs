//! The slices of one batch, as pointers, since the output may also be an operand.

use core::marker::PhantomData;

use crate::Flags;
use crate::batch::{Input, LengthMismatch, Output, Slice};

/// `N` operands, an output and perhaps flags: all of `len` elements, and borrowed for `'a`.
pub struct Lanes<'a, F, const N: usize> {
    pub(super) operands: [*const F; N],
    pub(super) output: *mut F,
    /// Null if the caller wants no flags for each lane.
    pub(super) flags: *mut Flags,
    len: usize,
    borrows: PhantomData<&'a mut [F]>,
}

impl<'a, F: Copy, const N: usize> Lanes<'a, F, N> {
    #[inline(always)]
    pub fn new(output: Output<'a, F>, inputs: [Input<'a, F>; N]) -> Result<Self, LengthMismatch> {
        let expected = output.values.len();
        let check = |slice, found| {
            if found == expected {
                return Ok(());
            }
            core::hint::cold_path();
            Err(LengthMismatch {
                slice,
                found,
                expected,
            })
        };
        let values = output.values.as_mut_ptr();
        let mut operands = [values.cast_const(); N];
        for index in 0..N {
            if let Input::Slice(input) = inputs[index] {
                check(Slice::Operand(index), input.len())?;
                operands[index] = input.as_ptr();
            }
        }
        let mut flags = core::ptr::null_mut();
        if let Some(slice) = output.flags {
            check(Slice::Flags, slice.len())?;
            flags = slice.as_mut_ptr();
        }
        Ok(Self {
            operands,
            output: values,
            flags,
            len: expected,
            borrows: PhantomData,
        })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn has_flags(&self) -> bool {
        !self.flags.is_null()
    }

    #[inline(always)]
    pub fn operands(&self, lane: usize) -> [F; N] {
        assert!(lane < self.len);
        // SAFETY: each operand has `len` elements.
        core::array::from_fn(|index| unsafe { self.operands[index].add(lane).read() })
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: F) {
        assert!(lane < self.len);
        // SAFETY: the output has `len` elements, and nothing else borrows it.
        unsafe { self.output.add(lane).write(value) }
    }

    #[inline(always)]
    pub fn set_flags(&mut self, lane: usize, flags: Flags) {
        assert!(lane < self.len && self.has_flags());
        // SAFETY: as for the output.
        unsafe { self.flags.add(lane).write(flags) }
    }
}

/// Lanes for the scalar code: `first + n` for each bit `n` that is set.
pub struct Declined {
    pub(super) first: usize,
    pub(super) bits: u64,
}

impl Declined {
    /// Whether the kernel was of little use.
    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        self.bits.count_ones() >= 32
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bits == 0
    }
}

impl Iterator for Declined {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let offset = core::num::NonZero::new(self.bits)?.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(self.first + offset as usize)
    }
}
