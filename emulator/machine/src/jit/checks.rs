//! The Rust side of the shadow checks in translated code.
//!
//! Translated code works on the [`Shadow`] itself, through the pointers in [`Views`]. What it has no code for, it hands to
//! the shadow's own functions in a *callout*, and then goes on. It is left only when they find something, or meet a trouble
//! that was not known when the code was made.

use std::ops::Range;
use std::ptr;

use super::context::{FLAG_BYTES, State};
use super::registers::RegisterMap;
use crate::blocks::{Graph, Shape};
use crate::calls::conventions::RulesId;
use crate::cpu::{SP, ZERO};
use crate::shadow::translated::{Frame, Kept, MAX_DEPTH, Unnoted};
use crate::shadow::{Facts, Shadow};
use crate::{Activation, Guest, Memory};

/// The flags of every word of the stack, so that an access which expects other memory notices.
const ON_STACK: u8 = 0xff;
/// How many frames a coroutine gets room for at once, and how many kept registers any stack does.
const SPARE_FRAMES: usize = 64;
const SPARE_KEPT: usize = 256;

pub(super) enum Duty {
    /// Checks the instruction, which is about to run.
    Step,
    /// The instruction has raised `$sp`.
    Pop,
    /// Begins an activation of one of these functions. If there are several, `State::operand` says which.
    Call { callees: Vec<(u32, RulesId)>, return_point: u32 },
    /// Ends the activation that has just returned.
    Return,
}

pub(super) struct Callout {
    pub duty: Duty,
    pub facts: Facts,
    pub map: RegisterMap,
    pub unnoted: Unnoted,
    /// The troubles that the code after the callout is ready for.
    pub troubles: u8,
}

/// Where translated code finds the shadow's tables. They move when Rust adds to them, so each callout renews these.
#[repr(C)]
pub(super) struct Views {
    pub shadow: *mut Shadow<'static>,
    memory: *const Memory,
    callouts: *const [Callout],
    /// A copy of the flags of every word. Only Rust writes it.
    flags: *mut [u8; FLAG_BYTES],
    /// The innermost frame. Translated code moves this, in place of the length of the list.
    pub frame: *mut Frame,
    /// The same for the end of the kept registers, and the end of the room for them.
    pub kept_end: *mut Kept,
    pub kept_limit: *mut Kept,
    /// The cell of the stack's word at an address lies at this plus four times the address.
    pub cells: usize,
    /// The directories of the shades of other words.
    pub shades: usize,
    /// The addresses that have a cell.
    pub stack_low: u64,
    pub stack_high: u64,
    /// The highest `$sp` that a pop in translated code may lead to.
    pub pop_limit: u32,
    pub expression_floor: u32,
    pub is_in_allocator: bool,
}

impl Views {
    /// Gets ready to enter translated code, and gives how many frames that may push.
    pub fn lend(
        &mut self,
        shadow: &mut Shadow,
        guest: &Guest,
        callouts: &[Callout],
        flags: &mut [u8; FLAG_BYTES],
    ) -> usize {
        shadow.follow_stack_pointer(&guest.cpu);
        shadow.renew_keys();
        let (frames, ..) = shadow.tables();
        let room = MAX_DEPTH.saturating_sub(frames.depth());
        frames.frames.reserve(if guest.calls.stack_id() == 0 { room } else { SPARE_FRAMES });
        frames.kept.reserve(SPARE_KEPT);
        let room = room.min(frames.frames.capacity() - frames.frames.len());
        (self.memory, self.callouts, self.flags) = (&guest.memory, callouts, flags);
        self.renew(shadow);
        self.shadow = ptr::from_mut(shadow).cast();
        room
    }

    #[inline]
    fn renew(&mut self, shadow: &mut Shadow) {
        (self.expression_floor, self.is_in_allocator) = (shadow.expression_floor(), shadow.is_in_allocator());
        let (frames, stack, words) = shadow.tables();
        self.frame = frames.frames.as_mut_ptr().wrapping_add(frames.frames.len() - 1);
        let kept = frames.kept.as_mut_ptr();
        (self.kept_end, self.kept_limit) =
            (kept.wrapping_add(frames.kept.len()), kept.wrapping_add(frames.kept.capacity()));
        self.cells = stack.cells.as_mut_ptr().expose_provenance().wrapping_sub(4 * stack.low as usize);
        (self.stack_low, self.stack_high) = (stack.low.max(stack.range.start).into(), stack.range.end.into());
        self.shades = words.shades.directories.as_mut_ptr().expose_provenance();
        self.pop_limit = stack.fresh_end.min(stack.range.end.saturating_sub(4));
        if words.changes.0.as_ref().is_none_or(|changes| !changes.is_empty()) {
            self.copy_flags(shadow);
        }
    }

    fn copy_flags(&mut self, shadow: &mut Shadow) {
        let (_, stack, words) = shadow.tables();
        // SAFETY: `lend` was given the flags, which lie in the context, and translated code is waiting.
        let flags = unsafe { &mut *self.flags };
        let entries_of = |bytes: &Range<u32>| bytes.start as usize / 4..bytes.end.div_ceil(4) as usize;
        let mut copy =
            |(address, entries): (u32, &[u8])| flags[address as usize / 4..][..entries.len()].copy_from_slice(entries);
        let mut reaches_stack = words.changes.0.is_none();
        match &mut words.changes.0 {
            Some(changes) => changes.drain(..).for_each(|bytes| {
                reaches_stack |= bytes.start < stack.range.end && bytes.end > stack.range.start;
                words.flags.within(bytes).for_each(&mut copy);
            }),
            None => words.flags.pages().for_each(copy),
        }
        words.changes.0.get_or_insert_default();
        if reaches_stack {
            flags[entries_of(&stack.range)].fill(ON_STACK);
        }
    }

    /// Gives the shadow's lists the lengths that translated code has left them with.
    #[inline]
    pub fn give_back(&self, shadow: &mut Shadow) {
        let (frames, ..) = shadow.tables();
        // SAFETY: translated code keeps both ends within the capacities, and writes every field of what it adds.
        unsafe {
            frames.frames.set_len(self.frame.offset_from_unsigned(frames.frames.as_ptr()) + 1);
            frames.kept.set_len(self.kept_end.offset_from_unsigned(frames.kept.as_ptr()));
        }
    }
}

/// Does the callout of that number, and says whether translated code may go on.
pub(super) fn call_out(state: &mut State, number: usize) -> bool {
    let State { cpu, registers, operand, views, .. } = state;
    // SAFETY: all three were lent for this stay in translated code, which is waiting.
    let (shadow, memory, callout) = unsafe { (&mut *views.shadow, &*views.memory, &(*views.callouts)[number]) };
    views.give_back(shadow);
    for (&slot, &value) in callout.map.iter().zip(&*registers).filter(|&(&slot, _)| slot != ZERO) {
        cpu[slot] = value;
    }
    let facts = &callout.facts;
    match &callout.duty {
        Duty::Step => {
            shadow.catch_up(callout.unnoted);
            shadow.accept_stack_pointer(cpu);
            shadow.check(facts, cpu, memory);
        }
        Duty::Pop => {
            shadow.stand_at(facts);
            shadow.follow_stack_pointer(cpu);
        }
        Duty::Call { callees, return_point } => {
            let (callee, rules) = *callees.iter().find(|(callee, _)| callee == operand).unwrap_or(&callees[0]);
            let activation =
                Activation { call: facts.pc, callee, return_point: *return_point, stack_pointer: cpu[SP], rules };
            shadow.stand_at(facts);
            shadow.push_frame(&activation, cpu);
        }
        Duty::Return => shadow.pop_frame(true, cpu, memory),
    }
    views.renew(shadow);
    shadow.findings.is_empty() && shadow.troubles(facts.pc) & !callout.troubles == 0
}

/// Notes who wrote which register, for these instructions of a block. Translated code does that only at the block's end.
pub(super) fn note_writers(shadow: &mut Shadow, graph: &Graph, shape: &Shape, instructions: Range<usize>) {
    for &(address, instruction) in &graph.instructions[shape.ops()][instructions] {
        let facts = shadow.facts_without_marks(address, instruction);
        shadow.stand_at(&facts);
        shadow.note_writers(&facts);
    }
}
