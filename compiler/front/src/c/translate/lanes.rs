//! The machinery that complex numbers and vectors share.
//!
//! The tree has neither, so such a value lies in memory as a structure does. Each operator splits it into its elements,
//! or *lanes*, works on those, and joins the results. The optimiser later moves the lanes to registers.
//!
//! ```text
//! z = x + y      =>      t[0] = x[0] + y[0]; t[1] = x[1] + y[1]; copy t to z
//! ```
//!
//! A value whose lanes are all constant is read-only data, which a static object can copy.

use std::rc::Rc;

use super::Translator;
use super::constant::Constant;
use super::operand::{Object, Operand, Origin, Rvalue};
use crate::c::source::Span;
use crate::c::types::{Lanes, Layout, Length, Placement, Record, Ty};
use crate::program::SourceType;
use crate::tree::{Expr, ExprKind, Statement};

impl Translator<'_> {
    pub(super) fn type_with_lanes(&mut self, lanes: Lanes) -> Ty {
        let lanes = Lanes { element: Ty::of(lanes.element.class), ..lanes };
        if let Some(&known) = self.types.with_lanes.get(&lanes) {
            return known;
        }
        let array = self.types.array_of(lanes.element, Length::Fixed(lanes.count));
        let mut layout = Layout::default();
        let placement = Placement { union: false, packed: false, min_align: None, max_align: None };
        layout.add(&self.types, None, array, None, &placement);
        layout.finish(self.types.size(array).filter(|_| !lanes.is_complex));
        layout.may_alias = true;
        let described = SourceType::Record { name: None, union: false, size: None, align: 1, members: Vec::new() };
        let id = self.program.globals.types.push(described);
        let layout = Some(Rc::new(layout));
        let record = Record {
            tag: None,
            union: false,
            span: Span::default(),
            id,
            being_defined: false,
            layout,
            lanes: Some(lanes),
        };
        let ty = self.types.new_record(record);
        self.types.with_lanes.insert(lanes, ty);
        ty
    }

    /// Returns the memory of an operand that is a structure, or is stored as one.
    pub(super) fn in_memory(&self, operand: Operand) -> Object {
        match operand {
            Operand::Object(object) => object,
            Operand::Value(value) => Object { origin: Origin::Temporary, ..self.object_at(value.ty, value.expr) },
        }
    }

    pub(super) fn lane(&self, whole: Object, index: u32) -> Object {
        let element = self.types.lanes(whole.ty).expect("it has lanes").element.qualified(whole.ty.qualifiers);
        Object { punned: true, ..whole.part(element, index * element.width().size()) }
    }

    /// Folds a scalar to a constant if it is one, and otherwise evaluates it once into a temporary.
    pub(super) fn fold_or_hold(&mut self, value: Rvalue, setup: &mut Vec<Statement>) -> Rvalue {
        match self.evaluate(&value.expr) {
            Some(Constant::Number(number)) => Rvalue::new(value.ty, Expr::constant(number)),
            _ => self.hold_value(value, setup),
        }
    }

    pub(super) fn split_lanes(&mut self, value: Rvalue, setup: &mut Vec<Statement>) -> Vec<Rvalue> {
        let Lanes { element, count, .. } = self.types.lanes(value.ty).expect("it has lanes");
        let address = self.hold(value.expr, setup);
        let read = |index| {
            let place = self.lane(self.object_at(value.ty, address.clone()), index).place();
            self.fold_or_hold(Rvalue::new(element, Expr::new(ExprKind::Read(place), Some(element.scalar()))), setup)
        };
        (0..count).map(read).collect()
    }

    /// Returns the value of type `ty` that has these lanes once `setup` has run.
    pub(super) fn join_lanes(&mut self, ty: Ty, values: Vec<Rvalue>, mut setup: Vec<Statement>) -> Rvalue {
        let element = self.types.lanes(ty).expect("it has lanes").element;
        let values: Vec<Rvalue> =
            values.into_iter().map(|value| self.fold_or_hold(value.convert(element), &mut setup)).collect();
        let size = element.width().size() as usize;
        if let Some(numbers) = values.iter().map(|value| value.constant).collect::<Option<Vec<_>>>() {
            let bytes = numbers.iter().flat_map(|number| number.bits().to_le_bytes().into_iter().take(size)).collect();
            let symbol = self.constant_symbol(bytes, self.types.align(ty));
            return Rvalue::new(ty, Expr::symbol(symbol)).after(setup);
        }
        let whole = self.temporary_object(ty.unqualified());
        for (index, value) in (0..).zip(values) {
            let stored = self.store(self.lane(whole.clone(), index), value, true);
            setup.push(self.discard(stored));
        }
        Rvalue::new(ty, whole.address()).after(setup)
    }
}
