//! libfloat: the routines that a compiler calls for floating point on a CPU with no FPU.
//!
//! This crate is names and calling conventions; the arithmetic is [`anyfpu_core::runtime`].
//! `cargo xtask rt` makes the archives. The names exist only on bare-metal targets.
#![no_std]
#![allow(unsafe_code)]
// Other targets compile the routines only to check them.
#![cfg_attr(not(target_os = "none"), allow(dead_code))]

/// Defines routines. Each has the first name after its signature; the others are aliases.
macro_rules! routines {
    ($(fn $function:ident($($operand:ident: $type:ty),*) -> $result:ty
        = $name:expr $(, $alias:expr)* => $body:expr;)*) => {$(
        #[cfg_attr(target_os = "none", unsafe(export_name = $name))]
        #[inline(never)]
        pub extern "C" fn $function($($operand: $type),*) -> $result {
            $body
        }

        #[cfg(target_os = "none")]
        core::arch::global_asm!("", $(concat!(".globl ", $alias, "\n.set ", $alias, ", ", $name)),*);
    )*};
}

#[cfg(all(target_arch = "arm", target_os = "none", not(feature = "oabi")))]
mod aeabi;
#[cfg(not(feature = "oabi"))]
mod complex;
mod libgcc;
#[cfg(not(feature = "oabi"))]
mod native;
mod passing;

/// NaNs and invalid conversions come out as they would from the architecture's own FPU.
#[cfg(target_arch = "arm")]
use anyfpu_core::rules::Arm as Rules;
#[cfg(not(target_arch = "arm"))]
use anyfpu_core::rules::RiscV as Rules;

/// A static library must have one. `cargo xtask conform rt-link` checks that nothing calls it.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
