//! Parses the statements of a function.

use std::ops::Range;

use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_sort::StableSort;

use super::body::{Body, Meaning};
use super::header::{Declarator, check_separate};
use super::operand::{Place, adapted, type_error};
use super::tokens::{Line, ParseError, Parsed, Token};
use super::{MAX_OBJECT_BYTES, leading_keyword};
use crate::program::{Access, Parameter, Passing, Role, Signature, SymbolKind};
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Width};
use crate::tac::{Call, Case, Condition, Operand, Operation, Terminator};

const KEYWORDS: [&str; 25] = [
    "if",
    "ifFalse",
    "iffalse",
    "ifz",
    "goto",
    "switch",
    "return",
    "param",
    "call",
    "tailcall",
    "trap",
    "unreachable",
    "copy",
    "clear",
    "check",
    "barrier",
    "alloca",
    "save_stack",
    "restore_stack",
    "varargs",
    "frame_address",
    "pair",
    "high",
    "minus",
    "rotr",
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word) || unary_op(word).is_some()
}

fn unary_op(word: &str) -> Option<UnaryOp> {
    use UnaryOp::*;
    match word {
        "-" | "minus" | "neg" => Some(Negate),
        "~" | "not" => Some(Complement),
        "abs" => Some(Abs),
        "sqrt" => Some(Sqrt),
        "extend8" => Some(SignExtend8),
        "extend16" => Some(SignExtend16),
        "clz" => Some(CountLeadingZeros),
        "bswap" => Some(ByteSwap),
        _ => {
            let (kind, ty) = word.split_once("to_")?;
            let ty = Type::ALL.into_iter().find(|known| known.name() == ty)?;
            [("", Convert(ty)), ("unsigned_", ConvertUnsigned(ty)), ("bits_", Reinterpret(ty))]
                .into_iter()
                .find_map(|(prefix, op)| (prefix == kind).then_some(op))
        }
    }
}

/// Parses an infix operator. The `u` is part of the operator in `a <u b`, but is a variable in `a <u`.
fn binary_op(line: &mut Line) -> Option<BinaryOp> {
    use BinaryOp::*;
    let arithmetic = [Add, Sub, Mul, Div, DivUnsigned, Rem, RemUnsigned, And, Or, Xor, MulHigh, MulHighUnsigned];
    let shifts = [ShiftLeft, ShiftRight, ShiftRightUnsigned, RotateRight];
    let named = |symbol: &str| {
        arithmetic.into_iter().chain(shifts).chain(Comparison::ALL.map(Compare)).find(|op| op.symbol() == symbol)
    };
    let has_suffix = matches!(line.spelling(1), "u" | "h" | "hu")
        && line.ahead(2).is_some()
        && !matches!(line.spelling(2), "goto" | "[");
    if let Some(op) = named(&[line.spelling(0), line.spelling(1)].concat()).filter(|_| has_suffix) {
        line.skip();
        line.skip();
        return Some(op);
    }
    let symbol = if line.spelling(0) == "<>" { "!=" } else { line.spelling(0) };
    named(symbol).inspect(|_| line.skip())
}

impl Body<'_, '_> {
    pub fn line(&mut self, line: &mut Line) -> Parsed<()> {
        while line.spelling(1) == ":" && line.ahead(0).is_some() {
            self.capture_arguments();
            self.place_label(line)?;
        }
        match leading_keyword(line) {
            _ if line.is_done() => {}
            "end" => {
                line.skip();
                _ = line.name();
            }
            "label" if line.eat("label") => self.place_addressed_label(line)?,
            _ => self.statement(line)?,
        }
        line.end().map_err(|error| error.help("a statement has at most one operator"))
    }

    fn statement(&mut self, line: &mut Line) -> Parsed<()> {
        let span = line.span().start..line.text.len();
        let is_assignment = matches!(line.spelling(1), "=" | "[");
        let word = if is_assignment { String::new() } else { line.spelling(0).to_owned() };
        let has_width = Width::ALL.iter().any(|width| width.name() == word);
        let is_store = has_width && (line.spelling(1) == "*" || line.spelling(2) == "[" || line.spelling(1) == "-");
        if !matches!(word.as_str(), "param" | "call" | "tailcall") && line.spelling(2) != "call" {
            self.capture_arguments();
        }
        if matches!(word.as_str(), "local" | "var") || (has_width && !is_store) {
            return self.declarations(line);
        }
        if !KEYWORDS.contains(&word.as_str()) {
            return self.assignment(line);
        }
        line.skip();
        let effect = match word.as_str() {
            "param" => return self.argument(line),
            "call" => Operation::Call(self.call(line, None)?),
            "copy" | "clear" => self.bytes(line, word == "copy")?,
            "check" => {
                let (index, length) = self.two_operands(line)?;
                Operation::CheckBounds { index, length }
            }
            "restore_stack" => Operation::RestoreStack(self.operand(line)?),
            "barrier" => Operation::Barrier,
            _ => return self.jump(&word, line, span),
        };
        self.check(&effect, span)?;
        self.push(None, effect);
        Ok(())
    }

    fn declarations(&mut self, line: &mut Line) -> Parsed<()> {
        _ = line.eat("local") || line.eat("var");
        let width = line.width();
        loop {
            let span = line.span();
            self.declare(&Declarator::read_after(line, width)?, Role::Local, span)?;
            if !line.eat(",") {
                return Ok(());
            }
        }
    }

    fn assignment(&mut self, line: &mut Line) -> Parsed<()> {
        let first = line.span();
        let place = self.place(line)?;
        if !line.eat("=") {
            let Place::Name(name, span) = place else { return line.expected("`=`") };
            let error = ParseError::new(format!("`{name}` does not start a statement"), span);
            return Err(error.help("a function is called with `param x` for each argument, and then `call name`"));
        }
        let wanted = match &place {
            Place::Name(name, _) => self.look_up(name).and_then(|meaning| match meaning {
                Meaning::Temp(temp) => Some(self.function.temps[temp].ty),
                Meaning::Scalar(_, width) => Some(width.ty()),
                Meaning::Array(..) => None,
            }),
            Place::Memory { access, is_sized, .. } => is_sized.then(|| access.width.ty()),
            Place::Value(_) => return Err(ParseError::new("this cannot be assigned", first)),
        };
        let start = line.span().start;
        let operation = self.operation(line, wanted)?;
        let span = start..line.last_span().end;
        let ty = self
            .check(&operation, span.clone())?
            .ok_or_else(|| ParseError::new("this function has no result", span.clone()))?;
        if let Some(wanted) = wanted.filter(|&wanted| wanted != ty) {
            return Err(type_error(format!("an {} cannot be assigned to an {}", ty.name(), wanted.name()), span));
        }
        self.assign(place, operation, ty, span)
    }

    fn assign(&mut self, place: Place, operation: Operation, ty: Type, span: Range<usize>) -> Parsed<()> {
        let (base, index, access) = match place {
            Place::Name(name, span) => match self.meaning(&name, ty, span.clone(), true)? {
                Meaning::Temp(temp) => {
                    self.push(Some(temp), operation);
                    return Ok(());
                }
                Meaning::Scalar(address, width) => (address, Operand::int(0), Access::plain(width)),
                Meaning::Array(..) => {
                    return Err(ParseError::new(format!("`{name}` is an address, and cannot be assigned"), span));
                }
            },
            Place::Memory { base, index, access, is_sized } => {
                (base, index, Access { width: if is_sized { access.width } else { ty.into() }, ..access })
            }
            Place::Value(_) => unreachable!("refused before"),
        };
        let value = if let Operation::Copy(value) = operation { value } else { self.compute(operation, span)? };
        let address = self.address(base, index);
        self.push(None, Operation::Store { address, value, access });
        Ok(())
    }

    /// Parses the right-hand side of an assignment.
    fn operation(&mut self, line: &mut Line, wanted: Option<Type>) -> Parsed<Operation> {
        let word = line.spelling(0).to_owned();
        // A word such as `high` is the name of a variable if an infix operator, or nothing, follows it.
        let has_operand = match line.ahead(1) {
            Some(Token::Punctuator("-" | "&" | "*")) => word == "call" || line.touches_next(1),
            Some(Token::Punctuator(_)) | None => false,
            Some(_) => true,
        };
        let is_negative_constant = word == "-" && matches!(line.ahead(1), Some(Token::Integer { .. } | Token::Real(_)));
        if let Some(op) = unary_op(&word).filter(|_| has_operand && !is_negative_constant) {
            line.skip();
            return Ok(Operation::Unary(op, self.operand(line)?));
        }
        Ok(match word.as_str() {
            "call" if has_operand && line.eat(&word) => Operation::Call(self.call(line, Some(wanted))?),
            "high" if has_operand && line.eat(&word) => Operation::High(self.operand(line)?),
            "alloca" if has_operand && line.eat(&word) => Operation::Allocate(self.operand(line)?),
            "pair" if has_operand && line.eat(&word) => {
                let (low, high) = self.two_operands(line)?;
                Operation::Pair { low, high }
            }
            "!" if line.eat(&word) => {
                let operand = self.operand(line)?;
                Operation::Binary(
                    BinaryOp::Compare(Comparison::Eq),
                    operand,
                    Operand::zero(self.function.type_of(operand)),
                )
            }
            "save_stack" if line.eat(&word) => Operation::SaveStack,
            "frame_address" if line.eat(&word) => Operation::FrameAddress,
            "varargs" if line.eat(&word) => match self.function.signature.passing {
                Passing::Variadic => Operation::UnnamedArguments,
                _ => return Err(ParseError::new("this function's parameters do not end with `...`", line.last_span())),
            },
            "phi" if line.spelling(1) == "(" => {
                return Err(
                    ParseError::new("SSA form is not read back", line.span()).help("`--emit tac` prints what is")
                );
            }
            _ => self.infix(line, wanted)?,
        })
    }

    fn infix(&mut self, line: &mut Line, wanted: Option<Type>) -> Parsed<Operation> {
        let place = self.place(line)?;
        if line.is_done() {
            return Ok(match (self.reading(place, wanted)?, wanted) {
                (Operation::Copy(value), Some(ty)) => Operation::Copy(adapted(value, ty)),
                (operation, _) => operation,
            });
        }
        let left = self.fetch(place, line.last_span())?;
        if line.eat("?") {
            let then = self.operand(line)?;
            line.expect(":")?;
            let otherwise = self.operand(line)?;
            let (then, otherwise) = self.match_types(then, otherwise);
            return Ok(Operation::Select { condition: left, then, otherwise });
        }
        if let Some((_, op)) =
            [("&&", BinaryOp::And), ("||", BinaryOp::Or)].into_iter().find(|(mark, _)| line.eat(mark))
        {
            let right = self.operand(line)?;
            let truth = |value| Operation::Binary(BinaryOp::Compare(Comparison::Ne), value, Operand::int(0));
            return Ok(Operation::Binary(
                op,
                self.compute(truth(left), line.last_span())?,
                self.compute(truth(right), line.last_span())?,
            ));
        }
        let op = binary_op(line).map_or_else(|| line.expected("an operator"), Ok)?;
        let right = self.operand(line)?;
        let (left, right) = if op.is_shift() { (left, right) } else { self.match_types(left, right) };
        Ok(Operation::Binary(op, left, right))
    }

    /// Converts an operand that is a constant to the type of the other operand.
    fn match_types(&self, left: Operand, right: Operand) -> (Operand, Operand) {
        let right = adapted(right, self.function.type_of(left));
        (adapted(left, self.function.type_of(right)), right)
    }

    fn two_operands(&mut self, line: &mut Line) -> Parsed<(Operand, Operand)> {
        let first = self.operand(line)?;
        line.expect(",")?;
        Ok((first, self.operand(line)?))
    }

    fn bytes(&mut self, line: &mut Line, copies: bool) -> Parsed<Operation> {
        let (to, from) = if copies { self.two_operands(line)? } else { (self.operand(line)?, Operand::int(0)) };
        line.expect(",")?;
        let (size, align) = (line.count("a size in bytes", MAX_OBJECT_BYTES)?, line.alignment()?.unwrap_or(1));
        Ok(if copies {
            Operation::CopyBytes { to, from, size, align }
        } else {
            Operation::ClearBytes { to, size, align }
        })
    }

    fn argument(&mut self, line: &mut Line) -> Parsed<()> {
        let value = self.operand(line)?;
        let parameter = if line.eat(",") {
            Parameter::Aggregate {
                size: line.count("a size in bytes", MAX_OBJECT_BYTES)?,
                align: line.alignment()?.unwrap_or(4),
            }
        } else {
            Parameter::Scalar(self.function.type_of(value))
        };
        self.pending.push((value, parameter));
        Ok(())
    }

    /// Copies the pending arguments, since `param x` passes the value that `x` has at that line, whatever comes between
    /// it and the call.
    fn capture_arguments(&mut self) {
        for index in self.captured..self.pending.len() {
            if let Operand::Temp(temp) = self.pending[index].0 {
                let copy = self.function.new_temp(self.function.temps[temp].ty);
                self.push(Some(copy), Operation::Copy(temp.into()));
                self.pending[index].0 = copy.into();
            }
        }
        self.captured = self.pending.len();
    }

    /// Parses a call. `result` is `None` if the result is dropped, and otherwise holds its type, if that is known.
    fn call(&mut self, line: &mut Line, result: Option<Option<Type>>) -> Parsed<Box<Call>> {
        let span = line.span();
        let (callee, known) = self.callee(line)?;
        let mut arguments = self.arguments(line)?;
        self.capture_arguments();
        let stated = [("variadic", Passing::Variadic), ("separate", Passing::Separate)]
            .into_iter()
            .find(|(word, _)| line.eat(word));
        let passing = stated
            .map(|(_, passing)| passing)
            .or(known.as_ref().map(|known| known.passing))
            .unwrap_or(Passing::Standard);
        for ((argument, parameter), wanted) in
            arguments.iter_mut().zip(known.iter().flat_map(|known| &known.parameters))
        {
            if let (Parameter::Scalar(_), &Parameter::Scalar(ty)) = (*parameter, wanted) {
                *argument = adapted(*argument, ty);
                *parameter = Parameter::Scalar(self.function.type_of(*argument));
            }
        }
        let result = match &known {
            Some(known) => known.result.or(result.flatten()),
            None => result.map(|wanted| wanted.unwrap_or(Type::I32)),
        };
        let (arguments, parameters) = arguments.into_iter().unzip();
        let signature = Signature { parameters, result, passing };
        if passing == Passing::Separate {
            check_separate(&signature, line)?;
        }
        // A mismatch is only a warning. C without prototypes may make such a call, and its printed code must read back.
        let fits = |known: &Signature| match known.passing {
            Passing::Variadic => signature.parameters.starts_with(&known.parameters),
            _ => signature.parameters == known.parameters,
        };
        if known.is_some_and(|known| !fits(&known)) {
            let excerpt = Excerpt::of_line(self.file.name, line.number, line.text, span);
            self.file.add(
                Diagnostic::warning("the arguments differ in number or type from this function's parameters")
                    .at(excerpt),
            );
        }
        Ok(Box::new(Call::new(callee, arguments, signature)))
    }

    /// Parses the function to call. Also returns its signature, if this file defines it.
    fn callee(&mut self, line: &mut Line) -> Parsed<(Operand, Option<Signature>)> {
        if line.eat("*") {
            return Ok((self.operand(line)?, None));
        }
        let name = line.name()?;
        let known = self.file.names.get(&name).and_then(|global| global.signature.clone());
        if known.is_none() && matches!(self.look_up(&name), Some(Meaning::Temp(_) | Meaning::Scalar(..))) {
            return Ok((self.fetch(Place::Name(name, line.last_span()), line.last_span())?, None));
        }
        Ok((Operand::Symbol(self.file.symbol(&name, SymbolKind::Function), 0), known))
    }

    /// Parses the arguments of a call: `(a, b)`, or `, N` for the last N `param`s, or nothing for all of them.
    fn arguments(&mut self, line: &mut Line) -> Parsed<Vec<(Operand, Parameter)>> {
        let mut count = self.pending.len();
        if line.eat("(") {
            count = 0;
            while !line.eat(")") {
                if count > 0 {
                    line.expect(",")?;
                }
                let value = self.operand(line)?;
                self.pending.push((value, Parameter::Scalar(self.function.type_of(value))));
                count += 1;
            }
        } else if line.eat(",") || matches!(line.ahead(0), Some(Token::Integer { .. })) {
            count = line.count("the number of arguments", u32::MAX)? as usize;
        }
        let Some(others) = self.pending.len().checked_sub(count) else {
            let message = format!("this call takes {count} `param`, but finds {}", self.pending.len());
            return Err(ParseError::new(message, line.last_span()));
        };
        self.captured = self.captured.min(others);
        Ok(self.pending.split_off(others))
    }

    fn jump(&mut self, word: &str, line: &mut Line, span: Range<usize>) -> Parsed<()> {
        let terminator = match word {
            "if" | "ifFalse" | "iffalse" | "ifz" => return self.branch(line, word == "if"),
            "goto" if line.eat("*") => Terminator::ComputedGoto { address: self.operand(line)?, edges: Vec::new() },
            "goto" => Terminator::Jump(self.target(line, 0)?),
            "switch" => return self.switch(line),
            "return" if line.is_done() => Terminator::Return(self.function.signature.result.map(Operand::zero)),
            "return" => {
                let result = self.function.signature.result.unwrap_or(Type::I32);
                let value = adapted(self.operand(line)?, result);
                let found = self.function.type_of(value);
                if self.function.signature.result != Some(found) {
                    let error =
                        ParseError::new(format!("this function does not return an {}", found.name()), line.last_span());
                    return Err(error.help("give the type after the parameters: `function half(f64 x) -> f64`"));
                }
                Terminator::Return(Some(value))
            }
            "tailcall" => {
                let call = self.call(line, self.function.signature.result.map(Some))?;
                if [call.signature.passing, self.function.signature.passing] != [Passing::Separate; 2] {
                    return Err(ParseError::new("`tailcall` needs both functions to be `separate`", span));
                }
                Terminator::TailCall(call)
            }
            "trap" => Terminator::Trap,
            "unreachable" => Terminator::Unreachable,
            _ => return Err(ParseError::new(format!("`{word}` gives a value, which must be assigned"), span)),
        };
        self.finish(terminator);
        Ok(())
    }

    fn branch(&mut self, line: &mut Line, jumps_if: bool) -> Parsed<()> {
        let start = line.span().start;
        let is_bracketed = line.eat("(");
        let left = self.operand(line)?;
        let op = if line.eat("=") { Some(BinaryOp::Compare(Comparison::Eq)) } else { binary_op(line) };
        let (comparison, right) = match op {
            None => (Comparison::Ne, Operand::int(0)),
            Some(BinaryOp::Compare(comparison)) => (comparison, self.operand(line)?),
            Some(_) => return Err(ParseError::new("expected a comparison or `goto`", line.last_span())),
        };
        let (left, right) = self.match_types(left, right);
        self.check(&Operation::Binary(BinaryOp::Compare(comparison), left, right), start..line.last_span().end)?;
        if is_bracketed {
            line.expect(")")?;
        }
        line.eat("then");
        line.expect("goto")?;
        let mut edges = [self.target(line, usize::from(!jumps_if))?, self.fall_through()];
        let has_else = line.eat("else");
        if has_else {
            line.eat("goto");
            edges[1] = self.target(line, usize::from(jumps_if))?;
        }
        if !jumps_if {
            edges.reverse();
        }
        let probability = if line.eat("{") { Some(probability(line)?) } else { None };
        self.finish(Terminator::Branch { condition: Condition { comparison, left, right }, edges, probability });
        if !has_else {
            self.block();
        }
        Ok(())
    }

    /// Parses `switch x, 1: L1, 3 to 5: L2, default: L3`. If there is no default, control falls through to the next
    /// line.
    fn switch(&mut self, line: &mut Line) -> Parsed<()> {
        let value = self.operand(line)?;
        let ty = self.function.type_of(value);
        let bound = |line: &mut Line| {
            let constant = line.constant()?.filter(|constant| constant.ty() == Type::I32 || constant.ty() == ty);
            constant
                .and_then(|constant| constant.as_integer())
                .map_or_else(|| line.expected("an integer or `default`"), Ok)
        };
        let (mut cases, mut edges, mut has_default) = (Vec::new(), vec![self.fall_through()], false);
        while line.eat(",") {
            if line.eat("default") {
                line.expect(":")?;
                (edges[0], has_default) = (self.target(line, 0)?, true);
            } else {
                let low = bound(line)?;
                let high = if line.eat("to") { bound(line)? } else { low };
                line.expect(":")?;
                cases.push(Case { low, high, edge: edges.len(), probability: None });
                edges.push(self.target(line, edges.len())?);
            }
        }
        cases.stable_sort_by_key(|case| case.low);
        self.finish(Terminator::Switch { value, cases, edges });
        if !has_default {
            self.block();
        }
        Ok(())
    }
}

fn probability(line: &mut Line) -> Parsed<f32> {
    let real = line.constant()?.and_then(|value| value.as_real()).filter(|real| (0.0..=1.0).contains(real));
    let real = real.map_or_else(|| line.expected("a probability, from 0.0 to 1.0"), Ok)?;
    line.expect("}").map(|()| real as f32)
}
