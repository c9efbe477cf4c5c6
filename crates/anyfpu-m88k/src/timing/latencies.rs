//! The parameters of the model.

/// Clocks from an instruction's issue until one that needs its result can issue.
///
/// The defaults are those that Andrew Klossner posted to comp.arch on 19 April 1988, but for the
/// last two, which are unconfirmed. An instruction is double if any of its operands is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latencies {
    /// The integer unit's, whose results are forwarded.
    pub integer: u32,
    /// A load's, when it hits.
    pub load: u32,
    /// `mul`
    pub mul: u32,
    /// `div` and `divu`
    pub div: u32,
    /// `fadd`, `fsub`, `fcmp` and the conversions: single, then double.
    pub fadd: [u32; 2],
    /// `fmul`, likewise.
    pub fmul: [u32; 2],
    /// `fdiv`, likewise.
    pub fdiv: [u32; 2],
    /// The clocks for which an instruction with a double source keeps the next out of its pipeline.
    pub double_issue: u32,
    /// The clocks that a taken branch takes if it has no delay slot.
    pub branch: u32,
}

impl Default for Latencies {
    fn default() -> Self {
        Self {
            integer: 1,
            load: 3,
            mul: 4,
            div: 39,
            fadd: [5, 6],
            fmul: [5, 10],
            fdiv: [30, 60],
            double_issue: 2,
            branch: 2,
        }
    }
}
