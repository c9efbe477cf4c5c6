//! The 88100's FPU.

use ::anyfpu_m88k::{Host, Instruction, Model, Op, Outcome, Precision, Reply, Value, Vector};
#[cfg(test)]
use ::anyfpu_m88k::{fcr, fpcr, fpecr, fpsr};
use anyfpu_core::Shielded;

use crate::env::anyfpu_rounding;
use crate::handle::{self, Guarded, Recent, allocate, free, inspect};
use crate::interface::{In, Out, Place};
use crate::status::{Char, Error, Status, anyfpu_status};

type Fpu = ::anyfpu_m88k::Fpu<Shielded>;
type anyfpu_m88k = Guarded<Unit>;
type Reader<'a> = Option<&'a anyfpu_m88k>;
type Handle<'a> = handle::Handle<'a, Unit>;

const TEXT_SIZE: usize = 40;

struct Unit {
    fpu: Fpu,
    recent: Recent<Option<Instruction>>,
}

struct Cpu<'a> {
    registers: &'a mut [u32],
    is_privileged: bool,
}

impl Host for Cpu<'_> {
    #[inline(always)]
    fn register(&self, number: usize) -> u32 {
        self.registers[number]
    }

    #[inline(always)]
    fn set_register(&mut self, number: usize, value: u32) {
        self.registers[number] = value;
    }

    fn is_privileged(&self) -> bool {
        self.is_privileged
    }
}

impl From<Outcome> for anyfpu_status {
    #[inline(always)]
    fn from(outcome: Outcome) -> Self {
        Self::from(match outcome {
            Outcome::Done => Status::Ok,
            Outcome::Undefined => Status::Undefined,
            Outcome::Trap(_) => Status::Trap,
            Outcome::Vector(Vector::IntegerDivide) => Status::IntegerDivide,
            Outcome::Vector(Vector::Precise) => Status::Precise,
            Outcome::Vector(Vector::Imprecise) => Status::Imprecise,
        })
    }
}

impl Handle<'_> {
    /// Runs an operation, once there is known to be a place for its result.
    #[inline(always)]
    fn answer<T: Copy>(
        self,
        result: Out<T>,
        operation: impl FnOnce(&mut Fpu) -> Reply<T>,
    ) -> Result<anyfpu_status, Error> {
        let place: Place<T> = result.place()?;
        let reply = operation(&mut self.unit()?.fpu);
        place.set(reply.value);
        Ok(reply.outcome.into())
    }
}

#[inline(always)]
fn below(end: u32, number: u32) -> Result<u32, Error> {
    (number < end).then_some(number).ok_or(Error::OutOfRange)
}

#[inline(always)]
fn register(number: u32) -> Result<usize, Error> {
    Ok(below(32, number)? as usize)
}

#[inline(always)]
fn value(size: anyfpu_m88k_size, bits: u64) -> Result<Value, Error> {
    Ok(Value::from_bits(size.get()?, bits))
}

section! {
    "Motorola 88100"

    /// An 88100's FPU: its control registers. Numbers live in the CPU's registers.
    opaque anyfpu_m88k;

    /// What becomes of the cases that the chip leaves to software.
    enum anyfpu_m88k_model: u32 as Model {
        /// They are completed as IEEE 754 requires, and so is div of a negative number.
        M88K_MODEL_IEEE = Model::Ieee,
        /// They are completed by the rules of Mach's handler.
        M88K_MODEL_MACH = Model::Mach,
        /// They take the chip's vectors, with its registers filled in.
        M88K_MODEL_BARE = Model::Bare,
    }

    /// An FPU with every register zero. Null if the model is unknown or memory has run out.
    fn m88k_new(model: anyfpu_m88k_model) -> *mut anyfpu_m88k {
        let fpu = Fpu::with_accel(model.get()?, Shielded::fastest());
        Ok(allocate(Unit { fpu, recent: Recent::new(Instruction::decode) }))
    }

    /// Frees an FPU. It does nothing for null.
    fn m88k_free(fpu: *mut anyfpu_m88k) -> () {
        // SAFETY: C passed null or an FPU that it has not freed.
        unsafe { free(fpu) }
    }

    /// The model, which a save state can change.
    fn m88k_get_model(fpu: Reader) -> anyfpu_m88k_model {
        inspect(fpu, |unit| anyfpu_m88k_model::of(unit.fpu.model()))
    }

    /// The numbers of the control registers, and the bits of three of them.
    const {
        M88K_FPECR = fcr::FPECR,
        M88K_FPHS1 = fcr::FPHS1,
        M88K_FPLS1 = fcr::FPLS1,
        M88K_FPHS2 = fcr::FPHS2,
        M88K_FPLS2 = fcr::FPLS2,
        M88K_FPPT = fcr::FPPT,
        M88K_FPRH = fcr::FPRH,
        M88K_FPRL = fcr::FPRL,
        M88K_FPIT = fcr::FPIT,
        M88K_FPSR = fcr::FPSR,
        M88K_FPCR = fcr::FPCR,
        M88K_FPECR_FINX = fpecr::FINX,
        M88K_FPECR_FOVF = fpecr::FOVF,
        M88K_FPECR_FUNF = fpecr::FUNF,
        M88K_FPECR_FDVZ = fpecr::FDVZ,
        M88K_FPECR_FROP = fpecr::FROP,
        M88K_FPECR_FPRV = fpecr::FPRV,
        M88K_FPECR_FUNIMP = fpecr::FUNIMP,
        M88K_FPECR_FIOV = fpecr::FIOV,
        /// From the top: invalid, divide by zero, underflow, overflow, inexact.
        M88K_FPSR_FLAGS = fpsr::FLAGS,
        /// The enables, in the same order.
        M88K_FPCR_TRAPS = fpcr::TRAPS,
        /// 0 to nearest, 1 toward zero, 2 down, 3 up.
        M88K_FPCR_ROUNDING = fpcr::ROUNDING,
    }

    /// fcr0 to fcr63, as a supervisor sees them. Only the FPECR, FPSR and FPCR take a new value.
    fn m88k_get_control(fpu: Reader, number: u32) -> u32 {
        let number = below(64, number)?;
        inspect(fpu, |unit| unit.fpu.control_register(number))
    }
    fn m88k_set_control(fpu: Handle, number: u32, value: u32) -> anyfpu_status {
        fpu.unit()?.fpu.set_control_register(below(64, number)?, value);
        Ok(anyfpu_status::OK)
    }

    /// The mode in force while the FPCR says round-to-nearest. No real 88100 can change it.
    fn m88k_redirected_rounding(fpu: Reader) -> anyfpu_rounding {
        inspect(fpu, |unit| anyfpu_rounding::of(unit.fpu.redirected_rounding()))
    }
    fn m88k_redirect_rounding(fpu: Handle, rounding: anyfpu_rounding) -> anyfpu_status {
        fpu.unit()?.fpu.redirect_rounding(rounding.get()?);
        Ok(anyfpu_status::OK)
    }

    /// A save state has this many bytes, the same on every host. Bytes that are refused leave the
    /// FPU as it was.
    const { M88K_SAVE_SIZE = ::anyfpu_m88k::Fpu::SAVE_LEN, }
    fn m88k_save(fpu: Reader, buffer: Out<u8>, size: usize) -> anyfpu_status {
        buffer.fill(size, &inspect(fpu, |unit| unit.fpu.save())?)?;
        Ok(anyfpu_status::OK)
    }
    fn m88k_restore(fpu: Handle, bytes: In<u8>, size: usize) -> anyfpu_status {
        // SAFETY: C passed `size` bytes.
        let bytes = unsafe { bytes.array(size)?.as_ref() };
        fpu.unit()?.fpu = Fpu::restore_with_accel(bytes, Shielded::fastest())?;
        Ok(anyfpu_status::OK)
    }

    /// Runs a floating-point instruction, fldcr, fstcr, fxcr, mul, div or divu on the CPU's 32
    /// `registers`, of which the first must be zero. Any other word is ANYFPU_UNDEFINED.
    /// ANYFPU_TRAP means that it completed, but set an FPSR flag that the FPCR enables. A status
    /// named ANYFPU_M88K_ is the number of a vector that the CPU must take.
    fn m88k_execute(fpu: Handle, word: u32, registers: Out<u32>, is_privileged: u8) -> anyfpu_status {
        // SAFETY: C passed 32 registers, and runs nothing during the call.
        let registers = unsafe { registers.array(32)?.as_mut() };
        let unit = &mut *fpu.unit()?;
        Ok(anyfpu_status::from(match unit.recent.get(word, Instruction::decode) {
            Some(instruction) => unit.fpu.execute(instruction, &mut Cpu { registers, is_privileged: is_privileged != 0 }),
            None if Instruction::undefined_vector(word) == Vector::Precise as u32 => unit.fpu.refuse(word),
            None => Outcome::Undefined,
        }))
    }

    /// Call this in place of that while the PSR disables the FPU. It gives ANYFPU_M88K_PRECISE.
    fn m88k_refuse(fpu: Handle, word: u32) -> anyfpu_status {
        Ok(fpu.unit()?.fpu.refuse(word).into())
    }

    /// Writes any 88100 instruction as the assembler reads it, with a terminator; or gives
    /// ANYFPU_UNDEFINED and an empty text. This size is always enough.
    const { M88K_TEXT_SIZE = TEXT_SIZE, }
    fn m88k_disassemble(word: u32, address: u32, text: Out<Char>, size: usize) -> anyfpu_status {
        let instruction = Instruction::decode(word);
        text.print::<TEXT_SIZE>(size, instruction.map(|instruction| instruction.at(address)))?;
        Ok(instruction.map_or(Status::Undefined, |_| Status::Ok).into())
    }

    /// The rest are for hosts that decode for themselves. A number is its size and its bits, as an
    /// instruction's fields and registers give them. `rd` is the destination's number, which a
    /// handler needs. `result` is written only if that register would be.
    enum anyfpu_m88k_size: u32 as Precision {
        M88K_SINGLE = Precision::Single,
        M88K_DOUBLE = Precision::Double,
    }

    /// One of the wrong kind for its function is ANYFPU_UNDEFINED.
    enum anyfpu_m88k_op: u32 as Op {
        M88K_FMUL = Op::Fmul,
        M88K_FADD = Op::Fadd,
        M88K_FSUB = Op::Fsub,
        M88K_FDIV = Op::Fdiv,
        M88K_INT = Op::Int,
        M88K_NINT = Op::Nint,
        M88K_TRNC = Op::Trnc,
        M88K_MUL = Op::Mul,
        M88K_DIV = Op::Div,
        M88K_DIVU = Op::Divu,
    }

    /// fadd, fsub, fmul and fdiv.
    fn m88k_arithmetic(
        fpu: Handle, op: anyfpu_m88k_op, rd: u32, size: anyfpu_m88k_size,
        a_size: anyfpu_m88k_size, a: u64, b_size: anyfpu_m88k_size, b: u64, result: Out<u64>,
    ) -> anyfpu_status {
        let (op, rd, size, a, b) = (op.get()?, register(rd)?, size.get()?, value(a_size, a)?, value(b_size, b)?);
        fpu.answer(result, |fpu| fpu.arithmetic(op, rd, size, a, b).map(Value::to_bits))
    }

    /// fcmp.
    fn m88k_compare(
        fpu: Handle, rd: u32, a_size: anyfpu_m88k_size, a: u64, b_size: anyfpu_m88k_size, b: u64, result: Out<u32>,
    ) -> anyfpu_status {
        let (rd, a, b) = (register(rd)?, value(a_size, a)?, value(b_size, b)?);
        fpu.answer(result, |fpu| fpu.compare(rd, a, b))
    }

    /// flt.
    fn m88k_float(fpu: Handle, rd: u32, size: anyfpu_m88k_size, integer: i32, result: Out<u64>) -> anyfpu_status {
        let (rd, size) = (register(rd)?, size.get()?);
        fpu.answer(result, |fpu| fpu.float(rd, size, integer).map(Value::to_bits))
    }

    /// int, nint and trnc.
    fn m88k_fix(fpu: Handle, op: anyfpu_m88k_op, rd: u32, size: anyfpu_m88k_size, a: u64, result: Out<i32>) -> anyfpu_status {
        let (op, rd, a) = (op.get()?, register(rd)?, value(size, a)?);
        fpu.answer(result, |fpu| fpu.fix(op, rd, a))
    }

    /// mul, div and divu.
    fn m88k_integer(fpu: Handle, op: anyfpu_m88k_op, a: u32, b: u32, result: Out<u32>) -> anyfpu_status {
        let op = op.get()?;
        fpu.answer(result, |fpu| fpu.integer(op, a, b))
    }

    /// fldcr, or fstcr and fxcr if `value` is not null. `result` gets the old value.
    fn m88k_exchange_control(fpu: Handle, number: u32, value: In<u32>, is_privileged: u8, result: Out<u32>) -> anyfpu_status {
        let number = below(64, number)?;
        fpu.answer(result, |fpu| fpu.exchange_control(number, value.read().ok(), is_privileged != 0))
    }
}
