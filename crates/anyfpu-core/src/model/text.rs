//! The spellings of traces.

use core::fmt::{self, Display, Formatter};

use crate::{F32, F64, Float};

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
