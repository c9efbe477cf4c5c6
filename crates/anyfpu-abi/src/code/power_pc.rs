//! The effects of 32-bit PowerPC instructions, by the forms in the Power ISA's opcode maps.

use super::registers::{FLOAT, Reg};
use super::step::{Effect, Flow, Place, Step, Target, Use, Value};
use crate::fpu::Parts;

/// The count register, past the last of the FPU's.
const COUNT: Reg = FLOAT + 32;

pub fn step(word: u32, place: Place, effects: &mut Vec<Effect>) -> Step {
    let mut step = Step::new(place, 4);
    let [t, a, b, c] = [21, 16, 11, 6].map(|at| (word >> at & 31) as Reg);
    let (opcode, extended, number) = (word >> 26, word >> 1 & 0x3ff, word as i16 as i32);
    let integer = |reg| Effect::Use(reg, Use::Integer);
    let float = |reg| Effect::Use(FLOAT + reg, Use::Float);
    let bits = |reg| Effect::Use(reg, Use::Bits);
    let base = (a != 0).then_some(integer(a));
    let is_float_transfer = opcode == 31
        && matches!(
            extended,
            535 | 567 | 599 | 631 | 663 | 695 | 727 | 759 | 983
        );
    if matches!(opcode, 48..=55 | 59 | 63) || is_float_transfer {
        step.needs.fpu = Parts::OTHER;
    }
    match (opcode, extended) {
        (14 | 15, _) => {
            let by = (number as u32) << (16 * (opcode - 14));
            effects.push(if a == 0 {
                Effect::Set(t, Value::Constant(by))
            } else {
                Effect::Offset { to: t, from: a, by }
            });
        }
        (7 | 8 | 12 | 13, _) => effects.extend([integer(a), Effect::Set(t, Value::Integer)]),
        (10 | 11, _) => effects.push(bits(a)),
        (16 | 18, _) | (19, 16 | 528) => branch(word, &mut step),
        (17, _) => effects.extend(
            (3..9)
                .map(Effect::Touch)
                .chain([Effect::Set(3, Value::Integer)]),
        ),
        (24, _) if word << 6 == 0 => {}
        (20 | 21 | 24..=29, _) | (31, 26 | 824 | 922 | 954) => effects.push(Effect::Mask {
            to: a,
            from: t,
            bits: 0,
        }),
        (31, 444) if t == b => effects.push(Effect::Copy { to: a, from: t }),
        (23, _) | (31, 24 | 28 | 60 | 124 | 284 | 316 | 412 | 444 | 476 | 536 | 792) => {
            effects.extend([bits(t), bits(b), Effect::Set(a, Value::Unknown)]);
        }
        (31, 0 | 32) => effects.extend([integer(a), integer(b)]),
        (31, 19 | 339) => effects.push(Effect::Spoil(t)),
        (31, 467) if a == 9 => effects.push(Effect::Copy { to: COUNT, from: t }),
        (31, 144 | 467) => effects.push(bits(t)),
        (
            31,
            20 | 23 | 55 | 87 | 119 | 279 | 311 | 343 | 375 | 534 | 790 | 535 | 567 | 599 | 631,
        ) => {
            let to = t + FLOAT * u8::from(is_float_transfer);
            effects.extend(
                base.into_iter()
                    .chain([integer(b), Effect::Set(to, Value::Unknown)]),
            );
        }
        (31, 150 | 151 | 183 | 215 | 247 | 407 | 439 | 662 | 918 | 663 | 695 | 727 | 759 | 983) => {
            effects.extend(
                base.into_iter()
                    .chain([integer(b), bits(t + FLOAT * u8::from(is_float_transfer))]),
            );
        }
        (31, _) => match extended & 0x1ff {
            104 | 200 | 202 | 232 | 234 => {
                effects.extend([integer(a), Effect::Set(t, Value::Integer)])
            }
            8 | 10 | 11 | 40 | 75 | 136 | 138 | 235 | 266 | 459 | 491 => {
                effects.extend([integer(a), integer(b), Effect::Set(t, Value::Integer)]);
            }
            low if low & 31 == 15 => effects.extend(
                base.into_iter()
                    .chain([bits(b), Effect::Set(t, Value::Unknown)]),
            ),
            _ => {}
        },
        (46, _) => effects.extend((t..32).map(Effect::Spoil)),
        (47, _) => {}
        (32..=55, _) => {
            let (own, offset, is_save) = (t + FLOAT * u8::from(opcode >= 48), number, false);
            match opcode & !1 {
                32 | 48 | 50 => effects.push(Effect::Load {
                    to: own,
                    base: a,
                    offset,
                    is_save,
                }),
                36 | 52 | 54 => effects.push(Effect::Store {
                    from: own,
                    base: a,
                    offset,
                    is_save,
                }),
                34 | 40 | 42 => {
                    effects.extend(base.into_iter().chain([Effect::Set(t, Value::Integer)]))
                }
                _ => effects.extend(base.into_iter().chain([integer(t)])),
            }
            effects.extend((opcode % 2 == 1).then_some(Effect::Offset {
                to: a,
                from: a,
                by: number as u32,
            }));
        }
        (59 | 63, _) if extended & 16 != 0 => {
            let sources: &[Reg] = match extended & 31 {
                22 | 24 | 26 => &[b],
                25 => &[a, c],
                18..=21 => &[a, b],
                _ => &[a, b, c],
            };
            effects.extend(
                sources
                    .iter()
                    .map(|&reg| float(reg))
                    .chain([Effect::Set(FLOAT + t, Value::Float)]),
            );
        }
        (63, 0 | 32) => effects.extend([float(a), float(b)]),
        (63, 72) => effects.push(Effect::Copy {
            to: FLOAT + t,
            from: FLOAT + b,
        }),
        (63, 583) => effects.push(Effect::Spoil(FLOAT + t)),
        (63, 711) => effects.push(bits(FLOAT + b)),
        (63, 38 | 64 | 70 | 134) => {}
        (59 | 63, _) => effects.extend([float(b), Effect::Set(FLOAT + t, Value::Float)]),
        (0, _) => step.flow = Flow::Invalid,
        _ => {}
    }
    step
}

fn branch(word: u32, step: &mut Step) {
    let (opcode, links) = (word >> 26, word & 1 != 0);
    step.is_conditional = opcode != 18 && word >> 21 & 0x14 != 0x14;
    let distance = if opcode == 18 {
        (word << 6) as i32 >> 6
    } else {
        word as i16 as i32
    } & !3;
    let target = match (opcode, word >> 1 & 0x3ff) {
        (19, 16) if !links => return step.flow = Flow::Return,
        (19, 528) => Target::Register(COUNT),
        (19, _) => Target::Unknown,
        // Position-independent code calls the next instruction to learn its own address.
        _ if links && distance == 4 => return,
        _ => Target::Place(step.near((step.place as u32).wrapping_add_signed(distance))),
    };
    step.flow = if links {
        Flow::Call(target)
    } else {
        Flow::Jump(target)
    };
}
