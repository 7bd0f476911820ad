//! Builds types from specifiers and declarators (C11 6.7.2, 6.7.3, 6.7.6 and 6.7.7).
//!
//! The specifiers give a base type, and the declarator's derivations are applied to it from last to first:
//!
//! ```text
//! const char *names[3]      base: const char
//!                           derivations: array of 3, pointer to
//! ```
//!
//! The statements that compute the lengths of variable-length arrays are added to `setup`.

use mipskit_diagnostics::Diagnostic;

use super::attribute::Attributes;
use super::{Automatic, AutomaticStorage, Meaning, Translator};
use crate::c::ast::{
    ArrayLength, Declarator, Derivation, Specifiers, StorageClass, TypeName, TypeOrExpr, TypeSpecifier,
};
use crate::c::limits::{MAX_TYPE_BYTES, MAX_TYPE_PARTS};
use crate::c::names::Name;
use crate::c::source::{Checked, Reported, Span};
use crate::c::types::{FunctionType, Length, Qualifiers, Ty};
use crate::tree::{Expr, LocalId, Statement};

/// What a list of specifiers says about each name that follows it.
#[derive(Clone)]
pub struct Base {
    pub ty: Ty,
    pub attributes: Attributes,
    /// The alignment that `_Alignas` asks for.
    pub align: Option<u32>,
}

/// A parameter, with arrays and functions already adjusted to pointers.
#[derive(Clone, Copy)]
pub struct Formal {
    pub name: Option<Name>,
    pub span: Span,
    pub ty: Ty,
    pub was_array: bool,
    pub register: bool,
}

impl Translator<'_> {
    pub(super) fn base(&mut self, specifiers: &Specifiers, setup: &mut Vec<Statement>) -> Checked<Base> {
        let span = specifiers.span;
        let ty = match &specifiers.ty {
            None if specifiers.complex => Ty::DOUBLE,
            None => {
                self.warn_as("implicit-int", span, "the type is missing, so it is `int`");
                Ty::INT
            }
            Some(TypeSpecifier::Basic(ty)) => *ty,
            Some(TypeSpecifier::Typedef(name, span)) => self.typedef_named(*name, *span)?,
            Some(TypeSpecifier::Record(record)) => self.record(record, false)?,
            Some(TypeSpecifier::Enum(enumeration)) => self.enumeration(enumeration)?,
            Some(TypeSpecifier::TypeOf(operand)) => self.type_of(operand, "typeof", setup)?,
            Some(TypeSpecifier::Inferred) => {
                return Err(self.error(span, "`__auto_type` needs one plain name with an initialiser"));
            }
        };
        let ty = match specifiers.complex {
            true if ty.is_arithmetic() => self.complex_type(ty),
            true => return Err(self.error(span, format!("`{}` cannot be `_Complex`", self.spell(ty)))),
            false => ty,
        };
        self.base_of_type(ty, specifiers)
    }

    pub(super) fn base_of_type(&mut self, ty: Ty, specifiers: &Specifiers) -> Checked<Base> {
        let mut attributes = self.attributes(&specifiers.attributes, Attributes::default())?;
        attributes.no_return |= specifiers.no_return;
        let mut align = None;
        for alignment in &specifiers.alignments {
            align = align.max(match alignment {
                TypeOrExpr::Expr(expr) => self.written_alignment(expr)?,
                TypeOrExpr::Type(_) => Some(self.alignment_of(alignment, specifiers.span)?),
            });
        }
        Ok(Base { ty: self.qualify(ty, specifiers.qualifiers, specifiers.span)?, attributes, align })
    }

    fn typedef_named(&self, name: Name, span: Span) -> Checked<Ty> {
        match self.meaning(name) {
            Some(Meaning::Typedef(ty)) => Ok(self.types.current(ty)),
            Some(Meaning::Invalid) => Err(Reported),
            _ => {
                let error = Diagnostic::error(format!("unknown type `{}`", self.text(name)));
                Err(match self.tags.get(name) {
                    Some(ty) => self.sources.report(span, error.help(format!("write `{}`", self.spell(ty)))),
                    None => self.unknown(error, name, span),
                })
            }
        }
    }

    fn qualify(&self, ty: Ty, qualifiers: Qualifiers, span: Span) -> Checked<Ty> {
        let points_at_object =
            || self.types.pointee(self.types.innermost(ty)).is_some_and(|target| !target.is_function());
        if qualifiers.contains(Qualifiers::RESTRICT) && !points_at_object() {
            return Err(self.error(span, "only a pointer to an object can be `restrict`"));
        }
        if qualifiers.contains(Qualifiers::ATOMIC) && (ty.is_array() || ty.is_function()) {
            return Err(self.error(span, "an array or a function cannot be `_Atomic`"));
        }
        Ok(if ty.is_function() { ty } else { ty.qualified(qualifiers) })
    }

    /// Returns the type and the attributes of what a declarator declares.
    pub(super) fn declared_type(
        &mut self,
        base: &Base,
        declarator: &Declarator,
        setup: &mut Vec<Statement>,
    ) -> Checked<(Ty, Attributes)> {
        let (ty, mut attributes) = self.attributed(base, declarator)?;
        let ty = self.derive(ty, &declarator.derivations, declarator.span, setup)?;
        if let Some(align) = base.align {
            if ty.is_function() || align < self.types.align(ty) {
                return Err(self.error(
                    declarator.span,
                    format!("`_Alignas` cannot give `{}` an alignment of {align}", self.spell(ty)),
                ));
            }
            attributes.align = attributes.align.max(base.align);
        }
        Ok((ty, attributes))
    }

    /// Returns the base type, changed by attributes such as `mode` and `vector_size`, and all the attributes.
    pub(super) fn attributed(&mut self, base: &Base, declarator: &Declarator) -> Checked<(Ty, Attributes)> {
        let attributes = self.attributes(&declarator.attributes, base.attributes.clone())?;
        let mut ty = match attributes.mode {
            Some(size) if base.ty.is_integer() => Ty::integer(size, base.ty.is_signed()).qualified(base.ty.qualifiers),
            Some(size) if base.ty.is_floating() => {
                if size == 4 { Ty::FLOAT } else { Ty::DOUBLE }.qualified(base.ty.qualifiers)
            }
            _ => base.ty,
        };
        if let Some(size) = attributes.vector_size {
            ty = self.vector_of_size(ty, size, declarator.span)?;
        }
        ty.may_alias |= attributes.may_alias;
        Ok((ty, attributes))
    }

    pub(super) fn type_name(&mut self, name: &TypeName, setup: &mut Vec<Statement>) -> Checked<Ty> {
        let base = self.base(&name.specifiers, setup)?;
        let (ty, attributes) = self.declared_type(&base, &name.declarator, setup)?;
        Ok(aligned(ty, attributes.align))
    }

    pub(super) fn derive(
        &mut self,
        mut ty: Ty,
        derivations: &[Derivation],
        span: Span,
        setup: &mut Vec<Statement>,
    ) -> Checked<Ty> {
        for derivation in derivations.iter().rev() {
            ty = match derivation {
                Derivation::Pointer(qualifiers) => {
                    let pointer = self.types.pointer_to(ty);
                    self.qualify(pointer, *qualifiers, span)?
                }
                Derivation::Array { length, qualifiers: Qualifiers::NONE, is_static: false } => {
                    self.array(ty, length, span, setup)?
                }
                Derivation::Array { .. } => {
                    return Err(
                        self.error(span, "`static` and qualifiers can stand only in the first `[]` of a parameter")
                    );
                }
                Derivation::Prototype { parameters, variadic } => {
                    let outer = std::mem::replace(&mut self.in_prototype, true);
                    let formals =
                        self.scoped(|this| this.formals(parameters, &mut Vec::new(), Self::bind_in_prototype));
                    self.in_prototype = outer;
                    self.function_type(ty, Some(&formals?), *variadic, span)?
                }
                Derivation::OldStyle(names) => {
                    if let Some(&(name, span)) = names.first() {
                        self.warn(
                            span,
                            format!("`{}` is not a type, so these parameters are ignored", self.text(name)),
                        );
                    }
                    self.function_type(ty, None, false, span)?
                }
            };
            self.check_parts(ty, span)?;
        }
        Ok(ty)
    }

    pub(super) fn check_parts(&self, ty: Ty, span: Span) -> Checked<()> {
        if self.types.parts(ty) > MAX_TYPE_PARTS {
            return Err(self.error(
                span,
                format!("this type is made of more than {MAX_TYPE_PARTS} pointers, arrays and functions"),
            ));
        }
        Ok(())
    }

    fn array(&mut self, element: Ty, length: &ArrayLength, span: Span, setup: &mut Vec<Statement>) -> Checked<Ty> {
        if !self.types.is_complete(element) {
            return Err(self.error(span, format!("an array cannot hold `{}`, which has no size", self.spell(element))));
        }
        let length = match length {
            ArrayLength::Absent => Length::Unknown,
            ArrayLength::Star if self.in_prototype => Length::Unspecified,
            ArrayLength::Star => return Err(self.error(span, "`[*]` can stand only in a prototype")),
            ArrayLength::Given(expr) => {
                let value = self.value(expr)?;
                if !value.ty.is_integer() {
                    return Err(self.error(
                        expr.span,
                        format!("an array's length must be an integer, not `{}`", self.spell(value.ty)),
                    ));
                }
                match value.number() {
                    Some(..0) => return Err(self.error(expr.span, "an array's length cannot be negative")),
                    Some(length) => return self.fixed_array(element, length as u64, expr.span),
                    None if self.in_prototype => Length::Unspecified,
                    None if self.depth() == 0 => {
                        return Err(self.error(expr.span, "outside a function, an array's length must be a constant"));
                    }
                    None => {
                        let local = self.new_array_length(element);
                        setup.push(Expr::set_local(local, value.convert(Ty::SIZE).expr).into());
                        Length::Variable { depth: self.depth(), local }
                    }
                }
            }
        };
        Ok(self.types.array_of(element, length))
    }

    pub(super) fn fixed_array(&mut self, element: Ty, length: u64, span: Span) -> Checked<Ty> {
        if length.saturating_mul(self.types.size(element).unwrap_or(1).max(1).into()) > MAX_TYPE_BYTES {
            return Err(self.error(span, format!("this array is larger than {MAX_TYPE_BYTES} bytes")));
        }
        Ok(self.types.array_of(element, Length::Fixed(length as u32)))
    }

    pub(super) fn function_type(
        &mut self,
        result: Ty,
        formals: Option<&[Formal]>,
        variadic: bool,
        span: Span,
    ) -> Checked<Ty> {
        if result.is_array() || result.is_function() {
            return Err(
                self.error(span, format!("a function cannot return `{}`; return a pointer", self.spell(result)))
            );
        }
        let parameters = formals.map(|formals| formals.iter().map(|formal| formal.ty.unqualified()).collect());
        Ok(self.types.function_type(FunctionType { result: result.unqualified(), parameters, variadic }))
    }

    /// Translates the parameters of a prototype. `bind` declares each one in turn, since the types of later ones may
    /// use it.
    pub(super) fn formals(
        &mut self,
        parameters: &[TypeName],
        setup: &mut Vec<Statement>,
        mut bind: impl FnMut(&mut Self, Formal) -> Checked<()>,
    ) -> Checked<Vec<Formal>> {
        let mut formals = Vec::with_capacity(parameters.len());
        for TypeName { specifiers, declarator } in parameters {
            let base = self.base(specifiers, setup)?;
            let formal = self.formal(specifiers, &base, declarator, setup)?;
            if !formal.ty.is_void() {
                bind(self, formal)?;
                formals.push(formal);
            } else if parameters.len() > 1 || formal.name.is_some() || formal.ty != formal.ty.unqualified() {
                return Err(self.error(specifiers.span, "`void` as a parameter must stand alone"));
            }
        }
        Ok(formals)
    }

    pub(super) fn formal(
        &mut self,
        specifiers: &Specifiers,
        base: &Base,
        declarator: &Declarator,
        setup: &mut Vec<Statement>,
    ) -> Checked<Formal> {
        let span = if declarator.name.is_some() { declarator.span } else { specifiers.span };
        let register = specifiers.storage == Some(StorageClass::Register);
        let is_marked = specifiers.inline
            || specifiers.no_return
            || specifiers.dynamic
            || specifiers.thread_local
            || base.align.is_some();
        if specifiers.storage.is_some() && !register || is_marked {
            return Err(self.error(specifiers.span, "a parameter can have only a type and `register`"));
        }
        let (ty, _) = self.attributed(base, declarator)?;
        let (ty, qualifiers) = match &declarator.derivations[..] {
            [Derivation::Array { length, qualifiers, .. }, inner @ ..] => {
                let element = self.derive(ty, inner, span, setup)?;
                (self.array(element, length, span, setup)?, *qualifiers)
            }
            all => (self.derive(ty, all, span, setup)?, Qualifiers::NONE),
        };
        let adjusted = match ty {
            _ if ty.is_array() => self.types.pointer_to(self.types.target(ty)).qualified(qualifiers),
            _ if ty.is_function() => self.types.pointer_to(ty),
            _ => ty,
        };
        Ok(Formal { name: declarator.name, span, ty: adjusted, was_array: ty.is_array(), register })
    }

    fn bind_in_prototype(&mut self, Formal { name, span, ty, register, .. }: Formal) -> Checked<()> {
        let (local, align) = (LocalId(0), self.types.align(ty));
        let parameter = Automatic {
            ty,
            depth: 0,
            local,
            storage: AutomaticStorage::Nowhere,
            align,
            declared_align: align,
            register,
        };
        name.map_or(Ok(()), |name| self.bind_new(name, Meaning::Automatic(parameter), span))
    }
}

/// Gives a type the alignment of an attribute. In a typedef or a type name, that may lower the alignment as well as
/// raise it.
pub fn aligned(mut ty: Ty, align: Option<u32>) -> Ty {
    ty.alignment = align.map(|align| align.ilog2() as u8).or(ty.alignment);
    ty
}
