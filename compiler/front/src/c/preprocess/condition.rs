//! Evaluates the expression of an `#if` (C11 6.10.1). The ordinary parser reads it, and all its integers have 64 bits.

use super::predefined::Computed;
use super::{Preprocessor, Tokens};
use crate::c::ast::{Binary, Expr, ExprKind, Unary};
use crate::c::lexer::{Kind, Token};
use crate::c::names::word;
use crate::c::parse::Parser;
use crate::c::source::Checked;
use crate::c::translate::{is_builtin, is_known_attribute};
use crate::scalar::Value;

#[derive(Clone, Copy)]
struct Number {
    value: i64,
    signed: bool,
}

impl From<bool> for Number {
    fn from(truth: bool) -> Self {
        Self { value: truth.into(), signed: true }
    }
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, directive: Token) -> Checked<bool> {
        let line = self.rest_of_line();
        self.push_list(&line);
        let mut tokens = Vec::new();
        let mut outcome = Ok(());
        loop {
            let token = self.next_expanded();
            match token.kind {
                Kind::End => break,
                Kind::Identifier => {
                    let truth = self.name_in_condition(token);
                    outcome = outcome.and(truth.map(drop));
                    tokens.push(Token::new(
                        Kind::Number,
                        if let Ok(true) = truth { word::ONE } else { word::ZERO },
                        token.span,
                    ));
                }
                _ => tokens.push(token),
            }
        }
        outcome?;
        tokens.push(Token::end(line.last().unwrap_or(&directive).span));
        let input = Tokens { tokens, dialect: self.output.dialect.clone(), ..Tokens::default() };
        let expr = Parser::new(input, self.names, self.sources).whole_expression()?;
        Ok(self.evaluate(&expr, true)?.value != 0)
    }

    /// Evaluates a name that is left after expansion. It is 0, unless it is an operator such as `defined` or
    /// `__has_include`.
    fn name_in_condition(&mut self, name: Token) -> Checked<bool> {
        let question = self.definition(name.name).and_then(|definition| definition.computed);
        if name.name != word::DEFINED && question.is_none() {
            return Ok(false);
        }
        let operand = self.operand(name)?;
        if question == Some(Computed::HasInclude) {
            let header = self.header_name(&operand, name.span)?;
            return Ok(matches!(self.find_header(&header, false), Ok(Some(_))));
        }
        let [Token { kind: Kind::Identifier, name: subject, .. }] = operand[..] else {
            return Err(self.error(name.span, format!("`{}` takes one name", self.names.text(name.name))));
        };
        Ok(match question {
            Some(Computed::HasAttribute) => is_known_attribute(&self.names.text(subject)),
            Some(_) => is_builtin(&self.names.text(subject)),
            None => self.definition(subject).is_some(),
        })
    }

    /// Reads an operand without expanding it: one token, or all those in parentheses.
    fn operand(&mut self, operator: Token) -> Checked<Vec<Token>> {
        let mut tokens = Vec::new();
        loop {
            let token = self.next_unexpanded();
            if token.kind == Kind::End {
                self.pending.push(token);
                return Err(self.error(operator.span, format!("`{}` is incomplete", self.names.text(operator.name))));
            } else if tokens.is_empty() && token.name != word::LEFT_PAREN {
                return Ok(vec![token]);
            } else if token.name == word::RIGHT_PAREN {
                return Ok(tokens.split_off(1));
            }
            tokens.push(token);
        }
    }

    /// An operand that is not `live` matters only for its sign, and may divide by zero.
    fn evaluate(&self, expr: &Expr, live: bool) -> Checked<Number> {
        Ok(match &expr.kind {
            &ExprKind::Integer { value, written_unsigned, .. } => {
                Number { value: value as i64, signed: !written_unsigned }
            }
            ExprKind::Parenthesized(inner) | ExprKind::Unary(Unary::Plus, inner) => self.evaluate(inner, live)?,
            ExprKind::Unary(Unary::Not, inner) => (self.evaluate(inner, live)?.value == 0).into(),
            ExprKind::Unary(op @ (Unary::Minus | Unary::Complement), inner) => {
                let Number { value, signed } = self.evaluate(inner, live)?;
                Number { value: if *op == Unary::Minus { value.wrapping_neg() } else { !value }, signed }
            }
            ExprKind::Logical { is_and, left, right } => {
                let decided = (self.evaluate(left, live)?.value != 0) != *is_and;
                let right = self.evaluate(right, live && !decided)?.value != 0;
                if decided { !is_and } else { right }.into()
            }
            ExprKind::Comma(left, right) => self.evaluate(left, live).and_then(|_| self.evaluate(right, live))?,
            ExprKind::Conditional { condition, then: Some(then), otherwise } => {
                let holds = self.evaluate(condition, live)?.value != 0;
                let (then, otherwise) =
                    (self.evaluate(then, live && holds)?, self.evaluate(otherwise, live && !holds)?);
                Number {
                    value: if holds { then.value } else { otherwise.value },
                    signed: then.signed && otherwise.signed,
                }
            }
            ExprKind::Binary(op, left, right) => {
                match apply(*op, self.evaluate(left, live)?, self.evaluate(right, live)?) {
                    None if live => return Err(self.error(expr.span, "division by zero in `#if`")),
                    result => result.unwrap_or(false.into()),
                }
            }
            _ => return Err(self.error(expr.span, "`#if` takes only integers and the operators on them")),
        })
    }
}

fn apply(op: Binary, left: Number, right: Number) -> Option<Number> {
    let signed = left.signed && (op.is_shift() || right.signed);
    let value = op.on_scalars(signed).evaluate(Value::I64(left.value), Value::I64(right.value))?.as_integer()?;
    Some(Number { value, signed: signed || op.is_comparison() })
}
