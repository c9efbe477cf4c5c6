//! [`opaque`](super::opaque) for CPUs with 32-bit registers.

/// `x`, of which the compiler then knows nothing. It takes no instruction.
#[inline(always)]
pub fn opaque_limb(x: u32) -> u32 {
    cfg_select! {
        all(any(target_arch = "arm", target_arch = "riscv32"), not(miri)) => {
            let mut x = x;
            // SAFETY: there is no instruction.
            unsafe {
                core::arch::asm!("/* {} */", inout(reg) x, options(pure, nomem, nostack, preserves_flags));
            }
            x
        }
        _ => x,
    }
}
