//! 16-bit Thumb: section A6.2 of the ARMv7-A and ARMv7-R Architecture Reference Manual.

use super::fields::{Fields, alu, require};
use super::{Row, table};
use crate::IfThen;
use crate::instruction::Spelling::{Halt, Short};
use crate::operation::{AluOp::*, Reg::*, TransferOp::*, *};

#[rustfmt::skip]
pub static TABLE: &[Row] = table! { 16 bits, f:
    "0001 10om mmnn nddd" [] => f.low(f.pick('o', &[Add, Sub])?, 'n', f.shifted()),
    "0001 11oi iinn nddd" [] => f.low(f.pick('o', &[Add, Sub])?, 'n', f.immediate(1)),
    "0000 0000 00mm mddd" [] => f.outside_block(f.low(Mov, 'n', f.shifted()))?,
    "000h hiii iimm mddd" [] => f.low(Mov, 'n', f.shifted()),
    "001o oddd iiii iiii" [] Short => f.low(f.pick('o', &[Mov, Cmp, Add, Sub])?, 'd', f.immediate(1)),
    "0100 0000 1oss sddd" [] Short => f.shift(f.pick('o', &[Shift::Lsl, Shift::Lsr])?),
    "0100 0001 00ss sddd" [] Short => f.shift(Shift::Asr),
    "0100 0001 11ss sddd" [] Short => f.shift(Shift::Ror),
    "0100 0010 01nn nddd" [] Short => f.low(Rsb, 'n', Operand::immediate(0)),
    "0100 0011 01nn nddd" [] Short => f.low_multiply(),
    "0100 00oo oomm mddd" [] Short => f.low(f.pick('o', &REGISTER_OPS)?, 'd', f.shifted()),
    "0100 0100 dmmm mddd" [] Short => alu(Add, false, f.reg('d'), f.reg('d'), f.shifted()),
    "0100 0101 nmmm mnnn" [] => alu(Cmp, true, R0, f.general('n')?, f.general_shifted()?),
    "0100 0110 00mm mddd" [V6] => alu(Mov, false, f.reg('d'), R0, f.shifted()),
    "0100 0110 dmmm mddd" [] => alu(Mov, false, f.reg('d'), R0, f.shifted()),
    "0100 0111 0mmm m000" [] => Operation::BranchExchange { link: false, rm: f.reg('m') },
    "0100 0111 1mmm m000" [V5T] => Operation::BranchExchange { link: true, rm: f.general('m')? },

    "0100 1ttt iiii iiii" [] => f.based(Ldr, Pc, f.immediate(4))?,
    "0101 ooom mmnn nttt" [] => f.based(f.pick('o', &[Str, Strh, Strb, Ldrsb, Ldr, Ldrh, Ldrb, Ldrsh])?, f.reg('n'), f.shifted())?,
    "0110 liii iinn nttt" [] => f.based(f.sized(4), f.reg('n'), f.immediate(4))?,
    "0111 liii iinn nttt" [] => f.based(f.sized(1), f.reg('n'), f.immediate(1))?,
    "1000 liii iinn nttt" [] => f.based(f.sized(2), f.reg('n'), f.immediate(2))?,
    "1001 lttt iiii iiii" [] => f.based(f.sized(4), Sp, f.immediate(4))?,
    "1010 oddd iiii iiii" [] => alu(Add, false, f.reg('d'), f.pick('o', &[Pc, Sp])?, f.immediate(4)),

    "1011 0000 oiii iiii" [] Short => alu(f.pick('o', &[Add, Sub])?, false, Sp, Sp, f.immediate(4)),
    "1011 o0i1 iiii innn" [BASELINE] => f.outside_block(Operation::CompareBranch { nonzero: f.bit('o'), rn: f.reg('n'), target: f.target(f.get('i') << 1, 32) })?,
    "1011 0010 uomm mddd" [V6] => f.extend(f.pick('o', &[ExtendOp::H, ExtendOp::B])?)?,
    "1011 l10j iiii iiii" [] => f.push_or_pop()?,
    "1011 0110 0101 b000" [V6 ARM] => f.outside_block(Operation::SetEndian { big: f.bit('b') })?,
    "1011 0110 01oo 0kkk" [V6] => f.change_state()?,
    "1011 1010 10ii iiii" [V8 ARM] Halt => Operation::Trap(f.get('i') as u16),
    "1011 1010 oomm mddd" [V6] => f.unary(f.pick('o', UnaryOp::ALL)?)?,
    "1011 1110 iiii iiii" [V5T] => Operation::Breakpoint(f.get('i') as u16),
    "1011 1111 iiii 0000" [THUMB_SYSTEM] => Operation::Hint(f.byte('i')),
    "1011 1111 iiii iiii" [THUMB2] => f.if_then()?,

    "1100 lnnn iiii iiii" [] => f.low_many()?,
    "1101 1110 iiii iiii" [] => Operation::Trap(f.get('i') as u16),
    "1101 1111 iiii iiii" [] => Operation::SystemCall(f.get('i')),
    "1101 cccc iiii iiii" [] => Operation::Branch { link: false, target: f.target(f.get('i') << 1, 9) },
    "1110 0iii iiii iiii" [] => Operation::Branch { link: false, target: f.target(f.get('i') << 1, 12) },
};

/// Earlier rows take the places of the shifts, NEG and MUL.
#[rustfmt::skip]
const REGISTER_OPS: [AluOp; 16] = [And, Eor, Mov, Mov, Mov, Adc, Sbc, Mov, Tst, Rsb, Cmp, Cmn, Orr, Mov, Bic, Mvn];

impl Fields<'_> {
    fn outside_block(self, operation: Operation) -> Option<Operation> {
        (!self.is_in_block()).then_some(operation)
    }

    /// In an IT block, only comparisons set the flags.
    fn low(self, op: AluOp, first: char, operand: Operand) -> Operation {
        let set_flags = !self.is_in_block() || !op.has_result();
        alu(op, set_flags, self.reg('d'), self.reg(first), operand)
    }

    fn shift(self, shift: Shift) -> Operation {
        let (rm, rs) = (self.reg('d'), self.reg('s'));
        self.low(Mov, 'n', Operand::ShiftedByRegister { rm, shift, rs })
    }

    fn low_multiply(self) -> Operation {
        let (rd, rn, set_flags) = (self.reg('d'), self.reg('n'), !self.is_in_block());
        Operation::Multiply {
            op: MultiplyOp::Mul,
            set_flags,
            rd,
            ra: R0,
            rn,
            rm: rd,
            x: false,
            y: false,
        }
    }

    fn based(self, op: TransferOp, rn: Reg, offset: Operand) -> Option<Operation> {
        self.transfer(
            op,
            Address {
                rn,
                ..self.address(offset)?
            },
            false,
        )
    }

    fn push_or_pop(self) -> Option<Operation> {
        let load = self.bit('l');
        let block = Block {
            rn: Sp,
            before: !load,
            up: load,
            write_back: true,
        };
        let extra = if load { Pc } else { Lr };
        self.transfer_many(block, self.get('i') | self.get('j') << extra as u32)
    }

    fn low_many(self) -> Option<Operation> {
        let list = self.get('i');
        let write_back = !self.bit('l') || list >> self.get('n') & 1 == 0;
        self.transfer_many(
            Block {
                write_back,
                ..self.block(false, true)?
            },
            list,
        )
    }

    fn if_then(self) -> Option<Operation> {
        let bits = self.byte('i');
        // "Always" has no "else".
        require(bits >> 4 < 14 || bits >> 4 == 14 && (bits & 15).is_power_of_two())?;
        self.outside_block(Operation::IfThen(IfThen::new(bits)))
    }
}
