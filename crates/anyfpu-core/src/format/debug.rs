//! `Debug` for every format: the encoding, then the value as a hexadecimal float.

use core::fmt;

use super::{Class, Layout, Style, classify};
use crate::Float;
use crate::decimal::Hex;

pub fn debug<F: Layout>(name: &str, x: F, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match F::SHAPE.style {
        Style::Interchange => write!(f, "{name}({:01$x} = ", x.to_raw(), F::BITS as usize / 4)?,
        Style::X87 | Style::Motorola => write!(
            f,
            "{name}({:04x}:{:016x} = ",
            x.to_raw() >> 64,
            x.sig_field()
        )?,
    }
    let name = match classify(x) {
        Class::Normal | Class::Subnormal => return write!(f, "{})", Hex::exact(x)),
        Class::Zero => "0",
        Class::Infinite => "inf",
        Class::QuietNan => "NaN",
        Class::SignallingNan => "sNaN",
        Class::Unsupported => "unsupported",
    };
    write!(f, "{}{name})", if x.sign_field() { "-" } else { "" })
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::format;

    use crate::{F16, F32, F64, F80, F80M};

    #[test]
    fn shows_bits_and_value() {
        let shown = format!(
            "{:?}",
            (F64::from(-0.1), F32::from_bits(1), F16::from_bits(0x7D00))
        );
        assert_eq!(
            shown,
            "(F64(bfb999999999999a = -0x1.999999999999ap-4), F32(00000001 = 0x1p-149), F16(7d00 = sNaN))"
        );
        let shown = format!(
            "{:?}",
            (F80::new(0x4000, 3 << 61), F80M::new(0x4000, 3 << 61))
        );
        assert_eq!(
            shown,
            "(F80(4000:6000000000000000 = unsupported), F80M(4000:6000000000000000 = 0x1.8p+0))"
        );
    }
}
