//! The elementary functions: their tables, and their results against MPFR and Apple's vectors.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::suite::Depth;
use crate::{math_tables, references, workspace};

pub fn tables(sh: &Shell, _: Depth) -> Result<()> {
    math_tables::check(sh)
}

pub fn mpfr(sh: &Shell, depth: Depth) -> Result<()> {
    let hard = references::vectors("core-math-binary80")?.join("expl.wc");
    let coonen = references::vectors("apple-coonen-vectors")?;
    let driver = workspace::peer(sh, "math-mpfr")?;
    let (cases, f32_stride, exponent_stride) = match depth {
        Depth::Quick => ("3000", "200000", "64"),
        Depth::Full => ("2000000", "1", "1"),
    };
    Ok(cmd!(
        sh,
        "{driver} --cases {cases} --f32-stride {f32_stride} --exponent-stride {exponent_stride}
         --hard {hard} --coonen {coonen}"
    )
    .run()?)
}

pub fn sane(sh: &Shell, depth: Depth) -> Result<()> {
    let coonen = references::vectors("apple-coonen-vectors")?;
    let driver = workspace::peer(sh, "math-mpfr")?;
    let cases = match depth {
        Depth::Quick => "60000",
        Depth::Full => "6000000",
    };
    Ok(cmd!(sh, "{driver} --sane --cases {cases} --coonen {coonen}").run()?)
}
