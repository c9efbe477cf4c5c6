//! Running and disassembling instruction words.

use core::ffi::c_void;

use anyfpu_arm::fpa::Host;

use super::{Handle, anyfpu_fpa_model};
use crate::interface::{In, Out};
use crate::status::{Char, Error, Status, anyfpu_status};

const TEXT_SIZE: usize = 48;

/// An [`anyfpu_fpa_host`] whose callbacks are all there.
pub struct Arm {
    context: *mut c_void,
    get_register: unsafe extern "C" fn(*mut c_void, u32) -> u32,
    set_register: unsafe extern "C" fn(*mut c_void, u32, u32),
    set_flags: unsafe extern "C" fn(*mut c_void, u32),
    read_word: unsafe extern "C" fn(*mut c_void, u32, *mut u32) -> bool,
    write_word: unsafe extern "C" fn(*mut c_void, u32, u32) -> bool,
    is_privileged: Option<unsafe extern "C" fn(*mut c_void) -> bool>,
}

impl Arm {
    #[inline(always)]
    pub fn new(host: anyfpu_fpa_host) -> Result<Self, Error> {
        Ok(Self {
            context: host.context,
            get_register: host.get_register.get()?,
            set_register: host.set_register.get()?,
            set_flags: host.set_flags.get()?,
            read_word: host.read_word.get()?,
            write_word: host.write_word.get()?,
            is_privileged: host.is_privileged.get().ok(),
        })
    }
}

impl Host for Arm {
    type Fault = ();

    fn register(&self, number: usize) -> u32 {
        // SAFETY: C gave the callback and its context together.
        unsafe { (self.get_register)(self.context, number as u32) }
    }

    fn set_register(&mut self, number: usize, value: u32) {
        // SAFETY: as above.
        unsafe { (self.set_register)(self.context, number as u32, value) }
    }

    fn set_flags(&mut self, nzcv: u32) {
        // SAFETY: as above.
        unsafe { (self.set_flags)(self.context, nzcv) }
    }

    fn read_word(&mut self, address: u32) -> Result<u32, ()> {
        let mut word = 0;
        // SAFETY: as above.
        unsafe { (self.read_word)(self.context, address, &raw mut word) }
            .then_some(word)
            .ok_or(())
    }

    fn write_word(&mut self, address: u32, word: u32) -> Result<(), ()> {
        // SAFETY: as above.
        unsafe { (self.write_word)(self.context, address, word) }
            .then_some(())
            .ok_or(())
    }

    fn is_privileged(&self) -> bool {
        // SAFETY: as above.
        self.is_privileged
            .is_some_and(|ask| unsafe { ask(self.context) })
    }
}

section! {
    "ARM FPA: instruction words"

    /// What the FPU asks of the ARM. A callback must return, not longjmp or throw; if it calls its own
    /// FPU, that is refused. Memory callbacks return false for a fault. Their words are in the
    /// host's byte order, and only NWFPE passes on an address that is not aligned.
    callback anyfpu_arm_get_register(context: *mut c_void, number: u32) -> u32;
    callback anyfpu_arm_set_register(context: *mut c_void, number: u32, value: u32) -> ();
    callback anyfpu_arm_set_flags(context: *mut c_void, nzcv: u32) -> ();
    callback anyfpu_arm_read_word(context: *mut c_void, address: u32, word: *mut u32) -> bool;
    callback anyfpu_arm_write_word(context: *mut c_void, address: u32, word: u32) -> bool;
    callback anyfpu_arm_is_privileged(context: *mut c_void) -> bool;

    /// The ARM around the FPU.
    struct anyfpu_fpa_host {
        /// Passed to each callback.
        context: *mut c_void,
        /// R15 is the instruction's address plus 8.
        get_register: anyfpu_arm_get_register,
        /// R0 to R14.
        set_register: anyfpu_arm_set_register,
        /// N, Z, C and V are bits 31 to 28.
        set_flags: anyfpu_arm_set_flags,
        read_word: anyfpu_arm_read_word,
        write_word: anyfpu_arm_write_word,
        /// For WFC and RFC. Null means never.
        is_privileged: anyfpu_arm_is_privileged,
    }

    /// Runs an instruction whose condition has passed. It gives OK, UNDEFINED, TRAP or FAULT. A fault
    /// leaves the FPU and the ARM's registers unchanged, so the instruction can be run again;
    /// earlier words of a store may have been written.
    fn fpa_execute(fpa: Handle, word: u32, host: In<anyfpu_fpa_host>) -> anyfpu_status {
        let (mut arm, mut unit) = (Arm::new(host.read()?)?, fpa.unit()?);
        let model = unit.fpu.model();
        let Some(instruction) = unit.recent.get(word, |word| model.decode(word)) else {
            return Ok(Status::Undefined.into());
        };
        Ok(unit.fpu.execute(instruction, &mut arm).map_or(Status::Fault.into(), Into::into))
    }

    /// Writes an instruction as GNU objdump prints it, with a terminator; or gives ANYFPU_UNDEFINED
    /// and an empty text. This size is always enough.
    const { FPA_TEXT_SIZE = TEXT_SIZE, }
    fn fpa_disassemble(model: anyfpu_fpa_model, word: u32, text: Out<Char>, size: usize) -> anyfpu_status {
        let instruction = model.get()?.decode(word);
        text.print::<TEXT_SIZE>(size, instruction)?;
        Ok(instruction.map_or(Status::Undefined, |_| Status::Ok).into())
    }
}
