//! The report as tables, with a column for each convention.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use anyfpu_abi::file::Plain;

use super::Abi;
use super::report::{Call, Entry, Layout, Report};

/// One convention's column: what each row is, and its cell.
type Column = Vec<(String, String)>;

pub fn tables(report: &Report, abis: &[Abi], out: &mut impl Write) -> io::Result<()> {
    let records = report
        .records
        .iter()
        .map(|entry| table(entry, abis, layout));
    let functions = report
        .functions
        .iter()
        .map(|entry| table(entry, abis, call));
    let notes = report
        .notes
        .iter()
        .map(|note| vec![format!("Note: {note}")]);
    for (index, lines) in records.chain(functions).chain(notes).enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        lines
            .iter()
            .try_for_each(|line| writeln!(out, "{}", Plain(line.trim_end())))?;
    }
    Ok(())
}

fn call(call: &Call) -> Column {
    let mut column = Vec::from_iter(
        call.arguments
            .iter()
            .map(|it| (it.declaration.clone(), it.place.clone())),
    );
    column.extend(call.variadic.then(|| ("...".into(), "next".into())));
    column.extend(call.unspecified.then(|| ("(no list)".into(), "?".into())));
    column.push((
        format!("-> {}", call.result.declaration),
        call.result.place.clone(),
    ));
    column
}

fn layout(layout: &Layout) -> Column {
    let fields = layout.fields.iter().map(|field| {
        let place = match field.bits {
            Some(_) => format!("{} bit {}", field.offset, field.bit_offset % 8),
            None => format!("{} [{}]", field.offset, field.size),
        };
        (field.declaration.clone(), place)
    });
    let totals = [("(size)", layout.size), ("(alignment)", layout.align)];
    fields
        .chain(totals.map(|(name, bytes)| (name.into(), bytes.to_string())))
        .collect()
}

fn table<T>(entry: &Entry<T>, abis: &[Abi], column: fn(&T) -> Column) -> Vec<String> {
    // Macros can give a declaration other rows under another convention. A row is known by its
    // label, and by how many before it have that label.
    let mut keys: Vec<(String, usize)> = Vec::new();
    let mut cells = Vec::new();
    for abi in abis {
        let mut counts = HashMap::<_, usize>::new();
        let own = entry
            .conventions
            .get(abi)
            .map(column)
            .unwrap_or_default()
            .into_iter()
            .map(|(label, cell)| {
                let count = counts
                    .entry(label.clone())
                    .and_modify(|count| *count += 1)
                    .or_default();
                ((label, *count), cell)
            });
        let own = Vec::from_iter(own);
        let known = HashSet::<_>::from_iter(keys.clone());
        keys.extend(
            own.iter()
                .map(|it| it.0.clone())
                .filter(|key| !known.contains(key)),
        );
        cells.push(HashMap::<_, _>::from_iter(own));
    }
    let mut rows = vec![Vec::from_iter(
        [entry.name.clone()]
            .into_iter()
            .chain(abis.iter().map(|&abi| abi.into())),
    )];
    for key in &keys {
        let own = cells
            .iter()
            .map(|column| column.get(key).cloned().unwrap_or_default());
        rows.push([format!("  {}", key.0)].into_iter().chain(own).collect());
    }
    let width = |cell: &String| cell.chars().count();
    let widths = Vec::from_iter(
        (0..=abis.len()).map(|at| rows.iter().map(|row| width(&row[at])).max().unwrap_or(0)),
    );
    let line = |row: &Vec<String>| {
        String::from_iter(
            row.iter()
                .zip(&widths)
                .map(|(cell, full)| cell.clone() + &" ".repeat(full + 2 - width(cell))),
        )
    };
    let mut lines = Vec::from_iter(rows.iter().map(line));

    let warnings = entry.clang.iter().map(|(&abi, clang)| {
        let gcc = entry.conventions.get(&abi).map(column).unwrap_or_default();
        let changed = column(clang)
            .into_iter()
            .zip(gcc)
            .filter(|(clang, gcc)| clang != gcc);
        let changes = Vec::from_iter(changed.map(|((label, cell), _)| format!("{label}: {cell}")));
        let changes = if changes.is_empty() {
            "values of other sizes".into()
        } else {
            changes.join("; ")
        };
        (
            abi,
            "Warning",
            format!("GCC and clang disagree. The table has GCC's; clang has {changes}"),
        )
    });
    let mut remarks: Vec<(Vec<String>, _, _)> = Vec::new();
    for (abi, kind, text) in warnings.chain(
        entry
            .errors
            .iter()
            .map(|(&abi, error)| (abi, "Not placed", error.clone())),
    ) {
        match remarks.iter_mut().find(|remark| remark.2 == text) {
            Some(remark) => remark.0.push(abi.into()),
            None => remarks.push((vec![abi.into()], kind, text)),
        }
    }
    lines.extend(
        remarks
            .iter()
            .map(|(abis, kind, text)| format!("  {kind} ({}): {text}", abis.join(", "))),
    );
    lines
}
