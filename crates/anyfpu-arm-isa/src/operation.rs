//! What instructions do, whichever set they come from. Registers are named as in ARM's manuals.
#![allow(
    missing_docs,
    reason = "variants are mnemonics, and fields are their operands"
)]

/// An enum whose variants can be listed, and so found by number.
macro_rules! listed {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

listed! {
    /// A core register. Being an enum, it indexes the register file without a bounds check.
    Reg { R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, Fp, Ip, Sp, Lr, Pc }
}

impl Reg {
    /// The register that the low four bits of `number` name.
    pub const fn new(number: u32) -> Self {
        Self::ALL[number as usize % 16]
    }
}

listed! {
    /// Data-processing operations, in ARM's encoding order. Only Thumb has `Orn`.
    AluOp { And, Eor, Sub, Rsb, Add, Adc, Sbc, Rsc, Tst, Teq, Cmp, Cmn, Orr, Mov, Bic, Mvn, Orn }
}

impl AluOp {
    pub const fn has_result(self) -> bool {
        !matches!(self, Self::Tst | Self::Teq | Self::Cmp | Self::Cmn)
    }

    pub const fn reads_rn(self) -> bool {
        !matches!(self, Self::Mov | Self::Mvn)
    }

    /// Whether it adds or subtracts, and so sets all four flags if it sets any.
    pub const fn is_arithmetic(self) -> bool {
        matches!(self as u8, 2..=7 | 10 | 11)
    }
}

listed! {
    /// `Rrx` is one place right, through the carry.
    Shift { Lsl, Lsr, Asr, Ror, Rrx }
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

impl Operand {
    pub const fn immediate(value: u32) -> Self {
        Self::Immediate {
            value,
            rotated: false,
        }
    }

    pub const fn register(rm: Reg) -> Self {
        Self::Shifted {
            rm,
            shift: Shift::Lsl,
            amount: 0,
        }
    }

    pub fn reads(self, reg: Reg) -> bool {
        match self {
            Self::Immediate { .. } => false,
            Self::Shifted { rm, .. } => rm == reg,
            Self::ShiftedByRegister { rm, rs, .. } => rm == reg || rs == reg,
        }
    }
}

listed! {
    /// What a single transfer moves.
    TransferOp { Ldr, Ldrb, Ldrh, Ldrsb, Ldrsh, Ldrd, Str, Strb, Strh, Strd }
}

impl TransferOp {
    pub const fn is_load(self) -> bool {
        (self as u8) < Self::Str as u8
    }

    /// In bytes.
    pub const fn size(self) -> u32 {
        [4, 1, 2, 1, 2, 8, 4, 1, 2, 8][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// `[rn, offset]`
    Offset,
    /// `[rn, offset]!`
    Before,
    /// `[rn], offset`
    After,
}

/// The memory operand of a single transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub rn: Reg,
    pub offset: Operand,
    pub subtract: bool,
    pub indexing: Indexing,
}

/// Where a multiple transfer goes. `before` and `up` are the IB, IA, DB and DA suffixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub rn: Reg,
    pub before: bool,
    pub up: bool,
    pub write_back: bool,
}

listed! {
    /// Multiplies, and the sums of absolute differences, which have their shape.
    MultiplyOp {
        Mul, Mla, Umull, Umlal, Smull, Smlal, Mls, Umaal, Smlaxy, Smlawy, Smulwy, Smlalxy, Smulxy,
        Smuad, Smusd, Smlad, Smlsd, Smlald, Smlsld, Smmul, Smmla, Smmls, Usad8, Usada8,
    }
}

impl MultiplyOp {
    /// Whether the result has 64 bits.
    pub const fn is_long(self) -> bool {
        use MultiplyOp::*;
        matches!(
            self,
            Umull | Umlal | Smull | Smlal | Umaal | Smlalxy | Smlald | Smlsld
        )
    }

    pub const fn uses_ra(self) -> bool {
        use MultiplyOp::*;
        !matches!(self, Mul | Smulwy | Smulxy | Smuad | Smusd | Smmul | Usad8)
    }
}

listed! {
    /// Operations on one register.
    UnaryOp { Rev, Rev16, Rbit, Revsh, Clz }
}

listed! {
    /// Operations on two registers. The saturating ones are written with `rm` first.
    BinaryOp {
        Qadd, Qdadd, Qsub, Qdsub, Sdiv, Udiv, Sel, Crc32b, Crc32h, Crc32w, Crc32cb, Crc32ch, Crc32cw,
    }
}

listed! {
    /// What a parallel instruction does to each lane.
    LaneOp { Add16, Asx, Sax, Sub16, Add8, Sub8 }
}

listed! {
    /// What becomes of a lane's result. `Wrap` sets the GE flags.
    LaneResult { Wrap, Saturate, Halve }
}

listed! {
    /// What is extended: a halfword, two bytes to two halfwords, or a byte.
    ExtendOp { H, B16, B }
}

listed! {
    BitFieldOp { Sbfx, Ubfx, Bfi, Bfc }
}

listed! {
    PreloadOp { Pld, Pldw, Pli }
}

listed! {
    BarrierOp { Dsb, Dmb, Isb }
}

/// What MRS reads or MSR writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusRegister {
    /// The CPSR, or the M profile's APSR.
    Current,
    Saved,
    /// Another of the M profile's special registers, by its `SYSm` number.
    Special(u8),
}

/// Instructions that only an operating system may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privileged {
    Srs { block: Block, mode: u8 },
    Rfe(Block),
    Smc(u8),
    Hvc(u16),
    Eret,
}

/// What an instruction does. r15 reads as [`Instruction::pc`](crate::Instruction::pc).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Data processing, shifts and MOVW.
    Alu {
        op: AluOp,
        set_flags: bool,
        rd: Reg,
        rn: Reg,
        operand: Operand,
    },
    /// MOVT.
    MoveTop {
        rd: Reg,
        value: u16,
    },
    /// `ra` is the addend, or the low half of a 64-bit result whose high half is `rd`. `x` and `y`
    /// choose the top halves of `rn` and `rm`. In the dual multiplies `y` exchanges the halves of
    /// `rm`, and in those that keep the top word it rounds.
    Multiply {
        op: MultiplyOp,
        set_flags: bool,
        rd: Reg,
        ra: Reg,
        rn: Reg,
        rm: Reg,
        x: bool,
        y: bool,
    },
    Unary {
        op: UnaryOp,
        rd: Reg,
        rm: Reg,
    },
    Binary {
        op: BinaryOp,
        rd: Reg,
        rn: Reg,
        rm: Reg,
    },
    /// SADD16 and its kin.
    Parallel {
        op: LaneOp,
        result: LaneResult,
        signed: bool,
        rd: Reg,
        rn: Reg,
        rm: Reg,
    },
    /// SXTB and its kin; with `rn`, SXTAB and its kin.
    Extend {
        op: ExtendOp,
        signed: bool,
        rd: Reg,
        rn: Option<Reg>,
        rm: Reg,
        rotation: u8,
    },
    /// SSAT and USAT, to `width` bits; with `halves`, SSAT16 and USAT16.
    Saturate {
        signed: bool,
        halves: bool,
        rd: Reg,
        width: u8,
        operand: Operand,
    },
    /// PKHBT if the operand is shifted left, and PKHTB if right.
    Pack {
        rd: Reg,
        rn: Reg,
        operand: Operand,
    },
    BitField {
        op: BitFieldOp,
        rd: Reg,
        rn: Reg,
        lowest: u8,
        width: u8,
    },
    ReadStatus {
        rd: Reg,
        register: StatusRegister,
    },
    /// Bit 3 of `fields` selects NZCVQ, and bit 2 the GE flags.
    WriteStatus {
        register: StatusRegister,
        fields: u8,
        operand: Operand,
    },
    /// CPS. `masks` has A, I and F in bits 2, 1 and 0.
    ChangeState {
        disable: bool,
        masks: u8,
        mode: Option<u8>,
    },
    /// SETEND.
    SetEndian {
        big: bool,
    },
    /// An MRC or MCR of TPIDRURW, or with `read_only` an MRC of TPIDRURO.
    ThreadRegister {
        write: bool,
        read_only: bool,
        rt: Reg,
    },
    /// `rt2` is the second of a pair. `unprivileged` is the T of LDRT.
    Transfer {
        op: TransferOp,
        rt: Reg,
        rt2: Reg,
        address: Address,
        unprivileged: bool,
    },
    /// LDREX and STREX if `exclusive`, LDA and STL if `ordered`, or both. An exclusive store
    /// writes its status to `rd`.
    Synchronised {
        op: TransferOp,
        exclusive: bool,
        ordered: bool,
        rd: Reg,
        rt: Reg,
        rt2: Reg,
        rn: Reg,
        offset: u16,
    },
    /// CLREX.
    ClearExclusive,
    /// LDM, STM, PUSH and POP. `banked` is the `^` of privileged and 26-bit code.
    TransferMany {
        load: bool,
        block: Block,
        list: u16,
        banked: bool,
    },
    Swap {
        byte: bool,
        rt: Reg,
        rm: Reg,
        rn: Reg,
    },
    /// B, BL and BLX. Bit 0 of `target` is set if it is Thumb code.
    Branch {
        link: bool,
        target: u32,
    },
    /// BX, BLX and BXJ.
    BranchExchange {
        link: bool,
        rm: Reg,
    },
    /// CBZ and CBNZ. Bit 0 of `target` is set.
    CompareBranch {
        nonzero: bool,
        rn: Reg,
        target: u32,
    },
    /// TBB and TBH.
    TableBranch {
        halfwords: bool,
        rn: Reg,
        rm: Reg,
    },
    /// IT, with the state of the instruction that follows.
    IfThen(crate::IfThen),
    SystemCall(u32),
    Breakpoint(u16),
    /// NOP, YIELD, WFE and the rest, by number.
    Hint(u8),
    Preload {
        op: PreloadOp,
        address: Address,
    },
    /// DSB, DMB and ISB, or with no `option` their ARMv6 forms, which are writes to coprocessor 15.
    Barrier {
        op: BarrierOp,
        option: Option<u8>,
    },
    /// Any other instruction for the coprocessor with this number, the FPA's and VFP's included.
    Coprocessor(u8),
    /// Any Advanced SIMD instruction.
    Neon,
    Privileged(Privileged),
    /// UDF, which is undefined for ever, and HLT.
    Trap(u16),
    /// Undefined, or unpredictable with no behaviour that programs rely on.
    Undefined,
}

impl Operation {
    /// Whether it is of use only in the modes that an operating system runs in.
    pub fn is_privileged(self) -> bool {
        matches!(
            self,
            Self::Privileged(_)
                | Self::Alu {
                    set_flags: true,
                    rd: Reg::Pc,
                    ..
                }
                | Self::TransferMany { banked: true, .. }
                | Self::ReadStatus {
                    register: StatusRegister::Saved,
                    ..
                }
                | Self::WriteStatus {
                    register: StatusRegister::Saved,
                    ..
                }
        )
    }

    /// Whether it can go anywhere but to the next instruction, traps aside.
    pub fn writes_pc(self) -> bool {
        match self {
            Self::Alu { op, rd, .. } => op.has_result() && rd == Reg::Pc,
            Self::Transfer { op, rt, .. } => op.is_load() && rt == Reg::Pc,
            Self::TransferMany { load, list, .. } => load && list >> 15 != 0,
            Self::Branch { .. }
            | Self::BranchExchange { .. }
            | Self::CompareBranch { .. }
            | Self::TableBranch { .. } => true,
            _ => false,
        }
    }
}
