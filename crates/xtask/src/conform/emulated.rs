//! The core's own tests on CPUs that have the paths which the host may lack.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Cmd, Shell};

use crate::suite::Depth;
use crate::{bochs, cross, workspace};

/// Cargo's options for the test programs that check each path of the core.
const PATH_TESTS: &[&str] = &["--lib", "--test=paths", "--test=shielded", "--test=batch"];

/// The core's tests on AArch64, under QEMU.
pub fn aarch64(sh: &Shell, depth: Depth) -> Result<()> {
    sh.set_var("ANYFPU_TEST_PATH", "fma");
    sh.set_var(
        "ANYFPU_TEST_SCALE",
        if depth == Depth::Full { "10" } else { "0.2" },
    );
    let cargo = cross::Linux::AARCH64.cargo(sh, "test")?;
    let mut cargo = cargo.args(["--quiet", "--package", "anyfpu-core", "--tests"]);
    if depth == Depth::Quick {
        cargo = cargo.args(["--", "--skip", "exhaustive"]);
    }
    Ok(cargo.run()?)
}

/// The AVX-512 path: on this CPU if it can, or else under Bochs.
pub fn avx512(sh: &Shell, depth: Depth) -> Result<()> {
    let path = ("ANYFPU_TEST_PATH", "avx512");
    let [native_scale, bochs_scale] = match depth {
        Depth::Quick => ["5", "0.05"],
        Depth::Full => ["500", "0.5"],
    };
    for &test in PATH_TESTS {
        // The library's other tests take no path, and would take long under Bochs.
        let filter = if test == "--lib" { "host::" } else { "" };
        let cargo = cross::cargo(sh, "test", "x86_64-unknown-linux-gnu", "std")?.args([
            "--quiet",
            "--release",
            "--package",
            "anyfpu-core",
            test,
        ]);
        if host_has_avx512() {
            cargo
                .envs([path, ("ANYFPU_TEST_SCALE", native_scale)])
                .run()?;
        } else {
            let program = build_static(cargo)?;
            let folder =
                workspace::scratch(sh, &format!("avx512{}", test.replace("--test=", "-")))?;
            let _folder = sh.push_dir(folder);
            let variables = [
                path,
                ("ANYFPU_TEST_SCALE", bochs_scale),
                ("ANYFPU_TEST_FAULTY_FMA", "1"),
            ];
            bochs::run(
                sh,
                &program,
                &["--test-threads=1", "--nocapture", filter],
                &variables,
            )?;
        }
    }
    Ok(())
}

fn host_has_avx512() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx512ifma"),
        _ => false,
    }
}

/// Builds the one test program that `cargo test` would run, and returns its path.
fn build_static(cargo: Cmd) -> Result<PathBuf> {
    let messages = cargo
        .args(["--no-run", "--message-format=json-render-diagnostics"])
        .env("RUSTFLAGS", "-C target-feature=+crt-static")
        .read()?;
    let mut messages = messages
        .lines()
        .flat_map(serde_json::from_str::<serde_json::Value>);
    let program = messages.find_map(|message| Some(message["executable"].as_str()?.into()));
    program.context("cargo built no test program")
}
