//! Selects instructions for calls. Everything that goes on the stack is stored first, so that the real registers are
//! set in one run of copies.

use super::memory::Bytes;
use super::{Held, Selector};
use crate::mips::Pass;
use crate::mips::abi::{Argument, Placement, Word};
use crate::mips::code::{Call, Constant, Kind, Memory, Object, Operation, Purpose, Register, RegisterSet};
use crate::program::Parameter;
use crate::program::assembly::InlineAssembly;
use crate::scalar::{Type, Width};
use crate::tac::{self, Operand};

/// Real registers, each with the register that it is to be a copy of.
pub type Copies = Vec<(Register, Register)>;

/// Returns the real registers of an argument or a result.
pub fn registers_of(argument: &Argument) -> RegisterSet {
    match argument {
        Argument::Float(register, _) => RegisterSet::of((*register).into()),
        Argument::Words { registers, .. } => registers.iter().copied().collect(),
    }
}

impl Selector<'_, '_> {
    /// We keep `$sp` a multiple of 8, whatever the convention allows.
    fn outgoing_at(&self, offset: u32) -> Bytes {
        Bytes { pointer: Register::SP.into(), memory: Memory::of(Object::Slot(self.outgoing)), align: 8 }.plus(offset)
    }

    fn placement_of(&self, call: &tac::Call) -> Placement {
        match self.assembly_of(call) {
            Some(assembly) => Placement::of_assembly(assembly, &call.signature),
            None => self.unit.conventions.at_call(self.source.symbol, call.direct(), &call.signature),
        }
    }

    fn assembly_of(&self, call: &tac::Call) -> Option<&InlineAssembly> {
        self.unit.globals.symbols[call.direct()?].assembly.as_deref()
    }

    pub(super) fn call(&mut self, call: &tac::Call, wants_result: bool) -> Option<Held> {
        let placement = self.placement_of(call);
        let outgoing = &mut self.code.slots[self.outgoing].size;
        *outgoing = placement.stack_bytes.max(*outgoing);
        let copies = self.pass_arguments(call, &placement);
        let operation = Operation::Call(self.finish_call(call, &placement, copies));
        self.emit(operation, None, &[]);
        self.sums.clear();
        self.products.forget();
        let (result, ty) = placement.result.as_ref().zip(call.signature.result).filter(|_| wants_result)?;
        let arrived = self.take_registers(result);
        Some(self.receive(result, ty, &arrived, |selector, width, offset| {
            selector.read(selector.outgoing_at(offset), width)
        }))
    }

    /// Jumps to the callee if the optimiser's mark and the conventions allow it, and says whether it did.
    pub(super) fn sibling_call(&mut self, call: &tac::Call) -> bool {
        self.unit.runs(Pass::SiblingCalls)
            && !self.code.returns_twice
            && self.assembly_of(call).is_none()
            && self.tail_call(call)
    }

    /// Jumps to the callee if the conventions allow it, at every level of optimisation. Returns true if it did.
    pub(super) fn tail_call(&mut self, call: &tac::Call) -> bool {
        let (ours, theirs) = (&self.placement, self.placement_of(call));
        let convention = self.unit.conventions.of_call(self.source.symbol, call.direct(), &call.signature);
        let carriers = theirs.parameters.iter().map(registers_of).fold(RegisterSet::EMPTY, |all, next| all | next);
        let changed = self.unit.clobbers(convention, None) | carriers.with(Register::T9);
        let is_scalar = |parameter: &Parameter| matches!(parameter, Parameter::Scalar(_));
        let may_overwrite = !self.unit.has_fixed_record[self.source.symbol]
            && theirs.end <= ours.end
            && call.signature.parameters.iter().all(is_scalar)
            && !theirs.result.as_ref().is_some_and(Argument::uses_stack);
        let fits = (!theirs.uses_stack() || may_overwrite)
            && theirs.stack_bytes <= ours.stack_bytes
            && theirs.popped == ours.popped
            && (ours.result.is_none() || ours.result == theirs.result)
            && !changed.intersects(self.code.callee_saved);
        if fits {
            let copies = if theirs.uses_stack() {
                self.replace_arguments(call, &theirs)
            } else {
                self.pass_arguments(call, &theirs)
            };
            let operation = Operation::TailCall(self.finish_call(call, &theirs, copies));
            self.emit(operation, None, &[]);
        }
        fits
    }

    /// Stores the scalar arguments of a tail call over the function's own, and leaves alone those that are there
    /// already.
    fn replace_arguments(&mut self, call: &tac::Call, placement: &Placement) -> Copies {
        let mut moved = Vec::new();
        for (&operand, argument) in call.arguments.iter().zip(&placement.parameters) {
            let (value, ty) = (self.value(operand), self.source.type_of(operand));
            let registers = [value.low, value.high].into_iter().take(if ty == Type::I64 { 2 } else { 1 });
            let is_in_place = registers.zip(argument.words()).all(
                |(register, word)| matches!(word, Word::Stack(offset) if self.arrival_of(register) == Some(offset)),
            );
            if !is_in_place {
                moved.push((Held { low: self.fetched(value.low), high: self.fetched(value.high) }, ty, argument));
            }
        }
        let mut copies = Copies::new();
        if call.direct().is_none() {
            let callee = self.register(call.callee);
            copies.push((Register::T9, self.fetched(callee)));
        }
        // Nothing that reads the old arguments may be scheduled after the stores.
        self.emit(Operation::Barrier, None, &[]);
        let stack = Bytes { memory: Memory::UNKNOWN, ..self.incoming_bytes(0, 0) };
        moved.into_iter().for_each(|(value, ty, argument)| self.send(value, ty, argument, stack, &mut copies));
        copies
    }

    /// Returns the offset among the function's own arguments on the stack from which the register is loaded at each
    /// use.
    fn arrival_of(&self, register: Register) -> Option<u32> {
        let &Constant::Argument(_, slot) = self.stand_ins.get(&register)? else { return None };
        let Purpose::Incoming(offset, _) = self.code.slots[slot].purpose else { return None };
        Some(offset as u32)
    }

    /// Returns a register with the same value, which the allocator will not load again from the function's own
    /// arguments.
    fn fetched(&mut self, register: Register) -> Register {
        let Some(offset) = self.arrival_of(register) else { return register };
        let width = match self.code.kind(register) {
            Kind::Word => Width::I32,
            Kind::Single => Width::F32,
            Kind::Double => Width::F64,
        };
        let bytes = self.incoming_bytes(offset, width.size());
        self.read(bytes, width)
    }

    fn pass_arguments(&mut self, call: &tac::Call, placement: &Placement) -> Copies {
        let mut copies = Copies::new();
        for ((&operand, &parameter), argument) in
            call.arguments.iter().zip(&call.signature.parameters).zip(&placement.parameters)
        {
            match parameter {
                Parameter::Scalar(ty) => {
                    let value = self.value(operand);
                    self.send(value, ty, argument, self.outgoing_at(0), &mut copies);
                }
                Parameter::Aggregate { size, align } => self.send_bytes(operand, size, align, argument, &mut copies),
            }
        }
        if call.direct().is_none() {
            // Position-independent code expects its own address there.
            copies.push((Register::T9, self.register(call.callee)));
        }
        copies
    }

    fn finish_call(&mut self, call: &tac::Call, placement: &Placement, copies: Copies) -> Call {
        let (callee, arguments) = (call.direct(), self.set_registers(&copies));
        let (conventions, caller) = (&self.unit.conventions, self.source.symbol);
        let reaches_body = callee.is_some_and(|callee| conventions.reaches_body(caller, callee, &call.signature));
        let has_stub = callee.is_some_and(|callee| conventions.has_stub(callee));
        let convention = conventions.of_call(caller, callee, &call.signature);
        let results = placement.result.as_ref().map_or(RegisterSet::EMPTY, registers_of);
        let assembly = self.assembly_of(call);
        let clobbers = match assembly {
            Some(assembly) => RegisterSet(assembly.changed.0 as u64),
            None => self.unit.clobbers(convention, callee.filter(|_| reaches_body || !has_stub)),
        };
        let (to_body, is_inline) = (reaches_body && has_stub, assembly.is_some());
        Call { callee, arguments, results, clobbers: clobbers | results, to_body, is_inline, popped: placement.popped }
    }

    pub(super) fn set_registers(&mut self, copies: &Copies) -> RegisterSet {
        // Constants come last, when the values that were in those registers have left.
        let is_constant = |from: Register| from == Register::ZERO || self.stand_ins.contains_key(&from);
        let (constants, values): (Copies, Copies) = copies.iter().partition(|&&(_, from)| is_constant(from));
        values.into_iter().chain(constants).for_each(|(to, from)| self.copy(to, from));
        copies.iter().map(|&(to, _)| to).collect()
    }

    /// Stores the part of a scalar that travels on the stack, and notes the copies for the rest.
    pub(super) fn send(&mut self, value: Held, ty: Type, argument: &Argument, stack: Bytes, copies: &mut Copies) {
        let words = match (argument, argument.word(0)) {
            (Argument::Float(register, _), _) => return copies.push(((*register).into(), value.low)),
            (_, Word::Stack(offset)) if ty.is_float() => return self.write(stack.plus(offset), value.low, ty.into()),
            _ if ty.is_float() => self.words_of_float(value.low),
            _ => value,
        };
        for (word, place) in [words.low, words.high].into_iter().zip(argument.words()) {
            match place {
                Word::Integer(register) => copies.push((register.into(), word)),
                Word::Stack(offset) => self.write(stack.plus(offset), word, Width::I32),
                Word::Float(_) => unreachable!("a float register takes the whole value"),
            }
        }
    }

    fn send_bytes(&mut self, address: Operand, size: u32, align: u32, argument: &Argument, copies: &mut Copies) {
        let from = self.bytes_at(address, align);
        for (place, done) in argument.words().zip((0..).step_by(4)) {
            match place {
                Word::Integer(register) => copies.push((register.into(), self.read_word(from.plus(done), size - done))),
                Word::Stack(offset) => {
                    return self.transfer(self.outgoing_at(offset), Some(from.plus(done)), size - done);
                }
                Word::Float(_) => unreachable!("bytes travel as integers"),
            }
        }
    }

    /// Makes copies of the real registers in which an argument or a result has just arrived.
    pub(super) fn take_registers(&mut self, argument: &Argument) -> Vec<Register> {
        match argument {
            Argument::Float(register, ty) => vec![self.copy_of((*register).into(), Kind::of(*ty))],
            Argument::Words { registers, .. } => {
                registers.iter().map(|&it| self.copy_of(it.into(), Kind::Word)).collect()
            }
        }
    }

    /// Puts a scalar together from those copies and what `fetch` finds at an offset in the stack.
    pub(super) fn receive(
        &mut self,
        argument: &Argument,
        ty: Type,
        arrived: &[Register],
        fetch: impl Fn(&mut Self, Width, u32) -> Register,
    ) -> Held {
        match argument.word(0) {
            Word::Float(_) => return arrived[0].into(),
            Word::Stack(offset) if ty.is_float() && offset % ty.size() == 0 => {
                return fetch(self, ty.into(), offset).into();
            }
            _ => {}
        }
        let mut words = argument.words().enumerate().map(|(index, word)| match word {
            Word::Stack(offset) => fetch(self, Width::I32, offset),
            _ => arrived[index],
        });
        let [low, high] = [(); 2].map(|()| words.next().unwrap_or(Register::ZERO));
        if ty.is_float() { self.float_of_words(Kind::of(ty), Held { low, high }).into() } else { Held { low, high } }
    }
}
