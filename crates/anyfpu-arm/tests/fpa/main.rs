//! The FPA models, through their public interface. `cargo xtask conform` also compares them with
//! Linux's NWFPE, QEMU and GNU binutils.

mod decoding;
mod faults;
mod fpa11;
mod functions;
mod machine;
mod nwfpe;
mod oracle;
mod packed;
mod paths;
mod save;
mod trace;
mod transfers;
