//! Works an expression out in one frame of a program that stands still. Arithmetic follows C (C11 6.3.1.8).

use std::cmp::Ordering;
use std::ops::Range;
use std::rc::Rc;

use mipskit_isa::Resource;

use super::Operator::{self, *};
use super::{Expression, Node};
use crate::debug::variables::{Length, Member, Style, Type, Variables};
use crate::{Edit, Frame, Guest};

/// Anonymous members nest no deeper than this, unless damage has made a record contain itself.
const MAX_ANONYMOUS_DEPTH: u32 = 8;

pub(super) type Outcome<T> = Result<T, String>;

#[derive(Clone)]
pub struct Value {
    pub(super) ty: Type,
    pub(super) place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Memory(u32),
    /// A data label, or one plus a number. Adding to it moves the address, as it does in assembly.
    Label(u32),
    /// A bit-field, which starts `shift` bits into the byte at `address`.
    Bits {
        address: u32,
        shift: u32,
        bits: u32,
    },
    /// A register, together with the next one if the value has eight bytes.
    Register(Resource),
    ProgramCounter,
    /// A result that lies nowhere, as its bits.
    Computed(u64),
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    fn as_float(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}

impl Value {
    fn integer(value: i128, bytes: u32, is_signed: bool) -> Self {
        Self { ty: Type::Integer { bytes, is_signed, style: Style::Number }, place: Place::Computed(value as u64) }
    }

    fn truth(is_true: bool) -> Self {
        Self::integer(is_true.into(), 4, true)
    }

    fn float(value: f64) -> Self {
        Self { ty: Type::Float { bytes: 8 }, place: Place::Computed(value.to_bits()) }
    }

    fn pointer(target: Rc<Type>, address: u32) -> Self {
        Self { ty: Type::Pointer(target), place: Place::Computed(address.into()) }
    }

    /// Returns where it lies, if that is in memory.
    pub fn address(&self) -> Option<u32> {
        match self.place {
            Place::Memory(address) | Place::Label(address) | Place::Bits { address, .. } => Some(address),
            Place::Register(_) | Place::ProgramCounter | Place::Computed(_) => None,
        }
    }

    /// Returns whether it is a plain integer, or a word of assembly.
    pub fn is_word(&self) -> bool {
        matches!(self.ty, Type::Word | Type::Integer { bytes: 4, .. })
    }

    /// Returns the size and signedness that it has after the integer promotions.
    fn rank(&self) -> (u32, bool) {
        match self.ty {
            Type::Integer { bytes: bytes @ 4.., is_signed, .. } => (bytes, !is_signed),
            Type::Pointer(_) | Type::Array { .. } => (4, true),
            _ => (4, false),
        }
    }

    fn target(&self) -> Option<Rc<Type>> {
        if let Type::Pointer(target) | Type::Array { element: target, .. } = &self.ty {
            Some(target.clone())
        } else {
            None
        }
    }
}

pub struct Inspector<'a, 'image> {
    pub guest: &'a Guest<'image>,
    pub frame: Frame,
    pub variables: &'a Variables,
}

impl Inspector<'_, '_> {
    pub fn evaluate(&self, expression: &Expression) -> Outcome<Value> {
        self.value(&expression.root)
    }

    pub fn holds(&self, condition: &Expression) -> Outcome<bool> {
        self.is_true(&condition.root)
    }

    /// Returns the address that a value stands for: where a pointer points, where anything else in memory lies, or a
    /// number.
    pub fn as_address(&self, value: &Value) -> Outcome<u32> {
        match value.address().filter(|_| !matches!(value.ty, Type::Pointer(_))) {
            Some(address) => Ok(address),
            None => self.word(value),
        }
    }

    /// Returns the bytes of memory that a value fills, or for a plain number the word at that address.
    pub fn extent(&self, value: &Value) -> Outcome<Range<u32>> {
        let (start, bytes) = match value.place {
            Place::Bits { address, shift, bits } => (address, (shift + bits).div_ceil(8)),
            Place::Memory(address) | Place::Label(address) => (address, self.size(&value.ty)?),
            _ => (self.word(value)?, 4),
        };
        Ok(start..start.saturating_add(bytes))
    }

    /// Returns the changes that give `place` the value of `source`. A plain number as the place is the word at that
    /// address.
    pub fn assignment(&self, place: &Value, source: &Value) -> Outcome<Vec<Edit>> {
        // A label on the right means its address, as in `la`.
        let number = match source.address().filter(|_| matches!(source.ty, Type::Word)) {
            Some(address) => Number::Integer(address.into()),
            None => self.number(source)?,
        };
        let bits = match (&place.ty, number) {
            (Type::Float { bytes: 8 }, _) => number.as_float().to_bits(),
            (Type::Float { .. }, _) | (Type::Word, Number::Float(_)) => (number.as_float() as f32).to_bits().into(),
            (Type::Integer { style: Style::Boolean, .. }, _) => (number.as_float() != 0.0).into(),
            (Type::Record(_) | Type::Array { .. } | Type::Opaque, _) => {
                return Err("set one part of it at a time".into());
            }
            (_, Number::Integer(integer)) => integer as u64,
            (_, Number::Float(float)) => float as i64 as u64,
        };
        let extent = || self.extent(place);
        let store = |bytes: Range<u32>, bits: u128| Edit::Memory(bytes.start, bits.to_le_bytes()[..bytes.len()].into());
        Ok(match place.place {
            Place::Register(low) => {
                let high = low.as_float().filter(|_| matches!(place.ty, Type::Float { bytes: 8 }));
                let high = high.map(|pair| Edit::Register(Resource::float(pair.odd()), (bits >> 32) as u32));
                [Edit::Register(low, bits as u32)].into_iter().chain(high).collect()
            }
            Place::ProgramCounter => vec![Edit::Jump(bits as u32)],
            Place::Bits { shift, bits: width, .. } => {
                let mask = ((1 << width) - 1) << shift;
                vec![store(extent()?, self.load(extent()?)? & !mask | u128::from(bits) << shift & mask)]
            }
            Place::Memory(_) | Place::Label(_) | Place::Computed(_) => vec![store(extent()?, bits.into())],
        })
    }

    fn value(&self, node: &Node) -> Outcome<Value> {
        let word = |place| Value { ty: Type::Word, place };
        Ok(match node {
            &Node::Integer(value) => {
                let (is_int, is_unsigned) = (i32::try_from(value).is_ok(), u32::try_from(value).is_ok());
                Value::integer(value.into(), if is_int || is_unsigned { 4 } else { 8 }, is_int || !is_unsigned)
            }
            &Node::Float(value) => Value::float(value),
            &Node::Register(register) if register.as_float().is_some() => {
                Value { ty: Type::Float { bytes: 4 }, place: Place::Register(register) }
            }
            &Node::Register(register) => word(Place::Register(register)),
            Node::ProgramCounter => word(Place::ProgramCounter),
            &Node::Label(address) => word(Place::Label(address)),
            Node::Variable(variable) => {
                let address =
                    variable.address.as_ref().and_then(|at| at.evaluate(self.guest, &self.frame, self.variables));
                let address = address.ok_or_else(|| format!("`{}` has no known place here", variable.name))?;
                if address == 0 {
                    return Err(format!("`{}` has not been linked, since nothing uses it", variable.name));
                }
                Value { ty: variable.ty.clone(), place: Place::Memory(address) }
            }
            Node::Word(offset, base) => {
                let offset = self.as_address(&self.value(offset)?)?;
                word(Place::Memory(offset.wrapping_add(self.word(&self.value(base)?)?)))
            }
            Node::Member(whole, name) => self.member_named(&self.value(whole)?, name)?,
            Node::Unary(operator, operand) => self.unary(*operator, self.value(operand)?)?,
            Node::Binary(And, left, right) => Value::truth(self.is_true(left)? && self.is_true(right)?),
            Node::Binary(Or, left, right) => Value::truth(self.is_true(left)? || self.is_true(right)?),
            Node::Binary(operator, left, right) => self.binary(*operator, self.value(left)?, self.value(right)?)?,
        })
    }

    fn is_true(&self, node: &Node) -> Outcome<bool> {
        Ok(self.number(&self.value(node)?)?.as_float() != 0.0)
    }

    fn member_named(&self, whole: &Value, name: &str) -> Outcome<Value> {
        match (&whole.ty, whole.place) {
            (Type::Float { .. }, Place::Register(register)) if name == "d" => {
                let pair = register.as_float().map_or(register, |half| Resource::float(half.even()));
                Ok(Value { ty: Type::Float { bytes: 8 }, place: Place::Register(pair) })
            }
            (Type::Pointer(_), _) => Err(format!("that is a pointer; write `->{name}`")),
            _ => self.find_member(whole, name, 0).ok_or_else(|| format!("there is no member `{name}`")),
        }
    }

    fn find_member(&self, whole: &Value, name: &str, depth: u32) -> Option<Value> {
        let (&Type::Record(key), Some(start)) = (&whole.ty, whole.address()) else { return None };
        self.variables.record(key)?.members.iter().find_map(|member| match &member.name {
            Some(own) => (own == name).then(|| member_at(start, member)),
            None if depth < MAX_ANONYMOUS_DEPTH => self.find_member(&member_at(start, member), name, depth + 1),
            None => None,
        })
    }

    fn unary(&self, operator: char, operand: Value) -> Outcome<Value> {
        let (bytes, is_unsigned) = operand.rank();
        match operator {
            '&' => match operand.place {
                Place::Memory(address) if !matches!(operand.ty, Type::Word) => {
                    Ok(Value::pointer(operand.ty.into(), address))
                }
                Place::Memory(address) | Place::Label(address) => Ok(Value::integer(address.into(), 4, false)),
                _ => Err("that has no address".into()),
            },
            '*' => {
                let ty = operand.target().map_or(Type::Word, Rc::unwrap_or_clone);
                Ok(Value { ty, place: Place::Memory(self.word(&operand)?) })
            }
            _ => match (operator, self.number(&operand)?) {
                ('!', number) => Ok(Value::truth(number.as_float() == 0.0)),
                ('-', Number::Float(float)) => Ok(Value::float(-float)),
                ('-', Number::Integer(integer)) => Ok(Value::integer(-integer, bytes, !is_unsigned)),
                (_, Number::Integer(integer)) => Ok(Value::integer(!integer, bytes, !is_unsigned)),
                (_, Number::Float(_)) => Err("`~` needs an integer".into()),
            },
        }
    }

    fn binary(&self, operator: Operator, left: Value, right: Value) -> Outcome<Value> {
        let moved = |start: u32, unit: u32, count: &Value| {
            let distance = self.word(count)?.wrapping_mul(unit);
            Ok::<_, String>(if operator == Subtract {
                start.wrapping_sub(distance)
            } else {
                start.wrapping_add(distance)
            })
        };
        let unit = |target: &Type| if matches!(target, Type::Opaque) { Ok(1) } else { self.size(target) };
        Ok(match (operator, left.place, left.target(), right.target()) {
            (Index, Place::Label(start), ..) => {
                Value { ty: Type::Word, place: Place::Memory(moved(start, 4, &right)?) }
            }
            (Subtract, Place::Label(start), ..) if matches!(right.place, Place::Label(_)) => {
                Value::integer(start.wrapping_sub(self.as_address(&right)?).into(), 4, true)
            }
            (Add | Subtract, Place::Label(start), ..) => {
                Value { place: Place::Label(moved(start, 1, &right)?), ..left }
            }
            (Add, ..) if matches!(right.place, Place::Label(_)) => self.binary(Add, right, left)?,
            (Index, _, Some(_), None) => self.unary('*', self.binary(Add, left, right)?)?,
            (Index, ..) => return Err("only an array, a pointer or a label can be indexed".into()),
            (Add | Subtract, _, Some(target), None) => {
                Value::pointer(target.clone(), moved(self.word(&left)?, unit(&target)?, &right)?)
            }
            (Add, _, None, Some(_)) => self.binary(Add, right, left)?,
            (Subtract, _, Some(target), Some(_)) => {
                let distance = self.word(&left)?.wrapping_sub(self.word(&right)?) as i32;
                Value::integer(i128::from(distance) / i128::from(unit(&target)?.max(1)), 4, true)
            }
            _ => match (self.number(&left)?, self.number(&right)?) {
                (Number::Integer(one), Number::Integer(other)) => {
                    let is_shift = matches!(operator, ShiftLeft | ShiftRight);
                    let (bytes, is_unsigned) = if is_shift { left.rank() } else { left.rank().max(right.rank()) };
                    let [one, other] = [one, other].map(|operand| extended(operand as u64, 8 * bytes, !is_unsigned));
                    match comparison(operator, Some(one.cmp(&other))) {
                        Some(holds) => Value::truth(holds),
                        None => Value::integer(integer_operation(operator, one, other)?, bytes, !is_unsigned),
                    }
                }
                (one, other) => float_operation(operator, one.as_float(), other.as_float())?,
            },
        })
    }

    pub(super) fn length(&self, length: &Length) -> Option<u32> {
        match length {
            Length::Fixed(length) => Some(*length),
            Length::Computed { formula, extra } => {
                Some(formula.evaluate(self.guest, &self.frame, self.variables)?.wrapping_add(*extra))
            }
            Length::Unknown => None,
        }
    }

    pub(super) fn size(&self, ty: &Type) -> Outcome<u32> {
        let size = match ty {
            Type::Opaque => None,
            Type::Word | Type::Pointer(_) => Some(4),
            Type::Integer { bytes, .. } | Type::Float { bytes } => Some(*bytes),
            Type::Array { element, length } => self.length(length).unwrap_or(0).checked_mul(self.size(element)?),
            Type::Record(key) => self.variables.record(*key).map(|record| record.bytes),
        };
        size.ok_or_else(|| "its size is not known".into())
    }

    /// Reads up to 16 bytes of memory as a number.
    fn load(&self, bytes: Range<u32>) -> Outcome<u128> {
        let mut buffer = [0; 16];
        let read = self.guest.memory.read(bytes.start, &mut buffer[..bytes.len()]);
        read.map(|()| u128::from_le_bytes(buffer)).map_err(|_| format!("nothing is at {:#010x}", bytes.start))
    }

    /// Returns a value as a number. An array stands for its address.
    pub(super) fn number(&self, value: &Value) -> Outcome<Number> {
        match (&value.ty, value.address()) {
            (Type::Array { .. }, Some(address)) => return Ok(Number::Integer(address.into())),
            (Type::Array { .. } | Type::Record(_) | Type::Opaque, _) => return Err("that is not a number".into()),
            _ => {}
        }
        let (cpu, mut width) = (&self.guest.cpu, 8 * self.size(&value.ty)?);
        let bits = match value.place {
            Place::Memory(_) | Place::Label(_) => self.load(self.extent(value)?)? as u64,
            Place::Bits { shift, bits, .. } => {
                width = bits;
                (self.load(self.extent(value)?)? >> shift) as u64
            }
            Place::Register(register) => match register.as_float().filter(|_| width == 64) {
                Some(pair) => cpu.double(pair).to_bits(),
                None => cpu.resource(register).into(),
            },
            Place::ProgramCounter => cpu.pc.into(),
            Place::Computed(bits) => bits,
        };
        Ok(match value.ty {
            Type::Float { bytes: 4 } => Number::Float(f32::from_bits(bits as u32).into()),
            Type::Float { .. } => Number::Float(f64::from_bits(bits)),
            Type::Integer { is_signed, .. } => Number::Integer(extended(bits, width, is_signed)),
            _ => Number::Integer(extended(bits, width, matches!(value.ty, Type::Word))),
        })
    }

    /// Returns the low 32 bits of an integer or a pointer.
    pub fn word(&self, value: &Value) -> Outcome<u32> {
        match self.number(value)? {
            Number::Integer(integer) => Ok(integer as u32),
            Number::Float(_) => Err("an integer is needed here".into()),
        }
    }
}

pub(super) fn member_at(start: u32, member: &Member) -> Value {
    let address = start.wrapping_add((member.bit_offset / 8) as u32);
    let bit_field = |bits: u32| Place::Bits { address, shift: (member.bit_offset % 8) as u32, bits: bits.clamp(1, 64) };
    Value { ty: member.ty.clone(), place: member.bits.map_or(Place::Memory(address), bit_field) }
}

/// Returns the number in the low `width` bits.
fn extended(bits: u64, width: u32, is_signed: bool) -> i128 {
    let high = bits << (64 - width);
    if is_signed { (high as i64 >> (64 - width)).into() } else { (high >> (64 - width)).into() }
}

/// Returns whether a comparison holds, or `None` if the operator does not compare.
fn comparison(operator: Operator, order: Option<Ordering>) -> Option<bool> {
    let holds = match operator {
        NotEqual => return Some(order != Some(Ordering::Equal)),
        Equal => Ordering::is_eq,
        Less => Ordering::is_lt,
        LessOrEqual => Ordering::is_le,
        Greater => Ordering::is_gt,
        GreaterOrEqual => Ordering::is_ge,
        _ => return None,
    };
    Some(order.is_some_and(holds))
}

fn integer_operation(operator: Operator, left: i128, right: i128) -> Outcome<i128> {
    let result = match operator {
        BitOr => Some(left | right),
        BitXor => Some(left ^ right),
        BitAnd => Some(left & right),
        ShiftLeft => Some(left << (right & 63)),
        ShiftRight => Some(left >> (right & 63)),
        Add => Some(left + right),
        Subtract => Some(left - right),
        Multiply => Some(left.wrapping_mul(right)),
        Divide => left.checked_div(right),
        Remainder => left.checked_rem(right),
        Or | And | Index | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
            unreachable!("the caller has dealt with these")
        }
    };
    result.ok_or_else(|| "that divides by zero".into())
}

fn float_operation(operator: Operator, left: f64, right: f64) -> Outcome<Value> {
    Ok(match operator {
        Add => Value::float(left + right),
        Subtract => Value::float(left - right),
        Multiply => Value::float(left * right),
        Divide => Value::float(left / right),
        _ => Value::truth(comparison(operator, left.partial_cmp(&right)).ok_or("that operator needs integers")?),
    })
}
