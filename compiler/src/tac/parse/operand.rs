//! Parses operands, and the places that can be assigned. An operand that is in memory is loaded by an instruction of
//! its own.

use std::ops::Range;

use super::body::{Body, Meaning};
use super::tokens::{Line, ParseError, Parsed};
use crate::program::{Access, Field};
use crate::scalar::{BinaryOp, Type, UnaryOp, Value, Width};
use crate::tac::print::ALIAS_KINDS;
use crate::tac::{Address, Operand, Operation};

/// Converts a constant to the type `ty`, if that is clearly what its writer meant, as with `2` for an `f64`.
pub fn converted(value: Value, ty: Type) -> Option<Value> {
    match (value.ty(), ty) {
        (from, to) if from == to => Some(value),
        (Type::I32, _) | (Type::I64 | Type::F32 | Type::F64, Type::F32 | Type::F64) => {
            Some(UnaryOp::Convert(ty).evaluate(value))
        }
        _ => None,
    }
}

pub fn adapted(operand: Operand, ty: Type) -> Operand {
    operand.as_constant().and_then(|value| converted(value, ty)).map_or(operand, Operand::Constant)
}

pub enum Place {
    Name(String, Range<usize>),
    /// `base[index]`. Unless `is_sized` is true, the width of the access is only a default.
    Memory {
        base: Operand,
        index: Operand,
        access: Access,
        is_sized: bool,
    },
    /// A constant or an address, which cannot be assigned.
    Value(Operand),
}

impl Body<'_, '_> {
    /// Checks the operation's types, emits it, and returns the temporary that holds its result.
    pub fn compute(&mut self, operation: Operation, span: Range<usize>) -> Parsed<Operand> {
        let ty = self.check(&operation, span)?.expect("only what has a value is computed");
        let result = self.function.new_temp(ty);
        self.push(Some(result), operation);
        Ok(result.into())
    }

    pub fn check(&self, operation: &Operation, span: Range<usize>) -> Parsed<Option<Type>> {
        self.function.result_type(operation).map_err(|message| type_error(message, span))
    }

    pub fn operand(&mut self, line: &mut Line) -> Parsed<Operand> {
        let place = self.place(line)?;
        self.fetch(place, line.last_span())
    }

    pub fn fetch(&mut self, place: Place, span: Range<usize>) -> Parsed<Operand> {
        match self.reading(place, None)? {
            Operation::Copy(operand) => Ok(operand),
            load => self.compute(load, span),
        }
    }

    /// Returns the operation that reads the place. Memory of no stated width is read as the type `wanted`.
    pub fn reading(&mut self, place: Place, wanted: Option<Type>) -> Parsed<Operation> {
        Ok(match place {
            Place::Value(operand) => Operation::Copy(operand),
            Place::Name(name, span) => match self.meaning(&name, Type::I32, span, false)? {
                Meaning::Temp(temp) => Operation::Copy(temp.into()),
                Meaning::Array(address, _) => Operation::Copy(address),
                Meaning::Scalar(address, width) => {
                    Operation::Load { address: address.into(), access: Access::plain(width) }
                }
            },
            Place::Memory { base, index, access, is_sized } => {
                let width = wanted.filter(|_| !is_sized).map_or(access.width, Width::from);
                Operation::Load { address: self.address(base, index), access: Access { width, ..access } }
            }
        })
    }

    pub fn address(&mut self, base: Operand, index: Operand) -> Address {
        index.as_int().map_or_else(|| self.sum(base, index).into(), |offset| Address { base, offset })
    }

    fn sum(&mut self, base: Operand, index: Operand) -> Operand {
        index.as_int().and_then(|offset| base.displaced(offset)).unwrap_or_else(|| {
            let sum = self.function.new_temp(Type::I32);
            self.push(Some(sum), Operation::Binary(BinaryOp::Add, base, index));
            sum.into()
        })
    }

    pub fn place(&mut self, line: &mut Line) -> Parsed<Place> {
        if line.eat("&") {
            return self.address_of(line).map(Place::Value);
        }
        let width = line.width();
        let is_indirect = line.eat("*");
        let first = self.atom(line)?;
        if !is_indirect && line.spelling(0) != "[" {
            return if width.is_some() { line.expected("`[`") } else { Ok(first) };
        }
        let element = if let Place::Name(name, _) = &first
            && let Some(Meaning::Array(_, element)) = self.look_up(name)
        {
            element
        } else {
            None
        };
        let base = self.word(first, line)?;
        let index = if is_indirect { Operand::int(0) } else { self.index(line)? };
        let width = width.or(element);
        let access = self.facts(line, Access::plain(width.unwrap_or(Width::I32)))?;
        Ok(Place::Memory { base, index, access, is_sized: width.is_some() })
    }

    fn atom(&mut self, line: &mut Line) -> Parsed<Place> {
        if let Some(text) = line.text() {
            Ok(Place::Value(Operand::Symbol(self.file.string(text), 0)))
        } else if let Some(value) = line.constant()? {
            Ok(Place::Value(value.into()))
        } else {
            let name = line.name().or_else(|_| line.expected("a name or a constant"))?;
            Ok(Place::Name(name, line.last_span()))
        }
    }

    fn word(&mut self, place: Place, line: &Line) -> Parsed<Operand> {
        let operand = self.fetch(place, line.last_span())?;
        match self.function.type_of(operand) {
            Type::I32 => Ok(operand),
            ty => Err(ParseError::new(
                format!("an address or an index is an i32, not an {}", ty.name()),
                line.last_span(),
            )),
        }
    }

    fn index(&mut self, line: &mut Line) -> Parsed<Operand> {
        line.expect("[")?;
        let index = self.atom(line)?;
        let index = self.word(index, line)?;
        line.expect("]").map_err(|error| error.help("an index is one name or constant, and counts bytes"))?;
        Ok(index)
    }

    fn address_of(&mut self, line: &mut Line) -> Parsed<Operand> {
        let (name, span) = (line.name()?, line.last_span());
        if line.spelling(0) == "[" {
            let base = self.word(Place::Name(name, span), line)?;
            let index = self.index(line)?;
            return Ok(self.sum(base, index));
        }
        match self.meaning(&name, Type::I32, span.clone(), false)? {
            Meaning::Scalar(address, _) | Meaning::Array(address, _) => Ok(address),
            Meaning::Temp(_) => Err(ParseError::new(format!("the address of `{name}` cannot be taken here"), span)),
        }
    }

    /// Parses the optional facts about an access, such as `{volatile unaligned int field 1:4}`.
    fn facts(&mut self, line: &mut Line, mut access: Access) -> Parsed<Access> {
        if !line.eat("{") {
            return Ok(access);
        }
        while !line.eat("}") {
            if line.eat("volatile") {
                access.volatile = true;
            } else if line.eat("unaligned") {
                access.unaligned = true;
            } else if line.eat("field") {
                // Each file numbers its own structures, so the file's id is made part of the number.
                let record = 1 << 31 | self.file.id.0 << 20 | line.count("the number of a structure", (1 << 20) - 1)?;
                line.expect(":")?;
                access.alias.field = Some(Field { record, offset: line.count("an offset", u32::MAX)? });
            } else if let Some(&(_, kind)) = ALIAS_KINDS.iter().find(|(name, _)| line.eat(name)) {
                access.alias.kind = kind;
            } else {
                return line.expected("`volatile`, `unaligned`, `field`, the kind of the data, or `}`");
            }
        }
        Ok(access)
    }
}

pub fn type_error(message: String, span: Range<usize>) -> ParseError {
    ParseError::new(message, span)
        .help("types never mix: declare a variable as in `f64 x`, and convert as in `y = to_f64 i`")
}
