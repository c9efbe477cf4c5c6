//! Random programs that leave their addresses to the linker, against the same with `hi16` and `lo16`.

use anyfpu_m88k_tools::link::Options;
use testkit::Rng;

use super::{Sandbox, link_with, source};

const ARRAYS: u64 = 6;
const ARRAY_BYTES: u64 = 70_000;

/// One program in both spellings.
#[derive(Default)]
struct Twins {
    implicit: String,
    explicit: String,
}

impl Twins {
    fn both(&mut self, text: &str) {
        self.each(text, text);
    }

    fn each(&mut self, implicit: &str, explicit: &str) {
        self.implicit += &format!("{implicit}\n");
        self.explicit += &format!("{explicit}\n");
    }

    /// An instruction that names an address, after `branch`.
    fn reference(&mut self, rng: &mut Rng, branch: &str) {
        // Few places, so that loads find what stores left.
        let offset = rng.pick(&[0, 8, 30_000, 65_536, 69_000]);
        let address = format!("array{}+{offset}", rng.below(ARRAYS));
        let accesses = [
            "ld", "ld.b", "ld.hu", "ld.d", "st", "st", "st.h", "st.b", "st.d", "xmem",
        ];
        let (mnemonic, source) = match rng.bool() {
            true => (rng.pick(&accesses), rng.pick(&[0, 12])),
            false => (
                rng.pick(&["or", "addu", "subu", "xor", "cmp", "mul", "divu", "lda"]),
                rng.pick(&[0, 2, 3, 4, 5]),
            ),
        };
        let start = format!("{branch}\n{mnemonic} r{},r{source}", rng.range(2..=8));
        self.each(
            &format!("{start},{address}"),
            &format!("or.u r10,r0,hi16({address})\nor r10,r10,lo16({address})\n{start},r10"),
        );
    }

    fn block(&mut self, rng: &mut Rng, label: u32) {
        let (register, bit) = (rng.range(2..=9), rng.below(32));
        self.both(&format!("mask r12,r{register},24"));
        let branch = match rng.below(6) {
            0 => format!("bb0.n {bit},r{register},L{label}"),
            1 => format!("bb1 {bit},r{register},L{label}"),
            2 => format!("bcnd.n gt0,r{register},L{label}"),
            3 => format!("br.n L{label}"),
            4 => "bsr.n mix".into(),
            _ => String::new(),
        };
        self.reference(rng, &branch);
        for _ in 0..rng.below(3) {
            self.reference(rng, "");
        }
        // This puts the label out of a conditional branch's reach.
        if rng.one_in(60) {
            self.each(&format!("br L{label}\nzero 140000"), "");
        }
        self.both(&format!(
            "L{label}: rot r14,r14,<5>\nxor r14,r14,r{register}"
        ));
    }
}

#[test]
fn a_library_is_no_program() {
    let options = Options {
        is_library: true,
        text: Some(0x2000_0000),
        ..Options::default()
    };
    let ran = Sandbox::new(&link_with("jmp r1", &options).bytes).run(&["guest"]);
    assert!(
        ran.status == 125 && ran.stderr.contains("it is a library"),
        "{ran:?}"
    );
}

#[test]
fn the_linker_s_bases_change_no_result() {
    let mut totals = [0; 3];
    for seed in 0..25 {
        let (rng, mut twins) = (&mut Rng::new(seed), Twins::default());
        // The start-up code leaves the stack's address in some.
        twins.both("or r3,r0,3 / or r4,r0,4 / or r15,r0,3 / again:");
        (0..200).for_each(|label| twins.block(rng, label));
        twins.both("subu r15,r15,1 / bcnd ne0,r15,again / or r2,r14,0 / bsr show");
        for array in 0..ARRAYS {
            twins.both(&format!(
                "or r2,r0,1 / or.u r3,r0,hi16(array{array}) / or r3,r3,lo16(array{array}) / or.u r4,r0,1 / or r4,r4,4464
                or r13,r0,4 / tb0 0,r0,450 / word 0 / comm array{array},{ARRAY_BYTES}"
            ));
        }
        twins.both("br 1f / mix: addu r2,r2,r3 / jmp.n r1 / xor r9,r9,r14 / 1:");

        let [implicit, explicit] = [twins.implicit, twins.explicit]
            .map(|body| link_with(&source(&body), &Options::default()));
        let [ours, theirs] = [implicit.summary, explicit.summary];
        let gains = [
            ours.near - theirs.near,
            ours.far - theirs.far,
            ours.repaired - theirs.repaired,
        ];
        totals = [0, 1, 2].map(|index| totals[index] + gains[index]);
        let [implicit, explicit] =
            [implicit, explicit].map(|program| Sandbox::new(&program.bytes).run(&["guest"]));
        assert_eq!(
            (implicit.status, implicit.stdout.len() as u64),
            (0, 4 + ARRAYS * ARRAY_BYTES),
            "{}",
            implicit.stderr
        );
        assert!(implicit.stdout == explicit.stdout, "seed {seed}");
    }
    assert!(totals.iter().all(|&count| count > 20), "{totals:?}");
}
