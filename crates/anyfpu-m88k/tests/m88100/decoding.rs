//! The table. `cargo xtask conform m88k-gxemul` compares it with another disassembler.

use anyfpu_m88k::{Encoding, Instruction, Op, Shape};
use testkit::Rng;

#[test]
fn no_word_has_two_rows_and_each_finds_its_own() {
    let rng = &mut Rng::new(4);
    for (index, row) in Encoding::ALL.iter().enumerate() {
        assert!(
            Encoding::ALL[..index]
                .iter()
                .all(|other| (row.bits ^ other.bits) & row.mask & other.mask != 0)
        );
        for _ in 0..200 {
            assert_eq!(
                Instruction::decode(row.with_fields(rng.u32()))
                    .unwrap()
                    .encoding(),
                *row
            );
        }
    }
}

#[test]
fn prints_and_encodes_the_words_of_the_thread() {
    for (word, text) in [
        (0x6280_0001, "addu r20,r0,1"),
        (0x2E9A_0028, "st.b r20,r26,0x28"),
        (0x5FA0_0043, "or.u r29,r0,0x43"),
        (0xF400_C001, "jmp r1"),
    ] {
        assert_eq!(Instruction::decode(word).unwrap().to_string(), text);
    }
    let store = |operands: &[i32]| {
        Instruction::encode(Op::StB, Shape::Immediate, operands).map(Instruction::word)
    };
    assert_eq!(
        [store(&[20, 26, 0x28]), store(&[20, 26, -1]), store(&[20])],
        [Some(0x2E9A_0028), None, None]
    );
}

#[test]
fn undefined_words_have_their_vectors() {
    for (word, vector) in [
        (0xFC00_0000, 5),
        (0x8005_8FE4, 5),
        (0x8440_2840, 114),
        (0x8800_0000, 116),
        (0x9C00_0000, 126),
    ] {
        assert_eq!(
            (
                Instruction::decode(word),
                Instruction::undefined_vector(word)
            ),
            (None, vector)
        );
    }
}

#[test]
fn knows_the_registers_of_each_instruction() {
    for (mnemonic, reads, writes) in [
        ("st.d", 0x5C, 0),
        ("ld.d", 0x50, 0xC),
        ("xmem", 0x54, 4),
        ("fmul.sds", 0x70, 4),
        ("flt.ds", 0x40, 0xC),
        ("jsr.n", 0x40, 2),
        ("bb0", 0x10, 0),
        ("fstcr", 0x10, 0),
    ] {
        let instruction = crate::instruction(mnemonic);
        assert_eq!(
            (instruction.reads(), instruction.writes()),
            (reads, writes),
            "{instruction}"
        );
    }
}
