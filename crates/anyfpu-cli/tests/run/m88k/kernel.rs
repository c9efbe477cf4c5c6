//! OpenBSD's system calls and signals. The numbers are those of its headers.

use super::{run, sandbox, shown, words};

/// Makes a call with these arguments, from r2 on. Leaves a failure's error in r2 with 1000 added.
fn call(number: u32, arguments: &[&str]) -> String {
    let loads = arguments
        .iter()
        .zip(2..)
        .map(|(value, r)| format!("or r{r},r0,{value}\n"));
    format!(
        "{}or r13,r0,{number} / tb0 0,r0,450 / addu r2,r2,1000\n",
        String::from_iter(loads)
    )
}

fn show(number: u32, arguments: &[&str]) -> String {
    call(number, arguments) + "bsr show\n"
}

#[test]
fn traps_are_signals_that_name_the_instruction() {
    for (body, status, signal, cause, instruction) in [
        (
            "word 0xFC000000",
            132,
            "SIGILL",
            "undefined",
            "word 0xfc000000",
        ),
        ("ldcr r2,cr1", 132, "SIGILL", "supervisor's", "ldcr r2,cr1"),
        (
            "fldcr r2,fcr0",
            132,
            "SIGILL",
            "supervisor's",
            "fldcr r2,fcr0",
        ),
        (
            "ld.usr r2,r31,r0",
            132,
            "SIGILL",
            "supervisor's",
            "ld.usr r2,r31,r0",
        ),
        ("tb0 0,r0,5", 132, "SIGILL", "supervisor's", "tb0 0,r0,5"),
        ("tb0 0,r0,300", 132, "SIGILL", "vector 300", "tb0 0,r0,300"),
        ("ld r2,r31,2", 135, "SIGBUS", "not aligned", "ld r2,r31,2"),
        ("divu r2,r2,r0", 136, "SIGFPE", "by zero", "divu r2,r2,r0"),
        (
            "tcnd eq0,r0,503",
            136,
            "SIGFPE",
            "by zero",
            "tcnd eq0,r0,503",
        ),
        ("tbnd r31,9", 136, "SIGFPE", "bounds", "tbnd r31,9"),
        (
            "or.u r2,r0,0x8000 / sub r2,r2,1",
            136,
            "SIGFPE",
            "overflowed",
            "sub r2,r2,1",
        ),
        (
            "or r2,r0,16 / fstcr r2,fcr63 / fdiv.sss r2,r0,r0",
            136,
            "SIGFPE",
            "invalid",
            "fdiv.sss r2,r0,r0",
        ),
        (
            "br.n _main / st r2,r0,8",
            139,
            "SIGSEGV",
            "write to 0x00000008",
            "st r2,r0,8",
        ),
        (
            "jsr r0",
            139,
            "SIGSEGV",
            "jump to 0x00000000",
            "would return to",
        ),
    ] {
        for options in [&[][..], &["--stats"]] {
            run(body, options).assert_ended(status, &[signal, cause, instruction, "_main"]);
        }
    }
    // br.n .+8, then br .+4
    run("word 0xC4000002,0xC0000001", &[]).assert_ended(132, &["delay slot"]);
}

#[test]
fn failure_sets_the_carry_and_success_skips_an_instruction() {
    let carry = "addu.ci r3,r0,r0 / bsr show / or r2,r3,0 / bsr show\n";
    let body = [
        &call(6, &["99"]),
        carry,
        &call(298, &[]),
        carry,
        &call(2, &[]),
        carry,
    ]
    .concat();
    assert_eq!(shown(&body, &[]), [1009, 1, 0, 0, 1078, 1]);
    run("or r2,r0,42 / or r13,r0,1 / tb0 0,r0,128", &[]).assert_ended(42, &[]);
}

#[test]
fn files_have_openbsd_s_flags_errors_and_structures() {
    let dump = |len| call(4, &["1", "buffer", len]);
    let body = [
        show(136, &["folder", "0x1C0"]),
        // O_RDWR | O_APPEND | O_CREAT | O_EXCL, twice.
        show(5, &["name", "0xA0A", "0x180"]),
        show(5, &["name", "0xA0A", "0x180"]),
        show(92, &["3", "3"]),
        show(4, &["3", "name", "5"]),
        call(166, &["3", "0", "1", "7", "2"]) + "bsr show / or r2,r3,0 / bsr show\n",
        show(137, &["folder"]),
        call(49, &["0", "4096", "1", "2", "3", "0", "0", "0"]) + "ld r2,r2,0 / bsr show\n",
        call(49, &["0", "4096", "3", "0x1002", "0", "0", "0", "0"]) + "ld r2,r2,0 / bsr show\n",
        call(53, &["3", "buffer"]) + &dump("128"),
        call(87, &["0", "buffer"]) + &dump("16"),
        call(5, &["folder", "0x20000"])
            + &call(99, &["4", "buffer", "512"])
            + "or r20,r2,0\n"
            + &dump("r20"),
        "data / folder: asciz \"dir\" / name: asciz \"dir/file\" / comm buffer,512".into(),
    ];
    let sandbox = sandbox(&body.concat());
    let ran = sandbox.run(&["guest"]);
    let words = words(&ran.stdout);
    let (results, stat, time) = (&words[..10], &words[10..42], &words[42..46]);
    assert_eq!(
        results,
        [
            0,
            3,
            1017,
            10,
            5,
            1,
            12,
            1066,
            u32::from_be_bytes(*b"dir/"),
            0
        ]
    );
    assert_eq!(
        std::fs::read(sandbox.path().join("dir/file")).unwrap(),
        b"dir/f"
    );
    // The mode, the links, the time of change and the size.
    assert_eq!([stat[0], stat[4], stat[20], stat[21]], [0o100_600, 1, 0, 5]);
    assert!(time[0] == 0 && time[1].abs_diff(stat[13]) < 600 && time[2] < 1_000_000_000);
    let entries = ran.stdout[4 * 46..].chunks(32);
    let mut names: Vec<_> = entries
        .map(|entry| (&entry[24..][..entry[19].into()], entry[17], entry[18]))
        .collect();
    names.sort();
    assert_eq!(
        names,
        [(&b"."[..], 32, 4), (b"..", 32, 4), (b"file", 32, 8)]
    );
}

/// Installs `handler` for a signal, with `SA_SIGINFO`.
fn handle(signal: &str, handler: &str) -> String {
    let install = call(46, &[signal, "action", "0"]);
    format!(
        "br 9f / handler: or r25,r1,0 / {handler} / jmp r25 / data / action: word handler,0,0x40 / text / 9: {install}"
    )
}

#[test]
fn a_handler_returns_into_a_delay_slot() {
    // It shows the signal and the address, and repairs r5 in the context.
    let handler =
        "bsr show / ld r2,r3,12 / bsr show / or r2,r0,action+8 / st r2,r4,28 / or r6,r0,0";
    for branch in ["br.n 1f", "jmp.n r7", "bcnd.n ne0,r6,1f"] {
        let body = handle("10", handler)
            + &format!(
                "or r5,r0,3 / or r6,r0,7 / or r7,r0,1f / {branch} / ld r2,r5,0 / word 0 / 1: addu r2,r2,r6 / bsr show"
            );
        assert_eq!(shown(&body, &[]), [10, 3, 0x47]);
    }
}

#[test]
fn a_blocked_signal_waits() {
    let body = [
        handle("30", "bsr show"),
        show(48, &["1", "0x20000000"]),
        show(122, &["0", "30"]),
        show(52, &[]),
        show(48, &["3", "0"]),
    ];
    assert_eq!(shown(&body.concat(), &[]), [0, 0, 1 << 29, 30, 1 << 29]);
}
