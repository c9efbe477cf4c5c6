//! Running and disassembling instruction words.

use core::ffi::c_void;

use anyfpu_arm::fpa;
use anyfpu_arm::vfp::{Host, Instruction, Outcome, arm_word};

use super::{Handle, TEXT_SIZE};
use crate::fpa::execute::{
    self, anyfpu_arm_get_register, anyfpu_arm_is_privileged, anyfpu_arm_read_word,
    anyfpu_arm_set_flags, anyfpu_arm_set_register, anyfpu_arm_write_word, anyfpu_fpa_host,
};
use crate::interface::{In, Out};
use crate::status::{Char, Error, Status, anyfpu_status};

/// An [`anyfpu_vfp_host`] whose callbacks are all there.
struct Arm {
    /// The callbacks that an FPA has too.
    common: execute::Arm,
    context: *mut c_void,
    get_flags: unsafe extern "C" fn(*mut c_void) -> u32,
    /// How far to rotate a double that was put together low word first.
    rotation: u32,
}

impl Arm {
    #[inline(always)]
    fn new(host: anyfpu_vfp_host) -> Result<Self, Error> {
        let common = execute::Arm::new(anyfpu_fpa_host {
            context: host.context,
            get_register: host.get_register,
            set_register: host.set_register,
            set_flags: host.set_flags,
            read_word: host.read_word,
            write_word: host.write_word,
            is_privileged: host.is_privileged,
        })?;
        Ok(Self {
            common,
            context: host.context,
            get_flags: host.get_flags.get()?,
            rotation: if host.big_endian == 0 { 0 } else { 32 },
        })
    }
}

impl Host for Arm {
    type Fault = ();

    fn register(&self, number: usize) -> u32 {
        fpa::Host::register(&self.common, number)
    }

    fn set_register(&mut self, number: usize, value: u32) {
        fpa::Host::set_register(&mut self.common, number, value);
    }

    fn flags(&self) -> u32 {
        // SAFETY: C gave the callback and its context together.
        unsafe { (self.get_flags)(self.context) }
    }

    fn set_flags(&mut self, nzcv: u32) {
        fpa::Host::set_flags(&mut self.common, nzcv);
    }

    fn read_word(&mut self, address: u32) -> Result<u32, ()> {
        fpa::Host::read_word(&mut self.common, address)
    }

    fn write_word(&mut self, address: u32, word: u32) -> Result<(), ()> {
        fpa::Host::write_word(&mut self.common, address, word)
    }

    fn read_double(&mut self, address: u32) -> Result<u64, ()> {
        let [first, second] = fpa::Host::read_words(&mut self.common, address)?.map(u64::from);
        Ok((second << 32 | first).rotate_left(self.rotation))
    }

    fn write_double(&mut self, address: u32, bits: u64) -> Result<(), ()> {
        let bits = bits.rotate_left(self.rotation);
        fpa::Host::write_words(
            &mut self.common,
            address,
            [bits as u32, (bits >> 32) as u32],
        )
    }

    fn is_privileged(&self) -> bool {
        fpa::Host::is_privileged(&self.common)
    }
}

section! {
    "ARM VFP: instruction words"

    /// N, Z, C and V in bits 31 to 28. The other bits are ignored.
    callback anyfpu_arm_get_flags(context: *mut c_void) -> u32;

    /// The ARM around the FPU. The callbacks have the rules of the FPA's. An address that is not a
    /// multiple of four is theirs to refuse.
    struct anyfpu_vfp_host {
        /// Passed to each callback.
        context: *mut c_void,
        /// R15 is the instruction's address plus 8, or in Thumb state plus 4.
        get_register: anyfpu_arm_get_register,
        /// R0 to R14.
        set_register: anyfpu_arm_set_register,
        get_flags: anyfpu_arm_get_flags,
        set_flags: anyfpu_arm_set_flags,
        read_word: anyfpu_arm_read_word,
        write_word: anyfpu_arm_write_word,
        /// For the system registers. Null means never.
        is_privileged: anyfpu_arm_is_privileged,
        /// Not zero if a double lies in memory with its high word first.
        big_endian: u32,
    }

    /// The word that the functions below take for a 32-bit Thumb instruction, whose first halfword is
    /// the top of `halfwords`. If it is not a coprocessor's or NEON's, 0, which they find undefined.
    fn vfp_from_thumb(halfwords: u32) -> u32 {
        Ok(arm_word(halfwords).unwrap_or(0))
    }

    /// Runs an instruction whose condition has passed. It gives OK, UNDEFINED, TRAP or FAULT. A fault
    /// leaves the FPU and the ARM's registers unchanged, so the instruction can be run again;
    /// earlier words of a store may have been written.
    fn vfp_execute(vfp: Handle, word: u32, host: In<anyfpu_vfp_host>) -> anyfpu_status {
        let (mut arm, mut unit) = (Arm::new(host.read()?)?, vfp.unit()?);
        let model = unit.fpu.model();
        let outcome = match unit.recent.get(word, |word| model.decode(word)) {
            Ok(instruction) => unit.fpu.execute(instruction, &mut arm),
            Err(why) => Ok(Outcome::Undefined(why)),
        };
        Ok(outcome.map_or(Status::Fault.into(), |outcome| unit.status(outcome)))
    }

    /// Finishes an instruction that trapped at this `element`, as if no trap were enabled: it writes
    /// the default results and sets the flags. Linux does this before it sends SIGFPE.
    fn vfp_complete(vfp: Handle, word: u32, element: u32) -> anyfpu_status {
        let mut unit = vfp.unit()?;
        let instruction = unit.fpu.model().decode(word).map_err(|_| Error::OutOfRange)?;
        let element = (element < 8).then_some(element as u8).ok_or(Error::OutOfRange)?;
        unit.fpu.complete(instruction, element);
        Ok(anyfpu_status::OK)
    }

    /// Writes any unit's instruction as GNU objdump prints it, with a terminator; or gives
    /// ANYFPU_UNDEFINED and an empty text.
    fn vfp_disassemble(word: u32, text: Out<Char>, size: usize) -> anyfpu_status {
        let instruction = Instruction::decode(word).ok();
        text.print::<TEXT_SIZE>(size, instruction)?;
        Ok(instruction.map_or(Status::Undefined, |_| Status::Ok).into())
    }
}
