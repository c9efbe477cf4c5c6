//! The table of FPUs, and what each is asked and answers.

use std::cmp::Ordering;

use anyfpu::{Flags, Rounding, Rules};
use anyfpu_convert::{Binary, Format};
use clap::builder::PossibleValue;

use super::operation::Operation;
use super::{chip, fpa, m88k, m68881, sane, vfp};

/// In the order of `--all`.
pub const FPUS: &[Fpu] = &[
    chip::ARM,
    chip::RISC_V,
    chip::SSE,
    chip::X87,
    fpa::FPA11,
    fpa::NWFPE,
    vfp::VFPV2,
    vfp::VFPV4,
    m68881::M68881,
    m68881::M68882,
    m68881::M68040,
    sane::SANE,
    m88k::IEEE,
    m88k::MACH,
];

pub struct Fpu {
    pub name: &'static str,
    pub about: &'static str,
    /// What `f80` means to it.
    pub extended: Format,
    pub engine: &'static dyn Engine,
}

/// What does the work of an [`Fpu`].
pub trait Engine {
    fn run(&self, fpu: &Fpu, job: &Job) -> Reply;

    /// The rules by which text is rounded for it.
    fn rules(&self) -> Rules {
        Rules::ARM
    }

    /// Whether it obeys [`Job::flush`].
    fn can_flush(&self) -> bool {
        false
    }

    /// Whether it obeys [`Job::precision`].
    fn has_precision_control(&self) -> bool {
        false
    }
}

pub struct Job {
    pub operation: Operation,
    /// The floating-point operands, all in one format.
    pub operands: Vec<Binary>,
    /// The last operand of `powi` and `scalb`.
    pub integer: i32,
    pub rounding: Rounding,
    pub precision: Control,
    pub flush: bool,
}

/// A setting of the precision control.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Control {
    #[value(name = "24")]
    Single,
    #[value(name = "53")]
    Double,
    #[value(name = "64")]
    Extended,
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
    /// The second result of `sincos`.
    pub cosine: Option<Binary>,
    pub flags: Flags,
    /// What the reader should know, lest they take this for something else.
    pub notes: Vec<&'static str>,
}

impl Answer {
    pub const fn new(value: Value, flags: Flags) -> Self {
        Self {
            value,
            cosine: None,
            flags,
            notes: Vec::new(),
        }
    }
}

/// The answer, or why the FPU has none.
pub type Reply = Result<Answer, &'static str>;

pub const NO_INSTRUCTION: &str = "no such instruction";
pub const NO_FORMAT: &str = "no such format";
pub const NO_ROUNDING: &str = "no such rounding mode";

impl Fpu {
    pub fn possible_value(&self) -> PossibleValue {
        PossibleValue::new(self.name).help(self.about)
    }

    pub fn run(&self, job: &Job) -> Reply {
        let mut answer = self.engine.run(self, job)?;
        if job.flush && !self.engine.can_flush() {
            answer.notes.push("has no flush-to-zero mode");
        }
        if job.precision != Control::Extended && !self.engine.has_precision_control() {
            answer.notes.push("has no precision control");
        }
        Ok(answer)
    }
}
