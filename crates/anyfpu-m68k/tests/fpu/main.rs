//! The 68881, the 68882 and the 68040, through their public API.

mod addressing;
mod cases;
mod circular;
mod conditionals;
mod formats;
mod machine;
mod oracle;
mod packed;
mod properties;
mod save;
mod text;
mod transfers;
mod traps;
