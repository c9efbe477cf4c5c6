//! Sessions at a terminal, as the manual and `sessions.md` show them.
//!
//! A `c` block that starts with `/* NAME */` is saved as that file. In a `console` block, each `$`
//! line is run, and must print all the lines that follow it, spacing aside. One that fails is taken
//! to print `(exit N)`, and that line must be among them.

use std::env;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::conform::mismatches::Mismatches;
use crate::suite::Depth;
use crate::workspace;

const PAGES: [&str; 4] = [
    "docs/bridge.md",
    "docs/place.md",
    "docs/toolchain.md",
    "crates/xtask/src/conform/calls/sessions.md",
];

pub fn run(sh: &Shell, _: Depth) -> Result<()> {
    let anyfpu = workspace::anyfpu(sh)?;
    let folders = anyfpu.parent().map(Into::into).into_iter();
    sh.set_var(
        "PATH",
        env::join_paths(folders.chain(env::split_paths(&sh.var("PATH")?)))?,
    );
    let _folder = sh.push_dir(workspace::scratch(sh, "sessions")?);
    let mut commands = Mismatches::default();
    for page in PAGES {
        let text = sh.read_file(workspace::root().join(page))?;
        for (language, block) in text
            .split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.split_once('\n'))
        {
            if language == "c" {
                let name = block
                    .split(' ')
                    .nth(1)
                    .context("a block of C has no name")?;
                sh.write_file(name, block)?;
            } else if language == "console" {
                for step in block.trim_start_matches("$ ").split("\n$ ") {
                    let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                    let script =
                        format!("exec 2>&1; ulimit -c 0; ({command}) || echo \"(exit $?)\"");
                    let output = cmd!(sh, "timeout 60 sh -c {script}").quiet().read()?;
                    let squeezed = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
                    let shown = squeezed(&output);
                    let agrees = expected.lines().all(|line| shown.contains(&squeezed(line)))
                        && output.contains("(exit ") == expected.contains("(exit ");
                    commands.check(agrees, || format!("{page}: $ {command}\n{output}"));
                }
            }
        }
    }
    commands.finish("commands print what the pages show")
}
