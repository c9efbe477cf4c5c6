//! Operands as text.

use std::fmt::{self, Display, Formatter};

use crate::operation::*;

pub const CONDITIONS: [&str; 15] = [
    "eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al",
];

/// Variants are named after their mnemonics.
pub fn name(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

pub fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

pub fn register_list(list: u16) -> String {
    let listed = Reg::ALL.iter().filter(|&&reg| list >> reg as u32 & 1 != 0);
    format!(
        "{{{}}}",
        listed.map(Reg::to_string).collect::<Vec<_>>().join(", ")
    )
}

/// An operand with `sign` before its number or register.
fn signed(operand: Operand, sign: &str) -> String {
    match operand {
        Operand::Immediate {
            value: value @ 0..4096,
            ..
        } => format!("#{sign}{value}"),
        Operand::Immediate { value, .. } => format!("#{sign}{value:#x}"),
        Operand::Shifted { rm, amount: 0, .. } => format!("{sign}{rm}"),
        Operand::Shifted {
            rm,
            shift: Shift::Rrx,
            ..
        } => format!("{sign}{rm}, rrx"),
        Operand::Shifted { rm, shift, amount } => format!("{sign}{rm}, {} #{amount}", name(shift)),
        Operand::ShiftedByRegister { rm, shift, rs } => format!("{sign}{rm}, {} {rs}", name(shift)),
    }
}

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::R10 => f.write_str("sl"),
            _ => f.write_str(&name(self)),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&signed(*self, ""))
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (rn, offset) = (self.rn, signed(self.offset, when(self.subtract, "-")));
        match self.indexing {
            Indexing::Offset if offset == "#0" => write!(f, "[{rn}]"),
            Indexing::Offset => write!(f, "[{rn}, {offset}]"),
            Indexing::Before => write!(f, "[{rn}, {offset}]!"),
            Indexing::After => write!(f, "[{rn}], {offset}"),
        }
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.rn, when(self.write_back, "!"))
    }
}

impl Display for StatusRegister {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Current => "CPSR",
            Self::Saved => "SPSR",
            Self::Special(1) => "IAPSR",
            Self::Special(2) => "EAPSR",
            Self::Special(3) => "PSR",
            Self::Special(5) => "IPSR",
            Self::Special(6) => "EPSR",
            Self::Special(7) => "IEPSR",
            Self::Special(8) => "MSP",
            Self::Special(9) => "PSP",
            Self::Special(10) => "MSPLIM",
            Self::Special(11) => "PSPLIM",
            Self::Special(16) => "PRIMASK",
            Self::Special(17) => "BASEPRI",
            Self::Special(18) => "BASEPRI_MAX",
            Self::Special(19) => "FAULTMASK",
            Self::Special(20) => "CONTROL",
            Self::Special(number) => return write!(f, "{number}"),
        })
    }
}
