//! Reports, as a tracer shows them.

use anyfpu_arm::fpa::{Exception, Model, Op};

use crate::machine::*;

#[test]
fn reports_show_operands_results_and_exceptions() {
    let mut machine = Machine::new(Model::Fpa11).with_status(Exception::DivideByZero.trap_enable());
    machine.arm.r[..2].copy_from_slice(&[0x8000, -7i32 as u32]);
    for (op, fields, expected) in [
        (Op::Flt, D | 1 << 16 | 1 << 12, "-7 -> -7.0"),
        (
            Op::Dvf,
            S | 1 << 16 | 11,
            "-7.0, 3.0 -> -2.3333333 [inexact]",
        ),
        (
            Op::Dvf,
            E | 1 << 16 | 11,
            "-7.0, 3.0 -> -2.3333333333333335 (c000:9555555555555555) [inexact]",
        ),
        (
            Op::Stfs,
            PRE | UP | 1,
            "-2.3333333333333335 (c000:9555555555555555) -> -2.3333333 at 0x00008004 [inexact]",
        ),
        (Op::Ldfs, PRE | UP | 1, "-> -2.3333333 at 0x00008004"),
        (Op::Fix, Z | 2 << 12, "-2.3333333 -> -2 [inexact]"),
        (Op::Cmf, 1, "-2.3333333, -7.0 -> greater"),
        (
            Op::Sfm,
            PRE | UP | 1 << 22,
            "-2.3333333, -7.0 at 0x00008000",
        ),
        (Op::Dvf, D | 8, "-2.3333333, 0.0 [divide-by-zero]"),
        (
            Op::Sqt,
            D,
            "-2.3333333 -> NaN (ffff:40000b0000000000) [invalid]",
        ),
        (Op::Rfs, 2 << 12, "-> 0x81021011"),
    ] {
        let report = machine
            .fpu
            .execute_traced(machine.instruction(op, fields), &mut machine.arm)
            .unwrap();
        assert_eq!(report.to_string(), expected);
    }
}

#[test]
fn an_extended_beyond_a_doubles_range_shows_its_bits() {
    assert_eq!(
        extended(0x7000, 1 << 63).to_string(),
        "7000:8000000000000000"
    );
}
