//! The Rust side of the shadow checks in translated code.
//!
//! Translated code works on the [`Shadow`] itself, through the pointers in [`Views`]. What it has no code for, it hands
//! to the shadow's own functions in a *callout*, and then goes on. It is left only when they find something, or meet a
//! case that was not in the feedback when the code was made.
//!
//! A *light* callout is one that does not touch the shadow of the registers, which can then stay in the host's.

use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use std::ops::Range;
use std::ptr;

use mipskit_isa::Reg;

use super::context::{State, field};
use super::copies::WordCopies;
use super::quarantine::Quarantine;
use crate::blocks::{Graph, Shape};
use crate::calls::conventions::RulesId;
use crate::cpu::SP;
use crate::shadow::translated::{
    Frame, Kept, MAX_COPIES, MAX_DEPTH, MAX_OPEN, MAX_QUARANTINE_BYTES, Open, TAINTED, Unnoted,
};
use crate::shadow::{Facts, Shadow};
use crate::{Activation, Cpu, Guest, Memory};

/// The flags that matter to an instruction which may touch forbidden bytes.
pub(super) const UNLESS_FORBIDDEN: u8 = TAINTED.wrapping_neg();
/// Translated code uses no cell this close to either end of the address space, so that its addresses cannot wrap round.
pub(super) const STACK_MARGIN_BYTES: u32 = 1 << 16;
/// A coroutine gets room for this many frames at once.
const SPARE_FRAMES: usize = 64;
/// Any stack gets room for this many kept registers at once.
const SPARE_KEPT: usize = 256;

const POP_ALLOWANCE: i32 = 256;

/// What a callout of the lightest kind does: it tries a shortcut for a call of the allocator, given a pointer.
#[derive(Clone, Copy)]
pub(super) enum Shortcut {
    Free,
    MayFree,
    Finish,
}

/// What a callout does. The registers that it reads must have been stored in the context.
pub(super) enum Duty {
    /// Checks the instruction, which is about to run.
    Step,
    /// Begins an activation of one of these functions. If there are several, `State::operand` says which.
    Call {
        callees: Vec<(u32, RulesId)>,
        return_point: u32,
    },
    /// Ends the activation that has just returned.
    Return,
    Light(LightDuty),
}

#[derive(Clone, Copy)]
pub(super) enum LightDuty {
    /// Follows `$sp`, which the instruction has raised.
    Pop,
    /// Runs the marks of the instruction. Any arguments of the allocator are known to be clean.
    Marks,
    /// Ends the call of the allocator that has just returned.
    LeaveAllocator,
}

pub(super) struct Callout {
    pub duty: Duty,
    pub facts: Facts,
    pub unnoted: Unnoted,
    /// The feedback that the code after the callout is ready for.
    pub feedback: u8,
}

/// A list of the shadow's to which translated code adds by moving `end`, as long as that stays below `limit`.
#[repr(C)]
pub(super) struct ListView<T> {
    pub start: *mut T,
    pub end: *mut T,
    pub limit: *mut T,
}

impl<T> ListView<T> {
    #[inline]
    fn of(list: &mut Vec<T>, max_length: usize) -> Self {
        let start = list.as_mut_ptr();
        Self { start, end: start.wrapping_add(list.len()), limit: start.wrapping_add(list.capacity().min(max_length)) }
    }

    /// # Safety
    ///
    /// The view was made of `list`, and translated code has written every item that it added.
    #[inline]
    unsafe fn give_back(&self, list: &mut Vec<T>) {
        // SAFETY: translated code keeps `end` between the other two pointers.
        unsafe { list.set_len(self.end.offset_from_unsigned(self.start)) };
    }
}

/// Where translated code finds the shadow's tables. They move when Rust adds to them, so each callout renews these.
#[repr(C)]
pub(super) struct Views {
    pub shadow: *mut Shadow<'static>,
    memory: *const Memory,
    callouts: *const [Callout],
    words: *mut WordCopies,
    quarantine: *mut Quarantine,
    /// The innermost frame. Translated code moves this, in place of the length of the list.
    pub frame: *mut Frame,
    /// The frame of the code that nobody called, whose depth is 0.
    pub entry_frame: *mut Frame,
    pub kept: ListView<Kept>,
    pub open_expressions: ListView<Open>,
    pub copies: ListView<[u32; 2]>,
    /// The cell of the stack's word at an address lies at this plus four times the address.
    pub cells: usize,
    /// The bitmap of the stack's open chunks, and the address of the first chunk.
    pub open_chunks: *const u64,
    pub first_chunk: u32,
    /// Translated code may pop this many more open chunks. Then Rust does a pop, and closes those that are idle.
    pub pop_allowance: i32,
    /// The addresses that have a cell.
    pub stack_low: u64,
    pub stack_high: u64,
    /// The highest `$sp` that a pop in translated code may lead to.
    pub pop_limit: u32,
    pub expression_floor: u32,
    /// A pointer that may be given to `realloc`: the block that a shortcut has just recorded, or else 0.
    pub latest_block: u32,
    /// The flags that matter now. The allocator may touch forbidden bytes, so inside it this is `UNLESS_FORBIDDEN`.
    pub flag_mask: u8,
}

impl Views {
    /// Gets ready to enter translated code, and returns how many frames that may push.
    pub fn lend(
        &mut self,
        shadow: &mut Shadow,
        guest: &Guest,
        callouts: &[Callout],
        words: &mut WordCopies,
        quarantine: &mut Quarantine,
    ) -> usize {
        shadow.follow_stack_pointer(&guest.cpu);
        shadow.renew_keys();
        let (frames, ..) = shadow.tables();
        let room = MAX_DEPTH.saturating_sub(frames.depth());
        frames.frames.reserve(if guest.calls.stack_id() == 0 { room } else { SPARE_FRAMES });
        frames.kept.reserve(SPARE_KEPT);
        let room = room.min(frames.frames.capacity() - frames.frames.len());
        (self.memory, self.callouts, self.words) = (&guest.memory, callouts, words);
        quarantine.set_limit(shadow.quarantine_bytes(&guest.memory));
        self.quarantine = quarantine;
        self.renew(shadow);
        self.shadow = ptr::from_mut(shadow).cast();
        room
    }

    #[inline]
    fn renew(&mut self, shadow: &mut Shadow) {
        self.renew_marks(shadow);
        self.renew_stack(shadow);
        let (frames, ..) = shadow.tables();
        self.frame = frames.frames.as_mut_ptr().wrapping_add(frames.frames.len() - 1);
        self.entry_frame = frames.frames.as_mut_ptr().wrapping_add(1);
        self.kept = ListView::of(&mut frames.kept, usize::MAX);
        self.renew_flags(shadow);
    }

    #[inline]
    fn renew_marks(&mut self, shadow: &mut Shadow) {
        let expressions = shadow.expressions();
        self.open_expressions = ListView::of(&mut expressions.open, MAX_OPEN);
        self.copies = ListView::of(&mut expressions.copies, MAX_COPIES);
        (self.expression_floor, self.latest_block) = (shadow.expression_floor(), 0);
        self.flag_mask = if shadow.is_in_allocator() { UNLESS_FORBIDDEN } else { !0 };
    }

    #[inline]
    fn renew_stack(&mut self, shadow: &mut Shadow) {
        let stack = shadow.tables().1;
        self.cells = stack.cells.as_mut_ptr().expose_provenance().wrapping_sub(4 * stack.low as usize);
        self.stack_low = stack.low.max(stack.range.start).max(STACK_MARGIN_BYTES).into();
        self.stack_high = stack.range.end.min(STACK_MARGIN_BYTES.wrapping_neg()).into();
        (self.open_chunks, self.first_chunk) = (stack.open.bitmap().as_ptr(), stack.low);
        self.pop_limit = stack.fresh_end.min(stack.range.end.saturating_sub(4));
    }

    /// Brings the copies of the tables of words up to date.
    #[inline]
    fn renew_flags(&mut self, shadow: &mut Shadow) {
        let (_, stack, words) = shadow.tables();
        if words.changes.0.as_ref().is_none_or(|changes| !changes.is_empty()) {
            self.word_copies().renew(words, &stack.range);
        }
    }

    #[inline]
    fn word_copies(&mut self) -> &mut WordCopies {
        // SAFETY: `lend` was given the copies, which lie in the context, and translated code is waiting.
        unsafe { &mut *self.words }
    }

    /// Gives the shadow's lists the lengths that translated code has left them with.
    #[inline]
    pub fn give_back(&self, shadow: &mut Shadow) {
        let (frames, ..) = shadow.tables();
        // SAFETY: translated code keeps all the ends within the capacities, and writes every field of what it adds.
        unsafe {
            frames.frames.set_len(self.frame.offset_from_unsigned(frames.frames.as_ptr()) + 1);
            self.kept.give_back(&mut frames.kept);
            self.open_expressions.give_back(&mut shadow.expressions().open);
            self.copies.give_back(&mut shadow.expressions().copies);
        }
    }
}

/// Does the callout with this number, and returns whether translated code may go on.
#[inline]
pub(super) fn call_out(state: &mut State, number: usize) -> bool {
    let State { cpu, operand, views, .. } = state;
    // SAFETY: all three were lent for this stay in translated code, which is waiting.
    let (shadow, memory, callout) = unsafe { (&mut *views.shadow, &*views.memory, &(*views.callouts)[number]) };
    views.give_back(shadow);
    let facts = &callout.facts;
    match &callout.duty {
        &Duty::Light(duty) => return do_light_duty(duty, facts, shadow, views, cpu, memory),
        Duty::Step => {
            shadow.catch_up(callout.unnoted);
            shadow.accept_stack_pointer(cpu[SP]);
            shadow.check(facts, cpu, memory);
            if facts.bytes != 0 {
                let (_, stack, words) = shadow.tables();
                views.word_copies().touch(facts.address(cpu), words, &stack.range);
            }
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
    shadow.findings.is_empty() && shadow.feedback(facts.pc) & !callout.feedback == 0
}

/// Returns whether a shortcut applies, and so has been taken.
#[inline(always)]
pub(super) fn take_shortcut(state: &mut State, shortcut: Shortcut, pointer: u32) -> bool {
    let origin = ptr::from_mut(state).cast::<u8>().wrapping_offset(-(field!(state) as isize));
    let views = &mut state.views;
    // SAFETY: all three were lent for this stay in translated code, which is waiting.
    let (shadow, flags, quarantine) =
        unsafe { (&mut *views.shadow, &mut (*views.words).flags, &mut *views.quarantine) };
    match shortcut {
        Shortcut::Free => {
            let freed = shadow.free_quickly(pointer, flags);
            let Some(size) = freed.or_else(|| shadow.live_size(pointer)) else { return pointer == 0 };
            quarantine.hold(pointer, size.min(MAX_QUARANTINE_BYTES as u32));
            views.latest_block = 0;
            while let Some(next) = quarantine.release() {
                // The allocator first reads the tag, which lies just before the block.
                prefetch(origin.wrapping_add(next as usize).wrapping_sub(4));
                prefetch(origin.wrapping_add(next as usize));
                prefetch(&flags[next as usize / 4]);
                shadow.entries_of(next).into_iter().flatten().for_each(prefetch);
            }
            freed.is_some()
        }
        Shortcut::MayFree => pointer == 0 || shadow.live_size(pointer).is_some(),
        Shortcut::Finish => shadow.finish_quickly(pointer, flags).map(|()| views.latest_block = pointer).is_some(),
    }
}

#[inline(always)]
fn prefetch(address: *const u8) {
    // SAFETY: a prefetch is only a hint, and may name any address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
}

#[inline(always)]
fn do_light_duty(
    duty: LightDuty,
    facts: &Facts,
    shadow: &mut Shadow,
    views: &mut Views,
    cpu: &Cpu,
    memory: &Memory,
) -> bool {
    match duty {
        LightDuty::Pop => {
            shadow.stand_at(facts);
            shadow.follow_stack_pointer(cpu);
            views.renew_stack(shadow);
            views.pop_allowance = POP_ALLOWANCE;
        }
        LightDuty::Marks => {
            shadow.stand_at(facts);
            shadow.accept_stack_pointer(cpu[SP]);
            shadow.arrive(facts, true, cpu, memory);
            views.renew_marks(shadow);
            views.renew_flags(shadow);
        }
        LightDuty::LeaveAllocator => {
            shadow.leave_allocator(Some(cpu.get(Reg::V0)));
            views.renew_marks(shadow);
            views.renew_stack(shadow);
            views.renew_flags(shadow);
        }
    }
    shadow.findings.is_empty()
}

/// Notes who wrote which register, for these instructions of a block. Translated code does that only at the block's
/// end.
pub(super) fn note_writers(shadow: &mut Shadow, graph: &Graph, shape: &Shape, instructions: Range<usize>) {
    for &(address, instruction) in &graph.instructions[shape.ops()][instructions] {
        let facts = shadow.facts_without_marks(address, instruction);
        shadow.stand_at(&facts);
        shadow.note_writers(&facts);
    }
}
