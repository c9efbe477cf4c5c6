//! Save states. `docs/vfp.md` gives the layout. Numbers are little-endian on every host.

use anyfpu_core::save::{Header, ROUNDINGS, RestoreError, check_unchanged, code, named};
use anyfpu_core::{Accel, F64, Path};

use super::{Exception, Feature, Model, Precision, SystemRegister, Trap, Value, Vfp, fpscr};

const HEADER: Header = Header {
    magic: *b"aVFP",
    version: 1,
    len: Vfp::SAVE_LEN,
};

// A state is rows of eight bytes: the header, these, and D0 to D31.
const SYSTEM_ROWS: usize = 1;
const TRAP_ROWS: usize = 3;
const REGISTER_ROWS: usize = 5;

const SYSTEM_REGISTERS: [SystemRegister; 4] = [
    SystemRegister::Fpscr,
    SystemRegister::Fpexc,
    SystemRegister::Fpinst,
    SystemRegister::Fpinst2,
];

// A thing's place in its list is its stored code, so these lists may only grow at the end.
const TRAPS: [Option<Exception>; 7] = [
    None,
    Some(Exception::Invalid),
    Some(Exception::DivideByZero),
    Some(Exception::Overflow),
    Some(Exception::Underflow),
    Some(Exception::Inexact),
    Some(Exception::InputDenormal),
];
const RESULTS: [Option<Precision>; 3] = [None, Some(Precision::Single), Some(Precision::Double)];

impl Vfp {
    /// The length of a save state, whatever the model.
    pub const SAVE_LEN: usize = 8 * (REGISTER_ROWS + 32);

    /// The FPU that [`save`](Self::save) gave these bytes for.
    pub fn restore(bytes: &[u8]) -> Result<Self, RestoreError> {
        Self::restore_with_accel(bytes, Path::fastest())
    }
}

impl<A: Accel> Vfp<A> {
    /// The whole state as bytes, with the rounding redirection and any trap not yet taken.
    pub fn save(&self) -> [u8; Vfp::SAVE_LEN] {
        let mut bytes = [0; Vfp::SAVE_LEN];
        let rows = bytes.as_chunks_mut::<8>().0;
        rows[0][..4].copy_from_slice(&HEADER.magic);
        rows[0][4] = HEADER.version;
        rows[0][5] = code(&Model::ALL, self.model);
        rows[0][6] = code(&ROUNDINGS, self.redirected_rounding());
        let system = SYSTEM_REGISTERS.map(|register| self.system_register(register).to_le_bytes());
        rows[SYSTEM_ROWS..TRAP_ROWS]
            .as_flattened_mut()
            .copy_from_slice(system.as_flattened());
        if let Some(trap) = self.trap {
            rows[TRAP_ROWS][..3].copy_from_slice(&[
                code(&TRAPS, Some(trap.exception)),
                trap.element,
                code(&RESULTS, trap.result.map(Value::precision)),
            ]);
            rows[TRAP_ROWS + 1] = trap.result.map_or(0, Value::to_bits).to_le_bytes();
        }
        for (row, number) in rows[REGISTER_ROWS..].iter_mut().zip(0..) {
            *row = self.double(number).to_bits().to_le_bytes();
        }
        bytes
    }

    /// As [`restore`](Vfp::restore), on a chosen path.
    pub fn restore_with_accel(bytes: &[u8], accel: A) -> Result<Self, RestoreError> {
        HEADER.check(bytes)?;
        let rows = bytes.as_chunks::<8>().0;
        let [.., model, rounding, _] = rows[0];
        let mut fpu = Self::with_accel(named(&Model::ALL, model), accel);
        fpu.redirect_rounding(named(&ROUNDINGS, rounding));
        let system = rows[SYSTEM_ROWS..].as_flattened().as_chunks().0;
        for (register, &word) in SYSTEM_REGISTERS.into_iter().zip(system) {
            fpu.set_system_register(register, u32::from_le_bytes(word));
        }
        let [exception, element, precision, ..] = rows[TRAP_ROWS];
        let bits = u64::from_le_bytes(rows[TRAP_ROWS + 1]);
        let exception = named(&TRAPS, exception).filter(|_| fpu.model.has(Feature::Traps));
        fpu.trap = exception.map(|exception| Trap {
            exception,
            element: element & (fpscr::LEN >> fpscr::LEN_SHIFT) as u8,
            result: named(&RESULTS, precision).map(|precision| Value::from_bits(precision, bits)),
        });
        for (&row, number) in rows[REGISTER_ROWS..].iter().zip(0..) {
            fpu.set_double(number, F64::from_bits(u64::from_le_bytes(row)));
        }
        check_unchanged(&fpu.save(), bytes)?;
        Ok(fpu)
    }
}

#[cfg(feature = "serde")]
anyfpu_core::serde_as_save_state!(
    [A: Accel + Default] Vfp<A>,
    Vfp::SAVE_LEN,
    |bytes| Vfp::restore_with_accel(bytes, A::default())
);
