//! Picks the steps for an integer instruction, or declines it.

use anyfpu_m68k::address::{Address, Mode};
use anyfpu_m68k_isa::{Bits, Instruction, Op as Mnemonic, Operand, Size};

use super::control::{Branch, Jump, Link, Loop, Return, Unlink};
use super::integer::{Compute, Divide, Extract, Many, Set, alu};
use super::operand::Location;
use super::operand::kind::{ADDRESS, DIRECT, FULL, SIMPLE};
use super::trace::{Translator, fixed_target};
use crate::m68k::cpu::{A0, SP, ZERO};
use crate::threaded::{Raise, specialise};

/// A location, and the least of the kinds that serves it.
#[derive(Clone, Copy)]
struct Place(u8, Location);

impl Place {
    const PUSH: Self = Self(FULL, Location::PUSH);

    fn register(number: u8) -> Self {
        Self(DIRECT, Location::new(number, 0))
    }

    fn number(value: u32) -> Self {
        Self(DIRECT, Location::new(ZERO, value))
    }

    fn memory(location: Location) -> Self {
        Self(if location.is_simple() { SIMPLE } else { FULL }, location)
    }

    /// The address of this operand, as an operand.
    fn address(self) -> Self {
        Self(if self.0 == SIMPLE { DIRECT } else { ADDRESS }, self.1)
    }
}

impl Translator<'_> {
    /// `None` declines. The caller then drops any ops that this has added.
    pub(super) fn select(&mut self, instruction: &Instruction) -> Option<()> {
        use Mnemonic::*;
        use Operand::{Field, Immediate, List, Pair, Register, Target};
        let (mnemonic, condition) = (instruction.op, instruction.condition);
        let size = instruction.size.unwrap_or(Size::Long);
        match (mnemonic, instruction.operands) {
            (Nop, _) => {}
            (Trap, _) => _ = self.push::<Raise>(),
            (Bra | Jmp, _) if fixed_target(instruction).is_some() => {}
            (Bsr | Jsr, _) if fixed_target(instruction).is_some() => {
                let after = instruction.address.wrapping_add(instruction.length.into());
                self.load(Size::Long, Place::number(after), Place::PUSH);
            }
            (Jmp | Jsr, [target, ..]) => {
                let Place(_, target) = self.place(target?)?;
                specialise!(CALLS: bool = mnemonic == Jsr => self.push::<Jump<CALLS>>()).source =
                    target;
            }
            (Rts, _) => _ = self.push::<Return>(),
            (Bcc, [Some(Target(target)), ..]) => {
                specialise!(CONDITION: u8 = condition, [2 3 4 5 6 7 8 9 10 11 12 13 14 15]
                    => self.push::<Branch<CONDITION>>())
                .value = target;
            }
            (Scc, [Some(Register(register)), ..]) => {
                specialise!(CONDITION: u8 = condition, [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15]
                    => self.push::<Set<CONDITION>>())
                .destination
                .base = register;
            }
            (Dbcc, [Some(Register(counter)), Some(Target(target)), _]) if condition == 1 => {
                let op = self.push::<Loop>();
                (op.source.base, op.value) = (counter, target);
            }
            (Link, [Some(Register(frame @ ..SP)), Some(Immediate(offset)), _]) => {
                let op = self.push::<self::Link>();
                (op.source.base, op.value) = (frame, offset);
            }
            (Unlk, [Some(Register(frame @ ..SP)), ..]) => self.push::<Unlink>().source.base = frame,
            (Movem, [Some(List(list)), at, _]) if size == Size::Long => {
                self.many::<false>(list, at?)?
            }
            (Movem, [at, Some(List(list)), _]) if size == Size::Long => {
                self.many::<true>(list, at?)?
            }
            (Divul | Divsl, [divisor, Some(Pair(remainder, quotient)), _]) => {
                let divisor = self.place(divisor?).filter(|place| place.1.step == 0)?;
                let Place(_, divisor) = self.fetch(Size::Long, divisor);
                let op =
                    specialise!(SIGNED: bool = mnemonic == Divsl => self.push::<Divide<SIGNED>>());
                (op.source, op.destination.base, op.destination.index) =
                    (divisor, quotient, remainder);
            }
            (
                Bfextu | Bftst,
                [
                    Some(Register(source)),
                    Some(Field(Bits::Constant(offset), Bits::Constant(width))),
                    to,
                ],
            ) => {
                let Place(_, to) = self.place(to.unwrap_or(Register(self.scratch)))?;
                let op = self.push::<Extract>();
                (op.source.base, op.destination, op.value, op.amount) =
                    (source, to, offset.into(), width);
            }
            (_, [only, None, None]) => self.unary(mnemonic, size, only?)?,
            (_, [source, destination, None]) => {
                self.binary(mnemonic, size, source?, destination?)?
            }
            _ => return None,
        }
        Some(())
    }

    fn unary(&mut self, mnemonic: Mnemonic, size: Size, operand: Operand) -> Option<()> {
        use Mnemonic::*;
        let (place, zero) = (self.place(operand)?, Place::number(0));
        match (mnemonic, size) {
            (Pea, _) => self.load(Size::Long, place.address(), Place::PUSH),
            (Clr, _) => self.compute::<{ alu::MOVE }>(size, zero, place),
            (Tst, _) => self.compute::<{ alu::CMP }>(size, zero, place),
            (Not, _) => self.compute::<{ alu::EOR }>(size, Place::number(u32::MAX), place),
            (Neg, _) => self.compute::<{ alu::NEG }>(size, zero, place),
            (Negx, _) => self.compute::<{ alu::NEGX }>(size, zero, place),
            (Swap, _) => self.step::<{ alu::SWAP }, 4, DIRECT, DIRECT>(zero, place),
            (Extb, _) => self.step::<{ alu::EXTEND }, 1, DIRECT, DIRECT>(place, place),
            (Ext, Size::Long) => self.step::<{ alu::EXTEND }, 2, DIRECT, DIRECT>(place, place),
            _ => return None,
        }
        Some(())
    }

    fn binary(
        &mut self,
        mnemonic: Mnemonic,
        size: Size,
        source: Operand,
        destination: Operand,
    ) -> Option<()> {
        use Mnemonic::*;
        // The steps read both operands' registers before they move either.
        if let Operand::Memory(address) = source
            && address.mode.steps()
            && reads(destination, address.register())
        {
            return None;
        }
        let (from, to) = (self.place(source)?, self.place(destination)?);
        let is_to_address_register = matches!(destination, Operand::Register(A0..));
        let bits = if to.0 == DIRECT {
            Size::Long
        } else {
            Size::Byte
        };
        match mnemonic {
            Move | Moveq => self.compute::<{ alu::MOVE }>(size, from, to),
            Movea => self.load(size, from, to),
            Lea => self.load(Size::Long, from.address(), to),
            Adda | Suba | Cmpa | Addq | Subq if is_to_address_register => {
                let from = if size == Size::Word {
                    self.widen(from)
                } else {
                    from
                };
                match mnemonic {
                    Cmpa => self.sized::<{ alu::CMP }, 4>(from, to),
                    Adda | Addq => self.sized::<{ alu::ADDA }, 4>(from, to),
                    _ => self.sized::<{ alu::SUBA }, 4>(from, to),
                }
            }
            Add | Addi | Addq => self.compute::<{ alu::ADD }>(size, from, to),
            Sub | Subi | Subq => self.compute::<{ alu::SUB }>(size, from, to),
            Cmp | Cmpi | Cmpm => self.compute::<{ alu::CMP }>(size, from, to),
            And | Andi => self.compute::<{ alu::AND }>(size, from, to),
            Or | Ori => self.compute::<{ alu::OR }>(size, from, to),
            Eor | Eori => self.compute::<{ alu::EOR }>(size, from, to),
            Addx if to.0 == DIRECT => self.compute::<{ alu::ADDX }>(size, from, to),
            Subx if to.0 == DIRECT => self.compute::<{ alu::SUBX }>(size, from, to),
            Lsl => self.compute::<{ alu::LSL }>(size, from, to),
            Lsr => self.compute::<{ alu::LSR }>(size, from, to),
            Asr => self.compute::<{ alu::ASR }>(size, from, to),
            Btst if !matches!(destination, Operand::Immediate(_)) => {
                self.compute::<{ alu::BTST }>(bits, from, to)
            }
            Bchg => self.compute::<{ alu::BCHG }>(bits, from, to),
            Bclr => self.compute::<{ alu::BCLR }>(bits, from, to),
            Bset => self.compute::<{ alu::BSET }>(bits, from, to),
            Mulu if size == Size::Long => self.sized::<{ alu::MULU }, 4>(from, to),
            Muls if size == Size::Long => self.sized::<{ alu::MULS }, 4>(from, to),
            _ => return None,
        }
        Some(())
    }

    fn many<const LOADS: bool>(&mut self, list: u16, operand: Operand) -> Option<()> {
        let (Place(_, mut at), count) = (self.place(operand)?, list.count_ones() as u8);
        if count == 0 || at.step != 0 && list >> at.base & 1 != 0 {
            return None;
        }
        at.step *= count.cast_signed();
        if at.step < 0 {
            at.offset = i32::from(at.step).cast_unsigned();
        }
        let op = self.push::<Many<LOADS>>();
        (op.source, op.value, op.amount) = (at, list.into(), count);
        Some(())
    }

    /// May add ops that put parts of an address in scratch registers.
    fn place(&mut self, operand: Operand) -> Option<Place> {
        match operand {
            Operand::Register(number) => Some(Place::register(number)),
            Operand::Immediate(value) => Some(Place::number(value)),
            Operand::Memory(address) => Some(Place::memory(self.location(&address))),
            _ => None,
        }
    }

    fn location(&mut self, address: &Address) -> Location {
        let word = address.index_word();
        let is_indexed = matches!(address.mode, Mode::Indexed | Mode::PcIndexed);
        let (base, from) = match address.mode {
            _ if is_indexed && !word.has_base() => (ZERO, 0),
            Mode::AbsoluteShort | Mode::AbsoluteLong => (ZERO, 0),
            Mode::PcDisplacement | Mode::PcIndexed => (ZERO, self.address),
            _ => (address.register() as u8, 0),
        };
        let mut location = Location::new(base, from.wrapping_add(address.displacement()));
        if !is_indexed {
            location.step = address.outer_displacement() as i8;
            return location;
        }
        let (index, scale) = word
            .index()
            .map_or((ZERO, 0), |(register, is_long, scale)| {
                let register = Place::register(register as u8);
                let Place(_, index) = if is_long {
                    register
                } else {
                    self.widen(register)
                };
                (index.base, scale as u8)
            });
        let indexed = |location| Location {
            index,
            scale,
            ..location
        };
        let mut indirect = |pointer| {
            let Place(_, pointer) = self.fetch(Size::Long, Place::memory(pointer));
            Location::new(pointer.base, address.outer_displacement())
        };
        match (word.is_memory_indirect(), word.is_post_indexed()) {
            (false, _) => indexed(location),
            (true, false) => indirect(indexed(location)),
            (true, true) => indexed(indirect(location)),
        }
    }

    /// A word, as a long word.
    fn widen(&mut self, place: Place) -> Place {
        match (place.0, place.1.base) {
            (DIRECT, ZERO) => place,
            _ => self.fetch(Size::Word, place),
        }
    }

    /// Puts an operand in a scratch register, unless it is a direct long word already.
    fn fetch(&mut self, size: Size, place: Place) -> Place {
        if (size, place.0) == (Size::Long, DIRECT) {
            return place;
        }
        let scratch = Place::register(self.scratch);
        self.scratch += 1;
        self.load(size, place, scratch);
        scratch
    }

    fn load(&mut self, size: Size, from: Place, to: Place) {
        match (size, from.0, to.0) {
            (_, ADDRESS, DIRECT) => self.step::<{ alu::LOAD }, 4, ADDRESS, DIRECT>(from, to),
            (_, ADDRESS, _) => self.step::<{ alu::LOAD }, 4, ADDRESS, FULL>(from, to),
            (Size::Long, ..) => self.sized::<{ alu::LOAD }, 4>(from, to),
            _ => self.sized::<{ alu::LOAD }, 2>(from, to),
        }
    }

    fn compute<const OP: u8>(&mut self, size: Size, from: Place, to: Place) {
        specialise!(SIZE: u8 = size, [1 2 4] => self.sized::<OP, SIZE>(from, to));
    }

    /// Each handler costs compile time, so only long words get those of the simple kind, and no
    /// operation gets any for operands that it cannot have.
    fn sized<const OP: u8, const SIZE: u8>(&mut self, from: Place, to: Place) {
        use alu::{CMP, MOVE};
        match (from.0, to.0) {
            (DIRECT, DIRECT) => self.step::<OP, SIZE, DIRECT, DIRECT>(from, to),
            (SIMPLE, DIRECT) if const { from_memory(OP) && SIZE == 4 } => {
                self.step::<OP, 4, SIMPLE, DIRECT>(from, to)
            }
            (_, DIRECT) if const { from_memory(OP) } => {
                self.step::<OP, SIZE, FULL, DIRECT>(from, to)
            }
            (DIRECT, SIMPLE) if const { to_memory(OP) && SIZE == 4 } => {
                self.step::<OP, 4, DIRECT, SIMPLE>(from, to)
            }
            (DIRECT, _) if const { to_memory(OP) } => self.step::<OP, SIZE, DIRECT, FULL>(from, to),
            (SIMPLE, SIMPLE) if const { OP == MOVE && SIZE == 4 } => {
                self.step::<MOVE, 4, SIMPLE, SIMPLE>(from, to)
            }
            _ if const { matches!(OP, MOVE | CMP) } => self.step::<OP, SIZE, FULL, FULL>(from, to),
            _ => unreachable!("no encoding has these operands"),
        }
    }

    fn step<const OP: u8, const SIZE: u8, const FROM: u8, const TO: u8>(
        &mut self,
        from: Place,
        to: Place,
    ) {
        let op = self.push::<Compute<OP, SIZE, FROM, TO>>();
        (op.source, op.destination) = (from.1, to.1);
    }
}

/// Whether the source of one of [`alu`] can be in memory.
const fn from_memory(op: u8) -> bool {
    use alu::*;
    matches!(op, LOAD | MOVE | CMP | ADD..=SUBA | AND | OR | MULU | MULS)
}

/// The same for its destination.
const fn to_memory(op: u8) -> bool {
    use alu::*;
    matches!(op, LOAD | MOVE..=SUB | NEG..=BSET)
}

/// Whether `operand` may depend on a register.
fn reads(operand: Operand, register: usize) -> bool {
    match operand {
        Operand::Register(number) => usize::from(number) == register,
        Operand::Memory(address) => {
            let index = address.index_word().index().map(|(index, ..)| index);
            address.register() == register || index == Some(register)
        }
        _ => false,
    }
}
