//! Gives the translator what it needs to keep a [`Shadow`] up to date: where its fields lie, what can no longer be
//! reported, and how to finish updating it when translated code is left.
//!
//! Translated code keeps all of the state exactly, the origins of undefined values included. So a finding needs no
//! replay: Rust is shown the one instruction, and words it as it would in the interpreter.

use std::fmt::Write;
use std::mem::offset_of;
use std::ops::Range;

use mipskit_isa::ResourceSet;

pub use super::expressions::{Expressions, MAX_COPIED, MAX_COPIES, MAX_OPEN, Open};
pub use super::feedback::{Observation, seen};
pub use super::frames::{Frame, Frames, KEY_STEP, Kept, MAX_DEPTH, Rules, duty};
pub use super::heap::{MAX_QUARANTINE_BYTES, Pending};
pub use super::marks::{Action, Jump, arguments_of};
pub use super::stack::{CHUNK_BYTES, Cell, MAX_SEARCHED_BYTES, MAX_SMALL_POP_BYTES, Stack};
pub use super::taint::Taint;
pub use super::words::{FLAG_PAGE_BYTES, OFF_LIMITS, TAINTED, TAINTS_PER_PAGE, Words, pages_of};
use super::{Facts, Shadow};
use crate::{Check, Cpu};

/// The offsets of the fields of a `Shadow` that translated code reads and writes.
pub mod offset {
    use super::{Shadow, offset_of};

    pub const SUSPECT: i32 = offset_of!(Shadow, registers.suspect.0) as i32;
    pub const UNDEFINED: i32 = offset_of!(Shadow, registers.undefined_if_suspect.0) as i32;
    pub const WRITTEN: i32 = offset_of!(Shadow, registers.written.0) as i32;
    pub const TAINTS: i32 = offset_of!(Shadow, registers.taints) as i32;
    pub const CLOBBERS: i32 = offset_of!(Shadow, registers.clobbers) as i32;
    pub const WRITERS: i32 = offset_of!(Shadow, registers.writers) as i32;
    pub const LAST_KEY: i32 = offset_of!(Shadow, last_key) as i32;
    pub const STACK_POINTER: i32 = offset_of!(Shadow, stack_pointer) as i32;
    pub const POP_END: i32 = offset_of!(Shadow, last_pop.end) as i32;
    pub const POP_BYTES: i32 = offset_of!(Shadow, last_pop.bytes) as i32;
    pub const POP_PC: i32 = offset_of!(Shadow, last_pop.pc) as i32;
    pub const REQUEST_FUNCTION: i32 = offset_of!(Shadow, heap.request.function) as i32;
    pub const REQUEST_ARGUMENTS: i32 = offset_of!(Shadow, heap.request.arguments) as i32;
    pub const REQUEST_JUMP: i32 = offset_of!(Shadow, heap.request.jump) as i32;
    pub const JUMP_FROM: i32 = offset_of!(Shadow, last_jump.from) as i32;
    pub const JUMP_TARGET: i32 = offset_of!(Shadow, last_jump.target) as i32;
    pub const JUMP_SKIPPED_MARKS: i32 = offset_of!(Shadow, last_jump.skipped_marks) as i32;
}

/// Writes that translated code has made in a block, and has put off noting until the block's end.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Unnoted {
    /// These registers are no longer suspect.
    pub clean: ResourceSet,
    pub written: ResourceSet,
}

/// What holds for the whole program.
#[derive(Clone, Copy)]
pub struct Traits {
    pub is_strict: bool,
    pub watches_below_stack: bool,
    pub watches_home_area: bool,
    pub has_expressions: bool,
    pub has_allocator: bool,
    pub has_next_free: bool,
    /// The registers that any convention saves.
    pub ever_saved: ResourceSet,
}

impl Shadow<'_> {
    /// Returns whether `callee` is the function that SPIM's stub calls.
    pub fn is_own_entry(&self, callee: u32) -> bool {
        self.image.own_entry == Some(callee)
    }

    pub fn traits(&self) -> Traits {
        Traits {
            is_strict: self.is_strict,
            watches_below_stack: self.checks.contains(Check::BelowStack),
            watches_home_area: self.checks.contains(Check::HomeArea),
            has_expressions: !self.actions.is_empty(),
            has_allocator: self.has_allocator,
            has_next_free: self.rules.iter().any(|rules| rules.next_free),
            ever_saved: self.ever_saved,
        }
    }

    pub fn feedback(&self, pc: u32) -> u8 {
        self.feedback.at(pc).get()
    }

    pub fn feedback_changes(&self) -> usize {
        self.feedback_changes
    }

    pub fn replaces_stack(&self, pc: u32) -> bool {
        self.unusual.replaces_stack(pc)
    }

    /// Returns whether a violation of `check` by this instruction will never again be reported, whoever has called it.
    pub fn is_settled(&self, check: Check, facts: &Facts) -> bool {
        let is_found = self.found.contains(&(check, facts.pc, None, false)) && !self.is_library(facts.pc);
        facts.exempt || !self.checks.contains(check) || is_found
    }

    /// Returns whether an access to a forbidden byte by this instruction will never again be reported.
    pub fn may_touch_forbidden(&self, facts: &Facts) -> bool {
        (self.is_settled(Check::Heap, facts) || !self.has_allocator)
            && (self.is_settled(Check::Overrun, facts) || self.guarded.is_empty())
    }

    #[inline]
    pub fn is_in_allocator(&self) -> bool {
        self.heap.is_busy()
    }

    #[inline]
    pub fn expression_floor(&self) -> u32 {
        self.expressions.floor()
    }

    /// Returns the parts that translated code reaches through pointers of its own.
    #[inline]
    pub fn tables(&mut self) -> (&mut Frames, &mut Stack, &mut Words) {
        (&mut self.frames, &mut self.stack, &mut self.words)
    }

    #[inline]
    pub fn expressions(&mut self) -> &mut Expressions {
        &mut self.expressions
    }

    pub fn action_of(&self, mark: u32) -> Action {
        self.actions[mark as usize]
    }

    #[inline]
    pub fn catch_up(&mut self, unnoted: Unnoted) {
        self.registers.suspect = self.registers.suspect - unnoted.clean;
        self.registers.written = self.registers.written | unnoted.written;
    }

    /// Takes the `$sp` up to which translated code has followed the stack.
    #[inline]
    pub fn accept_stack_pointer(&mut self, stack_pointer: u32) {
        self.stack_pointer = stack_pointer;
    }

    /// Describes all of the state that a later finding could depend on, for tests that compare the engines.
    pub fn describe(&self, cpu: &Cpu, memory: Range<u32>) -> String {
        let (mut shadow, mut text) = (self.clone(), String::new());
        shadow.follow_stack_pointer(cpu);
        let Self { registers, frames, stack, words, .. } = &shadow;
        let visible = |taint: Taint| (taint.undefined != 0).then_some(taint);
        let mut line = |item: std::fmt::Arguments| writeln!(text, "{item}").expect("a string takes any text");
        line(format_args!("{:x?} {:x?} {:x}", shadow.last_pop, shadow.last_jump, shadow.expression_floor()));
        for open in shadow.expressions.open.iter().rev().take(8) {
            line(format_args!("{open:x?} {:x?}", shadow.expressions.copies.get(open.first_copy as usize)));
        }
        for frame in frames.frames.iter().rev().take(8) {
            line(format_args!(
                "frame {:x?} {:?}",
                (frame.call, frame.callee, frame.stack_pointer),
                frame.caller_written
            ));
        }
        for register in ResourceSet::ALL.iter() {
            let clobber = registers.stale().contains(register).then(|| registers.clobbers[register.index()]);
            let (taint, is_written) = (visible(registers.taint(register)), registers.written.contains(register));
            line(format_args!("{register} {:x?}", (taint, clobber, is_written, registers.writers[register.index()])));
        }
        for word in (stack.low..stack.range.end).step_by(4).filter(|&word| stack.get(word) != Cell::FRESH) {
            let cell = stack.get(word);
            let save = frames.save_in(cell).map(|save| (save.register, save.is_own));
            line(format_args!("{word:x} {:x?}", (visible(cell.taint), cell.writer, save)));
        }
        // A stretch of words that are alike takes one line.
        let mut previous = (0, None);
        for page in pages_of(memory) {
            let step = if words.uniform_flags(page.start).is_some() { page.len() } else { 4 };
            for word in page.step_by(step) {
                let state = (words.flags_of(word), visible(words.taint(word)));
                if state != std::mem::replace(&mut previous, state) {
                    line(format_args!("{word:x} {state:x?}"));
                }
            }
        }
        text
    }
}
