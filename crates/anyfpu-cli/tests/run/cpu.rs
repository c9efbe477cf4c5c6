//! What QEMU cannot vouch for in the CPU, and the edges of the translator.

use testkit::arm::{CODE, Program};

use crate::{Guest, UNDEFINED, call, printed, run};

#[test]
fn unaligned_words_rotate_as_the_armv5_manual_says() {
    for big_endian in [false, true] {
        let mut program = Program {
            big_endian,
            ..Program::default()
        };
        let address = program.words(&[0x1122_3344, 0]);
        program.set(4, address).emit(&[0xe594_0001]).print_r0(); // ldr r0, [r4, #1]
        program
            .set(0, 0xaabb_ccdd)
            .emit(&[0xe584_0007, 0xe594_0004])
            .print_r0(); // str r0, [r4, #7]; ldr r0, [r4, #4]
        assert_eq!(printed(&mut program, &[]), [0x4411_2233, 0xaabb_ccdd]);
    }
}

/// TinyCC emits these, and QEMU refuses them.
#[test]
fn a_comparison_ignores_its_destination_field() {
    let mut program = Program::default();
    // cmp r1, #3 with r1 as its destination; moveq r0, r1
    program.set(1, 3).emit(&[0xe351_1003, 0x01a0_0001]);
    assert_eq!(printed(program.print_r0(), &[]), [3]);
}

#[test]
fn a_store_changes_the_very_next_instruction() {
    let mut program = Program::default();
    program
        .call(call::MPROTECT, &[CODE, 4096, 7])
        .set(1, 0xe3a0_0001)
        .set(4, 0)
        .set(5, 100)
        .emit(&[
            0xe50f_1004, // 1: str r1, [pc, #-4]
            0xe3a0_0000, //    mov r0, #0, which becomes #1, #2 and so on
            0xe084_4000, //    add r4, r4, r0
            0xe281_1001, //    add r1, r1, #1
            0xe255_5001, //    subs r5, r5, #1
            0x1aff_fff9, //    bne 1b
            0xe1a0_0004, //    mov r0, r4
        ]);
    assert_eq!(printed(program.print_r0(), &[]), [5050]);
}

#[test]
fn a_long_loop_runs_in_bounded_stack() {
    let mut program = Program::default();
    program.set(0, 0).set(5, 20_000).emit(&[0xe280_0001; 300]); // add r0, r0, #1
    program.emit(&[0xe255_5001, 0x1a00_0000 | (0x100_0000 - 303)]); // subs r5, r5, #1; bne to the first add
    assert_eq!(printed(program.print_r0(), &[]), [6_000_000]);
}

#[test]
fn be8_programs_have_little_endian_code_and_big_endian_data() {
    let mut program = Program {
        big_endian: true,
        flags: 0x0580_0000,
        ..Program::default()
    };
    program.words(&[0x2a00_0000]);
    // mov r0, #DATA; ldrb r0, [r0]; mov r7, #1; svc 0
    program.emit(&[0xe3a0_0201, 0xe5d0_0000, 0xe3a0_7001, 0xef00_0000].map(u32::swap_bytes));
    run(&program, &[]).assert_ended(42, &[]);
}

#[test]
fn what_the_cpu_lacks_is_named() {
    for (word, message) in [
        (UNDEFINED, "undefined in ARMv5TE"),
        (0xe191_0f9f, "undefined in ARMv5TE"), // ldrex r0, [r1]
        (0xe6bf_0f31, "undefined in ARMv5TE"), // rev r0, r1
        (0xe300_0001, "undefined in ARMv5TE"), // movw r0, #1
        (0xe1b0_f00e, "undefined in ARMv5TE"), // movs pc, lr
        (0xee30_0b00, "needs a VFP"),          // vadd.f64 d0, d0, d0
        (0xee1d_0f70, "coprocessor 15"),       // mrc p15, 0, r0, c13, c0, 3
        (0xfa00_0000, "Thumb"),                // blx .+8
    ] {
        run(Program::default().emit(&[word]).exit(0), &[]).assert_ended(132, &["SIGILL", message]);
    }
}
