//! Save states, redirected rounding and traces.

use anyfpu_core::{F80M, Rounding};
use anyfpu_sane::{DECSTR68K, Direction, Environment, Exceptions, FP68K, Op, RestoreError, Sane};

use crate::cases::x;
use crate::decimal::pascal;
use crate::faults::every_call;
use crate::mac::{Mac, bytes};

/// By the table in the manual.
const SAVED: [u8; 16] = *b"aSAN\x01\x08\x08\x48\x04\x03\x02\x01\x05\0\0\0";

fn busy() -> Sane {
    let mut sane = Sane::new();
    sane.set_environment(Environment(0x4008));
    sane.set_halt_vector(0x0102_0304);
    sane.raise(Exceptions::DIVIDE_BY_ZERO);
    sane.redirect_rounding(Rounding::Odd);
    sane
}

#[test]
fn a_save_state_has_the_documented_bytes() {
    assert_eq!(busy().save(), SAVED);
    assert_eq!(Sane::restore(&SAVED), Ok(busy()));
    let json = serde_json::to_string(&busy()).unwrap();
    assert_eq!(json, serde_json::to_string(&SAVED).unwrap());
    assert_eq!(serde_json::from_str::<Sane>(&json).unwrap(), busy());
}

#[test]
fn a_bad_save_state_is_refused_with_its_cause() {
    for (offset, byte, error) in [
        (0, b'A', RestoreError::NotASaveState),
        (4, 2, RestoreError::UnknownVersion(2)),
        (5, 0x20, RestoreError::Damaged(5)),
        (12, 6, RestoreError::Damaged(12)),
        (15, 1, RestoreError::Damaged(15)),
    ] {
        let mut bytes = SAVED;
        bytes[offset] = byte;
        assert_eq!(Sane::restore(&bytes), Err(error));
    }
    assert_eq!(
        Sane::restore(&SAVED[..15]),
        Err(RestoreError::WrongLength(15))
    );
}

#[test]
fn redirection_replaces_only_rounding_to_nearest() {
    let third = |last_byte: u64| F80M::new(0x3FFD, 0xAAAA_AAAA_AAAA_AA00 | last_byte);
    let mut sane = Sane::new();
    sane.redirect_rounding(Rounding::TowardZero);
    assert_eq!(
        (sane.div(x(1.0), 3), sane.to_longint(x(1.75))),
        (third(0xAA), 1)
    );
    assert_eq!(sane.environment().direction(), Direction::ToNearest);
    sane.set_environment(Environment(0).with_direction(Direction::Upward));
    assert_eq!(sane.div(x(1.0), 3), third(0xAB));
}

#[test]
fn tracing_changes_nothing_and_tells_what_was_raised() {
    for (op, mut plain) in every_call(4, 6) {
        let (mut traced, mut unflagged) = (plain.clone(), plain.clone());
        let old_flags = plain.flags();
        let report = traced
            .sane
            .execute_traced(op.trap(), &mut traced.cpu)
            .unwrap();
        assert_eq!(
            plain.sane.execute(op.trap(), &mut plain.cpu),
            Ok(report.outcome)
        );
        assert!(
            traced == plain && report.instruction.unwrap().op == op,
            "{op:?}"
        );
        unflagged
            .sane
            .set_environment(unflagged.sane.environment().with_flags(Exceptions::empty()));
        assert!(
            unflagged
                .sane
                .execute(op.trap(), &mut unflagged.cpu)
                .is_ok()
        );
        let raised = match op {
            Op::SetEnv => Exceptions::empty(),
            Op::ProcExit => old_flags,
            _ => unflagged.flags(),
        };
        assert_eq!(report.raised, raised, "{op:?} {report}");
    }
}

#[test]
fn a_report_reads_as_operands_and_result() {
    let (one, zero) = (bytes(x(1.0), false), bytes(x(0.0), false));
    for (trap, opword, operands, text) in [
        (FP68K, 0x2006, &[&one[..], &[0, 4]][..], "1, 4 -> 0.25"),
        (FP68K, 0x0006, &[&zero, &zero], "0, 0 -> NAN(004) [invalid]"),
        (FP68K, 0x0008, &[&zero, &one], "0, 1 -> less"),
        (FP68K, 0x0003, &[&[]], "-> 0x1f00"),
        (
            DECSTR68K,
            2,
            &[&[], &[], &[0, 1], &pascal(b"-12.5")],
            "\"-12.5\" -> -1.25e+1",
        ),
    ] {
        let mut mac = Mac::new(Environment(0x1F00));
        mac.push(opword, operands);
        assert_eq!(
            mac.sane
                .execute_traced(trap, &mut mac.cpu)
                .unwrap()
                .to_string(),
            text
        );
    }
}
