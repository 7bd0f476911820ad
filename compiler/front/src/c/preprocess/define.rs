//! Carries out `#define` (C11 6.10.3). A body is worked out once, into the pieces that each expansion puts together.

use std::rc::Rc;

use mipskit_diagnostics::Diagnostic;
use rustc_hash::FxHashMap;

use super::predefined::Computed;
use super::{Form, Language, MacroSlot, Preprocessor};
use crate::c::lexer::{Kind, Token};
use crate::c::names::{Name, word};
use crate::c::source::{Checked, Span};
use crate::ids::Id;

pub struct Macro {
    pub span: Span,
    /// This is `None` for an object-like macro, which is used without parentheses.
    pub parameters: Option<Parameters>,
    pub body: Vec<Piece>,
    pub computed: Option<Computed>,
    /// The text after `#define`, which is kept only if the macros are to be listed.
    pub text: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parameters {
    pub count: usize,
    /// The last parameter takes all further arguments.
    pub variadic: bool,
}

#[derive(PartialEq, Eq)]
pub struct Piece {
    pub content: Content,
    pub space_before: bool,
    /// The piece follows `#`.
    pub stringized: bool,
    /// The piece follows `##`.
    pub pasted: bool,
}

#[derive(PartialEq, Eq)]
pub enum Content {
    Token(Kind, Name),
    Argument(usize),
    /// The pieces inside `__VA_OPT__(...)`.
    IfVariadic(Vec<Piece>),
}

type ParameterNumbers = FxHashMap<Name, usize>;

impl Preprocessor<'_> {
    pub(super) fn slot(&mut self, name: Name) -> &mut MacroSlot {
        if self.macros.len() <= name.index() {
            self.macros.resize(name.index() + 1, MacroSlot::default());
        }
        &mut self.macros[name.index()]
    }

    pub(super) fn definition(&self, name: Name) -> Option<&Rc<Macro>> {
        self.macros.get(name.index())?.definition.as_ref()
    }

    /// Reads the name of the macro that a directive is about.
    pub(super) fn macro_name(&mut self, directive: Token) -> Checked<Token> {
        match self.token_in_line() {
            Some(token) if token.name == word::DEFINED => Err(self.error(token.span, "`defined` cannot name a macro")),
            Some(token) if token.kind == Kind::Identifier => Ok(token),
            other => Err(self.error(other.unwrap_or(directive).span, "expected the name of a macro")),
        }
    }

    pub(super) fn define(&mut self, directive: Token) -> Checked<()> {
        let name = self.macro_name(directive)?;
        let line = self.rest_of_line();
        let mut numbers = ParameterNumbers::default();
        let (parameters, body) = match line.first() {
            Some(open) if open.name == word::LEFT_PAREN && !open.space_before => {
                let (variadic, body) = self.parameters(&line, &mut numbers)?;
                (Some(Parameters { count: numbers.len(), variadic }), body)
            }
            _ => (None, &line[..]),
        };
        let text = (self.form == Some(Form::Macros)).then(|| {
            let head: String = line[..line.len() - body.len()].iter().map(|it| self.names.text(it.name)).collect();
            format!("{}{head} {}", self.names.text(name.name), self.spell(body))
        });
        let mut body = self.pieces(body, parameters, &numbers)?;
        if let Some(first) = body.first_mut() {
            first.space_before = false;
        }
        if let Some(old) = self.definition(name.name)
            && (old.parameters != parameters || old.body != body)
            && (old.computed.is_some() || !self.sources.is_system(old.span))
        {
            let mut warning = Diagnostic::warning(format!("macro `{}` is redefined", self.names.text(name.name)));
            if old.computed.is_none() {
                warning = warning.note_at("it was defined differently here", self.sources.excerpt(old.span));
            }
            self.sources.report(name.span, warning);
        }
        self.slot(name.name).definition =
            Some(Rc::new(Macro { span: name.span, parameters, body, computed: None, text }));
        Ok(())
    }

    /// Reads the list that `line` starts with. Returns whether it ends in `...`, and the tokens after it.
    fn parameters<'line>(
        &self,
        line: &'line [Token],
        numbers: &mut ParameterNumbers,
    ) -> Checked<(bool, &'line [Token])> {
        let at = |index: usize| line.get(index).copied().unwrap_or(Token::end(line[line.len() - 1].span));
        if at(1).name == word::RIGHT_PAREN {
            return Ok((false, &line[2..]));
        }
        let mut index = 1;
        loop {
            let token = at(index);
            let (name, variadic, length) = match (token.kind, token.name, at(index + 1).name) {
                (_, word::ELLIPSIS, _) => (word::VA_ARGS, true, 1),
                (Kind::Identifier, name, word::ELLIPSIS) => (name, true, 2),
                (Kind::Identifier, name, _) => (name, false, 1),
                _ => return Err(self.error(token.span, "expected the name of a macro parameter")),
            };
            if numbers.insert(name, numbers.len()).is_some() {
                return Err(self.error(token.span, format!("two parameters are called `{}`", self.names.text(name))));
            }
            index += length + 1;
            match at(index - 1).name {
                word::RIGHT_PAREN => return Ok((variadic, &line[index..])),
                word::COMMA if !variadic => {}
                _ => return Err(self.error(at(index - 1).span, "expected `)` after the macro's parameters")),
            }
        }
    }

    fn pieces(
        &self,
        body: &[Token],
        parameters: Option<Parameters>,
        numbers: &ParameterNumbers,
    ) -> Checked<Vec<Piece>> {
        if let Some(paste) = body.first().into_iter().chain(body.last()).find(|token| token.name == word::PASTE) {
            return Err(self.error(paste.span, "`##` needs a token on each side"));
        }
        let variadic = parameters.is_some_and(|parameters| parameters.variadic);
        let is_operand = |token: &Token| numbers.contains_key(&token.name) || variadic && token.name == word::VA_OPT;
        let mut pieces = Vec::with_capacity(body.len());
        let (mut rest, mut pasted) = (body, false);
        while let Some(first) = rest.split_off_first() {
            if first.name == word::PASTE {
                pasted = true;
                continue;
            }
            let stringized = first.name == word::HASH && rest.first().is_some_and(is_operand);
            if first.name == word::HASH && !stringized && parameters.is_some() && self.language == Language::C {
                return Err(self.error(first.span, "`#` must be followed by a parameter of the macro"));
            }
            let token = if stringized { rest.split_off_first().unwrap_or(first) } else { first };
            let content = match numbers.get(&token.name) {
                Some(&number) => Content::Argument(number),
                None if is_operand(token) => {
                    Content::IfVariadic(self.pieces(self.optional_text(token, &mut rest)?, parameters, numbers)?)
                }
                None => Content::Token(token.kind, token.name),
            };
            pieces.push(Piece { content, space_before: first.space_before, stringized, pasted });
            pasted = false;
        }
        Ok(pieces)
    }

    /// Takes the parentheses after `__VA_OPT__` from `rest`, and returns what they hold.
    fn optional_text<'line>(&self, keyword: &Token, rest: &mut &'line [Token]) -> Checked<&'line [Token]> {
        let mut depth = 0;
        for (index, token) in rest.iter().enumerate() {
            depth += i32::from(token.name == word::LEFT_PAREN) - i32::from(token.name == word::RIGHT_PAREN);
            if token.name == word::VA_OPT || index == 0 && depth != 1 {
                break;
            } else if depth == 0 {
                let inside = &rest[1..index];
                *rest = &rest[index + 1..];
                return Ok(inside);
            }
        }
        Err(self.error(keyword.span, "`__VA_OPT__` needs parentheses, with no other `__VA_OPT__` inside"))
    }
}
