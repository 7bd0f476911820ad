//! Parses declaration specifiers (C11 6.7.1 to 6.7.5) and GNU attributes.

use mipskit_diagnostics::Diagnostic;

use super::Parser;
use crate::c::ast::{
    Attribute, Declarator, Enumerator, Expr, ExprKind, MemberDeclaration, RecordSpecifier, Specifiers, StorageClass,
    Tagged, TypeOrExpr, TypeSpecifier,
};
use crate::c::lexer::{Kind, Token};
use crate::c::names::{Name, word};
use crate::c::source::Checked;
use crate::c::types::{Qualifiers, Ty};

/// The type keywords seen so far. They may come in any order.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Keywords {
    base: Option<Name>,
    sign: Option<Name>,
    shorts: u8,
    longs: u8,
}

impl Keywords {
    /// Adds a keyword, and returns the type that the keywords now name, if any (C11 6.7.2p2).
    fn add(&mut self, keyword: Name) -> Option<Ty> {
        match keyword {
            word::SHORT => self.shorts += 1,
            word::LONG => self.longs += 1,
            word::SIGNED | word::UNSIGNED if self.sign.is_none() => self.sign = Some(keyword),
            _ if self.base.is_none() => self.base = Some(keyword),
            _ => return None,
        }
        let either = |signed, unsigned| if self.sign == Some(word::UNSIGNED) { unsigned } else { signed };
        Some(match (self.base.unwrap_or(word::INT), self.shorts, self.longs, self.sign) {
            (word::VOID, 0, 0, None) => Ty::VOID,
            (word::BOOL, 0, 0, None) => Ty::BOOL,
            (word::FLOAT, 0, 0, None) => Ty::FLOAT,
            (word::DOUBLE, 0, 0, None) => Ty::DOUBLE,
            (word::DOUBLE, 0, 1, None) => Ty::LONG_DOUBLE,
            (word::CHAR, 0, 0, None) => Ty::CHAR,
            (word::CHAR, 0, 0, _) => either(Ty::SIGNED_CHAR, Ty::UNSIGNED_CHAR),
            (word::INT, 1, 0, _) => either(Ty::SHORT, Ty::UNSIGNED_SHORT),
            (word::INT, 0, 0, _) => either(Ty::INT, Ty::UNSIGNED),
            (word::INT, 0, 1, _) => either(Ty::LONG, Ty::UNSIGNED_LONG),
            (word::INT, 0, 2, _) => either(Ty::LONG_LONG, Ty::UNSIGNED_LONG_LONG),
            _ => return None,
        })
    }
}

pub fn qualifier(keyword: Name) -> Option<Qualifiers> {
    match keyword {
        word::CONST => Some(Qualifiers::CONST),
        word::VOLATILE => Some(Qualifiers::VOLATILE),
        word::RESTRICT => Some(Qualifiers::RESTRICT),
        word::ATOMIC => Some(Qualifiers::ATOMIC),
        _ => None,
    }
}

fn storage_class(keyword: Name) -> Option<StorageClass> {
    match keyword {
        word::TYPEDEF => Some(StorageClass::Typedef),
        word::EXTERN => Some(StorageClass::Extern),
        word::STATIC => Some(StorageClass::Static),
        word::AUTO => Some(StorageClass::Auto),
        word::REGISTER => Some(StorageClass::Register),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Checked<Specifiers> {
        let mut specifiers = Specifiers { span: self.peek().span, ..Specifiers::default() };
        let mut keywords = Keywords::default();
        loop {
            let token = self.peek();
            if token.name == word::ATTRIBUTE {
                self.attributes(&mut specifiers.attributes)?;
            } else if token.name.is_specifier() {
                self.advance();
                self.specifier(token, &mut specifiers, &mut keywords)?;
            } else if specifiers.ty.is_none() && (self.names_type(token) || self.sees_unknown_type()) {
                specifiers.ty = Some(TypeSpecifier::Typedef(self.advance().name, token.span));
            } else {
                return Ok(specifiers);
            }
        }
    }

    /// Where a declaration is expected, a name before another name or a `*` can only be meant as a type.
    fn sees_unknown_type(&self) -> bool {
        let next = self.ahead(1);
        Self::is_identifier(self.peek()) && (Self::is_identifier(next) || next.name == word::STAR)
            || self.is_unknown_cast(0)
    }

    /// Returns true if the token `distance` ahead is an undeclared name that is used as in `(name *)` or
    /// `(name) operand`.
    pub(super) fn is_unknown_cast(&self, distance: usize) -> bool {
        let [name, next, after] = [0, 1, 2].map(|more| self.ahead(distance + more));
        let is_cast = match next.name {
            word::STAR => after.name == word::RIGHT_PAREN,
            word::RIGHT_PAREN => Self::is_identifier(after) || after.kind == Kind::Number,
            _ => false,
        };
        is_cast && Self::is_identifier(name) && self.is_typedef.get(name.name).is_none()
    }

    fn specifier(&mut self, token: Token, specifiers: &mut Specifiers, keywords: &mut Keywords) -> Checked<()> {
        match token.name {
            word::ATOMIC if self.sees(word::LEFT_PAREN) && specifiers.ty.is_none() => {
                let ty = self.parenthesized(Self::type_name)?;
                specifiers.ty = Some(TypeSpecifier::TypeOf(Box::new(TypeOrExpr::Type(ty))));
                specifiers.qualifiers |= Qualifiers::ATOMIC;
            }
            name if let Some(qualifier) = qualifier(name) => specifiers.qualifiers |= qualifier,
            name if let Some(storage) = storage_class(name) => {
                if specifiers.storage.replace(storage).is_some() {
                    return Err(self.error(token.span, "a declaration can have only one storage class"));
                }
            }
            word::DYNAMIC => specifiers.dynamic = true,
            word::INLINE => specifiers.inline = true,
            word::NORETURN => specifiers.no_return = true,
            word::ALIGNAS => specifiers.alignments.push(self.type_or_expression()?),
            word::THREAD_LOCAL => specifiers.thread_local = true,
            word::COMPLEX => specifiers.complex = true,
            word::IMAGINARY => return Err(self.unsupported(token.span, "imaginary types")),
            word::INT128 => return Err(self.unsupported(token.span, "128-bit integers")),
            _ => specifiers.ty = Some(self.type_specifier(token, specifiers.ty.is_some(), keywords)?),
        }
        Ok(())
    }

    fn type_specifier(&mut self, token: Token, has_type: bool, keywords: &mut Keywords) -> Checked<TypeSpecifier> {
        let is_basic = (word::VOID..=word::UNSIGNED).contains(&token.name);
        let basic =
            if is_basic && has_type == (*keywords != Keywords::default()) { keywords.add(token.name) } else { None };
        Ok(match (token.name, basic) {
            (_, Some(ty)) => TypeSpecifier::Basic(if ty.is_plain_char() { self.plain_char } else { ty }),
            (name, None) if has_type => {
                let mut error = Diagnostic::error(format!(
                    "`{}` cannot be combined with the type before it",
                    self.names.text(name)
                ));
                if self.at >= 2 && self.tokens[self.at - 2].name == word::RIGHT_BRACE {
                    error = error.help("a `;` may be missing after the `}`");
                }
                return Err(self.sources.report(token.span, error));
            }
            (word::STRUCT | word::UNION, _) => {
                let tagged = self.nested(|parser| parser.tagged(token, Self::member_declarations))?;
                let changes = &self.packing[..self.packing.partition_point(|&(index, _)| index < self.at)];
                let packing = changes.last().and_then(|&(_, packing)| packing);
                TypeSpecifier::Record(Box::new(RecordSpecifier { union: token.name == word::UNION, tagged, packing }))
            }
            (word::ENUM, _) => TypeSpecifier::Enum(Box::new(
                self.tagged(token, |parser| parser.terminated(word::RIGHT_BRACE, Self::enumerator))?,
            )),
            (word::TYPEOF, _) => TypeSpecifier::TypeOf(Box::new(self.type_or_expression()?)),
            (word::AUTO_TYPE, _) => TypeSpecifier::Inferred,
            _ => TypeSpecifier::Basic(Ty::VOID_POINTER),
        })
    }

    /// Parses what follows `struct`, `union` or `enum`. `body` parses from just after the opening brace.
    fn tagged<Item>(
        &mut self,
        keyword: Token,
        body: impl FnOnce(&mut Self) -> Checked<Vec<Item>>,
    ) -> Checked<Tagged<Item>> {
        let mut tagged = Tagged { tag: None, span: keyword.span, body: None, attributes: Vec::new() };
        self.attributes(&mut tagged.attributes)?;
        if !self.sees(word::LEFT_BRACE) {
            let (tag, span) = self.identifier()?;
            (tagged.tag, tagged.span) = (Some(tag), span);
        }
        if self.eat(word::LEFT_BRACE) {
            tagged.body = Some(body(self)?);
            self.attributes(&mut tagged.attributes)?;
        }
        Ok(tagged)
    }

    fn member_declarations(&mut self) -> Checked<Vec<MemberDeclaration>> {
        let mut declarations = Vec::new();
        while !self.eat(word::RIGHT_BRACE) {
            if self.sees(word::STATIC_ASSERT) {
                declarations.push(MemberDeclaration::StaticAssert(self.static_assert()?));
            } else if !self.eat(word::SEMICOLON) {
                let specifiers = self.type_specifiers("a member's type or `}`")?;
                let members =
                    if self.sees(word::SEMICOLON) { Vec::new() } else { self.separated(Self::member_declarator)? };
                declarations.push(MemberDeclaration::Members(specifiers, members));
                if !self.sees(word::RIGHT_BRACE) {
                    self.expect(word::SEMICOLON)?;
                }
            }
        }
        Ok(declarations)
    }

    /// Parses the specifiers of a member or a type name, which cannot have a storage class.
    pub(super) fn type_specifiers(&mut self, wanted: &str) -> Checked<Specifiers> {
        let start = self.at;
        let specifiers = self.specifiers()?;
        if self.at == start {
            Err(self.expected(wanted))
        } else if specifiers.storage.is_some()
            || specifiers.inline
            || specifiers.no_return
            || specifiers.dynamic
            || specifiers.thread_local
        {
            Err(self.error(specifiers.span, "a storage class or function specifier is not allowed here"))
        } else {
            Ok(specifiers)
        }
    }

    fn member_declarator(&mut self) -> Checked<(Declarator, Option<Expr>)> {
        let unnamed = Declarator { span: self.peek().span, ..Declarator::default() };
        let mut declarator = if self.sees(word::COLON) { unnamed } else { self.named_declarator()? };
        let width = self.eat(word::COLON).then(|| self.constant_expression()).transpose()?;
        self.attributes(&mut declarator.attributes)?;
        Ok((declarator, width))
    }

    fn enumerator(&mut self) -> Checked<Enumerator> {
        let (name, span) = self.identifier()?;
        self.attributes(&mut Vec::new())?;
        let value = self.eat(word::ASSIGN).then(|| self.constant_expression()).transpose()?;
        self.is_typedef.bind(name, false);
        Ok(Enumerator { name, span, value })
    }

    /// Parses any number of `__attribute__((...))`.
    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> Checked<()> {
        while self.eat(word::ATTRIBUTE) {
            self.expect(word::LEFT_PAREN)?;
            self.expect(word::LEFT_PAREN)?;
            attributes.extend(self.terminated(word::RIGHT_PAREN, Self::attribute)?.into_iter().flatten());
            self.expect(word::RIGHT_PAREN)?;
        }
        Ok(())
    }

    fn attribute(&mut self) -> Checked<Option<Attribute>> {
        if self.peek().kind != Kind::Identifier {
            return Ok(None);
        }
        let Token { name, span, .. } = self.advance();
        let has_arguments = self.eat(word::LEFT_PAREN);
        let arguments =
            if has_arguments { self.terminated(word::RIGHT_PAREN, Self::attribute_argument)? } else { Vec::new() };
        Ok(Some(Attribute { name, span, arguments }))
    }

    /// Parses an attribute's argument. A lone word is left for the attribute to interpret, even if it is a keyword or a
    /// type.
    fn attribute_argument(&mut self) -> Checked<Expr> {
        if self.peek().kind == Kind::Identifier && matches!(self.ahead(1).name, word::COMMA | word::RIGHT_PAREN) {
            let Token { name, span, .. } = self.advance();
            return Ok(Expr { kind: ExprKind::Name(name), span });
        }
        self.assignment()
    }
}
