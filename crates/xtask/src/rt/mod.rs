//! `cargo xtask rt`: libfloat's archives. The modules are what its checks and benchmark share.

pub mod emulator;
pub mod routines;
pub mod targets;

use std::fmt::Write;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, elf};
use xshell::{Cmd, Shell, cmd};

use crate::references::quietly;
use crate::{cross, tools, workspace};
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

/// Builds the archive for `target`, and returns its path.
///
/// It has one member. So once a program calls any routine, the libraries after it on the link line
/// get them all, and no part of libgcc is loaded to clash with them.
pub fn build(sh: &Shell, target: &Target) -> Result<PathBuf> {
    let archiver = tools::require("ar", "binutils")?;
    let objcopy = toolchain_program(sh, "rust-objcopy")?;
    let folder = sh.create_dir(build_dir().join("objects").join(target.name))?;
    // Suites run at once.
    let lock = fs::File::create(folder.join("lock"))?;
    lock.lock()?;

    let attributes = function_attributes(&compile(sh, target, &folder, "")?)?;
    let compiled = compile(sh, target, &folder, &attributes)?;
    // Nothing unwinds through these routines, and firmware's linker scripts may have no place for
    // the tables. A stack note makes ld warn of every object that lacks one.
    let mut unwanted = vec![".ARM.exidx*", ".eh_frame", ".note.GNU-stack", ".llvm*"];
    if target.is_old_abi() {
        unwanted.push(".ARM.attributes");
    }
    let removals =
        (unwanted.iter()).flat_map(|name| ["", ".rel", ".rela"].map(|of| format!("-R{of}{name}")));
    let member = folder.join("libfloat.o");
    let libraries = Path::new(&cmd!(sh, "rustc --print sysroot").read()?).join("lib");
    let strip = cmd!(sh, "{objcopy} --wildcard {removals...} {compiled} {member}");
    quietly(strip.env("LD_LIBRARY_PATH", libraries))?;
    if target.is_old_abi() {
        mark_as_old_abi(&member)?;
    }

    let (made, archive) = (folder.join("made.a"), target.archive());
    sh.remove_path(&made)?;
    quietly(cmd!(sh, "{archiver} crsD {made} {member}"))?;
    sh.create_dir(archive.parent().context("the archive is in no folder")?)?;
    fs::rename(made, &archive)?;
    Ok(archive)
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

/// Gives an object the ELF header that GCC's `-msoft-float` objects had before the EABI.
fn mark_as_old_abi(object: &Path) -> Result<()> {
    let mut bytes = fs::read(object)?;
    let (header, _) = object::from_bytes_mut::<elf::FileHeader32<object::LittleEndian>>(&mut bytes)
        .ok()
        .context("the object is too short")?;
    header.e_ident.os_abi = elf::ELFOSABI_ARM;
    header
        .e_flags
        .set(object::LittleEndian, elf::EF_ARM_SOFT_FLOAT);
    Ok(fs::write(object, bytes)?)
}

/// One of the programs that come with Rust and are not on the path.
pub fn toolchain_program(sh: &Shell, name: &str) -> Result<PathBuf> {
    let libraries = cmd!(sh, "rustc --print target-libdir").read()?;
    Ok(Path::new(&libraries).with_file_name("bin").join(name))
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
