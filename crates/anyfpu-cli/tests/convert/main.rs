//! `anyfpu convert`, as a user meets it.

mod files;
mod layouts;
mod text;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

/// A folder of its own, in which the file `in` is also standard input.
struct Folder(TempDir);

impl Folder {
    fn with_input(input: impl AsRef<[u8]>) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.path("in"), input).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_anyfpu"));
        command
            .arg("convert")
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        command.stdin(File::open(self.path("in")).unwrap());
        command
    }

    /// Standard output and the report of a run that must succeed.
    #[track_caller]
    fn run(&self, arguments: &str) -> (Vec<u8>, String) {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(arguments).output().unwrap();
        let report = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{arguments}: {report}");
        (stdout, report.trim_end().into())
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, message: &str) {
        let output = self.command(arguments).output().unwrap();
        let found = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && found.contains(message),
            "{arguments}: {found}"
        );
    }
}

/// The lines of standard output, joined by spaces.
#[track_caller]
fn convert(arguments: &str, input: impl AsRef<[u8]>) -> String {
    let (stdout, _) = Folder::with_input(input).run(arguments);
    String::from_utf8(stdout)
        .unwrap()
        .trim_end()
        .replace('\n', " ")
}

#[track_caller]
fn report(arguments: &str) -> String {
    Folder::with_input("").run(arguments).1
}

#[track_caller]
fn refuses(arguments: &str, input: impl AsRef<[u8]>, message: &str) {
    Folder::with_input(input).refuses(arguments, message);
}
