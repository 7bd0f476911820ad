//! Parses an expression into a tree, by precedence climbing.

use mipskit_assembler::{Image, SymbolKind};
use mipskit_isa::{FReg, Reg, Resource};

use super::Operator::{self, *};
use super::{Expression, Node};
use crate::debug::variables::Variables;

/// The limit keeps the recursion of the parser and of the evaluator shallow.
const MAX_CHARACTERS: usize = 500;

/// The binary operators, each with its precedence. An operator comes before any that it starts with.
const OPERATORS: [(&str, Operator, u8); 18] = [
    ("||", Or, 1),
    ("&&", And, 2),
    ("|", BitOr, 3),
    ("^", BitXor, 4),
    ("&", BitAnd, 5),
    ("==", Equal, 6),
    ("!=", NotEqual, 6),
    ("<<", ShiftLeft, 8),
    (">>", ShiftRight, 8),
    ("<=", LessOrEqual, 7),
    (">=", GreaterOrEqual, 7),
    ("<", Less, 7),
    (">", Greater, 7),
    ("+", Add, 9),
    ("-", Subtract, 9),
    ("*", Multiply, 10),
    ("/", Divide, 10),
    ("%", Remainder, 10),
];

type Parsed = Result<Node, String>;

struct Parser<'a> {
    rest: &'a str,
    image: &'a Image,
    variables: &'a Variables,
    address: u32,
    is_typed: bool,
    is_local: bool,
}

pub fn parse(text: &str, image: &Image, variables: &Variables, address: u32) -> Result<Expression, String> {
    if text.len() > MAX_CHARACTERS {
        return Err(format!("an expression may have at most {MAX_CHARACTERS} characters"));
    }
    let mut parser = Parser { rest: text.trim(), image, variables, address, is_typed: false, is_local: false };
    let root = parser.binary(0)?;
    match parser.rest {
        "" => Ok(Expression { root, is_typed: parser.is_typed, is_local: parser.is_local }),
        rest if rest.starts_with('=') => Err("`=` assigns; write `==` to compare".into()),
        rest => Err(format!("expected an operator, found `{rest}`")),
    }
}

impl<'a> Parser<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    fn accept(&mut self, token: &str) -> bool {
        let is_there = self.rest.starts_with(token);
        if is_there {
            self.take(token.len());
        }
        is_there
    }

    /// Returns how many bytes the name at the start of the rest has. It may hold the `extra` characters too.
    fn name_length(&self, extra: &str) -> usize {
        let is_part = |character: char| character.is_alphanumeric() || character == '_' || extra.contains(character);
        self.rest.find(|character| !is_part(character)).unwrap_or(self.rest.len())
    }

    fn enclosed(&mut self, closer: &str) -> Parsed {
        let inner = self.binary(0)?;
        if self.accept(closer) { Ok(inner) } else { Err(format!("a `{closer}` is missing")) }
    }

    fn binary(&mut self, least_precedence: u8) -> Parsed {
        let mut left = self.displacement()?;
        while let Some(&(token, operator, precedence)) =
            OPERATORS.iter().find(|(token, ..)| self.rest.starts_with(token))
            && precedence >= least_precedence
        {
            self.take(token.len());
            left = match (left, operator, self.binary(precedence + 1)?) {
                // This is the form of `lw $t0, table+8($t1)`.
                (label @ Node::Label(_), Add | Subtract, Node::Word(offset, base)) => {
                    Node::Word(Node::Binary(operator, label.into(), offset).into(), base)
                }
                (left, _, right) => Node::Binary(operator, left.into(), right.into()),
            };
        }
        Ok(left)
    }

    /// Parses an operand, which may be the offset of a load, as the `-4` of `-4($fp)` is.
    fn displacement(&mut self) -> Parsed {
        let operand = self.unary()?;
        if !self.rest.strip_prefix('(').is_some_and(|rest| rest.trim_start().starts_with('$')) {
            return Ok(operand);
        }
        self.take(1);
        Ok(Node::Word(operand.into(), self.enclosed(")")?.into()))
    }

    fn unary(&mut self) -> Parsed {
        if let Some(operator) = self.rest.chars().next().filter(|&first| "-!~*&".contains(first)) {
            self.take(1);
            return Ok(Node::Unary(operator, self.unary()?.into()));
        }
        let mut node = self.primary()?;
        loop {
            node = if self.accept("[") {
                Node::Binary(Index, node.into(), self.enclosed("]")?.into())
            } else if self.accept(".") {
                Node::Member(node.into(), self.take(self.name_length("")).into())
            } else if self.accept("->") {
                Node::Member(Node::Unary('*', node.into()).into(), self.take(self.name_length("")).into())
            } else {
                return Ok(node);
            };
        }
    }

    fn primary(&mut self) -> Parsed {
        match self.rest.chars().next() {
            None => Err("give a variable, a register, a label, a number or an expression, such as `8($sp)`".into()),
            Some('(') => {
                self.take(1);
                Ok(match self.enclosed(")")? {
                    // This is the form of `lw $t0, ($a0)`.
                    base @ Node::Register(_) => Node::Word(Node::Integer(0).into(), base.into()),
                    inner => inner,
                })
            }
            Some('$') => register(self.take(self.name_length("$"))),
            Some('\'') => self.character(),
            Some('0'..='9') => number(self.take(self.name_length("."))),
            Some(_) => self.name(),
        }
    }

    fn character(&mut self) -> Parsed {
        let (value, length) = match *self.rest.as_bytes() {
            [_, b'\\', escape, b'\'', ..] => match escape {
                b'n' => (b'\n', 4),
                b't' => (b'\t', 4),
                b'r' => (b'\r', 4),
                b'0' => (0, 4),
                b'\\' | b'\'' | b'"' => (escape, 4),
                _ => return Err("the escapes are \\n, \\t, \\r, \\0, \\\\ and \\'".into()),
            },
            [_, plain, b'\'', ..] => (plain, 3),
            _ => return Err("write one ASCII character between the quotes".into()),
        };
        self.take(length);
        Ok(Node::Integer(value.into()))
    }

    fn name(&mut self) -> Parsed {
        // A label may hold dots and dollar signs.
        let (name, label) = (&self.rest[..self.name_length("")], &self.rest[..self.name_length(".$")]);
        if let Some(variable) = self.variables.find(name, self.address) {
            self.take(name.len());
            self.is_typed = true;
            self.is_local |= variable.address.as_ref().is_some_and(|address| !address.is_constant());
            return Ok(Node::Variable(variable.clone()));
        }
        if let Some(value) = self.variables.enumerator(name) {
            self.take(name.len());
            return Ok(Node::Integer(value));
        }
        let Some(symbol) = self.image.symbol(label) else {
            let is_compiled = self.image.source_location(self.address).is_some();
            return Err(match name {
                "" => format!("expected a value, found `{}`", self.rest),
                _ if Reg::from_name(name).is_some() && !is_compiled => format!("write the register as `${name}`"),
                _ if is_compiled && self.variables.locals_at(self.address).is_empty() => {
                    format!("`{name}` is no variable or label here; local variables are known only with `-g` at `-O0`")
                }
                _ => format!("`{name}` is no variable or label here"),
            });
        };
        self.take(label.len());
        Ok(if symbol.kind == SymbolKind::Data {
            Node::Label(symbol.address)
        } else {
            Node::Integer(symbol.address.into())
        })
    }
}

fn register(text: &str) -> Parsed {
    let register = match &text[1..] {
        "pc" => return Ok(Node::ProgramCounter),
        "hi" => Some(Resource::HI),
        "lo" => Some(Resource::LO),
        name => Reg::from_name(name).map(Resource::integer).or(FReg::from_name(name).map(Resource::float)),
    };
    register.map(Node::Register).ok_or_else(|| format!("`{text}` is no register"))
}

fn number(text: &str) -> Parsed {
    let node = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|number| Node::Integer(number as i64)),
        None => text.parse().ok().map(Node::Integer).or_else(|| text.parse().ok().map(Node::Float)),
    };
    node.ok_or_else(|| format!("`{text}` is no number"))
}
