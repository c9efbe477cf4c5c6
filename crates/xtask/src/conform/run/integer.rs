//! Random streams of integer instructions, against QEMU.
//!
//! A case loads every register and the flags, runs a few instructions, and stores them all again
//! beside the memory that it could change. Left out is what the architecture calls unpredictable.

use anyhow::{Result, bail, ensure};
use testkit::Rng;
use testkit::arm::{CODE, DATA, Program};
use xshell::{Shell, cmd};

use super::{Emulator, armv5, armv7};
use crate::suite::Depth;
use crate::workspace;

const CASES_PER_PROGRAM: usize = 10_000;
/// The least number in a case.
pub(super) const INSTRUCTIONS_PER_CASE: usize = 10;

/// A case's data: r0 to r14 and the flags, then the memory that it may use.
const STATE_WORDS: usize = 16;
const RECORD_WORDS: usize = STATE_WORDS + 48;

struct Stream {
    name: &'static str,
    big_endian: bool,
    /// The CPU's name for us, and for QEMU.
    cpus: [&'static str; 2],
    /// The bits of the CPSR that are flags.
    flags: u32,
    /// In a quick run.
    programs: u64,
    fill: fn(&mut Case),
}

#[rustfmt::skip]
const STREAMS: [Stream; 4] = [
    Stream { name: "ARMv5TE", big_endian: false, cpus: ["arm926ej-s", "arm926"], flags: 0xf800_0000, programs: 1, fill: armv5::fill },
    Stream { name: "ARMv5TE-big-endian", big_endian: true, cpus: ["arm926ej-s", "arm926"], flags: 0xf800_0000, programs: 2, fill: armv5::fill },
    Stream { name: "ARM", big_endian: false, cpus: ["cortex-a53", "max"], flags: 0xf80f_0000, programs: 4, fill: armv7::fill_arm },
    Stream { name: "Thumb", big_endian: false, cpus: ["cortex-a53", "max"], flags: 0xf80f_0000, programs: 6, fill: armv7::fill_thumb },
];

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let (folder, ours) = (workspace::scratch(sh, "run-integer")?, Emulator::ours(sh)?);
    for (stream, index) in STREAMS.iter().zip(0..) {
        let qemu = Emulator::qemu(if stream.big_endian {
            "qemu-armeb"
        } else {
            "qemu-arm"
        })?;
        let emulators = [
            qemu.with(&["-cpu", stream.cpus[1]]),
            ours.with(&["--cpu", stream.cpus[0]]),
        ];
        let file = folder.join(stream.name);
        let programs = stream.programs * if depth == Depth::Quick { 1 } else { 30 };
        for seed in 0..programs {
            let (program, starts) = generate(Rng::new(index << 32 | seed), stream);
            sh.write_file(&file, program.elf())?;
            cmd!(sh, "chmod +x {file}").quiet().run()?;
            let [expected, actual] = emulators.each_ref().map(|emulator| {
                let output = emulator.run(sh, &file, &[])?;
                let is_whole = output.status.success() && output.stdout.len() == program.data.len();
                ensure!(
                    is_whole,
                    "{} {}: {}",
                    emulator.command.display(),
                    file.display(),
                    String::from_utf8_lossy(&output.stderr)
                );
                Ok(program.decode(&output.stdout))
            });
            let (expected, actual) = (expected?, actual?);
            if let Some(index) = (0..expected.len()).find(|&index| expected[index] != actual[index])
            {
                let (case, word) = (index / RECORD_WORDS, index % RECORD_WORDS);
                let (actual, expected) = (actual[index], expected[index]);
                bail!(
                    "{}: the case from {:#x} to {:#x} leaves {actual:#x} in word {word}, not {expected:#x}",
                    file.display(),
                    starts[case],
                    starts[case + 1]
                );
            }
        }
        let count = programs as usize * CASES_PER_PROGRAM * INSTRUCTIONS_PER_CASE;
        eprintln!("{}: {count} instructions agree", stream.name);
    }
    Ok(())
}

/// A program that prints every case's record, and the address at which each case starts.
fn generate(mut rng: Rng, stream: &Stream) -> (Program, Vec<u32>) {
    let mut program = Program {
        big_endian: stream.big_endian,
        ..Program::default()
    };
    let mut starts = vec![CODE];
    for _ in 0..CASES_PER_PROGRAM {
        let (frame, record) = (rng.below(15) as u32, DATA + program.data.len() as u32);
        let spare = (frame + 1) % 15;
        let mut words: [u32; RECORD_WORDS] = std::array::from_fn(|_| value(&mut rng));
        words[frame as usize] = record;
        program.words(&words);
        program
            .set(frame, record)
            .set(spare, rng.u32() & stream.flags)
            .emit(&[
                0xe12c_f000 | spare,       // msr CPSR_fs, spare
                0xe890_7fff | frame << 16, // ldm frame, {r0-r14}
            ]);
        (stream.fill)(&mut Case {
            rng: &mut rng,
            program: &mut program,
            frame,
            record,
        });
        program.emit(&[
            0xe880_7fff | frame << 16,               // stm frame, {r0-r14}
            0xe10f_0000 | spare << 12,               // mrs spare, CPSR
            0xe580_003c | frame << 16 | spare << 12, // str spare, [frame, #60]
        ]);
        starts.push(program.here());
    }
    let len = program.data.len() as u32;
    program.call(4, &[1, DATA, len]).call(1, &[0]);
    (program, starts)
}

/// A register's contents: often a shift count, or near where a sum or a half overflows.
pub(super) fn value(rng: &mut Rng) -> u32 {
    let edge = rng.pick(&[
        0,
        32,
        256,
        0x8000,
        0x4000_0000,
        0x8000_0000,
        0x8000_8000,
        0xc000_0000_u32,
    ]);
    match rng.below(4) {
        0 => edge.wrapping_add_signed(rng.range(-2..=2)),
        1 => rng.u32() >> rng.below(32),
        _ => rng.u32(),
    }
}

pub(super) struct Case<'a> {
    pub rng: &'a mut Rng,
    pub program: &'a mut Program,
    /// The register that points to the record throughout.
    pub frame: u32,
    pub record: u32,
}

impl Case<'_> {
    /// Different registers that the case may change.
    pub(super) fn targets<const N: usize>(&mut self) -> [u32; N] {
        let mut free: Vec<u32> = (0..15).filter(|&register| register != self.frame).collect();
        std::array::from_fn(|_| free.swap_remove(self.rng.below(free.len() as u64) as usize))
    }

    pub(super) fn random(&mut self, mask: u32) -> u32 {
        self.rng.u32() & mask
    }

    /// An aligned address in the case's memory, with room for `len` bytes.
    pub(super) fn address(&mut self, len: u32, alignment: u32) -> u32 {
        let room = 4 * (RECORD_WORDS - STATE_WORDS) as u32 - len;
        self.record
            + 4 * STATE_WORDS as u32
            + self.rng.below((room / alignment + 1).into()) as u32 * alignment
    }
}
