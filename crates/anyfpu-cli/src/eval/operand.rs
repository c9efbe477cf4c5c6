//! Reading an operand.

use anyfpu::{Env, Flags, Float, Rounding, Rules, decimal};
use anyfpu_convert::{Binary, Fault, Format, standard_spelling, with_format};
use anyhow::bail;

pub struct Operand<'a> {
    pub text: &'a str,
    pub value: Binary,
    /// What rounding the text raised.
    pub flags: Flags,
}

pub fn read<'a>(
    text: &'a str,
    format: Format,
    rules: Rules,
    rounding: Rounding,
) -> anyhow::Result<Operand<'a>> {
    let env = &mut Env {
        rounding,
        ..Env::new(rules)
    };
    let mut spelled = String::new();
    let digits = format.width() / 4;
    let bits = match (
        encoding(text, format),
        standard_spelling(text, None, &mut spelled),
    ) {
        (Some(bits), _) => bits,
        (None, _) if text.contains(':') => {
            bail!("an encoding with a colon needs --format f80, and 4 digits then 16")
        }
        (None, Err(Fault::BareHex)) => {
            bail!(
                "an encoding in this format is 0x and {digits} digits; a hexadecimal float needs an exponent, such as p0"
            )
        }
        (None, Err(Fault::Comma | Fault::Separators)) => {
            bail!("write a number with a decimal point and no separators")
        }
        (None, Err(fault)) => bail!(fault),
        (None, Ok(())) => with_format!(format, F => decimal::parse(&spelled, env).map(F::to_raw))
            .map_err(Fault::from)?,
    };
    Ok(Operand {
        text,
        value: format.with_bits(bits),
        flags: env.flags,
    })
}

/// An integer operand, with its text.
pub fn read_integer(text: &str) -> anyhow::Result<(&str, i32)> {
    match text.replace('−', "-").parse() {
        Ok(n) => Ok((text, n)),
        Err(_) => bail!("expected an integer that fits in 32 bits"),
    }
}

/// The bits that `text` spells out in full, if it does.
fn encoding(text: &str, format: Format) -> Option<u128> {
    let bare = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let digits = match bare.unwrap_or(text).split_once(':') {
        Some((sign_exp, sig)) if format.width() == 80 && sign_exp.len() == 4 => {
            [sign_exp, sig].concat()
        }
        _ => bare?.to_owned(),
    }
    .replace('_', "");
    let is_whole = digits.len() == format.width() as usize / 4
        && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    u128::from_str_radix(&digits, 16).ok().filter(|_| is_whole)
}
