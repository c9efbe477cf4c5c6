//! Every other host: no unit, so the integer code does all the work.

pub use super::integer::{div_wide, leading_zeros, opaque, pin};
use super::unit::{Arithmetic, Native, Unit};

/// There are none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {}

pub const KINDS: [Kind; 0] = [];

impl Kind {
    pub fn is_available(self) -> bool {
        match self {}
    }

    pub fn name(self) -> &'static str {
        match self {}
    }

    pub fn can_embed_rounding(self) -> bool {
        match self {}
    }
}

pub type Embedded = Kind;
pub const EMBEDDED: Option<Embedded> = None;

pub fn modes_are_quick_to_read() -> bool {
    false
}

pub fn use_leaves_no_trace() -> bool {
    false
}

macro_rules! unreachable_methods {
    ($($name:ident($($operand:ident),+)),*) => {$(
        fn $name(self, $($operand: T),+) -> T {
            let _ = ($($operand,)+);
            match self {}
        }
    )*};
}

impl<T: Native> Unit<T> for Kind {}

impl<T> Arithmetic<T> for Kind {
    unreachable_methods!(
        add(a, b),
        sub(a, b),
        mul(a, b),
        div(a, b),
        sqrt(a),
        mul_add(a, b, c),
        sub_product(c, a, b)
    );
}
