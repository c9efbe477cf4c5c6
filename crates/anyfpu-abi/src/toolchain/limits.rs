//! Which FPUs an ARM CPU can have.

use anyfpu_arm_isa::Cpu;

use super::{Fault, Report};
use crate::board::best_fpu;
use crate::fpu::Fpu;

/// Reports it if `cpu` cannot have `fpu`, or has one that goes unused.
pub fn check_pair(cpu: &Cpu, fpu: Fpu, report: &mut Report) {
    let (best, name) = (best_fpu(cpu), cpu.name);
    match fpu.parts.without(best.parts).describe() {
        Some(_) if best == Fpu::NONE => {
            let message = format!("{name} has no FPU, yet the code is built for {}.", fpu.name);
            report.problem(
                Fault::ImpossibleFpu,
                message,
                "Use -mfloat-abi=soft, and no -mfpu.",
            );
        }
        Some(part) => {
            let message = format!(
                "{name} cannot have {}, which needs {part}. The most it can have is {}.",
                fpu.name, best.name
            );
            let fix = match cpu.fpu {
                Some(_) => format!(
                    "Leave -mfpu out, so that -mcpu chooses it, or use -mfpu={}.",
                    best.name
                ),
                None => format!(
                    "Use -mfpu={}, or name the CPU with -mcpu and leave -mfpu out.",
                    best.name
                ),
            };
            report.problem(Fault::ImpossibleFpu, message, fix);
        }
        None if fpu == Fpu::NONE && cpu.fpu.is_some() => {
            report.notes.push(format!(
                "{name} can have an FPU ({}), and this code uses none.",
                best.name
            ));
        }
        None => {}
    }
}
