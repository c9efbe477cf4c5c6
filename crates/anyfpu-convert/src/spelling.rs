//! Numbers as people and other programs write them.

use crate::Fault;

/// The mark before the fraction. Naming it also allows thousands separators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

/// White space, and what cannot be seen: zero-width spaces, direction marks, a byte-order mark left
/// by joining files, and DOS's end-of-file mark.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{FEFF}' | '\u{1A}')
}

/// Whether `text` is a hexadecimal number with no point or exponent, which may be meant as bits.
#[inline]
pub fn is_bare_hex(text: &[u8]) -> bool {
    match text {
        [b'0', b'x' | b'X', digits @ ..] | [b'+' | b'-', b'0', b'x' | b'X', digits @ ..] => {
            digits.iter().all(u8::is_ascii_hexdigit)
        }
        _ => false,
    }
}

/// Rewrites `text` into `out` for [`anyfpu::decimal::parse`], which still judges whether it is a number.
///
/// # Errors
/// If it can be read in more than one way.
pub fn standard_spelling(
    text: &str,
    mark: Option<DecimalMark>,
    out: &mut String,
) -> Result<(), Fault> {
    out.clear();
    let text = unquote(text.trim_matches(is_blank)).trim_matches(is_blank);
    let body = text
        .strip_prefix(|c| c == '+' || is_minus(c))
        .unwrap_or(text);
    if text.starts_with(is_minus) {
        out.push('-');
    }
    if body.starts_with(|c| c == '+' || is_minus(c)) {
        return Err(Fault::NotANumber);
    }
    match body.as_bytes() {
        _ if body == "∞" => out.push_str("inf"),
        // Microsoft's C libraries.
        b"1.#INF" => out.push_str("inf"),
        b"1.#IND" | b"1.#QNAN" | b"nan(ind)" => out.push_str("nan"),
        b"1.#SNAN" | b"nan(snan)" => out.push_str("snan"),
        hex if is_bare_hex(hex) => return Err(Fault::BareHex),
        [b'0', b'x' | b'X', ..] | [b'a'..=b'z' | b'A'..=b'Z', ..] => {
            out.extend(body.chars().map(|c| if is_minus(c) { '-' } else { c }));
        }
        _ => return decimal(body, mark, out),
    }
    Ok(())
}

fn unquote(text: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

/// The hyphen, the minus sign, and the dashes that word processors put in their place.
fn is_minus(c: char) -> bool {
    matches!(c, '-' | '\u{2212}' | '\u{2010}'..='\u{2013}' | '\u{FF0D}')
}

fn decimal(body: &str, mark: Option<DecimalMark>, out: &mut String) -> Result<(), Fault> {
    let point = if mark == Some(DecimalMark::Comma) {
        ','
    } else {
        '.'
    };
    let is_separator =
        |c| c != point && (matches!(c, ',' | '.' | '\'' | '’') || is_blank(c) && c != '\t');
    if mark.is_none() && body.contains(',') {
        return Err(Fault::Comma);
    }
    let end = body
        .find(|c: char| !c.is_ascii_digit() && !is_separator(c))
        .unwrap_or(body.len());
    let (whole, rest) = body.split_at(end);
    if whole.contains(is_separator) && mark.is_some() {
        for (index, group) in whole.split(is_separator).enumerate() {
            let is_first = index == 0 && !group.starts_with('0') && (1..=3).contains(&group.len());
            if !is_first && (index == 0 || group.len() != 3) {
                return Err(Fault::Grouping);
            }
            out.push_str(group);
        }
    } else if whole.contains(is_separator) {
        return Err(several_or_none(body));
    } else {
        out.push_str(whole);
    }
    let mut chars = rest.chars();
    let mut previous = '0';
    while let Some(c) = chars.next() {
        match c {
            '0'..='9' => out.push(c),
            _ if c == point => out.push('.'),
            // Fortran has a letter for each precision, and drops it before an exponent of three digits.
            'e' | 'E' | 'd' | 'D' | 'q' | 'Q' => out.push('e'),
            _ if c == '+' || is_minus(c) => {
                if previous.is_ascii_digit() && rest.starts_with(point) && chars.as_str().len() == 3
                {
                    out.push('e');
                }
                out.push(if c == '+' { c } else { '-' });
            }
            ',' | '.' => return Err(Fault::Grouping),
            _ => return Err(several_or_none(body)),
        }
        previous = c;
    }
    Ok(())
}

/// Why `body`, which has something other than digits in it, is refused.
fn several_or_none(body: &str) -> Fault {
    let mut parts = body
        .split(|c| is_blank(c) || matches!(c, ';' | '|' | '\'' | '’'))
        .filter(|part| !part.is_empty());
    match parts.nth(1) {
        Some(part)
            if part.starts_with(|c: char| {
                c.is_ascii_digit() || is_minus(c) || matches!(c, '+' | '.')
            }) =>
        {
            Fault::Separators
        }
        _ => Fault::NotANumber,
    }
}
