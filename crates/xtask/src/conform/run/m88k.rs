//! Random integer instructions, branches and delay slots of the 88100 against GXemul.
//!
//! GXemul lacks `tbnd`, `tcnd`, `add` with a carry, `sub` from a register, `lda` unscaled, scaled
//! byte accesses and most unnamed masks of `bcnd`. The tests of `anyfpu run` have those.

use anyhow::{Result, ensure};
use testkit::Rng;
use xshell::Shell;

use crate::conform::mismatches::Mismatches;
use crate::gxemul::Emulator;
use crate::suite::Depth;
use crate::workspace;

const CASES: usize = 5000;

/// Shows a hash of r2 to r9, the carry and the 32 bytes at r20.
const DIGEST: &str = "
digest:	addu.ci r10,r0,r0
	st.d r2,r20,32
	st.d r4,r20,40
	st.d r6,r20,48
	st.d r8,r20,56
	or r11,r0,16
1:	subu r11,r11,1
	ld r12,r20[r11]
	rot r10,r10,<7>
	mul r10,r10,40005
	addu r10,r10,r12
	bcnd ne0,r11,1b
	or r2,r10,0
	br show
	comm scratch,64
";

fn value(rng: &mut Rng) -> u32 {
    match rng.below(3) {
        0 => rng.pick(&[0, 1, 2, 31, 32, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, u32::MAX]),
        _ => rng.u32() >> rng.pick(&[0, 0, 0, 16, 22]),
    }
}

/// One instruction that cannot trap. r21 is an index below 4, r22 a multiple of 8 below 32, and
/// r23 and r24 are positive and below 2^30.
fn instruction(rng: &mut Rng) -> String {
    let [d, a, b] = [(); 3].map(|()| rng.pick(&[0, 2, 3, 4, 5, 6, 7, 8, 9]));
    let (immediate, pair) = (value(rng) & 0xFFFF, rng.range(2..=8));
    let (width, offset) = (rng.below(32), rng.below(32));
    let forms = [
        (
            "and and.u mask mask.u or or.u xor xor.u addu subu cmp mul",
            format!("r{d},r{a},{immediate}"),
        ),
        (
            "and and.c or or.c xor xor.c addu subu cmp mul",
            format!("r{d},r{a},r{b}"),
        ),
        (
            "addu.ci addu.co addu.cio subu.ci subu.co subu.cio",
            format!("r{d},r{a},r{b}"),
        ),
        ("clr set ext extu mak rot", format!("r{d},r{a},r{b}")),
        (
            "clr set ext extu mak",
            format!("r{d},r{a},{width}<{offset}>"),
        ),
        ("rot", format!("r{d},r{a},<{offset}>")),
        ("ff0 ff1", format!("r{d},r{b}")),
        ("add div divu", format!("r{pair},r23,r24")),
        (
            "add sub div divu",
            format!("r{pair},r23,{}", immediate.max(1)),
        ),
        ("divu", format!("r{pair},r{a},r24")),
        ("lda lda.h lda.d", format!("r{pair},r{a}[r{b}]")),
        (
            "ld ld.h ld.hu ld.d st st.h st.d xmem",
            format!("r{pair},r20[r21]"),
        ),
        (
            "ld ld.b ld.bu ld.h ld.hu ld.d st st.b st.h st.d xmem xmem.bu",
            format!("r{pair},r20,r22"),
        ),
        (
            "ld ld.h ld.hu ld.d st st.h st.d",
            format!("r{pair},r20,{}", offset & 24),
        ),
        ("ld.b ld.bu st.b", format!("r{pair},r20,{offset}")),
    ];
    let (mnemonics, operands) = &forms[rng.below(forms.len() as u64) as usize];
    format!(
        "{} {operands}\n",
        rng.pick(&Vec::from_iter(mnemonics.split(' ')))
    )
}

fn case(rng: &mut Rng) -> String {
    let registers = (2..10).map(|register| (register, value(rng)));
    let mut values = Vec::from_iter(registers);
    values.extend([
        (21, rng.u32() % 4),
        (22, rng.u32() & 24),
        (23, value(rng) >> 2),
        (24, (value(rng) >> 2).max(1)),
    ]);
    let load = |(r, value): (u32, u32)| {
        format!(
            "or.u r{r},r0,{}\nor r{r},r{r},{}\n",
            value >> 16,
            value & 0xFFFF
        )
    };
    let mut text =
        String::from_iter(values.into_iter().map(load)) + "addu.co r10,r2,r3\nor r25,r0,1f\n";
    text += &instruction(rng);
    let (delay, register) = (rng.pick(&["", ".n"]), rng.range(2..=9));
    text += &match rng.below(8) {
        0 => format!("{}{delay} 1f\n", rng.pick(&["br", "bsr"])),
        1 => format!("{}{delay} r25\n", rng.pick(&["jmp", "jsr"])),
        2 | 3 => format!(
            "bb{}{delay} {},r{register},1f\n",
            rng.below(2),
            rng.below(32)
        ),
        4 | 5 => format!(
            "bcnd{delay} {},r{register},1f\n",
            rng.pick(&["eq0", "ne0", "gt0", "lt0", "ge0", "le0"])
        ),
        _ => String::new(),
    };
    text + &instruction(rng) + &instruction(rng) + "1: bsr digest\n"
}

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    sh.change_dir(workspace::scratch(sh, "run-m88k")?);
    let mut mismatches = Mismatches::default();
    for seed in 0..if depth == Depth::Quick { 1 } else { 20 } {
        let rng = &mut Rng::new(seed);
        let cases = Vec::from_iter((0..CASES).map(|_| case(rng)));
        let body = format!("or r20,r0,scratch\n{}", cases.concat());
        let [theirs, ours] =
            Emulator::BOTH.map(|emulator| emulator.build(sh, &body, DIGEST)?.run(sh));
        let (theirs, ours) = (theirs?.1, ours?.1);
        for ((case, theirs), ours) in cases.iter().zip(&theirs).zip(&ours) {
            mismatches.check(ours == theirs, || {
                format!("ours {ours}, GXemul {theirs}:\n{case}")
            });
        }
        ensure!(
            [theirs.len(), ours.len()] == [CASES; 2],
            "a program stopped early: {:?}",
            [theirs.last(), ours.last()]
        );
    }
    mismatches.finish("sequences leave the same registers and memory as in GXemul")
}
