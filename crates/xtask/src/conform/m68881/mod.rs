//! The 68881, the 68882 and the 68040 against outside references.

mod fpcheck;
pub mod fpsp;
mod machine;
