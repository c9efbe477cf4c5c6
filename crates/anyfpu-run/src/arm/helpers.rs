//! The page of code that Linux provides at the top of every ARM process. The entry points and
//! their contracts are those of the kernel's `Documentation/arm/kernel_user_helpers.rst`.

use anyfpu_arm_isa::Features;
use object::Endian;

use super::interpreter::Machine;
use crate::memory::{PAGE_SIZE, Protection, pages_of};

pub const PAGE: u32 = 0xffff_0000;
/// Where a signal handler returns to if it names no restorer.
pub const SIGRETURN: u32 = PAGE + 0x500;
pub const RT_SIGRETURN: u32 = PAGE + 0x504;
const THREAD_POINTER: u32 = PAGE + 0xff0;
const VERSION: u32 = PAGE + 0xffc;

const BX_LR: u32 = 0xe12f_ff1e;
const MOV_PC_LR: u32 = 0xe1a0_f00e;

// With one thread, these are atomic as long as no signal is delivered inside them.
#[rustfmt::skip]
const CODE: [(u32, &[u32]); 5] = [
    (SIGRETURN, &[
        0xef90_0077, // swi sigreturn
        0xef90_00ad, // swi rt_sigreturn
    ]),
    // __kuser_cmpxchg64(&old, &new, pointer)
    (PAGE + 0xf60, &[
        0xe92d_0030, // push {r4, r5}
        0xe890_0009, // ldm r0, {r0, r3}
        0xe892_0030, // ldm r2, {r4, r5}
        0xe020_0004, // eor r0, r0, r4
        0xe023_3005, // eor r3, r3, r5
        0xe190_0003, // orrs r0, r0, r3
        0x0891_0030, // ldmeq r1, {r4, r5}
        0x0882_0030, // stmeq r2, {r4, r5}
        0xe270_0000, // rsbs r0, r0, #0      (sets C if r0 is zero)
        0xe8bd_0030, // pop {r4, r5}
        BX_LR,
    ]),
    // __kuser_memory_barrier()
    (PAGE + 0xfa0, &[BX_LR]),
    // __kuser_cmpxchg(old, new, pointer)
    (PAGE + 0xfc0, &[
        0xe592_3000, // ldr r3, [r2]
        0xe033_3000, // eors r3, r3, r0
        0x0582_1000, // streq r1, [r2]
        0xe273_0000, // rsbs r0, r3, #0
        BX_LR,
    ]),
    // __kuser_get_tls()
    (PAGE + 0xfe0, &[
        0xe59f_0008, // ldr r0, THREAD_POINTER
        BX_LR,
    ]),
];

fn poke_data(machine: &mut Machine, address: u32, word: u32) {
    let bytes = machine.memory.endian.write_u32(word);
    machine.memory.poke(address, 4).copy_from_slice(&bytes);
}

pub fn install(machine: &mut Machine) {
    // ARMv4 has no BX.
    let has_bx = machine.model.has(Features::V4T);
    let adapt = |word| {
        if word == BX_LR && !has_bx {
            MOV_PC_LR
        } else {
            word
        }
    };
    machine.memory.map(
        pages_of(PAGE, PAGE_SIZE),
        Protection::new(true, false, true),
    );
    for (address, words) in CODE {
        let bytes: Vec<u8> = words
            .iter()
            .flat_map(|&word| machine.code_endian.write_u32(adapt(word)))
            .collect();
        machine
            .memory
            .poke(address, bytes.len() as u32)
            .copy_from_slice(&bytes);
    }
    // The number of 32-byte slots in use.
    poke_data(machine, VERSION, 5);
}

pub fn set_thread_pointer(machine: &mut Machine, pointer: u32) {
    machine.cpu.thread_registers[1] = pointer;
    poke_data(machine, THREAD_POINTER, pointer);
}

/// Whether a signal now would break an atomic operation.
pub fn is_atomic(address: u32) -> bool {
    (PAGE + 0xf60..PAGE + 0xfe0).contains(&address)
}
