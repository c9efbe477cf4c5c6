//! `cargo xtask rt`: libfloat's archives. The modules are what its checks and benchmark share.

mod archive;
pub mod emulator;
pub mod routines;
pub mod targets;

use std::fmt::Write;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol};
use xshell::{Cmd, Shell, cmd};

use crate::references::quietly;
use crate::{cross, workspace};
use targets::{TARGETS, Target};

/// Builds the archives of the `chosen` targets, or of all if none is chosen.
pub fn run(sh: &Shell, chosen: &[String]) -> Result<()> {
    for target in TARGETS {
        if chosen.is_empty() || chosen.contains(&target.name.into()) {
            println!("{}", build(sh, target)?.display());
        }
    }
    Ok(())
}

/// Cargo's output folder for all that is built for these targets.
pub fn build_dir() -> PathBuf {
    workspace::target_dir().join("rt")
}

/// `cargo rustc` on `anyfpu-rt`, for the caller to finish.
pub fn cargo<'a>(sh: &'a Shell, target: &Target) -> Result<Cmd<'a>> {
    Ok(cross::cargo(sh, "rustc", target.rust, "core")?
        .args(["--profile=rt", "--package=anyfpu-rt", "--target-dir"])
        .arg(build_dir()))
}

/// Builds the archives for `target`, and returns the path of the one that has a single member.
pub fn build(sh: &Shell, target: &Target) -> Result<PathBuf> {
    let folder = sh.create_dir(build_dir().join("objects").join(target.name))?;
    // Suites run at once.
    let lock = fs::File::create(folder.join("lock"))?;
    lock.lock()?;

    let attributes = function_attributes(&compile(sh, target, &folder, "")?)?;
    let compiled = fs::read(compile(sh, target, &folder, &attributes)?)?;
    let object = archive::prepare(target, &compiled)?;
    sh.create_dir(target.folder())?;
    for (path, bytes) in [
        (target.archive(), archive::whole(&object)?),
        (target.split_archive(), archive::split(&object)?),
    ] {
        // Another suite may be linking with it.
        let made = folder.join("made.a");
        fs::write(&made, bytes)?;
        fs::rename(made, path)?;
    }
    Ok(target.archive())
}

/// Compiles the crate and the core to one object, with LLVM's `attributes` forced on its functions.
fn compile(sh: &Shell, target: &Target, folder: &Path, attributes: &str) -> Result<PathBuf> {
    // Cargo sees a change of name, but not of content.
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(attributes);
    let [list, object] = ["csv", "o"].map(|kind| folder.join(format!("{digest:x}.{kind}")));
    sh.write_file(&list, attributes)?;
    let mut cargo = cargo(sh, target)?.args(["--lib", "--crate-type=staticlib"]);
    cargo = if target.is_old_abi() {
        // The StrongARM has no `bx`.
        cargo.args(["--features=oabi", "--", "-Ctarget-feature=-v4t"])
    } else {
        cargo.arg("--")
    };
    quietly(cargo.args([
        format!("--emit=obj={}", object.display()),
        format!("-Cllvm-args=-forceattrs-csv-path={}", list.display()),
        // Quadruple precision would otherwise need a C library.
        "-Cllvm-args=-max-store-memcpy=32 -max-store-memset=32".into(),
    ]))?;
    Ok(object)
}

/// What stable Rust cannot ask for. No function keeps a frame pointer, which on a Cortex-M0 would
/// take one register of eight; and the private ones, which do the rare cases, are made small.
fn function_attributes(object: &Path) -> Result<String> {
    let bytes = fs::read(object)?;
    let file = object::File::parse(&*bytes)?;
    let mut list = String::new();
    for section in file.sections() {
        let Some(name) = section.name()?.strip_prefix(".text.") else {
            continue;
        };
        let name = name.trim_start_matches("unlikely.");
        writeln!(list, "{name},frame-pointer=none")?;
        if file
            .symbol_by_name(name)
            .is_some_and(|symbol| symbol.is_local())
        {
            writeln!(list, "{name},optsize")?;
        }
    }
    Ok(list)
}

/// Rust's `compiler_builtins` for a `target` that has been built.
pub fn compiler_builtins(sh: &Shell, target: &Target) -> Result<PathBuf> {
    let rust = target.rust;
    let installed = cmd!(sh, "rustc --print target-libdir --target {rust}").read()?;
    let folders = [installed.into(), build_dir().join(rust).join("rt/deps")];
    (folders
        .iter()
        .flat_map(|folder| sh.read_dir(folder))
        .flatten())
    .find(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("libcompiler_builtins-") && name.ends_with(".rlib")
    })
    .with_context(|| format!("{rust} has no compiler_builtins"))
}
