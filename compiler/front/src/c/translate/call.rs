//! Function calls (C11 6.5.2.2), and `va_arg` (7.16), which fetches variable arguments as o32 lays them out.

use mipskit_diagnostics::Diagnostic;

use super::convert::Purpose;
use super::format::has_no_floats;
use super::linkage::EntityId;
use super::operand::{Object, Operand, Rvalue, STACK_ALIGN, round_up};
use super::{Meaning, Translator};
use crate::c::ast::{self, ExprKind as Syntax, TypeName};
use crate::c::counted;
use crate::c::names::Name;
use crate::c::source::{Checked, Span};
use crate::c::types::{Class, FunctionType, Ty};
use crate::options::Target;
use crate::program::{Parameter, Passing, Signature, SymbolKind};
use crate::scalar::Type;
use crate::tree::Expr;

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: &ast::Expr, arguments: &[ast::Expr], span: Span) -> Checked<Operand> {
        let name = if let Syntax::Name(name) = callee.unparenthesized().kind { Some(name) } else { None };
        if let Some(name) = name {
            if let Some(builtin) = self.builtin_named(name) {
                return self.builtin(builtin, name, arguments, span);
            } else if self.meaning(name).is_none() && self.library_builtin(name, span).is_none() {
                self.declare_implicitly(name, arguments.len(), span)?;
            }
        }
        let callee = self.value(callee)?;
        let Some(function) = self.types.pointee(callee.ty).filter(|target| target.is_function()) else {
            return Err(
                self.error(span, format!("only a function can be called, and this is `{}`", self.spell(callee.ty)))
            );
        };
        let function = self.types.function(function);
        self.check_argument_count(&function, arguments.len(), name, span)?;
        let wanted = |index: usize| function.parameters.as_ref().and_then(|parameters| parameters.get(index).copied());
        let values: Vec<_> =
            arguments.iter().enumerate().map(|(index, it)| self.argument(it, wanted(index), index + 1)).collect();
        let values = values.into_iter().collect::<Checked<Vec<_>>>()?;
        let mut callee = callee.expr;
        if let Some(Meaning::Entity(entity)) = name.and_then(|name| self.meaning(name)) {
            self.entities[entity].attributes.format.inspect(|&format| self.check_format(format, arguments, &values));
            callee = self.smaller_printf(entity, arguments).unwrap_or(callee);
        }
        self.checked_call(callee, &function, values, span).map(Operand::Value)
    }

    /// Picks a smaller `printf` if the format prints no floating-point number, since SPIM has little room for code.
    /// Code for Linux keeps the standard name, because it may be linked with glibc.
    fn smaller_printf(&mut self, callee: EntityId, arguments: &[ast::Expr]) -> Option<Expr> {
        let callee = &self.entities[callee];
        let is_printf = self.names.bytes(callee.name) == b"printf" && self.sources.is_system(callee.span);
        (self.options.target == Target::Spim && is_printf && has_no_floats(arguments.first()?)).then(|| {
            Expr::symbol(self.program.globals.symbols.external("__printf_without_floats", SymbolKind::Function))
        })
    }

    fn check_argument_count(
        &self,
        function: &FunctionType,
        given: usize,
        name: Option<Name>,
        span: Span,
    ) -> Checked<()> {
        if takes(function, given) {
            return Ok(());
        }
        let callee = name.map_or("this function".to_owned(), |name| format!("`{}`", self.text(name)));
        let wanted = counted(function.parameters.as_ref().map_or(0, Vec::len), "argument");
        let at_least = if function.variadic { "at least " } else { "" };
        let mut error = Diagnostic::error(format!("{callee} takes {at_least}{wanted}, but is given {given}"));
        if let Some((_, declared)) = name.and_then(|name| self.ordinary.get(name)) {
            error = error.note_at("it is declared here", self.sources.excerpt(declared));
        }
        Err(self.sources.report(span, error))
    }

    pub(super) fn argument(&mut self, argument: &ast::Expr, parameter: Option<Ty>, number: usize) -> Checked<Rvalue> {
        let value = self.value(argument)?;
        match parameter {
            Some(ty) if !self.types.is_complete(ty) => {
                Err(self.incomplete(argument.span, &format!("parameter {number}"), ty))
            }
            Some(ty) => self.convert_as_assigned(value, ty, Purpose::Argument(number), argument.span),
            None if value.ty.is_void() => Err(self.no_value(argument.span)),
            None if value.ty.class == Class::Float => Ok(value.convert(Ty::DOUBLE)),
            None => Ok(value.promote()),
        }
    }

    /// Builds a call whose arguments have been checked and converted already.
    pub(super) fn checked_call(
        &mut self,
        callee: Expr,
        function: &FunctionType,
        arguments: Vec<Rvalue>,
        span: Span,
    ) -> Checked<Rvalue> {
        let result = self.types.current(function.result);
        if !result.is_void() && !self.types.is_complete(result) {
            return Err(self.incomplete(span, "the result of this call", result));
        }
        self.effects += 1;
        let signature = self.signature(result, arguments.iter().map(|argument| argument.ty), function.variadic);
        let returned = result.is_record().then(|| self.temporary_object(result.unqualified()).address());
        let arguments = returned.iter().cloned().chain(arguments.into_iter().map(|argument| argument.expr)).collect();
        let call = Expr::call(callee, arguments, signature).at(self.location(span));
        Ok(match returned {
            Some(address) => Rvalue::new(result, address).after(vec![call.into()]),
            None => Rvalue::new(result, call),
        })
    }

    pub(super) fn signature(&self, result: Ty, parameters: impl Iterator<Item = Ty>, variadic: bool) -> Signature {
        let parameter = |ty: Ty| match self.types.layout(ty) {
            Some(layout) => Parameter::Aggregate {
                size: layout.size,
                align: layout.align.min(self.types.align(ty)).min(STACK_ALIGN),
            },
            None => Parameter::Scalar(ty.scalar()),
        };
        let result_address = result.is_record().then_some(Parameter::Scalar(Type::I32));
        Signature {
            parameters: result_address.into_iter().chain(parameters.map(parameter)).collect(),
            result: (!result.is_void()).then(|| result.scalar()),
            passing: if variadic { Passing::Variadic } else { Passing::Standard },
        }
    }

    /// Declares a function that is called without a declaration. Old C takes it to return `int`, but like gcc we use
    /// the real prototype of a library function.
    fn declare_implicitly(&mut self, name: Name, argument_count: usize, span: Span) -> Checked<()> {
        let text = self.text(name);
        if text.starts_with("__builtin_") || text.starts_with("__sync_") || text.starts_with("__atomic_") {
            self.ordinary.bind(name, (Meaning::Invalid, span));
            return Err(self.error(span, format!("`{text}` is not supported")));
        }
        let entity = match self.linked.get(&name) {
            Some(&entity) => entity,
            None => {
                self.unknown(
                    Diagnostic::warning(format!("`{text}` is called before it is declared"))
                        .flag("implicit-function-declaration"),
                    name,
                    span,
                );
                let known = self.library.prototype(&text).filter(|known| takes(&known.ty, argument_count));
                self.implicit_entity(name, known, span)
            }
        };
        self.ordinary.bind(name, (Meaning::Entity(entity), span));
        Ok(())
    }

    /// Declares `__builtin_memcpy` and the like, which are the library's functions and need no header.
    pub(super) fn library_builtin(&mut self, name: Name, span: Span) -> Option<EntityId> {
        if let Some(&entity) = self.linked.get(&name).filter(|_| self.names.bytes(name).starts_with(b"__builtin_")) {
            return Some(entity);
        }
        let text = self.text(name);
        let plain = text.strip_prefix("__builtin_")?;
        let entity = self.implicit_entity(
            name,
            Some(self.library.prototype(plain).or_else(|| self.library.checked_prototype(plain))?),
            span,
        );
        self.entities[entity].assembly_name = Some(plain.to_owned());
        Some(entity)
    }

    /// Returns the `va_list` object that an expression names.
    pub(super) fn argument_list(&mut self, list: &ast::Expr) -> Checked<Object> {
        match self.modifiable(list)? {
            object if self.types.compatible_unqualified(object.ty, Ty::VOID_POINTER) => Ok(object),
            object => {
                Err(self.error(list.span, format!("a `va_list` is needed here, not `{}`", self.spell(object.ty))))
            }
        }
    }

    /// Translates `va_arg`. Each argument takes a whole number of words, and starts at a multiple of 8 if its type
    /// needs that.
    pub(super) fn next_argument(&mut self, list: &ast::Expr, ty: &TypeName, span: Span) -> Checked<Rvalue> {
        let mut steps = Vec::new();
        let (list, ty) = (self.argument_list(list)?, self.type_name(ty, &mut steps)?.unqualified());
        let Some(size) = self.types.size(ty).filter(|_| !ty.is_array()) else {
            return Err(self.error(span, format!("no argument can have the type `{}`", self.spell(ty))));
        };
        let passed = if ty.is_scalar() { ty.as_argument() } else { ty };
        if passed.class != ty.class {
            self.warn(
                span,
                format!("`{}` is passed as `{}`; ask `va_arg` for that", self.spell(ty), self.spell(passed)),
            );
        }
        let size = self.types.size(passed).unwrap_or(size).next_multiple_of(4);
        let align = self.types.layout(passed).map_or(size, |layout| layout.align).clamp(4, STACK_ALIGN);
        let list = self.hold_object(list, &mut steps);
        let next = self.load(Operand::Object(list.clone()), span)?.expr;
        let address = self.hold(if align > 4 { round_up(next, align) } else { next }, &mut steps);
        let advanced = self.store(list, Rvalue::new(Ty::VOID_POINTER, address.clone().offset(size as i32)), true);
        steps.push(self.discard(advanced));
        let value =
            self.load(Operand::Object(Object { align, punned: true, ..self.object_at(passed, address) }), span)?;
        Ok(if ty.is_scalar() { value.convert(ty) } else { value }.after(steps))
    }
}

fn takes(function: &FunctionType, count: usize) -> bool {
    function.parameters.as_ref().is_none_or(|wanted| wanted.len() == count || function.variadic && wanted.len() < count)
}
