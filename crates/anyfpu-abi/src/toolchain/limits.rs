//! Which FPUs an ARM CPU can have.

use anyfpu_arm_isa::{Architecture, Cpu, Profile};

use super::{Fault, Report};
use crate::fpu::{Fpu, Parts};

/// The CPU that `-mcpu` or `-march` names, with any `+extension` ignored.
pub fn cpu(name: &str) -> Option<Cpu> {
    let name = name.split(['+']).next()?;
    let name = match name {
        "generic-armv7-a" => "armv7-a",
        "armv6kz" | "armv6z" | "armv6zk" => "armv6k",
        "armv6s-m" => "armv6-m",
        "armv8.1-m.main" => "armv8-m.main",
        _ if name.starts_with("armv8.") || name.starts_with("armv9") => "armv8-a",
        _ => name,
    };
    Cpu::named(name)
}

/// The most that any chip with this CPU, or of this architecture, has.
fn best_fpu(cpu: &Cpu) -> Fpu {
    let architecture = cpu.architecture;
    let name = match (architecture.profile, architecture.version) {
        // It has VFPv4, though GCC assumes less.
        _ if cpu.name == "cortex-a5" => "vfpv4",
        _ if cpu.name != architecture.name => cpu.fpu.unwrap_or("none"),
        _ if [Architecture::V7E_M, Architecture::V8_M_MAIN].contains(&architecture) => "fpv5-d16",
        (Profile::Microcontroller, _) | (_, ..5) => "none",
        (_, 5 | 6) => "vfpv2",
        (_, 7) => "vfpv4",
        _ => "fp-armv8",
    };
    let fpu = Fpu::named(name).unwrap_or(Fpu::NONE);
    // Every CPU that can have 32 registers can have NEON.
    let with_neon = Fpu::with(fpu.parts | Parts::NEON).filter(|_| fpu.parts.contains(Parts::D32));
    with_neon.unwrap_or(fpu)
}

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
