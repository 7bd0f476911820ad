//! Parses tokens into abstract syntax by recursive descent, with a function for each rule of C11 annex A.
//!
//! The only thing that the parser must know about meanings is which names are types, because `a * b;` is a declaration
//! if `a` is a type and a multiplication otherwise. After an error it skips to the end of the statement or declaration,
//! and goes on.

mod declaration;
mod expression;
mod literal;
mod specifier;
mod statement;

use mipskit_diagnostics::Diagnostic;

use super::ast::{Declaration, Expr};
use super::lexer::{Kind, Token};
use super::limits::MAX_NESTING;
use super::names::{Name, Names, Scoped, word};
use super::preprocess::Tokens;
use super::source::{Checked, Reported, Sources, Span};
use super::types::Ty;
use crate::stack;

pub struct Parser<'a> {
    tokens: Vec<Token>,
    packing: Vec<(usize, Option<u32>)>,
    at: usize,
    names: &'a Names,
    sources: &'a Sources,
    is_typedef: Scoped<bool>,
    /// The depth in the syntax tree of the node being parsed.
    depth: usize,
    /// The depth of the deepest node in the current chain of operators.
    deepest: usize,
    max_nesting: usize,
    plain_char: Ty,
    /// This is set once the end of the file or the limit on nesting has been reported, after which parsing cannot go
    /// on.
    stopped: bool,
}

/// Yields the file's declarations one at a time.
impl Iterator for Parser<'_> {
    type Item = Declaration;

    fn next(&mut self) -> Option<Declaration> {
        while self.eat(word::SEMICOLON) {}
        if self.is_finished() {
            return None;
        }
        let start = self.at;
        Some(self.external_declaration().unwrap_or_else(|Reported| {
            let invalid = self.recover(start);
            self.at += usize::from(self.at == start);
            invalid
        }))
    }
}

impl<'a> Parser<'a> {
    pub fn new(Tokens { mut tokens, packing, dialect, .. }: Tokens, names: &'a Names, sources: &'a Sources) -> Self {
        for token in &mut tokens {
            token.name = token.name.canonical();
        }
        Self {
            tokens,
            packing,
            at: 0,
            names,
            sources,
            is_typedef: Scoped::default(),
            depth: 0,
            deepest: 0,
            max_nesting: stack::share_of(MAX_NESTING),
            plain_char: Ty::plain_char(&dialect),
            stopped: false,
        }
    }

    /// Reads all the tokens as one expression.
    pub fn whole_expression(mut self) -> Checked<Expr> {
        let expr = self.expression()?;
        if self.peek().kind == Kind::End { Ok(expr) } else { Err(self.expected("an operator")) }
    }

    fn is_finished(&self) -> bool {
        self.peek().kind == Kind::End || self.stopped || self.sources.has_given_up()
    }

    fn peek(&self) -> Token {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn sees(&self, name: Name) -> bool {
        self.peek().name == name
    }

    fn eat(&mut self, name: Name) -> bool {
        let seen = self.sees(name);
        self.at += usize::from(seen);
        seen
    }

    fn expect(&mut self, name: Name) -> Checked<()> {
        if self.eat(name) {
            return Ok(());
        }
        let wanted = format!("`{}`", self.names.text(name));
        let previous = self.tokens[self.at.saturating_sub(1)].span;
        if self.peek().kind == Kind::Stray || !self.begins_line() {
            return Err(self.expected(&wanted));
        }
        // The missing token belongs at the end of the line before. If it is a semicolon, parsing can simply go on.
        let reported = self.error(previous, format!("expected {wanted} after this"));
        if name == word::SEMICOLON { Ok(()) } else { Err(reported) }
    }

    fn begins_line(&self) -> bool {
        let line = |token: Token| self.sources.physical_line(token.span);
        self.at > 0 && line(self.tokens[self.at - 1]) != line(self.peek())
    }

    fn is_identifier(token: Token) -> bool {
        token.kind == Kind::Identifier && !token.name.is_keyword()
    }

    fn identifier(&mut self) -> Checked<(Name, Span)> {
        if !Self::is_identifier(self.peek()) {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        Ok((token.name, token.span))
    }

    fn names_type(&self, token: Token) -> bool {
        self.is_typedef.get(token.name) == Some(true)
    }

    fn begins_type_name(&self, token: Token) -> bool {
        token.name.begins_type() || self.names_type(token)
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Reported {
        if self.stopped { Reported } else { self.sources.error(span, message) }
    }

    fn expected(&mut self, wanted: &str) -> Reported {
        let token = self.peek();
        let text = self.names.text(token.name);
        let message = match token.kind {
            Kind::End => format!("expected {wanted}, but the input ends here"),
            Kind::Stray if text.contains(['"', '\'']) => "this literal has no closing quote".to_owned(),
            Kind::Stray => format!("stray `{}` in the program", text.escape_debug()),
            Kind::String => format!("expected {wanted}, found a string"),
            _ => format!("expected {wanted}, found `{text}`"),
        };
        if !self.stopped {
            let mut error = Diagnostic::error(message);
            if token.kind == Kind::Stray && !text.is_ascii() {
                error =
                    error.help("text copied from a document may have curly quotes, dashes or odd spaces; retype it");
            }
            self.sources.report(token.span, error);
        }
        self.stopped |= token.kind == Kind::End;
        Reported
    }

    fn unsupported(&self, span: Span, what: &str) -> Reported {
        self.error(span, format!("{what} are not supported"))
    }

    /// Parses a part that lies one level deeper in the syntax tree.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.depth += 1;
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth - 1);
        let parsed = self.deepen().and_then(|()| parse(self));
        self.deepest = self.deepest.max(outer_deepest);
        self.depth -= 1;
        parsed
    }

    /// Records that what has been parsed at this level is becoming the operand of another operator, and so lies deeper.
    fn deepen(&mut self) -> Checked<()> {
        self.deepest += 1;
        if self.deepest <= self.max_nesting {
            return Ok(());
        }
        stack::ran_out();
        self.error(self.peek().span, format!("this is nested more than {} levels deep", self.max_nesting));
        self.stopped = true;
        Err(Reported)
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.is_typedef.enter();
        let parsed = parse(self);
        self.is_typedef.leave();
        parsed
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.expect(word::LEFT_PAREN)?;
        let parsed = parse(self)?;
        self.expect(word::RIGHT_PAREN)?;
        Ok(parsed)
    }

    /// Parses one or more items with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(word::COMMA) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Parses items up to and including `close`, with commas between them and perhaps one after the last.
    fn terminated<T>(&mut self, close: Name, mut item: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        while !self.sees(close) {
            items.push(item(self)?);
            if !self.eat(word::COMMA) {
                break;
            }
        }
        self.expect(close)?;
        Ok(items)
    }

    /// Skips the rest of a statement or declaration that began at token `start` and has had an error.
    fn recover(&mut self, start: usize) -> Declaration {
        let failed_at = std::mem::replace(&mut self.at, if self.stopped { self.tokens.len() - 1 } else { start });
        let is_for = self.sees(word::FOR);
        let (mut braces, mut parentheses) = (0, 0);
        let mut mentioned = Vec::new();
        while self.peek().kind != Kind::End && !(self.sees(word::RIGHT_BRACE) && braces == 0) {
            let token = self.advance();
            braces += i32::from(token.name == word::LEFT_BRACE) - i32::from(token.name == word::RIGHT_BRACE);
            parentheses += i32::from(token.name == word::LEFT_PAREN) - i32::from(token.name == word::RIGHT_PAREN);
            mentioned.extend(Self::is_identifier(token).then_some(token.name));
            let ends = match token.name {
                word::SEMICOLON => !is_for || parentheses <= 0,
                word::RIGHT_BRACE => self.begins_line() && !self.sees(word::WHILE),
                _ => token.kind == Kind::Stray && self.begins_line() && !self.sees(word::LEFT_BRACE),
            };
            if ends && braces == 0 && self.at > failed_at && !self.sees(word::ELSE) {
                break;
            }
        }
        self.stopped |= self.peek().kind == Kind::End;
        Declaration::Invalid(mentioned)
    }
}
