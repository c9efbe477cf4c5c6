//! Operations of the core, under a chip's rules.

use anyfpu::math::Elementary;
use anyfpu::{Env, Flags, Float, MinMaxNan, Modes, Precision, Rules};
use anyfpu_convert::{Binary, Format, with_format};

use super::fpu::{Answer, Fpu, Job, Reply, Value};
use super::operation::{Integer, Operation};

pub struct Chip {
    pub rules: Rules,
    /// What `--flush` sets.
    pub flush: Modes,
    pub min_max: MinMax,
    /// Whether singles and doubles are loaded into extended registers, and rounded again when stored.
    pub is_extended_inside: bool,
}

#[derive(Clone, Copy)]
pub enum MinMax {
    Ieee(MinMaxNan),
    /// `a < b ? a : b`, as for `MINSD`.
    SecondUnlessBeaten,
}

impl Chip {
    pub fn run(&self, fpu: &Fpu, job: &Job) -> Reply {
        let env = &mut Env::new(self.rules);
        env.rounding = job.rounding;
        env.modes = if job.flush {
            self.flush
        } else {
            Modes::empty()
        };
        env.precision = if self.is_extended_inside {
            job.precision
        } else {
            Precision::Extended
        };

        let format = job.operands[0].format;
        let steps_by_format = matches!(job.operation, Operation::NextUp | Operation::NextDown);
        let is_loaded = self.is_extended_inside
            && matches!(format, Format::F32 | Format::F64)
            && !steps_by_format;
        let load = |&x| {
            if is_loaded {
                convert(x, fpu.extended, env)
            } else {
                x
            }
        };
        let operands: Vec<_> = job.operands.iter().map(load).collect();
        let register = operands[0].format;

        let value = match job.operation {
            Operation::ToFloat(width) => self.store(operands[0], width.on(fpu), env).into(),
            Operation::Unary(_) | Operation::Binary(_) => register
                .with_bits(function(job.operation, &operands, env)?)
                .into(),
            operation => with_format!(register, F => self.operate::<F>(operation, &operands, env)),
        };
        let value = match (value, job.operation) {
            (_, Operation::ToFloat(_)) => value,
            (Value::Float(x), _) if is_loaded => self.store(x, format, env).into(),
            _ => value,
        };
        // ROUNDSD does not flag a subnormal operand.
        if job.operation == Operation::Rint && !self.is_extended_inside {
            env.flags -= Flags::SUBNORMAL_OPERAND;
        }
        let mut answer = Answer::new(value, env.flags);
        if self.is_extended_inside
            && matches!(job.operation, Operation::Unary(_) | Operation::Binary(_))
        {
            answer
                .notes
                .push("correctly rounded, which the chip's own functions are not");
        }
        Ok(answer)
    }

    /// Converts from a register. The x87's stores do not flag a subnormal operand.
    fn store(&self, x: Binary, to: Format, env: &mut Env) -> Binary {
        let earlier = env.flags;
        let stored = convert(x, to, env);
        if self.is_extended_inside {
            env.flags = (env.flags - Flags::SUBNORMAL_OPERAND) | earlier;
        }
        stored
    }

    fn operate<F: Float>(&self, operation: Operation, operands: &[Binary], env: &mut Env) -> Value {
        let [a, b, c] = unpack::<F>(operands);
        let rounding = env.rounding;
        let integer = |value: i128, width| Value::Integer { value, width };
        let result = match (operation, self.min_max) {
            (Operation::Add, _) => a.add(b, env),
            (Operation::Sub, _) => a.sub(b, env),
            (Operation::Mul, _) => a.mul(b, env),
            (Operation::Div, _) => a.div(b, env),
            (Operation::Sqrt, _) => a.sqrt(env),
            (Operation::Fma, _) => a.mul_add(b, c, env),
            (Operation::Rem, _) => a.remainder(b, env).value,
            (Operation::Fmod, _) => a.truncating_remainder(b, env).value,
            (Operation::Rint, _) => a.round_to_integral(rounding, env),
            (Operation::Neg, _) => a.neg(),
            (Operation::Abs, _) => a.abs(),
            (Operation::Min, MinMax::Ieee(nans)) => a.min(b, nans, env),
            (Operation::Max, MinMax::Ieee(nans)) => a.max(b, nans, env),
            (Operation::Min, MinMax::SecondUnlessBeaten) => {
                as_read(if a.less_than(b, env) { a } else { b }, env)
            }
            (Operation::Max, MinMax::SecondUnlessBeaten) => {
                as_read(if b.less_than(a, env) { a } else { b }, env)
            }
            (Operation::Logb, _) => a.logb(env),
            (Operation::NextUp, _) => a.next_up(env),
            (Operation::NextDown, _) => a.next_down(env),
            (Operation::Compare, _) => return Value::Order(a.compare(b, env)),
            (Operation::ToInteger(Integer::I32), _) => {
                return integer(a.to_int::<i32>(rounding, env).into(), 32);
            }
            (Operation::ToInteger(Integer::U32), _) => {
                return integer(a.to_int::<u32>(rounding, env).into(), 32);
            }
            (Operation::ToInteger(Integer::I64), _) => {
                return integer(a.to_int::<i64>(rounding, env).into(), 64);
            }
            (Operation::ToInteger(Integer::U64), _) => {
                return integer(a.to_int::<u64>(rounding, env).into(), 64);
            }
            (Operation::ToFloat(_) | Operation::Unary(_) | Operation::Binary(_), _) => {
                unreachable!("the caller does these")
            }
        };
        operands[0].format.with_bits(result.to_raw()).into()
    }
}

/// The operands, and zeros for those that the operation lacks.
fn unpack<F: Float>(operands: &[Binary]) -> [F; 3] {
    std::array::from_fn(|index| F::from_raw(operands.get(index).map_or(0, |x| x.bits)))
}

/// The operand `x` after any flushing.
fn as_read<F: Float>(x: F, env: &Env) -> F {
    if x.is_subnormal() && env.modes.contains(Modes::FLUSH_INPUTS) {
        F::from_raw(0).copy_sign(x)
    } else {
        x
    }
}

fn convert(x: Binary, to: Format, env: &mut Env) -> Binary {
    to.with_bits(with_format!(x.format, F => with_format!(to, D => F::from_raw(x.bits).convert::<D>(env).to_raw())))
}

fn function(
    operation: Operation,
    operands: &[Binary],
    env: &mut Env,
) -> Result<u128, &'static str> {
    fn apply<F: Elementary>(operation: Operation, operands: &[Binary], env: &mut Env) -> u128 {
        let [a, b, _] = unpack::<F>(operands);
        match operation {
            Operation::Unary(function) => function.apply::<F>(a, env).to_raw(),
            Operation::Binary(function) => function.apply::<F>(a, b, env).to_raw(),
            _ => unreachable!("the caller passes only functions"),
        }
    }
    // The x87's precision control does not govern its functions.
    env.precision = Precision::Extended;
    Ok(match operands[0].format {
        Format::F16 => apply::<anyfpu::F16>(operation, operands, env),
        Format::BF16 => apply::<anyfpu::BF16>(operation, operands, env),
        Format::F32 => apply::<anyfpu::F32>(operation, operands, env),
        Format::F64 => apply::<anyfpu::F64>(operation, operands, env),
        Format::F80 => apply::<anyfpu::F80>(operation, operands, env),
        Format::F80M => apply::<anyfpu::F80M>(operation, operands, env),
        Format::F128 => return Err("elementary functions go up to f80"),
    })
}
