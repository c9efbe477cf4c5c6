//! Words to instructions, and instructions to text.

use anyfpu_arm::fpa::{Model, Op, Outcome, Precision, Rounding};
use testkit::Rng;

use crate::machine::*;

fn text(model: Model, word: u32) -> Option<String> {
    model
        .decode(word)
        .map(|instruction| instruction.to_string())
}

/// The words are GNU as's.
#[test]
fn known_words_disassemble() {
    for (word, expected) in [
        (0xee01_0182, "adfd f0, f1, f2"),
        (0xee00_8109, "mvfs f0, #1.0"),
        (0x1e4a_716e, "dvfneez f7, f2, #0.5"),
        (0xed90_8100, "ldfd f0, [r0]"),
        (0x0cbb_1102, "ldfeqs f1, [fp], #8"),
        (0xed6d_4103, "stfe f4, [sp, #-12]!"),
        (0xedc0_8100, "stfp f0, [r0]"),
        (0xed2d_420c, "sfm f4, 4, [sp, #-48]!"),
        (0xee00_0190, "fltd f0, r0"),
        (0xee10_0170, "fixz r0, f0"),
        (0xee90_f111, "cmf f0, f1"),
        (0xee20_0110, "wfs r0"),
        (0xee80_8181, "sind f0, f1"),
    ] {
        for model in Model::ALL {
            assert_eq!(text(model, word).as_deref(), Some(expected));
        }
    }
}

#[test]
fn no_word_has_two_rows() {
    let mut rng = Rng::new(30);
    for op in Op::ALL {
        for _ in 0..100 {
            let word = op.encoding().with_fields(rng.u32());
            let rows: Vec<_> = Op::ALL
                .into_iter()
                .filter(|other| other.encoding().matches(word))
                .collect();
            assert_eq!(rows, [op]);
        }
    }
}

#[test]
fn other_words_are_undefined() {
    let fourth_precision = 0xee08_0180;
    let (spare_dyadic, spare_transfer, vfp, mov, swi) = (
        0xeed0_0100,
        0xee60_0110,
        0xee30_0b00,
        0xe1a0_0100,
        0xef00_0100,
    );
    for model in Model::ALL {
        for word in [
            fourth_precision,
            spare_dyadic,
            spare_transfer,
            vfp,
            mov,
            swi,
        ] {
            assert_eq!(model.decode(word), None, "{word:08x}");
        }
    }
}

#[test]
fn nwfpe_decodes_loosely() {
    for (word, expected) in [
        (0xee01_0282, "adfd f0, f1, f2"),
        (0xee80_0111, "cmf f0, f1"),
        (0xee18_0199, "fix r0, f1"),
    ] {
        assert_eq!(text(Model::Nwfpe, word).as_deref(), Some(expected));
        assert_eq!(Model::Fpa11.decode(word), None);
    }
}

#[test]
fn nwfpe_has_no_transcendentals_or_packed_decimal() {
    for op in Op::ALL
        .into_iter()
        .filter(|op| op.is_transcendental() || matches!(op, Op::Ldfp | Op::Stfp))
    {
        let mut machine = Machine::new(Model::Nwfpe);
        machine.fpu.set_register(F0, double(1.0));
        let before = machine.clone();
        assert_eq!(machine.run(op, 0), Outcome::Undefined);
        assert_eq!(machine, before);
    }
}

#[test]
fn a_call_with_an_operation_of_another_shape_is_undefined() {
    let fpu = &mut Machine::new(Model::Fpa11).fpu;
    let (precision, rounding) = (Precision::Double, Rounding::NearestEven);
    assert_eq!(
        fpu.dyadic(Op::Mvf, F0, F1, F2.into(), precision, rounding),
        Outcome::Undefined
    );
    assert_eq!(
        fpu.monadic(Op::Adf, F0, F2.into(), precision, rounding),
        Outcome::Undefined
    );
    assert_eq!(
        fpu.compare(Op::Ldfs, F1, F2.into()).outcome,
        Outcome::Undefined
    );
}

#[test]
fn models_have_names() {
    assert_eq!(["fpa11", "nwfpe"].map(str::parse), Model::ALL.map(Ok));
    assert!("vfpv2".parse::<Model>().is_err());
}
