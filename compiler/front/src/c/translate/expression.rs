//! Expressions (C11 6.5). This file dispatches on the kind of expression, and translates the kinds that name, reach or
//! measure objects.

use mipskit_diagnostics::Diagnostic;

use super::bit_field::Bits;
use super::constant::fold_binary;
use super::operand::{Object, Operand, Origin, Rvalue};
use super::{AutomaticStorage, Meaning, Translator};
use crate::c::ast::{self, Binary, Designator, ExprKind as Syntax, StringLiteral, TypeName, TypeOrExpr};
use crate::c::names::Name;
use crate::c::source::{Checked, Reported, Span};
use crate::c::types::{Length, Member, Qualifiers, Ty};
use crate::program::Field;
use crate::scalar::BinaryOp;
use crate::tree::{Expr, Statement};

impl Translator<'_> {
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Checked<Rvalue> {
        let operand = self.operand(expr)?;
        let mut value = self.load(operand, expr.span)?;
        if value.constant.is_none() && !value.expr.location.is_known() {
            value.expr.location = self.location(expr.span);
        }
        Ok(value)
    }

    /// Translates an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &ast::Expr) -> Checked<Statement> {
        let statement = match &expr.unparenthesized().kind {
            Syntax::Comma(first, second) => Statement::block(vec![self.effect(first)?, self.effect(second)?]),
            Syntax::Step { op, target, .. } => {
                self.step(*op, false, target, expr.span).map(|value| self.discard(value))?
            }
            _ => {
                let (effects, value) = (self.effects, self.value(expr)?);
                if self.effects == effects {
                    self.check_unused_value(expr, &value);
                }
                self.discard(value)
            }
        };
        Ok(statement.at(self.location(expr.span)))
    }

    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Checked<Operand> {
        let span = expr.span;
        Ok(Operand::Object(match &expr.kind {
            Syntax::Name(name) => return self.name(*name, span),
            Syntax::Parenthesized(inner) => return self.operand(inner),
            Syntax::Generic(control, associations) => return self.generic(control, associations, span),
            Syntax::Call(callee, arguments) => return self.call(callee, arguments, span),
            Syntax::String(literal) => self.string(literal),
            Syntax::Index(base, index) => self.index(base, index, span)?,
            Syntax::Member { record, member, arrow } => self.member(record, *member, *arrow, span)?,
            Syntax::ComplexPart { is_imaginary, operand } => return self.complex_part(*is_imaginary, operand, span),
            Syntax::Dereference(pointer) => self.dereference(pointer, "*", span)?,
            Syntax::CompoundLiteral(ty, initializer) => self.compound_literal(ty, initializer, span)?,
            _ => return self.rvalue_expression(expr).map(Operand::Value),
        }))
    }

    /// Translates the expressions that are never objects. Each has a function of its own, so that deep nesting takes
    /// little stack.
    fn rvalue_expression(&mut self, expr: &ast::Expr) -> Checked<Rvalue> {
        let span = expr.span;
        match &expr.kind {
            &Syntax::Integer { value, ty, .. } => Ok(Rvalue::integer(ty, value)),
            &Syntax::Floating(value, ty) => Ok(Rvalue::new(ty, Expr::constant(value))),
            Syntax::Imaginary(real) => self.value(real).map(|real| self.imaginary(real)),
            Syntax::Step { op, postfix, target } => self.step(*op, *postfix, target, span),
            Syntax::AddressOf(operand) => self.address_of(operand, span),
            Syntax::Unary(op, operand) => self.value(operand).and_then(|operand| self.unary(*op, operand, span)),
            Syntax::SizeOf(measured) => self.size_of_operand(measured, span),
            Syntax::AlignOf(measured) => {
                self.alignment_of(measured, span).map(|align| Rvalue::integer(Ty::SIZE, align))
            }
            Syntax::Cast(ty, operand) => self.written_cast(ty, operand, span),
            Syntax::Binary(op, left, right) => self.written_binary(*op, left, right, span),
            Syntax::Logical { is_and, left, right } => self.logical(*is_and, left, right),
            Syntax::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then.as_deref(), otherwise, span)
            }
            Syntax::Assign(op, target, source) => self.assignment(*op, target, source, span),
            Syntax::Comma(first, second) => {
                self.effect(first).and_then(|first| Ok(self.value(second)?.after(vec![first])))
            }
            Syntax::Statements(block) => self.statement_expression(block, span),
            Syntax::LabelAddress(label) => self.label_address(*label, span),
            Syntax::VaArg(list, ty) => self.next_argument(list, ty, span),
            Syntax::OffsetOf(ty, path) => self.offset_of(ty, path, span),
            Syntax::TypesCompatible(first, second) => {
                let (first, second) =
                    (self.type_name(first, &mut Vec::new())?, self.type_name(second, &mut Vec::new())?);
                Ok(Rvalue::integer(Ty::INT, self.types.compatible_unqualified(first, second)))
            }
            _ => unreachable!("it may be an object"),
        }
    }

    fn written_binary(&mut self, op: Binary, left: &ast::Expr, right: &ast::Expr, span: Span) -> Checked<Rvalue> {
        self.check_operands(op, [left, right], span);
        let (left, right) = (self.value(left), self.value(right));
        self.binary(op, left?, right?, span)
    }

    fn written_cast(&mut self, ty: &TypeName, operand: &ast::Expr, span: Span) -> Checked<Rvalue> {
        let mut setup = Vec::new();
        let (ty, operand) = (self.type_name(ty, &mut setup)?, self.value(operand)?);
        Ok(self.cast(operand, ty, span)?.after(setup))
    }

    pub(super) fn name(&mut self, name: Name, span: Span) -> Checked<Operand> {
        Ok(Operand::Object(match self.meaning(name) {
            Some(Meaning::Automatic(variable)) => self.automatic_object(variable),
            Some(Meaning::Entity(entity)) => self.entity_object(entity, span),
            Some(Meaning::Enumerator(number, ty)) => return Ok(Operand::Value(Rvalue::integer(ty, number))),
            Some(Meaning::Typedef(_)) => {
                return Err(self.error(span, format!("`{}` is a type, not a value", self.text(name))));
            }
            Some(Meaning::Invalid) => return Err(Reported),
            None if matches!(self.names.bytes(name), b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__") => {
                let bytes = self.body.name.map(|name| self.names.bytes(name).to_vec()).unwrap_or_default();
                let string = self.string(&StringLiteral { element: Ty::plain_char(self.dialect), bytes });
                Object { ty: string.ty.qualified(Qualifiers::CONST), ..string }
            }
            None if let Some(function) = self.library_builtin(name, span) => self.entity_object(function, span),
            None => {
                let reported =
                    self.unknown(Diagnostic::error(format!("`{}` is not declared", self.text(name))), name, span);
                self.ordinary.bind(name, (Meaning::Invalid, span));
                return Err(reported);
            }
        }))
    }

    pub(super) fn string(&mut self, literal: &StringLiteral) -> Object {
        let size = literal.element.width().size();
        let ty = self.types.array_of(literal.element, Length::Fixed(literal.bytes.len() as u32 / size + 1));
        let symbol = self.string_symbol(&literal.bytes, size);
        self.object_at(ty, Expr::symbol(symbol))
    }

    /// Translates a `_Generic` selection (C11 6.5.1.1).
    fn generic(
        &mut self,
        control: &ast::Expr,
        associations: &[(Option<TypeName>, ast::Expr)],
        span: Span,
    ) -> Checked<Operand> {
        let control = self.unevaluated_if(true, |this| this.value(control))?.ty;
        let (mut seen, mut default, mut chosen) = (Vec::new(), None, None);
        for (index, (type_name, expr)) in associations.iter().enumerate() {
            let Some(type_name) = type_name else {
                if default.replace(index).is_some() {
                    return Err(self.error(expr.span, "`_Generic` has a second `default`"));
                }
                continue;
            };
            let (ty, span) = (self.type_name(type_name, &mut Vec::new())?, type_name.specifiers.span);
            if self.types.size(ty).is_none() || self.types.is_variably_modified(ty) {
                return Err(self.error(
                    span,
                    format!("`_Generic` cannot choose by `{}`, which has no fixed size", self.spell(ty)),
                ));
            } else if seen.iter().any(|&earlier| self.types.compatible(earlier, ty)) {
                return Err(self.error(span, format!("`_Generic` has two choices for `{}`", self.spell(ty))));
            }
            seen.push(ty);
            chosen = chosen.or(self.types.compatible(control, ty).then_some(index));
        }
        let Some(chosen) = chosen.or(default) else {
            return Err(self.error(span, format!("`_Generic` has no choice for `{}`", self.spell(control))));
        };
        for (_, (_, expr)) in associations.iter().enumerate().filter(|&(index, _)| index != chosen) {
            self.unevaluated_if(true, |this| this.operand(expr))?;
        }
        self.operand(&associations[chosen].1)
    }

    /// Translates `base[index]`. An element of an array keeps what is known about the array: its alignment, and which
    /// member of a structure it is.
    fn index(&mut self, base: &ast::Expr, index: &ast::Expr, span: Span) -> Checked<Object> {
        let (mut base_operand, mut index_operand) = (self.operand(base)?, self.operand(index)?);
        if base_operand.ty().is_integer() {
            std::mem::swap(&mut base_operand, &mut index_operand);
        }
        let base_operand = self.vector_as_array(base_operand);
        let (base_type, punned) = (base_operand.ty(), is_cast(base));
        let array = match &base_operand {
            Operand::Object(array) if array.ty.is_array() => Some((array.align, array.field, array.punned)),
            _ => None,
        };
        let (pointer, position) = (self.load(base_operand, span)?, self.load(index_operand, span)?);
        let Some(ty) = self.types.pointee(pointer.ty).filter(|target| !target.is_function()) else {
            return Err(self.error(span, "only an array or a pointer can be indexed"));
        };
        if !position.ty.is_integer() {
            return Err(
                self.error(index.span, format!("an index must be an integer, not `{}`", self.spell(position.ty)))
            );
        }
        if let Some((None, number)) = array.map(|(_, field, _)| field).zip(position.number())
            && let Length::Fixed(length @ 2..) = self.types.length(base_type)
            && !(0..=length.into()).contains(&number)
            && !span.expanded
            && !self.body.unevaluated
        {
            self.warn_as("array-bounds", span, format!("index {number} is outside this array of {length}"));
        }
        let address = self.move_pointer(Binary::Add, pointer, position, span)?.folded();
        let element = self.object_at(ty, address);
        let (align, field, punned) = array.unwrap_or((element.align, None, punned));
        Ok(Object { align: align.min(element.align), field, punned: punned || element.punned, ..element })
    }

    fn dereference(&mut self, pointer: &ast::Expr, operator: &str, span: Span) -> Checked<Object> {
        let operand = self.operand(pointer)?;
        let array_align =
            if let Operand::Object(array) = &operand { array.ty.is_array().then_some(array.align) } else { None };
        let value = self.load(operand, pointer.span)?;
        let Some(ty) = self.types.pointee(value.ty) else {
            let mut error = Diagnostic::error(format!("`{operator}` needs a pointer, not `{}`", self.spell(value.ty)));
            error.help =
                (operator == "->" && value.ty.is_record()).then(|| "use `.` for a member of a structure".to_owned());
            return Err(self.sources.report(span, error));
        };
        let object = self.object_at(ty, value.folded());
        let align = array_align.map_or(object.align, |align| align.min(object.align));
        Ok(Object { align, punned: object.punned || is_cast(pointer), ..object })
    }

    fn member(&mut self, record: &ast::Expr, name: Name, arrow: bool, span: Span) -> Checked<Object> {
        let record = if arrow { Operand::Object(self.dereference(record, "->", span)?) } else { self.operand(record)? };
        let mut object = self.in_memory(record);
        for (_, member) in self.path_to_member(object.ty, name, span)? {
            object = self.member_object(object, &member);
        }
        Ok(object)
    }

    pub(super) fn member_object(&self, object: Object, member: &Member) -> Object {
        let (record, ty) = (self.types.record(object.ty), member.ty.qualified(object.ty.qualifiers));
        let field = Some(Field { record: record.id.0, offset: member.offset() });
        // The memory unit through which a bit-field is accessed must not reach past the end of its structure.
        let layout = self.types.layout(object.ty).expect("it has a member");
        let align = object.align.min(layout.align);
        let object =
            Object { field, is_member: false, punned: object.punned || record.union || layout.may_alias, ..object };
        match member.bit_width {
            Some(width) => Object { ty, align, bits: Some(Bits { offset: member.bit_offset, width }), ..object },
            None => Object { is_member: true, ..object.part(ty, member.offset()) },
        }
    }

    /// Returns the anonymous members that hold `name` and then the member itself, each with its index.
    pub(super) fn path_to_member(&self, mut ty: Ty, name: Name, span: Span) -> Checked<Vec<(usize, Member)>> {
        let mut path = Vec::new();
        loop {
            let Some(layout) = self.types.layout(ty) else { return Err(self.no_members(ty, span)) };
            let Some(&index) = layout.by_name.get(&name) else {
                let mut error = Diagnostic::error(format!("`{}` has no member `{}`", self.spell(ty), self.text(name)));
                error.help = self.suggest(name, layout.by_name.keys().copied());
                return Err(self.sources.report(span, error));
            };
            let member = layout.members[index];
            path.push((index, member));
            if member.name.is_some() {
                return Ok(path);
            }
            ty = member.ty;
        }
    }

    fn no_members(&self, ty: Ty, span: Span) -> Reported {
        if ty.is_record() {
            return self.incomplete(span, "this object", ty);
        }
        let mut error =
            Diagnostic::error(format!("`{}` is not a structure or union, so it has no members", self.spell(ty)));
        error.help = self.types.pointee(ty).is_some_and(Ty::is_record).then(|| "use `->` with a pointer".to_owned());
        self.sources.report(span, error)
    }

    fn address_of(&mut self, operand: &ast::Expr, span: Span) -> Checked<Rvalue> {
        let problem = match self.operand(operand)? {
            Operand::Object(object) if object.bits.is_some() => "a bit-field has no address",
            Operand::Object(object) if object.origin == Origin::Register => "a `register` variable has no address",
            Operand::Object(object) if object.origin == Origin::Lvalue => {
                let pointer = self.types.pointer_to(object.ty);
                self.check_parts(pointer, span)?;
                return Ok(Rvalue::new(pointer, object.address()));
            }
            _ => "`&` needs a variable or other object, and this is only a value",
        };
        Err(self.error(span, problem))
    }

    /// Returns the type of the operand of `sizeof` or `typeof`. An expression is evaluated only if its type has a
    /// variable size.
    pub(super) fn type_of(&mut self, measured: &TypeOrExpr, keyword: &str, setup: &mut Vec<Statement>) -> Checked<Ty> {
        let expr = match measured {
            TypeOrExpr::Type(ty) => return self.type_name(ty, setup),
            TypeOrExpr::Expr(expr) => expr,
        };
        let operand = self.unevaluated_if(true, |this| this.operand(expr))?;
        let ty = operand.ty();
        match operand {
            Operand::Object(Object { bits: Some(_), .. }) => {
                return Err(self.error(expr.span, format!("`{keyword}` cannot take a bit-field")));
            }
            _ if !self.types.is_variably_modified(ty) => {}
            Operand::Object(object) => setup.push(object.address().into()),
            Operand::Value(value) => setup.push(self.discard(value)),
        }
        Ok(ty)
    }

    fn size_of_operand(&mut self, measured: &TypeOrExpr, span: Span) -> Checked<Rvalue> {
        let mut setup = Vec::new();
        let ty = self.type_of(measured, "sizeof", &mut setup)?;
        self.check_measurable(ty, "sizeof", span)?;
        if let TypeOrExpr::Expr(expr) = measured
            && let Syntax::Name(name) = expr.unparenthesized().kind
            && let Some(Meaning::Automatic(variable)) = self.meaning(name)
            && variable.storage == AutomaticStorage::AsPointer
        {
            self.warn_as(
                "sizeof-array-argument",
                span,
                format!("`{}` is a parameter, so this is the size of a pointer and not of the array", self.text(name)),
            );
        }
        let size = Rvalue::new(Ty::SIZE, self.size_of(ty));
        Ok(if size.constant.is_some() { size } else { size.after(setup) })
    }

    fn check_measurable(&self, ty: Ty, keyword: &str, span: Span) -> Checked<()> {
        let measurable = self.types.is_complete(ty) || ty.is_void() || ty.is_function();
        if measurable { Ok(()) } else { Err(self.incomplete(span, &format!("the operand of `{keyword}`"), ty)) }
    }

    /// Evaluates `_Alignof`. GNU C also accepts an expression, and then uses the alignment that the variable or member
    /// was declared with.
    pub(super) fn alignment_of(&mut self, measured: &TypeOrExpr, span: Span) -> Checked<u32> {
        if let TypeOrExpr::Expr(expr) = measured {
            match &expr.unparenthesized().kind {
                Syntax::Name(name) if let Some(Meaning::Entity(entity)) = self.meaning(*name) => {
                    return Ok(self.entity_align(entity));
                }
                Syntax::Name(name) if let Some(Meaning::Automatic(variable)) = self.meaning(*name) => {
                    return Ok(variable.declared_align);
                }
                Syntax::Member { record, member, arrow } => {
                    let ty = self.unevaluated_if(true, |this| this.operand(record))?.ty();
                    let ty = if *arrow && (ty.is_pointer() || ty.is_array()) { self.types.target(ty) } else { ty };
                    return Ok(self.path_to_member(ty, *member, span)?.last().map_or(1, |(_, member)| member.align));
                }
                _ => {}
            }
        }
        let ty = self.type_of(measured, "_Alignof", &mut Vec::new())?;
        self.check_measurable(self.types.innermost(ty), "_Alignof", span)?;
        Ok(self.types.align(ty))
    }

    fn offset_of(&mut self, ty: &TypeName, path: &[Designator], span: Span) -> Checked<Rvalue> {
        let (mut ty, mut bytes) = (self.type_name(ty, &mut Vec::new())?, Expr::int(0));
        for designator in path {
            match designator {
                &Designator::Member(name, span) => {
                    for (_, member) in self.path_to_member(ty, name, span)? {
                        if member.bit_width.is_some() {
                            return Err(self.error(span, "`offsetof` cannot take a bit-field"));
                        }
                        (ty, bytes) = (member.ty, super::constant::offset(bytes, member.offset() as i32));
                    }
                }
                Designator::Index(index, None) if ty.is_array() => {
                    ty = self.types.target(ty);
                    let index = self.scalar(index)?.convert(Ty::INT).folded();
                    bytes = fold_binary(BinaryOp::Add, bytes, fold_binary(BinaryOp::Mul, index, self.size_of(ty)));
                }
                Designator::Index(..) => {
                    return Err(self.error(span, "`offsetof` can index only an array, by one number"));
                }
            }
        }
        Ok(Rvalue::new(Ty::SIZE, bytes))
    }
}

/// Returns true for a cast. Memory that is reached through one is often meant as another type's bytes, so we make no
/// aliasing promise about it.
fn is_cast(pointer: &ast::Expr) -> bool {
    matches!(pointer.unparenthesized().kind, Syntax::Cast(..))
}
