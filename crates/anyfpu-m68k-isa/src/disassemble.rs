//! Instructions as text, in Motorola's syntax.

use core::fmt::{self, Display, Formatter, Write, from_fn};

use anyfpu_m68k::address::register_name;

use crate::{Bits, Decoded, Instruction, Op, Operand, Size};

const CONDITIONS: [&str; 16] = [
    "t", "f", "hi", "ls", "cc", "cs", "ne", "eq", "vc", "vs", "pl", "mi", "ge", "lt", "gt", "le",
];

/// MOVEC's registers from 0, and those from 0x800.
const CONTROL_REGISTERS: [[&str; 8]; 2] = [
    ["sfc", "dfc", "cacr", "tc", "itt0", "itt1", "dtt0", "dtt1"],
    ["usp", "vbr", "caar", "msp", "isp", "mmusr", "urp", "srp"],
];

impl Display for Decoded {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(instruction) => instruction.fmt(f),
            Self::Float(instruction, address) => instruction.at(*address).fmt(f),
            Self::Undefined(word) => write!(f, "dc.w {word:#06x}"),
        }
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = self.op.name();
        let stem = name.strip_suffix("cc");
        for letter in stem.unwrap_or(name).chars() {
            f.write_char(letter.to_ascii_lowercase())?;
        }
        f.write_str(stem.map_or("", |_| CONDITIONS[usize::from(self.condition)]))?;
        f.write_str(match self.size {
            None => "",
            Some(Size::Byte) if matches!(self.op, Op::Bra | Op::Bsr | Op::Bcc) => ".s",
            Some(Size::Byte) => ".b",
            Some(Size::Word) => ".w",
            Some(Size::Long) => ".l",
        })?;
        for (index, &operand) in self.operands.iter().flatten().enumerate() {
            f.write_str(match operand {
                _ if index == 0 => " ",
                Operand::Field(..) => "",
                _ => ",",
            })?;
            write_operand(operand, self.address, f)?;
        }
        Ok(())
    }
}

fn name(register: u8) -> impl Display {
    register_name(register.into())
}

fn write_operand(operand: Operand, pc: u32, f: &mut Formatter<'_>) -> fmt::Result {
    match operand {
        Operand::Register(register) => name(register).fmt(f),
        Operand::Immediate(value) => match i16::try_from(value.cast_signed()) {
            Ok(small) => write!(f, "#{small}"),
            Err(_) => write!(f, "#{value:#x}"),
        },
        Operand::Memory(address) => address.at(pc).fmt(f),
        Operand::Target(address) => write!(f, "{address:#x}"),
        Operand::List(0) => f.write_str("#0"),
        Operand::List(registers) => write_list(registers, f),
        Operand::Named(name) => f.write_str(name),
        Operand::Control(number) => {
            let names = &CONTROL_REGISTERS[usize::from(number >> 11)];
            match names.get(usize::from(number & 0x7FF)) {
                Some(name) => f.write_str(name),
                None => write!(f, "{number:#x}"),
            }
        }
        Operand::Pair(a, b) => write!(f, "{}:{}", name(a), name(b)),
        Operand::Pointers(a, b) => write!(f, "({}):({})", name(a), name(b)),
        Operand::Field(offset, width) => {
            let [offset, width] = [offset, width].map(|bits| {
                from_fn(move |f| match bits {
                    Bits::Constant(count) => count.fmt(f),
                    Bits::Register(register) => name(register).fmt(f),
                })
            });
            write!(f, "{{{offset}:{width}}}")
        }
    }
}

/// As `d2-d4/a2`.
fn write_list(registers: u16, f: &mut Formatter<'_>) -> fmt::Result {
    let mut rest = u32::from(registers);
    while rest != 0 {
        let first = rest.trailing_zeros() as u8;
        let last = first + (rest >> first).trailing_ones() as u8 - 1;
        rest &= u32::MAX << (last + 1);
        name(first).fmt(f)?;
        if last > first {
            write!(f, "-{}", name(last))?;
        }
        f.write_str(if rest == 0 { "" } else { "/" })?;
    }
    Ok(())
}
