//! Sorts instructions by the fast path that may run them.

use super::{Instruction, Model, Op, Precision, Rounding};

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
    DivideDouble "DVFD.";
    ReverseDivideSingle "RDFS and FRDS.";
    ReverseDivideDouble "RDFD.";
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
    Fix "FIX.";
    FixTowardZero "FIXZ.";
    Compare "CMF and CMFE.";
    CompareNegated "CNF and CNFE.";
}

impl Form {
    pub(super) fn of(instruction: Instruction, _model: Model) -> Self {
        use Form::*;
        let nearest = instruction.rounding() == Rounding::NearestEven;
        let by_precision = |single, double| match instruction.precision() {
            Precision::Single if nearest => single,
            Precision::Double if nearest => double,
            _ => General,
        };
        let by_address = |plain, literal, indexed| match instruction {
            _ if instruction.writes_back() => indexed,
            _ if !instruction.is_pre_indexed() => General,
            _ if instruction.rn() == 15 => literal,
            _ => plain,
        };
        match instruction.op() {
            Op::Ldfs => by_address(LoadSingle, LoadSingleLiteral, LoadSingleIndexed),
            Op::Ldfd => by_address(LoadDouble, LoadDoubleLiteral, LoadDoubleIndexed),
            Op::Stfs => by_address(StoreSingle, General, StoreSingleIndexed),
            Op::Stfd => by_address(StoreDouble, General, StoreDoubleIndexed),
            Op::Adf => by_precision(AddSingle, AddDouble),
            Op::Suf => by_precision(SubtractSingle, SubtractDouble),
            Op::Rsf => by_precision(ReverseSubtractSingle, ReverseSubtractDouble),
            Op::Muf => by_precision(MultiplySingle, MultiplyDouble),
            Op::Dvf => by_precision(DivideSingle, DivideDouble),
            Op::Rdf => by_precision(ReverseDivideSingle, ReverseDivideDouble),
            Op::Fml => by_precision(MultiplySingle, General),
            Op::Fdv => by_precision(DivideSingle, General),
            Op::Frd => by_precision(ReverseDivideSingle, General),
            Op::Mvf => by_precision(MoveSingle, MoveDouble),
            Op::Mnf => by_precision(NegateSingle, NegateDouble),
            Op::Abs => by_precision(AbsSingle, AbsDouble),
            Op::Sqt => by_precision(SqrtSingle, SqrtDouble),
            Op::Flt | Op::Fix if instruction.rd() == 15 => General,
            Op::Flt => by_precision(FloatSingle, FloatDouble),
            Op::Fix if nearest => Fix,
            Op::Fix if instruction.rounding() == Rounding::TowardZero => FixTowardZero,
            Op::Cmf | Op::Cmfe => Compare,
            Op::Cnf | Op::Cnfe => CompareNegated,
            _ => General,
        }
    }
}
