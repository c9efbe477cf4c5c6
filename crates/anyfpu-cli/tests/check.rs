//! `anyfpu check` and `anyfpu inspect` on what the host's compiler can make. `cargo xtask conform`
//! has the cross compilers' cases.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    /// `main.o` and `same.o` have the x87's `long double`; `short.o` and `unused.o` have 64 bits.
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.shell(
            "echo 'struct s { long double x; }; void get(struct s *); int main(void) { struct s s; get(&s); }' > main.c
             echo 'struct s { long double x; }; void NAME(struct s *s) { s->x = 1; }' > get.c
             cc -g -O1 -c main.c
             cc -g -O1 -c get.c -DNAME=get -o same.o
             cc -g -O1 -c get.c -DNAME=get -mlong-double-64 -o short.o
             cc -g -O1 -c get.c -DNAME=unused -mlong-double-64 -o unused.o",
        );
        folder
    }

    fn shell(&self, script: &str) {
        let status = Command::new("sh")
            .args(["-ec", script])
            .current_dir(&self.0)
            .status();
        assert!(status.unwrap().success(), "{script}");
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_anyfpu"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    fn json(&self, arguments: &str, status: i32) -> Value {
        let output = self.run(&format!("{arguments} --json"));
        assert_eq!(
            output.status.code(),
            Some(status),
            "{arguments}: {output:?}"
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

#[test]
fn only_the_members_that_are_pulled_in_count() {
    let folder = Folder::new();
    folder.shell(
        "ar rc good.a unused.o same.o; ar rc bad.a unused.o short.o; ar rcT thin.a bad.a
         ar rc nested.a bad.a; echo '/* script */ GROUP ( AS_NEEDED ( bad.a ) )' > script.so",
    );
    assert_eq!(
        folder.json("check main.o good.a", 0)["checked"]["unused_members"],
        1
    );
    for library in ["bad.a", "thin.a", "nested.a", "script.so"] {
        let finding = &folder.json(&format!("check main.o {library}"), 1)["findings"][0];
        assert_eq!(finding["symbols"][0], "get");
        assert!(
            finding["files"][1]["member"]
                .as_str()
                .unwrap()
                .contains("short.o")
        );
        assert!(
            finding["fix"]
                .as_str()
                .unwrap()
                .contains("-mlong-double-80")
        );
    }
    assert_eq!(folder.json("check main.o", 0)["undefined"][0], "get");
}

#[test]
fn a_sysroots_links_stay_inside_it() {
    let folder = Folder::new();
    folder.shell(
        "mkdir -p root/usr/lib root/opt; cc -shared -nostdlib short.o -o root/opt/libget.so.1
         ln -s /opt/libget.so.1 root/usr/lib/libget.so; ln -s loop.so root/usr/lib/loop.so",
    );
    assert_eq!(
        folder.json("check main.o --sysroot root", 1)["findings"][0]["files"][1]["file"],
        "root/opt/libget.so.1"
    );
}

#[test]
fn a_damaged_file_is_named_and_the_scan_goes_on() {
    let folder = Folder::new();
    folder.shell("head -c 200 main.o > cut.o");
    let survey = folder.json("inspect .", 2);
    assert_eq!(survey["errors"][0]["file"], "./cut.o");
    assert_eq!(survey["groups"].as_array().unwrap().len(), 2);
    assert_eq!(
        folder.json("check main.o same.o cut.o", 2)["verdict"],
        "cannot-tell"
    );
}

#[test]
fn no_damage_makes_it_crash() {
    let folder = Folder::new();
    let bytes = fs::read(folder.0.path().join("same.o")).unwrap();
    // Each copy has one byte changed, and claims to be for one of the CPUs whose code is read.
    for (place, machine) in (4..bytes.len())
        .step_by(3)
        .zip([62, 40, 4, 20].into_iter().cycle())
    {
        let mut copy = bytes.clone();
        copy[18] = machine;
        copy[place] ^= 0x81u8.rotate_left(place as u32);
        let path = folder.0.path().join(format!("damaged/{place}"));
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("copy.o"), copy).unwrap();
    }
    folder.json("inspect damaged", 2);
    folder.json("check --fpu none damaged", 2);
}

#[test]
fn names_from_files_stay_text() {
    let folder = Folder::new();
    folder.shell("objcopy --redefine-sym get=\"$(printf 'a\\033[2J\\302\\233b')\" main.o odd.o");
    for arguments in ["check odd.o", "check odd.o --json"] {
        let text = String::from_utf8(folder.run(arguments).stdout).unwrap();
        assert!(
            text.contains("[2J") && !text.contains(['\x1b', '\u{9b}']),
            "{text}"
        );
    }
    assert_eq!(
        folder.json("check odd.o", 0)["undefined"][0],
        "a\x1b[2J\u{9b}b"
    );
}

#[test]
fn hardware_is_named_or_refused() {
    let folder = Folder::new();
    folder.shell(
        "printf 'model name: ARMv6-compatible (v6l)\\nFeatures\\t: half vfp\\nCPU architecture: 7\\n' > cpuinfo",
    );
    let summary = &folder.json("check --cpuinfo cpuinfo main.o", 1)["findings"][0]["summary"];
    assert!(summary.as_str().unwrap().contains("armv6 with vfpv2"));
    for arguments in [
        "--cpu z80",
        "--fpu 8087",
        "--cpuinfo main.c",
        "--sysroot nowhere",
        "main.c",
    ] {
        let output = folder.run(&format!("check main.o {arguments}"));
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(arguments.rsplit(' ').next().unwrap())
        );
    }
}
