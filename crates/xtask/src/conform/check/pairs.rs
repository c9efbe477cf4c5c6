//! Small callers and callees with one trap each. The verdicts follow from the prototypes and the ABIs.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{excerpt, faults, report};
use crate::suite::Depth;
use crate::{tools, workspace};

const HARD: &str = "arm-linux-gnueabihf-gcc";
const HARD_LTO: &str = "arm-linux-gnueabihf-gcc -flto";
const SOFTFP: &str = "arm-linux-gnueabihf-gcc -mfloat-abi=softfp";
const SOFT: &str = "arm-linux-gnueabihf-gcc -mfloat-abi=soft";
const M68881: &str = "m68k-linux-gnu-gcc";
const M68K_SOFT: &str = "m68k-linux-gnu-gcc -msoft-float";
const COLDFIRE: &str = "m68k-linux-gnu-gcc -mcpu=5475";
const POWER: &str = "clang --target=powerpc-linux-gnu -mlong-double-128";
const POWER_SHORT: &str = "clang --target=powerpc-linux-gnu -mlong-double-64";
const POWER64: &str = "clang --target=powerpc64le-linux-gnu";
const POWER64_SHORT: &str = "clang --target=powerpc64le-linux-gnu -mlong-double-64";

const CALLS_LONG: &str = "long double f(long double); int main(void) { return f(1.5L); }";
const DEFINES_LONG: &str = "long double f(long double x) { return x + x; }";

/// The exit status, what is checked, and the compiler and the source of `a.o` and of `b.o`.
/// A fault must be found in `f` or in `callback`, and in nothing else.
type Pair = (i32, &'static str, [(&'static str, &'static str); 2]);

#[rustfmt::skip]
const PAIRS: &[Pair] = &[
    // The caller's last act is to use an integer that holds a float's bits.
    (0, "a.o b.o", [(HARD, "int f(int); int n; void g(void) { n = f(n); }"),
        (SOFTFP, "int f(int n) { union { float x; int n; } u = {n * 2.5f}; return u.n; }")]),
    (0, "a.o b.o", [(HARD, "long long f(long long); long long n; void g(void) { n = f(n); }"),
        (SOFT, "long long f(long long n) { return n * 3; }")]),
    // A helper's result is left lying in r0.
    (0, "a.o b.o", [(HARD, "void f(void); void g(void) { f(); }"), (SOFT, "float x; void f(void) { x *= 3; }")]),
    // The helper before the faulty call is not to blame.
    (1, "a.o b.o --sysroot /usr/arm-linux-gnueabihf", [(SOFT, "int f(double); int g(int n) { return f(n) + 1; }"),
        (HARD, "int f(double x) { return x * 3; }")]),
    // The callback only copies its argument.
    (1, "a.o b.o", [(SOFTFP, "void f(void (*)(float)); float y; void callback(float x) { y = x; } void g(void) { f(callback); }"),
        (HARD, "void f(void (*call)(float)) { call(1.5f); }")]),
    (1, "a.o b.o", [(HARD_LTO, "double f(double); int main(void) { return f(2.5); }"), (SOFTFP, "double f(double x) { return x * 3; }")]),
    (3, "a.o b.o", [(M68881, "float f(void), y; float g(void) { return f(); } void h(void) { y *= 3; }"),
        (M68K_SOFT, "float x; float f(void) { return x; } void k(void) { x *= 3; }")]),
    (1, "a.o b.o", [(POWER, CALLS_LONG), (POWER_SHORT, DEFINES_LONG)]),
    (0, "a.o b.o", [(POWER, CALLS_LONG), (POWER, DEFINES_LONG)]),
    (3, "a.o b.o", [(POWER64, CALLS_LONG), (POWER64_SHORT, DEFINES_LONG)]),
    (3, "a.o b.o", [(M68881, CALLS_LONG), (COLDFIRE, DEFINES_LONG)]),
    (1, "program", [(HARD, "float f(void), y; void g(void) { y = f(); } int main(void) {}"), (SOFTFP, "float f(void) { return 1.5f; }")]),
    (1, "program", [(SOFTFP, "float f(int), y; void g(int n) { y = f(n); } int main(void) {}"), (HARD, "float f(int n) { return n; }")]),
    (3, "program", [(HARD, "void f(float); void g(void) { f(2.5f); } int main(void) {}"), (SOFTFP, "float y; void f(float x) { y = x; }")]),
];

pub fn run(sh: &Shell, _: Depth) -> Result<()> {
    tools::require("clang", "clang")?;
    let anyfpu = workspace::anyfpu(sh)?;
    let _folder = sh.push_dir(workspace::scratch(sh, "check-pairs")?);
    let mut failures = Vec::new();
    for &(expected, arguments, sides) in PAIRS {
        for ((compiler, source), object) in sides.into_iter().zip(["a.o", "b.o"]) {
            let compiler = compiler.split(' ');
            cmd!(sh, "env {compiler...} -O2 -fno-pic -xc -c - -o {object}")
                .stdin(source)
                .output()?;
        }
        if arguments == "program" {
            cmd!(
                sh,
                "{HARD} -no-pie -Wl,--no-warn-mismatch a.o b.o -o program"
            )
            .output()?;
        }
        let (status, report) = report(sh, &anyfpu, &format!("check {arguments}"))?;
        let is_aimed =
            faults(&report).all(|it| it["symbols"][0] == "f" || it["symbols"][0] == "callback");
        failures.extend(
            (status != expected || !is_aimed)
                .then(|| format!("{sides:?}: {status}, not {expected}{}", excerpt(&report))),
        );
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{} pairs have their verdicts", PAIRS.len());
    Ok(())
}
