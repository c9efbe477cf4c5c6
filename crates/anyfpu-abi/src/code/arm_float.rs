//! The effects of VFP, NEON and FPA instructions.

use std::ops::Range;

use anyfpu_arm::fpa;
use anyfpu_arm::vfp::{self, Feature, Model, Op, Precision, Shape, Undefined};
use anyfpu_arm_isa::{Instruction, Operation};

use super::arm::{PC, word_transfer};
use super::registers::{FLOAT, FPA, Reg, STACK};
use super::step::{Effect, Flow, Step, Use, Value};
use crate::fpu::Parts;

pub fn add(
    instruction: &Instruction,
    is_old_abi: bool,
    step: &mut Step,
    effects: &mut Vec<Effect>,
) {
    match (instruction.vfp(), instruction.operation) {
        (Ok(float), _) => add_vfp(float, instruction.pc(), step, effects),
        (Err(Undefined::Neon), _) => {
            let is_fused = matches!(instruction.neon_mnemonic(), Some("vfma" | "vfms"));
            step.needs.fpu = Parts::NEON | if is_fused { Parts::V4 } else { Parts::NONE };
            add_neon(instruction, effects);
        }
        (_, Operation::Coprocessor(9)) => step.needs.fpu = Parts::VFP | Parts::HALF_ARITHMETIC,
        (_, Operation::Coprocessor(10 | 11)) => step.flow = Flow::Invalid,
        _ => match instruction.fpa(fpa::Model::Fpa11) {
            // The EABI's unwinder saves iWMMXt registers with the encodings of the FPA's transfers.
            Some(float) if is_old_abi || !float.op().shape().accesses_memory() => {
                add_fpa(float, instruction.pc(), step, effects)
            }
            _ => {}
        },
    }
}

fn words(reg: vfp::Reg) -> Range<Reg> {
    match reg {
        vfp::Reg::S(number) => FLOAT + number..FLOAT + number + 1,
        vfp::Reg::D(number) => FLOAT + 2 * number..FLOAT + 2 * number + 2,
    }
}

fn needs(float: vfp::Instruction) -> Parts {
    let shape = float.op().shape();
    let is_double = shape == Shape::Resize
        || shape.is_data_processing() && float.precision() == Precision::Double;
    let mut parts = Parts::VFP
        | if is_double {
            Parts::DOUBLE
        } else {
            Parts::NONE
        };
    // A model names only the first thing that it lacks.
    for model in [Model::Vfpv2, Model::Fpv5D16] {
        parts |= match model.check(float) {
            Err(Undefined::Needs(Feature::Fpv5)) => Parts::V5,
            Err(Undefined::Needs(Feature::Vfpv4)) => Parts::V4,
            Err(Undefined::Needs(Feature::HalfPrecision)) => Parts::HALF,
            Err(Undefined::Needs(Feature::Vfpv3)) => Parts::V3,
            Err(Undefined::Needs(Feature::D32)) => Parts::D32,
            _ => Parts::NONE,
        };
    }
    parts
}

fn add_vfp(float: vfp::Instruction, pc: u32, step: &mut Step, effects: &mut Vec<Effect>) {
    let (op, shape) = (float.op(), float.op().shape());
    step.needs.fpu = needs(float);
    step.moves_state = matches!(shape, Shape::Multiple | Shape::System);
    let (d, rt) = (words(float.d()), float.rt() as Reg);
    let types = op.encoding().types;
    let mut compute = |sources: &[vfp::Reg], usage, result: Option<Value>| {
        effects.extend(
            sources
                .iter()
                .flat_map(|&reg| words(reg))
                .map(|reg| Effect::Use(reg, usage)),
        );
        effects.extend(
            result
                .into_iter()
                .flat_map(|value| d.clone().map(move |reg| Effect::Set(reg, value))),
        );
    };
    let float_result = Some(Value::Float);
    match shape {
        Shape::Dyadic if op.accumulates() => {
            compute(&[float.d(), float.n(), float.m()], Use::Float, float_result)
        }
        Shape::Dyadic => compute(&[float.n(), float.m()], Use::Float, float_result),
        Shape::Monadic if op == Op::Vmov => {
            effects.extend(
                d.zip(words(float.m()))
                    .map(|(to, from)| Effect::Copy { to, from }),
            );
        }
        Shape::Monadic | Shape::Resize => compute(&[float.m()], Use::Float, float_result),
        Shape::Immediate => compute(&[], Use::Float, float_result),
        Shape::Compare => compute(&[float.d(), float.m()], Use::Float, None),
        Shape::CompareZero => compute(&[float.d()], Use::Float, None),
        Shape::ToWord if types.contains("f16") => {
            compute(&[float.m()], Use::Float, Some(Value::Unknown))
        }
        Shape::ToWord => compute(&[float.m()], Use::Float, Some(Value::Integer)),
        Shape::FromWord if types.contains("f16") => compute(&[float.m()], Use::Float, float_result),
        Shape::FromWord => compute(&[float.m()], Use::Integer, float_result),
        // The fixed-point number is in the low word alone.
        Shape::Fixed if types.starts_with(".F") => {
            compute(&[vfp::Reg::S(d.start - FLOAT)], Use::Integer, float_result);
        }
        Shape::Fixed => {
            compute(&[float.d()], Use::Float, Some(Value::Integer));
            effects.extend(d.skip(1).map(Effect::Spoil));
        }
        Shape::CoreSingle | Shape::CoreLane | Shape::CorePair => {
            let first = d.start
                + if shape == Shape::CoreLane {
                    float.lane()
                } else {
                    0
                };
            let is_inward = matches!(op, Op::VmovToSingle | Op::VmovToLane | Op::VmovToPair);
            let count = 1 + usize::from(shape == Shape::CorePair);
            for (core, own) in [rt, float.rt2() as Reg]
                .into_iter()
                .zip(first..STACK)
                .take(count)
            {
                let (to, from) = if is_inward { (own, core) } else { (core, own) };
                effects.push(Effect::Copy { to, from });
            }
        }
        Shape::System if op == Op::Vmsr => effects.push(Effect::Use(rt, Use::Integer)),
        Shape::System if rt == PC => effects.push(Effect::Test(PC, 0)),
        Shape::System => effects.push(Effect::Set(rt, Value::Integer)),
        Shape::Transfer | Shape::Multiple => add_transfer(float, pc, step, effects),
    }
}

fn add_transfer(float: vfp::Instruction, pc: u32, step: &Step, effects: &mut Vec<Effect>) {
    let (op, base, d) = (float.op(), float.rn() as Reg, words(float.d()));
    let is_list = op.shape() == Shape::Multiple;
    let is_load = matches!(op, Op::Vldr | Op::Vldmia | Op::Vldmdb);
    let count = d.len() * if is_list { float.count() } else { 1 };
    let first = if is_list {
        float.offset().min(0)
    } else {
        float.offset()
    };
    // No value fills eight doubles, so such a list is a context.
    let is_save = is_list && (count >= 16 || base == 13 && float.writes_back());
    for (reg, offset) in (d.start..STACK).take(count).zip((first..).step_by(4)) {
        effects.push(match base {
            PC if is_load => Effect::Literal(reg, step.near(pc.wrapping_add_signed(offset))),
            _ => word_transfer(is_load, reg, base, offset, is_save),
        });
    }
    if float.writes_back() {
        effects.push(Effect::Offset {
            to: base,
            from: base,
            by: float.offset() as u32,
        });
    }
}

/// Follows NEON only as far as its register fields go. Where their width takes a full decoding, the
/// second half of a possible quad register is neither evidence nor left as it was.
fn add_neon(instruction: &Instruction, effects: &mut Vec<Effect>) {
    let word = instruction.bits;
    let bit = |place: u32| word >> place & 1 != 0;
    let field =
        |low: u32, high: u32| FLOAT + 2 * (word >> low & 15 | u32::from(bit(high)) << 4) as Reg;
    let span = |first: Reg, doubles: u8| first..(first + 2 * doubles).min(STACK);
    let (d, n, m, width) = (
        field(12, 22),
        field(16, 7),
        field(0, 5),
        1 + u8::from(bit(6)),
    );
    let read = |regs: Range<Reg>| regs.map(|reg| Effect::Use(reg, Use::Bits));
    let touch = |regs: Range<Reg>| regs.map(Effect::Touch);
    let write = |regs: Range<Reg>| regs.map(|reg| Effect::Set(reg, Value::Unknown));
    let is_transfer = word >> 24 == if instruction.is_thumb() { 0xf9 } else { 0xf4 };
    let rt = (word >> 12 & 15) as Reg;
    if matches!(instruction.operation, Operation::Coprocessor(_)) {
        // A copy between a core register and a lane, or VDUP.
        effects.extend(touch(span(n, 1)));
        match bit(20) {
            true => effects.push(Effect::Set(rt, Value::Unknown)),
            false => effects.extend(
                read(rt..rt + 1)
                    .chain(span(n, 1 + u8::from(bit(23) && bit(21))).map(Effect::Spoil)),
            ),
        }
    } else if is_transfer {
        const DOUBLES: [u8; 16] = [4, 7, 4, 4, 3, 5, 3, 1, 2, 3, 2, 4, 4, 4, 4, 4];
        let doubles = if bit(23) {
            2 + (word >> 8 & 3) as u8
        } else {
            DOUBLES[word as usize >> 8 & 15]
        };
        effects.push(Effect::Use((word >> 16 & 15) as Reg, Use::Integer));
        match bit(21) {
            true => effects.extend(span(d, doubles).map(Effect::Spoil)),
            false => {
                effects.extend(touch(span(d, doubles)).chain(read(span(d, u8::from(!bit(23))))))
            }
        }
    } else if !bit(23) {
        let is_zeroing = n == m && matches!(instruction.neon_mnemonic(), Some("veor" | "vsub"));
        if instruction.neon_mnemonic() == Some("vorr") && n == m {
            effects.extend(
                span(d, width)
                    .zip(span(m, width))
                    .map(|(to, from)| Effect::Copy { to, from }),
            );
            return;
        } else if !is_zeroing {
            effects.extend(read(span(n, width)).chain(read(span(m, width))));
        }
        effects.extend(touch(span(d, width)).chain(write(span(d, width))));
    } else if word & 0x38_0090 == 0x10 {
        // A constant.
        effects.extend(write(span(d, width)));
    } else {
        let sources = [n, m, d]
            .into_iter()
            .flat_map(|first| touch(span(first, 2)));
        effects.extend(sources.chain(span(d, 2).map(Effect::Spoil)));
    }
}

fn add_fpa(float: fpa::Instruction, pc: u32, step: &mut Step, effects: &mut Vec<Effect>) {
    use fpa::{Op::*, Shape::*};
    let own = |reg: fpa::Reg| FPA + reg.index() as Reg;
    let (op, fd, rd, base) = (
        float.op(),
        own(float.fd()),
        float.rd() as Reg,
        float.rn() as Reg,
    );
    let read_fn = Effect::Use(own(float.fn_()), Use::Float);
    let read_fm =
        (float.fm().index() < 8).then(|| Effect::Use(FPA + float.fm().index() as Reg, Use::Float));
    step.needs.fpu = Parts::FPA;
    step.moves_state = matches!(op.shape(), System | Multiple);
    match op.shape() {
        Dyadic => effects.extend(
            read_fm
                .into_iter()
                .chain([read_fn, Effect::Set(fd, Value::Float)]),
        ),
        Monadic => effects.extend(read_fm.into_iter().chain([Effect::Set(fd, Value::Float)])),
        Compare => effects.extend(read_fm.into_iter().chain([read_fn])),
        FromInteger => effects.extend([
            Effect::Use(rd, Use::Integer),
            Effect::Set(own(float.fn_()), Value::Float),
        ]),
        ToInteger => effects.extend(read_fm.into_iter().chain([Effect::Set(rd, Value::Integer)])),
        System if matches!(op, Rfs | Rfc) => effects.push(Effect::Set(rd, Value::Integer)),
        System => effects.push(Effect::Use(rd, Use::Integer)),
        Multiple if op == Lfm => {
            effects.extend((0..float.count()).map(|at| Effect::Spoil(own(float.fd().plus(at)))))
        }
        Multiple => {}
        Transfer => {
            // A value's words pass one by one through a register that no FPA has.
            const WORD: Reg = FPA + 8;
            let is_load = matches!(op, Ldfs | Ldfd | Ldfe | Ldfp);
            let first = if float.is_pre_indexed() {
                float.offset()
            } else {
                0
            };
            let count = match op {
                Ldfs | Stfs => 1,
                Ldfd | Stfd => 2,
                _ => 3,
            };
            for offset in (first..).step_by(4).take(count) {
                let transfer = word_transfer(is_load, WORD, base, offset, false);
                match is_load {
                    true if base == PC => effects.push(Effect::Literal(
                        WORD,
                        step.near(pc.wrapping_add_signed(offset)),
                    )),
                    true => effects.extend([transfer, Effect::Use(WORD, Use::Float)]),
                    false => effects.extend([Effect::Set(WORD, Value::Float), transfer]),
                }
            }
            effects.push(if is_load {
                Effect::Set(fd, Value::Float)
            } else {
                Effect::Use(fd, Use::Float)
            });
        }
    }
    if op.shape().accesses_memory() && float.writes_back() {
        effects.push(Effect::Offset {
            to: base,
            from: base,
            by: float.offset() as u32,
        });
    }
}
