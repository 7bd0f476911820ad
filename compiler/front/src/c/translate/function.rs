//! Function definitions (C11 6.9.1), including old-style and nested ones.

use mipskit_isa::{Reg, Resource};
use rustc_hash::FxHashMap;

use super::declaration::Declared;
use super::declarator::Formal;
use super::jump::Jumps;
use super::linkage::{EntityId, State};
use super::operand::{Rvalue, STACK_ALIGN};
use super::{Automatic, AutomaticStorage, Meaning, Translator};
use crate::c::ast::{Declaration, Derivation, FunctionDefinition};
use crate::c::names::{Name, word};
use crate::c::source::{Checked, Span};
use crate::c::types::{FunctionType, Ty};
use crate::program::{Alias, Attributes, Location, Role, Signature, SymbolId, Variable};
use crate::scalar::Type;
use crate::tree::{Expr, ExprKind, Function, Local, LocalId, NodeMut, Place, Statement, StatementKind};

/// The function that is being translated.
pub struct Body {
    pub function: Function,
    pub name: Option<Name>,
    pub result: Ty,
    /// The local that holds the address at which the caller wants a structure returned.
    pub result_address: Option<LocalId>,
    pub variadic: bool,
    pub jumps: Jumps,
    /// The line of the latest statement or closing brace.
    pub line: u32,
    /// The expression that is being translated never runs, like the operand of `sizeof`.
    pub unevaluated: bool,
    pub has_nested: bool,
    /// The scalar variables that were declared with no initialiser.
    pub unset: Vec<(LocalId, Span)>,
    /// The variables that were declared with `register` and `asm("name")`.
    pub registers: FxHashMap<LocalId, Resource>,
    /// The local that gets the return address on entry, if the function uses `__builtin_return_address`.
    pub return_address: Option<LocalId>,
}

impl Default for Body {
    fn default() -> Self {
        let function = Function::new(SymbolId(u32::MAX), Signature::of_scalars(&[], None), Location::NONE);
        Self {
            function,
            name: None,
            result: Ty::VOID,
            result_address: None,
            variadic: false,
            jumps: Jumps::default(),
            line: 0,
            unevaluated: false,
            has_nested: false,
            unset: Vec::new(),
            registers: FxHashMap::default(),
            return_address: None,
        }
    }
}

/// The names that the head of a definition declares, which are put in scope for its body.
#[derive(Default)]
struct Head {
    parameters: Vec<(Formal, Automatic)>,
    names: Vec<(Name, (Meaning, Span))>,
    tags: Vec<(Name, Ty)>,
    setup: Vec<Statement>,
}

impl Translator<'_> {
    pub(super) fn function_definition(&mut self, definition: &FunctionDefinition) -> Checked<()> {
        let FunctionDefinition { specifiers, declarator, .. } = definition;
        let (name, span) = (declarator.name.expect("a definition has a name"), declarator.span);
        let base = self.base(specifiers, &mut Vec::new())?;
        let (result, attributes) = self.attributed(&base, declarator)?;
        let result = self.derive(result, &declarator.derivations[1..], span, &mut Vec::new())?.unqualified();
        if specifiers.dynamic {
            return Err(self.error(span, "only a variable can be `_Dynamic`"));
        }
        let mut body = Body { name: Some(name), result, ..Body::default() };
        let (head, ty) = self.inside(&mut body, |this| this.scoped(|this| this.head(definition, result)))?;
        if !result.is_void() && self.types.size(result).is_none() {
            return Err(self.incomplete(span, "the result of this function", result));
        }
        let was_for_inlining = self.linked.get(&name).is_some_and(|&id| self.is_only_for_inlining(id));
        let id = self.declare_function(Declared { specifiers, declarator, name, span, ty, attributes }, true)?;
        // GNU C lets a real definition follow one that served only for inlining.
        let earlier = &self.entities[id];
        if was_for_inlining && earlier.state == State::Defined {
            self.unit.functions.retain(|&(earlier, _)| earlier != id);
        } else {
            self.claim_definition(id, span)?;
        }
        self.body.has_nested = true;
        body.function.symbol = self.symbol_of(id);
        body.function.parent = (self.depth() > 0).then_some(self.body.function.symbol);
        self.inside(&mut body, |this| this.scoped(|this| this.function_body(id, head, definition)));
        self.unit.functions.push((id, body.function));
        Ok(())
    }

    fn inside<T>(&mut self, body: &mut Body, translate: impl FnOnce(&mut Self) -> T) -> T {
        let modes = (std::mem::take(&mut self.in_prototype), std::mem::take(&mut self.in_static_initializer));
        self.enclosing.push(std::mem::replace(&mut self.body, std::mem::take(body)));
        let translated = translate(self);
        *body = std::mem::replace(&mut self.body, self.enclosing.pop().expect("pushed above"));
        (self.in_prototype, self.in_static_initializer) = modes;
        translated
    }

    /// Declares the parameters, and returns them with the function's type.
    fn head(&mut self, definition: &FunctionDefinition, result: Ty) -> Checked<(Head, Ty)> {
        let (mut head, span) = (Head::default(), definition.declarator.span);
        let ty = match &definition.declarator.derivations[0] {
            Derivation::Prototype { parameters, variadic } => {
                let bind = |this: &mut Self, formal| {
                    this.parameter(formal).map(|variable| head.parameters.push((formal, variable)))
                };
                let formals = self.formals(parameters, &mut head.setup, bind)?;
                self.body.variadic = *variadic;
                self.function_type(result, Some(&formals), *variadic, span)?
            }
            Derivation::OldStyle(names) => {
                self.old_style_parameters(names, &definition.parameter_declarations, &mut head)?;
                let bare = self.function_type(result, None, false, span)?;
                self.earlier_prototype(definition.declarator.name, result).unwrap_or(bare)
            }
            _ => unreachable!("the parser takes only a function's declarator for a definition"),
        };
        (head.names, head.tags) = (self.ordinary.innermost().collect(), self.tags.innermost().collect());
        Ok((head, ty))
    }

    /// Finds an earlier prototype of an old-style definition. As in gcc, that prototype says how the arguments are
    /// passed.
    fn earlier_prototype(&mut self, name: Option<Name>, result: Ty) -> Option<Ty> {
        let earlier = &self.entities[*self.linked.get(&name?).filter(|_| self.depth() == 1)?];
        let function =
            (earlier.ty.is_function() && !earlier.attributes.replaceable).then(|| self.types.function(earlier.ty))?;
        self.body.variadic = function.variadic;
        Some(self.types.function_type(FunctionType { result, ..FunctionType::clone(&function) }))
    }

    fn parameter(&mut self, Formal { name, span, ty, was_array, register }: Formal) -> Checked<Automatic> {
        self.object_size(ty, "this parameter", span)?;
        let variable = self.variable(name, ty, Role::Parameter, span);
        let mut parameter =
            Automatic { register, ..self.allocate(ty, self.types.align(ty).min(STACK_ALIGN), variable) };
        if was_array {
            parameter.storage = AutomaticStorage::AsPointer;
        }
        name.map_or(Ok(()), |name| self.bind_new(name, Meaning::Automatic(parameter), span)).map(|()| parameter)
    }

    fn old_style_parameters(
        &mut self,
        names: &[(Name, Span)],
        declarations: &[Declaration],
        head: &mut Head,
    ) -> Checked<()> {
        let mut declared: FxHashMap<_, _> = names.iter().map(|&(name, _)| (name, None)).collect();
        if let Some(&(_, span)) = names.first() {
            self.warn_as(
                "old-style-definition",
                span,
                "this is an old-style definition, so calls of it are not checked",
            );
        }
        for declaration in declarations {
            let Declaration::Names(specifiers, declarators) = declaration else { continue };
            let base = self.base(specifiers, &mut head.setup)?;
            for (declarator, initializer) in declarators {
                let formal = self.formal(specifiers, &base, declarator, &mut head.setup)?;
                match formal.name.and_then(|name| declared.get_mut(&name)) {
                    Some(place) if initializer.is_none() => *place = Some((formal, self.parameter(formal)?)),
                    Some(_) => return Err(self.error(formal.span, "a parameter cannot have an initialiser")),
                    None => return Err(self.error(formal.span, "this is not in the function's list of parameters")),
                }
            }
        }
        for &(name, span) in names {
            let implicit = Formal { name: Some(name), span, ty: Ty::INT, was_array: false, register: false };
            head.parameters.push(match declared.remove(&name).flatten() {
                Some(parameter) => parameter,
                None => (implicit, self.parameter(implicit)?),
            });
        }
        Ok(())
    }

    fn function_body(&mut self, id: EntityId, head: Head, definition: &FunctionDefinition) {
        let (span, is_main) = (definition.declarator.span, self.is_main());
        head.names.into_iter().for_each(|(name, meaning)| self.ordinary.bind(name, meaning));
        head.tags.into_iter().for_each(|(name, ty)| self.tags.bind(name, ty));
        let mut statements = self.receive_parameters(id, &head.parameters, definition);
        statements.extend(head.setup);
        statements.extend(self.in_block(|this, out| this.block_items(&definition.body, out)));
        if let Some(local) = self.body.return_address {
            statements.insert(0, Expr::set_local(local, self.read_register(Reg::RA)).into());
        }
        let (start, end) = (self.location(span), self.location(definition.body.end));
        if is_main {
            // Even `void main()` has an exit status.
            self.body.function.signature.result = Some(Type::I32);
            statements.push(Statement::new(StatementKind::Return(Some(Expr::int(0)))).at(end));
        }
        let (source_type, attributes) = (self.describe(self.entities[id].ty), &self.entities[id].attributes);
        let function = &mut self.body.function;
        let source_name = self.body.name.map(|name| self.names.text(name).into_owned());
        let source_name = source_name.filter(|name| name != self.program.globals.symbols[function.symbol].name());
        function.attributes = Attributes {
            inline: attributes.inline,
            marks: attributes.marks.clone(),
            source_name,
            source_type,
            ..Attributes::default()
        };
        (function.body, function.start, function.end) = (Statement::block(statements), start, end);
        self.resolve_jumps();
        if self.entities[id].attributes.lax_aliasing || self.dialect.no_strict_aliasing {
            forget_aliases(&mut self.body.function.body);
        }
        // Before C had `void`, a function with no result was written with no type, so such a function is not checked.
        if definition.specifiers.ty.is_some() {
            self.check_function(definition.body.end);
        }
    }

    pub(super) fn is_main(&self) -> bool {
        self.body.name == Some(word::MAIN)
            && self.depth() == 1
            && self.body.result.scalar() == Type::I32
            && !self.body.result.is_record()
    }

    /// Makes the function's signature. Without a prototype the arguments arrive promoted, so this also returns the
    /// statements that convert them back.
    fn receive_parameters(
        &mut self,
        id: EntityId,
        parameters: &[(Formal, Automatic)],
        definition: &FunctionDefinition,
    ) -> Vec<Statement> {
        let prototype = self.types.function(self.entities[id].ty).parameters.clone();
        let agrees = |wanted: &Ty, (formal, _): &(Formal, Automatic)| {
            let class = if wanted.class == formal.ty.class { formal.ty } else { formal.ty.as_argument() };
            self.types.compatible_unqualified(*wanted, class) || wanted.is_pointer() && class.is_pointer()
        };
        let prototype = prototype.filter(|wanted| {
            let matches = wanted.len() == parameters.len()
                && wanted.iter().zip(parameters).all(|(wanted, given)| agrees(wanted, given));
            if !matches {
                self.error(definition.declarator.span, "these parameters do not agree with the function's prototype");
            }
            matches
        });
        let passed =
            prototype.unwrap_or_else(|| parameters.iter().map(|(formal, _)| formal.ty.as_argument()).collect());
        self.body.function.signature = self.signature(self.body.result, passed.iter().copied(), self.body.variadic);
        let hidden = Variable { role: Role::Parameter, ..Variable::TEMPORARY };
        self.body.result_address = self
            .body
            .result
            .is_record()
            .then(|| self.body.function.locals.push(Local::scalar(Type::I32, hidden.clone())));
        self.body.function.parameters.extend(self.body.result_address);
        let mut conversions = Vec::new();
        for (&(formal, variable), passed) in parameters.iter().zip(passed) {
            let mut arriving = variable.local;
            if passed.class != formal.ty.class {
                arriving = self.body.function.locals.push(Local::scalar(passed.scalar(), hidden.clone()));
                let value = Rvalue::new(passed, Expr::local(arriving, passed.scalar())).convert(formal.ty);
                conversions.push(Expr::set_local(variable.local, value.expr).into());
            }
            self.body.function.parameters.push(arriving);
        }
        conversions
    }
}

fn forget_aliases(body: &mut Statement) {
    NodeMut::Statement(body).rewrite(&mut |node| {
        if let NodeMut::Expr(Expr { kind: ExprKind::Read(place) | ExprKind::Assign(place, _), .. }) = node
            && let Place::Memory(_, access) = place
        {
            access.alias = Alias::ANY;
        }
    });
}
