//! Save states.

use anyfpu_arm::fpa::{Exception, Fpa, Model, Op, Reg, RestoreError, Rounding, Trap};
use testkit::Rng;

use crate::machine::*;

#[test]
fn a_restored_fpu_carries_on_as_the_original_does() {
    let mut rng = Rng::new(40);
    for _ in 0..2_000 {
        let mut original = Machine::random(&mut rng);
        for _ in 0..20 {
            let mut copy = Machine {
                fpu: Fpa::restore(&original.fpu.save()).unwrap(),
                arm: original.arm.clone(),
            };
            assert_eq!(
                copy.fpu.clone().take_trap(),
                original.fpu.clone().take_trap()
            );
            let instruction = original.random_instruction(&mut rng, &Op::ALL);
            assert_eq!(copy.execute(instruction), original.execute(instruction));
            assert_eq!(copy, original, "{instruction}");
        }
    }
}

/// Written out from the layout in `docs/fpa.md`. Every later release must read it.
fn version_1() -> Vec<u8> {
    let mut bytes = b"aFPA\x01\x00\x02\x03\x10\x10\x04\x81\x00\x01\x00\x00".to_vec();
    bytes.extend(b"\x02\x18\x2d\x44\x54\xfb\x21\x09\x40\x00\x00");
    bytes.extend(b"\x03\x35\xc2\x68\x21\xa2\xda\x0f\xc9\x00\xc0");
    bytes.extend(b"\x01\x00\x00\x80\x3f\x00\x00\x00\x00\x00\x00".repeat(6));
    bytes.extend(b"\x01\x00\x00\x80\x43\x00\x00\x00\x00\x00\x00");
    bytes
}

#[test]
fn version_1_opens() {
    let mut fpu = Fpa::restore(&version_1()).unwrap();
    assert_eq!(fpu.save()[..], version_1());
    assert_eq!(
        (fpu.model(), fpu.redirected_rounding()),
        (Model::Fpa11, Rounding::TowardNegative)
    );
    assert_eq!((fpu.status(), fpu.control()), (0x8104_1010, 0x100));
    let first_three = [
        double(std::f64::consts::PI),
        extended(0xc000, 0xc90f_daa2_2168_c235),
        single(1.0),
    ];
    assert_eq!(
        Reg::ALL.map(|register| fpu.register(register))[..3],
        first_three
    );
    assert_eq!(
        fpu.take_trap(),
        Some(Trap {
            exception: Exception::Overflow,
            result: Some(single(256.0))
        })
    );
}

#[test]
fn bad_bytes_get_an_error_that_names_the_cause() {
    let changed = |offset: usize, byte| {
        let mut bytes = version_1();
        bytes[offset] = byte;
        Fpa::restore(&bytes).unwrap_err()
    };
    assert_eq!(changed(0, b'b'), RestoreError::NotASaveState);
    assert_eq!(changed(4, 2), RestoreError::UnknownVersion(2));
    // The model, rounding, trap, system ID and FPCR; then formats, a byte that a double lacks, and
    // the other model's format for the trap's result.
    for (offset, byte) in [
        (5, 2),
        (6, 6),
        (7, 6),
        (11, 1),
        (12, 1),
        (16, 0),
        (16, 4),
        (16, 5),
        (26, 1),
        (104, 4),
    ] {
        assert_eq!(changed(offset, byte), RestoreError::Damaged(offset));
    }
    let twice = version_1().repeat(2);
    for length in (4..twice.len()).filter(|&length| length != Fpa::SAVE_LEN) {
        assert_eq!(
            Fpa::restore(&twice[..length]),
            Err(RestoreError::WrongLength(length))
        );
    }
    assert_eq!(Fpa::restore(&[]), Err(RestoreError::NotASaveState));
}

#[test]
fn whatever_opens_can_run() {
    let mut rng = Rng::new(41);
    let mut opened = 0;
    for _ in 0..10_000 {
        let mut machine = Machine::random(&mut rng);
        let mut bytes = machine.fpu.save();
        bytes[rng.below(bytes.len() as u64) as usize] ^= 1 << rng.below(8);
        if let Ok(fpu) = Fpa::restore(&bytes) {
            opened += 1;
            machine.fpu = fpu;
            assert!(
                machine
                    .execute(machine.random_instruction(&mut rng, &Op::ALL))
                    .is_ok()
            );
        }
    }
    assert!((1_000..9_000).contains(&opened));
}

#[test]
fn serde_carries_the_same_bytes() {
    let fpu = Fpa::restore(&version_1()).unwrap();
    let json = serde_json::to_string(&fpu).unwrap();
    assert_eq!(json, serde_json::to_string(&version_1()).unwrap());
    assert_eq!(serde_json::from_str::<Fpa>(&json).unwrap(), fpu);
    let too_long = serde_json::to_string(&version_1().repeat(2)).unwrap();
    let error = serde_json::from_str::<Fpa>(&too_long).unwrap_err();
    assert!(error.to_string().contains("has 230 bytes"), "{error}");
    let error = serde_json::from_str::<Fpa>("[1, 2, 3]").unwrap_err();
    assert!(error.to_string().starts_with("not a save state"));
}
