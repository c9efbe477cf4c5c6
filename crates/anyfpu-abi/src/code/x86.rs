//! The effects of x86 instructions on the places where a `long double` can go: the x87's stack, the
//! XMM registers and the memory stack.

use iced_x86::{
    Decoder, FlowControl, Instruction, InstructionInfoFactory, MemorySize, Mnemonic, OpAccess,
    OpKind, Register,
};

use super::registers::{FLOAT, Reg, X87};
use super::step::{Effect, Flow, Place, Step, Target, Use, Value};

const RSP: Reg = 4;
const RBP: Reg = 5;
/// A number that no register has here, for a value on its way to or from memory.
const WORD: Reg = 0;

pub fn step(
    bytes: &[u8],
    place: Place,
    is_64: bool,
    info: &mut InstructionInfoFactory,
    effects: &mut Vec<Effect>,
) -> Option<Step> {
    let instruction = Decoder::with_ip(if is_64 { 64 } else { 32 }, bytes, place, 0).decode();
    let mut step = Step::new(place, (instruction.len() as u8).max(1));
    let target = match instruction.op0_kind() {
        OpKind::NearBranch64 => Target::Place(instruction.near_branch_target()),
        OpKind::NearBranch32 => Target::Place(step.near(instruction.near_branch32())),
        OpKind::Memory
            if instruction.is_ip_rel_memory_operand()
                && instruction.flow_control() != FlowControl::Next =>
        {
            effects.push(Effect::Literal(WORD, instruction.ip_rel_memory_address()));
            Target::Register(WORD)
        }
        _ => Target::Unknown,
    };
    step.is_conditional = instruction.flow_control() == FlowControl::ConditionalBranch;
    step.moves_extended = instruction.memory_size() == MemorySize::Float80;
    step.flow = match instruction.flow_control() {
        _ if instruction.is_invalid() => Flow::Invalid,
        FlowControl::Call | FlowControl::IndirectCall
            if instruction.mnemonic() == Mnemonic::Call =>
        {
            Flow::Call(target)
        }
        FlowControl::UnconditionalBranch
        | FlowControl::ConditionalBranch
        | FlowControl::IndirectBranch => Flow::Jump(target),
        FlowControl::Return => Flow::Return,
        FlowControl::Exception => Flow::Stop,
        _ => {
            add_stack(&instruction, effects);
            add_registers(&instruction, info, effects);
            Flow::Next
        }
    };
    (!bytes.is_empty()).then_some(step)
}

fn frame(register: Register) -> Option<Reg> {
    match register {
        Register::RSP => Some(RSP),
        Register::RBP => Some(RBP),
        _ => None,
    }
}

fn add_stack(instruction: &Instruction, effects: &mut Vec<Effect>) {
    let (to, from) = (
        frame(instruction.op0_register()),
        frame(instruction.op1_register()),
    );
    let amount = instruction
        .try_immediate(1)
        .ok()
        .map(|amount| amount as u32);
    let by = instruction.stack_pointer_increment() as u32;
    match (instruction.mnemonic(), to, from, amount) {
        _ if by != 0 => effects.push(Effect::Offset {
            to: RSP,
            from: RSP,
            by,
        }),
        (Mnemonic::Mov, Some(to), Some(from), _) => effects.push(Effect::Copy { to, from }),
        (Mnemonic::Add, Some(to), _, Some(by)) => effects.push(Effect::Offset { to, from: to, by }),
        (Mnemonic::Sub, Some(to), _, Some(by)) => effects.push(Effect::Offset {
            to,
            from: to,
            by: by.wrapping_neg(),
        }),
        (_, Some(to), ..) => effects.push(Effect::Spoil(to)),
        _ => {}
    }
    if let (MemorySize::Float80, Some(base)) =
        (instruction.memory_size(), frame(instruction.memory_base()))
    {
        let (offset, is_save) = (instruction.memory_displacement64() as i32, false);
        effects.extend(match instruction.mnemonic() {
            Mnemonic::Fld => [
                Effect::Load {
                    to: WORD,
                    base,
                    offset,
                    is_save,
                },
                Effect::Use(WORD, Use::Float),
            ],
            _ => [
                Effect::Set(WORD, Value::Float),
                Effect::Store {
                    from: WORD,
                    base,
                    offset,
                    is_save,
                },
            ],
        });
    }
}

fn add_registers(
    instruction: &Instruction,
    info: &mut InstructionInfoFactory,
    effects: &mut Vec<Effect>,
) {
    let own = |register: Register| match register {
        _ if register.is_st() => Some(X87 + register.number() as Reg),
        _ if register.is_vector_register() => Some(FLOAT + register.number() as Reg),
        _ => None,
    };
    let used = info.info(instruction).used_registers().iter();
    let used = used.filter_map(|used| Some((own(used.register())?, used.access())));
    // Conversions and square roots keep the top of their destination, whatever is in it.
    let merges = !matches!(
        instruction.mnemonic(),
        Mnemonic::Addsd
            | Mnemonic::Subsd
            | Mnemonic::Mulsd
            | Mnemonic::Divsd
            | Mnemonic::Addss
            | Mnemonic::Subss
            | Mnemonic::Mulss
            | Mnemonic::Divss
    );
    for (reg, access) in used.clone() {
        match access {
            OpAccess::ReadWrite if reg >= FLOAT && merges => effects.push(Effect::Touch(reg)),
            OpAccess::ReadWrite => effects.push(Effect::Use(reg, Use::Float)),
            OpAccess::Read => effects.push(Effect::Use(
                reg,
                if reg < FLOAT { Use::Float } else { Use::Bits },
            )),
            _ => {}
        }
    }
    let written =
        used.filter(|(_, access)| matches!(access, OpAccess::Write | OpAccess::ReadWrite));
    effects.extend(written.map(|(reg, _)| Effect::Set(reg, Value::Float)));
    let increment = instruction.fpu_stack_increment_info().increment();
    if increment < 0 {
        effects.extend(
            (X87..X87 + 7)
                .rev()
                .map(|from| Effect::Rename { to: from + 1, from }),
        );
        effects.push(Effect::Set(X87, Value::Float));
    }
    for _ in 0..increment {
        effects.extend((X87..X87 + 7).map(|to| Effect::Rename { to, from: to + 1 }));
        effects.push(Effect::Spoil(X87 + 7));
    }
}
