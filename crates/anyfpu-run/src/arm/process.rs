//! An ARM Linux process, from its first instruction to its end.

use std::io;

use anyfpu_arm::fpa::{self, Fpa};
use object::{Endian, Endianness, elf};

use super::decode::decode;
use super::helpers;
use super::instruction::{Operation, Reg};
use super::interpreter::{Cache, Machine};
use crate::linux::signal::Handling;
use crate::linux::{Image, Kernel, Platform};
use crate::memory::Fault;
use crate::observer::{Counted, Watcher};
use crate::process::{Guest, Pause};
use crate::{Listing, LoadError, Mix, Options, Program};

pub const FPUS: [(&str, fpa::Model); 2] =
    [("fpa11", fpa::Model::Fpa11), ("nwfpe", fpa::Model::Nwfpe)];
const CPUS: [(&str, ()); 1] = [("arm926ej-s", ())];

/// `TASK_SIZE` with the usual 3 GiB split.
const USER_END: u32 = 0xbf00_0000;

/// `HWCAP_SWP`, `HWCAP_HALF`, `HWCAP_FAST_MULT` and `HWCAP_EDSP`.
const CAPABILITIES: u32 = 0x01 | 0x02 | 0x10 | 0x80;
const HWCAP_FPA: u32 = 0x20;

impl Counted for fpa::Op {
    #[inline(always)]
    fn number(self) -> usize {
        self as usize
    }

    fn name(self) -> &'static str {
        self.mnemonic()
    }
}

pub struct Process<'a> {
    pub(super) machine: Machine,
    cache: Cache,
    pub(super) kernel: Kernel,
    pub(super) watcher: Watcher<'a>,
    /// NWFPE has raised a signal, and has still to finish its run of instructions.
    pub(super) is_looking_ahead: bool,
}

impl<'a> Process<'a> {
    pub fn new(
        program: &Program,
        options: &Options,
        watcher: Watcher<'a>,
    ) -> Result<Self, LoadError> {
        options.choose_cpu(program.family, &CPUS)?;
        let model = options.choose_fpu(program.family, &FPUS, Some(fpa::Model::Fpa11))?;
        let is_old_abi = program.flags & elf::EF_ARM_EABIMASK == 0;
        if is_old_abi && program.flags & elf::EF_ARM_APCS_26.0 != 0 {
            return Err(LoadError::Unsupported("is built for 26-bit mode (APCS-26)"));
        } else if program.entry & 1 != 0 {
            return Err(LoadError::Unsupported("starts in Thumb state"));
        }
        let is_big = program.endian.is_big_endian();
        let platform = Platform {
            user_end: USER_END,
            capabilities: CAPABILITIES | if model.is_some() { HWCAP_FPA } else { 0 },
            name: if is_big { "v5b" } else { "v5l" },
            machine: if is_big { "armv5teb" } else { "armv5tel" },
        };
        let Image {
            kernel,
            memory,
            stack_pointer,
            entry,
        } = Image::load(program, &platform, options)?;

        let is_be8 = !is_old_abi && program.flags & elf::EF_ARM_BE8.0 != 0;
        let code_endian = if is_be8 {
            Endianness::Little
        } else {
            program.endian
        };
        let mut fpu = model.map(Fpa::new);
        if let (Some(fpu), Some(rounding)) = (&mut fpu, options.rounding) {
            fpu.redirect_rounding(rounding);
        }
        let mut machine = Machine::new(memory, code_endian, fpu, watcher.scrutiny);
        helpers::install(&mut machine);
        (machine.cpu[Reg::Sp], machine.cpu[Reg::Pc]) = (stack_pointer, entry);
        Ok(Self {
            machine,
            cache: Cache::new(),
            kernel,
            watcher,
            is_looking_ahead: false,
        })
    }
}

impl Guest for Process<'_> {
    fn kernel(&mut self) -> &mut Kernel {
        &mut self.kernel
    }

    fn advance(&mut self) -> io::Result<Pause> {
        let result = self.cache.run(&mut self.machine);
        let address = self.machine.cpu[Reg::Pc];
        match result {
            Ok(()) if helpers::is_atomic(address) => return Ok(Pause::Atomic),
            Ok(()) => {}
            Err(trap) => {
                if let Some(status) = self.trap(trap)? {
                    return Ok(Pause::Exit(status));
                }
                self.look_ahead()?;
            }
        }
        Ok(Pause::At(address))
    }

    fn stack_pointer(&self) -> u32 {
        self.machine.cpu[Reg::Sp]
    }

    fn enter_handler(&mut self, handling: &Handling) -> Result<(), Fault> {
        self.push_frame(handling)
    }

    fn listing(&self, address: u32) -> Option<Listing> {
        let word = address
            .is_multiple_of(4)
            .then(|| self.machine.fetch(address).ok())??;
        let integer = decode(word, address);
        let text = match (integer.operation, fpa::Model::default().decode(word)) {
            (Operation::Coprocessor(_), Some(float)) => float.to_string(),
            _ => integer.to_string(),
        };
        let encoding = format!("{word:08x}");
        Some(Listing { encoding, text })
    }

    fn return_address(&self) -> u32 {
        self.machine.cpu[Reg::Lr]
    }

    fn finish(mut self: Box<Self>) -> io::Result<Mix> {
        self.kernel.finish(&mut self.machine.memory)?;
        self.watcher.flush()?;
        Ok(self.machine.mix)
    }
}
