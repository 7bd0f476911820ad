//! Parses expressions (C11 6.5).
//!
//! The binary operators are parsed by *precedence climbing*: after an operator, the right operand takes only operators
//! that bind more tightly. In `a - b * c - d`, the right operand of the first `-` takes `b * c` and stops at the second
//! `-`, which gives `(a - (b * c)) - d`.

use super::Parser;
use crate::c::ast::{Binary, Designator, Expr, ExprKind, TypeName, TypeOrExpr, Unary};
use crate::c::lexer::Kind;
use crate::c::names::{Name, word};
use crate::c::source::{Checked, Span};

enum Infix {
    Binary(Binary),
    Logical { is_and: bool },
}

/// Returns the infix operator that a token stands for, and its precedence. A higher precedence binds more tightly.
fn infix(name: Name) -> Option<(Infix, u8)> {
    let (op, precedence) = match name {
        word::STAR => (Binary::Mul, 10),
        word::SLASH => (Binary::Div, 10),
        word::PERCENT => (Binary::Rem, 10),
        word::PLUS => (Binary::Add, 9),
        word::MINUS => (Binary::Sub, 9),
        word::SHIFT_LEFT => (Binary::ShiftLeft, 8),
        word::SHIFT_RIGHT => (Binary::ShiftRight, 8),
        word::LESS => (Binary::Lt, 7),
        word::GREATER => (Binary::Gt, 7),
        word::LESS_EQUAL => (Binary::Le, 7),
        word::GREATER_EQUAL => (Binary::Ge, 7),
        word::EQUAL => (Binary::Eq, 6),
        word::NOT_EQUAL => (Binary::Ne, 6),
        word::AMPERSAND => (Binary::And, 5),
        word::CARET => (Binary::Xor, 4),
        word::BAR => (Binary::Or, 3),
        word::AND => return Some((Infix::Logical { is_and: true }, 2)),
        word::OR => return Some((Infix::Logical { is_and: false }, 1)),
        _ => return None,
    };
    Some((Infix::Binary(op), precedence))
}

fn compound_assignment(name: Name) -> Option<Binary> {
    Some(match name {
        word::STAR_ASSIGN => Binary::Mul,
        word::SLASH_ASSIGN => Binary::Div,
        word::PERCENT_ASSIGN => Binary::Rem,
        word::PLUS_ASSIGN => Binary::Add,
        word::MINUS_ASSIGN => Binary::Sub,
        word::SHIFT_LEFT_ASSIGN => Binary::ShiftLeft,
        word::SHIFT_RIGHT_ASSIGN => Binary::ShiftRight,
        word::AMPERSAND_ASSIGN => Binary::And,
        word::CARET_ASSIGN => Binary::Xor,
        word::BAR_ASSIGN => Binary::Or,
        _ => return None,
    })
}

fn step(name: Name, postfix: bool, target: Box<Expr>) -> ExprKind {
    ExprKind::Step { op: if name == word::INCREMENT { Binary::Add } else { Binary::Sub }, postfix, target }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Checked<Expr> {
        let mut left = self.assignment()?;
        while self.sees(word::COMMA) {
            let span = self.advance().span;
            self.deepen()?;
            left = Expr { kind: ExprKind::Comma(Box::new(left), Box::new(self.assignment()?)), span };
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Checked<Expr> {
        self.nested(|parser| {
            let target = parser.conditional()?;
            let op = compound_assignment(parser.peek().name);
            if op.is_none() && !parser.sees(word::ASSIGN) {
                return Ok(target);
            }
            let span = parser.advance().span;
            Ok(Expr { kind: ExprKind::Assign(op, Box::new(target), Box::new(parser.assignment()?)), span })
        })
    }

    pub(super) fn constant_expression(&mut self) -> Checked<Expr> {
        self.nested(Self::conditional)
    }

    fn conditional(&mut self) -> Checked<Expr> {
        let condition = self.binary(1)?;
        if !self.sees(word::QUESTION) {
            return Ok(condition);
        }
        let span = self.advance().span;
        let then = if self.sees(word::COLON) { None } else { Some(Box::new(self.expression()?)) };
        self.expect(word::COLON)?;
        let otherwise = Box::new(self.constant_expression()?);
        Ok(Expr { kind: ExprKind::Conditional { condition: Box::new(condition), then, otherwise }, span })
    }

    fn binary(&mut self, min_precedence: u8) -> Checked<Expr> {
        let mut expr = self.unary()?;
        while let Some((op, precedence)) =
            infix(self.peek().name).filter(|&(_, precedence)| precedence >= min_precedence)
        {
            let span = self.advance().span;
            self.deepen()?;
            let (left, right) = (Box::new(expr), Box::new(self.nested(|parser| parser.binary(precedence + 1))?));
            let kind = match op {
                Infix::Binary(op) => ExprKind::Binary(op, left, right),
                Infix::Logical { is_and } => ExprKind::Logical { is_and, left, right },
            };
            expr = Expr { kind, span };
        }
        Ok(expr)
    }

    /// Parses a unary expression or a cast.
    fn unary(&mut self) -> Checked<Expr> {
        let token = self.peek();
        let operand = |parser: &mut Self| {
            parser.advance();
            parser.nested(Self::unary).map(Box::new)
        };
        let kind = match token.name {
            word::INCREMENT | word::DECREMENT => step(token.name, false, operand(self)?),
            word::AMPERSAND => ExprKind::AddressOf(operand(self)?),
            word::STAR => ExprKind::Dereference(operand(self)?),
            word::PLUS => ExprKind::Unary(Unary::Plus, operand(self)?),
            word::MINUS => ExprKind::Unary(Unary::Minus, operand(self)?),
            word::TILDE => ExprKind::Unary(Unary::Complement, operand(self)?),
            word::BANG => ExprKind::Unary(Unary::Not, operand(self)?),
            word::SIZEOF => ExprKind::SizeOf(self.nested(Self::sizeof_operand)?),
            word::ALIGNOF => ExprKind::AlignOf(self.nested(Self::sizeof_operand)?),
            word::AND => {
                self.advance();
                ExprKind::LabelAddress(self.identifier()?.0)
            }
            word::REAL | word::IMAG => {
                ExprKind::ComplexPart { is_imaginary: token.name == word::IMAG, operand: operand(self)? }
            }
            word::LEFT_PAREN if self.begins_type_name(self.ahead(1)) || self.is_unknown_cast(1) => {
                let ty = self.parenthesized(Self::type_name)?;
                if self.sees(word::LEFT_BRACE) {
                    return self.compound_literal(ty, token.span);
                }
                ExprKind::Cast(Box::new(ty), Box::new(self.nested(Self::unary)?))
            }
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        };
        Ok(Expr { kind, span: token.span })
    }

    /// Parses `sizeof` or `_Alignof`, and returns its operand.
    fn sizeof_operand(&mut self) -> Checked<Box<TypeOrExpr>> {
        self.advance();
        let open = self.peek();
        if open.name != word::LEFT_PAREN || !self.begins_type_name(self.ahead(1)) {
            return Ok(Box::new(TypeOrExpr::Expr(self.unary()?)));
        }
        let ty = self.parenthesized(Self::type_name)?;
        let literal = self.sees(word::LEFT_BRACE);
        Ok(Box::new(if literal {
            TypeOrExpr::Expr(self.compound_literal(ty, open.span)?)
        } else {
            TypeOrExpr::Type(ty)
        }))
    }

    fn compound_literal(&mut self, ty: TypeName, span: Span) -> Checked<Expr> {
        let kind = ExprKind::CompoundLiteral(Box::new(ty), Box::new(self.initializer()?));
        self.postfix(Expr { kind, span })
    }

    fn postfix(&mut self, mut expr: Expr) -> Checked<Expr> {
        loop {
            let token = self.peek();
            let mut span = token.span;
            let kind = match token.name {
                word::LEFT_BRACKET => ExprKind::Index(Box::new(expr), Box::new(self.subscript()?)),
                word::LEFT_PAREN => {
                    span = expr.span;
                    ExprKind::Call(Box::new(expr), self.arguments()?)
                }
                word::DOT | word::ARROW => {
                    self.advance();
                    let (member, _) = self.identifier()?;
                    ExprKind::Member { record: Box::new(expr), member, arrow: token.name == word::ARROW }
                }
                word::INCREMENT | word::DECREMENT => step(self.advance().name, true, Box::new(expr)),
                _ => return Ok(expr),
            };
            self.deepen()?;
            expr = Expr { kind, span };
        }
    }

    fn subscript(&mut self) -> Checked<Expr> {
        self.expect(word::LEFT_BRACKET)?;
        let index = self.expression()?;
        self.expect(word::RIGHT_BRACKET)?;
        Ok(index)
    }

    fn arguments(&mut self) -> Checked<Vec<Expr>> {
        self.parenthesized(|parser| {
            if parser.sees(word::RIGHT_PAREN) { Ok(Vec::new()) } else { parser.separated(Self::assignment) }
        })
    }

    fn primary(&mut self) -> Checked<Expr> {
        let token = self.peek();
        let kind = match (token.kind, token.name) {
            (Kind::Number, _) => self.number(token).inspect(|_| self.at += 1)?,
            (Kind::Character, _) => self.character(token).inspect(|_| self.at += 1)?,
            (Kind::String, _) => ExprKind::String(Box::new(self.string()?)),
            (_, word::LEFT_PAREN) if self.ahead(1).name == word::LEFT_BRACE => {
                ExprKind::Statements(Box::new(self.parenthesized(Self::block)?))
            }
            (_, word::LEFT_PAREN) => {
                let inner = self.parenthesized(Self::expression)?;
                return Ok(Expr { span: inner.span, kind: ExprKind::Parenthesized(Box::new(inner)) });
            }
            (_, word::GENERIC | word::VA_ARG | word::OFFSETOF | word::TYPES_COMPATIBLE) => {
                self.advance();
                self.parenthesized(|parser| parser.operands_with_types(token.name))?
            }
            _ if Self::is_identifier(token) && !self.names_type(token) => ExprKind::Name(self.advance().name),
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expr { kind, span: token.span })
    }

    /// Parses the operands of the forms that look like calls but take types, such as `_Generic`.
    fn operands_with_types(&mut self, keyword: Name) -> Checked<ExprKind> {
        if matches!(keyword, word::GENERIC | word::VA_ARG) {
            let first = Box::new(self.assignment()?);
            self.expect(word::COMMA)?;
            return Ok(match keyword {
                word::GENERIC => ExprKind::Generic(first, self.separated(Self::generic_association)?),
                _ => ExprKind::VaArg(first, Box::new(self.type_name()?)),
            });
        }
        let first = Box::new(self.type_name()?);
        self.expect(word::COMMA)?;
        if keyword == word::TYPES_COMPATIBLE {
            return Ok(ExprKind::TypesCompatible(first, Box::new(self.type_name()?)));
        }
        let (member, span) = self.identifier()?;
        let mut path = vec![Designator::Member(member, span)];
        path.extend(self.designators()?);
        Ok(ExprKind::OffsetOf(first, path))
    }

    fn generic_association(&mut self) -> Checked<(Option<TypeName>, Expr)> {
        let ty = if self.eat(word::DEFAULT) { None } else { Some(self.type_name()?) };
        self.expect(word::COLON)?;
        Ok((ty, self.assignment()?))
    }

    /// Parses a constant, or a GNU range `first ... last`.
    pub(super) fn constant_range(&mut self) -> Checked<(Expr, Option<Expr>)> {
        let first = self.constant_expression()?;
        Ok((first, self.eat(word::ELLIPSIS).then(|| self.constant_expression()).transpose()?))
    }

    /// Parses the parenthesised operand of `typeof` or `_Alignas`.
    pub(super) fn type_or_expression(&mut self) -> Checked<TypeOrExpr> {
        self.parenthesized(|parser| match parser.begins_type_name(parser.peek()) {
            true => parser.type_name().map(TypeOrExpr::Type),
            false => parser.expression().map(TypeOrExpr::Expr),
        })
    }
}
