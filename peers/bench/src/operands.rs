//! The kinds of operands that are timed.

use std::ops::RangeInclusive;

use testkit::{Format, Rng};

use crate::batch::COUNT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Add,
    Mul,
    Div,
    Sqrt,
    Fma,
}

pub const OPERATIONS: [(Operation, &str); 5] = [
    (Operation::Add, "add"),
    (Operation::Mul, "mul"),
    (Operation::Div, "div"),
    (Operation::Sqrt, "sqrt"),
    (Operation::Fma, "fma"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    /// Random signs and significands, exponents within ±30.
    Random,
    /// An eighth with a zero, a quarter with an exact result, a quarter with exponents within ±120
    /// (±60 in single precision), and the rest random.
    Mixed,
    /// Thirty-two random cases over and over, so that every branch is learnt.
    Repeating,
    /// Positive, in [1, 2): the shortest route through code that branches on signs and exponents.
    OneBinade,
    /// The first operand is subnormal, and so are half of the addends.
    Subnormal,
}

impl Operands {
    pub const ALL: [(&str, Self); 5] = [
        ("random", Self::Random),
        ("mixed", Self::Mixed),
        ("repeating", Self::Repeating),
        ("one binade", Self::OneBinade),
        ("subnormal", Self::Subnormal),
    ];

    pub fn cases(self, format: Format, operation: Operation, seed: u64) -> Vec<[u128; 3]> {
        let mut source = Source {
            format,
            rng: Rng::new(seed),
        };
        let cases: Vec<_> = (0..COUNT).map(|_| source.case(self, operation)).collect();
        if self == Self::Repeating {
            repeating(&cases)
        } else {
            cases
        }
    }
}

/// The first few cases over and over.
pub fn repeating(cases: &[[u128; 3]]) -> Vec<[u128; 3]> {
    cases[..32].iter().copied().cycle().take(COUNT).collect()
}

/// Normal numbers with random signs and significands.
pub fn floats(format: Format, exponents: RangeInclusive<i32>, seed: u64) -> Vec<[u128; 3]> {
    let mut source = Source {
        format,
        rng: Rng::new(seed),
    };
    (0..COUNT)
        .map(|_| source.normals_in(exponents.clone()))
        .collect()
}

/// Two's-complement integers with random signs, and random lengths of up to `bits`.
pub fn integers(bits: u32, seed: u64) -> Vec<[u128; 3]> {
    let mut rng = Rng::new(seed);
    let mut integer = || {
        let length = rng.range(1..=bits as i32) as u32;
        let magnitude = rng.bits(length) | 1 << (length - 1);
        if rng.bool() {
            magnitude.wrapping_neg()
        } else {
            magnitude
        }
    };
    (0..COUNT).map(|_| [integer(); 3]).collect()
}

struct Source {
    format: Format,
    rng: Rng,
}

impl Source {
    fn case(&mut self, kind: Operands, operation: Operation) -> [u128; 3] {
        let mut case = match kind {
            Operands::Random | Operands::Repeating => self.normals(30),
            Operands::OneBinade => self.normals(0).map(|x| x & !self.format.sign_bit()),
            Operands::Subnormal => self.subnormals(operation),
            Operands::Mixed => match self.rng.below(8) {
                0 => self.with_zero(operation),
                1 | 2 => self.exact(operation),
                3 | 4 => self.normals(120.min(self.format.bias() / 2 - 3)),
                _ => self.normals(30),
            },
        };
        if operation == Operation::Sqrt {
            case[0] &= !self.format.sign_bit();
        }
        case
    }

    fn normal(&mut self, exp: i32) -> u128 {
        let sig = self.rng.bits(self.format.precision) | self.format.integer_bit();
        self.format
            .pack(self.rng.bool(), self.format.bias() + exp, sig)
    }

    fn normals(&mut self, spread: i32) -> [u128; 3] {
        // Products and quotients stay in range.
        let spread = spread.min(self.format.bias() / 2 - 1);
        self.normals_in(-spread..=spread)
    }

    fn normals_in(&mut self, exponents: RangeInclusive<i32>) -> [u128; 3] {
        [(); 3].map(|()| {
            let exp = self.rng.range(exponents.clone());
            self.normal(exp)
        })
    }

    fn with_zero(&mut self, operation: Operation) -> [u128; 3] {
        let places = match operation {
            Operation::Div | Operation::Sqrt => 1,
            Operation::Add | Operation::Mul => 2,
            Operation::Fma => 3,
        };
        let mut case = self.normals(30);
        case[self.rng.below(places) as usize] = 0;
        case
    }

    fn exact(&mut self, operation: Operation) -> [u128; 3] {
        let [a, b, c] = [(); 3].map(|()| 1 + u128::from(self.rng.below(1000)));
        let first = match operation {
            Operation::Div => a * b,
            Operation::Sqrt => a * a,
            _ => a,
        };
        [first, b, c].map(|n| {
            let exp = n.ilog2();
            self.format.pack(
                self.rng.bool(),
                self.format.bias() + exp as i32,
                n << (self.format.precision - 1 - exp),
            )
        })
    }

    fn subnormal(&mut self) -> u128 {
        let length = self.rng.range(1..=self.format.precision as i32 - 1) as u32;
        self.format.pack(
            self.rng.bool(),
            0,
            self.rng.bits(length) | 1 << (length - 1),
        )
    }

    fn subnormals(&mut self, operation: Operation) -> [u128; 3] {
        let near_least = self.rng.range(1..=8) - self.format.bias();
        let addend = if self.rng.bool() {
            self.subnormal()
        } else {
            self.normal(near_least)
        };
        let factor = self.normals(30)[0];
        [
            self.subnormal(),
            if operation == Operation::Add {
                addend
            } else {
                factor
            },
            addend,
        ]
    }
}
