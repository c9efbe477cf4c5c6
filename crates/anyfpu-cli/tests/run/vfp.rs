//! VFP instructions in the runner: modes, faults, traps and statistics.

use testkit::arm::Program;

use crate::{Guest, printed, run};

const A7: &[&str] = &["--cpu", "cortex-a7"];
const ARM11: &[&str] = &["--cpu", "arm1176jzf-s"];
const INEXACT: u32 = 0x10;
const DIVIDE: u32 = 0xee80_0a81; // vdiv.f32 s0, s1, s2
const RESULT_TO_R0: u32 = 0xee10_0a10; // vmov r0, s0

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
fn statistics_count_every_exception() {
    let mut program = with(1 << 24, [0x3f80_0000, 0x4040_0000]);
    program.emit(&[DIVIDE; 3]).set(1, 1).emit(&[
        0xee00_1a90, // vmov s1, r1
        DIVIDE,
        0xeef1_0a10, // vmrs r0, fpscr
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
