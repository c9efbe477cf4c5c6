//! Programs that the tasks need and do not install.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Finds `program` on the path, or fails with the command that installs its Debian `package`.
pub fn require(program: &str, package: &str) -> Result<PathBuf> {
    find(program).with_context(|| missing(program, package))
}

/// As [`require`], for a library or a data file.
pub fn require_file(path: &str, package: &str) -> Result<PathBuf> {
    ensure!(Path::new(path).exists(), missing(path, package));
    Ok(path.into())
}

/// Looks for `program` on the path.
pub fn find(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

fn missing(what: &str, package: &str) -> String {
    format!("`{what}` is missing. Install it with: sudo apt-get install {package}")
}
