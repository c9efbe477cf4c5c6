//! Save states.

use anyfpu_core::{F80M, Rounding};
use anyfpu_m68k::{Exception, Fpu, Model, Op, Reg, RestoreError};
use testkit::Rng;

use crate::machine::{number, operated, random_fpu};

#[test]
fn the_layout_is_the_documented_one() {
    let mut fpu = operated(Model::M68882, 0x0410, Op::Div, F80M::ONE, number("-0"));
    fpu.set_instruction_address(0x1234_5678);
    fpu.redirect_rounding(Rounding::TowardZero);
    let head = [
        b"a881".as_slice(),
        &[1, 1, 0, 5],
        &[0x10, 0x04, 3, 0],
        &[0x10, 0x04, 0x00, 0x0A],
        &[0x78, 0x56, 0x34, 0x12],
        &[0x20, 0x48],
        &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80],
        &[0, 0, 0, 0, 0, 0, 0, 0x80, 0xFF, 0x3F],
    ];
    let nan = [0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F];
    let bytes = [head.concat(), nan.repeat(Reg::ALL.len() - 1)].concat();
    assert_eq!(fpu.save()[..], bytes);
    assert_eq!(
        Fpu::restore(&bytes).unwrap().pending(),
        Some(Exception::DivideByZero)
    );
}

#[test]
fn any_state_comes_back_and_damage_is_refused_or_is_a_state() {
    let rng = &mut Rng::new(5);
    for _ in 0..10_000 {
        let fpu = random_fpu(rng);
        let mut bytes = fpu.save();
        assert_eq!(Fpu::restore(&bytes), Ok(fpu));
        bytes[rng.below(bytes.len() as u64) as usize] = rng.u32() as u8;
        if let Ok(other) = Fpu::restore(&bytes) {
            assert_eq!(other.save(), bytes);
        }
    }
}

#[test]
fn each_refusal_names_its_cause() {
    let saved = Fpu::default().save();
    let with = |offset: usize, byte| {
        let mut bytes = saved;
        bytes[offset] = byte;
        Fpu::restore(&bytes).unwrap_err()
    };
    assert_eq!(with(0, 0), RestoreError::NotASaveState);
    assert_eq!(with(4, 2), RestoreError::UnknownVersion(2));
    for (offset, byte) in [(5, 3), (6, 2), (7, 1), (10, 6), (11, 1), (40, 0)] {
        assert_eq!(with(offset, byte), RestoreError::Damaged(offset));
    }
    assert_eq!(
        Fpu::restore(&saved[..50]),
        Err(RestoreError::WrongLength(50))
    );
}

#[test]
fn serde_carries_the_same_bytes() {
    let fpu = random_fpu(&mut Rng::new(6));
    let json = serde_json::to_string(&fpu).unwrap();
    assert_eq!(serde_json::from_str::<Vec<u8>>(&json).unwrap(), fpu.save());
    assert_eq!(serde_json::from_str::<Fpu>(&json).unwrap(), fpu);
}
