//! ARMv5TE instructions in ARM state, as values.

/// A core register. Being an enum, it indexes the register file without a bounds check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Reg { #[default] R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, Fp, Ip, Sp, Lr, Pc }

impl Reg {
    /// The register that the low four bits of `number` name.
    pub const fn new(number: u32) -> Self {
        use Reg::*;
        [
            R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, Fp, Ip, Sp, Lr, Pc,
        ][number as usize % 16]
    }
}

/// The condition field of an instruction that always runs.
pub const ALWAYS: u8 = 14;

/// Data-processing operations, in encoding order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum AluOp { And, Eor, Sub, Rsb, Add, Adc, Sbc, Rsc, Tst, Teq, Cmp, Cmn, Orr, Mov, Bic, Mvn }

impl AluOp {
    pub const ALL: [Self; 16] = {
        use AluOp::*;
        [
            And, Eor, Sub, Rsb, Add, Adc, Sbc, Rsc, Tst, Teq, Cmp, Cmn, Orr, Mov, Bic, Mvn,
        ]
    };

    pub const fn has_result(self) -> bool {
        !matches!(self, Self::Tst | Self::Teq | Self::Cmp | Self::Cmn)
    }

    pub const fn reads_rn(self) -> bool {
        !matches!(self, Self::Mov | Self::Mvn)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shift {
    #[default]
    Lsl,
    Lsr,
    Asr,
    Ror,
    /// One place right, through the carry.
    Rrx,
}

/// The second operand of a data-processing instruction, or the offset of a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// `rotated` immediates set the carry to their top bit.
    Immediate {
        value: u32,
        rotated: bool,
    },
    /// `amount` is 0 to 31 for `Lsl`, and 1 to 32 otherwise.
    Shifted {
        rm: Reg,
        shift: Shift,
        amount: u8,
    },
    ShiftedByRegister {
        rm: Reg,
        shift: Shift,
        rs: Reg,
    },
}

/// What a single transfer moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum TransferOp { Ldr, Ldrb, Ldrh, Ldrsb, Ldrsh, Ldrd, Str, Strb, Strh, Strd }

impl TransferOp {
    pub const ALL: [Self; 10] = {
        use TransferOp::*;
        [Ldr, Ldrb, Ldrh, Ldrsb, Ldrsh, Ldrd, Str, Strb, Strh, Strd]
    };

    pub const fn is_load(self) -> bool {
        (self as u8) < Self::Str as u8
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Indexing {
    /// `[rn, offset]`
    #[default]
    Offset,
    /// `[rn, offset]!`
    Before,
    /// `[rn], offset`
    After,
}

/// Multiplies. The `xy` and `wy` forms take signed halves of their operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum MultiplyOp { Mul, Mla, Umull, Umlal, Smull, Smlal, Smlaxy, Smlawy, Smulwy, Smlalxy, Smulxy }

impl MultiplyOp {
    pub const ALL: [Self; 11] = {
        use MultiplyOp::*;
        [
            Mul, Mla, Umull, Umlal, Smull, Smlal, Smlaxy, Smlawy, Smulwy, Smlalxy, Smulxy,
        ]
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Alu {
        op: AluOp,
        set_flags: bool,
        rd: Reg,
        rn: Reg,
        operand: Operand,
    },
    /// `rn` is the addend, or the low half of a 64-bit result whose high half is `rd`.
    Multiply {
        op: MultiplyOp,
        set_flags: bool,
        rd: Reg,
        rn: Reg,
        rm: Reg,
        rs: Reg,
        top_of_rm: bool,
        top_of_rs: bool,
    },
    /// QADD, QSUB, QDADD and QDSUB.
    Saturate {
        subtract: bool,
        double: bool,
        rd: Reg,
        rm: Reg,
        rn: Reg,
    },
    CountLeadingZeros {
        rd: Reg,
        rm: Reg,
    },
    ReadStatus {
        rd: Reg,
    },
    /// An MSR that names the flags, the only field that user mode can change.
    WriteFlags(Operand),
    Transfer {
        op: TransferOp,
        rd: Reg,
        rn: Reg,
        offset: Operand,
        subtract: bool,
        indexing: Indexing,
    },
    /// LDM and STM. `before` and `up` are the IB, IA, DB and DA suffixes.
    TransferMany {
        load: bool,
        rn: Reg,
        list: u16,
        before: bool,
        up: bool,
        write_back: bool,
    },
    Swap {
        byte: bool,
        rd: Reg,
        rm: Reg,
        rn: Reg,
    },
    /// B, BL and, with an odd target, BLX.
    Branch {
        link: bool,
        target: u32,
    },
    BranchExchange {
        link: bool,
        rm: Reg,
    },
    SystemCall(u32),
    Breakpoint,
    /// PLD, or an MSR that changes nothing in user mode.
    NoEffect,
    /// Any instruction for the coprocessor with this number.
    Coprocessor(u8),
    /// Undefined, privileged, or unpredictable with no behaviour that programs rely on.
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub word: u32,
    pub condition: u8,
    pub operation: Operation,
}
