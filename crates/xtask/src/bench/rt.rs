//! libfloat beside libgcc and compiler-builtins: instructions, as Unicorn counts them, and flash.

use anyhow::{Context, Result};
use testkit::{Format, Rng, Value};
use xshell::Shell;

use crate::rt;
use crate::rt::emulator::{Emulator, Image, Operands};
use crate::rt::routines::{self, Routine};
use crate::rt::targets::{self, Target};

const CASES: usize = 2_000;

/// GCC's and ARM's names. The first six are those that the means and sizes are of.
#[rustfmt::skip]
const ROUTINES: [[&str; 2]; 19] = [
    ["addsf3", "fadd"], ["mulsf3", "fmul"], ["divsf3", "fdiv"],
    ["adddf3", "dadd"], ["muldf3", "dmul"], ["divdf3", "ddiv"],
    ["ltsf2", "fcmplt"], ["ltdf2", "dcmplt"], ["eqsf2", "fcmpeq"], ["eqdf2", "dcmpeq"],
    ["fixsfsi", "f2iz"], ["fixdfsi", "d2iz"], ["floatsisf", "i2f"], ["floatsidf", "i2d"],
    ["extendsfdf2", "f2d"], ["truncdfsf2", "d2f"],
    ["addtf3", ""], ["multf3", ""], ["divtf3", ""],
];

type Draw = fn(&mut Rng, Format) -> u128;

/// The kinds of operand. The tables are of the first.
const MIXES: [(&str, Draw); 3] = [
    ("exponents within 10 of 0", |rng, format| {
        number(rng, format, 10)
    }),
    ("exponents over half the range", |rng, format| {
        number(rng, format, format.bias() / 2)
    }),
    ("integers from -8 to 8", |rng, format| {
        format
            .encode(&Value::from_int(rng.range(-8..=8).into()))
            .expect("every format holds these")
    }),
];

fn number(rng: &mut Rng, format: Format, reach: i32) -> u128 {
    let sig = format.integer_bit() | rng.bits(format.precision - 1);
    format.pack(rng.bool(), format.bias() + rng.range(-reach..=reach), sig)
}

fn cases(routine: &Routine, draw: Draw) -> Vec<Operands> {
    let rng = &mut Rng::new(1);
    let mut operand = || match routine.operands[0].format {
        Some(format) => draw(rng, format),
        None => (rng.u32().cast_signed() >> rng.below(32))
            .cast_unsigned()
            .into(),
    };
    Vec::from_iter((0..CASES).map(|_| [operand(), operand(), 0, 0]))
}

pub fn run(sh: &Shell) -> Result<()> {
    let emulator = Emulator::new(sh, "rt-bench")?;
    // The hard-float build differs from the soft one only in its ordinary C functions.
    for target in targets::c_targets().filter(|target| !target.name.ends_with("hf")) {
        compare(sh, &emulator, target).context(target.name)?;
    }
    Ok(())
}

fn compare(sh: &Shell, emulator: &Emulator, target: &Target) -> Result<()> {
    let all = routines::of(target);
    let routines = Vec::from_iter(ROUTINES.iter().filter_map(|[gcc, arm]| {
        let name = if target.is_arm() {
            format!("__aeabi_{arm}")
        } else {
            format!("__{gcc}")
        };
        all.iter().find(|routine| routine.name == name).cloned()
    }));
    let libraries = [
        ("ours", rt::build(sh, target)?),
        ("libgcc", target.libgcc(sh)?),
        ("builtins", rt::compiler_builtins(sh, target)?),
    ];
    let images: Vec<Image> = (libraries.iter())
        .map(|(name, library)| emulator.load(target, name, library, &routines))
        .collect::<Result<_>>()?;
    let counts = |routine, draw| -> Result<Vec<f64>> {
        let cases = cases(routine, draw);
        images
            .iter()
            .map(|image| image.instructions(routine, &cases))
            .collect()
    };
    let row = |name: &str, figures: &[f64]| {
        let (ours, libgcc, builtins) = (figures[0], figures[1], figures[2]);
        let (first, second) = (libgcc / ours, builtins / ours);
        println!("{name:<44}{ours:>7.0}{libgcc:>8.0}{builtins:>10.0}{first:>13.2}{second:>15.2}");
    };

    println!(
        "\n{:<44}   ours  libgcc  builtins  libgcc/ours  builtins/ours",
        target.name
    );
    for routine in &routines {
        row(&routine.name, &counts(routine, MIXES[0].1)?);
    }
    let six = &routines[..6];
    for (about, draw) in MIXES {
        let rows = six
            .iter()
            .map(|routine| counts(routine, draw))
            .collect::<Result<Vec<_>>>()?;
        let mean = |library: usize| {
            rows.iter()
                .map(|row| row[library].powf(1.0 / 6.0))
                .product()
        };
        row(&format!("mean of six, {about}"), &[0, 1, 2].map(mean));
        if let Some(worst) = (0..6).max_by_key(|&at| (1e3 * rows[at][0] / rows[at][1]) as u64) {
            row(&format!("  the worst, {}", six[worst].name), &rows[worst]);
        }
    }
    let names = Vec::from_iter(six.iter().map(|routine| &*routine.name));
    let size = |(_, library): &(_, std::path::PathBuf)| {
        Ok(emulator.flash_size(target, library, &names)? as f64)
    };
    row(
        "bytes of flash for the six",
        &libraries.iter().map(size).collect::<Result<Vec<_>>>()?,
    );
    Ok(())
}
