//! What the suites of ARM's FPUs share: a host to run on, and GNU binutils.

mod host;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

pub use host::Arm;

use crate::tools::require;

pub fn binutils(program: &str) -> Result<PathBuf> {
    require(
        &format!("arm-none-eabi-{program}"),
        "binutils-arm-none-eabi",
    )
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    let (words, _) = bytes.as_chunks();
    words.iter().copied().map(u32::from_le_bytes).collect()
}

/// The code in a little-endian object file.
pub fn text_of(sh: &Shell, object: &str) -> Result<Vec<u32>> {
    let objcopy = binutils("objcopy")?;
    cmd!(sh, "{objcopy} -O binary {object} text.bin")
        .quiet()
        .run()?;
    Ok(to_words(&sh.read_binary_file("text.bin")?))
}

/// objdump's text for each word, without its comment.
pub fn objdump(sh: &Shell, words: &[u32], options: &[&str]) -> Result<Vec<String>> {
    sh.write_file("words.bin", to_bytes(words))?;
    let objdump = binutils("objdump")?;
    let listing = cmd!(
        sh,
        "{objdump} -D -b binary {options...} --no-show-raw-insn words.bin"
    )
    .read()?;
    let lines: Vec<_> = (listing.lines())
        .filter_map(|line| line.split_once(":\t"))
        .map(|(_, text)| {
            text.split(['@', ';'])
                .next()
                .unwrap_or(text)
                .trim()
                .replace('\t', " ")
        })
        .collect();
    ensure!(lines.len() == words.len(), "objdump dropped instructions");
    Ok(lines)
}
