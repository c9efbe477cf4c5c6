//! The figures are those of Andrew Klossner's post to comp.arch, April 1988.

use anyfpu_m88k::timing::{Demand, Latencies, Pipeline, Stall, Waits};
use anyfpu_m88k::{Instruction, Op, Shape};

fn three(op: Op, d: i32, s1: i32, s2: i32) -> u32 {
    Instruction::encode(op, Shape::Register, &[d, s1, s2])
        .unwrap()
        .word()
}

fn two(op: Op, d: i32, s2: i32) -> u32 {
    Instruction::encode(op, Shape::Unary, &[d, s2])
        .unwrap()
        .word()
}

/// The size bits of `.ddd`, `.sdd`, `.ds` and `.sd`.
const DDD: u32 = 0x2A0;
const SDD: u32 = 0x280;
const DS: u32 = 0x20;
const SD: u32 = 0x80;

fn issue(pipeline: &mut Pipeline, word: u32, address: u32, waits: Waits) {
    pipeline.issue(
        Demand::of(Instruction::decode(word).unwrap()),
        address,
        waits,
    );
}

fn run_with(latencies: Latencies, words: &[u32]) -> Pipeline {
    let mut pipeline = Pipeline::new(latencies);
    for (&word, address) in words.iter().zip((0..).step_by(4)) {
        issue(&mut pipeline, word, address, Waits::default());
    }
    let stalls = Stall::ALL.map(|(cause, _)| pipeline.stalls(cause));
    assert_eq!(
        pipeline.clocks(),
        words.len() as u64 + stalls.iter().sum::<u64>()
    );
    pipeline
}

fn run(words: &[u32]) -> Pipeline {
    run_with(Latencies::default(), words)
}

#[test]
fn each_latency_shows_in_a_dependent_chain() {
    use Op::*;
    let chained = |op| three(op, 2, 2, 2);
    for (word, latency, cause) in [
        (chained(Addu), 1, Stall::Integer),
        (chained(Ld), 3, Stall::Load),
        (chained(Mul), 4, Stall::Multiply),
        (chained(Div), 39, Stall::Divide),
        (chained(Divu), 39, Stall::Divide),
        (chained(Fadd), 5, Stall::Add),
        (chained(Fsub), 5, Stall::Add),
        (chained(Fcmp), 5, Stall::Add),
        (chained(Fmul), 5, Stall::Multiply),
        (two(Flt, 2, 2), 5, Stall::Add),
        (two(Trnc, 2, 2), 5, Stall::Add),
        (chained(Fdiv), 30, Stall::Divide),
        (chained(Fadd) | DDD, 6, Stall::Add),
        (chained(Fsub) | DDD, 6, Stall::Add),
        (chained(Fcmp) | SDD, 6, Stall::Add),
        (two(Flt, 2, 2) | DS, 6, Stall::Add),
        (two(Nint, 2, 2) | SD, 6, Stall::Add),
        (chained(Fmul) | DDD, 10, Stall::Multiply),
        (chained(Fdiv) | DDD, 60, Stall::Divide),
    ] {
        let pipeline = run(&[word; 11]);
        let measured = (pipeline.clocks(), pipeline.stalls(cause));
        assert_eq!(
            measured,
            (10 * latency + 1, 10 * (latency - 1)),
            "{word:08x}"
        );
    }
}

#[test]
fn a_latency_is_a_parameter() {
    let latencies = Latencies {
        fmul: [6, 9],
        ..Latencies::default()
    };
    assert_eq!(
        run_with(latencies, &[three(Op::Fmul, 2, 2, 2) | DDD; 2]).clocks(),
        10
    );
}

#[test]
fn three_multiplies_overlap() {
    for (op, sizes) in [(Op::Mul, 0), (Op::Fmul, 0), (Op::Fmul, DDD)] {
        let chains = [2, 4, 6].map(|r| three(op, r, r, r) | sizes);
        let (one, all) = (run(&[chains[0]; 100]), run(&chains.repeat(100)));
        // Three chains take as long as one, but for getting the last two started.
        assert_eq!(all.clocks() - one.clocks(), if sizes == 0 { 2 } else { 4 });
    }
}

#[test]
fn the_two_pipelines_are_separate() {
    let [add, other_add, multiply] =
        [(Op::Fadd, 2), (Op::Fadd, 4), (Op::Fmul, 6)].map(|(op, d)| three(op, d, 8, 8) | DDD);
    assert_eq!(run(&[add, multiply, other_add]).clocks(), 3);
    assert_eq!(run(&[add, other_add]).stalls(Stall::AddBusy), 1);
}

#[test]
fn a_divide_blocks_the_fpu_and_nothing_else() {
    let divide = three(Op::Fdiv, 2, 3, 4);
    for op in [Op::Fadd, Op::Fmul, Op::Mul, Op::Divu] {
        assert_eq!(
            run(&[divide, three(op, 5, 6, 7)]).stalls(Stall::DivideBusy),
            29
        );
    }
    assert_eq!(
        run(&[divide, three(Op::Addu, 5, 6, 7), three(Op::Ld, 8, 6, 7)]).clocks(),
        3
    );
    // tb0 0,r0,450
    assert_eq!(run(&[divide, 0xF000_D1C2]).stalls(Stall::Drain), 29);
}

#[test]
fn the_scoreboard_guards_destinations_and_both_halves_but_not_r0() {
    let load = three(Op::Ld, 2, 3, 4);
    assert_eq!(run(&[load, three(Op::Or, 2, 0, 0)]).clocks(), 4);
    assert_eq!(
        run(&[three(Op::Fadd, 2, 4, 4) | DS, three(Op::Or, 9, 3, 0)]).clocks(),
        7
    );
    assert_eq!(
        run(&[three(Op::Ld, 0, 3, 4), three(Op::Or, 2, 0, 0)]).clocks(),
        2
    );
}

#[test]
fn stores_stall_only_when_the_data_unit_is_full() {
    let store = three(Op::St, 2, 3, 4);
    assert_eq!(run(&[store; 10]).clocks(), 10);
    let mut pipeline = Pipeline::new(Latencies::default());
    issue(
        &mut pipeline,
        store,
        0,
        Waits {
            fetch: 0,
            data: [20, 0],
        },
    );
    for (address, stalls) in [(4, 0), (8, 0), (12, 20)] {
        issue(&mut pipeline, store, address, Waits::default());
        assert_eq!(pipeline.stalls(Stall::DataBusy), stalls);
    }
}

#[test]
fn misses_are_told_from_latencies() {
    let mut pipeline = Pipeline::new(Latencies::default());
    issue(
        &mut pipeline,
        three(Op::Ld, 2, 3, 4),
        0,
        Waits {
            fetch: 7,
            data: [11, 0],
        },
    );
    issue(&mut pipeline, three(Op::Or, 5, 2, 0), 4, Waits::default());
    let causes = [Stall::InstructionMiss, Stall::Load, Stall::DataMiss];
    assert_eq!(causes.map(|cause| pipeline.stalls(cause)), [7, 2, 11]);
}

#[test]
fn only_a_taken_branch_with_no_delay_slot_stalls() {
    const BCND: u32 = 0xE842_0010;
    const BR_NEXT: u32 = 0xC000_0001;
    for (word, addresses, stalls) in [
        (BCND, [4, 8], 0),
        (BCND, [64, 68], 1),
        (BCND | 1 << 26, [4, 64], 0),
        (BR_NEXT, [4, 8], 1),
    ] {
        let mut pipeline = run(&[word]);
        for address in addresses {
            issue(&mut pipeline, Instruction::NOP, address, Waits::default());
        }
        assert_eq!(pipeline.stalls(Stall::Branch), stalls);
    }
}
