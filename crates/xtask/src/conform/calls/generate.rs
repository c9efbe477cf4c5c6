//! Random C types and prototypes.

use std::fmt::Write;

use testkit::Rng;

/// Which of C's types a program may use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    /// Scalars, and structures of two words or more: what the FPA compiler shares with GCC.
    Plain,
    /// With complex numbers, enumerations, unions, bit-fields and attributes.
    Gnu,
    /// With vectors of 8 bytes.
    Vectors,
    /// With vectors of 16 bytes.
    Quads,
    /// With half precision.
    Halves,
}

/// Each scalar's dialect and name. Those of one family can make a homogeneous aggregate.
#[rustfmt::skip]
const SCALARS: &[(Dialect, &str, Option<u8>)] = &[
    (Dialect::Plain, "float", Some(0)),
    (Dialect::Plain, "double", Some(1)),
    (Dialect::Plain, "long double", Some(1)),
    (Dialect::Plain, "int", None),
    (Dialect::Plain, "long long", None),
    (Dialect::Plain, "const char *", None),
    (Dialect::Plain, "signed char", None),
    (Dialect::Plain, "unsigned short", None),
    (Dialect::Gnu, "float _Complex", Some(0)),
    (Dialect::Gnu, "double _Complex", Some(1)),
    (Dialect::Gnu, "enum { small_a, small_b = 200 }", None),
    (Dialect::Gnu, "enum __attribute__((packed)) { packed_a = -1, packed_b = 1 << 8 }", None),
    (Dialect::Gnu, "enum { wide_a = 1ull << 40 }", None),
    (Dialect::Gnu, "int __attribute__((mode(HI)))", None),
    (Dialect::Vectors, "float __attribute__((vector_size(8)))", Some(2)),
    (Dialect::Vectors, "short __attribute__((vector_size(8)))", Some(2)),
    (Dialect::Quads, "int __attribute__((vector_size(16)))", Some(3)),
    (Dialect::Halves, "__fp16", Some(4)),
];

/// The most scalars in a type, which keeps it within the harness's buffers.
const MAX_WEIGHT: u64 = 12;

#[derive(Clone, Copy)]
struct Traits {
    family: Option<u8>,
    weight: u64,
    /// clang takes no bare `__fp16`, and the FPA compiler wrongly gives `long long` an even register.
    is_passed: bool,
    /// GCC 12 returns three `__fp16`s in one register, and in the old ABI clang returns a structure
    /// of one enumeration in memory. Records with either are never results.
    is_returned: bool,
}

/// One function: `t3 f7(t1, t20)`.
pub struct Function {
    pub result: Option<usize>,
    pub parameters: Vec<usize>,
    pub is_variadic: bool,
}

/// Types `t0`, `t1` and so on, with walkers `w0`, `w1` and so on, and functions of them.
pub struct Program {
    rng: Rng,
    dialect: Dialect,
    /// Whether records may have unnamed bit-fields and members of no size.
    has_gaps: bool,
    types: Vec<Traits>,
    scalars: usize,
    /// The definition of each type.
    pub definitions: Vec<String>,
    /// The walkers' definitions. `HIGH_WORD_FIRST` must be 1 for the FPA's doubles, and else 0.
    pub walkers: String,
    pub functions: Vec<Function>,
}

impl Program {
    pub fn new(seed: u64, dialect: Dialect, has_gaps: bool, count: usize) -> Self {
        let (types, definitions, walkers, functions) = Default::default();
        let mut this = Self {
            rng: Rng::new(seed),
            dialect,
            has_gaps,
            types,
            scalars: 0,
            definitions,
            walkers,
            functions,
        };
        for &(_, name, family) in SCALARS.iter().filter(|scalar| scalar.0 <= dialect) {
            let walk = match name {
                // The 68881's extended has two bytes of padding.
                "double" | "long double" => {
                    "if (sizeof *p > 8) bytes(p, 2), bytes((char *)p + 4, 8); \
                     else bytes((int *)p + HIGH_WORD_FIRST, 4), bytes((int *)p + !HIGH_WORD_FIRST, 4);"
                }
                "double _Complex" => "members(p, 8, 2, w1);",
                _ => "bytes(p, sizeof *p);",
            };
            let is_passed = name != "__fp16" && (name, dialect) != ("long long", Dialect::Plain);
            let traits = Traits {
                family,
                weight: 1,
                is_passed,
                is_returned: name != "__fp16" && !name.starts_with("enum"),
            };
            this.define(&format!("typedef {name}"), "", walk, traits);
        }
        this.scalars = this.types.len();
        (0..count / 2).for_each(|_| this.record());
        this.functions = (0..count).map(|_| this.function()).collect();
        this
    }

    fn define(&mut self, before: &str, after: &str, walk: &str, traits: Traits) {
        let n = self.types.len();
        self.definitions.push(format!("{before} t{n};\n{after}"));
        writeln!(
            self.walkers,
            "static void w{n}(void *value) {{ t{n} *p = value; (void)p; {walk} }}"
        )
        .unwrap();
        self.types.push(traits);
    }

    fn choose(&mut self, allows: impl Fn(usize, &Traits) -> bool) -> Option<usize> {
        let end = if self.rng.one_in(2) {
            self.scalars
        } else {
            self.types.len()
        };
        let allowed = Vec::from_iter((0..end).filter(|&index| allows(index, &self.types[index])));
        (!allowed.is_empty()).then(|| self.rng.pick(&allowed))
    }

    fn sometimes(&mut self, dialect: Dialect, odds: u64) -> bool {
        self.dialect >= dialect && self.rng.one_in(odds)
    }

    fn record(&mut self) {
        let is_plain = self.dialect == Dialect::Plain;
        let family = self
            .choose(|_, it| it.family.is_some())
            .and_then(|index| self.types[index].family);
        let family = family.filter(|_| !self.rng.one_in(3));
        let (mut body, mut walk, mut weight) = (String::new(), String::new(), 0);
        let mut is_returned = true;
        let count = if self.has_gaps && self.sometimes(Dialect::Gnu, 20) {
            0
        } else {
            self.rng.range(1..=4)
        };
        for m in 0..count + i32::from(is_plain) {
            if self.has_gaps && self.sometimes(Dialect::Gnu, 12) {
                body += self.rng.pick(&[
                    "int : 0; ",
                    "char : 0; ",
                    "long long : 0; ",
                    "int : 5; ",
                    "struct {}; ",
                ]);
            }
            if family.is_none() && self.sometimes(Dialect::Gnu, 2) {
                let (name, most) = self.rng.pick(&[
                    ("unsigned char", 8),
                    ("short", 16),
                    ("unsigned", 32),
                    ("long long", 64),
                ]);
                let width = if self.rng.one_in(4) {
                    most >> self.rng.range(0..=1)
                } else {
                    self.rng.range(1..=most)
                };
                write!(body, "{name} m{m} : {width}; ").unwrap();
                write!(walk, "p->m{m} ^= bits(p->m{m}); ").unwrap();
                weight += 1;
                continue;
            }
            let length = if self.rng.one_in(4) {
                self.rng.below(3) + 1
            } else {
                1
            };
            let length = if m > 0 && self.has_gaps && self.sometimes(Dialect::Gnu, 30) {
                0
            } else {
                length
            };
            let fits = |index, it: &Traits| {
                let is_narrow = matches!(index, 6 | 7);
                weight + length * it.weight <= MAX_WEIGHT
                    && (family.is_none() || it.family == family)
                    && !(is_plain && is_narrow && m < 2)
            };
            let ty = self.choose(fits).unwrap_or(0);
            let suffix = if length != 1 || self.rng.one_in(10) {
                format!("[{length}]")
            } else {
                String::new()
            };
            let attribute = match self.sometimes(Dialect::Gnu, 16) {
                true => self.rng.pick(&[
                    "packed",
                    "aligned(8)",
                    "aligned(2 * sizeof(short))",
                    "packed, aligned(2)",
                ]),
                false => "",
            };
            write!(body, "t{ty} m{m}{suffix} __attribute__(({attribute})); ").unwrap();
            write!(
                walk,
                "members((char *)&p->m{m}, sizeof(t{ty}), {length}, w{ty}); "
            )
            .unwrap();
            weight += length * self.types[ty].weight;
            is_returned &= self.types[ty].is_returned;
        }
        let keyword = if self.sometimes(Dialect::Gnu, 6) {
            "union"
        } else {
            "struct"
        };
        let attribute = match self.sometimes(Dialect::Gnu, 6) {
            true => self.rng.pick(&[
                "packed",
                "packed",
                "aligned(8)",
                "aligned(16)",
                "packed, aligned(4)",
            ]),
            false => "",
        };
        let mut definition = match self.rng.bool() && !is_plain {
            true => format!("typedef {keyword} __attribute__(({attribute})) {{ {body}}}"),
            false => format!("typedef {keyword} {{ {body}}} __attribute__(({attribute}))"),
        };
        let mut after = "";
        if self.sometimes(Dialect::Gnu, 12) {
            definition.insert_str(
                0,
                &format!("#pragma pack(push, {})\n", self.rng.pick(&[1, 2, 4])),
            );
            after = "#pragma pack(pop)\n";
        }
        let definition = definition.replace(" __attribute__(())", "");
        self.define(
            &definition,
            after,
            &walk,
            Traits {
                family,
                weight: weight.max(1),
                is_passed: true,
                is_returned,
            },
        );
    }

    fn function(&mut self) -> Function {
        let floats = self.rng.below(4);
        let value = |this: &mut Self, is_result: bool| {
            let wants_float = this.rng.below(4) < floats;
            this.choose(|_, it| {
                it.is_passed
                    && (it.is_returned || !is_result)
                    && (it.family.is_some() || !wants_float)
            })
            .unwrap_or(0)
        };
        let count = self.rng.range(0..=10);
        Function {
            result: (!self.rng.one_in(8)).then(|| value(self, true)),
            parameters: (0..count).map(|_| value(self, false)).collect(),
            is_variadic: count > 0 && self.sometimes(Dialect::Gnu, 16),
        }
    }
}

impl Function {
    /// Its declaration under this name.
    pub fn declare(&self, name: &str) -> String {
        let mut list = Vec::from_iter(
            self.parameters
                .iter()
                .enumerate()
                .map(|(index, ty)| format!("t{ty} a{index}")),
        );
        list.extend(self.is_variadic.then(|| "...".into()));
        let result = self.result.map_or("void".into(), |ty| format!("t{ty}"));
        format!(
            "{result} {name}({})",
            if list.is_empty() {
                "void".into()
            } else {
                list.join(", ")
            }
        )
    }

    /// A definition that takes its arguments and makes a result.
    pub fn define(&self, name: &str) -> String {
        let takes = self.each_parameter(|index, ty| format!("take(&a{index}, w{ty}); "));
        let result = self
            .result
            .map(|ty| format!("t{ty} r; make(&r, w{ty}); return r; "))
            .unwrap_or_default();
        format!("{} {{ {takes}{result}}}\n", self.declare(name))
    }

    /// A body that makes arguments, calls `f` and takes its result.
    pub fn call(&self, number: usize) -> String {
        let makes =
            self.each_parameter(|index, ty| format!("t{ty} a{index}; make(&a{index}, w{ty}); "));
        let call = format!(
            "f({})",
            self.each_parameter(|index, _| format!("a{index}, "))
                .trim_end_matches(", ")
        );
        match self.result {
            Some(ty) => {
                format!("{{ {makes}t{ty} r = {call}; take(&r, w{ty}); settle({number}); }}\n")
            }
            None => format!("{{ {makes}{call}; settle({number}); }}\n"),
        }
    }

    fn each_parameter(&self, text: impl Fn(usize, usize) -> String) -> String {
        self.parameters
            .iter()
            .enumerate()
            .map(|(index, &ty)| text(index, ty))
            .collect()
    }
}
