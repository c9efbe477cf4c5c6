//! Programs for the 88100, from their source.

mod kernel;
mod linking;
mod reports;

use anyfpu_m88k_tools::{asm, link};

use super::{Ran, Sandbox};

/// `bsr show` prints r2, and keeps every register but r1.
const LIBRARY: &str = "
	text
show:	st.d r2,r0,saved
	st r4,r0,saved+8
	st r13,r0,saved+12
	or r2,r0,1
	or r3,r0,saved
	or r4,r0,4
	or r13,r0,4
	tb0 0,r0,450
	word 0
	ld.d r2,r0,saved
	ld r4,r0,saved+8
	jmp.n r1
	ld r13,r0,saved+12
	comm saved,16
";

fn link_with(source: &str, options: &link::Options) -> link::Output {
    let bytes = &asm::assemble(source.as_bytes()).unwrap();
    link::link(
        &[link::Input {
            name: "guest.o",
            bytes,
        }],
        options,
    )
    .unwrap()
}

/// The source of a program that runs `body` and exits. A `/` between spaces starts a line.
fn source(body: &str) -> String {
    let body = body.replace(" / ", "\n");
    format!("global _main\n_main:\n{body}\ntext\nor r2,r0,0\nor r13,r0,1\ntb0 0,r0,450\n{LIBRARY}")
}

fn sandbox(body: &str) -> Sandbox {
    Sandbox::new(&link_with(&source(body), &link::Options::default()).bytes)
}

fn run(body: &str, options: &[&str]) -> Ran {
    sandbox(body).run(&[options, &["guest"]].concat())
}

/// The words that a guest shows, which are the same however closely it is watched.
#[track_caller]
fn shown(body: &str, options: &[&str]) -> Vec<u32> {
    let [plain, counted, traced] =
        [&[][..], &["--stats"], &["--trace"]].map(|watch| run(body, &[options, watch].concat()));
    for ran in [&plain, &counted, &traced] {
        assert_eq!((ran.status, &ran.stdout), (0, &plain.stdout), "{ran:?}");
    }
    words(&plain.stdout)
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_be_bytes(word))
        .collect()
}

#[test]
fn the_example_draws_what_the_host_computes() {
    let source = include_str!("../../../../../guests/m88k/mandelbrot.s");
    let mut expected = Vec::new();
    for row in 0..31 {
        for column in 0..78 {
            let (x0, y0) = (
                f64::from(column) * 0.0375 - 2.125,
                f64::from(row) * 0.08 - 1.2,
            );
            let next = |&(x, y): &(f64, f64)| Some((x * x - y * y + x0, 2.0 * (x * y) + y0));
            let mut orbit = std::iter::successors(Some((0.0, 0.0)), next).take(256);
            let steps = orbit.position(|(x, y)| x * x + y * y > 4.0).unwrap_or(255) + 1;
            expected.push(b"  .:-=+*@"[steps.ilog2() as usize]);
        }
        expected.push(b'\n');
    }
    let ran = Sandbox::new(&link_with(source, &link::Options::default()).bytes).run(&["guest"]);
    assert_eq!((ran.status, ran.stdout), (0, expected));
}

#[test]
fn a_delay_slot_runs_once_after_the_branch_has_read_its_registers() {
    for (body, expected) in [
        ("bcnd.n eq0,r2,1f / addu r2,r2,1 / addu r2,r2,16", 1),
        ("bcnd.n ne0,r2,1f / addu r2,r2,1 / addu r2,r2,16", 17),
        ("bb0.n 0,r0,1f / addu r2,r2,1 / addu r2,r2,16", 1),
        ("bb1.n 0,r0,1f / addu r2,r2,1 / addu r2,r2,16", 17),
        ("bb0 0,r0,1f / addu r2,r2,1", 0),
        ("br.n .+4 / addu r2,r2,1", 2),
        (
            "or r3,r0,1f / addu r3,r3,3 / jmp.n r3 / or r3,r0,0 / addu r2,r2,16",
            0,
        ),
        (
            "or r3,r0,2f / bsr.n 1f / subu r2,r1,r3 / 2: addu r2,r2,16",
            0,
        ),
        (
            "or r3,r0,2f / or r1,r0,1f / jsr.n r1 / subu r2,r1,r3 / 2: addu r2,r2,16",
            0,
        ),
        // Under an observer these leave the interpreter from the slot.
        ("or r3,r0,1f / jmp.n r3 / flt.ss r2,r0 / addu r2,r2,16", 0),
        ("bcnd.n eq0,r2,1f / fldcr r2,fcr63 / addu r2,r2,16", 0),
    ] {
        assert_eq!(
            shown(&format!("or r2,r0,0 / {body} / 1: bsr show"), &[]),
            [expected],
            "{body}"
        );
    }
}

#[test]
fn code_may_change_itself_from_a_delay_slot() {
    let body = "or r5,r0,1f / ld r6,r5,4 / or r2,r0,0
        mask.u r2,r5,0xFFFF / or r3,r0,4096 / or r4,r0,7 / or r13,r0,74 / tb0 0,r0,450 / word 0
        br.n 1f / st r6,r5,0 / word 0
        1: addu r2,r2,1 / addu r2,r2,16 / bsr show";
    assert_eq!(shown(body, &[]), [32]);
}

/// GXemul has the rest; see `cargo xtask conform run-m88k`.
#[test]
fn what_gxemul_lacks_follows_the_definitions() {
    for (body, expected) in [
        ("sub r2,r3,r4", -2),
        ("sub.co r0,r3,r4 / sub.ci r2,r4,r3", 1),
        ("sub.co r0,r4,r3 / sub.cio r2,r3,r4 / add.ci r2,r2,r0", -2),
        (
            "subu r5,r0,1 / add.co r0,r5,r3 / add.cio r2,r3,r4 / add.ci r2,r2,r0",
            9,
        ),
        ("lda.d r2,r3,4 / lda.b r2,r2[r4] / lda.h r2,r2,1", 13),
        (
            "or r5,r0,saved / subu r6,r0,3 / st.b r6,r5[r3] / xmem.bu r4,r5[r3] / ld.b r2,r5[r3] / addu r2,r2,r4",
            258,
        ),
        (
            "tbnd r3,3 / tbnd r3,r4 / tcnd eq0,r3,503 / tb1 0,r0,200 / or r2,r0,1",
            1,
        ),
        (
            "or.u r5,r0,0x8000 / or r2,r0,1 / bcnd 4,r5,1f / or r2,r0,2 / bcnd 8,r5,1f / or r2,r0,3 / 1:",
            2,
        ),
        ("subu r5,r0,16 / div r2,r5,r3", -5),
        ("st.d r3,r0,saved+4 / ld.d r1,r0,saved+4", 5),
        ("st.d r3,r0,saved / ld.d r0,r0,saved / addu r2,r0,r1", 5),
    ] {
        assert_eq!(
            shown(&format!("or r3,r0,3 / or r4,r0,5 / {body} / bsr show"), &[]),
            [expected as u32],
            "{body}"
        );
    }
}

#[test]
fn the_fpu_and_its_rounding_are_choices() {
    let third = "or r3,r0,3 / flt.ss r3,r3 / or.u r2,r0,0x3F80 / fdiv.sss r2,r2,r3 / bsr show / fldcr r2,fcr62 / bsr show";
    assert_eq!(shown(third, &[]), [(1.0_f32 / 3.0).to_bits(), 1]);
    assert_eq!(shown(third, &["--rounding", "zero"]), [0x3EAA_AAAA, 1]);
    let denormals = "or r2,r0,1 / fadd.sss r2,r2,r2 / bsr show";
    assert_eq!(shown(denormals, &[]), [2]);
    assert_eq!(shown(denormals, &["--fpu", "88100-mach"]), [0]);
    run("mul r2,r2,3", &["--fpu", "none"]).assert_ended(132, &["use --fpu 88100", "mul r2,r2,3"]);
    run("", &["--fpu", "68881"]).assert_ended(125, &["88100, 88100-mach"]);
    run("subu r2,r0,1 / div r2,r2,3", &["--fpu", "88100-mach"])
        .assert_ended(136, &["negative operand"]);
}
