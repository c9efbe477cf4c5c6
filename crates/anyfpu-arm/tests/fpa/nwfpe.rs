//! NWFPE's quirks, one by one, from `arch/arm/nwfpe` in Linux 6.1.

use anyfpu_arm::fpa::{Exception, Model, Op, Outcome, Value};
use anyfpu_core::F80;

use crate::machine::*;

fn nwfpe() -> Machine {
    Machine::new(Model::Nwfpe)
}

#[test]
fn an_empty_register_is_undefined_except_to_stores() {
    for op in [Op::Adf, Op::Mvf, Op::Fix, Op::Cmf] {
        assert_eq!(nwfpe().run(op, 0), Outcome::Undefined);
    }
    let mut machine = nwfpe();
    machine.done(Op::Sfm, PRE | UP);
    assert!(machine.arm.accesses.is_empty());
    assert_eq!(machine.stored(Op::Stfd), [0; 3]);
}

#[test]
fn the_operands_set_the_working_precision() {
    let x = 1.0 + f32::EPSILON;
    assert_eq!(
        nwfpe().result(Op::Muf, D, single(x), single(x)),
        (double((x * x).into()), INEXACT)
    );
    // The double sum is a tie between two singles, although the exact one is above it.
    let (tie, trace) = (double(1.0 + 0.5f64.powi(24)), double(0.5f64.powi(80)));
    assert_eq!(
        nwfpe().result(Op::Adf, S, tie, trace),
        (single(1.0), INEXACT)
    );
    assert_eq!(
        Machine::new(Model::Fpa11).result(Op::Adf, S, tie, trace),
        (single(x), INEXACT)
    );
}

#[test]
fn a_store_rounds_by_its_offset() {
    for (bytes, bits) in [
        (0, 0x3eaa_aaab),
        (128, 0x3eaa_aaab),
        (256, 0x3eaa_aaaa),
        (384, 0x3eaa_aaaa),
        (512, 0x3eaa_aaab),
    ] {
        let mut machine = nwfpe();
        machine.fpu.set_register(F0, double(1.0 / 3.0));
        machine.done(Op::Stfs, PRE | UP | (bytes / 4));
        assert_eq!(machine.arm.memory[0], bits);
    }
}

#[test]
fn an_extended_has_its_sign_in_bit_15_and_loses_it_to_sfm() {
    let mut machine = nwfpe();
    machine.done(Op::Mnf, E | 15);
    assert_eq!(machine.stored(Op::Stfe), [0xc002, 0xa000_0000, 0]);
    let image = machine.stored(Op::Sfm);
    machine.load(Op::Lfm, image);
    assert_eq!(
        machine.fpu.register(F0),
        Value::X87(F80::new(0x0002, 0xa000_0000_0000_0000))
    );
}

#[test]
fn nans() {
    let (quiet, signalling) = (single_bits(0x7fc0_0001), single_bits(0xff80_0002));
    assert_eq!(
        nwfpe().result(Op::Dvf, D, double(0.0), double(0.0)),
        (double_bits(!0), INVALID)
    );
    assert_eq!(
        nwfpe().result(Op::Adf, S, signalling, quiet),
        (quiet, INVALID)
    );
    assert_eq!(nwfpe().result(Op::Cmf, 0, signalling, quiet).1, 0);
    for (nan, integer) in [(single_bits(!0), i32::MIN), (double_bits(!0), i32::MAX)] {
        let mut machine = nwfpe();
        assert_eq!(machine.result(Op::Fix, Z, nan, nan).1, INVALID);
        assert_eq!(machine.arm.r[0] as i32, integer);
    }
}

#[test]
fn equal_leaves_c_clear() {
    let mut machine = nwfpe();
    assert_eq!(
        machine.apply(Op::Cmf, 0, single(1.0), double(1.0)),
        Outcome::Done
    );
    assert_eq!(machine.arm.flags >> 28, 0b0100);
}

#[test]
fn a_trapped_instruction_completes() {
    let mut machine = nwfpe().with_status(BY_ZERO << 16);
    assert_eq!(
        machine.apply(Op::Dvf, S, single(1.0), single(0.0)),
        Outcome::Trap(Exception::DivideByZero)
    );
    assert_eq!(
        (machine.fpu.register(F0), machine.take_flags()),
        (single(f32::INFINITY), 0)
    );
}

#[test]
fn a_packed_transfer_writes_back_before_it_is_refused() {
    let mut machine = nwfpe();
    assert_eq!(
        machine.run(Op::Stfp, UP | WRITE_BACK | 3),
        Outcome::Undefined
    );
    assert_eq!(machine.arm.r[0], 12);
}

/// `floatx80_is_nan` in `softfloat-specialize` shifts the integer bit out.
#[test]
fn a_nan_with_no_integer_bit_is_a_nan() {
    let mut machine = Machine::new(Model::Nwfpe);
    machine.load(Op::Ldfe, [0xffff, 0x4000_0000, 0]);
    let nan = machine.fpu.register(F0);
    for (op, flags) in [(Op::Cmf, 0), (Op::Cmfe, INVALID)] {
        assert_eq!(machine.result(op, 0, double(1.0), nan).1, flags);
        assert_eq!(machine.arm.flags >> 28, 0b0011);
    }
    assert_eq!(machine.result(Op::Fix, Z, nan, nan).1, INVALID);
    assert_eq!(machine.arm.r[0], 0x7fff_ffff);
}
