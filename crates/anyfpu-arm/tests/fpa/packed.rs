//! LDFP and STFP. The layouts are those of ARM's support code (FPASC, `ldst`), and the digits are
//! those of Rust's own floats.

use anyfpu_arm::fpa::{Exception, Model, Op, Outcome, Packed, Value, fpsr};
use anyfpu_core::F64;
use testkit::Rng;

use crate::machine::*;

fn fpa11(status: u32) -> Machine {
    Machine::new(Model::Fpa11).with_status(status)
}

/// The four words at the address of an STFP, as one number, and the flags.
fn stored(status: u32, value: Value) -> (u128, u32) {
    let mut machine = fpa11(status);
    machine.fpu.set_register(F0, value);
    machine.done(Op::Stfp, PRE | UP);
    let words = machine.arm.memory[..4].iter();
    (
        words.fold(0, |all, &word| all << 32 | u128::from(word)),
        machine.take_flags(),
    )
}

fn place(machine: &mut Machine, words: u128) {
    machine.arm.memory[..4].copy_from_slice(&[96, 64, 32, 0].map(|shift| (words >> shift) as u32));
}

fn loaded(status: u32, words: u128) -> (Value, u32) {
    let mut machine = fpa11(status);
    place(&mut machine, words);
    machine.done(Op::Ldfp, PRE | UP);
    (machine.fpu.register(F0), machine.take_flags())
}

#[test]
fn doubles_get_their_correct_digits_and_come_back() {
    let mut rng = Rng::new(31);
    for _ in 0..5000 {
        let x = f64::from_bits(rng.u64());
        for (status, places, exponent_width) in [(0, 16, 4), (fpsr::EP, 20, 7)]
            .into_iter()
            .filter(|_| x.is_finite())
        {
            let text = format!("{:.places$e}", x.abs());
            let (digits, exponent) = text.split_once('e').unwrap();
            let signs = 8 * u32::from(x < 0.0) + 4 * u32::from(exponent.starts_with('-'));
            let hex = format!(
                "{signs:x}{:0>exponent_width$}{}",
                exponent.trim_start_matches('-'),
                digits.replace('.', "")
            );
            let expected = u128::from_str_radix(&format!("{hex:0<32}"), 16).unwrap();
            assert_eq!(stored(status, double(x)).0, expected, "{x:e}");
            assert_eq!(loaded(status, expected).0.to::<F64>(), F64::from(x));
        }
    }
}

#[test]
fn flags_tell_whether_digits_or_bits_were_lost() {
    assert_eq!(stored(0, single(1024.5)), (0x0000_3102_4500_0000 << 64, 0));
    assert_eq!(
        stored(0, double(0.1)),
        (0x4000_1100_0000_0000_0000_0100 << 32, INEXACT)
    );
    assert_eq!(stored(0, double(-0.0)), (1 << 127, 0));
    assert_eq!(
        loaded(0, 0x0000_3102_4500_0000 << 64),
        (extended(0x4009, 0x8010 << 48), 0)
    );
    assert_eq!(
        loaded(0, 0x4000_1100 << 96),
        (extended(0x3ffb, 0xcccc_cccc_cccc_cccd), INEXACT)
    );
    assert_eq!(
        loaded(0, 0x0999_9100 << 96),
        (extended(0x7fff, 0), OVERFLOW | INEXACT)
    );
    assert_eq!(
        loaded(fpsr::EP, 0xc999_9999_1000_0000 << 64),
        (extended(0x8000, 0), UNDERFLOW | INEXACT)
    );
    // All 19 digits count: this is 2^63.
    assert_eq!(
        loaded(0, 0x0001_8922_3372_0368_5477_5808 << 32),
        (extended(0x403e, 1 << 63), 0)
    );
}

#[test]
fn infinities_and_nans() {
    assert_eq!(stored(0, double(f64::NEG_INFINITY)), (0x8fff_f000 << 96, 0));
    assert_eq!(
        stored(fpsr::EP, single(f32::INFINITY)),
        (0x0fff_ffff << 96, 0)
    );
    assert_eq!(loaded(0, 0x8fff_f000 << 96), (extended(0xffff, 0), 0));

    let (quiet, signalling) = (extended(0x7fff, 1 << 62 | 1234), extended(0x7fff, 1234));
    let packed = 0x0fff_f800_0000_0000_0000_1234 << 32;
    assert_eq!(stored(0, quiet), (packed, 0));
    assert_eq!(stored(0, signalling), (packed, INVALID));
    assert_eq!(loaded(0, packed), (quiet, 0));
    assert_eq!(loaded(0, packed & !(0x800 << 96)), (signalling, 0));

    // The largest payload shares its first digit with the quiet bit.
    let widest = extended(0x7fff, u64::MAX >> 1);
    assert_eq!(stored(0, widest).0, 0x0fff_fc61_1686_0184_2738_7903 << 32);
    for status in [0, fpsr::EP] {
        assert_eq!(loaded(status, stored(status, widest).0).0, widest);
    }
}

#[test]
fn a_trap_leaves_memory_and_the_register_alone() {
    let mut machine = fpa11(Exception::Inexact.trap_enable());
    machine.fpu.set_register(F0, double(0.1));
    assert_eq!(
        machine.run(Op::Stfp, PRE | UP),
        Outcome::Trap(Exception::Inexact)
    );
    assert_eq!(machine.arm.memory, [0; 16]);

    place(&mut machine, 0x4000_1300 << 96);
    assert_eq!(
        machine.run(Op::Ldfp, PRE | UP),
        Outcome::Trap(Exception::Inexact)
    );
    assert_eq!(machine.fpu.register(F0), double(0.1));
}

#[test]
fn only_decimal_digits_are_valid() {
    assert!(Packed::Normal([0xc123_4999, 0x9999_9999, 0]).is_valid());
    assert!(Packed::Normal([0x0fff_fc61, 0, 0]).is_valid());
    assert!(!Packed::Normal([0x0000_0100, 0x000a_0000, 0]).is_valid());
    assert!(!Packed::Expanded([0x0000_000f, 0, 0, 0]).is_valid());
}
