//! The FPU options, and the reports.

use testkit::arm::Program;

use crate::{EXAMPLE, Guest, Sandbox, UNDEFINED, printed, run};

const MVFD_F0_1: u32 = 0xee00_8189;
const MVFS_F0_1: u32 = 0xee00_8109;
const DVFD_F1_F0_3: u32 = 0xee40_118b;
const DVFD_F1_F0_0: u32 = 0xee40_1188;
const WFS_R0: u32 = 0xee20_0110;

/// Prints f1 as a double, in memory order.
fn print_f1(program: &mut Program) -> &mut Program {
    program.emit(&[0xed2d_9102]); // stfd f1, [sp, #-8]!
    program
        .emit(&[0xe49d_0004])
        .print_r0()
        .emit(&[0xe49d_0004])
        .print_r0() // pop {r0}
}

fn one_third(load_one: u32, big_endian: bool, options: &[&str]) -> Vec<u32> {
    let mut program = Program {
        big_endian,
        ..Program::default()
    };
    printed(print_f1(program.emit(&[load_one, DVFD_F1_F0_3])), options)
}

#[test]
fn doubles_keep_their_high_word_first_in_both_byte_orders() {
    for big_endian in [false, true] {
        assert_eq!(
            one_third(MVFD_F0_1, big_endian, &[]),
            [0x3fd5_5555, 0x5555_5555]
        );
    }
}

#[test]
fn rounding_redirects_round_to_nearest() {
    for (mode, low) in [
        ("nearest", 0x5555_5555),
        ("up", 0x5555_5556),
        ("down", 0x5555_5555),
        ("zero", 0x5555_5555),
    ] {
        assert_eq!(
            one_third(MVFD_F0_1, false, &["--rounding", mode]),
            [0x3fd5_5555, low]
        );
    }
    for (mode, low) in [("down", 0x5555_5556), ("zero", 0x5555_5555)] {
        assert_eq!(
            one_third(0xee10_8189, false, &["--rounding", mode]),
            [0xbfd5_5555, low]
        ); // mnfd f0, #1
    }
}

#[test]
fn rounding_also_has_the_two_modes_that_an_fpa_lacks() {
    // 2^24 + 1 lies halfway between two singles, and 2^25 + 1 nearer the lower.
    for (mode, expected) in [("nearest", [0, 0]), ("away", [2, 0]), ("odd", [2, 4])] {
        let mut program = Program::default();
        for power in [1 << 24, 1 << 25] {
            // flts f0, r0; fixz r0, f0; and r0, r0, #255
            program
                .set(0, power + 1)
                .emit(&[0xee00_0110, 0xee10_0170, 0xe200_00ff])
                .print_r0();
        }
        assert_eq!(printed(&mut program, &["--rounding", mode]), expected);
    }
}

#[test]
fn nwfpe_divides_a_single_in_single_precision() {
    assert_eq!(
        one_third(MVFS_F0_1, false, &["--fpu", "fpa11"]),
        [0x3fd5_5555, 0x5555_5555]
    );
    assert_eq!(
        one_third(MVFS_F0_1, false, &["--fpu", "nwfpe"]),
        [0x3fd5_5555, 0x6000_0000]
    );
}

#[test]
fn with_no_fpu_the_message_names_the_one_that_is_needed() {
    let ran = Sandbox::new(b"").run(&["--fpu", "none", EXAMPLE]);
    ran.assert_ended(
        132,
        &[
            "SIGILL",
            "needs an FPA",
            "--fpu fpa11",
            " in shade+0x",
            "ldfd f0, [lr]",
        ],
    );
}

#[test]
fn an_enabled_trap_raises_sigfpe() {
    let divide = |program: &mut Program| {
        let address = program
            .set(0, 1 << 17)
            .emit(&[WFS_R0, MVFD_F0_1])
            .label("divide")
            .here();
        program.emit(&[DVFD_F1_F0_0, MVFD_F0_1, UNDEFINED]);
        address
    };
    for (fpu, code, resumes_at) in [("fpa11", 3, 0), ("nwfpe", 0x80, 8)] {
        let mut program = Program::default();
        divide(&mut program);
        run(&program, &["--fpu", fpu]).assert_ended(
            136,
            &["SIGFPE", "divide-by-zero", "in divide: dvfd f1, f0, #0"],
        );

        let mut program = Program::default();
        program.handle(8, |handler| {
            handler.emit(&[0xe592_405c, 0xe591_0008]).print_r0(); // ldr r4, [r2, #92] (pc); ldr r0, [r1, #8] (si_code)
            handler.emit(&[0xe1a0_0004]).print_r0().exit(0); // mov r0, r4
        });
        let address = divide(&mut program);
        assert_eq!(
            printed(&mut program, &["--fpu", fpu]),
            [code, address + resumes_at]
        );
    }
}

/// Makes a NaN, twice.
fn makes_a_nan() -> Program {
    let mut program = Program::default();
    program
        .label("start")
        .emit(&[MVFD_F0_1, DVFD_F1_F0_3, DVFD_F1_F0_0]);
    program.label("subtract").emit(&[0xee21_2181; 2]).exit(5); // sufd f2, f1, f1
    program
}

#[test]
fn trace_shows_operands_results_and_exceptions() {
    let ran = run(&makes_a_nan(), &["--trace"]);
    let lines: Vec<_> = ran
        .stderr
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!((ran.status, lines.len()), (5, 5));
    assert_eq!(
        lines[1],
        "00010004 start+0x4 dvfd f1, f0, #3.0 1.0, 3.0 -> 0.3333333333333333 [inexact]"
    );
    assert!(
        lines[4].starts_with("00010010 subtract+0x4 sufd") && lines[4].ends_with("[invalid]"),
        "{}",
        lines[4]
    );
}

#[test]
fn stats_tell_where_a_nan_was_born() {
    run(&makes_a_nan(), &["--stats"])
        .assert_ended(5, &["first at 0x0001000c in subtract: sufd f2, f1, f1"]);
    let report: serde_json::Value =
        serde_json::from_str(&run(&makes_a_nan(), &["--stats", "--json"]).stderr).unwrap();
    // The exit takes a load, a branch and the call.
    assert_eq!(report["instructions"], 8);
    assert_eq!(report["classes"]["floating-point"], 5);
    assert_eq!(
        report["floating_point"],
        serde_json::json!({ "mvf": 1, "dvf": 2, "suf": 2 })
    );
    assert_eq!(report["exceptions"]["invalid"]["count"], 2);
    assert_eq!(
        report["exceptions"]["invalid"]["first"]["symbol"],
        "subtract"
    );
    assert_eq!(
        report["exceptions"]["divide-by-zero"]["first"]["address"],
        0x1_0008
    );
    assert!(report["exceptions"]["overflow"].is_null());
}

#[test]
fn watching_changes_no_result() {
    let [plain, watched] = [&[EXAMPLE, "8"][..], &["--stats", EXAMPLE, "8"]]
        .map(|arguments| Sandbox::new(b"").run(arguments));
    assert!(!plain.stdout.is_empty());
    assert_eq!(plain.stdout, watched.stdout);
}

/// Under `--trace` no instruction takes a fast path.
#[test]
fn stats_are_the_same_with_and_without_a_trace() {
    let report = |options: &[&str]| {
        let ran = Sandbox::new(b"").run(&[options, &["--stats", "--json", EXAMPLE, "8"]].concat());
        ran.stderr.lines().last().unwrap().to_owned()
    };
    assert!(report(&[]).contains("inexact"));
    assert_eq!(report(&[]), report(&["--trace"]));
}
