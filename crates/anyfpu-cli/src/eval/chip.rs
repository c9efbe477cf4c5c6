//! Operations of the core, under a chip's rules.

use anyfpu::math::Elementary;
use anyfpu::{Env, Flags, Float, MinMaxNan, Modes, Precision, Rules};
use anyfpu_convert::{Binary, Format, with_format};

use super::fpu::{Answer, Control, Engine, Fpu, Job, Reply, Value};
use super::operation::{Integer, Operation};

const FLUSH_BOTH: Modes = Modes::FLUSH_INPUTS.union(Modes::FLUSH_OUTPUTS);

pub const ARM: Fpu = Fpu {
    name: "arm",
    about: "ARM's VFP and AArch64",
    extended: Format::F80,
    engine: &Chip {
        rules: Rules::ARM,
        flush: FLUSH_BOTH,
        min_max: MinMax::Ieee(MinMaxNan::Propagate),
        is_extended_inside: false,
    },
};

pub const RISC_V: Fpu = Fpu {
    name: "riscv",
    about: "RISC-V",
    extended: Format::F80,
    engine: &Chip {
        rules: Rules::RISC_V,
        flush: Modes::empty(),
        min_max: MinMax::Ieee(MinMaxNan::Ignore),
        is_extended_inside: false,
    },
};

pub const SSE: Fpu = Fpu {
    name: "sse",
    about: "x86's SSE, AVX and FMA instructions",
    extended: Format::F80,
    engine: &Chip {
        rules: Rules::SSE,
        flush: FLUSH_BOTH,
        min_max: MinMax::SecondUnlessBeaten,
        is_extended_inside: false,
    },
};

pub const X87: Fpu = Fpu {
    name: "x87",
    about: "The x87, which computes f32 and f64 in extended precision and rounds again to store",
    extended: Format::F80,
    engine: &Chip {
        rules: Rules::X87,
        flush: Modes::empty(),
        min_max: MinMax::Ieee(MinMaxNan::Propagate),
        is_extended_inside: true,
    },
};

struct Chip {
    rules: Rules,
    /// What `--flush` sets.
    flush: Modes,
    min_max: MinMax,
    /// Whether singles and doubles are loaded into extended registers, and rounded again when stored.
    is_extended_inside: bool,
}

#[derive(Clone, Copy)]
enum MinMax {
    Ieee(MinMaxNan),
    /// `a < b ? a : b`, as for `MINSD`.
    SecondUnlessBeaten,
}

impl Engine for Chip {
    fn rules(&self) -> Rules {
        self.rules
    }

    fn can_flush(&self) -> bool {
        !self.flush.is_empty()
    }

    fn has_precision_control(&self) -> bool {
        self.is_extended_inside
    }

    fn run(&self, fpu: &Fpu, job: &Job) -> Reply {
        let env = &mut Env::new(self.rules);
        env.rounding = job.rounding;
        env.modes = if job.flush {
            self.flush
        } else {
            Modes::empty()
        };
        env.precision = match job.precision {
            Control::Single if self.is_extended_inside => Precision::SingleSignificand,
            Control::Double if self.is_extended_inside => Precision::DoubleSignificand,
            _ => Precision::Extended,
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

        let mut cosine = None;
        let value = match job.operation {
            Operation::ToFloat(width) => self.store(operands[0], width.on(fpu), env).into(),
            operation if operation.is_function() => {
                let (first, second) = function(job, &operands, env)?;
                cosine = second.map(|bits| register.with_bits(bits));
                register.with_bits(first).into()
            }
            _ => with_format!(register, F => self.operate::<F>(job, &operands, env)),
        };
        let mut store = |x| {
            if is_loaded {
                self.store(x, format, env)
            } else {
                x
            }
        };
        let value = match (value, job.operation) {
            (_, Operation::ToFloat(_)) => value,
            (Value::Float(x), _) => store(x).into(),
            _ => value,
        };
        let cosine = cosine.map(store);
        // ROUNDSD does not flag a subnormal operand.
        if job.operation == Operation::Rint && !self.is_extended_inside {
            env.flags -= Flags::SUBNORMAL_OPERAND;
        }
        let mut answer = Answer {
            cosine,
            ..Answer::new(value, env.flags)
        };
        if self.is_extended_inside && job.operation.is_function() {
            answer
                .notes
                .push("correctly rounded, which the chip's own functions are not");
        }
        Ok(answer)
    }
}

impl Chip {
    /// Converts from a register. The x87's stores do not flag a subnormal operand.
    fn store(&self, x: Binary, to: Format, env: &mut Env) -> Binary {
        let earlier = env.flags;
        let stored = convert(x, to, env);
        if self.is_extended_inside {
            env.flags = (env.flags - Flags::SUBNORMAL_OPERAND) | earlier;
        }
        stored
    }

    fn operate<F: Float>(&self, job: &Job, operands: &[Binary], env: &mut Env) -> Value {
        let [a, b, c] = unpack::<F>(operands);
        let rounding = env.rounding;
        let integer = |value: i128, width| Value::Integer { value, width };
        let result = match (job.operation, self.min_max) {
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
            (Operation::Scalb, _) => a.scalb(job.integer, env),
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
            _ => {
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

/// The bits of a function's result, and those of the cosine for `sincos`.
fn function(
    job: &Job,
    operands: &[Binary],
    env: &mut Env,
) -> Result<(u128, Option<u128>), &'static str> {
    fn apply<F: Elementary>(job: &Job, operands: &[Binary], env: &mut Env) -> (u128, Option<u128>) {
        let [a, b, _] = unpack::<F>(operands);
        let result: F = match job.operation {
            Operation::Unary(function) => function.apply(a, env),
            Operation::Binary(function) => function.apply(a, b, env),
            Operation::Powi => a.powi(job.integer, env),
            Operation::SinCos => {
                let (sine, cosine) = a.sin_cos(env);
                return (sine.to_raw(), Some(cosine.to_raw()));
            }
            _ => unreachable!("the caller passes only functions"),
        };
        (result.to_raw(), None)
    }
    // The x87's precision control does not govern its functions.
    env.precision = Precision::Extended;
    Ok(match operands[0].format {
        Format::F16 => apply::<anyfpu::F16>(job, operands, env),
        Format::BF16 => apply::<anyfpu::BF16>(job, operands, env),
        Format::F32 => apply::<anyfpu::F32>(job, operands, env),
        Format::F64 => apply::<anyfpu::F64>(job, operands, env),
        Format::F80 => apply::<anyfpu::F80>(job, operands, env),
        Format::F80M => apply::<anyfpu::F80M>(job, operands, env),
        Format::F128 => return Err("elementary functions go up to f80"),
    })
}
