//! The operations by name.

use anyfpu::math::{Binary, Unary};
use anyhow::{bail, ensure};

use super::Width;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    Fma,
    Rem,
    Fmod,
    Rint,
    Neg,
    Abs,
    Min,
    Max,
    Compare,
    Logb,
    Scalb,
    NextUp,
    NextDown,
    ToFloat(Width),
    ToInteger(Integer),
    Unary(Unary),
    Binary(Binary),
    SinCos,
    Powi,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Integer {
    I32,
    U32,
    I64,
    U64,
}

const NAMES: &[(&str, Operation)] = &[
    ("add", Operation::Add),
    ("sub", Operation::Sub),
    ("mul", Operation::Mul),
    ("div", Operation::Div),
    ("sqrt", Operation::Sqrt),
    ("fma", Operation::Fma),
    ("rem", Operation::Rem),
    ("fmod", Operation::Fmod),
    ("rint", Operation::Rint),
    ("neg", Operation::Neg),
    ("abs", Operation::Abs),
    ("min", Operation::Min),
    ("max", Operation::Max),
    ("compare", Operation::Compare),
    ("logb", Operation::Logb),
    ("scalb", Operation::Scalb),
    ("nextup", Operation::NextUp),
    ("nextdown", Operation::NextDown),
    ("to-f16", Operation::ToFloat(Width::F16)),
    ("to-bf16", Operation::ToFloat(Width::Bf16)),
    ("to-f32", Operation::ToFloat(Width::F32)),
    ("to-f64", Operation::ToFloat(Width::F64)),
    ("to-f80", Operation::ToFloat(Width::F80)),
    ("to-f128", Operation::ToFloat(Width::F128)),
    ("to-i32", Operation::ToInteger(Integer::I32)),
    ("to-u32", Operation::ToInteger(Integer::U32)),
    ("to-i64", Operation::ToInteger(Integer::I64)),
    ("to-u64", Operation::ToInteger(Integer::U64)),
    ("sincos", Operation::SinCos),
    ("powi", Operation::Powi),
];

impl Operation {
    fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let unary = Unary::ALL
            .iter()
            .map(|&function| (function.name(), Self::Unary(function)));
        let binary = Binary::ALL
            .iter()
            .map(|&function| (function.name(), Self::Binary(function)));
        NAMES.iter().copied().chain(unary).chain(binary)
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "+" => Self::Add,
            "-" => Self::Sub,
            // The shell would expand a bare asterisk.
            "*" | "x" | "×" => Self::Mul,
            "/" | "÷" => Self::Div,
            "^" | "**" => Self::Binary(Binary::Pow),
            "ln" => Self::Unary(Unary::Log),
            "cmp" => Self::Compare,
            _ => {
                Self::all()
                    .find(|(known, _)| known.eq_ignore_ascii_case(name))?
                    .1
            }
        })
    }

    pub fn name(self) -> &'static str {
        Self::all()
            .find(|&(_, operation)| operation == self)
            .map_or("", |(name, _)| name)
    }

    const fn operands(self) -> usize {
        match self {
            Self::Fma => 3,
            Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Rem | Self::Fmod => 2,
            Self::Min | Self::Max | Self::Compare | Self::Binary(_) => 2,
            Self::Scalb | Self::Powi => 2,
            _ => 1,
        }
    }

    /// Whether its last operand is an integer.
    pub const fn takes_integer(self) -> bool {
        matches!(self, Self::Scalb | Self::Powi)
    }

    /// Whether it is an elementary function.
    pub const fn is_function(self) -> bool {
        matches!(
            self,
            Self::Unary(_) | Self::Binary(_) | Self::SinCos | Self::Powi
        )
    }

    /// The names, for `--help`.
    pub fn list() -> String {
        let mut text = String::from("Operations:");
        for operands in ["A", "A B", "A N", "A B C"] {
            let shape = (operands.split(' ').count(), operands.ends_with('N'));
            let names: Vec<_> = Self::all()
                .filter(|(_, operation)| (operation.operands(), operation.takes_integer()) == shape)
                .map(|(name, _)| name)
                .collect();
            let lines: Vec<_> = names.chunks(10).map(|line| line.join(" ")).collect();
            text += &format!("\n  {operands:7}{}", lines.join("\n         "));
        }
        text
    }

    /// Splits `words` into an operation, which is first or between two operands, and those.
    pub fn parse<'a>(words: &[&'a str]) -> anyhow::Result<(Option<Self>, Vec<&'a str>)> {
        let named = |index| words.get(index).and_then(|word: &&str| Self::named(word));
        let (operation, operands) = match (words, named(0), named(1)) {
            ([_, operands @ ..], Some(operation), _) => (operation, operands.to_vec()),
            (&[a, _, b], _, Some(operation)) => (operation, vec![a, b]),
            (&[value], ..) => return Ok((None, vec![value])),
            ([first, ..], _, None)
                if first.starts_with(char::is_alphabetic)
                    && first.parse::<anyfpu::F128>().is_err() =>
            {
                bail!(
                    "unknown operation '{}'; --help lists them",
                    first.escape_debug()
                )
            }
            _ => bail!(
                "expected one operation, such as: add 1 2, or: 1 + 2 (write x or '*' to multiply)"
            ),
        };
        let wanted = operation.operands();
        let plural = if wanted == 1 { "" } else { "s" };
        ensure!(
            operands.len() == wanted,
            "{} takes {wanted} operand{plural}, not {}",
            operation.name(),
            operands.len()
        );
        Ok((Some(operation), operands))
    }
}
