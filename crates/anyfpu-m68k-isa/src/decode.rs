//! From words to instructions.

use anyfpu_m68k::Model;
use anyfpu_m68k::address::{Address, Mode, Stream};

use crate::table::{Field, LINES, Row, Sizing};
use crate::{Bits, Instruction, Operand, Size};

/// What lies at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoded {
    /// An instruction of the CPU's own.
    Integer(Instruction),
    /// One of the FPU's, and its address.
    Float(anyfpu_m68k::Instruction, u32),
    /// A first word that starts no instruction: an A-line trap, for one.
    Undefined(u16),
}

impl Decoded {
    /// Decodes the instruction at `address`, for a CPU that has this `fpu`. `fetch` gives the word
    /// at an address, and is asked for no word past the instruction's end.
    pub fn fetch<E>(
        address: u32,
        fpu: Model,
        mut fetch: impl FnMut(u32) -> Result<u16, E>,
    ) -> Result<Self, E> {
        let first = fetch(address)?;
        for row in LINES[usize::from(first >> 12)] {
            if first & row.mask as u16 == row.bits as u16
                && let Some(instruction) = row.decode(first, address, after(address, &mut fetch))?
            {
                return Ok(Self::Integer(instruction));
            }
        }
        let float = fpu.decode_from(first, after(address, &mut fetch))?;
        Ok(float.map_or(Self::Undefined(first), |float| Self::Float(float, address)))
    }

    /// Decodes the start of `bytes`, which lie at `address`. `None` if they end too soon.
    pub fn from_bytes(bytes: &[u8], address: u32) -> Option<Self> {
        let (words, _) = bytes.as_chunks();
        let word = |at: u32| words.get(at.wrapping_sub(address) as usize / 2).ok_or(());
        // The 68040 has every instruction that an assembler writes for the others.
        Self::fetch(address, Model::M68040, |at| {
            word(at).copied().map(u16::from_be_bytes)
        })
        .ok()
    }

    /// Its length in bytes.
    pub const fn length(&self) -> u32 {
        match self {
            Self::Integer(instruction) => instruction.length as u32,
            Self::Float(instruction, _) => instruction.length(),
            Self::Undefined(_) => 2,
        }
    }
}

/// The words that follow the one at `address`.
fn after<E>(
    mut address: u32,
    fetch: &mut impl FnMut(u32) -> Result<u16, E>,
) -> impl FnMut() -> Result<u16, E> {
    move || {
        address = address.wrapping_add(2);
        fetch(address)
    }
}

impl Row {
    fn size(&self, first: u16) -> Option<Option<Size>> {
        const SIZES: [Size; 3] = [Size::Byte, Size::Word, Size::Long];
        Some(match self.sizing {
            Sizing::Unsized => None,
            Sizing::Fixed(size) => Some(size),
            Sizing::Bits(place) => Some(*SIZES.get(usize::from(first >> place & 3))?),
            Sizing::Bit(place) => Some(SIZES[1 + usize::from(first >> place & 1)]),
        })
    }

    fn decode<E>(
        &self,
        first: u16,
        address: u32,
        fetch: impl FnMut() -> Result<u16, E>,
    ) -> Result<Option<Instruction>, E> {
        let fits = |size| self.fields.iter().all(|field| field.allows(first, size));
        let Some(size) = self.size(first).filter(|&size| fits(size)) else {
            return Ok(None);
        };
        let mut reader = Reader {
            stream: Stream { fetch, length: 2 },
            bits: first.into(),
            second_extension: None,
            size,
            address,
        };
        if self.has_extension {
            reader.bits |= u32::from(reader.stream.word()?) << 16;
        }
        if reader.bits & self.mask != self.bits {
            return Ok(None);
        }
        let mut operands = [None; 3];
        for (operand, &field) in operands.iter_mut().zip(self.fields) {
            *operand = reader.operand(field)?;
            if operand.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(Instruction {
            address,
            length: reader.stream.length,
            op: self.op,
            size,
            condition: (first >> 8) as u8 % 16,
            operands,
        }))
    }
}

/// MOVE's destination, with its mode and register in the usual order.
fn move_destination(first: u16) -> u16 {
    first >> 3 & 0o70 | first >> 9 & 7
}

impl Field {
    fn allows(self, first: u16, size: Option<Size>) -> bool {
        let (modes, bits) = match self {
            Self::Ea(modes) => (modes, first),
            Self::MoveDestination(modes) => (modes, move_destination(first)),
            _ => return true,
        };
        // An address register has no bytes.
        let has_size = |mode| mode != Mode::AddressRegister || size != Some(Size::Byte);
        Mode::of(bits).is_some_and(|mode| modes.contains(mode) && has_size(mode))
    }
}

struct Reader<F> {
    stream: Stream<F>,
    /// The extension word and the first word.
    bits: u32,
    second_extension: Option<u16>,
    size: Option<Size>,
    address: u32,
}

impl<E, F: FnMut() -> Result<u16, E>> Reader<F> {
    /// `None` if its extension words are reserved.
    fn operand(&mut self, field: Field) -> Result<Option<Operand>, E> {
        let (bits, size) = (self.bits, self.size.unwrap_or(Size::Byte));
        let (first, extension) = (bits as u16, (bits >> 16) as u16);
        let register = |place: u8| (bits >> place) as u8 % 8;
        Ok(Some(match field {
            Field::Ea(_) => return self.effective(Mode::of(first), first, size),
            Field::MoveDestination(_) => {
                let bits = move_destination(first);
                return self.effective(Mode::of(bits), bits, size);
            }
            Field::At(mode, place) => {
                return self.effective(Some(mode), register(place).into(), size);
            }
            Field::General(place) => Operand::Register((bits >> place) as u8 % 16),
            Field::Sized => return self.effective(Some(Mode::Immediate), 0, size),
            Field::Number(size) => return self.effective(Some(Mode::Immediate), 0, size),
            Field::Quick => Operand::Immediate((u32::from(register(9)) + 7) % 8 + 1),
            Field::Low(count) => Operand::Immediate(Size::Byte.extend(bits % (1 << count))),
            Field::Target => {
                let offset = match self.size.unwrap_or(Size::Word) {
                    Size::Byte => Size::Byte.extend(bits),
                    size => self.stream.number(size as u16 / 2)?,
                };
                Operand::Target(self.address.wrapping_add(2).wrapping_add(offset))
            }
            Field::Named(name) => Operand::Named(name),
            Field::List if Mode::of(first) == Some(Mode::PreDecrement) => {
                Operand::List(extension.reverse_bits())
            }
            Field::List => Operand::List(extension),
            Field::ControlRegister => Operand::Control(extension & 0xFFF),
            Field::Pair => Operand::Pair(register(16), register(28)),
            Field::Extent => {
                let part = |bits: u16, constant: u8| match bits & 0x20 {
                    0 => Bits::Constant(constant),
                    _ => Bits::Register(bits as u8 % 8),
                };
                // A width of 0 stands for 32.
                let width = (extension as u8).wrapping_sub(1) % 32 + 1;
                let offset = part(extension >> 6, (extension >> 6) as u8 % 32);
                Operand::Field(offset, part(extension, width))
            }
            Field::Twice(place) => {
                let second = self
                    .second_extension
                    .map_or_else(|| self.stream.word(), Ok)?;
                self.second_extension = Some(second);
                let [a, b] = [extension, second].map(|word| (word >> place) as u8);
                match place {
                    12 => Operand::Pointers(a, b),
                    _ => Operand::Pair(a % 8, b % 8),
                }
            }
        }))
    }

    fn effective(
        &mut self,
        mode: Option<Mode>,
        bits: u16,
        size: Size,
    ) -> Result<Option<Operand>, E> {
        let address = mode.map(|mode| Address::decode(mode, bits, size as u32, &mut self.stream));
        Ok(address
            .transpose()?
            .flatten()
            .map(|address| match address.mode {
                Mode::DataRegister | Mode::AddressRegister => {
                    Operand::Register(address.register() as u8)
                }
                Mode::Immediate => Operand::Immediate(size.extend(address.immediate() as u32)),
                _ => Operand::Memory(address),
            }))
    }
}
