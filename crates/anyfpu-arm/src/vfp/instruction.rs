//! Decoded instructions.

use super::encoding::{self as field, RegisterField};
use super::registers::UPPER_HALF;
use super::{
    Feature, Form, Model, Op, Precision, Reg, Shape, SystemRegister, Undefined, Value, neon,
};
use crate::field::CONDITION;

pub(super) const ALWAYS: u8 = 14;
pub(super) const PC: usize = 15;

const IS_DOUBLE: u8 = 1 << 4;
const WRITES_BACK: u8 = 1 << 5;
const SUBTRACTS: u8 = 1 << 6;

/// A decoded instruction. It depends only on its encoding, so a host may cache it.
///
/// It displays as GNU `objdump` prints it. An accessor for a field that the instruction's
/// [`Shape`] lacks returns something meaningless.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(8))]
pub struct Instruction {
    op: Op,
    form: Form,
    /// The places of the registers. A copy, a load or a store has its one FPU register in `d`, and
    /// the numbers of `Rn` or `Rt2` in `n` and of `Rt` in `m`; a list has its length in `m`.
    pub(super) d: u8,
    pub(super) n: u8,
    pub(super) m: u8,
    /// The condition, and above it three switches.
    options: u8,
    /// An offset, a count of fraction bits, or the top of a constant.
    pub(super) immediate: i16,
}

const _: () = assert!(size_of::<Option<Instruction>>() == 8);

impl Model {
    /// Decodes an ARM instruction word, or says why this unit has no such instruction.
    pub fn decode(self, word: u32) -> Result<Instruction, Undefined> {
        Instruction::decode(word).and_then(|instruction| self.check(instruction))
    }

    /// The same for a 32-bit Thumb instruction, whose first halfword is the top of `halfwords`.
    pub fn decode_thumb(self, halfwords: u32) -> Result<Instruction, Undefined> {
        Instruction::decode_thumb(halfwords).and_then(|instruction| self.check(instruction))
    }

    /// The instruction, if this unit has it.
    #[inline(always)]
    pub fn check(self, instruction: Instruction) -> Result<Instruction, Undefined> {
        match instruction.needs() & !self.features() {
            0 if instruction.is_vfpv2_only() && self != Self::Vfpv2 => Err(Undefined::Reserved),
            0 => Ok(instruction),
            lacking => Err(Undefined::Needs(
                Feature::ALL[lacking.trailing_zeros() as usize],
            )),
        }
    }
}

/// The ARM word for a Thumb instruction of a coprocessor or of NEON, whose first halfword is the
/// top of `halfwords`.
pub const fn arm_word(halfwords: u32) -> Option<u32> {
    let low = halfwords & 0x00ff_ffff;
    match halfwords >> 24 {
        0xec..=0xee | 0xfc..=0xfe => Some(halfwords),
        0xef => Some(0xf200_0000 | low),
        0xff => Some(0xf300_0000 | low),
        0xf9 => Some(0xf400_0000 | low),
        _ => None,
    }
}

impl Instruction {
    /// Decodes an ARM word for whichever unit has it. See [`Model::decode`] for one unit.
    pub fn decode(word: u32) -> Result<Self, Undefined> {
        let is_coprocessor = matches!(word >> 24 & 15, 0xc..=0xe);
        let op = match is_coprocessor && word >> 9 & 7 == 0b101 {
            true => Op::of(word).ok_or(Undefined::Reserved),
            false => Err(Undefined::NotVfp),
        };
        let op = op.map_err(|why| neon::classify(word).unwrap_or(why))?;
        let mut instruction = Self::with_fields(op, word);
        instruction.validate()?;
        instruction.form = Form::of(instruction);
        Ok(instruction)
    }

    /// The same for a 32-bit Thumb instruction, whose first halfword is the top of `halfwords`.
    pub fn decode_thumb(halfwords: u32) -> Result<Self, Undefined> {
        Self::decode(arm_word(halfwords).ok_or(Undefined::NotVfp)?)
    }

    fn with_fields(op: Op, word: u32) -> Self {
        let is_double = field::IS_DOUBLE.is_set(word);
        let precision = [Precision::Single, Precision::Double][usize::from(is_double)];
        let place = |field: RegisterField, size| Reg::new(size, field.of(word, size)).place();
        let [d_size, m_size] = op.shape().precisions(precision);
        let (d, n) = (place(field::VD, d_size), place(field::VN, precision));
        let m = place(field::VM, m_size);
        let (rn, rt) = (field::RN.of(word) as u8, field::RT.of(word) as u8);
        let words = field::WORDS.of(word) as u8;
        let subtracts = op.shape().accesses_memory() && !field::UP.is_set(word);
        let offset = i16::from(words) * if subtracts { -4 } else { 4 };
        let (d, n, m, immediate) = match op.shape() {
            Shape::Dyadic => (d, n, m, 0),
            Shape::Monadic | Shape::Compare | Shape::Resize | Shape::ToWord | Shape::FromWord => {
                (d, 0, m, 0)
            }
            Shape::CompareZero => (d, 0, 0, 0),
            Shape::Immediate => {
                let code = rn << 4 | field::CONSTANT_LOW.of(word) as u8;
                (d, 0, 0, expand(code, precision))
            }
            Shape::Fixed => {
                let size = 16 << field::FIXED_IS_32_BIT.of(word);
                (
                    d,
                    0,
                    d,
                    size - i16::from(field::VM.of(word, Precision::Single)),
                )
            }
            Shape::CoreSingle => (n, 0, rt, 0),
            Shape::CoreLane => (n + 4 * field::LANE.of(word) as u8, 0, rt, 0),
            Shape::CorePair => (m, rn, rt, 0),
            Shape::System => (0, rn, rt, 0),
            Shape::Transfer => (d, rn, 0, offset),
            Shape::Multiple => (d, rn, words >> u8::from(is_double), offset),
        };
        let writes_back = op.shape() == Shape::Multiple && field::WRITE_BACK.is_set(word);
        let options = (CONDITION.of(word) as u8).min(ALWAYS)
            | (IS_DOUBLE * u8::from(is_double))
            | (WRITES_BACK * u8::from(writes_back))
            | (SUBTRACTS * u8::from(subtracts));
        Self {
            op,
            form: Form::General,
            d,
            n,
            m,
            options,
            immediate,
        }
    }

    /// A data-processing instruction, from the places of its registers.
    #[inline(always)]
    pub(super) fn assemble(
        op: Op,
        precision: Precision,
        [d, n, m]: [u8; 3],
        immediate: i16,
    ) -> Self {
        let options = ALWAYS | (IS_DOUBLE * precision as u8);
        Self {
            op,
            form: Form::of_operation(op, precision),
            d,
            n,
            m,
            options,
            immediate,
        }
    }

    fn validate(self) -> Result<(), Undefined> {
        let names_pc = self.rt() == PC;
        let unpredictable = match self.op.shape() {
            Shape::Fixed => self.immediate < 0,
            Shape::CoreSingle | Shape::CoreLane => names_pc,
            Shape::CorePair => {
                names_pc
                    || self.rt2() == PC
                    || self.d() == Reg::S(31)
                    || self.op == Op::VmovFromPair && self.rt() == self.rt2()
            }
            Shape::System => {
                let register = self.system_register().ok_or(Undefined::Reserved)?;
                names_pc && (self.op, register) != (Op::Vmrs, SystemRegister::Fpscr)
            }
            Shape::Multiple => {
                let registers = if self.has_spare_word() { 16 } else { 32 };
                self.count() == 0
                    || self.count() * usize::from(self.precision().bytes()) > 128
                    || usize::from(self.d().number()) + self.count() > registers
                    || self.writes_back() && self.rn() == PC
            }
            _ => false,
        };
        if unpredictable {
            Err(Undefined::Unpredictable)
        } else {
            Ok(())
        }
    }

    /// The set of features that it needs.
    #[inline(always)]
    fn needs(self) -> u16 {
        let (shape, own) = (self.op.shape(), self.op.encoding().needs);
        let is_double = self.precision() == Precision::Double;
        let last_place = match shape {
            Shape::Multiple => self.d + (self.m - 1) * self.precision().bytes(),
            _ => self.d | self.n | self.m,
        };
        let computes_double = shape == Shape::Resize || is_double && shape.is_data_processing();
        let beyond_fpscr = shape == Shape::System && self.n != SystemRegister::Fpscr as u8;
        own.map_or(0, |feature| feature.when(true))
            | Feature::Fpv5.when(is_double && own == Some(Feature::HalfPrecision))
            | Feature::Fpv5.when(beyond_fpscr && self.n == SystemRegister::Mvfr2 as u8)
            | Feature::DoublePrecision.when(computes_double)
            | Feature::D32.when(last_place >= UPPER_HALF)
            | Feature::SystemRegisters.when(beyond_fpscr)
    }

    #[inline(always)]
    fn is_vfpv2_only(self) -> bool {
        self.op.shape() == Shape::System && self.n >= SystemRegister::Fpinst as u8
    }

    /// The operation.
    #[inline(always)]
    pub const fn op(self) -> Op {
        self.op
    }

    /// The fast path that may run it.
    #[inline(always)]
    pub const fn form(self) -> Form {
        self.form
    }

    /// The ARM's condition code, 0 to 14. The host tests it. It is 14, always, in Thumb.
    #[inline(always)]
    pub const fn condition(self) -> u8 {
        self.options & 15
    }

    /// The same instruction under another condition, as when it is to be shown in an IT block.
    #[must_use]
    pub const fn with_condition(mut self, condition: u8) -> Self {
        let condition = if condition < ALWAYS {
            condition
        } else {
            ALWAYS
        };
        self.options = self.options & !15 | condition;
        self
    }

    /// The precision that it names.
    #[inline(always)]
    pub const fn precision(self) -> Precision {
        if self.options & IS_DOUBLE == 0 {
            Precision::Single
        } else {
            Precision::Double
        }
    }

    /// The destination, or the first operand of a comparison. For a copy, a load or a store, it is
    /// the first FPU register.
    #[inline]
    pub const fn d(self) -> Reg {
        Reg::at(self.d, self.op.shape().precisions(self.precision())[0])
    }

    /// The first operand of a dyadic operation.
    #[inline]
    pub const fn n(self) -> Reg {
        Reg::at(self.n, self.precision())
    }

    /// The last operand.
    #[inline]
    pub const fn m(self) -> Reg {
        Reg::at(self.m, self.op.shape().precisions(self.precision())[1])
    }

    /// Which half of its double a [`Shape::CoreLane`] instruction copies: 0 for the low one.
    pub const fn lane(self) -> u8 {
        self.d / 4 % 2
    }

    /// The ARM register of a copy. In VMRS, 15 stands for the ARM's flags.
    #[inline(always)]
    pub const fn rt(self) -> usize {
        self.m as usize % 16
    }

    /// The ARM register for the second word of a pair.
    #[inline(always)]
    pub const fn rt2(self) -> usize {
        self.rn()
    }

    /// The base register of a load or store.
    #[inline(always)]
    pub const fn rn(self) -> usize {
        self.n as usize % 16
    }

    /// The signed offset of VLDR or VSTR. For a list, it is how far write-back moves the base.
    #[inline(always)]
    pub const fn offset(self) -> i32 {
        self.immediate as i32
    }

    /// Whether a list's base register is updated.
    #[inline(always)]
    pub const fn writes_back(self) -> bool {
        self.options & WRITES_BACK != 0
    }

    /// How many registers a list has.
    #[inline(always)]
    pub const fn count(self) -> usize {
        self.m as usize
    }

    /// The register that VMRS or VMSR names.
    #[inline]
    pub fn system_register(self) -> Option<SystemRegister> {
        SystemRegister::new(self.n.into())
    }

    /// How many fraction bits a fixed-point number has.
    pub const fn fraction_bits(self) -> i32 {
        self.immediate as i32
    }

    /// The constant of [`Op::VmovImmediate`].
    #[inline]
    pub const fn constant(self) -> Value {
        let shift = 8 * self.precision().bytes() - 16;
        Value::from_bits(self.precision(), (self.immediate as u64) << shift)
    }

    /// Whether the offset has a minus sign, which even zero may.
    pub(super) const fn subtracts(self) -> bool {
        self.options & SUBTRACTS != 0
    }

    /// Whether this is FLDMX or FSTMX, which leave a word unused after the list.
    pub(super) const fn has_spare_word(self) -> bool {
        self.immediate % self.precision().bytes() as i16 != 0
    }
}

/// The top 16 bits of the constant with this 8-bit code; the rest are zero.
pub(super) const fn expand(code: u8, precision: Precision) -> i16 {
    let (sign, small, rest) = (code as u16 >> 7, code & 0x40 != 0, code as u16 & 0x3f);
    let magnitude = match (precision, small) {
        (Precision::Single, false) => 0x4000 | rest << 3,
        (Precision::Single, true) => 0x3e00 | rest << 3,
        (Precision::Double, false) => 0x4000 | rest,
        (Precision::Double, true) => 0x3fc0 | rest,
    };
    (sign << 15 | magnitude) as i16
}
