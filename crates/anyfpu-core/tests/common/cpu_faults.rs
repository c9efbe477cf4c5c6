//! Cases that an emulated CPU cannot judge.

use std::sync::LazyLock;

use anyfpu_core::{Env, Flags, Path};
use testkit::Format;

use super::{Op, Operands, Subject};

/// The path that shows the fault, where `ANYFPU_TEST_FAULTY_FMA` says that there is one.
static WITNESS: LazyLock<Option<Path>> = LazyLock::new(|| {
    std::env::var_os("ANYFPU_TEST_FAULTY_FMA")?;
    Path::available().find(|path| path.name() == "fma")
});

/// Bochs 2.7's double-precision FMA gives zero for some sums that nearly cancel. There, a case on
/// which the `fma` path goes wrong says nothing about the others; real CPUs prove that path.
#[derive(Default)]
pub struct CpuFaults {
    cases: u64,
    spoiled: u64,
}

impl CpuFaults {
    /// Whether to leave this case out.
    pub fn spoil(&mut self, subject: &Subject, op: Op, operands: Operands, env: Env) -> bool {
        let run = |accel| {
            let mut env = Env {
                accel,
                flags: Flags::empty(),
                ..env
            };
            ((subject.run)(op, operands, &mut env), env.flags)
        };
        let spoiled = subject.result == Format::F64
            && WITNESS.is_some_and(|path| run(path) != run(Path::INTEGER));
        self.cases += 1;
        self.spoiled += u64::from(spoiled);
        spoiled
    }

    /// Says how many were left out, and fails unless they are rare.
    pub fn report(self, op: Op) {
        let Self { cases, spoiled } = self;
        if spoiled > 0 {
            println!("{op:?}: left out {spoiled} of {cases} cases that this CPU's FMA gets wrong");
            assert!(spoiled < cases / 100);
        }
    }
}
