//! A drop-in for Berkeley SoftFloat 3e's C library. `cargo xtask dist` makes `libsoftfloat.a` of it.
//!
//! It has no Rust interface. Two choices are made when it is built: the variable
//! `ANYFPU_SOFTFLOAT_RULES` names one of Berkeley's specialisations, and the feature `thread-local`
//! gives each thread its own state.
#![allow(unsafe_code, non_snake_case, non_upper_case_globals)]

mod exports;
mod operations;
mod specialisation;
mod state;
mod types;
