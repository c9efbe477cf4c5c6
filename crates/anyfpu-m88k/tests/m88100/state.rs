//! Save states, redirection and traces.

use anyfpu_m88k::{Fpu, Model, RestoreError, Rounding};

use crate::{instruction, registers, run};

/// By the manual's layout: the bare chip, redirected toward zero, after `fdiv.sss r2` of 1 by 0.
const VERSION_1: &[u8] = b"a88K\x01\x02\x01\
    \x08\0\0\0\0\0\xF0\x07\0\0\0\0\0\0\0\0\0\0\0\0\x02\x70\0\0\
    \0\0\0\0\0\0\0\0\0\0\0\0\x11\0\0\0\x02\x80\0\0";

#[test]
fn a_save_state_has_the_documented_bytes() {
    let mut fpu = Fpu::new(Model::Bare);
    fpu.redirect_rounding(Rounding::TowardZero);
    fpu.set_status(0x11);
    fpu.set_control(0x8002);
    let _ = run(&mut fpu, instruction("fdiv.sss"), 0x3F80_0000, 0);
    assert_eq!(fpu.save(), VERSION_1);
    assert_eq!(Fpu::restore(VERSION_1).unwrap().save(), VERSION_1);
    assert_eq!(
        serde_json::from_str::<Fpu>(&serde_json::to_string(&fpu).unwrap()).unwrap(),
        fpu
    );
}

#[test]
fn a_damaged_state_is_refused() {
    let error = |offset: usize| {
        let mut bytes = VERSION_1.to_vec();
        bytes[offset] = 0x20;
        Fpu::restore(&bytes).unwrap_err()
    };
    assert_eq!(
        [error(0), error(4)],
        [
            RestoreError::NotASaveState,
            RestoreError::UnknownVersion(0x20)
        ]
    );
    for offset in [5, 6, 8, 43, 48] {
        assert_eq!(error(offset), RestoreError::Damaged(offset));
    }
    assert_eq!(
        Fpu::restore(&VERSION_1[..50]),
        Err(RestoreError::WrongLength(50))
    );
}

#[test]
fn redirection_replaces_only_nearest() {
    let fpu = &mut Fpu::default();
    fpu.redirect_rounding(Rounding::TowardPositive);
    let integer = |fpu: &mut Fpu, mnemonic| {
        run(fpu, instruction(mnemonic), 0, 2.25_f32.to_bits().into())
            .1
            .unwrap()
    };
    assert_eq!(
        ["int.ss", "nint.ss", "trnc.ss"].map(|mnemonic| integer(fpu, mnemonic)),
        [3, 2, 2]
    );
    fpu.set_control(0x8000);
    assert_eq!(integer(fpu, "int.ss"), 2);
}

#[test]
fn a_trace_tells_what_one_instruction_did() {
    let fpu = &mut Fpu::default();
    for (mnemonic, a, b, text) in [
        (
            "fdiv.sss",
            0x3F80_0000,
            0x4040_0000,
            "1.0, 3.0 -> 0.33333334 [inexact]",
        ),
        (
            "fcmp.sss",
            0x3F80_0000,
            0x4040_0000,
            "1.0, 3.0 -> less (0x66a)",
        ),
        ("flt.ds", 0, 0xFFFF_FFFE, "-2 -> -2.0"),
        ("divu", 0xFFFF_FFFE, 2, "4294967294, 2 -> 2147483647"),
    ] {
        let instruction = instruction(mnemonic);
        assert_eq!(
            fpu.execute_traced(instruction, &mut registers(instruction.sizes(), a, b))
                .to_string(),
            text
        );
    }
}
