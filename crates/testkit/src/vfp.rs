//! Hard operands for VFP instructions, chosen by their assembler's names.

use crate::{Format, Mode, Oracle, Rng, Target, operands};

/// The range of the alternative half format, which has no infinity or NaN.
pub const ALTERNATIVE_HALF: Target = Target {
    precision: 11,
    min_exp: -14,
    max_exp: 16,
};

/// The format that a data type such as `f32` names, unless it is an integer.
pub fn format(data_type: &str) -> Option<Format> {
    match data_type {
        "f16" => Some(Format::F16),
        "f32" => Some(Format::F32),
        "f64" => Some(Format::F64),
        _ => None,
    }
}

/// A data-processing instruction's text, taken apart.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// Such as `vcvt`.
    pub mnemonic: &'a str,
    /// The data type of the result, such as `s32`.
    pub to: &'a str,
    /// That of the operands.
    pub from: &'a str,
    /// Those of a fixed-point conversion.
    pub fraction_bits: Option<i64>,
}

impl<'a> Name<'a> {
    /// Reads text such as `vcvt.s16.f64 d0, d0, #3`, which must have no condition.
    pub fn new(text: &'a str) -> Self {
        let (name, rest) = text.split_once(' ').expect("operands");
        let (mnemonic, types) = name.split_once('.').expect("a data type");
        let (to, from) = types.split_once('.').unwrap_or((types, types));
        let fraction_bits = rest.split_once('#').and_then(|(_, n)| n.parse().ok());
        Self {
            mnemonic,
            to,
            from,
            fraction_bits,
        }
    }

    /// Bits for the registers `d`, `n` and `m`. Where two are one register, `m` is the one to keep.
    pub fn operands(self, rng: &mut Rng) -> [u64; 3] {
        let (d, n) = (rng.u64().into(), rng.u64().into());
        let bits = match (format(self.from), format(self.to)) {
            (None, _) => [d, n, n << 32 | operands::integer(rng, 32)],
            (Some(Format::F16), _) => {
                let [low, high] = [(); 2].map(|()| operands::any(rng, Format::F16));
                [d, n, high << 16 | low]
            }
            (Some(from), None) => [d, n, self.near_integer(rng, from)],
            (Some(from), Some(Format::F16)) if rng.bool() => {
                [d, n, operands::near(rng, from, ALTERNATIVE_HALF)]
            }
            (Some(from), Some(to)) if from != to => [d, n, operands::near(rng, from, to.target())],
            (Some(format), _) => self.arithmetic(rng, format),
        };
        bits.map(|bits| bits as u64)
    }

    fn arithmetic(self, rng: &mut Rng, format: Format) -> [u128; 3] {
        let target = format.target();
        if rng.one_in(8) {
            return [(); 3].map(|()| special(rng, format));
        }
        let [n, m] = match self.mnemonic {
            "vmul" | "vnmul" => operands::product(rng, [format; 2], target),
            "vdiv" => operands::quotient(rng, [format; 2], target),
            "vsqrt" => [0, operands::square(rng, format, target)],
            "vmla" | "vmls" | "vnmla" | "vnmls" | "vfma" | "vfms" | "vfnma" | "vfnms" => {
                let [n, m, d] = operands::fused(rng, [format; 3], target);
                return [d ^ rng.pick(&[0, format.sign_bit()]), n, m];
            }
            name if name.starts_with("vrint") => [0, operands::integral(rng, format)],
            _ => operands::sum(rng, [format; 2], target),
        };
        [n, n, m]
    }

    /// A number that is hard to round once it is scaled, often at an end of a 16-bit range.
    fn near_integer(self, rng: &mut Rng, format: Format) -> u128 {
        let bits = operands::integral(rng, format);
        let narrowing = if self.to.ends_with("16") { 16 } else { 0 };
        let power = self.fraction_bits.unwrap_or(0) + rng.pick(&[0, narrowing]);
        let scaled = format.decode(bits).scaled(-power);
        let rounded = Oracle::new(Mode::TowardZero).round(&scaled, format.target());
        format.encode(&rounded).unwrap_or(bits)
    }
}

/// A zero, a subnormal, the least or the greatest normal number, an infinity or a NaN.
fn special(rng: &mut Rng, format: Format) -> u128 {
    let field = rng.pick(&[
        0,
        0,
        1,
        format.top_field() - 1,
        format.top_field(),
        format.top_field(),
    ]);
    let any = operands::pattern(rng, format.sig_bits());
    format.pack(rng.bool(), field, rng.pick(&[0, any]))
}
