//! 32-bit Thumb: section A6.3 of the ARMv7-A and ARMv7-R Architecture Reference Manual, and the
//! special registers of the ARMv7-M one.

use super::fields::{Fields, alu, require};
use super::{Row, table};
use crate::instruction::Spelling::Suffix;
use crate::operation::{
    AluOp::*, BinaryOp::*, LaneOp::*, MultiplyOp::*, PreloadOp::*, Reg::*, TransferOp::*, *,
};

#[rustfmt::skip]
pub static TABLE: &[Row] = table! { 32 bits, f:
    "1110 1000 10wl nnnn  iiii iiii iiii iiii" [THUMB2] => f.wide_many(false)?,
    "1110 1001 00wl nnnn  iiii iiii iiii iiii" [THUMB2] => f.wide_many(true)?,
    "1110 100u u0w0 1101  1100 0000 000i iiii" [THUMB2 ARM] => f.store_return_state(!f.bit('u'), f.bit('u'))?,
    "1110 100u u0w1 nnnn  1100 0000 0000 0000" [THUMB2 ARM] => Operation::Privileged(Privileged::Rfe(f.block(!f.bit('u'), f.bit('u'))?)),
    "1110 1000 010l nnnn  tttt dddd iiii iiii" [BASELINE] => f.synchronised(f.sized(4), true, false)?,
    "1110 1000 1101 nnnn  1111 0000 000b mmmm" [THUMB2] => Operation::TableBranch { halfwords: f.bit('b'), rn: f.reg('n'), rm: f.general('m')? },
    "1110 1000 110l nnnn  tttt 1111 010z dddd" [NARROW_EXCLUSIVES] => f.synchronised(f.sized(1 << f.get('z')), true, false)?,
    "1110 1000 110l nnnn  tttt eeee 0111 dddd" [V7 ARM] => f.synchronised(f.sized(8), true, false)?,
    "1110 1000 110l nnnn  tttt eeee 1111 dddd" [V8 ARM] => f.synchronised(f.sized(8), true, true)?,
    "1110 1000 110l nnnn  tttt eeee 1xzz dddd" [V8] => f.synchronised(f.sized(1 << f.get('z')), f.bit('x'), true)?,
    "1110 100p u1wl nnnn  tttt eeee iiii iiii" [THUMB2] => f.wide_transfer(f.sized(8), f.immediate(4), false)?,

    "1110 1010 1100 nnnn  0iii dddd iih0 mmmm" [THUMB2 THUMB_DSP] => f.pack()?,
    "1110 101o ooof nnnn  0iii dddd iihh mmmm" [THUMB2] => f.wide_alu(f.general_shifted()?)?,
    "1111 0i0o ooof nnnn  0iii dddd iiii iiii" [THUMB2] => f.wide_alu(f.modified()?)?,
    "1111 0i10 0000 nnnn  0iii dddd iiii iiii" [THUMB2] Suffix('w') => alu(Add, false, f.general('d')?, f.reg('n'), f.immediate(1)),
    "1111 0i10 1010 nnnn  0iii dddd iiii iiii" [THUMB2] Suffix('w') => alu(Sub, false, f.general('d')?, f.reg('n'), f.immediate(1)),
    "1111 0i10 o100 jjjj  0iii dddd iiii iiii" [BASELINE] Suffix('w') => f.move_half(f.get('j') << 12 | f.get('i'))?,
    "1111 0011 u010 mmmm  0000 dddd 0000 jjjj" [THUMB2 THUMB_DSP] => f.saturate(true)?,
    "1111 0011 -010 ----  0000 ---- 00-- ----" [] => Operation::Undefined,
    "1111 0011 u0h0 mmmm  0iii dddd ii0j jjjj" [THUMB2] => f.saturate(false)?,
    "1111 0011 u100 nnnn  0iii dddd ii0j jjjj" [THUMB2] => f.extract()?,
    "1111 0011 0110 nnnn  0iii dddd ii0j jjjj" [THUMB2] => f.insert()?,

    "1111 0011 100r mmmm  1000 kkkk 0000 0000" [THUMB_SYSTEM] => f.write_status(f.general_shifted()?)?,
    "1111 0011 1000 mmmm  1000 kkkk zzzz zzzz" [M_PROFILE] => f.write_status(f.general_shifted()?)?,
    "1111 0011 111r 1111  1000 dddd 0000 0000" [THUMB_SYSTEM] => f.read_status()?,
    "1111 0011 1110 1111  1000 dddd zzzz zzzz" [M_PROFILE] => f.read_status()?,
    "1111 0011 1010 1111  1000 0000 iiii iiii" [THUMB2] => Operation::Hint(f.byte('i')),
    "1111 0011 1010 1111  1000 0oob kkki iiii" [THUMB2 ARM] => f.change_state()?,
    "1111 0011 1011 1111  1000 1111 0010 1111" [NARROW_EXCLUSIVES] => Operation::ClearExclusive,
    "1111 0011 1011 1111  1000 1111 01oo iiii" [BARRIERS] => f.barrier()?,
    "1111 0011 1100 mmmm  1000 1111 0000 0000" [THUMB2 ARM] Suffix('j') => Operation::BranchExchange { link: false, rm: f.general('m')? },
    "1111 0011 1101 1110  1000 1111 iiii iiii" [THUMB2 ARM] => alu(Sub, true, Pc, Lr, f.immediate(1)),
    "1111 0111 1110 iiii  1000 iiii iiii iiii" [V7 ARM] => Operation::Privileged(Privileged::Hvc(f.get('i') as u16)),
    "1111 0111 1111 iiii  1000 0000 0000 0000" [THUMB2 ARM] => Operation::Privileged(Privileged::Smc(f.byte('i'))),
    "1111 0111 1111 iiii  1010 iiii iiii iiii" [] => Operation::Trap(f.get('i') as u16),
    "1111 0scc ccii iiii  10j0 kiii iiii iiii" [THUMB2] => Operation::Branch { link: false, target: f.near_target() },
    "1111 0sii iiii iiii  10j1 kiii iiii iiii" [BASELINE] => Operation::Branch { link: false, target: f.far_target() },
    // Before Thumb-2, J and K were always set, and a call reached 4 MiB.
    "1111 0sii iiii iiii  1111 1iii iiii iiii" [] => Operation::Branch { link: true, target: f.target(f.get('s') << 22 | f.get('i') << 1, 23) },
    "1111 0sii iiii iiii  1110 1iii iiii iii0" [V5T ARM] => Operation::Branch { link: true, target: f.target(f.get('s') << 22 | f.get('i') << 2, 23) & !3 },
    "1111 0sii iiii iiii  11j1 kiii iiii iiii" [THUMB_SYSTEM] => Operation::Branch { link: true, target: f.far_target() },
    "1111 0sii iiii iiii  11j0 kiii iiii iiii" [THUMB2 ARM] => Operation::Branch { link: true, target: (f.get('i') & 1 == 0).then(|| f.far_target() & !3)? },

    "1111 1001 ---0 ----  ---- ---- ---- ----" [] => Operation::Neon,
    "111- 1111 ---- ----  ---- ---- ---- ----" [] => Operation::Neon,
    "1111 100s uzzl 1111  tttt iiii iiii iiii" [THUMB2] => f.literal()?,
    "1111 100s 1zzl nnnn  tttt iiii iiii iiii" [THUMB2] => f.single(f.immediate(1), false)?,
    "1111 100s 0zzl nnnn  tttt 1110 iiii iiii" [THUMB2] => f.single(f.immediate(1), true)?,
    "1111 100s 0zzl nnnn  tttt 1puw iiii iiii" [THUMB2] => f.single(f.immediate(1), false)?,
    "1111 100s 0zzl nnnn  tttt 0000 00ii mmmm" [THUMB2] => f.single(f.general_shifted()?, false)?,

    "1111 1010 0hhf mmmm  1111 dddd 0000 ssss" [THUMB2] => f.wide_shift()?,
    "1111 1010 001u nnnn  1111 dddd 10rr mmmm" [THUMB2 THUMB_DSP] => f.extend(ExtendOp::B16)?,
    "1111 1010 0oou 1111  1111 dddd 10rr mmmm" [THUMB2] => f.extend(f.pick('o', ExtendOp::ALL)?)?,
    "1111 1010 0oou nnnn  1111 dddd 10rr mmmm" [THUMB2 THUMB_DSP] => f.extend(f.pick('o', ExtendOp::ALL)?)?,
    "1111 1010 1ooo nnnn  1111 dddd 0ukk mmmm" [THUMB2 THUMB_DSP] => f.parallel(f.pick('o', &LANES)?, f.get('k'))?,
    "1111 1010 1000 nnnn  1111 dddd 10oo mmmm" [THUMB2 THUMB_DSP] => f.binary(f.pick('o', BinaryOp::ALL)?)?,
    "1111 1010 1001 nnnn  1111 dddd 10oo mmmm" [THUMB2] => f.unary(f.pick('o', UnaryOp::ALL)?)?,
    "1111 1010 1010 nnnn  1111 dddd 1000 mmmm" [THUMB2 THUMB_DSP] => f.binary(Sel)?,
    "1111 1010 1011 nnnn  1111 dddd 1000 mmmm" [THUMB2] => f.unary(UnaryOp::Clz)?,
    "1111 1010 110o nnnn  1111 dddd 10zz mmmm" [CRC] => f.checksum()?,

    "1111 1011 0000 nnnn  aaaa dddd 0000 mmmm" [THUMB2] => f.accumulate(Mla, Mul)?,
    "1111 1011 0000 nnnn  aaaa dddd 0001 mmmm" [THUMB2] => f.multiply(Mls)?,
    "1111 1011 0001 nnnn  aaaa dddd 00xy mmmm" [THUMB2 THUMB_DSP] => f.accumulate(Smlaxy, Smulxy)?,
    "1111 1011 0010 nnnn  aaaa dddd 000y mmmm" [THUMB2 THUMB_DSP] => f.accumulate(Smlad, Smuad)?,
    "1111 1011 0011 nnnn  aaaa dddd 000y mmmm" [THUMB2 THUMB_DSP] => f.accumulate(Smlawy, Smulwy)?,
    "1111 1011 0100 nnnn  aaaa dddd 000y mmmm" [THUMB2 THUMB_DSP] => f.accumulate(Smlsd, Smusd)?,
    "1111 1011 0101 nnnn  aaaa dddd 000y mmmm" [THUMB2 THUMB_DSP] => f.accumulate(Smmla, Smmul)?,
    "1111 1011 0110 nnnn  aaaa dddd 000y mmmm" [THUMB2 THUMB_DSP] => f.multiply(Smmls)?,
    "1111 1011 0111 nnnn  aaaa dddd 0000 mmmm" [THUMB2 THUMB_DSP] => f.accumulate(Usada8, Usad8)?,
    "1111 1011 1oo0 nnnn  aaaa dddd 0000 mmmm" [THUMB2] => f.multiply(f.pick('o', &[Smull, Umull, Smlal, Umlal])?)?,
    "1111 1011 10u1 nnnn  1111 dddd 1111 mmmm" [THUMB_DIVIDE] => f.binary(f.pick('u', &[Sdiv, Udiv])?)?,
    "1111 1011 1100 nnnn  aaaa dddd 10xy mmmm" [THUMB2 THUMB_DSP] => f.multiply(Smlalxy)?,
    "1111 1011 110o nnnn  aaaa dddd 110y mmmm" [THUMB2 THUMB_DSP] => f.multiply(f.pick('o', &[Smlald, Smlsld])?)?,
    "1111 1011 1110 nnnn  aaaa dddd 0110 mmmm" [THUMB2 THUMB_DSP] => f.multiply(Umaal)?,

    "1110 1110 000l 1101  tttt 1111 0101 0000" [THUMB2 V6K ARM] => f.thread_register(false)?,
    "1110 1110 0001 1101  tttt 1111 0111 0000" [THUMB2 V6K ARM] => f.thread_register(true)?,
    "1110 1110 0000 0111  ---- 1111 10o1 1010" [THUMB2 ARM] => Operation::Barrier { op: f.pick('o', BarrierOp::ALL)?, option: None },
    "1110 1110 0000 0111  ---- 1111 1001 0101" [THUMB2 ARM] => Operation::Barrier { op: BarrierOp::Isb, option: None },
    "111- 11-- ---- ----  ---- kkkk ---- ----" [THUMB2] => f.coprocessor(),
};

#[rustfmt::skip]
const LANES: [Option<LaneOp>; 8] = [Some(Add8), Some(Add16), Some(Asx), None, Some(Sub8), Some(Sub16), Some(Sax), None];

impl Fields<'_> {
    /// The manual's `ThumbExpandImm`.
    fn modified(self) -> Option<Operand> {
        let (control, byte) = (self.get('i') >> 7, self.get('i') & 0xff);
        if control >= 8 {
            return Some(Operand::Immediate {
                value: (byte | 0x80).rotate_right(control),
                rotated: true,
            });
        }
        require(byte != 0 || control == 0)?;
        Some(Operand::immediate(
            byte * [1, 0x0001_0001, 0x0100_0100, 0x0101_0101][control as usize / 2],
        ))
    }

    /// r15 as Rd makes a comparison, and as Rn a move.
    fn wide_alu(self, operand: Operand) -> Option<Operation> {
        let (set_flags, rd, rn) = (self.bit('f'), self.reg('d'), self.reg('n'));
        let compares = |op, comparison| {
            if rd == Pc && set_flags {
                comparison
            } else {
                op
            }
        };
        let moves = |op, movement| if rn == Pc { movement } else { op };
        let op = match self.get('o') {
            0 => compares(And, Tst),
            1 => Bic,
            2 => moves(Orr, Mov),
            3 => moves(Orn, Mvn),
            4 => compares(Eor, Teq),
            8 => compares(Add, Cmn),
            10 => Adc,
            11 => Sbc,
            13 => compares(Sub, Cmp),
            14 => Rsb,
            _ => return None,
        };
        let rd = if op.has_result() {
            self.general('d')?
        } else {
            R0
        };
        let rn = if op.reads_rn() {
            self.general('n')?
        } else {
            R0
        };
        Some(alu(op, set_flags, rd, rn, operand))
    }

    fn wide_shift(self) -> Option<Operation> {
        let operand = Some(self.shifted_by_register()).filter(|operand| !operand.reads(Pc))?;
        Some(alu(Mov, self.bit('f'), self.general('d')?, R0, operand))
    }

    fn near_target(self) -> u32 {
        let top = self.get('s') << 2 | self.get('k') << 1 | self.get('j');
        self.target(top << 18 | self.get('i') << 1, 21)
    }

    fn far_target(self) -> u32 {
        let sign = self.get('s');
        let top = sign << 2 | (self.get('j') ^ sign ^ 1) << 1 | (self.get('k') ^ sign ^ 1);
        self.target(top << 22 | self.get('i') << 1, 25)
    }

    fn wide_many(self, down: bool) -> Option<Operation> {
        let list = self.get('i');
        require(list >> Sp as u32 & 1 == 0 && (self.bit('l') || list >> Pc as u32 == 0))?;
        self.transfer_many(self.block(down, !down)?, list)
    }

    fn wide_transfer(
        self,
        op: TransferOp,
        offset: Operand,
        unprivileged: bool,
    ) -> Option<Operation> {
        let address = self.address(offset)?;
        require(address.indexing != Indexing::After || self.bit('w'))?;
        require(op.is_load() || address.rn != Pc)?;
        self.transfer(op, address, unprivileged)
    }

    /// A transfer of the size `z`, which `s` makes signed.
    fn single_op(self) -> Option<TransferOp> {
        match (self.bit('s'), self.get('z')) {
            (false, size @ 0..3) => Some(self.sized(1 << size)),
            _ => self.pick('z', &[Ldrsb, Ldrsh]).filter(|_| self.bit('s')),
        }
    }

    /// A narrow load to r15 is a preload.
    fn preload_op(self) -> Option<PreloadOp> {
        require(self.reg('t') == Pc)?;
        match self.single_op()? {
            Ldrb => Some(Pld),
            Ldrh => Some(Pldw),
            Ldrsb => Some(Pli),
            _ => None,
        }
    }

    fn single(self, offset: Operand, unprivileged: bool) -> Option<Operation> {
        match self.preload_op() {
            Some(op) if !unprivileged && self.address(offset)?.indexing == Indexing::Offset => {
                self.preload(op, offset)
            }
            _ => self.wide_transfer(self.single_op()?, offset, unprivileged),
        }
    }

    fn literal(self) -> Option<Operation> {
        require(self.bit('l'))?;
        let address = Address {
            rn: Pc,
            ..self.address(self.immediate(1))?
        };
        match self.preload_op() {
            Some(op) => (op != Pldw).then_some(Operation::Preload { op, address }),
            None => self.transfer(self.single_op()?, address, false),
        }
    }
}
