//! Compares the types that two files have for one symbol, as far as floating point goes.

use std::collections::{HashMap, HashSet};

use super::report::{Finding, Topic, Verdict};
use super::scope::Scope;
use crate::build::Family;
use crate::dwarf::{Dwarf, Id, Node, Shape, Source};
use crate::file::Symbol;
use crate::unit::{Role, Unit, readable, source_name};

const MAX_DEPTH: usize = 64;

/// One source's types.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub unit: &'a Unit<'a>,
    pub source: &'a Source,
}

impl<'a> View<'a> {
    fn dwarf(self) -> &'a Dwarf {
        self.unit.dwarf()
    }

    fn node(self, id: Id) -> &'a Node {
        self.dwarf().node(self.dwarf().resolve(id))
    }

    pub fn name(self) -> String {
        if self.unit.role == Role::Object {
            self.unit.to_string()
        } else {
            format!("{} ({})", self.unit, self.source.name)
        }
    }

    fn has_floats(self, id: Id, seen: &mut HashSet<Id>) -> bool {
        let node = self.node(id);
        seen.insert(self.dwarf().resolve(id))
            && seen.len() < 1000
            && match node.shape {
                Shape::Float | Shape::Complex => true,
                Shape::Array(_) | Shape::Vector(_) => self.has_floats(node.inner, seen),
                Shape::Structure | Shape::Union => node
                    .children
                    .iter()
                    .any(|&member| self.has_floats(member, seen)),
                _ => false,
            }
    }

    /// A type in words that are equal if its representation is.
    fn representation(self, node: &Node) -> String {
        let format = || {
            self.unit
                .long_double(Some(self.source))
                .filter(|_| node.name == "long double")
        };
        match (node.shape, node.size.unwrap_or(0)) {
            (Shape::Float, 9..) if let Some(format) = format() => format.to_string(),
            (Shape::Float, 16)
                if self.unit.build.family == Family::X86 && !node.name.contains("128") =>
            {
                "80-bit extended in 16 bytes".into()
            }
            (Shape::Float, 16) => "128-bit IEEE quadruple".into(),
            (Shape::Float, size) => format!("a float of {size} bytes"),
            (Shape::Complex, size) => format!("a complex number of {size} bytes"),
            (Shape::Integer, size) => format!("an integer of {size} bytes"),
            (Shape::Structure | Shape::Union, size) => format!("a structure of {size} bytes"),
            _ => "an array".into(),
        }
    }
}

/// A part of a type, and what each side makes of it.
struct Difference {
    part: String,
    sides: [String; 2],
}

struct Comparison<'a, 'b> {
    views: [View<'a>; 2],
    /// The pairs of records that have been compared, through any symbol.
    seen: &'b mut HashSet<[*const Node; 2]>,
}

impl Comparison<'_, '_> {
    /// `is_member` is false behind a pointer, where a cast may explain a different type.
    fn compare(
        &mut self,
        ids: [Id; 2],
        part: &str,
        is_member: bool,
        depth: usize,
    ) -> Option<Difference> {
        let [one, other] = [0, 1].map(|side| self.views[side].node(ids[side]));
        let is_float = |node: &Node| matches!(node.shape, Shape::Float | Shape::Complex);
        let is_stored = |node: &Node| {
            !matches!(
                node.shape,
                Shape::Opaque | Shape::Pointer | Shape::Function | Shape::Union
            )
        };
        let inner = [one.inner, other.inner];
        match (one.shape, other.shape) {
            _ if depth > MAX_DEPTH => None,
            _ if is_float(one) && is_float(other)
                || is_member
                    && (is_float(one) || is_float(other))
                    && is_stored(one)
                    && is_stored(other) =>
            {
                let sides = [
                    self.views[0].representation(one),
                    self.views[1].representation(other),
                ];
                let is_wrapped = one.size == other.size
                    && (one.shape == Shape::Structure || other.shape == Shape::Structure);
                (sides[0] != sides[1] && !is_wrapped).then(|| Difference {
                    part: part.into(),
                    sides,
                })
            }
            (Shape::Pointer, Shape::Pointer) => {
                self.compare(inner, &format!("what {part} points to"), false, depth + 1)
            }
            (Shape::Array(_), Shape::Array(_)) => self.compare(inner, part, is_member, depth + 1),
            _ if !self.seen.insert([one, other]) => None,
            (Shape::Function, Shape::Function) => {
                let parameters = one.children.iter().zip(&other.children).zip(1..);
                let parameters = parameters.map(|((&one, &other), number)| {
                    ([one, other], format!("argument {number} of {part}"))
                });
                let mut parts = parameters.chain([(inner, format!("the result of {part}"))]);
                // An integer on one side may be a float's bits on purpose, and then the registers decide.
                parts.find_map(|(ids, part)| self.compare(ids, &part, false, depth + 1))
            }
            (Shape::Structure, Shape::Structure) | (Shape::Union, Shape::Union)
                if one.name == other.name =>
            {
                self.members(one, other, part, depth)
            }
            _ => None,
        }
    }

    fn members(
        &mut self,
        one: &Node,
        other: &Node,
        part: &str,
        depth: usize,
    ) -> Option<Difference> {
        let [first, second] = self.views.map(View::dwarf);
        let mut others: HashMap<&str, Vec<Id>> = HashMap::new();
        other
            .children
            .iter()
            .rev()
            .for_each(|&id| others.entry(&second.node(id).name).or_default().push(id));
        let owner = if one.name.is_empty() {
            part.into()
        } else {
            format!("struct {}", one.name)
        };
        one.children.iter().find_map(|&id| {
            let member = first.node(id);
            let ids = [id, others.get_mut(&*member.name)?.pop()?];
            let (Shape::Member(at, _), Shape::Member(other_at, _)) =
                (member.shape, second.node(ids[1]).shape)
            else {
                return None;
            };
            let part = if member.name.is_empty() {
                owner.clone()
            } else {
                format!("the field {} of {owner}", member.name)
            };
            let has_moved = at != other_at
                && (0..2).any(|side| self.views[side].has_floats(ids[side], &mut HashSet::new()));
            let moved = has_moved.then(|| Difference {
                part: part.clone(),
                sides: [at, other_at].map(|at| format!("at offset {at}")),
            });
            self.compare(ids, &part, true, depth + 1).or(moved)
        })
    }
}

/// A source's view of a symbol, and the symbol's entry.
pub type Declaration<'a> = (View<'a>, Id);

/// Pairs each declaration of a function or a variable with its definition, as the two sources see it.
/// Rival definitions in files that the user named are paired too.
pub fn pairs<'a>(scope: &Scope<'a>) -> Vec<(String, [Declaration<'a>; 2])> {
    let mut pairs = Vec::new();
    for &unit in &scope.units {
        let symbols: HashMap<_, _> = match unit.dwarf().sources.is_empty() {
            true => continue,
            false => unit
                .symbols
                .iter()
                .map(|symbol| (source_name(symbol.name), symbol))
                .collect(),
        };
        for source in &unit.dwarf().sources {
            let mut names = Vec::from_iter(source.symbols.iter().map(|(name, &id)| (name, id)));
            // Compilers often leave out declarations, and then the definition's type is all there is.
            let is_undeclared = |(name, symbol): &(&String, &&Symbol)| {
                !symbol.is_defined && !source.symbols.contains_key(*name)
            };
            names.extend(
                symbols
                    .iter()
                    .filter(|_| unit.dwarf().sources.len() == 1)
                    .filter(is_undeclared)
                    .map(|(name, _)| (name, 0)),
            );
            names.sort_unstable();
            for (name, id) in names {
                let is_defined_here = unit
                    .dwarf()
                    .definer(name)
                    .is_some_and(|definer| std::ptr::eq(definer, source));
                let owner = match symbols.get(name) {
                    Some(symbol)
                        if !symbol.is_defined || unit.member.is_none() && !unit.is_from_sysroot =>
                    {
                        scope.resolve(symbol).map(|it| scope.units[it.0])
                    }
                    _ => Some(unit).filter(|_| !is_defined_here),
                };
                let Some((owner, definer)) =
                    owner.and_then(|owner| Some((owner, owner.dwarf().definer(name)?)))
                else {
                    continue;
                };
                if let Some(&other) = definer
                    .symbols
                    .get(name)
                    .filter(|_| !std::ptr::eq(definer, source))
                {
                    pairs.push((
                        name.clone(),
                        [
                            (View { unit, source }, id),
                            (
                                View {
                                    unit: owner,
                                    source: definer,
                                },
                                other,
                            ),
                        ],
                    ));
                }
            }
        }
    }
    pairs
}

pub fn check<'a>(
    scope: &Scope<'a>,
    pairs: &[(String, [Declaration<'a>; 2])],
    findings: &mut Vec<Finding>,
) {
    let (mut seen, mut reported) = (HashSet::new(), HashSet::new());
    let mut compare = |name: Option<&str>, part: &str, [one, other]: [Declaration<'a>; 2]| {
        let views = [one.0, other.0];
        let Some(Difference { part, sides }) = Comparison {
            views,
            seen: &mut seen,
        }
        .compare([one.1, other.1], part, true, 0) else {
            return;
        };
        let names = views.map(View::name);
        if !reported.insert((part.clone(), sides.clone(), names[1].clone())) {
            return;
        }
        let summary = format!("{} and {} disagree on {part}", names[0], names[1]);
        let mut finding = Finding::new(
            Verdict::Incompatible,
            Topic::Data,
            &views.map(|view| view.unit),
            summary,
        )
        .symbol(name.unwrap_or("").as_bytes());
        finding.evidence.extend(
            names
                .iter()
                .zip(sides)
                .map(|(name, side)| format!("in the DWARF of {name} it is {side}")),
        );
        finding.evidence.extend(
            name.map(|name| format!("they share it through {}", readable(name.as_bytes()))),
        );
        let [own, others] = views.map(|view| view.unit.long_double(Some(view.source)));
        findings.push(match own.filter(|_| own != others && others.is_some()).and_then(|format| format.flag(one.0.unit.build.family)) {
            Some(flag) => finding.fix(format!("rebuild {} with {flag}", names[1])),
            None => finding.fix("build both from one header, with the same CPU, floating-point and alignment flags, or give the field a type of fixed size"),
        });
    };
    for (name, pair) in pairs {
        compare(Some(name), &readable(name.as_bytes()), *pair);
    }
    // A structure from one header may also pass through a `void *` or a file.
    let mut first_views: HashMap<_, Declaration> = HashMap::new();
    for &unit in scope
        .units
        .iter()
        .filter(|unit| !unit.is_from_sysroot && !super::loader::is_toolchains(unit))
    {
        for source in &unit.dwarf().sources {
            let mut records = Vec::from_iter(&source.records);
            records.sort_unstable();
            for (name, &id) in records {
                let (own, node) = ((View { unit, source }, id), unit.dwarf().node(id));
                let fields = Vec::from_iter(
                    node.children
                        .iter()
                        .map(|&member| &unit.dwarf().node(member).name),
                );
                let first = *first_views
                    .entry((name, &node.header, fields))
                    .or_insert(own);
                if !std::ptr::eq(first.0.source, source) {
                    compare(None, name, [first, own]);
                }
            }
        }
    }
}
