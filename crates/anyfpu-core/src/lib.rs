//! Exact IEEE 754 arithmetic in software.
#![no_std]
