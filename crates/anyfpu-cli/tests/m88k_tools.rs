//! `anyfpu asm`, `link` and `disasm`, as a user meets them.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The status, the output and the messages.
fn anyfpu(folder: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_anyfpu"));
    let output = command
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

const SOURCE: &str = "global _main\n_main: ld r2,r0,_hot\njmp r1\ncomm _cold,300000\ncomm _hot,4\n";

#[test]
fn source_becomes_a_program_and_a_listing() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments| anyfpu(folder.path(), arguments);
    fs::write(folder.path().join("a.s"), SOURCE).unwrap();
    assert_eq!(run("asm a.s -o a.o"), (0, String::new(), String::new()));
    assert_eq!(run("link a.o -o a"), (0, String::new(), String::new()));
    assert!(
        run("disasm a --symbol _main")
            .1
            .contains("00010050  5fa00044        or.u r29,r0,0x44\n")
    );

    assert!(
        run("link a.o -o a --order references")
            .1
            .ends_with("instructions saved:         1 in the text\n")
    );
    let listing: serde_json::Value =
        serde_json::from_str(&run("disasm a --symbol _main --json").1).unwrap();
    assert_eq!(
        [&listing[0]["text"], &listing[0]["target"]],
        ["ld r2,r26,0", "_hot"]
    );
}

#[test]
fn a_failure_names_its_cause_and_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("a.s", SOURCE),
        ("bad.s", "nop\n  ld r2,r3,\n"),
        ("old", "old"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for (arguments, message) in [
        (
            "asm bad.s -o old",
            "bad.s:2:12: expected a number or a symbol",
        ),
        ("asm old -o ./old", "this is also the input"),
        ("link old -o old", "this is also the input"),
        (
            "link a.s -o old",
            "a.s: not an ELF file; `anyfpu asm` makes",
        ),
        ("link a.s -o old --data 0x400001", "does not start a page"),
        ("link a.s -o old --profile bad.s", "bad.s: not a profile"),
        ("disasm a.s", "a.s: not an ELF file"),
    ] {
        let (status, stdout, stderr) = anyfpu(folder.path(), arguments);
        assert!(
            status == 2 && stdout.is_empty() && stderr.contains(message),
            "{arguments}: {stderr}"
        );
        assert_eq!(fs::read(folder.path().join("old")).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
