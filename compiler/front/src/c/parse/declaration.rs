//! Parses declarations (C11 6.7), declarators (6.7.6), initialisers (6.7.9) and function definitions (6.9.1).

use super::Parser;
use super::specifier::qualifier;
use crate::c::ast::{
    ArrayLength, Attribute, Declaration, Declarator, Derivation, Designator, FunctionDefinition, Initializer,
    InitializerItem, Specifiers, StaticAssert, StorageClass, TypeName,
};
use crate::c::names::word;
use crate::c::source::Checked;
use crate::c::types::Qualifiers;

/// Says whether a declarator has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    Required,
    Optional,
    Forbidden,
}

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Checked<Declaration> {
        let token = self.peek();
        if token.name == word::ASM {
            return match self.asm()? {
                asm if asm.is_extended => Err(self.error(token.span, "an `asm` outside a function has no operands")),
                asm => Ok(Declaration::Asm(asm.template)),
            };
        }
        let may_begin = matches!(token.name, word::STATIC_ASSERT | word::STAR | word::LEFT_PAREN);
        if may_begin || token.name.is_specifier() || Self::is_identifier(token) {
            self.declaration()
        } else {
            Err(self.expected("a declaration"))
        }
    }

    pub(super) fn sees_declaration(&self) -> bool {
        let (token, next) = (self.peek(), self.ahead(1));
        // Two names in a row, or an undeclared name before `*name`, are taken as a declaration with a misspelt type.
        let misspelt = || {
            let undeclared = || self.is_typedef.get(token.name).is_none();
            let pointer = next.name == word::STAR && matches!(self.ahead(3).name, word::ASSIGN | word::SEMICOLON);
            Self::is_identifier(token) && (Self::is_identifier(next) || pointer) && undeclared()
        };
        token.name.is_specifier() || token.name == word::STATIC_ASSERT || self.names_type(token) || misspelt()
    }

    pub(super) fn declaration(&mut self) -> Checked<Declaration> {
        if self.sees(word::STATIC_ASSERT) {
            return self.static_assert().map(Declaration::StaticAssert);
        }
        let specifiers = self.specifiers()?;
        let mut declarators = Vec::new();
        while !(declarators.is_empty() && self.sees(word::SEMICOLON)) {
            let declarator = self.named_declarator()?;
            if let Some(name) = declarator.name {
                self.is_typedef.bind(name, specifiers.storage == Some(StorageClass::Typedef));
            }
            if declarators.is_empty() && self.sees_function_body(&declarator) {
                return self
                    .nested(|parser| parser.scoped(|parser| parser.function_definition(specifiers, declarator)));
            }
            declarators.push((declarator, self.eat(word::ASSIGN).then(|| self.initializer()).transpose()?));
            if !self.eat(word::COMMA) {
                break;
            }
        }
        self.expect(word::SEMICOLON)?;
        Ok(Declaration::Names(specifiers, declarators))
    }

    fn sees_function_body(&self, declarator: &Declarator) -> bool {
        match declarator.derivations.first() {
            Some(Derivation::OldStyle(names)) if !names.is_empty() && self.sees_declaration() => true,
            Some(Derivation::OldStyle(_) | Derivation::Prototype { .. }) => self.sees(word::LEFT_BRACE),
            _ => false,
        }
    }

    fn function_definition(&mut self, specifiers: Specifiers, declarator: Declarator) -> Checked<Declaration> {
        match &declarator.derivations[0] {
            Derivation::Prototype { parameters, .. } => {
                parameters
                    .iter()
                    .filter_map(|it| it.declarator.name)
                    .for_each(|name| self.is_typedef.bind(name, false));
            }
            Derivation::OldStyle(names) => names.iter().for_each(|&(name, _)| self.is_typedef.bind(name, false)),
            _ => {}
        }
        let mut parameter_declarations = Vec::new();
        while self.sees_declaration() {
            parameter_declarations.push(self.declaration()?);
        }
        let body = self.block()?;
        Ok(Declaration::Function(Box::new(FunctionDefinition { specifiers, declarator, parameter_declarations, body })))
    }

    pub(super) fn static_assert(&mut self) -> Checked<StaticAssert> {
        let span = self.advance().span;
        let assertion = self.parenthesized(|parser| {
            let condition = parser.constant_expression()?;
            Ok(StaticAssert {
                condition,
                message: parser.eat(word::COMMA).then(|| parser.string_text()).transpose()?,
                span,
            })
        })?;
        self.expect(word::SEMICOLON)?;
        Ok(assertion)
    }

    pub(super) fn type_name(&mut self) -> Checked<TypeName> {
        self.nested(|parser| {
            Ok(TypeName {
                specifiers: parser.type_specifiers("a type")?,
                declarator: parser.declarator(Naming::Forbidden)?,
            })
        })
    }

    pub(super) fn named_declarator(&mut self) -> Checked<Declarator> {
        let mut declarator = self.declarator(Naming::Required)?;
        if self.eat(word::ASM) {
            declarator.assembly_name = Some(self.parenthesized(Self::string_text)?);
            self.attributes(&mut declarator.attributes)?;
        }
        Ok(declarator)
    }

    fn declarator(&mut self, naming: Naming) -> Checked<Declarator> {
        let mut declarator = Declarator { span: self.peek().span, ..Declarator::default() };
        self.derivations(naming, &mut declarator)?;
        self.attributes(&mut declarator.attributes)?;
        Ok(declarator)
    }

    /// Parses the pointers, the name and the suffixes of a declarator. Suffixes bind more tightly than `*`, so they are
    /// added first.
    fn derivations(&mut self, naming: Naming, declarator: &mut Declarator) -> Checked<()> {
        self.attributes(&mut declarator.attributes)?;
        let mut pointers = Vec::new();
        while self.eat(word::STAR) {
            pointers.push(Derivation::Pointer(self.qualifiers(&mut declarator.attributes)?));
        }
        if self.sees(word::LEFT_PAREN) && (naming == Naming::Required || !self.sees_parameters()) {
            self.nested(|parser| parser.parenthesized(|parser| parser.derivations(naming, declarator)))?;
        } else if naming == Naming::Required || naming == Naming::Optional && Self::is_identifier(self.peek()) {
            let (name, span) = self.identifier()?;
            (declarator.name, declarator.span) = (Some(name), span);
        }
        loop {
            declarator.derivations.push(match self.peek().name {
                word::LEFT_BRACKET => self.array_suffix()?,
                word::LEFT_PAREN => {
                    self.nested(|parser| parser.scoped(|parser| parser.parenthesized(Self::parameters)))?
                }
                _ => break,
            });
        }
        declarator.derivations.extend(pointers.into_iter().rev());
        Ok(())
    }

    /// Returns true if the next `(` opens a list of parameters, and not an inner declarator.
    fn sees_parameters(&self) -> bool {
        let mut distance = 1;
        while self.ahead(distance).name == word::ATTRIBUTE {
            let mut depth = 0;
            let inside = self.tokens[self.at + distance + 1..].iter().take_while(|token| {
                depth += i32::from(token.name == word::LEFT_PAREN) - i32::from(token.name == word::RIGHT_PAREN);
                depth > 0
            });
            distance += inside.count() + 2;
        }
        let first = self.ahead(distance);
        first.name == word::RIGHT_PAREN || first.name.is_specifier() || self.names_type(first)
    }

    fn qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Checked<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            self.attributes(attributes)?;
            match qualifier(self.peek().name) {
                Some(qualifier) => qualifiers |= qualifier,
                None => return Ok(qualifiers),
            }
            self.advance();
        }
    }

    fn array_suffix(&mut self) -> Checked<Derivation> {
        self.advance();
        let static_first = self.eat(word::STATIC);
        let qualifiers = self.qualifiers(&mut Vec::new())?;
        let is_static = static_first || self.eat(word::STATIC);
        let length = match (self.peek().name, self.ahead(1).name) {
            (word::RIGHT_BRACKET, _) if !is_static => ArrayLength::Absent,
            (word::STAR, word::RIGHT_BRACKET) if !is_static && self.eat(word::STAR) => ArrayLength::Star,
            _ => ArrayLength::Given(self.assignment()?),
        };
        self.expect(word::RIGHT_BRACKET)?;
        Ok(Derivation::Array { length, qualifiers, is_static })
    }

    fn parameters(&mut self) -> Checked<Derivation> {
        let first = self.peek();
        if first.name == word::RIGHT_PAREN {
            return Ok(Derivation::OldStyle(Vec::new()));
        }
        if Self::is_identifier(first)
            && !self.names_type(first)
            && matches!(self.ahead(1).name, word::COMMA | word::RIGHT_PAREN)
        {
            return self.separated(Self::identifier).map(Derivation::OldStyle);
        }
        let mut parameters = Vec::new();
        loop {
            let start = self.at;
            let specifiers = self.specifiers()?;
            if self.at == start {
                return Err(self.expected("a parameter's type"));
            }
            let declarator = self.declarator(Naming::Optional)?;
            if let Some(name) = declarator.name {
                self.is_typedef.bind(name, false);
            }
            parameters.push(TypeName { specifiers, declarator });
            let more = self.eat(word::COMMA);
            if !more || self.eat(word::ELLIPSIS) {
                return Ok(Derivation::Prototype { parameters, variadic: more });
            }
        }
    }

    pub(super) fn initializer(&mut self) -> Checked<Initializer> {
        let span = self.peek().span;
        if !self.eat(word::LEFT_BRACE) {
            return self.assignment().map(Initializer::Expr);
        }
        Ok(Initializer::List(self.nested(|parser| parser.terminated(word::RIGHT_BRACE, Self::initializer_item))?, span))
    }

    fn initializer_item(&mut self) -> Checked<InitializerItem> {
        let mut designators = self.designators()?;
        // GNU C also has the older forms `member: value` and `[index] value`.
        match designators[..] {
            [] if Self::is_identifier(self.peek()) && self.ahead(1).name == word::COLON => {
                let (member, span) = self.identifier()?;
                self.advance();
                designators.push(Designator::Member(member, span));
            }
            [] => {}
            [Designator::Index(..)] => drop(self.eat(word::ASSIGN)),
            _ => self.expect(word::ASSIGN)?,
        }
        Ok(InitializerItem { designators, value: self.initializer()? })
    }

    pub(super) fn designators(&mut self) -> Checked<Vec<Designator>> {
        let mut designators = Vec::new();
        loop {
            if self.eat(word::DOT) {
                let (member, span) = self.identifier()?;
                designators.push(Designator::Member(member, span));
            } else if self.eat(word::LEFT_BRACKET) {
                let (first, last) = self.constant_range()?;
                self.expect(word::RIGHT_BRACKET)?;
                designators.push(Designator::Index(first, last));
            } else {
                return Ok(designators);
            }
        }
    }
}
