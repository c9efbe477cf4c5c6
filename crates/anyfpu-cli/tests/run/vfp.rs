//! VFP instructions in the runner: modes, faults, traps and statistics.

use testkit::arm::Program;

use crate::{BX_LR, Guest, printed, run};

const A7: &[&str] = &["--cpu", "cortex-a7"];
const ARM11: &[&str] = &["--cpu", "arm1176jzf-s"];
const INEXACT: u32 = 0x10;
const DIVIDE: u32 = 0xee80_0a81; // vdiv.f32 s0, s1, s2
const RESULT_TO_R0: u32 = 0xee10_0a10; // vmov r0, s0
const STATUS_TO_R0: u32 = 0xeef1_0a10; // vmrs r0, fpscr
const FPE_FLTDIV: u32 = 3;

/// A program that has set the FPSCR, S1 and S2.
fn with(fpscr: u32, [s1, s2]: [u32; 2]) -> Program {
    let mut program = Program::default();
    program.set(0, fpscr).set(1, s1).set(2, s2).emit(&[
        0xeee1_0a10, // vmsr fpscr, r0
        0xec42_1a30, // vmov s1, s2, r1, r2
    ]);
    program
}

#[test]
fn joined_instructions_round_in_the_programs_mode_or_the_users() {
    // (1 + 2^-24) + 2^-24, in two steps that one handler runs.
    let sum = |fpscr, options: &[&str]| {
        let mut program = with(fpscr | INEXACT, [0x3f80_0000, 0x3380_0000]);
        program.emit(&[
            0xee30_0a81, // vadd.f32 s0, s1, s2
            0xee30_0a01, // vadd.f32 s0, s0, s2
            RESULT_TO_R0,
        ]);
        printed(program.print_r0(), &[A7, options].concat())[0]
    };
    assert_eq!(sum(0, &[]), 0x3f80_0000);
    assert_eq!(sum(1 << 22, &[]), 0x3f80_0002);
    assert_eq!(sum(0, &["--rounding", "up"]), 0x3f80_0002);
    assert_eq!(sum(3 << 22, &["--rounding", "up"]), 0x3f80_0000);
}

#[test]
fn a_list_or_a_joined_load_that_faults_is_named() {
    for (word, address, status, text) in [
        (0xed90_0b00, 8, 139, "vldr d0, [r0]"),
        (0xec90_0b08, 8, 139, "vldmia r0, {d0-d3}"),
        (0xec80_0b08, testkit::arm::CODE, 139, "vstmia r0, {d0-d3}"),
        (0xed90_0b00, testkit::arm::CODE + 2, 135, "vldr d0, [r0]"),
    ] {
        let mut program = Program::default();
        program.set(0, address).emit(&[0xeeb0_1b40, word]).exit(0); // vmov.f64 d1, d0
        run(&program, A7).assert_ended(status, &[text]);
    }
}

#[test]
fn an_arm11_signals_the_exceptions_that_linux_does() {
    let ending = |fpscr, operands| run(with(fpscr, operands).emit(&[DIVIDE]).exit(0), ARM11);
    let (one, two) = (0x3f80_0000, 0x4000_0000);
    ending(2 << 8, [one, 0]).assert_ended(136, &["divide-by-zero", "vdiv.f32"]);
    ending(8 << 8, [3, two]).assert_ended(136, &["underflow"]);
    // An exact subnormal, and a flushed operand.
    ending(8 << 8, [4, two]).assert_ended(0, &[]);
    ending(1 << 24 | 0x80 << 8, [4, two]).assert_ended(0, &[]);
}

#[test]
fn an_arm11_finishes_a_trapped_vector_and_then_signals() {
    let (length_2, traps_division, divided_by_zero) = (1 << 16, 2 << 8, 2);
    let mut program = Program::default();
    program.handle(8, |handler| {
        handler.emit(&[0xe1a0_6001, 0xe596_0008]).print_r0(); // mov r6, r1; ldr r0, [r6, #8] (si_code)
        handler.emit(&[0xe596_000c]).print_r0(); // ldr r0, [r6, #12] (si_addr)
        handler.emit(&[STATUS_TO_R0]).print_r0().emit(&[BX_LR]);
    });
    program
        .set(0, length_2 | traps_division)
        .set(1, 0x3f80_0000)
        .set(2, 0x4000_0000)
        .set(3, 0);
    program.emit(&[
        0xeee1_0a10, // vmsr fpscr, r0
        0xec41_1a14, // vmov s8, s9, r1, r1
        0xec43_2a1c, // vmov s24, s25, r2, r3
    ]);
    let address = program.here();
    program.emit(&[0xee84_4a0c]); // vdiv.f32 s8, s8, s24: 1 / 2, and 1 / 0
    for word in [0xee14_0a10, 0xee14_0a90, STATUS_TO_R0] {
        program.emit(&[word]).print_r0(); // vmov r0, s8; vmov r0, s9
    }
    let status = traps_division | divided_by_zero;
    assert_eq!(
        printed(&mut program, ARM11),
        [
            FPE_FLTDIV,
            address,
            status,
            0x3f00_0000,
            0x7f80_0000,
            length_2 | status
        ]
    );
}

#[test]
fn a_unit_without_short_vectors_is_named() {
    let mut program = with(1 << 16, [0, 0]);
    run(program.emit(&[DIVIDE]).exit(0), A7).assert_ended(
        132,
        &["needs short vectors", "FPU is vfpv4; use --fpu vfpv3\n"],
    );
}

#[test]
fn a_cortex_a5_has_fused_multiply_add() {
    let mut program = Program::default();
    program.emit(&[0xeea0_0b00]).exit(0); // vfma.f64 d0, d0, d0
    run(&program, &["--cpu", "cortex-a5"]).assert_ended(0, &[]);
}

#[test]
fn statistics_count_every_exception() {
    let mut program = with(1 << 24, [0x3f80_0000, 0x4040_0000]);
    program.emit(&[DIVIDE; 3]).set(1, 1).emit(&[
        0xee00_1a90, // vmov s1, r1
        DIVIDE,
        STATUS_TO_R0,
    ]);
    let ran = run(
        program.print_r0().exit(0),
        &[A7, &["--stats", "--json"]].concat(),
    );
    assert_eq!(program.decode(&ran.stdout), [0x0100_0090]);
    let stats: serde_json::Value = serde_json::from_str(&ran.stderr).unwrap();
    assert_eq!(stats["floating_point"]["vdiv"], 4);
    assert_eq!(stats["classes"]["floating-point"], 8);
    assert_eq!(stats["exceptions"]["inexact"]["count"], 3);
    assert_eq!(stats["exceptions"]["input-denormal"]["count"], 1);
}
