//! Listings of 88000 files, and of damaged ones. `cargo xtask conform disasm` checks ARM and m68k.

use anyfpu_disasm::Listing;
use anyfpu_m88k_tools::{asm, link};
use testkit::Rng;

const SOURCE: &str = "global _main
_main: or.u r2,r0,hi16(x+4)
 bsr.n f
 ld r2,r0,x+0x30000
f: addu r2,r2,f-_main
 half 1
 byte 2,3
 zero 32
 comm x,4";

fn lines(bytes: &[u8], symbol: &str) -> Vec<String> {
    let listing = Listing::read(bytes).unwrap();
    let lines = listing.lines_of(&listing.regions()[0], symbol).unwrap();
    lines
        .map(|line| {
            line.target.map_or(line.text.clone(), |target| {
                format!("{} <{target}>", line.text)
            })
        })
        .collect()
}

#[test]
fn an_object_shows_its_expressions_and_a_program_its_names() {
    let object = asm::assemble(SOURCE.as_bytes()).unwrap();
    assert_eq!(
        lines(&object, "_main"),
        ["or.u r2,r0,hi16(x+0x4)", "bsr.n f", "ld r2,r0,x+0x30000"]
    );
    assert_eq!(
        lines(&object, "f"),
        ["addu r2,r2,f-_main", ".word 0x00010203", ".zero 32"]
    );
    let program = link::link(
        &[link::Input {
            name: "",
            bytes: &object,
        }],
        &Default::default(),
    )
    .unwrap();
    assert_eq!(
        lines(&program.bytes, "_main"),
        [
            "or.u r2,r0,0x40",
            "or.u r29,r0,0x43",
            "bsr.n 0x10060 <f>",
            "ld r2,r29,0x28 <x+0x30000>"
        ]
    );
}

#[test]
fn damage_never_panics_on_any_machine() {
    const MACHINE: usize = 19;
    let (rng, object) = (&mut Rng::new(1), asm::assemble(SOURCE.as_bytes()).unwrap());
    let mut listed = 0;
    for _ in 0..10_000 {
        let mut bytes = object.clone();
        bytes[MACHINE] = rng.pick(&[4, 5, 40]);
        for _ in 0..3 {
            let any = [rng.u32() as u8, rng.below(8) as u8, 0xFF];
            bytes[rng.below(object.len() as u64) as usize] = rng.pick(&any);
        }
        if let Ok(listing) = Listing::read(&bytes) {
            for region in listing.regions() {
                listed += listing
                    .lines(region)
                    .chain(listing.lines_of(region, "f").into_iter().flatten())
                    .count();
            }
        }
    }
    assert!(listed > 10_000, "{listed}");
}
