//! Any bits decode and print. `cargo xtask conform run-binutils` checks what they print.

use anyfpu_arm_isa::{Cpu, Encoding, IfThen, Instruction};
use testkit::Rng;

/// Addresses wrap near the top of memory.
const ADDRESS: u32 = 0xffff_fffc;

#[track_caller]
fn check(instruction: Instruction) {
    assert!(!instruction.to_string().is_empty(), "{instruction:x?}");
    let is_run = Cpu::all().any(|cpu| cpu.has(instruction.needs));
    assert!(is_run, "no CPU has `{instruction}`");
}

#[test]
fn every_narrow_instruction_prints_and_has_a_cpu() {
    let mut rng = Rng::new(1);
    for halfword in 0..0xe800 {
        for if_then in [IfThen::NONE, IfThen::new(rng.u32() as u8)] {
            check(Instruction::thumb([halfword, 0], ADDRESS, if_then));
        }
    }
}

#[test]
fn a_sample_of_every_other_pattern_does_too() {
    let mut rng = Rng::new(2);
    for (mask, value) in [Encoding::Arm, Encoding::Wide]
        .map(Encoding::patterns)
        .concat()
    {
        for round in 0..400 {
            let free = match round {
                0 => 0,
                1 => !0,
                _ => rng.u32(),
            };
            let bits = free & !mask | value;
            let if_then = IfThen::new(if round % 2 == 0 { 0 } else { rng.u32() as u8 });
            check(Instruction::arm(bits, ADDRESS));
            check(Instruction::thumb(
                [(bits >> 16) as u16, bits as u16],
                ADDRESS,
                if_then,
            ));
        }
    }
}
