//! The expressions that a debugger's user types: C's, without casts, calls or side effects, and with registers, labels
//! and `offset($register)` from assembly.
//!
//! Names are looked up once, when the text is parsed for some place in the code. So the condition of a breakpoint
//! costs little each time that it is tested.

mod evaluate;
mod parse;
mod show;

use std::rc::Rc;

use mipskit_assembler::Image;
use mipskit_isa::Resource;

pub use self::evaluate::{Inspector, Value};
use super::variables::{Variable, Variables};
use super::{Condition, Frame};
use crate::Guest;

pub struct Expression {
    root: Node,
    /// It names a variable that has a type, so its result is shown as C would show it.
    pub is_typed: bool,
    /// It names a variable in the activation record.
    pub is_local: bool,
}

enum Node {
    Integer(i64),
    Float(f64),
    Register(Resource),
    ProgramCounter,
    /// A label in the data, which stands for the word at this address.
    Label(u32),
    Variable(Rc<Variable>),
    /// `offset(base)`, as in a load.
    Word(Box<Node>, Box<Node>),
    Member(Box<Node>, String),
    Unary(char, Box<Node>),
    Binary(Operator, Box<Node>, Box<Node>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// This is `array[index]`.
    Index,
}

impl Expression {
    /// Parses an expression whose names mean what they do in the code at `address`.
    pub fn parse(text: &str, image: &Image, variables: &Variables, address: u32) -> Result<Self, String> {
        parse::parse(text, image, variables, address)
    }

    /// Returns the register, if the expression is just that.
    pub fn as_register(&self) -> Option<Resource> {
        if let Node::Register(register) = self.root { Some(register) } else { None }
    }

    /// A condition that cannot be worked out, as after a null pointer, stops the program so that the user sees why.
    pub fn into_condition(self, variables: Rc<Variables>) -> Condition {
        Rc::new(move |guest: &Guest| {
            let inspector = Inspector { guest, frame: Frame::innermost(guest), variables: &variables };
            inspector.holds(&self).unwrap_or(true)
        })
    }
}
