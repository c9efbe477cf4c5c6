//! Sorts instructions by the fast path that may run them.

use super::compute::Arithmetic;
use super::{Instruction, Op, Precision, Rounding};

macro_rules! forms {
    ($($form:ident $doc:literal;)*) => {
        /// The fast path for an instruction: its operation, precision and addressing in one dense
        /// number, so that an interpreter dispatches once. See
        /// [`Fpa::execute_fast`](super::Fpa::execute_fast).
        ///
        /// Only the `Literal` forms and [`Form::General`] read R15.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Form {
            $(#[doc = $doc] $form,)*
        }

        impl Form {
            /// How many forms there are.
            pub const COUNT: usize = [$(Self::$form,)*].len();
            /// Every form, in the order of the discriminants.
            pub const ALL: [Self; Self::COUNT] = [$(Self::$form,)*];
        }
    };
}

forms! {
    General "No fast path.";
    LoadSingle "LDFS from a base plus an offset.";
    LoadDouble "LDFD from a base plus an offset.";
    LoadSingleLiteral "LDFS from R15 plus an offset.";
    LoadDoubleLiteral "LDFD from R15 plus an offset.";
    LoadSingleIndexed "LDFS with write-back.";
    LoadDoubleIndexed "LDFD with write-back.";
    StoreSingle "STFS to a base plus an offset.";
    StoreDouble "STFD to a base plus an offset.";
    StoreSingleIndexed "STFS with write-back.";
    StoreDoubleIndexed "STFD with write-back.";
    AddSingle "ADFS.";
    AddDouble "ADFD.";
    SubtractSingle "SUFS.";
    SubtractDouble "SUFD.";
    ReverseSubtractSingle "RSFS.";
    ReverseSubtractDouble "RSFD.";
    MultiplySingle "MUFS and FMLS.";
    MultiplyDouble "MUFD.";
    DivideSingle "DVFS and FDVS.";
    DivideDouble "DVFD and FDVD.";
    ReverseDivideSingle "RDFS and FRDS.";
    ReverseDivideDouble "RDFD and FRDD.";
    MoveSingle "MVFS.";
    MoveDouble "MVFD.";
    NegateSingle "MNFS.";
    NegateDouble "MNFD.";
    AbsSingle "ABSS.";
    AbsDouble "ABSD.";
    SqrtSingle "SQTS.";
    SqrtDouble "SQTD.";
    FloatSingle "FLTS.";
    FloatDouble "FLTD.";
    FixTowardZero "FIXZ.";
    Compare "CMF and CMFE.";
    CompareNegated "CNF and CNFE.";
}

impl Form {
    pub(super) fn of(instruction: Instruction) -> Self {
        use Form::*;
        let by_address = |plain, literal, indexed| match instruction {
            _ if instruction.writes_back() => indexed,
            _ if !instruction.is_pre_indexed() => General,
            _ if instruction.rn() == 15 => literal,
            _ => plain,
        };
        let names_r15 = instruction.rd() == 15;
        match (instruction.op(), instruction.rounding()) {
            (Op::Ldfs, _) => by_address(LoadSingle, LoadSingleLiteral, LoadSingleIndexed),
            (Op::Ldfd, _) => by_address(LoadDouble, LoadDoubleLiteral, LoadDoubleIndexed),
            (Op::Stfs, _) => by_address(StoreSingle, General, StoreSingleIndexed),
            (Op::Stfd, _) => by_address(StoreDouble, General, StoreDoubleIndexed),
            (Op::Flt | Op::Fix, _) if names_r15 => General,
            (Op::Fix, Rounding::TowardZero) => FixTowardZero,
            (Op::Cmf | Op::Cmfe, _) if names_r15 => Compare,
            (Op::Cnf | Op::Cnfe, _) if names_r15 => CompareNegated,
            (op, rounding) => Self::of_arithmetic(op, instruction.precision(), rounding),
        }
    }

    #[inline(always)]
    pub(super) fn of_arithmetic(op: Op, precision: Precision, rounding: Rounding) -> Self {
        use Form::*;
        let (single, double) = match op {
            Op::Adf => (AddSingle, AddDouble),
            Op::Suf => (SubtractSingle, SubtractDouble),
            Op::Rsf => (ReverseSubtractSingle, ReverseSubtractDouble),
            Op::Muf => (MultiplySingle, MultiplyDouble),
            Op::Fml => (MultiplySingle, General),
            Op::Dvf | Op::Fdv => (DivideSingle, DivideDouble),
            Op::Rdf | Op::Frd => (ReverseDivideSingle, ReverseDivideDouble),
            Op::Mvf => (MoveSingle, MoveDouble),
            Op::Mnf => (NegateSingle, NegateDouble),
            Op::Abs => (AbsSingle, AbsDouble),
            Op::Sqt => (SqrtSingle, SqrtDouble),
            Op::Flt => (FloatSingle, FloatDouble),
            _ => return General,
        };
        match (precision, rounding) {
            (Precision::Single, Rounding::NearestEven) => single,
            (Precision::Double, Rounding::NearestEven) => double,
            _ => General,
        }
    }

    /// The arithmetic of a dyadic or monadic form, and whether its result is a single.
    #[inline(always)]
    pub(super) const fn arithmetic(self) -> Option<(Arithmetic, bool)> {
        use {Arithmetic::*, Form::*};
        Some(match self {
            AddSingle => (Add, true),
            AddDouble => (Add, false),
            SubtractSingle | ReverseSubtractSingle => (Subtract, true),
            SubtractDouble | ReverseSubtractDouble => (Subtract, false),
            MultiplySingle => (Multiply, true),
            MultiplyDouble => (Multiply, false),
            DivideSingle | ReverseDivideSingle => (Divide, true),
            DivideDouble | ReverseDivideDouble => (Divide, false),
            MoveSingle => (Move, true),
            MoveDouble => (Move, false),
            NegateSingle => (Negate, true),
            NegateDouble => (Negate, false),
            AbsSingle => (Abs, true),
            AbsDouble => (Abs, false),
            SqrtSingle => (Sqrt, true),
            SqrtDouble => (Sqrt, false),
            _ => return None,
        })
    }

    /// Fn and Fm in the order in which the arithmetic takes them.
    #[inline(always)]
    pub(super) fn order<T>(self, fn_: T, fm: T) -> (T, T) {
        use Form::*;
        match self {
            ReverseSubtractSingle
            | ReverseSubtractDouble
            | ReverseDivideSingle
            | ReverseDivideDouble => (fm, fn_),
            _ => (fn_, fm),
        }
    }
}
