//! The effects of ARM and Thumb instructions.

use anyfpu_arm_isa::{
    ALWAYS, Address, AluOp, BitFieldOp, Block, IfThen, Indexing, Instruction, Operand, Operation,
    Shift, TransferOp,
};

use super::arm_float;
use super::registers::Reg;
use super::step::{Effect, Flow, Place, Step, Table, Target, Use, Value};

const SP: Reg = 13;
const LR: Reg = 14;
pub const PC: Reg = 15;

/// What one instruction leaves for the next.
#[derive(Clone, Copy, Default)]
pub struct Carry {
    if_then: IfThen,
    /// Before BLX, a call through a register was `mov lr, pc` and a jump.
    has_set_link: bool,
}

/// The instruction that starts `bytes`. `None` if they end too soon.
pub fn instruction(
    bytes: &[u8],
    place: Place,
    is_big_endian: bool,
    carry: Carry,
) -> Option<Instruction> {
    let half = |at: usize| {
        let pair = *bytes.get(at..)?.first_chunk()?;
        Some(if is_big_endian {
            u16::from_be_bytes(pair)
        } else {
            u16::from_le_bytes(pair)
        })
    };
    if place & 1 != 0 {
        let halves = [half(0)?, half(2).unwrap_or(0)];
        let instruction = Instruction::thumb(halves, place as u32, carry.if_then);
        return (instruction.encoding.size() as usize <= bytes.len()).then_some(instruction);
    }
    let word = *bytes.first_chunk()?;
    let word = if is_big_endian {
        u32::from_be_bytes(word)
    } else {
        u32::from_le_bytes(word)
    };
    Some(Instruction::arm(word, place as u32))
}

pub fn step(
    instruction: &Instruction,
    place: Place,
    is_old_abi: bool,
    carry: &mut Carry,
    effects: &mut Vec<Effect>,
) -> Step {
    let mut step = Step::new(place, instruction.encoding.size() as u8);
    step.is_conditional = instruction.condition != ALWAYS;
    step.needs.cpu = instruction.needs;
    match instruction.operation {
        Operation::Coprocessor(_) | Operation::Neon => {
            arm_float::add(instruction, is_old_abi, &mut step, effects)
        }
        _ => Integer {
            instruction,
            step: &mut step,
            effects,
        }
        .add(),
    }
    match step.flow {
        Flow::Jump(target) if carry.has_set_link => step.flow = Flow::Call(target),
        Flow::Return if carry.has_set_link => step.flow = Flow::Call(Target::Unknown),
        _ => {}
    }
    const MOV_LR_PC: u32 = 0x01a0_e00f;
    *carry = Carry {
        if_then: instruction.next_if_then(),
        has_set_link: !instruction.is_thumb() && instruction.bits & 0x0fff_ffff == MOV_LR_PC,
    };
    step
}

struct Integer<'a> {
    instruction: &'a Instruction,
    step: &'a mut Step,
    effects: &'a mut Vec<Effect>,
}

/// The register of an operand that is not shifted.
fn plain(operand: Operand) -> Option<Reg> {
    match operand {
        Operand::Shifted {
            rm,
            shift: Shift::Lsl,
            amount: 0,
        } => Some(rm as Reg),
        _ => None,
    }
}

impl Integer<'_> {
    fn add(&mut self) {
        use Operation::*;
        match self.instruction.operation {
            Alu {
                op,
                set_flags,
                rd,
                rn,
                operand,
            } => self.alu(op, set_flags, rd as Reg, rn as Reg, operand),
            MoveTop { rd, value } => self.effects.push(Effect::Top(rd as Reg, value)),
            Multiply {
                op, rd, ra, rn, rm, ..
            } => {
                self.compute(rd as Reg, &[rn as Reg, rm as Reg], Use::Integer);
                if op.is_long() {
                    self.effects.push(Effect::Spoil(ra as Reg));
                    self.effects.push(Effect::Spoil(rd as Reg));
                } else if op.uses_ra() && ra != rd {
                    self.effects.push(Effect::Use(ra as Reg, Use::Integer));
                }
            }
            Unary { rd, rm, .. } => self.compute(rd as Reg, &[rm as Reg], Use::Bits),
            Binary { rd, rn, rm, .. }
            | Parallel { rd, rn, rm, .. }
            | Extend {
                rd,
                rn: Some(rn),
                rm,
                ..
            } => {
                self.compute(rd as Reg, &[rn as Reg, rm as Reg], Use::Integer);
            }
            Extend { rd, rm: rn, .. }
            | BitField {
                op: BitFieldOp::Sbfx | BitFieldOp::Ubfx,
                rd,
                rn,
                ..
            } => {
                self.effects.push(Effect::Mask {
                    to: rd as Reg,
                    from: rn as Reg,
                    bits: 0,
                });
            }
            // The rest of the destination is often undefined.
            BitField {
                op: BitFieldOp::Bfi,
                rd,
                rn,
                ..
            } => self.compute(rd as Reg, &[rn as Reg], Use::Bits),
            BitField { rd, .. } => self.compute(rd as Reg, &[rd as Reg], Use::Bits),
            Saturate { rd, operand, .. } => {
                self.read(operand, Use::Integer);
                self.compute(rd as Reg, &[], Use::Integer);
            }
            Pack { rd, rn, operand } => {
                self.read(operand, Use::Bits);
                self.compute(rd as Reg, &[rn as Reg], Use::Bits);
            }
            ReadStatus { rd, .. }
            | ThreadRegister {
                write: false,
                rt: rd,
                ..
            } => self.compute(rd as Reg, &[], Use::Integer),
            WriteStatus { operand, .. } => self.read(operand, Use::Integer),
            ThreadRegister { rt, .. } => self.effects.push(Effect::Use(rt as Reg, Use::Integer)),
            Transfer {
                op,
                rt,
                rt2,
                address,
                ..
            } => self.transfer(op, [rt as Reg, rt2 as Reg], address),
            Synchronised {
                op,
                exclusive,
                rd,
                rt,
                rt2,
                rn,
                ..
            } => {
                self.effects.push(Effect::Use(rn as Reg, Use::Integer));
                for reg in [rt as Reg, rt2 as Reg]
                    .into_iter()
                    .take(op.size().div_ceil(4) as usize)
                {
                    self.effects.push(if op.is_load() {
                        Effect::Spoil(reg)
                    } else {
                        Effect::Use(reg, Use::Bits)
                    });
                }
                self.effects
                    .extend((exclusive && !op.is_load()).then_some(Effect::Spoil(rd as Reg)));
            }
            Swap { rt, rm, rn, .. } => self.compute(rt as Reg, &[rm as Reg, rn as Reg], Use::Bits),
            TransferMany {
                load, block, list, ..
            } => self.transfer_many(load, block, list),
            Branch { link, target } => self.go(link, Target::Place(self.step.near(target))),
            BranchExchange { link: false, rm } if rm as Reg == LR => self.step.flow = Flow::Return,
            BranchExchange { link, rm } if rm as Reg == PC => {
                self.go(
                    link,
                    Target::Place(self.step.near(self.instruction.pc() & !3)),
                );
            }
            BranchExchange { link, rm } => self.go(link, Target::Register(rm as Reg)),
            CompareBranch { rn, target, .. } => {
                self.effects.extend([
                    Effect::Use(rn as Reg, Use::Bits),
                    Effect::Test(rn as Reg, 0),
                ]);
                self.step.is_conditional = true;
                self.go(false, Target::Place(self.step.near(target)));
            }
            TableBranch { halfwords, rm, .. } => {
                self.effects.push(Effect::Use(rm as Reg, Use::Integer));
                self.step.flow = Flow::Switch(Table::Halved(1 + u8::from(halfwords)));
            }
            // The kernel may read any of the first registers.
            SystemCall(_) | Breakpoint(_) => {
                self.effects.extend((0..4).map(Effect::Touch));
                self.effects.push(Effect::Set(0, Value::Integer));
            }
            Trap(_) => self.step.flow = Flow::Stop,
            Undefined => self.step.flow = Flow::Invalid,
            _ => {}
        }
    }

    fn go(&mut self, link: bool, target: Target) {
        self.step.flow = if link {
            Flow::Call(target)
        } else {
            Flow::Jump(target)
        };
    }

    fn compute(&mut self, to: Reg, from: &[Reg], usage: Use) {
        self.effects
            .extend(from.iter().map(|&reg| Effect::Use(reg, usage)));
        let value = if usage == Use::Integer {
            Value::Integer
        } else {
            Value::Unknown
        };
        self.effects.push(Effect::Set(to, value));
    }

    fn read(&mut self, operand: Operand, usage: Use) {
        match operand {
            Operand::Immediate { .. } => {}
            Operand::Shifted { rm, .. } => self.effects.push(Effect::Use(rm as Reg, usage)),
            Operand::ShiftedByRegister { rm, rs, .. } => {
                self.effects.extend([
                    Effect::Use(rm as Reg, usage),
                    Effect::Use(rs as Reg, Use::Integer),
                ]);
            }
        }
    }

    fn alu(&mut self, op: AluOp, set_flags: bool, to: Reg, rn: Reg, operand: Operand) {
        use AluOp::*;
        let constant = match operand {
            Operand::Immediate { value, .. } => Some(value),
            _ => None,
        };
        if set_flags {
            self.effects.push(match (op, operand) {
                // The bits that land in the sign and the carry.
                (
                    Mov,
                    Operand::Shifted {
                        rm,
                        shift: Shift::Lsl,
                        amount,
                    },
                ) => Effect::Test(rm as Reg, 3 << 30 >> amount.saturating_sub(1)),
                (Mov, Operand::Shifted { rm, .. }) => Effect::Test(rm as Reg, 0),
                (Tst | And, _) => Effect::Test(rn, constant.unwrap_or(0)),
                _ => Effect::Test(rn, 0),
            });
        }
        let pc = self.instruction.pc();
        let signed = |value: u32| {
            if op == Sub {
                value.wrapping_neg()
            } else {
                value
            }
        };
        let effect = match (op, constant, plain(operand)) {
            (Mov, Some(value), _) => Some(Effect::Set(to, Value::Constant(value))),
            (Mvn, Some(value), _) => Some(Effect::Set(to, Value::Constant(!value))),
            (Mov, _, Some(from)) => Some(Effect::Copy { to, from }),
            (Add | Sub, Some(by), _) if rn == PC => Some(Effect::Set(
                to,
                Value::Constant(pc.wrapping_add(signed(by))),
            )),
            (Add | Sub, Some(0), _) => Some(Effect::Copy { to, from: rn }),
            // Adding the top bit negates a float.
            (Add | Sub, Some(by), _) if by != 1 << 31 => Some(Effect::Offset {
                to,
                from: rn,
                by: signed(by),
            }),
            (Add, _, Some(PC)) => Some(Effect::Offset {
                to,
                from: rn,
                by: pc,
            }),
            (Add, _, Some(from)) if rn == PC => Some(Effect::Offset { to, from, by: pc }),
            (And, Some(bits), _) => Some(Effect::Mask { to, from: rn, bits }),
            (Bic, Some(_), _) => Some(Effect::Mask {
                to,
                from: rn,
                bits: 0,
            }),
            // Thumb tests a bit by shifting it, and the result may be unwanted.
            (Mov, ..) if set_flags && let Operand::Shifted { rm, .. } = operand => {
                self.effects.push(Effect::Use(rm as Reg, Use::Bits));
                Some(Effect::Spoil(to))
            }
            (Mov, ..) if let Operand::Shifted { rm, .. } = operand => Some(Effect::Mask {
                to,
                from: rm as Reg,
                bits: 0,
            }),
            _ => None,
        };
        if let Some(effect) = effect {
            self.effects.push(effect);
        } else {
            let is_integer =
                op.is_arithmetic() && constant.is_none_or(|value| (1..1 << 16).contains(&value));
            let usage = if is_integer { Use::Integer } else { Use::Bits };
            // `eor r0, r0, r0` and `sbc r0, r0, r0` do not depend on the register.
            if !(matches!(op, Eor | Sub | Sbc) && plain(operand) == Some(rn)) {
                self.read(operand, usage);
                self.effects
                    .extend(op.reads_rn().then_some(Effect::Use(rn, usage)));
            }
            match op.has_result() {
                // The result may be unwanted, when only the flags are.
                true if set_flags && self.step.size == 4 => self.effects.push(Effect::Spoil(to)),
                true => self.compute(to, &[], usage),
                false => {}
            }
        }
        if op.has_result() && to == PC {
            self.step.flow = match (op, plain(operand)) {
                (Mov, Some(LR)) => Flow::Return,
                (Sub, _) if rn == LR => Flow::Return,
                (Add, None) if rn == PC && constant.is_none() => Flow::Switch(Table::Branches),
                _ => Flow::Jump(Target::Register(PC)),
            };
        }
    }

    fn transfer(&mut self, op: TransferOp, regs: [Reg; 2], address: Address) {
        let base = address.rn as Reg;
        let regs = &regs[..op.size().div_ceil(4) as usize];
        let by = match address.offset {
            Operand::Immediate { value, .. } => Some(if address.subtract {
                value.wrapping_neg()
            } else {
                value
            }),
            _ => None,
        };
        let offset = if address.indexing == Indexing::After {
            Some(0)
        } else {
            by
        };
        let is_save = base == SP && address.indexing != Indexing::Offset;
        self.read(address.offset, Use::Integer);
        let mut words = [(regs[0], 0), (regs[regs.len() - 1], 4)];
        // A load that overwrites its base does so last.
        if regs.len() == 2 && regs[0] == base {
            words.reverse();
        }
        for (reg, word) in words.into_iter().take(regs.len()) {
            match offset.map(|offset| offset.wrapping_add(word)) {
                Some(offset) if base == PC && op.is_load() => {
                    let literal = self.step.near(self.instruction.pc().wrapping_add(offset));
                    self.effects.push(Effect::Literal(reg, literal));
                }
                Some(offset) if op.size() >= 4 => self.effects.push(word_transfer(
                    op.is_load(),
                    reg,
                    base,
                    offset as i32,
                    is_save,
                )),
                _ if op.is_load() => {
                    self.effects.push(Effect::Use(base, Use::Integer));
                    self.compute(
                        reg,
                        &[],
                        if op.size() < 4 {
                            Use::Integer
                        } else {
                            Use::Bits
                        },
                    );
                }
                _ => self
                    .effects
                    .extend([Effect::Use(base, Use::Integer), Effect::Use(reg, Use::Bits)]),
            }
        }
        if address.indexing != Indexing::Offset {
            self.effects
                .push(by.map_or(Effect::Spoil(base), |by| Effect::Offset {
                    to: base,
                    from: base,
                    by,
                }));
        }
        if op.is_load() && regs[0] == PC {
            self.step.flow = match (base, by) {
                (SP, _) if is_save => Flow::Return,
                (PC, None) => Flow::Switch(Table::Absolute),
                (_, None) if self.instruction.is_thumb() => Flow::Switch(Table::Absolute),
                _ => Flow::Jump(Target::Register(PC)),
            };
        }
    }

    fn transfer_many(&mut self, load: bool, block: Block, list: u16) {
        let (base, size) = (block.rn as Reg, 4 * list.count_ones() as i32);
        let first = match block.up {
            true => 4 * i32::from(block.before),
            false => 4 * i32::from(!block.before) - size,
        };
        let is_save = base == SP && block.write_back;
        let regs = (0..16)
            .filter(|reg| list >> reg & 1 != 0)
            .zip((first..).step_by(4));
        let others = regs.clone().filter(|&(reg, _)| reg != base);
        for (reg, offset) in others.chain(regs.filter(|&(reg, _)| reg == base)) {
            // A prologue pushes argument registers to make room; a variadic function pushes them alone.
            self.effects
                .push(match is_save && !load && reg < 4 && list >= 16 {
                    true => Effect::Touch(reg),
                    false => word_transfer(load, reg, base, offset, is_save),
                });
        }
        if block.write_back {
            let by = if block.up { size } else { -size } as u32;
            self.effects.push(Effect::Offset {
                to: base,
                from: base,
                by,
            });
        }
        if load && list >> PC != 0 {
            self.step.flow = Flow::Return;
        }
    }
}

pub fn word_transfer(is_load: bool, reg: Reg, base: Reg, offset: i32, is_save: bool) -> Effect {
    match is_load {
        true => Effect::Load {
            to: reg,
            base,
            offset,
            is_save,
        },
        false => Effect::Store {
            from: reg,
            base,
            offset,
            is_save,
        },
    }
}
