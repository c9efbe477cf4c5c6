//! No guest crashes the host or reaches its memory.

use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use testkit::Rng;
use testkit::arm::{CODE, DATA, Program};

use crate::{Guest, Sandbox, UNDEFINED, call, error, printed, run};

const EPERM: u32 = 1;
const EBADF: u32 = 9;
const ENOMEM: u32 = 12;
const EACCES: u32 = 13;
const EFAULT: u32 = 14;
const ENOSYS: u32 = 38;

#[test]
fn our_memory_cannot_be_opened_by_any_name() {
    let paths = [
        "/proc/self/mem",
        "/proc/thread-self/../../mem",
        "to-file",
        "to-folder/mem",
        "/proc/self",
    ];
    let mut program = Program::default();
    for path in paths {
        let path = program.bytes(format!("{path}\0").as_bytes());
        program.call(call::OPEN, &[path, 0]).print_r0();
    }
    let sandbox = Sandbox::new(&program.exit(0).elf());
    symlink("/proc/self/mem", sandbox.path().join("to-file")).unwrap();
    symlink("/proc/self", sandbox.path().join("to-folder")).unwrap();
    assert_eq!(
        program.decode(&sandbox.run(&["guest"]).stdout),
        paths.map(|_| error(EACCES))
    );
}

#[test]
fn closing_and_replacing_descriptors_leaves_ours_alone() {
    let mut program = Program::default();
    program.call(call::CLOSE, &[3]).print_r0().call(63, &[1, 2]); // dup2
    for descriptor in 0..10 {
        program.call(call::CLOSE, &[descriptor]);
    }
    let ran = run(program.emit(&[UNDEFINED]), &[]);
    ran.assert_ended(132, &["SIGILL"]);
    assert_eq!(program.decode(&ran.stdout), [error(EBADF)]);
}

#[test]
fn another_process_cannot_be_signalled() {
    let mut other = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let mut program = Program::default();
    program.call(call::KILL, &[other.id(), 9]).print_r0();
    program.call(238, &[other.id(), 9]).print_r0(); // tkill
    program.call(268, &[other.id(), other.id(), 9]).print_r0(); // tgkill
    assert_eq!(printed(&mut program, &[]), [error(EPERM); 3]);
    assert!(other.wait().unwrap().success());
}

#[test]
fn there_are_no_sockets_and_no_new_processes() {
    // fork, execve, ptrace, socketcall, clone, vfork, socket, process_vm_readv, clone3
    let calls = [2, 11, 26, 102, 120, 190, 281, 376, 435];
    let mut program = Program::default();
    for number in calls {
        program.call(number, &[0, 0, 0]).print_r0();
    }
    assert_eq!(printed(&mut program, &[]), calls.map(|_| error(ENOSYS)));
}

#[test]
fn bad_pointers_and_huge_mappings_are_errors() {
    const ANONYMOUS: u32 = 0x22;
    const FIXED: u32 = 0x32;
    let cases: [(u32, &[u32], u32); 9] = [
        (call::WRITE, &[1, 0, 1], EFAULT),
        (call::WRITE, &[1, DATA, u32::MAX], EFAULT),
        (call::WRITE, &[1, u32::MAX, 2], EFAULT),
        (call::READ, &[0, CODE, 1], EFAULT),
        (call::OPEN, &[0xffff_1000, 0], EFAULT),
        (call::MMAP2, &[0, u32::MAX, 3, ANONYMOUS], ENOMEM),
        (call::MMAP2, &[0xffff_0000, 4096, 3, FIXED], ENOMEM),
        (call::MMAP2, &[0x8000_0000, 0x9000_0000, 3, FIXED], ENOMEM),
        (call::MMAP2, &[0, 4096, 3, FIXED], EPERM),
    ];
    let mut program = Program::default();
    for (number, arguments, _) in cases {
        program.call(number, arguments).print_r0();
    }
    assert_eq!(
        printed(&mut program, &[]),
        cases.map(|(.., number)| error(number))
    );
}

#[test]
fn a_mapped_file_can_be_truncated_and_is_written_back_at_a_crash() {
    const AT: u32 = 0x2000_0000;
    let mut program = Program::default();
    let path = program.bytes(b"file\0");
    program
        .call(call::OPEN, &[path, 2])
        .call(call::MMAP2, &[AT, 8192, 3, 0x11, 3, 0])
        .call(93, &[3, 6]); // ftruncate
    program.set(1, AT + 4096).emit(&[0xe591_0000]).print_r0(); // ldr r0, [r1]
    program
        .set(0, u32::from_le_bytes(*b"abcd"))
        .set(1, AT)
        .emit(&[0xe581_0000, UNDEFINED]); // str r0, [r1]
    let sandbox = Sandbox::new(&program.elf());
    std::fs::write(sandbox.path().join("file"), [b'x'; 8192]).unwrap();
    let ran = sandbox.run(&["guest"]);
    assert_eq!((ran.status, ran.stdout), (132, vec![0; 4]));
    assert_eq!(
        std::fs::read(sandbox.path().join("file")).unwrap(),
        b"abcdxx"
    );
}

/// Ends the guest in a few milliseconds, wherever it is.
fn with_alarm(program: &mut Program) -> &mut Program {
    let timer = program.words(&[0, 0, 0, 30_000]);
    program.call(104, &[0, timer, 0])
}

#[track_caller]
fn assert_only_the_guest_suffered(program: &Program) {
    let ran = run(program, &[]);
    assert!(
        ran.status == 0 || ran.status > 128 && ran.stderr.starts_with("anyfpu: guest died"),
        "{ran:?}"
    );
}

#[test]
fn random_instructions_harm_only_the_guest() {
    let mut rng = Rng::new(2);
    for round in 0..40 {
        let mut program = Program {
            big_endian: round % 4 == 0,
            ..Program::default()
        };
        let stack = program.bytes(&[0; 8192]);
        let alternate = program.words(&[stack, 0, 8192]);
        program.call(186, &[alternate, 0]); // sigaltstack
        // Each fault skips its instruction: b past; ldr r0, [r2, #92]; add r0, r0, #4; str r0, [r2, #92]; bx lr
        let action = [program.here() + 4, 0, 0x0800_0004, 0];
        let action = program
            .emit(&[
                0xea00_0003,
                0xe592_005c,
                0xe280_0004,
                0xe582_005c,
                0xe12f_ff1e,
            ])
            .words(&action);
        for signal in [4, 5, 8, 11] {
            program.call(call::SIGACTION, &[signal, action, 0]);
        }
        with_alarm(&mut program);
        for _ in 0..3000 {
            let word = rng.u32();
            // No system calls, and few jumps, which would end the test early.
            if !matches!(word >> 24 & 15, 10 | 11 | 15)
                && word >> 12 & 15 != 15
                && word & 0x0e10_8000 != 0x0810_8000
            {
                let is_coprocessor = word >> 26 & 3 == 3;
                program.emit(&[if is_coprocessor {
                    word & !0xe00 | 0x100
                } else {
                    word
                }]);
                program.set(rng.below(15) as u32, DATA + 8300 + rng.below(4096) as u32);
            }
        }
        assert_only_the_guest_suffered(program.exit(0));
    }
}

#[test]
fn random_arguments_harm_only_the_guest() {
    // The calls that take no path and name no other process.
    const CALLS: [u32; 52] = [
        3, 4, 13, 19, 41, 42, 43, 45, 54, 55, 63, 67, 73, 76, 77, 78, 90, 91, 93, 105, 108, 116,
        122, 125, 140, 141, 144, 145, 146, 163, 174, 176, 180, 181, 183, 186, 192, 194, 197, 217,
        220, 221, 263, 264, 358, 359, 369, 403, 406, 0xf_0002, 0xf_0005, 0xf_0006,
    ];
    let mut rng = Rng::new(3);
    for _ in 0..40 {
        let mut program = Program::default();
        let path = program.bytes(b"file\0");
        let value = |rng: &mut Rng| {
            let near = rng.pick(&[
                0,
                0,
                0,
                0x12,
                4096,
                DATA,
                DATA + 4096,
                0xbf00_0000,
                0xffff_f000,
            ]);
            near + rng.pick(&[0, 0, 0, 1, 2, 3, 4, 8, 4095])
        };
        program.words(&[(); 1024].map(|()| value(&mut rng)));
        program
            .call(call::CLOSE, &[1])
            .call(call::CLOSE, &[2])
            .call(call::OPEN, &[path, 0o102, 0o600]);
        with_alarm(&mut program);
        for _ in 0..300 {
            let arguments = [(); 6].map(|()| value(&mut rng));
            let number = rng.pick(&CALLS);
            // Keep the alarm fatal.
            if !matches!((number, arguments[0]), (67 | 174, 14)) {
                program.call(number, &arguments);
            }
        }
        assert_only_the_guest_suffered(program.exit(0));
    }
}
