//! Numbers as the routines take and return them.
//!
//! They are integers to Rust, which keeps them in the core registers even in a hard-float build.

pub type Single = anyfpu_core::F32;

#[cfg(not(feature = "oabi"))]
pub type Double = anyfpu_core::F64;
#[cfg(feature = "oabi")]
pub use old_abi::Double;

#[cfg(feature = "oabi")]
mod old_abi {
    use anyfpu_core::runtime::Basic;
    use anyfpu_core::{F64, Interchange};

    /// The high word comes first, whatever the byte order.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Double(u64);

    impl Interchange for Double {
        const EXP_BITS: u32 = F64::EXP_BITS;
        const FRAC_BITS: u32 = F64::FRAC_BITS;

        #[inline(always)]
        fn encoding(self) -> u128 {
            self.0.rotate_left(32).into()
        }

        #[inline(always)]
        fn from_encoding(bits: u128) -> Self {
            Self((bits as u64).rotate_left(32))
        }
    }

    impl Basic for Double {
        type Width = <F64 as Basic>::Width;
    }
}
