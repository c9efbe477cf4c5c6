use anyfpu_m88k::{Encoding, Instruction};
use anyfpu_m88k_tools::asm;
use anyfpu_m88k_tools::elf::{Binding, File};
use anyfpu_m88k_tools::link::Options;
use testkit::Rng;

use crate::{FAR_DATA, Image, assemble, link_main};

fn bytes(source: &str) -> Vec<u8> {
    File::read(&assemble(source))
        .unwrap()
        .sections
        .last()
        .unwrap()
        .bytes
        .to_vec()
}

fn errors(source: &str) -> String {
    let errors = asm::assemble(source.as_bytes()).unwrap_err();
    errors
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn gives_the_published_words() {
    let cases: &[(&str, u32)] = &[
        ("addu r20,r0,$0001", 0x6280_0001),
        ("st.b r20,r26,$0028", 0x2E9A_0028),
        ("OR.U R29, R0, hi16(0x430028)", 0x5FA0_0043),
        ("or %r26,%r26,%lo16(0x400000)", 0x5B5A_0000),
        ("jmp %r1", 0xF400_C001),
        ("nop", 0xF400_5800),
        ("add.ci r1,r2,r3", 0xF422_7203),
        ("ld %r4, %r5[%r6]", 0xF485_1606),
        ("ext r2,r3,5<7>", 0xF043_90A7),
        ("ext r2,r3,2+3<14>>1>", 0xF043_90A7),
        ("extu r2,r3,32<8>", 0xF043_9808),
        ("extu r2,r3,1<eq>", 0xF043_9822),
        ("mak r2,r3,<8>", 0xF043_A008),
        ("fstcr %r5,%fcr63", 0x8005_8FE5),
        ("fsub.sds r4,r2,r6", 0x8482_3206),
        ("trnc.sd r4,r2", 0x8480_5882),
        ("tb0 0,r0,450", 0xF000_D1C2),
    ];
    for (source, word) in cases {
        assert_eq!(bytes(source), word.to_be_bytes(), "{source}");
    }
}

#[test]
fn reads_what_the_disassembler_writes() {
    let rng = &mut Rng::new(1);
    let (mut source, mut words) = (String::new(), Vec::new());
    for row in Encoding::ALL.iter().flat_map(|row| [row; 40]) {
        let instruction = Instruction::decode(row.with_fields(rng.u32())).unwrap();
        // A branch's distance is the linker's to fill in.
        let field = instruction.displacement_field();
        words.extend([
            field.map_or(instruction.word(), |field| {
                field.replace(instruction.word(), 0)
            }),
            Instruction::NOP,
        ]);
        source += &format!("{instruction}\nnop\n");
    }
    assert!(
        bytes(&source)
            == words
                .iter()
                .flat_map(|word| word.to_be_bytes())
                .collect::<Vec<_>>()
    );
}

#[test]
fn lays_out_data() {
    let source = r#"data
        def  later,end-start
start:  byte 1,-1,'a',later, 1+2*3, (1|6)&~2, 010, 0b11, 7%4 ^ 1
        align 2
        half -2
        .long 0xdeadbeef
        string "a;\n\101\x42"
        .string "|"
        zero 2,9
        float 1.5
        double -0.1
end:"#;
    let mut expected = vec![
        1, 255, 97, 37, 7, 5, 8, 3, 2, 0, 255, 254, 0xde, 0xad, 0xbe, 0xef,
    ];
    expected.extend(b"a;\nAB|\0\x09\x09\x3f\xc0\0\0\xbf\xb9\x99\x99\x99\x99\x99\x9a");
    assert_eq!(bytes(source), expected);
}

#[test]
fn reads_the_directives_of_gnu_tools() {
    let source = r#".section ".rodata","a"
        .hidden x
x:      .byte 1
        .align 2,0xff
        .2byte 2
        .int 3
        .float 0f1.5
        .double 0d-2e0"#;
    assert_eq!(
        bytes(source),
        b"\x01\xff\0\x02\0\0\0\x03\x3f\xc0\0\0\xc0\0\0\0\0\0\0\0"
    );

    let object =
        assemble(".local a\n.comm a,4,4\n.comm b,4,4\n.section .note.GNU-stack,\"\",@progbits");
    let symbols = File::read(&object).unwrap().symbols;
    let bindings = symbols.iter().map(|symbol| (symbol.name, symbol.binding));
    assert_eq!(
        Vec::from_iter(bindings),
        [(&b"a"[..], Binding::Local), (b"b", Binding::Global)]
    );
    assert_eq!(
        errors("comm a,4\nlocal a"),
        "2:7: `local` must come before `comm`"
    );
}

#[test]
fn numbered_labels_name_the_nearest() {
    let program = link_main(
        "1: br 1f\n1: br 1b\n bb1 ne,r2,1b\n br 1f\n1: br .-4",
        &Options::default(),
    )
    .unwrap();
    Image::of(&program).assert_code(
        "_main",
        &["br .+4", "br .+0", "bb1 3,r2,.-4", "br .+4", "br .-4"],
    );
}

#[test]
fn a_file_gives_one_object_however_it_was_saved() {
    let utf16 = format!("\u{feff}{FAR_DATA}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1 = [b"; caf\xe9\n", FAR_DATA.as_bytes()].concat();
    let texts = [
        FAR_DATA.replace('\n', "\r\n") + "\x1a",
        FAR_DATA.replace('\n', "\r"),
        FAR_DATA.replace('\t', "\u{a0}"),
        FAR_DATA.replace(',', " , "),
        FAR_DATA.replace('\n', " /* one\n two */ // three\n| four\n"),
        format!("\u{feff}{}", FAR_DATA.trim()),
    ];
    for variant in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, latin1])
    {
        assert!(asm::assemble(&variant).unwrap() == assemble(FAR_DATA));
    }
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let cases = [
        (
            "nop\r\n\taddu r2,r32,1",
            "2:10: expected a register from r0 to r31, found `r32`",
        ),
        (
            "addu r2,r3",
            "1:11: expected `,`, found the end of the line",
        ),
        (
            "/* é */ fcmp r2,r3,r4",
            "1:9: `fcmp` is no instruction; there are fcmp.sdd, fcmp.sds, fcmp.ssd, fcmp.sss",
        ),
        (
            "mask r2,r3,r4",
            "1:12: `r4` is a register, which cannot stand here",
        ),
        (
            "and r2,r3,0x10000",
            "1:11: this instruction's immediate must be from 0 to 65535, not 65536",
        ),
        ("ld r2,r0,1<<32", "1:10: 4294967296 does not fit in 32 bits"),
        (
            "tb0 0,r0,late\nlate = 512",
            "1:10: the vector must be from 0 to 511, not 512",
        ),
        ("a: nop\na: nop", "2:1: `a` is already defined"),
        ("br .L1", "1:4: the local label `.L1` is not defined"),
        (
            "x: br.n x\n br x",
            "2:2: a branch cannot stand in a delay slot",
        ),
        ("jmp.n r1", "1:1: no instruction follows for the delay slot"),
        (
            "byte 1\nnop",
            "2:1: an instruction must start a word; put `align 4` before it and its label",
        ),
        (
            "byte 256\nbyte 1/0",
            "1:6: the value must be from -128 to 255, not 256\n2:6: division by zero",
        ),
        ("zero n\nn = 4", "1:6: `n` must be defined before this line"),
        ("float 1e39", "1:7: the number is too large for its format"),
        ("string \"a", "1:8: the closing quote is missing"),
        ("nop /* a\nnop", "1:5: this comment never ends"),
        (
            "bss\nword 1",
            "2:6: this section holds only zeros; use `data`",
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(errors(source), expected);
    }
    assert!(errors("or %r2,%r0,1; or %r3,%r0,2").contains("`;` starts a comment"));
    assert!(errors("or %r2,%r0,1 | the count").contains("`|` is an operator"));
}

#[test]
fn refuses_what_passes_a_limit() {
    assert!(
        errors(&format!("word {}1", "(-".repeat(100_000))).contains("nests more than 100 deep")
    );
    assert!(errors("a = b\nb = a\nword a").contains("is defined by itself"));
    assert!(errors("zero 0x7fffffff").contains("more than 128 MiB"));
    assert!(errors("bss a,0xffffffff\nbss b,2").contains("larger than the address space"));
    assert_eq!(errors(&"?\n".repeat(1000)).lines().count(), asm::MAX_ERRORS);
    let doubling: String = (1..60)
        .map(|n| format!("a{n} = a{0}+a{0}\n", n - 1))
        .collect();
    assert_eq!(
        bytes(&format!("{doubling}quad a59\na0 = 1")),
        (1_u64 << 59).to_be_bytes()
    );
    assert_eq!(
        bytes(&format!("word 0{}", "+1".repeat(100_000))),
        100_000_u32.to_be_bytes()
    );
}
