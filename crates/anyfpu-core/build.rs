//! Tells the crate which integer instructions the target lacks. Stable Rust hides ARM's features
//! from `cfg`, so they are read from the target's name.

use std::env;

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    let (target, features) = (variable("TARGET"), variable("CARGO_CFG_TARGET_FEATURE"));
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| target.starts_with(prefix));
    let riscv_lacks = |name| is(&["riscv32"]) && !features.split(',').any(|has| has == name);

    let thumb_1 = is(&["thumbv4", "thumbv5", "thumbv6", "thumbv8m.base"]);
    let arm_divides = is(&["thumbv7m", "thumbv7em", "thumbv8m", "armv8"]);
    for (name, lacks) in [
        ("no_long_multiply", thumb_1 || riscv_lacks("m")),
        (
            "no_divide",
            is(&["arm", "thumb"]) && !arm_divides || riscv_lacks("m"),
        ),
        (
            "no_leading_zeros",
            thumb_1 || is(&["armv4"]) || riscv_lacks("zbb"),
        ),
    ] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if lacks {
            println!("cargo::rustc-cfg={name}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
