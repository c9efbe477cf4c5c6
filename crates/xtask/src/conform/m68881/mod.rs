//! The 68881, the 68882 and the 68040 against outside references.

pub mod binutils;
mod fpcheck;
pub mod fpsp;
pub mod hardware;
mod machine;
pub mod qemu;
