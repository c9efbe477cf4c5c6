//! Rust firmware, for `cargo xtask conform rt-link` to link with the archive.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![allow(unsafe_code)]

use core::hint::black_box;

#[cfg_attr(target_os = "none", unsafe(export_name = "_start"))]
fn main() {
    let (x, y, n) = black_box((1.5_f64, 2.5_f32, 7_u64));
    // Integer division brings in a part of `compiler_builtins`.
    let sum = x * x + f64::from(1.0 / y) - (n / black_box(3)) as f64;
    black_box((sum as i32, sum < x));
}

#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
