//! Exception flags.

bitflags::bitflags! {
    /// The exceptions that operations have raised. Operations only ever set flags.
    ///
    /// The low five bits are IEEE 754's, in the order of RISC-V's `fflags` and Berkeley SoftFloat.
    /// [`INVALID`](Self::INVALID) always comes with one or more of [`CAUSES`](Self::CAUSES).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Flags: u32 {
        /// The result differs from the exact one.
        const INEXACT = 1;
        /// The result is tiny, in the sense of [`Rules::underflow`](crate::Rules::underflow).
        const UNDERFLOW = 1 << 1;
        /// The rounded result is beyond the largest finite number.
        const OVERFLOW = 1 << 2;
        /// Finite operands have an exactly infinite result.
        const DIVIDE_BY_ZERO = 1 << 3;
        /// The operation has no useful result.
        const INVALID = 1 << 4;

        /// An operand was subnormal: x86's DE. See [`Rules`](crate::Rules::flags_subnormal_operands).
        const SUBNORMAL_OPERAND = 1 << 5;
        /// [`Modes::FLUSH_INPUTS`](crate::Modes::FLUSH_INPUTS) zeroed an operand: ARM's IDC.
        const FLUSHED_OPERAND = 1 << 6;
        /// A trapped overflow or underflow was out of range even with its exponent wrapped.
        const BEYOND_WRAP = 1 << 7;

        /// Cause: an operand was a signalling NaN.
        const SIGNALLING_NAN = 1 << 8;
        /// Cause: infinities of opposite signs were added.
        const INF_MINUS_INF = 1 << 9;
        /// Cause: zero times infinity, in either order.
        const ZERO_TIMES_INF = 1 << 10;
        /// Cause: zero over zero.
        const ZERO_OVER_ZERO = 1 << 11;
        /// Cause: infinity over infinity.
        const INF_OVER_INF = 1 << 12;
        /// Cause: the remainder of an infinity.
        const REMAINDER_OF_INF = 1 << 13;
        /// Cause: the remainder of a finite number by zero.
        const REMAINDER_BY_ZERO = 1 << 14;
        /// Cause: an argument outside the function's domain, such as a negative square root.
        const OUT_OF_DOMAIN = 1 << 15;
        /// Cause: a signalling comparison met a NaN.
        const UNORDERED = 1 << 16;
        /// Cause: the integer type cannot hold the value.
        const INTEGER_RANGE = 1 << 17;
        /// Cause: an operand was an x87 unnormal, pseudo-infinity or pseudo-NaN.
        const UNSUPPORTED_ENCODING = 1 << 18;
    }
}

impl Flags {
    /// The five exceptions of IEEE 754.
    pub const IEEE: Self = Self::from_bits_retain(0x1F);
    /// Every cause of an invalid operation.
    pub const CAUSES: Self = Self::from_bits_truncate(!0xFF);

    /// Only the five exceptions of IEEE 754.
    #[inline]
    #[must_use]
    pub const fn ieee(self) -> Self {
        self.intersection(Self::IEEE)
    }

    /// `self` if `condition` holds, else nothing; without a branch.
    #[inline(always)]
    pub(crate) const fn when(self, condition: bool) -> Self {
        Self::from_bits_retain(self.bits() * condition as u32)
    }
}
