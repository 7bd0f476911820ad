//! Generates tuples, closures and arrays, as explicit allocations, loads and stores.

use super::expressions::{after, literal_value};
use super::{Body, Unit};
use crate::mincaml::arrays::Origin;
use crate::mincaml::closures::Binding;
use crate::mincaml::layout::{ALLOCATE, ARRAY_OF_POINTERS, Class, HEADER_BYTES, LENGTH_OFFSET, Record};
use crate::mincaml::syntax::{self, FunctionId, Literal, VariableId};
use crate::mincaml::types::TypeId;
use crate::options::Level;
use crate::program::{Access, Alias, Data, DataItem, Field, Location, SymbolKind};
use crate::scalar::{BinaryOp, Type, Value};
use crate::tree::{Expr, Statement, StatementKind};

/// Alias analysis knows that different members of a structure never overlap. So each class of arrays is presented as a
/// member of one imaginary structure, which has this number. No C structure has it.
const ALL_ARRAYS: u32 = u32::MAX;

impl Unit<'_> {
    /// Lays out a function's closure. The code address counts as a pointer, so that it comes first. The collector
    /// ignores it, since it points outside the heap.
    pub(super) fn closure_record(&self, function: FunctionId) -> Record {
        let free = self.closures.environments[function].free.iter().map(|&variable| self.class_of_variable(variable));
        Record::of(&[Some(Class::Pointer)].into_iter().chain(free).collect::<Vec<_>>())
    }

    /// Returns the address of a static array. The array lies outside the heap, so its header word is never read.
    pub(super) fn static_array(&mut self, variable: VariableId, length: i32, element: Literal) -> Expr {
        const ELEMENTS: i32 = HEADER_BYTES - LENGTH_OFFSET;
        if !self.statics.contains_key(&variable) {
            let symbol = self.define(variable, "", SymbolKind::Data);
            let element = literal_value(element).unwrap_or(Value::I32(0));
            let contents = element.bits().to_le_bytes()[..element.ty().size() as usize].repeat(length as usize);
            let mut data = Data::zeroed(symbol, ELEMENTS as u32 + contents.len() as u32, 8);
            data.items.push((HEADER_BYTES as u32, DataItem::Bytes(length.to_le_bytes().into())));
            data.items.extend((element.bits() != 0).then_some((ELEMENTS as u32, DataItem::Bytes(contents))));
            self.output.globals.data.push(data);
            self.statics.insert(variable, symbol);
        }
        Expr::symbol(self.statics[&variable]).offset(ELEMENTS)
    }

    /// Returns the least and the greatest length that the array may have, or `None` if it may have no length word.
    fn length_range(&self, array: &syntax::Expr) -> Option<(i32, i32)> {
        if let syntax::ExprKind::Variable(variable) = array.kind
            && let Binding::StaticArray { length, .. } = self.closures.bindings[variable]
        {
            return Some((length, length));
        }
        match self.arrays.origin(self.typing.of_expr[array.id]) {
            Origin::Own { shortest, longest } => Some((shortest, longest)),
            Origin::Foreign => None,
        }
    }

    /// Returns the classes of the fields of a tuple, or of the element of an array.
    fn classes_in(&self, ty: TypeId) -> Vec<Option<Class>> {
        self.shape(ty).parts().into_iter().map(|part| self.class(part)).collect()
    }
}

/// An element of an array, whose index has been checked.
struct Element {
    address: Expr,
    access: Access,
}

impl Body<'_, '_> {
    pub(super) fn make_tuple(&mut self, tuple: &syntax::Expr, fields: &[syntax::Expr]) -> Expr {
        let record = Record::of(&self.unit.classes_in(self.unit.typing.of_expr[tuple.id]));
        let mut setup = Vec::new();
        let values = fields.iter().map(|field| self.hold_value(field, &mut setup)).collect();
        self.make_record(&record, values, self.unit.location(tuple.span), setup)
    }

    pub(super) fn make_closure(&mut self, function: FunctionId) -> Option<Statement> {
        let environment = &self.unit.closures.environments[function];
        if !environment.in_closure {
            return None;
        }
        let name = self.unit.program.functions[function].name;
        let mut values = vec![Some(Expr::symbol(self.unit.code[function]))];
        values.extend(environment.free.iter().map(|&variable| Some(self.read(variable))));
        let location = self.unit.location(self.unit.program.variables[name].span);
        let closure = self.make_record(&self.unit.closure_record(function), values, location, Vec::new());
        Some(self.bind(name, closure))
    }

    /// Reads a variable from the closure of an enclosing function. A loop follows the links, so that the code does not
    /// grow with their number.
    pub(super) fn read_through_links(&mut self, variable: VariableId, class: Class) -> Expr {
        const LINK_OFFSET: i32 = 4;
        let (program, closures) = (self.unit.program, self.unit.closures);
        let (user, _) = self.itself.expect("only a function has variables from outside");
        let (holder, links) = closures.holder(program, user, variable);
        let [closure, links_left] = [(); 2].map(|()| self.function.temporary(Type::I32));
        let word = |local| Expr::local(local, Type::I32);
        // Linked closures differ in shape, so the optimiser must not read this as a field of one kind of record.
        let link = Expr::load(word(closure).offset(LINK_OFFSET), Access::WORD);
        let step = [Expr::set_local(closure, link), Expr::set_local(links_left, word(links_left).offset(-1))];
        let body = Box::new(Statement::block(step.map(Statement::from).into()));
        let search = vec![
            Expr::set_local(closure, self.read(program.functions[user].name)).into(),
            Expr::set_local(links_left, Expr::int(links as i32)).into(),
            Statement::new(StatementKind::Loop { condition: Some(word(links_left)), test_first: false, body }),
        ];
        let value = match closures.environments[holder].free.iter().position(|&held| held == variable) {
            Some(place) => {
                let offset = self.unit.closure_record(holder).offsets[place + 1];
                Expr::load(word(closure).offset(offset), Access::immutable(class.ty()))
            }
            // The variable is the name of the holder itself, so its value is the closure.
            None => word(closure),
        };
        after(search, value)
    }

    /// Allocates a record and fills it. None of the values may make a call, or the collector could see the record half
    /// filled.
    fn make_record(
        &mut self,
        record: &Record,
        values: Vec<Option<Expr>>,
        location: Location,
        mut setup: Vec<Statement>,
    ) -> Expr {
        self.unit.allocates = true;
        let allocated = self.unit.call_external(ALLOCATE, vec![Expr::int(record.size)], Some(Type::I32));
        let start = self.hold(allocated.at(location), &mut setup).expect("an address is a value");
        let fields = record.offsets.iter().zip(values).filter_map(|(&offset, value)| Some((offset, value?)));
        for (offset, value) in [(-HEADER_BYTES, Expr::int(record.header))].into_iter().chain(fields) {
            let access = Access::immutable(value.value_type());
            setup.push(Expr::store(start.clone().offset(offset), access, value).at(location).into());
        }
        after(setup, start)
    }

    pub(super) fn destructure(
        &mut self,
        variables: &[VariableId],
        tuple: &syntax::Expr,
        statements: &mut Vec<Statement>,
    ) {
        let classes = self.unit.classes_in(self.unit.typing.of_expr[tuple.id]);
        let address = self.hold_word(tuple, statements);
        for ((&variable, offset), class) in variables.iter().zip(Record::of(&classes).offsets).zip(classes) {
            if let Some(class) = class.filter(|_| self.unit.program.variables[variable].name != "_") {
                statements.push(
                    self.bind(variable, Expr::load(address.clone().offset(offset), Access::immutable(class.ty()))),
                );
            }
        }
    }

    pub(super) fn make_array(&mut self, length: &syntax::Expr, element: &syntax::Expr, location: Location) -> Expr {
        self.unit.allocates = true;
        let class = self.unit.class(self.unit.typing.of_expr[element.id]);
        let mut setup = Vec::new();
        let count = self.hold_word(length, &mut setup);
        let value = self.hold_value(element, &mut setup).unwrap_or(Expr::int(0));
        if !matches!(self.unit.closures.literal(length), Some(Literal::Int(0..))) {
            // Compared as unsigned numbers, all lengths but the negative ones are below `i32::MIN`.
            setup.extend(self.check_bounds(count.clone(), Expr::int(i32::MIN), location));
        }
        let (name, arguments) = match class {
            Some(Class::Float) => ("make_floats", vec![value, count.clone()]),
            Some(Class::Pointer) => ("make_words", vec![value, count.clone(), Expr::int(ARRAY_OF_POINTERS)]),
            Some(Class::Int) | None => ("make_words", vec![value, count.clone(), Expr::int(0)]),
        };
        let made = self.unit.call_runtime(name, arguments, Some(Type::I32));
        let array = self.hold(made.at(location), &mut setup).expect("an address is a value");
        // Storing the length here, and not in the library, lets the optimiser know it.
        setup.push(
            Expr::store(array.clone().offset(LENGTH_OFFSET), Access::immutable(Type::I32), count).at(location).into(),
        );
        after(setup, array)
    }

    pub(super) fn get(&mut self, array: &syntax::Expr, index: &syntax::Expr) -> Expr {
        let mut setup = Vec::new();
        let operands = [array, index].map(|operand| self.hold_word(operand, &mut setup));
        let element = self.element(array, index, operands, &mut setup);
        let location = self.unit.location(index.span);
        Expr::sequence(setup, element.map(|element| Expr::load(element.address, element.access).at(location)))
    }

    pub(super) fn put(&mut self, array: &syntax::Expr, index: &syntax::Expr, value: &syntax::Expr) -> Expr {
        let mut setup = Vec::new();
        let operands = [array, index].map(|operand| self.hold_word(operand, &mut setup));
        let stored = self.hold_value(value, &mut setup);
        if let Some((Element { address, access }, stored)) =
            self.element(array, index, operands, &mut setup).zip(stored)
        {
            let location = self.unit.location(index.span);
            setup.push(Expr::store(address.clone(), access, stored).at(location).into());
            let types = &self.unit.typing.of_expr;
            if self.unit.class(types[value.id]) == Some(Class::Pointer)
                && self.unit.arrays.origin(types[array.id]) == Origin::Foreign
            {
                self.unit.allocates = true;
                setup.push(self.unit.call_runtime("add_root", vec![address], None).at(location).into());
            }
        }
        Expr::sequence(setup, None)
    }

    /// Checks the index and returns the element. An array of `unit` has no element to return, but its bounds are still
    /// checked.
    fn element(
        &mut self,
        array: &syntax::Expr,
        index: &syntax::Expr,
        [base, position]: [Expr; 2],
        setup: &mut Vec<Statement>,
    ) -> Option<Element> {
        let ty = self.unit.typing.of_expr[array.id];
        let origin = self.unit.arrays.origin(ty);
        if let Some((shortest, longest)) = self.unit.length_range(array) {
            let optimising = self.unit.options.level > Level::O0;
            let is_within = matches!(self.unit.closures.literal(index), Some(Literal::Int(at @ 0..)) if at < shortest);
            let length = if optimising && shortest == longest {
                Expr::int(shortest)
            } else {
                Expr::load(base.clone().offset(LENGTH_OFFSET), Access::immutable(Type::I32))
            };
            if !(optimising && is_within) {
                setup.extend(self.check_bounds(position.clone(), length, self.unit.location(index.span)));
            }
        }
        let class = self.unit.classes_in(ty)[0]?;
        let member = Field { record: ALL_ARRAYS, offset: self.unit.typing.types.class(ty).0 };
        let alias = Alias { kind: class.alias_kind(), field: (origin != Origin::Foreign).then_some(member) };
        let offset = Expr::binary(BinaryOp::ShiftLeft, position, Expr::int(class.ty().size().ilog2() as i32));
        let access = Access { alias, ..Access::plain(class.ty()) };
        Some(Element { address: Expr::binary(BinaryOp::Add, base, offset), access })
    }

    fn check_bounds(&self, index: Expr, length: Expr, location: Location) -> Option<Statement> {
        let check = Statement::new(StatementKind::CheckBounds { index, length }).at(location);
        (!self.unit.options.no_bounds_checks).then_some(check)
    }
}
