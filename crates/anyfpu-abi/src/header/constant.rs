//! Integer constant expressions: lengths, widths, alignments and enumerators.

use lang_c::ast::*;

use super::resolve::{MAX_SIZE, Scope, Typed};
use super::{Spelling, Unknown};
use crate::types::{Field, Kind, Type};

/// An integer, with its type after promotion.
#[derive(Clone, Copy)]
pub struct Value {
    pub number: i128,
    bits: u32,
    signed: bool,
}

impl Value {
    /// `number`, wrapped into a type.
    fn new(number: i128, bits: u32, signed: bool) -> Self {
        let unused = 128 - bits;
        let number = if signed {
            number << unused >> unused
        } else {
            number & ((1 << bits) - 1)
        };
        Self {
            number,
            bits: bits.max(32),
            signed: signed || bits < 32,
        }
    }

    /// `number` in the first of `int`, `unsigned` and the long types that holds it.
    pub fn smallest(number: i128) -> Self {
        Self::first_fit(number, |_, _| true)
    }

    fn first_fit(number: i128, allows: impl Fn(u32, bool) -> bool) -> Self {
        let types = [(32, true), (32, false), (64, true)]
            .into_iter()
            .filter(|&(bits, signed)| allows(bits, signed));
        let mut values = types.map(|(bits, signed)| Self::new(number, bits, signed));
        values
            .find(|value| value.number == number)
            .unwrap_or(Self::new(number, 64, false))
    }

    fn size(size: u64) -> Self {
        Self::new(size.into(), 32, false)
    }

    fn truth(holds: bool) -> Self {
        Self::new(holds.into(), 32, true)
    }

    fn with(self, number: i128) -> Self {
        Self::new(number, self.bits, self.signed)
    }

    /// Both, after the usual arithmetic conversions.
    fn balance(self, other: Self) -> (Self, Self) {
        let common = std::cmp::max_by_key(self, other, |value| (value.bits, !value.signed));
        (common.with(self.number), common.with(other.number))
    }
}

const NOT_CONSTANT: &str = "a length, a width or an enumerator is not a plain integer constant";

impl<'a> Scope<'a> {
    /// The value of a length, a width or an alignment.
    pub fn count(&mut self, expression: &'a Expression) -> Result<u64, Unknown> {
        let number = self.evaluate(expression)?.number;
        let count = u64::try_from(number)
            .ok()
            .filter(|&count| count <= MAX_SIZE);
        count.ok_or_else(|| format!("{number} is not a length"))
    }

    pub fn complete_type(&mut self, name: &'a TypeName) -> Result<Type, Unknown> {
        let ty = self.type_name(name).ty?;
        self.found.complete(&ty)
    }

    pub fn evaluate(&mut self, expression: &'a Expression) -> Result<Value, Unknown> {
        Ok(match expression {
            Expression::Constant(constant) => self.literal(&constant.node).ok_or(NOT_CONSTANT)?,
            Expression::Identifier(name) => {
                let name = &*name.node.name;
                return self
                    .constants
                    .get(name)
                    .cloned()
                    .unwrap_or_else(|| Err(format!("`{name}` is not a constant")));
            }
            Expression::SizeOfTy(name) => Value::size(self.complete_type(&name.node.0.node)?.size),
            Expression::AlignOf(name) => Value::size(self.complete_type(&name.node.0.node)?.align),
            Expression::SizeOfVal(value) => {
                Value::size(self.complete_type_of(&value.node.0.node)?.size)
            }
            Expression::OffsetOf(offset) => Value::size(self.offset_of(&offset.node)?),
            Expression::Cast(cast) => {
                let ty = self.complete_type(&cast.node.type_name.node)?;
                let Kind::Integer { signed } = ty.kind else {
                    return Err(NOT_CONSTANT.into());
                };
                Value::new(
                    self.evaluate(&cast.node.expression.node)?.number,
                    8 * ty.size as u32,
                    signed,
                )
            }
            Expression::Conditional(choice) => {
                let choice = &choice.node;
                let (mut taken, mut other) = (&choice.then_expression, &choice.else_expression);
                if self.evaluate(&choice.condition.node)?.number == 0 {
                    (taken, other) = (other, taken);
                }
                let taken = self.evaluate(&taken.node)?;
                taken.balance(self.evaluate(&other.node).unwrap_or(taken)).0
            }
            Expression::UnaryOperator(unary) => {
                let value = self.evaluate(&unary.node.operand.node)?;
                match unary.node.operator.node {
                    UnaryOperator::Plus => value,
                    UnaryOperator::Minus => value.with(-value.number),
                    UnaryOperator::Complement => value.with(!value.number),
                    UnaryOperator::Negate => Value::truth(value.number == 0),
                    _ => return Err(NOT_CONSTANT.into()),
                }
            }
            Expression::BinaryOperator(binary) => self.binary(&binary.node)?,
            _ => return Err(NOT_CONSTANT.into()),
        })
    }

    fn binary(&mut self, binary: &'a BinaryOperatorExpression) -> Result<Value, Unknown> {
        use BinaryOperator::*;
        let (operator, left) = (&binary.operator.node, self.evaluate(&binary.lhs.node)?);
        if matches!(
            (operator, left.number != 0),
            (LogicalAnd, false) | (LogicalOr, true)
        ) {
            return Ok(Value::truth(left.number != 0));
        }
        let right = self.evaluate(&binary.rhs.node)?;
        let (common, other) = left.balance(right);
        let (a, b) = (common.number, other.number);
        let shift = u32::try_from(right.number)
            .ok()
            .filter(|&shift| shift < left.bits);
        let value = match operator {
            Multiply => Some(common.with(a.wrapping_mul(b))),
            Divide => a.checked_div(b).map(|it| common.with(it)),
            Modulo => a.checked_rem(b).map(|it| common.with(it)),
            Plus => Some(common.with(a + b)),
            Minus => Some(common.with(a - b)),
            BitwiseAnd => Some(common.with(a & b)),
            BitwiseXor => Some(common.with(a ^ b)),
            BitwiseOr => Some(common.with(a | b)),
            ShiftLeft => shift.map(|shift| left.with(left.number << shift)),
            ShiftRight => shift.map(|shift| left.with(left.number >> shift)),
            Less => Some(Value::truth(a < b)),
            Greater => Some(Value::truth(a > b)),
            LessOrEqual => Some(Value::truth(a <= b)),
            GreaterOrEqual => Some(Value::truth(a >= b)),
            Equals => Some(Value::truth(a == b)),
            NotEquals => Some(Value::truth(a != b)),
            LogicalAnd | LogicalOr => Some(Value::truth(b != 0)),
            _ => None,
        };
        Ok(value.ok_or(NOT_CONSTANT)?)
    }

    fn literal(&self, constant: &Constant) -> Option<Value> {
        match constant {
            Constant::Integer(Integer {
                base,
                number,
                suffix,
            }) => {
                let radix = match base {
                    IntegerBase::Binary => 2,
                    IntegerBase::Octal => 8,
                    IntegerBase::Decimal => 10,
                    IntegerBase::Hexadecimal => 16,
                };
                let allows = |bits, signed| {
                    (bits == 64 || suffix.size != IntegerSize::LongLong)
                        && if signed {
                            !suffix.unsigned
                        } else {
                            suffix.unsigned || radix != 10
                        }
                };
                Some(Value::first_fit(
                    u64::from_str_radix(number, radix).ok()?.into(),
                    allows,
                ))
            }
            Constant::Character(text) => {
                match unescape(text.strip_prefix('\'')?.strip_suffix('\'')?)?[..] {
                    [one] => Some(Value::new(one.into(), 8, self.model.signed_char)),
                    // As the Macintosh's four-character codes.
                    ref several => {
                        let number = several
                            .iter()
                            .fold(0u32, |number, &byte| number << 8 | u32::from(byte));
                        Some(Value::new(number.into(), 32, true))
                    }
                }
            }
            Constant::Float(_) => None,
        }
    }

    /// The type of an operand of `typeof` or `sizeof`.
    pub fn type_of(&mut self, expression: &'a Expression) -> Typed {
        let item = match expression {
            Expression::Identifier(name) => self.items.get(&*name.node.name),
            _ => None,
        };
        let (ty, signature) = match item.map(|&index| &self.found.items[index]) {
            Some(item) => (item.ty.clone(), item.signature.clone()),
            None => (self.derived_type(expression), None),
        };
        Typed {
            ty,
            spelling: Spelling::default(),
            signature,
        }
    }

    fn complete_type_of(&mut self, expression: &'a Expression) -> Result<Type, Unknown> {
        let ty = self.type_of(expression).ty?;
        self.found.complete(&ty)
    }

    fn derived_type(&mut self, expression: &'a Expression) -> Result<Type, Unknown> {
        match expression {
            Expression::Cast(cast) => self.type_name(&cast.node.type_name.node).ty,
            Expression::UnaryOperator(it)
                if it.node.operator.node == UnaryOperator::Indirection =>
            {
                self.target_of(&it.node.operand.node)
            }
            Expression::BinaryOperator(it) if it.node.operator.node == BinaryOperator::Index => {
                self.target_of(&it.node.lhs.node)
            }
            Expression::Member(member) => {
                let record = match member.node.operator.node {
                    MemberOperator::Direct => {
                        self.complete_type_of(&member.node.expression.node)?
                    }
                    MemberOperator::Indirect => self.target_of(&member.node.expression.node)?,
                };
                Ok(field(&record, &member.node.identifier.node.name)?.ty)
            }
            Expression::StringLiteral(parts) => {
                let length = |part: &String| {
                    Some(unescape(part.strip_prefix('"')?.strip_suffix('"')?)?.len() as u64)
                };
                let length = parts
                    .node
                    .iter()
                    .map(length)
                    .sum::<Option<u64>>()
                    .ok_or(NOT_CONSTANT)?;
                Ok(Type::array(
                    self.integer(1, self.model.signed_char),
                    Some(length + 1),
                ))
            }
            _ => self
                .evaluate(expression)
                .map(|value| self.integer((value.bits / 8).into(), value.signed)),
        }
    }

    fn target_of(&mut self, expression: &'a Expression) -> Result<Type, Unknown> {
        match self.type_of(expression).ty?.kind {
            Kind::Pointer(target) | Kind::Array(target, _) => self.found.complete(&target),
            _ => Err(NOT_CONSTANT.into()),
        }
    }

    fn offset_of(&mut self, offset: &'a OffsetOfExpression) -> Result<u64, Unknown> {
        let designator = &offset.designator.node;
        let first = field(
            &self.complete_type(&offset.type_name.node)?,
            &designator.base.node.name,
        )?;
        let (mut ty, mut total) = (first.ty, first.bit_offset / 8);
        for step in &designator.members {
            let distance;
            (ty, distance) = match (&step.node, &ty.kind) {
                (OffsetMember::Member(name), _) => {
                    field(&ty, &name.node.name).map(|it| (it.ty, it.bit_offset / 8))?
                }
                (OffsetMember::Index(index), Kind::Array(element, _)) => {
                    ((**element).clone(), self.count(&index.node)? * element.size)
                }
                _ => return Err(NOT_CONSTANT.into()),
            };
            total = total.saturating_add(distance);
        }
        Ok(total)
    }
}

/// The member `name` of a record, or of a nameless record in it.
fn field(ty: &Type, name: &str) -> Result<Field, Unknown> {
    let fields = if let Kind::Record(record) = &ty.kind {
        &record.fields[..]
    } else {
        &[]
    };
    let found = fields.iter().find_map(|outer| match &*outer.name {
        "" => field(&outer.ty, name).ok().map(|it| Field {
            bit_offset: outer.bit_offset + it.bit_offset,
            ..it
        }),
        own => (own == name).then(|| outer.clone()),
    });
    found.ok_or_else(|| format!("there is no member `{name}`"))
}

/// The bytes that the text between two quotes stands for.
fn unescape(text: &str) -> Option<Vec<u8>> {
    let (mut rest, mut bytes) = (text.bytes().peekable(), Vec::new());
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let (mut value, radix, digits) = match rest.next()? {
            b'x' => (0, 16, usize::MAX),
            digit @ b'0'..=b'7' => (digit - b'0', 8, 2),
            letter => {
                let control = b"abtnvfr"
                    .iter()
                    .position(|&it| it == letter)
                    .map(|at| 7 + at as u8);
                (
                    control.or(letter.is_ascii_punctuation().then_some(letter))?,
                    8,
                    0,
                )
            }
        };
        for _ in 0..digits {
            let Some(digit) = rest.next_if_map(|byte| char::from(byte).to_digit(radix).ok_or(byte))
            else {
                break;
            };
            value = value.wrapping_mul(radix as u8).wrapping_add(digit as u8);
        }
        bytes.push(value);
    }
    Some(bytes)
}
