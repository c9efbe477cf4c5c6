//! Halts: what the handler sees, and what it can change.

use anyfpu_core::F80M;
use anyfpu_sane::{ELEMS68K, Environment, Exceptions, FP68K, Format, Op, Outcome, Sane};

use crate::cases::{INF, MINUS_INF, NONE, nan, x};
use crate::mac::{Mac, PC, SP, STACK, bytes, slot};

const HANDLER: u32 = 0x0012_3456;

fn long(mac: &mut Mac, address: u32) -> u32 {
    u32::from_be_bytes(*mac.at(address).first_chunk().unwrap())
}

/// A Macintosh that has just entered its handler.
#[track_caller]
fn halted(trap: u16, opword: u16, operands: &[&[u8]], exceptions: Exceptions) -> Mac {
    let mut mac = Mac::new(Environment(0).with_halts(exceptions | Exceptions::UNDERFLOW));
    mac.sane.set_halt_vector(HANDLER);
    mac.push(opword, operands);
    let outcome = mac.sane.execute(trap, &mut mac.cpu);
    assert_eq!(
        outcome,
        Ok(Outcome::Halt {
            handler: HANDLER,
            exceptions
        })
    );
    mac
}

/// Returns from the handler as a Pascal procedure does, to the trap instruction.
#[track_caller]
fn leave(mac: &mut Mac, trap: u16) {
    assert_eq!(long(mac, mac.cpu.registers[SP]), PC);
    mac.cpu.registers[SP] += 4 + 18;
    assert_eq!(mac.sane.execute(trap, &mut mac.cpu), Ok(Outcome::Done));
}

#[test]
fn the_handler_sees_the_call_after_its_result_is_stored() {
    let huge = bytes(F80M::new(0x7000, 1 << 63), false);
    let mac = &mut halted(FP68K, 0x04, &[&huge, &huge], Exceptions::OVERFLOW);
    assert_eq!(
        (mac.number(0, Format::Extended), mac.flags()),
        (INF.into(), Exceptions::OVERFLOW | Exceptions::INEXACT)
    );
    let sp = mac.cpu.registers[SP];
    let [opword, dst, src, misc] = [4, 6, 10, 18].map(|offset| long(mac, sp + offset));
    assert_eq!(
        (opword >> 16, dst, src, long(mac, misc) >> 16),
        (0x04, slot(0), slot(1), 4)
    );
}

#[test]
fn the_handler_can_change_the_ccr_and_d0_but_no_other_register() {
    let operands = [nan(false, 0x4001), x(1.0)].map(|x| bytes(x, false));
    let mac = &mut halted(
        FP68K,
        0x0A,
        &[&operands[0], &operands[1]],
        Exceptions::INVALID,
    );
    let mut expected = mac.cpu.registers;
    let misc = long(mac, expected[SP] + 18);
    assert_eq!(
        [long(mac, misc), long(mac, misc + 4)],
        [0x0001_0002, expected[0]]
    );
    mac.at(misc + 2)[..6].copy_from_slice(&[0, 0x04, 9, 8, 7, 6]);
    // What a Pascal procedure may destroy.
    for number in [0, 1, 2, 8, 9] {
        mac.cpu.registers[number] = 0;
    }
    leave(mac, FP68K);
    (expected[0], expected[SP]) = (0x0908_0706, STACK + 10);
    assert_eq!((mac.cpu.registers, mac.cpu.ccr), (expected, 0x04));
}

#[test]
fn a_function_halts_in_its_closing_procexit() {
    let mac = &mut halted(
        ELEMS68K,
        0x00,
        &[&bytes(x(0.0), false)],
        Exceptions::DIVIDE_BY_ZERO,
    );
    assert_eq!(long(mac, mac.cpu.registers[SP] + 4) >> 16, 0x19);
    leave(mac, ELEMS68K);
    assert_eq!(
        (mac.number(0, Format::Extended), mac.cpu.registers[SP]),
        (MINUS_INF.into(), STACK + 6)
    );
}

#[test]
fn a_handler_can_halt_in_its_turn() {
    let mac = &mut halted(FP68K, 0x15, &[&[0, 2]], Exceptions::OVERFLOW);
    let sp = mac.cpu.registers[SP];
    let call = [&[0, 0x15][..], &slot(0).to_be_bytes()].concat();
    mac.at(sp - 6)[..6].copy_from_slice(&call);
    mac.cpu.registers[SP] -= 6;
    assert!(matches!(
        mac.sane.execute(FP68K, &mut mac.cpu),
        Ok(Outcome::Halt { .. })
    ));
    leave(mac, FP68K);
    assert_eq!(mac.cpu.registers[SP], sp);
    leave(mac, FP68K);
    assert_eq!(mac.cpu.registers[SP], STACK + 6);
}

#[test]
fn an_old_flag_does_not_halt() {
    let mut mac = Mac::new(Environment(0x1F1F));
    assert_eq!(
        mac.call(Op::Add, Format::Extended, &[x(1.0).into(), x(2.0).into()]),
        x(3.0).into()
    );
}

#[test]
fn a_typed_call_leaves_its_halt_to_be_taken_once() {
    let mut sane = Sane::new();
    sane.set_environment(Environment(0).with_halts(Exceptions::DIVIDE_BY_ZERO));
    sane.div(x(1.0), 3);
    assert_eq!(sane.take_halt(), NONE);
    assert_eq!(sane.div(x(1.0), 0), INF);
    assert_eq!(
        [sane.take_halt(), sane.take_halt()],
        [Exceptions::DIVIDE_BY_ZERO, NONE]
    );
}
