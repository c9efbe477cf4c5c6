//! Decoded integer instructions.

use anyfpu_m68k::address::Address;

/// The number of A7, where D0 is 0.
pub const SP: u8 = 15;

/// The size of an operation, as a number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Size {
    /// 8 bits.
    Byte = 1,
    /// 16 bits.
    Word = 2,
    /// 32 bits.
    Long = 4,
}

impl Size {
    /// Copies the top bit of this size into the rest of `value`.
    #[inline(always)]
    pub const fn extend(self, value: u32) -> u32 {
        let spare = 32 - 8 * self as u32;
        ((value << spare) as i32 >> spare) as u32
    }
}

macro_rules! ops {
    ($($op:ident)*) => {
        /// An operation. Its mnemonic is its name, with a condition in place of `cc`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "the names are Motorola's")]
        pub enum Op {
            $($op,)*
        }

        impl Op {
            pub(crate) const fn name(self) -> &'static str {
                match self {
                    $(Self::$op => stringify!($op),)*
                }
            }
        }
    };
}

ops! {
    Abcd Add Adda Addi Addq Addx And Andi Asl Asr Bcc Bchg Bclr Bfchg Bfclr Bfexts Bfextu Bfffo
    Bfins Bfset Bftst Bkpt Bra Bset Bsr Btst Callm Cas Cas2 Chk Chk2 Clr Cmp Cmp2 Cmpa Cmpi Cmpm
    Dbcc Divs Divsl Divu Divul Eor Eori Exg Ext Extb Illegal Jmp Jsr Lea Link Lsl Lsr Move Move16
    Movea Movec Movem Movep Moveq Moves Muls Mulu Nbcd Neg Negx Nop Not Or Ori Pack Pea Reset Rol
    Ror Roxl Roxr Rtd Rte Rtm Rtr Rts Sbcd Scc Stop Sub Suba Subi Subq Subx Swap Tas Trap Trapcc
    Trapv Tst Unlk Unpk
}

/// A bit field's offset or width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bits {
    /// This many.
    Constant(u8),
    /// As many as this data register says.
    Register(u8),
}

/// An operand. Registers are numbered from 0 for D0 to 15 for A7.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A data or address register.
    Register(u8),
    /// A number, sign-extended.
    Immediate(u32),
    /// An operand in memory, or its address.
    Memory(Address),
    /// Where a branch goes.
    Target(u32),
    /// MOVEM's registers, each as the bit of its number.
    List(u16),
    /// `ccr`, `sr` or `usp`.
    Named(&'static str),
    /// The number of one of MOVEC's registers.
    Control(u16),
    /// Two data registers, as in `d0:d1`.
    Pair(u8, u8),
    /// The two registers that hold CAS2's addresses.
    Pointers(u8, u8),
    /// The offset and the width of a field of the operand before.
    Field(Bits, Bits),
}

/// An integer instruction. It displays in Motorola's syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Where it lies.
    pub address: u32,
    /// Its length in bytes.
    pub length: u8,
    /// What it does.
    pub op: Op,
    /// The size in its mnemonic.
    pub size: Option<Size>,
    /// Bits 11 to 8 of its first word: the condition, if it has one.
    pub condition: u8,
    /// In the assembler's order.
    pub operands: [Option<Operand>; 3],
}
