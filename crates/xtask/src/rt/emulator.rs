//! Calling a library's routines on an emulated CPU.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol};
use xshell::{Shell, cmd};

use super::routines::{Job, Routine, Type};
use super::targets::Target;
use crate::references::quietly;
use crate::{tools, workspace};

/// A routine's operands, or the parts of its result, each in the low bits.
pub type Operands = [u128; 4];

/// `emulate.c`, and a folder for its images.
pub struct Emulator<'a> {
    sh: &'a Shell,
    folder: PathBuf,
}

/// A library's routines with a driver for each, in flat form.
pub struct Image<'a> {
    emulator: &'a Emulator<'a>,
    target: &'a Target,
    binary: PathBuf,
    addresses: HashMap<String, u64>,
}

fn source(name: &str) -> PathBuf {
    workspace::root().join("crates/xtask/src/rt").join(name)
}

impl<'a> Emulator<'a> {
    /// Builds it in the scratch folder of `suite`.
    pub fn new(sh: &'a Shell, suite: &str) -> Result<Self> {
        tools::require_file("/usr/include/unicorn/unicorn.h", "libunicorn-dev")?;
        let (folder, source) = (workspace::scratch(sh, suite)?, source("emulate.c"));
        quietly(cmd!(
            sh,
            "cc -O1 -Wall -Wextra -Werror {source} -lunicorn -o {folder}/emulate"
        ))?;
        let script = "SECTIONS { .text 0x10000 : { *(.text*) *(.rodata*) *(.srodata*) } }";
        sh.write_file(folder.join("flat.ld"), script)?;
        Ok(Self { sh, folder })
    }

    /// Links `inputs` to a flat binary of what `roots` need. Returns it and the ELF file.
    fn link(
        &self,
        target: &Target,
        name: &str,
        roots: &[&str],
        inputs: &[&Path],
    ) -> Result<[PathBuf; 2]> {
        let Self { sh, folder } = self;
        let [binary, elf] =
            ["bin", "elf"].map(|kind| folder.join(format!("{}-{name}.{kind}", target.name)));
        let linker = (target.gcc(sh)?)
            .args(["-nostdlib", "-Wl,--gc-sections", "-T"])
            .arg(folder.join("flat.ld"))
            .args(
                roots
                    .iter()
                    .map(|root| format!("-Wl,--require-defined={root}")),
            );
        quietly(linker.args(inputs).arg("-o").arg(&elf))?;
        quietly(
            target
                .tool(sh, "objcopy")?
                .args(["-Obinary", "-j.text"])
                .args([&elf, &binary]),
        )?;
        Ok([binary, elf])
    }

    /// The bytes of code and tables that calling `routines` of `library` adds to a program.
    pub fn flash_size(&self, target: &Target, library: &Path, routines: &[&str]) -> Result<u64> {
        let [binary, _] = self.link(target, "size", routines, &[library])?;
        Ok(fs::metadata(binary)?.len())
    }

    /// Links `routines` of `library`, which has the short `name`.
    pub fn load(
        &'a self,
        target: &'a Target,
        name: &str,
        library: &Path,
        routines: &[Routine],
    ) -> Result<Image<'a>> {
        let (sh, registers) = (self.sh, source("registers.S"));
        let drivers = HashMap::<_, _>::from_iter(
            routines
                .iter()
                .map(|routine| (driver(target, routine), routine)),
        );
        let c = self.folder.join(format!("{}-{name}.c", target.name));
        let object = c.with_extension("o");
        let mut inputs = vec![library];
        if target.is_arm() {
            inputs.insert(0, &registers);
        }
        let mut roots = Vec::from_iter(routines.iter().map(|routine| &*routine.name));
        roots.extend(drivers.keys().map(String::as_str));
        if !target.is_old_abi() {
            let mut text = String::from(SUPPORT);
            for (name, routine) in drivers.iter().filter(|(name, _)| *name != BY_REGISTERS) {
                write_driver(&mut text, target, name, routine)?;
            }
            sh.write_file(&c, text)?;
            quietly(
                target
                    .gcc(sh)?
                    .args(["-O1", "-fno-builtin", "-c", "-o"])
                    .args([&object, &c]),
            )?;
            inputs.insert(0, &object);
            roots.push("nothing");
        }
        let [binary, elf] = self.link(target, name, &roots, &inputs)?;
        let bytes = fs::read(elf)?;
        let addresses = (object::File::parse(&*bytes)?.symbols())
            .map(|symbol| Ok((symbol.name()?.into(), symbol.address())))
            .collect::<Result<_>>()?;
        Ok(Image {
            emulator: self,
            target,
            binary,
            addresses,
        })
    }
}

/// A routine that does nothing, and what the peers' quadruple precision needs of a C library.
const SUPPORT: &str = "
    void nothing(void) {}
    void *memset(int *to, int zero, int size) { while (size) to[(size -= 4) / 4] = 0; return to; }
    void *memcpy(int *to, int *from, int size) { while (size) size -= 4, to[size / 4] = from[size / 4]; return to; }
";

/// The driver in `registers.S`.
const BY_REGISTERS: &str = "drive_registers";

/// The name of the loop that calls `routine`, which all those with its signature share.
fn driver(target: &Target, routine: &Routine) -> String {
    if target.is_old_abi() || matches!(routine.job, Job::Flags { .. }) {
        return BY_REGISTERS.into();
    }
    let types = Vec::from_iter(
        routine
            .operands
            .iter()
            .chain([&routine.result])
            .map(|of| of.names[0]),
    );
    format!("drive_{}_{}", types.join("_"), routine.is_ordinary())
}

/// Writes a driver in C, so that GCC has its say on how the routine is called.
fn write_driver(text: &mut String, target: &Target, name: &str, routine: &Routine) -> Result<()> {
    let types = Vec::from_iter(routine.operands.iter().map(|operand| operand.c));
    let loads = (types.iter().enumerate()).map(|(place, c)| format!("*({c} *)(in + 16 * {place})"));
    let (loads, stride) = (Vec::from_iter(loads).join(", "), 16 * types.len());
    let (types, result) = (types.join(", "), routine.result.c);
    let pcs = if target.is_arm() && !routine.is_ordinary() {
        r#"__attribute__((pcs("aapcs")))"#
    } else {
        ""
    };
    let (complex, store) = match routine.is_complex() {
        true => (
            "_Complex",
            format!("*({result} *)out = __real__ x, *({result} *)(out + 16) = __imag__ x"),
        ),
        false => ("", format!("*({result} *)out = x")),
    };
    Ok(writeln!(
        text,
        "void {name}({complex} {result} {pcs} (*routine)({types}), char *in, char *out, int cases) {{
           for (; cases--; in += {stride}, out += 32) {{
             {complex} {result} x = routine({loads});
             {store};
           }}
         }}"
    )?)
}

/// Exchanges the words of a double in the old ABI.
fn reordered(target: &Target, of: Type, bits: u128) -> u128 {
    match target.is_old_abi() && of.c == "double" {
        true => (bits as u64).rotate_left(32).into(),
        false => bits,
    }
}

/// The operands of `routine` as r0-r3 hold them.
pub fn in_registers(target: &Target, routine: &Routine, operands: &Operands) -> u128 {
    (routine.operands.iter().zip(operands).rev()).fold(0, |later, (&of, &bits)| {
        later << of.register_bits() | reordered(target, of, of.cut(bits))
    })
}

impl Image<'_> {
    /// Where the routine of this name is.
    pub fn address(&self, name: &str) -> Result<u64> {
        self.addresses
            .get(name)
            .copied()
            .with_context(|| format!("{name} is missing"))
    }

    /// Runs the driver of `routine` on the function `name`.
    fn run(
        &self,
        routine: &Routine,
        name: &str,
        cases: &[Operands],
        mode: Option<&str>,
    ) -> Result<Vec<u8>> {
        let Self {
            emulator: Emulator { sh, folder },
            target,
            binary,
            ..
        } = self;
        let (cpu, driver) = (target.cpu, driver(target, routine));
        let slots = if driver == BY_REGISTERS {
            1
        } else {
            routine.operands.len()
        };
        let mut input = Vec::with_capacity(16 * slots * cases.len());
        for operands in cases {
            match driver == BY_REGISTERS {
                true => input.extend(in_registers(target, routine, operands).to_le_bytes()),
                false => operands[..slots]
                    .iter()
                    .for_each(|bits| input.extend(bits.to_le_bytes())),
            }
        }
        let numbers = [
            self.address(&driver)?,
            self.address(name)?,
            16 * slots as u64,
        ]
        .map(|n| n.to_string());
        let command = cmd!(
            sh,
            "timeout 600 {folder}/emulate {cpu} {binary} {numbers...} {mode...}"
        );
        let output = command.stdin(input).ignore_status().output()?;
        let message = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{name} on {cpu}: {}: {message}",
            output.status
        );
        Ok(output.stdout)
    }

    /// The results of `routine`. For one that answers in the flags, they are r0-r3 and those.
    pub fn call(&self, routine: &Routine, cases: &[Operands]) -> Result<Vec<[u128; 2]>> {
        let output = self.run(routine, &routine.name, cases, None)?;
        ensure!(
            output.len() == 32 * cases.len(),
            "{} gave too few results",
            routine.name
        );
        let (of, (parts, _)) = (routine.result, output.as_chunks::<16>());
        let results = parts
            .chunks(2)
            .map(|pair| [pair[0], pair[1]].map(u128::from_le_bytes));
        Ok(Vec::from_iter(results.map(
            |[first, second]| match routine.job {
                Job::Flags { .. } => [first, second],
                _ if routine.is_complex() => [first, second],
                _ => [reordered(self.target, of, of.cut(first)), 0],
            },
        )))
    }

    /// The mean count of instructions from the entry of `routine` to its return.
    pub fn instructions(&self, routine: &Routine, cases: &[Operands]) -> Result<f64> {
        let count = |name| -> Result<f64> {
            Ok(String::from_utf8(self.run(routine, name, cases, Some("count"))?)?.parse()?)
        };
        // `nothing` is one return.
        Ok((count(&routine.name)? - count("nothing")?) / cases.len() as f64 + 1.0)
    }
}
