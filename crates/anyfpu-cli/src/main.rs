//! The `anyfpu` program: arguments and presentation.

mod asm;
mod bridge;
mod check;
mod convert;
mod disasm;
mod eval;
mod exit;
mod files;
mod headers;
mod inspect;
mod link;
mod mode;
mod negative;
mod place;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod run;
mod toolchain;

use std::process::ExitCode;

use clap::Parser;

/// Floating point for machines that have no FPU, or disagree about it.
#[derive(Parser)]
#[command(
    name = "anyfpu",
    version,
    after_help = "Start with: anyfpu run guests/fpa/raytrace"
)]
enum Command {
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    Run(run::Arguments),
    Eval(eval::Arguments),
    Convert(convert::Arguments),
    Check(check::Arguments),
    Inspect(inspect::Arguments),
    Asm(asm::Arguments),
    Link(link::Arguments),
    Disasm(disasm::Arguments),
    Toolchain(toolchain::Arguments),
    Place(place::Arguments),
    Bridge(bridge::Arguments),
}

fn main() -> ExitCode {
    let arguments = negative::protect(std::env::args_os().collect());
    let command = Command::try_parse_from(arguments).unwrap_or_else(|error| {
        // Under `run`, status 2 could be the guest's.
        let is_run = std::env::args_os().nth(1).is_some_and(|name| name == "run");
        let _ = error.print();
        std::process::exit(if is_run && error.use_stderr() {
            RUN_FAILED.into()
        } else {
            error.exit_code()
        })
    });
    match command {
        #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
        Command::Run(arguments) => run::main(arguments),
        Command::Eval(arguments) => exit::status(eval::main(&arguments).map(|()| 0), exit::FAILED),
        Command::Disasm(arguments) => {
            exit::status(disasm::main(&arguments).map(|()| 0), exit::FAILED)
        }
        Command::Asm(arguments) => exit::status(asm::main(&arguments), exit::FAILED),
        Command::Link(arguments) => exit::status(link::main(&arguments).map(|()| 0), exit::FAILED),
        Command::Check(arguments) => exit::status(check::main(&arguments), exit::FAILED),
        Command::Inspect(arguments) => exit::status(inspect::main(&arguments), exit::FAILED),
        Command::Convert(arguments) => {
            exit::status(convert::main(&arguments).map(|()| 0), exit::FAILED)
        }
        Command::Toolchain(arguments) => exit::status(toolchain::main(&arguments), exit::FAILED),
        Command::Place(arguments) => exit::status(place::main(&arguments), exit::FAILED),
        Command::Bridge(arguments) => exit::status(bridge::main(&arguments), exit::FAILED),
    }
}

/// The status of `run` when the failure is ours and not the guest's, as for `env` and `timeout`.
const RUN_FAILED: u8 = 125;
