//! `--stats`, `--timing`, `--trace` and `--profile`.

use anyfpu_m88k_tools::Profile;
use anyfpu_m88k_tools::link::{Options, Order};
use serde_json::{Value, json};

use super::{Sandbox, link_with, run, sandbox, source};

fn stats(sandbox: &Sandbox, options: &[&str]) -> Value {
    serde_json::from_str(
        &sandbox
            .run(&[&["--stats", "--json"], options, &["guest"]].concat())
            .stderr,
    )
    .unwrap()
}

fn repeat(count: u32, body: &str) -> String {
    format!("or r20,r0,{count} / 1: {body} / subu r20,r20,1 / bcnd ne0,r20,1b")
}

#[test]
fn a_chain_takes_its_latency_which_is_a_parameter() {
    let [short, long] = [100, 1100].map(|count| sandbox(&repeat(count, "fmul.ddd r14,r14,r14")));
    for (timing, latency) in [("cmmus=0", 10), ("cmmus=0,fmul.d=7", 7)] {
        let [short, long] = [&short, &long].map(|sandbox| stats(sandbox, &["--timing", timing]));
        let more = |path| {
            long.pointer(path).unwrap().as_u64().unwrap()
                - short.pointer(path).unwrap().as_u64().unwrap()
        };
        let paths = [
            "/instructions",
            "/floating_point/fmul",
            "/timing/clocks",
            "/timing/stalls/taken-branch",
        ];
        assert_eq!(paths.map(more), [3000, 1000, 1000 * latency, 1000]);
        assert!(
            (long["timing"]["mips"].as_f64().unwrap() - 20.0 * 3.0 / latency as f64).abs() < 0.1
        );
    }
    long.run(&["--stats", "guest"])
        .assert_ended(0, &["MIPS", "at 20 MHz", "multiply-result", "data-lines"]);
    for (setting, message) in [
        ("fmul=3", "fmul.s=5"),
        ("load=0", "from 1 to"),
        ("cmmus=3", "1, 2 or 4"),
    ] {
        long.run(&["--stats", "--timing", setting, "guest"])
            .assert_ended(125, &[message]);
    }
}

#[test]
fn more_88200s_hold_more() {
    // Ten passes over 24 KB. The start-up code touches two more lines.
    let pass = "or r3,r0,24576 / 2: subu r3,r3,16 / ld r4,r3,array / bcnd ne0,r3,2b";
    let sandbox = sandbox(&(repeat(10, pass) + " / comm array,24576"));
    for (timing, misses) in [("cmmus=1", 15360 + 2), ("cmmus=2", 1536 + 2)] {
        let lines = &stats(&sandbox, &["--timing", timing])["timing"]["caches"]["data-lines"];
        assert_eq!(*lines, json!({"hits": 15362 - misses, "misses": misses}));
    }
}

#[test]
fn exceptions_are_traced_and_counted() {
    let body = repeat(3, "or r2,r0,1 / flt.ss r2,r2 / fdiv.dss r4,r2,r0");
    run(&body, &["--trace"]).assert_ended(
        0,
        &["fdiv.dss r4,r2,r0", "1.0, 0.0 -> inf [divide-by-zero]"],
    );
    assert_eq!(
        stats(&sandbox(&body), &[])["exceptions"]["divide-by-zero"]["count"],
        3
    );
}

#[test]
fn a_profile_saves_the_instructions_that_the_linker_says() {
    let body = repeat(500, "ld r2,r0,hot")
        + " / ld r2,r0,cold / ld r2,r0,cold / comm cold,300000 / comm hot,4";
    let before = sandbox(&body);
    before
        .run(&["--profile", "guest", "guest"])
        .assert_ended(125, &["also the input"]);
    before
        .run(&["--profile", "counts", "guest"])
        .assert_ended(0, &[]);
    let profile = Profile::parse(&std::fs::read(before.path().join("counts")).unwrap()).unwrap();
    let after = link_with(
        &source(&body),
        &Options {
            order: Order::Profile(&profile),
            ..Options::default()
        },
    );
    assert_eq!(after.summary.saved.unwrap().executed, Some(500));
    let [before, after] = [before, Sandbox::new(&after.bytes)]
        .map(|sandbox| stats(&sandbox, &[])["instructions"].as_u64().unwrap());
    assert_eq!(before - after, 500);
}
