//! Random prototypes through `anyfpu bridge`, under QEMU.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::generate::{Dialect, Program};
use super::machine::Compiler;
use crate::conform::mismatches::Mismatches;
use crate::references::quietly;
use crate::suite::Depth;
use crate::workspace;

/// Each pair is bridged both ways. The one that has floats in their own registers is first.
const PAIRS: [(Compiler, Compiler, Dialect); 7] = [
    (Compiler::HARD, Compiler::SOFTFP, Dialect::Vectors),
    (Compiler::HARD, Compiler::SOFT, Dialect::Quads),
    (Compiler::CLANG_HARD, Compiler::CLANG_SOFTFP, Dialect::Quads),
    (Compiler::M4_HARD, Compiler::M3_SOFT, Dialect::Gnu),
    (Compiler::BIG_HARD, Compiler::BIG_SOFTFP, Dialect::Quads),
    (Compiler::APCS_FPA, Compiler::APCS_SOFT_FPA, Dialect::Plain),
    (Compiler::APCS_FPA, Compiler::APCS_SOFT, Dialect::Plain),
];

const PROTOTYPES: usize = 160;

pub fn run(sh: &Shell, depth: Depth) -> Result<()> {
    let anyfpu = workspace::anyfpu(sh)?;
    let _folder = sh.push_dir(workspace::scratch(sh, "bridge")?);
    let (mut archives, mut wrappers) = (Mismatches::default(), Mismatches::default());
    for round in 0..if depth == Depth::Full { 10 } else { 1 } {
        let both_ways = PAIRS
            .iter()
            .flat_map(|&(hard, soft, dialect)| [(hard, soft, dialect), (soft, hard, dialect)]);
        for (index, (caller, callee, dialect)) in both_ways.enumerate() {
            let seed = 1000 + 100 * round + index as u64;
            let _folder = sh.push_dir(sh.create_dir(seed.to_string())?);
            let program = Program::new(seed, dialect, true, PROTOTYPES);
            let sides = Sides {
                sh,
                anyfpu: &anyfpu,
                caller,
                callee,
                program: &program,
            };
            let count = |mismatches: &mut Mismatches, failed: Result<Vec<usize>>| {
                let failed = failed.unwrap_or_else(|error| {
                    mismatches.check(false, || {
                        format!(
                            "from {} to {}: {error:#}",
                            caller.describe(),
                            callee.describe()
                        )
                    });
                    Vec::new()
                });
                for (number, function) in program.functions.iter().enumerate() {
                    mismatches.check(!failed.contains(&number), || {
                        format!("seed {seed}: {}", function.declare(&format!("f{number}")))
                    });
                }
            };
            count(&mut archives, sides.through_archive());
            // Wrappers return no 16-byte vector, and change no word order.
            if dialect < Dialect::Quads && caller.has_fpa_order() == callee.has_fpa_order() {
                count(&mut wrappers, sides.through_wrappers());
            }
        }
    }
    let wrappers = wrappers.finish("prototypes run rightly through C wrappers");
    archives
        .finish("prototypes run rightly inward, outward and as callbacks each way")
        .and(wrappers)
}

struct Sides<'a> {
    sh: &'a Shell,
    anyfpu: &'a Path,
    caller: Compiler,
    callee: Compiler,
    program: &'a Program,
}

impl Sides<'_> {
    fn bridge(&self, arguments: &str) -> Result<()> {
        let Self {
            sh,
            anyfpu,
            caller,
            callee,
            ..
        } = self;
        let mut options = Vec::from_iter(arguments.split(' '));
        options
            .extend((caller.abi == "apcs-soft" && !caller.has_fpa_order()).then_some("--soft-vfp"));
        let compiler = if caller.is_clang() { "clang" } else { "gcc" };
        let (cc, caller, callee) = (callee.preprocessor(), caller.abi, callee.abi);
        quietly(cmd!(
            sh,
            "{anyfpu} bridge --caller {caller} --callee {callee} --compiler {compiler} --cc {cc} {options...}"
        ))
    }

    fn build(&self, compiler: Compiler, name: &str, text: &str) -> Result<()> {
        self.sh.write_file(
            format!("{name}.c"),
            format!("#include \"api.h\"\n{}{text}", self.program.walkers),
        )?;
        compiler.compile(self.sh, &format!("{name}.c"), &format!("{name}.o"))
    }

    fn run(&self, inputs: &[&str], checks: usize) -> Result<Vec<usize>> {
        let (failed, ran) = self.caller.run(self.sh, inputs)?;
        ensure!(ran == checks, "{ran} of {checks} checks ran");
        Ok(failed)
    }

    fn through_archive(&self) -> Result<Vec<usize>> {
        let mut functions = format!(
            "#pragma once\n{}{}",
            include_str!("harness.h"),
            self.program.definitions.concat()
        );
        let (mut header, mut library, mut caller, mut cases) = Default::default();
        let [header, library, caller, cases]: [&mut String; 4] =
            [&mut header, &mut library, &mut caller, &mut cases];
        for (n, function) in self.program.functions.iter().enumerate() {
            writeln!(functions, "{};", function.declare(&format!("inside{n}")))?;
            writeln!(
                header,
                "typedef {}; F{n} outside{n}, *get{n}(F{n} *); void back{n}(F{n} *), out{n}(void);",
                function.declare(&format!("F{n}"))
            )?;
            *library += &function.define(&format!("inside{n}"));
            writeln!(
                library,
                "void back{n}(F{n} *f) {}void out{n}(void) {{ back{n}(outside{n}); }}",
                function.call(n)
            )?;
            writeln!(
                library,
                "F{n} *get{n}(F{n} *f) {{ return f ? f : inside{n}; }}"
            )?;
            *caller += &function.define(&format!("outside{n}"));
            write!(caller, "void call{n}(F{n} *f) {}", function.call(n))?;
            writeln!(
                cases,
                "call{n}(inside{n}); out{n}(); back{n}(outside{n}); call{n}(get{n}(0)); expect({n}, get{n}(outside{n}) == outside{n});"
            )?;
        }
        self.sh.write_file("functions.h", functions)?;
        self.sh
            .write_file("api.h", format!("#include \"functions.h\"\n{header}"))?;
        self.build(self.callee, "library", library)?;
        self.build(
            self.caller,
            "caller",
            &format!("{caller}void cases(void) {{\n{cases}}}\n"),
        )?;
        self.bridge("--header api.h --callbacks 100 -o bridged.a library.o")?;
        self.run(&["caller.o", "bridged.a"], 5 * PROTOTYPES)
    }

    /// Uses the files that [`through_archive`](Self::through_archive) has left.
    fn through_wrappers(&self) -> Result<Vec<usize>> {
        self.bridge("--header functions.h --emit c -o wrappers.c library.o")?;
        let wrappers = self.sh.read_file("wrappers.c")?;
        let takes_floats = matches!(self.caller.abi, "hard" | "apcs-fpa");
        let (mut declarations, mut cases) = (String::new(), String::new());
        for n in 0..PROTOTYPES {
            let wrapper = format!("inside{n}_{}", if takes_floats { "floats" } else { "bits" });
            let name = if wrappers.contains(&wrapper) {
                wrapper
            } else {
                format!("inside{n}")
            };
            writeln!(declarations, "F{n} {name}; void call{n}(F{n} *);")?;
            writeln!(cases, "call{n}({name});")?;
        }
        self.build(
            self.caller,
            "cases",
            &format!("{declarations}void cases(void) {{\n{cases}}}\n"),
        )?;
        // No C library here has headers for all of these compilers.
        let stand_ins = "typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long long uint64_t;\n\
                         void *memcpy(void *, const void *, unsigned);";
        self.sh.write_file(
            "wrappers.c",
            wrappers.replace("#include <stdint.h>\n#include <string.h>", stand_ins),
        )?;
        // The side that has real floats compiles them. The other sees only integers.
        let compiler = if takes_floats {
            self.caller
        } else {
            self.callee
        };
        compiler.compile(self.sh, "wrappers.c", "wrappers.o")?;
        let inputs = [
            "--no-warn-mismatch",
            "--allow-multiple-definition",
            "cases.o",
            "caller.o",
            "wrappers.o",
            "library.o",
        ];
        self.run(&inputs, PROTOTYPES)
    }
}
