//! An old-ABI program with a loader of its own, and the sysroot.

use std::fs;

use testkit::arm::Program;

use crate::{Guest, Sandbox};

/// Opens a library and starts the program, or else gives up as real loaders do.
fn loader() -> Vec<u8> {
    let mut program = Program::default();
    let name = program.decode(b"/lib/libfpe.so.1\0\0\0\0");
    program.emit(&[
        0xe28f_0014, // add r0, pc, #20
        0xe3a0_1000, // mov r1, #0
        0xef90_0005, // swi open
        0xe350_0000, // cmp r0, #0
        0xa3a0_f801, // movge pc, #CODE
        0xe3a0_007f, // mov r0, #127
        0xef90_0001, // swi exit
    ]);
    let mut file = program.emit(&name).elf();
    (file[16], file[44]) = (3, 1); // ET_DYN, and no data
    file
}

/// Exits with the status of a failed loader, once `/lib/ld-test.so` has started it.
fn sandbox() -> Sandbox {
    let mut program = Program::default();
    let mut file = program.exit(127).elf();
    file[44] = 3;
    file[116..148].copy_from_slice(&program.encode(&[3, 200, 0, 0, 16, 16, 4, 1])); // PT_INTERP
    file[200..216].copy_from_slice(b"/lib/ld-test.so\0");
    let sandbox = Sandbox::new(&file);
    fs::create_dir_all(sandbox.path().join("root/lib")).unwrap();
    sandbox
}

#[test]
fn what_is_missing_is_named_until_the_sysroot_has_it() {
    let sandbox = sandbox();
    let (library, run) = (sandbox.path().join("root/lib"), || {
        sandbox.run(&["--sysroot", "root", "guest"])
    });
    sandbox.run(&["guest"]).assert_ended(
        125,
        &["/lib/ld-test.so is not on this machine", "--sysroot"],
    );
    sandbox
        .run(&["--sysroot", "nowhere", "guest"])
        .assert_ended(125, &["sysroot nowhere cannot be used"]);
    run().assert_ended(125, &["/lib/ld-test.so is not in the sysroot"]);
    fs::write(library.join("ld-test.so"), "text").unwrap();
    run().assert_ended(125, &["ld-test.so cannot be used", "not an ELF file"]);
    fs::write(library.join("ld-test.so"), loader()).unwrap();
    run().assert_ended(
        125,
        &["library libfpe.so.1 is not in the sysroot", "--sysroot"],
    );

    // A board's links are often absolute.
    fs::write(library.join("libfpe.so.1.0"), "").unwrap();
    std::os::unix::fs::symlink("/lib/libfpe.so.1.0", library.join("libfpe.so.1")).unwrap();
    let ran = run();
    assert_eq!((ran.status, ran.stderr.as_str()), (127, ""));
}
