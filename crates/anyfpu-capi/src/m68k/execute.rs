//! Running and disassembling instruction words.

use core::ffi::c_void;

use anyfpu_m68k::{Host, Instruction, Outcome, Timing, Trap};

use super::{Handle, anyfpu_m68k_model};
use crate::interface::{In, Out};
use crate::status::{Char, Error, Status, anyfpu_status};

const TEXT_SIZE: usize = 96;

type Read = unsafe extern "C" fn(*mut c_void, u32, *mut u8, usize) -> bool;

/// An [`anyfpu_m68k_host`] whose callbacks are all there.
struct Cpu {
    context: *mut c_void,
    pc: u32,
    get_register: unsafe extern "C" fn(*mut c_void, u32) -> u32,
    set_register: unsafe extern "C" fn(*mut c_void, u32, u32),
    read: Read,
    write: unsafe extern "C" fn(*mut c_void, u32, *const u8, usize) -> bool,
    is_supervisor: Option<unsafe extern "C" fn(*mut c_void) -> bool>,
}

impl Cpu {
    #[inline(always)]
    fn new(host: anyfpu_m68k_host, pc: u32) -> Result<Self, Error> {
        Ok(Self {
            context: host.context,
            pc,
            get_register: host.get_register.get()?,
            set_register: host.set_register.get()?,
            read: host.read.get()?,
            write: host.write.get()?,
            is_supervisor: host.is_supervisor.get().ok(),
        })
    }

    #[inline(always)]
    fn read_with<const N: usize>(&self, read: Read, address: u32) -> Result<[u8; N], ()> {
        let mut bytes = [0; N];
        // SAFETY: C gave the callback and its context together.
        unsafe { read(self.context, address, bytes.as_mut_ptr(), N) }
            .then_some(bytes)
            .ok_or(())
    }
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

    fn pc(&self) -> u32 {
        self.pc
    }

    fn read<const N: usize>(&mut self, address: u32) -> Result<[u8; N], ()> {
        self.read_with(self.read, address)
    }

    fn write<const N: usize>(&mut self, address: u32, bytes: [u8; N]) -> Result<(), ()> {
        // SAFETY: as above.
        unsafe { (self.write)(self.context, address, bytes.as_ptr(), N) }
            .then_some(())
            .ok_or(())
    }

    fn is_supervisor(&self) -> bool {
        // SAFETY: as above.
        self.is_supervisor
            .is_some_and(|ask| unsafe { ask(self.context) })
    }
}

fn decode(
    model: anyfpu_m68k_model,
    words: In<u16>,
    count: usize,
) -> Result<Option<Instruction>, Error> {
    // SAFETY: C passed `count` words.
    Ok(model.get()?.decode(unsafe { words.array(count)?.as_ref() }))
}

section! {
    "Motorola 68881, 68882 and 68040: instruction words"

    /// What the FPU asks of the CPU. A callback must return, not longjmp or throw; if it calls its own
    /// FPU, that is refused. Memory callbacks move 1, 2, 4, 8 or 12 bytes at any alignment, in the order
    /// of their addresses, and return false for a fault.
    callback anyfpu_m68k_get_cpu_register(context: *mut c_void, number: u32) -> u32;
    callback anyfpu_m68k_set_cpu_register(context: *mut c_void, number: u32, value: u32) -> ();
    callback anyfpu_m68k_read(context: *mut c_void, address: u32, bytes: *mut u8, size: usize) -> bool;
    callback anyfpu_m68k_write(context: *mut c_void, address: u32, bytes: *const u8, size: usize) -> bool;
    callback anyfpu_m68k_is_supervisor(context: *mut c_void) -> bool;

    /// The CPU around the FPU.
    struct anyfpu_m68k_host {
        /// Passed to each callback.
        context: *mut c_void,
        /// D0 to D7 are 0 to 7, and A0 to A7 are 8 to 15.
        get_register: anyfpu_m68k_get_cpu_register,
        set_register: anyfpu_m68k_set_cpu_register,
        read: anyfpu_m68k_read,
        write: anyfpu_m68k_write,
        /// Reads the instruction's later words. Null means that `read` does.
        fetch: anyfpu_m68k_read,
        /// For FSAVE and FRESTORE. Null means never.
        is_supervisor: anyfpu_m68k_is_supervisor,
    }

    /// Runs the instruction at `*pc`, whose first word is `first`. It gives OK, UNDEFINED (take the
    /// F-line exception), TRAP or FAULT, and leaves in `*pc` where to go on, or where the handler
    /// returns to. A fault leaves the FPU and the CPU's registers unchanged, so the instruction can
    /// be run again; earlier parts of an FMOVEM or FSAVE may have been written.
    fn m68k_execute(m68k: Handle, first: u16, pc: Out<u32>, host: In<anyfpu_m68k_host>) -> anyfpu_status {
        let (host, next) = (host.read()?, pc.place()?);
        // SAFETY: C passed a pointer to its PC, which it has set.
        let pc = unsafe { pc.array(1)?.as_ref()[0] };
        let (mut cpu, mut unit) = (Cpu::new(host, pc)?, m68k.unit()?);
        let (fetch, mut at) = (host.fetch.get().unwrap_or(cpu.read), pc);
        let decoded = unit.fpu.model().decode_from(first, || {
            at = at.wrapping_add(2);
            cpu.read_with(fetch, at).map(u16::from_be_bytes)
        });
        let instruction = match &decoded {
            Ok(Some(instruction)) => instruction,
            Ok(None) => return Ok(Status::Undefined.into()),
            Err(()) => return Ok(Status::Fault.into()),
        };
        let Ok(outcome) = unit.fpu.execute(instruction, &mut cpu) else {
            return Ok(Status::Fault.into());
        };
        next.set(match outcome {
            Outcome::Branch(target) => target,
            Outcome::Undefined | Outcome::Trap(Trap { timing: Timing::PreInstruction, .. }) => pc,
            _ => pc.wrapping_add(instruction.length()),
        });
        Ok(unit.report(outcome))
    }

    /// The bytes in the instruction that starts these words, which are in the host's byte order.
    /// 0 if it is undefined, or if they run out.
    const { M68K_MAX_WORDS = Instruction::MAX_WORDS, }
    fn m68k_length(model: anyfpu_m68k_model, words: In<u16>, count: usize) -> u32 {
        Ok(decode(model, words, count)?.map_or(0, |instruction| instruction.length()))
    }

    /// Its typical clocks, without those of its effective address. 0 as above, and for the 68040.
    /// `taken` says whether a conditional branched or trapped.
    fn m68k_clocks(model: anyfpu_m68k_model, words: In<u16>, count: usize, taken: u32) -> u32 {
        let outcome = if taken == 0 { Outcome::Done } else { Outcome::Branch(0) };
        let (instruction, model) = (decode(model, words, count)?, model.get()?);
        Ok(instruction.and_then(|instruction| model.clocks(&instruction, outcome)).unwrap_or(0))
    }

    /// Writes it in Motorola's syntax, as it reads at `pc`, with a terminator; or gives
    /// ANYFPU_UNDEFINED and an empty text. This size is always enough.
    const { M68K_TEXT_SIZE = TEXT_SIZE, }
    fn m68k_disassemble(
        model: anyfpu_m68k_model, words: In<u16>, count: usize, pc: u32, text: Out<Char>, size: usize,
    ) -> anyfpu_status {
        let instruction = decode(model, words, count)?;
        text.print::<TEXT_SIZE>(size, instruction.as_ref().map(|instruction| instruction.at(pc)))?;
        Ok(instruction.map_or(Status::Undefined, |_| Status::Ok).into())
    }
}
