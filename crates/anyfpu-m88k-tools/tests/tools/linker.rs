use anyfpu_m88k::{Instruction, Op};
use anyfpu_m88k_tools::link::Options;

use crate::{FAR_DATA, Image, assemble, link_files, link_main};

/// `near` is at 0x400028, and `far` at 0x440028.
const DATA: &str = "\ncomm near,0x40000\ncomm far,8";
/// Puts what follows out of a conditional branch's reach.
const GAP: &str = "\nzero 0x20000\n";

#[track_caller]
fn check(body: &str, expected: &[&str]) {
    let program = link_main(&format!("{body}{DATA}"), &Options::default()).unwrap();
    Image::of(&program).assert_code("_main", expected);
}

fn library(source: &str, address: u32) -> Vec<u8> {
    let options = Options {
        is_library: true,
        text: Some(address),
        ..Options::default()
    };
    link_files(&[&assemble(source)], &options).unwrap().bytes
}

#[test]
fn gives_the_words_of_the_thread() {
    let program = link_files(&[&assemble(FAR_DATA)], &Options::default()).unwrap();
    let image = Image::of(&program);
    assert_eq!(image.address("_array"), 0x40_0028);
    assert_eq!(
        image.words(image.address("_main"), 9),
        [
            0x62800001, 0x2E9A0028, 0x2E9B0028, 0x2E9C0028, 0x5FA00043, 0x2E9D0028, 0x5FA00044,
            0x2E9D0028, 0xF400C001
        ]
    );
    assert_eq!(
        image.words(image.0.entry.unwrap(), 8),
        [
            0x5F400040, 0x5B5A0000, 0x5F600041, 0x5B7B0000, 0x5F800042, 0x5B9C0000, 0x5FA00000,
            0x5BBD0000
        ]
    );
    assert_eq!(
        (
            program.summary.near,
            program.summary.far,
            program.summary.inserted
        ),
        (3, 2, 2)
    );
}

#[test]
fn any_immediate_takes_any_value() {
    check("or r2,r0,near", &["addu r2,r26,0x28"]);
    check("ld.d r2,r3,near", &["addu r29,r26,0x28", "ld.d r2,r3,r29"]);
    check("lda r2,r0,far", &["or.u r29,r0,0x44", "lda r2,r29,0x28"]);
    check(
        "st r2,r3,far",
        &["or.u r29,r0,0x44", "or r29,r29,0x28", "st r2,r3,r29"],
    );
    check(
        "cmp r2,r0,-2",
        &["or.u r29,r0,0xffff", "or r29,r29,0xfffe", "cmp r2,r0,r29"],
    );
    check(
        "mask r2,r3,0x12345",
        &["or.u r29,r0,1", "or r29,r29,0x2345", "and r2,r3,r29"],
    );
    check(
        "tbnd r2,0x10000",
        &["or.u r29,r0,1", "or r29,r29,0", "tbnd r2,r29"],
    );
    check(
        "or.u r2,r0,hi16(far+0xffd7)\nld r2,r2,lo16(far+0xffd7)",
        &["or.u r2,r0,0x44", "ld r2,r2,0xffff"],
    );
    check("weak none\nor r2,r0,none+5", &["or r2,r0,5"]);
}

#[test]
fn a_delay_slot_keeps_one_instruction() {
    check(
        "jmp.n r1\nld r2,r0,far",
        &["or.u r29,r0,0x44", "jmp.n r1", "ld r2,r29,0x28"],
    );
    check(
        "bsr.n f\nld r2,r1,near\nf: nop",
        &["addu r29,r26,0x28", "bsr.n @f", "ld r2,r1,r29"],
    );
    check(
        "bb0.n 0,r2,_main\nslot: ld r2,r0,far\nnext: br slot",
        &[
            "br .+16",
            "or.u r29,r0,0x44",
            "ld r2,r29,0x28",
            "br @next",
            "or.u r29,r0,0x44",
            "bb0.n 0,r2,@_main",
            "ld r2,r29,0x28",
            "br .-24",
        ],
    );
}

#[test]
fn a_system_call_still_skips_one_instruction() {
    check(
        "tb0 0,r0,450\nst r2,r0,far\nsuccess: nop",
        &[
            "tb0 0,r0,450",
            "br .+8",
            "br @success",
            "or.u r29,r0,0x44",
            "st r2,r29,0x28",
        ],
    );
    check(
        "tb0 0,r0,450\nst r2,r0,near",
        &["tb0 0,r0,450", "st r2,r26,0x28"],
    );
}

#[test]
fn branches_and_symbols_follow_what_moves() {
    check(
        "br .+8\nld r2,r0,far\nthere: br _main+4",
        &["br @there", "or.u r29,r0,0x44", "ld r2,r29,0x28", "br .-8"],
    );
    check("or r2,r0,end-_main\nld r2,r0,far\nend:", &["or r2,r0,0xc"]);
    check(
        &format!("bb1 3,r2,away{GAP}away: nop"),
        &["bb0 3,r2,.+8", "br @away"],
    );
    check(
        &format!("bcnd gt0,r2,away{GAP}away: nop"),
        &["bcnd le0,r2,.+8", "br @away"],
    );
    check(
        &format!("bcnd.n eq0,r2,away\nnop{GAP}away: nop"),
        &["br .+8", "br @away", "bcnd.n eq0,r2,.-4"],
    );
    check(
        "bsr 0x20000040",
        &["or.u r29,r0,0x2000", "or r29,r29,0x40", "jsr r29"],
    );
    check(
        "bsr.n 0x20000040\nld r2,r0,far",
        &[
            "br .+16",
            "or.u r29,r0,0x2000",
            "or r29,r29,0x40",
            "jmp r29",
            "or.u r29,r0,0x44",
            "bsr.n .-16",
            "ld r2,r29,0x28",
        ],
    );

    let source = "ld r2,r0,far\nend: size _main,.-_main\nalign 16\ntable: word end,end-_main,far+4";
    let program = link_main(&format!("{source}{DATA}"), &Options::default()).unwrap();
    let image = Image::of(&program);
    assert_eq!(image.address("table") % 16, 0);
    assert_eq!(
        image.words(image.address("table"), 3),
        [image.address("_main") + 8, 8, 0x44_002C]
    );
    assert_eq!(
        image
            .0
            .symbols
            .iter()
            .find(|symbol| symbol.name == b"_main")
            .unwrap()
            .size,
        8
    );
}

/// Each branch just reaches, until the one inside it is repaired.
#[test]
fn a_cascade_of_repairs_ends_with_every_branch_right() {
    let count = 2000;
    let mut source: String = (0..count)
        .map(|n| format!("b{n}: bb0 0,r2,t{n}\n"))
        .collect();
    source += &format!("zero {}\n", 4 * (32767 - 2 * (count - 1) - 1));
    source += &(0..count)
        .map(|n| format!("t{n}: nop\nnop\n"))
        .collect::<String>();
    let tight = link_main(&source, &Options::default()).unwrap();
    assert_eq!(tight.summary.repaired, 0);

    let source = source.replace("zero", "ld r2,r0,0x12345678\nzero");
    let program = link_main(&source, &Options::default()).unwrap();
    assert_eq!(program.summary.repaired, count as u64);
    let image = Image::of(&program);
    for n in 0..count {
        let address = image.address(&format!("b{n}")) + 4;
        let branch = Instruction::decode(image.words(address, 1)[0]).unwrap();
        assert_eq!(
            (branch.op(), branch.target(address)),
            (Op::Br, Some(image.address(&format!("t{n}"))))
        );
    }
}

#[test]
fn commons_merge_and_align() {
    let a = assemble(
        "global _main\n_main: jmp r1\ncomm odd,1\ncomm shared,4\ncomm page,1,4096\ncomm set,4",
    );
    let b = assemble("comm shared,24\nglobal set\ndata\nset: word 7");
    let program = link_files(&[&a, &b], &Options::default()).unwrap();
    let image = Image::of(&program);
    let addresses = ["set", "odd", "shared", "page"].map(|name| image.address(name));
    assert_eq!(addresses, [0x40_0028, 0x40_002C, 0x40_0030, 0x40_1000]);
}

#[test]
fn large_text_moves_past_the_data() {
    let program = link_main("jmp r1\nzero 0x400000\ncomm a,4", &Options::default()).unwrap();
    assert_eq!(Image::of(&program).0.entry, Some(0x41_0000));
}

#[test]
fn a_library_uses_r29_alone() {
    let library = library(
        "global get,count\nget: ld r2,r0,count\njmp r1\ndata\ncount: word 5",
        0x100_0000,
    );
    let main = assemble("global _main\n_main: bsr get\nst r2,r0,count");
    let program = link_files(&[&main, &library], &Options::default()).unwrap();
    let image = Image::of(&program);
    image.assert_code("get", &["or.u r29,r0,0x100", "ld r2,r29,0x1000"]);
    image.assert_code(
        "_main",
        &["bsr @get", "or.u r29,r0,0x100", "st r2,r29,0x1000"],
    );
    assert_eq!(image.words(image.address("count"), 1), [5]);
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let error = |body| {
        link_main(body, &Options::default())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error("nop\nor r2,r0,r27"),
        "a.o: _main+0x4: `or r2,r0,r27` uses r27, but r26 to r29 belong to the linker"
    );
    assert!(error("ld.d r25,r0,0").contains("uses r26"));
    assert!(error("fadd.ssd r2,r2,r25").contains("uses r26"));
    assert_eq!(
        error("bsr f\nbsr f\nld r2,r0,g"),
        "a.o: _main+0x0: `f` is not defined\na.o: _main+0x8: `g` is not defined"
    );
    assert!(error("and r2,r2,x\ncomm x,4").contains("0x400028 does not fit in 16 bits"));
    assert!(error("br _main+2").contains("does not start a word"));
    assert!(error("comm a,0xf0000000\ncomm b,0xf0000000").contains("the end of the address space"));
    assert!(link_main("jmp r1\nstring \"[Z_@[Z_@\"", &Options::default()).is_ok());

    let error = |files: &[&[u8]]| {
        link_files(files, &Options::default())
            .unwrap_err()
            .to_string()
    };
    let main = assemble(FAR_DATA);
    assert_eq!(
        error(&[&main, &main]),
        "`_main` is defined in both a.o and b.o"
    );
    assert!(error(&[&assemble("_main: jmp r1")]).ends_with("a.o has it, but lacks `global _main`"));
    assert!(error(&[&main, &library("jmp r1", 0x41_0000)]).contains("overlaps .text of b.o"));
}
