//! Negative numbers as operands, with no `--` before them.
//!
//! clap takes `-1.5` for a number, but `-1e-5`, `-inf` and `-0x1p3` for options. So their hyphen
//! passes through it as a minus sign.

use std::convert::Infallible;
use std::ffi::OsString;

const MINUS: char = '\u{2212}';

/// The program's `arguments`, with the negative operands of `eval` and `convert` disguised.
pub fn protect(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments
        .get(1)
        .is_none_or(|command| command != "eval" && command != "convert")
    {
        return arguments;
    }
    for index in 2..arguments.len() {
        let is_path = ["-i", "--input", "-o", "--output", "--patch"]
            .iter()
            .any(|option| arguments[index - 1] == *option);
        if let Some(magnitude) = arguments[index]
            .to_str()
            .and_then(|text| text.strip_prefix('-'))
            && is_number(magnitude)
            && !is_path
        {
            arguments[index] = format!("{MINUS}{magnitude}").into();
        }
    }
    arguments
}

fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '∞'))
        || text.parse::<anyfpu::F128>().is_ok()
}

/// The value parser that gives an operand its hyphen back.
pub fn restore(text: &str) -> Result<String, Infallible> {
    Ok(text
        .strip_prefix(MINUS)
        .map_or_else(|| text.into(), |magnitude| format!("-{magnitude}")))
}
