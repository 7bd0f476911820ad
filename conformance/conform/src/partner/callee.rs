//! Writes the partner's functions, which the compiled code calls.
//!
//! Each function has a list of the calls that it expects. It finds one that is still due and whose arguments match,
//! overwrites whatever the convention lets it, and returns that call's result.

use mipskit_isa::Pops;

use super::text::{garbage, trap};
use super::{Site, Writer};
use crate::abi::{Layout, Place};
use crate::program::{Call, Datum};

const FIRST_HOME_GARBAGE: u32 = 140;

impl Writer<'_> {
    /// Writes every `declared` function, even one that no check reaches, since the compiled code may still refer to it.
    pub(super) fn callees(&mut self, declared: &[&str]) {
        self.reserve_word("suite_result_address");
        for &function in declared {
            self.code.paragraph("The compiled code calls this.");
            self.code.line(format_args!(".globl {function}"));
            self.code.label(function);
            self.code.site(Site::Alignment);
            let alignment = self.abi.convention.alignment;
            self.code.line(format_args!("andi $k0, $sp, {}", alignment - 1));
            self.code.compare_fetched(0, &trap(format_args!("At a call, $sp is a multiple of {alignment}.")));
            for (number, call) in self.callbacks.clone().into_iter().enumerate() {
                if call.function == function {
                    self.expected_call(number, call);
                }
            }
            self.code.site(Site::Arguments(function.to_owned()));
            self.code.line("teq $zero, $zero\t# No call with these arguments is due.");
        }
    }

    fn expected_call(&mut self, number: usize, call: &Call) {
        let (layout, due) = (self.abi.layout(call), format!("suite_due_{number}"));
        self.reserve_word(&due);
        self.code.comment(call);
        self.code.site(Site::Arguments(call.function.clone()));
        self.code.line(format_args!("lw $k0, {due}"));
        self.code.line(format_args!("beq $k0, $zero, suite_not_{number}"));
        let on_difference = format!("bne $k0, $k1, suite_not_{number}");
        for (argument, places) in call.arguments.iter().zip(&layout.arguments) {
            let words = places.iter().zip(argument.words());
            words.for_each(|(&place, word)| self.code.compare(place, word, &on_difference));
            if let Datum::Pointer { before, .. } = argument {
                self.code.compare(places[0], (0, before.align - 1), &on_difference);
                self.code.compare_object(before, |code| code.fetch(places[0]), &on_difference);
            }
        }
        self.code.line(format_args!("lw $k0, {due}"));
        self.code.line("addiu $k0, $k0, -1");
        self.code.line(format_args!("sw $k0, {due}"));
        self.reply(call, &layout);
        self.code.label(format_args!("suite_not_{number}"));
    }

    fn reply(&mut self, call: &Call, layout: &Layout) {
        for (argument, places) in call.arguments.iter().zip(&layout.arguments) {
            if let Datum::Pointer { after, .. } = argument {
                self.code.fetch(places[0]);
                self.code.store_object(after);
            }
        }
        if let (Some(place), Some(Datum::Record(result))) = (layout.result_address, &call.result) {
            self.code.site(Site::StoreResult);
            let wrong = trap("The address for the result is aligned as its type is.");
            self.code.compare(place, (0, result.align - 1), &wrong);
            self.code.fetch(place);
            self.code.line("sw $k0, suite_result_address");
            self.code.store_object(result);
        }
        if self.abi.convention.control_link && self.abi.convention.pops == Pops::Callee {
            self.code.site(Site::ControlLink);
            self.code.fetch(Place::Stack(self.abi.top_offset() + layout.frame_bytes));
            self.code.line("move $k1, $fp");
            self.code.line(trap("The caller pushes $fp before the arguments."));
        }
        self.code.site(Site::Other);
        for offset in (0..layout.owned_bytes).step_by(4) {
            self.code.set(Place::Stack(offset), garbage(FIRST_HOME_GARBAGE + offset / 4));
        }
        self.code.visit("suite_spoil");
        if layout.result_address.is_some() {
            self.code.line("lw $k0, suite_result_address");
            self.code.deliver(layout.result[0]);
        } else {
            let words = call.result.iter().flat_map(Datum::words);
            layout.result.iter().zip(words).for_each(|(&place, (value, _))| self.code.set(place, value));
        }
        self.code.move_stack_pointer(layout.popped_bytes as i32);
        self.code.line("jr $ra");
    }
}
