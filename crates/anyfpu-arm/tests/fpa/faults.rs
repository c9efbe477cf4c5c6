//! A memory fault leaves the FPU and the ARM's registers as they were.

use anyfpu_arm::fpa::{Model, Op};
use testkit::Rng;

use crate::machine::*;

#[test]
fn a_fault_at_any_access_changes_nothing_and_a_retry_succeeds() {
    let mut rng = Rng::new(20);
    let transfers: Vec<_> = Op::ALL
        .into_iter()
        .filter(|op| op.shape().accesses_memory())
        .collect();
    let mut most_accesses = 0;
    for _ in 0..20_000 {
        let before = Machine::random(&mut rng);
        let instruction = before.random_instruction(&mut rng, &transfers);
        let mut clean = before.clone();
        let outcome = clean.execute(instruction);
        most_accesses = most_accesses.max(clean.arm.accesses.len());
        for (index, &address) in clean.arm.accesses.iter().enumerate() {
            let mut faulted = before.clone();
            faulted.arm.faults_at = Some(index);
            assert_eq!(faulted.execute(instruction), Err(address));
            assert_eq!(
                (&faulted.fpu, faulted.arm.r),
                (&before.fpu, before.arm.r),
                "{instruction}"
            );

            (faulted.arm.faults_at, faulted.arm.accesses) = (None, Vec::new());
            assert_eq!(faulted.execute(instruction), outcome);
            assert_eq!(faulted, clean, "{instruction}");
        }
    }
    assert_eq!(most_accesses, 12);
}

#[test]
fn ldfs_from_an_unmapped_address_is_the_guests_fault() {
    for model in Model::ALL {
        let mut machine = Machine::new(model);
        (machine.arm.r[0], machine.arm.faults_at) = (0xdead_0000, Some(0));
        let before = machine.clone();
        assert_eq!(
            machine.execute(machine.instruction(Op::Ldfs, PRE | UP | WRITE_BACK | 1)),
            Err(0xdead_0004)
        );
        assert_eq!(machine, before);
    }
}
