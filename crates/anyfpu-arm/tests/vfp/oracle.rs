//! What each data-processing instruction must give, by the ARM Architecture Reference Manual's
//! definitions and exact arithmetic. It knows an instruction only by its text.

use std::cmp::Ordering;

use anyfpu_arm::vfp::fpscr;
use testkit::vfp::{ALTERNATIVE_HALF, Name, format};
use testkit::{Format, Mode, Oracle, Raised, Value};

pub const INVALID: u32 = 1;
pub const DIVIDE_BY_ZERO: u32 = 2;
pub const OVERFLOW: u32 = 4;
pub const UNDERFLOW: u32 = 8;
pub const INEXACT: u32 = 0x10;
pub const INPUT_DENORMAL: u32 = 0x80;

pub struct Reference {
    pub oracle: Oracle,
    /// The last result, before it was rounded.
    pub exact: Value,
    fpscr: u32,
    flushes_to_plus_zero: bool,
}

fn quiet_bit(format: Format) -> u128 {
    format.integer_bit() >> 1
}

fn default_nan(format: Format) -> u128 {
    format.pack(false, format.top_field(), quiet_bit(format))
}

impl Reference {
    pub fn new(fpscr: u32, flushes_to_plus_zero: bool) -> Self {
        let modes = [Mode::NearestEven, Mode::Up, Mode::Down, Mode::TowardZero];
        let mut oracle = Oracle::new(modes[fpscr as usize >> 22 & 3]);
        oracle.tiny_before_rounding = true;
        Self {
            oracle,
            exact: Value::QuietNan,
            fpscr,
            flushes_to_plus_zero,
        }
    }

    pub fn fpscr(&self) -> u32 {
        let raised = self.oracle.raised;
        let flags = [
            raised.invalid,
            raised.divide_by_zero,
            raised.overflow,
            raised.underflow,
            raised.inexact,
        ];
        (0..).zip(flags).fold(self.fpscr, |all, (bit, is_set)| {
            all | u32::from(is_set) << bit
        })
    }

    /// What `d` becomes. `nzcv` is the ARM's flags.
    pub fn run(&mut self, text: &str, operands: [u64; 3], nzcv: u32) -> u64 {
        let (name, [d, n, m]) = (Name::new(text), operands.map(u128::from));
        let own_mode = match name.mnemonic {
            "vcvta" | "vrinta" => Some(Mode::NearestAway),
            "vcvtn" | "vrintn" => Some(Mode::NearestEven),
            "vcvtp" | "vrintp" => Some(Mode::Up),
            "vcvtm" | "vrintm" => Some(Mode::Down),
            "vrintz" => Some(Mode::TowardZero),
            "vcvt" if format(name.to).is_none() => Some(Mode::TowardZero),
            "vcvt" if name.fraction_bits.is_some() => Some(Mode::NearestEven),
            _ => None,
        };
        self.oracle.mode = own_mode.unwrap_or(self.oracle.mode);
        let (fraction_bits, half) = (
            name.fraction_bits.unwrap_or(0),
            16 * u32::from(name.mnemonic == "vcvtt"),
        );
        let result = match (format(name.from), format(name.to)) {
            (None, to) => {
                let integer = match name.from {
                    "s16" => i128::from(m as i16),
                    "u16" => i128::from(m as u16),
                    "s32" => i128::from(m as i32),
                    _ => i128::from(m as u32),
                };
                self.round(to.unwrap(), Value::from_int(integer).scaled(-fraction_bits))
            }
            (Some(from), None) => self.integer(from, m, name.to, fraction_bits),
            (Some(Format::F16), Some(to)) => self.convert(Format::F16, m >> half & 0xffff, to),
            (Some(from), Some(Format::F16)) => {
                d & !(0xffff << half) | self.convert(from, m, Format::F16) << half
            }
            (Some(from), Some(to)) if from != to => self.convert(from, m, to),
            (Some(format), _) => match text.split_once('#') {
                Some((_, "0.0")) => self.arithmetic(name.mnemonic, format, [d, n, 0], nzcv),
                Some((_, constant)) => {
                    let bits = constant.parse::<f64>().unwrap().to_bits();
                    self.round(format, Format::F64.decode(bits.into()))
                }
                None => self.arithmetic(name.mnemonic, format, [d, n, m], nzcv),
            },
        };
        result as u64
    }

    fn arithmetic(
        &mut self,
        mnemonic: &str,
        format: Format,
        [d, n, m]: [u128; 3],
        nzcv: u32,
    ) -> u128 {
        let sign = format.sign_bit();
        let [negative, zero, _, overflow] = [31, 30, 29, 28].map(|bit| nzcv >> bit & 1 != 0);
        let choose = |condition| if condition { n } else { m };
        let product = |this: &mut Self| this.step(format, [n, m], |o, [n, m]| o.mul(n, m));
        let chained = |this: &mut Self, addend, product_sign| {
            let product = product(this) ^ product_sign;
            this.step(format, [addend, product], |o, [a, b]| o.add(a, b))
        };
        match mnemonic {
            "vmov" => m,
            "vabs" => m & !sign,
            "vneg" => m ^ sign,
            "vseleq" => choose(zero),
            "vselvs" => choose(overflow),
            "vselge" => choose(negative == overflow),
            "vselgt" => choose(!zero && negative == overflow),
            "vadd" => self.step(format, [n, m], |o, [n, m]| o.add(n, m)),
            "vsub" => self.step(format, [n, m], |o, [n, m]| o.sub(n, m)),
            "vdiv" => self.step(format, [n, m], |o, [n, m]| o.div(n, m)),
            "vsqrt" => self.step(format, [m], |o, [m]| o.sqrt(m)),
            "vmul" => product(self),
            "vnmul" => product(self) ^ sign,
            "vmla" => chained(self, d, 0),
            "vmls" => chained(self, d, sign),
            "vnmla" => chained(self, d ^ sign, sign),
            "vnmls" => chained(self, d ^ sign, 0),
            "vfma" => self.fused(format, [d, n, m]),
            "vfms" => self.fused(format, [d, n ^ sign, m]),
            "vfnma" => self.fused(format, [d ^ sign, n ^ sign, m]),
            "vfnms" => self.fused(format, [d ^ sign, n, m]),
            "vmaxnm" => self.extreme(format, [n, m], Ordering::Greater),
            "vminnm" => self.extreme(format, [n, m], Ordering::Less),
            "vcmp" | "vcmpe" => {
                let [a, b] = [d, m].map(|bits| self.unpack(format, bits));
                let flags = match self.oracle.compare(&a, &b, mnemonic == "vcmpe") {
                    Some(Ordering::Less) => 0b1000,
                    Some(Ordering::Equal) => 0b0110,
                    Some(Ordering::Greater) => 0b0010,
                    None => 0b0011,
                };
                self.fpscr = self.fpscr << 4 >> 4 | flags << 28;
                d
            }
            _ => {
                assert!(mnemonic.starts_with("vrint"), "{mnemonic}");
                let result = self.step(format, [m], |o, [m]| o.round_to_integral(m));
                self.oracle.raised.inexact &= mnemonic == "vrintx";
                result
            }
        }
    }

    fn flushes(&self, format: Format) -> bool {
        self.fpscr & fpscr::FZ != 0 && format != Format::F16
    }

    fn is_alternative(&self, format: Format) -> bool {
        self.fpscr & fpscr::AHP != 0 && format == Format::F16
    }

    fn flushed(&self, value: &Value) -> Value {
        Value::Zero(value.is_negative() && !self.flushes_to_plus_zero)
    }

    fn unpack(&mut self, format: Format, bits: u128) -> Value {
        let (value, (negative, field, sig)) = (format.decode(bits), format.unpack(bits));
        if self.is_alternative(format) && field == format.top_field() {
            return Value::new(negative, sig | format.integer_bit(), 6);
        } else if self.flushes(format) && self.oracle.is_tiny(&value, format.target()) {
            self.fpscr |= INPUT_DENORMAL;
            return self.flushed(&value);
        }
        value
    }

    fn round(&mut self, format: Format, value: Value) -> u128 {
        let rounded = if value.is_nan() {
            return default_nan(format);
        } else if self.flushes(format) && self.oracle.is_tiny(&value, format.target()) {
            self.fpscr |= UNDERFLOW;
            self.flushed(&value)
        } else {
            self.oracle.round(&value, format.target())
        };
        self.exact = value;
        format.encode(&rounded).unwrap()
    }

    /// The first signalling NaN or else the first quiet one is the result.
    fn step<const N: usize>(
        &mut self,
        format: Format,
        operands: [u128; N],
        operation: impl FnOnce(&mut Oracle, [&Value; N]) -> Value,
    ) -> u128 {
        let values = operands.map(|bits| self.unpack(format, bits));
        let exact = operation(&mut self.oracle, values.each_ref());
        let signalling = values
            .iter()
            .position(|value| matches!(value, Value::SignalingNan));
        match signalling.or(values.iter().position(Value::is_nan)) {
            Some(index) if self.fpscr & fpscr::DN == 0 => operands[index] | quiet_bit(format),
            _ => self.round(format, exact),
        }
    }

    fn fused(&mut self, format: Format, operands: [u128; 3]) -> u128 {
        let result = self.step(format, operands, |o, [d, n, m]| o.mul_add(n, m, d));
        match operands.map(|bits| self.unpack(format, bits)) {
            [Value::QuietNan, Value::Zero(_), Value::Infinity(_)]
            | [Value::QuietNan, Value::Infinity(_), Value::Zero(_)] => default_nan(format),
            _ => result,
        }
    }

    fn extreme(&mut self, format: Format, [n, m]: [u128; 2], wanted: Ordering) -> u128 {
        let loser = format.encode(&Value::Infinity(wanted.is_gt())).unwrap();
        let operands = match [n, m].map(|bits| matches!(format.decode(bits), Value::QuietNan)) {
            [true, false] => [loser, m],
            [false, true] => [n, loser],
            _ => [n, m],
        };
        self.step(format, operands, |o, [n, m]| {
            match o
                .compare(n, m, false)
                .map(|order| order.then(m.is_negative().cmp(&n.is_negative())))
            {
                None => Value::QuietNan,
                Some(order) => if order == wanted { n } else { m }.clone(),
            }
        })
    }

    fn integer(&mut self, from: Format, bits: u128, to: &str, fraction_bits: i64) -> u128 {
        let (least, greatest): (i128, i128) = match to {
            "s16" => (i16::MIN.into(), i16::MAX.into()),
            "u16" => (0, u16::MAX.into()),
            "s32" => (i32::MIN.into(), i32::MAX.into()),
            _ => (0, u32::MAX.into()),
        };
        let value = self.unpack(from, bits).scaled(fraction_bits);
        let saturated = match value.is_negative() {
            _ if value.is_nan() => 0,
            true => least,
            false => greatest,
        };
        self.oracle
            .to_int(&value, least..=greatest)
            .unwrap_or(saturated) as u128
    }

    fn convert(&mut self, from: Format, bits: u128, to: Format) -> u128 {
        let (value, (negative, _, sig)) = (self.unpack(from, bits), from.unpack(bits));
        if self.is_alternative(to) {
            return u128::from(negative) << 15 | self.alternative_magnitude(&value);
        }
        self.oracle.raised.invalid |= matches!(value, Value::SignalingNan);
        if value.is_nan() && self.fpscr & fpscr::DN == 0 {
            let payload = sig << to.precision >> from.precision;
            return to.pack(negative, to.top_field(), payload | quiet_bit(to));
        }
        self.round(to, value)
    }

    fn alternative_magnitude(&mut self, value: &Value) -> u128 {
        let rounded = self.oracle.round(value, ALTERNATIVE_HALF).with_sign(false);
        if self.oracle.raised.overflow || !matches!(rounded, Value::Zero(_) | Value::Finite(_)) {
            self.oracle.raised = Raised {
                invalid: true,
                ..Raised::default()
            };
            return if value.is_nan() { 0 } else { 0x7fff };
        }
        match &rounded {
            Value::Finite(x) if x.exp() == 16 => {
                Format::F16.encode(&rounded.scaled(-1)).unwrap() + 0x400
            }
            _ => Format::F16.encode(&rounded).unwrap(),
        }
    }
}
