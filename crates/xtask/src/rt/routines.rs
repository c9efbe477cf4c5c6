//! Every routine that an archive must have, from ARM's run-time ABI and GCC's internals manual.

use std::cmp::Ordering;

use testkit::Format;

use super::targets::Target;

/// The type of an operand or a result.
#[derive(Clone, Copy)]
pub struct Type {
    /// C's name for it.
    pub c: &'static str,
    /// Berkeley's, GCC's and ARM's, where they have one.
    pub names: [&'static str; 3],
    /// The format of a floating type.
    pub format: Option<Format>,
}

#[rustfmt::skip]
#[allow(missing_docs)]
impl Type {
    /// Its whole register, so that a check sees the other bits.
    pub const HALF: Self = Self { c: "unsigned", names: ["f16", "hf", "h"], format: Some(Format::F16) };
    pub const SINGLE: Self = Self { c: "float", names: ["f32", "sf", "f"], format: Some(Format::F32) };
    pub const DOUBLE: Self = Self { c: "double", names: ["f64", "df", "d"], format: Some(Format::F64) };
    pub const QUAD: Self = Self { c: "long double", names: ["f128", "tf", ""], format: Some(Format::F128) };
    pub const INT: Self = Self { c: "int", names: ["i32", "si", "i"], format: None };
    const INTEGERS: [Self; 4] = [
        Self::INT,
        Self { c: "unsigned", names: ["ui32", "si", "ui"], format: None },
        Self { c: "long long", names: ["i64", "di", "l"], format: None },
        Self { c: "unsigned long long", names: ["ui64", "di", "ul"], format: None },
    ];
}

impl Type {
    /// The size of the registers that hold it.
    pub fn register_bits(self) -> u32 {
        match self.names[1] {
            "tf" => 128,
            "df" | "di" => 64,
            _ => 32,
        }
    }

    /// As many of the low `bits` as its registers hold.
    pub fn cut(self, bits: u128) -> u128 {
        bits & u128::MAX >> (128 - self.register_bits())
    }

    /// The encoding `bits` less its sign, and that of infinity. `None` for an integer.
    pub fn magnitude(self, bits: u128) -> Option<(u128, u128)> {
        let format = self.format?;
        Some((
            bits & (format.sign_bit() - 1),
            format.sign_bit() - format.integer_bit(),
        ))
    }

    /// Whether `bits` encodes a NaN.
    pub fn is_nan(self, bits: u128) -> bool {
        self.magnitude(bits)
            .is_some_and(|(magnitude, infinity)| magnitude > infinity)
    }
}

/// What a routine computes.
#[derive(Clone)]
pub enum Job {
    /// What this function of Berkeley SoftFloat does.
    Berkeley(String),
    /// The same, with a half for its result, which is sign-extended.
    Short(String),
    /// The first operand less the second, or the reverse.
    Subtract {
        /// Whether it is the reverse.
        reversed: bool,
    },
    /// The operand with its other sign.
    Negate,
    /// An integer, which must pass this test for the operands' order.
    Compare(fn(Option<Ordering>, i32) -> bool),
    /// The order, in ARM's flags.
    Flags {
        /// Whether it is that of the second operand and the first.
        reversed: bool,
    },
    /// What this routine of libgcc does with ARM's alternative half precision.
    Alternative(String),
    /// An integer power.
    Power,
    /// A complex product.
    ComplexProduct,
    /// A complex quotient.
    ComplexQuotient,
}

/// A routine's name, signature and job.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Routine {
    pub name: String,
    /// The first name in the table for the same job, which may be its own.
    pub first_name: String,
    pub operands: Vec<Type>,
    pub result: Type,
    pub job: Job,
}

impl Routine {
    /// Whether its result has two parts.
    pub fn is_complex(&self) -> bool {
        matches!(self.job, Job::ComplexProduct | Job::ComplexQuotient)
    }

    /// Whether it is an ordinary C function, whose operands a hard-float build passes in the FPU.
    pub fn is_ordinary(&self) -> bool {
        self.is_complex() || matches!(self.job, Job::Power) || self.name.starts_with("sqrt")
    }
}

/// The routines of `target`'s archive.
pub fn of(target: &Target) -> Vec<Routine> {
    let formats = &[Type::SINGLE, Type::DOUBLE, Type::QUAD][..if target.is_arm() { 2 } else { 3 }];
    let mut table = Table(Vec::new());
    for &format in formats {
        table.arithmetic(format);
        table.comparisons(format);
        table.conversions(format, formats);
        table.ordinary(format);
        table.halves(format, target.is_arm());
    }
    let Table(mut all) = table;
    let is_arms = |routine: &Routine| {
        ["__aeabi", "__gnu"]
            .iter()
            .any(|family| routine.name.starts_with(family))
    };
    all.retain(|routine| match target.is_old_abi() {
        true => !is_arms(routine) && !routine.is_ordinary(),
        false => target.is_arm() || !is_arms(routine),
    });
    all
}

struct Table(Vec<Routine>);

impl Table {
    /// Adds a routine under each of `names`, which spaces separate.
    fn add(&mut self, names: String, operands: &[Type], result: Type, job: Job) {
        self.0.extend(names.split(' ').map(|name| Routine {
            name: name.into(),
            first_name: names.split(' ').take(1).collect(),
            operands: operands.into(),
            result,
            job: job.clone(),
        }));
    }

    fn arithmetic(&mut self, f: Type) {
        let [berkeley, gcc, arm] = f.names;
        for op in ["add", "sub", "mul", "div"] {
            let job = match op {
                "sub" => Job::Subtract { reversed: false },
                _ => Job::Berkeley(format!("{berkeley}_{op}")),
            };
            self.add(format!("__{op}{gcc}3 __aeabi_{arm}{op}"), &[f, f], f, job);
        }
        self.add(
            format!("__aeabi_{arm}rsub"),
            &[f, f],
            f,
            Job::Subtract { reversed: true },
        );
        self.add(
            format!("__neg{gcc}2 __aeabi_{arm}neg"),
            &[f],
            f,
            Job::Negate,
        );
    }

    fn comparisons(&mut self, f: Type) {
        use Ordering::{Equal, Greater, Less};

        let [_, gcc, arm] = f.names;
        let mut add = |names, job| self.add(names, &[f, f], Type::INT, job);
        let names = format!("__lt{gcc}2 __le{gcc}2 __cmp{gcc}2");
        add(
            names,
            Job::Compare(|order, n| n == order.unwrap_or(Greater) as i32),
        );
        let names = format!("__gt{gcc}2 __ge{gcc}2");
        add(
            names,
            Job::Compare(|order, n| n == order.unwrap_or(Less) as i32),
        );
        let names = format!("__eq{gcc}2 __ne{gcc}2");
        add(
            names,
            Job::Compare(|order, n| n == i32::from(order != Some(Equal))),
        );
        let names = format!("__unord{gcc}2 __aeabi_{arm}cmpun");
        add(
            names,
            Job::Compare(|order, n| n == i32::from(order.is_none())),
        );
        macro_rules! predicates {
            ($($name:literal $holds:ident),*) => {$(
                let job = Job::Compare(|order, n| n == i32::from(order.is_some_and(Ordering::$holds)));
                add(format!("__aeabi_{arm}cmp{}", $name), job);
            )*};
        }
        predicates!("eq" is_eq, "lt" is_lt, "le" is_le, "gt" is_gt, "ge" is_ge);
        add(
            format!("__aeabi_c{arm}cmpeq __aeabi_c{arm}cmple"),
            Job::Flags { reversed: false },
        );
        add(
            format!("__aeabi_c{arm}rcmple"),
            Job::Flags { reversed: true },
        );
    }

    fn conversions(&mut self, f: Type, formats: &[Type]) {
        let [berkeley, gcc, arm] = f.names;
        for integer in Type::INTEGERS {
            let [name, mode, letters] = integer.names;
            let (uns, un) = if name.starts_with('u') {
                ("uns", "un")
            } else {
                ("", "")
            };
            let job = Job::Berkeley(format!("{berkeley}_to_{name}_r_minMag"));
            self.add(
                format!("__fix{uns}{gcc}{mode} __aeabi_{arm}2{letters}z"),
                &[f],
                integer,
                job,
            );
            let job = Job::Berkeley(format!("{name}_to_{berkeley}"));
            self.add(
                format!("__float{un}{mode}{gcc} __aeabi_{letters}2{arm}"),
                &[integer],
                f,
                job,
            );
        }
        for &other in formats.iter().filter(|other| other.c != f.c) {
            self.conversion(f, other, &format!(" __aeabi_{arm}2{}", other.names[2]));
        }
    }

    fn conversion(&mut self, from: Type, to: Type, more_names: &str) {
        let width = |of: Type| of.format.map(Format::width);
        let verb = if width(from) < width(to) {
            "extend"
        } else {
            "trunc"
        };
        let names = format!("__{verb}{}{}2{more_names}", from.names[1], to.names[1]);
        let job = Job::Berkeley(format!("{}_to_{}", from.names[0], to.names[0]));
        self.add(names, &[from], to, job);
    }

    fn halves(&mut self, f: Type, is_arm: bool) {
        let (half, [berkeley, _, arm]) = (Type::HALF, f.names);
        if !is_arm {
            self.conversion(f, half, "");
            return self.conversion(half, f, "");
        }
        let function = format!("{berkeley}_to_f16");
        self.add(
            format!("__gnu_{arm}2h_ieee"),
            &[f],
            half,
            Job::Berkeley(function.clone()),
        );
        self.add(format!("__aeabi_{arm}2h"), &[f], half, Job::Short(function));
        let name = format!("__gnu_{arm}2h_alternative");
        self.add(
            format!("{name} __aeabi_{arm}2h_alt"),
            &[f],
            half,
            Job::Alternative(name),
        );
        if arm == "f" {
            let job = Job::Berkeley("f16_to_f32".into());
            self.add("__gnu_h2f_ieee __aeabi_h2f".into(), &[half], f, job);
            let name = "__gnu_h2f_alternative";
            self.add(
                format!("{name} __aeabi_h2f_alt"),
                &[half],
                f,
                Job::Alternative(name.into()),
            );
        }
    }

    fn ordinary(&mut self, f: Type) {
        let [berkeley, gcc, _] = f.names;
        let complex = gcc.replace('f', "c");
        self.add(format!("__powi{gcc}2"), &[f, Type::INT], f, Job::Power);
        self.add(format!("__mul{complex}3"), &[f; 4], f, Job::ComplexProduct);
        self.add(format!("__div{complex}3"), &[f; 4], f, Job::ComplexQuotient);
        if let Some((_, name)) = [("sf", "sqrtf"), ("df", "sqrt")]
            .iter()
            .find(|row| row.0 == gcc)
        {
            self.add(
                name.to_string(),
                &[f],
                f,
                Job::Berkeley(format!("{berkeley}_sqrt")),
            );
        }
    }
}
