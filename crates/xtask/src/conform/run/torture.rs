//! GCC's self-checking programs, built for each floating-point convention.
//!
//! Many need an option, a feature or a library function that a compiler lacks, and the FPA
//! compiler gets some wrong. So the rule is that what passes under QEMU must pass under us.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};
use testkit::Rng;
use xshell::Shell;

use super::Emulator;
use crate::guests::{FpaCompiler, Gcc};
use crate::suite::Depth;
use crate::{references, workspace};

/// For each target.
const SAMPLE: usize = 120;
const LEVELS: [&str; 4] = ["-O0", "-O2", "-Os", "-O3"];
const PRINTS_STACK_ADDRESSES: &str = "return-addr.c";
/// For these the FPA compiler emits unaligned accesses, which work on QEMU and on no ARMv5.
const UNALIGNED: [&str; 4] = ["20010518-2.c", "960117-1.c", "bf-pack-1.c", "pr79737-1.c"];

#[derive(Default)]
struct Totals {
    passed: usize,
    not_built: usize,
    failed_under_qemu: usize,
    failures: Vec<String>,
}

/// All the programs, or a sample that depends on `seed`.
fn sources(sh: &Shell, depth: Depth, seed: u64) -> Result<Vec<PathBuf>> {
    let suite = references::gcc_torture()?;
    let mut sources = [sh.read_dir(&suite)?, sh.read_dir(suite.join("ieee"))?].concat();
    sources.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    if depth == Depth::Quick {
        let mut rng = Rng::new(seed);
        sources = (0..SAMPLE)
            .map(|_| sources.swap_remove(rng.below(sources.len() as u64) as usize))
            .collect();
    }
    Ok(sources)
}

/// Builds the programs with `gcc`, taking turns among the levels and among the `variants`.
fn with_gcc(
    sh: &Shell,
    depth: Depth,
    target: &str,
    gcc: &Gcc,
    qemu: &str,
    variants: &[&str],
) -> Result<()> {
    let folder = workspace::scratch(sh, &format!("run-gcc-{target}"))?;
    let emulators = [
        Emulator::qemu(qemu)?.with(&["-L", gcc.sysroot]),
        Emulator::ours(sh)?.with(&["--sysroot", gcc.sysroot]),
    ];
    let sources = sources(sh, depth, target.bytes().map(u64::from).sum())?;
    check(target, &sources, &emulators, |sh, index, source| {
        let variant = variants[index / LEVELS.len() % variants.len()].split(' ');
        let options: Vec<_> = variant
            .chain(["-w", LEVELS[index % LEVELS.len()]])
            .collect();
        let program = folder.join(index.to_string());
        gcc.build(sh, source, &options, &program)?;
        Ok(program)
    })
}

pub fn soft(sh: &Shell, depth: Depth) -> Result<()> {
    let variants = [
        "-marm -static",
        "-mthumb -static",
        "-marm",
        "-mthumb -march=armv6",
    ];
    with_gcc(sh, depth, "soft", &Gcc::armel()?, "qemu-arm", &variants)
}

pub fn softfp(sh: &Shell, depth: Depth) -> Result<()> {
    let variants = [
        "-mfloat-abi=softfp -march=armv6+fp -marm -static",
        "-mfloat-abi=softfp -march=armv7-a+vfpv3 -mthumb",
        "-mfloat-abi=softfp -march=armv7ve+vfpv4 -marm",
    ];
    with_gcc(sh, depth, "softfp", &Gcc::armel()?, "qemu-arm", &variants)
}

pub fn hard(sh: &Shell, depth: Depth) -> Result<()> {
    let variants = ["-mthumb -static", "-marm", "-mthumb -march=armv7ve+vfpv4"];
    with_gcc(sh, depth, "hard", &Gcc::armhf()?, "qemu-arm", &variants)
}

pub fn m68k(sh: &Shell, depth: Depth) -> Result<()> {
    let variants = ["-static", "-static -fPIC", "-m68030"];
    with_gcc(sh, depth, "m68k", &Gcc::m68k()?, "qemu-m68k", &variants)
}

pub fn fpa(sh: &Shell, depth: Depth) -> Result<()> {
    let compiler = FpaCompiler::new(sh, &workspace::scratch(sh, "run-gcc-fpa")?)?;
    let emulators = [
        Emulator::qemu("qemu-arm")?.with(&["-cpu", "arm926"]),
        Emulator::ours(sh)?,
    ];
    let mut sources = sources(sh, depth, 0x6cc)?;
    sources.retain(|source| !UNALIGNED.iter().any(|name| source.ends_with(name)));
    check("FPA", &sources, &emulators, |sh, index, source| {
        // The two folders have some names in common.
        compiler.build_as(sh, source, &index.to_string())
    })
}

fn check(
    target: &str,
    sources: &[PathBuf],
    [qemu, ours]: &[Emulator; 2],
    build: impl Fn(&Shell, usize, &Path) -> Result<PathBuf> + Sync,
) -> Result<()> {
    let (queue, totals) = (
        Mutex::new(sources.iter().enumerate()),
        Mutex::new(Totals::default()),
    );
    let next = || queue.lock().unwrap().next();
    let work = || -> Result<()> {
        let sh = &Shell::new()?;
        while let Some((index, source)) = next() {
            let Ok(program) = build(sh, index, source) else {
                totals.lock().unwrap().not_built += 1;
                continue;
            };
            sh.change_dir(program.parent().unwrap_or(&program));
            let expected = qemu.run(sh, &program, &[])?;
            if !expected.status.success() {
                totals.lock().unwrap().failed_under_qemu += 1;
                continue;
            }
            let actual = ours.run(sh, &program, &[])?;
            let prints_alike =
                actual.stdout == expected.stdout || source.ends_with(PRINTS_STACK_ADDRESSES);
            if actual.status.success() && prints_alike {
                totals.lock().unwrap().passed += 1;
                sh.remove_path(program)?;
            } else {
                let message = String::from_utf8_lossy(&actual.stderr);
                let failure = format!(
                    "{} as {}: {}\n{message}",
                    source.display(),
                    program.display(),
                    actual.status
                );
                totals.lock().unwrap().failures.push(failure);
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..thread::available_parallelism()?.get())
            .map(|_| scope.spawn(work))
            .collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;
    let Totals {
        passed,
        not_built,
        failed_under_qemu,
        failures,
    } = totals.into_inner()?;
    eprintln!(
        "{target}: {passed} pass, {} fail; {not_built} do not build and {failed_under_qemu} fail under QEMU",
        failures.len()
    );
    ensure!(failures.is_empty(), "\n{}", failures.join("\n"));
    ensure!(
        passed > sources.len() / 2,
        "most programs did not get as far as anyfpu"
    );
    Ok(())
}
