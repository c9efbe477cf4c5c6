//! The options of the commands that read C headers.

use anyfpu_abi::header::Preprocessor;
use anyhow::Context;

#[derive(clap::Args)]
#[command(next_help_heading = "Preprocessing")]
pub struct Preprocessing {
    /// The compiler to preprocess with, and its options [default: an installed cross compiler, or cc]
    #[arg(long, value_name = "COMMAND")]
    cc: Option<String>,
    /// Search this folder for included headers
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
}

impl Preprocessing {
    pub fn preprocessor(&self) -> anyhow::Result<Preprocessor> {
        let options = [("-I", &self.include), ("-D", &self.define)];
        let options = options.iter().flat_map(|(option, values)| {
            values.iter().map(move |value| format!("{option}{value}"))
        });
        Ok(Preprocessor {
            command: self
                .cc
                .as_deref()
                .map(command_line)
                .transpose()?
                .unwrap_or_default(),
            options: options.collect(),
            prefers_bare_metal: false,
        })
    }
}

/// The words of a command that was given as one argument. The path of a file is one word.
pub fn command_line(text: &str) -> anyhow::Result<Vec<String>> {
    match std::path::Path::new(text).is_file() {
        true => Ok(vec![text.into()]),
        false => shlex::split(text).context("a quote in the command is left open"),
    }
}
