//! One instruction, or one datum.

use anyfpu_arm_isa::{self as arm, IfThen, Operation};
use anyfpu_m68k::address::Mode;
use anyfpu_m68k_isa::{self as m68k, Op, Operand};
use object::{Endian, Endianness};

use crate::State;

/// This many zero bytes of data, or more, make one line.
const ZERO_RUN: usize = 16;

pub struct Decoded {
    pub length: usize,
    /// The bytes in each group of digits. Zero shows none.
    pub unit: usize,
    pub text: String,
    pub target: Option<u32>,
}

/// The number in up to four bytes.
pub fn number(bytes: &[u8], order: Endianness) -> u32 {
    let join = |number, &byte| number << 8 | u32::from(byte);
    if order.is_big_endian() {
        bytes.iter().fold(0, join)
    } else {
        bytes.iter().rev().fold(0, join)
    }
}

/// The instruction that `bytes` start with, unless they are too few or out of line.
pub fn instruction(
    state: State,
    bytes: &[u8],
    address: u32,
    order: Endianness,
    if_then: &mut IfThen,
) -> Option<Decoded> {
    let unit = if matches!(state, State::Arm | State::M88k) {
        4
    } else {
        2
    };
    let first = number(
        bytes
            .get(..unit)
            .filter(|_| address.is_multiple_of(unit as u32))?,
        order,
    );
    let (length, text, target) = match state {
        State::Arm | State::Thumb => {
            let instruction = match state {
                State::Arm => arm::Instruction::arm(first, address),
                _ => {
                    let second =
                        bytes.get(2..arm::Encoding::of_thumb(first as u16).size() as usize)?;
                    arm::Instruction::thumb(
                        [first as u16, number(second, order) as u16],
                        address,
                        *if_then,
                    )
                }
            };
            *if_then = instruction.next_if_then();
            let target = match instruction.operation {
                Operation::Branch { target, .. } | Operation::CompareBranch { target, .. } => {
                    Some(target & !1)
                }
                _ => None,
            };
            (instruction.encoding.size(), instruction.to_string(), target)
        }
        State::M68k => {
            let decoded = m68k::Decoded::from_bytes(bytes, address)?;
            let target = match decoded {
                m68k::Decoded::Integer(instruction) => {
                    instruction
                        .operands
                        .iter()
                        .find_map(|operand| match operand {
                            Some(Operand::Target(target)) => Some(*target),
                            Some(Operand::Memory(memory))
                                if memory.mode == Mode::AbsoluteLong
                                    && matches!(instruction.op, Op::Jmp | Op::Jsr) =>
                            {
                                Some(memory.displacement())
                            }
                            _ => None,
                        })
                }
                m68k::Decoded::Float(instruction, address) => instruction.target(address),
                m68k::Decoded::Undefined(_) => None,
            };
            (decoded.length(), decoded.to_string(), target)
        }
        State::M88k => {
            let instruction = anyfpu_m88k::Instruction::decode(first)?;
            (
                4,
                instruction.at(address).to_string(),
                instruction.target(address),
            )
        }
        State::Data => return None,
    };
    Some(Decoded {
        length: length as usize,
        unit,
        text,
        target,
    })
}

/// The longest aligned datum that `bytes` start with.
pub fn datum(bytes: &[u8], address: u32, order: Endianness) -> Decoded {
    let zeros = bytes.iter().take_while(|&&byte| byte == 0).count() & !3;
    if zeros >= ZERO_RUN {
        return Decoded {
            length: zeros,
            unit: 0,
            text: format!(".zero {zeros}"),
            target: None,
        };
    }
    let fits = |&(size, _): &(usize, _)| size <= bytes.len() && address.is_multiple_of(size as u32);
    let (size, directive) = [(4, ".word"), (2, ".short")]
        .into_iter()
        .find(fits)
        .unwrap_or((1, ".byte"));
    let text = format!(
        "{directive} {:#01$x}",
        number(&bytes[..size], order),
        2 + 2 * size
    );
    Decoded {
        length: size,
        unit: size,
        text,
        target: None,
    }
}
