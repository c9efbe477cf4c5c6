//! Integer instructions as text, in GNU unified syntax, for messages about a crash.

use std::fmt::{self, Display, Formatter};

use super::instruction::{Indexing, Instruction, MultiplyOp, Operand, Operation, Reg, Shift};

const CONDITIONS: [&str; 15] = [
    "eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "",
];

/// Variants are named after their mnemonics.
fn name(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&name(self))
    }
}

/// Writes an operand with `sign` before its number or register.
fn signed_operand(operand: Operand, sign: &str) -> String {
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

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let cond = CONDITIONS[usize::from(self.condition)];
        match self.operation {
            Operation::Alu {
                op,
                set_flags,
                rd,
                rn,
                operand,
            } => {
                write!(
                    f,
                    "{}{}{cond} ",
                    name(op),
                    when(set_flags && op.has_result(), "s")
                )?;
                for (reg, _) in [(rd, op.has_result()), (rn, op.reads_rn())]
                    .iter()
                    .filter(|(_, used)| *used)
                {
                    write!(f, "{reg}, ")?;
                }
                f.write_str(&signed_operand(operand, ""))
            }
            Operation::Multiply {
                op,
                set_flags,
                rd,
                rn,
                rm,
                rs,
                top_of_rm,
                top_of_rs,
            } => {
                let half = |top| if top { "t" } else { "b" };
                let mnemonic = name(op)
                    .replace('x', half(top_of_rm))
                    .replace('y', half(top_of_rs));
                write!(f, "{mnemonic}{}{cond} ", when(set_flags, "s"))?;
                match op {
                    MultiplyOp::Mul | MultiplyOp::Smulwy | MultiplyOp::Smulxy => {
                        write!(f, "{rd}, {rm}, {rs}")
                    }
                    MultiplyOp::Mla | MultiplyOp::Smlawy | MultiplyOp::Smlaxy => {
                        write!(f, "{rd}, {rm}, {rs}, {rn}")
                    }
                    _ => write!(f, "{rn}, {rd}, {rm}, {rs}"),
                }
            }
            Operation::Saturate {
                subtract,
                double,
                rd,
                rm,
                rn,
            } => {
                write!(
                    f,
                    "q{}{}{cond} {rd}, {rm}, {rn}",
                    when(double, "d"),
                    if subtract { "sub" } else { "add" }
                )
            }
            Operation::CountLeadingZeros { rd, rm } => write!(f, "clz{cond} {rd}, {rm}"),
            Operation::ReadStatus { rd } => write!(f, "mrs{cond} {rd}, CPSR"),
            Operation::WriteFlags(operand) => {
                write!(f, "msr{cond} CPSR_f, {}", signed_operand(operand, ""))
            }
            Operation::Transfer {
                op,
                rd,
                rn,
                offset,
                subtract,
                indexing,
            } => {
                write!(f, "{}{cond} {rd}, [{rn}", name(op))?;
                match (
                    indexing,
                    signed_operand(offset, when(subtract, "-")).as_str(),
                ) {
                    (Indexing::Offset, "#0") => f.write_str("]"),
                    (Indexing::Offset, offset) => write!(f, ", {offset}]"),
                    (Indexing::Before, offset) => write!(f, ", {offset}]!"),
                    (Indexing::After, offset) => write!(f, "], {offset}"),
                }
            }
            Operation::TransferMany {
                load,
                rn,
                list,
                before,
                up,
                write_back,
            } => {
                let mnemonic = if load { "ldm" } else { "stm" };
                let order = [["da", "db"], ["ia", "ib"]][usize::from(up)][usize::from(before)];
                let registers: Vec<_> = (0..16)
                    .filter(|n| list >> n & 1 != 0)
                    .map(|n| name(Reg::new(n)))
                    .collect();
                write!(
                    f,
                    "{mnemonic}{order}{cond} {rn}{}, {{{}}}",
                    when(write_back, "!"),
                    registers.join(", ")
                )
            }
            Operation::Swap { byte, rd, rm, rn } => {
                write!(f, "swp{}{cond} {rd}, {rm}, [{rn}]", when(byte, "b"))
            }
            Operation::Branch { link, target } => {
                write!(
                    f,
                    "b{}{}{cond} {:#x}",
                    when(link, "l"),
                    when(target & 1 != 0, "x"),
                    target & !1
                )
            }
            Operation::BranchExchange { link, rm } => write!(f, "b{}x{cond} {rm}", when(link, "l")),
            Operation::SystemCall(number) => write!(f, "svc{cond} {number:#x}"),
            Operation::Breakpoint => {
                write!(f, "bkpt {:#x}", self.word >> 4 & 0xfff0 | self.word & 0xf)
            }
            Operation::NoEffect | Operation::Coprocessor(_) | Operation::Undefined => {
                write!(f, ".inst {:#010x}", self.word)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::arm::decode::decode;

    /// Each word is what GNU as 2.40 makes of the text.
    #[test]
    fn instructions_read_as_the_assembler_took_them() {
        for (word, text) in [
            (0x0091_0022, "addseq r0, r1, r2, lsr #32"),
            (0xe3a0_34ff, "mov r3, #0xff000000"),
            (0xe154_0675, "cmp r4, r5, ror r6"),
            (0xe1e0_0061, "mvn r0, r1, rrx"),
            (0xe020_3291, "mla r0, r1, r2, r3"),
            (0xe0f1_0392, "smlals r0, r1, r2, r3"),
            (0xe100_32a1, "smlatb r0, r1, r2, r3"),
            (0xe120_02e1, "smulwt r0, r1, r2"),
            (0xe162_0051, "qdsub r0, r1, r2"),
            (0xe16f_0f11, "clz r0, r1"),
            (0xe10f_0000, "mrs r0, CPSR"),
            (0xe128_f001, "msr CPSR_f, r1"),
            (0xe591_0000, "ldr r0, [r1]"),
            (0xe56b_0004, "strb r0, [fp, #-4]!"),
            (0xe011_00f2, "ldrsh r0, [r1], -r2"),
            (0xe1cd_21f0, "strd r2, [sp, #16]"),
            (0xe92d_4810, "stmdb sp!, {r4, fp, lr}"),
            (0xe142_0091, "swpb r0, r1, [r2]"),
            (0x112f_ff33, "blxne r3"),
            (0xef90_0001, "svc 0x900001"),
            (0xe121_2374, "bkpt 0x1234"),
        ] {
            assert_eq!(decode(word, 0).to_string(), text);
        }
    }
}
