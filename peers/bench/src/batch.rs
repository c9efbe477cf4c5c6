//! Arrays of operands and results that C and Rust loops share.

use anyfpu_core::Rounding;
use testkit::Format;

/// Too many for a branch predictor to learn.
pub const COUNT: usize = 1 << 17;

/// What a timed loop takes: `struct batch` in `c/loop.h`.
#[repr(C)]
pub struct Batch {
    pub operands: [*const u128; 3],
    pub results: *mut u128,
    pub flags: *mut u8,
    pub count: usize,
    /// Zero, which the compiler cannot know: it chains operations without changing them.
    pub zero: u64,
    pub rounding: Rounding,
}

/// A timed loop. Each array of its batch must hold `count` values of the loop's type.
pub type Loop = unsafe extern "C" fn(&Batch);

/// Values of one format, laid out as a C array.
pub struct Array {
    storage: Vec<u128>,
    width: u32,
}

impl Array {
    pub fn new(width: u32, values: impl Iterator<Item = u128>) -> Self {
        let size = (width / 8).next_power_of_two() as usize;
        let mut bytes: Vec<u8> = values
            .flat_map(|value| value.to_le_bytes().into_iter().take(size))
            .collect();
        bytes.resize(COUNT * size, 0);
        let storage = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&chunk| u128::from_le_bytes(chunk))
            .collect();
        Self { storage, width }
    }

    pub fn get(&self, index: usize) -> u128 {
        let start = index * self.width.next_power_of_two() as usize;
        self.storage[start / 128] >> (start % 128) & u128::MAX >> (128 - self.width)
    }
}

/// The arrays for one cell.
pub struct Arrays {
    pub operands: [Array; 3],
    pub results: Array,
    pub flags: Vec<u8>,
}

impl Arrays {
    pub fn new(format: Format, cases: &[[u128; 3]]) -> Self {
        Self {
            operands: [0, 1, 2]
                .map(|which| Array::new(format.width(), cases.iter().map(|case| case[which]))),
            results: Array::new(format.width(), std::iter::empty()),
            flags: vec![0; COUNT],
        }
    }

    /// Runs a loop over the arrays.
    ///
    /// # Safety
    /// The loop must be for the format of the arrays.
    pub unsafe fn run(&mut self, timed: Loop, rounding: Rounding) {
        let batch = Batch {
            operands: self.operands.each_ref().map(|array| array.storage.as_ptr()),
            results: self.results.storage.as_mut_ptr(),
            flags: self.flags.as_mut_ptr(),
            count: COUNT,
            zero: 0,
            rounding,
        };
        // SAFETY: each array holds `COUNT` values of the format, which the caller says is the loop's.
        unsafe { timed(std::hint::black_box(&batch)) }
    }

    pub fn outputs(&self) -> Vec<(u128, u8)> {
        (0..COUNT)
            .map(|index| (self.results.get(index), self.flags[index]))
            .collect()
    }
}
