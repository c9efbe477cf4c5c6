//! Save states.

use anyfpu_arm::vfp::{
    Exception, Model, Op, Outcome, Reg::S, RestoreError, Rounding, SystemRegister, Vfp,
};

use crate::machine::set;
use crate::paths::dyadic;

/// An ARM11 that has just divided 1 by 0.
fn trapped() -> Vfp {
    let mut fpu = Vfp::new(Model::Vfpv2);
    fpu.redirect_rounding(Rounding::TowardNegative);
    fpu.set_fpscr(0x8200_0210);
    fpu.set_system_register(SystemRegister::Fpinst2, 0x0403_0201);
    set(&mut fpu, S(3), 0x3f80_0000);
    assert_eq!(
        dyadic(&mut fpu, Op::Vdiv, S(0), S(3), S(0)),
        Outcome::Trap(Exception::DivideByZero)
    );
    fpu
}

#[test]
fn version_1_has_the_documented_layout() {
    let start = [
        *b"aVFP\x01\x00\x02\x00",
        [0x10, 2, 0, 0x82, 0, 0, 0, 0x40],
        [0, 0, 0, 0, 1, 2, 3, 4],
        [2, 0, 1, 0, 0, 0, 0, 0],
        [0, 0, 0x80, 0x7f, 0, 0, 0, 0],
        [0; 8],
        [0, 0, 0, 0, 0, 0, 0x80, 0x3f],
    ];
    let mut bytes = start.concat();
    bytes.resize(296, 0);
    assert_eq!(trapped().save()[..], bytes);
    assert_eq!(
        Vfp::restore(&bytes).unwrap().take_trap(),
        trapped().take_trap()
    );
    let names = "vfpv2 vfpv3-d16 vfpv3 vfpv4-d16 vfpv4 fpv4-sp-d16 fpv5-d16 vfpv3-d16-fp16 vfpv3-fp16 fpv5-sp-d16 fp-armv8";
    for (code, name) in (0..).zip(names.split(' ')) {
        assert_eq!(Vfp::new(name.parse().unwrap()).save()[5], code);
    }
}

#[test]
fn any_change_is_refused_or_kept() {
    for good in [trapped().save(), Vfp::new(Model::Vfpv4).save()] {
        for offset in 0..good.len() {
            for change in [1, 2, 8, 0x40, 0xff] {
                let mut bytes = good;
                bytes[offset] ^= change;
                assert!(Vfp::restore(&bytes).map_or(true, |fpu| fpu.save() == bytes));
            }
        }
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let good = Vfp::new(Model::Vfpv3D16).save();
    let with = |offset: usize, byte| {
        let mut bytes = good;
        bytes[offset] = byte;
        Vfp::restore(&bytes).unwrap_err()
    };
    assert_eq!(with(1, b'F'), RestoreError::NotASaveState);
    assert_eq!(with(4, 2), RestoreError::UnknownVersion(2));
    // No such model; on this unit no trap enable, no trap and no D16.
    for (offset, byte) in [(5, 99), (9, 1), (24, 1), (168, 1)] {
        assert_eq!(with(offset, byte), RestoreError::Damaged(offset));
    }
    assert_eq!(
        Vfp::restore(&good[..100]).unwrap_err(),
        RestoreError::WrongLength(100)
    );
}

#[test]
fn serde_carries_the_same_bytes() {
    let json = serde_json::to_string(&trapped()).unwrap();
    assert_eq!(
        serde_json::from_str::<Vec<u8>>(&json).unwrap(),
        trapped().save()
    );
    assert!(serde_json::from_str::<Vfp>(&json).unwrap() == trapped());
}
