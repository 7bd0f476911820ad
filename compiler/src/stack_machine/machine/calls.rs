//! The code for calls. The operands are pushed from left to right. The accumulator convention takes them where they
//! lie. For any other convention, they are copied to the registers and the aligned stack that it asks for.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Convention, Reg};
use mipskit_sort::StableSort;

use super::{Address, Machine, register_words};
use crate::mips::abi::{Placement, Word};
use crate::stack_machine::code::Call;
use crate::stack_machine::frame::{self, pushes_arguments};

/// The bytes that keep the base of the operand stack, and the operands that are waiting, during a call of `setjmp`.
pub const STASH_BYTES: u32 = 64;

impl<'a> Machine<'a, '_> {
    fn convention_of(&self, call: &Call) -> &'a Convention {
        self.shared.conventions.of_call(self.function.symbol, call.target, &call.signature)
    }

    pub(super) fn prepare(&mut self, call: &Call) {
        self.flush();
        if pushes_arguments(self.convention_of(call), &call.signature) {
            op!(self, "sw", Reg::FP, Address(0, Reg::SP));
            self.add_constant(Reg::SP, Reg::SP, -4);
            self.operands.add_link();
        } else {
            self.operands.add_bytes(0);
        }
    }

    pub(super) fn call(&mut self, call: &Call) -> Result<(), Diagnostic> {
        self.flush();
        let convention = self.convention_of(call);
        let globals = self.out.globals;
        let assembly = call.target.and_then(|callee| globals.symbols[callee].assembly.as_deref());
        let placement = match assembly {
            Some(assembly) => Placement::of_assembly(assembly, &call.signature),
            None => frame::placement(convention, &call.signature),
        };
        let pushed = pushes_arguments(convention, &call.signature);
        let remaining = self.operands.len() - call.entries();
        let waiting = self.operands.bytes_of(remaining);
        let stash =
            self.stash.filter(|_| call.target.is_some_and(|callee| self.out.globals.symbols[callee].returns_twice));
        if let Some(stash) = stash {
            if waiting + 4 > STASH_BYTES {
                let error = Diagnostic::error("this call, which may return twice, lies too deep in an expression");
                return Err(error
                    .at(self.out.globals.excerpt(call.location))
                    .help("assign its result to a variable first"));
            }
            self.stash_operands(stash, waiting);
        }
        if !pushed {
            self.place_arguments(call, &placement, convention.alignment);
        }
        match assembly {
            Some(assembly) => self.out.inline_assembly(&assembly.text),
            None => self.transfer(call, "jal", "jalr"),
        }
        self.operands.truncate(remaining);
        self.take_result(call, &placement);
        if let Some(stash) = stash {
            self.unstash_operands(stash, waiting);
        } else if !pushed {
            self.reset_stack_pointer();
        }
        Ok(())
    }

    pub(super) fn tail_call(&mut self, call: &Call) {
        self.flush();
        self.place_arguments(call, &frame::placement(self.convention_of(call), &call.signature), 4);
        self.operands.truncate(self.operands.len() - call.entries());
        self.unlink_frame();
        self.transfer(call, "j", "jr");
    }

    fn transfer(&mut self, call: &Call, direct: &str, indirect: &str) {
        let Some(callee) = call.target else { return self.out.jump(indirect, Reg::T9) };
        let conventions = self.shared.conventions;
        let to_body =
            conventions.has_stub(callee) && conventions.reaches_body(self.function.symbol, callee, &call.signature);
        self.out.jump(direct, if to_body { self.out.body_name(callee) } else { self.out.name(callee) });
    }

    /// Returns the address of the next free word when the operand stack is empty. It may overwrite `spare`.
    fn stack_base(&mut self, spare: Reg) -> Address {
        let Some(slot) = self.frame.stack_base else { return Address(-(self.frame.size as i32), Reg::FP) };
        op!(self, "lw", spare, Address(slot, Reg::FP));
        Address(0, spare)
    }

    fn reset_stack_pointer(&mut self) {
        let stack_base = self.stack_base(self.registers.scratch.low);
        self.add_constant(Reg::SP, stack_base.1, stack_base.0 - self.operands.bytes_in_memory() as i32);
    }

    /// Copies the arguments to where the convention wants them. It leaves the address of an indirect callee in `$t9`,
    /// where position-independent code expects it.
    fn place_arguments(&mut self, call: &Call, placement: &Placement, alignment: u32) {
        let stack_base = self.stack_base(Reg::T9);
        let entry = |machine: &Self, index: usize| {
            Address(stack_base.0 + 4 - machine.operands.bytes_of(index + 1) as i32, stack_base.1)
        };
        self.add_constant(Reg::SP, Reg::SP, -(placement.stack_bytes as i32));
        if alignment > 4 {
            op!(self, "li", self.registers.scratch.low, -(alignment as i32));
            op!(self, "and", Reg::SP, Reg::SP, self.registers.scratch.low);
        }
        let first = self.operands.len() - placement.parameters.len();
        let mut loads = Vec::new();
        for (index, argument) in (first..).zip(&placement.parameters) {
            let source = entry(self, index);
            let in_registers = register_words(argument).count() as u32;
            loads.extend((0..).zip(register_words(argument)).map(|(word, register)| (register, source.plus(4 * word))));
            if in_registers < argument.word_count()
                && let Word::Stack(offset) = argument.word(in_registers)
            {
                self.copy_words(
                    Address(offset as i32, Reg::SP),
                    source.plus(4 * in_registers),
                    4 * (argument.word_count() - in_registers),
                );
            }
        }
        loads.extend(call.target.is_none().then(|| (Word::Integer(Reg::T9), entry(self, first - 1))));
        loads.stable_sort_by_key(|&(register, _)| register == Word::Integer(stack_base.1));
        loads.into_iter().for_each(|(register, source)| self.load_word(register, source));
    }

    fn take_result(&mut self, call: &Call, placement: &Placement) {
        let Some((ty, result)) = call.signature.result.zip(placement.result.as_ref()) else { return };
        let place = self.push(ty);
        match result.word(0) {
            Word::Stack(offset) => self.load_words(ty, place, Address((offset - placement.popped) as i32, Reg::SP)),
            _ => self.move_words(&Vec::from_iter(place.words(ty)), &Vec::from_iter(result.words())),
        }
    }

    /// Copies the waiting operands into the frame. By the time `setjmp` returns again, their places on the stack will
    /// have been overwritten.
    fn stash_operands(&mut self, stash: i32, waiting: u32) {
        let spare = self.registers.operand.high;
        let stack_base = self.stack_base(spare);
        op!(self, "sw", stack_base.1, Address(stash, Reg::FP));
        self.copy_words(Address(stash + 4, Reg::FP), Address(stack_base.0 + 4 - waiting as i32, stack_base.1), waiting);
    }

    fn unstash_operands(&mut self, stash: i32, waiting: u32) {
        if let Some(stack_base) = self.frame.stack_base {
            self.copy_words(Address(stack_base, Reg::FP), Address(stash, Reg::FP), 4);
        }
        self.reset_stack_pointer();
        self.copy_words(Address(4, Reg::SP), Address(stash + 4, Reg::FP), waiting);
    }
}
