//! Entering and leaving a function.

use std::fmt::Display;

use mipskit_isa::Reg;

use super::{At, Machine, register_words};
use crate::mips::abi::Word;
use crate::program::Passing;
use crate::stack_machine::frame::{CONTROL_LINK, ENTRY_STACK, RETURN_ADDRESS};

impl Machine<'_, '_> {
    pub(super) fn enter(&mut self) {
        self.link_frame();
        for (register, offset) in self.frame.saved.clone() {
            self.store_word(register, At(offset, Reg::FP));
        }
        if let Some(floor) = self.frame.floor {
            op!(self, "sw", Reg::SP, At(floor, Reg::FP));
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
            op!(self, "sw", Reg::RA, At(0, Reg::SP));
            self.add_constant(Reg::SP, Reg::SP, -size);
            (self.frame.placement.popped as i32, self.frame.placement.popped as i32)
        } else {
            self.add_constant(Reg::SP, Reg::SP, -above - 8);
            op!(self, "sw", Reg::RA, At(8 + RETURN_ADDRESS, Reg::SP));
            op!(self, "sw", Reg::FP, At(8 + CONTROL_LINK, Reg::SP));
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

    /// Where `$sp` was at entry. May take `spare` to work that out.
    pub(super) fn entry_stack(&mut self, spare: Reg) -> At {
        if !self.frame.is_static {
            return At(self.frame.entry_offset, Reg::FP);
        }
        op!(self, "lw", spare, At(ENTRY_STACK, Reg::FP));
        At(0, spare)
    }

    /// The registers are emptied first, since the rest of the work needs some.
    fn receive_parameters(&mut self) {
        let arrivals: Vec<_> =
            self.frame.placement.parameters.clone().into_iter().zip(self.frame.landings.clone()).collect();
        for (argument, landing) in &arrivals {
            for (index, register) in (0..).zip(register_words(argument)) {
                self.store_word(register, At(*landing, Reg::FP).plus(4 * index));
            }
        }
        if self.function.signature.passing == Passing::Variadic {
            let home = self.entry_stack(Reg::T9);
            for (index, register) in (0..).zip(&self.shared.o32.arguments) {
                op!(self, "sw", register, home.plus(4 * index));
            }
        }
        let operand = self.registers.operand;
        for ((argument, landing), &local) in arrivals.iter().zip(&self.function.parameters) {
            let (landing, in_registers) = (At(*landing, Reg::FP), register_words(argument).count() as u32);
            let left = argument.word_count() - in_registers;
            if left > 0
                && (in_registers > 0 || self.frame.is_static)
                && let Word::Stack(offset) = argument.word(in_registers)
            {
                let from = self.entry_stack(operand.high).plus(offset);
                self.copy_words(landing.plus(4 * in_registers), from, 4 * left);
            }
            if self.frame.homes[local].align > 4 {
                let home = self.local_home(local, operand.low);
                self.copy_words(home, landing, self.function.locals[local].storage.size().next_multiple_of(4));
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
            self.load_word(register, At(offset, Reg::FP));
        }
        op!(self, "lw", Reg::RA, At(RETURN_ADDRESS, Reg::FP));
        let popped = self.frame.placement.popped as i32;
        if self.frame.is_static {
            op!(self, "lw", Reg::SP, At(ENTRY_STACK, Reg::FP));
            op!(self, "lw", Reg::FP, At(CONTROL_LINK, Reg::FP));
            self.add_constant(Reg::SP, Reg::SP, popped);
        } else if self.frame.pushed {
            self.add_constant(Reg::SP, Reg::FP, popped);
            op!(self, "lw", Reg::FP, At(0, Reg::SP));
        } else {
            self.add_constant(Reg::SP, Reg::FP, -8);
            op!(self, "lw", Reg::FP, At(8 + CONTROL_LINK, Reg::SP));
            self.add_constant(Reg::SP, Reg::SP, 8 + self.frame.entry_offset + popped);
        }
    }
}
