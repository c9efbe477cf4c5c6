//! The spellings that both instruction sets share.

use core::fmt::{self, Display, Formatter};

use anyfpu_core::{F32, F64, Float};

/// By condition code, as GNU binutils writes them.
pub const CONDITIONS: [&str; 16] = [
    "eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "", "nv",
];
/// By number, likewise.
pub const ARM_REGISTERS: [&str; 16] = [
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "sl", "fp", "ip", "sp", "lr", "pc",
];

/// Writes a single with the fewest digits that identify it, or a NaN with its bits.
pub fn single(x: F32, f: &mut Formatter<'_>) -> fmt::Result {
    match x.is_nan() {
        true => write!(f, "NaN ({:08x})", x.to_bits()),
        false => write!(f, "{:?}", f32::from(x)),
    }
}

/// The same for a double.
pub fn double(x: F64, f: &mut Formatter<'_>) -> fmt::Result {
    match x.is_nan() {
        true => write!(f, "NaN ({:016x})", x.to_bits()),
        false => write!(f, "{:?}", f64::from(x)),
    }
}

/// The relation that a comparison's N, Z, C and V stand for, in bits 31 to 28.
pub fn relation(nzcv: u32) -> &'static str {
    let by_bit = [
        (28, "unordered"),
        (31, "less"),
        (30, "equal"),
        (29, "greater"),
    ];
    let relation = by_bit.into_iter().find(|(bit, _)| nzcv >> bit & 1 != 0);
    relation.map_or("no flags", |(_, name)| name)
}

/// Writes what an instruction did, as `1.0, 3.0 -> 0.33333334 [inexact]`.
pub fn report<D: Display>(
    operands: impl IntoIterator<Item = D>,
    results: impl IntoIterator<Item = D>,
    address: Option<u32>,
    raised: Option<impl Display>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let mut separator = "";
    for operand in operands {
        write!(f, "{separator}{operand}")?;
        separator = ", ";
    }
    let mut separator = if separator.is_empty() { "-> " } else { " -> " };
    for result in results {
        write!(f, "{separator}{result}")?;
        separator = ", ";
    }
    if let Some(address) = address {
        write!(f, " at {address:#010x}")?;
    }
    raised.map_or(Ok(()), |raised| write!(f, " [{raised}]"))
}
