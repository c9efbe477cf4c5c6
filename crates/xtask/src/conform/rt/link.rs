//! What is in the archives, and what linkers make of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::read::archive::ArchiveFile;
use object::{
    File, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind,
};
use xshell::{Cmd, Shell, cmd};

use super::linux_gcc;
use crate::references::quietly;
use crate::rt::routines;
use crate::rt::targets::{TARGETS, Target};
use crate::suite::Depth;
use crate::{guests, rt, workspace};

type Names = BTreeSet<String>;

pub fn run(sh: &Shell, _: Depth) -> Result<()> {
    let folder = &workspace::scratch(sh, "rt-link")?;
    for target in TARGETS {
        let check = || -> Result<()> {
            let ours =
                Names::from_iter(routines::of(target).into_iter().map(|routine| routine.name));
            let archive = fs::read(rt::build(sh, target)?)?;
            is_self_contained(&members(&archive)?, &ours)?;
            let folder = &sh.create_dir(folder.join(target.name))?;
            has_the_same_code_when_split(sh, target, folder)?;
            if target.is_old_abi() {
                // `rt-cases` links it with old-ABI callers.
                return Ok(());
            }
            covers_libgcc(sh, target, &ours)?;
            let program = Program {
                sh,
                target,
                folder,
                ours,
            };
            program.pays_only_for_what_it_calls()?;
            if target.is_arm() {
                program.with_newlib()?;
            }
            program.in_rust()
        };
        check().context(target.name)?;
    }
    Ok(())
}

fn members(archive: &[u8]) -> Result<Vec<File<'_>>> {
    (ArchiveFile::parse(archive)?.members())
        .map(|member| Ok(File::parse(member?.data(archive)?)?))
        .collect()
}

fn names(file: &File, wanted: impl Fn(&object::Symbol) -> bool) -> Result<Names> {
    file.symbols()
        .filter(wanted)
        .map(|symbol| Ok(symbol.name()?.into()))
        .collect()
}

fn exports(file: &File) -> Result<Names> {
    names(file, |symbol| symbol.is_global() && !symbol.is_undefined())
}

fn ensure_none<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let names = Vec::from_iter(names);
    ensure!(names.is_empty(), "{what}: {names:?}");
    Ok(())
}

fn is_self_contained(members: &[File], ours: &Names) -> Result<()> {
    ensure!(
        members.len() == 1,
        "the archive has {} members",
        members.len()
    );
    let file = &members[0];
    ensure_none(
        "missing or unexpected",
        exports(file)?.symmetric_difference(ours),
    )?;
    ensure_none(
        "needed from elsewhere",
        names(file, |symbol| symbol.is_undefined())?.iter(),
    )?;
    let all = names(file, |_| true)?;
    let is_unwanted = |name: &&String| {
        ["panic", "unwind", "fmt"]
            .iter()
            .any(|word| name.contains(word))
    };
    ensure_none("panic or formatting code", all.iter().filter(is_unwanted))?;

    // Each function has a section of its own.
    let mut callees = BTreeMap::<String, Names>::new();
    for section in file.sections() {
        let name = section.name()?;
        let is_ram = matches!(
            section.kind(),
            SectionKind::Data | SectionKind::UninitializedData
        );
        ensure!(!is_ram, "{name} takes RAM");
        for (_, relocation) in section.relocations() {
            if let RelocationTarget::Symbol(index) = relocation.target()
                && let symbol = file.symbol_by_index(index)?
                && symbol.kind() == SymbolKind::Text
            {
                let callee =
                    file.section_by_index(symbol.section_index().context("no section")?)?;
                callees
                    .entry(name.into())
                    .or_default()
                    .insert(callee.name()?.into());
            }
        }
    }
    ensure!(!callees.is_empty(), "no calls were found");
    // Taking away the functions that call none of the rest leaves those that recurse.
    for _ in 0..callees.len() {
        let left = Names::from_iter(callees.keys().cloned());
        callees.retain(|_, called| !called.is_disjoint(&left));
    }
    ensure_none("these recurse", callees.keys())
}

/// What `rt-cases` shows of one archive then holds for the other.
fn has_the_same_code_when_split(sh: &Shell, target: &Target, folder: &Path) -> Result<()> {
    let program = folder.join("everything");
    let image = |archive| -> Result<Vec<u8>> {
        let gcc = target
            .gcc(sh)?
            .args(["-nostdlib", "-Wl,-e0,--whole-archive"]);
        quietly(gcc.arg(archive).arg("-o").arg(&program))?;
        quietly(target.tool(sh, "objcopy")?.arg("-Obinary").arg(&program))?;
        Ok(fs::read(&program)?)
    };
    let (whole, split) = (image(target.archive())?, image(target.split_archive())?);
    ensure!(
        !whole.is_empty() && whole == split,
        "the split archive differs"
    );
    Ok(())
}

/// Every floating-point routine of libgcc is ours too, and so is all else in its member.
fn covers_libgcc(sh: &Shell, target: &Target, ours: &Names) -> Result<()> {
    let is_floating = |name: &String| {
        let modes = [
            "sf", "df", "tf", "sc3", "dc3", "tc3", "_aeabi_f", "_aeabi_d", "_aeabi_c", "2f", "2d",
            "2h",
        ];
        // Fixed-point conversions call the floating-point routines.
        modes.iter().any(|mode| name.contains(mode))
            && !name.contains("fract")
            && !name.contains("saturate")
    };
    let libgcc = fs::read(target.libgcc(sh)?)?;
    let mut floating = Names::new();
    for member in members(&libgcc)? {
        let theirs = exports(&member)?;
        if theirs.iter().any(is_floating) || !theirs.is_disjoint(ours) {
            floating.extend(theirs);
        }
    }
    ensure!(
        floating.contains("__powidf2"),
        "libgcc's routines were not found"
    );
    ensure_none("only libgcc has", floating.difference(ours))
}

/// Links programs with one target's archives.
struct Program<'a> {
    sh: &'a Shell,
    target: &'a Target,
    folder: &'a Path,
    ours: Names,
}

impl Program<'_> {
    /// Links the C program `source`. The words `WHOLE`, `SPLIT` and `BUILTINS` in `line` stand for
    /// our archives and Rust's.
    fn link(&self, source: &str, line: &str) -> Result<Names> {
        let Self {
            sh, target, folder, ..
        } = *self;
        let mut gcc = match target.is_arm() {
            true => linux_gcc(sh, target)?,
            false => (target.gcc(sh)?.arg("-nostdlib")).arg(guests::source("rt/start.S")),
        };
        gcc = gcc.arg(guests::source(source));
        for word in line.split_whitespace() {
            gcc = match word {
                "WHOLE" => gcc.arg(target.archive()),
                "SPLIT" => gcc.arg(target.split_archive()),
                // Rust's stack note would draw a warning.
                "BUILTINS" => {
                    (gcc.arg("-Wl,-z,noexecstack")).arg(rt::compiler_builtins(sh, target)?)
                }
                "-fuse-ld=lld" => {
                    let libraries = cmd!(sh, "rustc --print target-libdir").read()?;
                    gcc.args([word, &format!("-B{libraries}/../bin/gcc-ld")])
                }
                _ => gcc.arg(word),
            };
        }
        let (program, map) = (
            folder.join("program"),
            format!("-Wl,-Map={}/map", folder.display()),
        );
        self.ours_win(
            gcc.args(["-lgcc", "-O1", &map, "-o"]).arg(&program),
            &program,
        )
    }

    fn pays_only_for_what_it_calls(&self) -> Result<()> {
        let called = ["__muldf3", "__aeabi_dmul"].map(String::from);
        let called = &Names::from(called) & &self.ours;
        for line in [
            "-Wl,--gc-sections WHOLE",
            "-Wl,--gc-sections WHOLE -flto",
            "-Wl,--gc-sections WHOLE BUILTINS",
            "-Wl,--gc-sections WHOLE BUILTINS -fuse-ld=lld",
            "SPLIT",
            "SPLIT -fuse-ld=lld",
        ] {
            let linked = self.link("rt/multiply.c", line)?;
            ensure!(linked == called, "`{line}` links {linked:?} to multiply");
        }
        Ok(())
    }

    /// These programs call the C library, which calls more routines.
    fn with_newlib(&self) -> Result<()> {
        const GROUP: &str = "-Wl,--start-group SPLIT -lm -lc -Wl,--end-group";
        for line in [
            "WHOLE -lm",
            "WHOLE -lm -flto",
            "WHOLE BUILTINS -lm -Wl,--gc-sections",
            "WHOLE BUILTINS -lm -Wl,--gc-sections -fuse-ld=lld",
            "SPLIT -lm -fuse-ld=lld",
            GROUP,
        ] {
            let linked = self.link("rt/orbit.c", line)?;
            ensure!(linked.contains("sqrt"), "`{line}` has no root");
        }
        for line in [
            "-Wl,--whole-archive WHOLE -Wl,--no-whole-archive",
            "WHOLE -fuse-ld=lld",
            "SPLIT -fuse-ld=lld",
            &format!("--specs=nano.specs -u _printf_float {GROUP}"),
        ] {
            self.link("rt/print.c", line)?;
        }
        // After libm, the archive gives way on the roots and on nothing else.
        let roots = Names::from(["sqrt", "sqrtf"].map(String::from));
        let after_libm = Program {
            ours: &self.ours - &roots,
            ..*self
        };
        after_libm.link("rt/orbit.c", "-lm WHOLE").map(drop)
    }

    fn in_rust(&self) -> Result<()> {
        let (libraries, folder) = (self.target.folder(), self.folder.display());
        // Cargo would not link again for the archive's sake, so each run has an option of its own.
        let cargo = rt::cargo(self.sh, self.target)?.args([
            "--quiet",
            "--example=firmware",
            "--",
            &format!("-Lnative={}", libraries.display()),
            "-lstatic:+whole-archive=anyfpu_rt",
            &format!(
                "-Clink-args=-Map={folder}/map --defsym=run={}",
                std::process::id()
            ),
        ]);
        let program = rt::build_dir()
            .join(self.target.rust)
            .join("rt/examples/firmware");
        self.ours_win(cargo, &program).map(drop)
    }

    /// Runs a link that writes a map. It must not warn, and must take none of our names elsewhere.
    /// Returns those of our names that are in the `program`.
    fn ours_win(&self, link: Cmd, program: &Path) -> Result<Names> {
        let (shown, map) = (link.to_string(), self.folder.join("map"));
        self.sh.remove_path(&map)?;
        let output = link.ignore_status().output()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success() && !messages.contains("warning"),
            "`{shown}`:\n{messages}"
        );
        // In both linkers' maps, an input section's line has its address as the first number.
        let map = self.sh.read_file(map)?;
        let number = |word: &str| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok();
        let sections = BTreeSet::from_iter(
            (map.lines().filter(|line| line.contains(".a(libfloat")))
                .filter_map(|line| line.split_whitespace().find_map(number)),
        );
        let bytes = fs::read(program)?;
        let file = File::parse(&*bytes)?;
        let is_routine =
            |symbol: &object::Symbol| symbol.name().is_ok_and(|name| self.ours.contains(name));
        let is_foreign = |symbol: &object::Symbol| !sections.contains(&(symbol.address() & !1));
        let foreign = names(&file, |symbol| is_routine(symbol) && is_foreign(symbol))?;
        ensure_none(&format!("`{shown}` takes from elsewhere"), foreign.iter())?;
        let linked = names(&file, is_routine)?;
        ensure!(!linked.is_empty(), "`{shown}` uses no routine");
        Ok(linked)
    }
}
