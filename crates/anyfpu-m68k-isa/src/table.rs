//! The encodings, from Motorola's M68000 Family Programmer's Reference Manual.

use anyfpu_m68k::address::Mode;

use crate::Op::{self, *};
use crate::Size;
use Field::*;

/// A set of addressing modes.
#[derive(Clone, Copy)]
pub struct Modes(u16);

impl Modes {
    const fn with(self, mode: Mode) -> Self {
        Self(self.0 | 1 << mode as u8)
    }

    const fn without(self, mode: Mode) -> Self {
        Self(self.0 & !(1 << mode as u8))
    }

    const fn alterable(self) -> Self {
        let fixed = self.without(Mode::PcDisplacement).without(Mode::PcIndexed);
        fixed.without(Mode::Immediate)
    }

    pub const fn contains(self, mode: Mode) -> bool {
        self.0 >> mode as u8 & 1 != 0
    }
}

// The manual's categories.
const ANY: Modes = Modes(u16::MAX);
const DATA: Modes = ANY.without(Mode::AddressRegister);
const MEMORY: Modes = DATA.without(Mode::DataRegister).without(Mode::Immediate);
const CONTROL: Modes = (MEMORY.without(Mode::PostIncrement)).without(Mode::PreDecrement);
const FIELD: Modes = CONTROL.with(Mode::DataRegister);

const ANY_OUT: Field = Ea(ANY.alterable());
const DATA_OUT: Field = Ea(DATA.alterable());
const MEMORY_OUT: Field = Ea(MEMORY.alterable());
const FIELD_OUT: Field = Ea(FIELD.alterable());
const CCR: Field = Named("ccr");
const SR: Field = Named("sr");
const D0: Field = At(Mode::DataRegister, 0);
const D9: Field = At(Mode::DataRegister, 9);
const A0: Field = At(Mode::AddressRegister, 0);
const A9: Field = At(Mode::AddressRegister, 9);
const DOWN0: Field = At(Mode::PreDecrement, 0);
const DOWN9: Field = At(Mode::PreDecrement, 9);
const UP0: Field = At(Mode::PostIncrement, 0);
const UP9: Field = At(Mode::PostIncrement, 9);
const ABSOLUTE: Field = At(Mode::AbsoluteLong, 0);
const WORD: Field = Number(Size::Word);

/// Where an operand comes from. Bits 31 to 16 are those of the extension word.
#[derive(Clone, Copy)]
pub enum Field {
    /// Bits 5 to 0.
    Ea(Modes),
    /// Bits 11 to 6.
    MoveDestination(Modes),
    /// This mode, with the register in the three bits from this one.
    At(Mode, u8),
    /// Any register, in the four bits from this one.
    General(u8),
    /// An immediate of the operation's size, or of this one.
    Sized,
    Number(Size),
    /// From 1 to 8, in bits 11 to 9.
    Quick,
    /// This many of the lowest bits. Eight are signed.
    Low(u8),
    /// A displacement of the operation's size, or of a word if it has none.
    Target,
    Named(&'static str),
    List,
    ControlRegister,
    /// The data registers in bits 18 to 16 and 30 to 28.
    Pair,
    /// The offset and the width of a bit field.
    Extent,
    /// CAS2's pair from this bit of both its extension words.
    Twice(u8),
}

/// Where the size comes from.
#[derive(Clone, Copy)]
pub enum Sizing {
    Unsized,
    Fixed(Size),
    /// Two bits from this one, where 0 is a byte and 3 is another instruction.
    Bits(u8),
    /// This bit, which is set for a long word and clear for a word.
    Bit(u8),
}

const N: Sizing = Sizing::Unsized;
const B: Sizing = Sizing::Fixed(Size::Byte);
const W: Sizing = Sizing::Fixed(Size::Word);
const L: Sizing = Sizing::Fixed(Size::Long);
const S: Sizing = Sizing::Bits(6);

pub struct Row {
    /// The bits that are fixed, and their values.
    pub mask: u32,
    pub bits: u32,
    pub has_extension: bool,
    pub op: Op,
    pub sizing: Sizing,
    pub fields: &'static [Field],
}

/// `pattern` is the first word and, after a slash, any extension word that precedes the operands'.
const fn row(pattern: &str, op: Op, sizing: Sizing, fields: &'static [Field]) -> Row {
    let (pattern, mut index, mut count) = (pattern.as_bytes(), 0, 0);
    let (mut mask, mut bits) = (0u32, 0u32);
    while index < pattern.len() {
        if let digit @ (b'0' | b'1' | b'.') = pattern[index] {
            let place = (count / 16 * 16) + (15 - count % 16);
            mask |= ((digit != b'.') as u32) << place;
            bits |= ((digit == b'1') as u32) << place;
            count += 1;
        }
        index += 1;
    }
    assert!(count == 16 || count == 32);
    Row {
        mask,
        bits,
        has_extension: count == 32,
        op,
        sizing,
        fields,
    }
}

/// The rows for each value of the top four bits. The first that fits, sizes and modes too, counts.
#[rustfmt::skip]
pub static LINES: [&[Row]; 16] = [
    &[
        row("0000 0000 0011 1100", Ori, B, &[Sized, CCR]),
        row("0000 0000 0111 1100", Ori, W, &[Sized, SR]),
        row("0000 0010 0011 1100", Andi, B, &[Sized, CCR]),
        row("0000 0010 0111 1100", Andi, W, &[Sized, SR]),
        row("0000 1010 0011 1100", Eori, B, &[Sized, CCR]),
        row("0000 1010 0111 1100", Eori, W, &[Sized, SR]),
        row("0000 0000 .... ....", Ori, S, &[Sized, DATA_OUT]),
        row("0000 0010 .... ....", Andi, S, &[Sized, DATA_OUT]),
        row("0000 0100 .... ....", Subi, S, &[Sized, DATA_OUT]),
        row("0000 0110 .... ....", Addi, S, &[Sized, DATA_OUT]),
        row("0000 1010 .... ....", Eori, S, &[Sized, DATA_OUT]),
        row("0000 1100 .... ....", Cmpi, S, &[Sized, Ea(DATA.without(Mode::Immediate))]),
        row("0000 1000 00.. ....", Btst, N, &[Number(Size::Byte), Ea(DATA.without(Mode::Immediate))]),
        row("0000 1000 01.. ....", Bchg, N, &[Number(Size::Byte), DATA_OUT]),
        row("0000 1000 10.. ....", Bclr, N, &[Number(Size::Byte), DATA_OUT]),
        row("0000 1000 11.. ....", Bset, N, &[Number(Size::Byte), DATA_OUT]),
        row("0000 ...1 00.. ....", Btst, N, &[D9, Ea(DATA)]),
        row("0000 ...1 01.. ....", Bchg, N, &[D9, DATA_OUT]),
        row("0000 ...1 10.. ....", Bclr, N, &[D9, DATA_OUT]),
        row("0000 ...1 11.. ....", Bset, N, &[D9, DATA_OUT]),
        row("0000 ...1 0.00 1...", Movep, Sizing::Bit(6), &[At(Mode::Displacement, 0), D9]),
        row("0000 ...1 1.00 1...", Movep, Sizing::Bit(6), &[D9, At(Mode::Displacement, 0)]),
        row("0000 0110 1100 ....", Rtm, N, &[General(0)]),
        row("0000 0110 11.. ....", Callm, N, &[WORD, Ea(CONTROL)]),
        row("0000 0..0 11.. .... / .... 0000 0000 0000", Cmp2, Sizing::Bits(9), &[Ea(CONTROL), General(28)]),
        row("0000 0..0 11.. .... / .... 1000 0000 0000", Chk2, Sizing::Bits(9), &[Ea(CONTROL), General(28)]),
        row("0000 11.0 1111 1100 / .... 000. ..00 0...", Cas2, Sizing::Bit(9), &[Twice(0), Twice(6), Twice(12)]),
        row("0000 1010 11.. .... / 0000 000. ..00 0...", Cas, B, &[At(Mode::DataRegister, 16), At(Mode::DataRegister, 22), MEMORY_OUT]),
        row("0000 11.0 11.. .... / 0000 000. ..00 0...", Cas, Sizing::Bit(9), &[At(Mode::DataRegister, 16), At(Mode::DataRegister, 22), MEMORY_OUT]),
        row("0000 1110 .... .... / .... 0000 0000 0000", Moves, S, &[MEMORY_OUT, General(28)]),
        row("0000 1110 .... .... / .... 1000 0000 0000", Moves, S, &[General(28), MEMORY_OUT]),
    ],
    &[row("0001 .... .... ....", Move, B, &[Ea(ANY), MoveDestination(DATA.alterable())])],
    &[
        row("0010 .... .... ....", Move, L, &[Ea(ANY), MoveDestination(DATA.alterable())]),
        row("0010 ...0 01.. ....", Movea, L, &[Ea(ANY), A9]),
    ],
    &[
        row("0011 .... .... ....", Move, W, &[Ea(ANY), MoveDestination(DATA.alterable())]),
        row("0011 ...0 01.. ....", Movea, W, &[Ea(ANY), A9]),
    ],
    &[
        row("0100 ...1 11.. ....", Lea, N, &[Ea(CONTROL), A9]),
        row("0100 0000 .... ....", Negx, S, &[DATA_OUT]),
        row("0100 0010 .... ....", Clr, S, &[DATA_OUT]),
        row("0100 0100 .... ....", Neg, S, &[DATA_OUT]),
        row("0100 0110 .... ....", Not, S, &[DATA_OUT]),
        row("0100 1010 .... ....", Tst, S, &[Ea(ANY)]),
        row("0100 0000 11.. ....", Move, W, &[SR, DATA_OUT]),
        row("0100 0010 11.. ....", Move, W, &[CCR, DATA_OUT]),
        row("0100 0100 11.. ....", Move, W, &[Ea(DATA), CCR]),
        row("0100 0110 11.. ....", Move, W, &[Ea(DATA), SR]),
        row("0100 ...1 00.. ....", Chk, L, &[Ea(DATA), D9]),
        row("0100 ...1 10.. ....", Chk, W, &[Ea(DATA), D9]),
        row("0100 1000 0000 1...", Link, L, &[A0, Sized]),
        row("0100 1000 00.. ....", Nbcd, N, &[DATA_OUT]),
        row("0100 1000 0100 0...", Swap, N, &[D0]),
        row("0100 1000 0100 1...", Bkpt, N, &[Low(3)]),
        row("0100 1000 01.. ....", Pea, N, &[Ea(CONTROL)]),
        row("0100 1000 1.00 0...", Ext, Sizing::Bit(6), &[D0]),
        row("0100 1001 1100 0...", Extb, L, &[D0]),
        row("0100 1000 1... .... / .... .... .... ....", Movem, Sizing::Bit(6), &[List, Ea(CONTROL.alterable().with(Mode::PreDecrement))]),
        row("0100 1100 1... .... / .... .... .... ....", Movem, Sizing::Bit(6), &[Ea(CONTROL.with(Mode::PostIncrement)), List]),
        row("0100 1010 1111 1100", Illegal, N, &[]),
        row("0100 1010 11.. ....", Tas, N, &[DATA_OUT]),
        row("0100 1100 00.. .... / 0... 0000 0000 0...", Mulu, L, &[Ea(DATA), At(Mode::DataRegister, 28)]),
        row("0100 1100 00.. .... / 0... 1000 0000 0...", Muls, L, &[Ea(DATA), At(Mode::DataRegister, 28)]),
        row("0100 1100 00.. .... / 0... 0100 0000 0...", Mulu, L, &[Ea(DATA), Pair]),
        row("0100 1100 00.. .... / 0... 1100 0000 0...", Muls, L, &[Ea(DATA), Pair]),
        row("0100 1100 01.. .... / 0... 0000 0000 0...", Divul, L, &[Ea(DATA), Pair]),
        row("0100 1100 01.. .... / 0... 1000 0000 0...", Divsl, L, &[Ea(DATA), Pair]),
        row("0100 1100 01.. .... / 0... 0100 0000 0...", Divu, L, &[Ea(DATA), Pair]),
        row("0100 1100 01.. .... / 0... 1100 0000 0...", Divs, L, &[Ea(DATA), Pair]),
        row("0100 1110 0100 ....", Trap, N, &[Low(4)]),
        row("0100 1110 0101 0...", Link, W, &[A0, Sized]),
        row("0100 1110 0101 1...", Unlk, N, &[A0]),
        row("0100 1110 0110 0...", Move, L, &[A0, Named("usp")]),
        row("0100 1110 0110 1...", Move, L, &[Named("usp"), A0]),
        row("0100 1110 0111 0000", Reset, N, &[]),
        row("0100 1110 0111 0001", Nop, N, &[]),
        row("0100 1110 0111 0010", Stop, N, &[WORD]),
        row("0100 1110 0111 0011", Rte, N, &[]),
        row("0100 1110 0111 0100", Rtd, N, &[WORD]),
        row("0100 1110 0111 0101", Rts, N, &[]),
        row("0100 1110 0111 0110", Trapv, N, &[]),
        row("0100 1110 0111 0111", Rtr, N, &[]),
        row("0100 1110 0111 1010 / .... .... .... ....", Movec, N, &[ControlRegister, General(28)]),
        row("0100 1110 0111 1011 / .... .... .... ....", Movec, N, &[General(28), ControlRegister]),
        row("0100 1110 10.. ....", Jsr, N, &[Ea(CONTROL)]),
        row("0100 1110 11.. ....", Jmp, N, &[Ea(CONTROL)]),
    ],
    &[
        row("0101 ...0 .... ....", Addq, S, &[Quick, ANY_OUT]),
        row("0101 ...1 .... ....", Subq, S, &[Quick, ANY_OUT]),
        row("0101 .... 1100 1...", Dbcc, N, &[D0, Target]),
        row("0101 .... 1111 101.", Trapcc, Sizing::Bit(0), &[Sized]),
        row("0101 .... 1111 1100", Trapcc, N, &[]),
        row("0101 .... 11.. ....", Scc, N, &[DATA_OUT]),
    ],
    &[
        row("0110 0000 0000 0000", Bra, W, &[Target]),
        row("0110 0000 1111 1111", Bra, L, &[Target]),
        row("0110 0000 .... ....", Bra, B, &[Target]),
        row("0110 0001 0000 0000", Bsr, W, &[Target]),
        row("0110 0001 1111 1111", Bsr, L, &[Target]),
        row("0110 0001 .... ....", Bsr, B, &[Target]),
        row("0110 .... 0000 0000", Bcc, W, &[Target]),
        row("0110 .... 1111 1111", Bcc, L, &[Target]),
        row("0110 .... .... ....", Bcc, B, &[Target]),
    ],
    &[row("0111 ...0 .... ....", Moveq, N, &[Low(8), D9])],
    &[
        row("1000 ...0 .... ....", Or, S, &[Ea(DATA), D9]),
        row("1000 ...1 .... ....", Or, S, &[D9, MEMORY_OUT]),
        row("1000 ...0 11.. ....", Divu, W, &[Ea(DATA), D9]),
        row("1000 ...1 11.. ....", Divs, W, &[Ea(DATA), D9]),
        row("1000 ...1 0000 0...", Sbcd, N, &[D0, D9]),
        row("1000 ...1 0000 1...", Sbcd, N, &[DOWN0, DOWN9]),
        row("1000 ...1 0100 0...", Pack, N, &[D0, D9, WORD]),
        row("1000 ...1 0100 1...", Pack, N, &[DOWN0, DOWN9, WORD]),
        row("1000 ...1 1000 0...", Unpk, N, &[D0, D9, WORD]),
        row("1000 ...1 1000 1...", Unpk, N, &[DOWN0, DOWN9, WORD]),
    ],
    &[
        row("1001 ...0 .... ....", Sub, S, &[Ea(ANY), D9]),
        row("1001 ...1 .... ....", Sub, S, &[D9, MEMORY_OUT]),
        row("1001 .... 11.. ....", Suba, Sizing::Bit(8), &[Ea(ANY), A9]),
        row("1001 ...1 ..00 0...", Subx, S, &[D0, D9]),
        row("1001 ...1 ..00 1...", Subx, S, &[DOWN0, DOWN9]),
    ],
    &[],
    &[
        row("1011 ...0 .... ....", Cmp, S, &[Ea(ANY), D9]),
        row("1011 .... 11.. ....", Cmpa, Sizing::Bit(8), &[Ea(ANY), A9]),
        row("1011 ...1 ..00 1...", Cmpm, S, &[UP0, UP9]),
        row("1011 ...1 .... ....", Eor, S, &[D9, DATA_OUT]),
    ],
    &[
        row("1100 ...0 .... ....", And, S, &[Ea(DATA), D9]),
        row("1100 ...1 .... ....", And, S, &[D9, MEMORY_OUT]),
        row("1100 ...0 11.. ....", Mulu, W, &[Ea(DATA), D9]),
        row("1100 ...1 11.. ....", Muls, W, &[Ea(DATA), D9]),
        row("1100 ...1 0000 0...", Abcd, N, &[D0, D9]),
        row("1100 ...1 0000 1...", Abcd, N, &[DOWN0, DOWN9]),
        row("1100 ...1 0100 0...", Exg, N, &[D9, D0]),
        row("1100 ...1 0100 1...", Exg, N, &[A9, A0]),
        row("1100 ...1 1000 1...", Exg, N, &[D9, A0]),
    ],
    &[
        row("1101 ...0 .... ....", Add, S, &[Ea(ANY), D9]),
        row("1101 ...1 .... ....", Add, S, &[D9, MEMORY_OUT]),
        row("1101 .... 11.. ....", Adda, Sizing::Bit(8), &[Ea(ANY), A9]),
        row("1101 ...1 ..00 0...", Addx, S, &[D0, D9]),
        row("1101 ...1 ..00 1...", Addx, S, &[DOWN0, DOWN9]),
    ],
    &[
        row("1110 ...0 ..00 0...", Asr, S, &[Quick, D0]),
        row("1110 ...1 ..00 0...", Asl, S, &[Quick, D0]),
        row("1110 ...0 ..00 1...", Lsr, S, &[Quick, D0]),
        row("1110 ...1 ..00 1...", Lsl, S, &[Quick, D0]),
        row("1110 ...0 ..01 0...", Roxr, S, &[Quick, D0]),
        row("1110 ...1 ..01 0...", Roxl, S, &[Quick, D0]),
        row("1110 ...0 ..01 1...", Ror, S, &[Quick, D0]),
        row("1110 ...1 ..01 1...", Rol, S, &[Quick, D0]),
        row("1110 ...0 ..10 0...", Asr, S, &[D9, D0]),
        row("1110 ...1 ..10 0...", Asl, S, &[D9, D0]),
        row("1110 ...0 ..10 1...", Lsr, S, &[D9, D0]),
        row("1110 ...1 ..10 1...", Lsl, S, &[D9, D0]),
        row("1110 ...0 ..11 0...", Roxr, S, &[D9, D0]),
        row("1110 ...1 ..11 0...", Roxl, S, &[D9, D0]),
        row("1110 ...0 ..11 1...", Ror, S, &[D9, D0]),
        row("1110 ...1 ..11 1...", Rol, S, &[D9, D0]),
        row("1110 0000 11.. ....", Asr, W, &[MEMORY_OUT]),
        row("1110 0001 11.. ....", Asl, W, &[MEMORY_OUT]),
        row("1110 0010 11.. ....", Lsr, W, &[MEMORY_OUT]),
        row("1110 0011 11.. ....", Lsl, W, &[MEMORY_OUT]),
        row("1110 0100 11.. ....", Roxr, W, &[MEMORY_OUT]),
        row("1110 0101 11.. ....", Roxl, W, &[MEMORY_OUT]),
        row("1110 0110 11.. ....", Ror, W, &[MEMORY_OUT]),
        row("1110 0111 11.. ....", Rol, W, &[MEMORY_OUT]),
        row("1110 1000 11.. .... / 0000 .... .... ....", Bftst, N, &[Ea(FIELD), Extent]),
        row("1110 1001 11.. .... / 0... .... .... ....", Bfextu, N, &[Ea(FIELD), Extent, General(28)]),
        row("1110 1010 11.. .... / 0000 .... .... ....", Bfchg, N, &[FIELD_OUT, Extent]),
        row("1110 1011 11.. .... / 0... .... .... ....", Bfexts, N, &[Ea(FIELD), Extent, General(28)]),
        row("1110 1100 11.. .... / 0000 .... .... ....", Bfclr, N, &[FIELD_OUT, Extent]),
        row("1110 1101 11.. .... / 0... .... .... ....", Bfffo, N, &[Ea(FIELD), Extent, General(28)]),
        row("1110 1110 11.. .... / 0000 .... .... ....", Bfset, N, &[FIELD_OUT, Extent]),
        row("1110 1111 11.. .... / 0... .... .... ....", Bfins, N, &[General(28), FIELD_OUT, Extent]),
    ],
    // The 68040's.
    &[
        row("1111 0110 0000 0...", Move16, N, &[UP0, ABSOLUTE]),
        row("1111 0110 0000 1...", Move16, N, &[ABSOLUTE, UP0]),
        row("1111 0110 0001 0...", Move16, N, &[At(Mode::Indirect, 0), ABSOLUTE]),
        row("1111 0110 0001 1...", Move16, N, &[ABSOLUTE, At(Mode::Indirect, 0)]),
        row("1111 0110 0010 0... / 1... 0000 0000 0000", Move16, N, &[UP0, At(Mode::PostIncrement, 28)]),
    ],
];
