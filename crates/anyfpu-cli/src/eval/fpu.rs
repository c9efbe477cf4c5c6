//! The table of FPUs, and what each is asked and answers.

use std::cmp::Ordering;

use anyfpu::fpa::Model;
use anyfpu::{Flags, MinMaxNan, Modes, Precision, Rounding, Rules};
use anyfpu_convert::{Binary, Format};
use clap::builder::PossibleValue;

use super::chip::{Chip, MinMax};
use super::fpa;
use super::operation::Operation;

pub struct Fpu {
    pub name: &'static str,
    about: &'static str,
    /// What `f80` means to it.
    pub extended: Format,
    engine: Engine,
}

enum Engine {
    /// The core, under a chip's rules.
    Chip(Chip),
    Fpa(Model),
}

const FLUSH_BOTH: Modes = Modes::FLUSH_INPUTS.union(Modes::FLUSH_OUTPUTS);

pub const FPUS: &[Fpu] = &[
    Fpu {
        name: "arm",
        about: "ARM's VFP and AArch64",
        extended: Format::F80,
        engine: Engine::Chip(Chip {
            rules: Rules::ARM,
            flush: FLUSH_BOTH,
            min_max: MinMax::Ieee(MinMaxNan::Propagate),
            is_extended_inside: false,
        }),
    },
    Fpu {
        name: "riscv",
        about: "RISC-V",
        extended: Format::F80,
        engine: Engine::Chip(Chip {
            rules: Rules::RISC_V,
            flush: Modes::empty(),
            min_max: MinMax::Ieee(MinMaxNan::Ignore),
            is_extended_inside: false,
        }),
    },
    Fpu {
        name: "sse",
        about: "x86's SSE, AVX and FMA instructions",
        extended: Format::F80,
        engine: Engine::Chip(Chip {
            rules: Rules::SSE,
            flush: FLUSH_BOTH,
            min_max: MinMax::SecondUnlessBeaten,
            is_extended_inside: false,
        }),
    },
    Fpu {
        name: "x87",
        about: "The x87, which computes f32 and f64 in extended precision and rounds again to store",
        extended: Format::F80,
        engine: Engine::Chip(Chip {
            rules: Rules::X87,
            flush: Modes::empty(),
            min_max: MinMax::Ieee(MinMaxNan::Propagate),
            is_extended_inside: true,
        }),
    },
    Fpu {
        name: "fpa11",
        about: "ARM's FPA11 with its support code",
        extended: Format::F80M,
        engine: Engine::Fpa(Model::Fpa11),
    },
    Fpu {
        name: "nwfpe",
        about: "Linux's emulator of the FPA, quirks included",
        extended: Format::F80,
        engine: Engine::Fpa(Model::Nwfpe),
    },
];

pub struct Job {
    pub operation: Operation,
    /// As many as the operation takes, all in one format.
    pub operands: Vec<Binary>,
    pub rounding: Rounding,
    pub precision: Precision,
    pub flush: bool,
}

#[derive(Clone, Copy)]
pub enum Value {
    Float(Binary),
    Integer { value: i128, width: u32 },
    Order(Option<Ordering>),
}

impl From<Binary> for Value {
    fn from(x: Binary) -> Self {
        Self::Float(x)
    }
}

pub struct Answer {
    pub value: Value,
    pub flags: Flags,
    /// What the reader should know, lest they take this for something else.
    pub notes: Vec<&'static str>,
}

impl Answer {
    pub const fn new(value: Value, flags: Flags) -> Self {
        Self {
            value,
            flags,
            notes: Vec::new(),
        }
    }
}

/// The answer, or why the FPU has none.
pub type Reply = Result<Answer, &'static str>;

impl Fpu {
    pub fn possible_value(&self) -> PossibleValue {
        PossibleValue::new(self.name).help(self.about)
    }

    /// The rules by which text is rounded for it.
    pub const fn rules(&self) -> Rules {
        match &self.engine {
            Engine::Chip(chip) => chip.rules,
            Engine::Fpa(_) => Rules::ARM,
        }
    }

    pub fn run(&self, job: &Job) -> Reply {
        let (reply, can_flush, has_control) = match &self.engine {
            Engine::Chip(chip) => (
                chip.run(self, job),
                !chip.flush.is_empty(),
                chip.is_extended_inside,
            ),
            &Engine::Fpa(model) => (fpa::run(model, self, job), model == Model::Fpa11, false),
        };
        let mut answer = reply?;
        if job.flush && !can_flush {
            answer.notes.push("has no flush-to-zero mode");
        }
        if job.precision != Precision::Extended && !has_control {
            answer.notes.push("has no precision control");
        }
        Ok(answer)
    }
}
