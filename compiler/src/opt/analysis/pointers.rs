//! Alias analysis: which accesses to memory may touch the same bytes.
//!
//! Three things tell two accesses apart. They may be at different offsets from one address; their addresses may derive
//! from different objects, of which an unknown pointer can only reach those whose address *escapes*; or the language
//! may promise that their types never share memory.

use rustc_hash::FxHashSet;

use super::Effects;
use super::effects::Effect;
use crate::graph::Cfg;
use crate::ids::Table;
use crate::program::{Alias, AliasKind, SymbolId};
use crate::scalar::BinaryOp;
use crate::tac::{Address, Function, Instruction, Operand, Operation, SlotId, Temp, Terminator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Slot(SlotId),
    Symbol(SymbolId),
    /// Whatever is allocated by the call with this result.
    Heap(Temp),
    /// Whatever this `restrict` parameter points to. It is told apart from the function's other accesses, not from
    /// calls.
    Restricted(Temp),
}

/// What a word derives from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A number, or a pointer that came from elsewhere.
    Foreign,
    Inside(Object),
    /// A word made from addresses in a way that may lead anywhere, even when it is added to another.
    Mixed,
}

pub struct Pointers {
    /// The origin of each temporary, which is `None` until the analysis reaches it.
    origins: Table<Temp, Option<Origin>>,
    pub escaping: FxHashSet<Object>,
}

impl Pointers {
    pub fn of(function: &Function, cfg: &Cfg, allocates: impl Fn(&Operation) -> bool) -> Self {
        let mut pointers = Self { origins: Table::filled(None, function.temps.len()), escaping: FxHashSet::default() };
        for temp in function.scalar_parameters() {
            let is_restricted = function.temps[temp].is_restricted;
            pointers.origins[temp] =
                Some(if is_restricted { Origin::Inside(Object::Restricted(temp)) } else { Origin::Foreign });
        }
        while pointers.sweep(function, cfg, &allocates) {}
        cfg.reverse_postorder().iter().for_each(|&block| pointers.note_escapes(function, block));
        pointers
    }

    /// Returns true if a parameter changed after it was read.
    fn sweep(&mut self, function: &Function, cfg: &Cfg, allocates: impl Fn(&Operation) -> bool) -> bool {
        let mut changed = false;
        for &id in cfg.reverse_postorder() {
            let block = &function.blocks[id];
            for Instruction { result, operation, .. } in &block.instructions {
                if let Some(result) = *result {
                    let fresh = Origin::Inside(Object::Heap(result));
                    self.origins[result] = Some(if allocates(operation) { fresh } else { self.derive(operation) });
                }
            }
            for edge in block.terminator.edges() {
                for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                    let (old, new) = (self.origins[parameter], self.origin(argument));
                    self.origins[parameter] = Some(old.map_or(new, |old| either(old, new)));
                    changed |= old != self.origins[parameter] && cfg.position(edge.target) <= cfg.position(id);
                }
            }
        }
        changed
    }

    fn derive(&self, operation: &Operation) -> Origin {
        use Origin::*;
        match *operation {
            Operation::Copy(value) => self.origin(value),
            Operation::Select { then, otherwise, .. } => either(self.origin(then), self.origin(otherwise)),
            Operation::Binary(op, left, right) => match (op, self.origin(left), self.origin(right)) {
                (BinaryOp::Compare(_), ..) | (_, Foreign, Foreign) => Foreign,
                (BinaryOp::Add, origin, Foreign) | (BinaryOp::Add, Foreign, origin) => origin,
                // Any other word may be a pointer into the same object, which would make this a distance.
                (BinaryOp::Sub, origin, Foreign) if right.as_constant().is_some() => origin,
                (BinaryOp::Sub, Inside(first), Inside(second))
                    if first == second && !matches!(first, Object::Heap(_)) =>
                {
                    Foreign
                }
                _ => Mixed,
            },
            Operation::Unary(_, value) | Operation::High(value) if self.origin(value) != Foreign => Mixed,
            Operation::Pair { low, high } if [low, high].map(|word| self.origin(word)) != [Foreign; 2] => Mixed,
            _ => Foreign,
        }
    }

    fn note_escapes(&mut self, function: &Function, id: crate::tac::BlockId) {
        let block = &function.blocks[id];
        for Instruction { result, operation, .. } in &block.instructions {
            match operation {
                Operation::Load { .. } | Operation::CopyBytes { .. } | Operation::ClearBytes { .. } => {}
                Operation::Store { value, .. } => self.escape(*value),
                _ if operation.is_arithmetic()
                    && result.is_some_and(|result| self.origin(result.into()) != Origin::Mixed) => {}
                _ => operation.for_each_operand(|&operand| self.escape(operand)),
            }
        }
        if !matches!(block.terminator, Terminator::Branch { .. }) {
            block.terminator.for_each_input(|&operand| self.escape(operand));
        }
        for edge in block.terminator.edges() {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                if self.origin(parameter.into()) == Origin::Mixed {
                    self.escape(argument);
                }
            }
        }
    }

    fn escape(&mut self, operand: Operand) {
        if let Origin::Inside(object) = self.origin(operand) {
            self.escaping.insert(object);
        }
    }

    pub fn origin(&self, operand: Operand) -> Origin {
        match operand {
            Operand::Temp(temp) => self.origins.get(temp).copied().flatten().unwrap_or(Origin::Mixed),
            Operand::Slot(slot, _) => Origin::Inside(Object::Slot(slot)),
            Operand::Symbol(symbol, _) => Origin::Inside(Object::Symbol(symbol)),
            Operand::Constant(_) => Origin::Foreign,
        }
    }

    /// Returns what an operation other than a call reads, and what it writes.
    pub fn places(&self, operation: &Operation) -> (Option<Place>, Option<Place>) {
        let place = |address: Address, size, alias| {
            let (base, more) = match address.base {
                Operand::Slot(slot, offset) => (Operand::Slot(slot, 0), offset),
                Operand::Symbol(symbol, offset) => (Operand::Symbol(symbol, 0), offset),
                base => (base, 0),
            };
            let object = if let Origin::Inside(object) = self.origin(base) { Some(object) } else { None };
            Some(Place { base, offset: address.offset.wrapping_add(more), size, alias, object })
        };
        match *operation {
            Operation::Load { address, access } => (place(address, access.width.size(), access.alias), None),
            Operation::Store { address, access, .. } => (None, place(address, access.width.size(), access.alias)),
            Operation::CopyBytes { to, from, size, .. } => {
                (place(from.into(), size, Alias::ANY), place(to.into(), size, Alias::ANY))
            }
            Operation::ClearBytes { to, size, .. } => (None, place(to.into(), size, Alias::ANY)),
            _ => (None, None),
        }
    }
}

fn either(first: Origin, second: Origin) -> Origin {
    if first == second { first } else { Origin::Mixed }
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The base has no offset of its own.
    pub base: Operand,
    pub offset: i32,
    pub size: u32,
    pub alias: Alias,
    pub object: Option<Object>,
}

impl Place {
    pub fn is_same(&self, other: &Self) -> bool {
        self.offset == other.offset && self.size == other.size && self.base == other.base
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.base == other.base && self.offset <= other.offset && other.end() <= self.end()
    }

    pub fn address(&self) -> Address {
        Address { base: self.base, offset: self.offset }
    }

    fn end(&self) -> i64 {
        i64::from(self.offset) + i64::from(self.size)
    }
}

/// How an operation reads, or writes, memory.
#[derive(Clone, Copy)]
pub enum Touch<'a> {
    Place(Place),
    Call(&'a Effect),
}

/// Answers questions about one function's accesses.
pub struct Memory<'a> {
    pub pointers: Pointers,
    effects: &'a Effects,
}

impl<'a> Memory<'a> {
    pub fn of(function: &Function, cfg: &Cfg, effects: &'a Effects) -> Self {
        let allocates = |operation: &Operation| operation.as_call().is_some_and(|call| effects.of_call(call).allocates);
        Self { pointers: Pointers::of(function, cfg, allocates), effects }
    }

    /// Returns what the operation reads, and what it writes.
    pub fn touches(&self, operation: &Operation) -> (Option<Touch<'a>>, Option<Touch<'a>>) {
        let effect = match operation {
            Operation::Call(call) => self.effects.of_call(call),
            Operation::Barrier | Operation::RestoreStack(_) => &Effect::UNKNOWN,
            _ => {
                let (read, written) = self.pointers.places(operation);
                return (read.map(Touch::Place), written.map(Touch::Place));
            }
        };
        (Some(Touch::Call(effect)), Some(Touch::Call(effect)))
    }

    /// Tells whether an unknown pointer may lead to the place.
    pub fn is_shared(&self, place: &Place) -> bool {
        match place.object {
            Some(object @ Object::Slot(_)) => self.pointers.escaping.contains(&object),
            Some(object @ Object::Symbol(symbol)) => {
                !self.effects.is_private(symbol) || self.pointers.escaping.contains(&object)
            }
            Some(Object::Heap(_) | Object::Restricted(_)) | None => true,
        }
    }

    pub fn are_apart(&self, first: Object, second: Object) -> bool {
        match (first, second) {
            (Object::Symbol(first), Object::Symbol(second)) => !self.effects.may_coincide(first, second),
            _ => first != second,
        }
    }

    pub fn may_overlap(&self, first: &Place, second: &Place) -> bool {
        if first.base == second.base {
            return i64::from(first.offset) < second.end() && i64::from(second.offset) < first.end();
        }
        first.alias.may_overlap(second.alias)
            && match (first.object, second.object) {
                (Some(one), Some(other)) => !self.are_apart(one, other),
                (Some(object @ Object::Restricted(_)), None) | (None, Some(object @ Object::Restricted(_))) => {
                    self.pointers.escaping.contains(&object)
                }
                _ => self.is_shared(first) && self.is_shared(second),
            }
    }

    pub fn may_read(&self, touch: &Touch, place: &Place) -> bool {
        match touch {
            Touch::Place(read) => self.may_overlap(read, place),
            Touch::Call(effect) => self.effects.reaches(&effect.reads, place, self.is_shared(place)),
        }
    }

    /// Tells whether the write may change what a call with this effect returns.
    pub fn may_change_result(&self, touch: &Touch, call: &Effect) -> bool {
        match touch {
            Touch::Place(written) => self.effects.reaches(&call.reads, written, self.is_shared(written)),
            Touch::Call(other) => call.reads_what_is_written_by(other),
        }
    }

    /// Tells whether the write may change what a load from the place gives.
    pub fn may_change(&self, touch: &Touch, place: &Place) -> bool {
        let is_immutable = place.alias.kind == AliasKind::Immutable;
        match touch {
            Touch::Place(written) if is_immutable && written.base != place.base => {
                written.object.is_some() && written.object == place.object
            }
            Touch::Place(written) => self.may_overlap(written, place),
            Touch::Call(effect) => !is_immutable && self.effects.reaches(&effect.writes, place, self.is_shared(place)),
        }
    }
}
