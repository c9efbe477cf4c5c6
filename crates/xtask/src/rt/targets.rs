//! The targets that libfloat is built for, and how outside tools name them.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell};

use crate::{tools, workspace};

/// One archive's target.
pub struct Target {
    /// The archive's folder.
    pub name: &'static str,
    /// Rust's name for it.
    pub rust: &'static str,
    /// The CPU that it is checked on, as `emulate.c` names it.
    pub cpu: &'static str,
    /// GCC's options for it.
    options: &'static str,
}

const fn target(name: &'static str, cpu: &'static str, options: &'static str) -> Target {
    Target {
        name,
        rust: name,
        cpu,
        options,
    }
}

/// Every target.
#[rustfmt::skip]
pub const TARGETS: &[Target] = &[
    target("thumbv6m-none-eabi", "cortex-m0", "-mcpu=cortex-m0 -mthumb"),
    target("thumbv7m-none-eabi", "cortex-m3", "-mcpu=cortex-m3 -mthumb"),
    target("thumbv7em-none-eabi", "cortex-m4", "-mcpu=cortex-m4 -mthumb"),
    target("thumbv7em-none-eabihf", "cortex-m4", "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"),
    target("armv4t-none-eabi", "ti925t", "-march=armv4t -marm"),
    target("riscv32imac-unknown-none-elf", "sifive-e31", "-march=rv32imac -mabi=ilp32"),
    Target { rust: "armv4t-none-eabi", ..target("oabi", "sa1100", "-march=armv4 -marm -Wa,-meabi=gnu,-mfpu=fpa") },
];

/// The targets that a C compiler of today serves.
pub fn c_targets() -> impl Iterator<Item = &'static Target> {
    TARGETS.iter().filter(|target| !target.is_old_abi())
}

impl Target {
    /// Whether it is ARM's old ABI.
    pub fn is_old_abi(&self) -> bool {
        self.name == "oabi"
    }

    /// If not, it is RISC-V.
    pub fn is_arm(&self) -> bool {
        !self.rust.starts_with("riscv")
    }

    /// Where `cargo xtask rt` puts its archives.
    pub fn folder(&self) -> PathBuf {
        workspace::target_dir().join("dist/rt").join(self.name)
    }

    /// Its archive of one member.
    pub fn archive(&self) -> PathBuf {
        self.folder().join(format!("{}.a", self.library()))
    }

    /// Its archive with a member for each function.
    pub fn split_archive(&self) -> PathBuf {
        self.folder().join(format!("{}_split.a", self.library()))
    }

    fn library(&self) -> &str {
        if self.is_old_abi() {
            "libfloat"
        } else {
            "libanyfpu_rt"
        }
    }

    /// A program of its GNU toolchain.
    pub fn tool<'a>(&self, sh: &'a Shell, name: &str) -> Result<Cmd<'a>> {
        let triplet = if self.is_arm() {
            "arm-none-eabi"
        } else {
            "riscv64-unknown-elf"
        };
        let program = tools::require(&format!("{triplet}-{name}"), &format!("gcc-{triplet}"))?;
        Ok(sh.cmd(program))
    }

    /// GCC, set for it.
    pub fn gcc<'a>(&self, sh: &'a Shell) -> Result<Cmd<'a>> {
        Ok(self.tool(sh, "gcc")?.args(self.options.split(' ')))
    }

    /// Its libgcc.
    pub fn libgcc(&self, sh: &Shell) -> Result<PathBuf> {
        Ok(self.gcc(sh)?.arg("-print-libgcc-file-name").read()?.into())
    }
}
