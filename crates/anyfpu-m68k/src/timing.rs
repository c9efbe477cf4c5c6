//! Clock counts, from the tables of overall times in section 8 of the MC68881/MC68882 User's
//! Manual. They are typical: a real chip's times depend on its operands.

use crate::instruction::control_list;
use crate::{Format, Instruction, Kind, Model, Op, Outcome};

impl Model {
    /// The typical clocks of `op`, from a register or from memory in `format`. `None` for the
    /// 68040, whose time goes to its pipeline and its software.
    pub const fn operation_clocks(self, op: Op, format: Option<Format>) -> Option<u32> {
        // A dyadic operation waits two clocks more for its source on the 68881, and takes two more
        // from a register on the 68882.
        let dyadic = if op.is_dyadic() { 2 } else { 0 };
        let column = column(format);
        Some(match (self, op) {
            (Self::M68881, _) if format.is_none() => op.clocks(),
            (Self::M68881, _) => {
                op.clocks() + [0, 27 + dyadic, 19 + dyadic, 25 + dyadic, 23 + dyadic, 837][column]
            }
            (Self::M68882, Op::Move) => [21, 48, 34, 40, 46, 891][column],
            (Self::M68882, _) => {
                op.clocks() + 3 + dyadic + [0, 30 + 4 * dyadic, 13, 19, 25, 855 - dyadic][column]
            }
            (Self::M68040, _) => return None,
        })
    }

    /// The typical clocks of an FMOVE to memory in `format`. `None` for the 68040.
    pub const fn store_clocks(self, format: Format) -> Option<u32> {
        let row = match self {
            Self::M68881 => [0, 100, 80, 86, 72, 2002],
            Self::M68882 => [0, 110, 38, 44, 50, 2006],
            Self::M68040 => return None,
        };
        Some(row[column(Some(format))])
    }

    /// The typical clocks of an instruction that ended as `outcome`, without those of its effective
    /// address. An FMOVEM with a dynamic list counts no registers. `None` for the 68040.
    pub fn clocks(self, instruction: &Instruction, outcome: Outcome) -> Option<u32> {
        let is_68882 = u32::from(self == Self::M68882);
        let in_memory = instruction.address.mode.is_memory();
        let controls = control_list(instruction.command).count_ones();
        let list = |each| match instruction.dynamic_register() {
            Some(_) => 14,
            None => each * (instruction.command as u8).count_ones(),
        };
        let is_taken = outcome != Outcome::Done;
        let clocks = match instruction.kind {
            Kind::RegisterOperation => self.operation_clocks(instruction.op, None)?,
            Kind::Operation => self.operation_clocks(instruction.op, Some(instruction.format))?,
            Kind::Store => self.store_clocks(instruction.format)?,
            Kind::Constant => 29 + 3 * is_68882,
            Kind::LoadControl if in_memory => 27 + 6 * controls,
            Kind::LoadControl => 28,
            Kind::StoreControl if in_memory => 27 + 6 * controls,
            Kind::StoreControl => 31,
            Kind::LoadMultiple => 35 + list(31),
            Kind::StoreMultiple => 37 + list(25),
            Kind::Branch | Kind::Loop if is_taken => 20,
            Kind::Branch | Kind::Set | Kind::Loop => 18,
            Kind::Trap if is_taken => 39,
            Kind::Trap => 18,
            Kind::Save => 52 + 48 * is_68882,
            Kind::Restore => 57 + 48 * is_68882,
        };
        self.is_coprocessor().then_some(clocks)
    }
}

/// The manual's columns: register, integer, single, double, extended and packed.
const fn column(format: Option<Format>) -> usize {
    match format {
        None => 0,
        Some(Format::Long | Format::Word | Format::Byte) => 1,
        Some(Format::Single) => 2,
        Some(Format::Double) => 3,
        Some(Format::Extended) => 4,
        Some(Format::Packed) => 5,
    }
}
