//! The 88100's encodings against GXemul's disassembler.

use std::collections::BTreeSet;

use anyfpu_m88k::{CONDITIONS, Encoding, Field, Instruction, Op, Shape};
use anyhow::{Result, ensure};
use testkit::Rng;
use xshell::{Shell, cmd};

use crate::conform::mismatches::Mismatches;
use crate::suite::Depth;
use crate::{tools, workspace};

const ADDRESS: u32 = 0x10000;

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let each = if depth == Depth::Quick { 100 } else { 3000 };
    let rng = &mut Rng::new(88);
    let rows = Encoding::ALL
        .iter()
        .flat_map(|row| std::iter::repeat_n(row, each));
    let mut words: Vec<_> = rows.map(|row| row.with_fields(rng.u32())).collect();
    // Every opcode and every minor one, to find what the table lacks.
    words.extend(
        (0..1 << 14)
            .flat_map(|n| [0, 2].map(|d| n >> 8 << 26 | (n & 0xFF) << 8 | Field::D.encode(d))),
    );

    let mut mismatches = Mismatches::default();
    let (mut unknown_to_them, mut unknown_to_us) = (BTreeSet::new(), BTreeSet::new());
    let texts = disassemble(sh, &words)?;
    for ((&word, theirs), address) in words.iter().zip(&texts).zip((ADDRESS..).step_by(4)) {
        // GXemul shows nothing more of an instruction whose only effect is to write r0.
        if matches!(&**theirs, "" | "-" | "nop") && Field::D.decode(word) == 0 {
            continue;
        }
        let is_known = !theirs.contains("UNIMPLEMENTED");
        match Instruction::decode(word) {
            Some(ours) if is_known => mismatches.check(agree(ours, address, theirs), || {
                format!("{word:08x}: ours `{}`, GXemul `{theirs}`", ours.at(address))
            }),
            Some(ours) => _ = unknown_to_them.insert(ours.op().name()),
            None if is_known => {
                _ = unknown_to_us.insert(theirs.split(['.', ' ', '\t']).next().unwrap_or_default())
            }
            None => {}
        }
    }
    // GXemul ignores most reserved bits, so a word that we refuse must be one that we have otherwise.
    unknown_to_us.retain(|&stem| !Op::ALL.iter().any(|op| op.name() == stem));
    ensure!(
        Vec::from_iter(&unknown_to_us) == NOT_ON_THE_88100.iter().collect::<Vec<_>>(),
        "only GXemul has {unknown_to_us:?}"
    );
    ensure!(
        Vec::from_iter(&unknown_to_them) == LACKED.iter().collect::<Vec<_>>(),
        "GXemul lacks forms of {unknown_to_them:?}"
    );
    mismatches.finish("instructions disassemble as in GXemul")
}

/// The 88110's own.
const NOT_ON_THE_88100: &[&str] = &["muls"];
/// GXemul 0.7 does not know every form of these.
const LACKED: &[&str] = &["lda", "lda.b", "lda.d", "lda.h", "tcnd"];

fn disassemble(sh: &Shell, words: &[u32]) -> Result<Vec<String>> {
    let (gxemul, script) = (
        tools::require("gxemul", "gxemul")?,
        tools::require("script", "bsdutils")?,
    );
    sh.change_dir(workspace::scratch(sh, "m88k-gxemul")?);
    sh.write_file(
        "words",
        words
            .iter()
            .flat_map(|word| word.to_be_bytes())
            .collect::<Vec<_>>(),
    )?;
    // Its debugger needs a terminal.
    let command = format!(
        "{} -V -E testm88k -C 88100 {ADDRESS:#x}:words",
        gxemul.display()
    );
    let input = format!(
        "unassemble {ADDRESS:#x} {:#x}\nquit\n",
        ADDRESS as usize + 4 * words.len()
    );
    let listing = cmd!(sh, "timeout 300 {script} -qec {command} /dev/null")
        .stdin(input)
        .read()?;
    let text = |line: &str| {
        Some(
            line.strip_prefix("s0")?
                .get(17..)?
                .replace("<-", "")
                .split(';')
                .next()?
                .trim()
                .to_owned(),
        )
    };
    // `mulu` is the 88110's name for `mul`.
    let listing = listing.replace("mulu", "mul");
    let texts: Vec<_> = listing.lines().filter_map(text).collect();
    ensure!(
        texts.len() == words.len(),
        "GXemul listed {} of {} words",
        texts.len(),
        words.len()
    );
    Ok(texts)
}

/// Compares the mnemonic, the punctuation and the value of each operand.
fn agree(ours: Instruction, address: u32, theirs: &str) -> bool {
    let (mnemonic, operands) = theirs.split_once([' ', '\t']).unwrap_or((theirs, ""));
    let mut tokens: Vec<_> = operands
        .split([',', '[', ']', '<', '>', '(', ')', ' ', '\t'])
        .filter(|token| !token.is_empty())
        .collect();
    let fields = ours.shape().fields();
    if ours.shape() == Shape::BitField && tokens.len() < fields.len() {
        tokens.insert(2, "0");
    }
    let matches = |(&field, token): (&Field, &&str)| {
        let value = if field.is_displacement() {
            ours.target(address).unwrap_or(0)
        } else {
            ours.get(field) as u32
        };
        let number = |text: &str| {
            text.strip_prefix("0x")
                .map_or(text.parse(), |digits| u32::from_str_radix(digits, 16))
                .ok()
        };
        match field {
            _ if field.is_register() => *token == format!("r{value}"),
            Field::Condition => match CONDITIONS.iter().find(|named| named.1 as u32 == value) {
                Some((name, _)) => token == name,
                // GXemul has names of its own for three more.
                None => number(token).is_none_or(|number| number == value),
            },
            Field::Control | Field::FloatControl => {
                let digits = token.strip_prefix("FCR").or(token.strip_prefix("CR"));
                digits.is_none_or(|digits| number(digits) == Some(value))
            }
            _ => number(token) == Some(value),
        }
    };
    mnemonic == ours.mnemonic().to_string()
        && operands.contains('[') == (ours.shape() == Shape::Scaled)
        && tokens.len() == fields.len()
        && fields.iter().zip(&tokens).all(matches)
}
