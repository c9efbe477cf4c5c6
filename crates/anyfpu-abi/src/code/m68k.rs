//! The effects of 68020 and 68881 instructions. The stack is not followed, since both conventions
//! use it alike.

use anyfpu_m68k::address::{Address, Mode};
use anyfpu_m68k::{Format, Kind};
use anyfpu_m68k_isa::{Decoded, Instruction, Op, Operand};

use super::registers::{FLOAT, Reg};
use super::step::{Effect, Flow, Place, Step, Table, Target, Use, Value};
use crate::fpu::Parts;

/// A register that the 68020 lacks, to hold where an indirect jump goes.
const JUMP: Reg = 16;

/// `symbol` finds the one that a relocation puts in this many of the bytes.
pub fn step(
    bytes: &[u8],
    place: Place,
    symbol: impl Fn(u64) -> Option<u32>,
    effects: &mut Vec<Effect>,
) -> Option<Step> {
    let decoded = Decoded::from_bytes(bytes, place as u32)?;
    let mut step = Step::new(place, decoded.length() as u8);
    match decoded {
        Decoded::Integer(instruction) => {
            add_integer(&instruction, symbol(step.size.into()), &mut step, effects)
        }
        Decoded::Float(instruction, _) => add_float(&instruction, bytes, &mut step, effects),
        Decoded::Undefined(_) => step.flow = Flow::Invalid,
    }
    Some(step)
}

fn add_integer(
    instruction: &Instruction,
    symbol: Option<u32>,
    step: &mut Step,
    effects: &mut Vec<Effect>,
) {
    use Op::*;
    let operands = instruction.operands.iter().flatten().copied();
    let last = operands
        .clone()
        .rfind(|operand| !matches!(operand, Operand::Field(..)));
    let op = instruction.op;
    let (overwrites, changes) = match op {
        Move | Movea | Moveq | Movec | Movem | Lea | Clr | Scc | Bfextu | Bfexts | Bfffo => {
            (true, true)
        }
        Cmp | Cmpa | Cmpi | Cmp2 | Tst | Btst | Bftst | Chk | Chk2 => (false, false),
        _ => (false, true),
    };
    let value = match (op, instruction.operands[0], symbol) {
        // This loads a variable. Other modes load an address from the global offset table.
        (Move | Movea, Some(Operand::Memory(at)), _) if at.mode == Mode::AbsoluteLong => {
            Value::Unknown
        }
        (Move | Movea | Lea, _, Some(symbol)) => Value::Symbol(symbol),
        (Move | Movea | Moveq, Some(Operand::Immediate(value)), _) => Value::Constant(value),
        (Lea, Some(Operand::Memory(address)), _) => {
            fixed(address, step).map_or(Value::Unknown, Value::Constant)
        }
        _ => Value::Unknown,
    };
    let count = operands.clone().count();
    let is_zeroing =
        matches!(op, Eor | Sub | Suba | Subx) && instruction.operands[0] == instruction.operands[1];
    for (index, operand) in operands.enumerate() {
        match operand {
            Operand::Register(_) if is_zeroing || overwrites && index + 1 == count => {}
            Operand::Register(reg) | Operand::Pair(_, reg) => {
                effects.push(Effect::Use(reg, Use::Bits))
            }
            Operand::Memory(address)
                if address.mode == Mode::Indexed || address.mode == Mode::PcIndexed =>
            {
                effects.extend(
                    address
                        .index_word()
                        .index()
                        .map(|index| Effect::Use(index.0 as Reg, Use::Integer)),
                );
            }
            Operand::List(list) if index == 0 => {
                effects.extend(
                    (0..16)
                        .filter(|reg| list >> reg & 1 != 0)
                        .map(Effect::Touch),
                );
            }
            _ => {}
        }
    }
    match last.filter(|_| changes) {
        Some(Operand::Register(reg)) => effects.push(Effect::Set(reg, value)),
        Some(Operand::Pair(high, low)) => effects.extend([Effect::Spoil(high), Effect::Spoil(low)]),
        Some(Operand::List(list)) => effects.extend(
            (0..16)
                .filter(|reg| list >> reg & 1 != 0)
                .map(Effect::Spoil),
        ),
        _ => {}
    }
    step.is_conditional = matches!(op, Bcc | Dbcc);
    let target = match last {
        Some(Operand::Target(address)) => Target::Place(step.near(address)),
        Some(Operand::Memory(address)) if matches!(op, Jmp | Jsr) => target(address, step, effects),
        _ => Target::Unknown,
    };
    step.flow = match op {
        Bsr | Jsr => Flow::Call(target),
        Jmp if matches!(last, Some(Operand::Memory(at)) if at.mode == Mode::PcIndexed)
            && target == Target::Unknown
            && symbol.is_none() =>
        {
            Flow::Switch(Table::Short)
        }
        Bra | Bcc | Dbcc | Jmp => Flow::Jump(target),
        Rts | Rtd | Rtr | Rte => Flow::Return,
        Illegal => Flow::Stop,
        Trap => {
            effects.push(Effect::Set(0, Value::Integer));
            Flow::Next
        }
        _ => Flow::Next,
    };
}

/// The address of an operand that depends on no register, before any indirection.
fn fixed(address: Address, step: &Step) -> Option<u32> {
    let relative = (step.place as u32).wrapping_add(address.displacement());
    match address.mode {
        Mode::AbsoluteShort | Mode::AbsoluteLong => Some(address.displacement()),
        Mode::PcDisplacement => Some(relative),
        Mode::PcIndexed if address.index_word().index().is_none() => Some(relative),
        _ => None,
    }
}

fn target(address: Address, step: &Step, effects: &mut Vec<Effect>) -> Target {
    match fixed(address, step).map(|at| step.near(at)) {
        Some(slot)
            if address.mode == Mode::PcIndexed && address.index_word().is_memory_indirect() =>
        {
            effects.push(Effect::Literal(JUMP, slot));
            Target::Register(JUMP)
        }
        Some(place) => Target::Place(place),
        None if address.mode == Mode::Indirect => Target::Register(address.register() as Reg),
        None => Target::Unknown,
    }
}

fn add_float(
    instruction: &anyfpu_m68k::Instruction,
    bytes: &[u8],
    step: &mut Step,
    effects: &mut Vec<Effect>,
) {
    let command = bytes
        .get(2..4)
        .map_or(0, |word| u16::from_be_bytes([word[0], word[1]]));
    let [source, own] = [10, 7].map(|place| FLOAT + (command >> place & 7) as Reg);
    let data = (bytes[1] & 0x38 == 0).then_some(bytes[1] & 7);
    let is_single = instruction.format() == Some(Format::Single);
    let kind = instruction.kind();
    step.needs.fpu = Parts::M68881;
    match kind {
        Kind::RegisterOperation => effects.push(Effect::Use(source, Use::Float)),
        Kind::Operation | Kind::LoadControl => {
            effects.extend(
                data.map(|reg| Effect::Use(reg, if is_single { Use::Float } else { Use::Integer })),
            );
        }
        Kind::Constant => effects.push(Effect::Set(own, Value::Float)),
        Kind::Store | Kind::StoreControl | Kind::Set => {
            effects.extend((kind == Kind::Store).then_some(Effect::Use(own, Use::Float)));
            effects.extend(data.map(|reg| {
                Effect::Set(
                    reg,
                    if is_single {
                        Value::Float
                    } else {
                        Value::Integer
                    },
                )
            }));
        }
        // In a load, bit 7 is fp0. Compilers move single values this way too.
        Kind::LoadMultiple => effects.extend(
            (0..8)
                .filter(|at| command >> (7 - at) & 1 != 0)
                .map(|at| Effect::Spoil(FLOAT + at)),
        ),
        Kind::StoreMultiple => effects.push(Effect::Touch(FLOAT)),
        _ => {}
    }
    step.moves_state =
        instruction.format().is_none() && !matches!(kind, Kind::Constant | Kind::Branch);
    if let Some(op) = instruction.op() {
        effects.extend(op.is_dyadic().then_some(Effect::Use(own, Use::Float)));
        effects.extend(op.has_result().then_some(Effect::Set(own, Value::Float)));
        if op.name() == "fsincos" {
            effects.extend([
                Effect::Spoil(own),
                Effect::Spoil(FLOAT + (command & 7) as Reg),
            ]);
        }
    }
    if let Some(target) = instruction.target(step.place as u32) {
        (step.flow, step.is_conditional) = (Flow::Jump(Target::Place(step.near(target))), true);
    }
}
