//! One numbering for the registers of every CPU, and the part that each plays in a call.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Range, Sub, SubAssign};

use crate::build::{Build, Family};

/// Core registers from 0, the FPU's from [`FLOAT`], and then [`STACK`].
pub type Reg = u8;

/// The FPU's first register. ARM's `d0` is two of these.
pub const FLOAT: Reg = 32;
/// The FPA's `f0`, in the place of the VFP's `d16`.
pub const FPA: Reg = 64;
/// The top of the x87's stack. It counts as a core register, since it is the alternative to `xmm0`.
pub const X87: Reg = 16;
/// Stands for the arguments on the stack.
pub const STACK: Reg = 96;
pub const COUNT: usize = STACK as usize + 1;

/// A set of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Regs(u128);

impl Regs {
    pub const NONE: Self = Self(0);
    pub const FLOAT: Self = Self::range(FLOAT..STACK);
    /// All but the FPU's.
    pub const CORE: Self = Self::range(0..FLOAT).and(Self::one(STACK));

    pub const fn one(reg: Reg) -> Self {
        Self(1 << reg)
    }

    pub const fn range(range: Range<Reg>) -> Self {
        Self((1 << range.end) - (1 << range.start))
    }

    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn has(self, reg: Reg) -> bool {
        self.0 >> reg & 1 != 0
    }

    pub const fn any(self) -> bool {
        self.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn add(&mut self, reg: Reg) {
        self.0 |= 1 << reg;
    }

    pub fn float(self) -> Self {
        self & Self::FLOAT
    }

    pub fn core(self) -> Self {
        self & Self::CORE
    }

    pub fn highest(self) -> Option<Reg> {
        self.0.checked_ilog2().map(|reg| reg as Reg)
    }

    /// How many members are below `reg`.
    pub fn rank(self, reg: Reg) -> usize {
        (self.0 & ((1 << reg) - 1)).count_ones() as usize
    }

    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let reg = self.any().then(|| self.0.trailing_zeros() as Reg)?;
            self.0 &= self.0 - 1;
            Some(reg)
        })
    }
}

impl FromIterator<Reg> for Regs {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Self {
        Self(regs.into_iter().fold(0, |set, reg| set | 1 << reg))
    }
}

macro_rules! operators {
    ($($op:ident $method:ident $assign:ident $assign_method:ident |$a:ident, $b:ident| $bits:expr;)*) => {$(
        impl $op for Regs {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($bits)
            }
        }

        impl $assign for Regs {
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    )*};
}

operators! {
    BitOr bitor BitOrAssign bitor_assign |a, b| a | b;
    BitAnd bitand BitAndAssign bitand_assign |a, b| a & b;
    Sub sub SubAssign sub_assign |a, b| a & !b;
}

/// The roles of a CPU's registers, under either way of passing floating-point values.
pub struct Roles {
    pub stack_pointer: Reg,
    /// The register that holds the return address on entry.
    pub link: Option<Reg>,
    pub arguments: Regs,
    pub results: Regs,
    /// Those that a call may change.
    pub scratch: Regs,
    /// The first argument on the stack, from the stack pointer on entry.
    pub stack_arguments: i32,
    /// Whether a variadic function stores all the FPU's argument registers on entry.
    pub variadics_save_floats: bool,
    /// Whether two FPU registers make one double.
    pub pairs_floats: bool,
    name: fn(Reg) -> String,
}

impl Roles {
    pub const ARM: Self = Self {
        stack_pointer: 13,
        link: Some(14),
        arguments: Regs::range(0..4)
            .and(Regs::range(FLOAT..FLOAT + 16))
            .and(Regs::one(STACK)),
        results: Regs::range(0..2).and(Regs::range(FLOAT..FLOAT + 8)),
        scratch: Regs::range(0..4)
            .and(Regs::one(12))
            .and(Regs::range(FLOAT..FLOAT + 16)),
        stack_arguments: 0,
        variadics_save_floats: false,
        pairs_floats: true,
        name: |reg| match reg {
            ..FLOAT => format!("r{reg}"),
            FLOAT..FPA => format!("s{}", reg - FLOAT),
            _ => format!("f{}", reg - FPA),
        },
    };

    pub const OLD_ARM: Self = Self {
        arguments: Regs::range(0..4).and(Regs::one(STACK)),
        results: Regs::range(0..2).and(Regs::one(FPA)),
        scratch: Regs::range(0..4)
            .and(Regs::one(12))
            .and(Regs::range(FPA..FPA + 4)),
        pairs_floats: false,
        ..Self::ARM
    };

    /// Arguments go on the stack under both conventions.
    pub const M68K: Self = Self {
        stack_pointer: 15,
        link: None,
        arguments: Regs::NONE,
        results: Regs::range(0..2).and(Regs::one(FLOAT)),
        scratch: Regs::range(0..2)
            .and(Regs::range(8..10))
            .and(Regs::range(FLOAT..FLOAT + 2)),
        name: |reg| {
            if reg < FLOAT {
                format!("d{reg}")
            } else {
                format!("fp{}", reg - FLOAT)
            }
        },
        ..Self::OLD_ARM
    };

    pub const POWER_PC: Self = Self {
        stack_pointer: 1,
        link: None,
        arguments: Regs::range(3..11).and(Regs::range(FLOAT + 1..FLOAT + 9)),
        results: Regs::range(3..5).and(Regs::range(FLOAT + 1..FLOAT + 3)),
        scratch: Regs::range(3..13).and(Regs::range(FLOAT..FLOAT + 14)),
        stack_arguments: 8,
        variadics_save_floats: true,
        pairs_floats: false,
        name: |reg| {
            if reg < FLOAT {
                format!("r{reg}")
            } else {
                format!("f{}", reg - FLOAT)
            }
        },
    };

    /// Only the places that a `long double` can go.
    pub const X86_64: Self = Self {
        stack_pointer: 4,
        arguments: Regs::range(FLOAT..FLOAT + 8).and(Regs::one(STACK)),
        results: Regs::one(X87).and(Regs::one(FLOAT)),
        scratch: Regs::range(X87..X87 + 8).and(Regs::range(FLOAT..FLOAT + 16)),
        name: |reg| {
            if reg < FLOAT {
                "st(0)".into()
            } else {
                format!("xmm{}", reg - FLOAT)
            }
        },
        ..Self::POWER_PC
    };

    /// `None` for a CPU whose code is not read.
    pub fn of(build: &Build) -> Option<&'static Self> {
        Some(match build.family {
            Family::Arm if build.is_old_abi => &Self::OLD_ARM,
            Family::Arm => &Self::ARM,
            Family::M68k => &Self::M68K,
            Family::PowerPc if !build.is_64 => &Self::POWER_PC,
            Family::X86 => &Self::X86_64,
            _ => return None,
        })
    }

    /// As in `d0 and s2`.
    pub fn show(&self, mut regs: Regs) -> String {
        let mut names = Vec::new();
        while let Some(reg) = regs.iter().next() {
            let is_pair = self.pairs_floats
                && (FLOAT..FPA).contains(&reg)
                && reg % 2 == 0
                && regs.has(reg + 1);
            names.push(match reg {
                STACK => "the stack".into(),
                _ if is_pair => format!("d{}", (reg - FLOAT) / 2),
                _ => (self.name)(reg),
            });
            regs -= Regs::range(reg..reg + 1 + u8::from(is_pair));
        }
        match names.split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
            _ => names.concat(),
        }
    }
}
