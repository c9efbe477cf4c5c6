//! The failures and false alarms in `../shared/cases/abi`, each against the verdict that it states.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{excerpt, report};
use crate::suite::Depth;
use crate::{tools, workspace};

/// A case, and the exit status that `anyfpu check` must give for each list of arguments.
#[rustfmt::skip]
const CASES: &[(&str, &[(i32, &str)])] = &[
    ("armv6-with-armv7-runtime", &[(1, "--cpu arm1176jzf-s prog"), (0, "--cpu arm1176jzf-s main.o")]),
    ("attributes-removed", &[(1, "main.o bare.o"), (1, "prog")]),
    ("bridge-signatures", &[(0, "main.o bridge.o lib.o"), (0, "prog")]),
    ("clang-triple-without-eabi", &[
        (1, "wrong"),
        (1, "widen_wrong.o --sysroot /usr/arm-linux-gnueabihf"),
        (1, "widen_wrong.o /usr/lib/gcc-cross/arm-linux-gnueabihf/12/libgcc.a"),
        (0, "widen_right.o /usr/lib/gcc-cross/arm-linux-gnueabihf/12/libgcc.a"),
    ]),
    ("compilers-disagree-on-aggregates", &[(1, "main.o lib_clang.o"), (0, "main.o lib.o")]),
    ("data-only-library", &[(1, "prog libtable.so"), (0, "prog fixed/libtable.so --sysroot /usr/arm-linux-gnueabihf")]),
    ("dlopen-softfp-plugin", &[(1, "host softfp.so"), (0, "host hard.so")]),
    ("double-fpu-on-cortex-m4", &[(1, "--cpu cortex-m4 bad"), (0, "--cpu cortex-m4 --fpu fpv4-sp-d16 good")]),
    ("flags-missing-at-link", &[
        (1, "main.o /usr/lib/arm-none-eabi/lib/libm.a"),
        (0, "main.o /usr/lib/arm-none-eabi/lib/thumb/v7e-m+fp/hard/libm.a"),
        (0, "--cpu cortex-m4 good"),
    ]),
    ("fpa-versus-vfp", &[
        (1, "fpa.o softfpa.o"),
        (1, "softfpa.o softvfp.o"),
        (1, "softvfp.o eabi.o"),
        (1, "--fpu vfpv2 fpa.o"),
        (0, "--fpu fpa11 fpa.o"),
    ]),
    ("guarded-neon", &[(0, "--fpu vfpv3-d16 prog")]),
    ("half-precision-formats", &[(1, "ieee.o alternative.o")]),
    ("impossible-cpu-and-fpu", &[(1, "--cpu cortex-m4 m4.o"), (1, "--cpu cortex-m3 m3.o")]),
    ("integer-only-interface", &[(0, "main.o percent.o")]),
    ("lto-objects", &[(0, "main.o scale_gcc.o"), (1, "main.o scale_clang.o")]),
    ("m68k-soft-and-68881", &[(1, "main.o soft.o"), (1, "prog"), (1, "size_68020.o size_coldfire.o")]),
    ("mips-fp-modes", &[
        (0, "fpxx.o fp32.o"),
        (0, "fpxx.o fp64.o"),
        (1, "fpxx.o fp32.o fp64.o"),
        (1, "fpxx.o soft.o"),
        (1, "fpxx.o nan2008.o"),
    ]),
    ("pcs-attribute-ignored", &[
        (1, "main.o bridge_soft.o scale.o"),
        (0, "main.o bridge_softfp.o scale.o"),
        (1, "soft"),
        (0, "softfp"),
    ]),
    ("per-function-pcs", &[(1, "main.o scale.o"), (1, "main.o scale_clang.o")]),
    ("powerpc-untagged", &[(1, "caller.o soft.o"), (1, "caller.o ld64.o")]),
    ("softfp-member-in-hard-link", &[(1, "main.o libscale.a")]),
    ("softfp-without-fpu", &[(1, "--cpu arm946e-s --fpu none softfp"), (0, "--cpu arm946e-s --fpu none soft")]),
    ("untagged-assembly", &[(1, "main.o scale.o add.o"), (0, "main.o add.o")]),
    ("variadic", &[(1, "main.o scale.o"), (0, "right.o scale_softfp.o"), (1, "wrong"), (0, "mixed")]),
    ("x86-long-double", &[
        (0, "main.o ld80.o"),
        (1, "main.o ld64.o"),
        (1, "main.o ld128.o"),
        (1, "ld80.o ld128.o"),
        (1, "ld64.o ld128.o"),
        (1, "ld80.o ld64.o"),
    ]),
];

pub fn run(sh: &Shell, _: Depth) -> Result<()> {
    let scripts = workspace::root().join("../shared/cases/abi");
    ensure!(scripts.is_dir(), "{} is missing", scripts.display());
    tools::require("clang", "clang")?;
    let (anyfpu, folder) = (
        workspace::anyfpu(sh)?,
        workspace::scratch(sh, "check-cases")?,
    );
    let mut failures = Vec::new();
    for (case, checks) in CASES {
        let (script, output) = (scripts.join(format!("{case}.sh")), folder.join(case));
        cmd!(sh, "sh {script} {output}").output()?;
        let _case = sh.push_dir(output);
        for (expected, arguments) in *checks {
            let (status, report) = report(sh, &anyfpu, &format!("check {arguments}"))?;
            failures.extend((status != *expected).then(|| {
                format!(
                    "{case}: {arguments}: {status}, not {expected}{}",
                    excerpt(&report)
                )
            }));
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{} cases have their stated verdicts", CASES.len());
    Ok(())
}
