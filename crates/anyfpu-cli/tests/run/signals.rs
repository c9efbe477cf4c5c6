//! Faults and signals, handled and not.

use std::io::Read;
use std::process::{Command, Stdio};

use testkit::arm::{CODE, DATA, Program};

use crate::{BX_LR, EXAMPLE, Guest, Sandbox, UNDEFINED, call, error, printed, run};

#[test]
fn a_bad_access_is_described() {
    let crash = |word, r1| {
        run(
            Program::default()
                .set(1, r1)
                .label("main")
                .emit(&[word])
                .exit(0),
            &[],
        )
    };
    assert_eq!(
        crash(0xe591_0004, 0).stderr,
        "anyfpu: guest died of SIGSEGV: read from 0x00000004, which is not mapped\n  \
         at 0x0001000c in main: ldr r0, [r1, #4]  (e5910004)\n"
    );
    crash(0xed81_8100, CODE).assert_ended(
        139,
        &[
            "write to 0x00010000, which is not writable",
            "stfd f0, [r1]",
        ],
    );
    crash(0xe12f_ff31, 0).assert_ended(
        139,
        &[
            "jump to 0x00000000",
            "would return to 0x00010010 in main+0x4",
        ],
    ); // blx r1
    // push {lr}; b .-4
    run(Program::default().emit(&[0xe52d_e004, 0xeaff_fffd]), &[])
        .assert_ended(139, &["stack has overflowed"]);
}

#[test]
fn a_faulting_instruction_runs_again_unharmed() {
    for big_endian in [false, true] {
        let mut program = Program {
            big_endian,
            ..Program::default()
        };
        program.data.resize(4092, 0);
        let address = program.words(&[0x4009_21fb, 0x5444_2d18]);
        program.handle(11, |handler| {
            handler.emit(&[0xe591_000c]).print_r0(); // ldr r0, [r1, #12] (si_addr)
            handler.emit(&[0xee00_9188]); // mvfd f1, #0
            handler
                .call(call::MPROTECT, &[DATA + 4096, 4096, 3])
                .emit(&[BX_LR]);
        });
        program
            .call(call::MPROTECT, &[DATA + 4096, 4096, 0])
            .set(4, address)
            .emit(&[
                0xee00_918a, // mvfd f1, #2
                0xecb4_8102, // ldfd f0, [r4], #8
                0xee10_0181, // mufd f0, f0, f1
                0xee10_0170, // fixz r0, f0
            ]);
        program.print_r0().emit(&[0xe1a0_0004]).print_r0(); // mov r0, r4
        assert_eq!(printed(&mut program, &[]), [DATA + 4096, 6, address + 8]);
    }
}

#[test]
fn a_program_can_probe_for_an_fpu() {
    let mut program = Program::default();
    program.handle(4, |handler| {
        // Skip the instruction: ldr r0, [r2, #92]; add r0, r0, #4; str r0, [r2, #92]
        handler.emit(&[0xe592_005c, 0xe280_0004, 0xe582_005c, BX_LR]);
    });
    program.set(0, 0).emit(&[0xee30_0110]).print_r0(); // rfs r0
    for (fpu, status) in [("none", 0), ("fpa11", 0x8100_1000), ("nwfpe", 0x0100_1000)] {
        assert_eq!(printed(&mut program.clone(), &["--fpu", fpu]), [status]);
    }
}

#[test]
fn a_fault_with_nowhere_to_go_kills_the_guest() {
    let with_handler = |handler: &[u32], body: &[u32]| {
        run(
            Program::default()
                .handle(4, |program| _ = program.emit(handler))
                .emit(body)
                .exit(0),
            &[],
        )
    };
    const MOV_SP_0: u32 = 0xe3a0_d000;
    with_handler(&[UNDEFINED], &[UNDEFINED]).assert_ended(132, &["SIGILL"]);
    with_handler(&[BX_LR], &[MOV_SP_0, UNDEFINED])
        .assert_ended(139, &["no room for its SIGILL handler"]);
    with_handler(&[MOV_SP_0, BX_LR], &[UNDEFINED]).assert_ended(139, &["damaged frame"]);
}

#[test]
fn a_timer_interrupts_a_loop() {
    let mut program = Program::default();
    let timer = program.words(&[0, 0, 0, 1000]);
    program
        .handle(14, |handler| _ = handler.exit(9))
        .call(104, &[0, timer, 0])
        .emit(&[0xeaff_fffe]); // setitimer; b .
    run(&program, &[]).assert_ended(9, &[]);
}

#[test]
fn a_signal_from_outside_reaches_the_handler_and_interrupts_a_read() {
    let mut program = Program::default();
    program
        .handle(15, |handler| _ = handler.emit(&[BX_LR]))
        .print_r0();
    program.call(call::READ, &[0, DATA, 1]).print_r0().exit(0);
    let sandbox = Sandbox::new(&program.elf());
    let mut child = sandbox
        .command(&["guest"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (_input, mut output) = (child.stdin.take(), child.stdout.take().unwrap());
    output.read_exact(&mut [0; 4]).unwrap();
    // The first signal may come before the read.
    while child.try_wait().unwrap().is_none() {
        Command::new("sh")
            .args(["-c", &format!("kill {}; sleep 0.02", child.id())])
            .status()
            .unwrap();
    }
    let mut result = [0; 4];
    output.read_exact(&mut result).unwrap();
    assert_eq!(u32::from_le_bytes(result), error(4));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let closed = || std::io::pipe().unwrap().1;
    let sandbox = Sandbox::new(b"");
    let output = sandbox
        .command(&[EXAMPLE])
        .stdout(closed())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(141), vec![]));
    let output = sandbox
        .command(&["--trace", EXAMPLE])
        .stderr(closed())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(141));
}

/// Runs a guest until it prints a word, sends it `signals`, and then ends its input.
fn signalled(mut command: Command, signals: &str) -> std::process::Output {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0; 4])
        .unwrap();
    let script = format!("for s in {signals}; do kill -$s {}; done", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
    child.wait_with_output().unwrap()
}

const LOOP_FOR_EVER: u32 = 0xeaff_fffe;

#[test]
fn a_program_that_never_ends_still_gets_its_report() {
    let mut program = Program::default();
    program
        .emit(&[0xee40_1188])
        .print_r0()
        .emit(&[LOOP_FOR_EVER]); // dvfd f1, f0, #0
    let sandbox = Sandbox::new(&program.elf());
    let output = signalled(sandbox.command(&["--stats", "guest"]), "TERM");
    let report = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(143));
    assert!(
        report.contains("died of SIGTERM") && report.contains("first at 0x00010000"),
        "{report}"
    );
}

#[test]
fn a_shared_mapping_reaches_its_file_when_the_program_is_terminated() {
    let mut program = Program::default();
    let name = program.words(&[u32::from_le_bytes(*b"out\0")]);
    program
        .call(call::OPEN, &[name, 2])
        .call(call::MMAP2, &[0, 4, 3, 1, 3, 0]);
    program
        .set(1, 7)
        .emit(&[0xe580_1000])
        .print_r0()
        .emit(&[LOOP_FOR_EVER]); // str r1, [r0]
    let sandbox = Sandbox::new(&program.elf());
    let file = sandbox.path().join("out");
    std::fs::write(&file, [0; 4]).unwrap();
    assert_eq!(
        signalled(sandbox.command(&["guest"]), "TERM").status.code(),
        Some(143)
    );
    assert_eq!(std::fs::read(file).unwrap(), [7, 0, 0, 0]);
}

#[test]
fn a_signal_that_is_blocked_or_was_ignored_by_the_parent_does_not_kill() {
    let mut program = Program::default();
    let only_sigusr1 = program.words(&[1 << 9]);
    program.call(126, &[0, only_sigusr1, 0]).print_r0(); // sigprocmask
    program.call(call::READ, &[0, DATA, 1]).exit(6);
    let sandbox = Sandbox::new(&program.elf());
    let mut command = Command::new("nohup");
    command
        .args([env!("CARGO_BIN_EXE_anyfpu"), "run", "--stats", "guest"])
        .current_dir(sandbox.path());
    assert_eq!(signalled(command, "HUP USR1").status.code(), Some(6));
}

#[test]
fn a_system_call_of_another_system_is_illegal() {
    // RISC OS's OS_Exit.
    run(Program::default().emit(&[0xef00_0011]).exit(0), &[])
        .assert_ended(132, &["not a Linux system call"]);
}
