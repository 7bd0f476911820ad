//! Parses the first line of a function, and the parts that it has in common with other declarations.

use super::MAX_OBJECT_BYTES;
use super::tokens::{Line, ParseError, Parsed};
use crate::program::{Attributes, Inline, Parameter, Passing, Signature};
use crate::scalar::{Type, Width};

/// The declaration of one variable: `[width] name [[bytes]] [align N]`.
pub struct Declarator {
    pub name: String,
    pub width: Option<Width>,
    pub is_array: bool,
    /// The size in bytes, or `None` for `name[]`.
    pub size: Option<u32>,
    pub align: u32,
}

impl Declarator {
    pub fn read(line: &mut Line) -> Parsed<Self> {
        let width = line.width();
        Self::read_after(line, width)
    }

    pub fn read_after(line: &mut Line, width: Option<Width>) -> Parsed<Self> {
        let name = line.name()?;
        let is_array = line.eat("[");
        let size = if !is_array {
            Some(width.unwrap_or(Width::I32).size())
        } else if line.eat("]") {
            None
        } else {
            let size = line.count("a size in bytes", MAX_OBJECT_BYTES)?;
            line.expect("]")?;
            Some(size)
        };
        let natural = if is_array { 8 } else { width.unwrap_or(Width::I32).size() };
        Ok(Self { name, width, is_array, size, align: line.alignment()?.unwrap_or(natural) })
    }

    pub fn scalar(&self) -> Option<Width> {
        (!self.is_array).then(|| self.width.unwrap_or(Width::I32))
    }
}

/// The keywords that follow a declared name, such as `static` and `noreturn`.
#[derive(Default)]
pub struct Specifiers {
    pub is_static: bool,
    pub is_weak: bool,
    pub is_constant: bool,
    pub is_separate: bool,
    pub no_return: bool,
    pub returns_twice: bool,
    pub is_used: bool,
    pub section: Option<String>,
    pub attributes: Attributes,
}

impl Specifiers {
    pub fn read(line: &mut Line) -> Parsed<Self> {
        let mut specifiers = Self::default();
        loop {
            match line.spelling(0) {
                "static" => specifiers.is_static = true,
                "weak" => specifiers.is_weak = true,
                "const" => specifiers.is_constant = true,
                "separate" => specifiers.is_separate = true,
                "noreturn" => specifiers.no_return = true,
                "returns_twice" => specifiers.returns_twice = true,
                "collected" => specifiers.attributes.collected = true,
                "inline" => specifiers.attributes.inline = Inline::Hinted,
                "always_inline" => specifiers.attributes.inline = Inline::Always,
                "noinline" => specifiers.attributes.inline = Inline::Never,
                "used" => specifiers.is_used = true,
                "section" => {
                    line.skip();
                    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-$".contains(byte);
                    let name = line.text().filter(|name| !name.is_empty() && name.iter().all(is_allowed));
                    let name = name.map_or_else(|| line.expected("the name of a section in quotes"), Ok)?;
                    specifiers.section = Some(String::from_utf8_lossy(&name).into_owned());
                    continue;
                }
                "mark" => {
                    line.skip();
                    let mark = line.text().filter(|text| text.iter().all(|byte| (b' '..=b'~').contains(byte)));
                    let mark = mark.map_or_else(|| line.expected("one line of text in quotes"), Ok)?;
                    specifiers.attributes.marks.push(String::from_utf8_lossy(&mark).into_owned());
                    continue;
                }
                _ => return Ok(specifiers),
            }
            line.skip();
        }
    }
}

pub struct Header {
    pub name: String,
    pub parameters: Vec<Declarator>,
    pub result: Option<Type>,
    pub passing: Passing,
    pub specifiers: Specifiers,
}

impl Header {
    pub fn of_main() -> Self {
        let (result, passing) = (Some(Type::I32), Passing::Standard);
        Self { name: "main".into(), parameters: Vec::new(), result, passing, specifiers: Specifiers::default() }
    }

    /// Parses the rest of a line that starts with `function`.
    pub fn read(line: &mut Line) -> Parsed<Self> {
        let mut header = Self { name: line.name()?, ..Self::of_main() };
        if line.eat("(") && !line.eat(")") {
            header.read_parameters(line)?;
        }
        if line.eat("->") {
            header.result = match line.width() {
                None if line.eat("void") => None,
                None => return line.expected("`i32`, `i64`, `f32`, `f64` or `void`"),
                width => width.map(Width::ty),
            };
        }
        header.specifiers = Specifiers::read(line)?;
        if header.specifiers.is_separate {
            header.passing = Passing::Separate;
            check_separate(&header.signature(), line)?;
        }
        _ = line.eat(":") || line.eat("{");
        line.end().map(|()| header)
    }

    fn read_parameters(&mut self, line: &mut Line) -> Parsed<()> {
        loop {
            if line.eat("...") {
                self.passing = Passing::Variadic;
                return line.expect(")");
            }
            let span = line.span();
            let declarator = Declarator::read(line)?;
            if declarator.size.is_none() {
                let error = ParseError::new("bytes that are passed by value need a size", span);
                return Err(error.help("to take the address of an array, leave out the brackets"));
            }
            self.parameters.push(declarator);
            if !line.eat(",") {
                return line.expect(")");
            }
        }
    }

    pub fn signature(&self) -> Signature {
        let parameter = |declarator: &Declarator| match declarator.scalar() {
            Some(width) => Parameter::Scalar(width.ty()),
            None => Parameter::Aggregate { size: declarator.size.unwrap_or(0), align: declarator.align },
        };
        Signature {
            parameters: self.parameters.iter().map(parameter).collect(),
            result: self.result,
            passing: self.passing,
        }
    }
}

pub fn check_separate(signature: &Signature, line: &Line) -> Parsed<()> {
    let count = |ty| signature.parameters.iter().filter(|&&parameter| parameter == Parameter::Scalar(ty)).count();
    let (words, doubles) = (count(Type::I32), count(Type::F64));
    if words + doubles == signature.parameters.len() && words.max(doubles) <= Passing::SEPARATE_REGISTERS {
        return Ok(());
    }
    let max = Passing::SEPARATE_REGISTERS;
    Err(ParseError::new(
        format!("`separate` passes at most {max} i32 and {max} f64, and nothing else"),
        line.last_span(),
    ))
}
