//! Writes the part of the partner that calls the compiled functions.

use mipskit_isa::{Reg, Resource};

use super::text::{garbage, trap};
use super::{ENTRY, Site, Writer};
use crate::abi::{Layout, Place};
use crate::number::Number;
use crate::program::{Call, Check, Datum, Object, comma_list};

/// This many words of the partner's frame, just above the arguments, must survive each call.
const CANARY_WORDS: u32 = 12;
/// This many words below `$sp` are filled with garbage.
const SPOILED_WORDS: u32 = 32;
/// This many bytes on each side of an object must survive.
const GUARD_BYTES: u32 = 8;
const GUARD_BYTE: u8 = 0xc3;
const FIRST_STACK_GARBAGE: u32 = 100;
/// The eight condition codes in the floating-point status register.
const CONDITION_BITS: u32 = 0xfe80_0000;

fn canary(index: u32) -> u32 {
    garbage(200 + index)
}

impl Writer<'_> {
    pub(super) fn caller(&mut self, checks: &[Check]) {
        self.code.paragraph("`mipskit run` and `mipskit debug` start here.");
        self.code.line(".weak __start");
        self.code.label("__start");
        for line in ["la $gp, _gp", "li $k0, -16", "and $sp, $sp, $k0", "addiu $sp, $sp, -32"] {
            self.code.line(line);
        }
        self.code.line(format_args!("jal {ENTRY}"));
        self.code.line("li $v0, 10");
        self.code.line("syscall");

        self.enter();
        checks.iter().enumerate().for_each(|(index, check)| self.check(index, check));
        self.leave();
        self.verify_routine();
        self.spoil_routine();
    }

    /// Returns the registers that the partner's own caller expects back, each with the label at which it is saved.
    fn kept(&self) -> Vec<(Place, String)> {
        let registers = self.abi.saved().into_iter().chain([Reg::RA, Reg::GP, Reg::SP].map(Resource::integer));
        let label = |register: Resource| format!("suite_kept_{}", register.to_string().trim_start_matches('$'));
        registers.map(|register| (Place::Register(register), label(register))).collect()
    }

    fn enter(&mut self) {
        self.code.paragraph("Makes every call of the case.");
        self.code.line(format_args!(".globl {ENTRY}"));
        self.code.label(ENTRY);
        for (place, label) in self.kept() {
            self.reserve_word(&label);
            self.code.fetch(place);
            self.code.line(format_args!("sw $k0, {label}"));
        }
        self.abi.saved().into_iter().for_each(|register| self.code.spoil(register));
        // `$sp` is a multiple of 16 here, and at a call without stack arguments it is only as aligned as is promised.
        self.code.move_stack_pointer(-((96 - self.abi.convention.alignment % 16 - self.abi.link_bytes()) as i32));
        self.reserve_word("suite_stack_pointer");
        self.code.line("sw $sp, suite_stack_pointer");
        for index in 0..CANARY_WORDS {
            self.code.set(Place::Stack(self.abi.top_offset() + 4 * index), canary(index));
        }
        self.code.visit("suite_spoil");
    }

    fn leave(&mut self) {
        self.code.paragraph("Every check has passed.");
        self.code.site(Site::Other);
        for (place, label) in self.kept() {
            self.code.line(format_args!("lw $k0, {label}"));
            self.code.deliver(place);
        }
        let success = Call::of_numbers(ENTRY, &[], Some(Number::int(0)));
        self.abi.layout(&success).result.into_iter().for_each(|place| self.code.set(place, 0));
        self.code.line("jr $ra");
    }

    fn check(&mut self, index: usize, check: &Check) {
        let (call, layout) = (&check.call, self.abi.layout(&check.call));
        match &call.result {
            Some(result) => self.code.paragraph(format_args!("{call} must return {result}.")),
            None => self.code.paragraph(call),
        }
        self.code.site(Site::Call(index));
        let number_of = |callback| self.callbacks.iter().position(|known| *known == callback);
        let numbers: Vec<_> = check.callbacks.iter().filter_map(|(callback, _)| number_of(callback)).collect();
        for (number, (_, times)) in numbers.iter().zip(&check.callbacks) {
            self.code.constant("$k0", *times);
            self.code.line(format_args!("sw $k0, suite_due_{number}"));
        }
        let objects = self.call(index, check, &layout);

        self.code.site(Site::Answer);
        let wrong = trap(&check.rule);
        if let Some(result @ Datum::Number(_)) = &call.result {
            layout.result.iter().zip(result.words()).for_each(|(&place, word)| self.code.compare(place, word, &wrong));
        }
        for (label, object) in &objects {
            self.code.compare_object(object, |code| code.line(format_args!("la $k0, {label}")), &wrong);
        }
        if layout.result_address.is_some() {
            self.code.site(Site::ResultAddress);
            self.code.fetch(layout.result[0]);
            self.code.line(format_args!("la $k1, suite_result_{index}"));
            self.code.line(trap("A function that returns a structure also returns its address."));
        }
        objects.iter().for_each(|(label, object)| self.check_guards(label, object));
        for (position, (number, (callback, _))) in numbers.iter().zip(&check.callbacks).enumerate() {
            self.code.site(Site::Callback(position));
            self.code.line(format_args!("lw $k0, suite_due_{number}"));
            self.code.compare_fetched(0, &trap(format_args!("It must call {callback}.")));
        }
        self.code.site(Site::CallersStack);
        for offset in self.padding(&layout).filter_map(|offset| offset.checked_sub(layout.popped_bytes)) {
            self.check_canary(offset, CANARY_WORDS);
        }
        self.code.move_stack_pointer((layout.frame_bytes + self.abi.link_bytes() - layout.popped_bytes) as i32);
        self.code.visit("suite_verify");
        // Position-independent code may leave anything in `$gp`.
        self.code.line("lw $gp, suite_kept_gp");
    }

    /// Returns the offsets of the words above the arguments that only keep `$sp` aligned.
    fn padding(&self, layout: &Layout) -> impl Iterator<Item = u32> + use<> {
        let end = if layout.popped_bytes == 0 { self.abi.top_offset() + layout.frame_bytes } else { 0 };
        (layout.owned_bytes..end).step_by(4)
    }

    /// Writes the call. Returns the label of each object whose address was passed, and what the object must hold
    /// afterwards.
    fn call<'c>(&mut self, index: usize, check: &'c Check, layout: &Layout) -> Vec<(String, &'c Object)> {
        if self.abi.convention.control_link {
            self.code.move_stack_pointer(-4 + self.abi.top_offset() as i32);
            self.code.line("sw $fp, 0($sp)");
            self.code.move_stack_pointer(-(self.abi.top_offset() as i32));
        }
        self.code.move_stack_pointer(-(layout.frame_bytes as i32));
        self.padding(layout).for_each(|offset| self.code.set(Place::Stack(offset), canary(CANARY_WORDS)));
        // Position-independent code finds its data from `$t9`.
        if self.abi.volatile().contains(&Resource::integer(Reg::T9)) {
            self.code.line(format_args!("la $t9, {}", check.call.function));
        }
        let mut objects = Vec::new();
        if let (Some(place), Some(Datum::Record(result))) = (layout.result_address, &check.call.result) {
            let label = format!("suite_result_{index}");
            self.pass_object(&label, &Object { fields: Vec::new(), ..*result }, place);
            objects.push((label, result));
        }
        for (position, (argument, places)) in check.call.arguments.iter().zip(&layout.arguments).enumerate() {
            places.iter().zip(argument.words()).for_each(|(&place, (value, _))| self.code.set(place, value));
            if let Datum::Pointer { before, after } = argument {
                let label = format!("suite_object_{index}_{position}");
                self.pass_object(&label, before, places[0]);
                objects.push((label, after));
            }
        }
        self.code.line(format_args!("jal {}", check.call.function));
        objects
    }

    /// Passes an object's address. The object lies between guard bytes, and is no better aligned than its type needs.
    fn pass_object(&mut self, label: &str, object: &Object, place: Place) {
        let guard = |bytes: u32| comma_list(vec![GUARD_BYTE; bytes as usize]);
        let (before, after) = (guard(GUARD_BYTES + object.align % 8), guard(GUARD_BYTES));
        let bytes = comma_list(object.bytes());
        self.data += &format!("\t.align 3\n\t.byte {before}\n{label}:\t.byte {bytes}\n\t.byte {after}\n");
        self.code.line(format_args!("la $k0, {label}"));
        self.code.deliver(place);
    }

    fn check_guards(&mut self, label: &str, object: &Object) {
        self.code.site(Site::Guard);
        let (size, guard) = (object.size as i32, GUARD_BYTES as i32);
        for offset in (-guard..0).chain(size..size + guard) {
            self.code.line(format_args!("la $k0, {label}"));
            self.code.line(format_args!("lbu $k0, {offset}($k0)"));
            self.code.compare_fetched(GUARD_BYTE.into(), &trap("The bytes around an object are left alone."));
        }
    }

    fn check_canary(&mut self, offset: u32, index: u32) {
        let wrong = trap("The stack above the arguments belongs to the caller.");
        self.code.compare(Place::Stack(offset), (canary(index), !0), &wrong);
    }

    fn verify_routine(&mut self) {
        self.code.paragraph("Checks what every function must leave as it was, and goes on to spoil the rest.");
        self.code.label("suite_verify");
        self.reserve_word("suite_resume");
        self.code.line("sw $k1, suite_resume");
        self.code.site(Site::StackPointer);
        self.code.line("move $k0, $sp");
        self.code.line("lw $k1, suite_stack_pointer");
        self.code.line(trap("A function gives $sp back."));
        for register in self.abi.saved() {
            self.code.site(Site::Saved(register));
            let wrong = trap(format_args!("A function gives {register} back."));
            self.code.compare(Place::Register(register), (garbage(register.index() as u32), !0), &wrong);
        }
        self.code.site(Site::CallersStack);
        (0..CANARY_WORDS).for_each(|index| self.check_canary(self.abi.top_offset() + 4 * index, index));
        self.code.site(Site::RoundingMode);
        self.code.line("cfc1 $k0, $31");
        self.code.line("andi $k0, $k0, 3");
        self.code.compare_fetched(0, &trap("A function leaves the rounding mode as it was."));
        self.code.site(Site::Other);
        self.code.line("lw $k1, suite_resume");
    }

    fn spoil_routine(&mut self) {
        self.code.paragraph("Puts garbage below $sp, and in each register that a call may change.");
        self.code.label("suite_spoil");
        self.code.constant("$k0", garbage(FIRST_STACK_GARBAGE));
        for word in 1..=SPOILED_WORDS {
            self.code.line(format_args!("sw $k0, -{}($sp)", 4 * word));
            self.code.line("addiu $k0, $k0, 260");
        }
        self.code.line("mthi $k0");
        self.code.line("mtlo $k0");
        self.code.line("cfc1 $k0, $31");
        self.code.line(".set noat");
        self.code.line(format_args!("lui $at, {}", CONDITION_BITS >> 16));
        self.code.line("xor $k0, $k0, $at");
        self.code.line(".set at");
        self.code.line("ctc1 $k0, $31");
        self.abi.volatile().into_iter().for_each(|register| self.code.spoil(register));
        self.code.line("jr $k1");
    }
}
