//! Whole ELF files against GNU `objdump`: where instructions start, which are data, the symbols
//! and the targets of branches. Other suites check the text of single instructions.

use std::collections::BTreeMap;
use std::path::Path;

use anyfpu_disasm::{Line, Listing};
use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::conform::mismatches::Mismatches;
use crate::suite::Depth;
use crate::{tools, workspace};

const PROGRAM: &str = "#include <math.h>
#include <stdio.h>
int main(int n, char **v) { printf(\"%f\\n\", sin(n * 1.5) + n); return n > 2 ? puts(v[1]) : 0; }
";

/// A target, the options for its compiler, and a mnemonic of its FPU that must be listed.
const BUILDS: &[(&str, &str, &str)] = &[
    ("arm-linux-gnueabihf", "-lm", "vmul.f64"),
    ("arm-linux-gnueabihf", "-static -lm", "vmul.f64"),
    ("arm-linux-gnueabihf", "-marm -shared -fPIC", "vmul.f64"),
    ("arm-linux-gnueabihf", "-c", "vmul.f64"),
    ("arm-linux-gnueabihf", "-c -mbig-endian", "vmul.f64"),
    (
        "arm-linux-gnueabihf",
        "-mbig-endian -shared -fPIC -nostdlib",
        "vmul.f64",
    ),
    (
        "arm-linux-gnueabi",
        "-mthumb -mfloat-abi=softfp -march=armv7-a+fp -no-pie -lm",
        "vmul.f64",
    ),
    ("m68k-linux-gnu", "-lm", "fmul"),
    ("m68k-linux-gnu", "-static -lm", "fmul"),
    ("m68k-linux-gnu", "-shared -fPIC", "fmul"),
    ("m68k-linux-gnu", "-c", "fmul"),
];

pub fn run(sh: &Shell, _: Depth) -> Result<()> {
    sh.change_dir(workspace::scratch(sh, "disasm")?);
    sh.write_file("program.c", PROGRAM)?;
    let mut mismatches = Mismatches::default();
    for (&(target, options, mnemonic), number) in BUILDS.iter().zip(0..) {
        let gcc = tools::require(&format!("{target}-gcc"), &format!("gcc-{target}"))?;
        let (options, file) = (
            options.split(' '),
            &sh.current_dir().join(format!("file{number}")),
        );
        cmd!(sh, "{gcc} -O2 program.c -o {file} {options...}")
            .quiet()
            .run()?;
        compare(sh, target, file, mnemonic, &mut mismatches)?;
    }
    mismatches.finish("lines and labels are as objdump has them")
}

fn compare(
    sh: &Shell,
    target: &str,
    file: &Path,
    mnemonic: &str,
    mismatches: &mut Mismatches,
) -> Result<()> {
    let bytes = sh.read_binary_file(file)?;
    let listing = Listing::read(&bytes)?;
    let mut ours: BTreeMap<(String, u32), Line> = BTreeMap::new();
    for region in listing.regions() {
        ours.extend(
            listing
                .lines(region)
                .map(|line| ((region.name.to_string(), line.address), line)),
        );
    }
    ensure!(
        ours.values().any(|line| line.text.starts_with(mnemonic)),
        "{}: no {mnemonic}",
        file.display()
    );

    let objdump = format!("{target}-objdump");
    let theirs = cmd!(sh, "{objdump} -dz --insn-width=24 {file}").read()?;
    let (mut section, mut is_adrift) = (String::new(), false);
    for line in theirs.lines() {
        let at = |address: &str| {
            ours.get(&(
                section.clone(),
                u32::from_str_radix(address.trim(), 16).ok()?,
            ))
        };
        let describe =
            |ours: Option<&Line>| format!("{}: objdump `{line}`, ours {ours:x?}", file.display());
        if let Some(name) = line.strip_prefix("Disassembly of section ") {
            section = name.trim_end_matches(':').into();
        } else if let Some((address, name)) = line
            .strip_suffix(">:")
            .and_then(|line| line.split_once(" <"))
        {
            is_adrift = false;
            let is_there = at(address)
                .is_some_and(|ours| ours.labels.iter().any(|label| label.to_string() == name));
            mismatches.check(is_there || name == section || name.contains("-0x"), || {
                describe(at(address))
            });
        } else if let [address, encoding, text @ ..] = &line.split('\t').collect::<Vec<_>>()[..] {
            let (ours, text) = (at(address.trim_end_matches(':')), text.join(" "));
            // The 68000 has no mapping symbols, and each program guesses its own way through a table.
            is_adrift |= target.starts_with("m68k")
                && (text.starts_with(".short")
                    || ours.is_some_and(|ours| ours.text.starts_with("dc.w")));
            let is_zero_run = ours.is_none_or(|ours| ours.text.starts_with(".zero"))
                && text == ".word 0x00000000";
            if !is_adrift && !is_zero_run {
                mismatches.check(
                    ours.is_some_and(|ours| agree(ours, encoding.trim(), &text)),
                    || describe(ours),
                );
            }
        }
    }
    Ok(())
}

fn agree(ours: &Line, encoding: &str, text: &str) -> bool {
    let is_data = |text: &str| {
        [".word", ".short", ".byte"]
            .iter()
            .any(|directive| text.starts_with(directive))
    };
    let stub = text
        .strip_suffix("@plt>")
        .and_then(|text| text.rsplit_once('<'))
        .map(|(_, name)| format!("{name}@plt"));
    ours.encoding == encoding
        && is_data(&ours.text) == is_data(text)
        && (stub.is_none() || stub == ours.target)
}
