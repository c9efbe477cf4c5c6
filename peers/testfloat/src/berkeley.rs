//! SoftFloat and TestFloat's case generators, from the shared library that `xtask` builds.
//!
//! Both keep their state in globals, so one process checks one thing at a time.

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::ptr;

use anyfpu_core::rules::Tininess;
use anyfpu_core::{Env, Flags, Precision, Rounding};
use anyhow::Result;
use libloading::Library;

use crate::functions::{Function, Operands};

pub struct Berkeley {
    library: Library,
    flags: *mut u8,
}

/// SoftFloat's number for a rounding mode.
pub fn mode(rounding: Rounding) -> u8 {
    match rounding {
        Rounding::NearestEven => 0,
        Rounding::TowardZero => 1,
        Rounding::TowardNegative => 2,
        Rounding::TowardPositive => 3,
        Rounding::NearestAway => 4,
        Rounding::Odd => 6,
    }
}

impl Berkeley {
    /// # Safety
    /// `path` must be SoftFloat 3e and TestFloat 3e's generators, built for x86-64.
    pub unsafe fn open(path: &Path) -> Result<Self> {
        // SAFETY: by the contract above.
        let library = unsafe { Library::new(path)? };
        let mut berkeley = Self {
            library,
            flags: ptr::null_mut(),
        };
        berkeley.flags = berkeley.address("softfloat_exceptionFlags")?.cast();
        Ok(berkeley)
    }

    fn address(&self, name: &str) -> Result<*mut c_void> {
        // SAFETY: any symbol has an address.
        Ok(unsafe { *self.library.get(name.as_bytes())? })
    }

    /// `function` as SoftFloat computes it in the modes of `env`, until this is next called.
    pub fn reference(
        &self,
        function: &Function,
        env: &Env,
    ) -> Result<impl Fn(&Operands) -> (u128, Flags)> {
        let precision = match env.precision {
            Precision::SingleSignificand => 32,
            Precision::DoubleSignificand => 64,
            _ => 80,
        };
        for (global, value) in [
            ("softfloat_roundingMode", mode(env.rounding)),
            (
                "softfloat_detectTininess",
                u8::from(env.rules.tininess == Tininess::AfterRounding),
            ),
            ("extF80_roundingPrecision", precision),
        ] {
            // SAFETY: each is a `uint_fast8_t`.
            unsafe { self.address(global)?.cast::<u8>().write(value) };
        }
        let (address, mode) = (self.address(&function.name)?, mode(env.rounding));
        // SAFETY: `theirs` has the signature of the function of that name.
        Ok(move |operands: &Operands| unsafe {
            self.flags.write(0);
            let result = (function.theirs)(address, operands, mode);
            (result, Flags::from_bits_retain(self.flags.read().into()))
        })
    }

    /// How many cases TestFloat has for `function` at `level`, and the cases.
    pub fn cases(
        &self,
        function: &Function,
        level: u8,
    ) -> Result<(u64, impl Iterator<Item = Operands>)> {
        let names = &"abc"[..function.arity];
        let global = |name: &str| self.address(&format!("genCases_{name}"));
        let typed = |name: &str| global(&format!("{}_{name}", function.operand_type));
        let places = names.chars().map(|name| typed(&name.to_string()));
        let places = places.collect::<Result<Vec<_>>>()?;
        // SAFETY: the types are those of `genCases.h`.
        unsafe {
            type Step = extern "C" fn();
            let set_level: extern "C" fn(c_int) = std::mem::transmute(global("setLevel")?);
            let init: Step = std::mem::transmute(typed(&format!("{names}_init"))?);
            let next: Step = std::mem::transmute(typed(&format!("{names}_next"))?);
            let done = global("done")?.cast::<bool>();
            set_level(level.into());
            init();
            let cases = std::iter::from_fn(move || {
                (!done.read()).then(|| {
                    next();
                    std::array::from_fn(|i| places.get(i).map_or(0, |&at| (function.read)(at)))
                })
            });
            Ok((global("total")?.cast::<u64>().read(), cases))
        }
    }
}
