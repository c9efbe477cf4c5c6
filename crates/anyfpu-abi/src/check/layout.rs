//! The registers that a prototype takes, under each way of passing floating-point values.

use crate::build::{Build, Family, Passing};
use crate::code::registers::{FLOAT, FPA, Reg, Regs, STACK};
use crate::placement::{Compiler, Location, Place, Placement};
use crate::types::{Kind, Prototype, Type};

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub inputs: Regs,
    /// Those of the inputs that hold floating-point values.
    pub float_inputs: Regs,
    pub outputs: Regs,
    pub has_float_result: bool,
    /// Where each floating-point argument goes, and then such a result.
    pub arguments: Vec<String>,
    pub result: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Layouts {
    pub float: Layout,
    pub core: Layout,
}

/// Vectors count too, since even those of integers go in the FPU's registers.
pub fn has_floats(ty: &Type) -> bool {
    ty.contains(&mut |part| matches!(part.kind, Kind::Float | Kind::Vector(_)))
}

impl Layouts {
    /// `None` for a CPU that has only one way.
    pub fn of(prototype: &Prototype, build: &Build, compiler: Compiler) -> Option<Self> {
        let prototype = &Prototype {
            pcs: None,
            ..prototype.clone()
        };
        let layout = |passing| match build.convention(passing) {
            Some(convention) => Some(Layout::placed(
                prototype,
                &Placement::of(prototype, convention, compiler),
                build.family,
            )),
            None => (build.family == Family::PowerPc && !build.is_64)
                .then(|| Layout::power_pc(prototype, passing)),
        };
        Some(Self {
            float: layout(Passing::Float)?,
            core: layout(Passing::Core)?,
        })
    }

    pub fn under(&self, passing: Passing) -> &Layout {
        if passing == Passing::Float {
            &self.float
        } else {
            &self.core
        }
    }

    /// Whether the way matters.
    pub fn differ(&self) -> bool {
        (self.float.inputs | self.float.outputs).float().any()
    }
}

fn registers(place: &Place) -> Regs {
    let words =
        |first: u8, count: u8| Regs::range(FLOAT + first * count..FLOAT + (first + 1) * count);
    place.pieces.iter().fold(Regs::NONE, |regs, piece| {
        regs | match piece.location {
            Location::Core(n) | Location::Data(n) => Regs::one(n),
            Location::Address(_) => Regs::NONE,
            Location::Single(n) | Location::Fp(n) => words(n, 1),
            Location::Double(n) => words(n, 2),
            Location::Quad(n) => words(n, 4),
            Location::Fpa(n) => Regs::one(FPA + n),
            Location::Stack(_) => Regs::one(STACK),
        }
    })
}

impl Layout {
    fn placed(prototype: &Prototype, placement: &Placement, family: Family) -> Self {
        let has_float_result = has_floats(&prototype.result);
        let mut layout = Self {
            has_float_result,
            result: has_float_result.then(|| placement.result.to_string()),
            ..Self::default()
        };
        match placement.result.is_indirect {
            true => layout.inputs = registers(&placement.result),
            false => layout.outputs = registers(&placement.result),
        }
        for (ty, place) in prototype
            .parameters
            .iter()
            .zip(&placement.arguments)
            .filter(|_| family == Family::Arm)
        {
            layout.inputs |= registers(place);
            if has_floats(ty) {
                layout.float_inputs |= registers(place);
                layout.arguments.push(place.to_string());
            }
        }
        layout
    }

    /// The System V ABI for 32-bit PowerPC, as far as its registers go. Structures go by address.
    fn power_pc(prototype: &Prototype, passing: Passing) -> Self {
        let take = |ty: &Type, next: &mut [Reg; 2]| {
            let is_float = ty.kind == Kind::Float;
            let (bank, count, end) = match is_float && passing == Passing::Float {
                true => (1, ty.size.div_ceil(8), FLOAT + 9),
                false => (
                    0,
                    if ty.is_aggregate() {
                        1
                    } else {
                        ty.size.div_ceil(4)
                    },
                    11,
                ),
            };
            // A pair of core registers starts at an odd one.
            let first = (next[bank] | u8::from(bank == 0 && count == 2)).min(end);
            next[bank] = (first + count.min(8) as Reg).min(end);
            let (letter, number) = if bank == 0 {
                ('r', first)
            } else {
                ('f', first - FLOAT)
            };
            let text = if first == end {
                "memory".into()
            } else {
                format!("{letter}{number}")
            };
            (Regs::range(first..next[bank]), is_float.then_some(text))
        };
        let (outputs, result) = take(&prototype.result, &mut [3, FLOAT + 1]);
        let mut next = [3 + u8::from(prototype.result.is_aggregate()), FLOAT + 1];
        let mut layout = Self {
            inputs: Regs::range(3..next[0]),
            outputs,
            has_float_result: result.is_some(),
            result,
            ..Self::default()
        };
        for ty in &prototype.parameters {
            let (regs, text) = take(ty, &mut next);
            layout.inputs |= regs;
            layout.float_inputs |= if text.is_some() { regs } else { Regs::NONE };
            layout.arguments.extend(text);
        }
        layout
    }

    /// As in `arguments in s0, d1, and the result in d0`.
    pub fn describe(&self) -> String {
        let arguments = (!self.arguments.is_empty())
            .then(|| format!("floating-point arguments in {}", self.arguments.join(", ")));
        let result = self.result.iter().map(|place| {
            format!(
                "the result {}{place}",
                if place.starts_with("through") {
                    ""
                } else {
                    "in "
                }
            )
        });
        match Vec::from_iter(arguments.into_iter().chain(result)).join(", and ") {
            nothing if nothing.is_empty() => "no floating-point values".into(),
            text => text,
        }
    }
}
