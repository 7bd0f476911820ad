//! Declarations (C11 6.7) of typedefs, and of the automatic variables that live in a function's frame. Functions, and
//! variables with static storage, are passed on to [`super::linkage`].

use super::attribute::Attributes;
use super::convert::Purpose;
use super::declarator::{Base, aligned};
use super::jump::Guard;
use super::operand::{Object, Rvalue, STACK_ALIGN, round_up};
use super::{Automatic, AutomaticStorage, Meaning, Translator};
use crate::c::ast::{
    self, Declaration, Declarator, Initializer, Specifiers, StaticAssert, StorageClass, TypeSpecifier,
};
use crate::c::limits::MAX_OBJECT_BYTES;
use crate::c::names::Name;
use crate::c::source::{Checked, Span};
use crate::c::types::{Length, Qualifiers, Ty};
use crate::program::{Role, Variable};
use crate::scalar::Type;
use crate::tree::{Expr, Local, Statement, StatementKind};

/// One name of a declaration, with its full type.
pub struct Declared<'ast> {
    pub specifiers: &'ast Specifiers,
    pub declarator: &'ast Declarator,
    pub name: Name,
    pub span: Span,
    pub ty: Ty,
    pub attributes: Attributes,
}

impl Translator<'_> {
    pub fn declaration(&mut self, declaration: &Declaration, out: &mut Vec<Statement>) {
        match declaration {
            Declaration::Names(specifiers, names) if names.is_empty() => _ = self.bare_specifiers(specifiers, out),
            Declaration::Names(specifiers, names) => self.names_declaration(specifiers, names, out),
            Declaration::Function(definition) => {
                if self.function_definition(definition).is_err() {
                    self.mark_invalid(definition.declarator.name, definition.declarator.span);
                }
            }
            Declaration::StaticAssert(assertion) => _ = self.static_assert(assertion),
            Declaration::Asm(text) => self.outer_assembly(text),
            Declaration::Invalid(names) => {
                for &name in names {
                    if self.meaning(name).is_none() {
                        self.ordinary.bind(name, (Meaning::Invalid, Span::default()));
                    }
                }
            }
        }
    }

    /// Marks a name whose declaration had an error, so that its uses cause no more errors.
    fn mark_invalid(&mut self, name: Option<Name>, span: Span) {
        if let Some(name) = name.filter(|&name| self.ordinary.get_innermost(name).is_none()) {
            self.ordinary.bind(name, (Meaning::Invalid, span));
        }
    }

    pub(super) fn static_assert(&mut self, assertion: &StaticAssert) -> Checked<()> {
        if self.integer_constant(&assertion.condition, "the condition of a static assertion")?.0 != 0 {
            return Ok(());
        }
        let message = assertion.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
        Err(self.error(assertion.span, format!("static assertion failed{message}")))
    }

    fn bare_specifiers(&mut self, specifiers: &Specifiers, out: &mut Vec<Statement>) -> Checked<()> {
        match &specifiers.ty {
            Some(TypeSpecifier::Record(record)) => self.record(record, true).map(drop),
            Some(TypeSpecifier::Enum(enumeration)) => self.enumeration(enumeration).map(drop),
            // This is a statement such as `__attribute__((fallthrough));`.
            None if !specifiers.attributes.is_empty() => Ok(()),
            _ => self.base(specifiers, out).map(|_| self.warn(specifiers.span, "this declares nothing")),
        }
    }

    fn names_declaration(
        &mut self,
        specifiers: &Specifiers,
        names: &[(Declarator, Option<Initializer>)],
        out: &mut Vec<Statement>,
    ) {
        if let (Some(TypeSpecifier::Inferred), [(declarator, Some(Initializer::Expr(value)))]) = (&specifiers.ty, names)
            && declarator.derivations.is_empty()
        {
            let ty = self.unevaluated_if(true, |this| this.value(value)).map(|value| value.ty);
            let base = ty.and_then(|ty| self.base_of_type(ty, specifiers));
            return self.declare_each(specifiers, base, names, out);
        }
        let base = self.base(specifiers, out);
        self.declare_each(specifiers, base, names, out);
    }

    fn declare_each(
        &mut self,
        specifiers: &Specifiers,
        base: Checked<Base>,
        names: &[(Declarator, Option<Initializer>)],
        out: &mut Vec<Statement>,
    ) {
        for (declarator, initializer) in names {
            let start = out.len();
            if !base
                .as_ref()
                .is_ok_and(|base| self.declare(specifiers, base, declarator, initializer.as_ref(), out).is_ok())
            {
                self.mark_invalid(declarator.name, declarator.span);
            }
            for statement in &mut out[start..] {
                statement.location = self.location(declarator.span);
            }
        }
    }

    fn declare(
        &mut self,
        specifiers: &Specifiers,
        base: &Base,
        declarator: &Declarator,
        initializer: Option<&Initializer>,
        out: &mut Vec<Statement>,
    ) -> Checked<()> {
        let (name, span) = (declarator.name.expect("a declaration's declarators have names"), declarator.span);
        let (ty, attributes) = self.declared_type(base, declarator, out)?;
        let (storage, at_file_scope) = (specifiers.storage, self.depth() == 0);
        let is_typedef = storage == Some(StorageClass::Typedef);
        let problem = match storage {
            _ if (specifiers.inline || specifiers.no_return) && (is_typedef || !ty.is_function()) => {
                Some("only a function can be `inline` or `_Noreturn`")
            }
            _ if specifiers.dynamic && (is_typedef || ty.is_function()) => Some("only a variable can be `_Dynamic`"),
            _ if specifiers.thread_local && (is_typedef || ty.is_function()) => {
                Some("only a variable can be `_Thread_local`")
            }
            None | Some(StorageClass::Auto | StorageClass::Register) if specifiers.thread_local && !at_file_scope => {
                Some("inside a function, a `_Thread_local` variable must be `static` or `extern`")
            }
            _ if initializer.is_some() && (is_typedef || ty.is_function()) => {
                Some("only a variable can have an initialiser")
            }
            Some(StorageClass::Typedef | StorageClass::Register) if base.align.is_some() => {
                Some("`_Alignas` cannot go with `typedef` or `register`")
            }
            Some(StorageClass::Auto | StorageClass::Register) if at_file_scope => {
                Some("`auto` and `register` can be used only inside a function")
            }
            Some(StorageClass::Static | StorageClass::Register) if specifiers.dynamic && !at_file_scope => {
                Some("a dynamic binding in a block cannot be `static` or `register`")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(self.error(span, problem));
        } else if self.types.is_variably_modified(ty) && !ty.is_function() {
            self.open_guard(Guard::VariableType, span, out)?;
        }
        let declared = Declared { specifiers, declarator, name, span, ty, attributes };
        match storage {
            Some(StorageClass::Typedef) => self.typedef(declared),
            _ if ty.is_function() => self.declare_function(declared, false).map(drop),
            Some(StorageClass::Static | StorageClass::Extern) => self.static_variable(declared, initializer),
            _ if at_file_scope => self.static_variable(declared, initializer),
            _ if specifiers.dynamic => self.dynamic_binding(declared, initializer, out),
            _ => self.automatic_variable(declared, initializer, out),
        }
    }

    fn typedef(&mut self, Declared { name, span, ty, attributes, .. }: Declared<'_>) -> Checked<()> {
        if let Some((Meaning::Typedef(earlier), _)) = self.ordinary.get_innermost(name)
            && self.types.compatible(earlier, ty)
            && !self.types.is_variably_modified(ty)
        {
            return Ok(());
        }
        let ty = self.types.named(name, aligned(ty, attributes.align));
        self.bind_new(name, Meaning::Typedef(ty), span)?;
        if attributes.replaceable {
            self.replaceable_typedefs.push(span);
        }
        Ok(())
    }

    /// Binds a name, and reports an error if the current scope already has it (C11 6.7p3).
    pub(super) fn bind_new(&mut self, name: Name, meaning: Meaning, span: Span) -> Checked<()> {
        match self.ordinary.get_innermost(name) {
            None | Some((Meaning::Invalid, _)) => {}
            Some((Meaning::Entity(entity), _)) if self.entities[entity].attributes.replaceable => {}
            Some((Meaning::Typedef(_), earlier)) if self.replaceable_typedefs.contains(&earlier) => {}
            Some((_, earlier)) => {
                return Err(self.sources.clash(
                    span,
                    format!("`{}` is already declared in this scope", self.text(name)),
                    earlier,
                ));
            }
        }
        self.ordinary.bind(name, (meaning, span));
        Ok(())
    }

    /// Returns the size of a variable, or reports that it has no constant size or is too large.
    pub(super) fn object_size(&self, ty: Ty, what: &str, span: Span) -> Checked<u32> {
        match self.types.size(ty) {
            Some(size @ ..=MAX_OBJECT_BYTES) => Ok(size),
            Some(_) => Err(self.error(span, format!("{what} is larger than {} GiB", MAX_OBJECT_BYTES >> 30))),
            None if self.types.is_complete(ty) => Err(self.error(span, format!("{what} must have a constant size"))),
            None => Err(self.incomplete(span, what, ty)),
        }
    }

    pub(super) fn variable(&mut self, name: Option<Name>, ty: Ty, role: Role, span: Span) -> Variable {
        let (name, source_type) = (name.map(|name| self.text(name).into_owned()), self.describe(ty));
        let is_restricted = ty.qualifiers.contains(Qualifiers::RESTRICT);
        Variable { name, role, source_type, declared: self.location(span), is_restricted, ..Variable::TEMPORARY }
    }

    /// Makes room for a variable whose size is known.
    fn new_automatic(&mut self, declared: &Declared<'_>, ty: Ty) -> Checked<Automatic> {
        if self.types.size(ty).is_none_or(|size| size > MAX_OBJECT_BYTES) {
            self.object_size(ty, &format!("`{}`", self.text(declared.name)), declared.span)?;
        }
        let variable = self.variable(Some(declared.name), ty, Role::Local, declared.span);
        let align = self.types.align(ty).max(declared.attributes.align.unwrap_or(1));
        let register = declared.specifiers.storage == Some(StorageClass::Register);
        Ok(Automatic { register, ..self.allocate(ty, align, variable) })
    }

    fn automatic_variable(
        &mut self,
        declared: Declared<'_>,
        initializer: Option<&Initializer>,
        out: &mut Vec<Statement>,
    ) -> Checked<()> {
        let Declared { name, span, ty, .. } = declared;
        let mut variable = match initializer {
            _ if self.types.size(ty).is_none() && self.types.is_complete(ty) => {
                if let Some(initializer) = initializer {
                    return Err(self.error(initializer.span(), "a variable-length array cannot have an initialiser"));
                }
                self.variable_length_array(&declared, out)?
            }
            // The initialiser decides the length, but may mention the array. So the array starts empty, and grows
            // afterwards.
            Some(_) if ty.is_array() && self.types.length(ty) == Length::Unknown => {
                let empty = self.types.array_of(self.types.target(ty), Length::Fixed(0));
                Automatic { ty, ..self.new_automatic(&declared, empty)? }
            }
            _ => self.new_automatic(&declared, ty)?,
        };
        self.bind_new(name, Meaning::Automatic(variable), span)?;
        let is_set = self.bind_register(variable, declared.declarator, out)?;
        if let Some(initializer) = initializer {
            let contents = self.contents(ty, initializer)?;
            if contents.ty != ty {
                variable = self.grow(variable, contents.ty, span)?;
                self.ordinary.bind(name, (Meaning::Automatic(variable), span));
            }
            self.initialize(self.automatic_object(variable), contents, out)?;
        } else if ty.is_scalar() && !ty.is_volatile() && !is_set {
            self.body.unset.push((variable.local, span));
        }
        match declared.attributes.cleanup {
            Some((function, span)) => self.cleanup(self.automatic_object(variable), function, span, out),
            None => Ok(()),
        }
    }

    fn grow(&mut self, empty: Automatic, ty: Ty, span: Span) -> Checked<Automatic> {
        let (size, source_type) = (self.object_size(ty, "this array", span)?, self.describe(ty));
        let local = &mut self.body.function.locals[empty.local];
        local.storage = crate::tree::Storage::Bytes(local.storage.size() + size);
        local.align = local.align.max(4);
        local.variable.source_type = source_type.filter(|_| empty.storage == AutomaticStorage::Directly);
        Ok(Automatic { ty, align: empty.align.max(4), ..empty })
    }

    fn variable_length_array(&mut self, declared: &Declared<'_>, out: &mut Vec<Statement>) -> Checked<Automatic> {
        let Declared { name, span, ty, .. } = *declared;
        // The local holds only the array's address. A debugger can tell that from the type, which has no fixed size.
        let variable = Variable { is_restricted: false, ..self.variable(Some(name), ty, Role::Local, span) };
        let local = self.body.function.locals.push(Local::scalar(Type::I32, variable));
        let (note, align) =
            (self.body.function.temporary(Type::I32), self.types.align(ty).max(declared.attributes.align.unwrap_or(1)));
        let size = self.size_of(ty).offset(align.saturating_sub(STACK_ALIGN) as i32);
        let address = self.body.function.temporary(Type::I32);
        out.extend([StatementKind::SaveStack(note), StatementKind::Allocate { address, size }].map(Statement::new));
        let address = Expr::local(address, Type::I32);
        out.push(Expr::set_local(local, if align > STACK_ALIGN { round_up(address, align) } else { address }).into());
        self.open_guard(Guard::Stack(note), span, out)?;
        Ok(Automatic {
            ty,
            depth: self.depth(),
            local,
            storage: AutomaticStorage::Elsewhere,
            align,
            declared_align: align,
            register: false,
        })
    }

    fn cleanup(&mut self, object: Object, function: Name, span: Span, out: &[Statement]) -> Checked<()> {
        let callee = self.value(&ast::Expr { kind: ast::ExprKind::Name(function), span })?;
        let function = self.types.pointee(callee.ty).filter(|ty| ty.is_function()).map(|ty| self.types.function(ty));
        let Some(function) = function.filter(|function| function.parameters.as_ref().is_none_or(|all| all.len() == 1))
        else {
            return Err(self.error(span, "a cleanup must be a function with one parameter"));
        };
        let mut address = Rvalue::new(self.types.pointer_to(object.ty), object.address());
        if let Some(parameters) = &function.parameters {
            address = self.convert_as_assigned(address, parameters[0], Purpose::Argument(1), span)?;
        }
        let call = self.checked_call(callee.expr, &function, vec![address], span)?;
        self.open_guard(Guard::Cleanup(self.discard(call)), span, out)
    }

    /// Translates a `_Dynamic` declaration in a block. Within the initialiser, the name already means the dynamic
    /// variable, which still has its earlier binding there.
    fn dynamic_binding(
        &mut self,
        declared: Declared<'_>,
        initializer: Option<&Initializer>,
        out: &mut Vec<Statement>,
    ) -> Checked<()> {
        let Declared { name, span, ty, .. } = declared;
        let Some(outermost) = self.linked.get(&name).copied().filter(|&entity| self.entities[entity].dynamic) else {
            let text = self.text(name);
            return Err(self.error(
                span,
                format!("`{text}` has no outermost binding; declare it `_Dynamic` outside any function first"),
            ));
        };
        let (wanted, earlier) = (self.entities[outermost].ty, self.entities[outermost].span);
        if !self.types.compatible(ty, wanted) {
            let (given, wanted) = (self.spell(ty), self.spell(wanted));
            return Err(self.sources.clash(
                span,
                format!("this binding is `{given}`, but the dynamic variable is `{wanted}`"),
                earlier,
            ));
        } else if self.types.align(wanted) > STACK_ALIGN {
            return Err(self.error(span, format!("a dynamic binding cannot be aligned to more than {STACK_ALIGN}")));
        }
        let storage = self.new_automatic(&Declared { attributes: Attributes::default(), ..declared }, wanted)?;
        self.bind_new(name, Meaning::Entity(outermost), span)?;
        let contents = self.contents(wanted, initializer.unwrap_or(&Initializer::List(Vec::new(), span)))?;
        self.initialize(self.automatic_object(storage), contents, out)?;
        let name = self.symbol_of(outermost);
        self.open_guard(Guard::Binding { name, storage: storage.local }, span, out)
    }
}
