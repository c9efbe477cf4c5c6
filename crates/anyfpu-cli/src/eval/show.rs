//! The report as text.

use std::fmt::Write;

use clap::builder::styling::{AnsiColor, Style};

use super::report::{Datum, Fields, Report, Row};

const DIFFERENT: Style = AnsiColor::Red.on_default().bold();
/// The most digits of an exact value that are shown. The JSON report has them all.
const EXACT_DIGITS: usize = 120;

pub fn text(report: &Report, side_by_side: bool) -> String {
    match &report.fpus[..] {
        [row] if !side_by_side => one(row, report.operation.is_some()),
        _ => all(report),
    }
}

fn one(row: &Row, shows_operands: bool) -> String {
    let mut lines = Vec::new();
    if shows_operands {
        lines.push(("fpu", row.fpu.to_owned()));
        lines.extend(row.operands.iter().map(|input| {
            let (datum, rounded) = (&input.datum, if input.rounded { ", rounded" } else { "" });
            (
                "operand",
                format!(
                    "{} ({}{rounded})",
                    datum.value,
                    datum.bits.as_deref().unwrap_or_default()
                ),
            )
        }));
    }
    let labels: &[_] = if row.cosine.is_some() {
        &["sine", "cosine"]
    } else {
        &["value"]
    };
    for (result, &label) in row.results().zip(labels) {
        lines.push((label, result.value.clone()));
        if let Some(float) = &result.float {
            if float.exact != result.value {
                lines.push(("exact", abridged(&float.exact)));
            }
            if float.exponent.is_some() {
                lines.push(("hex", float.hex.clone()));
            }
            lines.push(("fields", fields(float)));
        }
        lines.extend(result.bits.clone().map(|bits| ("bits", bits)));
    }
    lines.push(("flags", flags(row)));
    lines.extend(row.causes.iter().map(|&cause| ("cause", cause.into())));
    lines.extend(row.notes.iter().map(|&note| ("note", note.into())));
    lines
        .iter()
        .map(|(label, text)| format!("{label:9}{text}\n"))
        .collect()
}

fn abridged(exact: &str) -> String {
    let end = exact.find('e').unwrap_or(exact.len());
    match end > EXACT_DIGITS {
        true => format!("{}...{}", &exact[..EXACT_DIGITS / 2], &exact[end..]),
        false => exact.into(),
    }
}

fn fields(float: &Fields) -> String {
    let Fields {
        class,
        sign,
        biased_exponent,
        fraction,
        ..
    } = float;
    let power = float
        .exponent
        .map_or(String::new(), |exponent| format!(" (2^{exponent})"));
    let integer_bit = float
        .integer_bit
        .map_or(String::new(), |bit| format!("integer bit {bit}, "));
    format!(
        "{class}: sign {sign}, exponent {biased_exponent:#x}{power}, {integer_bit}fraction {fraction}"
    )
}

fn flags(row: &Row) -> String {
    if row.flags.is_empty() {
        "none".into()
    } else {
        row.flags.join(" ")
    }
}

fn all(report: &Report) -> String {
    const COLUMNS: [&str; 4] = ["fpu", "value", "bits", "flags"];
    let cells = |row: &Row| {
        let joined =
            |cell: fn(&Datum) -> &str| row.results().map(cell).collect::<Vec<_>>().join(", ");
        let cells = match &row.result {
            Some(_) => [
                row.fpu,
                &joined(|datum| &datum.value),
                &joined(|datum| datum.bits.as_deref().unwrap_or("-")),
                &flags(row),
            ]
            .map(String::from),
            None => [row.fpu, "-", "-", "-"].map(String::from),
        };
        (cells, row.differs.clone(), row.notes.join("; "))
    };
    let heading = (COLUMNS.map(String::from), Vec::new(), String::new());
    let table: Vec<_> = [heading]
        .into_iter()
        .chain(report.fpus.iter().map(cells))
        .collect();
    let mut text = String::new();
    for (cells, differs, notes) in &table {
        let mut line = String::new();
        for (column, cell) in cells.iter().enumerate() {
            let width = table
                .iter()
                .map(|(cells, ..)| cells[column].len())
                .max()
                .unwrap_or_default();
            let padding = " ".repeat(width - cell.len());
            let _ = match differs.contains(&COLUMNS[column]) {
                true => write!(line, "{DIFFERENT}{cell} *{DIFFERENT:#}{padding}  "),
                false => write!(line, "{cell}{padding}    "),
            };
        }
        let _ = writeln!(text, "{}", (line + notes).trim_end());
    }
    text += if report.agree {
        "No FPU differs.\n"
    } else {
        "* differs from the most common answer.\n"
    };
    match report.elems881.as_deref() {
        None => text,
        Some([]) => text + "Elems881 changes nothing here: sane and the 68881 agree.\n",
        Some(aspects) => format!(
            "{text}Elems881 gives the 68881's answer in place of sane's, and so changes: {}.\n",
            aspects.join(", ")
        ),
    }
}
