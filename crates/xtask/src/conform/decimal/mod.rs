//! Parsing and printing against public test data and glibc.

pub mod glibc;
pub mod vectors;

use anyhow::{Context, Result, ensure};
use xshell::Shell;

use crate::references;

/// One line of parse-number-fxx: a number, and its nearest `F16`, `F32` and `F64`.
struct Parsed {
    text: String,
    bits: [u128; 3],
}

/// Every line of Nigel Tao's parse-number-fxx-test-data.
fn parse_number_fxx(sh: &Shell) -> Result<Vec<Parsed>> {
    let mut lines = Vec::new();
    for path in sh.read_dir(references::vectors("parse-number-fxx")?)? {
        if path.extension().is_none_or(|extension| extension != "txt") {
            continue;
        }
        for line in sh.read_file(&path)?.lines() {
            let fields: Vec<_> = line.split(' ').collect();
            let [half, single, double, text] = fields[..]
                .try_into()
                .with_context(|| format!("bad line: {line}"))?;
            let hex = |digits| u128::from_str_radix(digits, 16);
            lines.push(Parsed {
                text: text.into(),
                bits: [hex(half)?, hex(single)?, hex(double)?],
            });
        }
    }
    ensure!(!lines.is_empty(), "parse-number-fxx has no data");
    Ok(lines)
}
