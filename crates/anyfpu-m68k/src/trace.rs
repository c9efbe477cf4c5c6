//! Running an instruction and telling what it did, for tracers and profilers.

use core::fmt::{self, Display, Formatter};

use anyfpu_core::F80M;

use crate::datum::from_be_bytes;
use crate::disassemble::list;
use crate::execute::load;
use crate::status::codes;
use crate::{
    Cause, Datum, Exception, Exceptions, Fpu, Host, Instruction, Kind, Op, Outcome, Reg, Timing,
    Trap,
};

/// An operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// A floating-point register, with its value.
    Register(Reg, F80M),
    /// A value in memory, in a data register or in the instruction.
    Datum(Datum),
    /// The FPCR, the FPSR or the FPIAR.
    Control(u32),
    /// The condition codes: N, Z, I and NAN in bits 3 to 0.
    Codes(u8),
}

/// As many as FMOVEM moves.
type Items = [Option<Item>; 8];

/// What one instruction did. It displays as `3, fp0=1 -> fp0=0.33333333333333333334 [INEX2]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// The exceptions that it raised, trapped or not.
    pub raised: Exceptions,
    /// The address of its latest access to memory.
    pub address: Option<u32>,
    operands: Items,
    results: Items,
}

impl Report {
    /// What it read, in the order of the assembler's operands.
    pub fn operands(&self) -> impl Iterator<Item = Item> + use<> {
        self.operands.into_iter().flatten()
    }

    /// What it wrote. FMOVEM and the control moves report only the FPU's side.
    pub fn results(&self) -> impl Iterator<Item = Item> + use<> {
        self.results.into_iter().flatten()
    }
}

/// A host that remembers its latest access, so that the report need not repeat it.
struct Watched<'a, H> {
    host: &'a mut H,
    latest: Option<(u32, u128)>,
}

impl<H: Host> Host for Watched<'_, H> {
    type Fault = H::Fault;

    fn register(&self, number: usize) -> u32 {
        self.host.register(number)
    }

    fn set_register(&mut self, number: usize, value: u32) {
        self.host.set_register(number, value);
    }

    fn pc(&self) -> u32 {
        self.host.pc()
    }

    fn read<const N: usize>(&mut self, address: u32) -> Result<[u8; N], H::Fault> {
        let bytes = self.host.read(address)?;
        self.latest = Some((address, from_be_bytes(bytes)));
        Ok(bytes)
    }

    fn write<const N: usize>(&mut self, address: u32, bytes: [u8; N]) -> Result<(), H::Fault> {
        self.latest = Some((address, from_be_bytes(bytes)));
        self.host.write(address, bytes)
    }

    fn is_supervisor(&self) -> bool {
        self.host.is_supervisor()
    }
}

fn items(all: impl IntoIterator<Item = Item>) -> Items {
    let mut all = all.into_iter().fuse();
    core::array::from_fn(|_| all.next())
}

impl Fpu {
    /// As [`execute`](Self::execute), with a report. It is several times slower; `execute` pays
    /// nothing for it.
    pub fn execute_traced<H: Host>(
        &mut self,
        instruction: &Instruction,
        host: &mut H,
    ) -> Result<Report, H::Fault> {
        let (before, mask) = (self.clone(), instruction.mask(host));
        let host = &mut Watched { host, latest: None };
        let outcome = self.execute_general(instruction, host)?;
        let mut report = Report {
            outcome,
            raised: Exceptions::NONE,
            address: host.latest.map(|(address, _)| address),
            operands: items([]),
            results: items([]),
        };
        if let Outcome::Trap(Trap {
            cause,
            timing: Timing::PreInstruction,
        }) = outcome
        {
            let is_own =
                before.pending().is_none() && cause == Cause::Exception(Exception::Unordered);
            report.raised = Exceptions::when(Exception::Unordered, is_own);
            return Ok(report);
        }
        let mut datum = || match host.latest {
            Some((_, bits)) => Ok(Item::Datum(Datum::from_bits(instruction.format, bits))),
            None => load(&instruction.address, instruction.format, host).map(Item::Datum),
        };
        let old = |register| Item::Register(register, before.register(register));
        let new = |register| Item::Register(register, self.register(register));
        let controls = instruction
            .control_registers()
            .map(|(bit, _)| Item::Control(self.control_register(bit)));
        let &Instruction { op, register, .. } = instruction;
        match instruction.kind {
            Kind::RegisterOperation | Kind::Operation => {
                report.operands[0] = Some(match instruction.kind {
                    Kind::Operation => datum()?,
                    _ => old(instruction.source),
                });
                report.operands[1] = op.is_dyadic().then(|| old(register));
                report.results = match op {
                    Op::Cmp | Op::Tst => items([Item::Codes(self.codes)]),
                    Op::SinCos => items([instruction.cosine(), register].map(new)),
                    _ => items([new(register)]),
                };
                report.raised = self.raised;
            }
            Kind::Constant => {
                (report.results, report.raised) = (items([new(register)]), self.raised)
            }
            Kind::Store => {
                report.operands = items([old(register)]);
                (report.results, report.raised) = (items([datum()?]), self.raised);
            }
            Kind::LoadControl => report.results = items(controls),
            Kind::StoreControl => report.operands = items(controls),
            Kind::LoadMultiple => report.results = items(instruction.register_list(mask).map(new)),
            Kind::StoreMultiple => {
                report.operands = items(instruction.register_list(mask).map(old))
            }
            Kind::Branch | Kind::Set | Kind::Loop | Kind::Trap => {
                let signalled = instruction.predicate().signals() && self.codes & codes::NAN != 0;
                report.operands = items([Item::Codes(self.codes)]);
                report.raised = Exceptions::when(Exception::Unordered, signalled);
            }
            Kind::Save | Kind::Restore => {}
        }
        Ok(report)
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Register(register, value) => write!(f, "{register}={}", Datum::from(value)),
            Self::Datum(datum) => datum.fmt(f),
            Self::Control(value) => write!(f, "{value:#010x}"),
            Self::Codes(0) => f.write_str("-"),
            Self::Codes(set) => {
                let all = [
                    (codes::N, "N"),
                    (codes::Z, "Z"),
                    (codes::I, "I"),
                    (codes::NAN, "NAN"),
                ];
                list(
                    f,
                    "+",
                    all.iter()
                        .filter(|(bit, _)| set & bit != 0)
                        .map(|(_, name)| name),
                )
            }
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        list(f, ", ", self.operands())?;
        if self.results[0].is_some() {
            f.write_str(if self.operands[0].is_some() {
                " -> "
            } else {
                "-> "
            })?;
            list(f, ", ", self.results())?;
        }
        if !self.raised.is_empty() {
            write!(f, " [{}]", self.raised)?;
        }
        Ok(())
    }
}
