//! SANE through its traps. Expected values come from the exact oracle, or from Apple's manuals and
//! interfaces. `cargo xtask conform sane` adds Apple's vectors and MPFR.

mod cases;
mod comp;
mod decimal;
mod faults;
mod functions;
mod halts;
mod mac;
mod oracle;
mod state;
