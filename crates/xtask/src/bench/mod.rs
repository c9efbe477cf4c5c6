//! `cargo xtask bench`: one module for each comparison with peers.

mod batch;
mod check;
mod core;
mod decimal;
mod fpa;
mod m68881;
mod m88k;
mod math;
mod rt;
mod run;
mod run_m88k;
mod sane;
mod softfloat;
mod vfp;

use crate::suite::Suite;

/// Runs a suite, from a shell of its own that starts in the workspace's root.
pub type Run = fn(&xshell::Shell) -> anyhow::Result<()>;

/// Every suite, in the order in which they run.
#[rustfmt::skip]
pub const SUITES: &[Suite<Run>] = &[
    Suite { name: "core", about: "arithmetic beside Berkeley SoftFloat and others", run: core::run },
    Suite { name: "decimal", about: "parsing and printing beside glibc and Rust", run: decimal::run },
    Suite { name: "softfloat", about: "the drop-in beside Berkeley SoftFloat, called from C", run: softfloat::run },
    Suite { name: "batch", about: "batches beside loops over Berkeley SoftFloat and our scalar code", run: batch::run },
    Suite { name: "math", about: "elementary functions beside glibc and MPFR", run: math::run },
    Suite { name: "fpa", about: "nanoseconds per decoded FPA instruction", run: fpa::run },
    Suite { name: "vfp", about: "nanoseconds per decoded VFP instruction", run: vfp::model },
    Suite { name: "vfp-programs", about: "compiled VFP programs beside qemu-arm, in every rounding mode", run: vfp::programs },
    Suite { name: "sane", about: "SANE's traps and typed calls beside Berkeley SoftFloat and glibc", run: sane::run },
    Suite { name: "run-fpa", about: "compiled FPA programs beside qemu-arm; start-up time and memory", run: run::fpa },
    Suite { name: "run-m68k", about: "compiled 68881 programs beside qemu-m68k", run: run::m68k },
    Suite { name: "run-m88k", about: "floating-point and integer loops on the 88100 beside GXemul", run: run_m88k::run },
    Suite { name: "68881", about: "nanoseconds per 68881 instruction, beside the m68k crate and qemu-m68k", run: m68881::run },
    Suite { name: "rt", about: "libfloat's instructions and flash beside libgcc and compiler-builtins", run: rt::run },
    Suite { name: "check", about: "inspect beside readelf, and check of a static program, at two sizes", run: check::run },
    Suite { name: "m88k", about: "nanoseconds per decoded 88100 FPU instruction", run: m88k::fpu },
    Suite { name: "link", about: "assembling and linking 100,000 and a million far references", run: m88k::tools },
];
