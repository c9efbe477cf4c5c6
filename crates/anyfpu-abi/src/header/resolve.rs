//! Gives each declarator its type.

use std::collections::HashMap;
use std::sync::Arc;

use lang_c::ast::*;
use lang_c::span::Node;

use super::constant::Value;
use super::specifiers::{Attributes, Specifier};
use super::tidy::Tidied;
use super::{Declarations, Item, Signature, Spelling, Unknown};
use crate::types::{DataModel, Kind, Prototype, Type};

/// No object on a 32-bit target is larger.
pub const MAX_SIZE: u64 = u32::MAX as u64;
/// Typedefs can double a type at each step. These bound all walks over one.
const MAX_PARTS: usize = 1 << 16;
const MAX_DEPTH: usize = 128;

/// A type, and how it is written.
#[derive(Clone)]
pub struct Typed {
    pub ty: Result<Type, Unknown>,
    pub spelling: Spelling,
    pub signature: Option<Arc<Signature>>,
}

/// All that has been declared so far.
pub struct Scope<'a> {
    pub source: &'a Tidied,
    pub model: DataModel,
    pub found: Declarations,
    pub typedefs: HashMap<&'a str, Typed>,
    pub records: HashMap<&'a str, usize>,
    pub enums: HashMap<&'a str, Result<Type, Unknown>>,
    pub constants: HashMap<&'a str, Result<Value, Unknown>>,
    /// The tags with `transparent_union`, which are passed as their first member.
    pub transparent: HashMap<usize, Type>,
    pub items: HashMap<&'a str, usize>,
}

pub fn all(unit: &TranslationUnit, source: &Tidied, model: DataModel) -> Declarations {
    let mut scope = Scope {
        source,
        model,
        found: Declarations::default(),
        typedefs: HashMap::new(),
        records: HashMap::new(),
        enums: HashMap::new(),
        constants: HashMap::new(),
        transparent: HashMap::new(),
        items: HashMap::new(),
    };
    // The first declaration only tells the parser the names of built-in types.
    for external in unit.0.iter().skip(1) {
        if let ExternalDeclaration::Declaration(declaration) = &external.node {
            scope.declaration(&declaration.node);
        }
    }
    let mut found = scope.found;
    let symbols = found
        .items
        .iter()
        .enumerate()
        .filter_map(|(index, item)| Some((item.symbol.clone()?, index)));
    found.by_symbol = symbols.collect();
    found
}

impl<'a> Scope<'a> {
    fn declaration(&mut self, declaration: &'a Declaration) {
        let has = |class| {
            let mut all = declaration.specifiers.iter();
            all.any(
                |it| matches!(&it.node, DeclarationSpecifier::StorageClass(it) if it.node == class),
            )
        };
        let (is_typedef, is_static) = (
            has(StorageClassSpecifier::Typedef),
            has(StorageClassSpecifier::Static),
        );
        let (base, shared) = self.specifiers(declaration.specifiers.iter().map(Specifier::from));
        for declarator in &declaration.declarators {
            let mut attributes = shared.clone();
            let (name, mut typed) = self.declarator(
                base.clone(),
                Some(&declarator.node.declarator),
                &mut attributes,
            );
            if is_typedef {
                typed.ty = typed.ty.and_then(|ty| self.typedef(name, ty, &attributes));
                self.typedefs.insert(name, typed.clone());
                if typed.signature.is_none() {
                    continue;
                }
            }
            let label = attributes.label.clone();
            let item = Item {
                name: name.into(),
                symbol: (!is_typedef && !is_static).then(|| label.unwrap_or_else(|| name.into())),
                ty: typed.ty,
                signature: typed.signature,
                is_own: self.source.is_own(declarator.span.start),
            };
            self.add(name, item, attributes.label.is_some());
        }
    }

    /// A later declaration can add a list of parameters or a label to an earlier one.
    fn add(&mut self, name: &'a str, item: Item, has_label: bool) {
        let items = &mut self.found.items;
        let index = *self.items.entry(name).or_insert(items.len());
        let Some(earlier) = items.get_mut(index) else {
            return items.push(item);
        };
        earlier.is_own |= item.is_own;
        if has_label {
            earlier.symbol = item.symbol;
        }
        if matches!(&earlier.ty, Ok(Type { kind: Kind::Function(it), .. }) if it.is_unspecified) {
            (earlier.ty, earlier.signature) = (item.ty, item.signature);
        }
    }

    fn typedef(&mut self, name: &str, ty: Type, attributes: &Attributes) -> Result<Type, Unknown> {
        if let Kind::Tag(index) = ty.kind {
            let tag = &mut self.found.tags[index];
            tag.aliases.push(name.into());
            if tag.name.is_empty() {
                tag.name = name.into();
            }
            if attributes.is_transparent {
                self.make_transparent(index);
            }
        }
        match attributes.packing.aligned {
            Some(align) => Ok(Type {
                align,
                ..self.found.complete(&ty)?
            }),
            None => Ok(ty),
        }
    }

    pub fn make_transparent(&mut self, tag: usize) {
        if let Some(Ok(Type {
            kind: Kind::Record(record),
            ..
        })) = &self.found.tags[tag].definition
            && let Some(first) = record.fields.first()
        {
            self.transparent.insert(tag, first.ty.clone());
        }
    }

    /// The type that is named in a cast or by `sizeof`.
    pub fn type_name(&mut self, name: &'a TypeName) -> Typed {
        let (base, mut attributes) = self.specifiers(name.specifiers.iter().map(Specifier::from));
        self.declarator(base, name.declarator.as_ref(), &mut attributes)
            .1
    }

    /// The name and the type that a declarator declares. Its attributes are added to `attributes`.
    pub fn declarator(
        &mut self,
        mut typed: Typed,
        outermost: Option<&'a Node<Declarator>>,
        attributes: &mut Attributes,
    ) -> (&'a str, Typed) {
        let nested = |declarator: &&'a Node<Declarator>| match &declarator.node.kind.node {
            DeclaratorKind::Declarator(inner) => Some(&**inner),
            _ => None,
        };
        let (mut name, mut steps) = ("", Vec::new());
        for Node {
            node: declarator, ..
        } in std::iter::successors(outermost, nested)
        {
            if let DeclaratorKind::Identifier(identifier) = &declarator.kind.node {
                name = &identifier.node.name;
            }
            self.attributes(&declarator.extensions, attributes);
            // Pointers apply from left to right, and then suffixes from right to left.
            let derived = declarator.derived.iter().map(|it| &it.node);
            let is_pointer = |it: &&DerivedDeclarator| matches!(it, DerivedDeclarator::Pointer(_));
            steps.extend(
                derived
                    .clone()
                    .filter(is_pointer)
                    .chain(derived.filter(|it| !is_pointer(it)).rev()),
            );
        }
        typed.ty = typed.ty.and_then(|ty| self.resized(ty, attributes));
        for step in steps {
            typed = self.derive(typed, step, attributes);
            typed.ty = typed.ty.and_then(bounded);
        }
        typed.ty = typed.ty.and_then(|ty| attributes.with_convention(ty));
        (name, typed)
    }

    fn derive(
        &mut self,
        inner: Typed,
        step: &'a DerivedDeclarator,
        attributes: &mut Attributes,
    ) -> Typed {
        let Typed {
            ty,
            mut spelling,
            signature,
        } = inner;
        match step {
            DerivedDeclarator::Pointer(qualifiers) | DerivedDeclarator::Block(qualifiers) => {
                for qualifier in qualifiers {
                    if let PointerQualifier::Extension(list) = &qualifier.node {
                        self.attributes(list, attributes);
                    }
                }
                let is_const = qualifiers.iter().any(
                    |it| matches!(&it.node, PointerQualifier::TypeQualifier(it) if it.node == TypeQualifier::Const),
                );
                let needs_brackets = spelling.after.starts_with(['(', '[']);
                let star = match (needs_brackets, is_const) {
                    (false, false) => "*",
                    (false, true) => "*const",
                    (true, false) => "(*",
                    (true, true) => "(*const",
                };
                let close = if needs_brackets { ")" } else { "" };
                let after = format!("{close}{}", std::mem::take(&mut spelling.after));
                let spelling = Spelling {
                    before: spelling.declare(star),
                    after,
                };
                let signature = signature.filter(|_| {
                    !matches!(
                        ty,
                        Ok(Type {
                            kind: Kind::Pointer(_),
                            ..
                        })
                    )
                });
                Typed {
                    ty: ty.map(|ty| self.pointer(ty)),
                    spelling,
                    signature,
                }
            }
            DerivedDeclarator::Array(array) => {
                let length = match &array.node.size {
                    ArraySize::VariableExpression(size) | ArraySize::StaticExpression(size) => {
                        self.count(&size.node).map(Some)
                    }
                    _ => Ok(None),
                };
                let shown = length
                    .clone()
                    .ok()
                    .flatten()
                    .map(|length| length.to_string());
                spelling
                    .after
                    .insert_str(0, &format!("[{}]", shown.unwrap_or_default()));
                // A parameter's length may be a variable, and does not matter.
                let length = length.or_else(|unknown| {
                    if attributes.is_parameter {
                        Ok(None)
                    } else {
                        Err(unknown)
                    }
                });
                let ty = ty.and_then(|ty| Ok(Type::array(self.found.complete(&ty)?, length?)));
                Typed {
                    ty,
                    spelling,
                    signature: None,
                }
            }
            DerivedDeclarator::Function(function) => {
                let list = &function.node.parameters;
                self.function(ty, spelling, list, function.node.ellipsis == Ellipsis::Some)
            }
            DerivedDeclarator::KRFunction(names) => {
                let unknown = names
                    .first()
                    .map(|name| format!("`{}` is not a type", name.node.name));
                self.function(unknown.map_or(ty, Err), spelling, &[], false)
            }
        }
    }

    fn function(
        &mut self,
        result: Result<Type, Unknown>,
        mut spelling: Spelling,
        list: &'a [Node<ParameterDeclaration>],
        is_variadic: bool,
    ) -> Typed {
        let mut signature = Signature {
            result: spelling.clone(),
            parameters: Vec::new(),
        };
        let (mut parameters, mut shown) = (Vec::new(), Vec::new());
        for Node {
            node: parameter, ..
        } in list
        {
            let (base, mut attributes) =
                self.specifiers(parameter.specifiers.iter().map(Specifier::from));
            attributes.is_parameter = true;
            self.attributes(&parameter.extensions, &mut attributes);
            let (name, typed) =
                self.declarator(base, parameter.declarator.as_ref(), &mut attributes);
            shown.push(typed.spelling.declare(""));
            if typed.ty.as_ref().is_ok_and(|ty| ty.kind == Kind::Void) {
                continue;
            }
            signature.parameters.push((name.into(), typed.spelling));
            parameters.push(typed.ty.map(|ty| match &ty.kind {
                Kind::Array(element, _) => self.pointer((**element).clone()),
                Kind::Function(_) => self.pointer(ty),
                Kind::Tag(tag) if let Some(first) = self.transparent.get(tag) => first.clone(),
                _ => ty,
            }));
        }
        shown.extend(is_variadic.then(|| "...".into()));
        spelling
            .after
            .insert_str(0, &format!("({})", shown.join(", ")));
        let ty = result.and_then(|result| {
            if matches!(result.kind, Kind::Array(..) | Kind::Function(_)) {
                return Err("a function cannot return an array or a function".into());
            }
            let parameters = parameters.into_iter().collect::<Result<_, _>>()?;
            let prototype = Prototype {
                is_variadic,
                is_unspecified: list.is_empty(),
                ..Prototype::new(result, parameters)
            };
            Ok(Type::scalar(Kind::Function(prototype.into()), 1))
        });
        Typed {
            ty,
            spelling,
            signature: Some(signature.into()),
        }
    }

    pub fn pointer(&self, target: Type) -> Type {
        self.model.scalar(Kind::Pointer(target.into()), 4)
    }
}

/// `ty`, unless it is too large or too intricate to work with.
pub fn bounded(ty: Type) -> Result<Type, Unknown> {
    fn fits(ty: &Type, depth: usize, parts: &mut usize) -> bool {
        *parts += 1;
        if depth > MAX_DEPTH || *parts > MAX_PARTS {
            return false;
        }
        let mut inner = |ty: &Type| fits(ty, depth + 1, parts);
        match &ty.kind {
            Kind::Pointer(part) | Kind::Array(part, _) => inner(part),
            Kind::Record(record) => record.fields.iter().all(|field| inner(&field.ty)),
            Kind::Function(prototype) => prototype
                .parameters
                .iter()
                .chain([&prototype.result])
                .all(inner),
            _ => true,
        }
    }
    match (ty.size <= MAX_SIZE, fits(&ty, 0, &mut 0)) {
        (true, true) => Ok(ty),
        (false, _) => Err("a type is larger than 4 GiB".into()),
        (_, false) => Err(format!(
            "a type has over {MAX_PARTS} parts, or nests over {MAX_DEPTH} deep"
        )),
    }
}
