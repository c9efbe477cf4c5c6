//! What the target's integer unit can do. Results never depend on it.

/// Whether registers have 32 bits or fewer, and the pipeline is short enough that a branch costs
/// less than the work that it skips.
pub const NARROW: bool =
    usize::BITS < 64 && !cfg!(any(target_family = "wasm", target_arch = "x86"));

/// Whether an instruction counts leading zeros.
pub const LEADING_ZEROS: bool = !cfg!(no_leading_zeros);

/// The instructions of a narrow CPU. A parameter, so that any host can test the code for each.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    /// 32 bits times 32, to 64.
    pub long_multiply: bool,
    /// 32 bits over 32.
    pub divide: bool,
}

impl Cpu {
    pub const TARGET: Self = Self {
        long_multiply: !cfg!(no_long_multiply),
        divide: !cfg!(no_divide),
    };
}

/// Keeps the compiler from making a choice between values of the branch that this is in. With no
/// conditional move, each value would get a branch of its own.
#[inline(always)]
pub fn keep_branch() {
    core::hint::black_box(());
}
