//! Fields, patches, and what happens to files.

use std::fs::{self, OpenOptions};
use std::io::Read;
use std::process::Stdio;

use super::{Folder, convert, refuses};

/// An AIFF file with no samples, whose rate at offset 28 is `kilo` * 256 + `rest` hertz.
fn aiff([kilo, rest]: [u8; 2]) -> Vec<u8> {
    let head = b"FORM\0\0\0\x2EAIFFCOMM\0\0\0\x12\0\x02\0\0\0\0\0\x10\x40\x0E";
    [
        &head[..],
        &[kilo, rest, 0, 0, 0, 0, 0, 0],
        b"SSND\0\0\0\x08\0\0\0\0\0\0\0\0",
    ]
    .concat()
}

#[test]
fn reads_and_patches_a_sample_rate() {
    let folder = Folder::with_input(aiff(44100u16.to_be_bytes()));
    assert_eq!(
        folder.run("--from sane --offset 0x1c --count 1 -i in").0,
        b"44100\n"
    );
    folder.run("--to sane --offset 28 --patch in -o out 48000");
    assert_eq!(folder.read("out"), aiff(48000u16.to_be_bytes()));
    folder.refuses(
        "--to sane --offset 45 --patch in -o out 1",
        "in: too short for a field at offset 45",
    );
    folder.refuses(
        "--from sane --to f64le --patch in -o out",
        "cannot replace the 10 bytes",
    );
}

#[test]
fn converts_one_field_of_each_record() {
    // Enough records that fields straddle every buffer.
    let records = |to_bytes: fn(f64) -> [u8; 8]| -> Vec<u8> {
        (0..50_000)
            .flat_map(|n| [&b"<<<"[..], &to_bytes(f64::from(n) / 7.0), b">>"].concat())
            .collect()
    };
    let folder = Folder::with_input(records(|x| x.to_bits().rotate_left(32).to_le_bytes()));
    let field = "--from fpa-double --offset 3 --stride 13";
    folder.run(&format!("{field} --to f64be --patch in -o out"));
    assert!(folder.read("out") == records(f64::to_be_bytes));
    let singles: Vec<_> = (0..50_000)
        .flat_map(|n| ((f64::from(n) / 7.0) as f32).to_le_bytes())
        .collect();
    assert!(folder.run(&format!("{field} --to f32le")).0 == singles);
}

#[test]
fn counts_rare_events_in_a_long_file() {
    let mut numbers = vec![1.5f64; 40_000];
    (numbers[300], numbers[301], numbers[20_000], numbers[39_999]) = (0.1, 1e-60, 0.3, 1e60);
    let folder = Folder::with_input(
        numbers
            .iter()
            .flat_map(|x| x.to_be_bytes())
            .collect::<Vec<_>>(),
    );
    folder.refuses("--from f64be --to f32le", "offset 319992 (0x4e1f8): '4c 63");
    folder.refuses("--from f64be --to f32le --exact", "offset 2400 ");
    let (singles, report) = folder.run("--from f64be --to f32le --allow-overflow");
    assert!(
        singles
            .into_iter()
            .eq(numbers.iter().flat_map(|&x| (x as f32).to_le_bytes()))
    );
    assert_eq!(
        report,
        "40000 values, 4 rounded (first: offset 2400 (0x960)), 1 overflowed (first: offset 319992 (0x4e1f8)), \
         1 underflowed (first: offset 2408 (0x968))"
    );
}

#[test]
fn short_input_names_the_offset() {
    refuses(
        "--from f32le",
        [0; 14],
        "offset 12 (0xc): the input ends after 2 of",
    );
    refuses(
        "--from f32le --count 3",
        [0; 8],
        "offset 8: the input ends before",
    );
    refuses(
        "--from f32le --offset 18446744073709551615",
        [0; 8],
        "ends before this value, at offset 8",
    );
    assert_eq!(
        convert("--from f32le --stride 18446744073709551615", [0; 8]),
        "0"
    );
    assert_eq!(convert("--from f32le", ""), "");
}

#[test]
fn a_failure_leaves_the_folder_as_it_was() {
    let folder = Folder::with_input("1\n".repeat(100_000) + "oops\n");
    fs::write(folder.path("old"), "precious").unwrap();
    folder.refuses("--to f64le -o old", "line 100001");
    folder.refuses("--to f64le -o new", "line 100001");
    folder.refuses("-o new/ 1", "no such folder");
    assert_eq!(folder.read("old"), b"precious");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
    folder.refuses("-i missing", "missing: ");
    folder.refuses("in", "use --input");
}

#[test]
fn the_input_is_never_the_output() {
    let folder = Folder::with_input("1.25\n");
    fs::hard_link(folder.path("in"), folder.path("link")).unwrap();
    for arguments in [
        "-i in -o ./in",
        "-i in -o link",
        "-o link",
        "--to f16le --patch in -o link 1",
    ] {
        folder.refuses(arguments, "also the input");
    }
    let append = OpenOptions::new()
        .append(true)
        .open(folder.path("in"))
        .unwrap();
    assert_eq!(
        folder
            .command("-i in")
            .stdout(append)
            .output()
            .unwrap()
            .status
            .code(),
        Some(2)
    );
    assert_eq!(folder.read("in"), b"1.25\n");
}

#[cfg(unix)]
#[test]
fn links_permissions_and_devices_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with_input("1\n");
    fs::write(folder.path("real"), "").unwrap();
    fs::set_permissions(folder.path("real"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real", folder.path("link")).unwrap();
    folder.run("-o link");
    assert!(folder.path("link").is_symlink());
    assert_eq!(folder.read("real"), b"1\n");
    assert_eq!(
        fs::metadata(folder.path("real"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert_eq!(folder.run("-o /dev/stdout").0, b"1\n");
    symlink("in", folder.path("alias")).unwrap();
    folder.refuses("-i in -o alias", "also the input");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with_input(vec![0; 4 << 20]);
    let mut child = folder
        .command("--from f32le")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), output.stderr),
        (Some(141), Vec::new())
    );
}
