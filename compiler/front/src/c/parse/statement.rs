//! Parses statements (C11 6.8).

use super::Parser;
use crate::c::ast::{Asm, AsmOperand, Block, Expr, For, Label, Statement, StatementKind};
use crate::c::names::{Name, word};
use crate::c::source::{Checked, Reported, Span};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Checked<Block> {
        let open = self.peek().span;
        self.expect(word::LEFT_BRACE)?;
        let mut local_labels = Vec::new();
        while self.eat(word::LABEL) {
            local_labels.extend(self.separated(Self::identifier)?.into_iter().map(|(name, _)| name));
            self.expect(word::SEMICOLON)?;
        }
        let items = self.scoped(Self::block_items);
        if !self.sees(word::RIGHT_BRACE) {
            self.error(open, "this `{` is never closed");
            self.stopped = true;
            return Err(Reported);
        }
        Ok(Block { local_labels, items, end: self.advance().span })
    }

    fn block_items(&mut self) -> Vec<Statement> {
        let mut items = Vec::new();
        while !self.sees(word::RIGHT_BRACE) && !self.is_finished() {
            let (start, span) = (self.at, self.peek().span);
            let kind = self.nested(|parser| parser.labeled(true));
            items.push(Statement {
                kind: kind.unwrap_or_else(|_| StatementKind::Declaration(Box::new(self.recover(start)))),
                span,
            });
        }
        items
    }

    /// Parses the body of a conditional or a loop.
    fn statement(&mut self) -> Checked<Box<Statement>> {
        let span = self.peek().span;
        Ok(Box::new(Statement { kind: self.nested(|parser| parser.scoped(|parser| parser.labeled(false)))?, span }))
    }

    /// Parses a body, and warns of a `;` straight after the `)`. That is allowed before an `else`, and at the end of a
    /// loop that has no block after it.
    fn body_after_head(&mut self, is_if: bool) -> Checked<Box<Statement>> {
        let (close, token, next) = (self.tokens[self.at - 1].span, self.peek(), self.ahead(1).name);
        let touches = token.name == word::SEMICOLON && token.span.start == close.start + 1 && !token.span.expanded;
        if touches && if is_if { next != word::ELSE } else { next == word::LEFT_BRACE } {
            self.sources.warn_as(
                "empty-body",
                token.span,
                "this `;` is the whole body, so what follows is not part of it",
            );
        }
        self.statement()
    }

    /// Parses a statement with its labels. As in C23, a label in a block may stand before a declaration or the closing
    /// brace.
    fn labeled(&mut self, in_block: bool) -> Checked<StatementKind> {
        let mut labels = Vec::new();
        while let Some(label) = self.label()? {
            labels.push(label);
        }
        let span = self.peek().span;
        let kind = if in_block && self.sees(word::RIGHT_BRACE) {
            StatementKind::Empty
        } else if !self.sees_declaration() {
            self.unlabeled()?
        } else if in_block || self.sees(word::ATTRIBUTE) {
            StatementKind::Declaration(Box::new(self.declaration()?))
        } else {
            return Err(self.error(span, "a declaration is not a statement; put braces around it"));
        };
        Ok(if labels.is_empty() { kind } else { StatementKind::Labeled(labels, Box::new(Statement { kind, span })) })
    }

    fn label(&mut self) -> Checked<Option<(Label, Span)>> {
        let token = self.peek();
        let label = if self.eat(word::CASE) {
            let (first, last) = self.constant_range()?;
            Label::Case(first, last)
        } else if self.eat(word::DEFAULT) {
            Label::Default
        } else if Self::is_identifier(token) && self.ahead(1).name == word::COLON {
            Label::Named(self.advance().name)
        } else {
            return Ok(None);
        };
        self.expect(word::COLON)?;
        self.attributes(&mut Vec::new())?;
        Ok(Some((label, token.span)))
    }

    fn unlabeled(&mut self) -> Checked<StatementKind> {
        match self.peek().name {
            word::LEFT_BRACE => self.block().map(StatementKind::Block),
            word::IF | word::SWITCH | word::WHILE | word::DO | word::FOR => self.scoped(Self::control),
            word::GOTO | word::CONTINUE | word::BREAK | word::RETURN => self.jump(),
            word::ASM => Ok(StatementKind::Asm(Box::new(self.asm()?))),
            word::ELSE => Err(self.error(self.peek().span, "this `else` has no `if` before it")),
            _ => self.expression_statement(),
        }
    }

    fn expression_statement(&mut self) -> Checked<StatementKind> {
        Ok(self.optional_expression(word::SEMICOLON)?.map_or(StatementKind::Empty, StatementKind::Expr))
    }

    /// Parses an expression, if there is one, and then the token `end`.
    fn optional_expression(&mut self, end: Name) -> Checked<Option<Expr>> {
        let expr = (!self.sees(end)).then(|| self.expression()).transpose()?;
        self.expect(end)?;
        Ok(expr)
    }

    fn control(&mut self) -> Checked<StatementKind> {
        Ok(match self.advance().name {
            word::IF => {
                let (condition, then) = (self.parenthesized(Self::expression)?, self.body_after_head(true)?);
                StatementKind::If {
                    condition,
                    then,
                    otherwise: self.eat(word::ELSE).then(|| self.statement()).transpose()?,
                }
            }
            word::SWITCH => StatementKind::Switch(self.parenthesized(Self::expression)?, self.statement()?),
            word::WHILE => StatementKind::While(self.parenthesized(Self::expression)?, self.body_after_head(false)?),
            word::DO => {
                let body = self.statement()?;
                self.expect(word::WHILE)?;
                let condition = self.parenthesized(Self::expression)?;
                self.expect(word::SEMICOLON)?;
                StatementKind::DoWhile(body, condition)
            }
            _ => StatementKind::For(self.for_statement()?),
        })
    }

    fn for_statement(&mut self) -> Checked<Box<For>> {
        self.expect(word::LEFT_PAREN)?;
        let span = self.peek().span;
        let kind = match self.sees_declaration() {
            true => StatementKind::Declaration(Box::new(self.declaration()?)),
            false => self.expression_statement()?,
        };
        let condition = self.optional_expression(word::SEMICOLON)?;
        let step = self.optional_expression(word::RIGHT_PAREN)?;
        Ok(Box::new(For { start: Statement { kind, span }, condition, step, body: *self.body_after_head(false)? }))
    }

    fn jump(&mut self) -> Checked<StatementKind> {
        let kind = match self.advance().name {
            word::GOTO if self.eat(word::STAR) => StatementKind::ComputedGoto(self.expression()?),
            word::GOTO => StatementKind::Goto(self.identifier()?.0),
            word::CONTINUE => StatementKind::Continue,
            word::BREAK => StatementKind::Break,
            _ => return self.optional_expression(word::SEMICOLON).map(StatementKind::Return),
        };
        self.expect(word::SEMICOLON)?;
        Ok(kind)
    }

    pub(super) fn asm(&mut self) -> Checked<Asm> {
        self.advance();
        while self.eat(word::VOLATILE) || self.eat(word::INLINE) || self.eat(word::GOTO) {}
        self.expect(word::LEFT_PAREN)?;
        let asm = Asm {
            template: self.string_text()?,
            is_extended: self.sees(word::COLON),
            outputs: self.asm_list(Self::asm_operand)?,
            inputs: self.asm_list(Self::asm_operand)?,
            clobbers: self.asm_list(|parser| {
                let span = parser.peek().span;
                Ok((parser.string_text()?, span))
            })?,
            labels: self.asm_list(Self::identifier)?,
        };
        self.expect(word::RIGHT_PAREN)?;
        self.expect(word::SEMICOLON)?;
        Ok(asm)
    }

    fn asm_list<T>(&mut self, item: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        if !self.eat(word::COLON) || self.sees(word::COLON) || self.sees(word::RIGHT_PAREN) {
            return Ok(Vec::new());
        }
        self.separated(item)
    }

    fn asm_operand(&mut self) -> Checked<AsmOperand> {
        let mut name = None;
        if self.eat(word::LEFT_BRACKET) {
            name = Some(self.identifier()?.0);
            self.expect(word::RIGHT_BRACKET)?;
        }
        Ok(AsmOperand { name, constraint: self.string_text()?, value: self.parenthesized(Self::expression)? })
    }
}
