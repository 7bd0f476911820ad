//! GNU C's vectors. MIPS32 has no instructions for them, so each operator works lane by lane.

use super::Translator;
use super::operand::{Object, Operand, Rvalue};
use crate::c::ast::{self, Binary, Unary};
use crate::c::limits::MAX_LANES;
use crate::c::source::{Checked, Span};
use crate::c::types::{Class, Lanes, Length, Ty};
use crate::scalar::BinaryOp;
use crate::tree::{Expr, ExprKind, Statement};

impl Translator<'_> {
    pub(super) fn vector_of_size(&mut self, element: Ty, size: i128, span: Span) -> Checked<Ty> {
        if !element.is_arithmetic() || element.class == Class::Bool {
            return Err(self.error(span, format!("a vector cannot hold `{}`", self.spell(element))));
        }
        let each = i128::from(element.width().size());
        match u32::try_from(size / each) {
            Ok(count @ ..=MAX_LANES) if count.is_power_of_two() && size % each == 0 => {
                Ok(self.type_with_lanes(Lanes { element, count, is_complex: false }).qualified(element.qualifiers))
            }
            _ => Err(self.error(span, format!("a vector's elements must number a power of 2, at most {MAX_LANES}"))),
        }
    }

    /// Views a vector as an array, so that it can be indexed. Any other operand stays as it is.
    pub(super) fn vector_as_array(&mut self, operand: Operand) -> Operand {
        let Some(Lanes { element, count, .. }) = self.types.vector(operand.ty()) else { return operand };
        let array = self.types.array_of(element.qualified(operand.ty().qualifiers), Length::Fixed(count));
        Operand::Object(Object { punned: true, ..self.in_memory(operand).part(array, 0) })
    }

    /// Returns true for a cast that keeps the bits: one between a vector and another vector or an integer of the same
    /// size.
    pub(super) fn is_vector_cast(&self, from: Ty, to: Ty) -> bool {
        let is_vector = |ty| self.types.vector(ty).is_some();
        [from, to].into_iter().any(is_vector)
            && [from, to].into_iter().all(|ty| is_vector(ty) || ty.is_integer())
            && self.types.size(from) == self.types.size(to)
    }

    pub(super) fn reinterpret(&mut self, value: Rvalue, to: Ty) -> Rvalue {
        let (mut setup, size) = (Vec::new(), value.ty.width().size());
        let address = match value.constant {
            _ if value.ty.is_record() => value.expr,
            Some(number) => {
                Expr::symbol(self.constant_symbol(number.bits().to_le_bytes()[..size as usize].into(), size))
            }
            None => {
                let address = self.temporary_object(to.unqualified()).address();
                let stored =
                    self.store(Object { punned: true, ..self.object_at(value.ty, address.clone()) }, value, true);
                setup.push(self.discard(stored));
                address
            }
        };
        if to.is_record() {
            return Rvalue::new(to, address).after(setup);
        }
        let place = Object { punned: true, ..self.object_at(to, address) }.place();
        Rvalue::new(to, Expr::new(ExprKind::Read(place), Some(to.scalar())))
    }

    pub(super) fn vector_unary(&mut self, op: Unary, operand: Rvalue, span: Span) -> Checked<Rvalue> {
        let (ty, mut setup) = (operand.ty, Vec::new());
        let lanes = self.split_lanes(operand, &mut setup).into_iter().map(|lane| self.unary(op, lane, span));
        let lanes = lanes.collect::<Checked<_>>()?;
        Ok(self.join_lanes(ty, lanes, setup))
    }

    /// Applies a binary operator to each lane. A scalar operand stands for a vector that has it in every lane. A
    /// comparison gives -1 in each lane where it holds.
    pub(super) fn vector_binary(&mut self, op: Binary, left: Rvalue, right: Rvalue, span: Span) -> Checked<Rvalue> {
        let lanes = self.types.vector(left.ty).or(self.types.vector(right.ty)).expect("one is a vector");
        let size = lanes.element.width().size();
        let suits = |ty: Ty| match self.types.vector(ty) {
            Some(Lanes { element, count, .. }) => {
                count == lanes.count
                    && element.width().size() == size
                    && element.is_floating() == lanes.element.is_floating()
            }
            None => ty.is_integer() || ty.is_floating() && lanes.element.is_floating(),
        };
        if !suits(left.ty) || !suits(right.ty) {
            return Err(self.bad_operands(op.symbol(), left.ty, right.ty, span));
        }
        let (mut setup, mut results) = (Vec::new(), Vec::new());
        let [left, right] = [left, right].map(|side| self.broadcast(side, lanes, &mut setup));
        for (left, right) in left.into_iter().zip(right) {
            // A constant lane of 0 should not draw the warning that a written divisor of 0 does.
            let result = self.unevaluated_if(true, |this| this.binary(op, left, right, span))?;
            results.push(if op.is_comparison() { self.unary(Unary::Minus, result, span)? } else { result });
        }
        let element = if op.is_comparison() { Ty::integer(size, true) } else { lanes.element };
        let ty = self.type_with_lanes(Lanes { element, ..lanes });
        Ok(self.join_lanes(ty, results, setup))
    }

    fn broadcast(&mut self, value: Rvalue, lanes: Lanes, setup: &mut Vec<Statement>) -> Vec<Rvalue> {
        match value.ty.is_record() {
            true => self.split_lanes(value, setup).into_iter().map(|lane| lane.convert(lanes.element)).collect(),
            false => vec![self.fold_or_hold(value.convert(lanes.element), setup); lanes.count as usize],
        }
    }

    /// Translates `__builtin_shuffle`, which numbers the lanes of one or two vectors and picks those that its last
    /// argument lists.
    pub(super) fn shuffle(&mut self, arguments: &[ast::Expr], span: Span) -> Checked<Rvalue> {
        let mut sources = arguments.iter().map(|argument| self.value(argument)).collect::<Checked<Vec<_>>>()?;
        let (mask, ty) = (sources.pop().expect("the count was checked"), sources[0].ty);
        let is_mask = |it: Lanes, lanes: &Lanes| it.element.is_integer() && it.count == lanes.count;
        let lanes =
            self.types.vector(ty).filter(|lanes| self.types.vector(mask.ty).is_some_and(|it| is_mask(it, lanes)));
        let Some(lanes) = lanes.filter(|_| sources.iter().all(|source| self.types.compatible(source.ty, ty))) else {
            return Err(self.error(span, "this takes vectors of one type, and then as many integers in a vector"));
        };
        let (mut setup, count) = (Vec::new(), sources.len() as u32);
        let both = self.types.array_of(ty, Length::Fixed(count));
        let (both, size) = (self.temporary_object(both), lanes.element.width().size());
        for (index, source) in (0..).zip(sources) {
            let stored = self.store(both.clone().part(ty, index * lanes.count * size), source, true);
            setup.push(self.discard(stored));
        }
        let picks = self.split_lanes(mask, &mut setup);
        let pick = |position: Rvalue| {
            let last = Expr::int((count * lanes.count - 1) as i32);
            let position = Expr::binary(BinaryOp::And, position.convert(Ty::INT).expr, last);
            let offset = Expr::binary(BinaryOp::Mul, position, Expr::int(size as i32));
            let lane = self.object_at(lanes.element, Expr::binary(BinaryOp::Add, both.clone().address(), offset));
            let read = ExprKind::Read(Object { punned: true, ..lane }.place());
            Rvalue::new(lanes.element, Expr::new(read, Some(lanes.element.scalar())))
        };
        let picked = picks.into_iter().map(pick).collect();
        Ok(self.join_lanes(ty, picked, setup))
    }
}
