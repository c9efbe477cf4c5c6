//! Compiled VFP programs under `anyfpu run` and `qemu-arm`, in every rounding mode.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::conform::mismatches::Mismatches;
use crate::guests::{VFP_PROGRAMS, VFP_ROUNDINGS, build_for_vfp};
use crate::suite::Depth;
use crate::{tools, workspace};

/// Debian's own; ARM state with D16-D31 and fused multiply-add; and ARMv8's instructions.
const TARGETS: [&[&str]; 3] = [
    &[],
    &["-marm", "-mcpu=cortex-a7", "-mfpu=vfpv4"],
    &["-march=armv8-a", "-mfpu=fp-armv8", "-ffast-math"],
];

/// Runs the suite.
pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let (anyfpu, qemu) = (
        workspace::anyfpu(sh)?,
        tools::require("qemu-arm", "qemu-user")?,
    );
    sh.change_dir(workspace::scratch(sh, "vfp-programs")?);
    let mut mismatches = Mismatches::default();
    for (index, (name, size)) in VFP_PROGRAMS.into_iter().enumerate() {
        let (targets, size) = match depth {
            Depth::Quick => (&TARGETS[index % TARGETS.len()..][..1], size / 20),
            Depth::Full => (&TARGETS[..], size),
        };
        for options in targets {
            let (program, size) = (build_for_vfp(sh, name, options)?, size.to_string());
            for mode in VFP_ROUNDINGS {
                let ours = cmd!(sh, "{anyfpu} run {program} {size}")
                    .env("ROUNDING", mode)
                    .read()?;
                let theirs = cmd!(sh, "{qemu} {program} {size}")
                    .env("ROUNDING", mode)
                    .read()?;
                mismatches.check(!ours.is_empty() && ours == theirs, || {
                    format!("{name} {options:?} rounding {mode}:\n{ours}\nQEMU:\n{theirs}")
                });
            }
        }
    }
    mismatches.finish("runs print the same bits as under QEMU")
}
