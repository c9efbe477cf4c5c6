//! Running and naming traps.

use core::ffi::c_void;

use anyfpu_sane::{Host, Instruction, Outcome, Sane};

use super::Handle;
use crate::interface::{In, Out};
use crate::status::{Char, Error, Status, anyfpu_status};

const TEXT_SIZE: usize = 32;

/// An [`anyfpu_sane_host`] whose callbacks are all there.
struct Cpu {
    context: *mut c_void,
    get_register: unsafe extern "C" fn(*mut c_void, u32) -> u32,
    set_register: unsafe extern "C" fn(*mut c_void, u32, u32),
    set_ccr: unsafe extern "C" fn(*mut c_void, u32),
    read: unsafe extern "C" fn(*mut c_void, u32, *mut u8, usize) -> bool,
    write: unsafe extern "C" fn(*mut c_void, u32, *const u8, usize) -> bool,
    pc: u32,
}

impl Host for Cpu {
    type Fault = ();

    fn register(&self, number: usize) -> u32 {
        // SAFETY: C gave the callback and its context together.
        unsafe { (self.get_register)(self.context, number as u32) }
    }

    fn set_register(&mut self, number: usize, value: u32) {
        // SAFETY: as above.
        unsafe { (self.set_register)(self.context, number as u32, value) }
    }

    fn set_condition_codes(&mut self, ccr: u8) {
        // SAFETY: as above.
        unsafe { (self.set_ccr)(self.context, ccr.into()) }
    }

    fn trap_address(&self) -> u32 {
        self.pc
    }

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), ()> {
        // SAFETY: as above, and the buffer has that length.
        unsafe { (self.read)(self.context, address, bytes.as_mut_ptr(), bytes.len()) }
            .then_some(())
            .ok_or(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), ()> {
        // SAFETY: as above.
        unsafe { (self.write)(self.context, address, bytes.as_ptr(), bytes.len()) }
            .then_some(())
            .ok_or(())
    }
}

/// Runs `trap` on C's host, and moves its program counter.
#[inline(always)]
fn run(
    host: In<anyfpu_sane_host>,
    pc: Out<u32>,
    trap: impl FnOnce(&mut Cpu) -> Result<Outcome, ()>,
) -> Result<anyfpu_status, Error> {
    let (host, place) = (host.read()?, pc.place()?);
    let mut cpu = Cpu {
        context: host.context,
        get_register: host.get_register.get()?,
        set_register: host.set_register.get()?,
        set_ccr: host.set_ccr.get()?,
        read: host.read.get()?,
        write: host.write.get()?,
        pc: pc.as_input().read()?,
    };
    let (status, next) = match trap(&mut cpu) {
        Ok(Outcome::Done) => (Status::Ok, Some(cpu.pc.wrapping_add(2))),
        Ok(Outcome::Halt { handler, .. }) => (Status::Trap, Some(handler)),
        Ok(Outcome::Undefined) => (Status::Undefined, None),
        Err(()) => (Status::Fault, None),
    };
    place.set(next);
    Ok(status.into())
}

section! {
    "SANE: traps"

    /// The three A-line words.
    const {
        SANE_FP68K = anyfpu_sane::FP68K,
        SANE_ELEMS68K = anyfpu_sane::ELEMS68K,
        SANE_DECSTR68K = anyfpu_sane::DECSTR68K,
    }

    /// What SANE asks of the 68000. A callback must return, not longjmp or throw; if it calls its own
    /// state, that is refused. Memory callbacks return false for a fault, and a write that fails must
    /// write nothing. Bytes are in the guest's order, and an address may be odd.
    callback anyfpu_sane_get_register(context: *mut c_void, number: u32) -> u32;
    callback anyfpu_sane_set_register(context: *mut c_void, number: u32, value: u32) -> ();
    callback anyfpu_sane_set_ccr(context: *mut c_void, ccr: u32) -> ();
    callback anyfpu_sane_read(context: *mut c_void, address: u32, bytes: *mut u8, size: usize) -> bool;
    callback anyfpu_sane_write(context: *mut c_void, address: u32, bytes: *const u8, size: usize) -> bool;

    /// The 68000, as it is at the trap instruction.
    struct anyfpu_sane_host {
        /// Passed to each callback.
        context: *mut c_void,
        /// 0 to 7 are D0 to D7, and 8 to 15 are A0 to A7.
        get_register: anyfpu_sane_get_register,
        set_register: anyfpu_sane_set_register,
        /// X, N, Z, V and C are bits 4 to 0.
        set_ccr: anyfpu_sane_set_ccr,
        read: anyfpu_sane_read,
        write: anyfpu_sane_write,
    }

    /// Runs the A-line word `trap`, which is at `*pc`, and whose opword and addresses are on the stack.
    /// After ANYFPU_OK, `*pc` is the next instruction. After ANYFPU_TRAP it is the guest's halt handler,
    /// or 0 if there is none; the handler returns to the trap, and running that again completes it.
    /// UNDEFINED and FAULT leave the state, the registers and the operands unchanged.
    fn sane_execute(sane: Handle, trap: u16, pc: Out<u32>, host: In<anyfpu_sane_host>) -> anyfpu_status {
        let mut sane = sane.unit()?;
        run(host, pc, |cpu| sane.execute(trap, cpu))
    }

    /// The same, with the state in the guest's memory at 0x0A4A, where a real Mac OS keeps it.
    fn sane_execute_in_low_memory(trap: u16, pc: Out<u32>, host: In<anyfpu_sane_host>) -> anyfpu_status {
        run(host, pc, |cpu| Sane::execute_in_low_memory(trap, cpu))
    }

    /// Writes the name of Apple's macro for a call, with a terminator; or gives ANYFPU_UNDEFINED and an
    /// empty text. This size is always enough.
    const { SANE_NAME_SIZE = TEXT_SIZE, }
    fn sane_disassemble(trap: u16, opword: u16, text: Out<Char>, size: usize) -> anyfpu_status {
        let instruction = Instruction::decode(trap, opword);
        text.print::<TEXT_SIZE>(size, instruction)?;
        Ok(instruction.map_or(Status::Undefined, |_| Status::Ok).into())
    }
}
