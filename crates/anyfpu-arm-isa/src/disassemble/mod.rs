//! Instructions as text, in GNU unified syntax.

mod coprocessor;
mod operands;

use std::fmt::{self, Display, Formatter};

use operands::{CONDITIONS, name, register_list, when};

use crate::instruction::Spelling;
use crate::operation::*;
use crate::{ALWAYS, Encoding, IfThen, Instruction};

/// A mnemonic without its condition, and the operands.
type Text = (String, String);

macro_rules! text {
    ($mnemonic:expr) => { ($mnemonic.to_string(), String::new()) };
    ($mnemonic:expr, $($operands:tt)*) => { ($mnemonic.to_string(), format!($($operands)*)) };
}
use text;

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(float) = self.fpa(Default::default()) {
            return float.fmt(f);
        } else if let Ok(float) = self.vfp() {
            return float.fmt(f);
        }
        let Some((mnemonic, operands)) = self.text() else {
            let comment = self
                .neon_mnemonic()
                .map(|name| format!(" @ NEON {name}"))
                .unwrap_or_default();
            return match self.encoding {
                Encoding::Arm => write!(f, ".inst {:#010x}{comment}", self.bits),
                Encoding::Narrow => write!(f, ".inst.n {:#06x}", self.bits),
                Encoding::Wide => write!(f, ".inst.w {:#010x}{comment}", self.bits),
            };
        };
        let condition = when(
            self.condition != ALWAYS,
            CONDITIONS[usize::from(self.condition)],
        );
        let width = match (self.encoding, self.operation) {
            (Encoding::Wide, _) if has_narrow_form(&mnemonic) => ".w",
            (Encoding::Narrow, Operation::Branch { .. }) => ".n",
            _ => "",
        };
        write!(
            f,
            "{mnemonic}{condition}{width}{}{operands}",
            when(!operands.is_empty(), " ")
        )
    }
}

/// Whether 16-bit Thumb has this mnemonic, so that the wide form needs a `.w`.
fn has_narrow_form(mnemonic: &str) -> bool {
    const NARROW: &str = "adc add and asr b bic cmn cmp cpsid cpsie eor ldm ldr ldrb ldrh ldrsb ldrsh lsl lsr mov mul mvn \
        nop orr pop push rev rev16 revsh ror sbc sev sevl stm str strb strh sub sxtb sxth tst udf uxtb uxth wfe wfi yield";
    NARROW
        .split(' ')
        .any(|narrow| matches!(mnemonic.strip_prefix(narrow), Some("" | "s")))
}

fn sign(signed: bool) -> &'static str {
    if signed { "s" } else { "u" }
}

impl Instruction {
    fn text(&self) -> Option<Text> {
        Some(match self.operation {
            Operation::Alu {
                op,
                set_flags,
                rd,
                rn,
                operand,
            } => self.alu(op, set_flags, rd, rn, operand),
            Operation::MoveTop { rd, value } => {
                text!("movt", "{rd}, {}", Operand::immediate(value.into()))
            }
            Operation::Multiply {
                op,
                set_flags,
                rd,
                ra,
                rn,
                rm,
                x,
                y,
            } => {
                let mnemonic = multiply_mnemonic(op, x, y) + when(set_flags, "s");
                if self.spelling == Spelling::Short {
                    text!(mnemonic, "{rd}, {rn}")
                } else if op.is_long() {
                    text!(mnemonic, "{ra}, {rd}, {rn}, {rm}")
                } else if op.uses_ra() {
                    text!(mnemonic, "{rd}, {rn}, {rm}, {ra}")
                } else {
                    text!(mnemonic, "{rd}, {rn}, {rm}")
                }
            }
            Operation::Unary { op, rd, rm } => text!(name(op), "{rd}, {rm}"),
            Operation::Binary { op, rd, rn, rm } if name(op).starts_with('q') => {
                text!(name(op), "{rd}, {rm}, {rn}")
            }
            Operation::Binary { op, rd, rn, rm } => text!(name(op), "{rd}, {rn}, {rm}"),
            Operation::Parallel {
                op,
                result,
                signed,
                rd,
                rn,
                rm,
            } => {
                let prefix =
                    [["u", "uq", "uh"], ["s", "q", "sh"]][usize::from(signed)][result as usize];
                text!(prefix.to_owned() + &name(op), "{rd}, {rn}, {rm}")
            }
            Operation::Extend {
                op,
                signed,
                rd,
                rn,
                rm,
                rotation,
            } => {
                let mnemonic = format!("{}xt{}{}", sign(signed), when(rn.is_some(), "a"), name(op));
                let addend = rn.map_or(String::new(), |rn| format!("{rn}, "));
                text!(
                    mnemonic,
                    "{rd}, {addend}{}",
                    Operand::Shifted {
                        rm,
                        shift: Shift::Ror,
                        amount: rotation
                    }
                )
            }
            Operation::Saturate {
                signed,
                halves,
                rd,
                width,
                operand,
            } => {
                text!(
                    format!("{}sat{}", sign(signed), when(halves, "16")),
                    "{rd}, #{width}, {operand}"
                )
            }
            Operation::Pack { rd, rn, operand } => {
                let is_left = matches!(
                    operand,
                    Operand::Shifted {
                        shift: Shift::Lsl,
                        ..
                    }
                );
                text!(
                    if is_left { "pkhbt" } else { "pkhtb" },
                    "{rd}, {rn}, {operand}"
                )
            }
            Operation::BitField {
                op: BitFieldOp::Bfc,
                rd,
                lowest,
                width,
                ..
            } => text!("bfc", "{rd}, #{lowest}, #{width}"),
            Operation::BitField {
                op,
                rd,
                rn,
                lowest,
                width,
            } => text!(name(op), "{rd}, {rn}, #{lowest}, #{width}"),
            Operation::ReadStatus { rd, register } => text!("mrs", "{rd}, {register}"),
            Operation::WriteStatus {
                register: register @ StatusRegister::Special(_),
                operand,
                ..
            } => text!("msr", "{register}, {operand}"),
            Operation::WriteStatus {
                register,
                fields,
                operand,
            } => text!("msr", "{register}_{}, {operand}", letters("fsxc", fields)),
            Operation::ChangeState { masks: 0, mode, .. } => text!("cps", "#{}", mode?),
            Operation::ChangeState {
                disable,
                masks,
                mode,
            } => {
                let mode = mode.map_or(String::new(), |mode| format!(", #{mode}"));
                text!(
                    if disable { "cpsid" } else { "cpsie" },
                    "{}{mode}",
                    letters("aif", masks)
                )
            }
            Operation::SetEndian { big } => text!("setend", "{}", if big { "be" } else { "le" }),
            Operation::Transfer {
                op,
                rt,
                rt2,
                address,
                unprivileged,
            } => self.transfer(op, [rt, rt2], address, unprivileged),
            Operation::Synchronised {
                op,
                exclusive,
                ordered,
                rd,
                rt,
                rt2,
                rn,
                offset,
            } => {
                let stem = [["str", "stl"], ["ldr", "lda"]][usize::from(op.is_load())]
                    [usize::from(ordered)];
                let mnemonic = format!("{stem}{}{}", when(exclusive, "ex"), &name(op)[3..]);
                let (status, second) = (format!("{rd}, "), format!("{rt2}, "));
                let address = Address {
                    rn,
                    offset: Operand::immediate(offset.into()),
                    subtract: false,
                    indexing: Indexing::Offset,
                };
                text!(
                    mnemonic,
                    "{}{rt}, {}{address}",
                    when(exclusive && !op.is_load(), &status),
                    when(op.size() == 8, &second)
                )
            }
            Operation::ClearExclusive => text!("clrex"),
            Operation::TransferMany {
                load,
                block,
                list,
                banked,
            } => self.transfer_many(load, block, list, banked),
            Operation::Swap { byte, rt, rm, rn } => {
                text!(if byte { "swpb" } else { "swp" }, "{rt}, {rm}, [{rn}]")
            }
            Operation::Branch { link, target } => {
                let exchanges = (target ^ self.address) & 1 != 0;
                text!(
                    format!("b{}{}", when(link, "l"), when(exchanges, "x")),
                    "{:#x}",
                    target & !1
                )
            }
            Operation::BranchExchange { link, rm } => {
                text!(self.suffixed(if link { "blx" } else { "bx" }), "{rm}")
            }
            Operation::CompareBranch {
                nonzero,
                rn,
                target,
            } => text!(
                if nonzero { "cbnz" } else { "cbz" },
                "{rn}, {:#x}",
                target & !1
            ),
            Operation::TableBranch {
                halfwords: false,
                rn,
                rm,
            } => text!("tbb", "[{rn}, {rm}]"),
            Operation::TableBranch { rn, rm, .. } => text!("tbh", "[{rn}, {rm}, lsl #1]"),
            Operation::IfThen(state) => if_then(state),
            Operation::SystemCall(number) => text!("svc", "{number:#x}"),
            Operation::Breakpoint(number) => text!("bkpt", "{number:#x}"),
            Operation::Trap(number) if self.spelling == Spelling::Halt => {
                text!("hlt", "{number:#06x}")
            }
            Operation::Trap(number) => text!("udf", "#{number}"),
            Operation::Hint(number @ 0..6) => {
                text!(["nop", "yield", "wfe", "wfi", "sev", "sevl"][usize::from(number)])
            }
            Operation::Hint(16) if self.condition == ALWAYS => text!("esb"),
            Operation::Hint(20) if self.condition == ALWAYS => text!("csdb"),
            Operation::Hint(number @ 240..) => text!("dbg", "#{}", number - 240),
            Operation::Hint(number) => text!("nop", "{{{number}}}"),
            Operation::Preload { op, address } => text!(name(op), "{address}"),
            Operation::Barrier {
                op,
                option: Some(option),
            } => barrier(op, option),
            Operation::Barrier { .. }
            | Operation::ThreadRegister { .. }
            | Operation::Coprocessor(_) => coprocessor::text(self.coprocessor_word())?,
            Operation::Privileged(operation) => privileged(operation),
            Operation::Neon | Operation::Undefined => return None,
        })
    }

    fn suffixed(&self, mnemonic: &str) -> String {
        match self.spelling {
            Spelling::Suffix(letter) => format!("{mnemonic}{letter}"),
            _ => mnemonic.to_owned(),
        }
    }

    /// An ARM immediate shows its rotation if an assembler would choose another.
    fn second_operand(&self, operand: Operand) -> String {
        let (byte, rotation) = (self.bits & 0xff, self.bits >> 7 & 30);
        match operand {
            Operand::Immediate {
                value,
                rotated: true,
            } if !self.is_thumb()
                && (0..rotation)
                    .step_by(2)
                    .any(|less| value.rotate_left(less) < 256) =>
            {
                format!("#{byte}, {rotation}")
            }
            _ => operand.to_string(),
        }
    }

    fn alu(&self, op: AluOp, set_flags: bool, rd: Reg, rn: Reg, operand: Operand) -> Text {
        let mnemonic = |stem: &str| self.suffixed(stem) + when(set_flags && op.has_result(), "s");
        let is_short = self.spelling == Spelling::Short;
        let second = self.second_operand(operand);
        match (op, operand) {
            // What assemblers have used for NOP on every CPU.
            (AluOp::Mov, _) if self.bits == if self.is_thumb() { 0x46c0 } else { 0xe1a0_0000 } => {
                text!("nop")
            }
            (
                AluOp::Mov,
                Operand::Shifted {
                    rm,
                    shift: Shift::Rrx,
                    ..
                },
            ) => text!(mnemonic("rrx"), "{rd}, {rm}"),
            (
                AluOp::Mov,
                Operand::Shifted {
                    rm,
                    shift,
                    amount: amount @ 1..,
                },
            ) => text!(mnemonic(&name(shift)), "{rd}, {rm}, #{amount}"),
            (AluOp::Mov, Operand::ShiftedByRegister { shift, rs, .. }) if is_short => {
                text!(mnemonic(&name(shift)), "{rd}, {rs}")
            }
            (AluOp::Mov, Operand::ShiftedByRegister { rm, shift, rs }) => {
                text!(mnemonic(&name(shift)), "{rd}, {rm}, {rs}")
            }
            (AluOp::Rsb, _) if is_short => text!(mnemonic("neg"), "{rd}, {rn}"),
            _ if !op.has_result() => text!(name(op), "{rn}, {second}"),
            _ if is_short || !op.reads_rn() => text!(mnemonic(&name(op)), "{rd}, {second}"),
            _ => text!(mnemonic(&name(op)), "{rd}, {rn}, {second}"),
        }
    }

    fn transfer(
        &self,
        op: TransferOp,
        [rt, rt2]: [Reg; 2],
        address: Address,
        unprivileged: bool,
    ) -> Text {
        let mnemonic = name(op) + when(unprivileged, "t");
        match (self.encoding, self.bits & 0x0fff_0fff) {
            (Encoding::Arm, 0x052d_0004) => text!("push", "{{{rt}}}"),
            (Encoding::Arm, 0x049d_0004) => text!("pop", "{{{rt}}}"),
            (Encoding::Wide, _) if op.size() == 8 => text!(mnemonic, "{rt}, {rt2}, {address}"),
            _ => text!(mnemonic, "{rt}, {address}"),
        }
    }

    fn transfer_many(&self, load: bool, block: Block, list: u16, banked: bool) -> Text {
        let registers = register_list(list);
        let is_stack = block
            == Block {
                rn: Reg::Sp,
                before: !load,
                up: load,
                write_back: true,
            };
        // Assemblers make a push or pop of one register a single transfer, except in 16 bits.
        if is_stack && !banked && (list.count_ones() > 1 || self.encoding == Encoding::Narrow) {
            return text!(if load { "pop" } else { "push" }, "{registers}");
        }
        let mnemonic = if load { "ldm" } else { "stm" }.to_owned() + order(block);
        text!(mnemonic, "{block}, {registers}{}", when(banked, "^"))
    }
}

fn order(block: Block) -> &'static str {
    [["da", "db"], ["", "ib"]][usize::from(block.up)][usize::from(block.before)]
}

/// The letters whose bits are set, the first being the highest.
fn letters(all: &str, bits: u8) -> String {
    let is_set = |&(index, _): &(usize, char)| bits >> (all.len() - 1 - index) & 1 != 0;
    all.char_indices()
        .filter(is_set)
        .map(|(_, letter)| letter)
        .collect()
}

fn multiply_mnemonic(op: MultiplyOp, x: bool, y: bool) -> String {
    let (stem, half) = (name(op), |top| if top { "t" } else { "b" });
    if stem.ends_with('y') {
        return stem.replace('x', half(x)).replace('y', half(y));
    }
    let suffix = if stem.starts_with("smm") { "r" } else { "x" };
    stem + when(y, suffix)
}

fn if_then(first: IfThen) -> Text {
    let block = std::iter::successors(Some(first), |state| {
        Some(state.advance()).filter(|next| next.is_active())
    });
    let pattern: String = block
        .map(|state| {
            if state.condition() == first.condition() {
                't'
            } else {
                'e'
            }
        })
        .collect();
    text!(
        format!("i{pattern}"),
        "{}",
        CONDITIONS[usize::from(first.condition())]
    )
}

fn barrier(op: BarrierOp, option: u8) -> Text {
    let (domain, accesses) = (usize::from(option >> 2), usize::from(option & 3));
    match (op, option) {
        (_, 15) => text!(name(op), "sy"),
        (BarrierOp::Dsb, 0) => text!("ssbb"),
        (BarrierOp::Dsb, 4) => text!("pssbb"),
        _ if op == BarrierOp::Isb || accesses == 0 => text!(name(op), "#{option}"),
        _ => text!(
            name(op),
            "{}{}",
            ["osh", "nsh", "ish", ""][domain],
            ["", "ld", "st", ""][accesses]
        ),
    }
}

fn privileged(operation: Privileged) -> Text {
    match operation {
        Privileged::Srs { block, mode } => {
            text!(format!("srs{}", order(block)), "{block}, #{mode}")
        }
        Privileged::Rfe(block) => text!(format!("rfe{}", order(block)), "{block}"),
        Privileged::Smc(number) => text!("smc", "#{number}"),
        Privileged::Hvc(number) => text!("hvc", "#{number}"),
        Privileged::Eret => text!("eret"),
    }
}
