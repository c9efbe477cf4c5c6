//! Times batches beside a loop over Berkeley SoftFloat and beside our own scalar loop. `cargo xtask
//! bench batch` builds and runs this.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use anyfpu_core::batch::{self, Output};
use anyfpu_core::{Accel, Env, F16, F32, F64, F128, Flags, Float, Path, Rounding, Shielded, rules};
use anyhow::{Result, ensure};
use bench::batch::{Batch, COUNT, Loop, Loops};
use bench::operands::{OPERATIONS, Operands, Operation};
use bench::race::{Row, Settings, print_ratios};
use clap::Parser;
use testkit::Format;

#[derive(Parser)]
struct Arguments {
    /// The loops of c/softfloat.c, linked with Berkeley SoftFloat
    berkeley: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

const MILLION: usize = 1 << 20;
const LENGTHS: [usize; 9] = [2, 3, 4, 5, 8, 13, 32, 1024, MILLION];

/// How the arrays are worked through: in calls of `length` lanes, each with its flags clear.
#[derive(Clone, Copy)]
struct Job {
    length: usize,
    operands: Operands,
    rounding: Rounding,
    lane_flags: bool,
    shielded: bool,
}

const PLAIN: Job = Job {
    length: 1024,
    operands: Operands::Random,
    rounding: Rounding::NearestEven,
    lane_flags: false,
    shielded: false,
};

#[rustfmt::skip]
const VARIANTS: [(&str, Job); 7] = [
    ("1024 lanes", PLAIN),
    ("shielded", Job { shielded: true, ..PLAIN }),
    ("lane flags", Job { lane_flags: true, ..PLAIN }),
    ("toward zero", Job { rounding: Rounding::TowardZero, ..PLAIN }),
    ("mixed", Job { operands: Operands::Mixed, ..PLAIN }),
    ("subnormal", Job { operands: Operands::Subnormal, ..PLAIN }),
    ("a million", Job { length: MILLION, ..PLAIN }),
];

type Sse<A> = Env<rules::Sse, A>;

/// One call. Neither kind is inlined, as in an emulator's handler for a vector instruction.
type Call<F, A> = fn(Output<F>, [&[F]; 3], &mut Sse<A>);

/// Our scalar loop and our batch.
fn calls<F: Float, A: Accel>(operation: Operation) -> [Call<F, A>; 2] {
    macro_rules! both {
        ($name:ident($($operand:ident),+)) => {[
            |output, [$($operand,)+ ..], shared| {
                let len = output.values.len();
                assert!($($operand.len() == len)&&+);
                let mut env = *shared;
                match output.flags {
                    None => {
                        for (lane, value) in output.values.iter_mut().enumerate() {
                            *value = F::$name($($operand[lane],)+ &mut env);
                        }
                    }
                    Some(flags) => {
                        for (lane, (value, flags)) in output.values.iter_mut().zip(flags).enumerate() {
                            let mut own = Env { flags: Flags::empty(), ..env };
                            *value = F::$name($($operand[lane],)+ &mut own);
                            *flags = own.flags;
                            env.flags |= own.flags;
                        }
                    }
                }
                shared.flags = env.flags;
            },
            |output, [$($operand,)+ ..], env| batch::$name(output, $($operand,)+ env).unwrap(),
        ]};
    }
    match operation {
        Operation::Add => both!(add(a, b)),
        Operation::Mul => both!(mul(a, b)),
        Operation::Div => both!(div(a, b)),
        Operation::Sqrt => both!(sqrt(a)),
        Operation::Fma => both!(mul_add(a, b, c)),
    }
}

/// One operation on one format.
struct Cell<'a> {
    format: Format,
    operation: Operation,
    berkeley: Loop,
    settings: &'a Settings,
}

/// The least nanoseconds per element.
struct Times {
    berkeley: f64,
    scalar: f64,
    batch: f64,
}

impl Cell<'_> {
    fn time<F: Float>(&self, job: Job, with_berkeley: bool) -> Result<Times> {
        if job.shielded {
            self.time_on::<F, _>(job, with_berkeley, Shielded::fastest())
        } else {
            self.time_on::<F, _>(job, with_berkeley, Path::fastest())
        }
    }

    fn time_on<F: Float, A: Accel>(
        &self,
        job: Job,
        with_berkeley: bool,
        accel: A,
    ) -> Result<Times> {
        let cases = job
            .operands
            .cases(self.format, self.operation, self.settings.seed);
        let count = COUNT.max(job.length) / job.length * job.length;
        let operands = [0, 1, 2].map(|which| {
            Vec::from_iter(
                cases
                    .iter()
                    .cycle()
                    .take(count)
                    .map(|case| F::from_raw(case[which])),
            )
        });
        let mut values = vec![F::from_raw(0); count];
        let mut flags = vec![Flags::empty(); job.length];
        let mut env = Env::with_accel(rules::Sse, accel);
        env.rounding = job.rounding;

        let (mut least, mut expected) = ([f64::INFINITY; 3], None);
        let rounds = self
            .settings
            .rounds
            .div_ceil(count.div_ceil(2 * COUNT) as u32);
        for round in 0..rounds {
            for (contender, least) in least
                .iter_mut()
                .enumerate()
                .skip(usize::from(!with_berkeley))
            {
                let start = Instant::now();
                if contender == 0 {
                    let whole = Batch {
                        operands: operands.each_ref().map(|operand| operand.as_ptr().cast()),
                        results: values.as_mut_ptr().cast(),
                        count,
                        zero: 0,
                        rounding: job.rounding,
                    };
                    // SAFETY: each array holds `count` values of the loop's format.
                    unsafe { (self.berkeley)(&whole) };
                } else {
                    let call = black_box(calls::<F, A>(self.operation)[contender - 1]);
                    for (index, values) in values.chunks_exact_mut(job.length).enumerate() {
                        let inputs = operands
                            .each_ref()
                            .map(|operand| &operand[index * job.length..][..job.length]);
                        env.flags = Flags::empty();
                        call(
                            Output {
                                values,
                                flags: job.lane_flags.then_some(&mut flags),
                            },
                            inputs,
                            &mut env,
                        );
                    }
                }
                *least = least.min(start.elapsed().as_secs_f64() * 1e9 / count as f64);
                if round == 0 {
                    let results = Vec::from_iter(values.iter().map(|value| value.to_raw()));
                    ensure!(
                        *expected.get_or_insert_with(|| results.clone()) == results,
                        "the results differ"
                    );
                    values.fill(F::from_raw(0));
                }
            }
        }
        let [berkeley, scalar, batch] = least;
        Ok(Times {
            berkeley,
            scalar,
            batch,
        })
    }
}

fn main() -> Result<()> {
    let Arguments { berkeley, settings } = Arguments::parse();
    let loops = Loops::open(&berkeley)?;
    type Timer = fn(&Cell, Job, bool) -> Result<Times>;
    let formats: [(&str, Format, Timer); 4] = [
        ("f16", Format::F16, |cell, job, all| {
            cell.time::<F16>(job, all)
        }),
        ("f32", Format::F32, |cell, job, all| {
            cell.time::<F32>(job, all)
        }),
        ("f64", Format::F64, |cell, job, all| {
            cell.time::<F64>(job, all)
        }),
        ("f128", Format::F128, |cell, job, all| {
            cell.time::<F128>(job, all)
        }),
    ];

    let mut tables: [Vec<Row>; 4] = Default::default();
    for (format_name, format, time) in formats {
        for (operation, operation_name) in OPERATIONS {
            let name = format!("{format_name} {operation_name}");
            if !name.contains(&settings.cells) {
                continue;
            }
            let berkeley = loops.get(&name.replace(' ', "_"))?;
            let cell = Cell {
                format,
                operation,
                berkeley,
                settings: &settings,
            };
            let mut rows: [Vec<_>; 4] = Default::default();
            for (_, job) in VARIANTS {
                let times = time(&cell, job, true)?;
                rows[0].push(Some((times.berkeley, times.batch)));
                rows[1].push(Some((times.scalar, times.batch)));
            }
            for length in LENGTHS {
                for (row, shielded) in [(2, false), (3, true)] {
                    let times = time(
                        &cell,
                        Job {
                            length,
                            shielded,
                            ..PLAIN
                        },
                        false,
                    )?;
                    rows[row].push(Some((times.scalar, times.batch)));
                }
            }
            for (table, row) in tables.iter_mut().zip(rows) {
                table.push((name.clone(), row));
            }
        }
    }

    println!(
        "Nanoseconds per element on the {:?} path, loop / batch = ratio.",
        Path::fastest()
    );
    let (variants, lengths) = (
        VARIANTS.map(|(name, _)| name),
        LENGTHS.map(|length| length.to_string()),
    );
    let lengths = lengths.each_ref().map(String::as_str);
    print_ratios("Against Berkeley SoftFloat 3e", &variants, &tables[0]);
    print_ratios("Against our scalar loop", &variants, &tables[1]);
    print_ratios("Against our scalar loop, by length", &lengths, &tables[2]);
    print_ratios("The same, both shielded", &lengths, &tables[3]);
    Ok(())
}
