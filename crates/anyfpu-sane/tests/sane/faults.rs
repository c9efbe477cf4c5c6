//! Faults at every access, and guests that pass nonsense.

use anyfpu_sane::{
    DECSTR68K, ELEMS68K, Environment, FP_STATE, FP68K, Format, Instruction, Op, Outcome, Sane,
};
use testkit::Rng;

use crate::decimal::{pascal, record};
use crate::mac::{Mac, SP, STACK, bytes, slot};
use crate::oracle::any;

/// Mostly the characters that mean something.
fn text(rng: &mut Rng) -> Vec<u8> {
    let longest = rng.pick(&[3, 22, 255]);
    let characters: &[u8] = rng.pick(&[b"0123456789", &b"0019..eE+- NANINF()?\xB0\xFF\0"[..]]);
    Vec::from_iter((0..rng.range(0..=longest)).map(|_| rng.pick(characters)))
}

/// A Macintosh about to run `instruction`, in any environment and on any operands.
pub fn prepared(rng: &mut Rng, opword: u16, instruction: Instruction) -> Mac {
    let Instruction {
        op,
        format,
        is_96_bit,
        ..
    } = instruction;
    let mut mac = Mac::new(Environment(
        rng.u32() as u16 & rng.pick(&[0, 0x001F, 0xFFFF]),
    ));
    let word = |rng: &mut Rng| any(rng, Format::Integer).to_bits() as i16;
    let operands = Vec::from_iter((0..op.addresses()).map(|place| match (op, place) {
        (Op::FromDecimal | Op::ToText, 1) => record(rng.bool(), word(rng), &text(rng)),
        (Op::ToDecimal | Op::ToText, 2) => {
            [[rng.bool().into(), 0], word(rng).to_be_bytes()].concat()
        }
        (Op::ScanPascal | Op::ScanC, 2) => vec![0, rng.below(3) as u8],
        (Op::ScanPascal | Op::ScanC, 3) => pascal(&text(rng)),
        (Op::SetException | Op::TestException, _) | (Op::Scalb | Op::IntegerPower, 1) => {
            word(rng).to_be_bytes().into()
        }
        (Op::FromExtended, 1) | (_, 0) => bytes(any(rng, Format::Extended), is_96_bit),
        _ => bytes(any(rng, format), is_96_bit),
    }));
    mac.push(opword, &Vec::from_iter(operands.iter().map(Vec::as_slice)));
    mac.cpu.registers[8] = slot(0);
    mac
}

/// Each operation in each format and width, so many times.
pub fn every_call(seed: u64, times: usize) -> impl Iterator<Item = (Op, Mac)> {
    let mut rng = Rng::new(seed);
    let forms = Op::ALL
        .iter()
        .flat_map(|op| Format::ALL.map(|format| (*op, format)));
    forms
        .cycle()
        .take(times * Op::ALL.len() * Format::ALL.len())
        .filter_map(move |(op, format)| {
            let opword = op.opword(format, rng.bool());
            Some((
                op,
                prepared(&mut rng, opword, Instruction::decode(op.trap(), opword)?),
            ))
        })
}

fn execute(mac: &mut Mac, op: Op, in_low_memory: bool) -> Result<Outcome, u32> {
    match in_low_memory {
        true => Sane::execute_in_low_memory(op.trap(), &mut mac.cpu),
        false => mac.sane.execute(op.trap(), &mut mac.cpu),
    }
}

/// Fails each access of a trap in turn, and gives how the clean run ends.
fn fault_everywhere(op: Op, start: &Mac, in_low_memory: bool) -> (Outcome, Mac) {
    let mut clean = start.clone();
    let outcome = execute(&mut clean, op, in_low_memory).unwrap();
    // A halt's frame goes below the stack pointer, and a scan has two results that are not operands.
    let kept = |mac: &Mac| {
        let mut mac = mac.clone();
        mac.cpu.ram[..start.cpu.registers[SP] as usize].fill(0);
        if matches!(op, Op::ScanPascal | Op::ScanC) {
            mac.cpu.ram[slot(0) as usize..slot(2) as usize].fill(0);
        }
        mac
    };
    for access in 0.. {
        let mut mac = start.clone();
        mac.cpu.fault_after = Some(access);
        if execute(&mut mac, op, in_low_memory).is_ok() {
            assert!(
                access > 0 && mac.cpu.fault_after.is_some(),
                "{op:?} ignores a fault"
            );
            break;
        }
        assert!(
            kept(&mac) == kept(start),
            "{op:?} has changed something by access {access}"
        );
        assert_eq!(execute(&mut mac, op, in_low_memory), Ok(outcome));
        assert!(
            mac == clean,
            "{op:?} differs when retried after access {access}"
        );
    }
    (outcome, clean)
}

#[test]
fn a_fault_at_any_access_changes_nothing() {
    let mut halts = 0;
    for (op, mut start) in every_call(1, 6) {
        let state = |sane: Sane| {
            [
                &sane.environment().0.to_be_bytes()[..],
                &sane.halt_vector().to_be_bytes(),
            ]
            .concat()
        };
        let before = state(start.sane);
        start.at(FP_STATE)[..6].copy_from_slice(&before);
        let (outcome, mut own) = fault_everywhere(op, &start, false);
        let (low_outcome, low) = fault_everywhere(op, &start, true);
        let after = state(own.sane);
        own.at(FP_STATE)[..6].copy_from_slice(&after);
        assert!(
            outcome == low_outcome && own.cpu == low.cpu,
            "{op:?} differs in low memory"
        );
        if matches!(outcome, Outcome::Halt { .. }) {
            own.cpu.registers[SP] += 22;
            assert_eq!(fault_everywhere(op, &own, false).0, Outcome::Done);
            halts += 1;
        }
    }
    assert!(halts > 100, "only {halts} halts");
}

#[test]
fn every_opword_completes_or_is_undefined_and_changes_nothing() {
    let rng = &mut Rng::new(2);
    let mut idle = Mac::new(Environment(0));
    for trap in [FP68K, ELEMS68K, DECSTR68K, 0xA9ED] {
        for opword in 0..=u16::MAX {
            let Some(instruction) = Instruction::decode(trap, opword) else {
                idle.push(opword, &[]);
                assert_eq!(
                    idle.sane.execute(trap, &mut idle.cpu),
                    Ok(Outcome::Undefined)
                );
                assert_eq!((idle.cpu.registers[SP], idle.sane), (STACK, Sane::new()));
                continue;
            };
            let mut mac = prepared(rng, opword, instruction);
            let outcome = mac.sane.execute(trap, &mut mac.cpu);
            assert!(
                matches!(outcome, Ok(Outcome::Done | Outcome::Halt { .. })),
                "{instruction}: {outcome:x?}"
            );
        }
    }
    for opword in [0x1D, 0x1E, 0x1F, 0x1800, 0x3800, 0x2013] {
        assert_eq!(Instruction::decode(FP68K, opword), None);
    }
}

#[test]
fn no_record_or_text_makes_a_call_fail() {
    let rng = &mut Rng::new(3);
    for op in [
        Op::FromDecimal,
        Op::ToDecimal,
        Op::ToText,
        Op::ScanPascal,
        Op::ScanC,
        Op::StringToNum,
    ] {
        for _ in 0..5000 {
            let opword = op.opword(rng.pick(&Format::ALL), false);
            let mut mac = prepared(rng, opword, Instruction::decode(op.trap(), opword).unwrap());
            assert!(matches!(
                execute(&mut mac, op, false),
                Ok(Outcome::Done | Outcome::Halt { .. })
            ));
        }
    }
}
