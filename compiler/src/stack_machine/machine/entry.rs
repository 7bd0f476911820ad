//! The prologue and the epilogue of a function.

use std::fmt::Display;

use mipskit_isa::Reg;

use super::{Address, Machine, register_words};
use crate::mips::abi::Word;
use crate::program::Passing;
use crate::stack_machine::frame::{CONTROL_LINK, ENTRY_STACK, RETURN_ADDRESS};

impl Machine<'_, '_> {
    pub(super) fn enter(&mut self) {
        self.link_frame();
        for (register, offset) in self.frame.saved.clone() {
            self.store_word(register, Address(offset, Reg::FP));
        }
        if let Some(stack_base) = self.frame.stack_base {
            op!(self, "sw", Reg::SP, Address(stack_base, Reg::FP));
        }
        self.receive_parameters();
    }

    /// Points `$fp` at the new record, and `$sp` at the first free word.
    fn link_frame(&mut self) {
        let (size, above) = (self.frame.size as i32, self.frame.entry_offset);
        if self.frame.is_static {
            let record = self.record_label();
            let field = |offset: i32| format!("{record}+{}", size - 4 + offset);
            for (register, offset) in [(Reg::RA, RETURN_ADDRESS), (Reg::FP, CONTROL_LINK), (Reg::SP, ENTRY_STACK)] {
                op!(self, "sw", register, field(offset));
            }
            op!(self, "la", Reg::FP, field(0));
            return self.add_constant(Reg::SP, Reg::SP, -above);
        }
        let (callers_stack, control_link) = if self.frame.pushed {
            op!(self, "move", Reg::FP, Reg::SP);
            op!(self, "sw", Reg::RA, Address(0, Reg::SP));
            self.add_constant(Reg::SP, Reg::SP, -size);
            (self.frame.placement.popped as i32, self.frame.placement.popped as i32)
        } else {
            self.add_constant(Reg::SP, Reg::SP, -above - 8);
            op!(self, "sw", Reg::RA, Address(8 + RETURN_ADDRESS, Reg::SP));
            op!(self, "sw", Reg::FP, Address(8 + CONTROL_LINK, Reg::SP));
            self.add_constant(Reg::FP, Reg::SP, 8);
            self.add_constant(Reg::SP, Reg::SP, 8 - size);
            (above, CONTROL_LINK)
        };
        self.describe_frame(format_args!(".cfi_def_cfa {}, {callers_stack}", Reg::FP.number()));
        self.describe_frame(format_args!(".cfi_offset {}, {}", Reg::RA.number(), RETURN_ADDRESS - callers_stack));
        self.describe_frame(format_args!(".cfi_offset {}, {}", Reg::FP.number(), control_link - callers_stack));
    }

    pub(super) fn describe_frame(&mut self, directive: impl Display) {
        if self.shared.options.debug && !self.frame.is_static {
            self.out.line(format_args!("\t{directive}"));
        }
    }

    /// Returns the address that `$sp` held at entry. It may overwrite `spare`.
    pub(super) fn entry_stack(&mut self, spare: Reg) -> Address {
        if !self.frame.is_static {
            return Address(self.frame.entry_offset, Reg::FP);
        }
        op!(self, "lw", spare, Address(ENTRY_STACK, Reg::FP));
        Address(0, spare)
    }

    /// Moves the parameters to their homes. The argument registers are stored first, since the rest of the work needs
    /// registers.
    fn receive_parameters(&mut self) {
        let arrivals: Vec<_> =
            self.frame.placement.parameters.clone().into_iter().zip(self.frame.entry_offsets.clone()).collect();
        for (argument, arrival_offset) in &arrivals {
            for (index, register) in (0..).zip(register_words(argument)) {
                self.store_word(register, Address(*arrival_offset, Reg::FP).plus(4 * index));
            }
        }
        if self.function.signature.passing == Passing::Variadic {
            let home = self.entry_stack(Reg::T9);
            for (index, register) in (0..).zip(&self.shared.o32.arguments) {
                op!(self, "sw", register, home.plus(4 * index));
            }
        }
        let operand = self.registers.operand;
        for ((argument, arrival_offset), &local) in arrivals.iter().zip(&self.function.parameters) {
            let (arrival_offset, in_registers) =
                (Address(*arrival_offset, Reg::FP), register_words(argument).count() as u32);
            let left = argument.word_count() - in_registers;
            if left > 0
                && (in_registers > 0 || self.frame.is_static)
                && let Word::Stack(offset) = argument.word(in_registers)
            {
                let from = self.entry_stack(operand.high).plus(offset);
                self.copy_words(arrival_offset.plus(4 * in_registers), from, 4 * left);
            }
            if self.frame.homes[local].align > 4 {
                let home = self.local_home(local, operand.low);
                self.copy_words(home, arrival_offset, self.function.locals[local].storage.size().next_multiple_of(4));
            }
        }
    }

    pub(super) fn leave(&mut self, with_value: bool) {
        if let Some((ty, value)) = with_value.then(|| self.pop())
            && let Some(result) = self.frame.placement.result.clone()
        {
            if let Word::Stack(offset) = result.word(0) {
                let slot = self.entry_stack(self.registers.scratch.low).plus(offset);
                self.store_words(ty, value, slot);
            } else {
                self.move_words(&Vec::from_iter(result.words()), &Vec::from_iter(value.words(ty)));
            }
        }
        self.unlink_frame();
        self.out.jump("jr", Reg::RA);
    }

    pub(super) fn unlink_frame(&mut self) {
        for (register, offset) in self.frame.saved.clone() {
            self.load_word(register, Address(offset, Reg::FP));
        }
        op!(self, "lw", Reg::RA, Address(RETURN_ADDRESS, Reg::FP));
        let popped = self.frame.placement.popped as i32;
        if self.frame.is_static {
            op!(self, "lw", Reg::SP, Address(ENTRY_STACK, Reg::FP));
            op!(self, "lw", Reg::FP, Address(CONTROL_LINK, Reg::FP));
            self.add_constant(Reg::SP, Reg::SP, popped);
        } else if self.frame.pushed {
            self.add_constant(Reg::SP, Reg::FP, popped);
            op!(self, "lw", Reg::FP, Address(0, Reg::SP));
        } else {
            self.add_constant(Reg::SP, Reg::FP, -8);
            op!(self, "lw", Reg::FP, Address(8 + CONTROL_LINK, Reg::SP));
            self.add_constant(Reg::SP, Reg::SP, 8 + self.frame.entry_offset + popped);
        }
    }
}
