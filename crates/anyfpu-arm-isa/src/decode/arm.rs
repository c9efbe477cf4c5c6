//! ARM state: chapter A5 of the ARMv7-A and ARMv7-R Architecture Reference Manual. The patterns
//! leave out the condition field.

use super::fields::{Fields, alu, require};
use super::{Row, table};
use crate::ALWAYS;
use crate::instruction::Spelling::{Halt, Suffix};
use crate::operation::{
    BinaryOp::*, LaneOp::*, MultiplyOp::*, PreloadOp::*, TransferOp::*, UnaryOp::*, *,
};

#[rustfmt::skip]
pub static CONDITIONAL: &[Row] = table! { 28 bits, f:
    "0000 000f dddd ---- mmmm 1001 nnnn" [] => f.multiply(Mul)?,
    "0000 001f dddd aaaa mmmm 1001 nnnn" [] => f.multiply(Mla)?,
    "0000 0100 dddd aaaa mmmm 1001 nnnn" [V6] => f.multiply(Umaal)?,
    "0000 0110 dddd aaaa mmmm 1001 nnnn" [V6T2] => f.multiply(Mls)?,
    "0000 1oof dddd aaaa mmmm 1001 nnnn" [V3M] => f.multiply(f.pick('o', &[Umull, Umlal, Smull, Smlal])?)?,
    "0001 0b00 nnnn tttt 0000 1001 mmmm" [] => Operation::Swap { byte: f.bit('b'), rt: f.general('t')?, rm: f.general('m')?, rn: f.general('n')? },
    "0001 1000 nnnn dddd 1111 1001 tttt" [V6] => f.synchronised(Str, true, false)?,
    "0001 1001 nnnn tttt 1111 1001 1111" [V6] => f.synchronised(Ldr, true, false)?,
    "0001 1zz0 nnnn dddd 1111 1001 tttt" [V6K] => f.synchronised(f.pick('z', &STORES)?, true, false)?,
    "0001 1zz1 nnnn tttt 1111 1001 1111" [V6K] => f.synchronised(f.pick('z', &LOADS)?, true, false)?,
    "0001 1zz0 nnnn dddd 11x0 1001 tttt" [V8] => f.synchronised(f.pick('z', &STORES)?, f.bit('x'), true)?,
    "0001 1zz1 nnnn tttt 11x0 1001 1111" [V8] => f.synchronised(f.pick('z', &LOADS)?, f.bit('x'), true)?,
    "000- ---- ---- ---- ---- 1001 ----" [] => Operation::Undefined,

    "000p u1w0 nnnn tttt iiii 11o1 iiii" [V5TE] => f.pair_transfer(f.immediate(1))?,
    "000p u0w0 nnnn tttt 0000 11o1 mmmm" [V5TE] => f.pair_transfer(f.general_shifted()?)?,
    "000p u1wl nnnn tttt iiii 1oo1 iiii" [V4] => f.halfword_transfer(f.immediate(1))?,
    "000p u0wl nnnn tttt 0000 1oo1 mmmm" [V4] => f.halfword_transfer(f.general_shifted()?)?,

    "0001 0r00 1111 dddd 0000 0000 0000" [] => f.read_status()?,
    "0001 0r10 kkkk 1111 0000 0000 mmmm" [] => f.write_status(f.general_shifted()?)?,
    "0001 0010 1111 1111 1111 0001 mmmm" [V4T] => Operation::BranchExchange { link: false, rm: f.reg('m') },
    "0001 0010 1111 1111 1111 0010 mmmm" [V5TEJ] Suffix('j') => Operation::BranchExchange { link: false, rm: f.general('m')? },
    "0001 0010 1111 1111 1111 0011 mmmm" [V5T] => Operation::BranchExchange { link: true, rm: f.general('m')? },
    "0001 0110 1111 dddd 1111 0001 mmmm" [V5T] => f.unary(Clz)?,
    "0001 0zz0 nnnn dddd 00o0 0100 mmmm" [CRC] => f.checksum()?,
    "0001 0oo0 nnnn dddd 0000 0101 mmmm" [V5TE] => f.binary(f.pick('o', &[Qadd, Qsub, Qdadd, Qdsub])?)?,
    "0001 0110 0000 0000 0000 0110 1110" [V7] => Operation::Privileged(Privileged::Eret),
    "0001 0010 iiii iiii iiii 0111 iiii" [V5T] => f.unconditional(Operation::Breakpoint(f.get('i') as u16))?,
    "0001 0000 iiii iiii iiii 0111 iiii" [V8] Halt => f.unconditional(Operation::Trap(f.get('i') as u16))?,
    "0001 0100 iiii iiii iiii 0111 iiii" [V7] => f.unconditional(Operation::Privileged(Privileged::Hvc(f.get('i') as u16)))?,
    "0001 0110 0000 0000 0000 0111 iiii" [V6K] => Operation::Privileged(Privileged::Smc(f.byte('i'))),
    "0001 0000 dddd aaaa mmmm 1yx0 nnnn" [V5TE] => f.multiply(Smlaxy)?,
    "0001 0010 dddd aaaa mmmm 1y00 nnnn" [V5TE] => f.multiply(Smlawy)?,
    "0001 0010 dddd 0000 mmmm 1y10 nnnn" [V5TE] => f.multiply(Smulwy)?,
    "0001 0100 dddd aaaa mmmm 1yx0 nnnn" [V5TE] => f.multiply(Smlalxy)?,
    "0001 0110 dddd 0000 mmmm 1yx0 nnnn" [V5TE] => f.multiply(Smulxy)?,
    "0011 0o00 iiii dddd iiii iiii iiii" [V6T2] Suffix('w') => f.move_half(f.get('i'))?,
    // Before ARMv6K a hint is an MSR of no fields, which does nothing too.
    "0011 0010 0000 1111 0000 iiii iiii" [] => Operation::Hint(f.byte('i')),
    "0011 0r10 kkkk 1111 jjjj iiii iiii" [] => f.write_status(f.rotated())?,
    "00-1 0--0 ---- ---- ---- ---- ----" [] => Operation::Undefined,

    "000o ooof nnnn dddd iiii ihh0 mmmm" [] => f.data_processing(f.shifted())?,
    "000o ooof nnnn dddd ssss 0hh1 mmmm" [] => f.data_processing(f.shifted_by_register())?,
    "001o ooof nnnn dddd jjjj iiii iiii" [] => f.data_processing(f.rotated())?,
    "010p ubwl nnnn tttt iiii iiii iiii" [] => f.word_transfer(f.immediate(1))?,
    "011p ubwl nnnn tttt iiii ihh0 mmmm" [] => f.word_transfer(f.shifted())?,
    "100p ubwl nnnn iiii iiii iiii iiii" [] => f.transfer_many(f.block(f.bit('p'), f.bit('u'))?, f.get('i'))?,
    "101l iiii iiii iiii iiii iiii iiii" [] => Operation::Branch { link: f.bit('l'), target: f.target(f.get('i') << 2, 26) },
    "1111 iiii iiii iiii iiii iiii iiii" [] => Operation::SystemCall(f.get('i')),

    "0110 0ukk nnnn dddd 1111 ooo1 mmmm" [V6] => f.parallel(f.pick('o', &LANES)?, f.get('k').checked_sub(1)?)?,
    "0110 1000 nnnn dddd iiii ih01 mmmm" [V6] => f.pack()?,
    "0110 1u1j jjjj dddd iiii ih01 mmmm" [V6] => f.saturate(false)?,
    "0110 1u10 jjjj dddd 1111 0011 mmmm" [V6] => f.saturate(true)?,
    "0110 1000 nnnn dddd 1111 1011 mmmm" [V6] => f.binary(Sel)?,
    "0110 1u00 nnnn dddd rr00 0111 mmmm" [V6] => f.extend(ExtendOp::B16)?,
    "0110 1u1o nnnn dddd rr00 0111 mmmm" [V6] => f.extend(f.pick('o', &[ExtendOp::B, ExtendOp::H])?)?,
    "0110 1111 1111 dddd 1111 0011 mmmm" [V6T2] => f.unary(Rbit)?,
    "0110 1o11 1111 dddd 1111 o011 mmmm" [V6] => f.unary(f.pick('o', UnaryOp::ALL)?)?,
    "0111 0000 dddd aaaa mmmm 00y1 nnnn" [V6] => f.accumulate(Smlad, Smuad)?,
    "0111 0000 dddd aaaa mmmm 01y1 nnnn" [V6] => f.accumulate(Smlsd, Smusd)?,
    "0111 00u1 dddd 1111 mmmm 0001 nnnn" [ARM_DIVIDE] => f.binary(f.pick('u', &[Sdiv, Udiv])?)?,
    "0111 0100 dddd aaaa mmmm 0oy1 nnnn" [V6] => f.multiply(f.pick('o', &[Smlald, Smlsld])?)?,
    "0111 0101 dddd aaaa mmmm 00y1 nnnn" [V6] => f.accumulate(Smmla, Smmul)?,
    "0111 0101 dddd aaaa mmmm 11y1 nnnn" [V6] => f.multiply(Smmls)?,
    "0111 1000 dddd aaaa mmmm 0001 nnnn" [V6] => f.accumulate(Usada8, Usad8)?,
    "0111 1u1j jjjj dddd iiii i101 nnnn" [V6T2] => f.extract()?,
    "0111 110j jjjj dddd iiii i001 nnnn" [V6T2] => f.insert()?,
    "0111 1111 iiii iiii iiii 1111 iiii" [] => f.unconditional(Operation::Trap(f.get('i') as u16))?,

    "1110 000l 1101 tttt 1111 0101 0000" [V6K] => f.thread_register(false)?,
    "1110 0001 1101 tttt 1111 0111 0000" [V6K] => f.thread_register(true)?,
    "1110 0000 0111 ---- 1111 10o1 1010" [V6] => Operation::Barrier { op: f.pick('o', BarrierOp::ALL)?, option: None },
    "1110 0000 0111 ---- 1111 1001 0101" [V6] => Operation::Barrier { op: BarrierOp::Isb, option: None },
    "1100 010- ---- ---- kkkk ---- ----" [V5TE] => f.coprocessor(),
    "11-- ---- ---- ---- kkkk ---- ----" [] => f.coprocessor(),
};

#[rustfmt::skip]
pub static UNCONDITIONAL: &[Row] = table! { 28 bits, f:
    "0001 0000 oob0 0000 000k kk0i iiii" [V6] => f.change_state()?,
    "0001 0000 0001 0000 00b0 0000 0000" [V6] => Operation::SetEndian { big: f.bit('b') },
    "001- ---- ---- ---- ---- ---- ----" [] => Operation::Neon,
    "0100 ---0 ---- ---- ---- ---- ----" [] => Operation::Neon,
    "0101 0111 1111 1111 0000 0001 1111" [V6K] => Operation::ClearExclusive,
    "0101 0111 1111 1111 0000 01oo iiii" [BARRIERS] => f.barrier()?,
    "0100 u101 nnnn 1111 iiii iiii iiii" [V7] => f.preload(Pli, f.immediate(1))?,
    "0101 u101 nnnn 1111 iiii iiii iiii" [V5TE] => f.preload(Pld, f.immediate(1))?,
    "0101 u001 nnnn 1111 iiii iiii iiii" [MULTIPROCESSING] => f.preload(Pldw, f.immediate(1))?,
    "0110 u101 nnnn 1111 iiii ihh0 mmmm" [V7] => f.preload(Pli, f.general_shifted()?)?,
    "0111 u101 nnnn 1111 iiii ihh0 mmmm" [V5TE] => f.preload(Pld, f.general_shifted()?)?,
    "0111 u001 nnnn 1111 iiii ihh0 mmmm" [MULTIPROCESSING] => f.preload(Pldw, f.general_shifted()?)?,
    "100p u1w0 1101 0000 0101 000i iiii" [V6] => f.store_return_state(f.bit('p'), f.bit('u'))?,
    "100p u0w1 nnnn 0000 1010 0000 0000" [V6] => Operation::Privileged(Privileged::Rfe(f.block(f.bit('p'), f.bit('u'))?)),
    "101j iiii iiii iiii iiii iiii iiii" [V5T] => Operation::Branch { link: true, target: f.target(f.get('i') << 2 | f.get('j') << 1, 26) | 1 },
    "1100 010- ---- ---- kkkk ---- ----" [V6] => f.coprocessor(),
    "110- ---- ---- ---- kkkk ---- ----" [V5T] => f.coprocessor(),
    "1110 ---- ---- ---- kkkk ---- ----" [V5T] => f.coprocessor(),
};

#[rustfmt::skip]
const LANES: [Option<LaneOp>; 8] = [Some(Add16), Some(Asx), Some(Sax), Some(Sub16), Some(Add8), None, None, Some(Sub8)];
const LOADS: [TransferOp; 4] = [Ldr, Ldrd, Ldrb, Ldrh];
const STORES: [TransferOp; 4] = [Str, Strd, Strb, Strh];

impl Fields<'_> {
    fn unconditional(self, operation: Operation) -> Option<Operation> {
        (self.instruction.condition == ALWAYS).then_some(operation)
    }

    fn rotated(self) -> Operand {
        Operand::Immediate {
            value: self.get('i').rotate_right(2 * self.get('j')),
            rotated: self.bit('j'),
        }
    }

    fn data_processing(self, operand: Operand) -> Option<Operation> {
        let (op, rd) = (self.pick('o', AluOp::ALL)?, self.reg('d'));
        // Comparisons ignore Rd, except that with r15 they are 26-bit code's TEQP and its kin.
        require(op.has_result() || rd != Reg::Pc)?;
        Some(alu(op, self.bit('f'), rd, self.reg('n'), operand))
    }

    /// Indexing afterwards always writes back, so W then means something else.
    fn is_unprivileged(self) -> bool {
        !self.bit('p') && self.bit('w')
    }

    fn word_transfer(self, offset: Operand) -> Option<Operation> {
        let op = self.sized(if self.bit('b') { 1 } else { 4 });
        self.transfer(op, self.address(offset)?, self.is_unprivileged())
    }

    fn halfword_transfer(self, offset: Operand) -> Option<Operation> {
        let op = if self.bit('l') {
            self.pick('o', &[Ldrh, Ldrh, Ldrsb, Ldrsh])?
        } else {
            Strh
        };
        require(self.bit('l') || self.get('o') == 1)?;
        self.transfer(op, self.address(offset)?, self.is_unprivileged())
    }

    fn pair_transfer(self, offset: Operand) -> Option<Operation> {
        require(!self.is_unprivileged())?;
        self.transfer(self.pick('o', &[Ldrd, Strd])?, self.address(offset)?, false)
    }
}
